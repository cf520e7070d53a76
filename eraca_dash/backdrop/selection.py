"""A selection: regions of metrics, which pick out artifacts and backdrop rows alike."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from eraca_dash.arrays import Floats, Mask
from eraca_dash.backdrop.grid import to_scale
from eraca_dash.study.body import Range
from eraca_dash.study.column_stats import LARGEST

Columns = Callable[[str], Floats]
"""Gives a table's values of the named metric."""

_MOST_CORNERS = 2_000
_NARROWS = "and"


@dataclass(frozen=True)
class Span:
    """A range of one metric, ends included. In an address it is the JSON list `[x, low, high]`."""

    metric: str
    low: float
    high: float

    @property
    def metrics(self) -> tuple[str, ...]:
        return (self.metric,)

    @property
    def bounds(self) -> list[Range]:
        return [(self.low, self.high)]

    def __str__(self) -> str:
        return json.dumps([self.metric, self.low, self.high], separators=(",", ":"))

    def holds(self, values: Floats) -> Mask:
        return (values >= self.low) & (values <= self.high)


@dataclass(frozen=True)
class Region:
    """A polygon on a pair, in data units. In an address it is `[x, y, logs, x0, y0, ...]`."""

    x: str
    y: str
    logs: str  # the axes, of "xy", on whose logarithm the edges are straight
    corners: tuple[float, ...]

    @classmethod
    def around(cls, x: str, y: str, spot: tuple[float, float]) -> Self:
        """The least box that holds one spot."""
        left, bottom = spot
        right, top = np.nextafter(spot, np.inf).tolist()
        return cls(x, y, "", (left, bottom, right, bottom, right, top, left, top))

    @property
    def metrics(self) -> tuple[str, ...]:
        return self.x, self.y

    @property
    def bounds(self) -> list[Range]:
        """The least and greatest values inside. The right and top edges are not."""
        sides = self.corners[::2], self.corners[1::2]
        return [(min(side), float(np.nextafter(max(side), -np.inf))) for side in sides]

    @property
    def is_box(self) -> bool:
        if len(self.corners) != 8:
            return False
        x0, y0, x1, y1, x2, y2, x3, y3 = self.corners
        return (y0, x1, y2, x3) == (y1, x2, y3, x0)

    def edges(self) -> Floats:
        """A row of x0, y0, x1, y1 for each, on the axes' scales."""
        across = to_scale(self.corners[::2], "x" in self.logs)
        up = to_scale(self.corners[1::2], "y" in self.logs)
        return np.column_stack([across, up, np.roll(across, 1), np.roll(up, 1)])

    def __str__(self) -> str:
        return json.dumps([self.x, self.y, self.logs, *self.corners], separators=(",", ":"))

    def holds(self, xs: Floats, ys: Floats) -> Mask:
        """By the even-odd rule, as Plotly's own lasso. A missing value is never inside."""
        (left, right), (bottom, top) = self.bounds
        inside = (xs >= left) & (xs <= right) & (ys >= bottom) & (ys <= top)
        if self.is_box:
            return inside
        xs, ys = to_scale(xs[inside], "x" in self.logs), to_scale(ys[inside], "y" in self.logs)
        odd = np.zeros(len(xs), bool)
        for x0, y0, x1, y1 in self.edges():
            level = np.flatnonzero((y0 > ys) != (y1 > ys))
            odd[level] ^= xs[level] < x0 + (ys[level] - y0) / (y1 - y0) * (x1 - x0)
        inside[inside] = odd
        return inside


Shape: TypeAlias = Span | Region


@dataclass(frozen=True)
class Selection:
    """The shapes of one part add up, and the parts narrow each other. It is false when empty.

    In an address each shape is a `lasso`, and one that begins a further part has "and" before it.
    """

    parts: tuple[tuple[Shape, ...], ...] = ()

    @classmethod
    def parse(cls, texts: Iterable[str]) -> Self:
        """What cannot be read is left out."""
        parts: list[list[Shape]] = [[]]
        for text in texts:
            if text.startswith(_NARROWS):
                parts.append([])
            if shape := _parse_shape(text.removeprefix(_NARROWS)):
                parts[-1].append(shape)
        return cls(tuple(tuple(part) for part in parts if part))

    @classmethod
    def within(cls, ranges: Mapping[str, Range]) -> Self:
        return cls(tuple((Span(name, low, high),) for name, (low, high) in ranges.items()))

    def texts(self) -> tuple[str, ...]:
        return tuple(
            (_NARROWS if number and not place else "") + str(shape)
            for number, part in enumerate(self.parts)
            for place, shape in enumerate(part)
        )

    def __bool__(self) -> bool:
        return bool(self.parts)

    @property
    def shapes(self) -> list[Shape]:
        return [shape for part in self.parts for shape in part]

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for shape in self.shapes for name in shape.metrics))

    def keeping(self, wanted: Callable[[Shape], bool]) -> Self:
        parts = (tuple(filter(wanted, part)) for part in self.parts)
        return type(self)(tuple(filter(None, parts)))

    def holds(self, columns: Columns) -> Mask:
        """Which rows of a table are inside. It needs at least one part."""
        parts = [
            np.logical_or.reduce([shape.holds(*map(columns, shape.metrics)) for shape in part])
            for part in self.parts
        ]
        return np.logical_and.reduce(parts)


def _parse_shape(text: str) -> Shape | None:
    try:
        listed = json.loads(text)
        if not isinstance(listed, list):
            return None
        numbers = tuple(map(float, listed[1:] if len(listed) == 3 else listed[3:]))
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
    if not all(abs(each) <= LARGEST for each in numbers):
        return None
    if len(listed) == 3:
        return Span(str(listed[0]), min(numbers), max(numbers))
    if len(numbers) % 2 or not 3 <= len(numbers) // 2 <= _MOST_CORNERS:
        return None
    region = Region(str(listed[0]), str(listed[1]), str(listed[2]), numbers)
    return region if np.isfinite(region.edges()).all() else None
