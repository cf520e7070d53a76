"""The paper's two figures: one line for all history, or a line and a circle for each period.

All that the scrubber moves is a shape or an annotation, so a step leaves the dots as they are.
"""

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import Trace, key_entry, line_entry, scatter, shape
from eraca_dash.plotting.theme import Figure
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.dots import keyed_layout
from eraca_dash.surprise.figures.names import name_tags
from eraca_dash.surprise.figures.ranking import named
from eraca_dash.surprise.figures.time_plot import TimePlot
from eraca_dash.surprise.records import peaks

_POINTS_AVOIDED = 150
# In pixels. Plotly's own circle shape is squashed on a log axis.
_CIRCLE = "M8,0C8,4.4,4.4,8,0,8C-4.4,8,-8,4.4,-8,0C-8,-4.4,-4.4,-8,0,-8C4.4,-8,8,-4.4,8,0Z"


class Projection:
    def __init__(self, view: AnalysisView, canvas: Canvas) -> None:
        self.view, self.theme = view, canvas.theme
        self.plot = plot = TimePlot(view, canvas, view.state.attribute)
        self.draft = view.state.drafted.get(view.state.attribute, np.nan)
        self.end = float(plot.timeline.periods[-1])
        self.until = self.end + view.state.project
        if np.isfinite(self.draft):
            self.until = max(self.until, view.draft_period)
        _, low, centre, high = plot.band(self.end + 1, self.end, self.until)
        # A far value pulls the line with it.
        shown = [self.draft] if plot.far_count else [self.draft, centre[-1]]
        up = plot.y_range(shown=shown, wished=[low[-1], high[-1]])
        self.x_range, self.y_range = view.ranges(plot.x_range(self.until), up, plot.scale.log_value)

    def figure(self) -> Figure:
        view, plot, theme = self.view, self.plot, self.theme
        traces = plot.dots.traces()
        entries = [*self._line_entries(), *plot.dots.key()]
        if plot.scale.side:
            traces[1:1] = self._frontier()
        if len(view.followers):
            traces.append(plot.dots.rings(view.followers, "circle-open", 14))
            entries.append(key_entry("Went as far", traces[-1]["marker"]))
        if view.can_scrub:
            if view.state.all_lines:
                traces.append(plot.lines(plot.periods, width=0.8) | {"opacity": 0.6})
                entries.append(line_entry("Earlier lines", traces[-1]["line"]))
            periods = np.append(plot.periods, self.end + 1 + np.arange(view.state.project))
            # Small enough not to merge at the width of one column.
            size = float(np.clip(240 / (self.until - plot.first + 1), 4.5, 10))
            traces.append(circles := plot.circles(periods, size))
            entries.insert(0, key_entry("Expected", circles["marker"] | {"size": max(size, 6)}))
        across = plot.dots.axis_title(plot.timeline.unit.capitalize())
        zoom = repr((plot.title, self.x_range, self.y_range))
        layout = keyed_layout(
            theme,
            xaxis=plot.x_axis(self.x_range, title={"text": across, "standoff": 6}, uirevision=zoom),
            yaxis=plot.y_axis(
                self.y_range, title={"text": plot.y_title, "standoff": 8}, uirevision=zoom
            ),
            meta=self.far_button(),
            **self.moving(),
        )
        return {"data": [*traces, *self._draft(), *entries], "layout": layout}

    def _line_entries(self) -> list[Trace]:
        accent = self.theme.accent
        swatch = {"symbol": "square", "size": 12, "color": accent, "opacity": 0.2}
        entries = [
            key_entry("98&#37; band", swatch),
            line_entry("Fitted line", {"color": accent, "width": 2}),
        ]
        if self.until > self.end:
            entries.append(line_entry("Projected", {"color": accent, "width": 2, "dash": "dash"}))
        return entries

    def _frontier(self) -> list[Trace]:
        """The record as a staircase, and the designs that the line is fitted to."""
        plot, ink, side = self.plot, self.theme.ink, self.plot.scale.side
        values = np.where(plot.scale.usable, side * plot.trend.values, np.nan)
        record = np.maximum.accumulate(peaks(plot.timeline, values))
        steps = record > np.append(-np.inf, record[:-1])
        x = np.append(plot.timeline.periods[steps], self.end)
        y = np.append(record[steps], record[-1])
        line = {"color": ink, "width": 1.2, "shape": "hv"}
        stairs = line_entry("Record", line) | {"x": x, "y": side * y}
        leaders = np.flatnonzero(plot.trend.fitted & (plot.dots.groups < 0))
        marker = {"color": ink, "size": 5}
        return [stairs, plot.dots.some(leaders, marker), key_entry("Leaders", marker)]

    def far_button(self) -> dict[str, str]:
        return {"far": "Show far values"} if self.plot.far_count else {}

    def moving(self) -> dict[str, list[Figure]]:
        """The parts of the layout that follow the scrubber."""
        view, plot = self.view, self.plot
        now, log = view.now, plot.scale.log_value
        tags = name_tags(plot.dots, named(view), self.x_range, self.y_range, log, self._drawn(now))
        if now is None:
            shapes = self._overview()
            if not np.isfinite(plot.trend.z).any():
                tags.append(self.theme.message(f"Too few {view.nouns} to score any.", y=0.95))
        else:
            start = plot.start_of(now)
            x, low, centre, high = plot.band(now, start, now)
            shapes = [self._veil(now + 0.5, self.x_range[1])]
            shapes += self._band(x, low, high) + self._line(x, centre)
            if start > plot.first:
                shapes.append(self._veil(self.x_range[0], start - 0.5))
            shapes += self._circle(now)
            stamp = {
                "font": {"size": 26, "color": self.theme.muted},
                "bgcolor": None,
                "bordercolor": None,
            }
            corner = {"x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
            tags.append(self.theme.message(plot.timeline.name(now), **stamp, **corner))
        return {"shapes": shapes, "annotations": tags}

    def _drawn(self, now: float | None) -> tuple[Floats, Floats]:
        """Points along the line, and the circles."""
        plot, period = self.plot, self.end + 1 if now is None else now
        along = np.linspace(plot.first, self.until, _POINTS_AVOIDED)
        at = np.append(along, plot.periods)
        return at, plot.bands(np.append(np.full_like(along, period), plot.periods), at)[1]

    def _overview(self) -> list[Figure]:
        """The band that each period was judged by, and the last line carried past the data."""
        plot, after = self.plot, self.end + 1
        future = np.linspace(after, max(after, self.until), 12)
        periods = np.append(plot.periods, future if self.until > self.end else [])
        low, _, high = plot.bands(periods, periods)
        shapes = self._band(periods, low, high)
        for start, end, dash in (
            (plot.start_of(after), self.end, "solid"),
            (self.end, self.until, "dash"),
        ):
            x, _, centre, _ = plot.band(after, start, end)
            shapes += self._line(x, centre, dash)
        return shapes

    def _band(self, x: Floats, low: Floats, high: Floats) -> list[Figure]:
        """One shape for each stretch of time that has a line."""
        stretches = np.ma.clump_unmasked(np.ma.masked_invalid(low))
        style = {"fillcolor": self.theme.accent, "opacity": 0.1, "line": {"width": 0}}
        outlines = (
            self._path(np.r_[x[part], x[part][::-1]], np.r_[low[part], high[part][::-1]])
            for part in stretches
        )
        return [{"type": "path", "path": f"{path}Z", "layer": "below"} | style for path in outlines]

    def _line(self, x: Floats, y: Floats, dash: str = "solid") -> list[Figure]:
        if np.isnan(y).any() or x[0] >= x[-1]:
            return []
        line = {"color": self.theme.accent, "width": 2, "dash": dash}
        return [{"type": "path", "path": self._path(x, y), "line": line}]

    def _path(self, x: Floats, y: Floats) -> str:
        # Plotly splits a path at every letter, so no number may have an exponent.
        digits = np.format_float_positional
        return "M" + "L".join(
            f"{digits(a, trim='-')},{digits(b, trim='-')}" for a, b in zip(x, y, strict=True)
        )

    def _circle(self, period: float) -> list[Figure]:
        centre = float(self.plot.band(period, period, period)[2][0])
        if np.isnan(centre):
            return []
        at = {"xanchor": period, "yanchor": centre, "xsizemode": "pixel", "ysizemode": "pixel"}
        style = {"fillcolor": self.theme.paper, "line": {"color": self.theme.accent, "width": 3}}
        return [{"type": "path", "path": _CIRCLE} | at | style]

    def _veil(self, start: float, end: float) -> Figure:
        """Dims the designs that the line does not know."""
        look = {"fillcolor": self.theme.paper, "opacity": 0.8, "line": {"width": 0}}
        return shape("rect", (start, end, 0, 1), yref="y domain", **look)

    def _draft(self) -> list[Trace]:
        if np.isnan(self.draft):
            return []
        marker = {"symbol": "x", "size": 13, "color": self.theme.ink}
        label = {"text": ["New design"], "textposition": "middle left", "cliponaxis": False}
        at = [self.view.draft_period], [self.draft]
        return [scatter("markers+text", *at, marker=marker, hoverinfo="y", **label)]
