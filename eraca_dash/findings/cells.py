"""The cells of a pair of metrics that the backdrop fills, and those that draws from it reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.pools import Pool, Pools
from eraca_dash.backdrop.sampling import ROUNDING, chunks, in_body
from eraca_dash.findings.series import OrderedArtifacts

GRIDS = (5, 10, 20)
MAIN_GRID = 10
RANDOM_SETS = 2000
MOST_REGIONS = 3

_FINEST = max(GRIDS)  # every grid's cells are blocks of this one's
_EXAMPLES = 3


class Region(TypedDict):
    group: str | None
    task: str | None
    outline: list[float]
    share: float
    expected: float
    examples: list[int]


@dataclass(frozen=True)
class CellCounts:
    """One pool's rows on the finest grid over its range: their counts, and one row a cell."""

    low: Floats
    high: Floats
    counts: NDArray[np.int64]
    examples: NDArray[np.int64]

    def counts_on(self, grid: int) -> NDArray[np.int64]:
        return self.counts.reshape(grid, _FINEST // grid, grid, -1).sum((1, 3))

    def cells(self, values: Floats, grid: int) -> Indices:
        """Each row's cell: the edge cell if it is less than a cell outside, and −1 if further.

        A slider's very end lies just outside any sample of it.
        """
        slack = (1 / grid - ROUNDING) * (self.high - self.low)
        inside = np.all(
            (values >= self.low - slack) & (values <= self.high + slack), axis=1, keepdims=True
        )
        nearest = np.where(inside, values, self.low).clip(self.low, self.high)
        x, y = _place(nearest, self.low, self.high).T // (_FINEST // grid)
        return np.where(inside[:, 0], x * grid + y, -1)


def count_cells(pools: Pools, pair: Sequence[str], used: Sequence[str]) -> dict[str, CellCounts]:
    """Count every row, not a sample, which would miss the rare cells."""
    backdrop, names = pools.backdrop, list(pools.named)
    wanted = [name for name in used if name in names]
    low, high = ranges(pools, pair)
    counts = np.zeros(len(names) * _FINEST**2, np.int64)
    examples = np.zeros_like(counts)
    for chunk in chunks(backdrop.rows if wanted else 0):
        x, y = (in_body(backdrop, name, chunk) for name in pair)
        rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        code = pools.codes[chunk][rows] if pools.divided else 0
        across = _place(x[rows], low[0][code], high[0][code])
        cell = (code * _FINEST + across) * _FINEST + _place(y[rows], low[1][code], high[1][code])
        counts += np.bincount(cell, minlength=len(counts))
        examples[cell] = chunk.start + rows
    shape = (len(names), _FINEST, _FINEST)
    parts = zip(low.T, high.T, counts.reshape(shape), examples.reshape(shape), strict=True)
    every = dict(zip(names, parts, strict=True))
    return {name: CellCounts(*every[name]) for name in wanted if every[name][2].any()}


def filled_cells(
    work: OrderedArtifacts, values: Floats, grids: dict[str, CellCounts], grid: int
) -> Floats:
    """Each artifact's cell, numbered through all pools.

    −1 where the backdrop never fills that place, and NaN where the artifact cannot be placed.
    """
    cells = np.full(len(values), np.nan)
    for number, (pool, counted) in enumerate(grids.items()):
        own = (work.pools == pool) & np.isfinite(values).all(1)
        cell = counted.cells(values[own], grid)
        filled = (cell >= 0) & (counted.counts_on(grid).ravel()[cell] > 0)
        cells[own] = np.where(filled, number * grid**2 + cell, -1)
    return cells


def random_reach(counts: NDArray[np.int64], draws: Indices, random: np.random.Generator) -> Indices:
    """How many cells each of many runs of random rows has reached, after each number of draws.

    Cells are found in the order of exponential clocks that tick at their shares, and the wait for
    each new one is geometric, so the cost does not grow with the number of draws.
    """
    shares = counts[counts > 0] / counts.sum()
    found = shares[np.argsort(random.standard_exponential((RANDOM_SETS, len(shares))) / shares)]
    unfound = np.cumsum(found[:, ::-1], axis=1)[:, ::-1][:, : draws.max()]
    found_at = np.cumsum(random.geometric(np.minimum(unfound, 1)), axis=1)
    return np.column_stack([(found_at <= count).sum(1) for count in draws])


def unvisited(counted: CellCounts, values: Floats, pool: Pool) -> list[Region]:
    """The rectangles of unvisited cells that hold the most of the backdrop, none overlapping."""
    counts = counted.counts_on(MAIN_GRID)
    cells = counted.cells(values, MAIN_GRID)
    taken = np.isin(np.arange(counts.size), cells).reshape(counts.shape)
    start, stop = np.triu_indices(MAIN_GRID + 1, 1)
    spans = (
        (start[:, None] <= np.arange(MAIN_GRID)) & (np.arange(MAIN_GRID) < stop[:, None])
    ).astype(int)
    area = np.outer(stop - start, stop - start)
    edges = np.linspace(counted.low, counted.high, MAIN_GRID + 1)
    regions: list[Region] = []
    for _ in range(MOST_REGIONS):
        held = np.where(spans @ taken @ spans.T, 0, spans @ counts @ spans.T)
        if not held.any():
            break
        x, y = np.unravel_index(np.where(held == held.max(), area, np.inf).argmin(), held.shape)
        inside = np.outer(spans[x], spans[y]).astype(bool)
        taken |= inside
        fine = (counted.counts * np.kron(inside, np.ones((_FINEST // MAIN_GRID,) * 2, int))).ravel()
        fullest = np.argsort(-fine, kind="stable")[:_EXAMPLES]
        share = float(held.max() / counts.sum())
        regions.append(
            {
                "group": pool.group or None,
                "task": pool.task or None,
                "outline": [
                    *edges[[start[x], stop[x]], 0].tolist(),
                    *edges[[start[y], stop[y]], 1].tolist(),
                ],
                "share": share,
                "expected": share * len(values),
                "examples": counted.examples.ravel()[fullest[fine[fullest] > 0]].tolist(),
            }
        )
    return regions


def ranges(pools: Pools, metrics: Sequence[str]) -> tuple[Floats, Floats]:
    """The least and greatest values: a row for each metric, a column for each pool."""
    backdrop = pools.backdrop
    if not pools.divided:
        stats = [backdrop.body(name) for name in metrics]
        return np.array([[each.min] for each in stats]), np.array([[each.max] for each in stats])
    low, high = np.full((2, len(metrics), len(pools.named)), np.nan)
    for axis, name in enumerate(metrics):
        for chunk in chunks(backdrop.rows):
            values = in_body(backdrop, name, chunk)
            values = np.where(np.isfinite(values), values, np.nan)
            np.fmin.at(low[axis], pools.codes[chunk], values)
            np.fmax.at(high[axis], pools.codes[chunk], values)
    return low, high


def _place(values: Floats, low: Floats, high: Floats) -> Indices:
    # The nudge keeps a value that lies on an edge in the upper cell, whatever the rounding.
    places = (values - low) * (_FINEST / np.where(high > low, high - low, 1)) + 1e-9
    return np.minimum(places.astype(np.intp), _FINEST - 1)
