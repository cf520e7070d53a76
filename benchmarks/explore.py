"""Explore, from a click to the painted frame in Chromium, and from a notebook."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import corner
import matplotlib.pyplot as plt
import numpy as np

import eraca_dash as eraca
from benchmarks import inputs
from benchmarks.harness import (
    Result,
    browser_page,
    click_to_paint,
    command,
    free_port,
    process_at,
    served,
    timed,
)
from eraca_dash.study.study import Study

CLICKS = 12
PAINTED = "document.querySelector('.js-plotly-plot')?._fullData?.length > 0"
TOGGLE = "document.querySelector('[data-field=hidden]').click()"

_OPEN_TAB = """(name) => new Promise(resolve => {
    const start = performance.now();
    const painted = () => requestAnimationFrame(() => setTimeout(() =>
        resolve((performance.now() - start) / 1000)));
    const look = () => {
        const plot = document.querySelector(".js-plotly-plot");
        plot?.layout?.uirevision === name && plot.querySelector(".imagelayer image")
            ? painted() : setTimeout(look, 2);
    };
    document.querySelector(`nav a[href*="page=${name}"]`).click();
    look();
})"""


def run(scratch: Path) -> Iterator[Result]:
    pilot = inputs.pilot(scratch / "pilot")
    yield from _start_up(pilot)
    yield from clicks(pilot, pilot.name, peer=True)
    yield from _other_views(pilot)
    yield from clicks(inputs.simulated(scratch / "large", 10_000_000), "10M rows", peer=True)
    yield from clicks(inputs.simulated(scratch / "wide", 100_000, 200), "200 metrics")
    crowd = inputs.simulated(scratch / "crowd", 100_000, people=500, each=200)
    yield from clicks(crowd, "500 people, 100,000 artifacts")
    for study, size in ((pilot, pilot.name), (crowd, "100,000 artifacts")):
        for plot in (eraca.pair_plot, eraca.corner_plot, eraca.trajectory_plot):
            yield Result(
                f"`{plot.__name__}`, {size}", "Python", timed(lambda p=plot, s=study: p(s), 3)
            )
        yield Result(
            f"`eraca info`, {size}", "CLI", timed(lambda s=study: command("info", s.folder), 3)
        )


def clicks(study: Study, size: str, *, peer: bool = False) -> Iterator[Result]:
    x, *ys = study.visible_metrics[:5]
    last = int(study.artifacts["order"].max())
    actions = {
        "pair": [
            f"eraca.update({{y: {json.dumps(ys[(n + 1) % len(ys)])}}})" for n in range(CLICKS)
        ],
        "toggle": [TOGGLE] * CLICKS,
        "step": [f"eraca.update({{step: {last - 1 - n % 2}}})" for n in range(CLICKS)],
    }
    with browser_page() as page:
        with served(study.folder) as url:
            page.goto(f"{url}#x={x}&y={ys[0]}")
            page.wait_for_function(PAINTED)
            page.wait_for_timeout(2000)
            ours = {name: click_to_paint(page, steps) for name, steps in actions.items()}
        theirs = {}
        if peer:
            port = free_port()
            words = [
                sys.executable,
                "-m",
                "benchmarks.plain_dash",
                str(study.folder),
                str(port),
                x,
                *ys,
            ]
            with process_at(words, port) as url:
                page.goto(url)
                page.wait_for_function(PAINTED)
                theirs = {
                    name: click_to_paint(
                        page, [f"document.getElementById('{name}').click()"] * CLICKS
                    )
                    for name in actions
                }
    for name, work in (("pair", "Pair change"), ("toggle", "Toggle"), ("step", "Scrubber step")):
        target = "4×, about 50 ms" * peer
        yield Result(
            f"{work}, {size}", "browser", ours[name], "plain Dash", theirs.get(name), target
        )


def _start_up(study: Study) -> Iterator[Result]:
    times, port = [], free_port()
    with browser_page() as page:
        for _ in range(7):
            page.goto("about:blank")
            page.wait_for_timeout(1000)
            start = time.perf_counter()
            with served(study.folder, port=port) as url:
                page.goto(url, wait_until="commit")
                page.wait_for_function(PAINTED)
                times.append(time.perf_counter() - start)
    work, target = "`eraca serve` to the first plot", "about 2 s"
    yield Result(f"{work}, a browser's first visit", "browser", times[0], target=target)
    yield Result(f"{work}, later visits", "browser", statistics.median(times[1:]), target=target)
    yield Result("`eraca --help`", "CLI", timed(lambda: command("--help")))


def _other_views(study: Study) -> Iterator[Result]:
    names = study.visible_metrics[:7]
    rows = np.nan_to_num(np.column_stack([study.backdrop.column(name) for name in names]))

    def corner_py() -> None:
        figure = corner.corner(rows, labels=names)
        corner.overplot_points(figure, study.artifacts[names].to_numpy())
        figure.canvas.draw()
        plt.close(figure)

    opened: dict[str, list[float]] = {"corner": [], "trajectories": [], "pair": []}
    toggled = {}
    with served(study.folder) as url, browser_page() as page:
        page.goto(url)
        page.wait_for_function(PAINTED)
        for name in list(opened) * 5:
            page.wait_for_timeout(500)
            opened[name].append(page.evaluate(_OPEN_TAB, name))
        for name in ("corner", "trajectories"):
            page.evaluate(_OPEN_TAB, name)
            page.wait_for_timeout(500)
            toggled[name] = click_to_paint(page, [TOGGLE] * CLICKS)
    ours = statistics.median(opened["corner"])
    yield Result(
        f"Open Corner, {study.name}", "browser", ours, "corner.py", timed(corner_py, 3), "5×"
    )
    yield Result(
        f"Open Trajectories, {study.name}", "browser", statistics.median(opened["trajectories"])
    )
    for name, seconds in toggled.items():
        yield Result(f"Toggle in {name.capitalize()}, {study.name}", "browser", seconds)
