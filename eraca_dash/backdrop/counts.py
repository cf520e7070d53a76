"""How many backdrop rows each hexagon holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.backdrop.grid import Grid
from eraca_dash.backdrop.pools import in_tasks
from eraca_dash.study.columns import Backdrop

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Counts:
    """The hexagons, `left_out` and `outside` always add up to the rows."""

    grid: Grid
    hexagons: Integers  # of the grid's shape
    x_histogram: Integers  # a bin for each spacing in x
    y_histogram: Integers  # a bin for each half spacing in y
    left_out: int  # missing, infinite, or not positive on a log axis
    outside: int  # beyond the zoom

    def frame(self) -> pd.DataFrame:
        """One row for each occupied hexagon: its centre in data units, and its count."""
        column, row = np.nonzero(self.hexagons)
        x, y = self.grid.x, self.grid.y
        frame = pd.DataFrame(
            {
                "x": x.unscaled(x.at(column)),
                "y": y.unscaled(y.at(row)),
                "count": self.hexagons[column, row],
            }
        )
        frame.attrs = {"left_out": self.left_out, "outside": self.outside}
        return frame


def count_afresh(
    backdrop: Backdrop,
    grids: Sequence[Grid],
    groups: Collection[str] = (),
    tasks: Collection[str] = (),
) -> list[Counts]:
    """Bin several grids in one pass, over the named groups and tasks or over all rows."""
    from eraca_dash.backdrop.kernel import tally

    layers = codes = None
    if groups and backdrop.groups:
        layers = np.array([name not in groups for name in backdrop.groups], np.int32)
    if tasks:
        codes = (~in_tasks(backdrop, tasks)).astype(np.int32)
        if layers is not None:
            codes |= layers[backdrop.group_codes]
        layers = np.arange(2, dtype=np.int32)
    tables = tally(backdrop, grids, layer_of_group=layers, group_codes=codes)
    return [_fold(grid, table[0]) for grid, table in zip(grids, tables, strict=True)]


def count_by_group(backdrop: Backdrop, grid: Grid) -> dict[str, Counts]:
    """Every group's counts on one grid, in one pass."""
    from eraca_dash.backdrop.kernel import tally

    if not backdrop.groups:
        return {}
    (table,) = tally(
        backdrop, [grid], layer_of_group=np.arange(len(backdrop.groups), dtype=np.int32)
    )
    return {name: _fold(grid, layer) for name, layer in zip(backdrop.groups, table, strict=True)}


def _fold(grid: Grid, table: Integers) -> Counts:
    """Gather the kernel's half rectangles into hexagons and histograms."""
    from eraca_dash.backdrop.kernel import FIRST, OUTSIDE

    inside = table[FIRST:, FIRST:]
    hexagons = np.zeros(grid.shape, np.int64)
    for odd, right, up in product((0, 1), repeat=3):
        # A hexagon's parts are in the four rectangles around its centre.
        beside = slice(right ^ odd, None, 2), slice(up ^ odd, None, 2)
        corners = hexagons[right : right + inside.shape[0], up : up + inside.shape[1]]
        corners[beside] += inside[(*beside, odd)]
    rectangles = inside[:, :, 0] + inside[:, :, 1]
    drawn, drawable = int(rectangles.sum()), int(table[OUTSIDE:, OUTSIDE:].sum())
    return Counts(
        grid,
        hexagons,
        x_histogram=rectangles.sum(axis=1).reshape(-1, 2).sum(axis=1),
        y_histogram=rectangles.sum(axis=0),
        left_out=int(table.sum()) - drawable,
        outside=drawable - drawn,
    )
