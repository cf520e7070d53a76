"""Turn users' own generators, raw artifacts and metric functions into a study's tables."""

import inspect
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.generation import checkpoint
from eraca_dash.importing.generation.given import (
    MetricFunctions,
    ParameterRanges,
    RawArtifacts,
    RawBackdrop,
    Workers,
)
from eraca_dash.importing.generation.runner import Finished, Runner
from eraca_dash.importing.generation.sources import artifact_source, backdrop_sources, check_metrics
from eraca_dash.importing.generation.sweep import checked_parameters
from eraca_dash.importing.generation.task import Batch
from eraca_dash.kinds.registry import COLUMN_KINDS
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Provenance

_LONGEST_LIMIT = 1_000_000
_TABLE_ROWS = 50_000
_TABLE_LETTERS = 32 << 20


@dataclass(frozen=True)
class Measured:
    """The user's table, with `text` for the raw artifacts and a column for each metric."""

    table: pd.DataFrame
    problems: list[str]


@dataclass(frozen=True)
class Generated:
    """A finished run, which waits on disk to be streamed into a study."""

    groups: list[Finished]
    metrics: list[str]
    provenance: Provenance
    problems: list[str]

    @property
    def kind(self) -> str:
        """The kind that recognises all of the first artifacts."""
        texts = next(self.tables())[:100].to_pydict().get("text", [None])
        for name, kind in COLUMN_KINDS.items():
            if kind.column == "text" and all(text and kind.recognises(text) for text in texts):
                return name
        return "text"

    def tables(self) -> Iterator[pa.Table]:
        for group in self.groups:
            for batch in _joined(group.checkpoint.batches()):
                yield self._table(group, batch)

    def _table(self, group: Finished, batch: Batch) -> pa.Table:
        columns: dict[str, pa.Array] = {}
        if group.source.beside is not None:
            for name, cells in group.source.beside[batch.span.start : batch.span.stop].items():
                is_metric = pd.api.types.is_numeric_dtype(cells) and name != "group"
                columns[str(name)] = pa.array(cells.astype("float64" if is_metric else "str"))
        for at, parameter in enumerate(group.source.parameters, len(self.metrics)):
            columns[parameter.name] = pa.array(parameter.cells(batch.values[:, at]))
        columns |= _measures(batch, self.metrics)
        if group.source.group:
            columns["group"] = pa.repeat(group.source.group, len(batch.texts))
        return pa.table(columns)


@dataclass(frozen=True)
class OwnMetrics:
    """The user's metric functions, and how to run them."""

    functions: MetricFunctions
    seed: int = 0
    workers: Workers = None
    time_limit: float | None = None
    parameters: ParameterRanges = field(default_factory=dict)

    def definitions(self) -> dict[str, str]:
        """The first paragraph of each function's docstring."""
        return {
            name: " ".join((metric.__doc__ or "").strip().split("\n\n")[0].split())
            if inspect.isfunction(metric) or inspect.ismethod(metric)
            else ""
            for name, metric in self.functions.items()
        }

    def measure(self, artifacts: RawArtifacts, column: str | None = None) -> Measured:
        """Every artifact keeps its row. A metric that fails there is missing, and is a problem."""
        runner, source = self._runner(quiet), artifact_source(artifacts, column)
        with closing(checkpoint.connect(":memory:")) as db:
            (done,) = runner.run(db, [source], "artifacts")
            batch = _join(list(done.checkpoint.batches()))
        table = pd.DataFrame(index=batch.span) if source.beside is None else source.beside
        measures = pa.table(_measures(batch, list(self.functions))).to_pandas()
        kept = table.drop(columns=measures.columns, errors="ignore")
        return Measured(pd.concat([kept, measures], axis=1), done.problems)

    @contextmanager
    def generate(
        self, folder: Path, backdrop: RawBackdrop, count: int | None, progress: Progress = quiet
    ) -> Iterator[Generated]:
        """Finished work waits beside `folder` until the block ends cleanly, so a rerun resumes."""
        runner = self._runner(progress)
        parameters = checked_parameters(self.parameters, self.functions)
        sources = backdrop_sources(backdrop, count, runner.seed, parameters)
        place = folder.with_name(f".{folder.name}.generating")
        try:
            place.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(checkpoint.connect(place / "batches.sqlite")) as db:
                groups = runner.run(db, sources, "backdrop artifacts")
                problems = [problem for group in groups for problem in group.problems]
                batches = (batch for group in groups for batch in group.checkpoint.batches())
                values = (batch.values[:, : len(self.functions)] for batch in batches)
                if not any(np.isfinite(each).any() for each in values):
                    reason = problems[0] if problems else "Each must return a number."
                    raise EracaError(f"No metric gave a value for any artifact. {reason}")
                provenance = _provenance(groups, runner.seed)
                yield Generated(groups, list(self.functions), provenance, problems)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                busy = f"Another run is making {folder.name}. Wait for it to end."
                raise EracaError(busy) from None
            raise EracaError(
                f"Could not keep the run's results in {place}: {error}. Free some space and repeat "
                "the call to resume, or delete that folder to start again."
            ) from error
        shutil.rmtree(place, ignore_errors=True)

    def _runner(self, progress: Progress) -> Runner:
        check_metrics(self.functions)
        if not isinstance(self.seed, Integral):
            raise EracaError(f"seed is {self.seed!r}. Give a whole number.")
        return Runner(
            self.functions, int(self.seed), self.workers, progress, _seconds(self.time_limit)
        )


def _seconds(limit: object) -> float | None:
    if limit is None:
        return None
    if isinstance(limit, Real) and 0 < float(limit) <= _LONGEST_LIMIT:
        return float(limit)
    raise EracaError(f"time_limit is {limit!r}. Give a call's seconds, up to {_LONGEST_LIMIT:,}.")


def _provenance(groups: list[Finished], seed: int) -> Provenance:
    if not all(group.source.generator for group in groups):
        return Provenance()
    calls = sum(group.source.count for group in groups)
    failed = calls - sum(group.checkpoint.rows() for group in groups)
    note = f"The generator failed on {failed:,} of {calls:,} calls, which are left out."
    seeded = all(group.seeded for group in groups)
    return Provenance("sampled", seed=seed if seeded else None, note=note if failed else "")


def _measures(batch: Batch, metrics: list[str]) -> dict[str, pa.Array]:
    values = batch.values[:, : len(metrics)].T.copy()
    columns: dict[str, pa.Array] = dict(zip(metrics, values, strict=True))
    if any(text is not None for text in batch.texts):
        columns["text"] = pa.array(batch.texts, pa.large_string())
    return columns


def _joined(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Slow generators leave batches of one row, which are too small to write one by one."""
    held: list[Batch] = []
    rows = letters = 0
    for batch in batches:
        held.append(batch)
        rows, letters = rows + len(batch.texts), letters + sum(len(t or "") for t in batch.texts)
        if rows >= _TABLE_ROWS or letters >= _TABLE_LETTERS:
            yield _join(held)
            held, rows, letters = [], 0, 0
    if held:
        yield _join(held)


def _join(batches: list[Batch]) -> Batch:
    return Batch(
        range(batches[0].span.start, batches[-1].span.stop),
        np.concatenate([batch.values for batch in batches]),
        [text for batch in batches for text in batch.texts],
    )
