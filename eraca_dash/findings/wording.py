"""Phrases that the questions share."""

from eraca_dash.findings.question import Answer
from eraca_dash.inference import (
    FEWEST_PEOPLE,
    FOUND,
    NO_EVIDENCE,
    SMALL_STUDY,
    TOO_FEW_TO_TELL,
    Tested,
)

NOT_ABSENCE = "A lack of evidence is not proof of absence."
SMALL = f"With fewer than {SMALL_STUDY} participants, only a large effect could show."


def judged(test: Tested, sentence: str, aside: str = "", effect: str = "") -> Answer:
    cautions = []
    if test["verdict"] == NO_EVIDENCE:
        cautions.append(NOT_ABSENCE)
    measured = test["verdict"] in (FOUND, NO_EVIDENCE)
    if measured and test["people"] < SMALL_STUDY:
        cautions.append(SMALL)
    return Answer(test["verdict"], sentence, " ".join(cautions), aside, effect if measured else "")


def too_few(test: Tested, artifacts: int, who: str = "participants", which: str = "") -> str:
    each = (
        f"at least {artifacts} artifacts in order{which}" if artifacts > 1 else "a ranked artifact"
    )
    return (
        f"{TOO_FEW_TO_TELL}the test needs {FEWEST_PEOPLE} {who} with {each}, "
        f"and has {test['people']}."
    )


def no_claim(carry_over: float | None, what: str) -> str:
    return (
        "No claim: each artifact resembles the one before (lag-1 correlation "
        f"{carry_over:.2f}) enough to pass for {what}."
    )


def estimate(value: float | None, low: float | None, high: float | None, form: str) -> str:
    """A number with its interval, if it has one."""
    if value is None:
        return ""
    return f"{value:{form}}" + ("" if low is None else f" [{low:{form}}, {high:{form}}]")


def interval(low: float | None, high: float | None, form: str) -> str:
    return "" if low is None else f"95% interval {low:{form}} to {high:{form}}, "
