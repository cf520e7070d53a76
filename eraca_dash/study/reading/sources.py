"""Find the tables that a user pointed at."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eraca_dash.errors import EracaError
from eraca_dash.study.roles import natural_key

TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".npy"}
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Beside real tables these are usually notes or levels.
DOUBTFUL_SUFFIXES = {".txt", ".dat"}


@dataclass(frozen=True, eq=False)
class Source:
    """One table: a file, or `data` in memory. Files that it names must lie inside `root`."""

    label: str
    path: Path | None = None
    root: Path | None = None
    data: Any = None


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_sources(given: Any) -> list[Source]:
    """The tables in a path, a folder, a DataFrame or array, or a list of them."""
    is_list = isinstance(given, list | tuple) and not (given and isinstance(given[0], Mapping))
    items = list(given) if is_list else [given]
    if not items:
        raise EracaError("No table was given. Name a file or a folder.")
    sources: list[Source] = []
    roots: dict[Path, Path] = {}
    for number, item in enumerate(items, 1):
        if isinstance(item, Source):
            sources.append(item)
        elif isinstance(item, str | os.PathLike):
            path = Path(os.path.abspath(Path(item).expanduser()))  # noqa: PTH100 (keeps links' names)
            root = path if path.is_dir() else path.parent
            roots |= dict.fromkeys(_files_at(path, os.fspath(item)), root)
        else:
            sources.append(Source(f"table {number}" if len(items) > 1 else "the table", data=item))
    # Labels go into the study's report, so they hold no more of the path than tells files apart.
    shared = len(os.path.commonprefix([path.parent.parts for path in roots]))  # noqa: RUF071
    files = [Source("/".join(path.parts[shared:]), path, root) for path, root in roots.items()]
    return sources + files


def _files_at(path: Path, typed: str) -> list[Path]:
    if not path.exists():
        raise EracaError(f"There is no file {typed}. Check its name and folder.")
    if not path.is_dir():
        if not path.is_file():
            raise EracaError(f"{typed} is not an ordinary file. Save the table to a file first.")
        return [path]
    files = [
        file
        for file in path.rglob("*")
        if not any(
            part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts
        )
    ]
    for suffixes in (TABLE_SUFFIXES | WORKBOOK_SUFFIXES, DOUBTFUL_SUFFIXES):
        if tables := [file for file in files if suffix_of(file) in suffixes and file.is_file()]:
            return sorted(tables, key=lambda file: natural_key(file.as_posix()))
    raise EracaError(f"The folder {typed} holds no table (CSV, Excel, JSON, Parquet or NumPy).")
