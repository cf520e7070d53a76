"""Finding rows: by their words, by meaning, near an artifact, and at a metric's ends."""

import unicodedata
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eraca_dash.arrays import Mask
from eraca_dash.backdrop.pools import in_tasks
from eraca_dash.errors import EracaError
from eraca_dash.features import VIEWS
from eraca_dash.plotting.catalog import drawable_page
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.shown import Rows
from eraca_dash.plotting.tasks import Tasks
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.components import Space
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study, remembered
from eraca_dash.study.vectors import Vectors
from eraca_dash.vectors.encoder import Encoder

LONGEST_QUERY = 300
_MOST_BY_MEANING = 20
_RECENT = 32


@dataclass(frozen=True)
class Found:
    """Places among the artifacts or in the backdrop, the best first."""

    rows: Rows
    similarities: NDArray[np.floating] | None = None
    count: int = 0  # Of all that hold the words.


@remembered()
def space_of(study: Study) -> Space | None:
    return Space.of(study)


def reads_meaning(study: Study) -> bool:
    return (space := space_of(study)) is not None and space.model is not None


def picked(study: Study, state: ViewState) -> Mask | None:
    """Which artifacts the view's search picks out. None where the model is not on this machine."""
    try:
        found = among_artifacts(study, state)
    except EracaError:
        return None
    return np.isin(np.arange(len(study.artifacts)), found.rows)


def among_artifacts(study: Study, state: ViewState) -> Found:
    """Among those that the view draws."""
    (query, by_meaning), drawn = _query(study, state), _in_view(study, state).chosen
    if by_meaning and study.vectors is not None:
        similarities = np.where(drawn, _likeness_to(study, query), np.nan)
        return _best(similarities, min(_MOST_BY_MEANING, -(-int(drawn.sum()) // 5)))
    rows = np.flatnonzero(_artifacts_holding(study, query) & drawn)
    return Found(rows, count=len(rows))


def in_backdrop(study: Study, state: ViewState, most: int) -> Found:
    """Among the rows of the groups and the tasks that the view draws."""
    tasks = _in_view(study, state).tasks
    return _in_backdrop(study, *_query(study, state), state.groups, tasks, most)


def extremes(values: NDArray[np.floating], most: int) -> Rows:
    """The places of the highest values, from the top down."""
    known = np.flatnonzero(np.isfinite(values))
    if len(known) > most:
        known = np.sort(known[np.argpartition(-values[known], most)[:most]])
    return known[np.argsort(-values[known], kind="stable")]


def _in_view(study: Study, state: ViewState) -> InView:
    return drawable_page(state.page if state.page in VIEWS else "pair").in_view(study, state)


def _query(study: Study, state: ViewState) -> tuple[str, bool]:
    typed = unicodedata.normalize("NFC", state.search[:LONGEST_QUERY])
    return " ".join(typed.split()), state.by_meaning and reads_meaning(study)


@remembered(_RECENT)
def _likeness_to(study: Study, query: str) -> NDArray[np.floating]:
    assert study.vectors is not None
    return _cosines(study, "artifacts", study.vectors, _meaning(study, query))


@remembered(_RECENT)
def _artifacts_holding(study: Study, query: str) -> Mask:
    return _holding(pa.array(study.artifacts["text"]), query)


@remembered(_RECENT)
def _in_backdrop(
    study: Study, query: str, by_meaning: bool, groups: tuple[str, ...], tasks: Tasks, most: int
) -> Found:
    backdrop = study.backdrop
    if not backdrop:
        return Found(np.empty(0, np.intp))
    drawn = _in_groups(backdrop, groups) & _in_tasks(backdrop, tasks)
    if by_meaning and backdrop.vectors is not None:
        similarities = _cosines(study, "backdrop", backdrop.vectors, _meaning(study, query))
        return _best(np.where(drawn, similarities, np.nan), most)
    if by_meaning or "text" not in backdrop.labels:
        return Found(np.empty(0, np.intp))
    rows = np.flatnonzero(_holding(backdrop.label("text"), query) & drawn)
    return Found(rows[:most].copy(), count=len(rows))


@remembered(_RECENT)
def nearest_generated(study: Study, place: int, most: int) -> Found:
    """Among the rows of the artifact's own group and task."""
    backdrop, row = study.backdrop, study.artifacts.iloc[place]
    if not backdrop or backdrop.vectors is None or study.vectors is None:
        return Found(np.empty(0, np.intp))
    alike = _in_groups(backdrop, (row["group"],))
    if isinstance(task := row.get(TASK), str) and TASK in backdrop.labels:
        alike &= _in_tasks(backdrop, (task,))
    similarities = _cosines(study, "backdrop", backdrop.vectors, study.vectors[place])
    return _best(np.where(alike, similarities, np.nan), most)


def _meaning(study: Study, query: str) -> Vectors:
    space = space_of(study)
    assert space
    vector: Vectors = Encoder(space, study).model().embed([query])[0]
    return vector


def _cosines(study: Study, whose: str, vectors: Vectors, target: Vectors) -> NDArray[np.floating]:
    lengths = study.remember(
        (_cosines, whose), lambda: np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(vectors @ target / (lengths * np.linalg.norm(target)))


def _best(similarities: NDArray[np.floating], most: int) -> Found:
    rows = extremes(similarities, most)
    return Found(rows, similarities[rows])


def _holding(texts: pa.Array | pa.ChunkedArray, query: str) -> Mask:
    matches = (pc.match_substring(texts, word, ignore_case=True) for word in query.split(" "))
    return np.asarray(reduce(pc.and_, matches).fill_null(False).to_numpy(zero_copy_only=False))


def _in_groups(backdrop: Backdrop, groups: tuple[str, ...]) -> Mask:
    """All rows, where none of the groups is the backdrop's."""
    codes = [code for code, name in enumerate(backdrop.groups) if name in groups]
    return np.isin(backdrop.group_codes, codes) if codes else np.ones(backdrop.rows, bool)


def _in_tasks(backdrop: Backdrop, tasks: Tasks) -> Mask:
    return in_tasks(backdrop, tasks) if tasks else np.ones(backdrop.rows, bool)
