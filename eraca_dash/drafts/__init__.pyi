from .own import own_drafts as own_drafts
from .path import add_path as add_path
from .path import in_focus as in_focus
from .travel import Travel as Travel
from .travel import measure_travel as measure_travel
from .travel import travel_sentences as travel_sentences
from .travel import travelling_actors as travelling_actors
