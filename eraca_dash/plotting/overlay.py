"""Colour over the grey backdrop: selected rows, a column's values, or where artifacts gather."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.counts import Counts, count_afresh
from eraca_dash.backdrop.grid import Grid
from eraca_dash.backdrop.precomputed import counts_for
from eraca_dash.backdrop.representation import Binned, bin_points, representation
from eraca_dash.plotting import choices, hexagons, shown
from eraca_dash.plotting.backdrops import Outline, Painted, histogram_outline
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.choices import BY_ARTIFACTS, BY_COUNT, STATISTICS
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.selected import describe, selected_rows, selection_of, selects_rows
from eraca_dash.plotting.tasks import Tasks
from eraca_dash.plotting.text import number, wrapped
from eraca_dash.plotting.theme import VALUE_SCALE, Theme, blend
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study

_VALUE_LEVELS = 24
_RATIO_STARTS = (0, 1 / 4, 1 / 2, 1, 2, 4)


class Shading(NamedTuple):
    by: str  # a column, `BY_COUNT` or `BY_ARTIFACTS`
    statistic: str

    @property
    def column(self) -> str:
        return "" if self.by in (BY_COUNT, BY_ARTIFACTS) else self.by


class OverlayPanel(TypedDict):
    layers: hexagons.Layers
    histograms: dict[str, Outline]  # of the selected rows, along "x" and "y"


class Overlay(TypedDict):
    panels: list[OverlayPanel]  # for each panel of the view, one for each grid; or none at all
    key: hexagons.Key | None
    covers: bool  # no grey hexagon would show
    notes: list[str]
    read_out: dict[str, str]  # for a lone panel, what to say of the hexagon at "column,row"


@dataclass(frozen=True)
class _Measured:
    """One grid of one panel."""

    place: int
    tasks: Tasks
    counts: Counts  # of the selected rows, or of all where none are
    shown: Floats  # what colours each hexagon; NaN where nothing does

    @property
    def is_pair(self) -> bool:
        """A metric against itself is asked for only for its histogram."""
        return self.counts.grid.x.metric != self.counts.grid.y.metric


def shading_of(study: Study, state: ViewState) -> Shading:
    by = state.value or choices.usual_shading(study)
    return Shading(by, state.statistic or usual_statistic(by))


def usual_statistic(column: str) -> str:
    return "max" if choices.is_objective(column) else "mean"


def is_overlaid(study: Study, state: ViewState) -> bool:
    return shading_of(study, state).by != BY_COUNT or selects_rows(study, state)


def paint_overlay(in_view: InView, grids: Sequence[Grid], canvas: Canvas) -> Overlay:
    study, state = in_view.study, in_view.state
    selection, shading = selection_of(state), shading_of(study, state)
    notes = []
    if selection and canvas.standalone:  # a page has them in its side panel
        notes.append(f"Selected: {'; '.join(describe(study, selection))}")
    if not (study.backdrop and grids and is_overlaid(study, state)):
        return {"panels": [], "key": None, "covers": False, "notes": notes, "read_out": {}}

    made = _artifact_counts(in_view, grids)
    depends_on = (
        (study.backdrop.hash, grids, sorted(state.groups), in_view.panel_tasks, selection),
        (shading, _title(study, shading), state.linear_colour, canvas.theme, canvas.vector),
        [(hashlib.sha256(each.hexagons.tobytes()).hexdigest(), each.total) for each in made],
    )
    overlay: Overlay = canvas.cached(
        repr(("overlay", depends_on)), lambda: _paint(in_view, grids, made, canvas)
    )
    overlay["notes"] += notes
    return overlay


def hexagon_keys(painted: Painted, overlay: Overlay, theme: Theme) -> list[hexagons.Key]:
    """One for the grey hexagons and one for the coloured ones, where each shows."""
    starts, over = painted["starts"], overlay["key"]
    title = "All generated" if over else "Generated artifacts in a hexagon"
    grey = hexagons.count_key(title, theme.shades(len(starts)), starts, painted["most"])
    if not over or overlay["covers"]:
        return [over or grey]
    for key in (grey, over):  # each has half the room
        if len(key["ticks"]) > 7:
            key["ticks"] = [*key["ticks"][:-2:2], key["ticks"][-1]]
    return [grey, over]


def hexagon_tables(in_view: InView, grids: Sequence[Grid]) -> list[pd.DataFrame]:
    """For each backdrop that the view draws on each grid, the hexagons and what colours them."""
    study, state = in_view.study, in_view.state
    if not (study.backdrop and grids):
        return []
    shading, selects = shading_of(study, state), selects_rows(study, state)
    parts = set(in_view.panel_tasks)
    wholes = {
        tasks: counts_for(study.backdrop, grids, state.groups, tasks) for tasks in parts if selects
    }
    measured = _measure(in_view, grids, _artifact_counts(in_view, grids))
    tables = {}
    for index, each in enumerate(measured):
        which, grid = index % len(grids), each.counts.grid
        whole = wholes[each.tasks][which] if selects else each.counts
        column, row = at = np.nonzero((whole.hexagons > 0) | ~np.isnan(each.shown))
        table: dict[str, object] = {
            grid.x.metric: grid.x.unscaled(grid.x.at(column)),
            grid.y.metric: grid.y.unscaled(grid.y.at(row)),
            "hexagon count": whole.hexagons[at],
        }
        if selects:
            table["hexagon selected"] = each.counts.hexagons[at]
        if shading.column:
            table[f"hexagon {shading.statistic} of {shading.column}"] = each.shown[at]
        if any(parts):
            table[TASK] = "; ".join(each.tasks) or "(all)"
        if shading.by == BY_ARTIFACTS:
            table["hexagon artifacts over expected"] = each.shown[at]
            if in_view.panels:
                names = shown.code_names(study, in_view.split)
                table[in_view.split] = names[in_view.panels[each.place]]
        # Panels over one backdrop share a table, unless their artifacts colour it.
        tables[each.tasks, each.place if shading.by == BY_ARTIFACTS else 0, which] = table
    return [pd.DataFrame(tables[key]) for key in sorted(tables)]


def _artifact_counts(in_view: InView, grids: Sequence[Grid]) -> list[Binned]:
    """For each panel and grid, if the colours depend on them."""
    study, rows = in_view.study, in_view.rows
    if shading_of(study, in_view.state).by != BY_ARTIFACTS:
        return []
    panels = [rows[shown.codes(study, in_view.split)[rows] == code] for code in in_view.panels]
    return [
        bin_points(grid, *(shown.values(study, axis.metric)[own] for axis in (grid.x, grid.y)))
        for own in panels or [rows]
        for grid in grids
    ]


def _measure(in_view: InView, grids: Sequence[Grid], made: list[Binned]) -> list[_Measured]:
    study, state, backdrop = in_view.study, in_view.state, in_view.study.backdrop
    assert backdrop is not None
    shading = shading_of(study, state)

    def count(tasks: Tasks) -> list[Counts]:
        if (among := selected_rows(study, state, tasks)) is not None:
            return count_afresh(backdrop, grids, among=among, value=shading.column)
        if shading.column:
            return count_afresh(backdrop, grids, state.groups, tasks, value=shading.column)
        return counts_for(backdrop, grids, state.groups, tasks)

    parts = {tasks: count(tasks) for tasks in set(in_view.panel_tasks)}
    panels = [
        (place, tasks, counts)
        for place, tasks in enumerate(in_view.panel_tasks)
        for counts in parts[tasks]
    ]
    if shading.by == BY_ARTIFACTS:  # against all rows, whatever is selected
        if selects_rows(study, state):
            parts = {tasks: counts_for(backdrop, grids, state.groups, tasks) for tasks in parts}
        rows = [
            Binned(
                each.hexagons, int(each.hexagons.sum()) + (0 if in_view.is_zoomed else each.outside)
            )
            for tasks in in_view.panel_tasks
            for each in parts[tasks]
        ]
        values = representation(list(zip(made, rows, strict=True)))
    elif shading.column:
        values = [counts.values[shading.statistic] for *_, counts in panels]
    else:
        values = [np.where(counts.hexagons, counts.hexagons, np.nan) for *_, counts in panels]
    return [_Measured(*panel, each) for panel, each in zip(panels, values, strict=True)]


def _paint(in_view: InView, grids: Sequence[Grid], made: list[Binned], canvas: Canvas) -> Overlay:
    study, state = in_view.study, in_view.state
    shading, selects = shading_of(study, state), selects_rows(study, state)
    measured = _measure(in_view, grids, made)
    pairs = [each for each in measured if each.is_pair or len(grids) == 1]
    known = np.concatenate([[], *(each.shown[~np.isnan(each.shown)] for each in pairs)])
    starts, key = _scale(study, state, known, canvas.theme) if len(known) else ([], None)

    def panel(each: _Measured) -> OverlayPanel:
        counts, grid = each.counts, each.counts.grid
        levels = _levels(each.shown, starts)
        colours = key["colours"] if key and (each.is_pair or len(grids) == 1) else []
        sides = {"x": (grid.x, counts.x_histogram), "y": (grid.y, counts.y_histogram)}
        return {
            "layers": hexagons.paint(grid, levels, colours, canvas, on_top=True)
            if colours
            else {"images": [], "shapes": []},
            "histograms": {
                letter: histogram_outline(*side) for letter, side in sides.items() if selects
            },
        }

    all_have_values = not any(
        np.isnan(each.shown[each.counts.hexagons > 0]).any() for each in pairs
    )
    return {
        "panels": list(map(panel, measured)),
        "key": key,
        "covers": bool(key and shading.column and all_have_values and not selects),
        "notes": _notes(in_view, is_coloured=bool(key), has_gaps=not all_have_values),
        "read_out": _read_out(study, shading, measured[0]) if len(measured) == 1 else {},
    }


def _levels(values: Floats, starts: Sequence[float]) -> Indices:
    return np.where(np.isnan(values), -1, np.searchsorted(starts[1:], values, side="right"))


def _scale(
    study: Study, state: ViewState, values: Floats, theme: Theme
) -> tuple[Sequence[float], hexagons.Key]:
    """Where each level starts, and the key."""
    shading = shading_of(study, state)
    if shading.by == BY_COUNT:
        most = int(values.max())
        starts = hexagons.level_starts(most, log=not state.linear_colour)
        colours = theme.tints(theme.chosen, len(starts))
        return starts, hexagons.count_key("Selected", colours, starts, most)
    ticks: list[tuple[float, str]]
    if shading.by == BY_ARTIFACTS:
        colours = [*theme.tints(theme.shunned, 4)[2::-1], *theme.tints(theme.chosen, 4)[:3]]
        ticks = list(enumerate(["0", "¼", "½", "1", "2×", "4×"]))
        return _RATIO_STARTS, {"title": "Artifacts ÷ expected", "colours": colours, "ticks": ticks}

    assert study.backdrop is not None
    body = study.backdrop.body(shading.column)  # a lone far value must not take the whole scale
    low, high = np.clip([values.min(), values.max()], body.min, body.max).tolist()
    levels = _VALUE_LEVELS if low < high else 1
    ticks = [((at - low) / (high - low) * levels, number(at)) for at in _round_values(low, high)]
    if low > values.min():
        ticks = [(0, f"≤ {number(low)}"), *(tick for tick in ticks if tick[0] > 2)]
    if high < values.max():
        ticks = [*(tick for tick in ticks if tick[0] < levels - 2), (levels, f"≥ {number(high)}")]
    among = ", selected" if selects_rows(study, state) else ""
    title = wrapped(_title(study, shading) + among, 24, 3)
    return np.linspace(low, high, levels, endpoint=False).tolist(), {
        "title": title,
        "colours": blend(VALUE_SCALE, (np.arange(levels) + 0.5) / levels),
        "ticks": ticks if levels > 1 else [(0.5, number(low))],
    }


def _round_values(low: float, high: float) -> list[float]:
    """A few multiples of 1, 2 or 5 times a power of ten, between these."""
    if low == high:
        return []
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * 6 >= high - low)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _title(study: Study, shading: Shading) -> str:
    if not shading.column:
        return ""
    return f"{STATISTICS[shading.statistic]} {study.metrics[shading.column].title}"


def _notes(in_view: InView, *, is_coloured: bool, has_gaps: bool) -> list[str]:
    study = in_view.study
    shading = shading_of(study, in_view.state)
    if shading.by == BY_ARTIFACTS:
        if is_coloured:
            return ["Grey is where the difference could be chance"]
        return ["No part of the backdrop has clearly more or fewer artifacts than expected"]
    if shading.column and has_gaps:
        return [f"Hexagons with no value of {study.metrics[shading.column].title} stay grey"]
    return []


def _read_out(study: Study, shading: Shading, panel: _Measured) -> dict[str, str]:
    def said(value: float) -> str:
        if shading.by == BY_COUNT:
            return f"{value:,.0f} selected"
        if shading.column:
            return f"{_title(study, shading)} {number(value)}"
        return f"{value:.2g}× the artifacts expected nearby" if value < np.inf else "artifacts only"

    places = np.argwhere(~np.isnan(panel.shown)).tolist()
    return {f"{column},{row}": said(panel.shown[column, row]) for column, row in places}
