"""How often each test fires on simulated studies: the tables in docs/methods.md.

Run `python -m benchmarks.calibration [STUDIES]`. Every draw is seeded.
"""

import sys
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from eraca_dash.backdrop.sampling import WHOLE
from eraca_dash.findings.questions import convergence, home_regions, style, trends, typicality
from eraca_dash.findings.reference import Reference
from eraca_dash.findings.series import arrange
from eraca_dash.findings.typicality import rank_artifacts
from eraca_dash.inference import FOUND

TESTS = {
    "typicality": "Typicality",
    "style": "Style",
    "convergence": "Convergence",
    "home_regions": "Home regions",
    "trends": "Trends",
}
SHAPES = {
    "continuous": lambda normal: normal,
    "skewed": np.exp,
    "lattice": lambda normal: np.round(2 * normal),
}
CARRY_OVERS = (0.0, 0.3, 0.5)
SIZES = list(product((4, 8, 12, 24, 48), (6, 10, 20)))
METRICS = ["a", "b"]

_BACKDROP_ROWS = 5000
_STUDIES_A_BACKDROP = 10


def simulated_work(random, people, each, carry, planted=None):
    """People × artifacts × metrics, standard normal unless an effect is planted."""
    work = random.standard_normal((people, each, len(METRICS)))
    for step in range(1, each):
        work[:, step] = carry * work[:, step - 1] + (1 - carry**2) ** 0.5 * work[:, step]
    own = random.standard_normal((people, 1, len(METRICS)))
    time = np.linspace(0, 1, each)[:, None]
    match planted:
        case "typicality":
            return 1.25 * work
        case "style":
            return 0.3**0.5 * own + 0.7**0.5 * work
        case "convergence":
            return work * (1 - time / 2)
        case "home_regions":
            return np.where(random.random((people, each, 1)) < 0.6, own + 0.25 * work, work)
        case "trends":
            return work + (time - 0.5) * [1, 0]
    return work


def verdicts(shape, people, each, carry, planted, studies) -> Iterator[dict[str, bool]]:
    """For each simulated study, which tests found evidence."""
    seed = [list(SHAPES).index(shape), people, each, round(100 * carry), len(planted or "")]
    random = np.random.default_rng(seed)
    roles = {
        "participant": np.repeat([f"P{number}" for number in range(people)], each),
        "condition": "",
        "order": np.tile(np.arange(each), people),
    }
    groups = np.full(people * each, WHOLE, object)
    for study in range(studies):
        if fresh := study % _STUDIES_A_BACKDROP == 0:
            rows = SHAPES[shape](random.standard_normal((_BACKDROP_ROWS, len(METRICS))))
            reference = Reference.of(rows, rows.mean(0), rows.std(0))
        made = SHAPES[shape](simulated_work(random, people, each, carry, planted))
        columns = dict(zip(METRICS, made.reshape(-1, len(METRICS)).T, strict=True))
        work = arrange(pd.DataFrame(roles | columns), METRICS, groups, {WHOLE: reference})
        if fresh:
            returns = home_regions.baselines(work, study)
        ranked = rank_artifacts(work)
        means = [typicality.quartiles(ranked[own.complete])["typicality"] for own in work.series]
        logs = [convergence.spread_change(work, own)[1] for own in work.series]
        nearness = [home_regions.home_measures(work, own, returns)[1] for own in work.series]
        tests = {
            "typicality": [typicality.typicality_test(work, ranked, means)],
            "style": [style.style_test(work, study)],
            "convergence": [convergence.convergence_test(logs)],
            "home_regions": [home_regions.home_test(work, nearness)],
            "trends": trends.trend_tests(work, trends.taus(work, work.points), METRICS),
        }
        yield {key: any(test["verdict"] == FOUND for test in tests[key]) for key in TESTS}


def simulate(sizes, carry_overs, planted, studies) -> pd.DataFrame:
    return pd.DataFrame(
        {"Metrics": shape, "Participants": people, "Artifacts each": each, "Carry-over": carry}
        | fired
        for shape, (people, each), carry in product(SHAPES, sizes, carry_overs)
        for fired in verdicts(shape, people, each, carry, planted, studies)
    )


def show(title, rates: pd.DataFrame, form="{:.1%}") -> None:
    table = rates.map(form.format).rename(columns=TESTS).reset_index().astype(str)
    rows = [list(table), ["---"] * table.shape[1], *table.to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)


def main(studies: int) -> None:
    size, tests = ["Participants", "Artifacts each"], list(TESTS)
    null = simulate(SIZES, CARRY_OVERS, None, studies)
    show("False positives", null.groupby(["Metrics", "Carry-over"], sort=False)[tests].mean())
    null = pd.concat([null, simulate([(200, 50)], CARRY_OVERS, None, studies // 2)])
    show("False positives by size", null.groupby(size)[tests].mean())
    strong = simulate([(24, 10)], (0.7, 0.9), None, studies)
    show("False positives under strong carry-over", strong.groupby("Carry-over")[tests].mean())
    power = {
        test: simulate(SIZES, [0.3], test, studies).groupby(size)[test].mean() for test in TESTS
    }
    show("Power", pd.DataFrame(power), "{:.0%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
