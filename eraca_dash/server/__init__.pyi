# All that other features may use. Each name loads on first use.
from .cli.serve import USUAL_PORT as USUAL_PORT
from .copies import clear_copies as clear_copies
