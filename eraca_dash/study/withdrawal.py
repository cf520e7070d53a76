"""Deleting all that a study holds of one participant."""

import sqlite3
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pyarrow.compute as pc

from eraca_dash.errors import EracaError
from eraca_dash.study.database import get_setting
from eraca_dash.study.study import Study

Forget = Callable[[sqlite3.Connection, str], None]
"""Takes a participant's name out of some other part of the study, in the same transaction."""

# An addition stores its pictures just before its rows, so a new unused one may be about to be used.
_SETTLED_SECONDS = 3600


@dataclass(frozen=True)
class Holdings:
    artifacts: int
    images: int
    notes: int
    links: int


def holdings(study: Study, participant: str) -> Holdings:
    """What a withdrawal would delete."""
    with study.read() as db:
        return _holdings(db, _person(db, study, participant))


def delete_participant(study: Study, participant: str, forget: Iterable[Forget] = ()) -> Holdings:
    """Delete the person for good. SQLite overwrites the space that their rows took."""
    with study.write() as db:
        person = _person(db, study, participant)
        held, theirs = _holdings(db, person), _images(db, person)
        for step in forget:
            step(db, participant)
        # Artifacts, exclusions, notes, the log and links all cascade from this row.
        db.execute("DELETE FROM participants WHERE id = ?", (person,))
        # Before the commit: if this is cut short, the person is still there to withdraw again.
        _delete_images(db, study, theirs)
    return held


def _person(db: sqlite3.Connection, study: Study, participant: str) -> int:
    found = db.execute("SELECT id FROM participants WHERE name = ?", (participant,)).fetchone()
    if not found:
        raise EracaError(
            f"The study {study.name} has no participant {participant!r}. `eraca info` lists them."
        )
    return int(found[0])


def _holdings(db: sqlite3.Connection, person: int) -> Holdings:
    def count(table: str, where: str = "1") -> int:
        query = f"SELECT count(*) FROM {table} WHERE participant_id = ? AND {where}"
        return int(db.execute(query, (person,)).fetchone()[0])

    notes = count("notes", "trim(text) != ''")
    return Holdings(count("artifacts"), len(_images(db, person)), notes, count("links"))


def _images(db: sqlite3.Connection, person: int | None = None) -> set[str]:
    """The stored pictures that one person's artifacts use, or anyone's."""
    if get_setting(db, "kind") != "image":
        return set()
    rows = db.execute(
        "SELECT json_extract(labels, '$.image') FROM artifacts "
        "WHERE participant_id = coalesce(?, participant_id)",
        (person,),
    )
    return {name for (name,) in rows if name}


def _delete_images(db: sqlite3.Connection, study: Study, theirs: set[str]) -> None:
    """Pictures are shared by content. One left by a replaced import may be theirs too."""
    if study.kind != "image" or not study.files.is_dir():
        return
    used = _images(db)
    if study.backdrop and "image" in study.backdrop.labels:
        used.update(pc.unique(study.backdrop.label("image")).to_pylist())
    settled = time.time() - _SETTLED_SECONDS
    for file in study.files.iterdir():
        if file.name not in used and (file.name in theirs or file.stat().st_mtime < settled):
            file.unlink(missing_ok=True)
