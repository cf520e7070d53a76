# All that other features may use. Each name loads on first use.
from .web.sidebar import metric_options as metric_options
from .web.sidebar import pair_pickers as pair_pickers
from .web.sidebar import person_picker as person_picker
from .web.sidebar import task_picker as task_picker
