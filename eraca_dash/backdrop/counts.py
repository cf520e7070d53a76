"""How many backdrop rows each hexagon holds."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.grid import Grid
from eraca_dash.backdrop.pools import in_tasks
from eraca_dash.backdrop.row_sets import RowSet
from eraca_dash.study.columns import Backdrop

if TYPE_CHECKING:
    from eraca_dash.backdrop.kernel import Tally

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
    # A column's "mean", "max" and "min" in each hexagon, if one was asked for; NaN for no value.
    values: dict[str, Floats] = field(default_factory=dict)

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
            | {name: each[column, row] for name, each in self.values.items()}
        )
        frame.attrs = {"left_out": self.left_out, "outside": self.outside}
        return frame


def count_afresh(
    backdrop: Backdrop,
    grids: Sequence[Grid],
    groups: Collection[str] = (),
    tasks: Collection[str] = (),
    *,
    among: RowSet | None = None,
    value: str = "",
) -> list[Counts]:
    """Bin several grids in one pass. The groups, the tasks and `among` each narrow the rows."""
    from eraca_dash.backdrop.kernel import tally

    layers = codes = None
    if groups and backdrop.groups:
        layers = np.array([name not in groups for name in backdrop.groups], np.int32)
    if tasks:
        codes = (~in_tasks(backdrop, tasks)).astype(np.int32)
        if layers is not None:
            codes |= layers[backdrop.group_codes]
        layers = np.arange(2, dtype=np.int32)
    words = None if among is None else among.words
    tables = tally(
        backdrop, grids, layer_of_group=layers, group_codes=codes, among=words, value=value
    )
    return [_fold(grid, table) for grid, table in zip(grids, tables, strict=True)]


def count_by_group(backdrop: Backdrop, grid: Grid) -> dict[str, Counts]:
    """Every group's counts on one grid, in one pass."""
    from eraca_dash.backdrop.kernel import tally

    if not backdrop.groups:
        return {}
    (table,) = tally(
        backdrop, [grid], layer_of_group=np.arange(len(backdrop.groups), dtype=np.int32)
    )
    return {name: _fold(grid, table, layer) for layer, name in enumerate(backdrop.groups)}


def _fold(grid: Grid, tally: "Tally", layer: int = 0) -> Counts:
    """Gather the kernel's half rectangles into hexagons and histograms."""
    from eraca_dash.backdrop.kernel import FIRST, NO_VALUES, OUTSIDE, merged

    table = tally.rows[layer]
    inside = table[FIRST:, FIRST:]
    hexagons = _gathered(inside, np.zeros(grid.shape, np.int64), np.add)
    values = {}
    if tally.values is not None:
        empty = np.tile(NO_VALUES, (*grid.shape, 1))
        summary = _gathered(tally.values[layer, FIRST:, FIRST:], empty, merged)
        summary[summary[..., 0] == 0] = np.nan
        known, total, least, greatest = np.moveaxis(summary, -1, 0)
        values = {"mean": (total / known).clip(least, greatest), "max": greatest, "min": least}
    rectangles = inside[:, :, 0] + inside[:, :, 1]
    drawn, drawable = int(rectangles.sum()), int(table[OUTSIDE:, OUTSIDE:].sum())
    return Counts(
        grid,
        hexagons,
        x_histogram=rectangles.sum(axis=1).reshape(-1, 2).sum(axis=1),
        y_histogram=rectangles.sum(axis=0),
        left_out=int(table.sum()) - drawable,
        outside=drawable - drawn,
        values=values,
    )


def _gathered(halves: NDArray, hexagons: NDArray, add: Callable[..., NDArray]) -> NDArray:
    for odd, right, up in product((0, 1), repeat=3):
        # A hexagon's parts are in the four rectangles around its centre.
        beside = slice(right ^ odd, None, 2), slice(up ^ odd, None, 2)
        corners = hexagons[right : right + halves.shape[0], up : up + halves.shape[1]]
        corners[beside] = add(corners[beside], halves[(*beside, odd)])
    return hexagons
