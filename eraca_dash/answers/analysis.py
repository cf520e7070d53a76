"""An answer against a measure: within each condition, and within each person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import cast

import numpy as np
import pandas as pd

from eraca_dash.answers.correlation import FEWEST, SHUFFLES, Correlation, correlate
from eraca_dash.answers.measures import MEAN
from eraca_dash.findings import unnamed_tasks
from eraca_dash.inference import Corrected, holm, p_text
from eraca_dash.phrases import signed
from eraca_dash.study.answers import KEYS, places_of
from eraca_dash.study.roles import TASK, natural_key
from eraca_dash.study.study import Study
from eraca_dash.text_tables import INTERVAL, Columns

SERIES = ["participant", "condition"]
NO_VARIATION = "does not vary"
METHOD = (
    "Each participant gives one point in each condition: their mean answer, and their measure. "
    "Where people did different tasks, the measure is first adjusted for their share of work on "
    "each. Spearman’s ρ has a 95% interval from Fisher’s z, and a two-sided test that shuffles "
    f"the answers among the people {SHUFFLES:,} times, or in every way for up to seven. Where at "
    f"least {FEWEST} people answered under two conditions, their own differences between the two "
    "are tested alike. Holm’s correction covers all the tests shown."
)

MeasuresTable = Callable[[], pd.DataFrame]
"""Gives the findings' table, which takes a while and which a metric's mean does not need."""


@dataclass(frozen=True)
class Panel:
    """One point a person. With `minus`, each is their value in `condition` less that in `minus`."""

    condition: str
    minus: str
    points: pd.DataFrame  # `measure` and `answer`, by participant
    is_adjusted: bool


class Relation(Correlation, Corrected):
    answer: str
    measure: str
    condition: str
    minus: str


def panels(study: Study, answer: str, measure: str, table: MeasuresTable) -> list[Panel]:
    work = _answered_work(study, answer)
    series = work.groupby(SERIES)
    if measure.startswith(MEAN):
        values = study.artifacts[measure.removeprefix(MEAN)].replace([np.inf, -np.inf], np.nan)
        work = work.assign(measure=values).dropna(subset="measure")
        measured = work.groupby(SERIES)["measure"].mean()
    elif measure == "artifacts":
        measured = series.size()
    else:
        measured = table().set_index(SERIES).reindex(columns=[measure])[measure]
    # A task counts once in someone's answer, however much they made on it.
    answered = work.drop_duplicates(KEYS).groupby(SERIES)["answer"].mean()
    both = pd.DataFrame({"measure": measured, "answer": answered}, dtype=float).dropna()
    shares = _shares_of_tasks(study, work)
    between = []
    for condition in sorted(both.index.unique("condition"), key=natural_key):
        own = both[both.index.get_level_values("condition") == condition]
        adjusted = _less_tasks(own["measure"], shares.loc[own.index])
        points = own if adjusted is None else own.assign(measure=adjusted)
        between.append(
            Panel(condition, "", _tidied(points.droplevel("condition")), adjusted is not None)
        )
    within = [
        Panel(b.condition, a.condition, _tidied(change), a.is_adjusted or b.is_adjusted)
        for a, b in combinations(_asked_apart(study, answer, between), 2)
        if len(change := (b.points - a.points).dropna()) >= FEWEST
    ]
    return between + within


def relations(
    study: Study, answers: Sequence[str], measures: Sequence[str], table: MeasuresTable
) -> list[Relation]:
    """Every answer against every measure, as one family of tests."""
    tests: list[Relation] = [
        {
            "answer": answer,
            "measure": measure,
            "condition": panel.condition,
            "minus": panel.minus,
            **correlate(panel.points["measure"].to_numpy(), panel.points["answer"].to_numpy()),
        }
        for answer in answers
        for measure in measures
        for panel in panels(study, answer, measure, table)
    ]
    holm(tests)
    for test in tests:
        if test["p"] is None and test["people"] >= FEWEST:
            test["verdict"] = NO_VARIATION
    return tests


def among(condition: str, minus: str) -> str:
    return f"Within people: {condition} − {minus}" if minus else condition or "Everyone"


def in_brief(test: Relation) -> str:
    rho, low, high, p = test["rho"], test["low"], test["high"], test["p_holm"]
    if rho is None or p is None:
        return f"n = {test['people']}: {test['verdict']}"
    interval = "" if low is None or high is None else f" ({signed(low)} to {signed(high)})"
    return f"ρ = {signed(rho)}{interval}\nn = {test['people']}, corrected {p_text(p)}"


NUMBERS: Columns = {"People": ("people", str), "ρ": ("rho", signed), **INTERVAL}


def _answered_work(study: Study, question: str) -> pd.DataFrame:
    """The place of each artifact that an answer is about, with the most specific such answer."""
    places = places_of(study.artifacts)
    own = study.answers[study.answers["question"] == question]
    given = own.set_index(KEYS)["value"].to_dict()
    found = []
    for who, condition, task in places.itertuples(index=False):
        keys = (who, condition, task), (who, condition, ""), (who, "", task), (who, "", "")
        found.append(next((given[key] for key in keys if key in given), np.nan))
    return places.assign(answer=found).dropna(subset="answer")


def _asked_apart(study: Study, question: str, between: list[Panel]) -> list[Panel]:
    """One answer for a whole session has no differences between its conditions."""
    own = study.answers[study.answers["question"] == question]
    is_apart = (own[["condition", TASK]] != "").any(axis=None)
    return [panel for panel in between if panel.condition and is_apart]


def _shares_of_tasks(study: Study, work: pd.DataFrame) -> pd.DataFrame:
    """A label that looks like a task counts as one, until someone says that it is not."""
    labels = [] if study.has_tasks else unnamed_tasks(study)
    tasks = study.artifacts[labels].loc[work.index].assign(**{TASK: work[TASK]})
    return pd.get_dummies(tasks, dtype=float).groupby([work[key] for key in SERIES]).mean()


def _less_tasks(measure: pd.Series, shares: pd.DataFrame) -> pd.Series | None:
    """Take out what people's tasks explain, or None if all had the same mix of them.

    A hard task may lower both a rating and a measure. The answers are left as they are: adjusting
    both would make the shuffles too lenient.
    """
    mix = (shares - shares.mean()).to_numpy()
    if np.abs(mix).max() < 1e-12:
        return None
    centred = (measure - measure.mean()).to_numpy()
    return measure - mix @ np.linalg.lstsq(mix, centred, rcond=1e-9)[0]


def _tidied(points: pd.DataFrame) -> pd.DataFrame:
    """Without the last digits, so that rounding does not rank values that are tied."""
    unit = 10 ** np.ceil(np.log10(points.abs().max().replace(0, 1)))
    return cast(pd.DataFrame, (points / unit).round(11) * unit)
