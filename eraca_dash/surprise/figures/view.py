"""The Surprise page's plots, and the numbers behind them."""

from typing import Any

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.figures import comparisons, overviews
from eraca_dash.surprise.figures.analyses import analysis_of
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.captions import captions
from eraca_dash.surprise.figures.for_its_kind import for_its_kind
from eraca_dash.surprise.figures.projection import Projection
from eraca_dash.surprise.figures.ranking import eligible, ranking
from eraca_dash.surprise.figures.timeline_of_firsts import timeline_of_firsts
from eraca_dash.surprise.state import SurpriseState


def _projection(view: AnalysisView, canvas: Canvas) -> Figure:
    return for_its_kind(view, canvas) if view.state.given else Projection(view, canvas).figure()


_DRAW = {
    "projection": _projection,
    "firsts": timeline_of_firsts,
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
    figure["layout"]["meta"] = captions(view) | {"aspect": 0.66} | figure["layout"].get("meta", {})
    return figure


def moving_parts(study: Study, state: SurpriseState, canvas: Canvas) -> Figure:
    """The part of the layout that differs between two steps of the scrubber."""
    view = AnalysisView(analysis_of(study, state), state)
    if state.plot != "projection" or state.given:
        return {}
    projection = Projection(view, canvas)
    return projection.moving() | {"meta": captions(view) | projection.far_button()}


def numbers(study: Study, state: SurpriseState) -> pd.DataFrame:
    """The designs that the table lists, in input order, with a row for each attribute on show."""
    view = AnalysisView(analysis_of(study, state), state)
    analysis, listed = view.analysis, ranking(view).sort_index()
    if state.plot == "firsts":
        return listed.reset_index(drop=True)
    if len(view.attributes) > 1 and state.plot != "novelty":
        shows = eligible(state.show)
        kept = np.column_stack([shows(analysis.scores(name)) for name in view.attributes])
        places = np.repeat(np.arange(len(kept)), len(view.attributes))
        is_listed = kept.ravel() & np.isin(places, listed.index)
        listed = analysis.table(view.attributes).set_axis(places)[is_listed]
    return listed.assign(**_leads(analysis, listed)).reset_index(drop=True)


def _leads(analysis: Analysis, rows: pd.DataFrame) -> dict[str, Any]:
    """The table's "Ahead by", in periods. It is a least value until the median has caught up."""
    periods, reached = np.full((2, len(rows)), np.nan)
    places = rows.index.to_numpy()
    for name in rows["attribute"].dropna().unique():
        scores = analysis.scores(name)
        for at in np.flatnonzero((rows["attribute"] == name) & scores.ahead[places]):
            periods[at], reached[at] = scores.lead(places[at])
    return {"ahead_by": pd.array(periods, "Int64"), "caught_up": pd.array(reached, "boolean")}


VIEW = DrawablePage(SurpriseState, draw, numbers, shows=("attribute", "given"))
