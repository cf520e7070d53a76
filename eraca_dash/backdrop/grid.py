"""The hexagon grid of a metric pair. It depends on the backdrop alone.

Hexagons sit on two interleaved rectangular lattices, as in matplotlib's `hexbin`: one at whole
multiples of each axis's spacing, the other offset by half a spacing in both directions.
"""

import math
import sys
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eraca_dash.arrays import Floats
from eraca_dash.errors import EracaError
from eraca_dash.study.body import Range
from eraca_dash.study.column_stats import LARGEST, ColumnStats
from eraca_dash.study.columns import Backdrop

PAIR_COLUMNS = 40
CORNER_COLUMNS = 20
MOST_COLUMNS = 200
_FEW_ROWS = 2_000


@dataclass(frozen=True)
class Axis:
    """One direction of a grid. `origin` and `spacing` are in log10 units on a log axis."""

    metric: str
    origin: float
    spacing: float
    cells: int
    low: float  # rows outside low to high, in data units, are not counted
    high: float
    log: bool = False
    nudge: float = 0.0  # in half spacings: keeps rounded lattice values on one side of a bin edge
    # How far a histogram's bars move back to centre on a lattice's values. It changes no count.
    bar_shift: float = field(default=0.0, repr=False)

    def scaled(self, values: ArrayLike) -> Floats:
        return to_scale(values, self.log)

    def unscaled(self, places: ArrayLike) -> Floats:
        return from_scale(places, self.log)

    def at(self, half_steps: ArrayLike) -> Floats:
        """The place on the scale that is this many half spacings from the origin."""
        with np.errstate(over="ignore"):  # in halves, since a range can exceed the largest double
            return _finite(
                2 * (self.origin / 2 + np.asarray(half_steps, float) * (self.spacing / 4))
            )


