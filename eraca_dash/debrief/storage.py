"""All that a debrief reads from and writes to a study's database.

Every screen shows the last scene in the log, which is how two screens stay in step.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from eraca_dash.debrief.scenes import Scene
from eraca_dash.errors import EracaError
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.database import get_setting
from eraca_dash.study.drafts import IS_ARTIFACT
from eraca_dash.study.participants import withdrawn_among
from eraca_dash.study.settings import BACKDROP_FOLDER
from eraca_dash.study.study import Study

LONGEST_NOTE = 20_000
# After a pause this long, a screen goes back to the opening.
LAPSE_SECONDS = 3 * 3600
MOST_EVENTS_A_LINK = 20_000


class NoSuchParticipant(EracaError):
    def __init__(self) -> None:
        super().__init__("This participant is no longer in the study.")


class Interviewee(NamedTuple):
    study: Study
    id: int
    name: str


@dataclass(frozen=True)
class Note:
    """`writer` names the page that typed it, and `edit` counts that page's edits."""

    id: str
    time: float
    who: str
    scene: Scene
    text: str
    writer: str
    edit: int


def list_people(study: Study) -> list[tuple[int, str, str, int]]:
    """Each participant's id, key, name and number of artifacts, newest first."""
    with study.read() as db:
        return db.execute(
            "SELECT id, key, name, (SELECT count(*) FROM artifacts "
            f"WHERE participant_id = p.id AND id {IS_ARTIFACT}) "
            "FROM participants p ORDER BY id DESC"
        ).fetchall()


def find_by_key(study: Study, key: str) -> Interviewee | None:
    with study.read() as db:
        found = db.execute("SELECT id, name FROM participants WHERE key = ?", (key,)).fetchone()
    return Interviewee(study, *found) if found else None


def find_by_number(study: Study, number: str, artifact: str) -> Interviewee | None:
    """Format 1's pages queued notes under the numeric id, which a restore can give to another.

    So the id counts only if that person made the note's artifact, or was interviewed about it.
    """
    with study.read() as db:
        found = db.execute(
            """SELECT id, name FROM participants WHERE id = :id AND :artifact IN (
                SELECT id FROM artifacts WHERE participant_id = :id UNION ALL
                SELECT json_extract(scene, '$.artifact') FROM shown WHERE participant_id = :id
                UNION ALL
                SELECT json_extract(scene, '$.artifact') FROM notes WHERE participant_id = :id
            )""",
            {"id": number, "artifact": artifact},
        ).fetchone()
    return Interviewee(study, *found) if found else None


def has_withdrawn(study: Study, name: str, number: str) -> bool:
    """Judged by the name or, with none, by whether that id was given out and then deleted."""
    with study.read() as db:
        if name:
            return bool(withdrawn_among(db, [name]))
        deleted = db.execute(
            "SELECT 1 FROM sqlite_sequence WHERE name = 'participants' "
            "AND CAST(:id AS INTEGER) BETWEEN 1 AND seq "
            "AND NOT EXISTS (SELECT 1 FROM participants WHERE id = :id)",
            {"id": number},
        )
        return bool(deleted.fetchone())


def save_note(study: Study, person: int, note: Note, *, base: str = "") -> bool:
    """Save a note as it now stands; a late or repeated copy changes nothing.

    `base` is the "writer:edit" that the page began from. If another page has written since,
    both texts are kept, as two notes. A note is not emptied over such a change: that gives False.
    """
    if len(note.text) > LONGEST_NOTE:
        raise EracaError(f"A note has at most {LONGEST_NOTE:,} characters. Start another one.")
    with study.write(redraw=False) as db:
        _require_participant(db, person)
        theirs = ""
        while stored := db.execute(
            "SELECT writer, edit, text FROM notes WHERE participant_id = ? AND id = ?",
            (person, note.id),
        ).fetchone():
            writer, edit, theirs = stored
            if writer == note.writer and edit >= note.edit:
                return True
            if writer == note.writer or base == f"{writer}:{edit}":
                break
            note = replace(note, id=f"{note.id}~{note.writer}")
        if not stored and theirs.strip() and not note.text.strip():
            return False
        db.execute(
            "INSERT INTO notes VALUES (:id, :person, :time, :who, :scene, :text, :writer, :edit) "
            "ON CONFLICT DO UPDATE SET text = :text, writer = :writer, edit = :edit",
            vars(note) | {"person": person, "scene": note.scene.to_json()},
        )
    return True


