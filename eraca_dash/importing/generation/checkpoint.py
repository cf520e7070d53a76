"""Finished batches, kept on disk so that memory stays flat and an interrupted run resumes."""

import hashlib
import json
import sqlite3
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eraca_dash.importing.generation.task import Batch
from eraca_dash.importing.generation.time_limit import TimeLimitReached

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (run TEXT PRIMARY KEY, files TEXT, first TEXT);
CREATE TABLE IF NOT EXISTS batches (
    run TEXT, start INTEGER, stop INTEGER, rows INTEGER, numbers BLOB, texts TEXT);
CREATE UNIQUE INDEX IF NOT EXISTS batch_order ON batches (run, start);
CREATE TABLE IF NOT EXISTS failures (
    run TEXT, culprit TEXT, position INTEGER, kind TEXT, message TEXT);
CREATE INDEX IF NOT EXISTS failure_order ON failures (run, culprit, kind, position);
CREATE INDEX IF NOT EXISTS failure_place ON failures (run, position);
COMMIT;
"""
_LISTED_FAILURES = 10


def connect(path: Path | str) -> sqlite3.Connection:
    """Open a checkpoint, and hold it against other runs until it is closed."""
    db = sqlite3.connect(path, timeout=0, check_same_thread=False)
    db.executescript(_SCHEMA)
    return db


class Checkpoint:
    """The batches of one group. `run` is a digest of all that decides them."""

    def __init__(self, db: sqlite3.Connection, run: str) -> None:
        self._db, self._run = db, run

    def begin(self, *, unseeded_first: str | None) -> None:
        """Keep earlier batches only if new ones can stand beside them.

        A generator that ignores the seed and starts as it did before would repeat itself.
        """
        query = "SELECT files, first FROM runs WHERE run = ?"
        if earlier := self._db.execute(query, [self._run]).fetchone():
            files = json.loads(earlier[0])
            repeats = unseeded_first is not None and unseeded_first == earlier[1]
            if not repeats and all(_digest(file) == digest for file, digest in files.items()):
                self._forget_passing_failures()
                return
        with self._db as db:
            for table in ("runs", "batches", "failures"):
                db.execute(f"DELETE FROM {table} WHERE run = ?", [self._run])
            files = {file: _digest(file) for file in _users_modules()}
            row = self._run, json.dumps(files), unseeded_first
            db.execute("INSERT INTO runs VALUES (?, ?, ?)", row)

    def _forget_passing_failures(self) -> None:
        """Try again where all failed, as a service may have been down, or time ran out."""
        failed = "FROM failures WHERE run = :run AND position >= {} AND position < {}"
        with self._db as db:
            spans = db.execute(
                "SELECT run, start, stop FROM batches WHERE run = :run AND "
                "(SELECT count(DISTINCT position) = stop - start OR max(kind = :late) "
                f"{failed.format('start', 'stop')})",
                {"run": self._run, "late": TimeLimitReached.__name__},
            )
            for run, start, stop in spans.fetchall():
                span = {"run": run, "start": start, "stop": stop}
                db.execute(f"DELETE {failed.format(':start', ':stop')}", span)
                db.execute("DELETE FROM batches WHERE run = :run AND start = :start", span)

    def gaps(self, count: int) -> list[range]:
        """The positions that no batch covers yet."""
        query = "SELECT start, stop FROM batches WHERE run = ? ORDER BY start"
        gaps, reached = [], 0
        for start, stop in [*self._db.execute(query, [self._run]), (count, count)]:
            gaps.append(range(reached, start))
            reached = stop
        return [gap for gap in gaps if gap]

    def save(self, batch: Batch) -> None:
        row = batch.span.start, batch.span.stop, len(batch.texts), batch.values.tobytes()
        with self._db as db:
            db.execute(
                "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)",
                [self._run, *row, json.dumps(batch.texts)],
            )
            db.executemany(
                "INSERT INTO failures VALUES (?, ?, ?, ?, ?)",
                [(self._run, *failure) for failure in batch.failures],
            )

    def rows(self) -> int:
        query = "SELECT total(rows) FROM batches WHERE run = ?"
        return int(self._db.execute(query, [self._run]).fetchone()[0])

    def batches(self) -> Iterator[Batch]:
        """In order, leaving out those in which no artifact was made."""
        query = "SELECT * FROM batches WHERE run = ? AND rows ORDER BY start"
        for _, start, stop, rows, numbers, texts in self._db.execute(query, [self._run]):
            values = np.frombuffer(numbers).reshape(rows, -1)
            yield Batch(range(start, stop), values, json.loads(texts))

    def problems(self, of: str) -> list[str]:
        """A sentence for each function and type of error. Artifacts are numbered from 1."""
        sentences = []
        kinds = "SELECT culprit, kind, count(*) FROM failures WHERE run = ? GROUP BY culprit, kind"
        for culprit, kind, count in self._db.execute(kinds, [self._run]).fetchall():
            first = self._db.execute(
                "SELECT position + 1, message FROM failures"
                " WHERE run = ? AND culprit = ? AND kind = ? ORDER BY position LIMIT ?",
                [self._run, culprit, kind, _LISTED_FAILURES],
            ).fetchall()
            numbers = ", ".join(str(number) for number, _ in first)
            numbers += ", …" if count > len(first) else ""
            sentences.append(
                f"{culprit} failed on {count:,} of {of} (no. {numbers}) with {kind}: {first[0][1]}."
            )
        return sentences


def _users_modules() -> list[str]:
    """Imported functions travel by name, so an edit to them shows only in their files."""
    installed = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[2]))
    files = (
        getattr(module, "__dict__", {}).get("__file__")
        for module in list(sys.modules.values())
        if module is not sys.modules["__main__"]
    )
    return [
        file
        for file in files
        if isinstance(file, str) and "-packages" not in file and not file.startswith(installed)
    ]


def _digest(file: str) -> str | None:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if Path(file).is_file() else None
