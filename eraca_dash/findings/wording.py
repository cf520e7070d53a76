"""The findings in words: a sentence made from the numbers, and the method behind it."""

from collections import Counter
from collections.abc import Mapping

from eraca_dash.findings import convergence, home, style, trends
from eraca_dash.findings.coverage import MAIN_GRID
from eraca_dash.findings.inference import (
    ALPHA,
    FEWEST_PEOPLE,
    FOUND,
    NO_CLAIM,
    SMALL_STUDY,
    TOO_FEW,
    Result,
)

Titles = Mapping[str, str]

DESCRIPTION = "description"

QUESTIONS = {
    "coverage": "How much of the range did participants reach?",
    "typicality": "Is their work typical of the generator, or unusual?",
    "style": "Do participants differ in a way that lasts?",
    "convergence": "Do a person's artifacts draw together or apart?",
    "home_regions": "Do they keep returning to a home region?",
    "trends": "What moves with time?",
}

METHODS = {
    "coverage": (
        "Coverage is the number of cells reached, of those that the backdrop fills, on 5 × 5, "
        "10 × 10 and 20 × 20 grids over the backdrop's range on a pair of metrics. It is described "
        "beside the central 95% of as many random backdrop rows, and not tested."
    ),
    "typicality": (
        "An artifact's typicality is the share of backdrop rows that lie in sparser places, by "
        "distance to the k-th nearest of n rows (k = √n, ties mid-ranked). Each person's mean is "
        "tested against 50% by a t test that also counts the baseline's own sampling error."
    ),
    "style": (
        "Lasting style is the summed squared distance from the mean of each person's first 30% of "
        "artifacts to the mean of their last 30%, against pairing early work with other people's "
        "late work (a permutation test). No claim is made where carry-over from one artifact to "
        "the next could explain the result."
    ),
    "convergence": (
        "Convergence is the log of the mean pairwise distance in the later half of a person's "
        "artifacts over that in the earlier half, tested against 0 (t test)."
    ),
    "home_regions": (
        "Return to a home region is the median distance from an artifact to the person's nearest "
        f"one at least three steps away, as a percentile among {home.RANDOM_SETS:,} sets of as "
        "many backdrop rows, tested against 50% (one-sided t test), with no claim "
        "under strong carry-over."
    ),
    "trends": (
        "A trend is Kendall's τ-b between a metric and order, within each person, tested against 0 "
        "(t test) with Holm's correction over the metrics."
    ),
    "conditions": (
        "Conditions are compared on coverage (cells of the 10 × 10 grid that each person reached "
        "with the same number of first artifacts), typicality and convergence, by a paired t test "
        "where the same people did both (effect size d_z) and otherwise by Welch's (Hedges' g), "
        "with Holm's correction over these comparisons."
    ),
    "groups": (
        "Groups of the backdrop are compared by energy distance, on up to 500 rows each, against "
        "999 shuffles of their labels, with Holm's correction over the pairs; and metric by metric "
        "by the Kolmogorov–Smirnov test, with Holm's correction over the metrics."
    ),
}

NOT_ABSENCE = "No evidence is not proof that there is none."
SMALL = f"With fewer than {SMALL_STUDY} participants, only a large effect could show."


def cards(findings: Result, titles: Titles) -> list[Result]:
    """For each question: its verdict, one sentence, and what to keep in mind when reading it."""
    tested = [test for test in findings["trends"] if test["p"] is not None]
    trend = min(tested, key=lambda test: test["p"], default={"verdict": TOO_FEW, "people": 0})
    answers = {
        "coverage": _coverage(findings, titles),
        "typicality": _judged(findings["typicality"], _typicality(findings["typicality"])),
        "style": _judged(findings["style"], _style(findings["style"])),
        "convergence": _judged(findings["convergence"], _convergence(findings["convergence"])),
        "home_regions": _judged(findings["home_regions"], _home(findings["home_regions"])),
        "trends": _judged(trend, _trends(tested, titles)),
    }
    asides = _asides(findings)
    return [
        {"key": key, "question": question, "aside": asides.get(key, "")} | answers[key]
        for key, question in QUESTIONS.items()
    ]


def notes(findings: Result, titles: Titles) -> list[str]:
    """What was left out or cut short, and why."""
    lines = []
    for why in dict.fromkeys(findings["unused"].values()):
        names = [titles[name] for name, reason in findings["unused"].items() if reason == why]
        lines.append(f"Left out of distances, being {why}: {listing(names)}.")
    reasons = Counter(each["unranked"] for each in findings["artifacts"] if each["unranked"])
    lines += [
        f"{count(n, 'artifact')} could not be ranked: {why}." for why, n in sorted(reasons.items())
    ]
    if any(each["artifacts"] > home.LONGEST for each in findings["series"]):
        lines.append(
            f"Long series were thinned evenly: to {home.LONGEST} artifacts for home regions, and "
            f"to {trends.LONGEST:,} for convergence and trends."
        )
    collapsed = sum(
        not each["spread_ratio"] and bool(each["log_spread_ratio"]) for each in findings["series"]
    )
    if collapsed:
        lines.append(
            f"In {collapsed} series, one half repeats a single artifact; the test of convergence "
            f"counts that as a {convergence.COLLAPSE}-fold change of spread."
        )
    return lines


