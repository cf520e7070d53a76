"""Links that open Explore on the evidence for an answer."""

from collections import Counter
from collections.abc import Sequence

from eraca_dash.findings.results import ArtifactRow, Findings
from eraca_dash.phrases import counted
from eraca_dash.plotting.view import ViewState

_MOST_SELECTED = 2000  # ids that one link holds


class Links:
    def __init__(self, state: ViewState, findings: Findings) -> None:
        self._study, self._pair = state.study, findings["pair"] or [state.x, state.y]
        self.everything = {"Show the artifacts": self.view().link()}

    def view(
        self, page: str = "pair", first: Sequence[str] = (), ids: Sequence[str] = ()
    ) -> ViewState:
        """`first` are the metrics to show, if not the coverage pair."""
        distinct = dict.fromkeys([*first, *self._pair])
        x, y, *_ = *distinct, self._pair[1]  # a study with one metric has it on both axes
        return ViewState(self._study, page, x, y, selected=tuple(ids[:_MOST_SELECTED]))

    def selecting(
        self,
        label: str,
        artifacts: list[ArtifactRow],
        page: str = "pair",
        first: Sequence[str] = (),
    ) -> dict[str, str]:
        """A link that selects the artifacts, if there are any. `label` has {} for their number."""
        shown = f"{_MOST_SELECTED:,} of the" if len(artifacts) > _MOST_SELECTED else "the"
        text = label.format(f"{shown} {counted(len(artifacts), 'artifact')}")
        ids = [each["id"] for each in artifacts]
        return {text: self.view(page, first, ids).link()} if ids else {}


def commonest(metrics: list[str]) -> list[str]:
    return [name for name, _ in Counter(metrics).most_common(2)]
