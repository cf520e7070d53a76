"""Interface conditions compared, with the participant as the unit."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import cast

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats
from eraca_dash.compare.figures.forest import forest, is_sized
from eraca_dash.findings import (
    Answer,
    ArtifactRow,
    Comparison,
    Findings,
    Inputs,
    Plot,
    SeriesMeasure,
    judged,
    unrepeated,
)
from eraca_dash.inference import (
    ALPHA,
    FEWEST_PEOPLE,
    FOUND,
    MOST_CONDITIONS,
    NO_CLAIM,
    NO_EVIDENCE,
    TOO_FEW,
    TOO_FEW_TO_TELL,
    Corrected,
    Tested,
    holm,
    known,
    mean_of,
    mean_test,
    p_text,
    verdict,
    withhold,
)
from eraca_dash.phrases import counted, listing, signed
from eraca_dash.text_tables import (
    INTERVAL,
    Columns,
    Tables,
    percent,
    table,
    two_places,
    whole,
    yes_no,
)

MEASURES: dict[str, SeriesMeasure] = {
    "coverage": "cells_at_common_count",
    "typicality": "typicality",
    "convergence": "log_spread_ratio",
}

_MOST_SPELT_OUT = len(MEASURES)  # as two conditions have
_UNITS = {
    "coverage": (1, "cells"),
    "typicality": (100, "percentile points"),
    "convergence": (1, "in log ratio"),
}


class Difference(Corrected, total=False):
    measure: str
    a: str
    b: str
    paired: bool
    people_a: int
    people_b: int
    left_out: int
    mean_a: float | None
    mean_b: float | None
    difference: float | None
    low: float | None
    high: float | None
    effect_size: float | None
    unit: float | None  # the difference that has an effect size of 1
    sentence: str


class Result(Findings):
    conditions: list[Difference]


def _test(inputs: Inputs, findings: Result) -> None:
    """Each two conditions on each measure, with Holm's correction over them all."""
    conditions, tests = named_conditions(findings), list[Difference]()
    findings["conditions"] = tests
    if len(conditions) > MOST_CONDITIONS:
        findings["notes"].append(
            f"Conditions were not compared: there are more than {MOST_CONDITIONS}."
        )
        return
    for measure, key in measures_of(findings).items():
        values: dict[str, dict[str, float]] = {condition: {} for condition in conditions}
        for row in findings["series"]:
            if row["condition"] and (value := row[key]) is not None:
                values[row["condition"]][row["participant"]] = value
        for a, b in combinations(conditions, 2):
            tests.append({"measure": measure, "a": a, "b": b, **difference(values[a], values[b])})
    holm(tests)
    for test in tests:
        test["sentence"] = _sentence(test, findings["common_count"])
        if test["measure"] != "convergence" and _rests_on_repeats(test, findings):
            withhold(test)
            test["sentence"] = (
                f"No claim: {test['measure']} differs between {test['a']} and {test['b']} only "
                "with the artifacts that repeat backdrop rows."
            )


def measures_of(findings: Findings) -> dict[str, SeriesMeasure]:
    """Coverage and typicality need a backdrop, and convergence several artifacts a person."""
    if "coverage" in findings:
        return MEASURES
    has_change = any(row["log_spread_ratio"] is not None for row in findings["series"])
    return {"convergence": MEASURES["convergence"]} if has_change else {}


def _rests_on_repeats(test: Difference, findings: Findings) -> bool:
    """Whether the higher condition repeats more of the backdrop, and needs to.

    A backdrop's own row is typical of it, and always lies in a cell that it fills.
    """
    if test["verdict"] != FOUND:
        return False
    a, b = test["a"], test["b"]
    lower, higher = (a, b) if (test["difference"] or 0) > 0 else (b, a)
    others = unrepeated(findings)
    made, kept = (
        Counter(each["condition"] for each in rows) for rows in (findings["artifacts"], others)
    )
    if kept[higher] / made[higher] >= kept[lower] / made[lower]:
        return False
    values = _without_repeats(test["measure"], findings, others)
    without = difference(values[lower], values[higher])
    return verdict(without["p"]) != FOUND or (without["difference"] or 0) < 0


def _without_repeats(
    measure: str, findings: Findings, others: list[ArtifactRow]
) -> dict[str, dict[str, float]]:
    """Typicality over the other artifacts, or the coverage of those who mostly made such."""
    ranked = defaultdict(list)
    for each in others:
        ranked[each["condition"], each["participant"]].append(each["percentile"])
    values: dict[str, dict[str, float]] = defaultdict(dict)
    for row in findings["series"]:
        own = ranked[row["condition"], row["participant"]]
        cells = row["cells_at_common_count"] if len(own) >= row["artifacts"] / 2 else None
        if (value := cells if measure == "coverage" else mean_of(own)) is not None:
            values[row["condition"]][row["participant"]] = value
    return values


