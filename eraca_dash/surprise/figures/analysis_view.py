"""An analysis as one view sees it: the moment, the selection and the typed design."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.scores import Scores
from eraca_dash.surprise.state import SurpriseState
from eraca_dash.surprise.timeline import Indices
from eraca_dash.surprise.verdicts import TRENDSETTER

ATTRIBUTES_A_SHEET = 12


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
        periods, step = self.analysis.timeline.periods, self.state.step
        return float(periods[step - 1]) if self.can_scrub and 0 < step <= len(periods) else None

    @property
    def surprises(self) -> Indices:
        """The surprising designs of the moment, largest |z| first."""
        ranked = self.scores.ranked
        return (
            ranked
            if self.now is None
            else ranked[self.analysis.timeline.of_design[ranked] == self.now]
        )

    @cached_property
    def focus(self) -> int | None:
        """The selected design's place."""
        if not self.state.focus:
            return None
        found = np.flatnonzero(self.analysis.designs.frame["id"] == self.state.focus)
        return int(found[0]) if len(found) else None

    @property
    def followers(self) -> Indices:
        verdicts = self.scores.verdicts
        if self.focus is None or verdicts.codes[self.focus] != TRENDSETTER:
            return np.array([], np.intp)
        return verdicts.followers(self.focus)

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
        return max(timeline.period_at(min(time, 1e15)), float(timeline.periods[0]))

    @property
    def sheets(self) -> int:
        return -(-len(self.analysis.designs.attributes) // ATTRIBUTES_A_SHEET)

    @property
    def sheet(self) -> int:
        return min(max(self.state.sheet, 1), self.sheets)

    @property
    def attributes(self) -> list[str]:
        """The attributes that the plot shows."""
        if self.state.plot in ("projection", "strategies"):
            return [self.state.attribute]
        if self.state.plot == "novelty":
            return self.analysis.designs.attributes
        start = (self.sheet - 1) * ATTRIBUTES_A_SHEET
        return self.analysis.designs.attributes[start : start + ATTRIBUTES_A_SHEET]

    def ids(self, places: Indices) -> list[str]:
        frame = self.analysis.designs.frame
        return frame["id"].iloc[places].tolist() if "id" in frame else [""] * len(places)
