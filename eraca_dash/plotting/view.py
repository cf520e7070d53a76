"""All that decides what a page shows. It lives in the URL's fragment, and names no person."""

import math
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Annotated, Any, Self, TypeVar, cast, get_args, get_origin, get_type_hints
from urllib.parse import parse_qs, urlencode

from eraca_dash.backdrop.grid import MOST_COLUMNS
from eraca_dash.backdrop.selection import Selection
from eraca_dash.plotting import choices
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names

Name = TypeVar("Name", str, int)


@dataclass(frozen=True)
class Missing:
    """Something that a view names and its study lacks."""

    what: str
    outcome: str = "the view opens without it"

    @property
    def cause(self) -> str:
        return f"This study has no {self.what}."

    def __str__(self) -> str:
        return f"This study has no {self.what}, so {self.outcome}." if self.outcome else self.cause


@dataclass(frozen=True)
class ViewState:
    """A page with more to remember adds fields in a subclass.

    Fields are str, int, float, bool, an optional one of those, or a tuple of one. One that
    names something in the study says so with `Names`, for coded exports and withdrawal.
    """

    study: str = ""
    page: str = ""
    x: Annotated[str, Names.METRICS] = ""
    y: Annotated[str, Names.METRICS] = ""
    metrics: Annotated[tuple[str, ...], Names.METRICS] = ()  # of the corner plot
    hidden: Annotated[tuple[int, ...], Names.PEOPLE] = ()
    only: Annotated[tuple[int, ...], Names.PEOPLE] = ()  # if any, all others are `hidden`
    where: Annotated[tuple[str, ...], Names.FILTERS] = ()
    groups: Annotated[tuple[str, ...], Names.GROUPS] = ()
    highlight: Annotated[int, Names.PEOPLE] = 0  # who is picked out from the rest
    colour: Annotated[str, Names.LABELS] = ""  # empty for the study's usual, or `ONE_COLOUR`
    split: Annotated[str, Names.LABELS] = ""  # empty for the study's usual, or `NO_SPLIT`
    apart: bool = False  # Trajectories gives each person a panel, however many there are
    sheet: int = 1  # of panels, when there are too many for one
    # Where a panel would hold several tasks it shows one, such as "task: brick", unless `pooled`.
    task: Annotated[str, Names.FILTERS] = ""
    pooled: bool = False
    clock: str = "order"  # or "time"
    step: int = 0  # which moment is now, from 1; 0 is the last
    window: int = 0  # how many moments show; 0 is all up to now
    # The times or orders that `window` and `step` stood for when they were set. They come first.
    time_from: str = ""
    time_to: str = ""
    zoom: tuple[float, ...] = ()  # x0, x1, y0, y1 in data units
    whole: bool = False  # the axes reach even the lone values far beyond the rest
    x_log: bool = False
    y_log: bool = False
    linear_colour: bool = False
    # What colours the hexagons: a column, `BY_COUNT` or `BY_ARTIFACTS`. Empty is the study's usual.
    value: Annotated[str, Names.METRICS] = ""
    statistic: str = ""  # of that column, from `STATISTICS`; empty for its usual
    columns: int = 0  # hexagons across; 0 suits the backdrop
    selected: Annotated[tuple[str, ...], Names.ARTIFACTS] = ()
    lasso: tuple[str, ...] = ()  # the shapes of a `Selection`
    pick: str = ""  # a selection made in the panel of the study's kind
    search: Annotated[str, Names.WORDS] = ""  # picks out the artifacts that hold these words
    by_meaning: bool = False  # or those nearest to them
    focus: Annotated[str, Names.ARTIFACTS] = ""  # the artifact being read
    callouts: Annotated[tuple[str, ...], Names.ARTIFACTS] = ()  # drawn beside the pair
    examples: tuple[int, ...] = ()  # rows of the backdrop that are drawn beside it too
    gallery: bool = False  # the pair is tiled with examples
    edit: int = 0  # which of its drafts, from 1; 0 is the last
    spot: tuple[float, ...] = ()  # a point in the hexagon being read
    outline: tuple[float, ...] = ()  # x0, x1, y0, y1 of a region that a finding points to
    table: bool = False
    sort: str = ""
    descending: bool = False
    rows: int = 1  # which page of the table

    @classmethod
    def parse(cls, url: str | None) -> Self:
        """Read a URL or its fragment. What cannot be read keeps its default."""
        query = parse_qs((url or "").rpartition("#")[2], keep_blank_values=True)
        values: dict[str, Any] = {}
        for name, (kind, many) in _field_types(cast(type, cls)).items():
            if name in query:
                with suppress(ValueError):
                    read = tuple(_read(kind, text) for text in query[name] if text or not many)
                    values[name] = read if many else read[-1]
        return cls(**values)

    @classmethod
    def naming(cls) -> dict[str, Names]:
        """The fields that name something in the study, and what."""
        hints = get_type_hints(cls, include_extras=True).items()
        return {name: get_args(hint)[1] for name, hint in hints if get_origin(hint) is Annotated}

    def values_of(self, names: Iterable[str]) -> list[str]:
        """All that these text fields hold."""
        held = [getattr(self, name) for name in names]
        texts = (each for value in held for each in (value if type(value) is tuple else [value]))
        return list(filter(None, texts))

    def fragment(self) -> str:
        """The fields that differ from their defaults, without the "#"."""
        changed = [
            (f.name, getattr(self, f.name))
            for f in fields(self)
            if getattr(self, f.name) != f.default and not (f.name == "hidden" and self.only)
        ]
        return urlencode(
            [
                (name, int(each) if isinstance(each, bool) else each)
                for name, value in changed
                for each in (value if isinstance(value, tuple) else [value])
            ]
        )

    def link(self, **changes: Any) -> str:
        return "#" + replace(self, **changes).fragment()

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        """Fill in the study's defaults. What it lacks is dropped, with a notice for each."""
        return self.resolve_among(study, study.visible_columns or study.metrics)

    def resolve_among(self, study: Study, metrics: Container[str]) -> tuple[Self, list[Missing]]:
        """`resolve`, where only these metrics may be drawn."""
        notices: list[Missing] = []

        def known(
            noun: str, wanted: tuple[Name, ...], present: Container[Name]
        ) -> tuple[Name, ...]:
            wanted = tuple(each for each in dict.fromkeys(wanted) if each != "")
            if lacking := [str(each) for each in wanted if each not in present]:
                listed = ", ".join(f"“{each}”" for each in lacking[:5])
                notices.append(Missing(f"{noun} {listed}{'…' if len(lacking) > 5 else ''}"))
            return tuple(each for each in wanted if each in present)

        named = known("metric", (self.x, self.y, *self.metrics), study.metrics)
        named = known("visible metric", named, metrics)
        selection = Selection.parse(self.lasso)
        lassoed = set(known("lassoed metric", selection.metrics, study.metrics))
        shadings = choices.shadings(study, metrics) if self.value else ()
        values = known("backdrop column", (self.value,), shadings)
        x, y = choices.default_pair(study, *(n if n in named else "" for n in (self.x, self.y)))
        unsplit = [choices.NO_SPLIT] if choices.usual_split(study) else []
        splits = known("label", (self.split,), [*choices.facets(study), *unsplit])
        known("label", (self.colour,), [*choices.facets(study), choices.ONE_COLOUR])
        same_pair = all(asked in ("", got) for asked, got in ((self.x, x), (self.y, y)))
        people = set(study.participants.values())
        hidden = tuple(sorted(people.difference(self.only))) if self.only else self.hidden
        tasks = [*choices.filters(study), *choices.generated_tasks(study)] if self.task else []
        highlighted = (self.highlight,) if self.highlight else ()
        generated = study.backdrop.rows if study.backdrop else 0
        has_clock = self.clock in choices.clocks(study)
        resolved = replace(
            self,
            x=x,
            y=y,
            metrics=tuple(name for name in dict.fromkeys(self.metrics) if name in named),
            hidden=known("participant number", hidden, people),
            only=known("participant number", self.only, people),
            highlight=sum(known("participant number", highlighted, people)),
            where=known("filter", self.where, choices.filters(study) if self.where else ()),
            task="".join(known("filter", (self.task,), tasks)),
            groups=known("group", self.groups, study.backdrop.groups if study.backdrop else ()),
            selected=known("artifact", self.selected, choices.ids(study) if self.selected else ()),
            callouts=known("artifact", self.callouts, choices.ids(study) if self.callouts else ()),
            examples=known("generated row", self.examples, range(generated)),
            lasso=selection.keeping(lambda shape: lassoed.issuperset(shape.metrics)).texts(),
            colour=self.colour if self.colour in choices.colours(study) else "",
            split=self.split if splits else "",
            value=self.value if values else "",
            statistic=self.statistic if self.statistic in choices.STATISTICS else "",
            clock=self.clock if has_clock else "order",
            time_from=self.time_from if has_clock else "",
            time_to=self.time_to if has_clock else "",
            zoom=self.zoom if same_pair and self._is_box(self.zoom) else (),
            outline=self.outline if same_pair and len(self.outline) == 4 else (),
            spot=self.spot if same_pair and len(self.spot) == 2 else (),
            columns=min(max(self.columns, 2), MOST_COLUMNS) if self.columns else 0,
        )
        return resolved, notices

    def _is_box(self, box: tuple[float, ...]) -> bool:
        if len(box) != 4 or (self.x_log and box[0] <= 0) or (self.y_log and box[2] <= 0):
            return False
        return box[0] < box[1] and box[2] < box[3]


@cache
def _field_types(state: type) -> dict[str, tuple[type, bool]]:
    """Each field's plain type, and whether it holds many of them."""
    hints = get_type_hints(state)
    return {
        field.name: ((get_args(hint := hints[field.name]) or [hint])[0], get_origin(hint) is tuple)
        for field in fields(state)
    }


def _read(kind: type, text: str) -> str | float:
    if kind is bool:
        return text.lower() in ("1", "true")
    if kind is str:
        return text
    value: float = kind(text)
    if not (abs(value) < 1e300 and math.isfinite(value)):
        raise ValueError(text)
    return value
