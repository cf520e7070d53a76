"""What the Findings tab remembers, and the findings that such a view shows."""

from dataclasses import dataclass, replace
from typing import Annotated, Self, cast

import orjson

from eraca_dash import __version__
from eraca_dash.findings.analysis import findings_json
from eraca_dash.findings.plan import choose_metrics
from eraca_dash.findings.results import Findings
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.view import Missing, ViewState
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names


@dataclass(frozen=True)
class FindingsState(ViewState):
    analysed: Annotated[tuple[str, ...], Names.METRICS] = ()  # none means the plan's, or all
    against: Annotated[str, Names.GROUPS] = ""  # the group for artifacts that have none
    card: str = ""  # the plot to export; none means one for each question

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        state, notices = super().resolve(study)
        groups = study.backdrop.groups if study.backdrop else {}
        metrics = [name for name in study.metrics if name not in study.parameters]
        lacking = [name for name in self.analysed if name not in metrics]
        if self.against not in ("", *groups):
            lacking.append(self.against)
        notices += [Missing(f"“{name}”", "the findings are without it") for name in lacking[:5]]
        analysed = tuple(name for name in metrics if name in self.analysed)
        against = self.against if self.against in groups else ""
        return replace(state, analysed=analysed, against=against), notices


def analysed_metrics(study: Study, state: FindingsState) -> list[str]:
    return choose_metrics(study, state.analysed or None)


def findings_key(study: Study, state: FindingsState) -> str:
    return repr(
        ("findings", __version__, study.revision, analysed_metrics(study, state), state.against)
    )


def compute_findings(study: Study, state: FindingsState, progress: Progress = quiet) -> Findings:
    metrics = analysed_metrics(study, state)
    kept = findings_json(study, metrics, against=state.against or None, progress=progress)
    return cast(Findings, orjson.loads(kept))


def findings_of(study: Study, state: FindingsState, canvas: Canvas) -> Findings:
    key = findings_key(study, state)
    return cast(Findings, canvas.cached(key, lambda: compute_findings(study, state)))
