"""Open a text file that may be gzipped, in whatever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eraca_dash import limits
from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.archives import check_unpacked_size
from eraca_dash.importing.reader.chunks import is_ascii
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import TableSource

GZIP_MAGIC = b"\x1f\x8b"
# What each is read as. Python's utf-16 takes the byte order from the mark, and drops the mark.
_ENCODINGS = {"utf-8": "utf8", "utf-16le": "utf-16", "utf-16be": "utf-16", "windows-1252": "cp1252"}
# Nearly any bytes pass for Windows-1252, but no Western word is spelt like these: pairs of bytes
# as Shift-JIS writes them, or a run of accents, as Chinese, Korean, Cyrillic and Greek would give.
_NOT_WESTERN = re.compile(
    rb"^(?:([\x81-\x9f])(?!\1).)+$|(?:[\x82\x83\x88-\x9f].){2}"
    rb"|(?!(.)\2)(?:^[\xa1-\xff]{3}$|[\xa1-\xff]{4})"
)
_BLOCK_BYTES = 2**18  # Stays in the processor's cache.
_START_BYTES = 8 * limits.MAX_ROW_BYTES  # More than the search for a header reads.


@dataclass(frozen=True)
class TextFile:
    source: TableSource
    encoding: str
    size: int  # Unpacked.
    has_quotes: bool  # Below the first line. Without any, a line is a row.
    is_assumed: bool = False  # Only its plain ASCII start was seen, and UTF-8 is assumed.

    @property
    def label(self) -> str:
        return self.source.label

    def in_full(self, report: Report) -> "TextFile":
        return inspect_text(self.source, report=report) if self.is_assumed else self

    @contextmanager
    def text(self, start: int = 0) -> Iterator[io.TextIOWrapper]:
        encoding = "utf_8_sig" if self.encoding == "utf8" else self.encoding
        with io.TextIOWrapper(open_bytes(self.source, start), encoding, newline="") as stream:
            yield stream

    def lines(self, start: int = 0) -> Iterator[str]:
        with self.text(start) as stream:
            while line := stream.readline(limits.MAX_ROW_BYTES):
                if len(line) == limits.MAX_ROW_BYTES:
                    raise row_too_long(self.label)
                yield line


def row_too_long(file: str) -> EracaError:
    return EracaError(
        f"{file} has a row or a cell beyond the limit ({limits.MAX_ROW_BYTES:,} bytes a row, "
        f"{limits.MAX_CELL_BYTES:,} a cell). Look for a quote that is never closed.",
        file=file,
    )


def open_bytes(source: TableSource, start: int = 0) -> pa.NativeFile:
    with source.open() as file:
        packing = "gzip" if file.read(2) == GZIP_MAGIC else None
    stream = pa.input_stream(source.open() if source.archive else source.path, compression=packing)
    if start and stream.seekable():
        stream.seek(start)
    else:
        for at in range(0, start, _BLOCK_BYTES):
            stream.read(min(_BLOCK_BYTES, start - at))
    return stream


def inspect_text(
    source: TableSource,
    encoding: str | None = None,
    report: Report | None = None,
    *,
    may_assume: bool = False,
) -> TextFile:
    """One pass for the size and the encoding: the first accent may be on the last line.

    With `may_assume`, only the start of a long file is read, unless gzip hides its size.
    """
    sample, size, packed, has_quotes = bytearray(), 0, source.stored_bytes, False
    is_assumed = False
    with open_bytes(source) as stream:
        while block := stream.read(_BLOCK_BYTES):
            if may_assume and size > _START_BYTES and stream.seekable():
                size, has_quotes, is_assumed = source.size, True, not (sample or encoding)
                break
            if not sample and not is_ascii(np.frombuffer(block, np.uint8)):
                sample += block
                # Read on to a plain character, so that none is cut in two.
                while sample[-1] > 127 and len(sample) < limits.MAX_ROW_BYTES:
                    if not (more := stream.read(2)):
                        break
                    sample += more
                block = bytes(sample)
            has_quotes = has_quotes or b'"' in block[0 if size else _first_line_end(block) :]
            size += len(block)
            check_unpacked_size(source.label, size, packed)
    if sample and not encoding:
        if not (encoding := _encoding_of(bytes(sample))):
            raise undecodable(source.label)
        if report and encoding == "cp1252":
            advice = ("read as Windows-1252; if letters look wrong, set ", Option("encoding"), ".")
            report.note(advice, source.label)
    return TextFile(source, _codec(encoding), size, has_quotes, is_assumed)


def decoded(content: bytes, encoding: str | None) -> str | None:
    """A small file's text, if it is in an encoding that we read."""
    if not (encoding := encoding or _encoding_of(content)):
        return None
    try:
        return content.decode(_codec(encoding)).removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError:
        return None


def _encoding_of(content: bytes) -> str | None:
    from bs4 import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).original_encoding
    if found == "windows-1252":
        words = {word for word in re.findall(rb"[@-\xff]+", content) if not word.isascii()}
        if 2 * sum(bool(_NOT_WESTERN.search(word)) for word in words) > len(words):
            return None
    return _ENCODINGS.get(found or "")


def _codec(encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or "utf8").name
    except LookupError:
        raise EracaError(
            f"{encoding!r} is no encoding. Set ", Option("encoding"), " to utf-8 or cp1252."
        ) from None
    return "utf8" if name.startswith("utf-8") else name


def _first_line_end(block: bytes) -> int:
    found = re.search(rb"[\r\n]", block)
    return found.end() if found else 0


def undecodable(file: str) -> EracaError:
    return EracaError(
        f"{file} does not read as a table in UTF-8, UTF-16 or Windows-1252 throughout. "
        "Save it as CSV in UTF-8, or name its encoding with ",
        Option("encoding"),
        ", such as cp932 (Shift-JIS), gbk (Chinese), cp1251 (Cyrillic) or cp1252 (Western).",
        file=file,
    )
