"""Question 2: are the artifacts typical of the generator, or unusual?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.backdrop.sampling import SEED, Floats, varying
from eraca_dash.findings.inference import Result, known, percentile_test
from eraca_dash.findings.reference import FEWEST_ROWS, Reference, groups_of, references
from eraca_dash.findings.series import OrderedArtifacts, arrange
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop

RARE = 0.05
_BATCH = 2000


def percentiles(backdrop: Backdrop, artifacts: pd.DataFrame, metrics: Sequence[str]) -> Floats:
    """Each artifact's typicality from 0 (rare) to 1, whichever other artifacts are given.

    NaN where it lacks one of the metrics or a group. Metrics that the backdrop lacks, or holds
    constant, are ignored.
    """
    metrics = varying(backdrop, metrics)
    groups = groups_of(backdrop, artifacts)
    work = arrange(artifacts, metrics, groups, references(backdrop, metrics, groups, SEED))
    return rank_artifacts(work)


def rank_artifacts(work: OrderedArtifacts, progress: Progress = quiet) -> Floats:
    ranked = np.full(len(work.points), np.nan)
    complete = np.isfinite(work.points).all(1)
    done = 0
    for group, reference in usable(work.references).items():
        rows = np.flatnonzero(complete & (work.groups == group))
        for start in range(0, len(rows), _BATCH):
            progress(done / len(ranked), "Ranking the artifacts")
            batch = rows[start : start + _BATCH]
            ranked[batch] = reference.percentiles(work.points[batch])
            done += len(batch)
    return ranked


def usable(given: Mapping[str, Reference]) -> dict[str, Reference]:
    return {
        group: each
        for group, each in given.items()
        if len(each.points) >= FEWEST_ROWS and each.points.size
    }


def spread(ranked: Floats) -> Result:
    """The mean, quartiles and number of rare ones among some artifacts' percentiles."""
    values = known(ranked)
    if not len(values):
        return dict.fromkeys(
            ("typicality", "typicality_q1", "typicality_median", "typicality_q3", "rare")
        )
    q1, median, q3 = np.interp([0.25, 0.5, 0.75], np.linspace(0, 1, len(values)), values).tolist()
    return {
        "typicality": float(values.mean()),
        "typicality_q1": q1,
        "typicality_median": median,
        "typicality_q3": q3,
        "rare": int((values < RARE).sum()),
    }


def typicality_test(
    work: OrderedArtifacts, ranked: Floats, means: Sequence[float | None]
) -> Result:
    groups: NDArray[np.object_] = work.groups[np.isfinite(ranked)]
    # Each group's baseline errs on its own, and weighs as much as its share of the artifacts.
    error = sum(
        np.mean(groups == group) ** 2 / len(work.references[group].probed)
        for group in sorted(set(groups))
    )
    overall = spread(ranked)
    return percentile_test(means, 1 / (float(error) or 1)) | {
        "artifacts": len(groups),
        "median": overall["typicality_median"],
        "rare": overall["rare"] or 0,
        "rare_by_chance": RARE * len(groups),
    }
