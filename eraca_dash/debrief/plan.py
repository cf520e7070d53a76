"""What every debrief of a study shows and asks. It is set once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from eraca_dash.errors import EracaError
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study

MOST_PAIRS, MOST_PROMPTS, LONGEST_TEXT = 6, 30, 200
PROMPTS = (
    "What do you notice in this picture?",
    "Was there anything you wanted to make but did not?",
)


@dataclass(frozen=True)
class DebriefPlan:
    pairs: Sequence[Sequence[str]] = ()  # with none, the backdrop's best-ranked pair
    prompts: Sequence[str] = PROMPTS
    names: Mapping[str, str] = field(default_factory=dict)  # metrics in everyday words


class _StoredPlan(TypedDict, total=False):
    pairs: Sequence[Sequence[str]]
    prompts: Sequence[str]
    names: Mapping[str, str]


SETTING = Setting[_StoredPlan]("debrief", {})


def debrief_plan(study: Study) -> DebriefPlan:
    return DebriefPlan(**study.setting(SETTING))


def save_debrief_plan(
    study: Study,
    *,
    pairs: Iterable[Sequence[str]] | None = None,
    prompts: Iterable[str] | None = None,
    names: Mapping[str, str] | None = None,
) -> DebriefPlan:
    """Change the parts that are given. An empty name gives a metric its own title back."""
    old = debrief_plan(study)
    chosen = list(dict.fromkeys(map(tuple, pairs or ())))
    for pair in chosen:
        if len(pair) != 2 or pair[0] == pair[1]:
            raise EracaError(f"A picture needs two different metrics, not {' and '.join(pair)}.")
    for metric in [*(name for pair in chosen for name in pair), *(names or ())]:
        study.metric(metric)
    plan = DebriefPlan(
        old.pairs if pairs is None else chosen,
        old.prompts if prompts is None else [text.strip() for text in prompts if text.strip()],
        {key: text.strip() for key, text in {**old.names, **(names or {})}.items() if text.strip()},
    )
    if len(plan.pairs) > MOST_PAIRS or len(plan.prompts) > MOST_PROMPTS:
        raise EracaError(f"A debrief has at most {MOST_PAIRS} pairs and {MOST_PROMPTS} prompts.")
    if any(len(text) > LONGEST_TEXT for text in [*plan.prompts, *plan.names.values()]):
        raise EracaError(
            f"Keep each prompt and name to {LONGEST_TEXT} characters, so that it fits the screen."
        )
    study.save_setting(
        SETTING, _StoredPlan(pairs=plan.pairs, prompts=plan.prompts, names=plan.names)
    )
    return plan
