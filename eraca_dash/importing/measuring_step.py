"""The step of an import that gives its rows their kind's standard metrics."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from eraca_dash.importing.generation.given import Workers
from eraca_dash.importing.job import READING_SHARE, ImportJob
from eraca_dash.importing.measuring import legend_for
from eraca_dash.importing.standard import Cells, Standard, content_column
from eraca_dash.kinds.legend import GivenLegend, read_legend
from eraca_dash.kinds.measurer import Measuring
from eraca_dash.phrases import listed
from eraca_dash.progress import Progress, quiet, within
from eraca_dash.study.column_writer import Batch
from eraca_dash.study.database import put_setting
from eraca_dash.study.derived import describe_derived, remove_derived
from eraca_dash.study.sources import Incoming
from eraca_dash.study.spool import Spool

log = logging.getLogger(__name__)

_READING_SHARE = 0.3


class MeasuringStep:
    """Call `measure` once the job has read the artifacts, and `record` in the study's write."""

    def __init__(self, job: ImportJob, workers: Workers, legend: GivenLegend | None = None) -> None:
        self._job, self._workers = job, workers
        self._legend = None if legend is None else read_legend(legend)
        self._standard: Standard | None = None
        self._brought: set[str] = set()
        self.must_measure_study = False  # Whether the rows that stay need new values too.

    def measure(
        self,
        backdrop: Iterator[Batch] | None,
        incoming: Incoming | None,
        folder: Path,
        cleanup: ExitStack,
    ) -> tuple[Iterator[Batch] | None, Incoming | None]:
        job, frame = self._job, incoming.frame if incoming else None
        kind, column = job.kind_to_measure, content_column(job.kind_to_measure)
        legend = legend_for(kind, self._legend)
        self._brought = set(() if frame is None else frame)
        if not job.is_to_be_measured(frame, asked=bool(legend)):
            self.must_measure_study = bool(legend)
            return backdrop, incoming
        spool, generated = None, Cells()
        if backdrop is not None:
            job.reading_share = _READING_SHARE
            spool = Spool(backdrop, folder, cleanup)
            generated = _cells(spool, column)
        made = Cells.of(frame[column]) if frame is not None and column in frame else Cells()
        taken = self._brought | (spool.columns if spool else set())
        former = job.former.measuring if job.former.kind is kind else Measuring()
        if job.former.stays:
            standard = self._as_before(taken)
            self.must_measure_study = bool(legend or (generated.rows and kind.has_legend))
        else:
            afresh = Measuring(legend=former["legend"]) if "legend" in former else Measuring()
            standard = Standard.chosen(
                kind, afresh, legend, generated, made, taken, job.report.note
            )
        self._standard = standard
        log.warning("Standard metrics: %s", listed(standard.names, 30))
        if incoming and made.rows:
            incoming = self._with_values(incoming, standard, quiet if spool else job.progress)
        return self._measured(spool, generated, standard) if spool else None, incoming

    def measure_additions(self, incoming: Incoming) -> Incoming:
        job, frame = self._job, incoming.frame
        if job.is_to_be_measured(frame) and content_column(job.kind_to_measure) in frame:
            incoming = self._with_values(incoming, self._as_before(set(frame)), job.progress)
        return incoming

    def record(self, db: sqlite3.Connection) -> None:
        former, standard = self._job.former, self._standard
        if former.stays:
            return
        if former.columns:
            kept = {*self._brought, *(standard.names if standard else ())}
            remove_derived(db, set(former.columns) - kept)
            put_setting(db, former.kind.setting, Measuring())
        if standard:
            describe_derived(db, standard.metrics, standard.pooled)
            put_setting(db, standard.kind.setting, standard.measuring)

    def _as_before(self, taken: set[str]) -> Standard:
        job = self._job
        standard = Standard(job.former.kind, job.former.measuring, job.report.note)
        if twice := [name for name in standard.names if name in taken]:
            job.report.note(f"The study measures {listed(twice)} itself, so they were not read.")
        return standard

    def _with_values(self, incoming: Incoming, standard: Standard, progress: Progress) -> Incoming:
        cells = Cells.of(incoming.frame[content_column(standard.kind)])
        files, share = self._job.images.files, within(progress, 0, READING_SHARE)
        values = standard.values(cells, files, self._workers, share)
        frame = incoming.frame.assign(**dict(zip(standard.names, values.T, strict=True)))
        return replace(incoming, frame=frame, derived=[*incoming.derived, *standard.names])

    def _measured(self, spool: Spool, cells: Cells, standard: Standard) -> Iterator[Batch]:
        if not cells.rows:
            yield from spool
            return
        progress = within(self._job.progress, _READING_SHARE, READING_SHARE)
        blocks = standard.blocks(cells, self._job.images.files, self._workers, progress)
        ready = np.empty((0, len(standard.names)))
        for table in spool:
            parts, rows = [ready], len(ready)
            while rows < len(table):
                parts.append(next(blocks))
                rows += len(parts[-1])
            values, ready = np.split(np.concatenate(parts), [len(table)])
            columns = dict(zip(table.column_names, table.columns, strict=True))
            yield pa.table(columns | dict(zip(standard.names, values.T.copy(), strict=True)))


def _cells(spool: Spool, column: str) -> Cells:
    def chunks() -> Iterator[pa.ChunkedArray]:
        for table in spool:
            has_it = column in table.column_names
            yield table[column] if has_it else pa.chunked_array([pa.nulls(len(table))])

    return Cells(spool.rows, chunks) if column in spool.columns else Cells()
