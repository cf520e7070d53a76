"""Put a backup's studies and accounts back. The backup itself is only ever read."""

import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.server.backup import ACCOUNTS, CHECKSUMS, LEFT_OUT, checksums
from eraca_dash.study import database
from eraca_dash.study.staging import flush, move_in, staging


def studies_in(backup: Path) -> list[str]:
    """The studies of a backup, once every file of it has proved whole."""
    try:
        expected = dict(json.loads((backup / CHECKSUMS).read_text("utf-8")))
    except (OSError, ValueError) as error:
        raise EracaError(f"{backup} is not a folder that `eraca backup` made.") from error
    found = checksums(backup)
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
    """Put the named studies, and the accounts, in their places. Returns what was set aside.

    Wherever this stops, each place holds the old or the new, and it can be run again.
    """
    _refuse_to_lose([*studies.values(), *filter(None, [accounts])], replace)
    set_aside = []
    with ExitStack() as stack:
        # All is copied before anything changes, so that a full disk changes nothing.
        copies = {}
        for name, folder in studies.items():
            beside = folder.with_name(f".{folder.name}.restoring")
            place = folder / ".importing" if folder.exists() else beside
            copies[folder] = stack.enter_context(staging(place, name))
            _copy_content(backup / "studies" / name, copies[folder])
        if accounts:
            work = stack.enter_context(staging(accounts.with_name(".restoring"), accounts.name))
            shutil.copyfile(backup / ACCOUNTS, work / ACCOUNTS)
            (work / ACCOUNTS).chmod(0o600)
        for folder, copy in copies.items():
            if folder.exists():
                set_aside.append(_replace_study(copy, folder))
            else:
                move_in(copy, folder)
        if accounts:
            if accounts.exists():
                _settle(accounts)
                set_aside.append(_aside(accounts))
                _keep(accounts, set_aside[-1])
            _replace_database(work / ACCOUNTS, accounts)
    return set_aside


def _refuse_to_lose(places: Collection[Path], replace: bool) -> None:
    taken = [str(place) for place in places if place.exists()]
    if taken and not replace:
        raise EracaError(
            f"Nothing was restored, because these exist: {', '.join(taken)}. "
            "Pass --replace to set them aside, or --study NAME to restore only a lost study."
        )


def _copy_content(source: Path, target: Path) -> None:
    """Without the permissions, since a backup is often made read-only."""
    for path in sorted(source.rglob("*")):
        if path.is_dir():
            (target / path.relative_to(source)).mkdir()
        else:
            shutil.copyfile(path, target / path.relative_to(source))


def _replace_study(new: Path, folder: Path) -> Path:
    """Two folders cannot swap in one step, so the one step is the database's.

    It names the other files, and one name always means one content, so the old study stays
    whole while the new one's files come in beside its own.
    """
    _settle(folder / database.FILE_NAME)
    old, busy = _aside(folder), shutil.ignore_patterns(".importing")
    shutil.copytree(folder, old, symlinks=True, ignore=busy, copy_function=_keep)
    flush(*(path for path in old.rglob("*") if path.is_dir()), old, old.parent)
    parts = sorted(path.relative_to(new) for path in new.rglob("*"))
    for part in parts:
        if (new / part).is_dir():
            (folder / part).mkdir(exist_ok=True)
        elif part != Path(database.FILE_NAME):
            move_in(new / part, folder / part)
    _replace_database(new / database.FILE_NAME, folder / database.FILE_NAME)
    unused = {path.relative_to(old) for path in old.rglob("*")}.difference(parts)
    for part in sorted(unused, reverse=True):
        if (folder / part).is_dir() and not (folder / part).is_symlink():
            shutil.rmtree(folder / part)
        else:
            (folder / part).unlink(missing_ok=True)
    return old


def _settle(file: Path) -> None:
    """Let SQLite undo what a killed writer left half done, so that the file stands alone."""
    if file.exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA user_version")


def _replace_database(new: Path, file: Path) -> None:
    # A journal that is left would be played into the restored file.
    file.with_name(f"{file.name}-journal").unlink(missing_ok=True)
    move_in(new, file)


def _keep(file: str | Path, copy: str | Path) -> None:
    """A second name takes no time or space, but some disks have none."""
    try:
        os.link(file, copy)
    except OSError:
        shutil.copy(file, copy)


def _aside(path: Path) -> Path:
    """Somewhere near that is not served."""
    shelves = path.parent / ".replaced"
    shelves.mkdir(mode=0o700, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=shelves)) / path.name
