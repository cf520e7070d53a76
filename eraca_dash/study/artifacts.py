"""Writing a study's artifacts: storing, numbering and excluding them."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.study import artifact_rows
from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.derived import read_values, replace_values
from eraca_dash.study.participants import enrol
from eraca_dash.study.settings import ARTIFACT_METRICS, TIME_KIND
from eraca_dash.study.sources import Incoming, Origin
from eraca_dash.study.study import Study


def add_composed(db: sqlite3.Connection, frame: pd.DataFrame, key: str) -> None:
    """Store the one artifact that a participant has just made here, once for each `key`."""
    if get_setting(db, TIME_KIND) == "number":
        raise EracaError("This study's times are numbers, so it cannot record when this was made.")
    metrics = artifact_rows.metrics_with(db, frame)
    put_setting(db, ARTIFACT_METRICS, metrics)
    put_setting(db, TIME_KIND, "date")
    (row,) = artifact_rows.to_rows(Incoming.from_frame(frame), metrics)
    row.composed = True
    ids = [artifact_rows.keyed_id(row.participant, key)]
    insert_rows(db, ids, [row], enrol(db, [row.participant]), {})
    number_rows(db)


def insert_rows(
    db: sqlite3.Connection,
    ids: Sequence[str],
    rows: Sequence[Row],
    people: Mapping[str, int],
    sources: Mapping[Origin | None, int],
) -> None:
    db.executemany(
        "INSERT INTO artifacts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        (
            (
                *(new_id, people[row.participant], row.condition, row.order),
                *(row.order is not None, row.time, row.group, row.text, row.metrics, row.labels),
                *(sources.get(row.origin), row.row_number, row.composed),
            )
            for new_id, row in zip(ids, rows, strict=True)
        ),
    )


def repack_metrics(db: sqlite3.Connection, *, keep: Sequence[str], reorder: bool) -> None:
    """Drop each metric, but those to `keep`, in which no artifact has a value any more."""
    values = read_values(db, artifact_rows.stored_ids(db))
    names = [name for name in values if name in keep or values[name].notna().any()]
    names = list(dict.fromkeys([*keep, *names])) if reorder else names
    if names != list(values):
        replace_values(db, values[names])


def rename_label(db: sqlite3.Connection, label: str, to: str) -> None:
    """Spelled as an import spells it, so that the rows are known when their file comes again."""

    def renamed(labels: str) -> str:
        cells = {to if name == label else name: it for name, it in json.loads(labels).items()}
        return json.dumps(cells, sort_keys=True)

    rows = db.execute("SELECT labels, id FROM artifacts").fetchall()
    db.executemany(
        "UPDATE artifacts SET labels = ? WHERE id = ?", [(renamed(old), key) for old, key in rows]
    )


def exclude(
    study: Study, *, reason: str, participant: str | None = None, artifact: str | None = None
) -> None:
    """Leave a participant (by name) or an artifact (by id) out of every view and result."""
    if not reason.strip():
        raise EracaError("Give a reason for the exclusion: the methods paragraph reports it.")
    with study.write() as db:
        done = db.execute(
            "INSERT OR REPLACE INTO exclusions (participant_id, artifact_id, reason) "
            "SELECT id, NULL, :reason FROM participants WHERE name = :participant UNION ALL "
            "SELECT NULL, id, :reason FROM artifacts WHERE id = :artifact",
            {"reason": reason.strip(), "participant": participant, "artifact": artifact},
        )
        if not done.rowcount:
            raise EracaError(
                f"The study has no participant or artifact {participant or artifact!r}."
            )


def include(study: Study, *, participant: str | None = None, artifact: str | None = None) -> None:
    """Undo an exclusion."""
    with study.write() as db:
        db.execute(
            "DELETE FROM exclusions WHERE artifact_id = ? "
            "OR participant_id = (SELECT id FROM participants WHERE name = ?)",
            (artifact, participant),
        )


def number_rows(db: sqlite3.Connection, afresh: Collection[tuple[int, str]] = ()) -> None:
    """Give an order to rows that came with none: the new ones, and all in the series `afresh`."""
    db.executemany(
        'UPDATE artifacts SET "order" = NULL '
        "WHERE participant_id = ? AND condition = ? AND NOT order_given",
        afresh,
    )
    # Where no file ever gave an order and all rows have times, an earlier session that is added
    # late takes its true place. Otherwise new rows follow the person's last.
    db.execute(
        """WITH series AS (
            SELECT participant_id, condition, coalesce(max("order"), 0) AS last,
                max(order_given) = 0 AND count(time) = count(*) AS by_time
            FROM artifacts GROUP BY participant_id, condition HAVING count("order") < count(*)
        ), numbered AS (
            SELECT id, iif(by_time, 0, last) + row_number() OVER (
                PARTITION BY participant_id, condition
                ORDER BY time NULLS LAST, source_id, iif(source_id, source_row, 0), artifacts.rowid
            ) AS place
            FROM artifacts JOIN series USING (participant_id, condition)
            WHERE by_time OR "order" IS NULL
        )
        UPDATE artifacts SET "order" = place FROM numbered WHERE artifacts.id = numbered.id"""
    )
