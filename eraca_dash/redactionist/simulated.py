"""The demo's simulated participants. Each picks real poems by one fixed habit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.redactionist.sentences import NO_WORD, Poems

POEMS_EACH = 12
_SHORTLIST = 60


@dataclass(frozen=True)
class _Choices:
    poems: Poems
    place: Floats
    """Each poem's average word position and span, as shares of the text's length."""
    commonness: Floats

    def distance(self, position: float, span: float) -> Floats:
        return np.hypot(self.place[0] - position, self.place[1] - span)


# A habit gives every poem a cost, from the poems made so far. One of the cheapest is made next.
_Habit = Callable[[_Choices, list[int]], Floats]


def _homebody(choices: _Choices, made: list[int]) -> Floats:
    return choices.distance(0.17, 0.25)


def _roamer(choices: _Choices, made: list[int]) -> Floats:
    visited = [choices.place[:, row] for row in made] or [choices.place.mean(axis=1)]
    return -np.min([choices.distance(*place) for place in visited], axis=0)


def _hunter(choices: _Choices, made: list[int]) -> Floats:
    return choices.commonness


def _drifter(choices: _Choices, made: list[int]) -> Floats:
    return choices.distance(0.2 + 0.68 * len(made) / (POEMS_EACH - 1), 0.3)


def _tinkerer(choices: _Choices, made: list[int]) -> Floats:
    if not made:
        return choices.distance(0.6, 0.7)
    last, is_word = choices.poems[made[-1]], choices.poems != NO_WORD
    new_words = (is_word & ~np.isin(choices.poems, last)).sum(axis=1)
    is_one_swap = (new_words == 1) & (is_word.sum(axis=1) == is_word[made[-1]].sum())
    return np.where(is_one_swap, 0.0, np.inf)


def _dice(choices: _Choices, made: list[int]) -> Floats:
    return np.zeros(len(choices.poems))


HABITS: dict[str, tuple[_Habit, str]] = {
    "Homebody (simulated)": (_homebody, "keeps to the opening"),
    "Roamer (simulated)": (_roamer, "always goes far"),
    "Hunter (simulated)": (_hunter, "seeks rare words"),
    "Drifter (simulated)": (_drifter, "moves through the text"),
    "Tinkerer (simulated)": (_tinkerer, "swaps one word"),
    "Dice (simulated)": (_dice, "picks at random"),
}


def simulate(poems: Poems, english: list[float], seed: int = 0) -> dict[str, list[list[int]]]:
    """Each simulated participant's poems, in order."""
    generator = np.random.default_rng(seed)
    positions = np.ma.masked_equal(poems, NO_WORD)
    span = positions.max(axis=1) - positions.min(axis=1)
    place = np.array([positions.mean(axis=1), span]) / len(english)
    frequencies = np.ma.array(np.take(english, poems, mode="clip"), mask=positions.mask)
    choices = _Choices(poems, place, np.array(frequencies.mean(axis=1)))

    people = {}
    for name, (habit, _) in HABITS.items():
        made: list[int] = []
        for _ in range(POEMS_EACH):
            costs = habit(choices, made).copy()
            costs[made] = np.inf
            cheap = np.isfinite(costs) & (costs <= np.partition(costs, _SHORTLIST)[_SHORTLIST])
            made.append(int(generator.choice(np.flatnonzero(cheap))))
        people[name] = [positions[row].compressed().tolist() for row in made]
    return people
