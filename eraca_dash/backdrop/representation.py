"""Where artifacts are more or less common than the backdrop would make them, beyond chance.

A hexagon holds too few artifacts to judge, so it is judged by discs of several sizes around it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.counts import Integers
from eraca_dash.backdrop.grid import Grid

FALSE_ALARM = 0.05  # the most chance that a figure of artifacts like the backdrop has any colour
_RADII = (0.03, 0.06, 0.12, 0.24)  # as shares of the grid's width


class Binned(NamedTuple):
    hexagons: Integers
    total: int  # with those beyond the grid


def bin_points(grid: Grid, xs: Floats, ys: Floats) -> Binned:
    """A few points, without those that the grid's axes could not show."""
    drawable = np.isfinite(grid.x.scaled(xs)) & np.isfinite(grid.y.scaled(ys))
    inside = (xs >= grid.x.low) & (xs <= grid.x.high) & (ys >= grid.y.low) & (ys <= grid.y.high)
    places = np.ravel_multi_index(grid.locate(xs[inside], ys[inside]), grid.shape, mode="clip")
    hexagons = np.bincount(places, minlength=np.prod(grid.shape)).reshape(grid.shape)
    return Binned(hexagons, int(drawable.sum()))


def representation(panels: Sequence[tuple[Binned, Binned]]) -> list[Floats]:
    """For each panel's artifacts and rows, the artifacts around a hexagon over the number expected.

    It is NaN outside the discs that pass a binomial test, corrected for all the figure's discs.
    """
    occupied = sum(np.count_nonzero(made.hexagons + rows.hexagons) for made, rows in panels)
    level = FALSE_ALARM / max(2 * len(_RADII) * occupied, 1)
    return [_ratios(made, rows, level) for made, rows in panels]


def _ratios(made: Binned, rows: Binned, level: float) -> Floats:
    from scipy.special import bdtr, bdtrc

    counts = np.stack([made.hexagons, rows.hexagons])
    ratios = np.full(made.hexagons.shape, np.nan)
    if not (made.total and rows.total):
        return ratios

    def ratio(near: Integers) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return (near[0] / made.total) / (near[1] / rows.total)

    for radius in _RADII:
        # What a smaller disc has found is set aside, or a tight cluster would colour all around it.
        counts = counts * np.isnan(ratios)
        occupied, near = counts.any(axis=0), _in_discs(counts, radius)
        found = near[0][occupied]
        # The share of both together, since the backdrop is a sample too.
        share = near.sum(axis=0)[occupied] / (made.total + rows.total)
        clear = np.zeros(counts.shape, np.int64)
        clear[0][occupied] = bdtrc(found - 1, made.total, share) < level
        clear[1][occupied] = bdtr(found, made.total, share) < level
        if clear.any():
            over, under = _in_discs(clear, radius) > 0
            # A part of such a disc may lean the other way.
            wide, close = ratio(near), ratio(_in_discs(counts, radius / 2))
            agrees = over & (wide > 1) & (close > 1) | under & (wide < 1) & (close < 1)
            ratios[agrees & occupied] = wide[agrees & occupied]
    return ratios


def _in_discs(counts: Integers, radius: float) -> Integers:
    """The sums around each hexagon, over the last two indices, which are in half spacings."""
    width, height = counts.shape[1:]
    padded = 2 * width, 2 * height
    across, up = (np.fft.fftfreq(size, 1 / size) for size in padded)
    disc = np.add.outer(across**2, 3 * up**2) <= (radius * width) ** 2
    sums = np.fft.irfft2(np.fft.rfft2(counts, padded) * np.fft.rfft2(disc), padded)
    return sums[:, :width, :height].round().astype(np.int64)
