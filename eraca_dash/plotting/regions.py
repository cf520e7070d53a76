"""What a lasso encloses: a polygon on a pair of metrics, which holds for any rows."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eraca_dash.backdrop.grid import to_scale
from eraca_dash.backdrop.sampling import Floats
from eraca_dash.study.column_stats import LARGEST

_MOST_CORNERS = 2_000


@dataclass(frozen=True)
class Region:
    """In an address it is the JSON list `[x, y, logs, x0, y0, x1, y1, ...]`, in data units."""

    x: str
    y: str
    logs: str  # the axes, of "xy", on whose logarithm the edges are straight
    corners: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        try:
            x, y, logs, *numbers = json.loads(text)
            corners = tuple(map(float, numbers))
        except (ValueError, TypeError, OverflowError, RecursionError):
            return None
        is_polygon = len(corners) % 2 == 0 and 3 <= len(corners) // 2 <= _MOST_CORNERS
        if not is_polygon or not all(abs(each) <= LARGEST for each in corners):
            return None
        return cls(str(x), str(y), str(logs), corners)

    @classmethod
    def around(cls, x: str, y: str, spot: tuple[float, float]) -> Self:
        """The least box that holds one spot."""
        left, bottom = spot
        right, top = np.nextafter(spot, np.inf).tolist()
        return cls(x, y, "", (left, bottom, right, bottom, right, top, left, top))

    def __str__(self) -> str:
        return json.dumps([self.x, self.y, self.logs, *self.corners], separators=(",", ":"))

    def holds(self, xs: Floats, ys: Floats) -> NDArray[np.bool_]:
        """By the even-odd rule, as Plotly's own lasso. A missing value is never inside."""
        xs, across = (to_scale(each, "x" in self.logs) for each in (xs, self.corners[::2]))
        ys, up = (to_scale(each, "y" in self.logs) for each in (ys, self.corners[1::2]))
        near = (xs >= across.min()) & (xs <= across.max()) & (ys >= up.min()) & (ys <= up.max())
        xs, ys = xs[near], ys[near]
        odd = np.zeros(len(xs), bool)
        for x0, y0, x1, y1 in zip(across, up, np.roll(across, 1), np.roll(up, 1), strict=True):
            level = np.flatnonzero((y0 > ys) != (y1 > ys))
            odd[level] ^= xs[level] < x0 + (ys[level] - y0) / (y1 - y0) * (x1 - x0)
        inside = near.copy()
        inside[near] = odd
        return inside
