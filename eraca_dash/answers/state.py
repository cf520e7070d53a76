"""What the Answers tab remembers, and the tests that such a view shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Self, cast

from eraca_dash.answers.analysis import MeasuresTable, Relation, relations
from eraca_dash.answers.measures import measure_titles
from eraca_dash.findings import Findings, FindingsState, findings_key, measures_table
from eraca_dash.plotting.canvas import Cached
from eraca_dash.plotting.view import Missing
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names

FAMILIES = {"pair": "This pair", "answers": "All answers", "measures": "All measures"}


@dataclass(frozen=True)
class AnswersState(FindingsState):
    answer: Annotated[str, Names.WORDS] = ""
    measure: Annotated[str, Names.WORDS] = ""
    family: str = "pair"  # what is tested beside the plotted pair

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        state, notices = super().resolve(study)
        chosen = {}
        for field, known in (("answer", study.questions), ("measure", [*measure_titles(study)])):
            if (wanted := getattr(self, field)) not in ("", *known):
                notices.append(Missing(f"{field} “{wanted}”"))
            chosen[field] = wanted if wanted in known else next(iter(known), "")
        family = self.family if self.family in FAMILIES else "pair"
        answer, measure = chosen.values()
        return replace(state, answer=answer, measure=measure, family=family), notices


def table_from(findings: Callable[[], Findings]) -> MeasuresTable:
    return cache(lambda: measures_table(findings()))


def tests_of(
    study: Study, state: AnswersState, table: MeasuresTable, cached: Cached
) -> list[Relation]:
    answers = study.questions if state.family == "answers" else [state.answer]
    measures = [*measure_titles(study)] if state.family == "measures" else [state.measure]
    key = repr(("answers", findings_key(study, state), answers, measures))
    return cast(list[Relation], cached(key, lambda: relations(study, answers, measures, table)))
