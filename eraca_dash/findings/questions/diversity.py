"""Do people make the same things?"""

import math
from collections import Counter, defaultdict
from itertools import combinations
from typing import TypedDict, cast

import numpy as np
import pandas as pd

from eraca_dash.findings.figures.parts import (
    MOST_NAMED,
    chance_line,
    estimates,
    small_figure,
    titled,
)
from eraca_dash.findings.links import Links
from eraca_dash.findings.question import DESCRIPTION, Answer, Inputs, Plot, Question
from eraca_dash.findings.results import Findings, with_none
from eraca_dash.findings.spread import SpreadRatio, distinctness, overall, spread_ratio, spreads
from eraca_dash.findings.wording import estimate, interval, judged
from eraca_dash.inference import (
    FEWEST_PEOPLE,
    FOUND,
    MOST_CONDITIONS,
    TOO_FEW,
    TOO_FEW_TO_TELL,
    Tested,
    holm,
    mean_of,
    p_text,
)
from eraca_dash.phrases import listing
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import bars, row_axis
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.text_tables import CORRECTED_P, Columns, Tables, table, two_places, whole

_MOST_DISTINCT = 10


class ConditionSpread(TypedDict):
    spread: float
    similarity: float | None  # the mean cosine, where the points are vectors of length 1
    people: int
    tasks: int


class Diversity(TypedDict):
    conditions: dict[str, ConditionSpread]  # the widest first
    comparisons: list[SpreadRatio]
    backdrop_spread: float | None


class Result(Findings):
    diversity: Diversity


def _test(inputs: Inputs, findings: Result) -> None:
    points, tasks = inputs.on_one_scale, inputs.work.tasks
    findings["diversity"] = {"conditions": {}, "comparisons": [], "backdrop_spread": None}
    if not points.size:
        return
    people = pd.factorize(inputs.artifacts["participant"])[0]
    apart = distinctness(points, people, tasks, cosine=findings["on_vectors"])
    for row, value in zip(findings["artifacts"], with_none(apart), strict=True):
        row["distinctness"] = value
    for summary, series in zip(findings["series"], inputs.work.series, strict=True):
        summary["distinctness"] = mean_of(with_none(apart[series.everything]))

    found = spreads(points, people, inputs.artifacts["condition"].tolist(), tasks.tolist())
    lengths = np.linalg.norm(points, axis=1)
    is_unit = findings["on_vectors"] and np.allclose(lengths[np.isfinite(lengths)], 1, atol=1e-2)
    conditions = findings["diversity"]["conditions"]
    for name in sorted(found, key=lambda name: -round(overall(found[name]), 9)):
        conditions[name] = {
            "spread": (spread := overall(found[name])),
            "similarity": 1 - spread / 2 if is_unit else None,
            "people": len({person for each in found[name].values() for person in each.people}),
            "tasks": len(found[name]),
        }
    named = [name for name in conditions if name]
    tests = findings["diversity"]["comparisons"]
    for a, b in combinations(named if len(named) <= MOST_CONDITIONS else [], 2):
        tests.append({"a": a, "b": b, **spread_ratio(found[a], found[b])})
    holm(tests)
    for test in tests:
        test["sentence"] = _sentence(test)
    findings["diversity"]["backdrop_spread"] = _backdrop_spread(inputs)


def _backdrop_spread(inputs: Inputs) -> float | None:
    """The same measure if each artifact were a random row of the pool that it is judged against."""
    work = inputs.work
    pools = {name: each for name, each in work.references.items() if len(each.points) > 1}
    means = {name: each.mean / inputs.scale for name, each in pools.items()}
    within = {
        name: (each.points.var(0, ddof=1) * (each.scale / inputs.scale) ** 2).sum()
        for name, each in pools.items()
    }
    made: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for condition, task, pool in zip(
        inputs.artifacts["condition"], work.tasks, work.pools, strict=True
    ):
        if pool in pools:
            made[condition, task][pool] += 1
    parts = []
    for counts in made.values():
        centre = np.average([means[pool] for pool in counts], 0, list(counts.values()))
        parts += [
            count * (within[pool] + ((means[pool] - centre) ** 2).sum())
            for pool, count in counts.items()
        ]
    return 2 * math.fsum(parts) / sum(map(Counter.total, made.values())) if made else None


