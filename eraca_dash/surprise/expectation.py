"""What was expected of one attribute: each period has the trend that earlier periods chose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.method import SIDES, Method
from eraca_dash.surprise.timeline import Timeline
from eraca_dash.surprise.trend import Band, T, Trend

# The log-likelihood a design by which the exponential form must beat the line.
_EXPONENTIAL_MARGIN = 0.25
# A form that cannot score more than this share of the designs is never chosen for them.
_MOST_NOT_POSITIVE = 0.05


class Expectation:
    """`choices` index `trends`: one for each period that holds designs, and one for the future."""

    def __init__(
        self, timeline: Timeline, values: Floats, method: Method, given: Sequence[Floats] = ()
    ) -> None:
        self.timeline, self.values, self.method = timeline, values, method
        self.trends: list[Trend] = []
        self.choices = np.zeros(len(timeline.periods) + 1, np.intp)
        sides = self._sides()
        for side in np.unique(sides).tolist():
            for trend, when in self._forms(given, side):
                if (chosen := when & (sides == side)).any():
                    self.choices[chosen] = len(self.trends)
                    self.trends.append(trend)
        self.last = self.trends[self.choices[-1]]

    def of(self, period: float) -> Trend:
        return self.trends[self.choices[self.timeline.periods.searchsorted(period)]]

    def band(self, periods: Floats, at: Floats) -> Band:
        """As `Trend.band`. The last axis of `at` runs over the periods."""
        chosen = self.choices[self.timeline.periods.searchsorted(periods)]
        low, centre, high = np.choose(chosen, [trend.band(periods, at) for trend in self.trends])
        return low, centre, high

    @cached_property
    def forms(self) -> list[tuple[float, str]]:
        """The period of the first line and of each change of form, with the form."""
        has_line = np.choose(self.choices[:-1], [each.lines.designs > 0 for each in self.trends])
        periods = np.append(self.timeline.periods[has_line], self.timeline.periods[-1] + 1)
        forms = np.array([each.form for each in self.trends])[
            self.choices[np.append(has_line, True)]
        ]
        changes = np.append(True, forms[1:] != forms[:-1])
        return list(zip(periods[changes].tolist(), forms[changes].tolist(), strict=True))

    @property
    def form(self) -> str:
        """The form of every line, or both where the choice changed."""
        return " or ".join(sorted({form for _, form in self.forms}, reverse=True))

    @cached_property
    def chosen(self) -> Indices:
        """Each design's index into `trends`."""
        return self.choices[self.timeline.codes]

    @cached_property
    def usable(self) -> Mask:
        return self._each(lambda trend: trend.usable)

    @cached_property
    def fitted(self) -> Mask:
        return self._each(lambda trend: trend.fitted)

    @cached_property
    def expected(self) -> Floats:
        return self._each(lambda trend: trend.expected)

    @cached_property
    def residual(self) -> Floats:
        return self._each(lambda trend: trend.residual)

    @cached_property
    def z(self) -> Floats:
        return self._each(lambda trend: trend.z)

    @property
    def freedom(self) -> Floats:
        return self._each(lambda trend: trend.freedom)

    @cached_property
    def reach(self) -> Floats:
        """|z|; against a frontier, z towards the leading side."""
        return self._each(lambda trend: trend.side * trend.z if trend.side else np.abs(trend.z))

    def _each(self, part: Callable[[Trend], NDArray[T]]) -> NDArray[T]:
        whole = part(self.trends[0])
        for index, trend in enumerate(self.trends[1:], 1):
            whole = np.where(self.chosen == index, part(trend), whole)
        return whole

    def _sides(self) -> Indices:
        """The leading side for each of `choices`, or 0 without a frontier."""
        method = self.method
        if not method.frontier or method.leading:
            return np.full(len(self.choices), SIDES.get(method.leading or "", 0))
        directions = Trend(self.timeline, self.values, "linear", Method()).directions
        return self._as_known(np.where(np.append(0, directions) < 0, -1, 1))

    def _forms(self, given: Sequence[Floats], side: int) -> list[tuple[Trend, Mask]]:
        """The candidates, each with the `choices` that it is for."""
        timeline, values, method = self.timeline, self.values, self.method
        if method.form != "auto":
            always = np.ones(len(self.choices), bool)
            return [(Trend(timeline, values, method.form, method, given, side), always)]
        # Every fit goes by how well the whole past foretold each next period.
        past = replace(method, fit="past")
        trends = [
            Trend(timeline, values, form, past, given, side) for form in ("linear", "exponential")
        ]
        grows = self._grows(*trends)
        if method.fit != "past":
            trends = [Trend(timeline, values, each.form, method, given, side) for each in trends]
        return list(zip(trends, (~grows, grows), strict=True))

    def _grows(self, linear: Trend, exponential: Trend) -> Mask:
        """The `choices` for which earlier periods speak for the exponential form."""
        size, periods = len(self.choices), self.timeline.periods

        def so_far(weights: Floats | Mask) -> Floats:
            return np.append(0, np.bincount(self.timeline.codes + 1, weights, size)[1:].cumsum())

        not_positive = so_far(linear.usable & (self.values <= 0))
        allowed = not_positive <= _MOST_NOT_POSITIVE * so_far(linear.usable)
        if not allowed[1:].any():
            return np.zeros(size, bool)
        gains = exponential.log_likelihood() - linear.log_likelihood()
        counted = np.isfinite(gains) & linear.fitted
        foretold = so_far(counted)
        gain = so_far(np.where(counted, gains, 0)) / foretold.clip(1)
        # The first line has foretold nothing yet, so it goes by how well each form fits.
        first = np.append(periods, periods[-1] + 1)[foretold == 0]
        line, curve = linear.lines_for(first), exponential.lines_for(first)
        with np.errstate(divide="ignore", invalid="ignore"):
            spreads = np.log(line.sse / line.designs) - np.log(curve.sse / curve.designs)
        gain[foretold == 0] = spreads / 2 + np.log(linear.unit) - curve.mean_y
        wins = gain > _EXPONENTIAL_MARGIN
        if self.method.fit != "all":
            # It holds until the line does better. A form that flickered would invent surprises.
            decided = np.where(wins | ~(gain > 0), np.arange(size), 0)
            wins = wins[np.maximum.accumulate(decided)]
        return self._as_known(wins & allowed)

    def _as_known(self, choices: NDArray[T]) -> NDArray[T]:
        """One line for all history makes one choice, the last."""
        return np.full_like(choices, choices[-1]) if self.method.fit == "all" else choices
