"""Read a table's files as typed Arrow tables, in flat memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby, repeat
from operator import itemgetter

import numpy as np
import pyarrow as pa

from eraca_dash.ahead import map_ahead
from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.blocks import PlainNumbers
from eraca_dash.importing.reader.chunks import Chunk, as_labels
from eraca_dash.importing.reader.contents import Contents
from eraca_dash.importing.reader.evidence import Evidence
from eraca_dash.importing.reader.formats import table_chunks
from eraca_dash.importing.reader.naming import Naming
from eraca_dash.importing.reader.numbers import NumberReader
from eraca_dash.importing.reader.options import fold
from eraca_dash.importing.reader.patterns import NamePattern
from eraca_dash.importing.reader.plan import Column, ColumnPlan
from eraca_dash.importing.reader.raw_files import RawFiles
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import TableSource
from eraca_dash.importing.reader.spelling import read_number
from eraca_dash.importing.reader.suspicions import Extremes, note_stand_ins
from eraca_dash.importing.reader.vectors import cells_of_array, check_array_length, given_array
from eraca_dash.limits import MEGABYTE
from eraca_dash.phrases import listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.vectors import VECTOR

FileChunk = tuple[TableSource, Chunk]

CHUNKS_AHEAD = 3
# Roles are decided on this much of the table, whichever files it lies in.
FIRST_LOOK_BYTES = {"backdrop": 2 * MEGABYTE, "artifacts": 64 * MEGABYTE, "designs": 64 * MEGABYTE}


@dataclass(frozen=True)
class Piece:
    """Rows of one file. Metrics are float64; every other column is text, `time` included."""

    source: TableSource
    table: pa.Table
    chunk: Chunk
    numbers: NumberReader

    @property
    def rows(self) -> np.ndarray:
        return self.chunk.rows

    @property
    def sources(self) -> Sequence[TableSource]:
        """Each row's. Raw files share a piece, whose `source` is the last of them."""
        return self.chunk.files or [self.source] * len(self.rows)

    def numbers_in(self, names: Sequence[str], unit: str = "") -> np.ndarray:
        """A role's column, under whichever of these names the file gives it."""
        for name in names:
            if name in self.chunk.columns:
                return self.numbers.read(self.chunk, name, unit)
        return np.full(len(self.rows), np.nan)


