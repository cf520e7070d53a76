"""The reader's front door: users' files in, columns named by role out."""

import hashlib
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing.reader.drafts import ask_about_drafts
from eraca_dash.importing.reader.finding import find_sources
from eraca_dash.importing.reader.images import ImageStore
from eraca_dash.importing.reader.naming import PATH_PARTS, Naming
from eraca_dash.importing.reader.options import EACH_ROW, NO_COLUMN, ROLES_OF, Purpose, ReadOptions
from eraca_dash.importing.reader.ordering import check_participants, with_order
from eraca_dash.importing.reader.origins import origins_of, own_makers
from eraca_dash.importing.reader.path_roles import PathRoles
from eraca_dash.importing.reader.patterns import NamePattern
from eraca_dash.importing.reader.plan import Column, ColumnPlan, find_column
from eraca_dash.importing.reader.raw_files import roles_of_columns
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import Tables, TableSource
from eraca_dash.importing.reader.stream import Piece, TableStream
from eraca_dash.importing.reader.suspicions import note_near_twins
from eraca_dash.importing.reader.times import read_times
from eraca_dash.kinds.registry import FILE_KINDS
from eraca_dash.limits import MAX_ROWS_IN_MEMORY
from eraca_dash.phrases import counted, listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.import_reports import TableReport
from eraca_dash.study.sources import Incoming


def read_table(
    source: Tables, options: ReadOptions | None = None, purpose: Purpose = "designs"
) -> pd.DataFrame:
    """Read paths or DataFrames whole, and log what was assumed.

    Role columns are renamed (`time`, `text`, ...), metrics are float64 and labels are strings.
    Rows keep their order. `attrs["sources"]` maps each new name to the file's own.
    """
    reader = TableReader(source, purpose, options or ReadOptions())
    frame = reader.incoming().frame
    check_named_columns([reader])
    reader.report.log()
    frame.attrs["sources"] = {column.name: column.source for column in reader.columns}
    return frame


