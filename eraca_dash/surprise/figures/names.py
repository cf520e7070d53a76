"""Name designs on a plot, so that no name covers another or a surprising design."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from eraca_dash.phrases import shorten
from eraca_dash.plotting.text import escaped
from eraca_dash.surprise.figures.dots import Dots
from eraca_dash.surprise.timeline import Floats, Indices

MOST_NAMES = 8
_MOST_AVOIDED = 150
# In pixels, on about the smallest plot that the page draws: on a larger one names lie wider apart.
_WIDTH, _HEIGHT, _LETTER, _LINE = 560, 250, 6.0, 16
_OFFSETS = sorted(
    product((-14, 14, -44, 44), range(-4 * _LINE, 5 * _LINE, _LINE // 2)),
    key=lambda offset: abs(offset[0]) + 1.2 * abs(offset[1] + 6),
)


def name_tags(
    dots: Dots,
    places: Indices,
    x_range: Sequence[float],
    y_range: Sequence[float],
    log: bool = False,
) -> list[dict[str, Any]]:
    """Annotations for the selected design and the first of these. Ranges are on the axes' scale."""
    view, theme = dots.view, dots.canvas.theme
    # A product's variants share a spot, and would otherwise use up the names.
    places = places[dots.in_sight[places]][:_MOST_AVOIDED]
    spot = view.analysis.timeline.of_design[places] + 1j * dots.y[places]
    places = places[np.sort(np.unique(spot, return_index=True)[1])]
    places = np.array([*dict.fromkeys([view.focus, *places[:MOST_NAMES].tolist()])], float)
    places = places[np.isfinite(places)].astype(np.intp)
    places = places[dots.in_sight[places]]
    marked = np.flatnonzero(dots.in_sight & (dots.groups >= 0))[:_MOST_AVOIDED]
    spots = np.append(places, marked)
    xs, ys = dots.x[spots], np.log10(dots.y[spots]) if log else dots.y[spots]
    across, down = np.interp(xs, x_range, (0, _WIDTH)), np.interp(ys, y_range, (_HEIGHT, 0))
    taken = np.column_stack([across - 5, across + 5, down - 4, down + 4])
    tags, sampled = [], dots.is_sample
    for index, name in enumerate(shorten(each, 30) for each in view.analysis.names(places)):
        for dx, dy in _OFFSETS:
            left = across[index] + dx - (dx < 0) * _LETTER * len(name)
            middle = down[index] + dy
            box = (left, left + _LETTER * len(name), middle - _LINE / 2, middle + _LINE / 2)
            if _is_free(box, taken):
                taken = np.vstack([taken, box])
                text = f"<b>{escaped(name)}</b>" if places[index] == view.focus else escaped(name)
                tags.append(
                    {
                        "text": text,
                        "x": float(xs[index]),
                        "y": float(ys[index]),
                        "ax": dx,
                        "ay": dy,
                        "xanchor": "right" if dx < 0 else "left",
                        "font": {"size": 11},
                        "bgcolor": theme.paper,
                        "borderpad": 0,
                        "arrowcolor": theme.muted,
                        "arrowhead": 6 if sampled else 0,  # its own dot may be left out
                        "arrowwidth": 0.8,
                        "standoff": 0 if sampled else 5,
                    }
                )
                break
    return tags


def _is_free(box: tuple[float, float, float, float], taken: Floats) -> bool:
    left, right, top, bottom = box
    if left < 0 or right > _WIDTH or top < 0 or bottom > _HEIGHT:
        return False
    lefts, rights, tops, bottoms = taken.T
    return not np.any((left < rights) & (right > lefts) & (top < bottoms) & (bottom > tops))
