"""One metric pair: the backdrop's hexagons, the artifacts over them, and marginal histograms."""

import pandas as pd

from eraca_dash.figures.backdrops import hexagon_table, pair_grid
from eraca_dash.figures.canvas import Canvas
from eraca_dash.figures.marks import Trace
from eraca_dash.figures.panels import lay_panels
from eraca_dash.figures.plane import NO_METRICS, Plane, view_numbers
from eraca_dash.figures.theme import Figure
from eraca_dash.figures.view import ViewState
from eraca_dash.study.study import Study

State = ViewState

_MAIN, _MARGINAL = [0, 0.89], [0.895, 1]


def draw(study: Study, state: State, canvas: Canvas) -> Figure:
    if not state.x:
        return canvas.theme.empty_figure(NO_METRICS)
    plane = Plane(study, state, canvas)
    marks, x, y = plane.marks, state.x, state.y
    traces = []
    if state.split:
        for rows, axes in lay_panels(plane, state.split):
            traces += [marks.points(rows, x, y, size=9, **axes), *marks.notes(rows, x, y, **axes)]
        return plane.figure(traces, key=marks.legend())
    plane.layout |= {"xaxis": plane.x_axis(domain=_MAIN), "yaxis": plane.y_axis(domain=_MAIN)}
    plane.lay_backdrop()
    traces = [marks.points(plane.rows, x, y), *marks.notes(plane.rows, x, y), *_marginals(plane)]
    return plane.figure(traces, key=marks.legend(), len=_MAIN[1], y=0, yanchor="bottom")


def numbers(study: Study, state: State) -> pd.DataFrame:
    grid = pair_grid(study, state)
    hexagons = hexagon_table(study, [grid] if grid else [], state)
    return view_numbers(study, state, [state.x, state.y] if state.x else [], hexagons)


def _marginals(plane: Plane) -> list[Trace]:
    """The backdrop's histograms, with a tick under them for each artifact."""
    layout, state = plane.layout, plane.state
    strip = {"domain": _MARGINAL, "range": [-0.34, 1], "visible": False, "fixedrange": True}
    layout |= {"xaxis2": strip, "yaxis2": strip}
    if plane.backdrop:
        across, up = plane.backdrop["x_histogram"], plane.backdrop["y_histogram"]
        layout["shapes"] += [across | {"xref": "x", "yref": "y2"}, up | {"xref": "x2", "yref": "y"}]
    return [
        plane.marks.rug(plane.rows, state.x, yaxis="y2"),
        plane.marks.rug(plane.rows, state.y, upright=True, xaxis="x2"),
    ]
