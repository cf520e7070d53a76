"""A backdrop's groups compared: generators, parameter settings or prompts."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.backdrop.pools import Pools, pools_of
from eraca_dash.backdrop.sampling import values_at, varying
from eraca_dash.findings import Comparison, Findings, Inputs, whole_scale
from eraca_dash.inference import ALPHA, FOUND, Corrected, holm, known, p_text, squared_distances
from eraca_dash.phrases import listing, signed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import TASK
from eraca_dash.text_tables import CORRECTED_P, Columns, Tables, short, table, two_places

SAMPLE = 500
PERMUTATIONS = 999
MOST_GROUPS = 48  # that are compared in every pair
FEW_PAIRS = 15  # with more, a pair gets its sentence and its metrics only on request

_FEWEST_ROWS = 5
_ALL_SAMPLES = 6_000  # many groups get smaller samples
_BATCH, _MOST_BATCHES = 100, 20
_ENOUGH_AS_FAR = 10  # shuffles, after which more could not make the result significant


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
    pairs = list(combinations(names, 2))
    if len(names) > MOST_GROUPS:
        findings["notes"].append(
            "There are too many groups to compare all: pick two on the Compare tab."
        )
        pairs = []
    metrics, seed, task = findings["metrics"], findings["seed"], inputs.task or TASK
    findings["groups"] = compare_groups(
        inputs.backdrop, metrics, pairs, seed, inputs.progress, task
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
    size = min(SAMPLE, _ALL_SAMPLES // len({name for pair in pairs for name in pair}))
    samples = pools.sample(size, seed)
    mean, scale = whole_scale(backdrop, metrics)
    tests: list[GroupTest] = []
    for done, pair in enumerate(pairs):
        progress(done / len(pairs), "Comparing the groups")
        rows = _like_for_like(pools, samples, pair, size)
        a, b = (values_at(backdrop, metrics, each) for each in rows)
        if not len(a):  # they share no task
            tests.append({"a": pair[0], "b": pair[1], **energy_test(a, b, seed), "metrics": []})
            continue
        # A metric that one of the two mostly lacks would leave no complete row.
        shared = (np.isfinite(a).mean(0) >= 0.5) & (np.isfinite(b).mean(0) >= 0.5)
        first, second = (((each - mean) / scale)[:, shared] for each in (a, b))
        test = energy_test(first, second, seed, family=len(pairs))
        each = [
            _metric_test(name, a[:, column], b[:, column], scale[column])
            for column, name in enumerate(metrics if len(pairs) <= FEW_PAIRS else [])
        ]
        holm(each)
        tests.append({"a": pair[0], "b": pair[1], **test, "metrics": each})
    holm(tests)
    return tests


def _like_for_like(
    pools: Pools, samples: dict[str, Indices], pair: tuple[str, str], most: int
) -> list[Indices]:
    """Rows of two groups. With tasks, as many from each on every task that they share."""
    if not pools.by_task:
        return [samples[group] for group in pair]
    a, b = (
        {pool.task: samples[name] for name, pool in pools.named.items() if pool.group == group}
        for group in pair
    )
    shared = [task for task in a if task in b][:most]
    sizes = {task: min(len(a[task]), len(b[task]), most // len(shared)) for task in shared}
    return [
        np.array([row for task, size in sizes.items() for row in own[task][:size]], np.intp)
        for own in (a, b)
    ]


def energy_test(a: Floats, b: Floats, seed: int, family: int = 1) -> GroupTest:
    """2 E|a − b| − E|a − a′| − E|b − b′| on complete rows, and the same with shuffled labels.

    One of a large `family` of tests needs a smaller p, and is shuffled only until that is settled.
    """
    from scipy.special import chdtrc

    a, b = (points[np.isfinite(points).all(1)] for points in (a, b))
    if min(len(a), len(b)) < _FEWEST_ROWS or not a.size:
        return GroupTest(
            rows_a=len(a), rows_b=len(b), energy=None, chance_mean=None, chance_high=None, p=None
        )
    distances = np.sqrt(squared_distances(np.concatenate([a, b])))
    labels = np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)])
    random = np.random.default_rng(seed)

    def shuffle(times: int) -> Floats:
        weights = random.permuted(np.tile(labels, (times, 1)), axis=1)
        return np.maximum(-((weights @ distances) * weights).sum(1), 0)

    energy = max(float(-labels @ distances @ labels), 0.0)
    chance = shuffle(PERMUTATIONS if family <= FEW_PAIRS else _BATCH)
    # Chance gives a weighted sum of χ², whose tail is no heavier than that of a single χ².
    bound = float(chdtrc(1, energy / chance.mean())) if chance.any() else 1.0
    as_far = int((chance >= energy - 1e-12).sum())
    if family > FEW_PAIRS and bound * family >= ALPHA:
        while as_far < _ENOUGH_AS_FAR and len(chance) < _BATCH * _MOST_BATCHES:
            chance = np.append(chance, shuffle(_BATCH))
            as_far = int((chance >= energy - 1e-12).sum())
    p = (as_far + 1) / (len(chance) + 1)
    return {
        "rows_a": len(a),
        "rows_b": len(b),
        "energy": energy,
        "chance_mean": float(chance.mean()),
        "chance_high": float(np.quantile(chance, 1 - ALPHA)),
        "p": min(p, bound) if family > FEW_PAIRS and not as_far else p,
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


def _sentences(findings: Result) -> list[str]:
    tests = findings["groups"]
    if len(tests) <= FEW_PAIRS:
        return [test["sentence"] for test in tests]
    measured = sorted((t for t in tests if t["energy"] is not None), key=lambda t: t["energy"] or 0)
    differ = sum(test["verdict"] == FOUND for test in tests)
    ends = zip(("The most alike", "The least alike"), measured[:1] + measured[-1:], strict=False)
    return [
        f"{differ:,} of the {len(tests):,} pairs of groups differ.",
        *(f"{which}: {test['sentence']}" for which, test in ends),
    ]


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
    if len(findings["groups"]) > FEW_PAIRS:
        return {"Energy distance between the groups (≈ no evidence)": _matrix(findings["groups"])}
    return {"Groups": table(findings["groups"], columns)} if findings["groups"] else {}


def _matrix(tests: list[GroupTest]) -> pd.DataFrame:
    """The columns are numbered, since so many names would not fit across."""
    names = list(dict.fromkeys(name for test in tests for name in (test["a"], test["b"])))
    cells = {(test["b"], test["a"]): distance_text(test) for test in tests}
    rows = [
        [f"{place}. {name}", *(cells.get((name, other), "") for other in names[:-1])]
        for place, name in enumerate(names, 1)
    ]
    return pd.DataFrame(rows, columns=["Group", *map(str, range(1, len(names)))], dtype=object)


def distance_text(test: GroupTest) -> str:
    if test["energy"] is None:
        return "–"
    return f"{'' if test['verdict'] == FOUND else '≈'}{test['energy']:.2f}"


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


_MANY = (
    f"With so many pairs, each was instead shuffled {_BATCH} to {_BATCH * _MOST_BATCHES:,} times, "
    "until its verdict was settled; where no shuffle went as far, p was at most the χ² bound on "
    "the distance ÷ its mean by chance."
)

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
    sentences=_sentences,
    tables=_tables,
    appendix=lambda findings: {
        f"{test['a']} and {test['b']}": metric_differences(test, findings["titles"])
        for test in findings["groups"]
        if test["metrics"]
    },
    method_detail=lambda findings: _MANY if len(findings["groups"]) > FEW_PAIRS else "",
)
