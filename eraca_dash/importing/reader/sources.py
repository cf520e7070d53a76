"""Find the tables that a user pointed at."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.archives import DEPOSIT_MANIFEST, Archive, open_archive
from eraca_dash.limits import MAX_DOCUMENT_BYTES, MEGABYTE
from eraca_dash.phrases import listed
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

    In an `archive`, `path` is where the file would lie if it were unpacked.
    """

    label: str
    path: Path | None = None
    root: Path | None = None
    data: TableData | None = None
    archive: Archive | None = None
    unread_beside: Sequence[str] = ()

    def open(self) -> IO[bytes]:
        assert self.path
        if self.archive:
            return self.archive.file.open(self.archive.entries[self.path])
        return self.path.open("rb")

    def open_seekable(self) -> IO[bytes]:
        """Seeking in a packed entry would unpack it again each time."""
        if not self.archive:
            return self.open()
        assert self.path
        if self.archive.entries[self.path].file_size > MAX_DOCUMENT_BYTES:
            raise EracaError(
                f"{self.label} is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB for such a "
                "file inside a zip archive. Unpack it first.",
                file=self.label,
            )
        with self.open() as entry:
            return io.BytesIO(entry.read())

    @property
    def stored_bytes(self) -> int:
        assert self.path
        if self.archive:
            return self.archive.entries[self.path].compress_size
        return self.path.stat().st_size

    @property
    def suffix(self) -> str:
        return suffix_of(self.path) if self.path else ""


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_sources(given: Tables) -> list[TableSource]:
    """The tables in a path, a folder, a DataFrame or array, or a list of them."""
    items: Sequence[Tables] = [given]
    if isinstance(given, list | tuple) and not (given and isinstance(given[0], Mapping)):
        items = given
    if not items:
        raise EracaError("No table was given. Name a file or a folder.")
    sources: list[TableSource] = []
    files: dict[Path, TableSource] = {}
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            path = Path(os.path.abspath(Path(item).expanduser()))  # noqa: PTH100 (keeps links' names)
            files |= _files_at(path, os.fspath(item))
        else:
            sources.append(
                TableSource(f"table {number}" if len(items) > 1 else "the table", data=item)
            )
    # Labels go into the study's report, so they hold no more of the path than tells files apart.
    shared = len(os.path.commonprefix([path.parent.parts for path in files]))  # noqa: RUF071
    return sources + [
        replace(source, label="/".join(path.parts[shared:])) for path, source in files.items()
    ]


def _files_at(path: Path, typed: str) -> dict[Path, TableSource]:
    if not path.exists():
        raise EracaError(f"There is no file {typed}. Check its name and folder.")
    if not path.is_dir():
        if not path.is_file():
            raise EracaError(f"{typed} is not an ordinary file. Save the table to a file first.")
        return _entries(path) if _is_zip(path) else {path: TableSource("", path, path.parent)}
    files = [file for file in _visible(path.rglob("*"), path) if file.is_file()]
    if any(file.name == DEPOSIT_MANIFEST for file in files):
        raise EracaError(
            f"These files are an unpacked deposit, as {DEPOSIT_MANIFEST} shows. Import the .zip "
            "that they came in, or pack their folder into a .zip again."
        )
    zips = [file for file in files if _is_zip(file)]
    if zips and not any(suffix_of(file) in TABLE_SUFFIXES for file in files):
        return {place: source for each in zips for place, source in _entries(each).items()}
    return _tables_among(files, path)


def _entries(path: Path) -> dict[Path, TableSource]:
    archive = open_archive(path)
    return _tables_among(_visible(archive.entries, archive.root), archive.root, archive)


def _tables_among(
    files: Sequence[Path], root: Path, archive: Archive | None = None
) -> dict[Path, TableSource]:
    zips = [file.name for file in files if _is_zip(file)]
    for suffixes in (TABLE_SUFFIXES, DOUBTFUL_SUFFIXES):
        if tables := [file for file in files if suffix_of(file) in suffixes]:
            return {file: TableSource("", file, root, None, archive, zips) for file in tables}
    # An upload's folder is the server's own, so the message names the files instead.
    names = listed([file.name for file in files], 3)
    found = f"Found only {names}, in no supported format" if files else "Found no files"
    raise EracaError(f"{found}, so the folder or archive holds no table. Give {FORMATS}.")


def _visible(files: Iterable[Path], root: Path) -> list[Path]:
    hidden = (".", "~$", "__MACOSX")
    shown = (
        file
        for file in files
        if not any(part.startswith(hidden) for part in file.relative_to(root).parts)
    )
    return sorted(shown, key=lambda file: natural_key(file.as_posix()))


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"
