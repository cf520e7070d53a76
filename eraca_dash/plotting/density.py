"""Where a crowd of points is densest."""

import numpy as np
from contourpy import LineType, contour_generator

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.grid import from_scale, to_scale
from eraca_dash.plotting.shown import Rows
from eraca_dash.plotting.theme import Figure

CONTOURS = {0.5: 3, 0.9: 1.2}  # the share enclosed, and the width of its line
_CELLS = 96  # along each axis
_SIDE = _CELLS + 2  # with an empty border, so that every line closes
_APART = np.abs(np.subtract.outer(np.arange(_SIDE), np.arange(_SIDE)))
_BLUR = 0.8, 5  # its least and most, in cells


class Ruler:
    """An axis of a layout, divided into cells. `step` is that of the metric's lattice, if any."""

    def __init__(self, axis: Figure, step: float | None) -> None:
        self.is_log = axis["type"] == "log"
        self.low, high = axis["range"]
        self.cell = high / _CELLS - self.low / _CELLS
        # Less would draw a line round each of the lattice's values.
        self.least_blur = 0.6 * step / self.cell if step and not self.is_log else 0

    def cells(self, values: Floats) -> Rows:
        """From 1. A value that is missing or off the axis is in the border."""
        with np.errstate(over="ignore", invalid="ignore"):
            places = (to_scale(values, self.is_log) - self.low) / self.cell
        places[places == _CELLS] = _CELLS - 1
        return (np.fmin(np.fmax(places, -1), _CELLS) + 1).astype(np.intp)

    def values(self, cells: Floats) -> Floats:
        return from_scale(self.low + (cells.round(2) - 0.5) * self.cell, self.is_log)

    def blur(self, counts: Rows) -> Floats:
        """The matrix that smooths these counts along the axis, by Scott's rule."""
        cells, total = np.arange(_SIDE), max(counts.sum(), 1)
        spread = np.sqrt(counts @ (cells - counts @ cells / total) ** 2 / total)
        width = np.clip(max(spread * total ** (-1 / 6), self.least_blur), *_BLUR)
        weights: Floats = np.exp(-0.5 * (cells / width).clip(max=9) ** 2)[_APART]
        weights[[0, -1]] = 0
        return weights


class Density:
    """Every point is counted in a fine grid, which is then smoothed."""

    def __init__(self, across: Ruler, up: Ruler, columns: Rows, levels: Rows) -> None:
        """From each point's cell along the two rulers."""
        self._rulers = across, up
        self._cells = levels * _SIDE + columns
        counts = np.bincount(self._cells, minlength=_SIDE**2).reshape(_SIDE, _SIDE)
        counts[[0, -1]] = counts[:, [0, -1]] = 0
        # A matrix product would wake BLAS's threads, which takes far longer than these sums.
        upright = np.einsum("ij,jk", up.blur(counts.sum(1)), counts.astype(float))
        self._smooth = np.einsum("ij,kj", upright, across.blur(counts.sum(0)))
        occupied = np.flatnonzero(counts)
        self._densest_first = occupied[np.argsort(-self._smooth.ravel()[occupied])]
        self._running = counts.ravel()[self._densest_first].cumsum()

    def line(self, share: float) -> tuple[Floats, Floats]:
        """Round the densest cells that hold this share of the points. NaN parts its loops."""
        if not len(self._running):
            return np.empty(0), np.empty(0)
        # A little under the last cell's own density, so that a lone pile has a line round it.
        level = 0.97 * self._smooth.ravel()[self._densest_first[self._reach(share)]]
        tracer = contour_generator(z=self._smooth, line_type=LineType.ChunkCombinedNan)
        points = np.asarray(tracer.lines(level)[0][0], float)
        return self._rulers[0].values(points[:, 0]), self._rulers[1].values(points[:, 1])

    def outermost(self, most: int) -> Rows:
        """The points in the sparsest cells outside every line, as far as whole cells allow."""
        if not len(self._running):
            return np.empty(0, np.intp)
        last_left = np.searchsorted(self._running, self._running[-1] - most)
        is_sparse = np.zeros(_SIDE**2, bool)
        is_sparse[self._densest_first[max(int(last_left), self._reach(max(CONTOURS))) + 1 :]] = True
        return np.flatnonzero(is_sparse[self._cells])

    def _reach(self, share: float) -> int:
        return int(np.searchsorted(self._running, share * self._running[-1]))
