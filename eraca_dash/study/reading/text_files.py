"""Open a text file that may be gzipped, in whatever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.study.reading import limits

GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 2**17  # Stays in the processor's cache.


@dataclass(frozen=True)
class TextFile:
    path: Path
    label: str
    encoding: str
    size: int  # Unpacked.
    # Knowing these saves a third of the time that parsing takes.
    is_ascii: bool
    has_quotes: bool  # Below the first line.

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        encoding = "utf_8_sig" if self.encoding == "utf8" else self.encoding
        with io.TextIOWrapper(open_bytes(self.path), encoding, newline="") as stream:
            yield stream

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            while line := stream.readline(limits.MAX_ROW_BYTES):
                if len(line) == limits.MAX_ROW_BYTES:
                    raise row_too_long(self.label)
                yield line


def row_too_long(file: str) -> EracaError:
    return EracaError(
        f"{file} has a row or a cell beyond the limit ({limits.MAX_ROW_BYTES:,} bytes a row, "
        f"{limits.MAX_CELL_BYTES:,} a cell). Look for a quote that is never closed."
    )


def open_bytes(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression="gzip" if _is_packed(path) else None)


def _is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == GZIP_MAGIC


def check_unpacked_size(file: str, unpacked: int, packed: int) -> None:
    if unpacked > max(limits.UNCHECKED_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * packed):
        raise EracaError(
            f"{file} unpacks to more than {limits.MAX_PACKING_RATIO} times its size, which is the "
            "limit. If it really is a table, unpack it first."
        )


def inspect_text(path: Path, label: str, encoding: str | None) -> TextFile:
    """One pass for the size and the encoding: the first accent may be on the last line."""
    sample, size, packed = b"", 0, path.stat().st_size
    has_quotes = False
    with io.BufferedReader(open_bytes(path)) if _is_packed(path) else path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            if not sample and (not block.isascii() or (not size and b"\0" in block[:2])):
                # Read on to the end of the line, so that no character is cut in two.
                block += stream.readline(limits.MAX_ROW_BYTES)
                block += stream.read(len(block) % 2 if b"\0" in block[:4] else 0)
                sample = block
            has_quotes = has_quotes or b'"' in block[0 if size else _first_line_end(block) :]
            size += len(block)
            check_unpacked_size(label, size, packed)
    if sample and not encoding:
        encodings = ["utf_8", "utf_16", "cp1252"]
        match = charset_normalizer.from_bytes(sample, cp_isolation=encodings, threshold=1).best()
        if match is None:
            raise undecodable(label)
        encoding = match.encoding
    try:
        name = codecs.lookup(encoding or "utf8").name
    except LookupError:
        raise EracaError(f"{encoding!r} is no encoding. Try utf-8 or cp1252.") from None
    return TextFile(
        path, label, "utf8" if name.startswith("utf-8") else name, size, not sample, has_quotes
    )


def _first_line_end(block: bytes) -> int:
    found = re.search(rb"[\r\n]", block)
    return found.end() if found else 0


def undecodable(file: str) -> EracaError:
    return EracaError(
        f"{file} is not a table in UTF-8, UTF-16 or Windows-1252 throughout. "
        "Save it as CSV in UTF-8, or name its encoding with --encoding."
    )
