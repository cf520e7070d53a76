"""What a debrief shows. The log of it is also how two screens agree: its last line is now."""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.database import get_setting
from eraca_dash.study.settings import BACKDROP_FOLDER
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
    example_of: str = ""  # that backdrop's hash; if empty, the backdrop has not changed since

    def example_is_gone(self, study: Study) -> bool:
        return self.example >= 0 and not (
            study.backdrop and self.example_of in ("", study.backdrop.hash)
        )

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
                "INSERT INTO shown VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)",
                (person, time.time(), event, who, link_id, scene.to_json()),
            )
    return scene


def mark_recording(
    study: Study, person: int, scene: Scene, *, mark: str, at: float, who: str
) -> None:
    """Log when a recording began. It may arrive late or twice, so it changes no screen."""
    with study.write(redraw=False) as db:
        require_participant(db, person)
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


def require_participant(db: sqlite3.Connection, person: int) -> str:
    # As text, so that a number too large for SQLite is just not found.
    found = db.execute("SELECT name FROM participants WHERE id = ?", (str(person),)).fetchone()
    if not found:
        raise NoSuchParticipant
    return str(found[0])


def _current(db: sqlite3.Connection, person: int) -> Scene:
    last = db.execute(
        "SELECT time, scene FROM shown WHERE participant_id = ? AND event != 'recording' "
        "ORDER BY id DESC LIMIT 1",
        (person,),
    ).fetchone()
    return Scene.from_json(last[1]) if last and time.time() - last[0] < LAPSE_SECONDS else Scene()
