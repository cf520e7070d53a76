"""Everything that is known of one attribute, each part worked out when first asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from eraca_dash.surprise.method import MIN_DESIGNS, MIN_PERIODS, SURPRISING
from eraca_dash.surprise.rarity import rarity, t_probability
from eraca_dash.surprise.timeline import Floats, Indices, Mask
from eraca_dash.surprise.trend import Trend, standardise
from eraca_dash.surprise.verdicts import Verdicts

# In standard errors.
_CLEAR_SLOPE = 3


class Trial(NamedTuple):
    """The scores of a design that is not in the table."""

    expected: float
    z: float
    rarity: float


class Scores:
    def __init__(self, trend: Trend) -> None:
        self.trend = trend

    @cached_property
    def rarity(self) -> Floats:
        return rarity(self.trend)

    @cached_property
    def surprising(self) -> Mask:
        return self.rarity < SURPRISING

    @cached_property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.trend, self.surprising)

    @cached_property
    def ranked(self) -> Indices:
        """The surprising designs, largest |z| first."""
        rows = np.flatnonzero(self.surprising)
        return rows[np.argsort(-np.abs(self.trend.z[rows]), kind="stable")]

    @cached_property
    def direction(self) -> int:
        """1 if the attribute clearly rose over all of history, -1 if it fell, and otherwise 0."""
        line = self.trend.running.take(slice(-1, None))
        if line.periods[0] < MIN_PERIODS or line.designs[0] < MIN_DESIGNS:
            return 0
        error = np.sqrt(line.sse / (line.designs - 2) / line.sxx)
        return int(np.sign(line.slope[0]) * (abs(line.slope[0]) > _CLEAR_SLOPE * error[0]))

    @cached_property
    def ahead(self) -> Mask:
        """The surprising designs that lay on the side towards which history moved."""
        return self.surprising & (self.direction * self.trend.residual > 0)

    def lead(self, place: int) -> tuple[int, bool]:
        """The periods until the median design got this far, and whether it ever did.

        If it never did, they are the periods until the data end.
        """
        period, medians = self.trend.timeline.of_design[place], self._medians
        later = medians[medians.index > period]
        there = later.index[self.direction * (later - self.trend.values[place]) >= 0]
        return int((there[0] if len(there) else medians.index[-1]) - period), bool(len(there))

    @cached_property
    def _medians(self) -> pd.Series:
        usable = self.trend.usable
        periods = self.trend.timeline.of_design[usable]
        return pd.Series(self.trend.values[usable]).groupby(periods).median()

    def trial(self, period: float, value: float) -> Trial:
        """How surprising this value would be in this period; NaN where it cannot be scored."""
        trend, periods = self.trend, np.array([period], float)
        lines, x = trend.lines_for(periods), trend.x(periods)
        centre = lines.at(x)
        z = standardise(trend.to_scale(np.array([value], float)) - centre, *trend.errors(lines, x))
        earlier = np.abs(trend.z[np.isfinite(trend.z) & (trend.timeline.of_design < period)])
        share = np.sum(earlier >= np.abs(z)) / max(len(earlier), 1)
        chance = np.maximum(t_probability(z, lines.designs - 2), share)
        return Trial(float(trend.from_scale(centre)[0]), float(z[0]), float(chance[0]))
