"""What `eraca parameters` reports."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from eraca_dash import exporting
from eraca_dash.backdrop.selection import Selection
from eraca_dash.compare.parameters import words
from eraca_dash.compare.parameters.aims import Aimed, aim
from eraca_dash.compare.parameters.effects import Effect, are_independent, effects_in
from eraca_dash.compare.parameters.sample import POOLED, swept
from eraca_dash.compare.parameters.state import SELECTION, ParametersState
from eraca_dash.errors import EracaError
from eraca_dash.study.body import Range
from eraca_dash.study.study import Study, StudyLike, open_study

log = logging.getLogger(__name__)


class Report(Aimed):
    """`group` and `task` are None where the rows are of all, or the backdrop has none."""

    effects: list[Effect]
    independent: bool
    group: str | None
    task: str | None
    rows: int
    basis: str


def analyze_parameters(
    study: StudyLike,
    *,
    view: str = "",
    where: Mapping[str, Range] | None = None,
    group: str = "",
    task: str = "",
) -> Report:
    """Which parameter moves which metric, and which settings land in a region.

    >>> analyze_parameters("sweep", where={"leniency": (0.2, 0.6)})["settings"][0]

    The region is `where`, or else the selection in a `view` (a link or a saved name), or else
    that of the artifacts. A `group` or `task` of "*" pools them all.
    """
    study = open_study(study)
    return report(study, chosen_state(study, view, where, group, task))


def chosen_state(
    study: Study, view: str, where: Mapping[str, Range] | None, group: str, task: str
) -> ParametersState:
    if not swept(study):
        raise EracaError(
            f"The backdrop of {study.name} has no parameters. Name them with "
            "`eraca mark STUDY --parameters A,B`."
        )
    state = ParametersState()
    if view:
        found = exporting.find_view(study, view)
        state = ParametersState.parse(found.state.fragment())
        for notice in found.notices:
            log.warning("%s", notice)
    if where:
        ranges = {study.metric(name).name: (float(a), float(b)) for name, (a, b) in where.items()}
        state = replace(state, lasso=Selection.within(ranges).texts(), aim=SELECTION)
    state = replace(state, of_group=group or state.of_group, of_task=task or state.of_task)
    state, missing = state.resolve(study) if view else state.resolve_own(study)
    if missing:
        raise EracaError(missing[0].cause)
    return state


def report(study: Study, state: ParametersState) -> Report:
    sample = state.sample(study)
    return Report(
        effects=effects_in(study, sample),
        independent=are_independent(study, sample),
        **aim(study, state),
        group=None if sample.group == POOLED else sample.group,
        task=None if sample.task == POOLED else sample.task,
        rows=len(sample.rows),
        basis=words.basis(study, sample),
    )
