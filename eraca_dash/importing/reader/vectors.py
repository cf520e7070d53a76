"""Vectors that come with a table: a column of lists, a run of numbered columns, or an array."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.chunks import NO_TEXT, Chunk, is_text
from eraca_dash.importing.reader.options import Purpose, ReadOptions, fold
from eraca_dash.limits import MAX_DIMENSIONS
from eraca_dash.study.vectors import Vectors, pack_vectors

_NO_VECTOR = pa.array(["", "na", "n/a", "nan", "none", "null"])


def is_vector_column(name: str, options: ReadOptions) -> bool:
    return isinstance(options.vector, str) and fold(name) == fold(options.vector)


def with_vectors_apart(chunk: Chunk, options: ReadOptions, file: str) -> Chunk:
    """Take the vectors out of the columns, so that no role is guessed for them."""
    if not isinstance(options.vector, str):
        return chunk
    numbered = re.escape(fold(options.vector)) + r"[ _.]?(\d+)"
    whole = [name for name in chunk.columns if is_vector_column(name, options)]
    parts = {int(m[1]): name for name in chunk.columns if (m := re.fullmatch(numbered, fold(name)))}
    if not (names := whole[:1] or [parts[number] for number in sorted(parts)]):
        return chunk
    place = f"{file}, column {options.vector!r}"
    try:
        if whole:
            vectors = _from_lists(chunk.columns[names[0]], chunk.rows, place)
        else:
            vectors = np.column_stack([_floats(chunk.columns[name]) for name in names])
    except pa.ArrowException as error:
        raise EracaError(
            f"{place} must hold lists of numbers, such as [0.1, -0.2], each written out whole "
            f"({error}).",
            file=file,
            column=names[0],
        ) from error
    others = {name: cells for name, cells in chunk.columns.items() if name not in names}
    return replace(chunk, columns=others, vectors=_packed(vectors, chunk.rows, place))


def given_array(options: ReadOptions, purpose: Purpose) -> np.ndarray | None:
    given = options.vector.get(purpose) if isinstance(options.vector, Mapping) else options.vector
    if given is None or isinstance(given, str):
        return None
    array = np.asarray(given)
    if array.ndim != 2 or array.dtype.kind not in "fiu":
        raise EracaError("The array of ", Option("vector"), " needs a row of numbers for each row.")
    return array


def cells_of_array(array: np.ndarray, start: int, count: int) -> pa.Array:
    if start + count > len(array):
        check_array_length(array, start + count, "at least ")
    rows = np.arange(start, start + count)
    return _packed(array[rows].astype(np.float32), rows + 1, "The array of vectors")


def check_array_length(array: np.ndarray, rows: int, bound: str = "") -> None:
    if len(array) != rows:
        raise EracaError(
            f"The array has {len(array):,} vectors, but its table has {bound}{rows:,} rows."
        )


def _from_lists(cells: pa.Array, rows: np.ndarray, place: str) -> Vectors:
    if is_text(cells):
        bare = pc.utf8_trim(pc.replace_substring(cells, '"', ""), "[]() \t\r\n")
        bare = pc.if_else(pc.is_in(pc.utf8_lower(bare), _NO_VECTOR), NO_TEXT, bare)
        cells = pc.split_pattern_regex(bare, r"\s*[,;]\s*|\s+")
    if cells.null_count == len(cells):
        return np.empty((len(cells), 0), np.float32)
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    size = int(lengths[(lengths > 0).argmax()])
    if len(odd := np.flatnonzero((lengths > 0) & (lengths != size))):
        raise EracaError(
            f"{place}, row {rows[odd[0]]}: the vector has {lengths[odd[0]]:,} numbers, where "
            f"others have {size:,}. A study's vectors must all come from one model.",
            row=int(rows[odd[0]]),
        )
    vectors = np.full((len(cells), size), np.nan, np.float32)
    vectors[lengths > 0] = _floats(cells.flatten()).reshape(np.count_nonzero(lengths), size)
    return vectors


def _floats(cells: pa.Array) -> Vectors:
    return np.asarray(cells.cast(pa.float32(), safe=False))


def _packed(vectors: Vectors, rows: np.ndarray, place: str) -> pa.Array:
    if vectors.shape[1] > MAX_DIMENSIONS:
        raise EracaError(
            f"{place}: the vectors have {vectors.shape[1]:,} numbers; the limit is "
            f"{MAX_DIMENSIONS:,}."
        )
    is_whole = np.isfinite(vectors).all(axis=1) | np.isnan(vectors).all(axis=1)
    if not is_whole.all():
        row = int(rows[~is_whole][0])
        raise EracaError(
            f"{place}, row {row}: a number of the vector is missing or infinite. Correct it, or "
            "leave the whole vector out.",
            row=row,
        )
    return pa.array(pack_vectors(vectors), pa.binary())
