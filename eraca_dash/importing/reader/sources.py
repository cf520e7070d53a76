"""The files and tables that a user pointed at."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.archives import DEPOSIT_MANIFEST, Archive, open_archive
from eraca_dash.kinds.kind import Kind
from eraca_dash.limits import MAX_DOCUMENT_BYTES, MEGABYTE
from eraca_dash.study.roles import natural_key

Place = str | os.PathLike[str]
Cells: TypeAlias = Sequence[object] | np.ndarray | pd.api.extensions.ExtensionArray | pa.Array
TableData: TypeAlias = (
    pd.DataFrame | pa.Table | np.ndarray | Mapping[str, Cells] | Sequence[Mapping[str, object]]
)
Tables: TypeAlias = Place | TableData | Sequence[Place | TableData]
"""Files, folders and tables in memory: one, or a list."""

TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".feather"),
    *(".arrow", ".npy", ".npz", ".sav", ".zsav", ".dta", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
}
# Beside real tables these are usually notes or levels.
DOUBTFUL_SUFFIXES = {".txt", ".dat"}
FORMATS = "CSV, Excel, JSON, Parquet, Feather, NumPy, SPSS or Stata"


@dataclass(frozen=True, eq=False)
class TableSource:
    """One table: a file, or `data` in memory. Files that it names must lie inside `root`.

    In an `archive`, `path` is where the file would lie if it were unpacked. A file with a `kind`
    is no table but holds artifacts of that kind, and nothing else.
    """

    label: str
    path: Path | None = None
    root: Path | None = None
    data: TableData | None = None
    archive: Archive | None = None
    unread_beside: Sequence[str] = ()
    kind: Kind | None = None
    is_one_artifact: bool = False

    def open(self) -> IO[bytes]:
        assert self.path
        if self.archive:
            return self.archive.file.open(self.archive.entries[self.path])
        return self.path.open("rb")

    def open_seekable(self) -> IO[bytes]:
        """Seeking in a packed entry would unpack it again each time."""
        if not self.archive:
            return self.open()
        if self.size > MAX_DOCUMENT_BYTES:
            raise EracaError(
                f"{self.label} is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB for such a "
                "file inside a zip archive. Unpack it first.",
                file=self.label,
            )
        with self.open() as entry:
            return io.BytesIO(entry.read())

    @property
    def stored_bytes(self) -> int:
        if self.archive and self.path:
            return self.archive.entries[self.path].compress_size
        return self.size

    @property
    def size(self) -> int:
        assert self.path
        if self.archive:
            return self.archive.entries[self.path].file_size
        return self.path.stat().st_size

    @property
    def name(self) -> str:
        return self.path.name if self.path else ""

    @property
    def folder(self) -> tuple[str, ...]:
        return self.path.parts[:-1] if self.path else ()

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]  # noqa: PTH122 (quicker)


def files_at(path: Path, typed: str) -> list[TableSource]:
    """A file, or all that a folder or a .zip holds. They have no labels yet."""
    if not path.exists():
        raise EracaError(f"There is no file {typed}. Check its name and folder.")
    if not path.is_dir():
        if not path.is_file():
            raise EracaError(f"{typed} is not an ordinary file. Save the table to a file first.")
        return zip_entries(path) if is_zip(path) else [TableSource("", path, path.parent)]
    files = [file for file in _visible(path.rglob("*"), path) if file.is_file()]
    if any(file.name == DEPOSIT_MANIFEST for file in files):
        raise EracaError(
            f"These files are an unpacked deposit, as {DEPOSIT_MANIFEST} shows. Import the .zip "
            "that they came in, or pack their folder into a .zip again."
        )
    return [TableSource("", file, path) for file in files]


def zip_entries(path: Path) -> list[TableSource]:
    archive = open_archive(path)
    files = _visible(archive.entries, archive.root)
    return [TableSource("", file, archive.root, archive=archive) for file in files]


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _visible(files: Iterable[Path], root: Path) -> list[Path]:
    hidden, depth = (".", "~$", "__MACOSX"), len(root.parts)
    inner = ((file.parts[depth:], file) for file in files)
    shown = (each for each in inner if not any(part.startswith(hidden) for part in each[0]))
    return [file for _, file in sorted(shown, key=lambda each: natural_key("/".join(each[0])))]
