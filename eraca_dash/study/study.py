"""A study, as it stood when it was opened or last written through."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache, partial, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar, cast

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.study import database
from eraca_dash.study.answers import about, load_answers
from eraca_dash.study.artifact_rows import load_artifacts, load_drafts
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.edit_logs import NOT_DRAFTS, EditLog, edit_log
from eraca_dash.study.metrics import Metric, title_from
from eraca_dash.study.roles import ROLES, TASK
from eraca_dash.study.settings import (
    ARTIFACT_METRICS,
    BACKDROP_FOLDER,
    DESIGNS,
    IDENTITY,
    KIND,
    PARAMETERS,
    REVISION,
    SIMULATED,
    Setting,
    Subject,
    T,
)
from eraca_dash.study.vectors import Vectors, load_vectors
from eraca_dash.study.zeros import ZEROS_ARE_GAPS

_CLOCK_SECONDS = 3

S = TypeVar("S", bound="Study")
P = ParamSpec("P")


def remembered(
    most: int | None = None,
) -> Callable[[Callable[Concatenate[S, P], T]], Callable[Concatenate[S, P], T]]:
    """Keep a function's results, or its `most` recent, until the study that it is given changes."""

    def keep(function: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
        @wraps(function)
        def recall(study: S, /, *arguments: P.args, **named: P.kwargs) -> T:
            kept = study.remember(function, lambda: lru_cache(most)(partial(function, study)))
            return cast(Callable[P, T], kept)(*arguments, **named)

        return recall

    return keep


@dataclass(frozen=True)
class Exclusion:
    """A participant, or with `artifact` one of their artifacts, left out of every result."""

    participant: str
    artifact: str | None
    reason: str
    made: str


@dataclass(frozen=True)
class _Made:
    """What participants made, read in one transaction so that its parts agree."""

    everything: pd.DataFrame
    included: pd.DataFrame
    participants: dict[str, int]
    exclusions: list[Exclusion]


class Study:
    """A folder that holds a backdrop and the artifacts that participants made.

    Its frames are shared between callers: copy one before you change it.
    """

    shows_content = True  # whether a figure may draw its rows as themselves

    def __init__(self, folder: Path, *, despite_damage: bool = False) -> None:
        """With `despite_damage`, a backdrop that cannot be opened counts as none."""
        self.folder, self._despite_damage = folder, despite_damage
        self._unchanged_stamp: tuple[int, int, int] | None = None
        self.refresh()

    def __repr__(self) -> str:
        rows = self.backdrop.rows if self.backdrop else 0
        return f"<Study {self.name!r}: {rows:,} backdrop rows, {len(self.artifacts):,} artifacts>"

    def refresh(self) -> None:
        """Catch up with what other programs have written."""
        with self.read() as db:
            settings = {
                key: json.loads(value) for key, value in db.execute("SELECT * FROM settings")
            }
            described = {
                name: Metric(name, title, definition, bool(hidden), bool(computed))
                for name, title, definition, hidden, computed in db.execute("SELECT * FROM metrics")
            }
        stored = settings.get(BACKDROP_FOLDER.key)
        try:
            self.backdrop = Backdrop(self.folder / Path(stored).name) if stored else None
        except EracaError:
            if not self._despite_damage:
                raise
            self.backdrop = None
        names = [
            *(self.backdrop.stats if self.backdrop else ()),
            *settings.get(ARTIFACT_METRICS.key, ()),
        ]
        self.metrics = {
            name: described.get(name) or Metric(name, title_from(name)) for name in names
        }
        self._settings = settings
        self._remembered: dict[Hashable, object] = {}

    def is_current(self) -> bool:
        """Whether nobody has changed the study since. Quick enough to ask on every request."""
        file = (self.folder / database.FILE_NAME).stat()
        stamp = (file.st_ino, file.st_mtime_ns, file.st_size)
        if stamp == self._unchanged_stamp:
            return True
        # A file's clock is coarse: a stamp proves nothing until it is a little old.
        is_old = time.time() - file.st_mtime > _CLOCK_SECONDS
        with self.read() as db:
            current = database.get_setting(db, REVISION) == self.revision
        self._unchanged_stamp = stamp if current and is_old else None
        return current

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep a value that is derived from the study until the study changes."""
        remembered = self._remembered
        if key not in remembered:
            remembered[key] = compute()
        return cast(T, remembered[key])

    def read(self) -> AbstractContextManager[sqlite3.Connection]:
        return database.transaction(self.folder)

    @contextmanager
    def write(self, *, redraw: bool = True) -> Iterator[sqlite3.Connection]:
        """One atomic write. Without `redraw` (for a note, say) open pages and caches stand."""
        with database.transaction(self.folder, write=True) as db:
            yield db
            if redraw:
                database.new_revision(db)
        if redraw:
            self.refresh()

    def setting(self, setting: Setting[T]) -> T:
        value: T | None = self._settings.get(setting.key)
        return setting.default if value is None else value

    def save_setting(self, setting: Setting[T], value: T) -> None:
        with self.write() as db:
            database.put_setting(db, setting, value)

    def save_metrics(self, *metrics: Metric) -> None:
        """Rename, describe or hide metrics."""
        with self.write() as db:
            db.executemany(
                "INSERT INTO metrics VALUES (:name, :title, :definition, :hidden, :computed) "
                "ON CONFLICT DO UPDATE SET title = :title, definition = :definition, "
                "hidden = :hidden",
                map(vars, metrics),
            )

    def metric(self, name: str) -> Metric:
        """The metric of this name, or an error that suggests the nearest."""
        if name in self.metrics:
            return self.metrics[name]
        near = get_close_matches(str(name), self.metrics, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else "`eraca info` lists its metrics."
        raise EracaError(f"The study {self.name} has no metric {name!r}. {hint}")

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def identity(self) -> str:
        """Tells this study from a later one of its name. It outlasts --replace and a restore."""
        return self.setting(IDENTITY)

    @property
    def revision(self) -> str:
        """Changes with every write that could change a view or a finding."""
        return self.setting(REVISION)

    @property
    def kind(self) -> str:
        return self.setting(KIND)

    @property
    def subject(self) -> Subject:
        return Subject.of(self.setting(DESIGNS))

    @property
    def is_simulated(self) -> bool:
        return self.setting(SIMULATED)

    @property
    def files(self) -> Path:
        """Where the study's kind keeps files, such as images."""
        return self.folder / "files"

    @property
    def parameters(self) -> list[str]:
        """The generator's settings. A numeric one is also in `metrics`, and another is a label."""
        labels = self.backdrop.labels if self.backdrop else ()
        return [
            name
            for name in self.setting(PARAMETERS)
            if name in self.metrics or name in labels or name in self.labels
        ]

    @property
    def visible_metrics(self) -> list[str]:
        """What is drawn and analysed unless others are asked for. A parameter is a cause."""
        parameters = self.setting(PARAMETERS)
        return [name for name in self.visible_columns if name not in parameters]

    @property
    def visible_columns(self) -> list[str]:
        """What may be put on an axis: `visible_metrics` and the numeric parameters."""
        return [name for name, metric in self.metrics.items() if not metric.hidden]

    @property
    def artifacts(self) -> pd.DataFrame:
        """The artifacts that are not excluded, by participant, condition and order.

        Every role and every metric has a column. `condition` is "" where there is none. Zeros
        that were said to be gaps are missing here, and kept in `all_artifacts`.
        """
        return self._made.included

    @property
    def all_artifacts(self) -> pd.DataFrame:
        return self._made.everything

    @property
    @remembered()
    def drafts(self) -> pd.DataFrame:
        """The drafts of `all_artifacts`, indexed by the artifact's id. `order` counts the steps.

        An artifact is its own last draft. It is empty in a study without drafts.
        """
        with self.read() as db:
            return load_drafts(db, list(self.metrics))

    @property
    def all_rows(self) -> pd.DataFrame:
        """All that has metrics of its own: `all_artifacts`, and then their earlier drafts."""
        drafts = self.drafts
        earlier = drafts[drafts["id"] != drafts.index]
        if earlier.empty:
            return self.all_artifacts
        return pd.concat([self.all_artifacts, earlier], ignore_index=True)

    @property
    @remembered()
    def unnamed_drafts(self) -> EditLog | None:
        """If `artifacts` look like an edit log, and the user has yet to say whether they are."""
        if self.setting(NOT_DRAFTS) or not self.subject.has_makers:
            return None
        made = self.artifacts
        return edit_log(made[~made["id"].isin(self.drafts.index)])

    @property
    @remembered()
    def vectors(self) -> Vectors | None:
        """A row for each of `artifacts`, NaN where it has none. None in a study without vectors."""
        return self.vectors_of(self.artifacts["id"].tolist())

    def vectors_of(self, ids: Sequence[str]) -> Vectors | None:
        """The vectors of these artifacts, excluded or not."""
        with self.read() as db:
            return load_vectors(db, ids, self.backdrop.dimensions if self.backdrop else 0)

    @property
    @remembered()
    def answers(self) -> pd.DataFrame:
        """A questionnaire's answers, one a row, but for those whose artifacts are all excluded."""
        with self.read() as db:
            answers = load_answers(db)
        return about(answers, self.artifacts) if len(answers) else answers

    @property
    def questions(self) -> list[str]:
        """What the answers are to, in the questionnaire's order."""
        return list(self.answers["question"].unique())

    @property
    def participants(self) -> dict[str, int]:
        """The permanent id of everyone who has an artifact, excluded or not."""
        return self._made.participants

    @property
    def exclusions(self) -> list[Exclusion]:
        return self._made.exclusions

    @property
    def labels(self) -> list[str]:
        """The artifacts' columns that are neither a role nor a metric."""
        return [
            name for name in self.all_artifacts if name not in ROLES and name not in self.metrics
        ]

    @property
    def has_tasks(self) -> bool:
        return TASK in self.labels

    @property
    @remembered()
    def _made(self) -> _Made:
        with self.read() as db:
            everything = load_artifacts(db, list(self.metrics))
            participants = dict(
                db.execute(
                    "SELECT name, id FROM participants p WHERE EXISTS "
                    "(SELECT 1 FROM artifacts WHERE participant_id = p.id) ORDER BY id"
                )
            )
            exclusions = [
                Exclusion(*row)
                for row in db.execute(
                    "SELECT p.name, e.artifact_id, e.reason, e.made FROM exclusions e "
                    "LEFT JOIN artifacts a ON a.id = e.artifact_id "
                    "JOIN participants p ON p.id = coalesce(e.participant_id, a.participant_id) "
                    "ORDER BY e.rowid"
                )
            ]
        people = [each.participant for each in exclusions if each.artifact is None]
        excluded = everything["participant"].isin(people)
        excluded |= everything["id"].isin([each.artifact for each in exclusions if each.artifact])
        included = everything[~excluded].reset_index(drop=True) if exclusions else everything
        return _Made(everything, self._with_gaps(included), participants, exclusions)

    def _with_gaps(self, rows: pd.DataFrame) -> pd.DataFrame:
        for name, are_gaps in self.setting(ZEROS_ARE_GAPS).items():
            if are_gaps and name in self.metrics:
                rows = rows.assign(**{name: rows[name].mask(rows[name] == 0)})
        return rows


StudyLike = Study | str | os.PathLike[str]


def open_study(folder: StudyLike) -> Study:
    """Open the study in a folder. Opening a study runs none of its content as code."""
    return folder if isinstance(folder, Study) else Study(Path(folder).expanduser().resolve())
