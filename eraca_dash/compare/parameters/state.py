"""What the Parameters tab remembers."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from eraca_dash.compare.parameters.effects import Effect, effects_in
from eraca_dash.compare.parameters.sample import POOLED, Sample, first_swept, sample_of, swept
from eraca_dash.plotting import choices
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.plotting.view import Missing, ViewState
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names

SELECTION, ARTIFACTS = "selection", "artifacts"


@dataclass(frozen=True)
class ParametersState(ViewState):
    """With no `parameter` or `outcome`, the curve is that of the largest share."""

    parameter: str = ""
    outcome: Annotated[str, Names.METRICS] = ""
    split_by: str = ""  # a second parameter
    of_group: Annotated[str, Names.GROUPS] = ""
    of_task: Annotated[str, Names.WORDS] = ""  # empty for one that suits the group and the view
    near_on: Annotated[tuple[str, ...], Names.METRICS] = ()  # of the artifacts' region
    aim: str = SELECTION  # or, as with no selection, `ARTIFACTS`

    def resolve(self, study: Study) -> tuple[Self, list[Missing]]:
        state, notices = super().resolve(study)
        state, own = state.resolve_own(study)
        return state, notices + own

    def resolve_own(self, study: Study) -> tuple[Self, list[Missing]]:
        """This tab's fields alone. The others need the artifacts and a ranking of the pairs."""
        notices: list[Missing] = []
        if not (study.backdrop and (parameters := swept(study))):
            return self, notices
        groups, tasks = study.backdrop.groups, backdrop_tasks(study)

        def known(noun: str, name: str, present: object) -> str:
            if name and not present:
                notices.append(Missing(f"{noun} “{name}”"))
            return name if present else ""

        group = known("group", self.of_group, self.of_group in (POOLED, *groups))
        group = (
            group
            or next(iter(self.groups), "")
            or first_swept(sample_of(study, POOLED, POOLED), "group")
        )
        return replace(
            self,
            parameter=known("parameter", self.parameter, self.parameter in parameters),
            outcome=known("metric", self.outcome, self.outcome in study.visible_metrics),
            split_by=known("parameter", self.split_by, self.split_by in parameters),
            near_on=tuple(
                name for name in self.near_on if known("metric", name, name in study.metrics)
            ),
            of_group=group,
            of_task=known("task", self.of_task, self.of_task in (POOLED, *tasks)),
            aim=SELECTION if self.lasso and self.aim != ARTIFACTS else ARTIFACTS,
        ), notices

    def sample(self, study: Study) -> Sample:
        filters, group = (choices.filters(study)[entry] for entry in self.where), self.of_group
        shown = (it for column, it in filters if column == TASK and it in backdrop_tasks(study))
        task = self.of_task or next(shown, "") or first_swept(sample_of(study, group, POOLED), TASK)
        return sample_of(study, group, task)

    def effect(self, study: Study) -> Effect | None:
        """The one whose curve shows. Another group may lack the one that was asked for."""

        repeats = choices.pair_ranking(study)["repeats"]

        def fit(effect: Effect) -> tuple[bool, bool, bool, float]:
            asked = effect["parameter"] == self.parameter, effect["metric"] == self.outcome
            return *asked, effect["metric"] not in repeats, effect["share"] or 0

        return max(effects_in(study, self.sample(study)), key=fit, default=None)
