"""From a researcher's tables to a study, and more artifacts into one."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

from eraca_dash.errors import EracaError
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.artifacts import Added, insert_artifacts
from eraca_dash.study.column_writer import Batch
from eraca_dash.study.columns import Provenance
from eraca_dash.study.database import put_setting
from eraca_dash.study.metrics import Metric
from eraca_dash.study.reading.options import ReadOptions
from eraca_dash.study.study import Study, StudyLike, open_study
from eraca_dash.workflows import import_recipe
from eraca_dash.workflows.create import check_target, create_study, store_files
from eraca_dash.workflows.import_job import ImportJob, OwnMetrics

Metrics = Sequence[str] | Mapping[str, Callable[[Any], float]] | None
Folder = str | os.PathLike[str]


def import_study(
    folder: Folder,
    backdrop: Any = None,
    artifacts: Any = None,
    *,
    designs: Any = None,
    deposit: Folder | None = None,
    metrics: Metrics = None,
    generator: Any = None,
    count: int | None = None,
    seed: int = 0,
    workers: Any = None,
    client: Any = None,
    method: str = "unknown",
    images: Folder | None = None,
    replace: bool = False,
    progress: Progress = quiet,
    **options: Any,
) -> Study:
    """Make a study from files, folders, DataFrames or arrays.

    >>> study = import_study("levels", backdrop="generated.csv", artifacts="sessions/")

    `metrics` names the columns to take, or maps names to functions of one artifact. With
    functions, `artifacts` and `backdrop` may be raw artifacts, or a `generator` makes `count`
    of them, on `workers` processes or a Dask `client`. `method` says whether a backdrop table
    was "enumerated" or "sampled". `deposit` is a .zip from `eraca export`. Other keywords are
    the options of `eraca import`.
    """
    if deposit := deposit or lone_deposit(backdrop, artifacts, designs):
        from eraca_dash.workflows.exports.deposit_in import import_deposit

        return import_deposit(Path(folder), Path(deposit), replace=replace, progress=progress)
    if generator is not None and backdrop is not None:
        raise EracaError("Give a backdrop or a generator, not both.")
    backdrop = generator if backdrop is None else backdrop
    if (designs is None) == (backdrop is None and artifacts is None):
        raise EracaError(
            "Give a backdrop (--backdrop), artifacts (--artifacts) or both; "
            "or else a table of designs (--designs)."
        )
    if method not in ("unknown", "enumerated", "sampled"):
        raise EracaError(f'The method is "enumerated", "sampled" or "unknown", not {method!r}.')
    target = Path(folder).expanduser().resolve()
    exists = check_target(target, replace=replace)
    # A new backdrop alone leaves the artifacts, and so how they were read.
    kept = open_study(target) if exists and artifacts is None and designs is None else None
    job = _job(options, metrics, images, progress, seed, client or workers)
    provenance, batches, frame = Provenance(method), None, None
    settings: dict[str, Any] = {"designs": designs is not None}
    described: list[Metric] = []

    def finish() -> None:
        job.check(frame)
        described.extend(job.described_metrics())
        settings[import_recipe.RECIPE] = import_recipe.recipe_of(job.readings, kept)
        settings[import_recipe.REPORTS] = [import_recipe.report_entry(job.report, "import")]

    def then_finish(tables: Iterator[Batch]) -> Iterator[Batch]:
        yield from tables
        finish()

    with ExitStack() as cleanup:
        if backdrop is not None:
            tables, made = job.open_backdrop(backdrop, target, count, cleanup)
            provenance, batches = made or provenance, then_finish(tables)
        if designs is not None:
            frame = job.read_designs(designs)
            frame["order"] = range(1, len(frame) + 1)
        elif artifacts is not None:
            frame = job.read_artifacts(artifacts)
        job.check_early()
        if batches is None:
            finish()
        study = create_study(
            target,
            backdrop=batches,
            artifacts=frame,
            provenance=provenance,
            metrics=described,
            kind=kept.kind if kept and kept.kind in ("image", "tiles") else job.kind,
            settings=settings,
            files=job.images.files,
            replace=replace,
            progress=progress,
        )
    job.report.log()
    return study


def add_artifacts(
    study: StudyLike,
    artifacts: Any,
    *,
    metrics: Metrics = None,
    seed: int = 0,
    workers: Any = None,
    client: Any = None,
    images: Folder | None = None,
    progress: Progress = quiet,
    **options: Any,
) -> Added:
    """Add artifacts to a study, read as at its import. Rows that it already has are skipped.

    >>> add_artifacts(study, "sessions/P25.csv").ids

    It takes the same `metrics` and options as `import_study`.
    """
    study = open_study(study)
    study.refresh()
    job = _job(options, metrics, images, progress, seed, client or workers)
    frame = job.read_additions(study, artifacts)
    progress(0.95, "Saving")
    with study.write() as db:
        shared = _shared_places(db)
        added = insert_artifacts(db, frame)
        _refuse_taken_places(_shared_places(db) - shared)
        if added.ids:
            store_files(study.files, job.images.files)
            import_recipe.record_addition(db, job.report)
            if study.kind == "text":
                put_setting(db, "kind", job.kind)
    job.report.log()
    return added


def lone_deposit(*tables: Any) -> Path | None:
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
    from eraca_dash.workflows.exports.deposit_in import is_deposit

    return path if is_deposit(path) else None


def _job(
    options: Mapping[str, Any],
    metrics: Metrics,
    images: Folder | None,
    progress: Progress,
    seed: int,
    workers: Any,
) -> ImportJob:
    if unknown := options.keys() - {option.name for option in fields(ReadOptions)}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    own = OwnMetrics(metrics, seed, workers) if isinstance(metrics, Mapping) else None
    chosen = () if metrics is None or isinstance(metrics, Mapping) else metrics
    folder = Path(images).expanduser() if images else None
    return ImportJob(ReadOptions(metrics=chosen, **options), folder, own, progress)


def _shared_places(db: sqlite3.Connection) -> set[tuple[str, str, float, int]]:
    return set(
        db.execute(
            'SELECT name, condition, "order", count(*) FROM artifacts '
            "JOIN participants ON participants.id = participant_id "
            'GROUP BY participant_id, condition, "order" HAVING count(*) > 1'
        )
    )


def _refuse_taken_places(taken: set[tuple[str, str, float, int]]) -> None:
    """A corrected file or a second session would otherwise interleave with the first."""
    if taken:
        participant, _, order, _ = min(taken)
        raise EracaError(
            f"{participant} already has an artifact of order {order:g}, with other values, so "
            "nothing was added. For a later session set --order none; to correct a file, "
            "import again with --replace."
        )
