"""Question 5: what moves with time?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from eraca_dash.backdrop.sampling import Floats, Indices, thinned
from eraca_dash.findings.inference import Result, holm, mean_test
from eraca_dash.findings.series import OrderedArtifacts
from eraca_dash.findings.typicality import RARE

FEWEST_ARTIFACTS = 4
LONGEST = 1000


def taus(work: OrderedArtifacts, values: Floats) -> Floats:
    """Kendall's τ-b with order: a row for each series, a column for each column of `values`."""
    found = np.full((len(work.series), values.shape[1]), np.nan)
    by_length: dict[int, dict[int, Indices]] = defaultdict(dict)
    for place, series in enumerate(work.series):
        rows = thinned(series.rows, LONGEST)
        by_length[len(rows)][place] = rows
    for length, alike in by_length.items():
        if length >= FEWEST_ARTIFACTS:
            rows = np.array(list(alike.values()))
            found[list(alike)] = _tau_b(work.order[rows], values[rows])
    return found


def trend_tests(work: OrderedArtifacts, found: Floats, metrics: Sequence[str]) -> list[Result]:
    """One test a metric, on each person's mean τ, with Holm's correction."""
    names = [series.participant for series in work.series]
    person = np.unique(names, return_inverse=True)[1]
    sums, counts = np.zeros((2, len(set(names)), len(metrics)))
    np.add.at(sums, person, np.nan_to_num(found))
    np.add.at(counts, person, np.isfinite(found))
    means = sums / np.where(counts, counts, np.nan)
    n = max(FEWEST_ARTIFACTS, min((len(series.rows) for series in work.series), default=0))
    variance = (4 * n + 10) / (9 * n * (n - 1))  # of τ, when order does not matter
    tests = []
    for metric, column in zip(metrics, means.T, strict=True):
        test = mean_test(column, 0.0, chance_variance=variance)
        if test["p"] is not None:
            test["low"], test["high"] = max(test["low"], -1.0), min(test["high"], 1.0)
        tests.append({"metric": metric, "tau": test.pop("mean")} | test)
    holm(tests)
    return tests


def excursions(ranked: Floats) -> Result:
    """How many separate trips went into the rarest 5%, and whether the last one ended."""
    rare = ranked[np.isfinite(ranked)] < RARE
    trips = int(rare[:1].sum() + (rare[1:] & ~rare[:-1]).sum())
    return {
        "excursions": trips if len(rare) else None,
        "came_back": not rare[-1] if trips else None,
    }


def _tau_b(order: Floats, values: Floats) -> Floats:
    """`order` is series × place, ascending; `values` is series × place × metric."""
    score, moved, later = np.zeros((3, len(values), values.shape[2]))
    present = np.isfinite(values)
    for lag in range(1, order.shape[1]):
        after, before = values[:, lag:], values[:, :-lag]
        signs = (after > before).view(np.int8) - (after < before).view(np.int8)
        untied = (order[:, lag:] > order[:, :-lag])[..., None]
        score += (signs * untied).sum(1)
        moved += (signs != 0).sum(1)
        later += (untied & present[:, lag:] & present[:, :-lag]).sum(1)
    # Someone whose metric never moves shows no trend; leaving them out would overstate the rest.
    tau = score / np.sqrt(np.maximum(moved * later, 1))
    return np.where((later > 0) & (present.sum(1) >= FEWEST_ARTIFACTS), tau, np.nan)
