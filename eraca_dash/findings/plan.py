"""The study's plan: the metrics that its findings are to rest on, saved with the date."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple, NotRequired, TypedDict

from eraca_dash.backdrop.pairs import repeats_among
from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import kind_named
from eraca_dash.name_lists import one_or_many
from eraca_dash.phrases import counted, listing
from eraca_dash.study import database
from eraca_dash.study.components import COMPONENTS
from eraca_dash.study.settings import OPENING_PAIR, Setting
from eraca_dash.study.study import Study, StudyLike, open_study, remembered


class MetricPlan(TypedDict):
    metrics: list[str]
    saved: str
    artifacts: int
    # What findings would have used on that day, so that no later default changes a result.
    vectors: NotRequired[bool]
    pair: NotRequired[list[str]]


class Basis(NamedTuple):
    kind: Literal["plan", "all", "exploratory"]
    label: str
    sentence: str


PLANS = Setting[list[MetricPlan]]("plans", [])
REPEATS = 0.9  # the |ρ| from which a metric would only give an earlier one a second vote

_PLANE = COMPONENTS[:2]
_BESIDE_VECTORS = (
    "Typicality, style, convergence, home regions and diversity rest on whole vectors instead. The "
    "metrics serve for coverage, trends and comparing a backdrop's groups with one another."
)


def current_plan(study: Study) -> MetricPlan | None:
    """The last plan saved, unless it was dropped or one of its metrics is a metric no more."""
    plan = next(reversed(study.setting(PLANS)), None)
    return plan if plan and plan["metrics"] and set(plan["metrics"]) <= set(_all(study)) else None


def _all(study: Study) -> list[str]:
    return [name for name in study.metrics if name not in study.parameters]


def save_plan(study: StudyLike, metrics: Sequence[str] | None) -> None:
    """Make these metrics the plan, or with None drop it. Earlier plans stay on record."""
    study = open_study(study)
    plan: MetricPlan = {
        "metrics": [] if metrics is None else in_study_order(study, metrics),
        "saved": date.today().isoformat(),
        "artifacts": len(study.all_artifacts),
    }
    if uses_vectors(study, plan["metrics"]):
        plan["vectors"] = True
    if pair := usual_pair(study, plan["metrics"]):
        plan["pair"] = pair
    with study.write() as db:
        plans = database.get_setting(db, PLANS)
        if plan["metrics"] != (plans[-1]["metrics"] if plans else []):
            database.put_setting(db, PLANS, [*plans, plan])


def choose_metrics(study: Study, metrics: Sequence[str] | None = None) -> list[str]:
    """The metrics asked for; by default the plan's, or else the usual ones."""
    if metrics is not None:
        return in_study_order(study, metrics)
    plan = current_plan(study)
    return in_study_order(study, plan["metrics"]) if plan else usual_metrics(study)


def usual_metrics(study: Study) -> list[str]:
    """All that are not hidden, less those that would only repeat another."""
    left_out = {*repeated_metrics(study), *_variants(study)}
    return [name for name in study.visible_metrics if name not in left_out]


@remembered()
def repeated_metrics(study: Study) -> dict[str, str]:
    if study.backdrop is None:
        return {}
    kept = {*kind_named(study.kind).main_metrics(), *_PLANE}  # chosen already
    metrics = [name for name in study.visible_metrics if name not in _variants(study)]
    repeats = repeats_among(study.backdrop, metrics, REPEATS)
    if len(metrics) - len(repeats) < 2:  # coverage needs a pair
        kept |= set(list(repeats)[:1])
    return {name: first for name, first in repeats.items() if name not in kept}


def _variants(study: Study) -> list[str]:
    is_main = kind_named(study.kind).main_metrics()
    if not any(map(is_main.get, study.visible_metrics)):
        return []
    return [name for name in study.visible_metrics if not is_main.get(name, True)]


def _plan_of(study: Study, metrics: Sequence[str]) -> MetricPlan | None:
    plan = current_plan(study)
    return plan if plan and set(metrics) == set(plan["metrics"]) else None


