"""What the Surprise page remembers."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import pandas as pd

from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.view import Missing, ViewState
from eraca_dash.study.metrics import title_from
from eraca_dash.study.study import Study, remembered
from eraca_dash.study.views import Names
from eraca_dash.surprise.designs import BY_MODEL, BY_NAME, Designs, from_study, gaps_of
from eraca_dash.surprise.method import (
    DEFAULT_WINDOW,
    FITS,
    FORMS,
    MIN_PERIODS,
    PERIODS,
    SIDES,
    Method,
)
from eraca_dash.surprise.timeline import make_timeline

MOST_PROJECTED = 50
_MOST_PERIODS = 10**12
_MOST_VARIANTS = 10  # of a product, on average
_PRODUCT = re.compile(r"\b(model|product|series|family)\b", re.IGNORECASE)


@dataclass(frozen=True)
class SurpriseState(ViewState):
    """`focus` is the selected design."""

    PLOTS: ClassVar = {
        "projection": "Projection",
        "attributes": "All attributes",
        "heat": "Heat map",
        "novelty": "Novelty",
        "strategies": "Two strategies",
        "firsts": "Firsts",
    }
    SHOWS: ClassVar = {
        "all": "All",
        "surprising": "Surprising",
        "ahead": "Ahead of their time",
        "trendsetter": "Trendsetters",
        "follower": "Followers",
        "matched": "Matched",
        "one-off": "One-offs",
        "too recent": "Too recent",
    }

    plot: str = "projection"
    attribute: Annotated[str, Names.METRICS] = ""
    when: int | None = None  # the scrubber's period; None is all of history
    box: tuple[float, ...] = ()  # the zoom: x0, x1, y0, y1 in periods and data units
    box_on: str = ""  # the axes that it was drawn on, since it means nothing on others
    fit: str = "past"
    memory: int = DEFAULT_WINDOW  # the periods of the fit "window"
    form: str = "auto"
    period: str = ""
    horizon: int = 0  # 0 suits the data
    given: Annotated[tuple[str, ...], Names.METRICS] = ()
    frontier: int = 0  # how many designs lead; 0 fits the line to all
    leading: str = ""
    category: Annotated[str, Names.LABELS] = ""  # of the firsts; "" is every one
    all_lines: bool = False
    project: int = 3  # periods past the data
    person: Annotated[int, Names.PEOPLE] = 0  # the id of the participant whose own trend this is
    makers: Annotated[tuple[str, ...], Names.WORDS] = ()  # the first words of the names to keep
    excluded: Annotated[tuple[str, ...], Names.ARTIFACTS] = ()  # designs' ids
    no_zeros: Annotated[tuple[str, ...], Names.METRICS] = ()  # attributes whose 0 is not known
    zeros: Annotated[tuple[str, ...], Names.METRICS] = ()  # those in which it is a value
    fold: Annotated[str, Names.LABELS] = ""
    draft: tuple[str, ...] = ()  # a typed design, as "attribute=value"
    draft_time: float | None = None
    search: Annotated[str, Names.WORDS] = ""
    show: str = "all"

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        state, notices = super().resolve(study)
        attributes, box = stored_designs(study).attributes, self.box
        attribute = self.attribute if self.attribute in attributes else next(iter(attributes), "")
        categories = stored_designs(study).categories
        excluded = tuple(
            each for each in dict.fromkeys(self.excluded) if each in choices.ids(study)
        )
        named = tuple(each for each in self.makers if each in makers(study).cat.categories)
        lacking = {
            "name that starts as the link asks": named != self.makers,
            f"attribute “{self.attribute}”": self.attribute not in ("", *attributes),
            f"participant number {self.person}": self.person
            not in (0, *study.participants.values()),
            "attribute that the link takes as given": not set(self.given) <= set(attributes),
            f"category “{self.category}”": self.category not in ("", *categories),
            f"label “{self.fold}”": self.fold not in ("", *folds(study)),
            "design like one that the link excludes": len(excluded) < len(set(self.excluded)),
        }
        notices += [Missing(what) for what, lacks in lacking.items() if lacks]
        resolved = replace(
            state,
            x=self.x,  # the pair belongs to the other pages
            y=self.y,
            plot=self.plot if self.plot in self.PLOTS else "projection",
            attribute=attribute,
            given=tuple(
                name
                for name in dict.fromkeys(self.given)
                if name in attributes and name != attribute
            ),
            frontier=min(max(self.frontier, 0), _MOST_PERIODS),
            leading=self.leading if self.leading in SIDES else "",
            category=self.category if self.category in categories else "",
            fit=self.fit if self.fit in FITS else "past",
            memory=min(max(self.memory, MIN_PERIODS), _MOST_PERIODS),
            form=self.form if self.form in FORMS else "auto",
            period=self.period if self.period in PERIODS and not study.subject.has_makers else "",
            horizon=min(max(self.horizon, 0), _MOST_PERIODS),
            project=min(max(self.project, 0), MOST_PROJECTED),
            person=self.person if self.person in study.participants.values() else 0,
            makers=named,
            excluded=excluded,
            no_zeros=tuple(name for name in attributes if name in self.no_zeros),
            zeros=tuple(name for name in attributes if name in self.zeros),
            fold=self.fold if self.fold in folds(study) else "",
            show=self.show if self.show in self.SHOWS else "all",
            box=box if len(box) == 4 and box[0] < box[1] and box[2] < box[3] else (),
        )
        return resolved._with_period_for_step(study), notices

    def _with_period_for_step(self, study: Study) -> Self:
        """Saved views of version 0.1 give the scrubber's position, from 1."""
        if self.when is not None or self.step < 1:
            return self
        periods = make_timeline(narrowed(study, self).frame["time"], self.period or None).periods
        when = int(periods[self.step - 1]) if self.step <= len(periods) else None
        return replace(self, when=when, step=0)

    @property
    def method(self) -> Method:
        # "Two strategies" compares a fit with the one line for all history, so it cannot be that.
        fit = "past" if (self.plot, self.fit) == ("strategies", "all") else self.fit
        return Method(
            fit=fit,
            window=self.memory,
            form=self.form,
            period=self.period or None,
            horizon=self.horizon or None,
            given=self.given,
            frontier=self.frontier or None,
            leading=self.leading if self.frontier and self.leading else None,
        )

    @property
    def drafted(self) -> dict[str, float]:
        """The typed design's values."""
        values = {}
        for name, _, value in (entry.rpartition("=") for entry in self.draft):
            with suppress(ValueError):
                values[name] = float(value)
        return {name: value for name, value in values.items() if math.isfinite(value)}


