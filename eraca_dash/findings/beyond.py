"""Artifacts that lie beyond the backdrop's range, and those that repeat one of its rows."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.backdrop.pools import Pools
from eraca_dash.backdrop.sampling import ROUNDING, chunks, out_of_range
from eraca_dash.findings.cells import ranges
from eraca_dash.findings.reference import Reference
from eraca_dash.findings.series import OrderedArtifacts, digests
from eraca_dash.study.columns import Backdrop

_FARTHEST = 1e6  # ranges: JSON has no infinity


def beyond_range(
    pools: Pools,
    artifacts: pd.DataFrame,
    work: OrderedArtifacts,
    metrics: Sequence[str],
    space: Sequence[str],
) -> tuple[list[list[str]], Floats]:
    """For each artifact, the metrics on which it lies outside its pool's range, and how far.

    That is the largest overshoot, as a share of the range. An artifact that has no pool is held to
    the whole backdrop's range.
    """
    place = pd.Index(list(pools.named)).get_indexer(pd.Index(work.pools))
    suspect = _outside_the_samples(work) if pools.divided else np.zeros(len(space), bool)
    outside: list[list[str]] = [[] for _ in range(len(artifacts))]
    overshoot = np.zeros(len(artifacts))
    for name in metrics:
        values = artifacts[name].to_numpy(float)
        out = out_of_range(pools.backdrop, name, values)
        stats = pools.backdrop.stats.get(name)
        low, high = np.array([stats.min, stats.max] if stats else [None, None], float)
        if name in space and suspect[space.index(name)]:
            least, most = (end[0][place] for end in ranges(pools, [name]))
            low, high = np.where(place >= 0, least, low), np.where(place >= 0, most, high)
            slack = ROUNDING * (high - low)
            out |= (values < low - slack) | (values > high + slack)
        with np.errstate(all="ignore"):  # a range may have no width
            by = np.maximum(low - values, values - high) / (high - low)
        overshoot[out] = np.maximum(overshoot, np.fmin(by, _FARTHEST))[out]
        for row in np.flatnonzero(out):
            outside[row].append(name)
    return outside, overshoot


def _outside_the_samples(work: OrderedArtifacts) -> Mask:
    """The metrics that are worth a pass over every row."""
    suspect = np.zeros(work.points.shape[1], bool)
    for pool, reference in work.references.items():
        own, rows = work.points[work.pools == pool], reference.points
        suspect |= (own < rows.min(0, initial=np.inf)).any(0)
        suspect |= (own > rows.max(0, initial=-np.inf)).any(0)
    return suspect


def beyond_by_chance(pools: Pools, references: Mapping[str, Reference]) -> dict[str, float]:
    """The share of each pool's rows that, held out, would lie beyond the range of the rest.

    Those are the rows that alone hold an end of some metric. Their number hardly grows with the
    pool, so a large pool's is counted in its sample.
    """
    shares = {}
    for name, reference in references.items():
        rows = reference.points
        ends = np.hstack(
            [rows == rows.min(0, initial=np.inf), rows == rows.max(0, initial=-np.inf)]
        )
        shares[name] = int(ends[:, ends.sum(0) == 1].any(1).sum()) / pools.named[name].rows
    return shares


def copies_in(backdrop: Backdrop, artifacts: pd.DataFrame, metrics: Sequence[str]) -> Indices:
    """How many backdrop rows each artifact equals in all the metrics.

    Its text is not compared, since a deposit without content must give the same findings.
    """
    if not metrics or artifacts.empty:
        return np.zeros(len(artifacts), np.intp)
    distinct, place = np.unique(
        digests(artifacts[list(metrics)].to_numpy(float)), return_inverse=True
    )
    counts = np.zeros(len(distinct), np.intp)
    for _, matched in rows_that_repeat(backdrop, artifacts, metrics):
        counts += np.bincount(place[matched], minlength=len(distinct))
    return counts[place]


def rows_that_repeat(
    backdrop: Backdrop, artifacts: pd.DataFrame, metrics: Sequence[str]
) -> Iterator[tuple[Indices, Indices]]:
    """A chunk at a time, backdrop rows and the first artifact that each equals in the metrics."""
    own = digests(artifacts[list(metrics)].to_numpy(float))
    distinct, first_with = np.unique(own, return_index=True)
    first = artifacts[metrics[0]].dropna().unique()
    for chunk in chunks(backdrop.rows):
        rows = np.flatnonzero(pd.Series(backdrop.column(metrics[0])[chunk], copy=False).isin(first))
        values = np.array([backdrop.column(name)[chunk][rows] for name in metrics])
        matched = pd.Index(distinct).get_indexer(pd.Index(digests(values.T)))
        yield chunk.start + rows[matched >= 0], first_with[matched[matched >= 0]]
