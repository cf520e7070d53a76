"""How often each test fires on simulated studies: the tables in docs/methods.md.

Run `python -m benchmarks.calibration [STUDIES]`. Every draw is seeded.
"""

import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from itertools import product
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from eraca_dash import analyze, import_study
from eraca_dash.backdrop.sampling import WHOLE
from eraca_dash.findings.questions import convergence, home_regions, style, trends, typicality
from eraca_dash.findings.reference import Reference
from eraca_dash.findings.series import arrange
from eraca_dash.findings.spread import spread_ratio, spreads
from eraca_dash.findings.typicality import rank_artifacts
from eraca_dash.inference import FOUND, verdict
from eraca_dash.study.edit_logs import NOT_DRAFTS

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
DIMENSIONS = 32
# Each task's mean and spread. Everyone does two in this order, so their last is the narrower.
TASKS = {"wide": (0, 2), "middle": (3, 1), "narrow": (-2, 0.5)}

_BACKDROP_ROWS = 5000
_STUDIES_A_BACKDROP = 10


def simulated_work(random, people, each, carry, planted=None, width=2):
    """People × artifacts × metrics, standard normal unless an effect is planted."""
    work = random.standard_normal((people, each, width))
    for step in range(1, each):
        work[:, step] = carry * work[:, step - 1] + (1 - carry**2) ** 0.5 * work[:, step]
    own = random.standard_normal((people, 1, width))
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
            return work + (time - 0.5) * np.eye(width)[0]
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
        work = arrange(
            pd.DataFrame(roles), made.reshape(-1, len(METRICS)), groups, groups, {WHOLE: reference}
        )
        if fresh:
            returns = home_regions.baselines(work, study)
        yield _fired(work, returns, study)


def _fired(work, returns, seed) -> dict[str, bool]:
    ranked = rank_artifacts(work)
    means = [typicality.quartiles(ranked[own.complete])["typicality"] for own in work.series]
    logs = [convergence.spread_change(work, own)[1] for own in work.series]
    nearness = [home_regions.home_measures(work, own, returns)[1] for own in work.series]
    tests = {
        "typicality": [typicality.typicality_test(work, ranked, means)],
        "style": [style.style_test(work, seed)],
        "convergence": [convergence.convergence_test(logs)],
        "home_regions": [home_regions.home_test(work, nearness)],
        "trends": trends.trend_tests(work, trends.taus(work, work.points[:, :2]), METRICS),
    }
    return {key: any(test["verdict"] == FOUND for test in tests[key]) for key in TESTS}


