"""What is known about a metric without reading it again: its range, spread and lattice."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eraca_dash.arrays import Floats

# Beyond this, sums and margins overflow, and plotly.js draws nothing.
LARGEST = 1e300

_MOST_STEPS = 10_000  # a finer lattice shows no stripes
_OFF_LATTICE = 0.02  # of a step: room for values that were rounded when saved
_SAMPLE_ROWS = 100_000


@dataclass(frozen=True)
class ColumnStats:
    """Of the finite values; `missing` counts the rest. The range is None when none is finite."""

    min: float | None = None
    max: float | None = None
    missing: int = 0
    mean: float | None = None
    std: float | None = None
    min_positive: float | None = None
    step: float | None = None  # the spacing, when the values lie on a lattice

    @property
    def constant(self) -> bool:
        """True also of a metric with no value at all."""
        return self.min == self.max


def describe(chunks: Iterable[Floats], rows: int) -> ColumnStats:
    """Summarise a column of `rows` values in one pass."""
    low, high, low_positive = math.inf, -math.inf, math.inf
    parts, sample = [], []
    for chunk in chunks:
        finite = np.isfinite(chunk)
        values = chunk if finite.all() else chunk[finite]
        if not len(values):
            continue
        least, most = float(values.min()), float(values.max())
        low, high = min(low, least), max(high, most)
        if least < low_positive:
            nearer_zero = values[(values > 0) & (values < low_positive)]
            low_positive = float(nearer_zero.min(initial=low_positive))
        unit = unit_for(max(most, -least))
        scaled = values if unit == 1 else values / unit
        centre = scaled.mean(keepdims=True)
        parts.append((len(values), centre.item() * unit, float(scaled.std(mean=centre)) * unit))
        sample.append(_spread_sample(values, _SAMPLE_ROWS * len(chunk) // rows + 1))
    if not parts:
        return ColumnStats(missing=rows)
    step = lattice_step(np.concatenate([*sample, [low, high]]))
    positive = low_positive if low_positive < math.inf else None
    counts, means, deviations = np.array(parts).T
    unit, shares = unit_for(max(high, -low)), counts / counts.sum()
    # Variances about each chunk's own mean stay exact for values far from zero.
    mean = float(shares @ (means / unit))
    std = math.sqrt(shares @ ((deviations / unit) ** 2 + (means / unit - mean) ** 2))
    return ColumnStats(low, high, rows - int(counts.sum()), mean * unit, std * unit, positive, step)


def unit_for(size: float) -> float:
    """What to divide values of this size by before squaring them: a power of two, and mostly 1."""
    return (
        1.0 if 1e-40 < size < 1e40 or not 0 < size < math.inf else 2.0 ** (math.frexp(size)[1] - 1)
    )


def _spread_sample(values: Floats, size: int) -> Floats:
    # At random, not by a stride, which would see every n-th step of an enumerated lattice.
    if size >= len(values):
        return values.copy()
    return values[np.random.default_rng(0).integers(len(values), size=size)]


def lattice_step(values: Floats) -> float | None:
    """The spacing of values that are integers or evenly scaled integers, else None."""
    distinct = np.unique(values)
    if not 1 < len(distinct) <= _MOST_STEPS or np.abs(distinct).max() > LARGEST:
        return None
    offsets = distinct - distinct[0]
    span = float(offsets[-1])
    # Arithmetic leaves twins such as 0.3 and 0.30000000000000004.
    # Judged by the span alone, all the values would be twins beside one huge one.
    sizes = np.maximum(np.abs(distinct), np.median(np.abs(distinct)))
    offsets = offsets[
        np.diff(offsets, prepend=-np.inf) > np.clip(1e-6 * sizes, 1e-15 * span, 1e-7 * span)
    ]
    gaps = np.diff(offsets)
    if span < 2**53 and (distinct == np.round(distinct)).all():
        step = float(np.gcd.reduce(offsets.astype(np.int64)))
        return step if span / step <= _MOST_STEPS else None
    if not len(gaps):
        return None
    steps = np.round(gaps / gaps[gaps < 1.5 * gaps.min()].mean()).sum()
    places = offsets / span * steps
    on_lattice = steps <= _MOST_STEPS and np.abs(places - np.round(places)).max() < _OFF_LATTICE
    return float(span / steps) if on_lattice else None
