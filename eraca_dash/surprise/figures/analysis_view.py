"""An analysis as one view sees it: the moment, the selection and the typed design."""

from dataclasses import dataclass
from functools import cached_property
from math import log10
from zlib import crc32

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.method import SURPRISING
from eraca_dash.surprise.scores import Scores
from eraca_dash.surprise.state import SurpriseState

ATTRIBUTES_A_SHEET = 12
_GOLDEN = 0.6180339887


@dataclass(frozen=True)
class AnalysisView:
    analysis: Analysis
    state: SurpriseState

    @property
    def scores(self) -> Scores:
        return self.analysis.scores(self.state.attribute)

    @property
    def one_line(self) -> Scores:
        return self.analysis.one_line.scores(self.state.attribute)

    @property
    def title(self) -> str:
        return self.analysis.designs.titles[self.state.attribute]

    @property
    def nouns(self) -> str:
        return f"{self.analysis.designs.noun}s"

    @property
    def can_scrub(self) -> bool:
        return self.state.plot == "projection" and self.state.fit != "all"

    @property
    def now(self) -> float | None:
        """The period that the scrubber stands on, or None for all of history."""
        timeline, when = self.analysis.timeline, self.state.when
        periods = timeline.periods
        if not self.can_scrub or when is None or when > periods[-1]:
            return None
        when = max(when, int(periods[0]))
        # Steps can lie very far apart, and the gaps between them mean nothing.
        return float(periods[periods <= when][-1] if timeline.unit == "step" else when)

    @property
    def axes(self) -> str:
        """Names what the plot's axes measure; "" where it has no one pair to zoom."""
        state = self.state
        measures = {
            "projection": (state.attribute, state.given[:1] or self.analysis.timeline.unit),
            "strategies": (state.attribute,),
            "novelty": (),
        }.get(state.plot)
        return "" if measures is None else f"{crc32(repr((state.plot, measures)).encode()):x}"

    @property
    def zoom(self) -> tuple[float, ...]:
        return self.state.box if self.axes and self.state.box_on in ("", self.axes) else ()

    def ranges(
        self, across: list[float], up: list[float], log: bool = False
    ) -> tuple[list[float], list[float]]:
        """These ranges, on the axes' scales, unless the view is zoomed."""
        if not self.zoom or (log and self.zoom[3] <= 0):
            return across, up
        left, right, bottom, top = self.zoom
        if log:
            bottom, top = log10(bottom) if bottom > 0 else min(up[0], log10(top) - 1), log10(top)
        return [left, right], [bottom, top]

    def spots(self, attribute: str) -> tuple[Floats, Floats]:
        """Where the plot draws each design."""
        analysis, plot = self.analysis, self.state.plot
        if plot == "novelty":
            return analysis.novelty[0], analysis.by_design["z"].abs().to_numpy()
        trend = analysis.scores(attribute).trend
        if plot == "strategies":
            return self.one_line.trend.z, trend.z
        up = np.where(trend.last.usable, trend.values, np.nan)  # the axis has the last form
        if plot == "projection" and self.state.given:
            return analysis.values(self.state.given[0]), up
        # Designs of one period stand a little apart, so that each can be seen and picked.
        rows = analysis.designs.frame.index.to_numpy()
        codes = analysis.timeline.codes + 1
        crowd = np.bincount(codes, trend.usable)[codes]
        spread = 0.5 * np.clip((crowd - 1) / 20, 0, 1) * (rows * _GOLDEN % 1 - 0.5)
        return analysis.timeline.of_design + spread, up

    def in_zoom(self) -> Mask:
        (left, right, bottom, top), (x, y) = self.zoom, self.spots(self.state.attribute)
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)

    @property
    def surprises(self) -> Indices:
        """The surprising designs of the moment, largest |z| first."""
        ranked = self.scores.ranked
        if self.now is None:
            return ranked
        return ranked[self.analysis.timeline.of_design[ranked] == self.now]

    @cached_property
    def focus(self) -> int | None:
        """The selected design's place."""
        if not self.state.focus:
            return None
        found = np.flatnonzero(self.analysis.designs.frame["id"] == self.state.focus)
        return int(found[0]) if len(found) else None

    @cached_property
    def followers(self) -> Indices:
        if self.state.plot == "firsts":
            kinds = self.firsts_of_focus["attribute"].head(1)
            if len(kinds):
                return self.analysis.firsts(kinds.item()).followers(self.focus or 0)
        elif self.focus is not None and self.scores.verdicts.codes[self.focus] >= 0:
            return self.scores.verdicts.followers(self.focus)
        return np.array([], np.intp)

    @cached_property
    def firsts(self) -> pd.DataFrame:
        """The chosen category's firsts, by place: the surprising first, by their followers."""
        table = self.analysis.table_of_firsts
        if self.state.category:
            table = table[table["attribute"] == self.state.category]
        rarity, periods = table["rarity"], self.analysis.timeline.codes[table.index]
        # Designs that share a first come last, so that they do not crowd out other firsts.
        shares = table.assign(period=periods).duplicated(["attribute", "value", "period"])
        order = np.lexsort([-table["followers"], rarity >= SURPRISING, rarity.isna(), shares])
        return table.iloc[order]

    @property
    def firsts_of_focus(self) -> pd.DataFrame:
        return self.firsts[self.firsts.index == self.focus]

    @cached_property
    def flagged_by(self) -> Indices:
        """Which fits find each design surprising: 0 none, 1 this one, 2 the one line, 3 both."""
        return self.scores.surprising + 2 * self.one_line.surprising

    @property
    def draft_period(self) -> float:
        """When the typed design appears: by default just after the data, and never before them."""
        timeline, time = self.analysis.timeline, self.state.draft_time
        if time is None:
            return float(timeline.periods[-1] + 1)
        return max(timeline.period_of_year(min(time, 1e15)), float(timeline.periods[0]))

    @property
    def sheets(self) -> int:
        return -(-len(self.analysis.designs.attributes) // ATTRIBUTES_A_SHEET)

    @property
    def sheet(self) -> int:
        return min(max(self.state.sheet, 1), self.sheets)

    @property
    def attributes(self) -> list[str]:
        """The attributes that the plot shows."""
        if self.state.plot in ("projection", "strategies", "firsts"):
            return [self.state.attribute]
        if self.state.plot == "novelty":
            return self.analysis.designs.attributes
        start = (self.sheet - 1) * ATTRIBUTES_A_SHEET
        return self.analysis.designs.attributes[start : start + ATTRIBUTES_A_SHEET]

    def ids(self, places: Indices) -> list[str]:
        frame = self.analysis.designs.frame
        return frame["id"].iloc[places].tolist() if "id" in frame else [""] * len(places)
