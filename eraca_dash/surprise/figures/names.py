"""Name designs on a plot. No name covers another or a surprising design, and few cover more."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from eraca_dash.arrays import Floats, Indices
from eraca_dash.phrases import shorten
from eraca_dash.plotting.text import escaped
from eraca_dash.plotting.theme import Figure
from eraca_dash.surprise.figures.dots import Dots

MOST_NAMES = 8
_MOST_AVOIDED = 150
# In pixels, on about the smallest plot that the page draws: on a larger one names lie wider apart.
_WIDTH, _HEIGHT, _LETTER, _LINE = 560, 250, 6.0, 16
_DX, _DY = np.array([*product((-14, 14, -44, 44), range(-4 * _LINE, 5 * _LINE, _LINE // 2))]).T
_DETOUR = 30  # the length of pointer that it is worth to clear a plain dot or a line
_MOST_PLAIN = 1_000
_MOST_HIDDEN = 4  # plain dots under a name, unless too few have names
_FEWEST_NAMES = 3


def name_tags(
    dots: Dots,
    places: Indices,
    x_range: Sequence[float],
    y_range: Sequence[float],
    log: bool = False,
    line: Sequence[ArrayLike] = ((), ()),
) -> list[Figure]:
    """Annotations for the selected design and the first of these. Ranges are on the axes' scale.

    `line` has the x and y of further points to keep clear of.
    """
    view, theme = dots.view, dots.canvas.theme
    # A product's variants share a spot, and would otherwise use up the names.
    places = places[dots.in_sight[places]][:_MOST_AVOIDED]
    spot = view.analysis.timeline.of_design[places] + 1j * dots.y[places]
    places = places[np.sort(np.unique(spot, return_index=True)[1])]
    places = places[view.analysis.designs.frame["text"].iloc[places].notna()][:MOST_NAMES]
    if view.focus is not None and dots.in_sight[view.focus]:
        places = np.append(view.focus, places[places != view.focus])

    def pixels(x: Floats, y: Floats) -> tuple[Floats, Floats]:
        up = np.log10(y) if log else y
        return np.interp(x, x_range, (0, _WIDTH)), np.interp(up, y_range, (_HEIGHT, 0))

    seen = np.flatnonzero(dots.in_sight)
    spots = np.append(places, seen[dots.groups[seen] >= 0][:_MOST_AVOIDED])
    across, down = pixels(dots.x[spots], dots.y[spots])
    taken = np.array([across - 5, across + 5, down - 4, down + 4])
    seen = seen[:: len(seen) // _MOST_PLAIN + 1]
    x, y = pixels(np.append(dots.x[seen], line[0]), np.append(dots.y[seen], line[1]))
    plain = np.array([x - 2, x + 2, y - 2, y + 2])

    tags: list[Figure] = []
    sampled = dots.is_sample
    for index, name in enumerate(shorten(each, 32) for each in view.analysis.names(places)):
        place, length = places[index], _LETTER * len(name)
        left, middle = across[index] + _DX - (_DX < 0) * length, down[index] + _DY
        boxes = np.array([left, left + length, middle - _LINE / 2, middle + _LINE / 2])
        is_inside = (boxes.min(axis=0) >= 0) & (boxes[1] <= _WIDTH) & (boxes[3] <= _HEIGHT)
        if not len(free := np.flatnonzero(is_inside & (_covered(boxes, taken) == 0))):
            continue
        pointer = np.abs(_DX[free]) + 1.2 * np.abs(_DY[free] + 6)
        hidden = _covered(boxes[:, free], plain)
        choice = np.argmin(pointer + _DETOUR * np.sqrt(hidden))
        if hidden[choice] > _MOST_HIDDEN and len(tags) >= _FEWEST_NAMES:
            continue
        best = free[choice]
        taken = np.column_stack([taken, boxes[:, best]])
        tags.append(
            {
                "text": f"<b>{escaped(name)}</b>" if place == view.focus else escaped(name),
                "x": float(dots.x[place]),
                "y": float(np.log10(dots.y[place]) if log else dots.y[place]),
                "ax": int(_DX[best]),
                "ay": int(_DY[best]),
                "xanchor": "right" if _DX[best] < 0 else "left",
                "font": {"size": 11},
                "bgcolor": theme.paper,
                "borderpad": 0,
                "arrowcolor": theme.muted,
                "arrowhead": 6 if sampled else 0,  # its own dot may be left out
                "arrowwidth": 0.8,
                "standoff": 0 if sampled else 5,
            }
        )
    return tags


def _covered(boxes: Floats, others: Floats) -> Indices:
    """How many of the others each box overlaps. The rows are left, right, top and bottom."""
    (left, right, top, bottom), (lefts, rights, tops, bottoms) = boxes[:, :, None], others
    overlaps = (left < rights) & (right > lefts) & (top < bottoms) & (bottom > tops)
    return np.asarray(overlaps.sum(axis=1))
