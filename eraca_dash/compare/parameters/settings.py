"""Rank settings by the share of their output that lands in a region.

One half of the rows chooses them and the other half measures them. Otherwise the best of many
would promise more than it gives.
"""

from collections.abc import Mapping
from math import log, prod, sqrt
from typing import TypedDict

import numpy as np

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.backdrop.sampling import SEED
from eraca_dash.compare.parameters.effects import between
from eraca_dash.compare.parameters.levels import MOST_VALUES, Codes, Levels, Value

MOST_SETTINGS = 10
_FEWEST_ROWS = 10  # for a setting, on average, in the half that chooses
_DIVISIONS = (2, 3, 5, 10, MOST_VALUES)
_PENALTY = 2  # Akaike's, for each further setting
_Z = 1.959964


class Setting(TypedDict):
    """`share`, with its 95% interval, is that of the `rows` which did not choose it.

    It leaves the parameters in `free` as they come. Such a number shows its whole range.
    """

    parameters: dict[str, Value]
    free: list[str]
    share: float
    low: float
    high: float
    rows: int


def rank_settings(parameters: Mapping[str, Levels], inside: Mask) -> list[Setting]:
    """The best first, as the half that chooses saw them. Empty if no parameter helps."""
    order = np.random.default_rng(SEED).permutation(len(inside))
    choosing, checking = np.sort(order[::2]), np.sort(order[1::2])
    if not inside[choosing].any() or not (divided := _divide(parameters, choosing, inside)):
        return []
    cells = np.zeros(len(inside), np.intp)
    for levels in divided.values():
        cells = _crossed(cells, levels.codes)

    def tally(rows: Indices) -> tuple[Codes, Codes]:
        """Each cell's rows that are inside, and all its rows."""
        own, length = cells[rows], cells.max() + 1
        return np.bincount(own[inside[rows]], minlength=length), np.bincount(own, minlength=length)

    (hits, tries), (held_hits, held_rows) = tally(choosing), tally(checking)
    usable = np.flatnonzero((hits > 0) & (held_rows > 0))
    # By the interval's lower end, so that one lucky row does not beat ninety in a hundred.
    best = usable[np.argsort(-_wilson(hits[usable], tries[usable])[0], kind="stable")]
    best = best[:MOST_SETTINGS]
    shown = {
        name: divided.get(name) or levels.merged(1)
        for name, levels in parameters.items()
        if name in divided or not levels.words
    }
    settings = []
    for cell, low, high in zip(best, *_wilson(held_hits[best], held_rows[best]), strict=True):
        row = np.argmax(cells == cell)
        values = {
            name: levels.value(levels.codes[row] if name in divided else 0)
            for name, levels in shown.items()
        }
        settings.append(
            Setting(
                parameters=values,
                free=[name for name in parameters if name not in divided],
                share=float(held_hits[cell] / held_rows[cell]),
                low=float(low),
                high=float(high),
                rows=int(held_rows[cell]),
            )
        )
    return settings


def _divide(parameters: Mapping[str, Levels], rows: Indices, inside: Mask) -> dict[str, Levels]:
    """The parameters that a setting fixes, each in as many levels as these rows can tell apart.

    Each step takes the finer division that explains most for the settings that it costs.
    """
    most_cells = len(rows) / max(_FEWEST_ROWS, sqrt(len(rows)) / 2)
    divided = {name: levels for name, levels in parameters.items() if levels.is_discrete}
    room_for_ranges = 3 ** min(len(parameters) - len(divided), 2)
    if prod(levels.count for levels in divided.values()) * room_for_ranges > most_cells:
        divided = {}
    centred = inside[rows] - inside[rows].mean()
    variance = float(np.square(centred).mean())
    offers = {
        name: list({(it := levels.merged(most)).count: it for most in _DIVISIONS}.values())
        for name, levels in parameters.items()
    }
    codes = {it: it.codes[rows] for offered in offers.values() for it in offered}

    def cells_of(chosen: Mapping[str, Levels], but: str = "") -> Codes:
        cells = np.zeros(len(rows), np.intp)
        for name in (name for name in chosen if name != but):
            cells = _crossed(cells, codes[chosen[name]])
        return cells

    while True:
        cells = cells_of(divided)
        explained, count = between(cells, centred)
        best, best_rate = None, 0.0
        for name, offered in offers.items():
            others = cells_of(divided, but=name) if name in divided else cells
            for levels in offered:
                if name in divided and levels.count <= divided[name].count:
                    continue
                now_explained, now = between(others * (levels.count + 1) + codes[levels], centred)
                if count < now <= most_cells:
                    gain = now_explained - explained - _PENALTY * variance * (now - count)
                    if (rate := gain / log(now / count)) > best_rate:
                        best, best_rate = {name: levels}, rate
        if not best:
            return divided
        divided |= best


def _crossed(one: Codes, other: Codes) -> Codes:
    """A code, from 0 with no gaps, for each combination that occurs."""
    both = one * (other.max() + 1) + other
    return (np.cumsum(np.bincount(both) > 0) - 1)[both]


def _wilson(hits: Codes, tries: Codes) -> tuple[Floats, Floats]:
    middle = (hits + _Z**2 / 2) / (tries + _Z**2)
    half = _Z * np.sqrt(hits * (tries - hits) / tries + _Z**2 / 4) / (tries + _Z**2)
    return np.clip(middle - half, 0, hits / tries), np.clip(middle + half, hits / tries, 1)
