"""Shares and settings on a large sweep, beside the pandas script that a researcher would write."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import eraca_dash as eraca
from benchmarks.harness import Result, command, timed

PARAMETERS = ["hills", "gaps", "theme"]
METRICS = [f"metric_{number}" for number in range(7)]
WANTED = (1.0, 1.5)


def sweep(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    hills, gaps, theme = rng.random(rows), rng.integers(0, 10, rows), rng.integers(0, 3, rows)
    table = {"hills": hills, "gaps": gaps, "theme": pd.array(["cave", "sky", "sea"]).take(theme)}
    for number, name in enumerate(METRICS):
        signal = np.sin(3 * hills + number) + gaps / (5 + number) + theme * number / 7
        table[name] = signal + rng.normal(0, 0.3, rows)
    return pd.DataFrame(table)


def by_hand(table: pd.DataFrame) -> dict[tuple[str, str], float]:
    """On every row, with no ρ, no check of independence and no rows held out."""
    levels = table[PARAMETERS].assign(hills=pd.qcut(table["hills"], 20, labels=False))
    shares = {}
    for name in PARAMETERS:
        grouped = table[METRICS].groupby(levels[name])
        squares = (grouped.mean() - table[METRICS].mean()).pow(2).mul(grouped.size(), axis=0)
        for metric, share in (squares.sum() / len(table) / table[METRICS].var()).items():
            shares[name, metric] = share
    inside = table[METRICS[0]].between(*WANTED)
    inside.groupby([levels[name] for name in PARAMETERS]).mean().nlargest(10)
    return shares


def on_rows(rows: int, folder: Path) -> Iterator[Result]:
    table = sweep(rows)
    eraca.import_study(folder, table, parameters=PARAMETERS)

    def analyze():  # The folder is opened afresh, so nothing is remembered.
        return eraca.analyze_parameters(folder, where={METRICS[0]: WANTED})

    found, exact = analyze(), by_hand(table)
    error = max(abs(it["share"] - exact[it["parameter"], it["metric"]]) for it in found["effects"])
    yield Result(
        f"21 shares and the best settings, {rows:,} rows",
        "Python",
        timed(analyze, repeats=3, warm=False),
        "pandas groupby",
        timed(lambda: by_hand(table), repeats=1, warm=False),
        note=f"uses {found['rows']:,} rows; shares within {error:.3f} of the peer's on all",
    )
    if rows == found["rows"]:  # Ranking every column for ρ is half of our time.
        numbers = table.drop(columns="theme")
        yield Result(
            f"The same, beside a peer that also gives ρ, {rows:,} rows",
            "Python",
            timed(analyze, repeats=3, warm=False),
            "pandas groupby and corr",
            timed(lambda: (by_hand(table), numbers.corr("spearman")), repeats=3, warm=False),
        )
    view = f'#lasso=["{METRICS[0]}",{WANTED[0]},{WANTED[1]}]'
    seconds = timed(lambda: command("parameters", folder, "--view", view), repeats=1)
    yield Result(f"The same, {rows:,} rows", "CLI", seconds)


def run(scratch: Path) -> Iterator[Result]:
    for rows in (100_000, 10_000_000):
        yield from on_rows(rows, scratch / f"sweep-{rows}")