@remembered()
def stored_designs(study: Study) -> Designs:
    return from_study(study)


def zeros_unknown(study: Study, state: SurpriseState) -> list[str]:
    """The attributes in which this view reads 0 as not known. Its address outranks the study."""
    usual = study.remember(zeros_unknown, lambda: gaps_of(study, stored_designs(study)))
    return [name for name in dict.fromkeys([*usual, *state.no_zeros]) if name not in state.zeros]


def narrowed(study: Study, state: SurpriseState) -> Designs:
    """The designs that a view keeps, which may be none."""
    designs = stored_designs(study)
    keep = ~designs.frame["id"].isin(state.excluded).to_numpy() & shown.chosen(study, state)
    if state.person:
        keep &= shown.codes(study, "participant") + 1 == state.person
    if state.makers:
        keep &= makers(study).isin(state.makers).to_numpy()
    return designs.where(keep)


@remembered()
def makers(study: Study) -> pd.Series:
    """The first word of each design's name, if that sorts the designs into a few categories."""
    names = stored_designs(study).frame["text"]
    first = names.str.strip().str.replace(r"(?s)\s.*", "", regex=True)
    few = 1 < first.nunique() <= min(choices.MOST_FILTER_VALUES, len(first) // 3)
    is_offered = few and not study.subject.has_makers
    return first.where(first.notna() & is_offered).astype("category")


def folds(study: Study) -> list[str]:
    """What the variants of a product may have in common."""
    return [BY_MODEL, BY_NAME, *study.labels] if not study.subject.has_makers else []


@remembered()
def likely_folds(study: Study) -> list[str]:
    """The folds that could name a product, which a maker, a place or a price could not."""

    def names_products(label: str) -> bool:
        rows = stored_designs(study).frame[[label, "text"]].dropna()
        if rows[label].nunique() * _MOST_VARIANTS < len(rows):
            return False
        sample = rows.iloc[:: len(rows) // 500 + 1].astype("str").itertuples(index=False)
        in_name = sum(value.casefold() in name.casefold() for value, name in sample)
        return bool(_PRODUCT.search(title_from(label))) or 2 * in_name > min(len(rows), 500)

    return [by for by in folds(study) if by not in study.labels or names_products(by)]
