"""Surprise against something else: novelty, or the surprise that the other strategy finds."""

from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import line_entry, shape
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.dots import Dots, DotStyle, key_entries, keyed_layout
from eraca_dash.surprise.figures.names import MOST_NAMES, name_tags
from eraca_dash.surprise.verdicts import VERDICTS


def novelty(view: AnalysisView, canvas: Canvas) -> Figure:
    designs = view.analysis.by_design
    x, y = view.spots(view.state.attribute)
    verdicts = pd.Index(VERDICTS).get_indexer(designs["verdict"])
    dots = Dots(view, canvas, x, y, verdicts, y, "Novelty %{x:.2f}, largest |z| %{y:.1f}")
    across = "Novelty: distance to the nearest earlier one, in standard deviations"
    named = _in_turn(_largest(y, dots), _largest(x, dots))
    return _scatter(dots, named, across, "Surprise: largest |z| of any attribute")


def strategies(view: AnalysisView, canvas: Canvas) -> Figure:
    """What the fit in use and the one line for all history each flag."""
    own = view.scores
    fit = "earlier " + view.nouns if own.trend.method.fit == "past" else "the window"
    groups = view.flagged_by - 1
    counts = np.bincount(view.flagged_by, minlength=4)
    styles = (
        DotStyle(f"Only against {fit} ({counts[1]:,})", "triangle-up", 10, 3),
        DotStyle(f"Only against one line ({counts[2]:,})", "square", 8, 0),
        DotStyle(f"Both ({counts[3]:,})", "diamond", 9, 2),
    )
    x, y = view.spots(view.state.attribute)
    hover = f"z %{{y:.1f}} against {fit}, %{{x:.1f}} against one line"
    dots = Dots(view, canvas, x, y, groups, np.abs(y), hover, styles)
    disputed = (
        _largest(np.where(groups == group, np.abs(x - y), np.nan), dots) for group in (0, 1)
    )
    named = _in_turn(*disputed, own.ranked[:2])
    across = f"{wrapped(view.title, 40, 1)}: z against one line for all history"
    figure = _scatter(dots, named, across, f"z against {fit}")
    if figure["data"]:
        dotted: dict[str, str | float] = {"color": canvas.theme.muted, "width": 1, "dash": "dot"}
        figure["data"].append(line_entry("Equal z", dotted))
        low, high = figure["layout"]["xaxis"]["range"]
        figure["layout"]["shapes"] = [shape("line", (low, high) * 2, layer="below", line=dotted)]
    return figure


def _scatter(dots: Dots, named: Indices, across: str, up: str) -> Figure:
    theme, drawable = dots.canvas.theme, dots.drawable
    if not drawable.any():
        return theme.empty_figure(f"Too few {dots.view.nouns} to score any.")
    x_range, y_range = dots.view.ranges(_range(dots.x[drawable]), _range(dots.y[drawable]))
    across = dots.axis_title(across)
    layout = keyed_layout(
        theme,
        xaxis=theme.axis(range=x_range, title={"text": across, "standoff": 6}),
        yaxis=theme.axis(range=y_range, title={"text": up, "standoff": 8}, showgrid=True),
        annotations=name_tags(dots, named, x_range, y_range),
        uirevision=repr((across, x_range, y_range)),
    )
    return {"data": [*dots.traces(), *key_entries(theme, dots.styles)], "layout": layout}


def _range(values: Floats) -> list[float]:
    spare = 0.06 * (np.ptp(values) or 1)
    return [float(values.min() - spare), float(values.max() + spare)]


def _largest(values: Floats, dots: Dots) -> Indices:
    return pd.Series(values)[dots.drawable].dropna().nlargest(MOST_NAMES).index.to_numpy()


def _in_turn(*lists: Indices) -> Indices:
    """The first of each list, then the second of each, and so on."""
    mixed = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
    return np.array([place for place in mixed if place is not None], np.intp)
