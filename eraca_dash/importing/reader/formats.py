"""Tell a source's format by its first bytes, and stream it as chunks."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from functools import partial

import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader import typed
from eraca_dash.importing.reader.archives import ZIP_DAMAGE
from eraca_dash.importing.reader.blocks import PlainNumbers
from eraca_dash.importing.reader.chunks import Chunk, check_cell_sizes
from eraca_dash.importing.reader.delimited import delimited_chunks
from eraca_dash.importing.reader.json_tables import JSON_START, json_chunks
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import FORMATS, TableSource
from eraca_dash.importing.reader.stray_rows import without_stray_rows
from eraca_dash.importing.reader.text_files import inspect_text, open_bytes, undecodable
from eraca_dash.importing.reader.vectors import with_vectors_apart
from eraca_dash.importing.reader.workbooks import workbook_chunks
from eraca_dash.phrases import listed

_MAGIC = {
    b"PAR1": "Parquet",
    b"ARROW1": "Feather",
    b"\x93NUMPY": "NumPy",
    b"$FL2": "SPSS",
    b"$FL3": "SPSS",
    b"<stata_dta>": "Stata",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"%PDF-": "PDF",
    b"{\\rtf": "rich text",
    b"SQLite format 3": "SQLite",
    b"\x89HDF": "HDF5",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
}
# An .npz starts as a workbook does, and Stata's older files have no mark.
_BY_SUFFIX = {".npz": "NumPy", ".dta": "Stata"}


def table_chunks(
    source: TableSource, options: ReadOptions, report: Report, plain: PlainNumbers | None = None
) -> Iterator[Chunk]:
    """Only with `plain` may the cells of a CSV file come as floats."""
    label = source.label
    if zips := source.unread_beside:
        report.note(f"Left out {listed(zips, 3)}: a .zip beside tables is not read.")
    try:
        found = _format_of(source, options)
        read = partial(_text_chunks, plain=plain) if found == "text" else _READERS[found]
        for chunk in read(source, options, report):
            check_cell_sizes(chunk, label)
            yield with_vectors_apart(chunk, options, label)
    except UnicodeError:
        raise undecodable(label) from None
    except (OSError, pa.ArrowException, *ZIP_DAMAGE) as error:
        # Arrow's own words for a system error hold the whole path.
        number = getattr(error, "errno", None)
        cause = os.strerror(number) if number else "it is damaged or cut short"
        raise EracaError(
            f"{label} cannot be read: {cause}. Check or export it.", file=label
        ) from error


def _format_of(source: TableSource, options: ReadOptions) -> str:
    if source.path is None:
        return "memory"
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    with open_bytes(source) as file:
        start = file.read(1024)
    is_wide_text = options.encoding or start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    is_binary = (
        not is_wide_text and len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > 2 and 0 in start
    )
    unmarked = f"binary {source.suffix}".strip() if is_binary else "text"
    found = next((name for magic, name in _MAGIC.items() if start.startswith(magic)), unmarked)
    if found != "text" and found not in _READERS:
        raise EracaError(
            f"{source.label} is not a table in a supported format: {found} files cannot be "
            f"read. Save it as {FORMATS}.",
            file=source.label,
        )
    return found


def _text_chunks(
    source: TableSource, options: ReadOptions, report: Report, plain: PlainNumbers | None
) -> Iterator[Chunk]:
    # Blocks check their own text, which saves reading the file twice.
    file = inspect_text(source, options.encoding, report, may_assume=plain is not None)
    with file.text() as stream:
        opening = stream.read(100).lstrip()
    if source.suffix in (".json", ".jsonl", ".ndjson") or JSON_START.match(opening):
        return json_chunks(file.in_full(report), report)
    return without_stray_rows(partial(delimited_chunks, file, options, plain), file.label, report)


def _sheet_chunks(source: TableSource, options: ReadOptions, report: Report) -> Iterator[Chunk]:
    return without_stray_rows(partial(workbook_chunks, source, options), source.label, report)


_READERS: dict[str, Callable[[TableSource, ReadOptions, Report], Iterator[Chunk]]] = {
    "workbook": _sheet_chunks,
    "memory": typed.memory_chunks,
    "Parquet": typed.parquet_chunks,
    "Feather": typed.feather_chunks,
    "NumPy": typed.numpy_chunks,
    "SPSS": partial(typed.coded_chunks, reader="read_sav"),
    "Stata": partial(typed.coded_chunks, reader="read_dta"),
}