def named_conditions(findings: Findings) -> list[str]:
    return sorted({row["condition"] for row in findings["series"]} - {""})


def difference(a: Mapping[str, float], b: Mapping[str, float]) -> Difference:
    """b − a: paired, on those who did both, or unpaired, on those who did one.

    Where there are both kinds, the design that holds more measurements is used.
    """
    both = a.keys() & b.keys()
    only_a, only_b = a.keys() - both, b.keys() - both
    unpaired = len(only_a) + len(only_b) if min(len(only_a), len(only_b)) >= FEWEST_PEOPLE else 0
    paired = bool(both) and (not unpaired or len(both) >= max(FEWEST_PEOPLE, unpaired / 2))
    first = known(a[person] for person in (both if paired else only_a))
    second = known(b[person] for person in (both if paired else only_b))
    result: Difference = {
        "paired": paired,
        "people_a": len(first),
        "people_b": len(second),
        "left_out": len(only_a | only_b) if paired else len(both),
        "mean_a": float(first.mean()) if len(first) else None,
        "mean_b": float(second.mean()) if len(second) else None,
        "difference": None,
        "low": None,
        "high": None,
        "effect_size": None,
        "unit": None,
        "p": None,
    }
    if not len(first) or not len(second):
        return result
    gap = result["difference"] = float(second.mean() - first.mean())
    if min(len(first), len(second)) < FEWEST_PEOPLE:
        return result
    if paired:
        changes = known(b[person] - a[person] for person in both)
        test = mean_test(changes, 0.0)
        result |= {"low": test["low"], "high": test["high"], "p": test["p"]}
        if test["low"] is not None:
            result["unit"] = float(changes.std(ddof=1))
    elif max(np.ptp(first), np.ptp(second)) < 1e-12:
        # With no spread, only the chance of so clean a split is left to judge by.
        result["p"] = 1.0 if abs(gap) < 1e-12 else 2 / comb(len(first) + len(second), len(first))
    else:
        result["p"], result["low"], result["high"] = _welch(first, second)
        result["unit"] = _hedges_unit(first, second)
    if result["unit"]:
        result["effect_size"] = gap / result["unit"]
    return result


def _welch(first: Floats, second: Floats) -> tuple[float, float, float]:
    from scipy.stats import ttest_ind

    # scipy warns of a sample whose values are all the same, unless they are zeros.
    origin = (first if np.ptp(first) < np.ptp(second) else second)[0]
    test = ttest_ind(second - origin, first - origin, equal_var=False)
    low, high = test.confidence_interval(1 - ALPHA)
    return float(test.pvalue), float(low), float(high)


def _hedges_unit(first: Floats, second: Floats) -> float:
    df = len(first) + len(second) - 2
    pooled = (first.var(ddof=1) * (len(first) - 1) + second.var(ddof=1) * (len(second) - 1)) / df
    return float(np.sqrt(pooled) / (1 - 3 / (4 * df - 1)))


def _in_stated_units(test: Difference) -> Difference:
    scale = _UNITS[test["measure"]][0]
    gap, low, high = (
        end and end * scale for end in (test["difference"], test["low"], test["high"])
    )
    return {**test, "difference": gap, "low": low, "high": high}


def _sentence(test: Difference, common_count: int) -> str:
    test = _in_stated_units(test)
    a, b, measure = test["a"], test["b"], test["measure"]
    if test["p_holm"] is None or test["difference"] is None:
        return (
            f"{TOO_FEW_TO_TELL}comparing {measure} needs {FEWEST_PEOPLE} participants in each "
            f"condition, and {a} has {test['people_a']} and {b} {test['people_b']}."
        )
    what = {
        "coverage": f"coverage in the first {common_count} artifacts",
        "typicality": "typicality",
        "convergence": "the change of spread",
    }[measure]
    numbers = f"{signed(test['difference'])} {_UNITS[measure][1]}"
    if test["low"] is not None and test["high"] is not None:
        numbers += f", 95% interval {signed(test['low'])} to {signed(test['high'])}"
    if test["effect_size"] is not None:
        numbers += f", {'d_z' if test['paired'] else 'g'} = {signed(test['effect_size'])}"
    numbers += f", corrected {p_text(test['p_holm'])}"
    if test["verdict"] != FOUND:
        return f"No evidence that {what} differs in {b} from {a} ({numbers})."
    side = "higher" if test["difference"] > 0 else "lower"
    return f"{what.capitalize()} is {side} in {b} than in {a} ({numbers})."


