"""A view's selection: its backdrop rows, its outline on a panel, and its parts in words."""

from collections.abc import Sequence

import numpy as np

from eraca_dash.backdrop.grid import from_scale
from eraca_dash.backdrop.row_sets import RowSet, rows_inside, rows_of
from eraca_dash.backdrop.selection import Region, Selection, Shape, Span
from eraca_dash.plotting.backdrops import Outline, has_backdrop, histogram
from eraca_dash.plotting.hexagons import polygon
from eraca_dash.plotting.parts import Trace, key_entry, line_entry
from eraca_dash.plotting.tasks import Tasks
from eraca_dash.plotting.text import number
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study, remembered

_KEPT_SELECTIONS, _KEPT_POOLS = 4, 16  # at 100 million rows, each takes 12.5 MB
_OUTLINE = "Selection"
_STEPS_ALONG_AN_EDGE = 16


def selection_of(state: ViewState) -> Selection:
    """A search or a pick takes the place of the view's regions."""
    return Selection() if state.search.strip() or state.pick else Selection.parse(state.lasso)


def selects_rows(study: Study, state: ViewState) -> bool:
    selection = selection_of(state)
    return bool(selection) and has_backdrop(study, *selection.metrics)


def pool_rows(study: Study, state: ViewState, tasks: Tasks) -> RowSet | None:
    """The backdrop rows of the view's groups on these tasks, or None for all."""
    return _pool(study, state.groups, tasks)


def selected_rows(study: Study, state: ViewState, tasks: Tasks) -> RowSet | None:
    """Those of `pool_rows` in the selection, or None unless the view `selects_rows`."""
    if not selects_rows(study, state):
        return None
    inside, pool = _inside(study, selection_of(state)), pool_rows(study, state, tasks)
    return inside if pool is None else inside & pool


@remembered(_KEPT_POOLS)
def _pool(study: Study, groups: tuple[str, ...], tasks: Tasks) -> RowSet | None:
    return None if study.backdrop is None else rows_of(study.backdrop, groups, tasks)


@remembered(_KEPT_SELECTIONS)
def _inside(study: Study, selection: Selection) -> RowSet:
    assert study.backdrop is not None
    return rows_inside(study.backdrop, selection)


def describe(study: Study, selection: Selection) -> list[str]:
    """A phrase for each part."""
    return [", or ".join(_phrase(study, shape) for shape in part) for part in selection.parts]


def _phrase(study: Study, shape: Shape) -> str:
    titles = [study.metrics[name].title for name in shape.metrics]
    if isinstance(shape, Region) and not shape.is_box:
        return f"Lasso on {' × '.join(titles)}"
    ranges = (" to ".join(dict.fromkeys(map(number, ends))) for ends in shape.bounds)
    return " and ".join(f"{title} {ends}" for title, ends in zip(titles, ranges, strict=True))


def outlines(
    selection: Selection, x: str, y: str, theme: Theme, logs: str = "", *, spans: bool = True
) -> list[Figure]:
    """Shapes round what was selected on this pair and, with `spans`, along either metric."""
    drawn: list[Figure] = []
    for shape in selection.shapes:
        if isinstance(shape, Region):
            if set(shape.metrics) == {x, y}:
                drawn.append({"type": "path", "path": _path(shape, x, logs)})
        elif spans and shape.metric in (x, y):
            drawn.append(_band(shape, "x" if shape.metric == x else "y", logs))
    line = {"color": theme.chosen, "width": 1.5, "dash": "dot"}
    return [each | {"name": _OUTLINE, "line": line} for each in drawn]


def _path(region: Region, x: str, logs: str) -> str:
    is_turned = region.x != x
    own_logs = [letter in region.logs for letter in "xy"]
    axis_logs = [letter in logs for letter in ("yx" if is_turned else "xy")]
    # An edge that is straight on one scale is a curve on another.
    steps = 1 if own_logs == axis_logs else _STEPS_ALONG_AN_EDGE
    edges = region.edges()
    places = np.linspace(edges[:, 2:], edges[:, :2], steps, endpoint=False, axis=1).reshape(-1, 2)
    sides = [
        _on_axis(from_scale(side, own), log)
        for side, own, log in zip(places.T, own_logs, axis_logs, strict=True)
    ]
    return polygon(*sides[:: -1 if is_turned else 1])


def _band(span: Span, letter: str, logs: str) -> Figure:
    other = "y" if letter == "x" else "x"
    low, high = _on_axis(np.array([span.low, span.high]), letter in logs).tolist()
    along = {f"{letter}0": low, f"{letter}1": high}
    return {"type": "rect", f"{other}0": 0, f"{other}1": 1, f"{other}ref": " domain"} | along


def _on_axis(values: np.ndarray, log: bool) -> np.ndarray:
    return np.maximum(values, 1e-30) if log else values


def outline_key(layout: Figure) -> list[Trace]:
    """An entry for the key, if the layout has any of the `outlines`."""
    for shape in layout.get("shapes", ()):
        if shape.get("name") == _OUTLINE:
            return [line_entry(_OUTLINE, shape["line"])]
    return []


def histogram_entry(theme: Theme) -> Trace:
    bar = {"symbol": "square", "color": theme.shades(1)[0], "line": {"color": theme.border}}
    return key_entry("Histogram of generated", bar)


def selected_histogram(outline: Outline, span: Sequence[float], axis: str, theme: Theme) -> Figure:
    """To its own height, or a small selection would not show. The whole shows through it."""
    look = {"fillcolor": theme.chosen, "opacity": 0.45}
    return histogram(outline, span, axis, theme) | look
