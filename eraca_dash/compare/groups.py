"""A backdrop's groups compared: generators, parameter settings or prompts."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.backdrop.pools import Pools, pools_of
from eraca_dash.backdrop.sampling import Floats, Indices, values_at, varying
from eraca_dash.findings import Comparison, Findings, Inputs
from eraca_dash.inference import ALPHA, FOUND, Corrected, holm, known, p_text, squared_distances
from eraca_dash.phrases import listing, signed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import TASK
from eraca_dash.text_tables import CORRECTED_P, Columns, Tables, short, table, two_places

SAMPLE = 500
PERMUTATIONS = 999
EVERY_PAIR_UP_TO = 6  # groups; with more, each is compared with the next
MOST_COMPARISONS = 40  # past this, Holm's correction would leave no p that can pass

_FEWEST_ROWS = 5


class MetricTest(Corrected):
    metric: str
    mean_a: float | None
    mean_b: float | None
    shift: float | None
    gap: float | None


class GroupTest(Corrected, total=False):
    a: str
    b: str
    rows_a: int
    rows_b: int
    energy: float | None
    chance_mean: float | None
    chance_high: float | None
    metrics: list[MetricTest]
    sentence: str


class Result(Findings):
    groups: list[GroupTest]


def _test(inputs: Inputs, findings: Result) -> None:
    findings["groups"] = []
    if inputs.backdrop is None:
        return
    names = ordered_groups(inputs.backdrop)
    pairs = list(combinations(names, 2) if len(names) <= EVERY_PAIR_UP_TO else pairwise(names))
    if len(pairs) > MOST_COMPARISONS:
        findings["notes"].append(
            "There are too many groups to compare all: pick two on the Compare tab."
        )
        pairs = []
    findings["groups"] = compare_groups(
        inputs.backdrop,
        findings["metrics"],
        pairs,
        findings["seed"],
        inputs.progress,
        inputs.task or TASK,
    )
    for test in findings["groups"]:
        test["sentence"] = group_sentence(test, findings["titles"])


def compare_groups(
    backdrop: Backdrop,
    metrics: Sequence[str],
    pairs: Sequence[tuple[str, str]],
    seed: int,
    progress: Progress = quiet,
    task: str = TASK,
) -> list[GroupTest]:
    """Each pair's energy distance against shuffled labels, and the metrics on which it differs."""
    metrics = varying(backdrop, metrics)
    if not pairs or not metrics:
        return []
    pools = pools_of(backdrop, task)
    samples = pools.sample(SAMPLE, seed)
    mean = np.array([backdrop.body(name).mean for name in metrics], float)
    scale = np.array([backdrop.body(name).std for name in metrics], float)
    tests: list[GroupTest] = []
    for done, pair in enumerate(pairs):
        progress(done / len(pairs), "Comparing the groups")
        a, b = (values_at(backdrop, metrics, rows) for rows in _like_for_like(pools, samples, pair))
        if not len(a):
            tests.append({"a": pair[0], "b": pair[1], **energy_test(a, b, seed), "metrics": []})
            continue
        # A metric that one of the two mostly lacks would leave no complete row.
        shared = (np.isfinite(a).mean(0) >= 0.5) & (np.isfinite(b).mean(0) >= 0.5)
        test = energy_test(((a - mean) / scale)[:, shared], ((b - mean) / scale)[:, shared], seed)
        each = [
            _metric_test(name, a[:, column], b[:, column], scale[column])
            for column, name in enumerate(metrics)
        ]
        holm(each)
        tests.append({"a": pair[0], "b": pair[1], **test, "metrics": each})
    holm(tests)
    return tests


def _like_for_like(
    pools: Pools, samples: dict[str, Indices], pair: tuple[str, str]
) -> list[Indices]:
    """Rows of two groups. With tasks, as many from each on every task that they share."""
    if not pools.by_task:
        return [samples[group] for group in pair]
    a, b = (
        {pool.task: samples[name] for name, pool in pools.named.items() if pool.group == group}
        for group in pair
    )
    shared = [task for task in a if task in b][:SAMPLE]
    sizes = {task: min(len(a[task]), len(b[task]), SAMPLE // len(shared)) for task in shared}
    return [
        np.array([row for task, size in sizes.items() for row in own[task][:size]], np.intp)
        for own in (a, b)
    ]


def energy_test(a: Floats, b: Floats, seed: int) -> GroupTest:
    """2 E|a − b| − E|a − a′| − E|b − b′| on complete rows, and the same with shuffled labels."""
    a, b = (points[np.isfinite(points).all(1)] for points in (a, b))
    if min(len(a), len(b)) < _FEWEST_ROWS or not a.size:
        return GroupTest(
            rows_a=len(a), rows_b=len(b), energy=None, chance_mean=None, chance_high=None, p=None
        )
    distances = np.sqrt(squared_distances(np.concatenate([a, b])))
    weights = np.tile(np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)]), (PERMUTATIONS + 1, 1))
    np.random.default_rng(seed).permuted(weights[1:], axis=1, out=weights[1:])
    energy = np.maximum(-((weights @ distances) * weights).sum(1), 0)
    return {
        "rows_a": len(a),
        "rows_b": len(b),
        "energy": float(energy[0]),
        "chance_mean": float(energy[1:].mean()),
        "chance_high": float(np.quantile(energy[1:], 1 - ALPHA)),
        "p": float((energy >= energy[0] - 1e-12).mean()),
    }


