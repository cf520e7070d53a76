"""Tests across participants, on one number a person."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eraca_dash.backdrop.sampling import Floats

Result = dict[str, Any]

ALPHA = 0.05
FEWEST_PEOPLE = 3
SMALL_STUDY = 6  # below this, only a large effect can show

FOUND, NO_EVIDENCE, TOO_FEW, NO_CLAIM = "evidence", "no evidence", "too few to tell", "no claim"


def verdict(p: float | None) -> str:
    return TOO_FEW if p is None else FOUND if p < ALPHA else NO_EVIDENCE


def known(values: Iterable[float | None]) -> Floats:
    """Sorted, so that no sum depends on who is listed first."""
    numbers = np.array(list(values), float)
    return np.sort(numbers[np.isfinite(numbers)])


def mean_of(values: Iterable[float | None]) -> float | None:
    numbers = [value for value in values if value is not None]
    return sum(numbers) / len(numbers) if numbers else None


def t_test(effect: float, variance: float, df: float) -> tuple[float, float]:
    """The two-sided p of an effect with this sampling variance, and its 95% margin."""
    from scipy.special import stdtr, stdtrit

    error = variance**0.5
    return float(2 * stdtr(df, -abs(effect) / error)), float(stdtrit(df, 1 - ALPHA / 2) * error)


def mean_test(
    values: Iterable[float | None],
    chance: float,
    *,
    below: bool = False,
    shared_variance: float = 0.0,
    chance_variance: float = 0.0,
) -> Result:
    """A one-sample t test with its 95% interval; one-sided with `below`.

    `shared_variance` is that of the baseline itself, which more people do not shrink. Where all
    have the very same value, `chance_variance` stands in for theirs; without it only signs count.
    """
    numbers = known(values)
    count = len(numbers)
    mean = float(numbers.mean()) if count else None
    low = high = p = None
    if mean is not None and count >= FEWEST_PEOPLE:
        between = float(numbers.var(ddof=1)) if np.ptp(numbers) > 1e-12 else chance_variance
        if variance := between / count + shared_variance:
            p, margin = t_test(mean - chance, variance, count - 1)
            low, high = mean - margin, mean + margin
        else:
            p = 1.0 if abs(mean - chance) < 1e-12 else 2.0 ** (1 - count)
        if below:
            p = p / 2 if mean < chance else 1 - p / 2
    return {"people": count, "mean": mean, "low": low, "high": high, "p": p, "verdict": verdict(p)}


def percentile_test(
    values: Iterable[float | None], baseline: float, *, below: bool = False
) -> Result:
    """Test percentiles against 0.5. They were ranked among `baseline` random cases."""
    test = mean_test(values, 0.5, below=below, shared_variance=1 / (12 * baseline))
    if test["p"] is not None:
        test["low"], test["high"] = max(test["low"], 0.0), min(test["high"], 1.0)
    return test


def holm(tests: Sequence[Result]) -> None:
    """Give each test a `p_holm`, corrected for all that could be run, and judge it by that."""
    run = sorted((test for test in tests if test["p"] is not None), key=lambda test: test["p"])
    corrected = np.maximum.accumulate([test["p"] * (len(run) - i) for i, test in enumerate(run)])
    for test in tests:
        test.update(p_holm=None, verdict=TOO_FEW)
    for test, p in zip(run, corrected.clip(max=1).tolist(), strict=True):
        test.update(p_holm=p, verdict=verdict(p))
