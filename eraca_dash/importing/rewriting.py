"""Change a study's stored rows, and its backdrop with them, all at once or not at all."""

import secrets
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager

import pyarrow as pa

from eraca_dash.arrays import Floats
from eraca_dash.debrief import carry_examples
from eraca_dash.errors import EracaError
from eraca_dash.importing.create import remove_what_is_unused, write_backdrop, writing_study
from eraca_dash.progress import Progress
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.settings import BACKDROP_FOLDER, REVISION
from eraca_dash.study.staging import move_in, staging
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import VECTOR, Vectors, to_column

Columns = dict[str, Floats | pa.Array | pa.ChunkedArray]


@contextmanager
def rewriting(
    study: Study, backdrop: Iterable[pa.Table] | None, progress: Progress
) -> Iterator[sqlite3.Connection]:
    """A write in which the backdrop becomes these rows: its own, with other columns.

    With None it stays as it is.
    """
    old, revision, stored = study.backdrop, study.revision, f"backdrop-{secrets.token_hex(4)}"
    with writing_study(study.folder), staging(study.folder / ".importing", study.name) as work:
        if old and backdrop is not None:
            write_backdrop(work / stored, backdrop, old.provenance, progress)
            move_in(work / stored, study.folder / stored)
        try:
            progress(0.99, "Saving")
            with study.write() as db:
                if get_setting(db, REVISION) != revision:
                    raise EracaError(
                        "The study has changed meanwhile, so nothing was done. Try again."
                    )
                if old and backdrop is not None:
                    put_setting(db, BACKDROP_FOLDER, stored)
                    carry_examples(db, old.hash, Backdrop(study.folder / stored).hash)
                yield db
        finally:
            remove_what_is_unused(study.folder)


def backdrop_rows(
    backdrop: Backdrop, vectors: Vectors | None, kept: Container[str]
) -> Callable[[slice], Columns]:
    """Gives a run of the backdrop's rows as written, with these vectors and the `kept` labels."""
    labels = {name: backdrop.label(name) for name in backdrop.labels if name in kept}
    groups = pa.array(list(backdrop.groups), pa.string())

    def read(rows: slice) -> Columns:
        columns: Columns = {name: backdrop.column(name)[rows] for name in backdrop.stats}
        columns |= {name: strings[rows] for name, strings in labels.items()}
        if vectors is not None:
            columns[VECTOR] = to_column(vectors[rows])
        if backdrop.groups:
            columns["group"] = groups.take(backdrop.group_codes[rows])
        return columns

    return read
