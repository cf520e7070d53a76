"""Interface conditions compared, with the participant as the unit."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from eraca_dash.findings.inference import FEWEST_PEOPLE, Result, holm, known, mean_test, t_test

MEASURES = {
    "coverage": "cells_at_common_count",
    "typicality": "typicality",
    "convergence": "log_spread_ratio",
}
MOST_CONDITIONS = 12


def common_count(conditions: Sequence[str], counts: Sequence[int]) -> int:
    """How many of everyone's first artifacts coverage is compared on.

    It is the shortest series' length, but someone who stopped very early does not set it.
    """
    made = pd.DataFrame({"condition": conditions, "count": counts}).query("count > 0")
    if made.empty:
        return 0
    usual = made.groupby("condition")["count"].median().min()
    return int(made["count"][made["count"] >= usual / 2].min())


def compare_conditions(series: Sequence[Result]) -> list[Result]:
    """Each two conditions on each measure, with Holm's correction over them all."""
    conditions = named_conditions(series)
    if len(conditions) > MOST_CONDITIONS:
        return []
    tests = []
    for measure, key in MEASURES.items():
        values: dict[str, dict[str, float]] = {condition: {} for condition in conditions}
        for row in series:
            if row["condition"] and row[key] is not None:
                values[row["condition"]][row["participant"]] = row[key]
        for a, b in combinations(conditions, 2):
            tests.append({"measure": measure, "a": a, "b": b} | difference(values[a], values[b]))
    holm(tests)
    return tests


def named_conditions(series: Sequence[Result]) -> list[str]:
    return sorted({row["condition"] for row in series} - {""})


def difference(a: Mapping[str, float], b: Mapping[str, float]) -> Result:
    """b − a: paired, on those who did both, or unpaired, on those who did one.

    Where there are both kinds, the design that holds more measurements is used.
    """
    both = a.keys() & b.keys()
    only_a, only_b = a.keys() - both, b.keys() - both
    unpaired = len(only_a) + len(only_b) if min(len(only_a), len(only_b)) >= FEWEST_PEOPLE else 0
    paired = bool(both) and (not unpaired or len(both) >= max(FEWEST_PEOPLE, unpaired / 2))
    first = known(a[person] for person in (both if paired else only_a))
    second = known(b[person] for person in (both if paired else only_b))
    result: Result = {
        "paired": paired,
        "people_a": len(first),
        "people_b": len(second),
        "left_out": len(only_a | only_b) if paired else len(both),
        "mean_a": float(first.mean()) if len(first) else None,
        "mean_b": float(second.mean()) if len(second) else None,
    }
    result |= dict.fromkeys(("difference", "low", "high", "effect_size", "p"))
    if not len(first) or not len(second):
        return result
    gap = result["difference"] = result["mean_b"] - result["mean_a"]
    if min(len(first), len(second)) < FEWEST_PEOPLE:
        return result
    if paired:
        changes = known(b[person] - a[person] for person in both)
        test = mean_test(changes, 0.0)
        size = None if test["low"] is None else float(gap / changes.std(ddof=1))
        return result | {key: test[key] for key in ("low", "high", "p")} | {"effect_size": size}
    return result | _welch(first, second, gap)


def _welch(first: np.ndarray, second: np.ndarray, gap: float) -> Result:
    counts = np.array([len(first), len(second)])
    if max(np.ptp(first), np.ptp(second)) < 1e-12:
        # With no spread, only the chance of so clean a split is left to judge by.
        return {"p": 1.0 if abs(gap) < 1e-12 else 2 / comb(counts.sum(), counts[0])}
    variances = np.array([first.var(ddof=1), second.var(ddof=1)])
    errors = variances / counts
    p, margin = t_test(gap, errors.sum(), errors.sum() ** 2 / (errors**2 / (counts - 1)).sum())
    df = counts.sum() - 2
    hedges_g = gap / np.sqrt(variances @ (counts - 1) / df) * (1 - 3 / (4 * df - 1))
    return {"p": p, "low": gap - margin, "high": gap + margin, "effect_size": float(hedges_g)}