def _answer(findings: Result) -> Answer | None:
    if not (tests := findings["conditions"]):
        return None
    run = sorted((test for test in tests if test["p"] is not None), key=lambda test: test["p"] or 0)
    found = [test for test in run if test["verdict"] == FOUND]
    withheld = [test for test in tests if test["verdict"] == NO_CLAIM]
    first = _in_stated_units((found or withheld or run or tests)[0])
    effect = f"{len(found)} of {counted(len(run), 'comparison')}"
    if first["difference"] is not None:
        effect += (
            f"; {'clearest' if found else 'nearest'} is {first['measure']}, {first['b']} − "
            f"{first['a']} = {signed(first['difference'])}"
        )
        if first["low"] is not None and first["high"] is not None:
            effect += f" [{signed(first['low'])}, {signed(first['high'])}]"
        effect += f" {_UNITS[first['measure']][1]}, corrected {p_text(first['p_holm'] or 0)}"
    people = first["people_a"] + (0 if first["paired"] else first["people_b"])
    best = Tested(people=people, p=first["p"], verdict=first["verdict"])
    answer = judged(best, " ".join(sentences_of(tests)), effect=effect)
    return replace(answer, effect=answer.effect or first["sentence"])


def sentences_of(tests: Sequence[Difference]) -> list[str]:
    """A sentence for each difference that was found or withheld, and one for all the rest."""
    if len(tests) <= _MOST_SPELT_OUT:
        return [test["sentence"] for test in tests]
    said = [test["sentence"] for test in tests if test["verdict"] in (FOUND, NO_CLAIM)]
    if rest := [test for test in tests if test["verdict"] == NO_EVIDENCE]:
        measures = listing(list(dict.fromkeys(test["measure"] for test in rest)))
        which = counted(len(rest), "other comparison" if said else "comparison")
        said.append(f"No evidence of a difference in {which} of {measures}.")
    if untested := sum(test["verdict"] == TOO_FEW for test in tests):
        said.append(
            f"Too few to tell in {counted(untested, 'comparison')}: each needs {FEWEST_PEOPLE} "
            "participants in both conditions."
        )
    return said


def has_forest(findings: Findings) -> bool:
    return any(map(is_sized, cast(Result, findings)["conditions"]))


def _tables(findings: Result) -> Tables:
    columns: Columns = {
        "Measure": ("measure", str),
        "A": ("a", str),
        "B": ("b", str),
        "Paired": ("paired", yes_no),
        "In A": ("people_a", whole),
        "In B": ("people_b", whole),
        "Left out": ("left_out", whole),
        "Effect size": ("effect_size", signed),
        "Difference": ("difference", signed),
        "Unit": ("measure", lambda measure: _UNITS[measure][1]),
    }
    tests = map(_in_stated_units, findings["conditions"])
    return (
        {"Conditions (B − A)": table(tests, columns | INTERVAL)} if findings["conditions"] else {}
    )


def participants_table(findings: Findings) -> pd.DataFrame:
    columns: Columns = {
        "Participant": ("participant", str),
        "Condition": ("condition", str),
        "Cells reached": ("cells_at_common_count", whole),
        "Mean percentile": ("typicality", percent),
        "Later ÷ earlier spread": ("spread_ratio", two_places),
    }
    if "coverage" not in findings:
        del columns["Cells reached"], columns["Mean percentile"]
    return table(findings["series"], columns | {"Distinctness": ("distinctness", two_places)})


FOREST: Plot[Result] = Plot(
    "Differences between conditions",
    lambda study, findings, canvas: forest(findings["conditions"], canvas.theme),
    lambda findings: pd.DataFrame(findings["conditions"]).drop(columns="sentence"),
)

COMPARISON: Comparison[Result] = Comparison(
    key="conditions",
    text="Do the conditions differ?",
    method=(
        "Conditions are compared on coverage (cells of the 10 × 10 grid that each person reached "
        "with the same number of first artifacts), typicality (both only with a backdrop) "
        "and convergence, by a paired t test "
        "where the same people did both (effect size d_z) and otherwise by Welch's (Hedges' g), "
        "with Holm's correction over these comparisons."
    ),
    test=_test,
    claims=lambda findings: {
        f"{test['measure'].capitalize()} in {test['a']} and {test['b']}": test
        for test in findings["conditions"]
    },
    sentences=lambda findings: sentences_of(findings["conditions"]),
    answer=_answer,
    plots={"conditions": FOREST},
    tables=_tables,
)