def list_notes(study: Study, person: int) -> list[Note]:
    """Oldest first. A note whose text was deleted is left out."""
    with study.read() as db:
        rows = db.execute(
            "SELECT id, time, who, scene, text, writer, edit FROM notes "
            "WHERE participant_id = ? AND trim(text) != '' ORDER BY time",
            (person,),
        ).fetchall()
    return [
        Note(key, at, who, Scene.from_json(scene), *rest) for key, at, who, scene, *rest in rows
    ]


def logged_lines(
    study: Study, participant: str | None
) -> list[tuple[str, float, str, str, str, str]]:
    """The name, time, event, author, text and scene of each note and each change of a screen."""
    with study.read() as db:
        known = db.execute("SELECT 1 FROM participants WHERE name = ?", (participant,)).fetchone()
        if participant is not None and not known:
            raise EracaError(f"The study {study.name} has no participant {participant!r}.")
        return db.execute(
            """SELECT name, time, event, who, text, scene FROM (
                SELECT participant_id, time, event, who, '' AS text, scene FROM shown UNION ALL
                SELECT participant_id, time, 'note', who, text, scene FROM notes
                WHERE trim(text) != ''
            ) JOIN participants p ON p.id = participant_id
            WHERE name = coalesce(?, name) ORDER BY p.id, time""",
            (participant,),
        ).fetchall()


def current_scene(study: Study, person: int) -> Scene:
    with study.read() as db:
        return _current_scene(db, person)


def record_scene(
    study: Study,
    person: int,
    change: Callable[[Scene], Scene],
    *,
    event: str,
    who: str,
    link_id: int | None = None,
    afresh: bool = False,
) -> Scene:
    """Change the scene and log it. `afresh` starts from the opening, whatever was rehearsed."""
    with study.write(redraw=False) as db:
        _require_participant(db, person)
        if link_id is not None:
            (uses,) = db.execute(
                "SELECT count(*) FROM shown WHERE link_id = ?", (link_id,)
            ).fetchone()
            if uses >= MOST_EVENTS_A_LINK:
                raise EracaError("This link is used up. Please ask the researcher for a new one.")
        before = Scene() if afresh else _current_scene(db, person)
        scene = change(before)
        if scene != before or event != "shown":
            db.execute(
                "INSERT INTO shown VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)",
                (person, time.time(), event, who, link_id, scene.to_json()),
            )
    return scene


def mark_recording(
    study: Study, person: int, scene: Scene, *, mark: str, at: float, who: str
) -> None:
    """Log when a recording began. It may arrive late or twice, so it changes no screen."""
    with study.write(redraw=False) as db:
        _require_participant(db, person)
        db.execute(
            "INSERT INTO shown SELECT NULL, :person, :at, 'recording', :who, NULL, :scene, :mark "
            "WHERE NOT EXISTS (SELECT 1 FROM shown "
            "WHERE participant_id = :person AND mark = :mark)",
            {"person": person, "at": at, "who": who, "scene": scene.to_json(), "mark": mark},
        )


def pin_examples(db: sqlite3.Connection, folder: Path) -> None:
    """Before a backdrop is replaced, name it in each scene that gives only a row's number."""
    outgoing = "unknown"
    if stored := get_setting(db, BACKDROP_FOLDER):
        with suppress(EracaError):  # it may be replaced because it is damaged
            outgoing = Backdrop(folder / stored).hash
    for table in ("notes", "shown"):
        db.execute(
            f"UPDATE {table} SET scene = json_set(scene, '$.example_of', ?) "
            "WHERE json_extract(scene, '$.example') >= 0 "
            "AND coalesce(json_extract(scene, '$.example_of'), '') = ''",
            (outgoing,),
        )


def carry_examples(db: sqlite3.Connection, old_hash: str, new_hash: str) -> None:
    """When a backdrop only gains or loses metrics, its rows stay the examples that they were."""
    for table in ("notes", "shown"):
        db.execute(
            f"UPDATE {table} SET scene = json_set(scene, '$.example_of', ?) "
            "WHERE json_extract(scene, '$.example_of') = ?",
            (new_hash, old_hash),
        )


def _require_participant(db: sqlite3.Connection, person: int) -> None:
    # As text, so that a number too large for SQLite is just not found.
    if not db.execute("SELECT 1 FROM participants WHERE id = ?", (str(person),)).fetchone():
        raise NoSuchParticipant


def _current_scene(db: sqlite3.Connection, person: int) -> Scene:
    last = db.execute(
        "SELECT time, scene FROM shown WHERE participant_id = ? AND event != 'recording' "
        "ORDER BY id DESC LIMIT 1",
        (person,),
    ).fetchone()
    return Scene.from_json(last[1]) if last and time.time() - last[0] < LAPSE_SECONDS else Scene()
