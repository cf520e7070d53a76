"""Find where a table starts among the first rows of a file or sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.chunks import column_names, given_names
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.spelling import is_missing, read_number
from eraca_dash.phrases import counted, shorten

HEAD_ROWS = 200
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%°$€£#]|°?[CF]|[kMGmµnc]?(m|s|g|Hz|W|B|V)(\^?[23²³]|/[sh])?"
    r"|px|min|sec|h|hp|lbs?|mpg|count|years?|units?"
)

_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_YEAR = re.compile(r"(19|20)\d\d")

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_data_row: int  # Counted from 0 among the rows given.
    numeric: list[int]


def is_blank(row: Row) -> bool:
    return not any(cell.strip() for cell in row)


def is_comment(row: Row) -> bool:
    """Not every # starts one: "#1", "#ff0000" and a tile map start rows that hold numbers."""
    first = row[0].lstrip() if row else ""
    if "\n" in first or _SPREADSHEET_ERROR.match(first) or not first.startswith(("#", "//", "```")):
        return False
    return first == "#" or first.startswith("# ") or not any(map(read_number, row[1:50]))


def find_header(rows: Sequence[Row], file: str, options: ReadOptions, report: Report) -> Header:
    filled = [number for number, row in enumerate(rows) if not is_blank(row)]
    if not filled:
        raise EracaError(f"{file} is empty. Export it again.")
    body = [rows[number] for number in filled if _may_be_data(rows[number])]
    body = body or [rows[number] for number in filled]
    body = body[len(body) // 2 :]
    width = Counter(map(len, body)).most_common(1)[0][0]
    column_names(range(width), file)  # Refuse a table that is too wide before studying it.
    numeric = [column for column in range(width) if _is_numeric(body, column)]

    # Qualtrics writes names, then questions, then a row of ids.
    ids = next((n for n in filled[1:5] if '{"ImportId":' in "".join(rows[n][:1])), None)
    if options.header is None and ids is not None:
        at: int | None = max(ids - 2, filled[0])
    elif options.header is None:
        at = _header_row(rows, filled, width, numeric)
    elif 0 <= options.header <= len(rows):
        at = options.header - 1 if options.header else None
    else:
        raise EracaError(
            f"{file} has no row {options.header} to take as its header. Check ",
            Option("header"),
            ".",
            file=file,
        )

    if at is None:
        cells = [""] * width
        start = next((n for n in filled if _is_data(rows[n], width, numeric)), filled[0])
        if not options.names:
            report.note(
                ("no header, so the columns are numbered; ", Option("names"), " names them."), file
            )
    else:
        cells, start = _header_cells(rows[at], body, width), at + 1
        if ids is not None and ids >= start:
            start = ids + 1
        elif start < len(rows) and _describes(rows[start], cells):
            start += 1
        if start > at + 1:
            report.note(
                f"took rows {at + 1} to {start} as the header, with names in the first.", file
            )
        if start < len(rows) and _is_units(rows[start], numeric):
            report.note(f"skipped row {start + 1}, which holds units.", file)
            start += 1
    if above := [n for n in filled if n < (start if at is None else at)]:
        first = shorten(" ".join(rows[above[0]]).strip(), 40)
        report.note(f"skipped {counted(len(above), 'row')} above the table ({first!r}).", file)
    if options.names and at is not None:
        report.note(("has a header, so ", Option("names"), " does not apply to it."), file)
    elif options.names:
        cells = given_names(options.names, len(cells), file)
    return Header(column_names(cells, file), start, numeric)


def _may_be_data(row: Row) -> bool:
    return not is_comment(row) or (row[0] != "#" and any(map(read_number, row[1:50])))


def _is_numeric(body: Sequence[Row], column: int) -> bool:
    cells = [row[column] for row in body[-30:] if column < len(row) and not is_missing(row[column])]
    return 2 * sum(bool(read_number(cell.removeprefix("# "))) for cell in cells) > len(cells)


def _tally(row: Row, numeric: list[int]) -> tuple[int, int]:
    """How many numbers, and how many words, the row has where numbers belong."""
    cells = [row[column] for column in numeric if column < len(row) and not is_missing(row[column])]
    numbers = sum(read_number(cell) is not None for cell in cells)
    return numbers, len(cells) - numbers


def _is_data(row: Row, width: int, numeric: list[int]) -> bool:
    numbers, words = _tally(row, numeric)
    return numbers > words and len(row) >= width and not is_comment(row)


def _header_row(
    rows: Sequence[Row], filled: list[int], width: int, numeric: list[int]
) -> int | None:
    """The fullest row of words above the data."""
    if _counts_from_zero(rows[filled[0]], [rows[number] for number in filled[1:]]):
        return filled[0]
    best, best_score = None, 0.0
    for number in filled[:50]:
        row = _uncommented(rows[number], width)
        distinct = len({cell.strip() for cell in row} - {""})
        if _is_data(rows[number], width, numeric):
            # "Seed,42" above the header is no data: it leaves most of the row empty.
            if 2 * sum(bool(cell.strip()) for cell in row) > width and (
                best_score > width / 2 or not _wordy_row_follows(rows, number, width, numeric)
            ):
                break
            continue
        numbers, words = _tally(row, numeric)
        is_remark = is_comment(rows[number])
        fits = len(row) == width if is_remark else len(row) >= width - 1
        if fits and (not numeric or words >= max(numbers, 1)):
            # A header with gaps still beats the rows of a table that has no numbers.
            score: float = distinct if numeric or 2 * distinct <= width else width
            score -= 0.5 * (is_remark and row[0] != "#")
            if score > best_score and (distinct > 1 or len(numeric) <= 1):
                best, best_score = number, score
    if best is None and numeric and _names_are_numbers(rows[filled[0]], rows[filled[-1]], numeric):
        return filled[0]
    if (
        best is None
        and len(filled) > 1
        and _is_too_short_a_header(rows[filled[0]], rows[filled[0] + 1], numeric)
    ):
        return filled[0]
    return best


def _is_too_short_a_header(row: Row, below: Row, numeric: list[int]) -> bool:
    """As in `x,y` above `0,5,0,7`. Taking it for a title would hide the fault in the rows."""
    names = sum(bool(cell.strip()) for cell in row)
    return (
        names > 1
        and not is_comment(row)
        and not _tally(row, numeric)[0]
        and bool(_tally(below, numeric)[0])
    )


def _wordy_row_follows(rows: Sequence[Row], number: int, width: int, numeric: list[int]) -> bool:
    """Is there a full header just below, after a blank line?"""
    below = rows[number + 1 : number + 12]
    return any(
        is_blank(gap) and len(row) == width and _tally(row, numeric) == (0, len(numeric))
        for gap, row in pairwise(below)
    )


def _names_are_numbers(first: Row, last: Row, numeric: list[int]) -> bool:
    """As in `name,2019,2020`, or in `x,1,2`, where a word heads one column of numbers."""
    names = [first[column].strip() for column in numeric if column < len(first)]
    if len(names) > 1 and names == sorted(set(names)) and all(map(_YEAR.fullmatch, names)):
        return True
    whole = all(not read_number(cell) or cell.strip().isdigit() for cell in first)
    return len(first) == len(last) and _tally(first, numeric)[1] > 0 and whole


def _counts_from_zero(row: Row, below: Sequence[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, 2."""
    cells = list(row[1:] if row[0] == "" else row)
    counts = len(cells) > 1 and cells == [str(number) for number in range(len(cells))]
    return counts and (row[0] == "" or any("." in cell for row in below[:5] for cell in row))


def _uncommented(row: Row, width: int) -> list[str]:
    """NumPy writes its header as a comment."""
    if row[0].strip() == "#":
        return list(row[1:] if len(row) > width else row)
    return [row[0].removeprefix("# "), *row[1:]]


def _header_cells(row: Row, body: Sequence[Row], width: int) -> list[str]:
    cells = _uncommented(row, width) if row else []
    if len(cells) == width - 1:
        if all(not data[-1].strip() for data in body if len(data) == width):
            return [*cells, ""]
        # R leaves the row numbers out of its header.
        numbers = [int(data[0]) for data in body if data[0].isdecimal()]
        if len(numbers) == len(body) > 1 and numbers == [*range(numbers[0], numbers[-1] + 1)]:
            return ["", *cells]
    return cells or [""] * width


def _describes(row: Row, names: Row) -> bool:
    """A second header has no numbers, and says some of the names again."""
    letters = ([re.sub(r"[\W_]", "", cell).casefold() for cell in each] for each in (row, names))
    again = sum(bool(a) and a == b for a, b in zip(*letters, strict=False))
    return again > 1 and not any(map(read_number, row))


def _is_units(row: Row, numeric: list[int]) -> bool:
    """Not `m,-,-`, which may be a participant's row with its numbers missing."""
    cells = {cell.strip() for cell in row} - {""}
    has_units = _tally(row, numeric)[1] > 0 or (bool(numeric) and cells == {"-"})
    return has_units and all(_UNIT.fullmatch(cell) for cell in cells)
