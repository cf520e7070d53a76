"""Parse a large CSV file in blocks on several cores, its metrics straight to floats.

It stops before the first block that is not whole, even rows. The general reader goes on from there.
"""

import io
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, pairwise, takewhile

import pyarrow as pa
import pyarrow.csv

from eraca_dash.ahead import map_ahead
from eraca_dash.importing.reader.chunks import blank_rows, check_utf8, is_text, without_empty_text
from eraca_dash.importing.reader.dialect import SPACE, Dialect
from eraca_dash.importing.reader.spelling import is_missing, read_number
from eraca_dash.importing.reader.stray_rows import LAST_ROWS
from eraca_dash.importing.reader.text_files import TextFile, open_bytes
from eraca_dash.limits import MAX_ROW_BYTES

_MOST_THREADS = 4  # One thread hashes and writes all that they parse.
_MOST_RETRIES = 3  # A file with more odd blocks is quicker parsed only as text.
# As R, pandas, Excel and databases write them. A block with another word is parsed as text.
_MISSING = ["", "NA", "N/A", "#N/A", "NULL", "null", "None"]


@dataclass
class PlainNumbers:
    """What a file's rows have shown so far. It is filled in while later ones are being parsed."""

    columns: Sequence[str] = ()  # Metrics that have no unit, and have all shown this decimal mark.
    mark: str = "."


@dataclass(frozen=True)
class Span:
    """Whole lines, and where they lie in the unpacked file."""

    content: pa.Buffer
    start: int
    is_last: bool

    @property
    def end(self) -> int:
        return self.start + len(self.content)


@dataclass(frozen=True)
class Block:
    span: Span
    columns: list[pa.Array]

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    @property
    def data_rows(self) -> int:
        """Not those that could be blank, a comment or a remark."""
        return self.rows - int(blank_rows(self.columns[1:], self.rows).sum())


@dataclass
class BlockReader:
    file: TextFile
    names: Sequence[str]
    dialect: Dialect
    skipped_lines: int
    plain: PlainNumbers
    _retries: int = 0

    @property
    def is_suited(self) -> bool:
        is_aligned = self.dialect.padded and self.dialect.separator == SPACE
        # In these encodings, a line can be decoded without those before it.
        has_lines = self.file.encoding in ("utf8", "cp1252")
        return self.file.size >= 2 * MAX_ROW_BYTES and has_lines and not is_aligned

    def blocks(self) -> Iterator[Block]:
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        with closing(map_ahead(self._parsed, self._spans(), threads, threads + 1)) as parsed:
            for block, following in pairwise(chain(takewhile(bool, parsed), [None])):
                # A table's last rows are judged by their text.
                may_be_last = not following or following.data_rows <= LAST_ROWS
                if block and may_be_last and not all(map(is_text, block.columns)):
                    block = self._parsed_with(block.span, floats=())
                if not block:
                    return
                yield block

    def _spans(self) -> Iterator[Span]:
        start = 0
        with io.BufferedReader(open_bytes(self.file.source)) as stream:
            while stream.peek(1):
                # Large blocks cost less, but the first are parsed before the metrics are known.
                size = MAX_ROW_BYTES * (1 if start < 8 * MAX_ROW_BYTES else 2)
                content = pa.allocate_buffer(size + MAX_ROW_BYTES)
                room = memoryview(content).cast("B")
                size = stream.readinto(room[:size])
                rest = stream.readline(MAX_ROW_BYTES)
                room[size : size + len(rest)] = rest
                span = Span(content[: size + len(rest)], start, not stream.peek(1))
                if not (span.is_last or rest.endswith(b"\n")):
                    return
                yield span
                start = span.end

    def _parsed(self, span: Span) -> Block | None:
        # A repeated header would pass for numbers if it were made of them.
        floats = {n for n in self.plain.columns if not (read_number(n) or is_missing(n))}
        if floats and not span.is_last and self._retries < _MOST_RETRIES:
            # Among floats, a blank row or a comment cannot be told from a row of NA.
            if (block := self._parsed_with(span, floats)) and block.data_rows == block.rows:
                return block
            self._retries += 1
        return self._parsed_with(span, floats=())

    def _parsed_with(self, span: Span, floats: Collection[str]) -> Block | None:
        types = {name: pa.float64() if name in floats else pa.string() for name in self.names}
        try:
            content = self._for_arrow(span.content)
            table = pyarrow.csv.read_csv(
                content,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=len(content),
                    skip_rows=0 if span.start else self.skipped_lines,
                    column_names=self.names,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.separator, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    null_values=_MISSING,
                    decimal_point=self.plain.mark,
                    check_utf8=False,
                ),
            )
            if not table.num_rows:
                return None
            (batch,) = table.combine_chunks().to_batches()
            check_utf8(batch.columns)
        except (pa.ArrowInvalid, UnicodeError):
            return None
        if str(batch.columns[-1][-1]).endswith("\n"):  # The block may end inside quotes.
            return None
        return Block(span, list(map(without_empty_text, batch.columns)))

    def _for_arrow(self, content: pa.Buffer) -> pa.Buffer:
        if self.file.encoding != "utf8":
            content = pa.py_buffer(str(content, self.file.encoding).encode())
        return self.dialect.unpadded(content) if self.dialect.padded else content
