"""The files that a study keeps beside its tables."""

import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path

import pyarrow.compute as pc

from eraca_dash.errors import EracaError
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.database import get_setting
from eraca_dash.study.settings import BACKDROP_FOLDER
from eraca_dash.study.staging import atomic_write

Files = Mapping[str, bytes | Path]
"""Each named by its content."""


def store_files(study: Path, files: Files) -> None:
    """Call it in the write that stores their rows, or they could be deleted as unused."""
    for name, content in files.items():
        (study / "files").mkdir(exist_ok=True)
        with atomic_write(study / "files" / Path(name).name) as file:
            file.write(content.read_bytes() if isinstance(content, Path) else content)


def pictures_of(db: sqlite3.Connection, person: int | None = None) -> set[str]:
    """The stored pictures that one person's artifacts use, or anyone's."""
    rows = db.execute(
        "SELECT json_extract(labels, '$.image') FROM artifacts "
        "WHERE participant_id = coalesce(?, participant_id)",
        (person,),
    )
    return {name for (name,) in rows if name}


def delete_unused_pictures(
    db: sqlite3.Connection, study: Path, suspects: Collection[str] = ()
) -> None:
    """Call it in a write. While the backdrop is damaged, only unused `suspects` go."""
    files = [file for file in (study / "files").glob("*") if file.suffix != ".npz"]
    if not files:
        return
    used = pictures_of(db)
    try:
        if stored := get_setting(db, BACKDROP_FOLDER):
            backdrop = Backdrop(study / Path(stored).name)
            if "image" in backdrop.labels:
                used.update(pc.unique(backdrop.label("image")).to_pylist())
    except EracaError:
        files = [file for file in files if file.name in suspects]
    for file in files:
        if file.name not in used:
            file.unlink(missing_ok=True)
