"""Tell a source's format by its first bytes, and stream it as chunks."""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import pyarrow as pa

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader import typed
from eraca_dash.importing.reader.archives import ZIP_DAMAGE
from eraca_dash.importing.reader.chunks import Chunk, check_cell_sizes
from eraca_dash.importing.reader.delimited import delimited_chunks
from eraca_dash.importing.reader.json_tables import json_chunks
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import FORMATS, TableSource
from eraca_dash.importing.reader.stray_rows import without_stray_rows
from eraca_dash.importing.reader.text_files import TextFile, inspect_text, open_bytes, undecodable
from eraca_dash.importing.reader.vectors import with_vectors_apart
from eraca_dash.importing.reader.workbooks import workbook_chunks
from eraca_dash.phrases import listed

_MAGIC = {
    b"PAR1": "Parquet",
    b"ARROW1": "Feather",
    b"\x93NUMPY": "NumPy",
    b"$FL2": "SPSS",
    b"$FL3": "SPSS",
    b"<stata_dta>": "Stata",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"%PDF-": "PDF",
    b"{\\rtf": "rich text",
    b"SQLite format 3": "SQLite",
    b"\x89HDF": "HDF5",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
}
# An .npz starts as a workbook does, and Stata's older files have no mark.
_BY_SUFFIX = {".npz": "NumPy", ".dta": "Stata"}
_TYPED: dict[str, Callable[[TableSource, ReadOptions, Report], Iterator[Chunk]]] = {
    "memory": typed.memory_chunks,
    "Parquet": typed.parquet_chunks,
    "Feather": typed.feather_chunks,
    "NumPy": typed.numpy_chunks,
    "SPSS": partial(typed.coded_chunks, reader="read_sav"),
    "Stata": partial(typed.coded_chunks, reader="read_dta"),
}


@dataclass
class RawTable:
    """A source that can be streamed as often as needed."""

    source: TableSource
    options: ReadOptions

    @cached_property
    def format(self) -> str:
        if self.source.path is None:
            return "memory"
        if self.source.suffix in _BY_SUFFIX:
            return _BY_SUFFIX[self.source.suffix]
        with open_bytes(self.source) as file:
            start = file.read(1024)
        for magic, name in _MAGIC.items():
            if start.startswith(magic):
                return name
        is_wide_text = self.options.encoding or start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        if not is_wide_text and len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > 2 and 0 in start:
            return f"binary {self.source.suffix}".strip()
        with self._text.text() as stream:
            opening = stream.read(100).lstrip()
        named_json = self.source.suffix in (".json", ".jsonl", ".ndjson")
        return "json" if named_json or re.match(r'(\[\s*)?\{\s*"', opening) else "delimited"

    @cached_property
    def _text(self) -> TextFile:
        return inspect_text(self.source, self.options.encoding)

    def chunks(self, report: Report | None = None) -> Iterator[Chunk]:
        label, report = self.source.label, report or Report()
        if zips := self.source.unread_beside:
            report.note(f"Left out {listed(zips, 3)}: a .zip beside tables is not read.")
        try:
            for chunk in self._chunks(report):
                check_cell_sizes(chunk, label)
                yield with_vectors_apart(chunk, self.options, label)
        except UnicodeError:
            raise undecodable(label) from None
        except (OSError, pa.ArrowException, *ZIP_DAMAGE) as error:
            # Arrow's own words for a system error hold the whole path.
            number = getattr(error, "errno", None)
            cause = os.strerror(number) if number else "it is damaged or cut short"
            raise EracaError(
                f"{label} cannot be read: {cause}. Check or export it.", file=label
            ) from error

    def _chunks(self, report: Report) -> Iterator[Chunk]:
        source, label = self.source, self.source.label
        if self.format in _TYPED:
            return _TYPED[self.format](source, self.options, report)
        if self.format == "workbook":
            return without_stray_rows(partial(workbook_chunks, source, self.options), label, report)
        if self.format not in ("json", "delimited"):
            raise EracaError(
                f"{label} is not a table in a supported format: {self.format} files cannot be "
                f"read. Save it as {FORMATS}.",
                file=label,
            )
        if self._text.encoding == "cp1252" and not self.options.encoding:
            advice = ("read as Windows-1252; if letters look wrong, set ", Option("encoding"), ".")
            report.note(advice, label)
        if self.format == "json":
            return json_chunks(self._text, report)
        read = partial(delimited_chunks, self._text, self.options)
        return without_stray_rows(read, label, report)
