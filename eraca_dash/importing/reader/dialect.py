"""Work out what separates the cells of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing.reader.header import HEAD_ROWS, is_blank, is_comment
from eraca_dash.importing.reader.spelling import read_number
from eraca_dash.limits import MAX_ROW_BYTES

if TYPE_CHECKING:
    from _csv import Reader

SPACE = " "
# Earlier ones win ties, being rarer inside cells.
SEPARATORS = ("\t", ";", "|", ",", SPACE)
ONE_COLUMN = "\x1f"
_MARK = "\N{BYTE ORDER MARK}"
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACE, "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class Dialect:
    separator: str
    # Space before an opening quote, or between columns: Arrow's parser cannot skip it.
    padded: bool = False

    def reader(self, lines: Iterable[str]) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
        if self.separator == SPACE:
            lines = (line.replace("\t", SPACE).strip() + "\n" for line in lines)
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True)

    def unpadded(self, lines: pa.Buffer) -> pa.Buffer:
        """These UTF-8 lines, with no space before a quoted cell."""
        text = pa.scalar(lines.to_pybytes()).cast(pa.string())
        return pc.replace_substring_regex(text, _quoted_cell(self.separator), r"\1\3").as_buffer()


def find_dialect(lines: Sequence[str], given: str | None, file: str) -> Dialect:
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0] if lines else ""):
        given = given or declared[1]
    separator = _NAMED.get(given, given) if given else _likeliest_separator(lines, file)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise EracaError(
            f"{given!r} is no separator. Give one character, tab or space as ",
            Option("separator"),
            ".",
        )
    if separator == SPACE:
        irregular = r"^[ \t]|\t|  | \r?$"
        body = (line for line in lines if not line.startswith("#"))
        return Dialect(SPACE, any(re.search(irregular, line) for line in body))
    cells = re.finditer(_quoted_cell(separator), "".join(lines))
    return Dialect(separator, any(cell[2] and cell.start(2) >= len(lines[0]) for cell in cells))


def _quoted_cell(separator: str) -> str:
    """Its groups are what comes before the cell, the padding, and the cell as far as it goes."""
    return rf'(^{_MARK}?|[\x{ord(separator):02x}\r\n])( *)((?:"[^"]*"?)+)'


def _likeliest_separator(lines: Sequence[str], file: str) -> str:
    scores = {separator: _regularity(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if best == "\t" and scores[SPACE]:
        return _tab_or_space(lines, file)
    perfect = [separator for separator in SEPARATORS if scores[separator] == 1]
    if len(perfect) < 2 or best == "\t":
        rival = max((each for each in SEPARATORS if each != ","), key=scores.__getitem__)
        if best == "," and scores[rival] > 0.5:
            return _comma_or(rival, lines, file)
        return best if scores[best] else ONE_COLUMN
    # In "0,5;0,7" only the semicolon leaves nothing but numbers.
    numbers = {each: _share_of_numbers(_usual_rows(lines, each)[-1]) for each in perfect}
    first, second, *_ = ranked = sorted(perfect, key=lambda separator: -numbers[separator])
    if numbers[first] > numbers[second] or (numbers[first] and first == ";"):
        return first
    raise _ambiguous(file, ranked)


def _tab_or_space(lines: Sequence[str], file: str) -> str:
    """Between tabs, "2 108" may be one number or two. A header tells which."""
    by_tab, by_space = _usual_rows(lines, "\t"), _usual_rows(lines, SPACE)
    parts = (cell.split() for cell in by_tab[0])
    if not any(len(each) > 1 and _share_of_numbers(each) == 1 for each in parts):
        return "\t"
    if not _share_of_numbers(by_space[0]):
        return SPACE
    raise _ambiguous(file, ["\t", SPACE])


def _comma_or(rival: str, lines: Sequence[str], file: str) -> str:
    """Decimal commas also make even rows, as in "0,5  0,7"."""
    by_comma, by_rival = _usual_rows(lines, ","), _usual_rows(lines, rival)
    joins = (a[-1:] + b[:1] for row in by_comma for a, b in pairwise(row))
    if not all(re.fullmatch(r"\d\d", join) for join in joins):
        return ","
    gain = _share_of_numbers(by_rival[-1]) - _share_of_numbers(by_comma[-1])
    has_names = not _share_of_numbers(by_rival[0])
    if gain > 0 and has_names:
        return rival
    if gain > 0 or (gain == 0 and has_names):
        raise _ambiguous(file, [rival, ","])
    return ","


def _share_of_numbers(row: Sequence[str]) -> float:
    return sum(bool(read_number(cell)) for cell in row) / len(row)


def _ambiguous(file: str, separators: Sequence[str]) -> EracaError:
    first, second, *_ = separators
    names = {separator: name for name, separator in _NAMED.items()}
    choices = {names.get(each, each): names.get(each, "bar").capitalize() for each in separators}
    return EracaError(
        f"{file} splits into even rows at both {first!r} and {second!r}. Give the right one with ",
        Option("separator"),
        ".",
        file=file,
        question=ImportQuestion("What separates the cells?", "separator", choices),
    )


def _regularity(lines: Sequence[str], separator: str) -> float:
    """The share of rows that have the usual number of cells; 0 if this is not the separator."""
    rows = list(_table_rows(lines, separator))
    usual = _usual_rows(lines, separator)
    if not usual or (width := len(usual[0])) < 2:
        return 0
    # One name above "0,5" or "12 ms" heads one column.
    has_one_name = (width, len(rows[0]), len(usual)) == (2, 1, len(rows) - 1)
    if has_one_name and all(read_number(separator.join(row)) for row in usual):
        return 0
    share = len(usual) / len(rows)
    if separator != SPACE:
        return share
    # Sentences and padded cells hold spaces too, so white space needs a stronger case.
    last = usual[-1][:50]
    is_table = any(map(read_number, last)) and not any(cell[-1:] in ",;|" for cell in last)
    return 0.9 * share if is_table and share > 0.5 else 0


def _usual_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows = list(_table_rows(lines, separator))
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width] * (1 + (width > 1)), width), default=0)
    return [row for row in rows if len(row) == width]


def _table_rows(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    rows = Dialect(separator).reader(lines)
    return islice((row for row in rows if not is_blank(row) and not is_comment(row)), HEAD_ROWS)
