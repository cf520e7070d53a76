"""Copy studies and accounts while they are in use."""

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from eraca_dash.errors import EracaError
from eraca_dash.server.damage import check_whole, damaged_files, missing_files
from eraca_dash.study import database
from eraca_dash.study.settings import BACKDROP_FOLDER
from eraca_dash.study.staging import move_in, staging
from eraca_dash.study.study import Study

CHECKSUMS = "checksums.json"
LEFT_OUT = "left-out.json"
ACCOUNTS = "accounts.sqlite"
_TRIES = 5


class Faults(NamedTuple):
    """Each is by the study's name."""

    left_out: dict[str, str]  # why
    spoilt_files: dict[str, list[str]]  # those that are missing or damaged


def back_up(target: Path, studies: Mapping[str, Path], accounts: Path | None) -> Faults:
    """Write a new folder, with each study as it stood at one moment.

    A study that cannot be copied whole does not stop the others. One that has lost only a picture
    is kept, since the rest of it is still worth saving.
    """
    left_out, spoilt_files = {}, {}
    if target.exists():
        raise EracaError(f"{target} exists. Name a new folder for each backup.")
    with staging(target.with_name(f".{target.name}.partial"), target.name) as work:
        for name, folder in studies.items():
            copy = work / "studies" / name
            try:
                _copy_study(folder, copy)
                check_whole(copy)
                study = Study(copy)
                if spoilt := [*missing_files(study), *damaged_files(study)]:
                    spoilt_files[name] = spoilt
            except (EracaError, OSError, ValueError, KeyError, sqlite3.Error) as error:
                left_out[name] = str(error).replace(str(copy), str(folder))
                shutil.rmtree(copy, ignore_errors=True)
        if left_out:
            (work / LEFT_OUT).write_text(json.dumps(left_out, indent=1), "utf-8")
        if accounts:
            _copy_database(accounts, work / ACCOUNTS)
            with closing(sqlite3.connect(work / ACCOUNTS)) as db:
                # Neither a restore nor a stray copy may bring a session back.
                db.executescript(
                    "PRAGMA secure_delete = ON;"
                    "DELETE FROM sessions; DELETE FROM attempts; DELETE FROM secret;"
                )
        (work / CHECKSUMS).write_text(json.dumps(checksums(work), indent=1), "utf-8")
        move_in(work, target)
    return Faults(left_out, spoilt_files)


def _copy_study(folder: Path, copy: Path) -> None:
    """The database goes first: the files that it names were written before it, and never change."""
    for tries_left in reversed(range(_TRIES)):
        copy.mkdir(mode=0o700, parents=True)
        _copy_database(folder / database.FILE_NAME, copy / database.FILE_NAME)
        backdrop = _backdrop_of(copy)
        try:
            if backdrop:
                shutil.copytree(folder / backdrop, copy / backdrop)
            if (folder / "files").is_dir():
                unfinished = shutil.ignore_patterns(".*")
                shutil.copytree(folder / "files", copy / "files", ignore=unfinished)
            if backdrop == _backdrop_of(folder) and not _lost_files_meanwhile(folder, copy):
                return
        except (FileNotFoundError, shutil.Error) as error:
            # A new import or a withdrawal may have removed a file; a full disk fails every time.
            if not tries_left:
                raise EracaError(f"Could not copy the study {folder.name}: {error}") from error
        shutil.rmtree(copy)
    raise EracaError(f"The study {folder.name} kept changing. Back it up afterwards.")


def _lost_files_meanwhile(folder: Path, copy: Path) -> bool:
    """A withdrawal may delete pictures after the database that names them was copied."""
    missing = missing_files(Study(copy))
    return bool(missing) and missing != missing_files(Study(folder))


def _backdrop_of(folder: Path) -> str | None:
    with database.transaction(folder) as db:
        stored = database.get_setting(db, BACKDROP_FOLDER)
    return Path(stored).name if stored else None


def _copy_database(source: Path, copy: Path) -> None:
    copy.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(source, 60)) as db, closing(sqlite3.connect(copy)) as snapshot:
            db.backup(snapshot)
    except sqlite3.Error as error:
        raise EracaError(f"Could not copy {source}: {error}.") from error


def checksums(folder: Path) -> dict[str, str]:
    digests = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
            digests[path.relative_to(folder).as_posix()] = digest.hexdigest()
    return digests
