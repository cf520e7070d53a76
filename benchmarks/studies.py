"""The Studies page, as a lab gathers studies."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import eraca_dash as eraca
from benchmarks.harness import Result, browser_page, served, timed
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.demo import LEVELS, build_demo
from tests.lab import PASSWORD, Researcher, gunicorn

COUNTS = (10, 100, 1_000)
HOME = {"route": {"fragment": "page=home"}}


def run(scratch: Path) -> Iterator[Result]:
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.gamma(4, 2, (5_000, 3)), columns=["m0", "m1", "m2"])
    made = rows[:400].assign(participant=np.repeat([f"P{n}" for n in range(25)], 16))
    model = eraca.import_study(scratch / "model", rows, made)
    before: dict[str, float] = {}
    for count in COUNTS:
        home = scratch / f"lab-{count}"
        _fill(home, model, count)
        for (work, interface), seconds in (_with_login(home) | _in_browser(home)).items():
            growth = f"{seconds / before[work]:.1f}× the time" if work in before else ""
            note = growth and f"{growth} of a tenth as many"
            yield Result(
                f"{work}, {count:,} studies", interface, seconds, target="linear", note=note
            )
            before[work] = seconds
    seconds = timed(lambda: build_demo(scratch / "demo" / LEVELS), repeats=1, warm=False)
    yield Result("Make the levels demo", "Python", seconds, target="a few seconds")


def _fill(home: Path, model, count: int) -> None:
    names = [f"study {number}" for number in range(count)]
    for name in names:
        shutil.copytree(model.folder, home / "studies" / name, copy_function=_copy)
    accounts = Accounts(home)
    accounts.add("editor", PASSWORD, "editor")
    with accounts.connect() as db:  # at once, since each share would wait for the disk
        shares = [(name, model.identity) for name in names]
        db.executemany("INSERT INTO shares VALUES ('editor', ?, ?, 'editor')", shares)


def _copy(source: str, target: str) -> None:
    """Each has its own database, last written an hour ago. The backdrops are shared."""
    if source.endswith(".sqlite"):
        shutil.copy(source, target)
        os.utime(target, (time.time() - 3600,) * 2)
    else:
        os.link(source, target)


def _with_login(home: Path) -> dict[tuple[str, str], float]:
    with gunicorn(home, ERACA_WORKERS=1) as server:
        editor = Researcher(server.url, "editor")

        def visit() -> None:
            assert "400 artifacts" in editor.call("route.data", HOME).text

        return {
            ("Studies page with login, first visit", "HTTP"): timed(visit, repeats=1, warm=False),
            ("Studies page with login, later visits", "HTTP"): timed(visit),
        }


def _in_browser(home: Path) -> dict[tuple[str, str], float]:
    with served(home / "studies") as url, browser_page() as page:
        page.goto(f"{url}#page=new-text")
        times = []
        for _ in range(6):
            page.locator("#home-list").wait_for(state="detached")
            page.locator(".page").wait_for()
            page.wait_for_timeout(300)
            times.append(page.evaluate(_UNTIL_LISTED))
            page.go_back()
        return {
            ("Studies page, first click to paint", "browser"): times[0],
            ("Studies page, later clicks to paint", "browser"): float(np.median(times[1:])),
        }


_UNTIL_LISTED = """() => new Promise(resolve => {
    const start = performance.now();
    const look = () => document.querySelector("#home-list .card")
        ? setTimeout(() => resolve((performance.now() - start) / 1000))
        : requestAnimationFrame(look);
    document.querySelector("a.brand").click();
    requestAnimationFrame(look);
})"""
