"""Tell which of the files that a user pointed at are tables, and which are artifacts themselves."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eraca_dash import limits
from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing.reader.options import RAW_KINDS, READINGS, TABLE, ReadOptions
from eraca_dash.importing.reader.raw_files import artifacts_in, read_text
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import (
    DOUBTFUL_SUFFIXES,
    FORMATS,
    TABLE_SUFFIXES,
    Tables,
    TableSource,
    files_at,
    is_zip,
    zip_entries,
)
from eraca_dash.importing.reader.text_shapes import readings_of
from eraca_dash.kinds.kind import FileKind, Kind
from eraca_dash.kinds.registry import COLUMN_KINDS
from eraca_dash.phrases import counted, listed

JUDGED_FILES = 25
JUDGED_IN_A_FOLDER = 3
CLEAR_MAJORITY = 0.65

_PAPERWORK = re.compile(
    r"(?i)read[-_ ]?me\b.*|readme_.*|(licen[cs]e|copying|changelog|(tiles?[-_ ])?legend)(\.\w+)?"
    r"|.*legend.*\.json|thumbs\.db|desktop\.ini"
)


def find_sources(
    given: Tables, options: ReadOptions, report: Report, expected: Collection[str] = ()
) -> list[TableSource]:
    """The tables and raw files in a path, a folder, a DataFrame or array, or a list of them.

    `expected` has the roles that the study's columns play, which settle a doubt about a kind.
    """
    items: Sequence[Tables] = [given]
    if isinstance(given, list | tuple) and not (given and isinstance(given[0], Mapping)):
        items = given
    if not items:
        raise EracaError("No table was given. Name a file or a folder.")
    in_memory, places = [], []
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            path = Path(os.path.abspath(Path(item).expanduser()))  # noqa: PTH100 (keeps links' names)
            files = files_at(path, os.fspath(item))
            places.append(_Place(files, is_one_file=not (path.is_dir() or is_zip(path))))
        else:
            label = f"table {number}" if len(items) > 1 else "the table"
            in_memory.append(TableSource(label, data=item))
    chosen = {file.path: file for file in _choose(places, options, report, expected) if file.path}
    # Labels go into the study's report, so they hold no more of the path than tells files apart.
    shared = len(os.path.commonprefix([path.parts[:-1] for path in chosen]))  # noqa: RUF071
    singles = _folders_of_single_artifacts(list(chosen.values()), options)
    return in_memory + [
        replace(
            file,
            label="/".join(path.parts[shared:]),
            is_one_artifact=bool(file.kind) and file.folder in singles,
        )
        for path, file in chosen.items()
    ]


@dataclass
class _Place:
    """The files at one path that the user gave."""

    files: list[TableSource]
    is_one_file: bool

    def __post_init__(self) -> None:
        self.zips = [file for file in self.files if file.suffix == ".zip" and not file.archive]
        if self.zips and not self._with(TABLE_SUFFIXES):
            packed = [entry for file in self.zips if file.path for entry in zip_entries(file.path)]
            self.files, self.zips = [f for f in self.files if f not in self.zips] + packed, []
        self.raw = [f for f in self.files if _kinds_for(f) and not _PAPERWORK.fullmatch(f.name)]

    @property
    def has_tables(self) -> bool:
        return bool(self._with(TABLE_SUFFIXES))

    def tables(self) -> list[TableSource]:
        tables = self._with(TABLE_SUFFIXES) or self._with(DOUBTFUL_SUFFIXES)
        if self.is_one_file:
            return self.files
        if not tables:
            # An upload's folder is the server's own, so the message names the files instead.
            names = listed([file.name for file in self.files], 3)
            found = f"Found only {names}" if self.files else "Found no files"
            raise EracaError(
                f"{found}, so the folder or archive holds no table and no artifacts. Give "
                f"{FORMATS}; or levels, texts or pictures."
            )
        zips = [file.name for file in self.files if file.suffix == ".zip"]
        return [replace(table, unread_beside=zips) for table in tables]

    def _with(self, suffixes: Collection[str]) -> list[TableSource]:
        files = [file for file in self.files if file.suffix in suffixes]
        return [file for file in files if not _PAPERWORK.fullmatch(file.name)]


def _choose(
    places: Sequence[_Place], options: ReadOptions, report: Report, expected: Collection[str]
) -> Iterator[TableSource]:
    kind = RAW_KINDS.get(options.read_as or "")
    if not options.read_as:
        # Beside real tables, the other files are notes, or what the tables' cells name.
        loose = [file for place in places if not place.has_tables for file in place.raw]
        kind = _judge(loose, options, expected) if loose else None
        kind = kind and _as_expected(kind, loose, expected)
    left_out, count = [], 0
    for place in places:
        raw = _of_kind(place, kind, is_told=bool(options.read_as)) if kind else []
        if not raw and kind and place.is_one_file and not place.has_tables:
            left_out += place.files  # A shell's `levels/*` takes the README along.
        elif not raw:
            yield from (tables := place.tables())
            _note_outnumbered(place, tables, report)
        elif (count := count + len(raw)) > limits.MAX_RAW_FILES:
            raise EracaError(f"There are more than {limits.MAX_RAW_FILES:,} files, the limit.")
        else:
            taken = set(raw)
            left_out += [file for file in place.files if file not in taken]
            yield from (replace(file, kind=kind) for file in raw)
    if kind and len(left_out) == sum(len(place.files) for place in places) > 0:
        names = listed([file.name for file in left_out], 3)
        raise EracaError(f"{names}: no {kind.raw_noun}. Check ", Option("read_as"), ".")
    for file in left_out:
        report.note("left out, as not an artifact.", file.name)


def _of_kind(place: _Place, kind: Kind, *, is_told: bool) -> list[TableSource]:
    if place.has_tables and not is_told:
        return []
    files = [file for file in place.raw if kind in _kinds_for(file)]
    if files or not is_told or isinstance(kind, FileKind) or place.has_tables:
        return files
    return [file for file in place.files if not _PAPERWORK.fullmatch(file.name)]


def _kinds_for(file: TableSource) -> list[Kind]:
    """The kinds that a file of this name could hold."""
    return [
        kind
        for kind in RAW_KINDS.values()
        if (
            kind.recognises(file.name)
            if isinstance(kind, FileKind)
            else file.name.lower().endswith(kind.raw_suffixes)
        )
    ]


def _judge(
    files: Sequence[TableSource], options: ReadOptions, expected: Collection[str]
) -> Kind | None:
    """The kind that most of the files clearly are, or None for tables."""
    votes: Counter[str] = Counter()
    by_suffix: dict[str, list[TableSource]] = {}
    for file in files:
        by_suffix.setdefault(file.suffix, []).append(file)
    for alike in by_suffix.values():
        sample = alike[:: len(alike) // JUDGED_FILES + 1]
        for readings in (_readings(file, options) for file in sample):
            for reading in (settled := [r for r in readings if r in expected] or readings):
                votes[reading] += len(alike) * JUDGED_FILES // (len(sample) * len(settled))
    if not votes:  # None can be read, and the reading says why.
        return None if files[0].suffix in DOUBTFUL_SUFFIXES else _kinds_for(files[0])[0]
    (likeliest, count), *_ = votes.most_common()
    if count > CLEAR_MAJORITY * votes.total():
        return RAW_KINDS.get(likeliest)
    choices = {name: words for name, words in READINGS.items() if votes[name]}
    *first, last = choices.values()
    names = listed([file.name for file in files], 3)
    remedies = [part for name in choices for part in (" or ", Option("read_as", name))]
    raise EracaError(
        f"{names} could hold {', '.join(first)} or {last}. Set ",
        *remedies[1:],
        ".",
        question=ImportQuestion(
            "What do these files hold?",
            "read_as",
            {name: words.capitalize() for name, words in choices.items()},
        ),
    )


def _as_expected(found: Kind, files: Sequence[TableSource], expected: Collection[str]) -> Kind:
    """A study has one kind: among its stories, a poem in a grid is no level."""
    kinds = [RAW_KINDS[name] for name in (*COLUMN_KINDS, "text") if name in RAW_KINDS]
    kind = next((kind for kind in kinds if kind.name in expected), found)
    if not any(kind in _kinds_for(file) for file in files):
        raise EracaError(
            f"These files hold {found.raw_noun}s, but the rest of the study holds "
            f"{kind.raw_noun}s. If that is meant, set ",
            Option("read_as", found.name),
            ".",
        )
    return kind


def _readings(file: TableSource, options: ReadOptions) -> list[str]:
    kinds = _kinds_for(file)
    if isinstance(kinds[0], FileKind):
        return [kinds[0].name]
    may_be_table = file.suffix in DOUBTFUL_SUFFIXES
    if may_be_table and (options.separator or options.names or options.header is not None):
        return [TABLE]
    try:
        text = read_text(file, options.encoding, start_only=True)
    except EracaError:
        return []
    return readings_of(text, kinds) if may_be_table else [kinds[0].name]


def _folders_of_single_artifacts(
    files: Sequence[TableSource], options: ReadOptions
) -> set[tuple[str, ...]]:
    """In a folder of files that hold many levels each, one of them may hold just one."""
    folders: dict[tuple[str, ...], list[TableSource]] = {}
    for file in files:
        if file.kind:
            folders.setdefault(file.folder, []).append(file)

    def holds_many(file: TableSource) -> bool:
        if not file.kind or type(file.kind).split is Kind.split:
            return False
        try:
            return len(artifacts_in(file, options.encoding, start_only=True)) > 1
        except EracaError:
            return False

    return {
        folder
        for folder, inside in folders.items()
        if 2 * sum(map(holds_many, judged := inside[:JUDGED_IN_A_FOLDER])) < len(judged)
    }


def _note_outnumbered(place: _Place, tables: Sequence[TableSource], report: Report) -> None:
    texts = [file for file in place.raw if not isinstance(_kinds_for(file)[0], FileKind)]
    if place.has_tables and len(texts) > len(tables):
        report.note(
            (
                f"Read the tables, and left out {counted(len(texts), 'text file')} beside them. "
                "To read those instead, set ",
                Option("read_as"),
                ".",
            )
        )
