"""A panel for each participant, in which colour and arrows show the order of their artifacts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eraca_dash.plotting import shown
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.marks import Trace
from eraca_dash.plotting.pair_figure import NO_METRICS, PairFigure, pair_numbers
from eraca_dash.plotting.panels import lay_panels
from eraca_dash.plotting.shown import Rows, values
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study

_MARKER = 10


def in_view(study: Study, state: ViewState) -> InView:
    return InView(study, state, split="participant", one_task=True)


def draw(study: Study, state: ViewState, canvas: Canvas) -> Figure:
    if not state.x:
        return canvas.theme.empty_figure(NO_METRICS)
    pair = PairFigure(in_view(study, state), replace(canvas, theme=canvas.theme.faded()))
    marks, x, y = pair.marks, state.x, state.y
    traces = []
    # An arrow may lead out of the zoom.
    joined, people = pair.drawable(pair.in_view.on_sheet), shown.codes(study, "participant")
    for person, (rows, axes) in zip(pair.in_view.panels or [-1], lay_panels(pair), strict=True):
        arrows = _arrows(pair, joined[people[joined] == person])
        points = marks.points(rows, x, y, size=_MARKER, **axes)
        # Colour is order here; the marker's shape still says who, or which condition.
        points["marker"] |= {"color": values(study, "order")[rows], "coloraxis": "coloraxis"}
        points["marker"]["line"]["color"] = canvas.theme.ink
        traces += [arrows | axes, points, *marks.notes(rows, x, y, **axes)]
    bars_reach = 0.7 if pair.overlay["key"] else 0.5
    pair.layout["coloraxis"] = _order_scale(pair, length=0.92 - bars_reach)
    key = [] if state.colour == "participant" else marks.legend()
    for entry in key:
        entry["marker"]["color"] = canvas.theme.muted
    return pair.figure(traces, key=key, bars_reach=bars_reach)


def numbers(study: Study, state: ViewState) -> pd.DataFrame:
    return pair_numbers(in_view(study, state))


def _arrows(pair: PairFigure, rows: Rows) -> Trace:
    """From each artifact to the next one in its condition. None leaps over one not drawn."""
    study, state, theme = pair.study, pair.state, pair.canvas.theme
    conditions = shown.codes(study, "condition")[rows]
    follows = (conditions[1:] == conditions[:-1]) & (np.diff(rows) == 1)
    starts, ends = rows[:-1][follows], rows[1:][follows]
    xs, ys = values(study, state.x), values(study, state.y)
    moved = (xs[starts] != xs[ends]) | (ys[starts] != ys[ends])
    starts, ends = starts[moved], ends[moved]
    gaps = np.full(len(starts), np.nan)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": np.column_stack([xs[starts], xs[ends], gaps]).ravel(),
        "y": np.column_stack([ys[starts], ys[ends], gaps]).ravel(),
        "line": {"color": theme.ink, "width": 1},
        "marker": {
            "symbol": "arrow",
            "angleref": "previous",
            "standoff": _MARKER / 2,
            "size": np.tile([0, 9, 0], len(starts)),
            "color": theme.ink,
            "opacity": 1,
            "line": {"width": 0},
        },
        "opacity": 0.85 if pair.marks.selected is None else 0.25,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _order_scale(pair: PairFigure, length: float) -> Figure:
    theme, orders = pair.canvas.theme, values(pair.study, "order")
    first, last = (float(orders.min()), float(orders.max())) if len(orders) else (1, 2)
    small = {"size": 11, "color": theme.muted}
    return {
        "colorscale": [
            [place / (len(theme.sequence) - 1), colour]
            for place, colour in enumerate(theme.sequence)
        ],
        "cmin": first,
        "cmax": max(last, first + 1),
        "colorbar": {
            "title": {"text": "Order", "side": "right", "font": small},
            "tickvals": [first, last],
            "tickfont": small,
            "thickness": 10,
            "outlinewidth": 0,
            "len": length,
            "y": 1,
            "yanchor": "top",
        },
    }


VIEW = DrawablePage(ViewState, draw, numbers, in_view=in_view)
