"""What a study offers to choose from, and what it opens on."""

from collections.abc import Container
from itertools import chain, permutations
from string import digits

from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.kinds.registry import plain_labels
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.study.columns import PairRanking
from eraca_dash.study.components import COMPONENTS
from eraca_dash.study.roles import TASK, natural_key
from eraca_dash.study.settings import OPENING_PAIR, OWN_MAKERS
from eraca_dash.study.study import Study, remembered
from eraca_dash.study.summary import metric_stats

MOST_FILTER_VALUES = 500
MOST_COLOURS = 12
ONE_COLOUR = "-"
NO_SPLIT = "-"  # one panel, in a study that opens with one for each task
BY_COUNT, BY_ARTIFACTS = "(count)", "(artifacts)"  # what colours hexagons, other than a column
STATISTICS = {"mean": "Mean", "max": "Highest", "min": "Lowest"}
_OBJECTIVES = ("objective", "fitness")


def drawable_metrics(study: Study) -> list[str]:
    """The visible metrics; constant ones only when fewer than two others vary.

    For an archive, whose objective is the colour, they are its measures.
    """
    visible = study.visible_metrics or list(study.metrics)
    if (objective := usual_shading(study)) != BY_COUNT:
        visible = _measures([name for name in visible if name != objective]) or visible
    varying = [name for name in visible if not metric_stats(study, name).constant]
    return varying if len(varying) > 1 else list(dict.fromkeys(varying + visible))


def _measures(names: list[str]) -> list[str]:
    """An archive numbers its few measures, as in `measures_0`, and its solutions' many parts."""
    numbered: dict[str, list[str]] = {}
    for name in names:
        if name[-1:].isdigit():
            numbered.setdefault(name.rstrip(digits), []).append(name)
    families = [family for family in numbered.values() if len(family) > 1]
    return min(families, key=len) if len(families) > 1 else names


@remembered()
def pair_ranking(study: Study) -> PairRanking:
    """The backdrop's pairs of metrics. The ranking from the import may count parameters too."""
    backdrop = study.backdrop
    if backdrop is None:
        return {"pairs": [], "constant": [], "repeats": {}, "rows": 0, "seed": 0}
    metrics = [name for name in backdrop.stats if name not in study.parameters]
    if len(metrics) == len(backdrop.stats):
        return backdrop.pair_ranking
    return rank_pairs(backdrop, metrics)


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


@remembered()
def facets(study: Study) -> list[str]:
    """The columns that artifacts can be coloured, filtered and split by."""
    artifacts = study.all_artifacts
    roles = [role for role in ("condition", "group") if artifacts[role].fillna("").ne("").any()]
    # The task comes early, since a picker lists only its first entries.
    return ["participant", *roles, *sorted(plain_labels(study), key=lambda name: name != TASK)]


def colours(study: Study) -> list[str]:
    """What may colour the artifacts. Makers of one artifact each say nothing."""
    names = facets(study)
    return [
        *(names[1:] if study.setting(OWN_MAKERS) and "condition" in names else names),
        ONE_COLOUR,
    ]


def is_crowd(study: Study) -> bool:
    """Whether it has more people than colours and shapes can tell apart."""
    return len(study.participants) > MOST_COLOURS


def usual_colour(study: Study) -> str:
    if not is_crowd(study):
        return colours(study)[0]
    return "condition" if has_few_conditions(study) else ONE_COLOUR


def has_few_conditions(study: Study) -> bool:
    return 1 < len(facet_values(study, "condition")) <= MOST_COLOURS


def picks_people(study: Study) -> bool:
    """Whether the page offers to pick one person out."""
    return is_crowd(study) and study.subject.has_makers and not study.setting(OWN_MAKERS)


def usual_split(study: Study) -> str:
    """Where each task has a backdrop of its own, each has a panel."""
    has_several = TASK in facets(study) and len(facet_values(study, TASK)) > 1
    return TASK if has_several and any(backdrop_tasks(study)) else ""


def shadings(study: Study, columns: Container[str]) -> list[str]:
    """What may colour the hexagons, given the columns that may be shown."""
    in_backdrop = study.backdrop.stats if study.backdrop else ()
    return [BY_COUNT, BY_ARTIFACTS, *(name for name in in_backdrop if name in columns)]


def usual_shading(study: Study) -> str:
    """Colour is for the artifacts. Without any, an archive opens on its objective."""
    if study.backdrop is None or len(study.all_artifacts):
        return BY_COUNT
    columns = shadings(study, study.visible_metrics)
    return next(filter(is_objective, columns), BY_COUNT)


def is_objective(name: str) -> bool:
    return name.lower() in _OBJECTIVES


@remembered()
def facet_values(study: Study, column: str) -> list[str]:
    """A column's values in their lasting order. "" stands for none."""
    if column == "participant":
        return list(study.participants)
    return sorted(study.all_artifacts[column].fillna("").unique(), key=natural_key)


def filter_entry(column: str, value: str) -> str:
    return f"{column}: {value or '(none)'}"


@remembered()
def filters(study: Study) -> dict[str, tuple[str, str]]:
    """The column and value behind each entry that `ViewState.where` may hold."""
    return {
        filter_entry(column, value): (column, value)
        for column in facets(study)[1:]
        if column == TASK or study.all_artifacts[column].nunique() <= MOST_FILTER_VALUES
        for value in facet_values(study, column)
    }


def generated_tasks(study: Study) -> dict[str, str]:
    """The backdrop's tasks, by their entries as filters."""
    tasks = sorted(filter(None, backdrop_tasks(study)), key=natural_key)
    return {filter_entry(TASK, task): task for task in tasks}


@remembered()
def clocks(study: Study) -> list[str]:
    return ["order", "time"] if study.artifacts["time"].notna().any() else ["order"]


@remembered()
def ids(study: Study) -> frozenset[str]:
    return frozenset(study.all_artifacts["id"].tolist())
