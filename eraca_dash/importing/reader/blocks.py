"""Parse the regular start of a large CSV file on several cores, its metrics straight to floats.

It stops before the first block that needs any judgement. The general reader goes on from there.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import pyarrow as pa
import pyarrow.csv

from eraca_dash.ahead import map_ahead
from eraca_dash.importing.reader.chunks import blank_rows, without_empty_text
from eraca_dash.importing.reader.spelling import is_missing, read_number
from eraca_dash.importing.reader.text_files import TextFile
from eraca_dash.limits import MAX_ROW_BYTES

_MOST_THREADS = 4  # One thread hashes and writes all that they parse.
# As R, pandas, Excel and databases write them. Another word stops this reader.
_MISSING = ["", "NA", "N/A", "#N/A", "NULL", "null", "None"]


@dataclass
class PlainNumbers:
    """What a file's rows have shown so far. It is filled in while later ones are being parsed."""

    columns: Sequence[str] = ()  # Metrics that have no unit, and have all shown this decimal mark.
    mark: str = "."


@dataclass(frozen=True)
class BlockReader:
    file: TextFile
    names: Sequence[str]
    separator: str
    skipped_lines: int
    plain: PlainNumbers

    def blocks(self) -> Iterator[tuple[list[pa.Array], int]]:
        """Each block's columns, and the byte at which it ends.

        The last regular block is left too, since a table's last rows are judged by their text.
        """
        file = self.file
        if file.size < 2 * MAX_ROW_BYTES or file.encoding != "utf8" or not file.is_seekable:
            return
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        spans = pairwise(self._cuts())
        with closing(map_ahead(self._parsed, spans, threads, threads + 1)) as parsed:
            for block, _ in pairwise(iter(parsed.__next__, None)):  # Until one is not regular.
                yield block

    def _cuts(self) -> Iterator[int]:
        yield 0
        with self.file.source.open() as stream:
            while stream.seek(_block_bytes(stream.tell()), os.SEEK_CUR) < self.file.size:
                if not stream.readline(MAX_ROW_BYTES).endswith(b"\n"):
                    return
                yield stream.tell()

    def _parsed(self, span: tuple[int, int]) -> tuple[list[pa.Array], int] | None:
        start, end = span
        # A repeated header would pass for numbers if it were made of them.
        floats = {n for n in self.plain.columns if not (read_number(n) or is_missing(n))}
        types = {name: pa.float64() if name in floats else pa.string() for name in self.names}
        with pa.OSFile(str(self.file.source.path)) as stream:
            stream.seek(start)
            content = stream.read_buffer(end - start)
        try:
            table = pyarrow.csv.read_csv(
                content,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=end - start,
                    skip_rows=0 if start else self.skipped_lines,
                    column_names=self.names,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    null_values=_MISSING,
                    decimal_point=self.plain.mark,
                    check_utf8=not self.file.is_ascii,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if not table.num_rows:
            return None
        (batch,) = table.combine_chunks().to_batches()
        columns = [without_empty_text(cells) for cells in batch.columns]
        return (columns, end) if _is_regular(columns) else None


def _block_bytes(start: int) -> int:
    """Large blocks cost less, but the first ones are parsed before the metrics are known."""
    return MAX_ROW_BYTES * (1 if start < 8 * MAX_ROW_BYTES else 2)


def _is_regular(columns: Sequence[pa.Array]) -> bool:
    if str(columns[-1][-1]).endswith("\n"):  # The block may end inside quotes.
        return False
    # Among floats, a blank row or a comment cannot be told from a row of NA.
    return not blank_rows(columns[1:], len(columns[0])).any()
