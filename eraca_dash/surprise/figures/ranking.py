"""The ranked table, which the heat map draws too."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from eraca_dash.arrays import Indices, Mask
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.method import SURPRISING
from eraca_dash.surprise.scores import Scores
from eraca_dash.surprise.verdicts import VERDICTS

ROWS_A_PAGE = 20
_FLAGGED_BY = ("neither", "own time only", "all history only", "both")


def ranking(view: AnalysisView) -> pd.DataFrame:
    """The designs that the view lists, by place. The surprising come first, by |z|."""
    state = view.state
    table = view.firsts if state.plot == "firsts" else _by_surprise(view)
    for word in state.search.split():
        found = table["label"].str.contains(word, case=False, regex=False)
        if state.plot == "firsts":
            found |= table["value"].str.contains(word, case=False, regex=False)
        table = table[found]
    if state.sort in table:
        table = table.sort_values(state.sort, ascending=not state.descending, kind="stable")
    return table


def _by_surprise(view: AnalysisView) -> pd.DataFrame:
    analysis, state = view.analysis, view.state
    table = analysis.most_surprising(view.attributes, eligible(state.show))
    places = table.index.to_numpy()
    flagged = table["rarity"].to_numpy() < SURPRISING
    if state.plot == "novelty":
        table["novelty"] = analysis.novelty[0][places]
    if state.plot == "strategies":
        table = table.join(against_one_line(view))
        flagged = view.flagged_by[places] > 0
    table = table.iloc[np.lexsort([-table["z"].abs(), table["rarity"].eq(1), ~flagged])]
    if view.now is not None:
        table = table[analysis.timeline.of_design[table.index] == view.now]
    if view.zoom:
        table = table[view.in_zoom()[table.index]]
    return table


def against_one_line(view: AnalysisView) -> pd.DataFrame:
    """Each design's z under the paper's first strategy, and which strategy flags it."""
    flagged_by = np.array(_FLAGGED_BY)[view.flagged_by]
    return pd.DataFrame({"z_all": view.one_line.trend.z, "flagged_by": flagged_by})


def eligible(show: str) -> Callable[[Scores], Mask]:
    if show in VERDICTS:
        return lambda scores: scores.verdicts.codes == VERDICTS.index(show)
    if show == "all":
        return lambda scores: np.isfinite(scores.trend.values)
    return lambda scores: scores.ahead if show == "ahead" else scores.surprising


def named(view: AnalysisView) -> Indices:
    """The designs to name in a projection: those that were asked for, or else the surprises.

    Those ahead of their time come before laggards, and each period's boldest before its others.
    """
    if view.state.search or view.state.show != "all":
        return ranking(view).index.to_numpy()
    places = view.surprises
    lags, codes = ~view.scores.ahead[places], view.analysis.timeline.codes[places]
    repeats = pd.Index(2 * codes + lags).duplicated()
    return places[np.lexsort([repeats, lags])]
