"""Changing a study's artifacts: adding, replacing and excluding them."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.study.artifact_rows import Row, to_rows
from eraca_dash.study.database import put_setting
from eraca_dash.study.roles import natural_key
from eraca_dash.study.study import Study

_ID_LENGTH = 14


@dataclass(frozen=True)
class Added:
    """The ids of the new artifacts, and how many rows the study already had."""

    ids: list[str]
    already_there: int


def append_artifacts(study: Study, frame: pd.DataFrame) -> Added:
    """Add the rows that the study lacks. Rows with no `order` follow the person's last, by time."""
    with study.write() as db:
        return insert_artifacts(db, frame)


def insert_artifacts(db: sqlite3.Connection, frame: pd.DataFrame) -> Added:
    """`append_artifacts`, inside the caller's transaction."""
    rows = to_rows(db, frame)
    people = enrol(db, (row.participant for row in rows))
    ids = [row.fingerprint[:_ID_LENGTH] for row in rows if _insert(db, row, people)]
    _number(db)
    return Added(ids, len(rows) - len(ids))


def replace_artifacts(db: sqlite3.Connection, frame: pd.DataFrame) -> None:
    """Make these the study's artifacts.

    One that takes the place of an old one (the same participant, condition and order) takes its
    id too, so that correcting a file keeps its notes, exclusions and links.
    """
    places = """SELECT id, participant_id, condition, "order",
        row_number() OVER (PARTITION BY participant_id, condition, "order" ORDER BY rowid) AS tie
        FROM artifacts"""
    db.execute(f"CREATE TEMP TABLE old AS {places}")
    db.execute("CREATE TEMP TABLE old_exclusions AS SELECT * FROM exclusions")
    db.execute("DELETE FROM artifacts")
    put_setting(db, "artifact_metrics", [])
    put_setting(db, "time_kind", None)
    insert_artifacts(db, frame)
    db.execute(f"CREATE TEMP TABLE new AS {places}")
    db.execute(
        """UPDATE artifacts SET id = moved.old_id FROM (
            SELECT old.id AS old_id, new.id AS new_id
            FROM old JOIN new USING (participant_id, condition, "order", tie)
            WHERE old.id NOT IN (SELECT id FROM new) AND new.id NOT IN (SELECT id FROM old)
        ) AS moved WHERE artifacts.id = moved.new_id"""
    )
    db.execute(
        "INSERT INTO exclusions SELECT * FROM old_exclusions "
        "WHERE artifact_id IN (SELECT id FROM artifacts)"
    )


def enrol(db: sqlite3.Connection, names: Iterable[str]) -> dict[str, int]:
    """Give each new participant an id, and return everyone's."""
    known = dict(db.execute("SELECT name, id FROM participants"))
    for name in sorted(set(names) - set(known), key=lambda name: (natural_key(name), name)):
        known[name] = db.execute("INSERT INTO participants (name) VALUES (?)", (name,)).lastrowid
    return known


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


def _insert(db: sqlite3.Connection, row: Row, people: dict[str, int]) -> bool:
    fingerprint, participant, condition, order, *rest = row
    known = (fingerprint[:_ID_LENGTH], people[participant], condition)
    done = db.execute(
        "INSERT INTO artifacts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, 0) "
        "ON CONFLICT DO NOTHING",
        (*known, order, order is not None, *rest),
    )
    return bool(done.rowcount)


def _number(db: sqlite3.Connection) -> None:
    """Give an order to new rows that came with none."""
    # Where no file ever gave an order and all rows have times, an earlier session that is added
    # late takes its true place. Otherwise new rows follow the person's last.
    db.execute(
        """WITH series AS (
            SELECT participant_id, condition, coalesce(max("order"), 0) AS last,
                max(order_given) = 0 AND count(time) = count(*) AS by_time
            FROM artifacts GROUP BY participant_id, condition HAVING count("order") < count(*)
        ), numbered AS (
            SELECT id, iif(by_time, 0, last) + row_number() OVER (
                PARTITION BY participant_id, condition ORDER BY time NULLS LAST, artifacts.rowid
            ) AS place
            FROM artifacts JOIN series USING (participant_id, condition)
            WHERE by_time OR "order" IS NULL
        )
        UPDATE artifacts SET "order" = place FROM numbered WHERE artifacts.id = numbered.id"""
    )
