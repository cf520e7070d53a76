"""Do participants differ in a way that lasts?"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import TypedDict

import numpy as np

from eraca_dash.arrays import Floats, Indices
from eraca_dash.findings.figures.parts import rule, small_figure, titled
from eraca_dash.findings.links import Links, commonest
from eraca_dash.findings.question import Answer, Inputs, Plot, Question
from eraca_dash.findings.results import Findings, Mark
from eraca_dash.findings.series import OrderedArtifacts, Series, ends
from eraca_dash.findings.tables import PERSON
from eraca_dash.findings.wording import estimate, judged, no_claim, too_few
from eraca_dash.inference import (
    ALPHA,
    FEWEST_PEOPLE,
    FOUND,
    NO_CLAIM,
    TOO_FEW,
    TOO_FEW_TO_TELL,
    Tested,
    p_text,
    verdict,
)
from eraca_dash.phrases import signed
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import Trace
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.text_tables import Tables, table

SHARE = 0.3
FEWEST_ARTIFACTS = 4
PERMUTATIONS = 1999
STRONG_CARRY_OVER = 0.65

_LASTING = 0.02  # a correlation of early with late work that can no longer pass for a style
_MARKED = 0.5  # standard deviations from the others
_MOST_MARKS = 3


class Histogram(TypedDict):
    counts: list[int]
    edges: list[float]


class StyleTest(Tested, total=False):
    distance: float | None
    ratio: float | None  # to the mean by chance
    low: float | None
    high: float | None
    chance_mean: float | None
    chance_low: float | None
    chance_high: float | None
    chance: Histogram | None
    carry_over: float | None
    r2: float | None
    r2_by_chance: float | None


class Result(Findings):
    style: StyleTest


def _test(inputs: Inputs, findings: Result) -> None:
    test = findings["style"] = style_test(inputs.work, findings["seed"])
    test["r2"], test["r2_by_chance"] = _share_between(inputs.work)
    marks = _marks(inputs.on_metrics, findings["space"])
    for person in findings["participants"]:
        person["marks"] = marks.get(person["participant"], [])


def style_test(work: OrderedArtifacts, seed: int) -> StyleTest:
    """Is people's late work nearer to their own early work than to other people's?"""
    spans = [(each, *span) for each in work.series if (span := _early_and_late(work, each))]
    strata = _strata(work, spans)
    people = sum(len(early) for early, _ in strata)
    result: StyleTest = {"people": people, "p": None, "verdict": TOO_FEW}
    result |= {"distance": None, "chance_mean": None, "chance_low": None, "chance_high": None}
    result |= {"chance": None, "carry_over": None, "ratio": None, "low": None, "high": None}
    if people < FEWEST_PEOPLE:
        return result

    chance = _paired_at_random(strata, seed)
    observed = chance[0]
    slack = 1e-9 * chance.max() + 1e-12
    p = float((chance <= observed + slack).mean())
    low, high = np.quantile(chance, [ALPHA / 2, 1 - ALPHA / 2]) / people
    carry, variance = carry_over([work.centred[each.complete] for each, _, _ in spans])
    result |= {"p": p, "verdict": verdict(p), "carry_over": carry, "distance": observed / people}
    result |= {"chance_mean": chance.mean() / people, "chance_low": low, "chance_high": high}
    result["ratio"], result["low"], result["high"] = _ratio_to_chance(strata)
    counts, edges = np.histogram(
        chance / people,
        min(30, len(chance) // 2),
        (0, chance.max() / people or 1) if np.ptp(chance) < slack else None,
    )
    result["chance"] = {"counts": counts.tolist(), "edges": edges.tolist()}

    # Editing the last artifact also keeps late work near early work: by this correlation.
    echoes = [_echo(carry, early, late) for _, early, late in spans]
    without_echo = observed + 2 * variance * math.fsum(echoes)
    strong = carry >= STRONG_CARRY_OVER and np.mean(echoes) > _LASTING
    if 1 / len(chance) >= ALPHA:
        result["verdict"] = TOO_FEW
    elif strong or p < ALPHA <= (chance <= without_echo + slack).mean():
        result |= {"p": None, "verdict": NO_CLAIM}
    return result


def carry_over(runs: Sequence[Floats]) -> tuple[float, float]:
    """The lag-1 correlation within people, and their variance summed over the metrics.

    Steps and scatter are both measured within a person, so a style does not count. The estimate
    is the correlation at which a first-order autoregression of these lengths has their ratio.
    """
    steps = math.fsum((np.diff(run, axis=0) ** 2).sum() for run in runs)
    scatter = math.fsum(run.var(0).sum() * len(run) for run in runs)
    if not steps:
        return 0.0, 0.0
    r = np.linspace(0, 0.99, 100)
    lengths = sorted(Counter(map(len, runs)).items())
    expected_steps = sum(count * 2 * (n - 1) * (1 - r) for n, count in lengths)
    expected_scatter = sum(
        count * (n - 1 - 2 * r * (n * (1 - r) - 1 + r**n) / (n * (1 - r) ** 2))
        for n, count in lengths
    )
    carry = float(np.interp(scatter / steps, expected_scatter / expected_steps, r))
    return carry, steps / sum(count * 2 * (n - 1) * (1 - carry) for n, count in lengths)


def _each_persons(work: OrderedArtifacts) -> dict[str, Floats]:
    rows: dict[str, list[int]] = defaultdict(list)
    for each in work.series:
        rows[each.participant].extend(each.complete)
    return {person: work.centred[listed] for person, listed in rows.items() if listed}


def _share_between(work: OrderedArtifacts) -> tuple[float | None, float | None]:
    """The share of variance that lies between people, and that by chance."""
    if len(own := _each_persons(work)) < 2:
        return None, None
    everything = np.concatenate(list(own.values()))
    within = sum(points.var(0).sum() * len(points) for points in own.values())
    total = everything.var(0).sum() * len(everything)
    # With one artifact a person, all of it lies between people whatever they do.
    r2 = float(1 - within / total) if total > 1e-12 and len(everything) > len(own) else None
    return r2, (len(own) - 1) / (len(everything) - 1)


def _marks(work: OrderedArtifacts, metrics: Sequence[str]) -> dict[str, list[Mark]]:
    if len(own := _each_persons(work)) < 2:
        return {}
    means = np.array([points.mean(0) for points in own.values()])
    apart = (means - means.mean(0)) * len(own) / (len(own) - 1)  # from the mean of the others
    return {
        person: [
            {"metric": metrics[column], "difference": float(gaps[column])}
            for column in np.argsort(-np.abs(gaps).round(9), kind="stable")[:_MOST_MARKS]
            if abs(gaps[column]) >= _MARKED
        ]
        for person, gaps in zip(own, apart, strict=True)
    }


def _early_and_late(work: OrderedArtifacts, series: Series) -> tuple[slice, slice] | None:
    order = work.order[series.complete]
    if len(order) < FEWEST_ARTIFACTS:
        return None
    early, late = ends(order, int(SHARE * len(order) + 0.5))
    return (early, late) if early.stop and late.start < late.stop else None


def _strata(
    work: OrderedArtifacts, spans: list[tuple[Series, slice, slice]]
) -> list[tuple[Floats, Floats]]:
    """Early and late means, for each set of people who worked under the same circumstances.

    Pairing only within a set keeps the effect of a condition, task or group from passing for style.
    """
    means: dict[str, dict[str, tuple[Floats, Floats]]] = defaultdict(dict)
    groups: dict[str, frozenset[str]] = defaultdict(frozenset)
    tasks: dict[str, frozenset[tuple[str, str]]] = defaultdict(frozenset)
    for each, early, late in spans:
        points = work.centred[each.complete]
        means[each.participant][each.condition] = points[early].mean(0), points[late].mean(0)
        groups[each.participant] |= {
            f"{each.condition}\0{group}" for group in work.pools[each.complete]
        }
        tasks[each.participant] |= {(each.condition, task) for task in work.tasks[each.complete]}
    sharing = Counter(groups.values())
    strata = defaultdict(list)
    for person, own in means.items():
        shared = sorted(groups[person]) if sharing[groups[person]] > 1 else []
        strata[tasks[person], tuple(shared)].append(np.hstack([own[key] for key in sorted(own)]))
    # Sorted by value, so that the random pairings do not depend on who is called what.
    stacks = [
        np.array(sorted(listed, key=np.ndarray.tolist))
        for listed in strata.values()
        if len(listed) > 1
    ]
    return [(stack[:, 0], stack[:, 1]) for stack in sorted(stacks, key=np.ndarray.tolist)]


def _paired_at_random(strata: list[tuple[Floats, Floats]], seed: int) -> Floats:
    """The summed squared distance under each pairing, the true one first."""
    sizes = [len(early) for early, _ in strata]
    pairings: list[Indices]
    if math.prod(math.factorial(min(size, 9)) for size in sizes) <= PERMUTATIONS:
        every = product(*(permutations(range(size)) for size in sizes))
        pairings = [np.array(each) for each in zip(*every, strict=True)]
    else:
        random = np.random.default_rng(seed)
        pairings = [np.tile(np.arange(size), (PERMUTATIONS + 1, 1)) for size in sizes]
        for each in pairings:
            random.permuted(each[1:], axis=1, out=each[1:])
    total = np.zeros(len(pairings[0]))
    for (early, late), partners in zip(strata, pairings, strict=True):
        for person, mean in enumerate(early):
            total += ((late - mean) ** 2).sum(1)[partners[:, person]]
    return total


def _ratio_to_chance(
    strata: list[tuple[Floats, Floats]],
) -> tuple[float | None, float | None, float | None]:
    """The distance to own early work ÷ that to anyone's, with a jackknife interval on its log."""
    from scipy.special import stdtrit

    own, chance, chance_lost = [], 0.0, []
    for early, late in strata:
        count, apart = len(early), ((early - late) ** 2).sum(1)
        to_all_late = count * (((early - late.mean(0)) ** 2).sum(1) + late.var(0).sum())
        to_all_early = count * (((late - early.mean(0)) ** 2).sum(1) + early.var(0).sum())
        total = to_all_late.sum()
        own.append(apart)
        chance += total / count
        without = (total - to_all_late - to_all_early + apart) / (count - 1)
        chance_lost.append(total / count - without)
    apart = np.concatenate(own)
    if chance < 1e-12:
        return None, None, None
    ratio, people = float(apart.sum() / chance), len(apart)
    tops, bottoms = apart.sum() - apart, chance - np.concatenate(chance_lost)
    if min(tops.min(), bottoms.min()) < 1e-12:
        return ratio, None, None
    error = np.sqrt((people - 1) * np.log(tops / bottoms).var())
    factor = float(np.exp(stdtrit(people - 1, 1 - ALPHA / 2) * error))
    return ratio, ratio / factor, ratio * factor


