"""Artifacts made ready for the measures: standardised, and in each person's order."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.arrays import Floats, Indices
from eraca_dash.findings.reference import Reference


@dataclass(frozen=True)
class Series:
    """One participant's artifacts in one condition, as rows of the artifacts' table.

    Of `everything`, `rows` have a pool to be judged against (or the study has no backdrop), and
    `complete` have every metric too.
    """

    participant: str
    condition: str
    everything: Indices
    rows: Indices
    complete: Indices


@dataclass(frozen=True)
class OrderedArtifacts:
    """Everything that participants made. Each array has a row for each artifact."""

    series: list[Series]
    order: Floats
    pools: NDArray[np.object_]
    tasks: NDArray[np.object_]
    points: Floats
    references: Mapping[str, Reference]

    def by_task(self, rows: Indices) -> list[Indices]:
        """Work is only ever compared within a task."""
        if not self.has_tasks:
            return [rows]
        tasks = self.tasks[rows]
        return [rows[tasks == task] for task in sorted(set(tasks))]

    @cached_property
    def has_tasks(self) -> bool:
        return len(set(self.tasks)) > 1

    @cached_property
    def centred(self) -> Floats:
        """The points, less their task's mean where no pool of that one task has taken it out."""
        tasks_in = pd.Series(self.tasks).groupby(self.pools).nunique()
        is_done = not self.references or (tasks_in <= 1).all()
        return self.points if is_done else less_task_means(self.points, self.tasks)


def less_task_means(values: Floats, tasks: NDArray[np.object_]) -> Floats:
    """One mean for all: that of the other participants alone would invent styles."""
    return values - pd.DataFrame(values).groupby(tasks).transform("mean").to_numpy()


def digests(values: Floats) -> NDArray[np.uint64]:
    """A hash of each row."""
    hashed = np.zeros(len(values), np.uint64)
    for column in values.T:
        hashed = pd.util.hash_array(hashed ^ pd.util.hash_array(column + 0.0))
    return hashed


def arrange(
    artifacts: pd.DataFrame,
    values: Floats,
    pools: NDArray[np.object_],
    tasks: NDArray[np.object_],
    references: Mapping[str, Reference] | None,
) -> OrderedArtifacts:
    """With no backdrop there are no `references`, and the `values` must be standardised already."""
    points, judged = values, np.ones(len(values), bool)
    if references is not None:
        points, judged = np.full(values.shape, np.nan), ~judged
        for pool, reference in references.items():
            own = pools == pool
            points[own] = reference.standardise(values[own])
            judged |= own
    complete = judged & np.isfinite(points).all(1) & bool(values.shape[1])

    order = artifacts["order"].to_numpy(float)
    # Tied orders fall by a hash of the values: no name, id or place in a file decides a finding.
    shuffle = digests(values if references is not None else values.round(9))
    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, key in enumerate(
        zip(artifacts["participant"].tolist(), artifacts["condition"].tolist(), strict=True)
    ):
        members[key].append(row)
    series = []
    for (participant, condition), listed in members.items():
        rows = np.array(listed)[np.lexsort((shuffle[listed], order[listed]))]
        series.append(
            Series(participant, condition, rows, rows[judged[rows]], rows[complete[rows]])
        )
    return OrderedArtifacts(series, order, pools, tasks, points, references or {})


def ends(order: Floats, size: int) -> tuple[slice, slice]:
    """The first and last `size` places, less any tied in order with a place outside them."""
    first = np.searchsorted(order, order[size], "left")
    last = np.searchsorted(order, order[-size - 1], "right")
    return slice(0, int(first)), slice(int(last), len(order))