def _strongest_first(findings: Result) -> list[SpreadRatio]:
    tested = [test for test in findings["diversity"]["comparisons"] if test["p"] is not None]
    return sorted(tested, key=lambda test: test["p"] or 0)


def _answer(findings: Result) -> Answer:
    if not findings["diversity"]["conditions"]:
        return Answer(
            TOO_FEW,
            f"{TOO_FEW_TO_TELL}diversity needs {FEWEST_PEOPLE} participants with a complete "
            "artifact on one task, in one condition.",
        )
    if not (tested := _strongest_first(findings)):
        unshared = any(not test["tasks"] for test in findings["diversity"]["comparisons"])
        caution = "Conditions are compared only on tasks that they share." if unshared else ""
        return Answer(DESCRIPTION, _description(findings), caution)
    first = tested[0]
    best = Tested(people=first["people"], p=first["p"], verdict=first["verdict"])
    found = [test for test in tested if test["verdict"] == FOUND]
    sentences = [first["sentence"]]
    if others := [f"{test['b']} against {test['a']} ({test['ratio']:.2f})" for test in found[1:4]]:
        more = [f"{len(found) - 4} more"] if len(found) > 4 else []
        sentences.append(f"The spread also differs for {listing([*others, *more])}.")
    if found and (rest := [test for test in tested if test["verdict"] != FOUND]):
        pair = f"{rest[0]['a']} and {rest[0]['b']}"
        pairs = pair if len(rest) == 1 else f"the other {len(rest)} pairs"
        sentences.append(f"There is no evidence that {pairs} differ.")
    ratio = estimate(first["ratio"], first["low"], first["high"], ".2f")
    effect = f"The spread in {first['b']} is {ratio} times that in {first['a']}"
    if len(tested) > 1:
        effect += f", corrected {p_text(first['p_holm'] or 0)}"
        effect += f"; {len(found)} of {len(tested)} pairs differ"
    return judged(best, " ".join(sentences), _description(findings), effect)


def _sentence(test: SpreadRatio) -> str:
    a, b, ratio = test["a"], test["b"], test["ratio"] or 0
    if test["p"] is None:
        return (
            f"{TOO_FEW_TO_TELL}comparing diversity in {a} and {b} needs a task on which "
            f"{FEWEST_PEOPLE} participants in each made different things."
        )
    numbers = (
        f"the spread in {b} is {ratio:.2f} times that in {a} "
        f"({interval(test['low'], test['high'], '.2f')}corrected {p_text(test['p_holm'] or 0)})."
    )
    if test["verdict"] != FOUND:
        return f"No evidence that people's work is more alike in one condition: {numbers}"
    return f"People's work is {'more' if ratio < 1 else 'less'} alike in {b}: {numbers}"


def _description(findings: Result) -> str:
    conditions = findings["diversity"]["conditions"]
    chance = findings["diversity"]["backdrop_spread"]
    by_cosine = all(each["similarity"] is not None for each in conditions.values())
    values = [
        (f"{each['similarity']:.2f}" if by_cosine else f"{each['spread']:.3g}")
        + (f" in {name}" if name else "")
        for name, each in conditions.items()
    ]
    shown = listing(values) if len(values) <= MOST_NAMED else f"{values[0]} to {values[-1]}"
    whose = "Two people's artifacts" + (" on one task" if findings["tasks"] else "")
    measure = "have a mean cosine similarity" if by_cosine else "lie at a mean squared distance"
    if chance is None:
        return f"{whose} {measure} of {shown}."
    baseline = f"{1 - chance / 2:.2f}" if by_cosine else f"{chance:.3g}"
    return f"{whose} {measure} of {shown}, against {baseline} for two backdrop rows."


