"""Turn a file's cells into float64 columns, a chunk at a time, without guessing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing.reader.chunks import NO_TEXT, Chunk, is_text, may_hold, to_mask
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.spelling import (
    CURRENCY,
    MISSING_WORDS,
    decimal_evidence,
    read_number,
)

VOTERS = 200
_PLAIN = r"^-?(\d+(\{mark}\d*)?|\{mark}\d+)([eE][-+]?\d+)?$"
_AMBIGUOUS = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"
_AMBIGUOUS_FIRST = _AMBIGUOUS.removesuffix("$") + r"($|[(,] ?~?\d)"  # Of two quantities.
_WHOLE_PRICE = rf"^\s*(?:{CURRENCY}) ?\d+(,\d\d\d)*\s*$"
_MARKS = {".": "A point: 1,234 is over a thousand", ",": "A comma: 1.234 is over a thousand"}


@dataclass
class NumberReader:
    """Reads the numeric `columns` of one file. Each settles its decimal mark when it needs one."""

    file: str
    columns: Sequence[str]
    options: ReadOptions
    report: Report
    reread: Callable[[], Iterator[Chunk]]
    marks: dict[str, str] = field(default_factory=dict)
    _shared_mark: str | None = None
    _untidy: set[str] = field(default_factory=set)  # They failed a cast, and failing is slow.

    def read(self, chunk: Chunk, name: str, unit: str = "") -> np.ndarray:
        cells, declared = chunk.columns[name], self.options.missing_in(name)
        if is_text(cells):
            mark = self._mark(chunk, name)
            values = None if unit or name in self._untidy else _cast(cells, mark)
            if values is None:
                self._untidy.add(name)
                values = self._read_untidy(cells, chunk.rows, name, mark, unit)
        else:
            values = np.asarray(cells.cast(pa.float64(), safe=False))
        spelled = filter(None, map(read_number, declared))
        stand_ins = [number.with_point or number.with_comma or 0.0 for number in spelled]
        return np.where(np.isin(values, stand_ins), np.nan, values) if stand_ins else values

    def share_mark(self) -> str | None:
        """The mark of every column that has shown one. It then settles later doubts too."""
        if len(marks := set(self.marks.values())) != 1:
            return None
        (self._shared_mark,) = marks
        return self._shared_mark

    def _read_untidy(
        self, cells: pa.Array, rows: np.ndarray, name: str, mark: str, unit: str
    ) -> np.ndarray:
        """Mostly the trouble is only padding, or a word such as NA among plain numbers."""
        cells = pc.ascii_trim_whitespace(cells) if may_hold(cells, " \t") else cells
        is_word = to_mask(pc.greater(cells, ":"))  # Digits, signs and marks sort before it.
        words = np.flatnonzero(is_word)
        numbers = cells.filter(pa.array(~is_word)) if len(words) else cells
        if unit or (plain := _cast_if_likely(numbers, mark)) is None:
            return self._read_spelled(cells, rows, name, mark, unit)
        if not len(words):
            return plain
        values = np.empty(len(cells))
        values[~is_word] = plain
        values[words] = self._read_spelled(cells.take(words), rows[words], name, mark, unit)
        return values

    def _read_spelled(
        self, cells: pa.Array, rows: np.ndarray, name: str, mark: str, unit: str
    ) -> np.ndarray:
        cells = pc.utf8_trim_whitespace(cells)
        words = pa.array([*MISSING_WORDS, *map(str.lower, self.options.missing_in(name))])
        cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), words), NO_TEXT, cells)
        if not unit and (values := _cast_if_likely(cells, mark)) is not None:
            return values
        bare = pc.replace_substring(cells, unit, "") if unit else cells
        bare = pc.utf8_trim_whitespace(bare)
        plain = pc.match_substring_regex(bare, _PLAIN.format(mark=mark))
        if unit:
            plain = pc.and_(plain, pc.or_(pc.ends_with(cells, unit), pc.starts_with(cells, unit)))
        values = np.array(_floats(pc.if_else(plain, bare, NO_TEXT), mark))
        odd = np.flatnonzero(to_mask(pc.invert(plain)))
        spellings = cells.take(odd).dictionary_encode()
        codes = spellings.indices.to_numpy()
        readings = [_read_cell(cell, mark, unit) for cell in spellings.dictionary.to_pylist()]
        if unit and any(
            n and n.second for n in map(read_number, spellings.dictionary[:20].to_pylist())
        ):
            self.report.note(
                f"Where a cell of {name!r} holds two quantities, read the one in {unit}."
            )
        values[odd] = np.array([value for value, _ in readings])[codes]
        reasons = np.array([why for _, why in readings], dtype=object)[codes]
        for why in dict.fromkeys(why for _, why in readings if why):
            ruined = odd[reasons == why]
            self.report.ruin(self.file, name, why, rows[ruined], cells.take(ruined))
        return values

    def _mark(self, chunk: Chunk, name: str) -> str:
        if name not in self.marks:
            if not may_hold(chunk.columns[name], ".,") or not (mark := self._settle(chunk, name)):
                return "."
            self.marks[name] = mark
            if mark == ",":
                self.report.note("read commas in numbers as decimal marks.", self.file)
        return self.marks[name]

    def _settle(self, chunk: Chunk, name: str) -> str | None:
        cells = chunk.columns[name]
        if chunk.point == "certain" and _holds(cells, r"^-?\d*\.\d+$"):
            return "."
        if not may_hold(cells, ",") and _holds(cells[:VOTERS], r"^-?0\.\d+$|^-?\d+\.\d\d?$"):
            return "."
        # The option speaks only where cells do not, since it covers files from many hands.
        if mark := _vote([cells]) or self.options.decimal:
            return mark
        doubtful = np.flatnonzero(to_mask(pc.match_substring_regex(cells, _AMBIGUOUS_FIRST)))
        if not len(doubtful):
            return None
        if mark := self._shared_mark or self._vote_in(chunk):
            return mark
        if chunk.point != "open" and not may_hold(cells.take(doubtful), ","):
            self.report.note(
                ("read points, as in 1.234, as decimal marks (", Option("decimal"), ")."), self.file
            )
            return "."
        for later in self.reread():
            if mark := self._vote_in(later):
                return mark
        row, cell = int(chunk.rows[doubtful[0]]), cells[doubtful[0]].as_py().strip()
        question = ImportQuestion("Which is the decimal mark?", "decimal", _MARKS)
        prices = to_mask(pc.match_substring_regex(cells.take(doubtful), _WHOLE_PRICE))
        if chunk.point != "open" and prices.all():  # No price is given in thousandths.
            notice = f"Read the commas in prices such as {cell} as thousands separators ("
            self.report.ask(question, (notice, Option("decimal"), ")."))
            return "."
        raise EracaError(
            f"{self.file}, row {row}, column {name!r}: {cell} could have a decimal mark or a "
            "thousands separator, and nothing else in the file says which. Give the mark with ",
            Option("decimal"),
            " (. or ,).",
            file=self.file,
            row=row,
            column=name,
            question=question,
        )

    def _vote_in(self, chunk: Chunk) -> str | None:
        return _vote(chunk.columns[name] for name in self.columns if name in chunk.columns)


def _vote(columns: Iterable[pa.Array]) -> str | None:
    votes: Counter[str | None] = Counter()
    for cells in columns:
        if may_hold(cells, ".,"):
            # The head nearly always decides, and searching the rest is not free.
            for part in (cells[:VOTERS], cells):
                marked = part.filter(pc.match_substring_regex(part, r"[.,]\d"))
                telling = marked.filter(pc.invert(pc.match_substring_regex(marked, _AMBIGUOUS)))
                found = Counter(filter(None, map(decimal_evidence, telling[:VOTERS].to_pylist())))
                if found.total() >= VOTERS // 10:
                    break
            votes.update(found)
    if not votes:
        return None
    return "," if votes[","] > votes["."] else "."


def _holds(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _cast(cells: pa.Array, mark: str) -> np.ndarray | None:
    """The quick way, for columns of plain numbers; None for any other."""
    if mark == "," and may_hold(cells, "."):
        return None
    try:
        return _floats(cells, mark)
    except pa.ArrowInvalid:
        return None


def _cast_if_likely(cells: pa.Array, mark: str) -> np.ndarray | None:
    """A cast that fails is slow, so this tries a little first."""
    return None if _cast(cells[:VOTERS], mark) is None else _cast(cells, mark)


def _floats(cells: pa.Array, mark: str) -> np.ndarray:
    if mark == "," and may_hold(cells, ","):
        # No length changes, so this is several times as quick as replacing cell by cell.
        *places, letters = pa.concat_arrays([cells]).buffers()  # Without the rest of a slice.
        places.append(pa.py_buffer(letters.to_pybytes().replace(b",", b".")))
        cells = pa.Array.from_buffers(cells.type, len(cells), places)
    return np.asarray(cells.cast(pa.float64()))


def _read_cell(cell: str, mark: str, unit: str) -> tuple[float, str]:
    """The cell's value, or NaN and why."""
    spelled = read_number(cell)
    if spelled and spelled.unit != unit and spelled.second:
        spelled = read_number(spelled.second) or spelled
    if spelled is None or (value := spelled.value(mark)) is None:
        other_mark = spelled is not None and decimal_evidence(cell)
        return np.nan, "has another decimal mark than its column" if other_mark else "is no number"
    if spelled.unit != unit and value != 0:
        return (
            np.nan,
            f"is not in {unit}, as its column is" if unit else "has a unit; others do not",
        )
    return value, ""
