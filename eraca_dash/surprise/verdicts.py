"""Hindsight on surprising designs: did others go where they went?

Distances are on the fitted scale, so under exponential growth they are ratios.
"""

from collections import deque
from math import ceil

import numpy as np
from scipy.special import gammaln

from eraca_dash.surprise.expectation import Expectation
from eraca_dash.surprise.timeline import Floats, Indices, Mask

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

    def followers(self, row: int) -> Indices:
        """The designs within the horizon that went as far as this surprising one."""
        code, residual = self._trend.timeline.codes[row], self._trend.residual[row]
        after, side = self._around(code)[1], int(np.sign(residual))
        return self._rows[after][self._reach(code, side, after) >= _AS_FAR * abs(residual)]

    def _judge(self, rows: Indices, side: int) -> None:
        """Judge the surprising designs on one side of the line, earliest first."""
        timeline, reach = self._trend.timeline, side * self._trend.residual
        leaders: deque[int] = deque()  # the boldest trendsetter of each period in the horizon
        for peers in np.split(rows, np.flatnonzero(np.diff(timeline.codes[rows])) + 1):
            code = timeline.codes[peers[0]]
            period = timeline.periods[code]
            while leaders and timeline.of_design[leaders[-1]] < period - self.horizon:
                leaders.pop()
            if leaders:
                leader, lead = self._boldest(np.array(leaders), period, side)
                follows = reach[peers] <= _FARTHEST_FOLLOWER * lead
                self.codes[peers[follows]], self.leaders[peers[follows]] = FOLLOWER, leader
                peers = peers[~follows]
            if self._periods[-1] - period < self.horizon:
                self.codes[peers] = TOO_RECENT
            elif len(peers):
                self.codes[peers] = self._reception(code, side, reach[peers])
                if len(setters := peers[self.codes[peers] == TRENDSETTER]):
                    leaders.appendleft(setters[np.argmax(reach[setters])])

    def _boldest(self, rows: Indices, period: float, side: int) -> tuple[int, float]:
        """The design that lay farthest from its own line, and how far on this period's scale."""
        scale = self._trend.of(period).to_scale
        reach = side * (scale(self._trend.values[rows]) - scale(self._trend.expected[rows]))
        best = np.argmax(np.fmax(reach, 0))
        return rows[best], reach[best]

    def _reception(self, code: int, side: int, reach: Floats) -> Indices:
        """The verdicts, by how many went as far from the frozen line afterwards and before."""
        counts = []
        for part in self._around(code):
            others = np.sort(self._reach(code, side, part))
            known = int(others.searchsorted(np.inf))  # NaN sorts last
            counts.append((known - others.searchsorted(_AS_FAR * reach), known))
        before, after = counts
        unadopted = np.where(after[0] > 0, MATCHED, ONE_OFF)
        return np.where(fisher_greater(*after, *before) < _LEVEL, TRENDSETTER, unadopted)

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


def fisher_greater(hits: Indices, trials: int, other_hits: Indices, other_trials: int) -> Floats:
    """Fisher's exact test, one-sided, for many tables with the same two numbers of trials.

    `scipy.stats` takes longer to load than most tables take to score.
    """
    total, all_hits = trials + other_trials, hits + other_hits
    chance = _log_choose(trials, hits) + _log_choose(other_trials, other_hits)
    chance -= _log_choose(total, all_hits)
    # Each larger count's chance follows from the last one's. Eight deviations out it is nothing.
    ends = all_hits * trials / max(total, 1) + 4 * np.sqrt(all_hits)
    steps = np.arange(max(1.0, np.max(ends - hits)))
    a, c = hits[:, None] + steps, other_hits[:, None] - steps
    ratios = (trials - a).clip(0) * c.clip(0) / ((a + 1) * (other_trials - c + 1))
    with np.errstate(divide="ignore"):
        larger = chance[:, None] + np.log(ratios).cumsum(axis=1)
    return np.asarray(np.exp(chance) + np.exp(larger).sum(axis=1))


def _log_choose(n: int | Indices, k: Indices) -> Floats:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _default_horizon(periods: Floats) -> int:
    """The fewest periods, at least three, that hold enough designs on average."""
    if not len(periods):
        return 3
    return max(3, ceil(_DESIGNS_IN_HORIZON * (periods[-1] - periods[0] + 1) / len(periods)))
