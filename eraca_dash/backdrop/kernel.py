"""The compiled binning kernel. Importing it loads numba, so import it only to bin.

Cut at every half spacing, the plane falls into rectangles that each hold parts of just two
hexagons. A row's rectangle and its offsets within it are found one column at a time, so
pairs share that work, and one tally gives both the hexagons and the marginal histograms.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.grid import Grid
from eraca_dash.backdrop.selection import Region, Shape, Span
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.columns import Backdrop

# An axis's slots: rows that cannot be drawn, rows outside the range, then its half spacings.
UNDRAWABLE, OUTSIDE, FIRST = 0, 1, 2
# How many values a cell holds, their sum, the least and the greatest.
NO_VALUES = (0.0, 0.0, np.inf, -np.inf)

Integers = NDArray[np.integer]
Words = NDArray[np.uint64]
Result = TypeVar("Result")

_BLOCK_ROWS = 2048
_LANES = 4
_BANDS = 512
_ROWS_FOR_A_THREAD = 100_000
_ROOT_HALF_BITS = int(np.sqrt(0.5).view(np.int64))


class Tally(NamedTuple):
    """Both are indexed by [layer, x slot, y slot, nearer to the odd hexagon]."""

    rows: NDArray[np.int64]
    values: Floats | None  # with a last index, in the order of `NO_VALUES`


def tally(
    backdrop: Backdrop,
    grids: Sequence[Grid],
    *,
    layer_of_group: NDArray[np.int32] | None = None,
    group_codes: NDArray[np.int32] | None = None,
    among: Words | None = None,
    value: str = "",
) -> list[Tally]:
    """For each grid, the rows counted, or only those of a `RowSet`, and their values of a column.

    There is one layer, unless `layer_of_group` sorts the backdrop's groups into several.
    `group_codes` groups the rows in another way than the backdrop does.
    """
    axes = {axis: None for grid in grids for axis in (grid.x, grid.y)}
    place = {axis: index for index, axis in enumerate(axes)}
    # The kernel reads the mapped columns by address: numba compiles a tuple anew for each length.
    columns = [backdrop.column(axis.metric) for axis in axes]
    columns += [backdrop.column(value)] if value else []
    addresses = np.array([column.ctypes.data for column in columns], np.intp)
    scales = np.array(
        [
            (
                a.origin / 2,
                2 / a.spacing,
                FIRST + a.nudge,
                FIRST + 2 * a.cells - 1,
                a.low,
                a.high,
                a.log,
            )
            for a in axes
        ],
        float,
    )

    grouped = layer_of_group is not None
    layer_of = np.zeros(1, np.int32) if layer_of_group is None else layer_of_group
    if group_codes is None:
        group_codes = backdrop.group_codes if grouped else np.empty(0, np.int32)
    codes = np.asarray(group_codes, np.int32).view()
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

    # Neighbouring rows often share a cell, and each would wait for the last one's increment.
    # They take turns over several tables, while those still fit the processor's cache.
    lanes = _LANES if starts[-1] * _LANES < 2**18 and not value else 1
    words = np.empty(0, np.uint64) if among is None else among

    def count(first: int, last: int) -> tuple[NDArray[np.uint32], Floats]:
        table = np.zeros((lanes, starts[-1]), np.uint32)
        summary = np.tile(NO_VALUES, (starts[-1] if value else 0, 1))
        _count(addresses, scales, pairs, codes, layer_of, words, first, last, table, summary)
        return table.sum(axis=0, dtype=np.uint32), summary

    tables, summaries = zip(*_in_threads(count, backdrop.rows), strict=True)
    total: np.ndarray = np.stack(tables).sum(axis=0, dtype=np.int64)
    values = reduce(merged, summaries) if value else None
    return [
        Tally(
            total[start:end].reshape(shape),
            None if values is None else values[start:end].reshape(*shape, -1),
        )
        for shape, (start, end) in zip(shapes, pairwise(starts), strict=True)
    ]


def merged(a: Floats, b: Floats) -> Floats:
    """Two summaries of values as one."""
    least, greatest = np.minimum(a[..., 2:3], b[..., 2:3]), np.maximum(a[..., 3:], b[..., 3:])
    return np.concatenate([a[..., :2] + b[..., :2], least, greatest], axis=-1)


def sift(backdrop: Backdrop, shape: Shape, also: Span | None = None) -> Words:
    """The rows inside a shape, or inside two spans at once, as the words of a `RowSet`."""
    other = also or shape
    xs, ys = backdrop.column(shape.metrics[0]), backdrop.column(other.metrics[-1])
    bounds = np.array([*shape.bounds[0], *other.bounds[-1]], float)
    words = np.empty(-(-backdrop.rows // 64), np.uint64)
    polygon = _banded(shape) if isinstance(shape, Region) and not shape.is_box else None

    def work(first: int, last: int) -> None:
        _sift_box(xs, ys, bounds, first, last, words)
        if polygon:
            _sift_polygon(xs, ys, *polygon, first, last, words)

    _in_threads(work, backdrop.rows)
    return words


def _banded(region: Region) -> tuple[Floats, Integers, Floats]:
    """A polygon's edges, listed by the level bands that they cross, so that a row meets few."""
    edges = region.edges()
    heights = edges[:, 1::2]
    bottom, bands_a_unit = heights.min(), _BANDS / max(np.ptp(heights), 1e-300)
    ends = ((heights - bottom) * bands_a_unit).astype(int)
    bands = np.arange(_BANDS + 1)[:, None]
    band, edge = np.nonzero((ends.min(axis=1) <= bands) & (bands <= ends.max(axis=1)))
    scale = np.array([bottom, bands_a_unit, "x" in region.logs, "y" in region.logs], float)
    return edges[edge], np.searchsorted(band, np.arange(_BANDS + 2)), scale


