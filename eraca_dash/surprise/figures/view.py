"""The Surprise page's plots, and the numbers behind them."""

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.surprise.figures import comparisons, overviews
from eraca_dash.surprise.figures.analyses import analysis_of
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.captions import captions
from eraca_dash.surprise.figures.projection import Projection
from eraca_dash.surprise.figures.ranking import against_one_line
from eraca_dash.surprise.state import SurpriseState

_DRAW = {
    "projection": lambda view, canvas: Projection(view, canvas).figure(),
    "attributes": overviews.small_multiples,
    "heat": overviews.heat_map,
    "novelty": comparisons.novelty,
    "strategies": comparisons.strategies,
}


def draw(study: Study, state: SurpriseState, canvas: Canvas) -> Figure:
    try:
        return draw_view(AnalysisView(analysis_of(study, state), state), canvas)
    except EracaError as error:
        return canvas.theme.empty_figure(wrapped(error, 50))


def draw_view(view: AnalysisView, canvas: Canvas) -> Figure:
    figure = _DRAW[view.state.plot](view, canvas)
    figure["layout"]["meta"] = captions(view) | {"aspect": 0.6} | figure["layout"].get("meta", {})
    return figure


def moving_parts(study: Study, state: SurpriseState, canvas: Canvas) -> Figure:
    """The part of the layout that differs between two steps of the scrubber."""
    view = AnalysisView(analysis_of(study, state), state)
    if state.plot != "projection":
        return {}
    projection = Projection(view, canvas)
    return projection.moving() | {"meta": captions(view) | projection.far_button()}


def numbers(study: Study, state: SurpriseState) -> pd.DataFrame:
    view = AnalysisView(analysis_of(study, state), state)
    if state.plot == "novelty":
        return view.analysis.by_design
    table = view.analysis.table(view.attributes)
    return table.join(against_one_line(view)) if state.plot == "strategies" else table


VIEW = DrawablePage(SurpriseState, draw, numbers, shows=("attribute",))
