"""Everything that is known of one attribute, each part worked out when first asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.expectation import Expectation
from eraca_dash.surprise.method import MIN_DESIGNS, SURPRISING
from eraca_dash.surprise.rarity import rarity, t_probability
from eraca_dash.surprise.records import first_at_least, peaks
from eraca_dash.surprise.trend import standardise
from eraca_dash.surprise.verdicts import Verdicts

_MOST_SLIPS = 5
_APART = 1.5  # times the width of the rest


class Trial(NamedTuple):
    """The scores of a design that is not in the table."""

    expected: float
    z: float
    rarity: float


class Scores:
    def __init__(self, trend: Expectation) -> None:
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
        return rows[np.argsort(-self.trend.reach[rows], kind="stable")]

    @cached_property
    def direction(self) -> int:
        """1 if the attribute clearly rose over all of history, -1 if it fell, and otherwise 0."""
        return int(self.trend.last.directions[-1])

    @cached_property
    def equalled(self) -> Floats:
        """For a surprising design, the first later period in which one had a value as extreme."""
        trend, timeline = self.trend, self.trend.timeline
        periods, result = np.append(timeline.periods, np.nan), np.full(len(trend.values), np.nan)
        for side in (1, -1):
            if len(rows := np.flatnonzero(self.surprising & (side * trend.residual > 0))):
                values, starts = side * trend.values, timeline.codes[rows] + 1
                result[rows] = periods[
                    first_at_least(peaks(timeline, values), starts, values[rows])
                ]
        return result

    @cached_property
    def ahead(self) -> Mask:
        """The surprising designs that lay on the side towards which history moved."""
        is_ahead = self.surprising & (self.direction * self.trend.residual > 0)
        return is_ahead & self.trend.last.usable  # an exponential fall never gets to 0

    @cached_property
    def slips(self) -> Mask:
        """The few that lie so far ahead of all the rest that they are more likely typos."""
        values = self.direction * self.trend.last.y
        known = np.sort(values[np.isfinite(values)])
        top = known[-1 - min(_MOST_SLIPS, len(known) // MIN_DESIGNS) :]
        widths = top[:-1] - known[:1]
        # A first 1 among zeros is no slip: the rest must have some width to judge by.
        is_apart = (np.diff(top) > _APART * widths) & (widths > 0)
        return values > top[:-1][is_apart].min(initial=np.inf)

    def lead(self, place: int) -> tuple[int, bool]:
        """The periods until the median design got this far, and whether it ever did.

        If it never did, they are the periods until the data end.
        """
        period, medians = self.trend.timeline.of_design[place], self._medians
        later = medians[medians.index > period]
        there = later.index[self.direction * (later - self.trend.last.like_for_like[place]) >= 0]
        return int((there[0] if len(there) else medians.index[-1]) - period), bool(len(there))

    @cached_property
    def _medians(self) -> pd.Series:
        usable = self.trend.usable
        periods = self.trend.timeline.of_design[usable]
        return pd.Series(self.trend.last.like_for_like[usable]).groupby(periods).median()

    def trial(self, period: float, value: float, given: Sequence[float] = ()) -> Trial:
        """How surprising this value would be in this period; NaN where it cannot be scored."""
        trend, periods = self.trend.of(period), np.array([period], float)
        centre, error, rounding, freedom = trend.predict(
            periods, periods, [np.array([each]) for each in given]
        )
        residual = trend.to_scale(np.array([value], float)) - centre
        z = standardise(residual, np.maximum(error, rounding), error <= rounding)
        reach = trend.side * z if trend.side else np.abs(z)
        earlier = self.trend.reach[np.isfinite(self.trend.z) & (trend.timeline.of_design < period)]
        share = np.sum(earlier >= reach) / max(len(earlier), 1)
        chance = np.maximum(t_probability(reach, freedom), share)
        return Trial(float(trend.from_scale(centre)[0]), float(z[0]), float(chance[0]))
