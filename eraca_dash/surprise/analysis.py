"""A table of designs under one method: the scores of its attributes, and the tables they make."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.errors import EracaError
from eraca_dash.phrases import listed
from eraca_dash.surprise.designs import Designs
from eraca_dash.surprise.expectation import Expectation
from eraca_dash.surprise.firsts import Firsts
from eraca_dash.surprise.method import FORMS, Method
from eraca_dash.surprise.milestones import milestones
from eraca_dash.surprise.novelty import novelty
from eraca_dash.surprise.scores import Scores
from eraca_dash.surprise.timeline import make_timeline
from eraca_dash.surprise.verdicts import VERDICTS


class Analysis:
    """A design's *place* is its position in `designs.frame`, and indexes every array here."""

    def __init__(self, designs: Designs, method: Method) -> None:
        if lacking := [name for name in method.given if name not in designs.titles]:
            raise EracaError(f"There are no numbers in {listed(lacking)} to take as given.")
        self.given_titles = [designs.titles[name] for name in method.given]
        titles = {name: title for name, title in designs.titles.items() if name not in method.given}
        self._all_designs, designs = designs, replace(designs, titles=titles)
        self.designs, self.method = designs, method
        self.timeline = make_timeline(designs.frame["time"], method.period)
        if not len(self.timeline.periods):
            raise EracaError(f"No {designs.noun} has a time, so there is no trend to project.")
        if not designs.attributes:
            besides = listed(["the time", *method.given])
            raise EracaError(f"There is no column of numbers to score, besides {besides}.")
        self._firsts: dict[str, Firsts] = {}
        self._scores: dict[str, Scores] = {}

    def scores(self, attribute: str) -> Scores:
        if attribute not in self._scores:
            given = [self.values(name) for name in self.method.given]
            trend = Expectation(self.timeline, self.values(attribute), self.method, given)
            self._scores[attribute] = Scores(trend)
        return self._scores[attribute]

    def values(self, attribute: str) -> Floats:
        values = self.designs.frame[attribute].to_numpy(float)
        return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values

    @cached_property
    def one_line(self) -> "Analysis":
        """The same designs under the paper's first strategy."""
        return Analysis(self._all_designs, replace(self.method, fit="all"))

    def names(self, places: Indices) -> list[str]:
        names = self.designs.frame["text"].iloc[places]
        return [name or f"Row {row}" for row, name in names.fillna("").items()]

    @cached_property
    def novelty(self) -> tuple[Floats, Indices]:
        """Each design's novelty, and the place of its nearest earlier design."""
        columns = [self.scores(name).trend.last.y for name in self.designs.attributes]
        return novelty(columns, self.timeline)

    def most_surprising(
        self, attributes: Sequence[str], eligible: Callable[[Scores], Mask] | None = None
    ) -> pd.DataFrame:
        """One row for each design, indexed by place: its attribute of largest |z|.

        A surprising attribute beats any other. With `eligible`, only those scores count, and a
        design that has none is left out.
        """
        size = len(self.timeline.codes)
        best, flagged = np.full(size, -np.inf), np.zeros(size, bool)
        chosen = np.full(size, 0 if len(attributes) == 1 else -1, np.intp)
        kept = np.full(size, eligible is None)
        for index, name in enumerate(attributes):
            scores = self.scores(name)
            reach = scores.trend.reach
            better = np.where(scores.surprising == flagged, reach > best, scores.surprising)
            if eligible:
                allowed = eligible(scores)
                better = allowed & (better | ~kept)
                kept |= allowed
            best[better], chosen[better] = np.nan_to_num(reach[better], nan=-np.inf), index
            flagged |= scores.surprising & better
        places = np.flatnonzero(kept)
        return self._frame(places, attributes, chosen[places]).set_axis(places)

    def table(self, attributes: Sequence[str] | None = None) -> pd.DataFrame:
        """One row for each design and attribute, in input order."""
        attributes = attributes or self.designs.attributes
        size = len(self.timeline.codes)
        places = np.repeat(np.arange(size), len(attributes))
        return self._frame(places, attributes, np.tile(np.arange(len(attributes)), size))

    @cached_property
    def by_design(self) -> pd.DataFrame:
        """One row for each design: its most surprising attribute, and its novelty."""
        return self.most_surprising(self.designs.attributes).assign(novelty=self.novelty[0])

    @cached_property
    def milestones(self) -> list[tuple[int, str]]:
        in_one_unit = filterfalse(self.designs.units_column, self.designs.attributes)
        return milestones({name: self.scores(name) for name in in_one_unit})

    def firsts(self, category: str) -> Firsts:
        if category not in self._firsts:
            values = self.designs.frame[category]
            self._firsts[category] = Firsts(self.timeline, values, self.method)
        return self._firsts[category]

    @cached_property
    def table_of_firsts(self) -> pd.DataFrame:
        """One row for each first of each category, indexed by place, in input order."""
        if not self.designs.categories:
            raise EracaError("There is no column of categories, so nothing is first of its kind.")
        tables = []
        for category in self.designs.categories:
            firsts = self.firsts(category)
            columns = self._identities(firsts.places) | {
                "attribute": category,
                "value": self.designs.frame[category].iloc[firsts.places].astype("str").array,
                "rarity": firsts.rarity,
                "followers": firsts.follower_counts,
                "equalled": self.timeline.times(firsts.followed),
            }
            tables.append(pd.DataFrame(columns, index=firsts.places))
        return pd.concat(tables).sort_index(kind="stable")

    def coverage(self) -> pd.DataFrame:
        """The paper's Table 1: how many designs have each attribute, and what became of them."""
        rows = []
        for name in self.designs.attributes:
            scores = self.scores(name)
            trend = scores.trend
            counts = (np.isfinite(trend.values), np.isfinite(trend.z), scores.surprising)
            rows.append((name, *(int(each.sum()) for each in counts), trend.form))
        return pd.DataFrame(rows, columns=["attribute", "designs", "scored", "surprising", "form"])

    def _identities(self, places: Indices) -> dict[str, Any]:
        frame = self.designs.frame
        time = frame["time"]
        if (
            time.dtype.kind == "f"
            and time.dropna().pipe(lambda t: (t % 1 == 0) & (t.abs() < 2**53)).all()
        ):
            time = time.astype("Int64" if time.hasnans else np.int64)
        return {
            "row": frame.index.to_numpy()[places],
            "label": frame["text"].array.take(places),
            "time": time.array.take(places),
        }

    def _frame(self, places: Indices, attributes: Sequence[str], which: Indices) -> pd.DataFrame:
        """A row for each place, about the attribute that `which` indexes, or none if it is -1."""
        scores = [self.scores(name) for name in attributes]
        cells, unscored = which * len(self.timeline.codes) + places, np.flatnonzero(which < 0)

        def column(of: Callable[[Scores], np.ndarray], missing: float = np.nan) -> np.ndarray:
            values = np.concatenate([of(each) for each in scores]).take(cells)
            values[unscored] = missing
            return values

        value, expected = column(lambda s: s.trend.values), column(lambda s: s.trend.expected)
        return pd.DataFrame(
            {
                **self._identities(places),
                "attribute": _words(attributes, which),
                "value": value,
                "form": _words(FORMS, column(_form_codes, -1)),
                "expected": expected,
                "surprise": value - expected,
                "z": column(lambda s: s.trend.z),
                "rarity": column(lambda s: s.rarity),
                "verdict": _words(VERDICTS, column(lambda s: s.verdicts.codes, -1)),
                "equalled": self.timeline.times(column(lambda s: s.equalled)),
            },
            copy=False,
        )


def _form_codes(scores: Scores) -> np.ndarray:
    forms = np.array([FORMS.index(trend.form) for trend in scores.trend.trends], np.int8)
    return forms[scores.trend.chosen]


def _words(words: Sequence[str], codes: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.array(list(words), "str").take(codes, allow_fill=True)
