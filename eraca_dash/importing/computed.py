"""Add metrics that were computed from a study's rows to that study."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from eraca_dash.errors import EracaError
from eraca_dash.importing.rewriting import backdrop_rows, rewriting
from eraca_dash.phrases import listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.derived import DERIVED, describe_derived, forget_derived, write_values
from eraca_dash.study.metrics import Metric
from eraca_dash.study.roles import ROLES
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import Vectors

Values = NDArray[np.float64]
"""A row for each row of the study, and a column for each metric."""


def add_metrics(
    study: Study,
    metrics: Sequence[Metric],
    *,
    backdrop: Iterable[Values] | None,
    artifacts: Values,
    vectors: Vectors | None = None,
    drop: Collection[str] = (),
    pooled: Collection[str] = (),
    also: Callable[[sqlite3.Connection], None] | None = None,
    progress: Progress = quiet,
) -> None:
    """Add these metrics, or replace ones that were added so, all at once or not at all.

    `backdrop` yields the backdrop's rows in order, in blocks of any size; None leaves it as it is.
    `artifacts` follows `study.all_rows`. `drop` names earlier computed metrics that go, and
    `pooled` those of the new ones that depend on everyone's artifacts. `also` runs in the same
    transaction, once the study's setting names the new backdrop folder. `vectors` take the place of
    the backdrop's.
    """
    names = [metric.name for metric in metrics]
    if clashing := taken_names(study).intersection(names):
        raise EracaError(f"The study already has a column {listed(sorted(clashing))} of its own.")
    drop = study.setting(DERIVED).keys() & set(drop) - set(names)
    values = pd.DataFrame(artifacts, study.all_rows["id"], names)
    old, batches = study.backdrop, None
    if old and backdrop is not None:
        batches = _with_columns(
            old, names, backdrop, drop, old.vectors if vectors is None else vectors
        )
    with rewriting(study, batches, progress) as db:
        write_values(db, values, drop)
        forget_derived(db, drop)
        describe_derived(db, metrics, pooled)
        if also:
            also(db)


def taken_names(study: Study) -> set[str]:
    """The names that a computed metric cannot have."""
    labels = study.backdrop.labels if study.backdrop else ()
    return {*ROLES, *study.labels, *labels, *study.metrics} - study.setting(DERIVED).keys()


def apart_from(taken: Collection[str], metric: Metric) -> Metric:
    """The metric, under another name and title if a column of the user's has its name."""
    folded = {name.casefold().replace(" ", "_") for name in taken}
    while metric.name.casefold() in folded:
        metric = replace(metric, name=f"{metric.name}_measured", title=f"{metric.title} (measured)")
    return metric


def _with_columns(
    old: Backdrop,
    names: Sequence[str],
    blocks: Iterable[Values],
    drop: Collection[str],
    vectors: Vectors | None,
) -> Iterator[pa.Table]:
    read, start = backdrop_rows(old, vectors, old.labels), 0
    for block in blocks:
        rows = slice(start, start := start + len(block))
        columns = {name: it for name, it in read(rows).items() if name not in drop}
        columns |= dict(zip(names, np.array(block.T, np.float64, order="C"), strict=True))
        yield pa.table(columns)
    if start != old.rows:
        raise ValueError(f"{start} rows of values came for a backdrop of {old.rows}.")
