"""What a study offers to choose from, and what it opens on."""

from itertools import chain, permutations

from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.kinds.registry import plain_labels
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.study.columns import PairRanking
from eraca_dash.study.components import COMPONENTS
from eraca_dash.study.roles import TASK, natural_key
from eraca_dash.study.settings import OPENING_PAIR, OWN_MAKERS
from eraca_dash.study.study import Study
from eraca_dash.study.summary import metric_stats

CORNER_METRICS = 7
MOST_FILTER_VALUES = 500
NO_SPLIT = "-"  # one panel, in a study that opens with one for each task


def drawable_metrics(study: Study) -> list[str]:
    """The visible metrics; constant ones only when fewer than two others vary."""
    visible = study.visible_metrics or list(study.metrics)
    varying = [name for name in visible if not metric_stats(study, name).constant]
    return varying if len(varying) > 1 else list(dict.fromkeys(varying + visible))


def pair_ranking(study: Study) -> PairRanking:
    """The backdrop's pairs of metrics. The ranking from the import may count parameters too."""
    backdrop = study.backdrop
    if backdrop is None:
        return {"pairs": [], "constant": [], "repeats": {}, "rows": 0, "seed": 0}
    metrics = [name for name in backdrop.stats if name not in study.parameters]
    if len(metrics) == len(backdrop.stats):
        return backdrop.pair_ranking
    return study.remember(pair_ranking, lambda: rank_pairs(backdrop, metrics))


def default_pair(study: Study, x: str = "", y: str = "") -> tuple[str, str]:
    """The study's opening pair, first components or best-ranked pair that has any chosen axis."""
    if x and y:
        return x, y
    names = drawable_metrics(study)
    ranking = pair_ranking(study)["pairs"]
    ranked = [[pair["x"], pair["y"]] for pair in ranking]
    opening = study.setting(OPENING_PAIR)
    ranked.insert(0, opening or list(COMPONENTS[:2]))
    both_ways = (way for pair in ranked for way in (pair, pair[::-1]))
    for across, up in chain(both_ways, permutations(names, 2)):
        if across in names and up in names and x in ("", across) and y in ("", up):
            return across, up
    first = names[0] if names else ""
    return x or first, y or first


def facets(study: Study) -> list[str]:
    """The columns that artifacts can be coloured, filtered and split by."""

    def find() -> list[str]:
        artifacts = study.all_artifacts
        roles = [role for role in ("condition", "group") if artifacts[role].fillna("").ne("").any()]
        # The task comes early, since a picker lists only its first entries.
        return ["participant", *roles, *sorted(plain_labels(study), key=lambda name: name != TASK)]

    return study.remember(facets, find)


def colours(study: Study) -> list[str]:
    """What may colour the artifacts, the usual first. Makers of one artifact each say nothing."""
    names = facets(study)
    return names[1:] if study.setting(OWN_MAKERS) and "condition" in names else names


def usual_split(study: Study) -> str:
    """Where each task has a backdrop of its own, each has a panel."""
    has_several = TASK in facets(study) and len(facet_values(study, TASK)) > 1
    return TASK if has_several and any(backdrop_tasks(study)) else ""


def facet_values(study: Study, column: str) -> list[str]:
    """A column's values in their lasting order. "" stands for none."""
    if column == "participant":
        return list(study.participants)
    return study.remember(
        (facet_values, column),
        lambda: sorted(study.all_artifacts[column].fillna("").unique(), key=natural_key),
    )


def filters(study: Study) -> dict[str, tuple[str, str]]:
    """The column and value behind each entry that `ViewState.where` may hold."""
    return study.remember(
        filters,
        lambda: {
            f"{column}: {value or '(none)'}": (column, value)
            for column in facets(study)[1:]
            if study.all_artifacts[column].nunique() <= MOST_FILTER_VALUES
            for value in facet_values(study, column)
        },
    )


def clocks(study: Study) -> list[str]:
    timed = study.remember(clocks, lambda: bool(study.artifacts["time"].notna().any()))
    return ["order", "time"] if timed else ["order"]


def ids(study: Study) -> frozenset[str]:
    return study.remember(ids, lambda: frozenset(study.all_artifacts["id"].tolist()))
