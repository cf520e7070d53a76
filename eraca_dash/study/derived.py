"""Metrics that eraca works out from a row's content, and that no file of the user's holds.

They take no part in telling whether a row is already in the study.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from eraca_dash.study import artifact_rows
from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.metrics import Metric
from eraca_dash.study.settings import ARTIFACT_METRICS, Setting
from eraca_dash.study.study import Study


class Derived(TypedDict):
    # As eraca worded them, which tells whether a researcher has reworded them since.
    title: str
    definition: str
    pooled: bool  # It depends on everyone's artifacts, so no debrief may show it.


DERIVED = Setting[dict[str, Derived]]("derived_metrics", {})


def personal_metrics(study: Study) -> dict[str, Metric]:
    """The metrics that a debrief may show, since nobody else's work has a part in them."""
    pooled = {name for name, derived in study.setting(DERIVED).items() if derived["pooled"]}
    return {name: metric for name, metric in study.metrics.items() if name not in pooled}


def describe_derived(
    db: sqlite3.Connection, metrics: Iterable[Metric], pooled: Collection[str] = ()
) -> None:
    """Record them. A title or definition that a researcher wrote stays."""
    derived = get_setting(db, DERIVED)
    for metric in metrics:
        former = derived.get(metric.name)
        db.execute(
            "INSERT INTO metrics VALUES (?1, ?2, ?3, ?4, 1) ON CONFLICT DO UPDATE SET "
            "title = iif(title = coalesce(?5, title), ?2, title), computed = 1, "
            "definition = iif(definition = coalesce(?6, definition), ?3, definition)",
            (
                *(metric.name, metric.title, metric.definition, metric.hidden),
                *((former["title"], former["definition"]) if former else (None, None)),
            ),
        )
        derived[metric.name] = Derived(
            title=metric.title, definition=metric.definition, pooled=metric.name in pooled
        )
    put_setting(db, DERIVED, derived)


def forget_derived(db: sqlite3.Connection, names: Collection[str]) -> None:
    """Forget what these were. Their values are the caller's to remove."""
    derived = get_setting(db, DERIVED)
    if gone := derived.keys() & set(names):
        db.executemany("DELETE FROM metrics WHERE name = ?", [(name,) for name in gone])
        put_setting(db, DERIVED, {name: derived[name] for name in derived if name not in gone})


def remove_derived(db: sqlite3.Connection, names: Collection[str]) -> None:
    """Forget them, and take them from every artifact."""
    if names:
        write_values(db, pd.DataFrame(index=artifact_rows.stored_ids(db)), drop=names)
        forget_derived(db, names)


def read_values(db: sqlite3.Connection, ids: Iterable[str]) -> pd.DataFrame:
    """These artifacts' metrics, indexed by id."""
    records = db.execute(
        "SELECT id, metrics FROM artifacts WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(ids)),),
    ).fetchall()
    values = artifact_rows.unpack([blob for _, blob in records], get_setting(db, ARTIFACT_METRICS))
    return values.set_axis([key for key, _ in records])


def write_values(db: sqlite3.Connection, values: pd.DataFrame, drop: Collection[str] = ()) -> None:
    """Set some metrics of the artifacts in the index. With `drop`, that must be all of them."""
    stored = read_values(db, values.index)
    names = [name for name in dict.fromkeys([*stored, *values]) if name not in drop]
    stored = stored.reindex(columns=names)
    stored[list(values)] = values.reindex(stored.index)
    replace_values(db, stored)


def replace_values(db: sqlite3.Connection, values: pd.DataFrame) -> None:
    """Its columns become the study's artifact metrics, in their order."""
    put_setting(db, ARTIFACT_METRICS, list(values))
    packed = zip(artifact_rows.pack(values), values.index, strict=True)
    db.executemany("UPDATE artifacts SET metrics = ? WHERE id = ?", packed)


def blank(rows: Sequence[Row], metrics: Sequence[str], derived: Collection[str]) -> None:
    """Leave in each row only the values that its file gave."""
    if names := [name for name in metrics if name in derived]:
        values = artifact_rows.unpack([row.metrics for row in rows], metrics)
        values[names] = np.nan
        for row, packed in zip(rows, artifact_rows.pack(values), strict=True):
            row.metrics = packed
