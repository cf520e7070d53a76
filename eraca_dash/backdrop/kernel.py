"""The compiled binning kernel. Importing it loads numba, so import it only to bin.

Cut at every half spacing, the plane falls into rectangles that each hold parts of just two
hexagons. A row's rectangle and the side of the border that it lies on are found one column at a
time, so pairs share that work, and one tally gives both the hexagons and the marginal histograms.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from eraca_dash.backdrop.grid import Grid
from eraca_dash.study.columns import Backdrop

# An axis's slots: rows that cannot be drawn, rows outside the range, then its half spacings.
UNDRAWABLE, OUTSIDE, FIRST = 0, 1, 2

_BLOCK_ROWS = 2048
_ROWS_FOR_A_THREAD = 100_000


def tally(
    backdrop: Backdrop, grids: Sequence[Grid], *, layer_of_group: NDArray[np.int32] | None = None
) -> list[NDArray[np.int64]]:
    """For each grid, rows counted by [layer, x slot, y slot, nearer to the odd hexagon].

    There is one layer, unless `layer_of_group` sorts the backdrop's groups into several.
    """
    axes = {axis: None for grid in grids for axis in (grid.x, grid.y)}
    place = {axis: index for index, axis in enumerate(axes)}
    # The kernel reads the mapped columns by address: numba compiles a tuple anew for each length.
    columns = [backdrop.column(axis.metric) for axis in axes]
    addresses = np.array([column.ctypes.data for column in columns], np.intp)
    scales = np.array(
        [(a.origin, 2 / a.spacing, a.nudge, 2 * a.cells - 1, a.low, a.high, a.log) for a in axes],
        float,
    )

    grouped = layer_of_group is not None
    layer_of = np.zeros(1, np.int32) if layer_of_group is None else layer_of_group
    codes = np.asarray(backdrop.group_codes if grouped else (), np.int32).view()
    codes.flags.writeable = False  # one compiled signature, grouped or not
    shapes = [
        (int(layer_of.max()) + 1, 2 * g.x.cells + FIRST, 2 * g.y.cells + FIRST, 2) for g in grids
    ]
    starts = np.cumsum([0, *(np.prod(shape) for shape in shapes)])
    pairs = np.array(
        [
            (place[grid.x], place[grid.y], shape[2], shape[1] * shape[2] * 2, start)
            for grid, shape, start in zip(grids, shapes, starts[:-1], strict=True)
        ],
        np.int64,
    )

    def count(first: int, last: int) -> NDArray[np.uint32]:
        table = np.zeros(starts[-1], np.uint32)
        _count(addresses, scales, pairs, codes, layer_of, first, last, table)
        return table

    threads = max(1, min(os.cpu_count() or 1, 16, backdrop.rows // _ROWS_FOR_A_THREAD))
    cuts = np.linspace(0, backdrop.rows, threads + 1).astype(int).tolist()
    with ThreadPoolExecutor(threads) as pool:
        total = np.sum(list(pool.map(count, cuts[:-1], cuts[1:])), axis=0, dtype=np.int64)
    return [
        part.reshape(shape)
        for part, shape in zip(np.split(total, starts[1:-1]), shapes, strict=True)
    ]


@numba.extending.intrinsic
def _pointer(typing_context: Any, address: Any) -> Any:
    pointer = numba.types.CPointer(numba.float64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(address), generate


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _count(
    addresses: Any,
    scales: Any,
    pairs: Any,
    codes: Any,
    layer_of: Any,
    first: int,
    last: int,
    table: Any,
) -> None:
    slots = np.empty((len(addresses), _BLOCK_ROWS), np.int32)
    leans = np.empty((len(addresses), _BLOCK_ROWS))
    cells = np.empty(_BLOCK_ROWS, np.uint32)
    logs = np.empty(_BLOCK_ROWS)
    for start in range(first, last, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, last - start)
        for axis in range(len(addresses)):
            pointer = _pointer(addresses[axis] + 8 * start)  # type: ignore[call-arg]
            values = numba.carray(pointer, size)
            scaled = values
            if scales[axis, 6]:
                scaled = logs
                for row in range(size):
                    logs[row] = np.log10(values[row])
            _place(values, scaled, scales[axis], slots[axis], leans[axis])
        for pair in pairs:
            x_slots, x_leans = slots[pair[0]], leans[pair[0]]
            y_slots, y_leans = slots[pair[1]], leans[pair[1]]
            height = np.int32(pair[2])
            for row in range(size):  # no branch and no scatter, so this loop vectorises
                odd = x_leans[row] + 3 * y_leans[row] >= 0
                cells[row] = 2 * (x_slots[row] * height + y_slots[row]) + odd
            if len(codes):
                for row in range(size):
                    code = min(np.uint32(codes[start + row]), np.uint32(len(layer_of) - 1))
                    cells[row] += layer_of[code] * pair[3]
            counts = table[pair[4] :]
            for row in range(size):
                counts[cells[row]] += np.uint32(1)


@numba.njit(nogil=True, cache=True, error_model="numpy")
def _place(values: Any, scaled: Any, scale: Any, slots: Any, leans: Any) -> None:
    """Each value's slot, and how much nearer it is to the odd line beside it than to the even."""
    origin, per_unit, nudge, last, low, high = (
        scale[0],
        scale[1],
        scale[2],
        scale[3],
        scale[4],
        scale[5],
    )
    for row in range(len(values)):
        value, place = values[row], (scaled[row] - origin) * per_unit
        before = np.floor(place + nudge)
        before = before if before > 0.0 else 0.0  # also turns NaN into 0
        before = before if before < last else last
        sign = 1.0 - 2.0 * (before - 2.0 * np.floor(before * 0.5))
        leans[row] = (2.0 * (place - before) - 1.0) * sign
        slot = before + FIRST if (value >= low) & (value <= high) else float(OUTSIDE)
        slots[row] = np.int32(slot if abs(scaled[row]) < np.inf else float(UNDRAWABLE))
