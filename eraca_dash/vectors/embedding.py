"""Embedding many texts: each only once, with progress, and so that an interrupted run resumes."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from eraca_dash.errors import EracaError
from eraca_dash.study.components import ModelRecord
from eraca_dash.study.vectors import Vectors, pack_vectors
from eraca_dash.vectors.model import Model, load_model

if TYPE_CHECKING:
    from eraca_dash.importing import Workers

_LETTERS_A_CORE = 50_000  # A second or two, which is all that an interruption loses.


def embed_texts(
    model: Model,
    texts: Sequence[str],
    checkpoint: Path | None,
    workers: "Workers",
    progress: Callable[[float], None],
) -> dict[str, bytes | None]:
    """Each text's packed vector. Finished ones are kept in the folder `checkpoint`."""
    is_local = workers is None or isinstance(workers, int)
    size = _LETTERS_A_CORE * ((os.cpu_count() or 1) if is_local else 1)
    distinct = list(dict.fromkeys(texts))
    is_long = sum(map(len, distinct)) > size

    def key(text: str) -> bytes:
        return hashlib.sha256((model.record.digest + text).encode()).digest()

    is_begun = checkpoint is not None and checkpoint.exists()
    with closing(_connect(checkpoint if is_long or is_begun else None)) as db:
        query = "SELECT vector FROM done WHERE key = ?"
        done = {text: cell for text in distinct for (cell,) in db.execute(query, (key(text),))}
        # Texts of like length fill each other's batches.
        waiting = sorted((text for text in distinct if text not in done), key=len)
        parts = list(_parts(waiting, size))
        left, total = sum(map(len, waiting)), max(1, sum(map(len, distinct)))
        progress(1 - left / total)
        with closing(_embedded(model, parts, workers)) as results:
            for part, vectors in zip(parts, results, strict=True):
                cells = dict(zip(part, pack_vectors(vectors), strict=True))
                with db:
                    rows = ((key(text), cell) for text, cell in cells.items())
                    db.executemany("REPLACE INTO done VALUES (?, ?)", rows)
                done |= cells
                left -= sum(map(len, part))
                progress(1 - left / total)
    return done


def _connect(folder: Path | None) -> sqlite3.Connection:
    if folder:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    db = sqlite3.connect(folder / "vectors.sqlite" if folder else ":memory:", 60)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, vector BLOB)"
    )
    return db


def _parts(texts: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    start = letters = 0
    for end, text in enumerate(texts, 1):
        letters += len(text)
        if letters >= size or end == len(texts):
            yield texts[start:end]
            start, letters = end, 0


def _embedded(
    model: Model, parts: Sequence[Sequence[str]], workers: "Workers"
) -> Generator[Vectors, None, None]:
    if workers is None or isinstance(workers, int):
        threads = None if workers is None else max(workers, 1)
        yield from (model.embed(part, threads) for part in parts)
        return
    futures = [workers.submit(_on_worker, model.place, model.record, part) for part in parts]
    try:
        yield from (future.result() for future in futures)
    finally:
        workers.cancel(futures)


def _on_worker(place: str, record: ModelRecord, texts: Sequence[str]) -> Vectors:
    model = load_model(place, record.revision, fetch=True)
    if model.record.digest != record.digest:
        raise EracaError(f"A worker of the cluster has another model in {place}. Copy it there.")
    return model.embed(texts, threads=1)
