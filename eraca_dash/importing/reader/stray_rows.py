"""Drop the rows of a hand-kept table that are not data: blanks, comments, headers, totals.

A row that holds valid values goes only if they are the sums or means of the rows above it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.importing.reader.chunks import (
    Chunk,
    blank_rows,
    is_text,
    may_be_empty,
    may_hold,
    to_mask,
)
from eraca_dash.importing.reader.header import is_blank, is_comment
from eraca_dash.importing.reader.options import fold
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.spelling import is_missing, read_number
from eraca_dash.phrases import counted, listed

_SUMMARY = re.compile(
    r"(?:(?P<total>(?:grand )?total[es]?|sum(?:me|a)?|gesamt)|(?P<median>median)"
    r"|(?P<mean>mean|average|avg|mittelwert|moyenne|media)|(?P<sd>sd|std|stdev)):?"
)
LAST_ROWS = 20
_CHECKED_COLUMNS = 8

Skipped = dict[str, list[int]]


def without_stray_rows(
    read: Callable[[Report], Iterator[Chunk]], file: str, report: Report
) -> Iterator[Chunk]:
    skipped: Skipped = {"a comment": [], "a repeated header": [], "a remark": [], "a total": []}
    short: list[int] = []
    held: list[Chunk] = []
    is_whole = True
    for chunk in read(report):
        short += chunk.short_rows
        chunk = _drop_strays(chunk, skipped)
        if held and not len(chunk.rows):
            continue
        # The last rows are judged beside those above them, which may lie in the chunk before.
        while len(held) > (0 if len(chunk.rows) > LAST_ROWS else 1):
            is_whole = False
            yield held.pop(0)
        held.append(chunk)
    if held:
        end = _drop_remarks(_joined(held), skipped["a remark"])
        again = (_drop_strays(chunk, {what: [] for what in skipped}) for chunk in read(Report()))
        start = _first_total(end, None if is_whole else again)
        skipped["a total"] += end.rows[start:].tolist()
        if 0 < start == len(end.rows) and (word := _summary_word(end, start - 1)):
            kept = f"kept row {end.rows[-1]}, {word!r}: it does not sum up the rows above."
            report.note(kept, file)
        for chunk in held:
            yield chunk.without(np.isin(chunk.rows, skipped["a remark"] + skipped["a total"]))
    for what, rows in skipped.items():
        if rows:
            report.note(f"skipped {what} in row {listed(sorted(rows), 5)}.", file)
    if short := sorted(set(short).difference(*skipped.values())):
        report.note(
            f"{counted(len(short), 'row')} with too few cells (row {listed(short, 5)}): "
            "read the last columns as missing.",
            file,
        )


def _joined(chunks: Sequence[Chunk]) -> Chunk:
    columns = {
        name: pa.concat_arrays([chunk.columns[name].cast(pa.string()) for chunk in chunks])
        for name in chunks[0].columns
    }
    return replace(chunks[0], columns=columns, rows=np.concatenate([each.rows for each in chunks]))


def _drop_strays(chunk: Chunk, skipped: Skipped) -> Chunk:
    (name, first), *_ = chunk.columns.items()
    if not is_text(first):  # Floats come only from rows that are plainly data.
        return chunk
    # Without these characters in a filled first column, no row is blank, a comment or a header.
    if not may_be_empty(first) and not may_hold(first, f" \t#`{name[0]}"):
        return chunk
    dropped = blank_rows(chunk.columns.values(), len(first))
    suspects = to_mask(pc.equal(pc.ascii_trim_whitespace(first), name))
    if chunk.numeric and may_hold(first, "#`"):
        suspects = suspects | to_mask(pc.match_substring_regex(first, r"^\s*(#|```)"))
    for at in np.flatnonzero(suspects).tolist():
        row = _row(chunk, at)
        if sum(fold(a) == fold(b) for a, b in zip(row, chunk.columns, strict=True)) > len(row) / 2:
            skipped["a repeated header"].append(chunk.rows[at])
        elif is_comment(row) and _cannot_be_data(row, chunk.numeric):
            skipped["a comment"].append(chunk.rows[at])
        else:
            continue
        dropped[at] = True
    return chunk.without(dropped)


def _cannot_be_data(row: Sequence[str], numeric: Sequence[int]) -> bool:
    """Text may start with #, but not in a column of numbers, nor with words in all of those."""
    filled = [row[at] for at in numeric if at < len(row) and not is_missing(row[at])]
    has_only_words = bool(filled) and not any(map(read_number, filled))
    return bool(numeric) and (0 in numeric or has_only_words or is_blank(row[1:]))


