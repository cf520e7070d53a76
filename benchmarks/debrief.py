"""The debrief, beside the page that a researcher would make with matplotlib and Plotly."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import eraca_dash
from benchmarks.harness import Result, browser_page, command, served, timed
from eraca_dash.study.links import create_link, link_address

PEER = "matplotlib hexbin + Plotly frames"


def peer_page(folder: Path) -> None:
    """One person's artifacts, stepped through over the backdrop. It suggests nothing."""
    import base64
    import io

    import plotly.graph_objects as go
    from matplotlib.figure import Figure

    backdrop = pd.read_parquet(folder / "backdrop.parquet", columns=["a", "b"])
    own = pd.read_parquet(folder / "artifacts.parquet").query("participant == 'P1'")
    drawing, png = Figure(), io.BytesIO()
    axes = drawing.add_axes((0, 0, 1, 1))
    axes.hexbin(backdrop["a"], backdrop["b"], gridsize=40, bins="log", cmap="Greys")
    drawing.savefig(png)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    steps = [
        go.Scatter(x=own["a"][:count], y=own["b"][:count], text=own["text"][:count])
        for count in range(1, len(own) + 1)
    ]
    figure = go.Figure(steps[-1], frames=[go.Frame(data=[step]) for step in steps])
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    place = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom}
    figure.add_layout_image(source=source, xref="x", yref="y", sizing="stretch", **place)
    figure.write_html(folder / "peer.html", auto_play=False)


def make_study(folder: Path, rows: int, people: int) -> Path:
    random = np.random.default_rng(0)
    folder.mkdir()
    backdrop = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    artifacts = pd.DataFrame(random.normal(size=(people * 20, 2)), columns=["a", "b"])
    artifacts["participant"] = [f"P{row // 20 + 1}" for row in artifacts.index]
    artifacts["text"] = [f"artifact {row}" for row in artifacts.index]
    backdrop.to_parquet(folder / "backdrop.parquet")
    artifacts.to_parquet(folder / "artifacts.parquet")
    return eraca_dash.import_study(folder / "study", backdrop=backdrop, artifacts=artifacts).folder


def measure(folder: Path, size: str, study: Path) -> Iterator[Result]:
    ours, theirs, work = folder / "ours.html", folder / "peer.html", f"Debrief file, {size}"
    seconds = timed(lambda: eraca_dash.write_debrief(study, "P1", ours), 3)
    peer = timed(lambda: peer_page(folder), 3)
    sizes = f"{ours.stat().st_size // 1000} kB against {theirs.stat().st_size // 1000:,} kB"
    yield Result(work, "Python", seconds, PEER, peer, note=sizes)

    script = [sys.executable, "-m", "benchmarks.debrief", str(folder)]
    seconds = timed(lambda: command("debrief", study, "P1", "-o", ours), 3, warm=False)
    peer = timed(lambda: subprocess.run(script, check=True), 3, warm=False)
    yield Result(work, "CLI", seconds, PEER, peer)


def in_browser(folder: Path, size: str, study: Path) -> Iterator[Result]:
    with served(study) as url, browser_page() as page:

        def opening(address: str, drawn: str) -> float:
            def load() -> None:
                page.goto("about:blank")
                page.goto(address, wait_until="commit")
                page.wait_for_function("drawn => document.querySelector(drawn)", arg=drawn)

            return timed(load, 3)

        peer = opening((folder / "peer.html").as_uri(), ".scatterlayer path")
        seconds = opening((folder / "ours.html").as_uri(), ".dv-dots i")
        yield Result(f"Open a debrief file, {size}", "browser", seconds, PEER, peer)
        opened = eraca_dash.open_study(study)
        link = link_address(url, opened, "debrief", create_link(opened, "P1", "debrief"))
        yield Result(
            f"Open a debrief link, {size}", "browser", opening(link, ".dv-dots i"), PEER, peer
        )

        with opened.read() as db:
            (key,) = db.execute("SELECT key FROM participants WHERE name = 'P1'").fetchone()
        room = f"{url}debrief/room/scene?study=study&person={key}"
        room += f"&version={page.request.get(room).json()['deck']['version']}"
        delays = []
        for turn in range(9):
            page.wait_for_timeout(23 * turn)  # at every phase of the screen's polling
            start = time.perf_counter()
            page.request.post(room, data={"prompt": f"Prompt {turn}"})
            page.wait_for_function(
                "words => document.querySelector('.dv-prompt').textContent == words",
                arg=f"Prompt {turn}",
            )
            delays.append(time.perf_counter() - start)
        yield Result(
            f"A reveal reaches another device, {size}", "browser", statistics.median(delays)
        )


def run(scratch: Path) -> Iterator[Result]:
    for rows, people in ((50_000, 10), (5_000_000, 500)):
        folder, size = scratch / f"debrief-{rows}", f"{rows:,} rows, {people} people"
        study = make_study(folder, rows, people)
        yield from measure(folder, size, study)
        yield from in_browser(folder, size, study)


if __name__ == "__main__":
    peer_page(Path(sys.argv[1]))
