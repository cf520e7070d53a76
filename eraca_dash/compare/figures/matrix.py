"""The energy distance between every two groups, with like groups next to one another."""

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.group_order import parameter_values
from eraca_dash.compare.groups import MOST_GROUPS, GroupTest, distance_text
from eraca_dash.findings import small_figure
from eraca_dash.inference import FOUND
from eraca_dash.plotting import hexagons
from eraca_dash.plotting.parts import note, row_axis, scatter
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure, Theme

_SHADES = 8
_MOST_NUMBERED = 14
_MOST_IN_ONE_COLUMN = 8  # of a paper; with more, the numbers run together


def matrix_figure(names: list[str], tests: list[GroupTest], theme: Theme) -> Figure:
    known = [test for test in tests if test["energy"] is not None]
    if not known:
        return theme.empty_figure(
            f"The matrix needs at most {MOST_GROUPS} groups, and metrics that vary."
        )
    distances = np.full((len(names), len(names)), np.nan)
    for test in known:
        a, b = names.index(test["a"]), names.index(test["b"])
        distances[a, b] = distances[b, a] = test["energy"]
    order = names if parameter_values(names) else [names[at] for at in _alike_together(distances)]
    places = np.sort([[order.index(test["a"]), order.index(test["b"])] for test in known])
    across, down = places[:, 0], places[:, 1] - 1  # the lower triangle, without its diagonal
    energy = np.array([test["energy"] for test in known], float)
    top = energy.max() or 1.0
    levels = np.minimum(energy / top * _SHADES, _SHADES - 1).astype(int)
    colours = theme.faded().shades(_SHADES)

    labels = [wrapped(name, 26, 1) for name in order]
    inked = {"tickfont": {"color": theme.ink}}
    columns = row_axis(labels[:-1]) | {"range": [-0.6, len(order) - 1.4], "tickangle": -35}
    numbered = len(names) <= _MOST_NUMBERED
    texts = map(distance_text, known)
    shown = [text if numbered else text.rstrip("0123456789.") for text in texts]
    hover = [escaped(f"{t['a']} and {t['b']}: {t['energy']:.3g}") for t in known]
    cells = scatter("text", across, down, text=shown, hovertext=hover)
    ticks = [(float(at), f"{top * at / _SHADES:.2g}") for at in range(0, _SHADES + 1, 2)]
    key = hexagons.key_bar({"title": "Energy distance", "colours": colours, "ticks": ticks}, theme)
    figure = small_figure(theme, [cells, key], columns | inked, row_axis(labels[1:]) | inked)
    figure["layout"]["shapes"] = [
        {
            "type": "path",
            "path": "".join(map(_square, across[levels == level], down[levels == level])),
            "fillcolor": colours[level],
            "line": {"color": theme.paper, "width": 1},
            "layer": "below",
        }
        for level in np.unique(levels)
    ]
    if any(test["verdict"] != FOUND for test in known):
        meaning = note("≈ no evidence of a difference", 1, 1, xanchor="right")
        figure["layout"]["annotations"].append(meaning)
    caption = "Every two groups, on all the metrics analysed"
    figure["layout"]["meta"] = {"caption": caption, "wide": len(names) > _MOST_IN_ONE_COLUMN}
    return figure


def _alike_together(distances: Floats) -> list[int]:
    from scipy.cluster.hierarchy import leaves_list, linkage

    pairs = distances[np.triu_indices(len(distances), 1)]
    pairs = np.nan_to_num(pairs, nan=float(np.nanmax(pairs)))
    return list(leaves_list(linkage(pairs, "average", optimal_ordering=True)))


def _square(x: int, y: int) -> str:
    return hexagons.polygon([x - 0.5, x + 0.5, x + 0.5, x - 0.5], [y - 0.5] * 2 + [y + 0.5] * 2)
