"""The export of the researcher's notes, beside the log of what was shown."""

import io

import pandas as pd

from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import logged_lines
from eraca_dash.study.csv_out import write_csv
from eraca_dash.study.study import Study

COLUMNS = [
    *("participant", "time", "elapsed", "seconds", "event", "by", "note", "number", "artifact"),
    *("condition", "order", "text", "x", "y", "backdrop", "path", "prompt", "backdrop_row"),
    "gone",
]


def what_is_gone(study: Study, participant: str, scene: Scene) -> str:
    """Why the study no longer has what this person's scene showed; empty if it has."""
    if scene.example >= 0:
        return "backdrop replaced" if scene.example_row(study) < 0 else ""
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
    lines = logged_lines(study, participant)
    columns = COLUMNS if study.drafts.empty else [*COLUMNS, "draft"]
    if not lines:
        return pd.DataFrame(columns=columns)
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
    log["draft"] = log["draft"].astype("Int64").where(log["draft"] > 0)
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
    return log.assign(time=moments.str[:-3] + "Z")[columns]


def notes_csv(study: Study, participant: str | None) -> str:
    text = io.StringIO()
    write_csv(notes_and_log(study, participant), text)
    return text.getvalue()
