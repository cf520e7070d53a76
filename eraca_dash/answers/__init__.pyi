# All that other features may use. Each name loads on first use.
from .state import AnswersState as AnswersState
