"""Vectors and axes for a study that exists."""

import logging
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

import numpy as np

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing import add_metrics
from eraca_dash.phrases import counted
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.components import COMPONENTS, Space, Tasks
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import (
    Vectors,
    checkpoint_folder,
    has_vector,
    pack_vectors,
    store_vectors,
)
from eraca_dash.vectors.encoder import Encoder

if TYPE_CHECKING:
    from eraca_dash.importing import Workers

Axes = Mapping[str, Sequence[str]]
"""For each axis's name, the phrases at its low and its high end."""

log = logging.getLogger(__name__)

_BLOCK_ROWS = 8192
_LONGEST_NAME = 100


def add_vectors(
    study: Study,
    *,
    embed: bool = False,
    model: str | None = None,
    axes: Axes | None = None,
    workers: "Workers" = None,
    progress: Progress = quiet,
) -> None:
    """Add the axes. `embed` gives every row a vector and fits the components again."""
    old, axes = Space.of(study), axes or {}
    embed = embed or (bool(model) and not axes)
    is_own = old is not None and old.source == "given" and not model
    if old and (is_own or not embed):
        encoder = Encoder(old, study, model or "", fetch=True)
    elif embed:
        encoder = _afresh(study, model)
    else:
        raise EracaError("An axis needs vectors. Add ", Option("embed"), ".")
    for name, ends in axes.items():
        encoder.add_axis(*_checked(name, ends))
    encoder.workers, encoder.checkpoint = workers, checkpoint_folder(study.folder)
    ids = study.all_rows["id"].tolist()
    tasks = np.array(study.all_rows.get(TASK, [None] * len(ids)), object)
    with TemporaryFile(dir=study.folder) as file:
        if embed and not is_own:
            generated = _backdrop_vectors(study, encoder, file, progress)
            texts = study.all_rows["text"].fillna("").tolist()
            made = encoder.vectors(texts, lambda done: progress(0.9 * done, "Embedding artifacts"))
        else:
            generated = study.backdrop.vectors if study.backdrop else None
            stored = study.vectors_of(ids)
            made = (
                np.full((len(ids), encoder.space.dimensions), np.nan, np.float32)
                if stored is None
                else stored
            )
        if embed and generated is not None:
            encoder.space = replace(encoder.space, fitted_on="backdrop").fitted(
                _parts(study, generated)
            )
        elif embed:
            kept = study.all_rows["id"].isin(study.artifacts["id"]).to_numpy()
            encoder.space = encoder.space.fitted([(made[kept], list(tasks[kept]))])
        space = encoder.space

        def values(vectors: Vectors, tasks: Tasks) -> np.ndarray:
            return np.column_stack(list(space.values(vectors, tasks).values()))

        def save(db: sqlite3.Connection) -> None:
            store_vectors(db, zip(ids, pack_vectors(made), strict=True) if embed else ())
            encoder.save(db)

        add_metrics(
            study,
            space.metrics(),
            backdrop=None
            if generated is None
            else (values(*part) for part in _parts(study, generated)),
            artifacts=values(made, list(tasks)),
            vectors=generated,
            drop=old.directions if old else (),
            pooled=space.pooled,
            also=save,
            progress=progress,
        )
    shutil.rmtree(encoder.checkpoint, ignore_errors=True)
    if embed and (missing := int(np.sum(~has_vector(made)))):
        log.warning("No vector for %s, where the cell is empty.", counted(missing, "artifact"))


def _checked(name: str, ends: Sequence[str]) -> tuple[str, str, str]:
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME or name in COMPONENTS:
        raise EracaError(f"Give the axis a name of its own, of up to {_LONGEST_NAME} characters.")
    if isinstance(ends, str) or len(ends) != 2 or not all(map(str.strip, ends)):
        raise EracaError(f'The axis {name!r} needs two phrases, such as "playful" and "solemn".')
    return name, ends[0].strip(), ends[1].strip()


def _afresh(study: Study, model: str | None) -> Encoder:
    made = study.artifacts["text"].dropna()
    has_backdrop = study.backdrop is not None and "text" in study.backdrop.labels
    if not has_backdrop and made.empty:
        raise EracaError("The study has no texts or levels to embed.")
    generated = (text for block in _labels(study, "text") for text in block if text)
    return Encoder.afresh(study.kind, model, study, generated if has_backdrop else made)


def _backdrop_vectors(
    study: Study, encoder: Encoder, file: IO[bytes], progress: Progress
) -> Vectors | None:
    backdrop = study.backdrop
    if not backdrop or "text" not in backdrop.labels:
        if backdrop and backdrop.dimensions:
            raise EracaError("The backdrop has no texts, so its vectors cannot be replaced.")
        return None
    if encoder.study and backdrop.dimensions:  # The same model made them.
        return backdrop.vectors
    for number, texts in enumerate(_labels(study, "text")):

        def report(done: float, before: int = number * _BLOCK_ROWS, rows: int = len(texts)) -> None:
            progress(0.9 * (before + done * rows) / backdrop.rows, "Embedding the backdrop")

        file.write(encoder.vectors(texts, report).tobytes())
    file.flush()
    return np.memmap(file, "<f4", "r", shape=(backdrop.rows, encoder.space.dimensions))


def _labels(study: Study, name: str) -> Iterator[list[str]]:
    """A label of the backdrop in blocks, with "" where a row lacks it."""
    backdrop = study.backdrop
    assert backdrop
    column = backdrop.label(name) if name in backdrop.labels else None
    for start in range(0, backdrop.rows, _BLOCK_ROWS):
        if column is None:
            yield [""] * min(_BLOCK_ROWS, backdrop.rows - start)
        else:
            yield column[start : start + _BLOCK_ROWS].fill_null("").to_pylist()


def _parts(study: Study, generated: Vectors) -> Iterator[tuple[Vectors, Tasks]]:
    for number, tasks in enumerate(_labels(study, TASK)):
        yield generated[number * _BLOCK_ROWS :][:_BLOCK_ROWS], tasks
