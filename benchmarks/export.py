"""Figure files, the report and the deposit, beside what a researcher would otherwise run."""

import asyncio
import socket
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import eraca_dash as eraca
from benchmarks import figures_peer
from benchmarks.harness import Result, browser_page, command, served, timed
from eraca_dash.exporting.api import ExportRequest, figure_sheet
from eraca_dash.exporting.sheets import to_json

SIZES = {"50k rows, 24 people": (50_000, 24, 16), "2M rows, 500 people": (2_000_000, 500, 20)}
VIEW = "#x=m0&y=m1"
PAPER = [
    *(f"#x={x}&y={y}" for x, y in figures_peer.PAIRS),
    "corner",
    "#page=trajectories&x=m0&y=m3",
]


def run(scratch: Path) -> Iterator[Result]:
    for place, (size, shape) in enumerate(SIZES.items()):
        folder = scratch / f"export-{place}"
        folder.mkdir()
        backdrop, made = _tables(*shape)
        backdrop.to_parquet(folder / "backdrop.parquet")
        made.to_parquet(folder / "made.parquet")
        study = eraca.import_study(folder / "study", backdrop=backdrop, artifacts=made)
        yield from _figures(study, folder, size)
        yield from _in_browser(study, size)
        yield from _whole_study(study, folder, size, backdrop)
        yield from _paper(study, folder, size)


def _tables(rows: int, people: int, each: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(0)

    def metrics(count: int) -> dict[str, np.ndarray]:
        return {f"m{n}": random.gamma(2 + n, size=count) for n in range(5)}

    roles = {
        "participant": np.repeat([f"P{n + 1}" for n in range(people)], each),
        "order": np.tile(np.arange(each), people),
    }
    return pd.DataFrame(metrics(rows)), pd.DataFrame(roles | metrics(people * each))


def _figures(study, folder: Path, size: str) -> Iterator[Result]:
    pdf, figure = folder / "figure.pdf", eraca.pair_plot(study, "m0", "m1")
    yield Result(
        f"Pair view as PDF, {size}",
        "Python",
        _few(lambda: eraca.export(study, pdf, VIEW)),
        "Kaleido",
        _few(lambda: _kaleido(figure, pdf)),
        note="Kaleido is given the finished figure, with its hexagons as one image",
    )


def _paper(study, folder: Path, size: str) -> Iterator[Result]:
    """This comes last, since a report shows the views that are saved."""
    sheets = [folder / f"sheet-{number}.json" for number in range(len(PAPER))]
    for sheet, view in zip(sheets, PAPER, strict=True):
        eraca.save_view(study, sheet.stem, view)
        sheet.write_bytes(to_json(figure_sheet(study, ExportRequest(".pdf", [view]))))
    one, each = ("--view", VIEW, "-o", folder / "one.pdf"), ("-o", folder / "{view}.pdf")
    for work, options, count, tabs, target in [
        ("Pair view as PDF", one, 1, 1, ""),
        ("Six pairs, a corner plot and trajectories as PDFs", each, len(PAPER), 2, "2×"),
    ]:
        peer = "a matplotlib script", _few(partial(_script, "figures_peer", folder, count))
        ours = _few(partial(command, "export", study.folder, *options))
        floor = _few(partial(_script, "figures_floor", tabs, *sheets[:count]))
        yield Result(f"{work}, {size}", "CLI", ours, *peer, target)
        note = "Chrome and plotly.js alone, given the finished figures to draw once"
        yield Result(f"The floor of that, {size}", "CLI", floor, *peer, note=note)


def _script(name: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)], check=True)


def _kaleido(figure, path: Path) -> None:
    import kaleido

    # A proxy that refuses everything keeps its browser off the network.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {"mathjax": False, "proxy_server": f"127.0.0.1:{closed.getsockname()[1]}"}
        asyncio.run(kaleido.write_fig(figure, path, kopts=offline))


def _in_browser(study, size: str) -> Iterator[Result]:
    with served(study.folder) as url, browser_page() as page:
        page.goto(url + VIEW)
        page.locator(".js-plotly-plot .colorbar").wait_for()

        def download() -> None:
            page.get_by_role("button", name="Export", exact=True).click()
            page.get_by_role("radio", name="SVG").check()
            with page.expect_download():
                page.get_by_role("button", name="Download").click()
            page.keyboard.press("Escape")

        yield Result(f"Pair view as SVG, {size}", "browser", _few(download), note="three clicks")


def _whole_study(study, folder: Path, size: str, backdrop: pd.DataFrame) -> Iterator[Result]:
    def once(work) -> float:
        return timed(work, repeats=1, warm=False)

    def export(name: str) -> float:
        return once(lambda: command("export", study.folder, "-o", folder / name))

    includes = "includes computing the findings"
    yield Result(f"Measures as CSV, {size}", "CLI", export("measures.csv"), note=includes)
    yield Result(f"Report, {size}", "CLI", export("report.html"), note=includes)
    deposit, part = folder / "deposit.zip", backdrop[:100_000]
    zipped = once(lambda: part.to_csv(folder / "peer.zip", index=False))
    yield Result(
        f"Deposit, {size}",
        "Python",
        once(lambda: eraca.export(study, deposit)),
        "pandas, the backdrop as zipped CSV",
        zipped * len(backdrop) / len(part),
        note=f"{includes}; the peer is timed on {len(part):,} rows and scaled",
    )
    again = once(lambda: command("import", folder / "again", "--deposit", deposit))
    yield Result(f"Import of a deposit, {size}", "CLI", again)


def _few(work) -> float:
    return timed(work, repeats=3, warm=False)
