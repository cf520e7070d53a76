"""Make a study, or give one a new backdrop, all at once or not at all."""

import json
import logging
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd

from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.backdrop.precomputed import precompute
from eraca_dash.debrief import pin_examples
from eraca_dash.errors import EracaError, Option, writing
from eraca_dash.importing.confirming import Agreed, Yes, agree
from eraca_dash.phrases import counted
from eraca_dash.progress import Progress, quiet
from eraca_dash.study import database
from eraca_dash.study.artifact_rows import artifact_count
from eraca_dash.study.changes import Change, ChangeOptions
from eraca_dash.study.column_writer import Batch, ColumnWriter
from eraca_dash.study.columns import Backdrop, Provenance
from eraca_dash.study.file_names import check_folder_name
from eraca_dash.study.files import Files, delete_unused_files, store_files
from eraca_dash.study.metrics import Metric, describe_new_metrics
from eraca_dash.study.settings import BACKDROP_FOLDER, DESIGNS, Setting, Subject
from eraca_dash.study.sources import Incoming
from eraca_dash.study.staging import flush, move_in, staging
from eraca_dash.study.study import Study, open_study

log = logging.getLogger(__name__)


def create_study(
    folder: str | Path,
    *,
    backdrop: Iterable[Batch] | None = None,
    artifacts: pd.DataFrame | Incoming | None = None,
    provenance: Provenance | None = None,
    metrics: Iterable[Metric] = (),
    kind: str = "text",
    settings: Mapping[str, object] | None = None,
    files: Files | None = None,
    also: Callable[[sqlite3.Connection, Change | None], None] | None = None,
    replace: bool = False,
    yes: Yes = False,
    readmit: Collection[str] = (),
    progress: Progress = quiet,
) -> Study:
    """Write a study from tables whose columns are named by role.

    `metrics`, `settings` and `files` are read after the last batch, so the backdrop's source may
    still fill them. Name each file by its content. `also` runs in the same transaction.

    With `replace`, a study that is already there keeps all but the parts that are given.
    """
    folder = Path(folder).expanduser().resolve()
    settings = {} if settings is None else settings
    exists = check_target(folder, replace=replace, designs=bool(settings.get("designs")))
    agreed = None
    if exists:
        log.warning("%s", _parts_replaced(folder, backdrop is not None, artifacts is not None))
    if artifacts is not None:
        incoming = artifacts if isinstance(artifacts, Incoming) else Incoming.from_frame(artifacts)
        options = ChangeOptions(replace=True, readmit=readmit)
        agreed = agree(folder, incoming, options, yes) if exists else Agreed(incoming, options)
    place = folder / ".importing" if exists else folder.with_name(f".{folder.name}.importing")
    with writing_study(folder), staging(place, folder.name) as work:
        home = folder if exists else work
        fixed: dict[str, object] = {"kind": kind}
        if backdrop is not None:
            stored = fixed["backdrop"] = f"backdrop-{secrets.token_hex(4)}"
            write_backdrop(work / stored, backdrop, provenance or Provenance(), progress)
            if exists:
                move_in(work / stored, folder / stored)
        progress(0.99, "Saving")
        if not exists:
            database.create(work)
        try:
            # The one transaction in which the study turns from the old into the new.
            with database.transaction(home, write=True) as db:
                if exists and backdrop is not None:
                    pin_examples(db, folder)
                _record(db, {"designs": False, **settings, **fixed}, metrics)
                change = agreed.change_in(db) if agreed else None
                if change:
                    change.apply()
                if also:
                    also(db, change)
                store_files(home, files or {})
        finally:
            remove_what_is_unused(home)
        if not exists:
            if folder.exists():
                folder.rmdir()
            move_in(work, folder)
    return open_study(folder)


def check_target(folder: Path, *, replace: bool, designs: bool | None = False) -> bool:
    """Say whether a study is in the folder, and refuse to write over what the user may want.

    `designs` says whether a table of designs is coming; None, that it is not yet known.
    """
    if database.is_study(folder):
        if not replace:
            raise EracaError(
                f"There is already a study in {folder}. Add artifacts to it with `eraca add`, "
                "or pass ",
                Option("replace"),
                " (replace=True in Python) to import over it.",
            )
        with database.transaction(folder) as db:
            has_designs = database.get_setting(db, DESIGNS)
        if designs not in (None, has_designs):
            holds = "a table of designs" if has_designs else "a backdrop or artifacts"
            raise EracaError(
                f"The study {folder.name} holds {holds}, which only the like can replace. "
                "Import these into a new folder."
            )
        return True
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EracaError(f"{folder} exists and is not a study. Choose a new or empty folder.")
    check_folder_name(folder.name)
    return False


def _parts_replaced(folder: Path, backdrop: bool, artifacts: bool) -> str:
    with database.transaction(folder) as db:
        held = artifact_count(db)
        had_backdrop = database.get_setting(db, BACKDROP_FOLDER)
        noun = Subject.of(database.get_setting(db, DESIGNS)).noun
    sentences = []
    if had_backdrop:
        sentences.append("The backdrop is replaced." if backdrop else "The backdrop stays.")
    verb = "Replacing" if artifacts else "Keeping"
    return " ".join([*sentences, f"{verb} the study’s {counted(held, noun)}."])


def write_backdrop(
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
    db: sqlite3.Connection, settings: Mapping[str, object], metrics: Iterable[Metric]
) -> None:
    for key, value in settings.items():
        database.put_setting(db, Setting(key, value), value)
    describe_new_metrics(db, metrics)
    database.new_revision(db)


def remove_what_is_unused(folder: Path) -> None:
    with database.transaction(folder) as db:
        used = database.get_setting(db, BACKDROP_FOLDER)
    for stored in folder.glob("backdrop-" + "[0-9a-f]" * 8):
        if stored.name != used:
            shutil.rmtree(stored, ignore_errors=True)
    if (folder / "files").is_dir():
        with database.transaction(folder, write=True) as db:
            delete_unused_files(db, folder)


def writing_study(folder: Path) -> AbstractContextManager[None]:
    return writing(f"the study {folder}", " Nothing was changed.")
