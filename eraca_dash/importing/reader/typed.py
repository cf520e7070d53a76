"""Chunks from sources that know their types: arrays, DataFrames and binary tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash import limits
from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.archives import check_unpacked_size
from eraca_dash.importing.reader.chunks import (
    CHUNK_CELLS,
    Chunk,
    column_names,
    given_names,
    text_array,
)
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import Cells, TableData, TableSource
from eraca_dash.importing.reader.vectors import is_vector_column
from eraca_dash.phrases import listed


def parquet_chunks(source: TableSource, options: ReadOptions, report: Report) -> Iterator[Chunk]:
    import pyarrow.parquet

    place = source.open_seekable() if source.archive else source.path
    # Without a buffer size, a row group is read whole, however large.
    with pyarrow.parquet.ParquetFile(place, buffer_size=2**18, pre_buffer=False) as file:
        names = column_names(file.schema_arrow.names, source.label)
        start = 0
        for batch in file.iter_batches(_chunk_rows(len(names), options)):
            yield _chunk(names, batch.columns, start, file.metadata.num_rows, options)
            start += batch.num_rows


def feather_chunks(source: TableSource, options: ReadOptions, report: Report) -> Iterator[Chunk]:
    with source.open_seekable() as stream, pa.ipc.open_file(stream) as file:
        names, start = column_names(file.schema.names, source.label), 0
        for number in range(file.num_record_batches):
            batch = file.get_batch(number)
            total = start + batch.num_rows * (file.num_record_batches - number)
            yield _chunk(names, batch.columns, start, total, options)
            start += batch.num_rows


def numpy_chunks(source: TableSource, options: ReadOptions, report: Report) -> Iterator[Chunk]:
    label = source.label
    try:
        with source.open_seekable() as file:
            if source.archive or source.suffix == ".npz":
                data = np.load(file, allow_pickle=False)
            else:
                data = np.load(str(source.path), mmap_mode="r", allow_pickle=False)
            if isinstance(data, np.lib.npyio.NpzFile):
                data = _arrays_of(data, source, report)
    except EracaError:
        raise
    except (ValueError, MemoryError):
        raise EracaError(
            f"{label} is damaged or holds Python objects, which are never loaded. "
            "Save an array of numbers.",
            file=label,
        ) from None
    return _data_chunks(data, label, options)


def _arrays_of(
    file: np.lib.npyio.NpzFile, source: TableSource, report: Report
) -> np.ndarray | dict[str, np.ndarray]:
    assert file.zip
    unpacked = sum(member.file_size for member in file.zip.infolist())
    check_unpacked_size(source.label, unpacked, source.stored_bytes)
    _check_loadable(source.label, unpacked)
    arrays = {name: array for name, array in file.items() if np.ndim(array) in (1, 2)}
    if others := [name for name in file if name not in arrays]:
        report.note(f"left out {listed(others)}: a column has one value a row.", source.label)
    if len({len(array) for array in arrays.values()}) != 1:
        lengths = listed([f"{name} has {len(array):,}" for name, array in arrays.items()])
        raise EracaError(
            f"{source.label} is no table: it needs arrays with one number of rows "
            f"({lengths or 'it has none'}).",
            file=source.label,
        )
    (name, first), *rest = arrays.items()
    return first if not rest and (name == "arr_0" or first.dtype.names) else arrays


def coded_chunks(
    source: TableSource, options: ReadOptions, report: Report, *, reader: str
) -> Iterator[Chunk]:
    """A rating needs its codes and a condition their labels, so a coded column gives both."""
    import pyreadstat

    label, read = source.label, getattr(pyreadstat, reader)
    try:
        with source.open_seekable() as file:
            _, about = read(file, metadataonly=True)
            rows = about.number_rows or source.stored_bytes // max(about.number_columns, 1)
            _check_loadable(label, max(source.stored_bytes, 8 * rows * about.number_columns))
            file.seek(0)
            frame, about = read(file)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        raise EracaError(f"{label} is damaged or cut short. Save it again.", file=label) from None
    for name, words in about.variable_value_labels.items():
        if frame[name].dropna().isin(list(words)).all():
            frame[f"{name} (label)"] = frame[name].map(words)
            report.note("kept the codes, and put their value labels in “(label)” columns.", label)
    return _data_chunks(frame, label, options)


def _check_loadable(label: str, size: int) -> None:
    if size > limits.MAX_DOCUMENT_BYTES:
        raise EracaError(
            f"{label} is over the limit of {limits.MAX_DOCUMENT_BYTES // limits.MEGABYTE} MB, "
            "unpacked, for its format. Save it as CSV or Parquet.",
            file=label,
        )


def memory_chunks(source: TableSource, options: ReadOptions, report: Report) -> Iterator[Chunk]:
    return _data_chunks(source.data, source.label, options)


def _data_chunks(data: TableData, label: str, options: ReadOptions) -> Iterator[Chunk]:
    header, columns = _columns_of(data, label)
    if isinstance(data, np.ndarray) and options.names:
        header = given_names(options.names, len(columns), label)
    names = column_names(header, label)
    if len({len(column) for column in columns}) != 1:
        raise EracaError(f"{label} needs at least one column, and columns of one length.")
    total, step = len(columns[0]), _chunk_rows(len(names), options)
    for start in range(0, max(total, 1), step):
        parts = [_to_arrow(column[start : start + step]) for column in columns]
        yield _chunk(names, parts, start, total, options)


def _columns_of(data: TableData, label: str) -> tuple[Sequence[object], list[Cells]]:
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


def _spread(data: Mapping[str, Cells]) -> tuple[Sequence[object], list[Cells]]:
    """A field of vectors, as in a pyribs archive, becomes measures_0, measures_1 and so on."""
    columns: dict[str, Cells] = {}
    for name, values in data.items():
        if isinstance(values, np.ndarray) and values.ndim == 2:
            columns |= {f"{name}_{number}": part for number, part in enumerate(values.T)}
        else:
            columns[name] = values.array if isinstance(values, pd.Series) else values
    return list(columns), list(columns.values())


def _to_arrow(values: Cells) -> pa.Array:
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


def _numbers_or_text(cells: pa.Array) -> pa.Array:
    """Numbers stay numbers; everything else becomes text."""
    if pa.types.is_dictionary(cells.type):
        return _numbers_or_text(cells.dictionary_decode())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    if pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    if not (pa.types.is_nested(cells.type) or pa.types.is_duration(cells.type)):
        with suppress(pa.ArrowException):
            return cells.cast(pa.string())
    return text_array(cells.to_pylist())


def _chunk(
    names: list[str], columns: list[pa.Array], start: int, total: int, options: ReadOptions
) -> Chunk:
    end = start + len(columns[0])
    named = {
        name: cells
        if is_vector_column(name, options) and pa.types.is_nested(cells.type)
        else _numbers_or_text(cells)
        for name, cells in zip(names, columns, strict=True)
    }
    return Chunk(named, np.arange(start + 1, end + 1), end / max(total, 1))


def _chunk_rows(width: int, options: ReadOptions) -> int:
    return min(CHUNK_CELLS // max(width, 1), 2**17 if options.vector is None else 2**12)
