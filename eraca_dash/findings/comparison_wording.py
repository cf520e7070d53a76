"""Each comparison of conditions or groups, in a sentence."""

from eraca_dash.findings.inference import FEWEST_PEOPLE, FOUND, Result
from eraca_dash.findings.phrases import Titles, listing, p_text, signed

_UNITS = {
    "coverage": (1, "cells"),
    "typicality": (100, "percentile points"),
    "convergence": (1, "in log ratio"),
}


def in_stated_units(test: Result) -> Result:
    """A comparison of conditions, as its sentence and its table both give it."""
    scale, unit = _UNITS[test["measure"]]
    scaled = {key: test[key] and test[key] * scale for key in ("difference", "low", "high")}
    return test | scaled | {"unit": unit}


def condition_sentence(test: Result, common_count: int) -> str:
    a, b, measure = test["a"], test["b"], test["measure"]
    if test["p"] is None:
        return (
            f"Too few to tell: comparing {measure} needs {FEWEST_PEOPLE} participants in each "
            f"condition, and {a} has {test['people_a']} and {b} {test['people_b']}."
        )
    what = {
        "coverage": f"coverage in the first {common_count} artifacts",
        "typicality": "typicality",
        "convergence": "the change of spread",
    }[measure]
    test = in_stated_units(test)
    numbers = f"{signed(test['difference'])} {test['unit']}"
    if test["low"] is not None:
        numbers += f", 95% interval {signed(test['low'])} to {signed(test['high'])}"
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
