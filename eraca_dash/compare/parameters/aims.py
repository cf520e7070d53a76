"""Which settings make this? "This" is a selection, or the region that the artifacts occupy."""

from typing import TypedDict

import numpy as np

from eraca_dash.arrays import Floats, Mask
from eraca_dash.backdrop.sampling import standardised, thinned, varying
from eraca_dash.backdrop.selection import Selection
from eraca_dash.compare.parameters.sample import POOLED, Sample
from eraca_dash.compare.parameters.settings import Setting, rank_settings
from eraca_dash.compare.parameters.state import SELECTION, ParametersState
from eraca_dash.findings import whole_scale
from eraca_dash.phrases import counted, listing
from eraca_dash.plotting import shown
from eraca_dash.plotting.selected import describe
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study

USUAL_METRICS = 7
_MOST_ARTIFACTS = 1_000
_FEWEST_ARTIFACTS = 3
_HELD = 0.9  # of the artifacts, by the region of the others
_NEARLY_ALL = 0.9  # of the rows


class Aimed(TypedDict):
    """`inside` is the share of all rows that land in the region."""

    region: str
    inside: float | None
    settings: list[Setting]
    why_none: str


class _NoRegion(Exception):
    """Says why."""


def aim(study: Study, state: ParametersState) -> Aimed:
    sample = state.sample(study)
    try:
        region, inside = (_selected if state.aim == SELECTION else _occupied)(study, state, sample)
    except _NoRegion as reason:
        return Aimed(region="", inside=None, settings=[], why_none=str(reason))
    is_too_wide = inside.sum() >= _NEARLY_ALL * len(inside)
    settings = [] if is_too_wide else rank_settings(sample.parameters, inside)
    if settings:
        why_none = ""
    elif not sample.parameters:
        why_none = "No parameter varies in these rows."
    elif inside.all():
        why_none = "Every setting lands there."
    elif is_too_wide:
        why_none = (
            f"{inside.mean():.0%} of the rows land there, so the region is too wide to tell "
            "settings apart. Select a smaller one on Pair or Corner."
        )
    elif not inside.any():
        fewer = "Select more" if state.aim == SELECTION else "Try fewer metrics"
        why_none = f"None of the {counted(len(inside), 'row')} lands there. {fewer}."
    else:
        why_none = "These rows show no setting that lands there more often than the rest."
    share = float(inside.mean()) if len(inside) else None
    return Aimed(region=region, inside=share, settings=settings, why_none=why_none)


def region_metrics(study: Study) -> list[str]:
    """Those that both the backdrop and the artifacts have."""
    assert study.backdrop is not None
    names = varying(study.backdrop, study.visible_metrics)
    return [name for name in names if study.artifacts[name].notna().any()]


def _selected(study: Study, state: ParametersState, sample: Sample) -> tuple[str, Mask]:
    selection, backdrop = Selection.parse(state.lasso), sample.backdrop
    if lacking := [name for name in selection.metrics if name not in backdrop.stats]:
        raise _NoRegion(f"The backdrop has no {_titles(study, lacking)}. Select on other metrics.")
    inside = selection.holds(lambda name: backdrop.column(name)[sample.rows])
    return f"The selection: {'; '.join(describe(study, selection))}.", inside


def _occupied(study: Study, state: ParametersState, sample: Sample) -> tuple[str, Mask]:
    offered, backdrop = region_metrics(study), sample.backdrop
    if not offered:
        raise _NoRegion("Select a region on the Pair or Corner tab, then come back.")
    names = [name for name in state.near_on if name in offered] or offered[:USUAL_METRICS]
    chosen = shown.chosen(study, state)
    if sample.group != POOLED:  # A corpus was made under no group, so it stands beside each.
        groups = study.artifacts["group"]
        chosen &= ((groups == sample.group) | ~groups.isin(list(backdrop.groups))).to_numpy()
    if sample.task != POOLED and study.has_tasks:
        chosen &= (study.artifacts[TASK] == sample.task).to_numpy()
    mean, scale = whole_scale(backdrop, names)
    made = standardised(study.artifacts[names].to_numpy()[chosen], mean, scale)
    made = made[~np.isnan(made).any(axis=1)]
    spots = thinned(np.unique(made, axis=0), _MOST_ARTIFACTS)
    if len(spots) < _FEWEST_ARTIFACTS:
        raise _NoRegion(
            f"A region needs {_FEWEST_ARTIFACTS} artifacts that differ, with a value for each "
            "metric. Select one on the Pair or Corner tab instead."
        )
    rows = np.column_stack([backdrop.column(name)[sample.rows] for name in names])
    region = f"The region of {counted(len(made), 'artifact')}, on {_titles(study, names)}."
    return region, _near(standardised(rows, mean, scale), spots)


def _near(rows: Floats, spots: Floats) -> Mask:
    """The rows that are as near to a spot as nine spots in ten are to another."""
    from scipy.spatial import KDTree

    tree, near = KDTree(spots), ~np.isnan(rows.sum(axis=1))
    reach = np.quantile(tree.query(spots, k=[2])[0], _HELD) * (1 + 1e-9)
    near[near] = tree.query(rows[near], distance_upper_bound=reach)[0] <= reach
    return near


def _titles(study: Study, names: list[str]) -> str:
    return listing([study.metrics[name].title for name in names])
