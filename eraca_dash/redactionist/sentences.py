"""The sentences of one paragraph: counted, numbered and searched without listing them."""

from collections.abc import Collection

import numpy as np
from numpy.typing import DTypeLike, NDArray

from eraca_dash.redactionist.automaton import START, Automaton
from eraca_dash.redactionist.grammar import RULES

LONGEST = max(map(len, RULES))

Poems = NDArray[np.int16]
"""A row a poem: its words' positions, rising, then `NO_WORD` to the end of the row."""
NO_WORD = np.iinfo(np.int16).max
Ranks = NDArray[np.int64]  # They hold Python's integers where int64 would overflow.


class Sentences:
    """All sentences that can be made of the words at `positions` and hold those that are `kept`."""

    def __init__(
        self, automaton: Automaton, positions: Collection[int], kept: Collection[int] = ()
    ) -> None:
        self._positions = np.array(sorted({*positions, *kept}), np.int16)
        self._moves = automaton.moves[:, self._positions]
        self._is_whole = automaton.is_whole
        self._kept = np.flatnonzero(np.isin(self._positions, list(kept)))
        self._places = np.arange(len(self._positions) + 1)
        self._may_end = self._places > self._kept.max(initial=-1)
        self._count_ways(np.int64)
        if (self._before < 0).any() or (self._ways < 0).any():  # overflow
            self._count_ways(object)
        self.count = int(self._ways[START, 0])

    def _count_ways(self, dtype: DTypeLike) -> None:
        """`ways[s, i]`: the ways to finish from state s with the words from place i on.

        `before[s, i]`: the ways on from state s whose next word comes before place i.
        """
        places, end = self._places, len(self._positions)
        # A kept word cannot be passed over, so the next word is at most the next kept one.
        reach = np.append(self._kept + 1, end)[np.searchsorted(self._kept, places)]
        ways = self._ways = np.zeros((len(self._moves), end + 1), dtype)
        before = self._before = np.zeros_like(ways)
        ends = self._may_end.astype(np.int64).astype(dtype)
        for state in reversed(range(len(ways) - 1)):
            np.cumsum(ways[self._moves[state], places[1:]], out=before[state, 1:])
            ways[state] = before[state, reach] - before[state]
            if self._is_whole[state]:
                ways[state] += ends

    def at(self, ranks: Ranks) -> Poems:
        """The sentences with these numbers, from 0 to `count` - 1, in dictionary order."""
        sentences = np.full((len(ranks), LONGEST), NO_WORD, np.int16)
        rows, ranks = np.arange(len(ranks)), ranks.astype(self._ways.dtype)
        states, places = np.full(len(ranks), START, np.int16), np.zeros(len(ranks), np.intp)
        for column in range(LONGEST):
            ranks = ranks - (self._is_whole[states] & self._may_end[places])
            goes_on = ranks >= 0
            rows, ranks, states, places = (each[goes_on] for each in (rows, ranks, states, places))
            ranks += self._before[states, places]
            for state in np.flatnonzero(np.bincount(states)):
                these = np.flatnonzero(states == state)
                places[these] = np.searchsorted(self._before[state], ranks[these], "right") - 1
            ranks -= self._before[states, places]
            sentences[rows, column] = self._positions[places]
            states, places = self._moves[states, places], places + 1
        return sentences

    def usable(self) -> list[int]:
        """The positions of the words that at least one of these sentences holds."""
        places = self._places[:-1]
        after_kept = np.append(0, self._kept + 1)[np.searchsorted(self._kept, places)]
        arrives = np.zeros(self._ways.shape, bool)
        arrives[START, 0] = True
        used = np.zeros(len(places), bool)
        leads_on = self._before[:, 1:] > self._before[:, :-1]
        for state in np.flatnonzero(leads_on.any(axis=1)):
            latest = np.maximum.accumulate(np.where(arrives[state, :-1], places, -1))
            taken = np.flatnonzero((latest >= after_kept) & leads_on[state])
            arrives[self._moves[state, taken], taken + 1] = True
            used[taken] = True
        return list(self._positions[used].tolist())

    @property
    def is_whole(self) -> bool:
        """Whether the kept words are a sentence as they stand."""
        state = START
        for place in self._kept:
            state = self._moves[state, place]
        return bool(self._is_whole[state])
