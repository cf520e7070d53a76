"""Binning with nothing cached, beside datashader and matplotlib."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import datashader
import pandas as pd
from matplotlib.figure import Figure

import eraca_dash as eraca
from benchmarks.harness import Result, timed
from benchmarks.inputs import simulated
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid
from eraca_dash.backdrop.precomputed import FILE_NAME

ACROSS = 40


def run(scratch: Path) -> Iterator[Result]:
    for rows in (50_000, 10_000_000):
        yield from _compare(scratch / str(rows), rows)


def _compare(folder: Path, rows: int) -> Iterator[Result]:
    study = simulated(folder, rows)
    backdrop, large = study.backdrop, rows > 1_000_000
    (backdrop.folder / FILE_NAME).unlink()
    frame = pd.DataFrame({name: backdrop.column(name) for name in backdrop.stats})

    def shade(x: str, y: str) -> object:
        # Given the ranges, as we have them from import. Its bins are square, which is less work.
        x_range, y_range = ((backdrop.stats[name].min, backdrop.stats[name].max) for name in (x, y))
        return datashader.Canvas(ACROSS, ACROSS, x_range, y_range).points(frame, x, y)

    def ours(x: str, y: str, **options: bool) -> float:
        return timed(lambda: eraca.hexbin(study, x, y, gridsize=ACROSS, **options), 15)

    work, pair = f"One pair, {rows:,} rows", ("normal0", "normal4")
    yield Result(
        work, "Python", ours(*pair), "datashader", timed(lambda: shade(*pair), 15), "2×" * large
    )
    theirs = timed(
        lambda: Figure().subplots().hexbin(frame[pair[0]], frame[pair[1]], gridsize=ACROSS), 3
    )
    yield Result(work, "Python", ours(*pair), "matplotlib", theirs, "40×" * large)
    for odd in (("skewed1", "skewed5"), ("lattice2", "patchy3")):
        theirs = timed(lambda odd=odd: shade(*odd), 15)
        yield Result(
            f"{work}, {odd[0][:-1]} × {odd[1][:-1]}", "Python", ours(*odd), "datashader", theirs
        )
    yield Result(
        f"{work}, both axes log", "Python", ours("skewed1", "skewed5", x_log=True, y_log=True)
    )

    pairs = list(combinations(frame, 2))
    grids = [make_grid(backdrop, x, y) for x, y in pairs]
    yield Result(
        f"21 pairs, {rows:,} rows",
        "Python",
        timed(lambda: count_afresh(backdrop, grids), 7),
        "datashader",
        timed(lambda: [shade(x, y) for x, y in pairs], 3),
        "4×" * large,
    )
