"""A place to build a study, from which it moves in only when it is whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from eraca_dash.errors import EracaError


@contextmanager
def staging(place: Path, study_name: str) -> Iterator[Path]:
    """An empty, private folder under `place`, which is removed however the job ends.

    The place has a fixed name, so the next import clears what a killed one left.
    """
    place.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(place / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise EracaError(f"Another import is writing {study_name}. Wait for it to end.") from error
    work = place / "work"
    try:
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(mode=0o700)
        yield work
    finally:
        shutil.rmtree(work, ignore_errors=True)
        lock.release()
        shutil.rmtree(place, ignore_errors=True)


def move_in(source: Path, target: Path) -> None:
    """Rename a file or folder once its content is on disk, so a power cut cannot leave half."""
    flush(*source.rglob("*"), source)
    source.replace(target)
    flush(target.parent)


def flush(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and os.name == "nt":
            continue  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
