"""Least-squares lines as running sums, which merge without another look at the designs.

Every sum is kept about its own mean and its own line. Raw sums of squares would cancel, and lose
the digits of timestamps, of near-perfect fits and of any window that follows a huge value.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from eraca_dash.arrays import Floats, Indices


class Mergeable(Protocol):
    """Arrays with an entry for each set of designs, as `Lines` are."""

    def __iter__(self) -> Iterator[Floats]: ...
    def take(self, index: Indices | slice) -> Self: ...
    def merge(self, other: Self) -> Self: ...


Sums = TypeVar("Sums", bound=Mergeable)


class Lines(NamedTuple):
    """Many fitted lines, one at each index of the arrays."""

    designs: Floats
    periods: Floats
    mean_x: Floats
    mean_y: Floats
    sxx: Floats
    slope: Floats
    sse: Floats

    def take(self, index: Indices | slice) -> "Lines":
        return Lines(*(field[index] for field in self))

    def merge(self, other: "Lines") -> "Lines":
        """The lines through the designs of both."""
        a, b = self, other
        designs = a.designs + b.designs
        share = b.designs / np.maximum(designs, 1)
        weight = a.designs * share
        dx, dy = b.mean_x - a.mean_x, b.mean_y - a.mean_y
        sxx = a.sxx + b.sxx + weight * dx**2
        slope = (a.sxx * a.slope + b.sxx * b.slope + weight * dx * dy) / np.where(sxx > 0, sxx, 1)
        misfit = a.sxx * (a.slope - slope) ** 2 + b.sxx * (b.slope - slope) ** 2
        misfit += weight * (dy - slope * dx) ** 2
        mean_x, mean_y = a.mean_x + share * dx, a.mean_y + share * dy
        return Lines(
            designs, a.periods + b.periods, mean_x, mean_y, sxx, slope, a.sse + b.sse + misfit
        )

    def running(self) -> "Lines":
        """From the sums of single periods, the line through each and all before it."""
        mean_x, dx, weight = running_means(self.designs, self.mean_x)
        mean_y, dy, _ = running_means(self.designs, self.mean_y)
        sxx = (weight * dx**2).cumsum()
        slope = (weight * dx * dy).cumsum() / np.where(sxx > 0, sxx, 1)
        misfit = _before(sxx) * (_before(slope) - slope) ** 2 + weight * (dy - slope * dx) ** 2
        sse = (self.sse + misfit).cumsum()
        return Lines(self.designs.cumsum(), self.periods.cumsum(), mean_x, mean_y, sxx, slope, sse)

    def at(self, x: Floats) -> Floats:
        return self.mean_y + self.slope * (x - self.mean_x)

    def leverage(self, x: Floats) -> Floats:
        return 1 / self.designs + (x - self.mean_x) ** 2 / self.sxx


def period_sums(x: Floats, codes: Indices, y: Floats) -> Lines:
    """The sums of each period, at `x`, from its designs' values."""
    size = len(x)
    designs = np.bincount(codes, minlength=size).astype(float)
    # Measuring from one of the period's own values keeps a constant exactly constant.
    anchor = np.zeros(size)
    anchor[codes] = y
    offsets = y - anchor.take(codes)
    mean = np.bincount(codes, offsets, size) / np.maximum(designs, 1)
    offsets -= mean.take(codes)
    sse = np.bincount(codes, offsets * offsets, size).astype(float)
    return Lines(designs, np.sign(designs), x, anchor + mean, np.zeros(size), np.zeros(size), sse)


def running_means(designs: Floats, means: Floats) -> tuple[Floats, Floats, Floats]:
    """For each period: the mean so far, the period's gap from the mean before, and its weight."""
    total = designs.cumsum(axis=0).clip(1)
    first = means[np.argmax(designs > 0)]  # measuring from it keeps a constant exactly constant
    offsets = means - first
    so_far = (designs * offsets).cumsum(axis=0) / total
    return first + so_far, offsets - _before(so_far), designs * (total - designs) / total


def _before(values: Floats) -> Floats:
    return np.concatenate([np.zeros_like(values[:1]), values[:-1]])


def spans(sums: Sums, starts: Indices, stops: Indices) -> Sums:
    """The sums of the periods of each range, pieced together from runs of 1, 2, 4, …"""
    totals = sums.take(np.zeros_like(starts))
    for field in totals:
        field.fill(0)
    starts, lengths, run = starts.copy(), stops - starts, 1
    while run <= lengths.max(initial=0):
        users = np.flatnonzero(lengths & run)
        merged = totals.take(users).merge(sums.take(starts[users]))
        for field, values in zip(totals, merged, strict=True):
            field[users] = values
        starts[users] += run
        sums = sums.take(slice(-run)).merge(sums.take(slice(run, None)))
        run *= 2
    return totals
