"""Writing files and folders so that each appears whole or not at all."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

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

    def clear() -> None:
        for work in place.glob("work*"):
            shutil.rmtree(work, ignore_errors=True)

    try:
        clear()
        # A new name each time, since Windows cannot delete what a failed import still maps.
        yield Path(tempfile.mkdtemp(prefix="work", dir=place))
    finally:
        clear()
        lock.release()
        shutil.rmtree(place, ignore_errors=True)


@contextmanager
def atomic_write(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends cleanly, and otherwise vanishes.

    Without `durable` it is quicker, and a power cut may lose it.
    """
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    file = partial.open("wb")
    try:
        with file:
            yield file
        if durable:
            move_in(partial, path)
        else:
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def move_in(source: Path, target: Path) -> None:
    """Rename a file or folder once its content is on disk, so a power cut cannot leave half."""
    flush(*source.rglob("*"), source)
    source.replace(target)
    flush(target.parent)


def flush(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and sys.platform == "win32":
            continue  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
            if sys.platform == "darwin" and path == paths[-1]:
                import fcntl

                # There fsync only reaches the drive's cache. This empties it, for all the files.
                with suppress(OSError):  # network drives lack it
                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        finally:
            os.close(descriptor)
