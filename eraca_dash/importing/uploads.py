"""Files on their way from a browser into a study.

Everything is on disk, since each request may reach another server process.
"""

import hashlib
import json
import logging
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, TypedDict, TypeVar, Unpack

from filelock import FileLock, Timeout

from eraca_dash import limits
from eraca_dash.errors import EracaError, Message
from eraca_dash.progress import Progress
from eraca_dash.study.file_names import is_reserved_here
from eraca_dash.study.staging import atomic_write

TABLES = ("backdrop", "artifacts", "designs")
KEPT_SECONDS = 24 * 3600

log = logging.getLogger(__name__)

T = TypeVar("T")


class Status(TypedDict, total=False):
    """How an import stands, as the page is told."""

    state: Literal["new", "running", "done", "cancelled", "failed"]
    done: float
    message: str
    options: list[str]  # Those that would mend a failure.
    url: str
    html: str
    problems: int


Job = Callable[[Progress], Status]


class Cancelled(Exception):
    """The user stopped the import."""


def start_upload(home: Path, owner: str) -> str:
    """Make room for an upload, and clear those that were abandoned."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in home.iterdir():
        if time.time() - old.stat().st_mtime > KEPT_SECONDS:
            Upload(old).discard()
    token = secrets.token_hex(16)
    _folder(home, token, owner).mkdir()
    return token


def find_upload(home: Path, token: str, owner: str) -> "Upload":
    if not (folder := _folder(home, token, owner)).is_dir():
        raise EracaError("This upload has expired. Reload the page and add the files again.")
    return Upload(folder)


def _folder(home: Path, token: str, owner: str) -> Path:
    return home / hashlib.sha256(f"{token}/{owner}".encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Upload:
    folder: Path

    def tables(self) -> dict[str, Path]:
        """The folders that hold a file."""
        folders = {table: self.folder / table for table in TABLES}
        return {
            table: folder
            for table, folder in folders.items()
            if any(path.is_file() for path in folder.rglob("*"))
        }

    def receive(self, table: str, name: str, body: IO[bytes], size: int) -> None:
        """Stream one file to disk. It appears whole or not at all."""
        path = self._path(table, name)
        if path.exists():
            raise EracaError(
                f"There is already a file {name}. If several files share a name, "
                "add the folder that holds them."
            )
        self._count(1, size)
        partial = self.folder / f".{secrets.token_hex(8)}"
        try:
            with partial.open("wb") as file:
                shutil.copyfileobj(body, file, limits.MEGABYTE)
            if partial.stat().st_size != size:
                raise EracaError(f"{name} did not arrive whole. Add it again.")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            self._count(-1, -size)
            raise

    def check_room(self, files: int, size: int) -> None:
        """Refuse too much before any of it is sent."""
        self._count(files, size)
        self._count(-files, -size)

    def remove(self, table: str, name: str) -> None:
        """Take back one file, or with no name all of a table's."""
        place = self._path(table, name) if name else self._path(table, "_").parent
        files = [path for path in [place, *place.rglob("*")] if path.is_file()]
        self._count(-len(files), -sum(path.stat().st_size for path in files))
        for path in files:
            path.unlink()

    def discard(self) -> None:
        """Delete the upload, unless an import is reading it: that goes on without the page."""
        if not self._is_running():
            shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, job: Job, worded: Callable[[Message], str] = str) -> None:
        """Start the import in the background; `status` follows it, with a fault `worded`."""
        lock = FileLock(self.folder / "running", timeout=0.5, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise EracaError("This import is already running.") from None
        (self.folder / "cancel").unlink(missing_ok=True)
        self._set_status(state="running", done=0, message="Starting")
        threading.Thread(target=self._work, args=(job, worded, lock), daemon=True).start()

    def cancel(self) -> None:
        (self.folder / "cancel").touch()

    def status(self) -> Status:
        is_running = self._is_running()
        status = self._read("status.json", Status(state="new"))
        if status["state"] == "running" and not is_running:
            return {"state": "failed", "message": "The server stopped. Try again."}
        return status

    def _work(self, job: Job, worded: Callable[[Message], str], lock: FileLock) -> None:
        def progress(done: float, message: str) -> None:
            if (self.folder / "cancel").exists():
                raise Cancelled
            self._set_status(state="running", done=done, message=message)

        try:
            result = job(progress)
            for table in TABLES:
                shutil.rmtree(self.folder / table, ignore_errors=True)
            self._write("status.json", result | {"state": "done"})
        except Cancelled:
            self._set_status(state="cancelled", message="Cancelled. Nothing was changed.")
        except EracaError as error:
            self._set_status(
                state="failed", message=worded(error.message), options=error.message.options
            )
        except Exception:
            log.exception("An import failed")
            self._set_status(state="failed", message="That failed; the log says where.")
        finally:
            lock.release()

    def _is_running(self) -> bool:
        try:
            with FileLock(self.folder / "running", timeout=0):
                return False
        except Timeout:
            return True

    def _path(self, table: str, name: str) -> Path:
        parts = name.split("/")
        odd = r"|\.\.?|.*[\\:\x00-\x1f].*"
        is_odd = any(
            re.fullmatch(odd, part, re.DOTALL) or len(part.encode()) > 255 for part in parts
        )
        if table not in TABLES or is_odd or any(map(is_reserved_here, parts)) or len(parts) > 20:
            raise EracaError(f"{name!r} cannot be a file's name here. Rename the file.")
        return self.folder.joinpath(table, *parts)

    def _count(self, files: int, size: int) -> None:
        with FileLock(self.folder / "counting"):
            files_before, size_before = self._read("totals.json", [0, 0])
            files, size = files_before + files, size_before + size
            if files > limits.MAX_UPLOAD_FILES or size > limits.MAX_UPLOAD_BYTES:
                raise EracaError(
                    f"An upload is limited to {limits.MAX_UPLOAD_BYTES // 2**30} GB and "
                    f"{limits.MAX_UPLOAD_FILES:,} files. For more, run `eraca import`."
                )
            self._write("totals.json", [files, size])

    def _set_status(self, **status: Unpack[Status]) -> None:
        self._write("status.json", status)

    def _read(self, name: str, default: T) -> T:
        path = self.folder / name
        with self._turn():
            return json.loads(path.read_text("utf-8")) if path.exists() else default

    def _write(self, name: str, value: Status | list[int]) -> None:
        with self._turn(), atomic_write(self.folder / name, durable=False) as file:
            file.write(json.dumps(value).encode())

    def _turn(self) -> AbstractContextManager[object]:
        """Readers and writers take turns, since Windows cannot replace a file that is open."""
        return FileLock(self.folder / "turn").acquire(poll_interval=0.002)
