"""Levels, texts and pictures in files of their own, as the rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eraca_dash import limits
from eraca_dash.errors import EracaError, Option, Part
from eraca_dash.importing.reader.archives import ZIP_DAMAGE
from eraca_dash.importing.reader.chunks import Chunk, text_array
from eraca_dash.importing.reader.patterns import NamePattern
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import TableSource
from eraca_dash.importing.reader.text_files import decoded
from eraca_dash.kinds.kind import FileKind, Kind

FILE_NAME = "file name"
TITLE = "title in file"
FILES_A_CHUNK = 500
NAMED_SINGLY = 100
_START_BYTES = 2**16


def roles_of_columns(kind: Kind) -> dict[str, str]:
    return {kind.raw_noun: kind.name, FILE_NAME: "label", TITLE: "label"}


def read_text(file: TableSource, encoding: str | None, *, start_only: bool = False) -> str:
    if start_only:
        content = _read(file, _START_BYTES)
        if len(content) == _START_BYTES and 0 not in content:  # Not inside a UTF-8 character.
            content = content.rstrip(bytes(range(128, 256))) or content
    else:
        content = _whole(file, limits.MAX_RAW_FILE_BYTES)
    text = decoded(content, encoding) if content else ""
    if text is None or "\0" in text:
        raise EracaError(
            "is not text in UTF-8, UTF-16 or Windows-1252 (set ", Option("encoding"), ")"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def artifacts_in(
    file: TableSource, encoding: str | None, *, start_only: bool = False
) -> list[tuple[str, str]]:
    """The title and the cell of each. An `EracaError` says why there is none."""
    assert file.kind
    if isinstance(file.kind, FileKind):
        if not file.kind.is_whole(checked_content(file, file.kind)):
            raise EracaError("is damaged or cut short")
        return [("", file.name)]
    if not (text := read_text(file, encoding, start_only=start_only)).strip():
        raise EracaError("is empty")
    artifacts = file.kind.split(text)
    if any(len(cell.encode()) > limits.MAX_CELL_BYTES for _, cell in artifacts):
        raise EracaError(f"has a {file.kind.raw_noun} that is over the limit of 1 MB")
    return artifacts


def checked_content(file: TableSource, kind: FileKind) -> bytes:
    """A file's bytes. An `EracaError` says why it is not of this kind."""
    content = _whole(file, limits.MAX_IMAGE_BYTES)
    if not kind.suffix(content):
        raise EracaError(f"is no {kind.formats}")
    if excess := kind.why_too_large(content):
        raise EracaError(excess)
    return content


def _whole(file: TableSource, most: int) -> bytes:
    if file.size > most:
        raise EracaError(f"is over the limit of {most // limits.MEGABYTE} MB")
    return _read(file, -1)


def _read(file: TableSource, size: int) -> bytes:
    try:
        with file.open() as stream:
            return stream.read(size)
    except OSError as error:
        raise EracaError(f"cannot be read ({error.strerror or 'it is damaged'})") from None
    except ZIP_DAMAGE:
        raise EracaError("is damaged or cut short") from None


@dataclass
class RawFiles:
    """Files of one kind. Many go into a chunk, since each may be a single row."""

    files: Sequence[TableSource]
    encoding: str | None
    pattern: NamePattern | None
    report: Report
    _left_out: int = 0
    _first_fault: tuple[Part, ...] = ()

    def chunks(self) -> Iterator[Chunk]:
        texts = (file for file in self.files if not isinstance(file.kind, FileKind))
        if sum(file.size for file in texts) > limits.MAX_RAW_TEXT_BYTES:
            raise EracaError(
                f"These files hold more than {limits.MAX_RAW_TEXT_BYTES // 2**30} GB, which is the "
                "limit for levels and texts. Save them as a table, with one in each row."
            )
        rows: list[tuple[TableSource, int, dict[str, str]]] = []
        for place, file in enumerate(self.files, 1):
            try:
                rows += [(file, number, row) for number, row in enumerate(self._rows(file), 1)]
            except EracaError as why:
                self._leave_out(file, why.message.parts)
            if rows and (len(rows) >= FILES_A_CHUNK or place == len(self.files)):
                files, numbers, cells = zip(*rows, strict=True)
                names = dict.fromkeys(name for row in cells for name in row)
                columns = {name: text_array([row.get(name) for row in cells]) for name in names}
                yield Chunk(columns, np.array(numbers), files=files)
                rows = []
        if self._left_out == len(self.files):
            raise EracaError("No file could be read: ", *self._first_fault, ".")

    def _rows(self, file: TableSource) -> list[dict[str, str]]:
        assert file.kind
        named = self.pattern.fields(file) if self.pattern else {}
        if self.pattern and not named:
            raise EracaError("does not fit ", Option("pattern"))
        if not isinstance(file.kind, FileKind):  # A picture's name is its text.
            named[FILE_NAME] = file.name
        return [
            {file.kind.raw_noun: cell, **named, **({TITLE: title} if title else {})}
            for title, cell in artifacts_in(file, self.encoding)
        ]

    def _leave_out(self, file: TableSource, why: tuple[Part, ...]) -> None:
        self._left_out += 1
        self._first_fault = self._first_fault or (f"{file.label} ", *why)
        if self._left_out <= NAMED_SINGLY:
            self.report.note((f"Left out {file.label}, which ", *why, "."))
        else:
            self.report.note(("left out too. Each ", *why, "."), file.label)
