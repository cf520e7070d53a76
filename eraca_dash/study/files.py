"""The files that a study keeps beside its tables.

A file stays while a row's label or the setting of the study's kind names it, so nothing here
needs to know the kinds.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.errors import EracaError
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.database import get_setting
from eraca_dash.study.settings import BACKDROP_FOLDER, KIND, Setting
from eraca_dash.study.staging import atomic_write

Files = Mapping[str, bytes | Path]
"""Each named by its content."""


def stored_name(content: bytes, suffix: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}.{suffix}"


def is_stored_name(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}\.\w+", name))


def store_files(study: Path, files: Files) -> None:
    """Call it in the write that stores their rows, or they could be deleted as unused."""
    for name, content in files.items():
        (study / "files").mkdir(exist_ok=True)
        with atomic_write(study / "files" / Path(name).name) as file:
            file.write(content.read_bytes() if isinstance(content, Path) else content)


def files_of_artifacts(db: sqlite3.Connection, study: Path, person: int | None = None) -> set[str]:
    """The files that one person's artifacts use, or anyone's."""
    if not (stored := _stored(study)):
        return set()
    rows = db.execute(
        "SELECT value FROM artifacts, json_each(labels) "
        "WHERE participant_id = coalesce(?, participant_id)",
        (person,),
    )
    return stored.intersection(name for (name,) in rows)


def files_of_kind(db: sqlite3.Connection, study: Path) -> set[str]:
    """The files that belong to the whole study, such as an erasure text's word counts."""
    setting = json.dumps(get_setting(db, Setting[object](get_setting(db, KIND), None)))
    return {name for name in _stored(study) if json.dumps(name) in setting}


def files_of_backdrop(backdrop: Backdrop, labels: Iterable[str], among: set[str]) -> set[str]:
    found: set[str] = set()
    for label in labels:
        if rest := among - found:
            column, names = backdrop.label(label), pa.array(rest, pa.string())
            found.update(column.filter(pc.is_in(column, names)).unique().to_pylist())
    return found


def delete_unused_files(
    db: sqlite3.Connection, study: Path, suspects: Collection[str] = ()
) -> None:
    """Call it in a write. While the backdrop is damaged, only unused `suspects` go."""
    if unused := _stored(study) - files_of_kind(db, study):
        unused -= files_of_artifacts(db, study)
    try:
        if unused and (stored := get_setting(db, BACKDROP_FOLDER)):
            backdrop = Backdrop(study / Path(stored).name)
            labels = [name for name in backdrop.labels if name != "text"]
            unused -= files_of_backdrop(backdrop, labels, unused)
    except EracaError:
        unused.intersection_update(suspects)
    for name in unused:
        (study / "files" / name).unlink(missing_ok=True)


def _stored(study: Path) -> set[str]:
    return {file.name for file in (study / "files").glob("*")}
