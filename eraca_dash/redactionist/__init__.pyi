# All that other features may use. Each name loads on first use.
from .api import backdrop_poems as backdrop_poems
from .api import write_study as write_study
from .english import english_frequencies as english_frequencies
from .poemspace import Poemspace as Poemspace
from .simulated import simulate as simulate
from .tagging import tag_text as tag_text
