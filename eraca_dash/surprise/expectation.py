"""What was expected of one attribute: each period has the trend that earlier periods chose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from eraca_dash.surprise.method import SIDES, Method
from eraca_dash.surprise.timeline import Floats, Indices, Mask, Timeline
from eraca_dash.surprise.trend import Band, Trend

# The log-likelihood a design by which the exponential form must beat the line.
_EXPONENTIAL_MARGIN = 0.25
# A form that cannot score more than this share of the designs is never chosen for them.
_MOST_NOT_POSITIVE = 0.05

T = TypeVar("T", bound=np.generic)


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
    def form(self) -> str:
        """The form of every line, or both where the choice changed."""
        drawn = [
            trend.form
            for index, trend in enumerate(self.trends)
            if np.isfinite(trend.lines.designs[self.choices[:-1] == index]).any()
        ]
        return " or ".join(sorted({*drawn, self.last.form}, reverse=True))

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
        always = np.ones(len(self.choices), bool)
        if method.form != "auto":
            return [(Trend(timeline, values, method.form, method, given, side), always)]
        # Every fit goes by how well the whole past foretold each next period.
        past = replace(method, fit="past")
        trends = [
            Trend(timeline, values, form, past, given, side) for form in ("linear", "exponential")
        ]
        linear, exponential = trends

        def so_far(counted: Mask, weights: Floats | None = None) -> Floats:
            weights = None if weights is None else weights[counted]
            return np.bincount(timeline.codes[counted] + 1, weights, len(always)).cumsum()

        grows = so_far(linear.usable & (values <= 0)) <= _MOST_NOT_POSITIVE * so_far(linear.usable)
        if grows[1:].any():
            gain = exponential.log_likelihood() - linear.log_likelihood()
            counted = np.isfinite(gain) & linear.fitted
            grows &= so_far(counted, gain) > _EXPONENTIAL_MARGIN * so_far(counted)
        grows[0] = False
        grows = self._as_known(grows)
        if method.fit != "past":
            trends = [Trend(timeline, values, each.form, method, given, side) for each in trends]
        return list(zip(trends, (~grows, grows), strict=True))

    def _as_known(self, choices: NDArray[T]) -> NDArray[T]:
        """One line for all history makes one choice, the last."""
        return np.full_like(choices, choices[-1]) if self.method.fit == "all" else choices
