"""Chunks from sources that know their types: Parquet, NumPy, DataFrames and Arrow tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.study.reading.chunks import CHUNK_CELLS, Chunk, column_names, text_array
from eraca_dash.study.reading.options import ReadOptions


def parquet_chunks(path: Path, label: str) -> Iterator[Chunk]:
    import pyarrow.parquet

    # Without a buffer size, a row group is read whole, however large.
    with pyarrow.parquet.ParquetFile(path, buffer_size=2**18, pre_buffer=False) as file:
        names = column_names(file.schema_arrow.names, label)
        start = 0
        for batch in file.iter_batches(_chunk_rows(len(names))):
            yield _chunk(names, batch.columns, start, file.metadata.num_rows)
            start += batch.num_rows


def numpy_chunks(path: Path, label: str, options: ReadOptions) -> Iterator[Chunk]:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except ValueError:
        raise EracaError(
            f"{label} is damaged or holds Python objects, which are never loaded. "
            "Save an array of numbers."
        ) from None
    return memory_chunks(array, label, options)


def memory_chunks(data: Any, label: str, options: ReadOptions) -> Iterator[Chunk]:
    header, columns = _columns_of(data, label)
    if isinstance(data, np.ndarray) and options.names:
        if len(options.names) != len(columns):
            raise EracaError(
                f"{label} has {len(columns)} columns, but --names gives {len(options.names)}."
            )
        header = list(options.names)
    names = column_names(header, label)
    if len({len(column) for column in columns}) != 1:
        raise EracaError(f"{label} needs at least one column, and columns of one length.")
    total, step = len(columns[0]), _chunk_rows(len(names))
    for start in range(0, max(total, 1), step):
        parts = [_to_arrow(column[start : start + step]) for column in columns]
        yield _chunk(names, parts, start, total)


def _columns_of(data: Any, label: str) -> tuple[list[Any], list[Any]]:
    if isinstance(data, list | tuple):
        data = pd.DataFrame(list(data))
    if isinstance(data, pd.DataFrame):
        if any(data.index.names) or not pd.api.types.is_integer_dtype(data.index):
            data = data.reset_index(allow_duplicates=True)
        header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in data]
        return header, [column.array for _, column in data.items()]
    if isinstance(data, pa.Table | pa.RecordBatch):
        return data.schema.names, data.columns
    if isinstance(data, np.ndarray):
        if data.dtype.names:
            return _columns_of({name: data[name] for name in data.dtype.names}, label)
        if data.ndim in (1, 2):
            table = data[:, None] if data.ndim == 1 else data
            return [""] * table.shape[1], list(table.T)
        raise EracaError(f"{label} has {data.ndim} dimensions. Give one row for each artifact.")
    if isinstance(data, Mapping):
        return _spread(data)
    raise EracaError(
        f"A {type(data).__name__} is no table. Give a path, a DataFrame or a NumPy array."
    )


def _spread(data: Mapping[Any, Any]) -> tuple[list[Any], list[Any]]:
    """A field of vectors, as in a pyribs archive, becomes measures_0, measures_1 and so on."""
    columns: dict[Any, Any] = {}
    for name, values in data.items():
        if isinstance(values, np.ndarray) and values.ndim == 2:
            columns |= {f"{name}_{number}": part for number, part in enumerate(values.T)}
        else:
            columns[name] = values.array if isinstance(values, pd.Series) else values
    return list(columns), list(columns.values())


def _to_arrow(values: Any) -> pa.Array:
    if isinstance(values, np.ndarray) and not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if isinstance(values, pd.arrays.NumpyExtensionArray):
        values = np.asarray(values)
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        try:
            values = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # Mixed types.
            return text_array([None if value is pd.NA else value for value in values])
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _plain(cells: pa.Array) -> pa.Array:
    """Numbers stay numbers; everything else becomes text."""
    if pa.types.is_dictionary(cells.type):
        return _plain(cells.dictionary_decode())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    if pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_nested(cells.type) or pa.types.is_duration(cells.type):
        return text_array(cells.to_pylist())
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        return text_array(cells.to_pylist())


def _chunk(names: list[str], columns: list[pa.Array], start: int, total: int) -> Chunk:
    end = start + len(columns[0])
    plain = dict(zip(names, map(_plain, columns), strict=True))
    return Chunk(plain, np.arange(start + 1, end + 1), end / max(total, 1))


def _chunk_rows(width: int) -> int:
    return min(CHUNK_CELLS // max(width, 1), 2**17)
