"""Copy studies and accounts while they are in use, and put them back."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.study import database
from eraca_dash.study.staging import move_in, staging
from eraca_dash.study.study import Study

CHECKSUMS = "checksums.json"
LEFT_OUT = "left-out.json"
ACCOUNTS = "accounts.sqlite"
_TRIES = 5


def back_up(target: Path, studies: Mapping[str, Path], accounts: Path | None) -> dict[str, str]:
    """Write a new folder, with each study as it stood at one moment.

    A study that cannot be copied whole does not stop the others. Returns why, by its name.
    """
    left_out = {}
    if target.exists():
        raise EracaError(f"{target} exists. Name a new folder for each backup.")
    with staging(target.with_name(f".{target.name}.partial"), target.name) as work:
        for name, folder in studies.items():
            copy = work / "studies" / name
            try:
                _copy_study(folder, copy)
                _check_opens(copy)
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
        (work / CHECKSUMS).write_text(json.dumps(_checksums(work), indent=1), "utf-8")
        move_in(work, target)
    return left_out


def studies_in(backup: Path) -> list[str]:
    """The studies of a backup, once every file of it has proved whole."""
    try:
        expected = dict(json.loads((backup / CHECKSUMS).read_text("utf-8")))
    except (OSError, ValueError) as error:
        raise EracaError(f"{backup} is not a folder that `eraca backup` made.") from error
    found = _checksums(backup)
    for file, checksum in expected.items():
        if found.get(file) != checksum:
            raise EracaError(
                f"{file} in {backup} is missing or damaged, so nothing was restored. "
                "Use another backup."
            )
    return sorted(path.parent.name for path in backup.glob(f"studies/*/{database.FILE_NAME}"))


def left_out_of(backup: Path) -> list[str]:
    listed = backup / LEFT_OUT
    return list(json.loads(listed.read_text("utf-8"))) if listed.exists() else []


def restore(
    backup: Path, studies: Mapping[str, Path], accounts: Path | None, *, replace: bool
) -> list[Path]:
    """Put the named studies, and the accounts, in their places. Returns what was set aside."""
    _refuse_to_lose([*studies.values(), *filter(None, [accounts])], replace)
    set_aside = []
    for name, folder in studies.items():
        with staging(folder.with_name(f".{folder.name}.importing"), name) as work:
            shutil.copytree(backup / "studies" / name, work, dirs_exist_ok=True)
            if folder.exists():
                set_aside.append(folder.rename(_aside(folder)))
            move_in(work, folder)
    if accounts:
        with staging(accounts.with_name(".restoring"), accounts.name) as work:
            shutil.copy2(backup / ACCOUNTS, work / ACCOUNTS)
            # A killed writer's journal would otherwise be played into the restored file.
            for old in sorted(accounts.parent.glob(f"{accounts.name}*")):
                set_aside.append(old.rename(_aside(old)))
            move_in(work / ACCOUNTS, accounts)
    return set_aside


def _refuse_to_lose(places: Collection[Path], replace: bool) -> None:
    taken = [str(place) for place in places if place.exists()]
    if taken and not replace:
        raise EracaError(
            f"Nothing was restored, because these exist: {', '.join(taken)}. "
            "Pass --replace to set them aside, or --study NAME to restore only a lost study."
        )


def _aside(path: Path) -> Path:
    """Somewhere near that is not served."""
    shelves = path.parent / ".replaced"
    shelves.mkdir(mode=0o700, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=shelves)) / path.name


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
            if backdrop == _backdrop_of(folder):
                return
        except (FileNotFoundError, shutil.Error) as error:
            # A new import or a withdrawal may have removed a file; a full disk fails every time.
            if not tries_left:
                raise EracaError(f"Could not copy the study {folder.name}: {error}") from error
        shutil.rmtree(copy)
    raise EracaError(f"The study {folder.name} kept being imported anew. Back it up afterwards.")


def _check_opens(folder: Path) -> None:
    study = Study(folder)
    if study.backdrop:
        study.backdrop.take([0])  # opens every column, and so finds one that was cut short
    with study.read() as db:
        if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise EracaError(f"Its {database.FILE_NAME} is damaged. Restore an earlier backup.")


def _backdrop_of(folder: Path) -> str | None:
    with database.transaction(folder) as db:
        stored = database.get_setting(db, "backdrop")
    return Path(stored).name if stored else None


def _copy_database(source: Path, copy: Path) -> None:
    copy.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(source, 60)) as db, closing(sqlite3.connect(copy)) as snapshot:
            db.backup(snapshot)
    except sqlite3.Error as error:
        raise EracaError(f"Could not copy {source}: {error}.") from error


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256")
            checksums[path.relative_to(folder).as_posix()] = digest.hexdigest()
    return checksums
