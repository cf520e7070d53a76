"""Artifacts made ready for the measures: standardised, and in each person's order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.backdrop.sampling import Floats, Indices
from eraca_dash.findings.reference import Reference


@dataclass(frozen=True)
class Series:
    """One participant's artifacts in one condition, as rows of the artifacts' table.

    `rows` have a group to be judged against; `complete` have every metric too.
    """

    participant: str
    condition: str
    made: int
    rows: Indices
    complete: Indices


@dataclass(frozen=True)
class OrderedArtifacts:
    """Everything that participants made. Each array has a row for each artifact."""

    series: list[Series]
    order: Floats
    groups: NDArray[np.object_]
    points: Floats
    references: Mapping[str, Reference]


def arrange(
    artifacts: pd.DataFrame,
    metrics: Sequence[str],
    groups: NDArray[np.object_],
    references: Mapping[str, Reference],
) -> OrderedArtifacts:
    values = artifacts[list(metrics)].to_numpy(float)
    points = np.full(values.shape, np.nan)
    judged = np.zeros(len(values), bool)
    for group, reference in references.items():
        own = groups == group
        points[own] = reference.standardise(values[own])
        judged |= own
    complete = judged & np.isfinite(points).all(1) & bool(metrics)

    order = artifacts["order"].to_numpy(float)
    # Tied orders fall by a hash of the values: no name, id or place in a file decides a finding.
    shuffle = np.zeros(len(values), np.uint64)
    for column in values.T:
        shuffle = pd.util.hash_array(shuffle ^ pd.util.hash_array(column + 0.0))
    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, key in enumerate(
        zip(artifacts["participant"].tolist(), artifacts["condition"].tolist(), strict=True)
    ):
        members[key].append(row)
    series = []
    for (participant, condition), listed in members.items():
        rows = np.array(listed)[np.lexsort((shuffle[listed], order[listed]))]
        series.append(
            Series(participant, condition, len(rows), rows[judged[rows]], rows[complete[rows]])
        )
    return OrderedArtifacts(series, order, groups, points, references)


def ends(order: Floats, size: int) -> tuple[slice, slice]:
    """The first and last `size` places, less any tied in order with a place outside them."""
    first = np.searchsorted(order, order[size], "left")
    last = np.searchsorted(order, order[-size - 1], "right")
    return slice(0, int(first)), slice(int(last), len(order))
