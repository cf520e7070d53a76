"""The findings, through each interface, beside the same measures written with SciPy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.harness import Result, browser_page, command, served, timed
from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.findings.api import analyze
from eraca_dash.importing.create import create_study
from eraca_dash.study.study import Study

_BATCH = 1_000_000
_TO_THE_ANSWERS = """async () => {
  const frame = () => new Promise(requestAnimationFrame), start = performance.now();
  [...document.links].find((link) => link.textContent.trim() === "Findings").click();
  while (!document.querySelector(".findings-answers")) await frame();
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}"""


def simulated(folder: Path, rows: int, metrics: int, people: int, each: int) -> Study:
    """A third of the metrics are normal, a third skewed, and a third on a lattice."""
    random = np.random.default_rng(0)

    def columns(count):
        shapes = (random.normal, random.lognormal, lambda size: random.poisson(5, size) * 1.0)
        return {f"m{number}": shapes[number % 3](size=count) for number in range(metrics)}

    roles = {
        "participant": np.repeat([f"P{number}" for number in range(people)], each),
        "order": np.tile(np.arange(each), people),
    }
    batches = (pa.table(columns(min(_BATCH, rows - start))) for start in range(0, rows, _BATCH))
    return create_study(
        folder, backdrop=batches, artifacts=pd.DataFrame(roles | columns(people * each))
    )


def with_scipy(study: Study) -> None:
    """Typicality, convergence and trends only, on samples of the same sizes as ours."""
    from scipy import stats
    from scipy.spatial import KDTree
    from scipy.spatial.distance import pdist

    metrics = list(study.metrics)
    picked = np.random.default_rng(0).choice(study.backdrop.rows, 20_000, replace=False)
    rows = study.backdrop.take(picked)[metrics]
    made = (study.artifacts[metrics] - rows.mean()) / rows.std()
    rows = stats.zscore(rows)
    tree, k = KDTree(rows), round(len(rows) ** 0.5)
    baseline = tree.query(rows[:4000], [k + 1])[0][:, 0]
    percentile = 100 - stats.percentileofscore(baseline, tree.query(made, [k])[0][:, 0])
    people = []
    for _, own in made.groupby(study.artifacts["participant"]):
        half = len(own) // 2
        taus = [stats.kendalltau(range(len(own)), own[name]).statistic for name in metrics]
        ratio = pdist(own[-half:]).mean() / pdist(own[:half]).mean()
        people.append([percentile[own.index].mean() - 50, np.log(ratio), *taus])
    stats.ttest_1samp(people, 0)


def run(scratch: Path) -> Iterator[Result]:
    cases = {
        "57k rows, 11 metrics, 4 × 10": ((57_159, 11, 4, 10), "about 1 s"),
        "10M rows, 7 metrics, 200 × 50": ((10_000_000, 7, 200, 50), "about 10 s"),
        "100k rows, 7 metrics, 500 × 200": ((100_000, 7, 500, 200), ""),
        "30k rows, 200 metrics, 24 × 10": ((30_000, 200, 24, 10), ""),
    }
    for number, (size, (shape, target)) in enumerate(cases.items()):
        study, work = simulated(scratch / f"findings-{number}", *shape), f"Findings: {size}"
        ours = timed(lambda s=study: analyze(s.folder), 1 + 2 * bool(target), warm=not number)
        if not target:
            yield Result(work, "Python", ours)
            continue
        peer = timed(lambda s=study: with_scipy(s), 1, warm=not number)
        yield Result(
            work, "Python", ours, "SciPy script", peer, target, "the peer answers three of the five"
        )
        yield Result(
            work,
            "CLI",
            timed(lambda s=study: command("findings", s.folder), 3, warm=False),
            target=target,
        )
        yield from _in_browser(study, work, target)
    yield Result(
        "Rank the pairs of 200 metrics", "Python", timed(lambda: rank_pairs(study.backdrop), 3)
    )


def _in_browser(study: Study, work: str, target: str) -> Iterator[Result]:
    with served(study.folder) as url, browser_page() as page:
        page.goto(url)

        def open_tab(name, painted):
            page.get_by_role("link", name=name, exact=True).click()
            page.locator(f"{painted} g.xtick").last.wait_for(timeout=120_000)

        for label in (work, f"{work}, cached"):
            open_tab("Pair", "#explore-plot")
            seconds = timed(lambda: open_tab("Findings", ".finding.trends"), 1, warm=False)
            yield Result(label, "browser", seconds, target=target * (label == work))
        waits = []
        for _ in range(5):
            open_tab("Pair", "#explore-plot")
            waits.append(page.evaluate(_TO_THE_ANSWERS) / 1000)
            page.locator(".finding.trends g.xtick").last.wait_for()
        label = f"{work}, cached, to the first answer"
        yield Result(label, "browser", float(np.median(waits)), target="about 200 ms")
