"""Drop the rows of a hand-kept table that are not data: blanks, comments, headers, totals."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from eraca_dash.study.reading.chunks import Chunk, may_hold, to_mask
from eraca_dash.study.reading.header import is_comment
from eraca_dash.study.reading.options import fold
from eraca_dash.study.reading.report import Report, listed
from eraca_dash.study.reading.spelling import read_number

_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|median:?|sd|std|gesamt|summe")


def without_stray_rows(chunks: Iterator[Chunk], file: str, report: Report) -> Iterator[Chunk]:
    skipped: dict[str, list[int]] = {"a comment": [], "a repeated header": [], "a total": []}
    held = None
    for chunk in chunks:
        chunk = _drop_strays(chunk, skipped)
        if held is not None and not len(chunk.rows):
            continue
        if held is not None:
            yield held
        held = chunk
    if held is not None:
        yield _drop_totals(held, skipped["a total"])
    for what, rows in skipped.items():
        if rows:
            report.note(f"skipped {what} in row {listed(sorted(rows), 5)}.", file)


def _drop_strays(chunk: Chunk, skipped: dict[str, list[int]]) -> Chunk:
    (name, first), *_ = chunk.columns.items()
    dropped = np.ones(len(first), bool)
    for cells in chunk.columns.values():
        trimmed = pc.utf8_trim_whitespace(cells) if may_hold(cells, " \t") else cells
        dropped &= to_mask(pc.equal(pc.binary_length(trimmed).fill_null(0), 0))
        if not dropped.any():
            break
    suspects = to_mask(pc.equal(first, name))
    if may_hold(first, "#`"):
        suspects = suspects | to_mask(pc.match_substring_regex(first, r"^\s*(#|```)"))
    for at in np.flatnonzero(suspects).tolist():
        row = [cell or "" for cell in _row(chunk, at)]
        if sum(fold(a) == fold(b) for a, b in zip(row, chunk.columns, strict=True)) > len(row) / 2:
            skipped["a repeated header"].append(chunk.rows[at])
        elif is_comment(row) and (row[0].startswith("# ") or _has_numbers(chunk)):
            skipped["a comment"].append(chunk.rows[at])
        else:
            continue
        dropped[at] = True
    return chunk.without(dropped) if dropped.any() else chunk


def _drop_totals(chunk: Chunk, skipped: list[int]) -> Chunk:
    dropped = np.zeros(len(chunk.rows), bool)
    for at in range(len(chunk.rows) - 1, 0, -1):
        row = zip(chunk.columns.values(), _row(chunk, at), strict=True)
        words = [(cells, cell) for cells, cell in row if cell and not read_number(cell)]
        if len(words) != 1 or not _SUMMARY.fullmatch(fold(words[0][1])):
            break
        if pc.sum(pc.equal(*words[0])).as_py() > 1:  # A group may well be called "mean".
            break
        dropped[at] = True
        skipped.append(chunk.rows[at])
    return chunk.without(dropped) if dropped.any() else chunk


def _has_numbers(chunk: Chunk) -> bool:
    """Without them, a row of text that starts with # looks like any other."""
    heads = (cell for cells in chunk.columns.values() for cell in cells[:20].to_pylist())
    return any(read_number(cell) for cell in heads if cell)


def _row(chunk: Chunk, at: int) -> list[str | None]:
    return [cells[at].as_py() for cells in chunk.columns.values()]
