"""Named views with a caption, kept with the study."""

import sqlite3
from dataclasses import dataclass

from eraca_dash.errors import EracaError
from eraca_dash.study.names import replacing
from eraca_dash.study.study import Study

LONGEST_NAME = 120
LONGEST_CAPTION = 5_000


@dataclass(frozen=True)
class SavedView:
    name: str
    caption: str
    fragment: str


def saved_views(study: Study) -> list[SavedView]:
    """In the order in which they were first saved."""
    with study.read() as db:
        rows = db.execute("SELECT name, caption, fragment FROM views ORDER BY rowid")
        return [SavedView(*row) for row in rows]


def store_view(study: Study, view: SavedView, *, replace: bool = False) -> None:
    """Keep a view. One that is replaced keeps its place, and its caption unless a new one comes."""
    name, caption = " ".join(view.name.split()), view.caption.strip()
    if not name:
        raise EracaError("Give the view a name.")
    if len(name) > LONGEST_NAME or len(caption) > LONGEST_CAPTION:
        raise EracaError(
            f"A view's name may have {LONGEST_NAME} characters and its caption "
            f"{LONGEST_CAPTION:,}. Shorten them."
        )
    with study.write(redraw=False) as db:
        if not replace and db.execute("SELECT 1 FROM views WHERE name = ?", (name,)).fetchone():
            raise EracaError(f"A view named “{name}” is saved already. Rename this, or replace it.")
        db.execute(
            "INSERT INTO views VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET "
            "fragment = excluded.fragment, "
            "caption = iif(excluded.caption = '', caption, excluded.caption)",
            (name, caption, view.fragment),
        )


def delete_view(study: Study, name: str) -> None:
    with study.write(redraw=False) as db:
        if not db.execute("DELETE FROM views WHERE name = ?", (name,)).rowcount:
            raise EracaError(f"The study {study.name} has no saved view “{name}”.")


def forget_in_views(db: sqlite3.Connection, participant: str) -> None:
    """For a withdrawal: take the name out of every view's name and caption."""
    hide = replacing({participant: "(withdrawn)"})
    for row, name, caption in db.execute("SELECT rowid, name, caption FROM views").fetchall():
        clash = db.execute(
            "SELECT 1 FROM views WHERE name = ? AND rowid <> ?", (hide(name), row)
        ).fetchone()
        db.execute(
            "UPDATE views SET name = ?, caption = ? WHERE rowid = ?",
            (f"{hide(name)} {row}" if clash else hide(name), hide(caption), row),
        )