def unit_vectors(normal):
    """Like embeddings, they share a direction and vary less along each further one."""
    vectors = normal / np.arange(1, DIMENSIONS + 1) ** 0.5 + 0.5
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def design_verdicts(design, people, planted, studies) -> Iterator[dict[str, bool]]:
    """The same with "tasks" (two of three, eight artifacts on each) or "vectors" (sixteen)."""
    random = np.random.default_rng([len(design), people, len(planted or "")])
    roles = pd.DataFrame(product(range(people), range(16)), columns=["participant", "order"])
    roles["condition"] = ""
    if design == "tasks":
        width = len(METRICS)
        shapes = {task: partial(np.polyval, line[::-1]) for task, line in TASKS.items()}
        done = [np.delete(list(TASKS), person % 3) for person in range(people)]
        tasks = np.repeat(done, 8).astype(object)
    else:
        width, shapes, tasks = DIMENSIONS, {WHOLE: unit_vectors}, np.full(len(roles), WHOLE, object)
    for study in range(studies):
        if fresh := study % _STUDIES_A_BACKDROP == 0:
            references = {}
            for task, shape in shapes.items():
                rows = shape(random.standard_normal((_BACKDROP_ROWS // 5, width)))
                scale = rows.std(0) if design == "tasks" else np.ones(width)
                references[task] = Reference.of(rows, rows.mean(0), scale)
        made = simulated_work(random, people, 16, 0.3, planted, width).reshape(-1, width)
        for task, shape in shapes.items():
            made[tasks == task] = shape(made[tasks == task])
        work = arrange(roles, made, tasks, tasks, references)
        if fresh:
            returns = home_regions.baselines(work, study)
        yield _fired(work, returns, study)


def simulated_log(random, people=12, each=6) -> pd.DataFrame:
    """Last drafts are the generator's own. Before each, `a` grows and `b` wanders to its value."""
    rows, work = [], simulated_work(random, people, each, 0.3)
    for person, piece in product(range(people), range(each)):
        drafts, (a, b) = random.integers(4, 13), work[person, piece]
        text = "".join(random.choice(list("abcdefghij"), 40))
        wander = np.cumsum([0, *random.normal(0, 0.2, drafts - 1)])
        rows += [
            (f"P{person}", f"piece {piece}", text[: 40 - 2 * left], a - left / 4, b + wander[left])
            for left in reversed(range(drafts))
        ]
    return pd.DataFrame(rows, columns=["participant", "piece", "text", *METRICS])


def draft_rates(studies: int) -> pd.DataFrame:
    """How often each card claims evidence on an edit log, imported as a user would."""
    random, fired = np.random.default_rng(0), []

    def note(answer, study) -> None:
        cards = {card["key"]: card["verdict"] == FOUND for card in analyze(study)["cards"]}
        fired.append({"The rows are": answer} | {test: cards[test] for test in TESTS})

    for _ in range(studies):
        rows = pd.DataFrame(random.standard_normal((_BACKDROP_ROWS // 5, 2)), columns=METRICS)
        log = simulated_log(random)
        with TemporaryDirectory() as folder, redirect_stderr(StringIO()):
            note("named as drafts", import_study(f"{folder}/named", rows, log, draft_of="piece"))
            study = import_study(f"{folder}/open", rows, log.drop(columns="piece"))
            note("in question", study)
            study.save_setting(NOT_DRAFTS, True)
            note("wrongly called no drafts", study)
    return pd.DataFrame(fired).groupby("The rows are", sort=False).mean()


def diversity_rate(shape, people, each, paired, narrower, studies) -> float:
    """How often two conditions' spreads differ. Everyone has a style, and one of two tasks."""
    random = np.random.default_rng([len(shape), people, each, paired, round(100 * narrower)])
    width = DIMENSIONS if shape == "vectors" else len(METRICS)
    who = np.repeat(np.arange(2 * people) % (people if paired else 2 * people), each)
    conditions, tasks = np.repeat(["a", "b"], people * each), who % 2
    found = 0
    for _ in range(studies):
        normal = 0.3**0.5 * random.standard_normal((2 * people, width))[who]
        normal += 0.7**0.5 * random.standard_normal(normal.shape)
        normal[conditions == "b"] *= narrower
        points = (SHAPES | {"vectors": unit_vectors})[shape](normal + tasks[:, None] / 2)
        measured = spreads(points, who, conditions, tasks)
        found += verdict(spread_ratio(measured["a"], measured["b"])["p"]) == FOUND
    return found / studies


def design_tables(studies: int) -> None:
    designs = pd.MultiIndex.from_product(
        [("tasks", "vectors"), (12, 24)], names=["Design", "Participants"]
    )

    def rates(planted, count) -> pd.DataFrame:
        runs = (pd.DataFrame(design_verdicts(*each, planted, count)).mean() for each in designs)
        return pd.DataFrame(runs, designs)

    show("False positives by design", rates(None, 3 * studies))
    power = {test: rates(test, studies)[test] for test in TESTS}
    show("Power by design", pd.DataFrame(power), "{:.0%}")


def diversity_tables(studies: int) -> None:
    sizes = [(12, 1, False), (50, 1, False), (12, 6, False), (12, 6, True), (24, 6, True)]
    index = pd.MultiIndex.from_tuples(
        sizes, names=["People a condition", "Artifacts each", "Paired"]
    )
    for title, narrower, count in (("False positives", 1, 4 * studies), ("Power", 0.75, studies)):
        rates = {
            shape: [diversity_rate(shape, *size, narrower, count) for size in sizes]
            for shape in (*SHAPES, "vectors")
        }
        show(f"{title} of diversity", pd.DataFrame(rates, index))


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
    design_tables(studies)
    show("False positives with drafts", draft_rates(3 * studies))
    diversity_tables(studies)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
