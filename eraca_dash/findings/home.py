"""Question 4, its other half: do people keep returning to a home region?"""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from eraca_dash.backdrop.sampling import Floats, Indices, thinned
from eraca_dash.findings.inference import FOUND, NO_CLAIM, Result, mean_of, percentile_test
from eraca_dash.findings.reference import mid_rank
from eraca_dash.findings.series import OrderedArtifacts, Series, squared_distances
from eraca_dash.findings.style import STRONG_CARRY_OVER, carry_over
from eraca_dash.findings.typicality import usable

STEPS = 3
FEWEST_ARTIFACTS = 2 * STEPS  # with fewer, some artifact has none that far from it
LONGEST = 200
RANDOM_SETS = 1000

_BLOCK = 1 << 18

Baselines = dict[str, dict[int, Floats]]


def baselines(work: OrderedArtifacts, seed: int) -> Baselines:
    """What chance gives, for each group and each length of series that was made under it."""
    sizes = defaultdict(set)
    for series in work.series:
        for group, rows in _runs(work, series).items():
            sizes[group].add(len(rows))
    return {
        group: random_returns(reference.points, sizes[group], seed)
        for group, reference in usable(work.references).items()
    }


def home_measures(work: OrderedArtifacts, series: Series, chance: Baselines) -> Result:
    """How near the person comes back, and where that falls among random sets."""
    distances, ranks = [], []
    for group, rows in _runs(work, series).items():
        if (baseline := chance.get(group, {}).get(len(rows))) is not None:
            distance = np.median(np.sqrt(_apart(work.points[rows]).min(1)))
            distances.append(float(distance))
            ranks.append(float(mid_rank(baseline, distance)))
    return {"home_distance": mean_of(distances), "home_percentile": mean_of(ranks)}


def home_test(work: OrderedArtifacts, percentiles: Sequence[float | None]) -> Result:
    test = percentile_test(percentiles, RANDOM_SETS, below=True)
    runs = [each.complete for each in work.series if len(each.complete) >= FEWEST_ARTIFACTS]
    test["carry_over"] = carry_over([work.points[rows] for rows in runs])[0] if runs else None
    # Someone who only ever takes small steps is near their earlier work without having left it.
    if test["verdict"] == FOUND and test["carry_over"] >= STRONG_CARRY_OVER:
        test |= {"p": None, "verdict": NO_CLAIM}
    return test


def random_returns(points: Floats, sizes: Collection[int], seed: int) -> dict[int, Floats]:
    """For each size, the sorted return distances of random sets of that many rows."""
    sizes = [size for size in sizes if size <= len(points)]
    if not sizes:
        return {}
    # Every set is drawn at full length, so one person's baseline does not depend on the others.
    random, length = np.random.default_rng(seed), min(LONGEST, len(points))
    sets = np.array([random.choice(len(points), length, replace=False) for _ in range(RANDOM_SETS)])
    longest = max(sizes)
    medians = defaultdict(list)
    step = max(1, _BLOCK // longest**2)
    for start in range(0, RANDOM_SETS, step):
        # Row n − 1 of the running minimum serves the sets' first n members, for every n at once.
        nearest = np.minimum.accumulate(
            _apart(points[sets[start : start + step, :longest]]), axis=1
        )
        for size in sizes:
            medians[size].append(np.median(np.sqrt(nearest[:, size - 1, :size]), axis=1))
    return {size: np.sort(np.concatenate(parts)) for size, parts in medians.items()}


def home_region(work: OrderedArtifacts, series: Series, plane: list[int]) -> Result | None:
    """On two metrics, the circle of the person's return distance that they came back to most."""
    runs = _runs(work, series)
    if not runs:
        return None
    group, rows = max(runs.items(), key=lambda run: len(run[1]))
    points, reference = work.points[rows][:, plane], work.references[group]
    apart = np.sqrt(_apart(points))
    radius = float(np.median(apart.min(1)))
    near = radius * (1 + 1e-9)
    centre = points[(apart <= near).sum(1).argmax()]
    return {
        "radius": radius,
        "centre": (centre * reference.scale[plane] + reference.mean[plane]).tolist(),
        "radii": (radius * reference.scale[plane]).tolist(),
        "members": rows[np.linalg.norm(points - centre, axis=1) <= near].tolist(),
    }


def _runs(work: OrderedArtifacts, series: Series) -> dict[str, Indices]:
    """A series split by group, since each group has its own baseline."""
    groups = work.groups[series.complete]
    runs = {
        group: thinned(series.complete[groups == group], LONGEST) for group in dict.fromkeys(groups)
    }
    return {
        group: rows
        for group, rows in runs.items()
        if len(set(work.order[rows])) >= FEWEST_ARTIFACTS
    }


def _apart(points: Floats) -> Floats:
    """Squared distances; infinite between artifacts made too close in time to be a return."""
    places = np.arange(points.shape[-2])
    return squared_distances(points) + np.where(abs(places[:, None] - places) < STEPS, np.inf, 0)
