"""Backdrop rows from one hexagon."""

import numpy as np
from numpy.typing import NDArray

from eraca_dash.backdrop.grid import Grid
from eraca_dash.backdrop.row_sets import RowSet
from eraca_dash.study.columns import Backdrop

_BLOCK_ROWS = 1 << 18


def rows_in_hexagon(
    backdrop: Backdrop,
    grid: Grid,
    hexagon: tuple[int, int],
    count: int,
    among: RowSet | None = None,
) -> NDArray[np.int64]:
    """Up to `count` rows that lie in a hexagon: always the same, and not just the first."""
    random = np.random.default_rng(0)
    x, y = backdrop.column(grid.x.metric), backdrop.column(grid.y.metric)
    left, right = grid.x.unscaled(grid.x.at([hexagon[0] - 1.01, hexagon[0] + 1.01]))
    bottom, top = grid.y.unscaled(grid.y.at([hexagon[1] - 0.7, hexagon[1] + 0.7]))
    left, right = max(left, grid.x.low), min(right, grid.x.high)
    bottom, top = max(bottom, grid.y.low), min(top, grid.y.high)

    found = np.empty(0, np.int64)
    for start in random.permutation(np.arange(0, backdrop.rows, _BLOCK_ROWS)):
        xs, ys = x[start : start + _BLOCK_ROWS], y[start : start + _BLOCK_ROWS]
        near = start + np.flatnonzero((xs >= left) & (xs <= right) & (ys >= bottom) & (ys <= top))

        if among is not None:
            near = near[among.holds(near)]
        column, row = grid.locate(x[near], y[near])
        found = np.append(found, near[(column == hexagon[0]) & (row == hexagon[1])])
        if len(found) >= count:
            break
    return np.sort(random.permutation(found)[:count])
