"""Novelty: how far a design lies from the nearest earlier one, whatever the trend expected."""

from collections.abc import Iterator

import numpy as np

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.timeline import Timeline

# Past this many designs each is compared with its likeliest neighbours, not with all.
EXACT_DESIGNS = 20_000
_BLOCK = 512
_LANDMARKS = 256


def novelty(columns: list[Floats], timeline: Timeline) -> tuple[Floats, Indices]:
    """Each design's distance to its nearest earlier design, and that design (NaN and -1: none).

    The distance is the root mean square, in standard deviations, over the attributes that the
    design has. Where the earlier design lacks one, it counts as far as a random design would.
    """
    size = len(timeline.codes)
    distance, nearest = np.full(size, np.nan), np.full(size, -1, np.intp)
    rows = timeline.in_order
    points = np.column_stack([_standardised(column[rows]) for column in columns])
    described = np.isfinite(points).any(axis=1)
    rows, points = rows[described], points[described]
    has, points = np.isfinite(points), np.nan_to_num(points, copy=False)

    closest = _closest(points, has, timeline.codes[rows])
    squares = ((points - points[closest]) ** 2 + ~has[closest]) * has
    found = closest >= 0
    distance[rows[found]] = np.sqrt(squares.sum(axis=1) / has.sum(axis=1))[found]
    nearest[rows[found]] = rows[closest[found]]
    return distance, nearest


def _standardised(column: Floats) -> Floats:
    known = column[np.isfinite(column)]
    if not len(known) or known.min() == known.max():
        return np.full_like(column, np.nan)
    return np.asarray((column - known.mean()) / known.std())


def _closest(points: Floats, has: Mask, codes: Indices) -> Indices:
    """The index of the nearest earlier point. The points are in order of time."""
    exact = len(points) <= EXACT_DESIGNS
    # The product of these is the squared distance, less a term that every candidate shares.
    dtype: type[np.floating] = np.float64 if exact else np.float32
    asking = np.hstack([-2 * points, has], dtype=dtype)
    offering = np.hstack([points, points**2 + ~has], dtype=dtype)
    closest = np.full(len(points), -1, np.intp)
    for block, candidates in _all_pairs(len(points)) if exact else _likely_pairs(points):
        earlier = codes[candidates].searchsorted(codes[block])
        if earlier[-1]:
            candidates = candidates[: earlier[-1]]
            squares = asking[block] @ offering[candidates].T
            too_late = np.arange(earlier[0], earlier[-1]) >= earlier[:, None]
            np.copyto(squares[:, earlier[0] :], np.inf, where=too_late)
            closest[block] = np.where(earlier > 0, candidates[squares.argmin(axis=1)], -1)
    return closest


def _all_pairs(size: int) -> Iterator[tuple[Indices, Indices]]:
    everyone = np.arange(size)
    for start in range(0, size, 128):
        yield everyone[start : start + 128], everyone[: start + 128]


def _likely_pairs(points: Floats) -> Iterator[tuple[Indices, Indices]]:
    """Each cell of a k-d tree against itself, and against landmarks from all of history."""
    from scipy.spatial import KDTree

    # Early designs have few predecessors in their cell, so the landmarks lie thickest there.
    landmarks = (np.linspace(0, 1, _LANDMARKS) ** 3 * (len(points) - 1)).astype(np.intp)
    by_cell = KDTree(points, leafsize=_BLOCK, compact_nodes=False).indices
    for cell in np.array_split(by_cell, 1 << (len(points) // _BLOCK).bit_length()):
        yield np.sort(cell), np.sort(np.concatenate([cell, landmarks]))
