"""An attribute against the first that is given, with the expectation moving as time passes."""

from dataclasses import replace

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import Trace, key_entry, line_entry
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.body import body_range
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.dots import keyed_layout
from eraca_dash.surprise.figures.names import name_tags
from eraca_dash.surprise.figures.ranking import named
from eraca_dash.surprise.figures.time_plot import TimePlot
from eraca_dash.surprise.trend import Band

_CURVE_POINTS = 24


def for_its_kind(view: AnalysisView, canvas: Canvas) -> Figure:
    theme, analysis, now = canvas.theme, view.analysis, view.now
    plot = TimePlot(view, canvas, view.state.attribute)
    dots, periods = plot.dots, analysis.timeline.of_design
    known = dots.x[dots.drawable]
    if not len(known):
        return theme.empty_figure(f"No {view.nouns} have all of these attributes.")
    low, high = (known.min(), known.max()) if view.state.whole else body_range(known) or (0, 1)
    spare = 0.04 * ((high - low) or 1)
    ranges = view.ranges([low - spare, high + spare], plot.y_range(), plot.scale.log_value)
    x = np.linspace(low, high, _CURVE_POINTS)

    scored = np.unique(periods[np.isfinite(plot.trend.z)])
    traces = _expectations(plot, x, scored if now is None else np.append(scored[scored < now], now))
    if now is not None:  # only what the line knew, and the designs that it judges
        start = plot.start_of(now)
        x_known = np.where((periods >= start) & (periods <= now), dots.x, np.nan)
        dots = replace(dots, x=x_known, groups=np.where(periods == now, dots.groups, -1))
    marks = dots.traces()
    if now is not None:
        marker = {"color": theme.ink, "size": 6}
        arrivals = np.flatnonzero(dots.in_sight & (periods == now) & (dots.groups < 0))
        marks[1:1] = [
            dots.some(arrivals, marker),
            key_entry(f"Of {analysis.timeline.name(now)}", marker),
        ]
    if len(view.followers):
        marks.append(dots.rings(view.followers, "circle-open", 14))
        marks.append(key_entry("Went as far", marks[-1]["marker"]))

    across, *others = analysis.given_titles
    across += f", with {', '.join(others)} at the mean" if others else ""
    across = dots.axis_title(wrapped(across, 80, 1))
    is_cut = plot.far_count or known.min() < low or known.max() > high
    layout = keyed_layout(
        theme,
        xaxis=theme.axis(range=ranges[0], title={"text": across, "standoff": 6}),
        yaxis=plot.y_axis(ranges[1], title={"text": plot.y_title, "standoff": 8}),
        annotations=name_tags(dots, named(view), *ranges, plot.scale.log_value),
        uirevision=repr((across, plot.title, ranges)),
        meta={"far": "Show far values"} if is_cut else {},
    )
    return {"data": [*traces, *marks, *plot.dots.key()], "layout": layout}


def _expectations(plot: TimePlot, x: Floats, periods: Floats) -> list[Trace]:
    """The last period's line in its band, and the first's and a middle one's to compare."""
    if not len(periods):
        return []
    accent, last = plot.theme.accent, periods[-1]
    low, _, high = _band(plot, last, x)
    outline = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]]}
    fill = {"fill": "toself", "fillcolor": accent, "opacity": 0.12}
    traces = [line_entry("98&#37; band", {"width": 0}) | outline | fill]
    dashes = {periods[0]: "dot", periods[len(periods) // 2]: "dash", last: "solid"}
    for period, dash in dashes.items():
        name, width = f"Expected for {plot.timeline.name(period)}", 2 if period == last else 1
        spots = {"x": x, "y": _band(plot, period, x)[1]}
        traces.append(line_entry(name, {"color": accent, "width": width, "dash": dash}) | spots)
    return traces


def _band(plot: TimePlot, period: float, x: Floats) -> Band:
    trend, periods = plot.trend.of(period), np.array([period])
    means = trend.planes_for(periods).means[0, 1:-1] * trend.given_units
    return plot.on_axis(trend.band(periods, periods, [x, *means[1:, None]]))
