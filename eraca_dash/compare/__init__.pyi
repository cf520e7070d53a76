# All that other features may use. Each name loads on first use.
from .chosen import chosen_sentences as chosen_sentences
from .conditions import has_forest as has_forest
from .state import CompareState as CompareState
from .state import subjects as subjects
