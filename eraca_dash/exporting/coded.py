"""A study as it may leave the lab, held in memory. Any page or finding can be made from it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.backdrop.selection import Selection
from eraca_dash.exporting.views import View
from eraca_dash.kinds.kind import FileKind
from eraca_dash.kinds.registry import kind_named
from eraca_dash.plotting import choices, shown
from eraca_dash.study.answers import KEYS
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.edit_logs import EditLog
from eraca_dash.study.names import participant_codes, replacing
from eraca_dash.study.participants import hiding_withdrawn
from eraca_dash.study.roles import ACTOR, ROLES, TASK
from eraca_dash.study.study import Exclusion, Study, _Made, remembered
from eraca_dash.study.vectors import Vectors
from eraca_dash.study.views import Names

# An order this large is a clock's reading, which would say when someone took part.
_CLOCK_LIKE = 1e7


class _CodedBackdrop(Backdrop):
    """A name in a group or in these `labels` is replaced, as it is in the artifacts'."""

    def __init__(self, source: Backdrop, hide: Callable[[str], str], labels: Sequence[str]) -> None:
        vars(self).update(vars(source))
        self.groups = {hide(group): rows for group, rows in source.groups.items()}
        self._hide, self._coded_labels = hide, labels

    def label(self, name: str) -> pa.ChunkedArray:
        column = super().label(name)
        if name not in self._coded_labels:
            return column
        values = column.unique().drop_null()
        hidden = pa.array(list(map(self._hide, values.to_pylist())), column.type)
        return pc.take(hidden, pc.index_in(column, values))


