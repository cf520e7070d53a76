"""From a researcher's tables to a study, and more artifacts into one."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import Any

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing import recipe as import_recipe
from eraca_dash.importing.confirming import Yes, agree
from eraca_dash.importing.create import check_target, create_study
from eraca_dash.importing.generation.given import (
    MetricFunctions,
    ParameterRanges,
    RawArtifacts,
    RawBackdrop,
    Workers,
)
from eraca_dash.importing.job import ImportJob
from eraca_dash.importing.measuring import measure
from eraca_dash.importing.measuring_step import MeasuringStep
from eraca_dash.importing.reader.options import NO_COLUMN, ReadOptions
from eraca_dash.importing.reader.sources import Place, Tables
from eraca_dash.kinds.legend import GivenLegend
from eraca_dash.name_lists import one_or_many
from eraca_dash.progress import Progress, quiet
from eraca_dash.study import import_reports
from eraca_dash.study.artifact_rows import artifact_count
from eraca_dash.study.changes import Change, ChangeOptions
from eraca_dash.study.columns import Provenance
from eraca_dash.study.database import put_setting
from eraca_dash.study.files import delete_unused_files, store_files
from eraca_dash.study.metrics import describe_new_metrics
from eraca_dash.study.settings import KIND
from eraca_dash.study.study import Study, StudyLike, open_study

Metrics = Sequence[str] | MetricFunctions | None


@dataclass(frozen=True)
class Added:
    """The ids of the new artifacts, and how many rows were known, corrected and removed."""

    ids: list[str]
    already_there: int
    changed: int = 0
    removed: int = 0


def import_study(
    folder: Place,
    backdrop: Tables | RawBackdrop | None = None,
    artifacts: Tables | RawArtifacts | None = None,
    *,
    designs: Tables | None = None,
    deposit: Place | None = None,
    metrics: Metrics = None,
    generator: RawBackdrop | None = None,
    parameters: Sequence[str] | ParameterRanges = (),
    count: int | None = None,
    seed: int = 0,
    workers: Workers = None,
    client: Workers = None,
    time_limit: float | None = None,
    method: str = "unknown",
    images: Place | None = None,
    legend: GivenLegend | None = None,
    replace: bool = False,
    yes: Yes = False,
    readmit: str | Sequence[str] = (),
    progress: Progress = quiet,
    **options: Any,
) -> Study:
    """Make a study from files, folders, DataFrames or arrays.

    >>> study = import_study("levels", backdrop="generated.csv", artifacts="sessions/")

    `metrics` names the columns to take, or maps names to functions of one artifact. With
    functions, `artifacts` and `backdrop` may be raw artifacts, or a `generator` makes `count`
    of them, on `workers` processes or a Dask `client`. `parameters` names the columns that hold
    a generator's settings, or gives the ranges and choices to call `generator` with:

    >>> import_study("sweep", generator=make, metrics={"gaps": gaps}, count=10_000,
    ...              parameters={"hills": (0, 0.6), "theme": ["cave", "sky"]})

    `method` says whether a backdrop table was "enumerated" or "sampled". `deposit` is a .zip from
    `eraca export`. `replace` swaps the parts that are given, and needs `yes` if that would lose a
    note or an exclusion. Texts, levels and pictures that share no metric get their standard ones,
    and `legend` says what a level's tiles are. Other keywords are the options of `eraca import`.
    """
    if deposit := deposit or lone_deposit(backdrop, artifacts, designs):
        from eraca_dash.exporting import import_deposit

        return import_deposit(
            Path(folder), Path(deposit), replace=replace, yes=yes, progress=progress
        )
    if generator is not None and backdrop is not None:
        raise EracaError("Give a backdrop or a generator, not both.")
    backdrop = generator if backdrop is None else backdrop
    if (designs is None) == (backdrop is None and artifacts is None):
        raise EracaError(
            *("Give a backdrop (", Option("backdrop"), "), artifacts (", Option("artifacts")),
            *(") or both; or else a table of designs (", Option("designs"), ")."),
        )
    if method not in ("unknown", "enumerated", "sampled"):
        raise EracaError(f'The method is "enumerated", "sampled" or "unknown", not {method!r}.')
    target = Path(folder).expanduser().resolve()
    is_there = check_target(target, replace=replace, designs=designs is not None)
    ranges = _ranges(parameters, backdrop)
    options["parameters"] = list(ranges) or parameters or ()
    workers = client or workers
    job = _job(options, metrics, images, progress, seed, workers, time_limit, ranges)
    measuring = MeasuringStep(job, workers, legend)
    job.vectors.folder, job.vectors.workers = target, workers

    def record(db: sqlite3.Connection, change: Change | None) -> None:
        measuring.record(db)
        job.record_import(db, change, "replace" if is_there else "import")

    if is_there:
        has_rows = artifacts is not None or designs is not None
        job.prepare_to_replace(target, backdrop=backdrop is not None, artifacts=has_rows)
    with ExitStack() as cleanup:
        batches, provenance, incoming = None, None, None
        if backdrop is not None:
            batches, provenance = job.open_backdrop(backdrop, target, count, cleanup)
        if designs is not None:
            incoming = job.read_designs(designs)
            incoming.frame["order"] = range(1, len(incoming.frame) + 1)
        elif artifacts is not None:
            incoming = job.read_artifacts(artifacts)
        batches = job.checked(batches, incoming.frame if incoming else None)
        batches, incoming = measuring.measure(batches, incoming, target, cleanup)
        batches, incoming = job.vectors.run(job.kind, batches, incoming, cleanup)
        study = create_study(
            target,
            backdrop=batches,
            artifacts=incoming,
            provenance=provenance or Provenance(method),
            metrics=job.described_metrics(),
            kind=job.kind,
            settings={"designs": designs is not None},
            files=job.images.files,
            also=record,
            replace=replace,
            yes=yes,
            readmit=one_or_many(readmit),
            progress=progress,
        )
    job.vectors.finish()
    job.report.log()
    if measuring.must_measure_study:
        measure(study, legend=legend, workers=workers, progress=progress)
    return study


def add_artifacts(
    study: StudyLike,
    artifacts: Tables | RawArtifacts,
    *,
    metrics: Metrics = None,
    seed: int = 0,
    workers: Workers = None,
    client: Workers = None,
    time_limit: float | None = None,
    images: Place | None = None,
    yes: Yes = False,
    as_new: bool = False,
    readmit: str | Sequence[str] = (),
    progress: Progress = quiet,
    **options: Any,
) -> Added:
    """Add artifacts to a study, read as at its import. A file that it already has adds nothing.

    >>> add_artifacts(study, "sessions/P25.csv").ids

    A changed file of the same name and participant corrects its rows if you say `yes`, and with
    `as_new` is added beside them. `readmit` names people who withdrew and are wanted back.
    It takes the same `metrics` and options as `import_study`.
    """
    study = open_study(study)
    study.refresh()
    workers = client or workers
    job = _job(options, metrics, images, progress, seed, workers, time_limit, {})
    if job.options.names_parameters:
        raise EracaError("An addition marks no parameters. Use the Data page or `eraca mark`.")
    job.vectors.folder, job.vectors.workers = study.folder, workers
    incoming = MeasuringStep(job, workers).measure_additions(job.read_additions(study, artifacts))
    job.report.log()
    wishes = ChangeOptions(as_new=as_new, readmit=one_or_many(readmit))
    agreed = agree(study.folder, incoming, wishes, yes)
    progress(0.95, "Saving")
    with study.write() as db:
        was_empty = not artifact_count(db)
        change = agreed.change_in(db)
        summary, ids = change.summary, change.apply()
        if ids or summary.changed or summary.removed:
            job.vectors.record(db, change)
            store_files(study.folder, job.images.files)
            describe_new_metrics(db, job.described_metrics())
            import_recipe.remember(db, job.readers, overrule=was_empty or change.is_read_anew)
            import_reports.record(db, job.report.to_json(), "add", change.all_rows)
            if study.kind == "text" and not job.former.columns:
                put_setting(db, KIND, job.kind)
    job.vectors.finish()
    if study.files.is_dir():
        with study.write(redraw=False) as db:
            delete_unused_files(db, study.folder)
    return Added(ids, summary.unchanged, summary.changed, summary.removed)


def _ranges(parameters: Sequence[str] | ParameterRanges, backdrop: object) -> ParameterRanges:
    """A generator's parameters come with their values, and a table's as names."""
    groups = backdrop.values() if isinstance(backdrop, Mapping) else [backdrop]
    if not isinstance(parameters, Mapping):
        if parameters and parameters != NO_COLUMN and any(map(callable, groups)):
            raise EracaError('A generator needs values, as in parameters={"hills": (0, 0.6)}.')
        return {}
    if parameters and not all(map(callable, groups)):
        raise EracaError(
            "Ranges of parameters need a generator. For a table, name its columns, as in "
            f"parameters={list(parameters)}."
        )
    return parameters


def lone_deposit(*tables: Tables | None) -> Path | None:
    """The deposit, if one .zip of that kind is all that was given."""
    given = [table for table in tables if table is not None]
    paths = given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given
    if len(paths) != 1 or not isinstance(paths[0], str | os.PathLike):
        return None
    path = Path(paths[0])
    if path.is_dir() and len(inside := list(islice(path.iterdir(), 2))) == 1:
        path = inside[0]
    if path.suffix.lower() != ".zip" or not path.is_file():
        return None
    from eraca_dash.exporting import is_deposit

    return path if is_deposit(path) else None


def _job(
    options: Mapping[str, Any],
    metrics: Metrics,
    images: Place | None,
    progress: Progress,
    seed: int,
    workers: Workers,
    time_limit: float | None,
    ranges: ParameterRanges,
) -> ImportJob:
    if unknown := options.keys() - {option.name for option in fields(ReadOptions)}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    own, chosen = None, () if metrics is None or isinstance(metrics, Mapping) else metrics
    if isinstance(metrics, Mapping):
        from eraca_dash.importing.generation.api import OwnMetrics

        own = OwnMetrics(metrics, seed, workers, time_limit, ranges)
    folder = Path(images).expanduser() if images else None
    return ImportJob(ReadOptions(metrics=chosen, **options), folder, own, progress)
