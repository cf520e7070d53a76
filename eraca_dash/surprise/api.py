"""Score a table or a study for surprise: what the notebook API and the command share."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.importing import ReadOptions, Tables, read_table
from eraca_dash.phrases import counted, listed
from eraca_dash.study.database import is_study
from eraca_dash.study.study import Study, open_study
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
    by_design: bool = False,
    keep_zeros: bool = False,
    **read_options: Any,
) -> pd.DataFrame:
    """Score each design's attributes against what other designs led one to expect.

    `table` is a DataFrame, a file or a study. The result has a row for each design and attribute,
    in input order; with `by_design`, one for each design, with its most surprising attribute and
    its novelty. Zeros that are plainly gaps are unscored, unless you `keep_zeros`. Other keywords,
    such as `missing=0`, go to the table reader.

    >>> scores = score_surprise("data/auto-mpg.csv", time="year", attribute="mpg")
    >>> scores.loc[scores["z"].idxmax(), "label"]
    'mazda glc'
    """
    method = _method(fit, window, form, period, horizon)
    analysis = Analysis(_designs(table, time, attribute, keep_zeros, read_options), method)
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
    keep_zeros: bool = False,
    **read_options: Any,
) -> "go.Figure":
    """A plot of the Surprise tab, by default for the first attribute.

    `plot` is "projection", "attributes", "heat", "novelty" or "strategies". A projection can stand
    `at` a year or step, show `all_lines`, and `project` some periods past the data. The other
    options are those of `score_surprise`.

        eraca.surprise_plot("data/auto-mpg.csv", "mpg", time="year", at=1980).show()
    """
    from eraca_dash.plotting.canvas import Canvas
    from eraca_dash.plotting.private_figure import PrivateFigure
    from eraca_dash.surprise.figures.analysis_view import AnalysisView
    from eraca_dash.surprise.figures.view import draw_view
    from eraca_dash.surprise.state import SurpriseState

    if plot not in SurpriseState.PLOTS:
        raise EracaError(f"{plot!r} is no plot. Use one of: {', '.join(SurpriseState.PLOTS)}.")
    method = _method(fit, window, form, period, horizon)
    state = SurpriseState(plot=plot, fit=method.fit, all_lines=all_lines, project=max(project, 0))
    designs = _designs(table, time, attribute, keep_zeros, read_options)
    analysis = Analysis(designs, replace(method, fit=state.method.fit))
    when = None if at is None else _period(analysis, at)
    state = replace(state, attribute=designs.attributes[0], when=when)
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


def _method(
    fit: str | None, window: int | None, form: str, period: str | None, horizon: int | None
) -> Method:
    if window is None:
        return Method(fit=fit or "past", form=form, period=period, horizon=horizon)
    if fit not in (None, "window"):
        raise EracaError(f"The fit {fit!r} has no window. Choose the fit 'window', or give none.")
    return Method(fit="window", window=window, form=form, period=period, horizon=horizon)


def _designs(
    table: Tables | Study,
    time: str | None,
    attribute: str | Sequence[str] | None,
    keep_zeros: bool,
    read_options: dict[str, Any],
) -> Designs:
    wanted = [attribute] if isinstance(attribute, str) else list(attribute or ())
    if isinstance(table, Study) or (
        isinstance(table, str | os.PathLike) and is_study(Path(table).expanduser())
    ):
        if given := [name for name, value in {"time": time, **read_options}.items() if value]:
            raise EracaError(f"A study was read when it was imported. Leave out: {listed(given)}.")
        study = open_study(table)
        designs = from_study(study)
        titles = {name: study.metric(name).title for name in wanted}
        designs = replace(designs, titles=titles or designs.titles)
        return designs if keep_zeros else designs.without_zeros(gaps_of(study, designs))
    frame = read_table(table, ReadOptions(time=time, metrics=wanted, **read_options))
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