class CodedStudy(Study):
    """Codes for names, new ids, times since each person's first artifact, and only some labels.

    It lacks the metrics in `without`, and every questionnaire's answer but `answers`. A table of
    designs is about no person, so it keeps its times and its designs' names. Only with `content`
    does it hold the artifacts themselves, for a figure to draw or a deposit to keep.
    """

    def __init__(
        self,
        source: Study,
        *,
        content: bool = False,
        labels: Sequence[str] = (),
        without: Sequence[str] = (),
        vectors: bool = True,
        answers: Sequence[str] = (),
    ) -> None:
        vars(self).update(vars(source), _remembered={})
        self.withheld, self.shows_content = list(without), content
        self.metrics = {name: each for name, each in source.metrics.items() if name not in without}
        self.source, self._questions = source, list(answers)
        self.codes = participant_codes(source)
        with source.read() as db:
            with_codes, without_withdrawn = replacing(self.codes), hiding_withdrawn(db)
        self.hide: Callable[[str], str] = lambda text: without_withdrawn(with_codes(text))
        labels = [*labels, TASK]  # without it, a task would pass for a style
        if source.backdrop:
            self.backdrop = _CodedBackdrop(
                source.backdrop, self.hide, [*labels, *source.parameters]
            )
            if not vectors:
                self.backdrop.dimensions = 0
        kind = kind_named(source.kind if content else "text")
        # A file's text is its name, which may be its maker's.
        self.has_text = content and not isinstance(kind, FileKind)
        self._labels, self._has_vectors = [*labels, *kind.labels], vectors

    @property
    def name(self) -> str:
        return self.hide(self.source.name)

    def vectors_of(self, ids: Sequence[str]) -> Vectors | None:
        own = {coded: stored for stored, coded in self._ids.items()}
        own |= dict(zip(self.drafts["id"], self.source.drafts["id"], strict=True))
        return self.source.vectors_of([own[each] for each in ids]) if self._has_vectors else None

    @property
    def unnamed_drafts(self) -> EditLog | None:
        """The source's, since the doubt stands even where the text stays in the lab."""
        if not (log := self.source.unnamed_drafts):
            return None
        return EditLog(None, frozenset(map(self._ids.__getitem__, log.earlier)))

    @property
    @remembered()
    def answers(self) -> pd.DataFrame:
        answers = self.source.answers[self.source.answers["question"].isin(self._questions)]
        coded = answers.assign(
            participant=answers["participant"].map(self.codes),
            **{key: answers[key].map(self.hide) for key in ("condition", "task", "question")},
        )
        # A file's rows may be in the order of the names.
        return coded.sort_values(["question", *KEYS], ignore_index=True)

    def translate(self, view: View) -> View:
        """The same view of this study."""
        source, state = self.source, view.state
        if state.clock == "time" and source.subject.has_makers:
            # A real time could identify someone, so the scrubber counts the source's moments.
            places, stops = shown.moments(source, "time")
            first, last = shown.shown_places(state, stops)
            own = pd.Series(places, source.artifacts["id"].map(self._ids))[self.artifacts["id"]]
            counted = own.to_numpy(), pd.Index(range(1, len(stops) + 1), float)
            self._remembered[shown.moments, "time"] = counted
            state = replace(state, step=0, time_from=str(first + 1), time_to=str(last + 1))
        # These rest on what may stay in the lab: the text, or a withheld metric.
        is_withheld = not set(Selection.parse(state.lasso).metrics).isdisjoint(self.withheld)
        is_described = state.pick or state.search or is_withheld
        if is_described and (picked := shown.selection(source, state)) is not None:
            selected = tuple(source.artifacts["id"][picked])
            state = replace(state, pick="", lasso=(), search="", selected=selected)
        numbers = {
            n: self.participants[self.codes[name]] for name, n in source.participants.items()
        }
        ids = self._ids
        recoders: dict[Names, Callable[[Any], int | str]] = {
            Names.PEOPLE: lambda number: numbers.get(number, 0),
            Names.ARTIFACTS: lambda artifact: ids.get(artifact, ""),
            **dict.fromkeys((Names.FILTERS, Names.GROUPS, Names.WORDS), self.hide),
        }
        changes: dict[str, Any] = {}
        for field, names in state.naming().items():
            value = getattr(state, field)
            if names is Names.METRICS and value in self.withheld:
                # A view that named no metric has the source's first, and now takes this study's.
                changes |= {field: "", "zoom": (), "spot": (), "outline": ()}
            elif names in (Names.PEOPLE, Names.ARTIFACTS) and type(value) is tuple:
                # Sorted, since their old order may follow the names.
                changes[field] = tuple(sorted(map(recoders[names], value)))
            elif recode := recoders.get(names):
                changes[field] = (
                    tuple(map(recode, value)) if type(value) is tuple else recode(value)
                )
        state = replace(state, **changes)
        if "zoom" in changes:
            state, _ = state.resolve(self)
        return View(state, self.hide(view.name), self.hide(view.caption))

    @property
    def _ids(self) -> dict[str, str]:
        return dict(zip(self.source.all_artifacts["id"], self._coded["id"], strict=True))

    @property
    @remembered()
    def drafts(self) -> pd.DataFrame:
        """With no times: the rhythm of someone's typing could identify them."""
        source = self.source.drafts
        frame = self._under_codes(source, [*self._labels, ACTOR]).rename(index=self._ids)
        if ACTOR in frame:
            is_own = (source[ACTOR] == source["participant"]).to_numpy()
            frame[ACTOR] = frame[ACTOR].mask(is_own, frame["participant"].to_numpy())
        frame["id"] = [
            f"{artifact}.{step}" if is_earlier else artifact
            for artifact, step, is_earlier in zip(
                frame.index, frame["order"], frame.index.duplicated(keep="last"), strict=True
            )
        ]
        return frame.assign(time=None) if self.has_text else frame.assign(time=None, text=None)

    def _under_codes(self, rows: pd.DataFrame, kept: Sequence[str]) -> pd.DataFrame:
        others = {*ROLES, *self.source.metrics}
        labels = [name for name in rows if name in kept and name not in others]
        frame = rows[[*ROLES, *self.metrics, *labels]].copy()
        for column in ("condition", "group", *labels):
            values = frame[column].dropna().unique()
            frame[column] = frame[column].map({v: self.hide(v) for v in values}).astype("str")
        return frame.assign(participant=frame["participant"].map(self.codes).astype("str"))

    @property
    @remembered()
    def _coded(self) -> pd.DataFrame:
        """Every artifact, in the source's order."""
        frame = self._under_codes(self.source.all_artifacts, self._labels)
        people = frame.groupby("participant")
        # A stored id is a hash of the row, against which a guessed name could be checked.
        frame["id"] = frame["participant"] + "-" + (people.cumcount() + 1).astype("str")
        if not self.subject.has_makers:
            return frame
        since = frame["time"] - people["time"].transform("min")
        frame["time"] = since.dt.total_seconds() if since.dtype.kind == "m" else since
        if frame["order"].max() > _CLOCK_LIKE:
            series = frame.groupby(["participant", "condition"])
            frame["order"] = series["order"].rank(method="dense").astype("int64")
        return frame if self.has_text else frame.assign(text=pd.Series(dtype="str"))

    @property
    @remembered()
    def _made(self) -> _Made:
        source, frame = self.source, self._coded
        kept = source.all_artifacts["id"].isin(source.artifacts["id"])
        # Numbered afresh, because the source's numbers, and so its colours, follow the alphabet.
        present = set(frame["participant"][kept])
        people = sorted(self.codes.values(), key=lambda code: (code not in present, code))
        numbers = {code: place for place, code in enumerate(people, 1)}
        rows = frame.assign(participant=frame["participant"].map(numbers))
        order = rows.sort_values(["participant", "condition"], kind="stable").index
        ids = self._ids
        exclusions = [
            Exclusion(
                self.codes.get(each.participant, ""), each.artifact and ids[each.artifact], "", ""
            )
            for each in source.exclusions
        ]
        everything = frame.loc[order]
        return _Made(
            everything.reset_index(drop=True),
            self._with_gaps(everything[kept[order]].reset_index(drop=True)),
            numbers,
            exclusions,
        )


def labels_shown(study: Study, views: Sequence[View]) -> list[str]:
    """The labels that these views colour, split, fold or filter by."""
    used = {name for view in views for name in view.named(Names.LABELS)}
    filters = {entry for view in views for entry in view.named(Names.FILTERS)}
    used |= {choices.filters(study)[entry][0] for entry in filters}
    return [name for name in study.labels if name in used]
