"""The reading half of an import: the tables of one study, read so that they fit together."""

import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from eraca_dash import findings
from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing import recipe as import_recipe
from eraca_dash.importing.generation.given import RawArtifacts, RawBackdrop
from eraca_dash.importing.reader.images import ImageStore
from eraca_dash.importing.reader.naming import Naming
from eraca_dash.importing.reader.options import NO_COLUMN, SINGLE_ROLES, Purpose, ReadOptions
from eraca_dash.importing.reader.plan import Column
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.sources import Place, Tables
from eraca_dash.importing.reader.suspicions import note_near_twins
from eraca_dash.importing.reader.table import TableReader, check_named_columns
from eraca_dash.importing.standard import content_column
from eraca_dash.kinds.kind import Kind
from eraca_dash.kinds.measurer import Measuring
from eraca_dash.kinds.registry import COLUMN_KINDS, kind_named
from eraca_dash.phrases import listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study import import_reports
from eraca_dash.study.artifact_rows import participant_names
from eraca_dash.study.changes import Change
from eraca_dash.study.column_writer import Batch
from eraca_dash.study.columns import Backdrop, Provenance
from eraca_dash.study.database import put_setting
from eraca_dash.study.derived import DERIVED
from eraca_dash.study.metrics import Metric, title_from
from eraca_dash.study.roles import TASK
from eraca_dash.study.settings import ARTIFACT_METRICS, PARAMETERS
from eraca_dash.study.sources import Incoming
from eraca_dash.study.study import Study, open_study
from eraca_dash.vectors import VectorJob

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from eraca_dash.importing.generation.api import Generated, OwnMetrics

READING_SHARE = 0.9
_HOW_TO_GET_METRICS = (
    " Add the metrics as columns, or compute them in Python. For standard metrics, every table "
    "needs the artifacts themselves: name their column with ",
    Option("text"),
    " or ",
    Option("tiles"),
    ".",
)
_HOW_TO_ADD_RAW_WORK = (
    " To add raw work, first give the study its standard metrics, on the Data page or with "
    "`eraca measure`."
)
_IDENTIFYING = set(SINGLE_ROLES) - {"group"}


@dataclass(frozen=True)
class _Staying:
    """What a study that is being replaced holds on to. A new study holds on to nothing."""

    has_artifacts: bool = False
    metrics: Sequence[str] = ()
    kind: str = "text"
    identifying: Sequence[Column] = ()
    namings: Mapping[str, Naming] = field(default_factory=dict)


@dataclass(frozen=True)
class Former:
    """How the study that is added to or replaced was measured, and whether any of its rows stay."""

    kind: Kind = field(default_factory=lambda: kind_named("text"))
    measuring: Measuring = field(default_factory=Measuring)
    derived: Collection[str] = ()
    stays: bool = False

    @staticmethod
    def of(study: Study, *, stays: bool) -> "Former":
        kind = kind_named(study.kind)
        return Former(kind, kind.measuring(study), study.setting(DERIVED), stays)

    @property
    def columns(self) -> list[str]:
        return list(self.measuring.get("columns", {}).values())