def _echo(carry: float, early: slice, late: slice) -> float:
    """The mean correlation between an early and a late artifact that carry-over alone gives."""
    back, on = carry ** np.arange(early.stop), carry ** np.arange(late.stop - late.start)
    return float(carry ** (late.start - early.stop + 1) * back.mean() * on.mean())


def _answer(findings: Result) -> Answer:
    test, aside = findings["style"], ""
    if test["r2"] is not None:
        aside = (
            f"{test['r2']:.0%} of the variance lies between people; independent draws would give "
            f"{test['r2_by_chance']:.0%}."
        )
    effect = ""
    if test["p"] is not None and test["ratio"] is not None:
        ratio = estimate(test["ratio"], test["low"], test["high"], ".2f")
        effect = (
            f"Squared distance from own early work is {ratio} times that by chance, "
            f"{p_text(test['p'])}"
        )
    return judged(test, _sentence(test, bool(findings["tasks"])), aside, effect)


def _sentence(test: StyleTest, has_tasks: bool) -> str:
    if test["verdict"] == NO_CLAIM:
        return no_claim(test["carry_over"], "a lasting style")
    if test["p"] is None:
        same = "conditions and tasks" if has_tasks else "conditions"
        return too_few(test, FEWEST_ARTIFACTS, f"participants in the same {same}")
    if test["verdict"] == TOO_FEW:
        return (
            f"{TOO_FEW_TO_TELL}{test['people']} participants can be paired in too few ways for any "
            "result to stand out from chance."
        )
    numbers = (
        f"a person's late work lies at squared distance {test['distance']:.3g} from their own "
        f"early work, against {test['chance_mean']:.3g} by chance ({p_text(test['p'])})."
    )
    opening = "Participants have" if test["verdict"] == FOUND else "No evidence of"
    return f"{opening} lasting styles: {numbers}"


