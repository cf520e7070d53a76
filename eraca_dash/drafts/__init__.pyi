from .travel import Travel as Travel
from .travel import measure_travel as measure_travel
from .travel import travel_sentences as travel_sentences
from .travel import travelling_actors as travelling_actors
