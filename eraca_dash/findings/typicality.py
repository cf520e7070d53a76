"""Each artifact's typicality: how dense the backdrop is where it lies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.pools import pools_of
from eraca_dash.backdrop.sampling import SEED, varying
from eraca_dash.findings.reference import (
    FEWEST_ROWS,
    Reference,
    groups_of,
    pools_for,
    references,
    tasks_of,
)
from eraca_dash.findings.results import ArtifactRow, Findings
from eraca_dash.findings.series import OrderedArtifacts, arrange
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import TASK

RARE = 0.05
_BATCH = 2000
_QUICK_PROBES = 1000  # Good to about 3 points, which will do for a prompt in an interview.


def rarest(
    backdrop: Backdrop, artifacts: pd.DataFrame, metrics: Sequence[str], tie_break: Floats
) -> tuple[int, Callable[[], float]] | None:
    """The place of the least typical artifact, and a function that gives its typicality.

    Finding it is quick, since within a pool no percentile is needed. It is None if none has all the
    metrics and rows of its group and task. Metrics that do not vary in the backdrop are ignored.
    """
    metrics = varying(backdrop, metrics)
    has_tasks = TASK in backdrop.labels and TASK in artifacts and artifacts[TASK].notna().any()
    label = TASK if has_tasks else None
    pools, tasks = pools_of(backdrop, label), tasks_of(artifacts, label)
    own = pools_for(pools, groups_of(backdrop, artifacts), tasks)
    values = artifacts[metrics].to_numpy(float)
    made = references(pools, metrics, own, SEED)
    quick = {pool: replace(each, probes=_QUICK_PROBES) for pool, each in made.items()}
    work = arrange(artifacts, values, own, tasks, quick)
    found = []
    for pool, reference in usable(quick).items():
        if len(rows := np.flatnonzero(np.isfinite(work.points).all(1) & (own == pool))):
            sparse = reference.sparseness(work.points[rows])
            tied = rows[np.isclose(sparse, sparse.max(), 1e-9, 1e-12)]
            at = int(tied[tie_break[tied].argmax()])
            found.append((at, cache(partial(_typicality, reference, work.points[at]))))
    if len(found) > 1:
        return min(found, key=lambda each: (each[1](), -tie_break[each[0]]))
    return found[0] if found else None


def _typicality(reference: Reference, point: Floats) -> float:
    return float(reference.percentiles(point[None])[0])


def rank_artifacts(work: OrderedArtifacts, progress: Progress = quiet) -> Floats:
    ranked = np.full(len(work.points), np.nan)
    complete = np.isfinite(work.points).all(1)
    done = 0
    for pool, reference in usable(work.references).items():
        rows = np.flatnonzero(complete & (work.pools == pool))
        for start in range(0, len(rows), _BATCH):
            progress(done / len(ranked), "Ranking the artifacts")
            batch = rows[start : start + _BATCH]
            ranked[batch] = reference.percentiles(work.points[batch])
            done += len(batch)
    return ranked


def usable(given: Mapping[str, Reference]) -> dict[str, Reference]:
    return {
        pool: each
        for pool, each in given.items()
        if len(each.points) >= FEWEST_ROWS and each.points.size
    }


def rare_artifacts(findings: Findings) -> list[ArtifactRow]:
    return [
        each
        for each in findings["artifacts"]
        if each["percentile"] is not None and each["percentile"] < RARE
    ]