def _tables(findings: Result) -> Tables:
    def written(marks: list[Mark]) -> str:
        each = (
            f"{findings['titles'][mark['metric']]} {signed(mark['difference'])}" for mark in marks
        )
        return "; ".join(each) or "none"

    columns = PERSON | {"Standard deviations from the others": ("marks", written)}
    return {"What marks each participant": table(findings["participants"], columns)}


def _links(findings: Result, links: Links) -> dict[str, str]:
    marks = [mark["metric"] for person in findings["participants"] for mark in person["marks"]]
    view = replace(links.view(first=commonest(marks)), split="participant")
    return {"Show participants side by side": view.link()}


def _draw(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    test, theme = findings["style"], canvas.theme
    if not test["chance"] or test["distance"] is None:
        return None
    edges, counts = np.array(test["chance"]["edges"]), test["chance"]["counts"]
    bars: Trace = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "width": np.diff(edges) * 0.92,
    }
    figure = small_figure(
        theme,
        [bars | {"marker": {"color": theme.shades(1)[0]}, "hoverinfo": "skip"}],
        titled("Squared distance, early to late work: alike ← → unlike"),
        titled("Pairings by chance"),
    )
    rule(figure, test["distance"], "own work", {"color": theme.accent, "width": 2.5})
    return figure


QUESTION: Question[Result] = Question(
    key="style",
    text="Do participants differ in a way that lasts?",
    method=(
        "Lasting style is the summed squared distance from the mean of each person's first 30% of "
        "artifacts to the mean of their last 30%, against pairing early work with other people's "
        "late work (a permutation test; the interval of its ratio to chance is a jackknife over "
        "people). No claim is made where carry-over from one artifact to the next could explain "
        "the result."
    ),
    test=_test,
    claims=lambda findings: {"style": findings["style"]},
    answer=_answer,
    tables=_tables,
    plots={"style": Plot("Early to late distance, against chance", _draw)},
    links=_links,
)
