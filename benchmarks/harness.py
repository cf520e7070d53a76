"""What the benchmarks share: timing, the command, and a served study in a browser."""

import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from eraca_dash.resources import server_home
from eraca_dash.server.local_key import stored_key
from tests.lab import free_port

ERACA = [sys.executable, "-m", "eraca_dash"]


@dataclass(frozen=True)
class Result:
    """One line of the report. `run(scratch)` in each benchmark module yields these."""

    work: str
    interface: str  # browser, CLI, Python or HTTP
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""
    note: str = ""


def timed(work: Callable[[], object], repeats: int = 5, warm: bool = True) -> float:
    """The median seconds that a call takes."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*arguments: object) -> str:
    """Run `eraca` in a new process, as a user would."""
    words = [*ERACA, *map(str, arguments)]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def key_header() -> dict[str, str]:
    return {"Authorization": f"Bearer {stored_key(server_home())}"}


@contextmanager
def process_at(words: list[str], port: int) -> Iterator[str]:
    """Start a server, and give its address once it answers."""
    url, key = f"http://127.0.0.1:{port}/", key_header()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 120
            while True:
                try:
                    urllib.request.urlopen(urllib.request.Request(url, headers=key)).close()
                    break
                except OSError:
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)
            yield url
        finally:
            server.terminate()


def served(*studies: Path, port: int = 0):
    port = port or free_port()
    return process_at(
        [*ERACA, "serve", *map(str, studies), "--port", str(port), "--no-browser"], port
    )


@contextmanager
def browser_page() -> Iterator:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(
            viewport={"width": 1280, "height": 720}, extra_http_headers=key_header()
        )
        browser.close()


_UNTIL_PAINTED = """() => new Promise(resolve => {
    const plot = document.querySelector(".js-plotly-plot"), start = performance.now();
    // Before any other task that is waiting, since those cannot delay a frame that is painted.
    const stop = () => resolve((performance.now() - start) / 1000);
    const afterFrame = () => scheduler.postTask(stop, {priority: "user-blocking"});
    for (const drawn of ["plotly_afterplot", "plotly_transitioning"]) {  // or only the marks moved
        plot.once(drawn, () => requestAnimationFrame(afterFrame));
    }
    ACTION;
})"""


def paint_time(page, action: str) -> float:
    """The seconds from a JavaScript action to the frame that shows the redrawn plot."""
    seconds = page.evaluate(_UNTIL_PAINTED.replace("ACTION", action))
    page.wait_for_timeout(400)  # let what follows the paint finish before the next click
    return seconds


def click_to_paint(page, actions: Iterable[str]) -> float:
    return statistics.median(paint_time(page, action) for action in actions)
