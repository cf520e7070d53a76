"""Counts drawn as hexagons. plotly.js has no such trace; one SVG image is the quickest stand-in."""

import base64
import math
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eraca_dash.arrays import Indices
from eraca_dash.backdrop.grid import Grid
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import scatter
from eraca_dash.plotting.theme import Figure, Theme

Layers = dict[str, list[Figure]]
"""The `images` and `shapes` to add to a layout."""

_LEVELS = 10
# A hexagon's corners from its centre, in half spacings across and sixths of a spacing up.
_CORNERS = np.array([(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)])


def level_starts(most: int, *, log: bool) -> list[int]:
    """The least count of each colour level: round numbers, from 1."""
    most = max(most, 1)
    spread = np.geomspace if log else np.linspace
    starts = spread(1, most + 1, _LEVELS + 1)[:-1]
    return sorted({min(most, int(float(f"{start + 1e-9:.2g}"))) for start in starts})


def shade(hexagons: NDArray[np.int64], starts: Sequence[int]) -> Indices:
    """Each hexagon's level, from 0; -1 where it is empty."""
    return np.searchsorted(starts, hexagons, side="right") - 1


def paint(
    grid: Grid,
    levels: Indices,
    colours: Sequence[str],
    canvas: Canvas,
    *,
    on_top: bool = False,
) -> Layers:
    """Hexagons filled by level, to be put on a pair of axes with `placed`."""
    found = (np.nonzero(levels == level) for level in range(len(colours)))
    cells = [
        (colour, at[0], at[1]) for colour, at in zip(colours, found, strict=True) if len(at[0])
    ]
    if canvas.vector:
        look = {"line": {"width": 0.2, "color": canvas.theme.paper}, "layer": "below"}
        shapes = [
            {"type": "path", "path": outline(grid, columns, rows), "fillcolor": colour} | look
            for colour, columns, rows in cells
        ]
        return {"images": [], "shapes": shapes}

    # Hexagons of one or two shades would merge into a blot.
    stroke = f' stroke="{canvas.theme.paper}" vector-effect="non-scaling-stroke"'
    seams = stroke if len(colours) < 3 else ""
    paths = "".join(
        f'<path fill="{colour}"{seams} d="'
        + "".join(
            f"M{c} {-3 * r - 2}l1 1v2l-1 1-1-1v-2z"
            for c, r in zip(columns.tolist(), rows.tolist(), strict=True)
        )
        + '"/>'
        for colour, columns, rows in cells
    )
    # Of two images with the same box Plotly draws only the first, so one on top is made wider.
    width, height = grid.shape[0] + 1 + on_top, 3 * grid.shape[1] + 1
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 {2 - height} {width} {height}" '
        f'preserveAspectRatio="none">{paths}</svg>'
    )
    image = {
        "source": "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
        # On a log axis Plotly places images by exponent, but shapes by value.
        "x": float(grid.x.at(-1)),
        "y": float(grid.y.at((height - 2) / 3)),
        "sizex": width * grid.x.spacing / 2,
        "sizey": height * grid.y.spacing / 6,
        "sizing": "stretch",
        "layer": "below",
    }
    return {"images": [image], "shapes": []}


def placed(layout: Figure, layers: Layers, xref: str = "x", yref: str = "y") -> None:
    """Add layers to a layout, on the given axes. One may be placed by an axis's " domain"."""
    for part in ("images", "shapes"):
        layout.setdefault(part, []).extend(
            item | {"xref": xref + item.get("xref", ""), "yref": yref + item.get("yref", "")}
            for item in layers[part]
        )


def outline(grid: Grid, columns: ArrayLike, rows: ArrayLike) -> str:
    """A shape's path around each of these hexagons, in data units."""
    xs = grid.x.unscaled(grid.x.at(np.add.outer(columns, _CORNERS[:, 0])))
    ys = grid.y.unscaled(grid.y.at(np.add.outer(rows, _CORNERS[:, 1] / 3)))
    return "".join(polygon(x, y) for x, y in zip(xs, ys, strict=True))


def polygon(xs: Iterable[float], ys: Iterable[float]) -> str:
    # Plotly's path parser would read the "+" of an exponent as the start of a new number.
    points = (f"{x:.12g},{y:.12g}".replace("e+", "e") for x, y in zip(xs, ys, strict=True))
    return "M" + "L".join(points) + "Z"


class Key(TypedDict):
    """What colours mean. `ticks` are places on the bar, in levels, with their labels."""

    title: str
    colours: list[str]
    ticks: list[tuple[float, str]]


def count_key(title: str, colours: list[str], starts: Sequence[int], most: int) -> Key:
    """Labelled with real counts."""
    # A level of one count is named at its middle, and a level of many at its start.
    ends = [*starts[1:], most + 1]
    ticks = {
        level + (0.5 if end == start + 1 else 0): start
        for level, (start, end) in enumerate(zip(starts, ends, strict=True))
    }
    if most > starts[-1]:
        ticks[len(starts)] = most
    labels = [(place, _short(value)) for place, value in ticks.items()]
    return {"title": title, "colours": colours, "ticks": labels}


def key_bar(key: Key, theme: Theme, **placing: Any) -> Figure:
    """An empty trace that carries a key."""
    count = len(key["colours"])
    scale = [
        [(level + edge) / count, colour]
        for level, colour in enumerate(key["colours"])
        for edge in (0, 1)
    ]
    places, labels = map(list, zip(*key["ticks"], strict=True))
    bar = theme.colour_bar(key["title"], tickvals=places, ticktext=labels, **placing)
    marker = {"color": [0], "cmin": 0, "cmax": count, "colorscale": scale, "colorbar": bar}
    return scatter("markers", [None], [None], marker=marker)


def _short(count: int) -> str:
    if count < 100_000:
        return f"{count:,}"
    power = 3 * int(math.log10(count) // 3)
    return f"{count / 10**power:.3g}{'kMG'[power // 3 - 1]}"