def _in_threads(work: Callable[[int, int], Result], rows: int) -> list[Result]:
    """Share the rows among the cores. No two threads get rows of one word."""
    threads = max(1, min(os.cpu_count() or 1, 16, rows // _ROWS_FOR_A_THREAD))
    cuts = [rows * thread // threads // 64 * 64 for thread in range(threads)] + [rows]
    others = [_pool(os.getpid()).submit(work, *span) for span in pairwise(cuts[1:])]
    try:
        return [work(0, cuts[1]), *(each.result() for each in others)]
    finally:
        wait(others)  # they read the columns by address, so none may outlive the call


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor()


def _compiled(function: Callable[..., Result]) -> Callable[..., Result]:
    """A service's user may have nowhere to write numba's cache. Each process then compiles."""
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:
        return numba.njit(function, nogil=True, error_model="numpy")


@numba.extending.intrinsic
def _pointer(typing_context: object, address: numba.types.Type) -> tuple[object, object]:
    pointer = numba.types.CPointer(numba.float64)

    def generate(context: Any, builder: Any, signature: object, arguments: list[object]) -> object:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(address), generate


@numba.extending.intrinsic
def _lowest_bit(typing_context: object, word: numba.types.Type) -> tuple[object, object]:
    def generate(context: Any, builder: Any, signature: object, arguments: list[object]) -> object:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(word), generate


@numba.extending.intrinsic
def _prefetch(typing_context: object, address: numba.types.Type) -> tuple[object, object]:
    """A hint to read this memory into the cache. No address can fault."""

    def generate(context: Any, builder: Any, signature: object, arguments: list[object]) -> None:
        pointer = builder.inttoptr(arguments[0], context.get_value_type(numba.types.voidptr))
        hints = [context.get_constant(numba.int32, hint) for hint in (0, 2, 1)]  # read, L2, data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (pointer, *hints)])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(prefetch, [pointer, *hints])

    return numba.void(address), generate


@_compiled
def _list_rows(
    words: Words, start: int, last: int, rows: Integers, ahead: tuple[np.intp, np.intp]
) -> tuple[int, int]:
    """Fill `rows` with the set's rows from `start`. Gives how many, and where to go on.

    Their values in the two columns at the addresses `ahead` are fetched meanwhile.
    """
    size = 0
    while start < last and size + 64 <= len(rows):
        word = words[np.uint64(start >> 6)]
        while word:
            row = start + _lowest_bit(word)  # type: ignore[call-arg]
            rows[np.uint64(size)] = row
            _prefetch(ahead[0] + 8 * row)
            _prefetch(ahead[1] + 8 * row)
            word &= word - np.uint64(1)
            size += 1
        start += 64
    return size, start


@_compiled
def _sift_box(xs: Floats, ys: Floats, bounds: Floats, first: int, last: int, words: Words) -> None:
    left, right, bottom, top = bounds
    flags = np.empty(_BLOCK_ROWS, np.uint8)
    eights = flags.view(np.uint64)
    for start in range(first, last, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, last - start)
        x, y = xs[start : start + size], ys[start : start + size]
        for row in range(size):
            flags[row] = (x[row] >= left) & (x[row] <= right) & (y[row] >= bottom) & (y[row] <= top)
        flags[size:] = 0
        packed = words[start >> 6 : (start + size + 63) >> 6].view(np.uint8)
        for place in range(len(packed)):  # the product's top byte holds a bit of each flag
            packed[place] = (eights[place] * np.uint64(0x0102040810204080)) >> np.uint64(56)


@_compiled
def _sift_polygon(
    xs: Floats,
    ys: Floats,
    edges: Floats,
    band_starts: Integers,
    scale: Floats,
    first: int,
    last: int,
    words: Words,
) -> None:
    """Drop the rows that lie outside the polygon, by the rule of `Region.holds`."""
    bottom, bands_a_unit, x_log, y_log = scale
    rows = np.empty(_BLOCK_ROWS, np.uint64)
    ahead = np.intp(xs.ctypes.data), np.intp(ys.ctypes.data)
    while first < last:
        size, first = _list_rows(words, first, last, rows, ahead)
        across, up = xs[rows[:size]], ys[rows[:size]]
        if x_log:
            _log10(across.copy(), across)
        if y_log:
            _log10(up.copy(), up)
        for place in range(size):
            x, y, outside = across[place], up[place], True
            band = np.uint64(min(max((y - bottom) * bands_a_unit, 0), _BANDS))
            for edge in range(band_starts[band], band_starts[band + np.uint64(1)]):
                x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
                outside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) / (y1 - y0) * (x1 - x0))
            row = rows[place]
            words[row >> np.uint64(6)] ^= np.uint64(outside) << (row & np.uint64(63))


@_compiled
def _count(
    addresses: Integers,
    scales: Floats,
    pairs: Integers,
    codes: Integers,
    layer_of: Integers,
    words: Words,
    first: int,
    last: int,
    table: Integers,
    summary: Floats,
) -> None:
    """With `words`, only their rows count. With a `summary`, the last address is its column's."""
    slots = np.empty((len(scales), _BLOCK_ROWS), np.int32)
    offsets = np.empty((len(scales), _BLOCK_ROWS))
    cells = np.empty(_BLOCK_ROWS, np.uint32)
    logs, gathered = np.empty(_BLOCK_ROWS), np.empty(_BLOCK_ROWS)
    rows = np.empty(_BLOCK_ROWS, np.uint64)
    lanes = (np.arange(_BLOCK_ROWS) % len(table) * table.shape[1]).astype(np.uint32)
    ahead = addresses[pairs[0, 0]], addresses[pairs[0, 1]]
    while first < last:
        start = first
        if len(words):
            size, first = _list_rows(words, start, last, rows, ahead)
        else:
            size = min(_BLOCK_ROWS, last - start)
            first += size
        for axis in range(len(addresses)):
            pointer: Any = _pointer(addresses[axis])  # type: ignore[call-arg]
            column = numba.carray(pointer, last)
            values: Floats = column[start:first]
            if len(words):
                values = gathered[:size]
                for row in range(size):
                    values[row] = column[rows[row]]
            if axis == len(scales):
                break
            scaled = values
            if scales[axis, 6]:
                scaled = logs
                _log10(values, logs)
            _place(values, scaled, scales[axis], slots[axis], offsets[axis])
        for pair in pairs:
            x_slots, x_offsets = slots[pair[0]], offsets[pair[0]]
            y_slots, y_offsets = slots[pair[1]], offsets[pair[1]]
            height = np.int32(pair[2])
            for row in range(size):  # no branch and no scatter, so this loop vectorises
                odd = x_offsets[row] + 3 * y_offsets[row] >= 1
                cells[row] = 2 * (x_slots[row] * height + y_slots[row]) + odd + lanes[row]
            if len(codes):
                for row in range(size):
                    at = rows[row] if len(words) else np.uint64(start + row)
                    code = min(np.uint32(codes[at]), np.uint32(len(layer_of) - 1))
                    cells[row] += layer_of[code] * pair[3]
            counts = table.reshape(-1)[pair[4] :]
            if len(pairs) == 1 and not len(words):
                _add_reading_ahead(cells[:size], counts, ahead[0] + 8 * first, ahead[1] + 8 * first)
            else:
                for row in range(size):
                    counts[cells[row]] += np.uint32(1)
            if len(summary):
                _summarise(values, cells, summary[pair[4] :])


@_compiled
def _add_reading_ahead(cells: Integers, counts: Integers, xs: int, ys: int) -> None:
    """Counting leaves the memory idle, so it fetches the next block meanwhile."""
    whole_lines = len(cells) // 8 * 8
    for row in range(0, whole_lines, 8):
        _prefetch(xs + 8 * row)  # type: ignore[call-arg]
        _prefetch(ys + 8 * row)
        for step in range(8):
            counts[cells[np.uint64(row + step)]] += np.uint32(1)
    for cell in cells[whole_lines:]:
        counts[cell] += np.uint32(1)


@_compiled
def _summarise(values: Floats, cells: Integers, summary: Floats) -> None:
    for row in range(len(values)):
        value, cell = values[row], cells[row]
        if abs(value) <= LARGEST:
            summary[cell, 0] += 1
            summary[cell, 1] += value
            summary[cell, 2] = min(summary[cell, 2], value)
            summary[cell, 3] = max(summary[cell, 3], value)


@_compiled
def _place(values: Floats, scaled: Floats, scale: Floats, slots: Integers, offsets: Floats) -> None:
    """Each value's slot, and its distance in spacings from the nearest whole one."""
    half_origin, per_half_unit, shift, last, low, high = scale[:6]
    for row in range(len(values)):
        # In halves, since a range can exceed the largest double.
        value, place = values[row], (0.5 * scaled[row] - half_origin) * per_half_unit
        offsets[row] = abs(place - np.rint(place))
        slot = place + place + shift
        slot = slot if slot > FIRST else float(FIRST)
        slot = slot if slot < last else last
        elsewhere = float(OUTSIDE) if abs(scaled[row]) < np.inf else float(UNDRAWABLE)
        slots[row] = np.int32(slot if (value >= low) & (value <= high) else elsewhere)


@_compiled
def _log10(values: Floats, logs: Floats) -> None:
    """To within rounding, and NaN where there is none. Unlike the C library's, this vectorises."""
    bits = logs.view(np.int64)
    for row in range(len(values)):
        logs[row] = values[row] * (2.0**54 if values[row] < 1.0 else 1.0)  # no subnormals
    for row in range(len(values)):
        # value = fraction × 2^exponent, with the fraction between √½ and √2
        exponent = np.int32((bits[row] - _ROOT_HALF_BITS) >> 52)
        fraction = np.int64(bits[row] - (np.int64(exponent) << 52)).view(np.float64)
        ratio = (fraction - 1.0) / (fraction + 1.0)
        square, series = ratio * ratio, 0.0
        for odd in range(19, 0, -2):  # ln(fraction) = 2 artanh(ratio)
            series = series * square + 2.0 / odd
        power = exponent - (54.0 if values[row] < 1.0 else 0.0)
        log = power * np.log10(2.0) + ratio * series * np.log10(np.e)
        bits[row] = np.float64(log if 0.0 < values[row] < np.inf else np.nan).view(np.int64)