@dataclass(frozen=True)
class Grid:
    """Counts on it are an array of `shape`, indexed by half spacings in x and in y.

    Only the entries whose two indices are both even or both odd are hexagons.
    """

    x: Axis
    y: Axis

    @property
    def shape(self) -> tuple[int, int]:
        return 2 * self.x.cells + 1, 2 * self.y.cells + 1

    def locate(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The hexagon nearest to each point in data units. It may lie outside `shape`."""
        sides = []
        for axis, values in ((self.x, x), (self.y, y)):
            with np.errstate(over="ignore"):
                places = (axis.scaled(values) / 2 - axis.origin / 2) * (2 / axis.spacing)
            places = np.clip(np.nan_to_num(places, nan=-9.0), -9, axis.cells + 9)
            before = np.floor(2 * places + axis.nudge).astype(np.int64)
            sides.append((before, np.abs(places - np.rint(places))))
        (column, across), (row, up) = sides
        odd = across + 3 * up >= 1  # dx² + 3dy² is the smaller for the offset lattice
        return column + ((column & 1) ^ odd), row + ((row & 1) ^ odd)


def to_scale(values: ArrayLike, log: bool) -> Floats:
    """Data units to an axis's scale; NaN for what a log axis cannot show."""
    values = np.asarray(values, float)
    return np.log10(np.where(values > 0, values, np.nan)) if log else values


def from_scale(places: ArrayLike, log: bool) -> Floats:
    places = np.asarray(places, float)
    with np.errstate(over="ignore"):
        return _finite(10.0**places) if log else places


def _finite(values: Floats) -> Floats:
    return np.clip(values, -sys.float_info.max, sys.float_info.max)


def default_columns(backdrop: Backdrop, *, corner: bool = False) -> int:
    """Hexagons across a plot: coarser for a small backdrop, whose fine cells would hold one row."""
    columns = CORNER_COLUMNS if corner else PAIR_COLUMNS
    return columns // 2 if backdrop.rows < _FEW_ROWS else columns


def make_grid(
    backdrop: Backdrop,
    x: str,
    y: str,
    *,
    columns: int | None = None,
    x_range: Range | None = None,
    y_range: Range | None = None,
    x_log: bool = False,
    y_log: bool = False,
) -> Grid:
    """The grid over a pair's whole range, or over a zoom given in data units."""
    columns = default_columns(backdrop) if columns is None else columns
    if not 2 <= columns <= MOST_COLUMNS:
        raise EracaError(f"A grid has 2 to {MOST_COLUMNS} hexagons across, not {columns}.")
    x_range = _checked(x, x_range, x_log) if x_range else _whole_range(backdrop.stats[x], x_log)
    y_range = _checked(y, y_range, y_log) if y_range else _whole_range(backdrop.stats[y], y_log)
    across = partial(make_axis, x, backdrop.body(x), span=x_range, log=x_log)
    up = partial(make_axis, y, backdrop.body(y), span=y_range, log=y_log, upright=True)
    rows = max(1, int(columns / math.sqrt(3)))
    # A lattice allows only some spacings. The other axis follows, within reason, so that the
    # hexagons keep their shape.
    x_axis, y_axis = across(columns), up(rows)
    if (stretch := _stretch(y_axis.cells / rows)) != 1:
        x_axis = across(max(2, round(columns * stretch)))
    elif (stretch := _stretch(x_axis.cells / columns)) != 1:
        y_axis = up(max(1, round(rows * stretch)))
    return Grid(x_axis, y_axis)


def view_grid(
    backdrop: Backdrop,
    x: str,
    y: str,
    *,
    columns: int | None = None,
    x_log: bool = False,
    y_log: bool = False,
    whole: bool = False,
) -> Grid:
    """The grid of a plot that is not zoomed."""
    x_range = view_range(backdrop, x, log=x_log, whole=whole)
    y_range = view_range(backdrop, y, log=y_log, whole=whole)
    return make_grid(
        backdrop, x, y, columns=columns, x_range=x_range, y_range=y_range, x_log=x_log, y_log=y_log
    )


def view_range(backdrop: Backdrop, metric: str, *, log: bool, whole: bool) -> Range:
    """The metric's body; or all that can be drawn, with `whole` or on a log axis."""
    stats = backdrop.stats[metric] if whole or log else backdrop.body(metric)
    low, high = (min(max(end, -LARGEST), LARGEST) for end in _whole_range(stats, log))
    return low, high


def _stretch(ratio: float) -> float:
    # Few answers, so that many pairs still share an axis and the work of binning it.
    return 0.7 if ratio < 0.8 else 1.4 if ratio > 1.25 else 1


def make_axis(
    metric: str,
    stats: ColumnStats,
    cells: int,
    span: Range,
    *,
    log: bool = False,
    upright: bool = False,
) -> Axis:
    """About `cells` spacings over a metric, aligned with its lattice so that no stripes show."""
    low, high = span
    start, end = to_scale([low, high], log).tolist()
    if start == end:
        spacing = max(abs(start), 1.0) / cells
        return Axis(metric, start - spacing * (cells // 2), spacing, cells, low, high, log)
    spacing = end / cells - start / cells
    if log or not stats.step or stats.min is None or spacing > 1e6 * stats.step:
        return Axis(metric, start, spacing, cells, low, high, log)

    step = stats.step
    first = stats.min + step * math.floor((start - stats.min) / step + 0.05)
    if upright:  # rows on the lattice, an odd number of steps apart
        wanted = spacing / (2 * step)
        below = max(1, 2 * math.floor((wanted - 1) / 2) + 1)
        spacing = 2 * step * (below + 2 * (wanted > min(below + 1, 1.4 * below)))
        origin, nudge, shift = first, 0.2 * step / spacing, step / 2
    else:  # columns a whole number of steps apart, a quarter step off the lattice
        spacing = step * max(1, round(spacing / step))
        origin, nudge, shift = first - step / 4, 0.0, step / 4
    cells = math.floor((end - origin + 0.1 * step) / spacing) + 1
    return Axis(metric, origin, spacing, cells, low, high, nudge=nudge, bar_shift=shift)


def _whole_range(stats: ColumnStats, log: bool) -> Range:
    low = stats.min_positive if log else stats.min
    return (1.0, 1.0) if low is None or stats.max is None else (low, stats.max)


def _checked(metric: str, zoom: Range, log: bool) -> Range:
    low, high = sorted(map(float, zoom))
    if not (math.isfinite(low) and math.isfinite(high)) or (log and low <= 0):
        kind = "positive numbers on a log axis" if log else "finite numbers"
        raise EracaError(f"The range of {metric} must be two {kind}, not {low:g} to {high:g}.")
    return low, high
