"""How far apart different people's artifacts lie, within a task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.arrays import Floats, Indices
from eraca_dash.findings.series import digests
from eraca_dash.inference import ALPHA, FEWEST_PEOPLE, Corrected

MOST_OTHERS = 2000  # artifacts that distinctness on metrics is measured to

_BLOCK = 1 << 18
_NOTHING = 1e-12


@dataclass(frozen=True)
class Spread:
    """The mean squared distance between two people's artifacts, and the same without each one."""

    people: Indices
    value: float
    without: Floats


class SpreadRatio(Corrected, total=False):
    a: str
    b: str
    people: int
    tasks: int
    ratio: float | None
    low: float | None
    high: float | None
    sentence: str


def spreads(
    points: Floats, people: Indices, conditions: Sequence[str], tasks: Sequence[str]
) -> dict[str, dict[str, Spread]]:
    """By condition, and by each of its tasks that enough people did. `people` are numbers."""
    members = defaultdict(list)
    for row in np.flatnonzero(np.isfinite(points).all(1)).tolist():
        members[conditions[row], tasks[row]].append(row)
    found: dict[str, dict[str, Spread]] = defaultdict(dict)
    for (condition, task), rows in sorted(members.items()):
        if len(set(people[rows])) >= FEWEST_PEOPLE:
            found[condition][task] = _spread(points[rows], people[rows])
    return found


def _spread(points: Floats, people: Indices) -> Spread:
    """From each person's mean and mean square, so that no pair is ever formed."""
    points = points - points.mean(0)
    by_person = pd.DataFrame(np.column_stack([points, (points**2).sum(1)])).groupby(people).mean()
    means, squares = by_person.to_numpy()[:, :-1], by_person.to_numpy()[:, -1]
    n = len(means)
    to_others = (n - 2) * squares + squares.sum() - 2 * ((means.sum(0) - means) * means).sum(1)
    total = max(float(to_others.sum()), 0)
    without = (total - 2 * to_others) / ((n - 1) * (n - 2))
    return Spread(by_person.index.to_numpy(), total / (n * (n - 1)), without)


def overall(by_task: Mapping[str, Spread]) -> float:
    values, weights = zip(
        *((each.value, len(each.people)) for each in by_task.values()), strict=True
    )
    return float(np.average(values, weights=weights))


def spread_ratio(a: Mapping[str, Spread], b: Mapping[str, Spread]) -> SpreadRatio:
    """b ÷ a on the tasks that they share, with a jackknife over participants."""
    from scipy.special import stdtr, stdtrit

    weights = {task: len(a[task].people) + len(b[task].people) for task in a if task in b}
    result = SpreadRatio(people=0, tasks=len(weights), ratio=None, low=None, high=None, p=None)
    if not weights:
        return result
    (first, less_a), (second, less_b) = _weighted(a, weights), _weighted(b, weights)
    without = pd.DataFrame({"a": less_a, "b": less_b})
    result["people"] = len(without)
    if first > _NOTHING:
        result["ratio"] = second / first
    if min(first, second, less_a.min(), less_b.min()) <= _NOTHING:
        return result  # one person holds all of a spread, so its log has no error to estimate
    log = np.log(second / first)
    shifts = np.log(without["b"].fillna(second) / without["a"].fillna(first)) - log
    strata = shifts.groupby([without["a"].isna(), without["b"].isna()])
    variances, freedoms = np.array([_jackknife(np.sort(each)) for _, each in strata]).T
    if (error := variances.sum() ** 0.5) > _NOTHING:
        freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
        margin = stdtrit(freedom, 1 - ALPHA / 2) * error
        result["low"], result["high"] = np.exp([log - margin, log + margin]).tolist()
        result["p"] = float(2 * stdtr(freedom, -abs(log) / error))
    return result


def _weighted(by_task: Mapping[str, Spread], weights: Mapping[str, int]) -> tuple[float, pd.Series]:
    """The weighted sum of the tasks' spreads, and the same without each person."""
    total = sum(weight * by_task[task].value for task, weight in weights.items())
    changes = pd.concat(
        pd.Series(weight * (by_task[task].without - by_task[task].value), by_task[task].people)
        for task, weight in weights.items()
    )
    return total, total + changes.groupby(level=0).sum()


def _jackknife(shifts: Floats) -> tuple[float, float]:
    """One stratum's variance, and its degrees of freedom.

    A variance that a few people make is known less well, so heavy tails lower the freedom.
    """
    n = len(shifts)
    if n == 1:
        return float(shifts[0] ** 2), 1
    squares = (shifts - shifts.mean()) ** 2
    kurtosis = (squares**2).mean() / squares.mean() ** 2 if squares.any() else 0
    return (n - 1) * float(squares.mean()), (n - 1) * 2 / max(kurtosis - 1, 2)


def distinctness(
    points: Floats, people: Indices, tasks: NDArray[np.object_], *, cosine: bool
) -> Floats:
    """Each artifact's mean distance to other people's artifacts on its task."""
    found = np.full(len(points), np.nan)
    complete = np.flatnonzero(np.isfinite(points).all(1))
    measure = _mean_cosine_distance if cosine else _mean_distance
    for places in pd.Series(complete).groupby(tasks[complete]).indices.values():
        rows = complete[places]
        with np.errstate(divide="ignore", invalid="ignore"):  # where there are no others
            found[rows] = measure(points[rows], people[rows])
    return found


def _mean_cosine_distance(points: Floats, people: Indices) -> Floats:
    units = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), _NOTHING)
    own = pd.DataFrame(units).groupby(people).transform("sum").to_numpy()
    others = len(units) - np.bincount(people)[people]
    return 1 - (units * (units.sum(0) - own)).sum(1) / others


def _mean_distance(points: Floats, people: Indices) -> Floats:
    from scipy.spatial.distance import cdist

    # Evenly through an order that the values decide, so that no name or place in a file does.
    sample = np.argsort(digests(points), kind="stable")[:: -(-len(points) // MOST_OTHERS)]
    means, step = np.empty(len(points)), _BLOCK // len(sample)
    for start in range(0, len(points), step):
        block = slice(start, start + step)
        other = people[block, None] != people[sample]
        means[block] = (cdist(points[block], points[sample]) * other).sum(1) / other.sum(1)
    return means
