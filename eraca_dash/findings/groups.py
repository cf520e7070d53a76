"""A backdrop's groups compared: generators, parameter settings or prompts."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from eraca_dash.backdrop.sampling import Floats, sample_groups, values_at, varying
from eraca_dash.findings.inference import ALPHA, Result, holm
from eraca_dash.findings.series import squared_distances
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import natural_key

SAMPLE = 500
PERMUTATIONS = 999
EVERY_PAIR_UP_TO = 6  # groups; with more, each is compared with the next
MOST_COMPARISONS = 40  # past this, Holm's correction would leave no p that can pass

_FEWEST_ROWS = 5
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)


def parameter_values(groups: Sequence[str]) -> dict[str, float]:
    """Groups by ascending value, if they are the settings of a number: "0.5" or "heat=0.5"."""
    values, stems = {}, set()
    for name in groups:
        stem, _, number = name.rpartition("=")
        if not _NUMBER.fullmatch(number.strip()):
            return {}
        values[name] = float(number)
        stems.add(stem)
    return dict(sorted(values.items(), key=lambda item: item[1])) if len(stems) == 1 else {}


def ordered_groups(backdrop: Backdrop) -> list[str]:
    return list(parameter_values(list(backdrop.groups))) or sorted(backdrop.groups, key=natural_key)


def planned_pairs(backdrop: Backdrop) -> list[tuple[str, str]]:
    names = ordered_groups(backdrop)
    if len(names) <= EVERY_PAIR_UP_TO:
        return list(combinations(names, 2))
    return list(pairwise(names)) if len(names) <= MOST_COMPARISONS + 1 else []


def compare_groups(
    backdrop: Backdrop,
    metrics: Sequence[str],
    pairs: Sequence[tuple[str, str]],
    seed: int,
    progress: Progress = quiet,
) -> list[Result]:
    """Each pair's energy distance against shuffled labels, and the metrics on which it differs."""
    metrics = varying(backdrop, metrics)
    if not pairs or not metrics:
        return []
    samples = sample_groups(backdrop, SAMPLE, seed)
    mean = np.array([backdrop.body(name).mean for name in metrics], float)
    scale = np.array([backdrop.body(name).std for name in metrics], float)
    tests = []
    for done, pair in enumerate(pairs):
        progress(done / len(pairs), "Comparing the groups")
        a, b = (values_at(backdrop, metrics, samples[group]) for group in pair)
        # A metric that one of the two mostly lacks would leave no complete row.
        shared = (np.isfinite(a).mean(0) >= 0.5) & (np.isfinite(b).mean(0) >= 0.5)
        test = energy_test(((a - mean) / scale)[:, shared], ((b - mean) / scale)[:, shared], seed)
        each = [
            {"metric": name} | _metric_test(a[:, column], b[:, column], scale[column])
            for column, name in enumerate(metrics)
        ]
        holm(each)
        tests.append({"a": pair[0], "b": pair[1], **test, "metrics": each})
    holm(tests)
    return tests


def energy_test(a: Floats, b: Floats, seed: int) -> Result:
    """2 E|a − b| − E|a − a′| − E|b − b′| on complete rows, and the same with shuffled labels."""
    a, b = (points[np.isfinite(points).all(1)] for points in (a, b))
    result: Result = {"rows_a": len(a), "rows_b": len(b)}
    if min(len(a), len(b)) < _FEWEST_ROWS or not a.size:
        return result | dict.fromkeys(("energy", "chance_mean", "chance_high", "p"))
    distances = np.sqrt(squared_distances(np.concatenate([a, b])))
    weights = np.tile(np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)]), (PERMUTATIONS + 1, 1))
    np.random.default_rng(seed).permuted(weights[1:], axis=1, out=weights[1:])
    energy = np.maximum(-((weights @ distances) * weights).sum(1), 0)
    return result | {
        "energy": float(energy[0]),
        "chance_mean": float(energy[1:].mean()),
        "chance_high": float(np.quantile(energy[1:], 1 - ALPHA)),
        "p": float((energy >= energy[0] - 1e-12).mean()),
    }


def _metric_test(a: Floats, b: Floats, scale: float) -> Result:
    """Kolmogorov and Smirnov's test, which sees a change of spread or shape as well as a shift."""
    from scipy.special import kolmogorov

    a, b = np.sort(a[np.isfinite(a)]), np.sort(b[np.isfinite(b)])
    if min(len(a), len(b)) < _FEWEST_ROWS:
        return dict.fromkeys(("mean_a", "mean_b", "shift", "gap", "p"))
    both = np.concatenate([a, b])
    gap = np.abs(
        a.searchsorted(both, "right") / len(a) - b.searchsorted(both, "right") / len(b)
    ).max()
    return {
        "mean_a": float(a.mean()),
        "mean_b": float(b.mean()),
        "shift": float((b.mean() - a.mean()) / scale),
        "gap": float(gap),
        "p": float(kolmogorov(gap * np.sqrt(len(a) * len(b) / len(both)))),
    }
