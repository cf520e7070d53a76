"""A questionnaire's answers as they are stored: one number a row."""

import sqlite3
from collections import defaultdict

import pandas as pd

from eraca_dash.study.roles import TASK

KEYS = ["participant", "condition", TASK]
COLUMNS = [*KEYS, "question", "value"]

Place = tuple[int, str, str]
"""A participant's id, a condition and a task."""


def load_answers(db: sqlite3.Connection) -> pd.DataFrame:
    rows = db.execute(
        "SELECT name, condition, task, question, value FROM answers a "
        "JOIN participants p ON p.id = participant_id ORDER BY a.rowid"
    )
    return pd.DataFrame(rows.fetchall(), columns=COLUMNS)


def store_answers(db: sqlite3.Connection, answers: pd.DataFrame) -> None:
    db.executemany(
        "INSERT INTO answers SELECT id, ?2, ?3, ?4, ?5 FROM participants WHERE name = ?1 "
        "ON CONFLICT DO UPDATE SET value = excluded.value",
        answers[COLUMNS].itertuples(index=False),
    )


def delete_answers(db: sqlite3.Connection, question: str) -> int:
    return db.execute("DELETE FROM answers WHERE question = ?", (question,)).rowcount


def places_of(artifacts: pd.DataFrame) -> pd.DataFrame:
    """Each artifact's `KEYS`, with "" where it has no condition or task."""
    return artifacts.reindex(columns=KEYS).astype(object).fillna("")


def about(answers: pd.DataFrame, artifacts: pd.DataFrame) -> pd.DataFrame:
    """The answers that are about any of these artifacts."""
    made = places_of(artifacts).drop_duplicates().itertuples(index=False)
    places = {(who, c, t) for who, condition, task in made for c, t in _wider(condition, task)}
    is_kept = [place in places for place in answers[KEYS].itertuples(index=False, name=None)]
    return answers.loc[is_kept].reset_index(drop=True)


def answered_work(db: sqlite3.Connection) -> dict[str, Place]:
    """Each artifact's place before a correction, for `follow_work`."""
    has_answers = db.execute("SELECT 1 FROM answers").fetchone()
    return _places(db) if has_answers else {}


def follow_work(db: sqlite3.Connection, before: dict[str, Place]) -> None:
    """Where a correction gave all the work that an answer is about one new name, it goes along."""
    if not before:
        return
    now = _places(db)
    targets: dict[Place, set[Place]] = defaultdict(set)
    for artifact in before.keys() & now.keys():
        (person, *old), (new_person, condition, task) = before[artifact], now[artifact]
        for c, t in _wider(*old):
            targets[person, c, t].add((new_person, c and condition, t and task))
    rows = db.execute("SELECT participant_id, condition, task, rowid, question, value FROM answers")
    moving = [
        (row[3], *next(iter(to)), *row[4:])
        for row in rows.fetchall()
        if len(to := targets[row[:3]]) == 1 and row[:3] not in to
    ]
    # All leave before any arrives, since two conditions may have swapped names.
    db.executemany("DELETE FROM answers WHERE rowid = ?", [row[:1] for row in moving])
    db.executemany(
        "INSERT OR IGNORE INTO answers (rowid, participant_id, condition, task, question, value) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        moving,
    )


def _places(db: sqlite3.Connection) -> dict[str, Place]:
    rows = db.execute(
        "SELECT id, participant_id, condition, ifnull(json_extract(labels, ?), '') FROM artifacts",
        (f"$.{TASK}",),
    )
    return {artifact: (person, condition, task) for artifact, person, condition, task in rows}


def _wider(condition: str, task: str) -> set[tuple[str, str]]:
    return {(condition, task), (condition, ""), ("", task), ("", "")}
