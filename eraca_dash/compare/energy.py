"""The unbiased energy distance from a corpus to a generator, with what its error is made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eraca_dash.arrays import Floats, Indices

_BLOCK = 1 << 18  # distances at a time: they stay in the processor's cache


@dataclass(frozen=True)
class Estimate:
    value: float
    left_out: Floats  # the value without each of the corpus's units in turn
    sampling: float  # the variance that comes from having only a sample of the generator

    @property
    def error(self) -> float:
        """The jackknife's standard error, and the generator's share."""
        return float(np.sqrt((len(self.left_out) - 1) * self.left_out.var() + self.sampling))

    def less(self, other: "Estimate") -> "Estimate":
        """Both rest on one corpus, whose chance features mostly cancel."""
        return Estimate(
            self.value - other.value, self.left_out - other.left_out, self.sampling + other.sampling
        )

    @staticmethod
    def mean(parts: Sequence["Estimate"], weights: Floats) -> "Estimate":
        shares = weights / weights.sum()
        return Estimate(
            float(shares @ [part.value for part in parts]),
            shares @ np.array([part.left_out for part in parts]),
            float(shares**2 @ [part.sampling for part in parts]),
        )


class Corpus:
    """At least two points. `units` says who made each, as a number below `unit_count`."""

    def __init__(self, points: Floats, units: Indices, unit_count: int) -> None:
        self._centre = points.mean(0)
        self._points, self._units = points - self._centre, units
        count = len(points)
        to_all, to_own = np.empty(count), np.empty(count)
        for rows, block in _distances(self._points, self._points):
            to_all[rows] = block.sum(1)
            to_own[rows] = block.sum(1, where=units[rows, None] == units)
        self._within = to_all.sum() / (count * (count - 1))
        self._remaining = count - np.bincount(units, minlength=unit_count)
        self._sums_remaining = to_all.sum() - np.bincount(units, 2 * to_all - to_own, unit_count)

    def distance_to(self, rows: Floats) -> Estimate:
        """2 E|a − b| − E|a − a′| − E|b − b′|, where no point is paired with itself."""
        rows, count, left = rows - self._centre, len(self._points), self._remaining
        across, back, among = np.empty(count), np.zeros(len(rows)), np.empty(len(rows))
        for part, block in _distances(self._points, rows):
            across[part] = block.mean(1)
            back += block.sum(0) / count
        for part, block in _distances(rows, rows):
            among[part] = block.sum(1) / (len(rows) - 1)
        value = 2 * across.mean() - among.mean() - self._within
        across_left = across.sum() - np.bincount(self._units, across, len(left))
        with np.errstate(divide="ignore", invalid="ignore"):  # one unit may have made nearly all
            without = 2 * across_left / left - self._sums_remaining / (left * (left - 1))
        left_out = np.where(left > 1, without - among.mean(), value)
        return Estimate(float(value), left_out, float(4 * (back - among).var(ddof=1) / len(rows)))


def _distances(points: Floats, others: Floats) -> Iterator[tuple[slice, Floats]]:
    # |p − r|² = (p, 1, |p|²) · (−2r, |r|², 1): one matrix product gives a block.
    left = np.column_stack([points, np.ones(len(points)), (points**2).sum(1)])
    right = np.vstack([-2 * others.T, (others**2).sum(1), np.ones(len(others))])
    step = max(_BLOCK // len(others), points.shape[1])
    for start in range(0, len(points), step):
        block = left[start : start + step] @ right
        yield slice(start, start + step), np.sqrt(np.maximum(block, 0, out=block), out=block)
