"""Tests across participants, on one number a person, and what they are made of."""

from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict, cast

import numpy as np

from eraca_dash.arrays import Floats

ALPHA = 0.05
FEWEST_PEOPLE = 3
MOST_CONDITIONS = 12  # that are compared in pairs
SMALL_STUDY = 6  # below this, only a large effect can show

FOUND, NO_EVIDENCE, TOO_FEW, NO_CLAIM = "evidence", "no evidence", "too few to tell", "no claim"
TOO_FEW_TO_TELL = f"{TOO_FEW.capitalize()}: "  # opens the sentence of that verdict


class Tested(TypedDict):
    people: int
    p: float | None
    verdict: str


class MeanTest(Tested):
    mean: float | None
    low: float | None
    high: float | None


class Corrected(TypedDict):
    """One of a family of tests, which `holm` completes."""

    p: float | None
    p_holm: NotRequired[float | None]
    verdict: NotRequired[str]


Claim = Tested | Corrected


def withhold(test: Claim) -> None:
    """Something else than what was asked about could explain the result."""
    test["p"], test["verdict"] = None, NO_CLAIM
    if "p_holm" in test:
        cast(Corrected, test)["p_holm"] = None


def p_text(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    digits = 2 if p >= 0.1 else 4 if round(p, 3) == ALPHA else 3
    return f"p = {p:.{digits}f}"


def verdict(p: float | None) -> str:
    return TOO_FEW if p is None else FOUND if p < ALPHA else NO_EVIDENCE


def known(values: Iterable[float | None]) -> Floats:
    """Sorted, so that no sum depends on who is listed first."""
    numbers = np.array(list(values), float)
    return np.sort(numbers[np.isfinite(numbers)])


def mean_of(values: Iterable[float | None]) -> float | None:
    numbers = [value for value in values if value is not None]
    return sum(numbers) / len(numbers) if numbers else None


def mean_test(
    values: Iterable[float | None],
    chance: float,
    *,
    below: bool = False,
    shared_variance: float = 0.0,
    chance_variance: float = 0.0,
) -> MeanTest:
    """A one-sample t test with its 95% interval; one-sided with `below`.

    `shared_variance` is that of the baseline itself, which more people do not shrink. Where all
    have the very same value, `chance_variance` stands in for theirs; without it only signs count.
    """
    from scipy.special import stdtr, stdtrit

    numbers = known(values)
    count = len(numbers)
    mean = float(numbers.mean()) if count else None
    low = high = p = None
    if mean is not None and count >= FEWEST_PEOPLE:
        between = float(numbers.var(ddof=1)) if np.ptp(numbers) > 1e-12 else chance_variance
        if variance := between / count + shared_variance:
            error = variance**0.5
            p = float(2 * stdtr(count - 1, -abs(mean - chance) / error))
            margin = float(stdtrit(count - 1, 1 - ALPHA / 2) * error)
            low, high = mean - margin, mean + margin
        else:
            p = 1.0 if abs(mean - chance) < 1e-12 else 2.0 ** (1 - count)
        if below:
            p = p / 2 if mean < chance else 1 - p / 2
    return {"people": count, "mean": mean, "low": low, "high": high, "p": p, "verdict": verdict(p)}


def percentile_test(
    values: Iterable[float | None], baseline: float, *, below: bool = False
) -> MeanTest:
    """Test percentiles against 0.5. They were ranked among `baseline` random cases."""
    test = mean_test(values, 0.5, below=below, shared_variance=1 / (12 * baseline))
    if test["low"] is not None and test["high"] is not None:
        test["low"], test["high"] = max(test["low"], 0.0), min(test["high"], 1.0)
    return test


def holm(tests: Sequence[Corrected]) -> None:
    """Give each test a `p_holm`, corrected for all that could be run, and judge it by that."""
    run = sorted((test["p"], place) for place, test in enumerate(tests) if test["p"] is not None)
    corrected = np.maximum.accumulate([p * (len(run) - i) for i, (p, _) in enumerate(run)])
    for test in tests:
        test["p_holm"], test["verdict"] = None, TOO_FEW
    for (_, place), p in zip(run, corrected.clip(max=1).tolist(), strict=True):
        tests[place]["p_holm"], tests[place]["verdict"] = p, verdict(p)


def squared_distances(points: Floats) -> Floats:
    """Between all rows, for each matrix of a stack."""
    moved = points - points[..., :1, :]
    products = moved @ moved.swapaxes(-1, -2)
    lengths = np.diagonal(products, axis1=-2, axis2=-1)
    scale = lengths[..., :, None] + lengths[..., None, :]
    squared = scale - 2 * products
    squared[squared < 1e-13 * scale] = 0  # copies are at no distance, whatever the rounding
    return squared
