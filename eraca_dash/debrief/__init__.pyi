# All that other features may use. Each name loads on first use.
from .storage import carry_examples as carry_examples
from .storage import pin_examples as pin_examples
from .web.link_panel import links_panel as links_panel
from .web.participants import admit as admit
from .web.participants import sent as sent
