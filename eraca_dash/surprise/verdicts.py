"""Hindsight on surprising designs: did others go where they went?

Distances are on the fitted scale, so under exponential growth they are ratios.
"""

from collections import deque
from math import ceil

import numpy as np
from scipy.special import gammaln

from eraca_dash.surprise.timeline import Floats, Indices, Mask
from eraca_dash.surprise.trend import Trend

VERDICTS = ("trendsetter", "follower", "one-off", "too recent")
TRENDSETTER, FOLLOWER, ONE_OFF, TOO_RECENT = range(4)

_DESIGNS_IN_HORIZON = 30
_NEAREST, _FARTHEST = 0.75, 2.0
_LEVEL = 0.05


class Verdicts:
    """`codes` holds each design's index into `VERDICTS`, and `leaders` whom it follows; else -1."""

    def __init__(self, trend: Trend, surprising: Mask) -> None:
        self._trend = trend
        timeline = trend.timeline
        self._rows = timeline.in_order[trend.usable[timeline.in_order]]
        self._periods = timeline.of_design[self._rows]
        self._x, self._y = trend.x(self._periods), trend.y[self._rows]
        self.horizon = trend.method.horizon or _default_horizon(self._periods)
        self.codes = np.full(len(surprising), -1, np.int8)
        self.leaders = np.full(len(surprising), -1, np.intp)
        flagged = self._rows[surprising[self._rows]]
        for side in (1, -1):
            if len(on_side := flagged[side * trend.residual[flagged] > 0]):
                self._judge(on_side, side)

    def followers(self, row: int) -> Indices:
        """The designs within the horizon that went about as far as this one, or that it led."""
        code = self._trend.timeline.codes[row]
        after = self._around(code)[1]
        ratio = self._from_line(code, after) / self._trend.residual[row]
        rows = self._rows[after]
        return rows[((ratio >= _NEAREST) & (ratio <= _FARTHEST)) | (self.leaders[rows] == row)]

    def _judge(self, rows: Indices, side: int) -> None:
        """Judge the surprising designs on one side of the line, earliest first."""
        timeline, reach = self._trend.timeline, side * self._trend.residual
        # The trendsetters within the horizon that no later one outdoes: the boldest stands first.
        leaders: deque[int] = deque()
        for peers in np.split(rows, np.flatnonzero(np.diff(timeline.codes[rows])) + 1):
            code = timeline.codes[peers[0]]
            period = timeline.periods[code]
            while leaders and timeline.of_design[leaders[0]] < period - self.horizon:
                leaders.popleft()
            if leaders:
                follows = reach[peers] <= _FARTHEST * reach[leaders[0]]
                self.codes[peers[follows]], self.leaders[peers[follows]] = FOLLOWER, leaders[0]
                peers = peers[~follows]
            if self._periods[-1] - period < self.horizon:
                self.codes[peers] = TOO_RECENT
            elif len(peers):
                adopted = self._adopted(code, side, reach[peers])
                self.codes[peers] = np.where(adopted, TRENDSETTER, ONE_OFF)
                if adopted.any():
                    boldest = peers[adopted][np.argmax(reach[peers[adopted]])]
                    while leaders and reach[leaders[-1]] <= reach[boldest]:
                        leaders.pop()
                    leaders.append(boldest)

    def _adopted(self, code: int, side: int, reach: Floats) -> Mask:
        """Whether more designs went about this far from the frozen line afterwards than before."""
        before, after = (np.sort(side * self._from_line(code, part)) for part in self._around(code))
        alike_before, alike_after = (
            part.searchsorted(_FARTHEST * reach, "right") - part.searchsorted(_NEAREST * reach)
            for part in (before, after)
        )
        return fisher_greater(alike_after, len(after), alike_before, len(before)) < _LEVEL

    def _around(self, code: int) -> tuple[slice, slice]:
        """The designs of the horizon before a period, and those of the horizon after it."""
        steps = np.array([-self.horizon, 0, 1, self.horizon + 1])
        edges = self._periods.searchsorted(self._trend.timeline.periods[code] + steps)
        return slice(*edges[:2]), slice(*edges[2:])

    def _from_line(self, code: int, part: slice) -> Floats:
        return self._y[part] - self._trend.lines.take(slice(code, code + 1)).at(self._x[part])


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