def condition_sentence(test: Result, common_count: int) -> str:
    a, b, measure = test["a"], test["b"], test["measure"]
    if test["p"] is None:
        return (
            f"Too few to tell: comparing {measure} needs {FEWEST_PEOPLE} participants in each "
            f"condition, and {a} has {test['people_a']} and {b} {test['people_b']}."
        )
    what, scale, unit = {
        "coverage": (f"coverage in the first {common_count} artifacts", 1, "cells"),
        "typicality": ("typicality", 100, "percentile points"),
        "convergence": ("the change of spread", 1, "in log ratio"),
    }[measure]
    numbers = f"{signed(test['difference'] * scale)} {unit}"
    if test["low"] is not None:
        numbers += f", 95% interval {signed(test['low'] * scale)} to {signed(test['high'] * scale)}"
    if test["effect_size"] is not None:
        numbers += f", {'d_z' if test['paired'] else 'g'} = {signed(test['effect_size'])}"
    numbers += f", corrected {p_text(test['p_holm'])}"
    if test["verdict"] != FOUND:
        return f"No evidence that {what} differs in {b} from {a} ({numbers})."
    side = "higher" if test["difference"] > 0 else "lower"
    return f"{what.capitalize()} is {side} in {b} than in {a} ({numbers})."


def group_sentence(test: Result, titles: Titles, *, planned: bool = True) -> str:
    pair = f"{test['a']} and {test['b']}"
    if test["p"] is None:
        return f"Too few complete rows to tell whether {pair} differ."
    numbers = (
        f"energy distance {test['energy']:.3g}, where 95% of shuffles give under "
        f"{test['chance_high']:.2g}; {'' if planned else 'un'}corrected {p_text(test['p_holm'])}"
    )
    if test["verdict"] != FOUND:
        return f"No evidence that {pair} differ ({numbers})."
    differing = sorted(
        (each for each in test["metrics"] if each["verdict"] == FOUND),
        key=lambda each: -each["gap"],
    )
    most = (
        f", most on {listing([titles[each['metric']] for each in differing[:3]])}"
        if differing
        else ""
    )
    return f"{pair} differ ({numbers}){most}."


