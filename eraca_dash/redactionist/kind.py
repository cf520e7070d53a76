"""An artifact that is an erasure poem."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import Kind, Likeness, Row

if TYPE_CHECKING:
    import pandas as pd

    from eraca_dash.study.study import Study


class Erasure(Kind):
    name = "erasure"
    labels = ("words",)
    can_measure = True

    def main_metrics(self) -> dict[str, bool]:
        from eraca_dash.redactionist.definitions import METRICS, PAPER_METRICS

        return {metric.name: metric in PAPER_METRICS for metric in METRICS}

    def render(self, study: Study, row: Row) -> Markup:
        from eraca_dash.redactionist.drawing import poem

        return poem(study, row.get("words"))

    def likeness(self, study: Study, row: Row, aspect: float) -> Likeness:
        from eraca_dash.redactionist.drawing import lines_of

        return Likeness(" / ".join(lines_of(study, row.get("words"))))

    def panel(self, study: Study, artifacts: pd.DataFrame, pick: str) -> Markup:
        from eraca_dash.redactionist.drawing import word_map

        return word_map(study, artifacts, pick)

    def picked(self, study: Study, artifacts: pd.DataFrame, pick: str) -> list[bool]:
        from eraca_dash.redactionist.drawing import holding

        return holding(artifacts, pick)

    def measure(self, study: Study, artifacts: pd.DataFrame) -> pd.DataFrame:
        from eraca_dash.redactionist.api import score_artifacts

        return score_artifacts(study, artifacts)

    def why_backdrop_must_stay(self, study: Study) -> str:
        return (
            f"The poems of {study.name} are scored against its own backdrop. "
            "Give it a new one with `eraca erasure --replace`."
        )


KIND = Erasure()
