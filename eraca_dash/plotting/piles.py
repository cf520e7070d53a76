"""Artifacts that share a spot are drawn as one larger mark."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eraca_dash.arrays import Floats, Mask
from eraca_dash.plotting.shown import Rows

_LARGEST = 16  # Plotly draws no larger marker in a key
_SINGLE = 0.75  # of the usual size: a lone mark shrinks so far, to leave piles room


class Stacked(NamedTuple):
    order: Rows  # in which to draw the points; the other two follow it
    counts: Rows  # how many a point stands for, with those drawn inside it
    is_seen: Mask  # a point's twins are left clear, or a faint pile would turn solid


def stacked(xs: Floats, ys: Floats, layers: Rows) -> Stacked:
    """A pile of several layers is drawn as one mark inside another, the lowest outermost."""
    order = np.lexsort((layers, ys, xs))
    xs, ys, layers = xs[order], ys[order], layers[order]
    opens_spot, opens_layer = np.ones((2, len(order)), bool)
    opens_spot[1:] = (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])
    if opens_spot.all():
        return Stacked(np.arange(len(order)), np.ones(len(order), np.intp), opens_spot)
    opens_layer[1:] = opens_spot[1:] | (layers[1:] != layers[:-1])
    spot_ends = np.append(np.flatnonzero(opens_spot)[1:], len(order))[opens_spot.cumsum() - 1]
    counts = spot_ends - np.flatnonzero(opens_layer)[opens_layer.cumsum() - 1]
    largest_first = np.lexsort((order, -counts))
    return Stacked(order[largest_first], counts[largest_first], opens_layer[largest_first])


def tallest(xs: Floats, ys: Floats) -> int:
    """The most points on one spot."""
    return int(stacked(xs, ys, np.zeros(len(xs), np.intp)).counts.max(initial=1))


@dataclass(frozen=True)
class PileScale:
    usual: float  # a mark's size in a figure with no piles
    most: int = 1

    def sizes(self, counts: Rows) -> float | Floats:
        """Area follows the count, or a power of it where the tallest pile would not fit."""
        if self.most == 1:
            return self.usual
        single = min(self.usual, max(_SINGLE * self.usual, 4.5, _LARGEST / math.sqrt(self.most)))
        largest = min(_LARGEST, 2.6 * single)
        power = min(0.5, math.log(largest / single) / math.log(self.most))
        sizes: Floats = (single * counts.astype(float) ** power).round(1)
        return sizes

    def samples(self) -> list[tuple[int, float]]:
        """Counts for the key, with their sizes."""
        if self.most == 1:
            return []
        middle = [int(float(f"{math.sqrt(self.most):.1g}"))] if self.most > 4 else []
        counts = np.array([1, *middle, self.most])
        return list(zip(counts.tolist(), np.asarray(self.sizes(counts)).tolist(), strict=True))