def p_text(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    digits = 2 if p >= 0.1 else 4 if round(p, 3) == ALPHA else 3
    return f"p = {p:.{digits}f}"


def signed(value: float) -> str:
    return f"{value:+.{1 if abs(value) >= 10 else 2}f}".replace("-", "−")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def _asides(findings: Result) -> dict[str, str]:
    """Description that goes with an answer, and has no test."""
    asides = {}
    if (r2 := findings["style"]["r2"]) is not None:
        asides["style"] = f"{r2:.0%} of the variance lies between people."
    if radii := [home["radius"] for home in findings["homes"]]:
        span = " to ".join(dict.fromkeys(f"{radius:.2f}" for radius in (min(radii), max(radii))))
        asides["home_regions"] = f"The regions drawn have a radius of {span} standard deviations."
    if went := [each["came_back"] for each in findings["participants"] if each["excursions"]]:
        people = count(len(findings["participants"]), "participant")
        asides["trends"] = (
            f"{len(went)} of {people} went out to the rarest 5%, and {sum(went)} came back."
        )
    return asides


def _judged(test: Result, sentence: str) -> Result:
    cautions = []
    if test["verdict"] not in (TOO_FEW, NO_CLAIM):
        cautions += [NOT_ABSENCE] * (test["verdict"] != FOUND)
        cautions += [SMALL] * (test["people"] < SMALL_STUDY)
    return {"verdict": test["verdict"], "sentence": sentence, "caution": " ".join(cautions)}


def _too_few(test: Result, artifacts: int, who: str = "participants", which: str = "") -> str:
    each = (
        f"at least {artifacts} artifacts in order{which}" if artifacts > 1 else "a ranked artifact"
    )
    return (
        f"Too few to tell: the test needs {FEWEST_PEOPLE} {who} with {each}, "
        f"and has {test['people']}."
    )


def _no_claim(test: Result, what: str) -> str:
    return (
        "No claim: each artifact resembles the one before (lag-1 correlation "
        f"{test['carry_over']:.2f}) enough to pass for {what}."
    )


def _interval(test: Result, form: str) -> str:
    return (
        ""
        if test["low"] is None
        else f"95% interval {test['low']:{form}} to {test['high']:{form}}, "
    )


def _coverage(findings: Result, titles: Titles) -> Result:
    grid = next((each for each in findings["coverage"] if each["grid"] == MAIN_GRID), None)
    if grid is None:
        lack = (
            "an artifact with a group and both values"
            if findings["pair"]
            else "two metrics that vary in the backdrop"
        )
        sentence = f"Too few to tell: coverage needs {lack}."
        return {"verdict": TOO_FEW, "sentence": sentence, "caution": ""}
    reached, low, high = grid["reached"], grid["random_low"], grid["random_high"]
    against = (
        "more than" if reached > high else "fewer than" if reached < low else "about as many as"
    )
    x, y = (titles[name] for name in findings["pair"])
    return {
        "verdict": DESCRIPTION,
        "sentence": (
            f"Participants reached {reached:,} of the {grid['occupied']:,} cells that the backdrop "
            f"fills, {against} {count(grid['artifacts'], 'random draw')} would ({low}–{high})."
        ),
        "caution": (
            f"On a {MAIN_GRID} × {MAIN_GRID} grid of {x} by {y}. "
            "Not visited does not mean unreachable."
        ),
    }


def _typicality(test: Result) -> str:
    if test["p"] is None:
        return _too_few(test, 1)
    numbers = (
        f"their mean percentile is {test['mean']:.0%} against 50% by chance "
        f"({_interval(test, '.0%')}{p_text(test['p'])}), with {test['rare']:,} of "
        f"{test['artifacts']:,} in the rarest 5%."
    )
    if test["verdict"] != FOUND:
        return f"No evidence that the artifacts are unusual, or especially typical: {numbers}"
    kind = "unusual" if test["mean"] < 0.5 else "more typical than the generator's own"
    return f"The artifacts are {kind}: {numbers}"


def _style(test: Result) -> str:
    if test["verdict"] == NO_CLAIM:
        return _no_claim(test, "a lasting style")
    if test["p"] is None:
        return _too_few(test, style.FEWEST_ARTIFACTS, "participants in the same conditions")
    if test["verdict"] == TOO_FEW:
        return (
            f"Too few to tell: {test['people']} participants can be paired in too few ways for any "
            "result to stand out from chance."
        )
    numbers = (
        f"a person's late work lies at squared distance {test['distance']:.3g} from their own "
        f"early work, against {test['chance_mean']:.3g} by chance ({p_text(test['p'])})."
    )
    opening = "Participants have" if test["verdict"] == FOUND else "No evidence of"
    return f"{opening} lasting styles: {numbers}"


def _convergence(test: Result) -> str:
    if test["p"] is None:
        return _too_few(test, convergence.FEWEST_ARTIFACTS, which=", not all the same")
    numbers = (
        f"later work is {test['ratio']:.2f} times as spread out as earlier work "
        f"({_interval(test, '.2f')}{p_text(test['p'])})."
    )
    if test["verdict"] != FOUND:
        return f"No evidence that people converge or diverge: {numbers}"
    return f"People {'converge' if test['ratio'] < 1 else 'diverge'}: {numbers}"


def _home(test: Result) -> str:
    if test["verdict"] == NO_CLAIM:
        return _no_claim(test, "returning to a home region")
    if test["p"] is None:
        return _too_few(test, home.FEWEST_ARTIFACTS)
    numbers = (
        f"on average they come back nearer to their own work than {1 - test['mean']:.0%} of random "
        f"sets do, against 50% by chance (one-sided {p_text(test['p'])})."
    )
    opening = "People" if test["verdict"] == FOUND else "No evidence that people"
    return f"{opening} return to a home region: {numbers}"


def _trends(tested: list[Result], titles: Titles) -> str:
    if not tested:
        return (
            f"Too few to tell: the test needs {FEWEST_PEOPLE} participants with at least "
            f"{trends.FEWEST_ARTIFACTS} artifacts in order, and a metric that varies."
        )
    tested = sorted(tested, key=lambda test: test["p"])
    found = [test for test in tested if test["verdict"] == FOUND]

    def numbers(test: Result) -> str:
        return f"(mean τ {signed(test['tau'])}, corrected {p_text(test['p_holm'])})"

    if not found:
        return (
            f"No evidence of a trend in {count(len(tested), 'metric')}: the nearest to one is "
            f"{titles[tested[0]['metric']]} {numbers(tested[0])}."
        )
    moves = [
        f"{titles[test['metric']]} {'rises' if test['tau'] > 0 else 'falls'} {numbers(test)}"
        for test in found[:3]
    ]
    moves += [f"{len(found) - 3} more move"] * (len(found) > 3)
    return f"Of {count(len(tested), 'metric')} tested, over time {listing(moves)}."
