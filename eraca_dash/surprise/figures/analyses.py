"""The analysis that a view of a study stands for."""

from eraca_dash.errors import EracaError
from eraca_dash.study.study import Study, remembered
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.method import Method
from eraca_dash.surprise.state import SurpriseState, narrowed, stored_designs, zeros_unknown

_REMEMBERED_ANALYSES = 4


def analysis_of(study: Study, state: SurpriseState) -> Analysis:
    """The last few analyses are kept, so that scrubbing and selecting compute nothing again."""

    narrowing = SurpriseState(
        where=state.where,
        person=state.person,
        makers=state.makers,
        excluded=state.excluded,
        no_zeros=state.no_zeros,
        zeros=state.zeros,
        fold=state.fold,
    )
    return _analyse(study, narrowing, state.method)


@remembered(_REMEMBERED_ANALYSES)
def _analyse(study: Study, state: SurpriseState, method: Method) -> Analysis:
    if stored_designs(study).frame.empty:
        raise EracaError("There are no artifacts to score yet. Add some with “eraca add”.")
    designs = narrowed(study, state)
    if designs.frame.empty:
        raise EracaError(f"No {designs.noun} is left. Clear a filter, or put back an excluded one.")
    designs = designs.without_zeros(zeros_unknown(study, state))
    return Analysis(designs.folded(state.fold, method.period) if state.fold else designs, method)
