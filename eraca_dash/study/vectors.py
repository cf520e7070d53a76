"""The vectors of a study's rows.

On their way in they are the column `VECTOR`, so that they follow their rows: bytes in a frame of
artifacts, and lists of one size in a backdrop's batches.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from eraca_dash.arrays import Mask

Vectors = NDArray[np.float32]
"""A row for each artifact, which is all NaN where it has no vector."""

VECTOR = "(vector)"


def pack_vectors(vectors: ArrayLike) -> list[bytes | None]:
    """The cells of a frame's column."""
    rows = np.asarray(vectors, "<f4")
    return [row.tobytes() if has else None for row, has in zip(rows, has_vector(rows), strict=True)]


def unpack_vectors(cells: Sequence[object], dimensions: int = 0) -> Vectors:
    """With no `dimensions`, the rows are as long as the first vector, or empty."""
    dimensions = dimensions or next((len(c) // 4 for c in cells if isinstance(c, bytes)), 0)
    missing = np.full(dimensions, np.nan, "<f4").tobytes()
    packed = b"".join(cell if isinstance(cell, bytes) else missing for cell in cells)
    return np.frombuffer(packed, "<f4").reshape(len(cells), dimensions)


def to_column(vectors: Vectors) -> pa.Array:
    """The column of a batch."""
    return pa.FixedSizeListArray.from_arrays(pa.array(vectors.ravel()), vectors.shape[1])


def from_column(column: pa.ChunkedArray) -> Vectors:
    values = column.combine_chunks().flatten().to_numpy()
    return np.asarray(values, "<f4").reshape(len(column), column.type.list_size)


def has_vector(vectors: Vectors) -> Mask:
    return np.asarray(np.isfinite(vectors[:, :1]).any(axis=1))


def store_vectors(db: sqlite3.Connection, vectors: Iterable[tuple[str, bytes | None]]) -> None:
    """By the artifact's id. None takes its vector away."""
    cells = list(vectors)
    gone = ((artifact,) for artifact, cell in cells if not cell)
    db.executemany("DELETE FROM vectors WHERE artifact_id = ?", gone)
    db.executemany("REPLACE INTO vectors VALUES (?, ?)", (each for each in cells if each[1]))


def stored_by_text(db: sqlite3.Connection, texts: Sequence[str]) -> dict[str, bytes]:
    query = (
        "SELECT text, vector FROM artifacts JOIN vectors ON artifact_id = id "
        "WHERE text IN (SELECT value FROM json_each(?))"
    )
    return dict(db.execute(query, (json.dumps(texts),)))


def checkpoint_folder(study: Path) -> Path:
    """Where an interrupted run keeps the vectors that it had finished."""
    return study.with_name(f".{study.name}.embedding")


def load_vectors(db: sqlite3.Connection, ids: Sequence[str], dimensions: int = 0) -> Vectors | None:
    """None if no artifact has a vector, and no `dimensions` are known from the backdrop."""
    first = db.execute("SELECT length(vector) / 4 FROM vectors LIMIT 1").fetchone()
    if not (dimensions := first[0] if first else dimensions):
        return None
    vectors = np.full((len(ids), dimensions), np.nan, np.float32)
    places = {artifact: place for place, artifact in enumerate(ids)}
    for artifact, cell in db.execute("SELECT artifact_id, vector FROM vectors"):
        if artifact in places:
            vectors[places[artifact]] = np.frombuffer(cell, "<f4")
    vectors.flags.writeable = False
    return vectors
