"""Where a study's vectors came from, and the directions among them that are its metrics."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from typing import Literal, Self

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.derived import remove_derived, write_values
from eraca_dash.study.drafts import IS_ARTIFACT
from eraca_dash.study.metrics import Metric
from eraca_dash.study.roles import TASK
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import Vectors, has_vector, load_vectors

COMPONENTS = tuple(f"component_{number}" for number in range(1, 6))
"""The metrics' names. Vectors of fewer dimensions have fewer."""

SPACE = Setting[dict | None]("vectors", None)

_BLOCK_ROWS = 4096
_NO_VARIANCE = 1e-10

Tasks = Sequence[object]
"""Each row's task. Anything but a string is no task."""


@dataclass(frozen=True)
class ModelRecord:
    name: str
    revision: str  # The hub's commit; empty for a folder.
    digest: str  # Of its files, so that a copy in a folder counts as the same model.

    def __str__(self) -> str:
        return f"{self.name} (revision {(self.revision or self.digest)[:12]})"


@dataclass(frozen=True)
class Direction:
    """A row's value is its vector times `weights`, less its task's centre."""

    weights: Sequence[float]
    centre: float = 0  # For a task that the fit did not see.
    task_centres: dict[str, float] = field(default_factory=dict)
    share: float = 0  # Of the variance, for a component.
    ends: Sequence[str] = ()  # The two phrases of an axis.


@dataclass(frozen=True)
class Space:
    source: Literal["model", "patterns", "given"]
    dimensions: int = 0
    model: ModelRecord | None = None
    patterns: Sequence[Sequence[str]] = ()  # The tile patterns that are counted.
    column: str = ""  # Of the given vectors.
    fitted_on: Literal["backdrop", "artifacts"] = "artifacts"
    directions: dict[str, Direction] = field(default_factory=dict)  # By metric.

    @classmethod
    def of(cls, study: Study | sqlite3.Connection) -> Self | None:
        stored = study.setting(SPACE) if isinstance(study, Study) else get_setting(study, SPACE)
        if not stored:
            return None
        model = ModelRecord(**stored["model"]) if stored["model"] else None
        directions = {name: Direction(**each) for name, each in stored["directions"].items()}
        return replace(cls(**stored), model=model, directions=directions)

    def __str__(self) -> str:
        others = {"patterns": "the levels’ tile patterns", "given": "the researcher’s own model"}
        return others.get(self.source) or f"the model {self.model}"

    @property
    def pooled(self) -> Collection[str]:
        """The metrics that everyone's artifacts have shaped, which no debrief may show."""
        return COMPONENTS if self.fitted_on == "artifacts" else ()

    def save(self, db: sqlite3.Connection) -> None:
        put_setting(db, SPACE, asdict(self))

    def shared(self, metrics: Collection[str], hide: Callable[[str], str]) -> Self:
        """For a deposit that has only these metrics, and codes in the place of people's names."""
        directions = {
            name: replace(each, task_centres={hide(t): c for t, c in each.task_centres.items()})
            for name, each in self.directions.items()
            if name in metrics
        }
        return replace(self, directions=directions)

    def fitted(self, parts: Iterable[tuple[Vectors, Tasks]]) -> Self:
        """With new components, which point the way that the old ones did where they can."""
        fitted = _principal_components(parts, self.dimensions, self.directions)
        return replace(self, directions=self.directions | fitted)

    def values(self, vectors: Vectors, tasks: Tasks) -> dict[str, Floats]:
        """Each direction's metric. No BLAS: its last digit would depend on the other rows."""
        names = _task_names(tasks)
        return {
            name: np.einsum("ij,j->i", vectors, np.array(each.weights), dtype=np.float64)
            - names.map(each.task_centres).to_numpy(float, na_value=each.centre)
            for name, each in self.directions.items()
        }

    def metrics(self) -> list[Metric]:
        described = []
        for name, direction in self.directions.items():
            if direction.ends:
                title, about = name, "Runs from “{}” to “{}”".format(*direction.ends)
            else:
                number = COMPONENTS.index(name) + 1
                title, about = f"Component {number}", f"Principal component {number}"
            described.append(
                Metric(name, title, f"{about}, among the rows’ vectors.", computed=True)
            )
        return described


