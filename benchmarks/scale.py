"""A backdrop of 100 million rows. It needs 7 GB of free disk."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import pyarrow.parquet as pq

import eraca_dash as eraca
from benchmarks import inputs
from benchmarks.explore import PAINTED, clicks
from benchmarks.harness import ERACA, Result, browser_page, click_to_paint, served, timed
from eraca_dash.backdrop.selection import Region

ROWS, METRICS = 100_000_000, 4
BOX = Region("lattice2", "patchy3", "", (0, 0, 50, 0, 50, 0.5, 0, 0.5))  # a tenth of the rows


def working_memory(process: psutil.Process) -> int:
    """Resident bytes, without the pages of mapped files."""
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)


def run(scratch: Path) -> Iterator[Result]:
    table, made, folder = scratch / "backdrop.parquet", scratch / "made.csv", scratch / "huge"
    schema = next(inputs.batches(1, METRICS)).schema
    with pq.ParquetWriter(table, schema, use_dictionary=False) as writer:
        for batch in inputs.batches(ROWS, METRICS):
            writer.write_table(batch)
    inputs.artifacts(4, 10, METRICS).to_csv(made, index=False)

    start, peak = time.perf_counter(), 0
    words = [*ERACA, "import", folder, "--backdrop", table, "--artifacts", made]
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None:
            peak = max(peak, working_memory(job))
            time.sleep(0.05)
    seconds, note = time.perf_counter() - start, f"{peak / 1e6:.0f} MB"
    yield Result("Import 100M × 4 from Parquet", "CLI", seconds, target="under 2 GB", note=note)
    table.unlink()

    study = eraca.open_study(folder)
    zoom = timed(lambda: eraca.hexbin(study, "normal0", "skewed1", x_range=(-2, 2), y_range=(0, 5)))
    yield Result("Zoom, 100M rows", "Python", zoom, target="about 250 ms")
    yield from clicks(study, "100M rows")
    with served(folder) as url, browser_page() as page:
        page.goto(f"{url}#x=normal0&y=skewed1")
        page.wait_for_function(PAINTED)
        zoom = click_to_paint(
            page, [f"eraca.update({{zoom: [-2, 2, 0, {top}]}})" for top in range(4, 11)]
        )
        page.evaluate(f"eraca.update({{lasso: {json.dumps(str(BOX))}}})")
        page.get_by_text("Of the backdrop").wait_for()
        page.wait_for_timeout(1000)
        selected = click_to_paint(
            page, [f"eraca.update({{zoom: [-2, 2, 0, {top}]}})" for top in range(11, 18)]
        )
        (server,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())
        note = f"server: {working_memory(server) / 1e6:.0f} MB"
    yield Result("Zoom, 100M rows", "browser", zoom, target="about 250 ms", note=note)
    work, target = "Zoom with a selection, 100M rows", "about 250 ms, under 2 GB"
    yield Result(work, "browser", selected, target=target, note=note)
