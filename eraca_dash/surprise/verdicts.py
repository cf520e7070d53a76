"""Hindsight on surprising designs: did others go where they went?

Distances are on the fitted scale, so under exponential growth they are ratios.
"""

from collections import deque
from math import ceil

import numpy as np
from scipy.special import gammaln

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.expectation import Expectation

VERDICTS = ("trendsetter", "follower", "one-off", "too recent", "matched")
TRENDSETTER, FOLLOWER, ONE_OFF, TOO_RECENT, MATCHED = range(5)

_DESIGNS_IN_HORIZON = 30
_AS_FAR = 0.75
_FARTHEST_FOLLOWER = 2.0
_LEVEL = 0.05


class Verdicts:
    """`codes` holds each design's index into `VERDICTS`, and `leaders` whom it follows; else -1."""

    def __init__(self, trend: Expectation, surprising: Mask) -> None:
        self._trend = trend
        timeline = trend.timeline
        self._rows = timeline.in_order[trend.usable[timeline.in_order]]
        self._periods = timeline.of_design[self._rows]
        self.horizon = trend.method.horizon or _default_horizon(self._periods)
        self.codes = np.full(len(surprising), -1, np.int8)
        self.leaders = np.full(len(surprising), -1, np.intp)
        flagged = self._rows[surprising[self._rows]]
        for side in (1, -1):
            if len(on_side := flagged[side * trend.residual[flagged] > 0]):
                self._judge(on_side, side)
                self._find_followers(on_side, side)

    def followers(self, row: int) -> Indices:
        """The designs within the horizon that went as far as this surprising one."""
        code, residual = self._trend.timeline.codes[row], self._trend.residual[row]
        after, side = self._around(code)[1], int(np.sign(residual))
        return self._rows[after][self._reach(code, side, after) >= _AS_FAR * abs(residual)]

    def _judge(self, rows: Indices, side: int) -> None:
        """The verdicts by how many went as far from the frozen line, afterwards and before."""
        timeline, reach = self._trend.timeline, side * self._trend.residual
        self.codes[rows] = TOO_RECENT
        rows = rows[self._periods[-1] - timeline.of_design[rows] >= self.horizon]
        if not len(rows):
            return
        counts = [
            self._as_far(timeline.codes[peers[0]], side, reach[peers])
            for peers in self._by_period(rows)
        ]
        before, of_before, after, of_after = np.concatenate(counts, axis=1)
        self.codes[rows] = np.where(after > 0, MATCHED, ONE_OFF)
        rose = after * of_before > before * of_after
        chance = fisher_greater(after[rose], of_after[rose], before[rose], of_before[rose])
        self.codes[rows[rose][chance < _LEVEL]] = TRENDSETTER

    def _find_followers(self, rows: Indices, side: int) -> None:
        """Earliest first, because a follower is no trendsetter."""
        timeline, reach = self._trend.timeline, side * self._trend.residual
        leaders: deque[int] = deque()  # the boldest trendsetter of each period in the horizon
        for peers in self._by_period(rows):
            period = timeline.of_design[peers[0]]
            while leaders and timeline.of_design[leaders[-1]] < period - self.horizon:
                leaders.pop()
            if leaders:
                leader, lead = self._boldest(np.array(leaders), period, side)
                follows = peers[reach[peers] <= _FARTHEST_FOLLOWER * lead]
                self.codes[follows], self.leaders[follows] = FOLLOWER, leader
            if len(setters := peers[self.codes[peers] == TRENDSETTER]):
                leaders.appendleft(setters[np.argmax(reach[setters])])

    def _by_period(self, rows: Indices) -> list[Indices]:
        return np.split(rows, np.flatnonzero(np.diff(self._trend.timeline.codes[rows])) + 1)

    def _boldest(self, rows: Indices, period: float, side: int) -> tuple[int, float]:
        """The design that lay farthest from its own line, and how far on this period's scale."""
        scale = self._trend.of(period).to_scale
        reach = side * (scale(self._trend.values[rows]) - scale(self._trend.expected[rows]))
        best = np.argmax(np.fmax(reach, 0))
        return rows[best], reach[best]

    def _as_far(self, code: int, side: int, reach: Floats) -> Indices:
        """For designs of one period: how many went as far, and of how many; before, then after."""
        counts = np.empty((4, len(reach)), np.intp)
        for at, part in zip((0, 2), self._around(code), strict=True):
            others = np.sort(self._reach(code, side, part))
            counts[at + 1] = known = others.searchsorted(np.inf)  # NaN sorts last
            counts[at] = known - others.searchsorted(_AS_FAR * reach)
        return counts

    def _around(self, code: int) -> tuple[slice, slice]:
        """The designs of the horizon before a period, and those of the horizon after it."""
        steps = np.array([-self.horizon, 0, 1, self.horizon + 1])
        edges = self._periods.searchsorted(self._trend.timeline.periods[code] + steps)
        return slice(*edges[:2]), slice(*edges[2:])

    def _reach(self, code: int, side: int, part: slice) -> Floats:
        """How far these designs lie beyond a period's frozen line."""
        period, periods = self._trend.timeline.periods[code], self._periods[part]
        trend = self._trend.of(period)
        # A line that went on retreating would soon leave every ordinary design far beyond it.
        if side * trend.lines.slope[code] < 0:
            periods = np.minimum(periods, period)
        return side * trend.from_frozen_line(code, self._rows[part], periods)


def fisher_greater(
    hits: Indices, trials: Indices, other_hits: Indices, other_trials: Indices
) -> Floats:
    """Fisher's exact test, one-sided, for many tables.

    `scipy.stats` takes longer to load than most tables take to score.
    """
    chance = _log_choose(trials, hits) + _log_choose(other_trials, other_hits)
    chance -= _log_choose(trials + other_trials, hits + other_hits)
    total, is_rising = np.exp(chance), True
    # Each larger count's chance follows from the last one's, until they add nothing.
    while is_rising or (np.exp(chance) > 1e-16 * total).any():
        ratio = (trials - hits).clip(0) * other_hits.clip(0)
        hits, other_hits = hits + 1, other_hits - 1
        with np.errstate(divide="ignore"):
            step = np.log(ratio / (hits * (other_trials - other_hits)))
        chance, is_rising = chance + step, bool((step > 0).any())
        total += np.exp(chance)
    return np.asarray(total)


def _log_choose(n: Indices, k: Indices) -> Floats:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _default_horizon(periods: Floats) -> int:
    """The fewest periods, at least three, that hold enough designs on average."""
    if not len(periods):
        return 3
    return max(3, ceil(_DESIGNS_IN_HORIZON * (periods[-1] - periods[0] + 1) / len(periods)))
