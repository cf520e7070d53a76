"""Explore, from a click to the painted frame in Chromium, and from a notebook."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import pairwise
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

CLICKS = 9
PRESS_MS = 70  # from the button going down to the click, which starts the clock
PAINTED = "document.querySelector('.js-plotly-plot')?._fullData?.length > 0"
TOGGLE = "document.querySelector('[data-field=hidden]').click()"

# In Gray's code each click changes one box, and no set of boxes comes twice.
_BOXES = (0, 1, 0, 2, 0, 1, 0, 3, 0)
_SLIDE = """const slider = document.querySelector("input[data-field=step]");
    slider.stepDown();
    slider.dispatchEvent(new Event("input", {bubbles: true}))"""
_FIGURE = """() => {
    const {data, layout} = document.querySelector(".js-plotly-plot");
    return JSON.stringify({data, layout});
}"""
# Plotly alone, given a figure that is already in the browser.
_REDRAW = "Plotly.react(plot, seen[0].data, seen.shift().layout)"
_MOVE_MARKS = """Plotly.animate(plot, {data: seen.shift().data.slice(0, 1)},
    {mode: "immediate", transition: {duration: 0}, frame: {duration: 0, redraw: false}})"""
_KINDS = {  # the work, its target, and its floor with the script for that
    "pair": ("Pair change", "3×", "only Plotly's redraw", _REDRAW),
    "toggle": ("Toggle", "4×", "only Plotly moving the marks", _MOVE_MARKS),
    "key": ("Toggle by keyboard", "4×", "only Plotly moving the marks", _MOVE_MARKS),
    "step": ("Scrubber step", "4×", "only Plotly moving the marks", _MOVE_MARKS),
}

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
    """Through the page's own controls. No view comes twice, so no cache holds its figure."""
    x, *others = study.visible_metrics[:7]
    pairs = [(x, y) for y in others] + [(each, others[-1]) for each in others[:-1]]
    port = free_port()
    words = ["benchmarks.plain_dash", str(study.folder), str(port), json.dumps(pairs)]
    plain = process_at([sys.executable, "-m", *words], port) if peer else nullcontext()
    with served(study.folder) as url, plain as plain_url:
        for kind, (work, target, least, script) in _KINDS.items():
            opening, figures = f"{url}#x={x}&y={others[0]}", []

            def own(page, kind=kind, figures=figures):
                figures.clear()
                for action in _actions(page, kind, study, pairs):
                    yield action
                    figures.append(page.evaluate(_FIGURE))

            def floor(page, script=script, figures=figures):
                page.evaluate("figures => void (window.seen = figures.map(JSON.parse))", figures)
                return [script] * len(figures)

            def floor_with_select(page, script=script, floor=floor):
                floor(page)
                page.evaluate("void (eraca.update = eraca.askAhead = () => {})")
                return (f"{click}; {script}" for click in _actions(page, "pair", study, pairs))

            def peers(page, button="toggle" if kind == "key" else kind, figures=figures):
                return [f"document.getElementById('{button}').click()"] * len(figures)

            ours, floors, theirs = _two_visits(opening, own), {}, {}
            if peer:
                floors[least], theirs = _two_visits(opening, floor), _two_visits(plain_url, peers)
            if peer and kind == "pair":
                floors["only that, and the select closing"] = _two_visits(
                    opening, floor_with_select
                )
            for visit, seconds in ours.items():
                against = "plain Dash", theirs.get(visit)
                yield Result(
                    f"{work}, {size}, {visit}", "browser", seconds, *against, target * peer
                )
                for part, visits in floors.items():
                    yield Result(part, "browser", visits[visit], *against)


def _two_visits(url: str, actions) -> dict[str, float]:
    """In a browser of their own, which is slower until it has compiled plotly.js."""
    medians = {}
    with browser_page() as page:
        for number, visit in enumerate(("first visit", "later visit"), 1):
            _open(page, f"{url}&rows={number}" if "#" in url else url)  # which makes each view new
            medians[visit] = click_to_paint(page, actions(page))
    return medians


def _open(page, url: str) -> None:
    page.goto("about:blank")
    page.goto(url)
    page.wait_for_function(PAINTED)
    page.wait_for_timeout(1000)


def _actions(page, kind: str, study: Study, pairs: list[tuple[str, str]]) -> Iterator[str]:
    if kind == "step":
        yield from [_SLIDE] * CLICKS
    elif kind in ("toggle", "key"):
        for place in _BOXES:
            box = page.locator("[data-field=hidden]").nth(place)
            yield _press(page, box, "keydown" if kind == "key" else "pointerdown")
    else:
        for (former_x, _), (x, y) in pairwise(pairs):
            label, metric = ("Up", y) if x == former_x else ("Across", x)
            page.get_by_role("textbox", name=label, exact=True).click()
            options = page.get_by_role("listbox").get_by_role("option")
            page.wait_for_timeout(300)
            yield _press(page, options.filter(has_text=study.metrics[metric].title).first)


def _press(page, control, event: str = "pointerdown") -> str:
    """Put the pointer or the space bar down, and give the script that completes the click."""
    control.evaluate("control => void (window.pressed = control)")
    control.dispatch_event(event, {"key": " "})
    page.wait_for_timeout(PRESS_MS)
    return "pressed.click()"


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
