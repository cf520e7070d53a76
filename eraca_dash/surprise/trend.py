"""One attribute's trend under one form and fit: what it expects, and each design's z."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.study.column_stats import LARGEST, unit_for
from eraca_dash.surprise.method import BROKEN_FIT_Z, MIN_DESIGNS, MIN_PERIODS, SURPRISING, Method
from eraca_dash.surprise.planes import Moments, Planes, period_moments
from eraca_dash.surprise.records import leaders
from eraca_dash.surprise.sums import Lines, Sums, period_sums, spans
from eraca_dash.surprise.timeline import Timeline

# How many times the usual size a value may be, so that the squares of both fit a double.
_WIDEST_RATIO = 1e80
# In standard errors.
_CLEAR_SLOPE = 3

Band = tuple[Floats, Floats, Floats]
T = TypeVar("T", bound=np.generic)


class Trend:
    """Arrays that hold a value for each design are in input order, with NaN where there is none.

    `given` has the further regressors. With a `side`, 1 or -1, only the frontier there is `fitted`.
    """

    def __init__(
        self,
        timeline: Timeline,
        values: Floats,
        form: str,
        method: Method,
        given: Sequence[Floats] = (),
        side: int = 0,
    ) -> None:
        self.timeline, self.values, self.form, self.method = timeline, values, form, method
        self.log_time = form in ("logarithmic", "power")
        self.log_value = form in ("exponential", "power")
        usual = _usual_size(values)
        self.unit = 1.0 if self.log_value else unit_for(usual)
        self.largest = LARGEST if self.log_value else min(LARGEST, usual * _WIDEST_RATIO)
        self.y, self.side = self.to_scale(values), side
        self.given_units = [_usual_size(column) for column in given]
        self.given = self._given_to_scale(given)
        self.usable = np.isfinite(self.y) & (timeline.codes >= 0)
        for column in self.given:
            self.usable &= np.isfinite(column)
        self.fitted = self.usable
        if side and method.frontier:
            heights = self.y if side > 0 else -self.y
            self.fitted = self.usable & leaders(timeline, heights, method.frontier)
        self._spent = 2 + len(given)  # degrees of freedom

    def x(self, periods: Floats) -> Floats:
        """The regressor: t, which is 1 in the first period, or its logarithm."""
        t = periods - (self.timeline.periods[0] - 1)
        return np.log(t) if self.log_time else t

    def to_scale(self, values: Floats) -> Floats:
        values = _within(self.largest, values)
        if self.log_value:
            return np.log(np.where(values > 0, values, np.nan))
        return values if self.unit == 1 else values / self.unit

    def from_scale(self, y: Floats) -> Floats:
        if self.log_value:
            return np.exp(np.minimum(y, 700))
        return y if self.unit == 1 else y * self.unit

    @cached_property
    def lines(self) -> Lines:
        """The line that judges each period that holds designs."""
        return self._planes.lines if self.given else self.lines_for(self.timeline.periods)

    def lines_for(self, periods: Floats) -> Lines:
        """The line that judges a design of each period, or NaN where too little came before."""
        if self.given:
            return self.planes_for(periods).lines
        sums, stops = self._judging(periods, self._sums)
        return Lines(*np.where(self._is_enough(sums) & (stops > 0), sums, np.nan))

    def planes_for(self, periods: Floats) -> Planes:
        sums, stops = self._judging(periods, self._moments)
        sums.products[~(self._is_enough(sums) & (stops > 0))] = 0
        return Planes(sums)

    def predict(
        self, periods: Floats, at: Floats, given: Sequence[Floats] = ()
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """What the lines of `periods` say of the times `at`, on the fitted scale.

        They are the centre, its standard error, the error of rounding alone and the degrees of
        freedom. Without `given`, those attributes are at their means.
        """
        lines, x = self.lines_for(periods), self.x(at)
        centre, leverage = lines.at(x), lines.leverage(x)
        if len(given):
            planes, index = self.planes_for(periods), np.arange(len(periods))
            scaled = self._given_to_scale(given)
            centre = centre + planes.shift(index, scaled)
            leverage = leverage + planes.leverage(index, x, scaled)
        widening, freedom = np.sqrt(1 + leverage), lines.designs - self._spent
        error = np.sqrt(lines.sse / freedom)
        return centre, error * widening, self._rounding(lines) * widening, freedom

    def band(self, periods: Floats, at: Floats, given: Sequence[Floats] = ()) -> Band:
        """The low edge, centre and high edge of the 98% prediction band, in data units."""
        centre, error, _, freedom = self.predict(periods, at, given)
        reach = stdtrit(freedom, 1 - SURPRISING / 2) * error
        low, high = self.from_scale(centre - reach), self.from_scale(centre + reach)
        return low, self.from_scale(centre), high

    def from_frozen_line(self, code: int, rows: Indices, periods: Floats) -> Floats:
        """How far these designs lie from one period's line, were they of these periods."""
        lines = self.lines
        rise = lines.slope[code] * (self.x(periods) - lines.mean_x[code])
        distance: Floats = self.y[rows] - (lines.mean_y[code] + rise)
        if self.given:
            distance -= self._planes.shift(code, [column[rows] for column in self.given])
        return distance

    @cached_property
    def centre(self) -> Floats:
        """The expected value on the fitted scale."""
        centre = self._by_design(self.lines.at(self._x))
        if self.given:
            centre += self._planes.shift(self.timeline.codes, self.given)
        centre[~self.usable] = np.nan
        return centre

    @cached_property
    def expected(self) -> Floats:
        return self.from_scale(self.centre)

    @cached_property
    def residual(self) -> Floats:
        return self.y - self.centre

    @cached_property
    def z(self) -> Floats:
        return standardise(self.y - self.centre, *self._errors())

    @property
    def freedom(self) -> Floats:
        """The degrees of freedom of each design's z."""
        is_left_out = self.fitted & (self.method.fit == "all")
        return self._by_design(self.lines.designs - self._spent) - is_left_out

    def log_likelihood(self) -> Floats:
        """Of each value under its normal prediction, in data units, less a constant."""
        stretch = self.y if self.log_value else np.log(self.unit)
        return -np.log(self._errors()[0]) - self.z**2 / 2 - stretch

    @cached_property
    def directions(self) -> Indices:
        """Through each period: 1 if the attribute had clearly risen, -1 if fallen, or else 0."""
        lines = Planes(self._running).lines if isinstance(self._running, Moments) else self._running
        lines = Lines(*np.where(self._is_enough(lines), lines, np.nan))
        clear = _CLEAR_SLOPE * np.sqrt(lines.sse / (lines.designs - self._spent) / lines.sxx)
        return (lines.slope > clear).astype(np.intp) - (lines.slope < -clear)

    @cached_property
    def like_for_like(self) -> Floats:
        """Each value as it would be at the mean of the given attributes, by all of history."""
        if not self.given:
            return self.values
        whole = Planes(self._moments.running().take(slice(-1, None)))
        return self.from_scale(self.y - whole.shift(0, self.given))

    @cached_property
    def _x(self) -> Floats:
        return self.x(self.timeline.periods)

    @cached_property
    def _sums(self) -> Lines:
        return period_sums(self._x, self._fitted(self.timeline.codes), self._fitted(self.y))

    @cached_property
    def _moments(self) -> Moments:
        columns = [self._fitted(column) for column in (*self.given, self.y)]
        return period_moments(self._x, self._fitted(self.timeline.codes), columns)

    def _fitted(self, column: NDArray[T]) -> NDArray[T]:
        return column if self.fitted.all() else column[self.fitted]

    @cached_property
    def _planes(self) -> Planes:
        return self.planes_for(self.timeline.periods)

    @cached_property
    def _running(self) -> Lines | Moments:
        return self._moments.running() if self.given else self._sums.running()

    def _judging(self, periods: Floats, sums: Sums) -> tuple[Sums, Indices]:
        """The sums behind each period's line, and how many periods came before it.

        Beyond the data, the line that follows the last period stands.
        """
        known = self.timeline.periods
        periods = np.minimum(periods, known[-1:] + 1)
        stops = np.searchsorted(known, periods)
        if self.method.fit == "window":
            return spans(sums, np.searchsorted(known, periods - self.method.window), stops), stops
        stops = np.full_like(stops, len(known)) if self.method.fit == "all" else stops
        return cast(Sums, self._running).take(stops - 1), stops

    def _is_enough(self, sums: Lines | Moments) -> Mask:
        return (sums.designs >= MIN_DESIGNS + len(self.given)) & (sums.periods >= MIN_PERIODS)

    def _given_to_scale(self, given: Sequence[Floats]) -> list[Floats]:
        return [
            _within(min(LARGEST, unit * _WIDEST_RATIO), column) / unit
            for column, unit in zip(given, self.given_units, strict=True)
        ]

    def _by_design(self, by_period: Floats) -> Floats:
        return np.append(by_period, np.nan).take(self.timeline.codes)

    def _rounding(self, lines: Lines) -> Floats:
        rise = np.abs(lines.slope) * np.sqrt(lines.sxx / lines.designs)
        return 1e-13 * (np.abs(lines.mean_y) + self.log_value) + 1e-9 * rise + 1e-150

    def _leverage(self) -> Floats:
        leverage = self._by_design(self.lines.leverage(self._x))
        if self.given:
            leverage += self._planes.leverage(self.timeline.codes, self._x, self.given)
        return leverage

    def _errors(self) -> tuple[Floats, Mask]:
        """The standard error of each design's prediction, and whether it is only rounding."""
        lines = self.lines
        error, rounding = np.sqrt(lines.sse / (lines.designs - self._spent)), self._rounding(lines)
        is_perfect = np.zeros(len(self.y), bool)
        if (error <= rounding).any():
            is_perfect = np.append(error <= rounding, False).take(self.timeline.codes)
        error = np.maximum(error, rounding)
        if self.given:
            error = self._by_design(error) * np.sqrt(1 + self._leverage())
        else:
            error = self._by_design(error * np.sqrt(1 + lines.leverage(self._x)))
        if self.method.fit == "all":  # a design that is in the fit is judged by the others
            own, rounding = self._errors_without_each()
            error = np.where(self.fitted, np.maximum(own, rounding), error)
            is_perfect = np.where(self.fitted, own <= rounding, is_perfect)
        return error, is_perfect

    def _errors_without_each(self) -> tuple[Floats, Floats]:
        """The error of the externally studentised residual, and that of rounding alone."""
        room = 1 - self._leverage()
        room[~self.fitted | (room < 1e-12)] = np.nan
        sse = self._by_design(self.lines.sse)
        others = sse - self.residual**2 / room
        others[others < 1e-13 * sse] = 0  # only rounding is left when one design is all the misfit
        return np.sqrt(others / self.freedom * room), self._by_design(self._rounding(self.lines))


def _usual_size(values: Floats) -> float:
    sizes = np.abs(values[:: len(values) // 1000 + 1])
    if not (sizes > 0).any():
        sizes = np.abs(values)
    sizes = sizes[sizes > 0]
    return float(np.quantile(sizes, 0.5, method="lower")) if len(sizes) else 1.0


def _within(largest: float, values: Floats) -> Floats:
    too_large = (values > largest) | (values < -largest)
    return np.where(too_large, np.nan, values) if too_large.any() else values


def standardise(residual: Floats, error: Floats, perfect: Mask) -> Floats:
    """z, in place. Against a perfect fit it is 0 on the line, and ±`BROKEN_FIT_Z` off it."""
    z = np.divide(residual, error, out=residual)
    off = z[perfect]
    z[perfect] = np.where(np.abs(off) <= 10, 0.0, np.sign(off) * BROKEN_FIT_Z)
    return z
