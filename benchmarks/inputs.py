"""Simulated studies to time, with the awkward shapes that real metrics have."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import eraca_dash as eraca
from eraca_dash.importing.create import create_study
from eraca_dash.study.study import Study

SHAPES = {
    "normal": lambda random, rows: random.normal(size=rows),
    "skewed": lambda random, rows: random.lognormal(0, 1, rows),
    "lattice": lambda random, rows: random.integers(0, 150, rows).astype(float),
    "patchy": lambda random, rows: np.where(random.random(rows) < 0.4, np.nan, random.random(rows)),
}


def columns(rows: int, metrics: int, seed: int) -> dict[str, np.ndarray]:
    """normal0, skewed1, lattice2, patchy3, normal4 and so on."""
    random, shapes = np.random.default_rng(seed), list(SHAPES.items())
    return {
        f"{name}{index}": make(random, rows)
        for index in range(metrics)
        for name, make in [shapes[index % len(shapes)]]
    }


def batches(rows: int, metrics: int) -> Iterator[pa.Table]:
    for start in range(0, rows, 500_000):
        yield pa.table(columns(min(500_000, rows - start), metrics, seed=start))


def artifacts(people: int, each: int, metrics: int) -> pd.DataFrame:
    roles = {
        "participant": np.repeat([f"Simulated {number + 1}" for number in range(people)], each),
        "order": np.tile(np.arange(1, each + 1), people),
    }
    return pd.DataFrame(roles | columns(people * each, metrics, seed=1))


def simulated(folder: Path, rows: int, metrics: int = 7, people: int = 4, each: int = 10) -> Study:
    made = artifacts(people, each, metrics)
    return create_study(folder, backdrop=batches(rows, metrics), artifacts=made)


def pilot(folder: Path) -> Study:
    """The paper's study where ERACA_SAMPLES has it, or else a simulated one of its size."""
    if not os.environ.get("ERACA_SAMPLES"):
        return simulated(folder.with_name("pilot-sized"), 57_159)
    tables = Path(os.environ["ERACA_SAMPLES"], "redactionist", "tables")
    return eraca.import_study(
        folder, backdrop=tables / "backdrop.csv.gz", artifacts=tables / "artifacts.csv"
    )
