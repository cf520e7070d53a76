"""Stream CSV and its relatives as chunks of cells. No row is lost or shifted unreported."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.blocks import BlockReader, PlainNumbers
from eraca_dash.importing.reader.chunks import (
    CHUNK_CELLS,
    Chunk,
    Point,
    check_utf8,
    may_hold,
    text_array,
    to_mask,
    without_empty_text,
)
from eraca_dash.importing.reader.dialect import SPACE, Dialect, find_dialect
from eraca_dash.importing.reader.header import HEAD_ROWS, Header, find_header, is_blank, is_comment
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.spelling import read_number
from eraca_dash.importing.reader.text_files import TextFile, open_bytes, row_too_long, undecodable
from eraca_dash.limits import MAX_ROW_BYTES
from eraca_dash.phrases import listed, shorten


def delimited_chunks(
    file: TextFile, options: ReadOptions, plain: PlainNumbers | None, report: Report
) -> Iterator[Chunk]:
    try:
        yield from _chunks(file, options, plain, report)
    except csv.Error:
        raise row_too_long(file.label) from None
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            raise row_too_long(file.label) from None
        if "UTF8" in str(error):
            raise undecodable(file.label) from None
        raise


def _chunks(
    file: TextFile, options: ReadOptions, plain: PlainNumbers | None, report: Report
) -> Iterator[Chunk]:
    lines = _head(file)
    if "\0" in "".join(lines[:1]) or sum(line.count("\0") for line in lines[:20]) > 40:
        raise undecodable(file.label)
    dialect = find_dialect(lines, options.separator, file.label)
    reader = dialect.reader(lines)
    rows, line_ends = [], [0]
    for row in islice(reader, HEAD_ROWS):
        rows.append(row)
        line_ends.append(reader.line_num)
    header = find_header(rows, file.label, options, report)
    start = header.first_data_row
    table = _Table(file, dialect, header, start + 1, line_ends[start])
    if table.skipped_lines == len(lines) and len(lines) < HEAD_ROWS:
        yield table.chunk([text_array([])] * len(header.names), 0)
        return
    for chunk in table.chunks(plain, report):
        if table.may_quote:
            table.check_quotes(chunk)
        yield chunk
    if table.comments:
        report.note(f"skipped a comment in row {listed(table.comments, 5)}.", file.label)


def _head(file: TextFile) -> list[str]:
    lines, size = [], 0
    for line in islice(file.lines(), 10 * HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if (size > MAX_ROW_BYTES // 16 and len(lines) >= HEAD_ROWS) or size > 4 * MAX_ROW_BYTES:
            break
    return lines


@dataclass
class _Table:
    file: TextFile
    dialect: Dialect
    header: Header
    next_row: int
    skipped_lines: int
    bytes_read: int = 0
    short_rows: list[int] = field(default_factory=list)
    comments: list[int] = field(default_factory=list)

    @property
    def may_quote(self) -> bool:
        return self.file.has_quotes or not self.skipped_lines

    def chunk(self, columns: Sequence[pa.Array], count: int) -> Chunk:
        rows = np.arange(self.next_row, self.next_row + count)
        self.next_row += count
        # Arrow keeps four bytes a cell where the file has one separator.
        self.bytes_read += sum(cells.get_total_buffer_size() - 3 * count for cells in columns)
        done = min(1.0, self.bytes_read / max(self.file.size, 1))
        point: Point = "open" if self.dialect.separator == ";" else "likely"
        named = dict(zip(self.header.names, columns, strict=True))
        short, self.short_rows = self.short_rows, []
        return Chunk(named, rows, done, point, self.header.numeric, short)

    def chunks(self, plain: PlainNumbers | None, report: Report) -> Iterator[Chunk]:
        start, names = 0, self.header.names
        reader = plain and BlockReader(self.file, names, self.dialect, self.skipped_lines, plain)
        for block in reader.blocks() if reader and reader.is_suited else ():
            chunk = self.chunk(block.columns, block.rows)
            start = self.bytes_read = block.span.end
            yield replace(chunk, done=min(1.0, start / self.file.size))
            if block.span.is_last:
                return
        self.file = self.file.in_full(report)
        read = self._padded_chunks if self.dialect.padded else self._arrow_chunks
        yield from read(start, 0 if start else self.skipped_lines)

    def _padded_chunks(self, start: int, skipped_lines: int) -> Iterator[Chunk]:
        lines: Iterator[str] = islice(self.file.lines(start), skipped_lines, None)
        size = CHUNK_CELLS // 4 // len(self.header.names)
        while self.dialect.separator == SPACE and (some := list(islice(lines, size))):
            if '"' in "".join(some):  # From here on, a line may not be a row.
                lines = chain(some, lines)
                break
            yield self._split_at_spaces(some)
        rows = self.dialect.reader(lines)
        while batch := list(islice(rows, size)):
            yield self.chunk(self._columns(enumerate(batch, self.next_row)), len(batch))

    def _split_at_spaces(self, lines: list[str]) -> Chunk:
        width = len(self.header.names)
        rows = pc.ascii_split_whitespace(pc.utf8_trim_whitespace(pa.array(lines, pa.string())))
        fits = pc.equal(pc.list_value_length(rows), width)
        odd = np.flatnonzero(~to_mask(fits)).tolist()
        cells = (rows.filter(fits) if odd else rows).flatten()
        columns = [cells.take(np.arange(at, len(cells), width)) for at in range(width)]
        return self._merged(columns, deque((self.next_row + at, lines[at]) for at in odd))

    def _arrow_chunks(self, start: int, skipped_lines: int) -> Iterator[Chunk]:
        names = self.header.names
        irregular: deque[tuple[int, str]] = deque()
        offset = self.next_row - skipped_lines - 1

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            irregular.append((row.number + offset, row.text))
            return "skip"

        with open_bytes(self.file.source, start) as stream, pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,  # Only then does Arrow number the irregular rows.
                block_size=MAX_ROW_BYTES,
                skip_rows=skipped_lines,
                column_names=names,
                encoding=self.file.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.separator,
                newlines_in_values=self.may_quote,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ) as batches:  # fmt: skip
            for batch in batches:
                check_utf8(batch.columns)
                yield self._merged(batch.columns, irregular)
        if irregular:
            yield self._merged([text_array([])] * len(names), irregular)

    def _merged(self, columns: list[pa.Array], irregular: deque[tuple[int, str]]) -> Chunk:
        """Put the rows that Arrow set aside back in their places."""
        count = len(columns[0])
        found: list[tuple[int, list[str]]] = []
        while irregular and irregular[0][0] <= self.next_row + count:
            number, text = irregular.popleft()
            found.append((number, next(self.dialect.reader(io.StringIO(text, newline="")), [])))
            count += 1
        if found:
            is_irregular = np.zeros(count, bool)
            is_irregular[[number - self.next_row for number, _ in found]] = True
            places = np.argsort(np.argsort(is_irregular, kind="stable"))
            pairs = zip(columns, self._columns(found), strict=True)
            columns = [pa.concat_arrays(pair).take(places) for pair in pairs]
        return self.chunk(columns, count)

    def _columns(self, rows: Iterable[tuple[int, list[str]]]) -> list[pa.Array]:
        fitted = [self._fit(number, row) for number, row in rows]
        columns = (pa.array(cells, pa.string()) for cells in zip(*fitted, strict=True))
        return list(map(without_empty_text, columns))

    def _fit(self, number: int, row: list[str]) -> list[str]:
        width = len(self.header.names)
        if len(row) >= width and is_blank(row[width:]):
            return row[:width]
        if is_blank(row):
            return [""] * width
        if len(row) < width and "\n" in row[-1].rstrip():
            raise self._open_quote(number, self.header.names[len(row) - 1])
        numbers = (row[at] for at in self.header.numeric if at < len(row))
        is_data = len(row) < width and row[0] != "#" and any(map(read_number, numbers))
        if is_comment(row[:1]) and not is_data:
            self.comments.append(number)
            return [""] * width
        if len(row) > width:
            raise EracaError(
                f"{self.file.label}, row {number} has {len(row)} cells, but the table has {width} "
                f"columns: {shorten(self.dialect.separator.join(row))!r}. Put quotes around any "
                f"cell that holds {self.dialect.separator!r}, or set ",
                *(Option("separator"), " or ", Option("header"), "."),
                file=self.file.label,
                row=number,
            )
        self.short_rows.append(number)
        return row + [""] * (width - len(row))

    def check_quotes(self, chunk: Chunk) -> None:
        """A stray opening quote makes one cell of the rows that follow it."""
        width, separator = len(self.header.names), self.dialect.separator
        cell = f"[^\\n\\x{ord(separator):02x}]*"
        number = r"\s*-?[\d.,]*(?:[eE][-+]?\d+)?"
        pattern = [number if at in self.header.numeric else cell for at in range(width)]
        whole_row = "\n" + f"\\x{ord(separator):02x}".join(pattern) + r"\r?(?:\n|$)"
        for name, cells in chunk.columns.items():
            if width > 1 and self.header.numeric and may_hold(cells, "\n"):
                for at in np.flatnonzero(to_mask(pc.match_substring_regex(cells, whole_row))):
                    lines = cells[at].as_py().strip().splitlines()
                    is_grid = len({line.count(separator) for line in lines}) == 1
                    if not is_grid and any(map(str.isdigit, "".join(lines[1:]))):
                        raise self._open_quote(chunk.rows[at], name)

    def _open_quote(self, row: int, column: str) -> EracaError:
        return EracaError(
            f"{self.file.label}, row {row}, column {column!r}: a quote opens here and is not "
            'closed, so it swallows the next rows. Close it, or double it ("") inside quotes.',
            file=self.file.label,
            row=int(row),
            column=column,
        )
