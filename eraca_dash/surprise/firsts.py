"""The first of its kind: a design with a value of a category that no earlier design had."""

from functools import cached_property

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.method import MIN_DESIGNS, MIN_PERIODS, Method
from eraca_dash.surprise.timeline import Timeline


class Firsts:
    """One category's firsts. `places` has their designs, and the other arrays follow it.

    Values that differ only in case or spacing are one kind.
    """

    def __init__(self, timeline: Timeline, values: pd.Series, method: Method) -> None:
        self._timeline, self._method = timeline, method
        codes, spellings = pd.factorize(values)
        plain = ["".join(str(each).casefold().split()) or None for each in spellings.tolist()]
        kinds = pd.factorize(np.array(plain, object))[0]
        kind = np.append(kinds, -1).astype(np.min_scalar_type(-len(kinds) - 1))[codes]
        by_kind = np.argsort(kind.take(timeline.in_order), kind="stable")
        self._rows = timeline.in_order.take(by_kind)
        kind = kind.take(self._rows)
        unknown = np.count_nonzero(kind < 0)
        self._rows, kind = self._rows[unknown:], kind[unknown:]

        # An appearance is all the designs of one kind in one period.
        code, is_new_kind = timeline.codes.take(self._rows), _changes(kind)
        opens = np.flatnonzero(is_new_kind | _changes(code))
        self._sizes, self._codes = np.diff(opens, append=len(kind)), code[opens]
        self._at = timeline.periods[self._codes]
        self._before = np.where(is_new_kind[opens], -np.inf, np.roll(self._at, 1))
        self._after = np.where(np.roll(is_new_kind[opens], -1), np.inf, np.roll(self._at, -1))
        span = np.ptp(timeline.periods) + 1
        self._memory = min(method.window, span) if method.fit == "window" else span

        is_first = self._before < self._at - self._memory
        firsts = np.repeat(np.flatnonzero(is_first), self._sizes[is_first])
        self.places = self._rows[np.repeat(is_first, self._sizes)]
        self.followed = np.where(np.isfinite(self._after), self._after, np.nan)[firsts]
        self._starts = (opens + self._sizes)[firsts]
        self._stops = kind.searchsorted(kind[opens[firsts]], "right")
        self.follower_counts = self._stops - self._starts

    @cached_property
    def rarity(self) -> Floats:
        """Good and Turing's chance of a new value; NaN where too few designs came before."""
        periods = self._timeline.periods
        designs = np.bincount(self._codes, self._sizes, len(periods))
        starts = periods.searchsorted(periods - self._memory)
        totals, held = (np.append(0, each.cumsum()) for each in (designs, designs > 0))
        earlier, earlier_periods = totals[:-1] - totals[starts], held[:-1] - held[starts]
        if self._method.fit == "all":
            once = np.sum((self._sizes == 1) & np.isinf(self._before) & np.isinf(self._after))
            chance = np.full(len(periods), (once + 1) / (totals[-1] + 1))
        else:
            chance = (self._seen_once() + 1) / (earlier + 1)
        chance[(earlier < MIN_DESIGNS) | (earlier_periods < MIN_PERIODS)] = np.nan
        return chance[self._timeline.codes[self.places]]

    def followers(self, place: int) -> Indices:
        """The later designs of this first's kind."""
        index = np.flatnonzero(self.places == place)[0]
        return self._rows[self._starts[index] : self._stops[index]]

    def _seen_once(self) -> Indices:
        """For each period, how many kinds had one design in the periods that it remembers."""
        periods, lone = self._timeline.periods, self._sizes == 1
        at, before, after = self._at[lone], self._before[lone], self._after[lone]
        # A lone design counts once its predecessor is forgotten, until it is, or has a successor.
        start = periods.searchsorted(np.maximum(at, before + self._memory), "right")
        stop = periods.searchsorted(np.minimum(after, at + self._memory), "right")
        size, stop = len(periods) + 1, np.maximum(start, stop)
        changes = np.bincount(start, minlength=size) - np.bincount(stop, minlength=size)
        return changes.cumsum()[:-1]


def _changes(codes: Indices) -> Mask:
    return np.append(True, codes[1:] != codes[:-1])[: len(codes)]
