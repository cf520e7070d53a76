"""Seeded samples of a backdrop."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.columns import Backdrop

ROUNDING = 1e-9  # of a range: a value this near its end lies within it
SEED = 0
WHOLE = ""  # the name of the one group of a backdrop that has none
_FARTHEST = 1e6
_CHUNK = 1 << 18


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, rows, _CHUNK))


def shuffled(rows: int, size: int, seed: int) -> Indices:
    """Up to `size` of the rows, in random order, so that any first few are a sample too."""
    return np.random.default_rng(seed).choice(rows, min(size, rows), replace=False)


def sample_parts(
    sizes: Mapping[str, int], part_of: NDArray[np.int32], size: int, seed: int
) -> dict[str, Indices]:
    """A sample of each part's rows. `part_of` holds each row's place in `sizes`."""
    places = [shuffled(rows, size, seed) for rows in sizes.values()]
    starts = np.cumsum([0, *sizes.values()])[:-1]
    # Rank the rows as if they were sorted by group, a chunk at a time to keep memory flat.
    wanted = np.concatenate([start + each for start, each in zip(starts, places, strict=True)])
    slot = np.argsort(wanted)
    wanted, found, passed = wanted[slot], np.empty_like(wanted), starts.copy()
    for chunk in chunks(len(part_of)):
        codes = part_of[chunk]
        counts = np.bincount(codes, minlength=len(starts))
        by_group = np.argsort(codes.astype(np.min_scalar_type(len(starts))), kind="stable")
        offsets = np.cumsum(counts) - counts - passed
        for code in np.flatnonzero(counts):
            span = slice(*np.searchsorted(wanted, [passed[code], passed[code] + counts[code]]))
            found[slot[span]] = chunk.start + by_group[wanted[span] + offsets[code]]
        passed += counts
    ends = np.cumsum([len(each) for each in places])
    return dict(zip(sizes, np.split(found, ends[:-1]), strict=True))


def values_at(backdrop: Backdrop, metrics: Sequence[str], rows: Indices) -> Floats:
    """A row for each of `rows` and a column for each metric, with NaN for far or infinite ones."""
    values = np.empty((len(metrics), len(rows)))
    for column, name in zip(values, metrics, strict=True):
        column[:] = in_body(backdrop, name, rows)
    values[~np.isfinite(values)] = np.nan
    return values.T


def in_body(backdrop: Backdrop, metric: str, rows: Indices | slice) -> Floats:
    """A lone value far beyond the rest counts as missing, or it alone would set the scale."""
    values, body = backdrop.column(metric)[rows], backdrop.body(metric)
    if body.min is None or body.max is None or not far_count(backdrop, metric):
        return values
    return np.where((values >= body.min) & (values <= body.max), values, np.nan)


def far_count(backdrop: Backdrop, metric: str) -> int:
    return backdrop.body(metric).missing - backdrop.stats[metric].missing


def too_large(backdrop: Backdrop, metric: str) -> bool:
    body = backdrop.body(metric)
    return max(body.max or 0, -(body.min or 0)) > LARGEST


def standardised(values: Floats, mean: Floats, scale: Floats) -> Floats:
    """In standard deviations, up to so many that squares of them still keep their digits."""
    with np.errstate(over="ignore"):
        points = np.clip((values - mean) / scale, -_FARTHEST, _FARTHEST)
    return np.where(np.isfinite(values), points, np.nan)


def varying(backdrop: Backdrop, metrics: Sequence[str]) -> list[str]:
    """Those of the metrics that the backdrop has, with more than one value of a usable size."""
    return [
        name
        for name in metrics
        if name in backdrop.stats
        and not backdrop.stats[name].constant
        and not too_large(backdrop, name)
    ]


def thinned(items: NDArray, most: int) -> NDArray:
    """At most `most` evenly spaced items, to bound work that grows with the square."""
    if len(items) <= most:
        return items
    return items[np.linspace(0, len(items) - 1, most).round().astype(int)]


def out_of_range(
    backdrop: Backdrop, metric: str, values: Floats, among: Mask | None = None
) -> Mask:
    """`among` picks the rows whose range counts, if they have one."""
    stats = backdrop.stats.get(metric)
    if not stats or stats.min is None or stats.max is None:
        return np.zeros(len(values), bool)
    body = backdrop.body(metric)
    slack = ROUNDING * (body.max or 0) - ROUNDING * (body.min or 0)
    low, high = stats.min, stats.max
    if among is not None:
        picked = backdrop.column(metric)[among]
        if len(picked := picked[np.isfinite(picked)]):
            low, high = picked.min(), picked.max()
    return (values < low - slack) | (values > high + slack)
