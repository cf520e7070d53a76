"""Tell a table that was saved as .txt from a level and from prose."""

import re
from collections import Counter
from collections.abc import Sequence

from eraca_dash.importing.reader.dialect import SEPARATORS, SPACE, Dialect
from eraca_dash.importing.reader.json_tables import JSON_START
from eraca_dash.importing.reader.options import TABLE
from eraca_dash.importing.reader.spelling import read_number
from eraca_dash.kinds.kind import ColumnKind, Kind

_JUDGED_LINES = 60
# Whole numbers with no header, five or more to a row, may be tiles as well as ratings.
_NUMBERED_TILES = re.compile(r"\d{5,}|(-?\d{1,3}[, ] *){4,}-?\d{1,3},?")
_SENTENCE_END = re.compile(r"[^\W\d][.!?]\W?$")
_MOST_TILE_NUMBERS = 30


def readings_of(text: str, kinds: Sequence[Kind]) -> list[str]:
    """What a text file may be. One answer is a clear one; a blank file gives none."""
    lines = [line.strip() for line in text.split("\n")[:_JUDGED_LINES] if line.strip()]
    if not lines:
        return []
    grids = [kind for kind in kinds if isinstance(kind, ColumnKind)]
    if _are_numbered_tiles(lines):
        return [TABLE, *(kind.name for kind in grids)]
    # A level's walls look like comments, and its titles like a column of numbers.
    marks = "".join("".join(lines).split())[:5_000]
    has_few_digits = 5 * sum(map(str.isdecimal, marks)) < len(marks)
    is_grid = (
        has_few_digits
        and not re.search(r'[\t,"]', marks + lines[0])
        and any(kind.recognises_file(text) for kind in grids)
    )
    if not is_grid and _is_table(lines):
        return [TABLE]
    # A grid of letters is no prose.
    for kind in dict.fromkeys([*grids, *kinds]):
        if kind.recognises_file(text):
            return [kind.name]
    return [TABLE, *(kind.name for kind in kinds)]


def _are_numbered_tiles(lines: Sequence[str]) -> bool:
    rows = [line for line in lines if not line.startswith(";")]
    if len(rows) < 2 or not all(map(_NUMBERED_TILES.fullmatch, rows)):
        return False
    if all(map(str.isdecimal, rows)):
        return len(set(map(len, rows))) == 1
    return len(set(re.findall(r"\d+", " ".join(rows)))) <= _MOST_TILE_NUMBERS


def _is_table(lines: Sequence[str]) -> bool:
    if JSON_START.match("".join(lines[:3])):
        return True
    lines = [line[:10_000] for line in lines if not line.startswith("#")]
    are_sentences = [bool(_SENTENCE_END.search(line)) for line in lines]
    is_prose = 2 * sum(are_sentences) > len(lines) and are_sentences[0]
    for separator in "\t" if is_prose else SEPARATORS:
        rows = list(
            map(str.split, lines) if separator == SPACE else Dialect(separator).reader(lines)
        )
        for width, count in Counter(map(len, rows)).most_common(1):
            even = [row for row in rows if len(row) == width]
            if count < 2 or 2 * count <= len(rows):
                continue
            if any(map(_holds_numbers, zip(*even, strict=True))):
                return True
            header = lines[0].split(separator)
            is_header = all(re.fullmatch(r'"?\w[\w ]{0,30}"?', name) for name in header)
            if separator != SPACE and width > 1 and count == len(rows) and is_header:
                return True
    return False


def _holds_numbers(cells: Sequence[str]) -> bool:
    """But for a header. "1." numbers the lines of a list, and "1--" starts a level's row."""
    numbers = [read_number(cell) for cell in cells if re.search(r"\d[%)]?$|\d \w{1,3}$", cell)]
    return 2 * sum(map(bool, numbers)) >= len(cells)
