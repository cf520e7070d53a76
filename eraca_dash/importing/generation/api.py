"""Turn users' own generators, raw artifacts and metric functions into a study's tables."""

import inspect
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.generation import checkpoint
from eraca_dash.importing.generation.pools import Workers
from eraca_dash.importing.generation.runner import Finished, Runner
from eraca_dash.importing.generation.sources import artifact_source, backdrop_sources, check_metrics
from eraca_dash.importing.generation.task import Batch, Metrics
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
        columns: dict[str, Any] = {}
        if group.source.beside is not None:
            for name, cells in group.source.beside[batch.span.start : batch.span.stop].items():
                is_metric = pd.api.types.is_numeric_dtype(cells) and name != "group"
                columns[str(name)] = pa.array(cells.astype("float64" if is_metric else "str"))
        columns |= _measures(batch, self.metrics)
        if group.source.group:
            columns["group"] = pa.repeat(group.source.group, len(batch.texts))
        return pa.table(columns)


def describe_metrics(metrics: Metrics) -> dict[str, str]:
    """Each metric's definition: the first paragraph of its function's docstring."""
    return {
        name: " ".join((metric.__doc__ or "").strip().split("\n\n")[0].split())
        if inspect.isfunction(metric) or inspect.ismethod(metric)
        else ""
        for name, metric in metrics.items()
    }


def measure_artifacts(
    artifacts: Any,
    metrics: Metrics,
    *,
    column: str | None = None,
    seed: int = 0,
    workers: Workers = None,
    time_limit: float | None = None,
    progress: Progress = quiet,
) -> Measured:
    """Measure a DataFrame's `column`, `{participant: [artifact, ...]}` or a list of artifacts.

    Every artifact keeps its row. A metric that fails is missing there, and named in `problems`.
    """
    check_metrics(metrics)
    source = artifact_source(artifacts, column)
    with closing(checkpoint.connect(":memory:")) as db:
        runner = Runner(db, metrics, _seed(seed), workers, progress, _seconds(time_limit))
        (done,) = runner.run([source], "artifacts")
        batch = _join(list(done.checkpoint.batches()))
    table = pd.DataFrame(index=batch.span) if source.beside is None else source.beside
    measures = pa.table(_measures(batch, list(metrics))).to_pandas()
    kept = table.drop(columns=measures.columns, errors="ignore")
    return Measured(pd.concat([kept, measures], axis=1), done.problems)


@contextmanager
def generated_backdrop(
    folder: str | Path,
    backdrop: Any,
    metrics: Metrics,
    *,
    count: int | None = None,
    seed: int = 0,
    workers: Workers = None,
    time_limit: float | None = None,
    progress: Progress = quiet,
) -> Iterator[Generated]:
    """Make and measure a generator's artifacts, given ones, or `{group: either}`.

    Finished work waits beside `folder` until the block ends cleanly, so the same call resumes.
    """
    check_metrics(metrics)
    seed = _seed(seed)
    sources = backdrop_sources(backdrop, count, seed)
    folder = Path(folder).expanduser().resolve()
    place = folder.with_name(f".{folder.name}.generating")
    try:
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(checkpoint.connect(place / "batches.sqlite")) as db:
            runner = Runner(db, metrics, seed, workers, progress, _seconds(time_limit))
            groups = runner.run(sources, "backdrop artifacts")
            problems = [problem for group in groups for problem in group.problems]
            batches = (batch for group in groups for batch in group.checkpoint.batches())
            if not any(np.isfinite(batch.values).any() for batch in batches):
                reason = problems[0] if problems else "Each must return a number."
                raise EracaError(f"No metric gave a value for any artifact. {reason}")
            yield Generated(groups, list(metrics), _provenance(groups, seed), problems)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise EracaError(f"Another run is making {folder.name}. Wait for it to end.") from None
        raise EracaError(
            f"Could not keep the run's results in {place}: {error}. Free some space and repeat "
            "the call to resume, or delete that folder to start again."
        ) from error
    shutil.rmtree(place, ignore_errors=True)


def _seed(seed: Any) -> int:
    if not isinstance(seed, Integral):
        raise EracaError(f"seed is {seed!r}. Give a whole number.")
    return int(seed)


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


def _measures(batch: Batch, metrics: list[str]) -> dict[str, Any]:
    columns: dict[str, Any] = dict(zip(metrics, batch.values.T.copy(), strict=True))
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
