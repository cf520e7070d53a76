"""Tell a source's format by its first bytes, and stream it as chunks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.study.reading.chunks import Chunk, check_cell_sizes
from eraca_dash.study.reading.delimited import delimited_chunks
from eraca_dash.study.reading.json_tables import json_chunks
from eraca_dash.study.reading.options import ReadOptions
from eraca_dash.study.reading.report import Report
from eraca_dash.study.reading.sources import Source, suffix_of
from eraca_dash.study.reading.stray_rows import without_stray_rows
from eraca_dash.study.reading.text_files import TextFile, inspect_text, undecodable
from eraca_dash.study.reading.typed import memory_chunks, numpy_chunks, parquet_chunks
from eraca_dash.study.reading.workbooks import workbook_chunks

_MAGIC = {
    b"PAR1": "parquet",
    b"\x93NUMPY": "numpy",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
}


@dataclass
class RawTable:
    """A source that can be streamed as often as needed."""

    source: Source
    options: ReadOptions

    @cached_property
    def format(self) -> str:
        if self.source.path is None:
            return "memory"
        with self.source.path.open("rb") as file:
            start = file.read(8)
        for magic, name in _MAGIC.items():
            if start.startswith(magic):
                return name
        with self._text.text() as stream:
            opening = stream.read(100).lstrip()
        named_json = suffix_of(self.source.path) in (".json", ".jsonl", ".ndjson")
        return "json" if named_json or re.match(r'(\[\s*)?\{\s*"', opening) else "delimited"

    @cached_property
    def _text(self) -> TextFile:
        assert self.source.path
        return inspect_text(self.source.path, self.source.label, self.options.encoding)

    def chunks(self, report: Report | None = None) -> Iterator[Chunk]:
        label = self.source.label
        try:
            for chunk in self._chunks(report or Report()):
                check_cell_sizes(chunk, label)
                yield chunk
        except UnicodeError:
            raise undecodable(label) from None
        except (OSError, pa.ArrowException) as error:
            cause = getattr(error, "strerror", None) or "it is damaged or cut short"
            raise EracaError(f"{label} cannot be read: {cause}. Check or export it.") from error

    def _chunks(self, report: Report) -> Iterator[Chunk]:
        path, label = self.source.path, self.source.label
        if path is None:
            return memory_chunks(self.source.data, label, self.options)
        if self.format == "parquet":
            return parquet_chunks(path, label)
        if self.format == "numpy":
            return numpy_chunks(path, label, self.options)
        if self.format == "workbook":
            chunks = workbook_chunks(path, label, self.options, report)
            return without_stray_rows(chunks, label, report)
        if self._text.encoding == "cp1252" and not self.options.encoding:
            report.note("read as Windows-1252; if letters look wrong, set --encoding.", label)
        if self.format == "json":
            return json_chunks(self._text, report)
        return without_stray_rows(delimited_chunks(self._text, self.options, report), label, report)