class ImportJob:
    """Call `prepare_to_replace` if need be, `open_backdrop`, a `read_` method, then `checked`."""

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
        self.vectors = VectorJob(options, self.report.note, progress)
        self.readers: list[TableReader] = []
        self._backdrop: TableReader | None = None
        self._kept_backdrop: Backdrop | None = None
        self._known = [Column(name, "metric") for name in (own.functions if own else ())]
        self._parameters: list[Column] = []  # Those that no option of this job names.
        self._namings: dict[str, Naming] = {}
        self._groups: set[str] = set()
        self._beside_groups = Naming()
        self._made_kind = "text"
        self._measuring: Study | None = None  # The study whose kind measures the artifacts.
        self._staying = _Staying()
        self.former = Former()
        self.reading_share = READING_SHARE

    @property
    def kind(self) -> str:
        if self._staying.kind != "text":
            return self._staying.kind
        roles = {column.role for reader in self.readers for column in reader.columns}
        return next((kind for kind in COLUMN_KINDS if kind in roles), self._made_kind)

    @property
    def parameters(self) -> list[str]:
        read = (column for reader in self.readers for column in reader.plan.columns.values())
        return list(dict.fromkeys(c.name for c in chain(self._parameters, read) if c.is_parameter))

    @property
    def kind_to_measure(self) -> Kind:
        is_settled = self.former.stays and self.former.columns
        return self.former.kind if is_settled else kind_named(self.kind)

    def is_to_be_measured(self, artifacts: pd.DataFrame | None, *, asked: bool = False) -> bool:
        """Do the rows get standard metrics? By default, only if they have nothing else to share."""
        kind = self.kind_to_measure
        column = content_column(kind)
        hold_it = [any(each.name == column for each in reader.columns) for reader in self.readers]
        if self.former.stays:
            is_made = self.own or any(hold_it) or (artifacts is not None and column in artifacts)
            return bool(self.former.columns and is_made)
        are_names = kind.is_prose and any(reader.purpose == "designs" for reader in self.readers)
        if self.own or are_names or not (kind.has_standard_metrics and hold_it and all(hold_it)):
            return False
        own = [set(reader.plan.measures) for reader in self.readers]
        was_measured = kind is self.former.kind and self.former.columns
        return bool(asked or was_measured or not set.intersection(*own))

    def open_backdrop(
        self, given: Tables | RawBackdrop, folder: Path, count: int | None, cleanup: ExitStack
    ) -> tuple[Iterator[Batch], Provenance | None]:
        """Read just enough to know the columns, so that a fault in the artifacts shows at once."""
        if self.own and not _are_paths(given):
            return self._generated(self.own.generate(folder, given, count, self.progress), cleanup)
        if callable(given):
            raise EracaError("A generator needs metrics={name: function} to measure its output.")
        reader = self._backdrop = self._reader(given, "backdrop")
        tables = cleanup.enter_context(closing(reader.tables()))
        first = next(tables)
        if self.own and not set(self.own.functions) <= set(first.column_names):
            frame = pd.concat([table.to_pandas() for table in chain([first], tables)])
            return self._generated(self.own.generate(folder, frame, count, self.progress), cleanup)
        self._known = import_recipe.shared_columns(reader)
        if naming := reader.namings_used.get("group"):
            self._groups |= {naming.name(source) for source in reader.sources}
            self._beside_groups = naming
        return self._noting_groups(first, tables), None

    def read_artifacts(
        self, given: Tables | RawArtifacts, purpose: Purpose = "artifacts"
    ) -> Incoming:
        if self.own and not _are_paths(given):
            given = self._measure(given, self.options.text, self.own)
            self.options = replace(self.options, text=None)
        incoming = self._reader(given, purpose).incoming()
        if self.own and not set(self.own.functions) <= set(incoming.frame):
            incoming = replace(incoming, frame=self._measure(incoming.frame, "text", self.own))
        if self._measuring and not self._measuring.metrics.keys() <= set(incoming.frame):
            frame = kind_named(self._measuring.kind).measure(self._measuring, incoming.frame)
            incoming = replace(incoming, frame=frame)
        return incoming

    def read_designs(self, given: Tables | RawArtifacts) -> Incoming:
        incoming = self.read_artifacts(given, "designs")
        check_named_columns(self.readers)
        if "time" not in incoming.frame or incoming.frame["time"].isna().all():
            headers = listed(list(self.readers[-1].plan.headers), 30)
            raise EracaError(
                "Designs need a column of years or dates. Name it with ",
                Option("time"),
                f"; the columns are {headers}.",
            )
        return incoming

    def read_additions(self, study: Study, given: Tables | RawArtifacts) -> Incoming:
        """Read artifacts for a study that exists, as its import read them."""
        as_typed, self.former = self.options, Former.of(study, stays=True)
        self.options = import_recipe.with_lasting_options(study, as_typed)
        self.options = self.vectors.join(study, self.options, keeps_rows=True)
        self._known = import_recipe.known_columns(study) + self._known
        self._parameters = import_recipe.known_parameters(study)
        self._namings = import_recipe.known_namings(study)
        self._stand_beside_backdrop(study)
        read = self.read_artifacts if study.subject.has_makers else self.read_designs
        incoming = self.vectors.add_to(self.kind, read(given))
        frame = incoming.frame
        check_named_columns(self.readers, as_typed)
        reader = self.readers[-1]
        # A file that was uploaded alone lies in a folder called "artifacts", which names nobody.
        is_alone = any("artifacts" in names for names in reader.stream.names_used.values())
        if is_alone and any(-1 not in naming.levels for naming in reader.namings_used.values()):
            raise EracaError(
                "This study names people or conditions after their folders. Give the file in its "
                "folder, or set ",
                Option("participant", "file"),
                " to use its own name.",
            )
        self._check_fit(frame, list(study.metrics))
        if "participant" in frame:
            with study.read() as db:
                known = participant_names(db)
            everyone = dict.fromkeys([*known, *frame["participant"].unique()])
            note_near_twins("participant", everyone, self.report)
        return incoming

    def prepare_to_replace(self, folder: Path, *, backdrop: bool, artifacts: bool) -> None:
        """Read the new parts so that they fit the part that stays, and people keep their names.

        Everything else is decided afresh, so that importing again can undo a wrong option.
        """
        study = Study(folder, despite_damage=True)
        keeps_artifacts = not artifacts and len(study.all_artifacts) > 0
        if keeps_artifacts and (refusal := kind_named(study.kind).why_backdrop_must_stay(study)):
            raise EracaError(refusal)
        if not backdrop:
            open_study(folder)  # The backdrop that stays must be whole.
            self._stand_beside_backdrop(study)
        keeps_backdrop = not backdrop and study.backdrop is not None
        self.former = Former.of(study, stays=keeps_artifacts or keeps_backdrop)
        self.options = self.vectors.join(study, self.options, keeps_rows=self.former.stays)
        known = import_recipe.known_columns(study)
        if artifacts:
            kept = None if backdrop else study.backdrop
            self._staying = _Staying(
                metrics=list(kept.stats) if kept else (),
                kind=study.kind if kept else "text",
                identifying=[column for column in known if column.role in _IDENTIFYING],
                namings=import_recipe.known_namings(study),
            )
        else:
            kind = study.kind if keeps_artifacts else "text"
            self._staying = _Staying(keeps_artifacts, study.setting(ARTIFACT_METRICS), kind)
        self._known += [column for column in known if column.name in self._staying.metrics]
        if not self.options.names_parameters:
            # Else a parameter would slip into every distance, for want of an option typed again.
            self._parameters = import_recipe.known_parameters(study)

    def checked(
        self, backdrop: Iterator[Batch] | None, artifacts: pd.DataFrame | None
    ) -> Iterator[Batch] | None:
        """The backdrop's batches, with `check` after the last. With no backdrop, check now."""
        if backdrop is None:
            self.check(artifacts)
            return None
        # A misspelt column shows before the long part, unless a later file may hold it.
        if self._backdrop and len(self._backdrop.sources) == 1:
            check_named_columns(self.readers)

        def then_check() -> Iterator[Batch]:
            yield from backdrop
            self.check(artifacts)

        return then_check()

    def record_import(self, db: sqlite3.Connection, change: Change | None, action: str) -> None:
        if not self._staying.has_artifacts:
            put_setting(db, import_recipe.RECIPE, import_recipe.Recipe())
        import_recipe.remember(db, self.readers, overrule=not self._staying.has_artifacts)
        put_setting(db, PARAMETERS, self.parameters)
        if self.options.task == NO_COLUMN:
            put_setting(db, findings.NOT_TASKS, self._labels("artifacts"))
        self.vectors.record(db, change)
        import_reports.record(db, self.report.to_json(), action, change.all_rows if change else ())

    def check(self, artifacts: pd.DataFrame | None) -> None:
        """Once everything is read."""
        if self.readers:
            check_named_columns(self.readers)
        is_measured = self.own or self._measuring or self.is_to_be_measured(artifacts)
        for reader in self.readers:
            if not (is_measured or self.vectors.is_wanted or reader.plan.measures):
                files = listed([source.label for source in reader.sources], 3)
                causes = [
                    part
                    for message in self.report.messages
                    if message.column or "sheet" in message.options
                    for part in (" ", *message.parts)
                ]
                raise EracaError(
                    f"There is no numeric column in {files}, so nothing can be plotted.",
                    *(causes or _HOW_TO_GET_METRICS),
                )
        if self._backdrop and artifacts is not None:
            self._note_misfits(artifacts, self._backdrop.plan.measures)
        elif artifacts is not None:
            self._check_fit(artifacts, self._staying.metrics)
        if artifacts is not None:
            self._ask_about_tasks(artifacts)

    def described_metrics(self) -> Iterator[Metric]:
        """Lazy, since a backdrop's last file may still bring a column."""
        for column in (c for each in self.readers for c in each.plan.with_role("metric")):
            if column.unit:
                yield Metric(column.name, f"{title_from(column.source)} ({column.unit})")
            elif column.name != column.source:
                yield Metric(column.name, title_from(column.source))
        for name, definition in self.own.definitions().items() if self.own else ():
            yield Metric(name, title_from(name), definition, computed=True)

    def _labels(self, purpose: Purpose) -> list[str]:
        readers = [reader for reader in self.readers if reader.purpose == purpose]
        return [column.name for reader in readers for column in reader.plan.with_role("label")]

    def _ask_about_tasks(self, artifacts: pd.DataFrame) -> None:
        if self.options.task or TASK in artifacts or "participant" not in artifacts:
            return
        labels = [label for label in self._labels("artifacts") if label in artifacts]
        labels = [label for label in labels if label not in self.parameters]
        if self._backdrop:
            labels = [label for label in labels if label in self._labels("backdrop")]
        if not (likely := findings.likely_tasks(artifacts, labels, self._kept_backdrop)):
            return
        headers = {column.name: column.source for column in self.readers[-1].columns}
        names = [headers.get(label, label) for label in likely]
        asked = f"Is {' or '.join(f'“{name}”' for name in names)} the task that people were set?"
        choices = {name: f"“{name}” is the task" for name in names} | {
            NO_COLUMN: "There is no task"
        }
        self.report.ask(
            ImportQuestion(asked, "task", choices),
            (
                f"{asked} If so, import with ",
                Option("task", names[0]),
                "; if not, with ",
                Option("task", NO_COLUMN),
                ". Until then, Findings make no claim that it could explain.",
            ),
        )

    def _stand_beside_backdrop(self, study: Study) -> None:
        self._kept_backdrop = study.backdrop
        self._groups = set(study.backdrop.groups if study.backdrop else ())
        if (kind := kind_named(study.kind)).can_measure:
            self._measuring = study
            self._known += [
                Column(name, "label") for name in kind.labels if name not in COLUMN_KINDS
            ]

    def _check_fit(self, artifacts: pd.DataFrame, metrics: Sequence[str]) -> None:
        is_fitted = self.vectors.is_wanted or self.is_to_be_measured(artifacts)
        if metrics and set(metrics).isdisjoint(artifacts) and not is_fitted:
            can_measure = self.former.kind.has_standard_metrics and not self.former.columns
            raise EracaError(
                f"These artifacts have none of the study's metrics ({listed(metrics)}). "
                "Check the file's header, or in Python pass metrics={name: function}.",
                _HOW_TO_ADD_RAW_WORK if can_measure and "text" in artifacts else "",
            )
        if metrics:
            self._note_misfits(artifacts, metrics)

    def _reader(self, given: Tables, purpose: Purpose) -> TableReader:
        def progress(done: float, message: str) -> None:
            is_main_work = purpose == "backdrop" or not self._backdrop
            self.progress(self.reading_share * done if is_main_work else 0, message)

        reader = TableReader(
            given,
            purpose,
            self.options,
            self.report,
            known=[
                *self._parameters,
                *self._known,
                *(() if purpose == "backdrop" else self._staying.identifying),
            ],
            groups=sorted(self._groups),
            namings=self._namings,
            images=self.images,
            progress=progress,
        )
        # Beside the groups "data - ga" and "data - mc", the one file "data - smb" is smb.
        if reader.stream.namings.get("participant") == Naming([-1]) and self._beside_groups.prefix:
            reader.stream.namings["participant"] = Naming([-1], self._beside_groups.prefix)
        for role, earlier in self._staying.namings.items():
            found = reader.stream.namings.get(role)
            if purpose == "artifacts" and found and found.part == earlier.part:
                reader.stream.namings[role] = earlier.like(found)
        self.readers.append(reader)
        return reader

    def _noting_groups(self, first: Batch, rest: Iterator[Batch]) -> Iterator[Batch]:
        def note(table: Batch) -> Batch:
            if "group" in table.column_names:
                self._groups.update(table["group"].unique().drop_null().to_pylist())
            return table

        return chain([note(first)], map(note, rest))

    def _note_misfits(self, artifacts: pd.DataFrame, metrics: Sequence[str]) -> None:
        """Say where the artifacts do not fit the backdrop: it is usually a slip in a header."""
        given = {*artifacts, *self.former.derived, *self.parameters}
        if lacking := [name for name in metrics if name not in given]:
            self.report.note(f"The artifacts have no column for {listed(lacking)}.")
        own = artifacts.select_dtypes(float).columns.difference(
            [*metrics, *self.parameters, "order", "time"]
        )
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

    def _generated(
        self, run: AbstractContextManager["Generated"], cleanup: ExitStack
    ) -> tuple[Iterator[Batch], Provenance]:
        made = cleanup.enter_context(run)
        self._made_kind = made.kind
        for problem in made.problems:
            self.report.note(problem)
        tables = made.tables()
        first = next(tables)
        if "group" in first.column_names:
            self._known.append(Column("group", "group"))
        if not self._backdrop:
            self._take_parameters(first)
        return self._noting_groups(first, tables), made.provenance

    def _take_parameters(self, made: Batch) -> None:
        """From rows that no reader has seen. The artifacts need not have these columns."""
        for name in self.options.parameters:
            if name in made.column_names:
                role = "metric" if pa.types.is_floating(made[name].type) else "label"
                self._parameters.append(Column(name, role, is_parameter=True))
            elif name != NO_COLUMN:
                raise EracaError(f"The backdrop has no column {name!r} to be a parameter.")
        self.options = replace(self.options, parameters=())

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
