"""The researcher's notes on a debrief, and their export beside the log of what was shown."""

from dataclasses import dataclass, replace

import pandas as pd

from eraca_dash.debrief.scenes import Scene, require_participant
from eraca_dash.errors import EracaError
from eraca_dash.study.study import Study

LONGEST_NOTE = 20_000
COLUMNS = [
    *("participant", "time", "elapsed", "seconds", "event", "by", "note", "number", "artifact"),
    *("condition", "order", "text", "x", "y", "backdrop", "path", "prompt", "backdrop_row"),
    "gone",
]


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


def save_note(study: Study, person: int, note: Note, *, base: str = "") -> bool:
    """Save a note as it now stands; a late or repeated copy changes nothing.

    `base` is the "writer:edit" that the page began from. If another page has written since,
    both texts are kept, as two notes. A note is not emptied over such a change: that gives False.
    """
    if len(note.text) > LONGEST_NOTE:
        raise EracaError(f"A note has at most {LONGEST_NOTE:,} characters. Start another one.")
    with study.write(redraw=False) as db:
        require_participant(db, person)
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


def what_is_gone(study: Study, participant: str, scene: Scene) -> str:
    """Why the study no longer has what this person's scene showed; empty if it has."""
    if scene.example >= 0:
        return "backdrop replaced" if scene.example_is_gone(study) else ""
    makers = study.remember(
        what_is_gone, lambda: study.all_artifacts.set_index("id")["participant"].to_dict()
    )
    if not scene.artifact or makers.get(scene.artifact) == participant:
        return ""
    return "artifact now another participant’s" if scene.artifact in makers else "artifact removed"


def notes_and_log(study: Study, participant: str | None = None) -> pd.DataFrame:
    """Every note and every change of the screen, in time order for each participant.

    `elapsed` and `seconds` run from the latest mark of a recording's start, or else from the
    participant's first line.
    """
    with study.read() as db:
        known = db.execute("SELECT 1 FROM participants WHERE name = ?", (participant,)).fetchone()
        if participant is not None and not known:
            raise EracaError(f"The study {study.name} has no participant {participant!r}.")
        lines = db.execute(
            """SELECT name, time, event, who, text, scene FROM (
                SELECT participant_id, time, event, who, '' AS text, scene FROM shown UNION ALL
                SELECT participant_id, time, 'note', who, text, scene FROM notes
                WHERE trim(text) != ''
            ) JOIN participants p ON p.id = participant_id
            WHERE name = coalesce(?, name) ORDER BY p.id, time""",
            (participant,),
        ).fetchall()
    if not lines:
        return pd.DataFrame(columns=COLUMNS)
    log = pd.DataFrame(lines, columns=["participant", "time", "event", "by", "note", "scene"])
    scenes = [Scene.from_json(scene) for scene in log["scene"]]
    log = log.join(pd.DataFrame(map(vars, scenes)))
    log["gone"] = [
        what_is_gone(study, *line) for line in zip(log["participant"], scenes, strict=True)
    ]
    there = log["gone"].eq("")
    generated = log["example"] >= 0
    log["backdrop_row"] = log["example"].astype("Int64").where(generated & there)
    log["number"] = log["number"].astype("Int64").mask(generated)
    log["artifact"] = log["artifact"].mask(generated | ~there)
    about = study.all_artifacts.set_index("id")[["condition", "order", "text"]]
    log = log.join(about.convert_dtypes(), on="artifact")
    if study.backdrop and "text" in study.backdrop.labels:
        rows = log["example"][generated & there & (log["example"] < study.backdrop.rows)]
        log["text"] = log["text"].astype("str")
        log.loc[rows.index, "text"] = study.backdrop.take(rows.to_numpy())["text"].to_numpy()

    starts = log["event"].eq("recording") | ~log["participant"].duplicated()
    log["seconds"] = (log["time"] - log["time"].where(starts).ffill()).round(1)
    log["elapsed"] = [
        f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" for s in map(int, log["seconds"])
    ]
    moments = pd.to_datetime(log["time"], unit="s").dt.strftime("%Y-%m-%dT%H:%M:%S.%f")
    return log.assign(time=moments.str[:-3] + "Z")[COLUMNS]
