"""Chunks from JSON and JSON Lines. Numbers stay as typed until their column's role is known."""

import json
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.chunks import Chunk, column_names, text_array
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.text_files import TextFile
from eraca_dash.limits import MAX_DOCUMENT_BYTES, MEGABYTE

RECORDS_A_CHUNK = 10_000
JSON_START = re.compile(r'(\[\s*)?\{\s*"')

_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


def json_chunks(file: TextFile, report: Report) -> Iterator[Chunk]:
    records = _line_records(file) if _is_json_lines(file) else _document_records(file, report)
    while batch := list(islice(records, RECORDS_A_CHUNK)):
        rows = pd.json_normalize([_named(record, file.label, row) for row, record, _ in batch])
        names = column_names(list(rows), file.label)
        columns = {
            name: text_array(rows[key].tolist()) for name, key in zip(names, rows, strict=True)
        }
        yield Chunk(columns, np.array([number for number, _, _ in batch]), batch[-1][2])


def _is_json_lines(file: TextFile) -> bool:
    with file.text() as stream:
        lines = [line.strip() for line in stream.read(MEGABYTE).split("\n") if line.strip()]
    if not lines:
        raise EracaError(f"{file.label} is empty. Export it again.")
    if file.source.suffix in (".jsonl", ".ndjson"):
        return not re.match(r"\[\s*\{", "".join(lines[:2]))
    return len(lines) > 1 and lines[0][:1] + lines[0][-1:] + lines[1][:1] == "{}{"


def _line_records(file: TextFile) -> Iterator[tuple[int, object, float]]:
    read = 0
    for number, line in enumerate(file.lines(), 1):
        read += len(line)
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            yield number, _parse(line.strip(), file.label, number), read / file.size


def _document_records(file: TextFile, report: Report) -> Iterator[tuple[int, object, float]]:
    if file.size > MAX_DOCUMENT_BYTES:
        raise EracaError(
            f"{file.label} is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB for one JSON "
            "document. Save it as JSON Lines, CSV or Parquet."
        )
    with file.text() as stream:
        records = _records_in(_parse(stream.read(), file.label, 1), file.label, report)
    return ((number, record, number / len(records)) for number, record in enumerate(records, 1))


def _parse(text: str, file: str, first_line: int) -> object:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise EracaError(
            f"{file}, line {line}, character {error.colno} is not valid JSON ({error.msg}). "
            "Correct it, or export the file again.",
            file=file,
            row=line,
        ) from None
    except RecursionError:
        raise EracaError(f"{file} is nested too deeply to be a table.") from None


def _records_in(document: object, file: str, report: Report) -> list[object]:
    """The rows of a list of records, of a wrapper around one, or of pandas' layouts."""
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        values = list(document.values())
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
        tables = [key for key, value in document.items() if _is_records(value)]
        if len(tables) == 1:
            report.note(f"read the list {tables[0]!r}.", file)
            return list(document[tables[0]])
        if tables:  # One list a participant or a group.
            return [{"key": key, **record} for key in tables for record in document[key]]
        if all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        if values and all(isinstance(value, dict) for value in values):
            if all(key.isdecimal() for key in values[0]):
                return [{name: document[name].get(key) for name in document} for key in values[0]]
            return [{"key": key, **record} for key, record in document.items()]
    raise EracaError(f'{file} holds no table. It needs a list of records: [{{"x": 1, "y": 2}}].')


def _is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _named(record: object, file: str, number: int) -> dict[str, object]:
    if isinstance(record, list):
        return {f"column {position}": value for position, value in enumerate(record, 1)}
    if not isinstance(record, dict):
        raise EracaError(
            f'{file}, row {number} is no record. A row looks like {{"x": 1, "y": 2}}.',
            file=file,
            row=number,
        )
    return record
