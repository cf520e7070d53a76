"""How rare a z is: by theory, and by what earlier designs did."""

import numpy as np
from scipy.special import stdtr

from eraca_dash.arrays import Floats, Indices
from eraca_dash.surprise.expectation import Expectation


def rarity(trend: Expectation) -> Floats:
    """The larger of the t probability and the share of earlier designs that reached as far."""
    scored = np.flatnonzero(np.isfinite(trend.z))
    size, codes = trend.reach[scored], trend.timeline.codes[scored]
    in_period = np.bincount(codes)
    earlier = (np.cumsum(in_period) - in_period)[codes]
    share = earlier_at_least(size, codes) / np.maximum(earlier, 1)
    result = np.full(len(trend.z), np.nan)
    result[scored] = np.maximum(t_probability(size, trend.freedom[scored]), share)
    return result


def t_probability(reach: Floats, freedom: Floats) -> Floats:
    """Two-sided. It is 1 for a design that trails a frontier, whose reach is below zero."""
    return np.asarray(2 * stdtr(freedom, -np.maximum(reach, 0)))


def earlier_at_least(size: Floats, codes: Indices) -> Indices:
    """For each design, how many with a lower code have a size at least as large.

    The designs are lined up largest first, then split by each bit of their code from the top. A
    design in the later half of its block counts those of the earlier half that stand before it.
    """
    # Sizes that differ only by rounding tie, and the earlier of a tie stands first.
    size = size.round(10)
    order = np.argsort(-size)
    ranks = np.cumsum(np.diff(size[order], prepend=np.inf) != 0)
    order = order[np.argsort(ranks * (codes.max(initial=0) + 1) + codes[order], kind="stable")]
    code, counts = codes[order].astype(np.int32), np.zeros(len(size), np.int32)
    for bit in reversed(range(int(codes.max(initial=0)).bit_length())):
        later = (code & (1 << bit)) > 0
        passed = np.cumsum(~later, dtype=np.int32) - ~later
        opens_block = np.diff(code >> (bit + 1), prepend=-1) != 0
        counts += later * (passed - np.maximum.accumulate(passed * opens_block))
        halves = np.argsort(later, kind="stable")
        order, code, counts = order.take(halves), code.take(halves), counts.take(halves)
    result = np.empty(len(size), np.intp)
    result[order] = counts
    return result