def project_artifacts(db: sqlite3.Connection, *, fit_again: bool) -> None:
    """Give the stored artifacts their values. Components from them may first be fitted again."""
    if not (space := Space.of(db)):
        return
    records = db.execute(
        "SELECT id, json_extract(labels, ?), NOT EXISTS (SELECT 1 FROM exclusions e "
        "WHERE e.artifact_id = a.id OR e.participant_id = a.participant_id) "
        f"AND id {IS_ARTIFACT} FROM artifacts a",
        (f"$.{TASK}",),
    ).fetchall()
    ids, tasks, included = zip(*records, strict=True) if records else [()] * 3
    vectors = load_vectors(db, ids, space.dimensions)
    assert vectors is not None
    if fit_again and space.fitted_on == "artifacts":
        space = space.fitted([(vectors[np.array(included, bool)], list(compress(tasks, included)))])
        space.save(db)
    if records:
        write_values(db, pd.DataFrame(space.values(vectors, tasks), list(ids)))


def forget_space(db: sqlite3.Connection, *, but: Collection[str] = ()) -> None:
    """Forget where the vectors came from, and remove their metrics `but` these."""
    if space := Space.of(db):
        remove_derived(db, space.directions.keys() - set(but))
        put_setting(db, SPACE, None)


def _task_names(tasks: Tasks) -> pd.Series:
    return pd.Series([task if isinstance(task, str) else "" for task in tasks], dtype=object)


def _principal_components(
    parts: Iterable[tuple[Vectors, Tasks]], dimensions: int, earlier: dict[str, Direction]
) -> dict[str, Direction]:
    """Of the vectors less their task's mean, in one pass and flat memory."""
    products, origin = np.zeros((dimensions, dimensions)), None
    sums: dict[str, Floats] = {}
    counts: dict[str, int] = {}
    for vectors, tasks in parts:
        rows, names = np.flatnonzero(has_vector(vectors)), _task_names(tasks)
        for start in range(0, len(rows), _BLOCK_ROWS):
            chosen = rows[start : start + _BLOCK_ROWS]
            # About the first vector, so that a far mean costs no digits.
            origin = vectors[chosen[0]].astype(float) if origin is None else origin
            block, block_names = vectors[chosen] - origin, names.iloc[chosen]
            products += block.T @ block
            for task, places in block_names.groupby(block_names).indices.items():
                sums[task] = sums.get(task, 0) + block[places].sum(axis=0)
                counts[task] = counts.get(task, 0) + len(places)
    origin = np.zeros(dimensions) if origin is None else origin
    totals = np.array(list(sums.values())).reshape(-1, dimensions)
    sizes = np.array(list(counts.values()), float)[:, None]
    means, mean = totals / sizes + origin, totals.sum(axis=0) / max(sizes.sum(), 1) + origin
    variances, axes = np.linalg.eigh(products - totals.T @ (totals / sizes))
    least = _NO_VARIANCE * np.trace(products)
    found = {}
    for name, variance, weights in zip(COMPONENTS, variances[::-1], axes.T[::-1], strict=False):
        if variance <= least:
            found[name] = Direction([0.0] * dimensions)
            continue
        agreement = weights @ earlier[name].weights if name in earlier else 0
        weights = weights * np.sign(agreement or weights[np.abs(weights).argmax()])
        found[name] = Direction(
            weights.tolist(),
            float(mean @ weights),
            dict(zip(sums, (means @ weights).tolist(), strict=True)),
            float(variance / variances.sum()),
        )
    return found
