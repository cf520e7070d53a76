"""The lab server under load from wrk, on loopback, beside a plain Dash app with no login."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import requests

import eraca_dash as eraca
from benchmarks.harness import Result, command, timed
from eraca_dash.server.accounts import Accounts
from eraca_dash.study.settings import Setting
from tests.lab import (
    PASSWORD,
    ROOT,
    Researcher,
    callback_body,
    free_port,
    gunicorn,
    plot_body,
    running,
)

RESEARCHERS = 50
SECONDS = 8
METRICS = [f"m{number}" for number in range(7)]
VIEWS = [f"study=lab&page=pair&x={x}&y={y}" for x in METRICS for y in METRICS if x < y]
ENCODINGS = "gzip, deflate, br, zstd"

WRK_SCRIPT = """
local bodies, turn = {%s}, 0
request = function()
  turn = turn + 1
  return wrk.format("POST", nil, nil, bodies[turn %% #bodies + 1])
end
done = function(run, latency)
  local e = run.errors
  print(run.requests / run.duration * 1e6, latency:percentile(95) / 1000,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


def plain_server():
    """The usual way: a callback that returns a figure of hexagon markers from flask-caching."""
    from dash import Dash, Input, Output, dcc
    from flask_caching import Cache

    app = Dash(compress=True)
    app.layout = [dcc.Store("view"), dcc.Graph("plot")]
    cache = Cache(app.server, config={"CACHE_TYPE": "SimpleCache"})

    @app.callback(Output("plot", "figure"), Input("view", "data"))
    @cache.memoize()
    def draw(view):
        x, y, counts = np.random.default_rng(0).random((3, 2000)).round(4).tolist()
        marker = {"symbol": "hexagon", "color": counts}
        return {"data": [{"x": x, "y": y, "mode": "markers", "marker": marker}]}

    return app.server


def load(url: str, bodies: list, headers: dict, script: Path, connections=RESEARCHERS):
    """Requests a second, the 95th percentile in ms, and errors. No client pauses to think."""
    script.write_text(WRK_SCRIPT % ",".join(f"[==[{json.dumps(body)}]==]" for body in bodies))
    headers = headers | {"Content-Type": "application/json", "Accept-Encoding": ENCODINGS}
    words = ["wrk", "-t1", f"-c{connections}", "--timeout", "10s", "-s", str(script)]
    words += [f"-H{name}: {value}" for name, value in headers.items()]
    words.append(url)
    subprocess.run([*words, "-d2s"], check=True, capture_output=True)
    report = subprocess.run([*words, f"-d{SECONDS}s"], check=True, capture_output=True, text=True)
    return tuple(map(float, report.stdout.splitlines()[-1].split()))


def plain_rate(scratch: Path) -> float:
    port = free_port()
    words = [sys.executable, "-m", "gunicorn", "-w2", f"-b127.0.0.1:{port}"]
    words.append("benchmarks.server:plain_server()")
    with running(words, port, scratch / "plain.log", cwd=ROOT):
        url = f"http://127.0.0.1:{port}/"
        (callback,) = requests.get(f"{url}_dash-dependencies").json()
        bodies = [callback_body(callback, {"view": view}) for view in VIEWS]
        return load(f"{url}_dash-update-component", bodies, {}, scratch / "load.lua")[0]


@contextmanager
def meanwhile(job: Callable[[int], None]) -> Iterator[None]:
    """Repeat a job for as long as the block lasts."""
    stop, finished = threading.Event(), []

    def repeat() -> None:
        while not stop.is_set():
            finished.append(job(len(finished)))

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
        assert thread.is_alive(), "the background job failed"
    finally:
        stop.set()
        thread.join()


def make_lab(home: Path) -> None:
    random = np.random.default_rng(0)

    def table(rows: int) -> pd.DataFrame:
        return pd.DataFrame(random.gamma(4, 2, (rows, len(METRICS))), columns=METRICS)

    accounts = Accounts(home)
    accounts.add("editor", PASSWORD, "editor")
    for name, rows, people in [("lab", 60_000, 4), ("large", 1_000_000, 100)]:
        made = table(people * 10).assign(participant=np.repeat(np.arange(people), 10).astype(str))
        accounts.share("editor", eraca.import_study(home / "studies" / name, table(rows), made))
    table(500_000).round(4).to_csv(home / "upload.csv", index=False)


def run(scratch: Path) -> Iterator[Result]:
    home = scratch / "home"
    make_lab(home)
    peer = plain_rate(scratch)
    with gunicorn(home) as server:
        editor = Researcher(server.url, "editor")
        assert all(editor.plot(view)["layers"] for view in VIEWS)
        plot, bodies = f"{server.url}plots/explore-plot", list(map(plot_body, VIEWS))
        headers = {
            "Cookie": f"eraca_session={editor.cookies['eraca_session']}",
            "X-CSRFToken": editor.headers["X-CSRFToken"],
        }
        rate, p95, errors = load(plot, bodies, headers, scratch / "load.lua")
        yield Result(
            f"a cached view, {RESEARCHERS} researchers at once, login on",
            "HTTP",
            1 / rate,
            "plain Dash, hexagon markers, no login",
            1 / peer,
            "1,000 a second, p95 under 100 ms",
            f"{rate:,.0f} a second, p95 {p95:.0f} ms, {errors:.0f} errors",
        )

        def an_import(number: int) -> None:
            upload = editor.upload(backdrop=(home / "upload.csv").read_bytes())
            editor.start_import(upload, f"upload {number}", "backdrop")
            while (state := editor.import_status(upload)["state"]) == "running":
                time.sleep(0.3)
            assert state == "done"

        def findings(number: int) -> None:
            study = eraca.open_study(home / "studies" / "large")
            study.save_setting(Setting("run", 0), number)  # so that the result is not cached
            values = {"settled": "study=large&page=findings", "theme": "light"}
            assert "findings-cards" in editor.call("findings-cards.children", values).text

        for name, job in [("imports", an_import), ("findings runs", findings)]:
            with meanwhile(job):
                rate, p95, errors = load(plot, bodies, headers, scratch / "load.lua", 10)
            note = f"{rate:,.0f} a second for 10 researchers, {errors:.0f} errors"
            yield Result(f"p95 of a cached view during {name}", "HTTP", p95 / 1000, note=note)
        yield Result("sign in", "HTTP", timed(lambda: Researcher(server.url, "editor")))
    copy = (scratch / "backup", home / "studies" / "large")
    seconds = timed(lambda: command("backup", *copy), repeats=1, warm=False)
    yield Result("back up a study of 1M rows", "CLI", seconds)
