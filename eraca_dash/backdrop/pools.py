"""A backdrop divided into pools: the rows of one group on one task."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eraca_dash.arrays import Indices, Mask
from eraca_dash.backdrop.sampling import WHOLE, sample_parts, shuffled
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import TASK


@dataclass(frozen=True)
class Pool:
    group: str
    task: str
    rows: int


@dataclass(frozen=True)
class Pools:
    """`codes` holds each row's place in `named`. It is empty where the backdrop is not divided."""

    backdrop: Backdrop
    named: dict[str, Pool]
    codes: NDArray[np.int32]
    by_task: bool

    @property
    def divided(self) -> bool:
        return bool(len(self.codes))

    def sample(self, size: int, seed: int) -> dict[str, Indices]:
        if not self.divided:
            return {WHOLE: shuffled(self.backdrop.rows, size, seed)}
        sizes = {name: pool.rows for name, pool in self.named.items()}
        return sample_parts(sizes, self.codes, size, seed)


def in_tasks(backdrop: Backdrop, tasks: Collection[str]) -> Mask:
    """Which rows were generated for any of these tasks."""
    column = backdrop.label(TASK)
    return np.asarray(pc.is_in(column, pa.array(list(tasks), column.type)).to_numpy(), bool)


def pool_name(group: str, task: str) -> str:
    return " · ".join(filter(None, (group, task)))


def pools_of(backdrop: Backdrop, task_label: str | None = None) -> Pools:
    """By group, and by task too if the backdrop has the label that names it."""
    groups = backdrop.groups or {WHOLE: backdrop.rows}
    if task_label is None or task_label not in backdrop.labels:
        named = {name: Pool(name, "", rows) for name, rows in groups.items()}
        return Pools(backdrop, named, backdrop.group_codes, by_task=False)
    column = backdrop.label(task_label).fill_null("")
    tasks = sorted(column.unique().to_pylist())
    codes = pc.index_in(column, pa.array(tasks, column.type)).to_numpy()
    if backdrop.groups:
        codes = backdrop.group_codes * len(tasks) + codes
    sizes = np.bincount(codes, minlength=len(groups) * len(tasks))
    named = {
        pool_name(group, task): Pool(group, task, rows)
        for (group, task), rows in zip(product(groups, tasks), sizes.tolist(), strict=True)
        if rows
    }
    return Pools(backdrop, named, (np.cumsum(sizes > 0, dtype=np.int32) - 1)[codes], by_task=True)
