"""The five questions answered in words: a sentence each, made from the numbers."""

from collections import Counter

from eraca_dash.findings import convergence, home, style, trends
from eraca_dash.findings.coverage import MAIN_GRID
from eraca_dash.findings.inference import (
    FEWEST_PEOPLE,
    FOUND,
    NO_CLAIM,
    SMALL_STUDY,
    TOO_FEW,
    Result,
)
from eraca_dash.findings.phrases import Titles, listing, p_text, signed
from eraca_dash.findings.typicality import RARE
from eraca_dash.phrases import counted

DESCRIPTION = "description"

QUESTIONS = {
    "coverage": "How much of the range did participants reach?",
    "typicality": "Is their work typical of the generator, or unusual?",
    "style": "Do participants differ in a way that lasts?",
    "convergence": "Do a person's artifacts draw together or apart?",
    "home_regions": "Do they keep returning to a home region?",
    "trends": "What moves with time?",
}

NOT_ABSENCE = "A lack of evidence is not proof of absence."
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
    lines += [
        f"{counted(rows, 'backdrop value')} of {titles[name]} lay far beyond the rest, and counted "
        "as missing."
        for name, rows in findings["far"].items()
    ]
    reasons = Counter(each["unranked"] for each in findings["artifacts"] if each["unranked"])
    lines += [
        f"{counted(n, 'artifact')} could not be ranked: {why}."
        for why, n in sorted(reasons.items())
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


def _asides(findings: Result) -> dict[str, str]:
    """Description that goes with an answer, and has no test."""
    asides = {}
    if (r2 := findings["style"]["r2"]) is not None:
        asides["style"] = (
            f"{r2:.0%} of the variance lies between people; independent draws would give "
            f"{findings['style']['r2_by_chance']:.0%}."
        )
    if radii := [home["radius"] for home in findings["homes"]]:
        span = " to ".join(dict.fromkeys(f"{radius:.2f}" for radius in (min(radii), max(radii))))
        asides["home_regions"] = f"On the pair, the regions' radius is {span} standard deviations."
    if went := [each["came_back"] for each in findings["participants"] if each["excursions"]]:
        people = counted(len(findings["participants"]), "participant")
        made = Counter(
            each["participant"] for each in findings["artifacts"] if not each["unranked"]
        )
        chance = sum(1 - (1 - RARE) ** number for number in sorted(made.values()))
        asides["trends"] = (
            f"{len(went)} of {people} went out to the rarest 5% (about {chance:.0f} would on "
            f"independent draws), and {sum(went)} came back."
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
    against = "more than" if reached > high else "fewer than" if reached < low else "within"
    each = " for each group" * (len(findings["reference_rows"]) > 1)
    x, y = (titles[name] for name in findings["pair"])
    return {
        "verdict": DESCRIPTION,
        "sentence": (
            f"Participants reached {reached:,} of the {grid['occupied']:,} cells that the backdrop "
            f"fills, {against} the {low} to {high} that "
            f"{counted(grid['artifacts'], 'random draw')} would reach."
        ),
        "caution": (
            f"On a {MAIN_GRID} × {MAIN_GRID} grid of {x} by {y}{each}. "
            "Not visited does not mean unreachable."
        ),
    }


def _typicality(test: Result) -> str:
    if test["p"] is None:
        return _too_few(test, 1)
    numbers = (
        f"their mean percentile is {test['mean']:.1%} against 50% by chance "
        f"({_interval(test, '.1%')}{p_text(test['p'])}), with {test['rare']:,} of "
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
            f"No evidence of a trend in {counted(len(tested), 'metric')}: the nearest to one is "
            f"{titles[tested[0]['metric']]} {numbers(tested[0])}."
        )
    moves = [
        f"{titles[test['metric']]} {'rises' if test['tau'] > 0 else 'falls'} {numbers(test)}"
        for test in found[:3]
    ]
    moves += [f"{len(found) - 3} more move"] * (len(found) > 3)
    return f"Over time, {listing(moves)}, of {counted(len(tested), 'metric')} tested."
