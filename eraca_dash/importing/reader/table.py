"""The reader's front door: users' files in, columns named by role out."""

import hashlib
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.images import ImageStore
from eraca_dash.importing.reader.naming import (
    PATH_PARTS,
    Naming,
    are_shards,
    find_naming,
    loose_files,
    varying_folders,
)
from eraca_dash.importing.reader.options import NO_COLUMN, ROLES_OF, Purpose, ReadOptions, fold
from eraca_dash.importing.reader.ordering import check_participants, with_order
from eraca_dash.importing.reader.plan import Column, ColumnPlan, find_column
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import Tables, TableSource, find_sources
from eraca_dash.importing.reader.stream import Piece, TableStream
from eraca_dash.importing.reader.suspicions import note_near_twins
from eraca_dash.importing.reader.times import read_times
from eraca_dash.kinds.registry import FILE_KINDS
from eraca_dash.limits import MAX_ROWS_IN_MEMORY
from eraca_dash.phrases import counted, listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.import_reports import TableReport
from eraca_dash.study.sources import Incoming, Origin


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
        self.sources = find_sources(self.given)
        self.plan = ColumnPlan(self.purpose, self.options, self.report, self.known, self.groups)
        self.stream = TableStream(self.sources, self.plan, self._namings(), self.progress)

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
            first = seen.setdefault(_digest(piece), piece.source) if may_repeat else None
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
            frame["time"] = read_times(pieces, self.plan)
            if timeless := int(frame["time"].isna().sum()):
                self.report.note(f"No time is given in {counted(timeless, 'row')}.")
        for column in self.columns:
            if (
                column.role in ("participant", "condition", "group", "task", "label")
                and column.name in frame
            ):
                note_near_twins(column.source, frame[column.name].dropna().unique(), self.report)
        if self.purpose == "artifacts":
            check_participants(frame, pieces)
            frame = with_order(frame, pieces, self.plan)
        self._finish()
        origins = self._origins(pieces)
        return Incoming(
            frame,
            [origin for piece in pieces for origin in [origins[piece.source]] * len(piece.rows)],
            np.concatenate([piece.rows for piece in pieces]).tolist(),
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

    def _origins(self, pieces: Sequence[Piece]) -> dict[TableSource, Origin]:
        digests = {piece.source: hashlib.sha256() for piece in pieces}
        for piece in pieces:
            # A header's case and spacing follow the study's, so they cannot count.
            headers = [re.sub("[ _]", "", fold(name)) for name in piece.chunk.columns]
            cells = pa.record_batch(list(piece.chunk.columns.values()), headers)
            digests[piece.source].update(repr(headers).encode())
            digests[piece.source].update(cells.serialize())
        sheet = f" (sheet {self.options.sheet})" if self.options.sheet else ""
        return {
            source: Origin(
                source.path.name + sheet if source.path else "",
                digest.hexdigest(),
                {
                    role: (str(naming.levels_of(source)), naming.name(source))
                    for role, naming in self.namings_used.items()
                    if source.path
                },
                label=source.label,
            )
            for source, digest in digests.items()
        }

    def _namings(self) -> dict[str, Naming]:
        """The roles that paths fill, in files that have no column for them."""
        sources, found = self.sources, {}
        loose = loose_files(sources, self.given)
        if self.purpose == "backdrop" and len(sources) > 1 and not are_shards(sources):
            found["group"] = find_naming(sources, loose=loose)
        if self.purpose == "artifacts" and (len(sources) > 1 or sources[0].path):
            found["participant"] = find_naming(sources, loose=loose)
        namings = dict(self.namings)
        for role, naming in found.items():
            namings[role] = namings.get(role, naming).like(naming)
        if "participant" in found and namings["participant"].part == "file":
            inner = [source for source in sources if source not in loose]
            if varying_folders(inner):
                by_folder = namings.get("condition") or find_naming(inner, "folder")
                namings["condition"] = replace(by_folder, exceptions=dict.fromkeys(loose, ()))
        for role in set(ROLES_OF[self.purpose]) & {"participant", "condition", "group"}:
            wanted = getattr(self.options, role)
            if wanted in PATH_PARTS and (role != "group" or self.purpose == "backdrop"):
                if role not in self.namings or self.namings[role].part != wanted:
                    namings[role] = find_naming(sources, wanted)
                self.plan.named[wanted] = wanted
            elif wanted == NO_COLUMN:
                namings.pop(role, None)
        return namings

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
