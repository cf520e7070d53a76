"""The Explore views as functions, for notebooks and scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import from_scale, make_grid
from eraca_dash.backdrop.precomputed import counts_for
from eraca_dash.backdrop.row_sets import rows_inside
from eraca_dash.backdrop.selection import Selection
from eraca_dash.errors import EracaError
from eraca_dash.name_lists import one_or_many
from eraca_dash.plotting.axes import axis_range
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import drawable_page
from eraca_dash.plotting.choices import MOST_COLOURS, STATISTICS, filter_entry
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.body import Range
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study, StudyLike, open_study

if TYPE_CHECKING:
    import plotly.graph_objects as go


def hexbin(
    study: StudyLike,
    x: str,
    y: str,
    *,
    x_range: Range | None = None,
    y_range: Range | None = None,
    x_log: bool = False,
    y_log: bool = False,
    gridsize: int | None = None,
    groups: Sequence[str] = (),
    tasks: Sequence[str] = (),
    where: Mapping[str, Range] | None = None,
    value: str = "",
) -> pd.DataFrame:
    """Count the backdrop in hexagons: `x`, `y` and `count` for each occupied one, in data units.

    A range bins the rows inside it afresh. `gridsize` is about how many hexagons lie across.
    `attrs["left_out"]` counts rows that cannot be drawn, and `attrs["outside"]` those out of range.
    `where` keeps only the rows inside some metrics' ranges, ends included, and leaves the grid
    as it is. `value` adds a column's `mean`, `max` and `min` over the rows that have one.

        eraca.hexbin(study, "linearity", "leniency", x_range=(0, 0.5))
        eraca.hexbin(study, "linearity", "density", where={"leniency": (0.2, 0.6)}, value="fitness")
    """
    study = open_study(study)
    backdrop = study.backdrop
    selection = _within(where or {})
    for name in (x, y, *selection.metrics, *([value] if value else [])):
        study.metric(name)
        if backdrop is None or name not in backdrop.stats:
            raise EracaError(f"Only the artifacts have {name!r}, so there is no backdrop to count.")
    assert backdrop is not None
    groups = _resolved(study, ViewState(x=x, y=y, groups=_many(groups))).groups if groups else ()
    grid = make_grid(
        backdrop, x, y, columns=gridsize, x_range=x_range, y_range=y_range, x_log=x_log, y_log=y_log
    )
    if unknown := tasks and set(_many(tasks)) - backdrop_tasks(study):
        raise EracaError(f"The backdrop of {study.name} has no task {min(unknown)!r}.")
    if not (selection or value):
        return counts_for(backdrop, [grid], groups, _many(tasks))[0].frame()
    among = rows_inside(backdrop, selection) if selection else None
    return count_afresh(backdrop, [grid], groups, _many(tasks), among=among, value=value)[0].frame()


def pair_plot(study: StudyLike, x: str = "", y: str = "", **options: Any) -> "go.Figure":
    """The artifacts over the backdrop's hexagons; by default on the best-ranked pair.

    Options: `participants`, `conditions` and `groups` (names to show), `x_range`, `y_range`,
    `x_log`, `y_log`, `gridsize`, `linear_colour`, `whole` (to reach lone values far beyond the
    rest), and `colour` or `split` (a label's name). `where` selects, as in `hexbin`. `value`
    colours the hexagons by a column's `statistic` ("mean", "max" or "min"); "(artifacts)" colours
    them by where artifacts are over- or under-represented. A panel that would hold several tasks
    shows one `task`, unless `pooled`. `highlight` picks out one participant. `callouts` (artifacts'
    ids) and `examples` (rows of the backdrop, from 0) are drawn beside the plot, and `gallery`
    tiles it with examples.

        eraca.pair_plot(study, "linearity", "leniency", participants=["P1"]).show()
    """
    return _plot(study, page="pair", x=x, y=y, **options)


def corner_plot(study: StudyLike, metrics: Sequence[str] = (), **options: Any) -> "go.Figure":
    """Every pair of up to 12 metrics, by default the first 7. Options are as for `pair_plot`."""
    return _plot(study, page="corner", metrics=_many(metrics), **options)


def trajectory_plot(study: StudyLike, x: str = "", y: str = "", **options: Any) -> "go.Figure":
    """A panel for each participant, 12 to a `sheet`. Options are as for `pair_plot`.

    Past 24 participants there is a panel for each condition, unless `apart`.
    """
    return _plot(study, page="trajectories", x=x, y=y, **options)


def _plot(
    study: StudyLike,
    *,
    participants: Sequence[str] = (),
    conditions: Sequence[str] = (),
    groups: Sequence[str] = (),
    x_range: Range | None = None,
    y_range: Range | None = None,
    gridsize: int = 0,
    where: Mapping[str, Range] | None = None,
    task: str = "",
    highlight: str = "",
    callouts: Sequence[str] = (),
    examples: Sequence[int] = (),
    **view: Any,
) -> "go.Figure":
    from eraca_dash.plotting.private_figure import PrivateFigure

    study = open_study(study)
    wanted = _many(participants)
    if unknown := {*wanted, *filter(None, [highlight])} - set(study.participants):
        raise EracaError(f"The study {study.name} has no participant {min(unknown)!r}.")
    hidden = tuple(
        number for name, number in study.participants.items() if wanted and name not in wanted
    )
    filters = [filter_entry("condition", name) for name in _many(conditions)]
    filters += [filter_entry(TASK, task)] if task else []
    if 0 < len(wanted) <= MOST_COLOURS:  # however many others there are
        view.setdefault("colour", "participant")
    view |= {
        "highlight": study.participants.get(highlight, 0),
        "callouts": _many(callouts),
        "examples": tuple(map(int, examples)),
    }
    if where:
        view["lasso"] = _within(where).texts()
    state = _resolved(
        study,
        ViewState(
            hidden=hidden, where=tuple(filters), groups=_many(groups), columns=gridsize, **view
        ),
    )
    if x_range or y_range:
        across = x_range or _in_data_units(study, state.x, state.x_log)
        up = y_range or _in_data_units(study, state.y, state.y_log)
        state = _resolved(study, replace(state, zoom=(*sorted(across), *sorted(up))))
        if not state.zoom:
            raise EracaError("A range must be two different numbers, both positive on a log axis.")
    return PrivateFigure(drawable_page(state.page).draw(study, state, Canvas()))


def _resolved(study: Study, state: ViewState) -> ViewState:
    """A script that names something missing is wrong, so it gets an error and not a notice."""
    for name in filter(None, (state.x, state.y, *state.metrics)):
        study.metric(name)
    if state.statistic and state.statistic not in STATISTICS:
        raise EracaError(f"A statistic is one of {', '.join(STATISTICS)}, not {state.statistic!r}.")
    resolved, notices = state.resolve_among(study, study.metrics)
    if notices:
        raise EracaError(notices[0].cause)
    return resolved


def _within(where: Mapping[str, Range]) -> Selection:
    ranges = {}
    for name, ends in where.items():
        try:
            low, high = np.asarray(ends, float).clip(-LARGEST, LARGEST).reshape(2).tolist()
        except (TypeError, ValueError):
            low = high = np.nan
        if not low <= high:
            raise EracaError(f"The range of {name} must be two numbers, lower first, not {ends!r}.")
        ranges[name] = low, high
    return Selection.within(ranges)


def _in_data_units(study: Study, name: str, log: bool) -> list[float]:
    return list(from_scale(axis_range(study, name, log=log), log).tolist())


def _many(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(one_or_many(names))
