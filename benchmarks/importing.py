"""Importing a backdrop, beside pandas reading it and datashader binning its pairs."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import combinations
from multiprocessing import get_context

import datashader
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import eraca_dash as eraca
from benchmarks.harness import Result, browser_page, command, served, timed
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid

FEW_ROWS, ROWS = 500_000, 2_500_000
SIZES = FEW_ROWS, ROWS, 5_000_000
ACROSS = 40
ROUNDS, FIRST_ROUNDS = 7, 3  # since a slope magnifies noise
PEAK = """
import json, sys, eraca_dash
eraca_dash.import_study(sys.argv[1], sys.argv[2], replace=True)
status = dict(line.split(":") for line in open("/proc/self/status"))
print(json.dumps(int(status["VmHWM"].split()[0]) // 1024))
"""


def table(rows, digits=None):
    """Seven continuous metrics and three counts."""
    random = np.random.default_rng(0)
    values = [random.gamma(1 + number, 2, rows) for number in range(7)]
    values = [column.round(digits) if digits else column for column in values]
    values += [random.poisson(mean, rows) for mean in (3, 30, 300)]
    return pa.table(values, names=[f"metric{number}" for number in range(10)])


def run(scratch):
    study, csv, parquet = scratch / "imported", scratch / "table.csv", scratch / "table.parquet"
    eraca.import_study(study, table(1_000))  # Loads the compiled kernel.
    for digits in (4, None):
        for has_text in (False, True):
            yield from further_rows(scratch, digits, has_text)

    data = table(ROWS)
    pyarrow.csv.write_csv(data, csv)
    pyarrow.parquet.write_table(data, parquet)
    del data
    peer = "pandas.read_csv", timed(lambda: pd.read_csv(csv), 2, warm=False)
    work = f"import a {ROWS:,} × 10 CSV, all digits"
    yield Result(work, "Python", importing(scratch, csv), *peer)
    cli = timed(lambda: command("import", study, "--backdrop", csv, "--replace"), 1, warm=False)
    yield Result(work, "CLI", cli, *peer, note=peak_memory(study, csv))
    work = f"import a {ROWS:,} × 10 Parquet file"
    yield Result(work, "Python", importing(scratch, parquet), *peer, "faster than CSV")

    yield from artifacts(scratch, study)
    pyarrow.csv.write_csv(table(FEW_ROWS), csv)
    yield Result(f"upload and import a {FEW_ROWS:,} × 10 CSV", "browser", browser(scratch, csv))
    shutil.rmtree(study)
    shutil.rmtree(scratch / "fresh")


def further_rows(scratch, digits, has_text):
    """The slopes between sizes, which leave out what any import costs once."""
    csv, tiny, seconds = scratch / "table.csv", scratch / "tiny.csv", []
    write_table(tiny, 2_000, digits, has_text)
    with ExitStack() as stack:
        # A process each, so that none pays for the memory that another has used.
        ours, theirs, least = (stack.enter_context(own_process()) for _ in range(3))
        for rows in SIZES:
            schema = write_table(csv, rows, digits, has_text)
            jobs = [
                (ours, partial(importing, scratch)),
                (theirs, partial(peers, metrics=schema.names[:10])),
                (least, partial(floor, scratch, schema=schema)),
                (least, partial(binning, scratch)),
            ]
            rounds = [[pool.submit(job, csv).result() for pool, job in jobs] for _ in range(ROUNDS)]
            firsts = [
                [first_time(job, csv, tiny) for _, job in jobs[:2]] for _ in range(FIRST_ROUNDS)
            ]
            seconds.append(np.r_[np.median(firsts, 0), np.median(rounds, 0), np.min(rounds, 0)])
    shape = (f"{digits} decimals" if digits else "all digits") + has_text * ", a text column"
    for rows, taken in zip(SIZES[1:], seconds[1:], strict=True):
        slopes = (taken - seconds[0]) * 1_000_000 / (rows - FEW_ROWS)
        work = f"a further million rows of CSV, from {FEW_ROWS:,} to {rows:,}, {shape}"
        peer = "pandas.read_csv, then datashader on the 45 pairs"
        yield Result(f"{work}, in a new process", "Python", slopes[0], peer, slopes[1], "1×")
        for which, start in (("median", 2), ("quickest", 6)):
            ours, theirs, least, bins = slopes[start : start + 4]
            yield Result(f"{work}, {which} repeat", "Python", ours, peer, theirs, "1×")
            note = "shared evenly among the cores; nothing is checked"
            yield Result(
                "only parse, hash, write and bin them",
                "Python",
                least + bins,
                peer,
                theirs,
                note=note,
            )


def first_time(job, csv, tiny):
    """As a script meets a file: with no memory to reuse. The tiny one loads and compiles code."""
    with own_process() as process:
        process.submit(job, tiny).result()
        return process.submit(job, csv).result()


def own_process():
    return ProcessPoolExecutor(1, get_context("spawn"), logging.disable, [logging.WARNING])


def write_table(csv, rows, digits, has_text):
    data = table(rows, digits)
    if has_text:
        data = data.append_column("name", pa.array(f"cave level {n}" for n in range(rows)))
    with csv.open("wb") as file:
        pyarrow.csv.write_csv(data, file, pyarrow.csv.WriteOptions(quoting_style="none"))
        os.fsync(file)  # Or the disk would write it during the timing.
    return data.schema


def importing(scratch, path):
    shutil.rmtree(scratch / "fresh", ignore_errors=True)
    return timed(lambda: eraca.import_study(scratch / "fresh", path), 1, warm=False)


def binning(scratch, _csv):
    """Only the 45 pairs that the peer bins. An import stores Corner's 28 grids too."""
    backdrop = eraca.open_study(scratch / "fresh").backdrop
    grids = [make_grid(backdrop, x, y) for x, y in combinations(backdrop.stats, 2)]
    return timed(lambda: count_afresh(backdrop, grids), 1, warm=False)


def peers(csv, metrics):
    def read_and_bin():
        frame = pd.read_csv(csv)
        ranges = {name: (frame[name].min(), frame[name].max()) for name in metrics}
        for x, y in combinations(ranges, 2):
            datashader.Canvas(ACROSS, ACROSS, ranges[x], ranges[y]).points(frame, x, y)

    return timed(read_and_bin, 1, warm=False)


def floor(scratch, csv, schema):
    """What any import that keeps a hashed copy must do, with Arrow told every column's type.

    Every core does all of it at once, since busy cores slow each other.
    """

    def copy(path):
        digest = hashlib.sha256()
        with path.open("wb") as file:
            for batch in pyarrow.csv.open_csv(
                csv,
                pyarrow.csv.ReadOptions(use_threads=False),
                convert_options=pyarrow.csv.ConvertOptions(column_types=schema),
            ):
                for column in batch.columns:
                    digest.update(column.buffers()[-1])
                    file.write(column.buffers()[-1])
                    if not pa.types.is_string(column.type):  # A grid needs the range.
                        np.ptp(column.to_numpy())
            os.fsync(file)

    paths = [scratch / f"floor{core}" for core in range(os.cpu_count())]
    with ThreadPoolExecutor(len(paths)) as cores:
        seconds = timed(lambda: list(cores.map(copy, paths)), 1, warm=False)
    for path in paths:
        path.unlink()
    return seconds / len(paths)


def peak_memory(study, csv):
    if sys.platform != "linux":
        return ""
    done = subprocess.run([sys.executable, "-c", PEAK, study, csv], capture_output=True, check=True)
    return f"peak memory {json.loads(done.stdout)} MB, mapped columns included"


def artifacts(scratch, study):
    path = scratch / "artifacts.csv"
    for people, each in [(1, 20), (500, 200)]:
        rows = table(people * each).to_pandas()
        rows["participant"] = np.repeat([f"P{each}-{number}" for number in range(people)], each)
        rows["time"] = pd.date_range("2026-03-02", periods=len(rows), freq="min")
        rows.to_csv(path, index=False)
        seconds = timed(lambda: eraca.add_artifacts(study, path), 1, warm=False)
        yield Result(f"add {len(rows):,} artifacts", "Python", seconds)


def browser(scratch, csv):
    """From choosing the file to the painted plot."""
    studies = scratch / "uploaded"
    studies.mkdir()
    with served(studies) as url, browser_page() as page:
        page.goto(f"{url}import")

        def upload():
            page.get_by_label("Choose files: backdrop").set_input_files(csv)
            page.get_by_role("button", name="Import").click()
            page.wait_for_selector(".js-plotly-plot image", timeout=120_000)

        return timed(upload, 1, warm=False)
