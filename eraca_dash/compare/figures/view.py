"""A backdrop's groups, or a study's conditions, beside one another."""

from typing import cast

import pandas as pd

from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.compare import corpus, groups, ranking
from eraca_dash.compare.figures.conditions import conditions_figure
from eraca_dash.compare.figures.groups import GroupPlot
from eraca_dash.compare.figures.matrix import matrix_figure
from eraca_dash.compare.figures.ranking import ranking_figure
from eraca_dash.compare.state import CompareState
from eraca_dash.findings import findings_of, marked, measures_table
from eraca_dash.plotting.backdrops import has_backdrop
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study


def draw(study: Study, state: CompareState, canvas: Canvas) -> Figure:
    if state.subject == "conditions":
        findings = findings_of(study, state, canvas)
        return marked(conditions_figure(study, findings, canvas), findings, canvas)
    if state.subject == "corpus":
        ranked = cast(corpus.Result, findings_of(study, state, canvas))
        return marked(ranking_figure(study, ranked, canvas), ranked, canvas)
    if state.mode == "matrix" and state.subject and study.backdrop:
        tested = cast(groups.Result, findings_of(study, state, canvas))
        figure = matrix_figure(ordered_groups(study.backdrop), tested["groups"], canvas.theme)
        return marked(figure, tested, canvas)
    if not state.subject:
        return canvas.theme.empty_figure("This study has no groups or conditions to compare.")
    if not has_backdrop(study, state.x, state.y):
        return canvas.theme.empty_figure("The backdrop lacks one of these metrics. Choose another.")
    return GroupPlot(study, state, canvas).draw()


def numbers(study: Study, state: CompareState) -> pd.DataFrame:
    if state.subject == "conditions":
        return measures_table(findings_of(study, state, Canvas()))
    if state.subject == "corpus":
        return ranking.numbers(cast(corpus.Result, findings_of(study, state, Canvas())))
    if state.mode == "matrix":
        tests = cast(groups.Result, findings_of(study, state, Canvas()))["groups"]
        return pd.DataFrame(tests).drop(columns=["metrics", "sentence"], errors="ignore")
    drawn = state.subject and has_backdrop(study, state.x, state.y)
    return GroupPlot(study, state, Canvas()).numbers() if drawn else pd.DataFrame()


VIEW = DrawablePage(CompareState, draw, numbers, shows=("x", "y", "analysed"))
