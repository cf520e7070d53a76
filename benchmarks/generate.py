"""Own generators and metrics: local processes beside a plain loop and joblib, and Dask's cost."""

import time
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import eraca_dash as eraca
from benchmarks.harness import Result, timed
from eraca_dash.importing.generation.schedule import Schedule

WORKERS = 2
# joblib settles between the least duration and twice that, half of which is spent waiting.
BATCH_SECONDS = 0.75 * Schedule.MIN_IDEAL_BATCH_DURATION


def functions(steps: int):
    """A cave dug by a random walk, and its metrics. Nested, so they travel as a notebook's do."""

    def cave(rng):
        grid, x, y = [["#"] * 16 for _ in range(16)], 8, 8
        for dx, dy in rng.integers(-1, 2, (steps, 2)).tolist():
            x, y = (x + dx) % 16, (y + dy) % 16
            grid[y][x] = "#" if grid[y][x] == "." else "."
        return ["".join(row) for row in grid]

    return cave, {
        "open": lambda level: sum(row.count(".") for row in level),
        "edges": lambda level: sum(row.count(".#") for row in level),
    }


def by_hand(generator, metrics, count: int, target: Path, jobs: int) -> None:
    """What a researcher would write instead: a seeded loop, saved as a table."""

    def row(seed):
        level = generator(np.random.default_rng(seed))
        return {"text": "\n".join(level)} | {name: f(level) for name, f in metrics.items()}

    if jobs == 1:
        rows = list(map(row, range(count)))
    else:
        parallel = joblib.Parallel(jobs)
        rows = parallel(joblib.delayed(row)(seed) for seed in range(count))
    pd.DataFrame(rows).to_parquet(target)


def once(work) -> float:
    return timed(work, repeats=1, warm=False)


def run(scratch: Path) -> Iterator[Result]:
    def study(steps: int, count: int, workers) -> float:
        generator, metrics = functions(steps)
        options = {"count": count, "metrics": metrics, "workers": workers, "replace": True}
        return once(lambda: eraca.import_study(scratch / "caves", generator, **options))

    study(100, 100, 0)  # loads the compiled kernel
    for name, steps, count in [("quick", 200, 100_000), ("slow", 50_000, 400)]:
        seconds = study(steps, count, WORKERS)
        for peer, jobs in [("a plain loop", 1), ("joblib.Parallel", WORKERS)]:
            job = (*functions(steps), count, scratch / "caves.parquet", jobs)
            peer_seconds = once(lambda job=job: by_hand(*job))
            work = f"{count:,} {name} artifacts to a study"
            yield Result(work, "Python", seconds, f"{peer}, to a table only", peer_seconds)

    from distributed import Client, LocalCluster

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=WORKERS, **options) as cluster, Client(cluster) as client:
        study(100, 100, client)
        yield Result("400 slow artifacts to a study on Dask", "Python", study(50_000, 400, client))
        # With one trivial artifact a task, the time that more tasks add is all overhead.
        tasks, usual = 1000, Schedule.MIN_IDEAL_BATCH_DURATION
        Schedule.MIN_IDEAL_BATCH_DURATION = 0
        try:
            few, cpu = study(1, 10, client), time.process_time()
            each = (study(1, tasks + 10, client) - few) / tasks
            central = (time.process_time() - cpu) / tasks
        finally:
            Schedule.MIN_IDEAL_BATCH_DURATION = usual
    tasks_a_second = 100 / BATCH_SECONDS
    useful = min(1 / (1 + each * WORKERS / BATCH_SECONDS), 1 / (central * tasks_a_second))
    yield Result(
        "overhead of one Dask task",
        "Python",
        each,
        note=f"{central * 1000:.1f} ms of CPU in client and scheduler; ESTIMATE for 100 workers, "
        f"with no network delay: {100 * useful:.0f}× one worker",
    )
