"""A selection in 10 million rows, with nothing cached, beside DuckDB. Its bins are square."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

import eraca_dash as eraca
from benchmarks.explore import PAINTED
from benchmarks.harness import Result, browser_page, click_to_paint, served, timed
from benchmarks.inputs import simulated
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid
from eraca_dash.backdrop.row_sets import rows_inside
from eraca_dash.backdrop.selection import Region, Selection
from eraca_dash.study.study import Study

ROWS, ACROSS = 10_000_000, 40
WHERE = {"normal0": (0.0, 1.0), "skewed1": (0.5, 1.1)}  # a tenth of the rows
PAIR = ("normal4", "skewed5")


def run(scratch: Path) -> Iterator[Result]:
    study = simulated(scratch / "large", ROWS)
    yield from _beside_duckdb(study)
    yield from _in_browser(study)


def _beside_duckdb(study: Study) -> Iterator[Result]:
    backdrop, database = study.backdrop, duckdb.connect()
    columns = {name: pa.array(backdrop.column(name), from_pandas=True) for name in backdrop.stats}
    database.from_arrow(pa.table(columns)).create("backdrop")  # its own format, in memory
    inside = " AND ".join(f"{name} BETWEEN {low} AND {high}" for name, (low, high) in WHERE.items())

    def query(pair: tuple[str, str], answer: str = "count(*)", where: str = inside) -> dict:
        bins = ", ".join(
            f"floor(({name} - {stats.min}) * {ACROSS / (stats.max - stats.min)}::DOUBLE)::INT"
            for name in pair
            for stats in [backdrop.stats[name]]
        )
        sql = f"SELECT {bins}, {answer} AS answer FROM backdrop WHERE {where} GROUP BY ALL"
        return database.execute(sql).fetchnumpy()

    def hexbin(**options: object) -> object:
        return eraca.hexbin(study, *PAIR, gridsize=ACROSS, **options)

    assert hexbin(where=WHERE)["count"].sum() == query(PAIR)["answer"].sum()
    ours, theirs = timed(lambda: hexbin(where=WHERE), 15), timed(lambda: query(PAIR), 15)
    yield Result("A selection on one other pair, 10M rows", "Python", ours, "DuckDB", theirs, "3×")
    read = [backdrop.column(name).view(np.int64) for name in (*WHERE, *PAIR)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        floor = timed(lambda: list(pool.map(np.max, read)), 15)
    yield Result("only reading its four columns, on every core", "Python", floor, "DuckDB", theirs)

    pairs = list(combinations(backdrop.stats, 2))
    grids = [make_grid(backdrop, x, y) for x, y in pairs]

    def all_pairs(selection: Selection) -> object:
        return count_afresh(backdrop, grids, among=rows_inside(backdrop, selection))

    ours = timed(lambda: all_pairs(Selection.within(WHERE)), 9)
    theirs = timed(lambda: [query(pair) for pair in pairs], 3)
    yield Result("A selection on 21 pairs, 10M rows", "Python", ours, "DuckDB", theirs, "10×")
    ours = timed(lambda: all_pairs(Selection(((_lasso(0),),))), 9)
    yield Result("A lasso of 100 corners on 21 pairs, 10M rows", "Python", ours)

    ours = timed(lambda: hexbin(value="normal0"), 9)
    theirs = timed(lambda: query(PAIR, "max(normal0), min(normal0), avg(normal0)", "true"), 9)
    yield Result("A column's mean and best, 10M rows", "Python", ours, "DuckDB", theirs)


def _lasso(shift: float) -> Region:
    """An oval round about a tenth of the rows."""
    turn = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    corners = np.column_stack([0.5 + shift + 0.55 * np.cos(turn), 0.8 + 0.35 * np.sin(turn)])
    return Region(*WHERE, "", tuple(corners.round(4).ravel().tolist()))


def _in_browser(study: Study) -> Iterator[Result]:
    lassos = [json.dumps(str(_lasso(number / 50))) for number in range(9)]
    with served(study.folder) as url, browser_page() as page:
        page.goto(f"{url}#page=corner")
        page.wait_for_function(PAINTED)
        page.wait_for_timeout(2000)
        seconds = click_to_paint(page, [f"eraca.update({{lasso: {each}}})" for each in lassos])
    yield Result("Lasso to painted Corner, 10M rows", "browser", seconds, target="about 200 ms")
