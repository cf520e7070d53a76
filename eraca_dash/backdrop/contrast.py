"""Which metrics set some backdrop rows apart from the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.row_sets import RowSet
from eraca_dash.backdrop.sampling import values_at, varying
from eraca_dash.study.columns import Backdrop

_SAMPLE = 2_000
_LEAST_EDGE = 0.06  # over an even chance: the usual bound of a small effect
_FALSE_ALARM = 0.05
_SUMMARIES: dict[str, Callable[[Floats], ArrayLike]] = {
    "median": np.median,
    "mean": np.mean,
    "middle half": lambda values: np.quantile(values, [0.25, 0.75]),
}


@dataclass(frozen=True)
class Contrast:
    metric: str
    how: str  # the rows inside are "higher", "lower", "less spread" or "more spread"
    strength: float  # the chance that a row inside is so against one outside, with ties as half
    summary: str  # what `inside` and `outside` hold: "median", "mean" or "middle half"
    inside: tuple[float, ...]
    outside: tuple[float, ...]


def contrasts(
    backdrop: Backdrop, metrics: Sequence[str], strata: Sequence[tuple[RowSet, RowSet]]
) -> list[Contrast]:
    """The clearest first, without those that are slight or that chance could give.

    Each stratum, such as a task, has its rows inside and its rows outside. Both sides are sampled
    in the same mix of strata, so that a difference between strata does not pass for one.
    """
    strata = [(inside, outside) for inside, outside in strata if inside.count and outside.count]
    names = varying(backdrop, metrics)
    if not (strata and names):
        return []
    inside, outside = (values_at(backdrop, names, rows).T for rows in _matched(strata))
    bound = -NormalDist().inv_cdf(_FALSE_ALARM / 4 / len(names))
    found = filter(
        None, (_contrast(*each, bound) for each in zip(names, inside, outside, strict=True))
    )
    return sorted(found, key=lambda each: -each.strength)


def _matched(strata: Sequence[tuple[RowSet, RowSet]]) -> Iterator[Indices]:
    counts = np.array([(inside.count, outside.count) for inside, outside in strata])
    sizes = np.minimum(np.ceil(_SAMPLE * counts[:, 0] / counts[:, 0].sum()), counts.min(axis=1))
    for side in (0, 1):
        times = max(1, min(_SAMPLE / sizes.sum(), (counts[:, side] / sizes).min()))
        drawn = (
            sets[side].sample(round(size * times)) for sets, size in zip(strata, sizes, strict=True)
        )
        yield np.sort(np.concatenate(list(drawn)))


def _contrast(metric: str, inside: Floats, outside: Floats, bound: float) -> Contrast | None:
    """By Mann and Whitney's test, on the values and on their distances from the middle."""
    inside, outside = inside[~np.isnan(inside)], outside[~np.isnan(outside)]
    if not (len(inside) and len(outside)):
        return None
    # This error ignores ties, and so errs to silence.
    error = np.sqrt((len(inside) + len(outside) + 1) / (12 * len(inside) * len(outside)))
    middle = np.median(np.append(inside, outside))
    higher, farther = _edge(inside, outside), _edge(abs(inside - middle), abs(outside - middle))
    least = max(_LEAST_EDGE, bound * error)
    # Rows that are merely higher also lie at another distance, so spread must be the far clearer.
    if abs(farther) >= max(least, 2 * abs(higher)):
        how, edge, summary = "more spread" if farther > 0 else "less spread", farther, "middle half"
    elif abs(higher) >= least:
        how, edge = "higher" if higher > 0 else "lower", higher
        summary = "mean" if np.median(inside) == np.median(outside) else "median"
    else:
        return None
    own, others = (
        tuple(np.ravel(_SUMMARIES[summary](side)).tolist()) for side in (inside, outside)
    )
    return Contrast(metric, how, 0.5 + abs(edge), summary, own, others)


def _edge(a: Floats, b: Floats) -> float:
    """How much more often than half one of `a` exceeds one of `b`."""
    b = np.sort(b)
    below = np.searchsorted(b, a, "left") + np.searchsorted(b, a, "right")
    return float(below.mean() / 2 / len(b)) - 0.5
