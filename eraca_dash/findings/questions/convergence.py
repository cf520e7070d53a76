"""Do a person's artifacts draw together or apart?"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.sampling import thinned
from eraca_dash.findings.figures.parts import people_plot, titled
from eraca_dash.findings.question import Answer, Inputs, Plot, Question
from eraca_dash.findings.results import Findings, by_person
from eraca_dash.findings.series import OrderedArtifacts, Series, ends
from eraca_dash.findings.tables import series_columns
from eraca_dash.findings.wording import estimate, interval, judged, too_few
from eraca_dash.inference import FOUND, Tested, mean_of, mean_test, p_text, squared_distances
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.text_tables import Tables, table, two_places

FEWEST_ARTIFACTS = 4
LONGEST = 1000
COLLAPSE = 10  # a half that repeats one artifact counts as this many times narrower


class ConvergenceTest(Tested):
    ratio: float | None
    low: float | None
    high: float | None


class Result(Findings):
    convergence: ConvergenceTest


def _test(inputs: Inputs, findings: Result) -> None:
    ratios = defaultdict(list)
    for row, each in zip(findings["series"], inputs.work.series, strict=True):
        row["spread_ratio"], row["log_spread_ratio"] = spread_change(inputs.work, each)
        ratios[each.participant].append(row["spread_ratio"])
    logs = by_person(findings, "log_spread_ratio")
    for person, log in zip(findings["participants"], logs, strict=True):
        own = ratios[person["participant"]]
        person["spread_ratio"] = own[0] if len(own) == 1 or log is None else math.exp(log)
    findings["convergence"] = convergence_test(logs)
    series = findings["series"]
    if collapsed := sum(
        not row["spread_ratio"] and bool(row["log_spread_ratio"]) for row in series
    ):
        findings["notes"].append(
            f"In {collapsed} series, one half repeats a single artifact; the test of convergence "
            f"counts that as a {COLLAPSE}-fold change of spread."
        )


def spread_change(work: OrderedArtifacts, series: Series) -> tuple[float | None, float | None]:
    """Mean pairwise distance in the later half over that in the earlier half, and its log.

    With several tasks, the log is the mean of each one's.
    """
    changes = [_change(work, rows) for rows in work.by_task(series.complete)]
    if len(changes) == 1:
        return changes[0]
    log = mean_of(log for _, log in changes)
    return (None if log is None else math.exp(log)), log


def _change(work: OrderedArtifacts, rows: Indices) -> tuple[float | None, float | None]:
    rows = thinned(rows, LONGEST)
    if len(rows) < FEWEST_ARTIFACTS:
        return None, None
    halves = [work.points[rows[half]] for half in ends(work.order[rows], len(rows) // 2)]
    if min(map(len, halves)) < 2:
        return None, None
    early, late = map(_mean_distance, halves)
    if early and late:
        return late / early, math.log(late / early)
    if early:
        return 0.0, -math.log(COLLAPSE)
    return None, (math.log(COLLAPSE) if late else None)


def convergence_test(logs: Sequence[float | None]) -> ConvergenceTest:
    test = mean_test(logs, 0.0)
    estimate = test["mean"], test["low"], test["high"]
    ratio, low, high = (None if log is None else math.exp(log) for log in estimate)
    return ConvergenceTest(
        people=test["people"], low=low, high=high, p=test["p"], verdict=test["verdict"], ratio=ratio
    )


def _mean_distance(points: Floats) -> float:
    return float(np.sqrt(squared_distances(points)).sum()) / (len(points) * (len(points) - 1))


def _answer(findings: Result) -> Answer:
    test = findings["convergence"]
    ratio = estimate(test["ratio"], test["low"], test["high"], ".2f")
    sentence = _sentence(test, bool(findings["tasks"]))
    return judged(test, sentence, effect=f"Later work is {ratio} times as spread out")


def _sentence(test: ConvergenceTest, has_tasks: bool) -> str:
    if test["p"] is None or test["ratio"] is None:
        within = " on one task" if has_tasks else ""
        return too_few(test, FEWEST_ARTIFACTS, which=f"{within}, not all the same")
    numbers = (
        f"later work is {test['ratio']:.2f} times as spread out as earlier work "
        f"({interval(test['low'], test['high'], '.2f')}{p_text(test['p'])})."
    )
    if test["verdict"] != FOUND:
        return f"No evidence that people converge or diverge: {numbers}"
    return f"People {'converge' if test['ratio'] < 1 else 'diverge'}: {numbers}"


def _tables(findings: Result) -> Tables:
    columns = series_columns(findings) | {"Later half ÷ earlier half": ("spread_ratio", two_places)}
    return {"Spread by participant": table(findings["series"], columns)}


def _draw(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    test = findings["convergence"]
    logs = [end and float(np.log(end)) for end in (test["ratio"], test["low"], test["high"])]
    shown = [each["log_spread_ratio"] for each in findings["participants"]] + logs
    reach = 1.1 * max([np.log(2), *(abs(end) for end in shown if end is not None)])
    factors = [1.5, 2] if reach < np.log(3) else [2, 4] if reach < np.log(10) else [3, 10, 100]
    axis = titled(
        "Later ÷ earlier spread: together ← → apart",
        range=[-reach, reach],
        tickvals=[0, *np.log(factors), *-np.log(factors)],
        ticktext=[
            "1",
            *(f"×{factor}" for factor in factors),
            *(f"÷{factor}" for factor in factors),
        ],
    )
    return people_plot(study, findings, "log_spread_ratio", logs, 0, axis, canvas.theme)


QUESTION: Question[Result] = Question(
    key="convergence",
    text="Do a person's artifacts draw together or apart?",
    method=(
        "Convergence is the log of the mean pairwise distance in the later half of a person's "
        "artifacts over that in the earlier half, tested against 0 (t test)."
    ),
    test=_test,
    claims=lambda findings: {"convergence": findings["convergence"]},
    answer=_answer,
    tables=_tables,
    plots={"convergence": Plot("Change of spread by participant", _draw)},
    links=lambda _, links: {"Follow each trajectory": links.view("trajectories").link()},
)
