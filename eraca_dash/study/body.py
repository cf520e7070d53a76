"""The body of a metric: all its values but a lone few that lie far beyond the rest."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.study.column_stats import ColumnStats, describe

Range = tuple[float, float]

_GAP = 5  # a far value lies more than this many of the body's widths beyond it
_MOST_FAR_VALUES = 5  # more different ones are a rare kind of artifact, not slips
_FEWEST_VALUES = 5
_LEAST_WHOLE_WIDTH = 4  # a 7 among counts of 0 and 1 flattens nothing
_SAMPLE_ROWS = 512
_CHUNK_ROWS = 1 << 18


def body_range(values: Floats, within: Sequence[float] = ()) -> Range | None:
    """The range of the values that are not far, and of `within`. None if there is nothing."""
    values = np.sort(values[np.isfinite(values)])
    everything = [*within, *values[:1], *values[-1:]]
    if not everything:
        return None
    most = _most_far_rows(len(values))
    core = [*within, *(values[[most, -1 - most]] if len(values) >= _FEWEST_VALUES else ())]
    if core:
        low, high = _grown(min(core), max(core), values)
        if low < high and _are_lone(values[(values < low) | (values > high)], len(values)):
            return low, high
    return float(min(everything)), float(max(everything))


def has_no_far_value(stats: ColumnStats, rows: int) -> bool:
    """Whether the summary alone shows it, so that most columns need not be read."""
    if stats.constant or stats.min is None or stats.max is None or stats.mean is None:
        return True
    # At most 1% of many rows are far, which puts the farthest over five deviations out.
    reach = max(stats.max - stats.mean, stats.mean - stats.min)
    return _is_sound(stats) and rows - stats.missing >= 500 and reach < 5 * (stats.std or 0)


def body_stats(stats: ColumnStats, column: Floats, groups: NDArray[np.int32]) -> ColumnStats:
    """A column's summary with its far values counted as missing."""
    body = _column_body(stats, column, groups)
    if body is None and _is_sound(stats):
        return stats
    low, high = body or (-math.inf, math.inf)
    kept = (np.where((part >= low) & (part <= high), part, np.nan) for _, part in _chunks(column))
    return describe(kept, len(column))


def _column_body(stats: ColumnStats, column: Floats, groups: NDArray[np.int32]) -> Range | None:
    """None if no value is far. A sample settles that, unless the column has a very long tail."""
    size = min(len(column), _SAMPLE_ROWS)
    sample = column[np.sort(np.random.default_rng(0).choice(len(column), size, replace=False))]
    sample = np.sort(sample[np.isfinite(sample)])
    if len(sample) < _FEWEST_VALUES:
        return None
    spare = max(_most_far_rows(len(sample)), len(sample) // 20)
    low, high = _grown(sample[spare], sample[-1 - spare], sample)
    if _grown(low, high, np.array([stats.min, stats.max])) == (stats.min, stats.max):
        return None
    rows = np.concatenate(
        [at + np.flatnonzero((part < low) | (part > high)) for at, part in _chunks(column)]
    )
    rows = rows[np.isfinite(column[rows])]
    low, high = _grown(low, high, column[rows])
    far = rows[(column[rows] < low) | (column[rows] > high)]
    if not len(far) or low == high or not _are_lone(column[far], len(column) - stats.missing):
        return None
    # A small group that lies apart from the others is a finding.
    codes, counts = np.unique(groups[far] if len(groups) else groups, return_counts=True)
    sizes = np.array([np.count_nonzero(groups == code) for code in codes])
    return None if (2 * counts > sizes).any() else (low, high)


def _grown(low: float, high: float, values: Floats) -> Range:
    """Widen a range over the values near it, until only far ones are left."""
    while True:
        low, high = float(low), float(high)
        least = _LEAST_WHOLE_WIDTH if low.is_integer() and high.is_integer() else 0
        reach = _GAP * max(high - low, least)
        near = values[(values >= low - reach) & (values <= high + reach)]
        wider = near.min(initial=low), near.max(initial=high)
        if wider == (low, high):
            return low, high
        low, high = wider


def _most_far_rows(rows: int) -> int:
    return max(1, min(rows // 5, _MOST_FAR_VALUES), rows // 100)


def _are_lone(far: Floats, rows: int) -> bool:
    return len(far) <= _most_far_rows(rows) and len(np.unique(far)) <= _MOST_FAR_VALUES


def _is_sound(stats: ColumnStats) -> bool:
    """Format 1 stored a deviation of 0 or infinity where the squares were out of range."""
    return 1e-150 < (stats.std or 0) < math.inf


def _chunks(column: Floats) -> Iterator[tuple[int, Floats]]:
    return ((at, column[at : at + _CHUNK_ROWS]) for at in range(0, len(column), _CHUNK_ROWS))