@dataclass
class TableReader:
    """One table being read. Call `tables` to stream it, or `incoming` to have it whole."""

    given: Tables
    purpose: Purpose
    options: ReadOptions
    report: Report = field(default_factory=Report)
    known: Sequence[Column] = ()
    groups: Sequence[str] | None = None
    namings: Mapping[str, Naming] = field(default_factory=dict)
    images: ImageStore | None = None
    progress: Progress = quiet

    def __post_init__(self) -> None:
        roles = {column.role for column in self.known}
        self.sources = find_sources(self.given, self.options, self.report, roles)
        pattern = self._pattern()
        known = [*self._columns_of_raw_files(pattern), *self.known]
        self.plan = ColumnPlan(self.purpose, self.options, self.report, known, self.groups)
        self.plan.named |= {part: part for part in self._parts_named()}
        paths = PathRoles(self.sources, self.given)
        namings = paths.namings(self.purpose, self.options, self.namings, pattern)
        self.stream = TableStream(self.sources, self.plan, namings, self.progress, pattern)
        if len(paths.tables) == 1 < len(self.sources) and not (pattern or self.namings):
            self._ask_who_made_them()

    @property
    def has_own_makers(self) -> bool:
        return self.purpose == "artifacts" and self.options.participant == EACH_ROW

    @property
    def columns(self) -> list[Column]:
        return [self.plan.columns[name] for name in self.plan.headers if name in self.plan.columns]

    @property
    def namings_used(self) -> dict[str, Naming]:
        return {role: self.stream.namings[role] for role in self.stream.names_used}

    def tables(self) -> Generator[pa.Table, None, None]:
        for piece in self._pieces():
            yield piece.table
        self._finish()

    def incoming(self) -> Incoming:
        pieces: list[Piece] = []
        seen: dict[bytes, TableSource] = {}
        may_repeat = self.purpose != "backdrop" and len(self.sources) > 1
        for piece in self._pieces():
            is_table = may_repeat and not piece.chunk.files
            first = seen.setdefault(_digest(piece), piece.source) if is_table else None
            if first and first is not piece.source:
                self.report.note(f"skipped, as a copy of {first.label}.", piece.source.label)
                self.stream.rows -= len(piece.rows)
                continue
            pieces.append(piece)
            if self.stream.rows > MAX_ROWS_IN_MEMORY:
                raise EracaError(
                    f"There are more than {MAX_ROWS_IN_MEMORY:,} {self.purpose}, which is the "
                    "limit. A generator's output goes in as the backdrop, which has none."
                )
        tables = [piece.table for piece in pieces]
        frame: pd.DataFrame = pa.concat_tables(tables, promote_options="default").to_pandas()
        if "time" in frame:
            frame["time"] = read_times(frame, pieces, self.plan)
            if timeless := int(frame["time"].isna().sum()):
                self.report.note(f"No time is given in {counted(timeless, 'row')}.")
        for column in self.columns:
            if (
                column.role in ("participant", "condition", "group", "task", "label")
                and column.name in frame
            ):
                note_near_twins(column.source, frame[column.name].dropna().unique(), self.report)
        origins = origins_of(pieces, self.namings_used, self.stream.pattern, self.options.sheet)
        if self.has_own_makers:
            frame["participant"] = own_makers(pieces, origins)
            self.report.note("Each artifact is assumed to have its own maker.")
        if self.purpose == "artifacts":
            check_participants(frame, pieces)
            frame = with_order(frame, pieces, self.plan)
            ask_about_drafts(frame, self.plan)
        self._finish()
        return Incoming(
            frame,
            [origins[source] for piece in pieces for source in piece.sources],
            np.concatenate([piece.rows for piece in pieces]).tolist(),
            has_own_makers=self.has_own_makers,
        )

    def describe(self) -> TableReport:
        """What the import report and the preview say of this table."""
        examples = self.stream.examples
        return {
            "purpose": self.purpose,
            "files": [source.label for source in self.sources],
            "rows": self.stream.rows,
            "whole": self.stream.is_read,
            "named": {role: listed(list(names)) for role, names in self.stream.names_used.items()},
            "columns": [
                {**column.stored(), "examples": examples.get(column.source, [])}
                for column in self.columns
            ],
        }

    def _pieces(self) -> Iterator[Piece]:
        for piece in self.stream.pieces():
            for name, kind in FILE_KINDS.items():
                if self.images and self.plan.with_role(name) and name in piece.table.column_names:
                    piece = replace(piece, table=self.images.resolve(piece, self.plan, kind))
            yield piece

    def _pattern(self) -> NamePattern | None:
        """One pattern serves the backdrop and the artifacts, and may be meant for only one."""
        if not self.options.pattern or self.options.pattern == NO_COLUMN:
            return None
        pattern = NamePattern(self.options.pattern)
        if any(map(pattern.fields, self.sources)):
            return pattern
        first = self.sources[0]
        unfit = (f"No name of the {self.purpose}, such as {first.label}, fits ", Option("pattern"))
        if first.kind and self.purpose != "backdrop":
            raise EracaError(*unfit, f": {self.options.pattern}.")
        if first.path and (self.purpose != "backdrop" or "group" in pattern.names):
            self.report.note((*unfit, "."))
        return None

    def _columns_of_raw_files(self, pattern: NamePattern | None) -> list[Column]:
        """Their roles, and those of a pattern's fields, need no guessing."""
        kind = next((source.kind for source in self.sources if source.kind), None)
        roles = (roles_of_columns(kind) if kind else {}) | (pattern.roles if pattern else {})
        allowed = ROLES_OF[self.purpose]
        return [Column(name, role if role in allowed else "label") for name, role in roles.items()]

    def _parts_named(self) -> set[str]:
        """`--condition file` names no column."""
        roles = ("group",) if self.purpose == "backdrop" else ("participant", "condition")
        wanted = {getattr(self.options, role) for role in roles if role in ROLES_OF[self.purpose]}
        return wanted.intersection(PATH_PARTS)

    def _ask_who_made_them(self) -> None:
        if self.purpose == "artifacts" and not self.options.participant:
            choices = {"folder": "One person", EACH_ROW: "A different person each"}
            self.report.ask(
                ImportQuestion("Who made these files?", "participant", choices),
                (
                    "The files lie in one folder, so they count as one person's. If their names "
                    "say whose they are, set ",
                    *(Option("pattern"), "; if each has its own maker, set "),
                    *(Option("participant", EACH_ROW), "."),
                ),
            )

    def _finish(self) -> None:
        self.report.tables.insert(0, self.describe())  # The backdrop ends last, and goes first.


def _digest(piece: Piece) -> bytes:
    batches = piece.table.to_batches()
    return hashlib.sha256(b"".join(batch.serialize().to_pybytes() for batch in batches)).digest()


def check_named_columns(readers: Sequence[TableReader], options: ReadOptions | None = None) -> None:
    """Every column that the user named must be in one of the tables."""
    options = options or readers[-1].options
    headers = list(dict.fromkeys(name for reader in readers for name in reader.plan.headers))
    found = {name for reader in readers for name in reader.plan.named}
    # The page keeps its `roles` while files come and go.
    wanted = [name for name, _ in options.named_roles() if name not in {*found, *options.roles}]
    wanted += [name for name, _ in options.missing_rules() if name]
    for name in wanted:
        if not find_column(name, headers):
            near = get_close_matches(name, headers, n=1)
            hint = (
                f"Did you mean {near[0]!r}?" if near else f"The columns are {listed(headers, 30)}."
            )
            files = listed([source.label for each in readers for source in each.sources], 3)
            raise EracaError(f"There is no column {name!r} in {files}. {hint}")
