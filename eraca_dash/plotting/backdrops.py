"""The backdrop's part of a view. It depends on no artifact, and is cached as a whole."""

import json
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from eraca_dash.backdrop.counts import Counts, Integers
from eraca_dash.backdrop.grid import Axis, Grid, make_grid, view_grid
from eraca_dash.backdrop.precomputed import counts_for
from eraca_dash.plotting import hexagons
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.tasks import Tasks
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.database import FORMAT_VERSION
from eraca_dash.study.study import Study

Outline = list[list[float]]
"""A histogram's corners: their places in data units, then their heights from 0 to 1."""


class Panel(TypedDict):
    layers: hexagons.Layers
    x_histogram: Outline
    y_histogram: Outline
    drawn: int
    left_out: int
    outside: int
    hover: str  # the hexagons' centres and counts as JSON, for the page's read-out


class Painted(TypedDict):
    """Panels on one colour scale."""

    panels: list[Panel]
    starts: list[int]
    most: int


def has_backdrop(study: Study, *metrics: str) -> bool:
    return study.backdrop is not None and all(name in study.backdrop.stats for name in metrics)


def pair_grid(study: Study, state: ViewState) -> Grid | None:
    """The grid of a view's pair, or None where the backdrop lacks either metric."""
    if not study.backdrop or not has_backdrop(study, state.x, state.y):
        return None
    x, y, zoom, columns = state.x, state.y, state.zoom, state.columns or None
    if not zoom:
        return view_grid(
            study.backdrop,
            x,
            y,
            columns=columns,
            x_log=state.x_log,
            y_log=state.y_log,
            whole=state.whole,
        )
    return make_grid(
        study.backdrop,
        x,
        y,
        columns=columns,
        x_range=(zoom[0], zoom[1]),
        y_range=(zoom[2], zoom[3]),
        x_log=state.x_log,
        y_log=state.y_log,
    )


def paint_backdrop(
    study: Study, grids: Sequence[Grid], state: ViewState, canvas: Canvas, parts: Sequence[Tasks]
) -> Painted:
    """A panel for each grid, for each part of the backdrop in turn."""
    backdrop = study.backdrop
    if backdrop is None or not grids:
        return {"panels": [], "starts": [1], "most": 0}

    def compute() -> Painted:
        counted = [
            each for tasks in parts for each in counts_for(backdrop, grids, state.groups, tasks)
        ]
        # A metric against itself is asked for only for its histogram.
        pairs = [each for each in counted if each.grid.x.metric != each.grid.y.metric] or counted
        most = max(int(each.hexagons.max()) for each in pairs)
        starts = hexagons.level_starts(most, log=not state.linear_colour)
        panels = [_panel(each, starts, canvas, hover=len(counted) == 1) for each in counted]
        return {"panels": panels, "starts": starts, "most": most}

    depends_on = (FORMAT_VERSION, backdrop.hash, grids, sorted(state.groups), state.linear_colour)
    painted: Painted = canvas.cached(
        repr(("backdrop", depends_on, list(parts), canvas.theme, canvas.vector)), compute
    )
    return painted


def histogram(outline: Outline, span: Sequence[float], axis: str, theme: Theme) -> Figure:
    """A shape along the named axis that fills `span` of the paper in the other direction."""
    edges, heights = outline
    heights = [span[0] + height * (span[1] - span[0]) for height in heights]
    if axis.startswith("x"):
        placing = {"path": hexagons.polygon(edges, heights), "xref": axis, "yref": "paper"}
    else:
        placing = {"path": hexagons.polygon(heights, edges), "xref": "paper", "yref": axis}
    return {
        "type": "path",
        "fillcolor": theme.shades(1)[0],
        "line": {"width": 0},
        "layer": "below",
    } | placing


def histogram_outline(axis: Axis, counts: Integers) -> Outline:
    places = axis.at(np.linspace(0, 2 * axis.cells, len(counts) + 1)) - axis.bar_shift
    edges = np.repeat(axis.unscaled(places), 2)
    heights = np.pad(np.repeat(counts / max(counts.max(), 1), 2), 1).round(3)
    return [edges.tolist(), heights.tolist()]


def _panel(counts: Counts, starts: list[int], canvas: Canvas, *, hover: bool) -> Panel:
    grid = counts.grid
    levels = hexagons.shade(counts.hexagons, starts)
    read_out = {
        "origin": [grid.x.origin, grid.y.origin],
        "spacing": [grid.x.spacing, grid.y.spacing],
        "counts": counts.hexagons.tolist() if hover else [],
    }
    return {
        "layers": hexagons.paint(grid, levels, canvas.theme.shades(len(starts)), canvas),
        "x_histogram": histogram_outline(grid.x, counts.x_histogram),
        "y_histogram": histogram_outline(grid.y, counts.y_histogram),
        "drawn": int(counts.hexagons.sum()),
        "left_out": counts.left_out,
        "outside": counts.outside,
        "hover": json.dumps(read_out, separators=(",", ":")),
    }
