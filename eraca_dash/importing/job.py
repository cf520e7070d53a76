"""The reading half of an import: the tables of one study, read so that they fit together."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing import recipe as import_recipe
from eraca_dash.importing.generation.given import RawArtifacts, RawBackdrop
from eraca_dash.importing.reader.images import ImageStore
from eraca_dash.importing.reader.naming import Naming
from eraca_dash.importing.reader.options import Purpose, ReadOptions
from eraca_dash.importing.reader.plan import Column
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import Place, Tables
from eraca_dash.importing.reader.suspicions import note_near_twins
from eraca_dash.importing.reader.table import TableReader, check_named_columns
from eraca_dash.kinds.registry import COLUMN_KINDS, kind_named
from eraca_dash.phrases import listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study import import_reports
from eraca_dash.study.changes import Change
from eraca_dash.study.column_writer import Batch
from eraca_dash.study.columns import Provenance
from eraca_dash.study.database import put_setting
from eraca_dash.study.metrics import Metric, title_from
from eraca_dash.study.settings import ARTIFACT_METRICS
from eraca_dash.study.sources import Incoming
from eraca_dash.study.study import Study, open_study

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from eraca_dash.importing.generation.api import OwnMetrics

READING_SHARE = 0.9
_IDENTIFYING = ("participant", "condition", "order", "time", "text", *COLUMN_KINDS)


class ImportJob:
    def __init__(
        self,
        options: ReadOptions,
        images: Path | None = None,
        own: "OwnMetrics | None" = None,
        progress: Progress = quiet,
    ) -> None:
        self.options, self.own, self.progress = options, own, progress
        self.images = ImageStore(images)
        self.report = Report()
        self.readings: list[TableReader] = []
        self._backdrop: TableReader | None = None
        self._known = [Column(name, "metric") for name in (own.functions if own else ())]
        self._namings: dict[str, Naming] = {}
        self._groups: set[str] = set()
        self._beside_groups = Naming()
        self._made_kind = "text"
        self._measuring: Study | None = None  # The study whose kind measures the artifacts.
        # What a study that is being replaced holds on to.
        self._identifying: list[Column] = []
        self._earlier_namings: dict[str, Naming] = {}
        self._staying_metrics: list[str] = []
        self._staying_kind = "text"
        self._keeps_artifacts = False

    @property
    def kind(self) -> str:
        if self._staying_kind != "text":
            return self._staying_kind
        roles = {column.role for reading in self.readings for column in reading.columns}
        return next((kind for kind in COLUMN_KINDS if kind in roles), self._made_kind)

    def open_backdrop(
        self, given: Tables | RawBackdrop, folder: Path, count: int | None, cleanup: ExitStack
    ) -> tuple[Iterator[Batch], Provenance | None]:
        """Read just enough to know the columns, so that a fault in the artifacts shows at once."""
        if self.own and not _are_paths(given):
            return self._generate(given, folder, count, cleanup, self.own)
        if callable(given):
            raise EracaError("A generator needs metrics={name: function} to measure its output.")
        reading = self._backdrop = self._reading(given, "backdrop")
        tables = cleanup.enter_context(closing(reading.tables()))
        first = next(tables)
        if self.own and not set(self.own.functions) <= set(first.column_names):
            frame = pd.concat([table.to_pandas() for table in chain([first], tables)])
            return self._generate(frame, folder, count, cleanup, self.own)
        self._known = import_recipe.shared_columns(reading)
        if naming := reading.namings_used.get("group"):
            self._groups |= {naming.name(source) for source in reading.sources}
            self._beside_groups = naming
        return self._noting_groups(chain([first], tables), first), None

    def read_artifacts(
        self, given: Tables | RawArtifacts, purpose: Purpose = "artifacts"
    ) -> Incoming:
        if self.own and not _are_paths(given):
            given = self._measure(given, self.options.text, self.own)
            self.options = replace(self.options, text=None)
        incoming = self._reading(given, purpose).incoming()
        if self.own and not set(self.own.functions) <= set(incoming.frame):
            incoming = replace(incoming, frame=self._measure(incoming.frame, "text", self.own))
        if self._measuring and not self._measuring.metrics.keys() <= set(incoming.frame):
            frame = kind_named(self._measuring.kind).measure(self._measuring, incoming.frame)
            incoming = replace(incoming, frame=frame)
        return incoming

    def read_designs(self, given: Tables | RawArtifacts) -> Incoming:
        incoming = self.read_artifacts(given, "designs")
        check_named_columns(self.readings)
        if "time" not in incoming.frame or incoming.frame["time"].isna().all():
            headers = listed(list(self.readings[-1].plan.headers), 30)
            raise EracaError(
                "Designs need a column of years or dates. Name it with ",
                Option("time"),
                f"; the columns are {headers}.",
            )
        return incoming

    def read_additions(self, study: Study, given: Tables | RawArtifacts) -> Incoming:
        """Read artifacts for a study that exists, as its import read them."""
        as_typed = self.options
        self.options = import_recipe.with_lasting_options(study, as_typed)
        self._known = import_recipe.known_columns(study) + self._known
        self._namings = import_recipe.known_namings(study)
        self._stand_beside_backdrop(study)
        read = self.read_designs if not study.subject.has_makers else self.read_artifacts
        incoming = read(given)
        frame = incoming.frame
        check_named_columns(self.readings, as_typed)
        by_path = self.readings[-1].stream.names_used if self.readings else {}
        if any("artifacts" in names for names in by_path.values()) and self._names_by_folder():
            raise EracaError(
                "This study names people or conditions after their folders. Give the file in its "
                "folder, or set ",
                Option("participant", "file"),
                " to use its own name.",
            )
        self._check_fit(frame, list(study.metrics))
        if "participant" in frame:
            with study.read() as db:
                known = [name for (name,) in db.execute("SELECT name FROM participants")]
            everyone = dict.fromkeys([*known, *frame["participant"].unique()])
            note_near_twins("participant", everyone, self.report)
        return incoming

    def prepare_to_replace(self, folder: Path, *, backdrop: bool, artifacts: bool) -> None:
        """Read the new parts so that they fit the part that stays, and people keep their names.

        Everything else is decided afresh, so that importing again can undo a wrong option.
        """
        study = Study(folder, despite_damage=True)
        self._keeps_artifacts = not artifacts and len(study.all_artifacts) > 0
        refusal = kind_named(study.kind).why_backdrop_must_stay(study)
        if refusal and self._keeps_artifacts:
            raise EracaError(refusal)
        known = import_recipe.known_columns(study)
        if not backdrop:
            open_study(folder)  # The backdrop that stays must be whole.
            self._stand_beside_backdrop(study)
        if not artifacts:
            staying = list(study.setting(ARTIFACT_METRICS))
        else:
            staying = list(study.backdrop.stats if study.backdrop and not backdrop else ())
            self._identifying = [column for column in known if column.role in _IDENTIFYING]
            self._earlier_namings = import_recipe.known_namings(study)
        self._known += [column for column in known if column.name in staying]
        self._staying_metrics = staying
        if self._keeps_artifacts or (not backdrop and study.backdrop is not None):
            self._staying_kind = study.kind

    def checked(
        self, backdrop: Iterator[Batch] | None, artifacts: pd.DataFrame | None
    ) -> Iterator[Batch] | None:
        """The backdrop's batches, with `check` after the last. With no backdrop, check now."""
        if backdrop is None:
            self.check(artifacts)
            return None
        # A misspelt column shows before the long part, unless a later file may hold it.
        if self._backdrop and len(self._backdrop.sources) == 1:
            check_named_columns(self.readings)

        def then_check() -> Iterator[Batch]:
            yield from backdrop
            self.check(artifacts)

        return then_check()

    def record_import(self, db: sqlite3.Connection, change: Change | None, action: str) -> None:
        if not self._keeps_artifacts:
            put_setting(db, import_recipe.RECIPE, import_recipe.Recipe())
        import_recipe.remember(db, self.readings, overrule=not self._keeps_artifacts)
        import_reports.record(db, self.report.to_json(), action, change.all_rows if change else ())

    def check(self, artifacts: pd.DataFrame | None) -> None:
        """Once everything is read."""
        if self.readings:
            check_named_columns(self.readings)
        for reading in self.readings:
            if not (self.own or self._measuring or reading.plan.with_role("metric")):
                files = listed([source.label for source in reading.sources], 3)
                causes = [
                    part
                    for message in self.report.messages
                    if message.column or "sheet" in message.options
                    for part in (" ", *message.parts)
                ]
                raise EracaError(
                    f"There is no numeric column in {files}, so nothing can be plotted.",
                    *(causes or [" Add the metrics as columns, or compute them in Python."]),
                )
        if self._backdrop and artifacts is not None:
            self._compare(artifacts, [c.name for c in self._backdrop.plan.with_role("metric")])
        elif artifacts is not None:
            self._check_fit(artifacts, self._staying_metrics)

    def described_metrics(self) -> Iterator[Metric]:
        """Lazy, since a backdrop's last file may still bring a column."""
        for column in (c for each in self.readings for c in each.plan.with_role("metric")):
            if column.unit:
                yield Metric(column.name, f"{title_from(column.source)} ({column.unit})")
            elif column.name != column.source:
                yield Metric(column.name, title_from(column.source))
        for name, definition in self.own.definitions().items() if self.own else ():
            yield Metric(name, title_from(name), definition, computed=True)

    def _stand_beside_backdrop(self, study: Study) -> None:
        self._groups = set(study.backdrop.groups if study.backdrop else ())
        if (kind := kind_named(study.kind)).can_measure:
            self._measuring = study
            self._known += [
                Column(name, "label") for name in kind.labels if name not in COLUMN_KINDS
            ]

    def _check_fit(self, artifacts: pd.DataFrame, metrics: list[str]) -> None:
        if metrics and set(metrics).isdisjoint(artifacts):
            raise EracaError(
                f"These artifacts have none of the study's metrics ({listed(metrics)}). "
                "Check the file's header, or in Python pass metrics={name: function}."
            )
        if metrics:
            self._compare(artifacts, metrics)

    def _names_by_folder(self) -> bool:
        return any(-1 not in naming.levels for naming in self.readings[-1].namings_used.values())

    def _reading(self, given: Tables, purpose: Purpose) -> TableReader:
        def progress(done: float, message: str) -> None:
            is_main_work = purpose == "backdrop" or not self._backdrop
            self.progress(READING_SHARE * done if is_main_work else 0, message)

        reading = TableReader(
            given,
            purpose,
            self.options,
            self.report,
            known=self._known if purpose == "backdrop" else self._known + self._identifying,
            groups=sorted(self._groups),
            namings=self._namings,
            images=self.images,
            progress=progress,
        )
        # Beside the groups "data - ga" and "data - mc", the one file "data - smb" is smb.
        if reading.stream.namings.get("participant") == Naming([-1]) and self._beside_groups.prefix:
            reading.stream.namings["participant"] = Naming([-1], self._beside_groups.prefix)
        for role, earlier in self._earlier_namings.items():
            found = reading.stream.namings.get(role)
            if purpose == "artifacts" and found and found.part == earlier.part:
                reading.stream.namings[role] = earlier.like(found)
        self.readings.append(reading)
        return reading

    def _noting_groups(self, tables: Iterator[Batch], first: Batch) -> Iterator[Batch]:
        def note(table: Batch) -> Batch:
            if "group" in table.column_names:
                self._groups.update(table["group"].unique().drop_null().to_pylist())
            return table

        note(first)
        return map(note, tables)

    def _compare(self, artifacts: pd.DataFrame, metrics: list[str]) -> None:
        """Say where the artifacts do not fit the backdrop: it is usually a slip in a header."""
        if lacking := [name for name in metrics if name not in artifacts]:
            self.report.note(f"The artifacts have no column for {listed(lacking)}.")
        own = artifacts.select_dtypes(float).columns.difference([*metrics, "order", "time"])
        if metrics and len(own):
            self.report.note(
                f"Only the artifacts have {listed(list(own))}: drawn with no backdrop."
            )
        if "group" in artifacts and (unknown := set(artifacts["group"].dropna()) - self._groups):
            self.report.note(
                (
                    f"The backdrop has no group {listed(sorted(unknown))}. If the column is about "
                    "people, not generators, name it with ",
                    Option("condition"),
                    ".",
                )
            )

    def _generate(
        self,
        given: RawBackdrop,
        folder: Path,
        count: int | None,
        cleanup: ExitStack,
        own: "OwnMetrics",
    ) -> tuple[Iterator[Batch], Provenance]:
        made = cleanup.enter_context(own.generate(folder, given, count, self.progress))
        self._made_kind = made.kind
        for problem in made.problems:
            self.report.note(problem)
        tables = iter(made.tables())
        first = next(tables)
        if "group" in first.column_names:
            self._known.append(Column("group", "group"))
        return self._noting_groups(chain([first], tables), first), made.provenance

    def _measure(self, given: RawArtifacts, column: str | None, own: "OwnMetrics") -> pd.DataFrame:
        measured = own.measure(given, column)
        for problem in measured.problems:
            self.report.note(problem)
        return measured.table


def _is_table_place(item: Place) -> bool:
    # A level made of dots names a folder too.
    return isinstance(item, os.PathLike) or (bool(item.strip("./")) and os.path.exists(item))  # noqa: PTH110


def _are_paths(given: object) -> "TypeIs[Place | Sequence[Place]]":
    """Raw artifacts may be strings too, but those name no file."""
    if isinstance(given, list | tuple) and given:
        return all(isinstance(item, str | os.PathLike) and _is_table_place(item) for item in given)
    return isinstance(given, str | os.PathLike)
