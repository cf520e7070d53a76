"""An import's part in vectors: give each row one, and the metrics that follow from it."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError, Option
from eraca_dash.phrases import counted, listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.changes import Change
from eraca_dash.study.column_writer import Batch
from eraca_dash.study.components import COMPONENTS, Space, forget_space, project_artifacts
from eraca_dash.study.derived import describe_derived
from eraca_dash.study.roles import DRAFT_OF, TASK
from eraca_dash.study.sources import Incoming
from eraca_dash.study.spool import Spool
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import (
    VECTOR,
    Vectors,
    checkpoint_folder,
    from_column,
    has_vector,
    pack_vectors,
    to_column,
    unpack_vectors,
)
from eraca_dash.vectors.encoder import Encoder

if TYPE_CHECKING:
    from eraca_dash.importing import ReadOptions, Workers

_SHARE = 0.9  # Of the progress bar.


class VectorJob:
    """Call `join` if there is a study, then `run`, `record` in the transaction, and `finish`."""

    def __init__(
        self, options: "ReadOptions", note: Callable[[str], None], progress: Progress = quiet
    ) -> None:
        self.workers: Workers = None
        self.folder: Path | None = None  # The study's. With it, an interrupted run resumes.
        self._note, self._progress = note, progress
        self._embed, self._model = options.embed or bool(options.model), options.model
        self._is_given = options.vector is not None
        self._column = options.vector if isinstance(options.vector, str) else ""
        if self._embed and self._is_given:
            raise EracaError(
                "Use either ", Option("embed"), " or ", Option("vector"), ", not both."
            )
        self._is_one_array = self._is_given and not isinstance(options.vector, str | Mapping)
        self._study: Study | None = None
        self._encoder: Encoder | None = None
        self._is_addition = self._has_drafts = False

    @property
    def is_wanted(self) -> bool:
        return self._embed or self._is_given or self._encoder is not None

    def join(self, study: Study, options: "ReadOptions", *, keeps_rows: bool) -> "ReadOptions":
        """While any of a study's rows stay, new ones get their vectors as those did."""
        self._study, space = study, Space.of(study)
        if not keeps_rows:
            return options
        if not space:
            if self._embed:
                raise EracaError(
                    "The study's other rows have no vectors. Embed them first, with "
                    "`eraca measure --embed` or on the Data page."
                )
            return options
        if self._embed if space.source == "given" else self._is_given:
            raise EracaError(
                f"The study's vectors come from {space}, and cannot be mixed with others. "
                "Leave out ",
                Option("embed" if self._embed else "vector"),
                ".",
            )
        self._encoder = Encoder(space, study, self._model or "", fetch=self._embed)
        if self._model:
            self._encoder.model()
        return options if self._is_given else replace(options, vector=space.column or None)

    def run(
        self,
        kind: str,
        batches: Iterator[Batch] | None,
        incoming: Incoming | None,
        cleanup: ExitStack,
    ) -> tuple[Iterator[Batch] | None, Incoming | None]:
        """The same rows with vectors and their metrics."""
        if not self.is_wanted:
            return batches, incoming
        if self._is_one_array and batches is not None and incoming:
            raise EracaError(
                "One array cannot serve two tables. Put the vectors in a column of each, or in "
                'Python pass vector={"backdrop": ..., "artifacts": ...}.'
            )
        frame = incoming.frame if incoming else pd.DataFrame()
        self._has_drafts = DRAFT_OF in frame
        generated = Spool(batches or (), self.folder, cleanup)
        is_new = self._encoder is None
        self._is_addition &= not is_new
        encoder = self._encoder = self._encoder or self._begin(kind, generated, frame)
        encoder.workers = self.workers
        encoder.checkpoint = checkpoint_folder(self.folder) if self.folder else None
        derived = incoming.derived if incoming else ()
        _check_names({*generated.columns, *frame}.difference(derived), encoder.space)

        source = VECTOR if encoder.space.source == "given" else "text"
        rows = generated.rows + len(frame)
        has_backdrop = source in generated.columns
        if has_backdrop:
            generated = Spool(self._with_vectors(generated, source, rows), self.folder, cleanup)
            parts = ((from_column(table[VECTOR]), _cells(table, TASK)) for table in generated)
            encoder.space = replace(encoder.space, fitted_on="backdrop").fitted(parts)
        elif generated.rows:
            self._note("The backdrop has no vectors, so the components come from the artifacts.")
            encoder.space = replace(encoder.space, fitted_on="artifacts")
        if incoming:
            vectors = self._vectors(_cells(frame, source), generated.rows, rows)
            self._note_missing(int((~has_vector(vectors)).sum()), "artifact")
            if encoder.space.fitted_on == "artifacts" and not self._is_addition:
                encoder.space = encoder.space.fitted([(vectors, _cells(frame, TASK))])
            values = encoder.space.values(vectors, _cells(frame, TASK))
            frame = frame.assign(**values, **{VECTOR: pack_vectors(vectors)})
            incoming = replace(incoming, frame=frame, derived=[*incoming.derived, *values])
        if is_new:
            self._note(f"The vectors come from {encoder.space}.")
        tables = (
            _with_metrics(each, encoder.space) if has_backdrop else each for each in generated
        )
        return (None if batches is None else tables), incoming

    def add_to(self, kind: str, incoming: Incoming) -> Incoming:
        """`run`, for artifacts that stand beside the study's."""
        self._is_addition = True
        with ExitStack() as cleanup:
            return self.run(kind, None, incoming, cleanup)[1] or incoming

    def record(self, db: sqlite3.Connection, change: Change | None) -> None:
        if not self._encoder:
            if not self._is_addition:
                forget_space(db)
            return
        stored, space = Space.of(db), self._encoder.space
        if self._is_addition:
            if not stored or (stored.model, stored.patterns) != (space.model, space.patterns):
                raise EracaError("The study's vectors have changed meanwhile. Try again.")
            self._encoder.space = stored  # A withdrawal may have fitted it again.
        else:
            forget_space(db, but=space.directions)
        self._encoder.save(db)
        if not self._is_addition:
            describe_derived(db, space.metrics(), space.pooled)
            # The files may hold earlier drafts, or someone who withdrew. Neither may shape the
            # components.
            project_artifacts(db, fit_again=self._has_drafts or not change or bool(change.kept_out))
        elif stored != space:
            project_artifacts(db, fit_again=False)

    def finish(self) -> None:
        if self.folder:
            shutil.rmtree(checkpoint_folder(self.folder), ignore_errors=True)

    def _begin(self, kind: str, generated: Spool, frame: pd.DataFrame) -> Encoder:
        source = VECTOR if self._is_given else "text"

        def cells() -> Iterator[object]:
            """The backdrop's if it has any, so that no artifact bears on another's vector."""
            tables = generated if source in generated.columns else [frame]
            return (cell for table in tables for cell in _cells(table, source) if cell)

        first = next(cells(), None)
        if isinstance(first, bytes):
            return Encoder(Space("given", len(first) // 4, column=self._column))
        if self._is_given:
            raise EracaError(
                f"No table has vectors in a column {self._column!r}. Check ", Option("vector"), "."
            )
        if not first:
            raise EracaError(
                "There is no text to embed. Name its column with ", Option("text"), "."
            )
        self._progress(0, "Preparing to embed")
        return Encoder.afresh(kind, self._model, self._study, map(str, cells()))

    def _vectors(self, cells: list[object], before: int, rows: int) -> Vectors:
        assert self._encoder
        dimensions = self._encoder.space.dimensions
        if self._encoder.space.source != "given":
            return self._encoder.vectors(
                [str(cell or "") for cell in cells],
                lambda done: self._progress(
                    _SHARE * (before + done * len(cells)) / rows, "Embedding"
                ),
            )
        if others := {len(cell) // 4 for cell in cells if isinstance(cell, bytes)} - {dimensions}:
            raise EracaError(
                f"Some vectors have {dimensions:,} numbers and others {min(others):,}. "
                "A study's vectors must all come from one model."
            )
        return unpack_vectors(cells, dimensions)

    def _with_vectors(self, generated: Spool, source: str, rows: int) -> Iterator[pa.Table]:
        done = missing = 0
        for table in generated:
            vectors = self._vectors(_cells(table, source), done, rows)
            done, missing = done + len(table), missing + int(np.sum(~has_vector(vectors)))
            others = table.select([name for name in table.column_names if name != VECTOR])
            yield others.append_column(VECTOR, to_column(vectors))
        self._note_missing(missing, "backdrop row")

    def _note_missing(self, count: int, noun: str) -> None:
        if count:
            self._note(f"No vector for {counted(count, noun)}, where the cell is empty.")


def _check_names(columns: set[str], space: Space) -> None:
    if taken := columns & {*COMPONENTS, *space.directions}:
        raise EracaError(
            f"The vectors' metrics need the name {listed(sorted(taken))}. Rename that column "
            "of yours, or leave it out with ",
            Option("ignore"),
            ".",
        )


def _with_metrics(table: pa.Table, space: Space) -> pa.Table:
    for name, column in space.values(from_column(table[VECTOR]), _cells(table, TASK)).items():
        table = table.append_column(name, pa.array(column))
    return table


def _cells(table: pa.Table | pd.DataFrame, column: str) -> list[object]:
    """None where a cell is empty, or the table lacks the column."""
    if isinstance(table, pa.Table):
        return table[column].to_pylist() if column in table.column_names else [None] * len(table)
    cells = table.get(column, [None] * len(table))
    return [cell if isinstance(cell, str | bytes) else None for cell in cells]
