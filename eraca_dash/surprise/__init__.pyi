# All that other features may use. Each name loads on first use.
from .figures.analyses import analysis_of as analysis_of
from .method import SURPRISING as SURPRISING
from .state import SurpriseState as SurpriseState
from .words import table_notes as table_notes
