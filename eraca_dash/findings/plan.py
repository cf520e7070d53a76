"""The study's plan: the metrics that its findings are to rest on, saved with the date."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple, TypedDict

from eraca_dash.errors import EracaError
from eraca_dash.phrases import counted
from eraca_dash.study import database
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study, StudyLike, open_study


class MetricPlan(TypedDict):
    metrics: list[str]
    saved: str
    artifacts: int


class Basis(NamedTuple):
    kind: Literal["plan", "all", "exploratory"]
    label: str
    sentence: str


PLANS = Setting[list[MetricPlan]]("plans", [])


def current_plan(study: Study) -> MetricPlan | None:
    """The last plan saved, unless it was dropped or a new import took one of its metrics away."""
    plan = next(reversed(study.setting(PLANS)), None)
    return plan if plan and plan["metrics"] and set(plan["metrics"]) <= set(study.metrics) else None


def save_plan(study: StudyLike, metrics: Sequence[str] | None) -> None:
    """Make these metrics the plan, or with None drop it. Earlier plans stay on record."""
    study = open_study(study)
    plan: MetricPlan = {
        "metrics": [] if metrics is None else in_study_order(study, metrics),
        "saved": date.today().isoformat(),
        "artifacts": len(study.all_artifacts),
    }
    with study.write() as db:
        plans = database.get_setting(db, PLANS)
        if plan["metrics"] != (plans[-1]["metrics"] if plans else []):
            database.put_setting(db, PLANS, [*plans, plan])


def choose_metrics(study: Study, metrics: Sequence[str] | None = None) -> list[str]:
    """The metrics asked for; by default the plan's, or else all that are not hidden."""
    if metrics is not None:
        return in_study_order(study, metrics)
    plan = current_plan(study)
    return in_study_order(study, plan["metrics"]) if plan else study.visible_metrics


def in_study_order(study: Study, metrics: Sequence[str]) -> list[str]:
    """One spelling for each choice of metrics, so that their order changes no finding."""
    chosen = {
        study.metric(name).name for name in ([metrics] if isinstance(metrics, str) else metrics)
    }
    if not chosen:
        raise EracaError("Choose at least one metric.")
    return [name for name in study.metrics if name in chosen]


def basis(study: Study, metrics: Sequence[str], *, other_choices: bool) -> Basis:
    """What a choice of metrics rests on, in a label and in full."""
    plan = current_plan(study)
    if plan and set(metrics) == set(plan["metrics"]) and not other_choices:
        earlier = sum(bool(each["metrics"]) for each in study.setting(PLANS)[:-1])
        sentence = (
            f"These metrics are the study's plan, saved on {plan['saved']}, when the study held "
            f"{plan['artifacts']:,} artifacts"
            + (f"; it replaced {counted(earlier, 'earlier plan')}." if earlier else ".")
        )
        return Basis("plan", f"Plan of {plan['saved']}", sentence)
    hidden = [metric.title for name, metric in study.metrics.items() if name not in metrics]
    if set(metrics) in (set(study.metrics), set(study.visible_metrics)) and not other_choices:
        but = f", but for those hidden in it ({', '.join(hidden)})" if hidden else ""
        label = f"All metrics but {len(hidden)} hidden" if hidden else "All metrics"
        return Basis("all", label, f"These are all the study's metrics{but}.")
    sentence = (
        "This analysis is exploratory: it departs from using all the metrics or a saved plan, with "
        "the standard settings, and its p-values are not corrected for other choices tried."
    )
    return Basis("exploratory", "Exploratory", sentence)
