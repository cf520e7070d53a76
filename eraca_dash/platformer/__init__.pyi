# All that other features may use. Each name loads on first use.
from .corpus import simulated_corpus as simulated_corpus
from .generator import LEGEND as LEGEND
from .generator import PARAMETERS as PARAMETERS
from .generator import STYLES as STYLES
from .generator import level as level
from .generator import sweep as sweep
