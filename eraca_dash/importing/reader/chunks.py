"""A run of rows as a file holds them, before anything is made of the cells."""

import datetime
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.sources import TableSource
from eraca_dash.limits import MAX_CELL_BYTES, MAX_COLUMNS

CHUNK_CELLS = 1_000_000
NO_TEXT = pa.scalar(None, pa.string())

# How far the format itself says that 1.234 has a decimal point.
Point = Literal["certain", "likely", "open"]


@dataclass(frozen=True)
class Chunk:
    """Columns of strings or of numbers, with each row's number as a spreadsheet would show it."""

    columns: dict[str, pa.Array]
    rows: np.ndarray
    done: float = 1.0
    point: Point = "certain"
    numeric: Sequence[int] = ()  # The columns whose first rows hold numbers.
    short_rows: Sequence[int] = ()  # Rows that had too few cells.
    files: Sequence[TableSource] = ()  # Each row's, where rows are made of raw files.
    vectors: pa.Array | None = None  # Packed, once they are taken out of the columns.

    def without(self, dropped: np.ndarray) -> "Chunk":
        if not dropped.any():
            return self
        keep = pa.array(~dropped)
        columns = {name: cells.filter(keep) for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[~dropped])


def column_names(header: Sequence[object], file: str) -> list[str]:
    """Tidy, distinct names; a column that has none is called after its position."""
    if len(header) > MAX_COLUMNS:
        raise EracaError(
            f"{file} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}. "
            "It needs a row for each artifact and a column for each metric.",
            file=file,
        )
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = " ".join(unicodedata.normalize("NFC", cell_text(cell) or "").split())
        if not name or re.fullmatch(r"Unnamed: \d+|__index_level_\d+__", name):
            name = f"column {position}"
        base = name
        while seen[name]:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        seen[name] += 1
        names.append(name)
    return names


def given_names(names: Sequence[str], width: int, file: str) -> list[str]:
    if len(names) != width:
        raise EracaError(
            f"{file} has {width} columns, but ", Option("names"), f" gives {len(names)}.", file=file
        )
    return list(names)


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", name))


def cell_text(value: object) -> str | None:
    """A Python value as its owner would have typed it."""
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, float):
        return None if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=_for_json)
    if isinstance(value, datetime.timedelta):
        return cell_text(value.total_seconds())
    return str(value)


def _for_json(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def text_array(values: Sequence[object]) -> pa.Array:
    return pa.array([cell_text(value) for value in values], pa.string())


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type))


def may_hold(cells: pa.Array, characters: str) -> bool:
    """False only if no cell holds any of these ASCII characters. Far quicker than a search."""
    if not len(codes := letters_of(cells)):
        return False
    span = range(codes.min(), int(codes.max()) + 1)  # In a column of numbers it is narrow.
    possible = [code for code in characters.encode() if code in span]
    content = codes.tobytes() if possible else b""
    return any(code in content for code in possible)


def letters_of(cells: pa.Array) -> np.ndarray:
    """The cells' bytes, end to end. A slice's buffer holds those of its whole column."""
    if not is_text(cells) or not len(cells):
        return np.empty(0, np.uint8)
    ends = _ends(cells)
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[ends[0] : ends[-1]]


def may_be_empty(cells: pa.Array) -> bool:
    """False only if every cell holds some text."""
    if cells.null_count or not len(cells):
        return True
    ends = _ends(cells)
    return bool((ends[1:] == ends[:-1]).any())


def _ends(cells: pa.Array) -> np.ndarray:
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def is_ascii(codes: np.ndarray) -> bool:
    """Several times as quick as `bytes.isascii`."""
    return bool(codes.max(initial=0) < 128)


def check_utf8(columns: Iterable[pa.Array]) -> None:
    """Arrow's own check would add a third to the parsing, and most columns are plain ASCII."""
    for cells in columns:
        if not is_ascii(letters_of(cells)):
            cells.validate(full=True)


def to_mask(flags: pa.Array) -> np.ndarray:
    return np.asarray(flags.fill_null(False) if flags.null_count else flags)


def without_empty_text(cells: pa.Array) -> pa.Array:
    if not is_text(cells) or not may_be_empty(cells):
        return cells
    return pc.if_else(pc.equal(cells, ""), NO_TEXT, cells)


def blank_rows(columns: Iterable[pa.Array], count: int) -> np.ndarray:
    blank = np.ones(count, bool)
    for cells in columns:
        if is_text(cells):
            trimmed = pc.utf8_trim_whitespace(cells) if may_hold(cells, " \t") else cells
            blank &= to_mask(pc.equal(pc.binary_length(trimmed).fill_null(0), 0))
        else:
            blank &= to_mask(cells.is_null())
        if not blank.any():
            break
    return blank


def as_labels(cells: pa.Array) -> pa.Array:
    """Cells as typed, less their padding. Text of several lines keeps its shape."""
    if not is_text(cells):
        if pa.types.is_floating(cells.type):
            distinct = cells.cast(pa.float64()).dictionary_encode()
            return text_array(distinct.dictionary.to_pylist()).take(distinct.indices)
        return cells.cast(pa.string())
    if may_hold(cells, "\r"):
        cells = pc.replace_substring_regex(cells, "\r\n?", "\n")
    if may_hold(cells, "\0"):
        cells = pc.replace_substring(cells, "\0", "")
    if not is_ascii(letters := letters_of(cells)):
        # Normalising is slow. If the cells are normal end to end, so is each.
        if not unicodedata.is_normalized("NFC", str(letters.data, "utf8")):
            cells = pc.utf8_normalize(cells, "NFC")
        cells = pc.replace_substring(cells, "\N{NO-BREAK SPACE}", " ")
    elif _is_trimmed(cells):
        return cells
    trimmed = pc.utf8_trim_whitespace(cells)
    shaped = trimmed
    if may_hold(cells, "\n"):
        shaped = pc.if_else(pc.match_substring(trimmed, "\n"), pc.utf8_trim(cells, "\n"), trimmed)
    return pc.if_else(pc.equal(trimmed, ""), NO_TEXT, shaped) if may_be_empty(trimmed) else shaped


def _is_trimmed(cells: pa.Array) -> bool:
    """True only if all these ASCII cells are filled and unpadded. Trimming would copy them."""
    if may_be_empty(cells):
        return False
    letters, ends = np.frombuffer(cells.buffers()[2], np.uint8), _ends(cells)
    return bool(min(letters.take(ends[:-1]).min(), letters.take(ends[1:] - 1).min()) > ord(" "))


def check_cell_sizes(chunk: Chunk, file: str) -> None:
    for name, cells in chunk.columns.items():
        if is_text(cells) and cells.get_total_buffer_size() > MAX_CELL_BYTES:
            too_long = to_mask(pc.greater(pc.binary_length(cells), MAX_CELL_BYTES))
            if too_long.any():
                raise EracaError(
                    f"{file}, row {chunk.rows[too_long][0]}, column {name!r}: the cell is longer "
                    f"than the limit of {MAX_CELL_BYTES:,} bytes. Shorten or remove it.",
                    file=file,
                    row=int(chunk.rows[too_long][0]),
                    column=name,
                )
