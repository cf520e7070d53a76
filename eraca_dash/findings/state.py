"""What the Findings and Compare tabs remember, and the findings that such a view shows."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import orjson

from eraca_dash import __version__
from eraca_dash.findings.analysis import findings_json
from eraca_dash.findings.conditions import MOST_CONDITIONS
from eraca_dash.findings.groups import ordered_groups, parameter_values
from eraca_dash.findings.inference import Result
from eraca_dash.findings.plan import choose_metrics
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.view import Missing, ViewState
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names

MODES = {
    "side": "Side by side",
    "single": "One at a time",
    "contours": "Contours",
    "difference": "Difference",
}


@dataclass(frozen=True)
class FindingsState(ViewState):
    analysed: Annotated[
        tuple[str, ...], Names.METRICS
    ] = ()  # metrics; none means the plan's, or all
    against: Annotated[str, Names.GROUPS] = ""  # the group for artifacts that have none
    card: str = ""  # the plot to export; none means one for each question

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        state, notices = super().resolve(study)
        groups = study.backdrop.groups if study.backdrop else {}
        lacking = [name for name in self.analysed if name not in study.metrics]
        lacking += [self.against] * (self.against not in ("", *groups))
        notices += [Missing(f"“{name}”", "the findings are without it") for name in lacking[:5]]
        analysed = tuple(name for name in study.metrics if name in self.analysed)
        return replace(
            state, analysed=analysed, against=self.against * (self.against in groups)
        ), notices


@dataclass(frozen=True)
class CompareState(FindingsState):
    subject: str = ""  # "groups" or "conditions"
    mode: str = ""
    a: Annotated[str, Names.GROUPS] = ""
    b: Annotated[str, Names.GROUPS] = ""

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        state, notices = super().resolve(study)
        groups = ordered_groups(study.backdrop) if study.backdrop else []
        notices += [
            Missing(f"group “{name}”", outcome="")
            for name in (self.a, self.b)
            if name not in ("", *groups)
        ]
        a = self.a if self.a in groups else next(iter(groups), "")
        b = self.b if self.b in groups else next((name for name in groups if name != a), a)
        offered = subjects(study)
        return replace(
            state,
            subject=self.subject if self.subject in offered else next(iter(offered), ""),
            mode=self.mode
            if self.mode in MODES
            else "single"
            if parameter_values(groups)
            else "side",
            a=a,
            b=b,
        ), notices


def subjects(study: Study) -> list[str]:
    """What there is to compare."""
    if study.backdrop is None:
        return []
    conditions = len(set(study.artifacts["condition"].unique()) - {""})
    return ["groups"] * (len(study.backdrop.groups) > 1) + ["conditions"] * (
        1 < conditions <= MOST_CONDITIONS
    )


def analysed_metrics(study: Study, state: FindingsState) -> list[str]:
    return choose_metrics(study, state.analysed or None)


def findings_key(study: Study, state: FindingsState) -> str:
    return repr(
        ("findings", __version__, study.revision, analysed_metrics(study, state), state.against)
    )


def compute_findings(study: Study, state: FindingsState, progress: Progress = quiet) -> Result:
    metrics = analysed_metrics(study, state)
    return dict(
        orjson.loads(
            findings_json(study, metrics, against=state.against or None, progress=progress)
        )
    )


def findings_of(study: Study, state: FindingsState, canvas: Canvas) -> Result:
    return dict(canvas.cached(findings_key(study, state), lambda: compute_findings(study, state)))