@dataclass
class TableStream:
    """One table in any number of files. `namings` fill the roles that only a path can give."""

    sources: Sequence[TableSource]
    plan: ColumnPlan
    namings: dict[str, Naming] = field(default_factory=dict)
    progress: Progress = quiet
    pattern: NamePattern | None = None
    rows: int = 0
    is_read: bool = False
    names_used: dict[str, dict[str, None]] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)
    _converted: int = 0  # Unlike `rows`, with those of files that are skipped as copies.
    _filled: Counter[str] = field(default_factory=Counter)
    _ruined: Counter[str] = field(default_factory=Counter)
    _headers: dict[str, set[str]] = field(default_factory=dict)
    _extremes: dict[str, Extremes] = field(default_factory=dict)
    _late_numbers: set[str] = field(default_factory=set)
    _plain: dict[TableSource, PlainNumbers] = field(default_factory=dict)

    def pieces(self) -> Iterator[Piece]:
        # The next chunks are parsed on another core while this one is converted and written.
        parsed = map_ahead(partial(next, self._chunks()), repeat(None), 1, CHUNKS_AHEAD)
        until_end = iter(parsed.__next__, None)
        chunks = ((source, self._respelled(chunk)) for source, chunk in until_end)
        first = self._first_look(chunks)
        places = {source: place for place, source in enumerate(self.sources)}
        for source, own in groupby(chain(first, chunks), itemgetter(0)):
            numbers = None
            for _, chunk in own:
                if len(chunk.rows):
                    self._decide_late(chunk)
                    numbers = numbers or self._number_reader(source, chunk)
                    piece = self._convert(source, chunk, numbers)
                    self._tell_parser(piece)
                    yield piece
                    done = (places[source] + chunk.done) / len(self.sources)
                    self.progress(done, f"Reading {source.label}")
        self.is_read = True
        self._check()

    def _chunks(self) -> Iterator[FileChunk]:
        options, report = self.plan.options, self.plan.report
        for kind, sources in groupby(self.sources, lambda source: source.kind):
            if not kind:
                yield from chain.from_iterable(map(self._table_chunks, sources))
                continue
            for chunk in RawFiles(list(sources), options.encoding, self.pattern, report).chunks():
                yield chunk.files[-1], chunk

    def _table_chunks(self, source: TableSource) -> Iterator[FileChunk]:
        rows = 0
        fields = self.pattern.fields(source) if self.pattern else {}
        if self.plan.purpose == "backdrop":  # Other files are known again by their cells as typed.
            self._plain[source] = PlainNumbers()
        plain = self._plain.get(source)
        for chunk in table_chunks(source, self.plan.options, self.plan.report, plain):
            rows += len(chunk.rows)
            own = set(map(fold, chunk.columns)) if fields else ()
            named = {n: pa.repeat(v, len(chunk.rows)) for n, v in fields.items() if n not in own}
            yield source, replace(chunk, columns=chunk.columns | named)
        if not rows:
            self.plan.report.note("has no rows.", source.label)

    def _respelled(self, chunk: Chunk) -> Chunk:
        names = self.plan.match(list(chunk.columns))
        return replace(chunk, columns={names[name]: cells for name, cells in chunk.columns.items()})

    def _first_look(self, chunks: Iterator[FileChunk]) -> list[FileChunk]:
        first, size = [], 0
        for source, chunk in chunks:
            first.append((source, chunk))
            size += sum(cells.nbytes for cells in chunk.columns.values())
            if size > FIRST_LOOK_BYTES[self.plan.purpose]:
                break
        contents = self._contents([chunk for _, chunk in first])
        self.examples = {
            name: [*dict.fromkeys(cells.sample)][:3] for name, cells in contents.items()
        }
        for names in dict.fromkeys(tuple(chunk.columns) for _, chunk in first):
            runs = [chunk.columns for _, chunk in first if tuple(chunk.columns) == names]
            own = {name: contents[name] for name in names}
            self.plan.decide(own, Evidence(runs), is_one_file=len(self.sources) == 1)
        return first

    def _contents(self, chunks: Sequence[Chunk]) -> dict[str, Contents]:
        parts: dict[str, list[pa.Array]] = {}
        for chunk in chunks:
            for name, cells in chunk.columns.items():
                parts.setdefault(name, []).append(cells)
        missing_in = self.plan.options.missing_in
        return {name: Contents(cells, missing_in(name)) for name, cells in parts.items()}

    def _decide_late(self, chunk: Chunk) -> None:
        """A column's first value may lie anywhere in a large file."""
        waiting = (cells for name, cells in chunk.columns.items() if name not in self.plan.columns)
        if any(cells.null_count < len(cells) for cells in waiting):
            self.plan.decide(self._contents([chunk]), Evidence([chunk.columns]))

    def _number_reader(self, source: TableSource, chunk: Chunk) -> NumberReader:
        plan = self.plan
        numeric = [c.source for c in plan.columns.values() if c.role in ("metric", "order")]
        numeric += [column.source for column in plan.with_role("time") if plan.purpose == "designs"]

        def reread() -> Iterator[Chunk]:
            again = [chunk] if chunk.files else table_chunks(source, plan.options, Report())
            return map(self._respelled, again)

        return NumberReader(source.label, numeric, plan.options, plan.report, reread)

    def _convert(self, source: TableSource, chunk: Chunk, numbers: NumberReader) -> Piece:
        columns: dict[str, pa.Array] = {}
        self._headers.setdefault(source.label, set()).update(chunk.columns)
        for name, cells in chunk.columns.items():
            column = self.plan.columns.get(name)
            if column is None or column.role == "ignore":
                continue
            if column.role == "metric":
                columns[column.name] = pa.array(self._metric(column, chunk, numbers))
            else:
                columns[column.name] = as_labels(cells)
                self._watch_for_numbers(column, cells)
        for role, naming in self.namings.items():
            if role not in columns:
                names = [naming.name(file) for file in chunk.files or [source]]
                repeated = pa.array(names) if chunk.files else pa.repeat(names[0], len(chunk.rows))
                columns[role] = repeated
                self.names_used.setdefault(role, {}).update(dict.fromkeys(names))
        if (array := given_array(self.plan.options, self.plan.purpose)) is not None:
            chunk = replace(chunk, vectors=cells_of_array(array, self._converted, len(chunk.rows)))
        if chunk.vectors is not None:
            columns[VECTOR] = chunk.vectors
        self._converted += len(chunk.rows)
        self.rows += len(chunk.rows)
        return Piece(source, pa.table(columns), chunk, numbers)

    def _tell_parser(self, piece: Piece) -> None:
        if (plain := self._plain.get(piece.source)) and (mark := piece.numbers.share_mark()):
            plain.mark = mark  # Before any column, since the parser is running.
            metrics = [c.source for c in self.plan.with_role("metric") if not c.unit]
            plain.columns = [name for name in metrics if name in piece.numbers.marks]

    def _metric(self, column: Column, chunk: Chunk, numbers: NumberReader) -> np.ndarray:
        name, report = column.source, self.plan.report
        before = report.ruined[name]
        values = numbers.read(chunk, name, column.unit)
        self._ruined[name] += report.ruined[name] - before
        if not self._filled[name]:
            self._extremes[name] = Extremes(note_stand_ins(name, values, self.plan.purpose, report))
        self._extremes[name].watch(values, numbers.file, chunk.rows)
        self._filled[name] += len(values) - int(np.count_nonzero(np.isnan(values)))
        return values

    def _watch_for_numbers(self, column: Column, cells: pa.Array) -> None:
        """A column may say "pending" for its first million rows."""
        began = self.examples.get(column.source, [])
        if column.role == "label" and began and not any(map(read_number, began)):
            tail = cells[-20:].cast(pa.string()).to_pylist()
            if len(tail) == 20 and all(cell and read_number(cell) for cell in tail):
                self._late_numbers.add(column.source)

    def _check(self) -> None:
        """Say what only the whole table shows."""
        plan, files = self.plan, listed([source.label for source in self.sources], 3)
        if not self.rows:
            raise EracaError(f"There are no rows of data in {files}.")
        if (array := given_array(plan.options, plan.purpose)) is not None:
            check_array_length(array, self._converted)
        for column in plan.with_role("metric"):
            name = column.source
            if self._ruined[name] > max(self._filled[name], 2) and not plan.was_named(column):
                kind = f"numbers in {column.unit}" if column.unit else "plain numbers"
                raise EracaError(
                    f"Most cells of {name!r} in {files} are not {kind}, as its others are. Correct "
                    "them, or read the column as text with ",
                    Option("labels"),
                    ".",
                    column=name,
                )
            if name in self._extremes:
                self._extremes[name].note_far(name, plan.report)
            for file, headers in self._headers.items():
                if name not in headers:
                    plan.report.note(f"has no column {name!r}, which is missing in its rows.", file)
        for name in sorted(self._late_numbers):
            plan.report.note(
                f"{name!r} starts with words, so it is a label; later it holds numbers.",
                column=name,
            )
        empty = [name for name in plan.headers if name not in plan.columns]
        if named := [name for name in empty if not name.startswith("column ")]:
            plan.report.note(f"Left out, having no values in {files}: {listed(named)}.")
