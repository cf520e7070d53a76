"""Score a table or a study for surprise: what the notebook API and the command share."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.importing import ReadOptions, Tables, read_table
from eraca_dash.name_lists import one_or_many
from eraca_dash.phrases import counted, listed, shorten
from eraca_dash.study.database import is_study
from eraca_dash.study.study import Study, StudyLike, open_study
from eraca_dash.surprise import words
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.designs import Designs, from_study, from_table, gaps_of
from eraca_dash.surprise.method import Method

if TYPE_CHECKING:
    import plotly.graph_objects as go

log = logging.getLogger(__name__)


def score_surprise(
    table: Tables | Study,
    *,
    time: str | None = None,
    attribute: str | Sequence[str] | None = None,
    fit: str | None = None,
    window: int | None = None,
    form: str = "auto",
    period: str | None = None,
    horizon: int | None = None,
    given: str | Sequence[str] = (),
    frontier: int | None = None,
    leading: str | None = None,
    firsts: bool = False,
    by_design: bool = False,
    keep_zeros: bool = False,
    **read_options: Any,
) -> pd.DataFrame:
    """Score each design's attributes against what other designs led one to expect.

    `table` is a DataFrame, a file or a study. The result has a row for each design and attribute,
    in input order; with `by_design`, one for each design, with its most surprising attribute and
    its novelty. Zeros that are plainly gaps are unscored, unless you `keep_zeros`. Other keywords,
    such as `missing=0`, go to the table reader.

    Attributes that are `given` join time as regressors. With `frontier=N` the line is fitted only
    to designs that were among the N `leading` ones. With `firsts`, categories are scored instead,
    and there is a row for each design that was the first of its kind.

    >>> scores = score_surprise("data/auto-mpg.csv", time="year", attribute="mpg")
    >>> scores.loc[scores["z"].idxmax(), "label"]
    'mazda glc'
    """
    method = Method(form=form, period=period, horizon=horizon, frontier=frontier, leading=leading)
    method = _with_fit(method, fit, window, given)
    if firsts:
        if by_design or method.given or frontier:
            raise EracaError(
                "Firsts need only a category. Leave out by-design, given and frontier."
            )
        designs = _designs(table, time, [], keep_zeros, read_options | _as_labels(table, attribute))
        return Analysis(_only(designs, attribute), method).table_of_firsts.reset_index(drop=True)
    wanted = _wanted(attribute, method)
    analysis = Analysis(_designs(table, time, wanted, keep_zeros, read_options), method)
    scores = analysis.by_design if by_design else analysis.table()
    _report(analysis)
    return scores


def surprise_plot(
    table: Tables | Study,
    attribute: str | None = None,
    *,
    time: str | None = None,
    plot: str = "projection",
    at: float | None = None,
    all_lines: bool = False,
    project: int = 3,
    fit: str | None = None,
    window: int | None = None,
    form: str = "auto",
    period: str | None = None,
    horizon: int | None = None,
    given: str | Sequence[str] = (),
    frontier: int | None = None,
    leading: str | None = None,
    keep_zeros: bool = False,
    **read_options: Any,
) -> "go.Figure":
    """A plot of the Surprise tab, by default for the first attribute.

    `plot` is "projection", "attributes", "heat", "novelty", "strategies" or "firsts".
    A projection can stand `at` a year or step, show `all_lines`, and `project` some periods past
    the data. The other options are those of `score_surprise`.

        eraca.surprise_plot("data/auto-mpg.csv", "mpg", time="year", at=1980).show()
    """
    from eraca_dash.plotting.canvas import Canvas
    from eraca_dash.plotting.private_figure import PrivateFigure
    from eraca_dash.surprise.figures.analysis_view import AnalysisView
    from eraca_dash.surprise.figures.view import draw_view
    from eraca_dash.surprise.state import SurpriseState

    if plot not in SurpriseState.PLOTS:
        raise EracaError(f"{plot!r} is no plot. Use one of: {', '.join(SurpriseState.PLOTS)}.")
    method = Method(form=form, period=period, horizon=horizon, frontier=frontier, leading=leading)
    method = _with_fit(method, fit, window, given)
    state = SurpriseState(plot=plot, fit=method.fit, all_lines=all_lines, project=max(project, 0))
    if plot == "firsts":
        read_options |= _as_labels(table, attribute)
        designs = _only(_designs(table, time, [], keep_zeros, read_options), attribute)
    else:
        designs = _designs(table, time, _wanted(attribute, method), keep_zeros, read_options)
    analysis = Analysis(designs, replace(method, fit=state.method.fit))
    when = None if at is None else _period(analysis, at)
    state = replace(state, attribute=analysis.designs.attributes[0], given=method.given, when=when)
    return PrivateFigure(draw_view(AnalysisView(analysis, state), Canvas()))


def _period(analysis: Analysis, time: float) -> int:
    timeline = analysis.timeline
    periods, period = timeline.periods.tolist(), timeline.period_at(time)
    if period not in periods:
        first, last = timeline.name(periods[0]), timeline.name(periods[-1])
        raise EracaError(
            f"Nothing is dated {timeline.name(period)}. The data span {first} to {last}."
        )
    return int(period)


def _with_fit(
    method: Method, fit: str | None, window: int | None, given: str | Sequence[str]
) -> Method:
    method = replace(method, given=tuple(one_or_many(given)))
    if window is None:
        return replace(method, fit=fit or "past")
    if fit not in (None, "window"):
        raise EracaError(f"The fit {fit!r} has no window. Choose the fit 'window', or give none.")
    return replace(method, fit="window", window=window)


def _wanted(attribute: str | Sequence[str] | None, method: Method) -> list[str]:
    """The columns of numbers to read; none stands for all."""
    return one_or_many([*one_or_many(attribute), *method.given]) if attribute else []


def _is_study(table: Tables | Study) -> bool:
    is_path = isinstance(table, str | os.PathLike)
    return isinstance(table, Study) or (is_path and is_study(Path(str(table)).expanduser()))


def _as_labels(table: Tables | Study, categories: str | Sequence[str] | None) -> dict[str, Any]:
    """The reader's option that makes even a column of numbers a category."""
    return {"labels": one_or_many(categories)} if categories and not _is_study(table) else {}