def _tables(findings: Result) -> Tables:
    conditions: Columns = {
        "Condition": ("condition", lambda name: name or "All"),
        "People": ("people", whole),
        "Tasks": ("tasks", whole),
        "Spread": ("spread", "{:.3f}".format),
    }
    if findings["on_vectors"]:
        conditions["Similarity"] = ("similarity", "{:.3f}".format)
    ratios: Columns = {"A": ("a", str), "B": ("b", str), "B ÷ A": ("ratio", two_places)}
    unsigned: Columns = {"95%, from": ("low", two_places), "to": ("high", two_places)}
    return {
        "Spread between people": table(_rows(findings), conditions),
        "Spreads compared": table(
            findings["diversity"]["comparisons"], ratios | unsigned | CORRECTED_P
        ),
    }


def _rows(findings: Result) -> list[dict[str, object]]:
    return [
        {"condition": name, **each} for name, each in findings["diversity"]["conditions"].items()
    ]


def _links(findings: Result, links: Links) -> dict[str, str]:
    measured = [each for each in findings["artifacts"] if each["distinctness"] is not None]
    most = sorted(measured, key=lambda each: -(each["distinctness"] or 0))[:_MOST_DISTINCT]
    return links.selecting("Select {} least like other people's", most) or links.everything


def _draw(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if not (tests := _strongest_first(findings)[:MOST_NAMED]):
        return _draw_spreads(findings, canvas)
    theme, names = canvas.theme, [f"{test['b']} ÷ {test['a']}" for test in tests]
    ratios = [(test["ratio"], test["low"], test["high"]) for test in tests]
    found = [test["verdict"] == FOUND for test in tests]
    trace = estimates(ratios, found, list(map(escaped, names)), theme)
    x = titled("Ratio of spreads: more alike ← → less")
    rows = row_axis([wrapped(name, 28, 3 if len(names) < 5 else 2) for name in names])
    figure = small_figure(theme, [trace], x, rows, meta={"aspect": 0.15 + 0.15 * len(names)})
    chance_line(figure, 1, theme, "the same")
    return figure


def _draw_spreads(findings: Result, canvas: Canvas) -> Figure | None:
    if not (conditions := list(findings["diversity"]["conditions"].items())[:MOST_NAMED]):
        return None
    theme = canvas.theme
    lengths = [each["spread"] for _, each in conditions]
    trace = bars(lengths, theme.accent, width=0.3, hovertemplate="%{x:.3g}<extra></extra>")
    labels = [wrapped(name or "Participants", 22, 2) for name, _ in conditions]
    x = titled("Spread between people: alike ← → unlike", rangemode="tozero")
    figure = small_figure(theme, [trace], x, row_axis(labels))
    if (chance := findings["diversity"]["backdrop_spread"]) is not None:
        chance_line(figure, chance, theme, "backdrop")
    return figure


def spreads_compared(findings: Findings) -> tuple[list[SpreadRatio], Tables, str]:
    """The tests, tables and method, for the page that compares conditions."""
    result = cast(Result, findings)
    return result["diversity"]["comparisons"], _tables(result), QUESTION.method


QUESTION: Question[Result] = Question(
    key="diversity",
    text="Do people make the same things?",
    method=(
        "A condition's spread is the mean squared distance, on one scale for all groups, between "
        "artifacts of different people on one task. Two conditions are compared on the tasks that "
        "they share by the log of the ratio of their spreads, with a jackknife over participants, "
        "Welch–Satterthwaite degrees of freedom (lowered for heavy tails) and Holm's correction "
        "over the pairs."
    ),
    test=_test,
    claims=lambda findings: {
        "Diversity in " + listing(sorted([test["a"], test["b"]])): test
        for test in findings["diversity"]["comparisons"]
    },
    answer=_answer,
    tables=_tables,
    plots={
        "diversity": Plot(
            "Spread between people",
            _draw,
            numbers=lambda findings: pd.DataFrame(
                findings["diversity"]["comparisons"] or _rows(findings)
            ),
            long_labels=True,
        )
    },
    links=_links,
)
