"""Who led when they appeared, and when a value was next reached. Higher is better here."""

import numpy as np

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.timeline import Timeline


def peaks(timeline: Timeline, values: Floats) -> Floats:
    """Each period's highest value, or -inf."""
    return np.fmax(np.fmax.reduceat(values[timeline.in_order], timeline.starts[:-1]), -np.inf)


def leaders(timeline: Timeline, values: Floats, size: int) -> Mask:
    """The designs that fewer than `size` others had beaten by the end of their own period."""
    ordered, starts = values.take(timeline.in_order), timeline.starts.tolist()
    highest = np.fmax.reduceat(ordered, timeline.starts[:-1])
    bars, best, bar = np.full(len(starts), np.inf), np.empty(0), -np.inf
    for code, peak in enumerate(highest.tolist()):
        if peak >= bar:
            arrivals = ordered[starts[code] : starts[code + 1]]
            best = np.concatenate([best, arrivals[arrivals >= bar]])
            best.sort()
            best = best[-size:]
            bars[code] = bar = float(best[0]) if len(best) == size else -np.inf
    return np.asarray(values >= bars.take(timeline.codes))


def first_at_least(heights: Floats, starts: Indices, targets: Floats) -> Indices:
    """For each target, the first index from its start that is as high; else `len(heights)`."""
    leaves = 1 << len(heights).bit_length()
    # A heap in which each node is the higher of its two children. The padding ends every search.
    levels = [np.concatenate([heights, np.full(leaves - len(heights), np.inf)])]
    while len(levels[0]) > 1:
        levels.insert(0, np.maximum(levels[0][::2], levels[0][1::2]))
    tree, nodes = np.concatenate([[np.inf], *levels]), starts + leaves
    while (low := tree[nodes] < targets).any():
        beside = nodes[low] + 1
        nodes[low] = beside // (beside & -beside)
    while (inner := nodes < leaves).any():
        nodes[inner] = 2 * nodes[inner] + (tree[2 * nodes[inner]] < targets[inner])
    return nodes - leaves