def _only(designs: Designs, categories: str | Sequence[str] | None) -> Designs:
    if lacking := [name for name in one_or_many(categories) if name not in designs.categories]:
        has = listed(designs.categories, 30) or "none"
        raise EracaError(f"There is no category {lacking[0]!r}. The categories are: {has}.")
    return replace(designs, categories=one_or_many(categories) or designs.categories)


def _designs(
    table: Tables | Study,
    time: str | None,
    wanted: list[str],
    keep_zeros: bool,
    read_options: dict[str, Any],
) -> Designs:
    if _is_study(table):
        if given := [name for name, value in {"time": time, **read_options}.items() if value]:
            raise EracaError(f"A study was read when it was imported. Leave out: {listed(given)}.")
        study = open_study(cast(StudyLike, table))
        designs = from_study(study)
        titles = {name: study.metric(name).title for name in wanted}
        designs = replace(designs, titles=titles or designs.titles)
        return designs if keep_zeros else designs.without_zeros(gaps_of(study, designs))
    frame = read_table(cast(Tables, table), ReadOptions(time=time, metrics=wanted, **read_options))
    if "time" not in frame:
        raise EracaError(
            "Name the column that says when each design appeared: --time COL (time= in Python). "
            f"The columns are {listed(list(frame.attrs['sources'].values()), 30)}."
        )
    designs = from_table(frame)
    return designs if keep_zeros else designs.without_zeros(designs.plain_gaps())


def _report(analysis: Analysis) -> None:
    for note in words.table_notes(analysis):
        log.warning("%s", note)
    for name, designs, scored, surprising, form in analysis.coverage().itertuples(index=False):
        have = counted(designs, analysis.designs.noun)
        summary = f"{name}: {have}, {form} form, {surprising:,} surprising."
        notes = words.attribute_notes(analysis, name)
        log.log(logging.INFO if scored else logging.WARNING, "%s", " ".join([summary, *notes]))
    if log.isEnabledFor(logging.INFO) and (milestones := words.mattered_most(analysis)):
        log.info("The %ss that mattered most:", analysis.designs.noun)
        for place, _, sentence in milestones:
            name = shorten(analysis.names(np.array([place]))[0], 80)
            when = analysis.timeline.name(analysis.timeline.of_design[place])
            log.info("  %s (%s). %s", name, when, sentence)
