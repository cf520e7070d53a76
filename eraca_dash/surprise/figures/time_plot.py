"""What the plots of an attribute against time share: axes, dots, lines and bands."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.phrases import counted
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import Trace, scatter
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.study.body import body_range
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.dots import Dots
from eraca_dash.surprise.timeline import PER_YEAR, Timeline
from eraca_dash.surprise.trend import Band

_MOST_PERIODS_DRAWN = 300
_CURVE_POINTS = 24


class TimePlot:
    """One attribute against time. A log form has a log axis, on which its line is straight."""

    def __init__(self, view: AnalysisView, canvas: Canvas, attribute: str, panels: int = 1) -> None:
        self.theme, self.timeline = canvas.theme, view.analysis.timeline
        scores = view.analysis.scores(attribute)
        self.trend = trend = scores.trend
        self.scale = scale = trend.last  # whose form the axis follows
        self.title = view.analysis.designs.titles[attribute]
        x, y = view.spots(attribute)
        hover = f"{escaped(self.title)}: %{{y:,.5~g}}"
        verdicts, reach = scores.verdicts.codes, np.abs(trend.z)
        self.dots = Dots(
            view, canvas, x, y, verdicts, reach, hover, attribute=attribute, panels=panels
        )
        known = scale.y[scale.usable]
        self.body = low, high = body_range(known) or (0.0, 1.0)
        is_far = scale.usable & ((scale.y < low) | (scale.y > high))
        # A far design that is selected must be seen.
        if is_far.any() and (view.state.whole or (view.focus is not None and is_far[view.focus])):
            self.body, is_far[:] = (known.min(), known.max()), False
        self.far_count = int(is_far.sum())
        held = self.timeline.of_design[trend.usable]
        held = held if len(held) else self.timeline.periods
        self.first, self.last = held.min(), held.max()

    @property
    def y_title(self) -> str:
        form = words.forms(self.trend)
        if self.far_count:
            form += f", {counted(self.far_count, 'far value')} outside"
        title = wrapped(self.title, 50, 1) + (", log scale" if self.scale.log_value else "")
        return f"{title}<br><span style='font-size:11px'>{form}</span>"

    @property
    def periods(self) -> Floats:
        """The periods that get a circle: all of them, unless they would only merge."""
        periods = self.timeline.periods
        periods = periods[(periods >= self.first) & (periods <= self.last)]
        return periods[:: len(periods) // _MOST_PERIODS_DRAWN + 1]

    def x_range(self, until: float) -> list[float]:
        spare = max(0.6, 0.015 * (until - self.first))
        return [float(self.first - spare), float(until + spare)]

    def y_range(self, shown: Sequence[float] = (), wished: Sequence[float] = ()) -> list[float]:
        """On the axis's scale. It covers the body and `shown`, and stretches a little for more."""
        trend, (low, high) = self.scale, self.body
        span = (high - low) or abs(low) or 1.0
        more = trend.to_scale(np.append(self.bands(self.periods, self.periods)[1], wished))
        more = np.clip(more, low - span / 4, high + span / 4)
        ends = np.concatenate([[low, high], more, trend.to_scale(np.array(shown))])
        ends = np.array([np.nanmin(ends) - 0.05 * span, np.nanmax(ends) + 0.07 * span])
        return (ends / np.log(10) if trend.log_value else trend.from_scale(ends)).tolist()

    def x_axis(self, span: list[float], ticks: int = 10, **more: Any) -> Figure:
        return time_axis(self.theme, self.timeline, span, ticks) | more

    def y_axis(self, span: list[float], **more: Any) -> Figure:
        scale = {"type": "log" if self.scale.log_value else "linear", "minorloglabels": "complete"}
        numbers = {
            "separatethousands": True,
            "exponentformat": "SI",
            "minexponent": 5,
            "automargin": True,
        }
        if self.scale.log_value and span[0] > -4 and span[1] < 6:
            # Left to itself, Plotly sets the minor numbers too small to print, or all nine.
            numbers["tickformat"], decades = ",~g", span[1] - span[0]
            most = 6 if self.dots.panels == 1 else 3
            if decades > 0.6:
                numbers["dtick"] = "D2" if 2 * decades < most else ceil(decades / most)
        return self.theme.axis(range=span, showgrid=True, **scale, **numbers) | more

    def band(
        self, period: float, start: float, end: float
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """The x, low edge, centre and high edge of the line that judges a period; NaN for none."""
        x = np.linspace(start, end, _CURVE_POINTS)
        return x, *self.bands(np.array([period]), x)

    def bands(self, periods: Floats, at: Floats) -> Band:
        return self.on_axis(self.trend.band(periods, at))

    def on_axis(self, band: Band) -> Band:
        """A linear form can fall below zero, where a log axis has no place."""
        if not self.scale.log_value:
            return band
        low, centre, high = np.maximum(band, np.exp(self.body[0] - 30))
        return low, centre, high

    def start_of(self, period: float) -> float:
        """Where the line that judges a period begins."""
        method = self.trend.method
        remembered = min(period, self.timeline.periods[-1] + 1) - method.window
        return float(max(self.first, remembered) if method.fit == "window" else self.first)

    def circles(self, periods: Floats, size: float) -> Trace:
        """Each period's projection."""
        low, centre, high = self.trend.band(periods, periods)
        names = map(self.timeline.name, periods.tolist())
        edge = {"color": self.theme.accent, "width": max(size / 5.5, 1.2)}
        marker = {"color": self.theme.paper, "line": edge, "size": size}
        texts = [
            f"<b>Expected for {name}: {mid:,.5g}</b><br>98&#37; within {a:,.4g} to {b:,.4g}"
            for name, a, mid, b in zip(names, low, centre, high, strict=True)
        ]
        return scatter("markers", periods, centre, marker=marker, hovertext=texts)

    def lines(self, periods: Floats, width: float) -> Trace:
        """These periods' lines, each ending in its circle."""
        starts = [self.start_of(period) for period in periods]
        is_straight = self.trend.form in ("linear", "exponential")
        x = np.linspace(starts, periods, 2 if is_straight else _CURVE_POINTS)
        y = self.bands(periods, x)[1]
        x, y = (np.vstack([each, np.full(len(periods), np.nan)]).T.ravel() for each in (x, y))
        return scatter("lines", x, y, line={"color": self.theme.accent, "width": width})


def time_axis(theme: Theme, timeline: Timeline, span: list[float], ticks: int) -> Figure:
    per_year = PER_YEAR.get(timeline.unit, 1)
    years = (per_year * size * 10**power for power in range(17) for size in (1, 2, 5))
    steps = (*(step for step in (1, 3, 6) if per_year % step == 0), *years)
    room = ticks if per_year == 1 else ticks * 0.7
    step = next((step for step in steps if (span[1] - span[0]) / step <= room), span[1])
    places = np.arange(np.ceil(span[0] / step), span[1] / step) * step
    names = [timeline.label(place) for place in places]
    return theme.axis(range=span, tickvals=places.tolist(), ticktext=names)
