"""Deleting all that a study holds of one participant."""

import shutil
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from eraca_dash.errors import EracaError
from eraca_dash.study import import_reports
from eraca_dash.study.artifact_rows import stored_rows
from eraca_dash.study.components import project_artifacts
from eraca_dash.study.database import get_setting
from eraca_dash.study.drafts import IS_ARTIFACT
from eraca_dash.study.files import delete_unused_files, files_of_artifacts
from eraca_dash.study.names import mentions
from eraca_dash.study.overlaps import are_telling
from eraca_dash.study.own_makers import names_if_read_afresh
from eraca_dash.study.participants import file_marks, keep_out, without_trace_of
from eraca_dash.study.settings import ARTIFACT_METRICS, Setting
from eraca_dash.study.sources import forget_unused_origins, store_origin, stored_origins
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import checkpoint_folder
from eraca_dash.study.views import NamingFields, forget_in_views


@dataclass(frozen=True)
class Holdings:
    artifacts: int
    files: int
    notes: int
    links: int
    mentions: tuple[str, ...]  # Where text that stays may name the person.
    answers: int = 0


def holdings(study: Study, participant: str) -> Holdings:
    """What a withdrawal would delete."""
    with study.read() as db:
        return _holdings(db, study, _person(db, study, participant), participant)


def delete_participant(study: Study, participant: str, naming: NamingFields) -> Holdings:
    """Delete the person for good. SQLite overwrites the space that their rows took."""
    with study.write() as db:
        person = _person(db, study, participant)
        held = _holdings(db, study, person, participant)
        files = files_of_artifacts(db, study.folder, person)
        metrics = len(get_setting(db, ARTIFACT_METRICS))
        rows = stored_rows(db, stored_origins(db), metrics, "participant_id = ?", person)
        names = [participant, *names_if_read_afresh(db, person)]
        # Artifacts, exclusions, answers, notes, the log and links all cascade from this row.
        db.execute("DELETE FROM participants WHERE id = ?", (person,))
        forget_unused_origins(db)
        staying = stored_origins(db)
        for shared in staying.keys() & {row.origin.id for row in rows if row.origin}:
            store_origin(db, without_trace_of([participant], staying[shared]), shared)
        # A few ratings could be guessed from their hash, or be given again by someone else.
        own = file_marks([row for row in rows if row.origin and row.origin.id not in staying])
        for name in (*names, *(mark for mark in own if are_telling(own[mark]))):
            keep_out(db, name)
        import_reports.forget_participant(db, person)
        forget_in_views(db, participant, {row.id for row in rows}, naming)
        project_artifacts(db, fit_again=True)
        # Before the commit: if this is cut short, the person is still there to withdraw again.
        delete_unused_files(db, study.folder, files)
        shutil.rmtree(checkpoint_folder(study.folder), ignore_errors=True)
    return held


def _person(db: sqlite3.Connection, study: Study, participant: str) -> int:
    found = db.execute("SELECT id FROM participants WHERE name = ?", (participant,)).fetchone()
    if not found:
        raise EracaError(
            f"The study {study.name} has no participant {participant!r}. `eraca info` lists them."
        )
    return int(found[0])


def _holdings(db: sqlite3.Connection, study: Study, person: int, name: str) -> Holdings:
    def count(table: str, where: str = "1") -> int:
        query = f"SELECT count(*) FROM {table} WHERE participant_id = ? AND {where}"
        return int(db.execute(query, (person,)).fetchone()[0])

    return Holdings(
        count("artifacts", f"id {IS_ARTIFACT}"),
        len(files_of_artifacts(db, study.folder, person)),
        count("notes", "trim(text) != ''"),
        count("links"),
        tuple(f"{place}: “{text}”" for place, text in _prose(db, person) if mentions(name, text)),
        count("answers"),
    )


def _prose(db: sqlite3.Connection, person: int) -> Iterator[tuple[str, str]]:
    """What researchers wrote that a withdrawal leaves, and where each piece is."""
    for name, caption in db.execute("SELECT name, caption FROM views").fetchall():
        yield "The name of a saved view", name
        yield f"The caption of the saved view “{name}”", caption
    yield from db.execute(
        """SELECT 'A note on ' || name, text FROM notes
        JOIN participants p ON p.id = participant_id WHERE p.id != ?1
        UNION ALL SELECT 'The reason for an exclusion of ' || name, reason FROM exclusions e
        LEFT JOIN artifacts a ON a.id = artifact_id
        JOIN participants p ON p.id = coalesce(e.participant_id, a.participant_id) WHERE p.id != ?1
        UNION ALL SELECT 'The definition of ' || name, definition FROM metrics""",
        (person,),
    )
    for prompt in get_setting(db, Setting[dict[str, list[str]]]("debrief", {})).get("prompts", ()):
        yield "A prompt of the debrief", prompt
