"""What an artifact is judged against: a sample of its own group's rows on its own task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.pools import Pools, pool_name
from eraca_dash.backdrop.sampling import WHOLE, standardised, values_at
from eraca_dash.study.column_stats import unit_for
from eraca_dash.study.columns import Backdrop

if TYPE_CHECKING:
    from scipy.spatial import KDTree

FEWEST_ROWS = 20  # with fewer, no row can lie in the rarest 5%
PROBES = 4000

_TREE_METRICS = 3  # with more, a k-d tree is slower than measuring every distance
_WORTH_A_TREE = 50  # points to measure from
_TREE_ROWS, _DENSE_ROWS = 100_000, 20_000
_BLOCK = 1 << 18  # distances at a time: they stay in the processor's cache


@dataclass
class Reference:
    """Complete rows of one pool, standardised and in random order."""

    points: Floats
    mean: Floats
    scale: Floats
    probes: int = PROBES  # How many of the rows an artifact is ranked among.

    @classmethod
    def of(cls, values: Floats, mean: Floats, scale: Floats) -> "Reference":
        points = (values[np.isfinite(values).all(1)] - mean) / scale
        return cls(np.ascontiguousarray(points), mean, scale)

    @property
    def k(self) -> int:
        return round(len(self.points) ** 0.5)

    def standardise(self, values: Floats) -> Floats:
        return standardised(values, self.mean, self.scale)

    def percentiles(self, points: Floats) -> Floats:
        """For each point, the share of rows that lie in sparser places. Ties count half."""
        return 1 - mid_rank(self.probed, self.sparseness(points))

    @cached_property
    def probed(self) -> Floats:
        """How sparse it is around each of a sample of the rows, sorted."""
        return np.sort(self.sparseness(self.points[: self.probes]))

    def sparseness(self, points: Floats) -> Floats:
        """The squared distance to the k-th nearest row.

        One row on the very spot does not count, so a row and its copy are judged alike.
        """
        k = self.k
        if self.points.shape[1] <= _TREE_METRICS and len(points) > _WORTH_A_TREE:
            spots, spot = np.unique(points, axis=0, return_inverse=True)
            distances, _ = self._tree.query(spots, [1, k, k + 1], workers=-1)
            nearest, kth, after = distances[spot].T ** 2
        else:
            nearest, kth, after = self._measure_all(points, k)
        return np.where(nearest < 1e-12, after, kth)

    @cached_property
    def _tree(self) -> "KDTree":
        from scipy.spatial import KDTree

        # A tree cannot split copies of one row, and only k + 1 of them can ever matter.
        copy = pd.DataFrame(self.points).groupby(list(range(self.points.shape[1]))).cumcount()
        return KDTree(self.points[copy.to_numpy() <= self.k], balanced_tree=False)

    def _measure_all(self, points: Floats, k: int) -> Floats:
        # |p − r|² = |p|² + (p, 1) · (−2r, |r|²): one matrix product gives a block's distances.
        rows = np.vstack([-2 * self.points.T, (self.points**2).sum(1)])
        padded = np.column_stack([points, np.ones(len(points))])
        found = np.empty((3, len(points)))
        step = max(_BLOCK // len(self.points), points.shape[1])
        for start in range(0, len(points), step):
            block = padded[start : start + step] @ rows
            block.partition(k, axis=1)
            found[:, start : start + step] = block[:, :k].min(1), block[:, :k].max(1), block[:, k]
        return np.maximum(found + (points**2).sum(1), 0)


def mid_rank(ordered: Floats, values: Floats) -> Floats:
    """The share of `ordered` below each value. Those equal but for rounding count half."""
    slack = 1e-9 * np.abs(values) + 1e-12
    below = np.searchsorted(ordered, values - slack) + np.searchsorted(ordered, values + slack)
    return below / (2 * len(ordered))


def whole_scale(backdrop: Backdrop, metrics: Sequence[str]) -> tuple[Floats, Floats]:
    """Each metric's mean and standard deviation, without far values."""
    bodies = [backdrop.body(name) for name in metrics]
    return np.array([it.mean for it in bodies], float), np.array([it.std for it in bodies], float)


def groups_of(
    backdrop: Backdrop, artifacts: pd.DataFrame, against: str | None = None
) -> NDArray[np.object_]:
    """The group that each artifact is judged against: its own, else `against`, else None."""
    if not backdrop.groups:
        return np.full(len(artifacts), WHOLE, object)
    unnamed = next(iter(backdrop.groups)) if len(backdrop.groups) == 1 else against
    named = artifacts["group"].fillna("").tolist()
    groups = [name if name in backdrop.groups else against if name else unnamed for name in named]
    return np.array(groups, object)


def tasks_of(artifacts: pd.DataFrame, label: str | None) -> NDArray[np.object_]:
    """Each artifact's task, which is "" where it has none."""
    if label is None:
        return np.full(len(artifacts), "", object)
    return artifacts[label].fillna("").to_numpy(object)


def pools_for(
    pools: Pools, groups: NDArray[np.object_], tasks: NDArray[np.object_]
) -> NDArray[np.object_]:
    """The pool that each artifact is judged against, or None where the backdrop has none for it."""
    names = (
        None if group is None else pool_name(group, task if pools.by_task else "")
        for group, task in zip(groups, tasks, strict=True)
    )
    return np.array([name if name in pools.named else None for name in names], object)


def vector_references(pools: Pools, used: Iterable[str | None], seed: int) -> dict[str, Reference]:
    """A reference for each pool in use, on whole vectors, which are centred, not scaled."""
    vectors, samples = pools.backdrop.vectors, pools.sample(_DENSE_ROWS, seed)
    assert vectors is not None
    made = {}
    for pool in filter(set(used).__contains__, samples):
        values = vectors[samples[pool]].astype(float)
        values = values[np.isfinite(values).all(1)]
        mean = values.sum(0) / max(len(values), 1)
        made[pool] = Reference.of(values, mean, np.ones(len(mean)))
    return made


def references(
    pools: Pools, metrics: Sequence[str], used: Iterable[str | None], seed: int
) -> dict[str, Reference]:
    """A reference for each of the pools that are used, on metrics that vary in the backdrop."""
    backdrop = pools.backdrop
    samples = pools.sample(_TREE_ROWS if len(metrics) <= _TREE_METRICS else _DENSE_ROWS, seed)
    made = {}
    for pool in filter(set(used).__contains__, samples):
        values = values_at(backdrop, metrics, samples[pool])
        mean, scale = whole_scale(backdrop, metrics)
        if pools.divided:
            # On the whole backdrop's scale, a metric that sets the pools apart would barely count.
            units = np.array([unit_for(each) for each in scale])
            own = pd.DataFrame(values / units)
            mean = own.mean().to_numpy() * units
            scale = np.where(own.max() > own.min(), own.std(ddof=0) * units, scale)
        made[pool] = Reference.of(values, mean, scale)
    return made
