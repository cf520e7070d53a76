"""One metric pair: the backdrop's hexagons, the artifacts over them, and marginal histograms."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eraca_dash.backdrop.grid import from_scale
from eraca_dash.drafts import add_path
from eraca_dash.plotting.backdrops import histogram
from eraca_dash.plotting.callouts import add_callouts, plot_width
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.choices import NO_SPLIT, usual_split
from eraca_dash.plotting.gallery import add_gallery
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.pair_figure import NO_METRICS, PairFigure, pair_numbers
from eraca_dash.plotting.panels import lay_panels
from eraca_dash.plotting.parts import Trace
from eraca_dash.plotting.selected import histogram_entry, selected_histogram
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study

_MAIN, _MARGINAL = [0, 0.91], [0.915, 1]


def in_view(study: Study, state: ViewState) -> InView:
    if state.gallery:
        return InView(study, state, one_task=True)
    split = state.split or usual_split(study)
    if split == NO_SPLIT:  # which is a choice to pool the tasks
        return InView(study, state)
    return InView(study, state, split=split, one_task=True)


def draw(study: Study, state: ViewState, canvas: Canvas) -> Figure:
    if not state.x:
        return canvas.theme.empty_figure(NO_METRICS)
    if state.gallery:
        return _gallery(study, state, canvas)
    pair = PairFigure(in_view(study, state), canvas, plot_width(state))
    bars_reach = 1.0
    if pair.in_view.split:
        traces = pair.draw_marks(lay_panels(pair), size=9)
    else:
        main = _MAIN if pair.backdrop else [0, 1]
        across, bars_reach = [end * pair.width for end in main], main[1]
        pair.layout["xaxis"] = pair.axis("x", domain=across)
        pair.layout["yaxis"] = pair.axis("y", domain=main)
        pair.lay_backdrop()
        traces = [*pair.draw_marks([(pair.rows, {})], size=11), *_marginals(pair)]
    path_key = add_path(pair, traces)  # whose colours are its actors'
    key = [*path_key, *pair.marks.legend(colours=not path_key), *_histogram_key(pair)]
    return pair.figure(traces, key=key + add_callouts(pair, traces), bars_reach=bars_reach)


def _gallery(study: Study, state: ViewState, canvas: Canvas) -> Figure:
    faint = replace(canvas.theme, dense=canvas.theme.shades(5)[1])
    pair = PairFigure(in_view(study, state), replace(canvas, theme=faint))
    pair.layout |= {"xaxis": pair.axis("x"), "yaxis": pair.axis("y")}
    pair.lay_backdrop()
    key = add_gallery(pair)
    pair.rows = pair.rows[:0]  # marks would cover the examples
    return pair.figure([{"type": "scatter", "x": [], "y": []}], key=key)


def numbers(study: Study, state: ViewState) -> pd.DataFrame:
    return pair_numbers(in_view(study, state))


def _marginals(pair: PairFigure) -> list[Trace]:
    """The backdrop's histograms in the margins, and a tick along each axis for every artifact.

    The ticks share the plot's axes, since each further subplot slows every redraw.
    """
    layout, state = pair.layout, pair.state
    if pair.backdrop:
        theme, selected = pair.canvas.theme, pair.overlay["panels"]
        spans = {"x": _MARGINAL, "y": [end * pair.width for end in _MARGINAL]}
        layout["shapes"] += [
            histogram(pair.backdrop["x_histogram"], spans["x"], "x", theme),
            histogram(pair.backdrop["y_histogram"], spans["y"], "y", theme),
        ]
        for axis, outline in selected[0]["histograms"].items() if selected else ():
            layout["shapes"].append(selected_histogram(outline, spans[axis], axis, theme))
        layout["meta"]["histograms"] = [
            {"metric": state.x, "axis": "x", "span": spans["x"]},
            {"metric": state.y, "axis": "y", "span": spans["y"]},
        ]
    left, bottom = (
        tuple(from_scale(low + (high - low) * np.array([-0.02, 0.014]), log))
        for (low, high), log in (
            (layout["xaxis"]["range"], state.x_log),
            (layout["yaxis"]["range"], state.y_log),
        )
    )
    return pair.marks.rug(pair.rows, state.x, state.y, left=left, bottom=bottom)


def _histogram_key(pair: PairFigure) -> list[Trace]:
    """A page says so beside the plot."""
    if not (pair.canvas.standalone and "histograms" in pair.layout["meta"]):
        return []
    return [histogram_entry(pair.canvas.theme)]


VIEW = DrawablePage(ViewState, draw, numbers, in_view=in_view)
