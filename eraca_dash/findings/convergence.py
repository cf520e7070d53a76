"""Question 4: do a person's artifacts draw together or apart?"""

import math
from collections.abc import Sequence

import numpy as np

from eraca_dash.backdrop.sampling import Floats, thinned
from eraca_dash.findings.inference import Result, mean_test
from eraca_dash.findings.series import OrderedArtifacts, Series, ends, squared_distances

FEWEST_ARTIFACTS = 4
LONGEST = 1000
COLLAPSE = 10  # a half that repeats one artifact counts as this many times narrower


def spread_change(work: OrderedArtifacts, series: Series) -> Result:
    """Mean pairwise distance in the later half over that in the earlier half, and its log."""
    rows = thinned(series.complete, LONGEST)
    nothing = {"spread_ratio": None, "log_spread_ratio": None}
    if len(rows) < FEWEST_ARTIFACTS:
        return nothing
    halves = [work.points[rows[half]] for half in ends(work.order[rows], len(rows) // 2)]
    if min(map(len, halves)) < 2:
        return nothing
    early, late = map(_mean_distance, halves)
    if early and late:
        return {"spread_ratio": late / early, "log_spread_ratio": math.log(late / early)}
    if early:
        return {"spread_ratio": 0.0, "log_spread_ratio": -math.log(COLLAPSE)}
    return {"spread_ratio": None, "log_spread_ratio": math.log(COLLAPSE)} if late else nothing


def convergence_test(logs: Sequence[float | None]) -> Result:
    test = mean_test(logs, 0.0)
    ratios = {"ratio": test.pop("mean"), "low": test["low"], "high": test["high"]}
    return test | {key: None if log is None else math.exp(log) for key, log in ratios.items()}


def _mean_distance(points: Floats) -> float:
    return float(np.sqrt(squared_distances(points)).sum()) / (len(points) * (len(points) - 1))
