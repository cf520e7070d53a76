"""One attribute's trend under one form and fit: what it expects, and each design's z."""

from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from eraca_dash.study.column_stats import LARGEST, unit_for
from eraca_dash.surprise.method import BROKEN_FIT_Z, MIN_DESIGNS, MIN_PERIODS, SURPRISING, Method
from eraca_dash.surprise.sums import Lines, period_sums, running, spans
from eraca_dash.surprise.timeline import Floats, Timeline

# The log-likelihood a design by which the exponential form must beat the line.
_EXPONENTIAL_MARGIN = 0.25
# A form that cannot score more than this share of the designs is never chosen for them.
_MOST_NOT_POSITIVE = 0.05
# How many times the usual size a value may be, so that the squares of both fit a double.
_WIDEST_RATIO = 1e80


class Trend:
    """Arrays that hold a value for each design are in input order, with NaN where there is none."""

    def __init__(self, timeline: Timeline, values: Floats, form: str, method: Method) -> None:
        self.timeline, self.values, self.form, self.method = timeline, values, form, method
        self.log_time = form in ("logarithmic", "power")
        self.log_value = form in ("exponential", "power")
        sizes = np.abs(values[np.abs(values) > 0])
        sizes = sizes[:: len(sizes) // 1000 + 1]
        usual = float(np.quantile(sizes, 0.5, method="lower")) if len(sizes) else 1.0
        self.unit = 1.0 if self.log_value else unit_for(usual)
        self.largest = LARGEST if self.log_value else min(LARGEST, usual * _WIDEST_RATIO)
        self.y = self.to_scale(values)
        self.usable = np.isfinite(self.y) & (timeline.codes >= 0)
        x = self.x(timeline.periods)
        self.sums = period_sums(x, timeline.codes[self.usable], self.y[self.usable])
        self.lines = self.lines_for(timeline.periods)

    def x(self, periods: Floats) -> Floats:
        """The regressor: t, which is 1 in the first period, or its logarithm."""
        t = periods - self.timeline.periods[:1] + 1
        return np.log(t) if self.log_time else t

    def to_scale(self, values: Floats) -> Floats:
        values = np.where(np.abs(values) <= self.largest, values, np.nan)
        return (
            np.log(np.where(values > 0, values, np.nan)) if self.log_value else values / self.unit
        )

    def from_scale(self, y: Floats) -> Floats:
        return np.exp(np.minimum(y, 700)) if self.log_value else y * self.unit

    def lines_for(self, periods: Floats) -> Lines:
        """The line that judges a design of each period, or NaN where too little came before.

        Beyond the data, the line that follows the last period stands.
        """
        known = self.timeline.periods
        periods = np.minimum(periods, known[-1:] + 1)
        stops = np.searchsorted(known, periods)
        if self.method.fit == "window":
            lines = spans(self.sums, np.searchsorted(known, periods - self.method.window), stops)
        else:
            stops = np.full_like(stops, len(known)) if self.method.fit == "all" else stops
            lines = self.running.take(stops - 1)
        enough = (stops > 0) & (lines.designs >= MIN_DESIGNS) & (lines.periods >= MIN_PERIODS)
        return Lines(*np.where(enough, lines, np.nan))

    def band(self, lines: Lines, periods: Floats) -> tuple[Floats, Floats, Floats]:
        """The low edge, centre and high edge of the 98% prediction band, in data units."""
        x = self.x(periods)
        centre = lines.at(x)
        reach = stdtrit(lines.designs - 2, 1 - SURPRISING / 2) * self.errors(lines, x)[0]
        low, high = self.from_scale(centre - reach), self.from_scale(centre + reach)
        return low, self.from_scale(centre), high

    def errors(self, lines: Lines, x: Floats) -> tuple[Floats, Floats]:
        """The standard error of a prediction at x, and the error that rounding alone would give."""
        widening = np.sqrt(1 + lines.leverage(x))
        return np.sqrt(lines.sse / (lines.designs - 2)) * widening, self._rounding(lines) * widening

    @cached_property
    def centre(self) -> Floats:
        """The expected value on the fitted scale."""
        centre = self._by_design(self.lines.at(self.sums.mean_x))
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
        if self.method.fit == "all":
            return standardise(self.residual, *self._errors_without_each())
        errors = self.errors(self.lines, self.sums.mean_x)
        return standardise(self.residual, *map(self._by_design, errors))

    @property
    def freedom(self) -> Floats:
        """The degrees of freedom of each design's z."""
        return self._by_design(self.lines.designs - (3 if self.method.fit == "all" else 2))

    def log_likelihood(self) -> Floats:
        """Of each value under its normal prediction, in data units, less a constant."""
        error = np.maximum(*self.errors(self.lines, self.sums.mean_x))
        stretch = self.y if self.log_value else np.log(self.unit)
        return -self._by_design(np.log(error)) - self.z**2 / 2 - stretch

    @cached_property
    def running(self) -> Lines:
        """For each period, the line through it and all before."""
        return running(self.sums)

    def _by_design(self, by_period: Floats) -> Floats:
        return np.append(by_period, np.nan)[self.timeline.codes]

    def _rounding(self, lines: Lines) -> Floats:
        rise = np.abs(lines.slope) * np.sqrt(lines.sxx / lines.designs)
        return 1e-13 * (np.abs(lines.mean_y) + self.log_value) + 1e-9 * rise + 1e-150

    def _errors_without_each(self) -> tuple[Floats, Floats]:
        """`errors` for the externally studentised residual."""
        room = 1 - self._by_design(self.lines.leverage(self.sums.mean_x))
        room[~self.usable] = np.nan
        sse = self._by_design(self.lines.sse)
        others = sse - self.residual**2 / room
        others[others < 1e-13 * sse] = 0  # only rounding is left when one design is all the misfit
        return np.sqrt(others / self.freedom * room), self._by_design(self._rounding(self.lines))


def standardise(residual: Floats, error: Floats, rounding: Floats) -> Floats:
    """z. Against a perfect fit it is 0 on the line, and ±`BROKEN_FIT_Z` off it."""
    perfect = error <= rounding
    z = residual / np.maximum(error, rounding)
    off = z[perfect]
    z[perfect] = np.where(np.abs(off) <= 10, 0.0, np.sign(off) * BROKEN_FIT_Z)
    return z


def fit_trend(timeline: Timeline, values: Floats, method: Method) -> Trend:
    """The trend under the method's form, which `auto` picks the same way for every fit."""
    if method.form != "auto":
        return Trend(timeline, values, method.form, method)
    chosen = Trend(timeline, values, "linear", Method())
    if np.sum(values[chosen.usable] <= 0) <= _MOST_NOT_POSITIVE * chosen.usable.sum():
        exponential = Trend(timeline, values, "exponential", Method())
        gain = exponential.log_likelihood() - chosen.log_likelihood()
        gain = gain[np.isfinite(gain)]
        if gain.sum() > _EXPONENTIAL_MARGIN * len(gain):
            chosen = exponential
    return chosen if method.fit == "past" else Trend(timeline, values, chosen.form, method)
