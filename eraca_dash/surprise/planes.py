"""Least squares on time and further attributes, as sums that merge like those of a line."""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from eraca_dash.arrays import Floats, Indices
from eraca_dash.surprise.sums import Lines, running_means

# Below this determinant of their correlations, the regressors say the same thing.
_COLLINEAR = 1e-10


class Moments(NamedTuple):
    """Means, and products about them. The columns are time, the given attributes and the value."""

    designs: Floats
    periods: Floats
    means: Floats
    products: Floats

    def take(self, index: Indices | slice) -> "Moments":
        return Moments(*(field[index] for field in self))

    def merge(self, other: "Moments") -> "Moments":
        designs = self.designs + other.designs
        share, gap = other.designs / np.maximum(designs, 1), other.means - self.means
        between = (self.designs * share)[:, None, None] * gap[:, :, None] * gap[:, None, :]
        means, products = self.means + share[:, None] * gap, self.products + other.products
        return Moments(designs, self.periods + other.periods, means, products + between)

    def running(self) -> "Moments":
        """From the moments of single periods, those of each and all before it."""
        means, gap, weight = running_means(self.designs[:, None], self.means)
        products = self.products + weight[:, None] * gap[:, :, None] * gap[:, None, :]
        return Moments(self.designs.cumsum(), self.periods.cumsum(), means, products.cumsum(axis=0))


def period_moments(x: Floats, codes: Indices, columns: list[Floats]) -> Moments:
    size, width = len(x), len(columns) + 1
    designs = np.bincount(codes, minlength=size).astype(float)
    means, products = np.zeros((size, width)), np.zeros((size, width, width))
    means[:, 0] = x
    offsets: list[Floats] = []
    for at, column in enumerate(columns, 1):
        # Measuring from one of the values keeps a constant exactly constant.
        anchor = np.zeros(size)
        anchor[codes] = column
        rest = np.bincount(codes, column - anchor.take(codes), size)
        means[:, at] = anchor + rest / designs.clip(1)
        offsets.append(column - means[:, at].take(codes))
        for other, offset in enumerate(offsets, 1):
            product = np.bincount(codes, offset * offsets[-1], size)
            products[:, at, other] = products[:, other, at] = product
    return Moments(designs, np.sign(designs), means, products)


class Planes:
    """Many fitted planes. `lines` cut them where the given attributes are at their means.

    One whose regressors cannot be told apart is NaN.
    """

    def __init__(self, moments: Moments) -> None:
        squares, across = moments.products[:, :-1, :-1], moments.products[:, :-1, -1]
        spread = np.sqrt(np.einsum("pii->pi", squares))
        spread[~(spread > 0)] = 1
        scale = spread[:, :, None] * spread[:, None, :]
        correlations = np.nan_to_num(squares / scale)
        solvable = np.linalg.det(correlations) > _COLLINEAR
        self._inverse = np.full_like(squares, np.nan)
        self._inverse[solvable] = np.linalg.inv(correlations[solvable]) / scale[solvable]
        self._slopes, self.means = np.einsum("pij,pj->pi", self._inverse, across), moments.means
        total = moments.products[:, -1, -1]
        sse = total - np.sum(self._slopes * across, axis=1)
        sse[sse < 1e-12 * total] = 0  # only rounding is left of a perfect fit
        x, y, sxx = self.means[:, 0], self.means[:, -1], 1 / self._inverse[:, 0, 0]
        lines = (moments.designs, moments.periods, x, y, sxx, self._slopes[:, 0], sse)
        self.lines = Lines(*np.where(solvable, lines, np.nan))

    def shift(self, index: Indices | int, given: list[Floats]) -> Floats:
        """What these values of the given attributes add to the line's expectation."""
        offsets = enumerate(self._offsets(index, given), 1)
        return reduce(add, (self._slopes[:, at].take(index) * offset for at, offset in offsets))

    def leverage(self, index: Indices, x: Floats, given: list[Floats]) -> Floats:
        """What they add to its leverage. `x` is the time at which each plane is asked."""
        offsets, terms = self._offsets(index, given), []
        with_time = 2 * self._inverse[:, 0] * (x - self.means[:, 0])[:, None]
        for i, offset in enumerate(offsets, 1):
            term = with_time[:, i].take(index)
            for j, other in enumerate(offsets[:i], 1):
                term = term + (self._inverse[:, i, j] * (1 if i == j else 2)).take(index) * other
            terms.append(term * offset)
        return reduce(add, terms)

    def _offsets(self, index: Indices | int, given: list[Floats]) -> list[Floats]:
        return [column - self.means[:, at].take(index) for at, column in enumerate(given, 1)]
