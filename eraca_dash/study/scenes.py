"""What a debrief shows. The log of it is also how two screens agree: its last line is now."""

import json
import sqlite3
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

from eraca_dash.errors import EracaError
from eraca_dash.study.study import Study

# After a pause this long, it is another sitting, and nothing is revealed.
LAPSE_SECONDS = 3 * 3600
MOST_EVENTS_A_LINK = 20_000


class NoSuchParticipant(EracaError):
    def __init__(self) -> None:
        super().__init__("This participant is no longer in the study.")


@dataclass(frozen=True)
class Scene:
    """The default is the opening: the person's artifacts alone."""

    artifact: str = ""
    number: int = 1  # of the artifact, as the screen counts them
    x: str = ""
    y: str = ""
    backdrop: bool = False
    path: bool = False
    question: int = -1  # its place among the questions on offer
    prompt: str = ""
    example: int = -1  # a row of the backdrop that is shown in the artifact's place

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Scene":
        return cls(**json.loads(text))


def current_scene(study: Study, person: int) -> Scene:
    with study.read() as db:
        return _current(db, person)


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
        require_participant(db, person)
        if link_id is not None:
            (uses,) = db.execute(
                "SELECT count(*) FROM shown WHERE link_id = ?", (link_id,)
            ).fetchone()
            if uses >= MOST_EVENTS_A_LINK:
                raise EracaError("This link is used up. Please ask the researcher for a new one.")
        before = Scene() if afresh else _current(db, person)
        scene = change(before)
        if scene != before or event != "shown":
            db.execute(
                "INSERT INTO shown VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (person, time.time(), event, who, link_id, scene.to_json()),
            )
    return scene


def participant_name(study: Study, person: int) -> str:
    with study.read() as db:
        return require_participant(db, person)


def require_participant(db: sqlite3.Connection, person: int) -> str:
    # As text, so that a number too large for SQLite is just not found.
    found = db.execute("SELECT name FROM participants WHERE id = ?", (str(person),)).fetchone()
    if not found:
        raise NoSuchParticipant
    return str(found[0])


def _current(db: sqlite3.Connection, person: int) -> Scene:
    last = db.execute(
        "SELECT time, scene FROM shown WHERE participant_id = ? ORDER BY id DESC LIMIT 1", (person,)
    ).fetchone()
    return Scene.from_json(last[1]) if last and time.time() - last[0] < LAPSE_SECONDS else Scene()