def _metric_test(metric: str, a: Floats, b: Floats, scale: float) -> MetricTest:
    """Kolmogorov and Smirnov's test, which sees a change of spread or shape as well as a shift."""
    from scipy.stats import ks_2samp, kstwobign

    a, b = known(a), known(b)
    if min(len(a), len(b)) < _FEWEST_ROWS:
        return MetricTest(metric=metric, mean_a=None, mean_b=None, shift=None, gap=None, p=None)
    gap = ks_2samp(a, b, method="asymp").statistic
    return {
        "metric": metric,
        "mean_a": float(a.mean()),
        "mean_b": float(b.mean()),
        "shift": float((b.mean() - a.mean()) / scale),
        "gap": float(gap),
        # The limiting distribution is the more cautious on small samples and lattices.
        "p": float(kstwobign.sf(gap * np.sqrt(len(a) * len(b) / (len(a) + len(b))))),
    }


def group_sentence(test: GroupTest, titles: dict[str, str], *, planned: bool = True) -> str:
    pair = f"{test['a']} and {test['b']}"
    if test["p_holm"] is None:
        return f"Too few complete rows to tell whether {pair} differ."
    numbers = (
        f"energy distance {test['energy']:.3g}, where 95% of shuffles give under "
        f"{test['chance_high']:.2g}; {'' if planned else 'un'}corrected {p_text(test['p_holm'])}"
    )
    if test["verdict"] != FOUND:
        return f"No evidence that {pair} differ ({numbers})."
    differing = [
        titles[each["metric"]] for each in _largest_first(test) if each["verdict"] == FOUND
    ]
    most = f", most on {listing(differing[:3])}" if differing else ""
    return f"{pair} differ ({numbers}){most}."


def _largest_first(test: GroupTest) -> list[MetricTest]:
    return sorted(test["metrics"], key=lambda each: -(each["gap"] or 0))


def _tables(findings: Result) -> Tables:
    def differing(tests: list[MetricTest]) -> str:
        found = [findings["titles"][each["metric"]] for each in tests if each["verdict"] == FOUND]
        others = [findings["titles"][each["metric"]] for each in tests if each["verdict"] != FOUND]
        if len(found) <= max(len(others), 3):
            return ", ".join(found) or "none"
        return f"all but {', '.join(others)}" if others else "all"

    columns: Columns = {
        "A": ("a", str),
        "B": ("b", str),
        "Energy distance": ("energy", "{:.3f}".format),
        "Shuffled, 95% under": ("chance_high", "{:.3f}".format),
        **CORRECTED_P,
        "Metrics that differ": ("metrics", differing),
    }
    return {"Groups": table(findings["groups"], columns)} if findings["groups"] else {}


def metric_differences(test: GroupTest, titles: dict[str, str]) -> pd.DataFrame:
    """How two groups differ on each metric, the largest difference first."""
    columns: Columns = {
        "Metric": ("metric", titles.__getitem__),
        f"Mean of {test['a']}": ("mean_a", short),
        f"Mean of {test['b']}": ("mean_b", short),
        f"{test['b']} − {test['a']} (SD)": ("shift", signed),
        "Largest gap (KS)": ("gap", two_places),
        **CORRECTED_P,
        "Differs": ("verdict", str),
    }
    return table(_largest_first(test), columns)


COMPARISON: Comparison[Result] = Comparison(
    key="groups",
    text="Do the backdrop’s groups differ?",
    method=(
        "Groups of the backdrop are compared by energy distance on the standardised metrics, on up "
        f"to {SAMPLE} random rows each (equally many on each task), against {PERMUTATIONS} "
        "shuffles of their labels, with Holm's correction over the pairs; and metric by metric by "
        "the Kolmogorov–Smirnov test, with Holm's correction over the metrics."
    ),
    test=_test,
    claims=lambda findings: {f"{test['a']} and {test['b']}": test for test in findings["groups"]},
    sentences=lambda findings: [test["sentence"] for test in findings["groups"]],
    tables=_tables,
    appendix=lambda findings: {
        f"{test['a']} and {test['b']}": metric_differences(test, findings["titles"])
        for test in findings["groups"]
    },
)
