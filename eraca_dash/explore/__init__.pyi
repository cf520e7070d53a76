# All that other features may use. Each name loads on first use.
from .web.sidebar import metric_options as metric_options
from .web.sidebar import pair_pickers as pair_pickers
