"""What the Compare tab remembers."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from eraca_dash.backdrop.group_order import ordered_groups, parameter_values
from eraca_dash.findings import FindingsState, has_findings
from eraca_dash.inference import MOST_CONDITIONS
from eraca_dash.plotting.view import Missing
from eraca_dash.study.corpus import has_corpus
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names

MODES = {
    "side": "Side by side",
    "single": "One at a time",
    "contours": "Contours",
    "difference": "Difference",
    "matrix": "Every pair",
}


@dataclass(frozen=True)
class CompareState(FindingsState):
    subject: str = ""  # "corpus", "groups" or "conditions"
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
        # An address that says how to show the groups is about them.
        asked = self.subject or ("groups" if self.mode or self.a or self.b else "")
        return replace(
            state,
            subject=asked if asked in offered else next(iter(offered), ""),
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
    if not has_findings(study):
        return []
    conditions = len(set(study.artifacts["condition"].unique()) - {""})
    offered = {
        "corpus": has_corpus(study),
        "groups": study.backdrop is not None and len(study.backdrop.groups) > 1,
        "conditions": 1 < conditions <= MOST_CONDITIONS,
    }
    return [subject for subject, present in offered.items() if present]