def _are_all(study: Study, metrics: Sequence[str]) -> bool:
    return set(metrics) in map(set, (_all(study), study.visible_metrics, usual_metrics(study)))


def uses_vectors(study: Study, metrics: Sequence[str]) -> bool:
    """Whole vectors are used where there are any, unless particular metrics were chosen."""
    if study.vectors is None or (study.backdrop and study.backdrop.vectors is None):
        return False
    plan = _plan_of(study, metrics)
    return plan.get("vectors", False) if plan else _are_all(study, metrics)


def usual_pair(study: Study, metrics: Sequence[str]) -> list[str]:
    """The pair for coverage, where the study has one of its own."""
    plan = _plan_of(study, metrics)
    if plan:
        return plan.get("pair", [])
    return list(_PLANE if uses_vectors(study, metrics) else study.setting(OPENING_PAIR) or ())


def in_study_order(study: Study, metrics: Sequence[str]) -> list[str]:
    """One spelling for each choice of metrics, so that their order changes no finding."""
    chosen = {study.metric(name).name for name in one_or_many(metrics)}
    if not chosen:
        raise EracaError("Choose at least one metric.")
    if causes := [name for name in study.parameters if name in chosen]:
        raise EracaError(
            f"A parameter is a cause, so it is in no finding. Leave out {listing(causes)}."
        )
    return [name for name in study.metrics if name in chosen]


def basis(study: Study, metrics: Sequence[str], *, other_choices: bool) -> Basis:
    """What a choice of metrics rests on, in a label and in full."""
    kind, label, sentence = _of_metrics(study, metrics, other_choices)
    if not uses_vectors(study, metrics):
        return Basis(kind, label, sentence)
    if kind != "exploratory":
        label = f"Whole vectors, and {label[0].lower()}{label[1:]}"
    return Basis(kind, label, f"{sentence} {_BESIDE_VECTORS}")


def _of_metrics(study: Study, metrics: Sequence[str], other_choices: bool) -> Basis:
    if (plan := _plan_of(study, metrics)) and not other_choices:
        earlier = sum(bool(each["metrics"]) for each in study.setting(PLANS)[:-1])
        sentence = (
            f"These metrics are the study's plan, saved on {plan['saved']}, when the study held "
            f"{plan['artifacts']:,} artifacts"
            + (f"; it replaced {counted(earlier, 'earlier plan')}." if earlier else ".")
        )
        return Basis("plan", f"Plan of {plan['saved']}", sentence)
    if _are_all(study, metrics) and not other_choices:
        return _all_but(study, [name for name in _all(study) if name not in metrics])
    sentence = (
        "This analysis is exploratory: it departs from using all the metrics or a saved plan, with "
        "the standard settings, and its p-values are not corrected for other choices tried."
    )
    return Basis("exploratory", "Exploratory", sentence)


def _all_but(study: Study, left_out: list[str]) -> Basis:
    titles = {name: metric.title for name, metric in study.metrics.items()}
    hidden = [titles[name] for name in left_out if study.metrics[name].hidden]
    repeats = [
        f"{titles[name]} repeats {titles[first]}"
        for name, first in repeated_metrics(study).items()
        if name in left_out
    ]
    buts = [f"those hidden in it ({', '.join(hidden)})"] if hidden else []
    if variants := len(left_out) - len(hidden) - len(repeats):
        buts.append(f"{counted(variants, 'variant')} of them")
    if repeats:
        buts.append(f"those with |ρ| ≥ {REPEATS} with an earlier one ({'; '.join(repeats)})")
    counts = {"hidden": len(hidden), "repeated": len(left_out) - len(hidden)}
    but = listing([f"{count} {why}" for why, count in counts.items() if count]) if buts else ""
    return Basis(
        "all",
        f"All metrics but {but}" if buts else "All metrics",
        f"These are all the study's metrics{', but for ' + listing(buts) if buts else ''}.",
    )
