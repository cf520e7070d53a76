"""Make a study, or give one a new backdrop, all at once or not at all."""

import json
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from eraca_dash.backdrop.precomputed import precompute
from eraca_dash.errors import EracaError
from eraca_dash.findings.pairs import rank_pairs
from eraca_dash.progress import Progress, quiet
from eraca_dash.study import database
from eraca_dash.study.artifacts import replace_artifacts
from eraca_dash.study.column_writer import Batch, ColumnWriter
from eraca_dash.study.columns import Backdrop, Provenance
from eraca_dash.study.metrics import Metric
from eraca_dash.study.staging import flush, move_in, staging
from eraca_dash.study.study import Study, open_study

Files = Mapping[str, bytes | Path]


def create_study(
    folder: str | Path,
    *,
    backdrop: Iterable[Batch] | None = None,
    artifacts: pd.DataFrame | None = None,
    provenance: Provenance | None = None,
    metrics: Iterable[Metric] = (),
    kind: str = "text",
    settings: Mapping[str, Any] | None = None,
    files: Files | None = None,
    also: Callable[[sqlite3.Connection], None] | None = None,
    replace: bool = False,
    progress: Progress = quiet,
) -> Study:
    """Write a study from tables whose columns are named by role.

    `metrics`, `settings` and `files` are read after the last batch, so the backdrop's source may
    still fill them. Name each file by its content. `also` runs in the same transaction.

    With `replace`, a study that is already there
    keeps its notes, links, saved views and metric names, and its artifacts unless new ones come.
    """
    folder = Path(folder).expanduser().resolve()
    exists = check_target(folder, replace=replace)
    place = folder / ".importing" if exists else folder.with_name(f".{folder.name}.importing")
    try:
        with staging(place, folder.name) as work:
            home = folder if exists else work
            stored = None
            if backdrop is not None:
                stored = f"backdrop-{secrets.token_hex(4)}"
                _write_backdrop(work / stored, backdrop, provenance or Provenance(), progress)
            progress(0.99, "Saving")
            if not exists:
                database.create(work)
            elif stored:
                move_in(work / stored, folder / stored)
            store_files(home / "files", files or {})
            fixed = {"designs": False, **(settings or {}), "kind": kind, "backdrop": stored}
            try:
                # The one transaction in which the study turns from the old into the new.
                with database.transaction(home, write=True) as db:
                    _record(db, fixed, metrics, artifacts)
                    if also:
                        also(db)
            finally:
                _remove_unused_backdrops(home)
            if not exists:
                if folder.exists():
                    folder.rmdir()
                move_in(work, folder)
    except OSError as error:
        raise EracaError(
            f"Could not write the study {folder}: {error.strerror or error}. Nothing was changed."
        ) from error
    return open_study(folder)


def check_target(folder: Path, *, replace: bool) -> bool:
    """Say whether a study is in the folder, and refuse to write over what the user may want."""
    if database.is_study(folder):
        if not replace:
            raise EracaError(
                f"There is already a study in {folder}. Add artifacts to it with `eraca add`, "
                "or pass --replace (replace=True in Python) to import over it."
            )
        with database.transaction(folder):  # refuses a newer format before any work is done
            return True
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EracaError(f"{folder} exists and is not a study. Choose a new or empty folder.")
    return False


def store_files(folder: Path, files: Files) -> None:
    """Put a kind's files in a study's `files` folder, each whole or not at all."""
    for name, content in files.items():
        folder.mkdir(exist_ok=True)
        partial = folder / f".{secrets.token_hex(8)}"
        try:
            partial.write_bytes(content.read_bytes() if isinstance(content, Path) else content)
            move_in(partial, folder / Path(name).name)
        finally:
            partial.unlink(missing_ok=True)


def _write_backdrop(
    folder: Path, batches: Iterable[Batch], provenance: Provenance, progress: Progress
) -> None:
    writer = ColumnWriter(folder)
    writer.write(batches)
    progress(0.9, "Summarising the metrics")
    with ThreadPoolExecutor(1) as beside:
        flushed = beside.submit(flush, *folder.iterdir())  # the disk works while the cores do
        writer.finish(provenance)
        backdrop = Backdrop(folder)
        progress(0.93, "Counting hexagons")
        (folder / "pairs.json").write_text(json.dumps(rank_pairs(backdrop)), "utf-8")
        precompute(backdrop)
        flushed.result()


def _record(
    db: sqlite3.Connection,
    settings: Mapping[str, Any],
    metrics: Iterable[Metric],
    artifacts: pd.DataFrame | None,
) -> None:
    if artifacts is not None:
        replace_artifacts(db, artifacts)
    for key, value in settings.items():
        database.put_setting(db, key, value)
    db.executemany(
        "INSERT INTO metrics VALUES (:name, :title, :definition, :hidden, :computed) "
        "ON CONFLICT DO UPDATE SET computed = :computed",
        map(vars, metrics),
    )
    database.new_revision(db)


def _remove_unused_backdrops(folder: Path) -> None:
    with database.transaction(folder) as db:
        used = database.get_setting(db, "backdrop")
    for stored in folder.glob("backdrop-" + "[0-9a-f]" * 8):
        if stored.name != used:
            shutil.rmtree(stored, ignore_errors=True)