def _drop_remarks(chunk: Chunk, skipped: list[int]) -> Chunk:
    """Words alone at the end, below a blank row or in a column of numbers."""
    start = len(chunk.rows)
    for at in _last_rows(chunk) if chunk.numeric and len(chunk.columns) > 1 else ():
        first, *rest = _row(chunk, at)
        if read_number(first) or is_missing(first) or not is_blank(rest):
            break
        if 0 in chunk.numeric or chunk.rows[at] > chunk.rows[at - 1] + 1:
            start = at
    skipped += chunk.rows[start:].tolist()
    return chunk.without(np.arange(len(chunk.rows)) >= start)


def _first_total(chunk: Chunk, whole: Iterable[Chunk] | None) -> int:
    """Where totals start in the last chunk. The `whole` is read again only if there may be any."""
    end = len(chunk.rows)
    start = min(takewhile(lambda at: _summary_word(chunk, at), _last_rows(chunk)), default=end)
    if start == end and not _outweighs(chunk, 2 if whole is None else 100):
        return end
    last = _row(chunk, end - 1)
    checked = [at for at in chunk.numeric if at < len(last) and read_number(last[at])]
    earlier = {(at, mark): np.zeros(3) for at in checked[:_CHECKED_COLUMNS] for mark in ".,"}
    for each in whole or ():
        for at, mark in earlier:
            earlier[at, mark] += _moments(_values(each, at, mark)[each.rows < chunk.rows[0]])
    for first in range(min(start, end - 1), end):
        words = [_summary_word(chunk, at) for at in range(first, end)]
        for mark in ".," if checked else "":
            if all(
                _sums_up(_values(chunk, at, mark), earlier[at, mark], words)
                for at in checked[:_CHECKED_COLUMNS]
            ):
                return first
    return end


@np.errstate(all="ignore")
def _moments(values: np.ndarray) -> np.ndarray:
    finite = values[np.isfinite(values)]
    return np.array([len(finite), finite.sum(), np.square(finite).sum()])


@np.errstate(all="ignore")
def _sums_up(column: np.ndarray, earlier: np.ndarray, words: Sequence[str | None]) -> bool:
    """Are the last values what their rows' `words` say of the rest, as far as rounding shows?"""
    above, last = column[: -len(words)], column[-len(words) :]
    count, total, squares = earlier + _moments(above)
    if np.isnan(last[-1]) or count < 2:
        return False
    spread = max(squares - total**2 / count, 0)
    statistics: dict[str | None, Sequence[float]] = {
        "total": (total, total / count),  # It has a mean where a sum would make no sense.
        "mean": (total / count,),
        "median": () if earlier[0] else (np.nanmedian(above),),
        "sd": (np.sqrt(spread / count), np.sqrt(spread / (count - 1))),
    }
    for word, value in zip(words, last, strict=True):
        if not (named := _SUMMARY.fullmatch(fold(word or ""))):
            return bool(np.isclose(total, value, rtol=1e-6, atol=0))
        digits = max(len(np.format_float_positional(value).partition(".")[2]), 1)
        fits = np.isclose(statistics[named.lastgroup], value, rtol=1e-3, atol=0.51 * 0.1**digits)
        if not (np.isnan(value) or fits.any()):
            return False
    return True


def _summary_word(chunk: Chunk, at: int) -> str | None:
    for cells, cell in zip(chunk.columns.values(), _row(chunk, at), strict=True):
        # A group may well be called "mean".
        if _SUMMARY.fullmatch(fold(cell)) and pc.sum(pc.equal(cells, cell)).as_py() == 1:
            return cell.strip()
    return None


def _outweighs(chunk: Chunk, times: int) -> bool:
    """Could the last row be a sum, whatever it is called? In few rows that may be chance."""
    columns, large = [*chunk.columns.values()], 0
    for at in chunk.numeric[:_CHECKED_COLUMNS] if len(chunk.rows) > 5 else ():
        if at < len(columns):
            spelled = (read_number(cell or "") for cell in columns[at][-LAST_ROWS:].to_pylist())
            *above, last = (abs(n.with_point or n.with_comma or 0) if n else 0 for n in spelled)
            large += sum(map(bool, above)) > 3 and last > times * max(above)
    return large > 1


def _values(chunk: Chunk, at: int, mark: str) -> np.ndarray:
    cells = [*chunk.columns.values()][at]
    try:
        values = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        coded = cells.dictionary_encode()
        spelled = map(read_number, coded.dictionary.to_pylist())
        values = pa.array([n and n.value(mark) for n in spelled], pa.float64()).take(coded.indices)
    return np.asarray(values)


def _last_rows(chunk: Chunk) -> range:
    return range(len(chunk.rows) - 1, 0, -1)[:LAST_ROWS]


def _row(chunk: Chunk, at: int) -> list[str]:
    return [str(cells[at]) if cells[at].is_valid else "" for cells in chunk.columns.values()]
