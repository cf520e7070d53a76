"""Importing a CSV backdrop, beside pandas reading it and datashader binning its pairs."""

import gzip
import hashlib
import logging
import os
import re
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

import eraca_dash as eraca
from benchmarks.harness import Result, timed
from benchmarks.importing import FEW_ROWS, ROWS, importing, table
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid

PEER = "pandas.read_csv, then datashader on every pair"
SIZES = FEW_ROWS, ROWS, 5_000_000
ACROSS = 40
ROUNDS, FIRST_ROUNDS = 7, 3  # since a slope magnifies noise
# How the text is saved, and what pandas must be told.
STYLES = {
    "plain": (str.encode, {}),
    "gzipped": (lambda text: gzip.compress(text.encode(), 1), {"compression": "gzip"}),
    "accents in UTF-8": (lambda text: text.replace("cave", "café").encode(), {}),
    "accents in Windows-1252": (
        lambda text: text.replace("cave", "café").encode("cp1252"),
        {"encoding": "cp1252"},
    ),
    "a blank row": (lambda text: text.replace(" 9\n", " 9\n\n").encode(), {}),
    "spaces before quotes": (
        lambda text: re.sub("cave.*", r'"\g<0>"', text).replace(",", ", ").encode(),
        {"skipinitialspace": True},
    ),
}


def run(scratch):
    for digits in (4, None):
        for has_text in (False, True):
            yield from further_rows(scratch, 10, digits, has_text)
    yield from further_rows(scratch, 3, 4, has_text=False)
    yield from whole_files(scratch)


def further_rows(scratch, metrics, digits, has_text):
    """The slopes between sizes, which leave out what any import costs once."""
    csv, tiny, seconds = scratch / "table.csv", scratch / "tiny.csv", {}
    write_table(tiny, 2_000, metrics, digits, has_text)
    with ExitStack() as stack:
        # A process each, so that none pays for the memory that another has used.
        processes = [stack.enter_context(own_process()) for _ in range(3)]
        for rows in SIZES:
            schema = write_table(csv, rows, metrics, digits, has_text)
            jobs = [partial(importing, scratch), peers, partial(floor, scratch, schema=schema)]
            rounds = [
                [each.submit(job, csv).result() for each, job in zip(processes, jobs, strict=True)]
                for _ in range(ROUNDS)
            ]
            firsts = [[first_time(job, csv, tiny) for job in jobs[:2]] for _ in range(FIRST_ROUNDS)]
            seconds[rows] = {
                "in a new process": np.median(firsts, 0),
                "median repeat": np.median(rounds, 0),
                "quickest repeat": np.min(rounds, 0),
            }
    shape = (f"{digits} decimals" if digits else "all digits") + has_text * ", a text column"
    for rows in SIZES[1:]:
        work = f"a further million rows of {metrics} metrics, up to {rows:,}, {shape}"
        for measure, taken in seconds[rows].items():
            slopes = (taken - seconds[FEW_ROWS][measure]) * 1_000_000 / (rows - FEW_ROWS)
            ours, theirs, *least = slopes
            note = f"floor {theirs / least[0]:.3g}×" if least else ""
            yield Result(f"{work}, {measure}", "Python", ours, PEER, theirs, "1×", note)


def whole_files(scratch):
    csv = scratch / "table.csv"
    for rows, styles in ((FEW_ROWS, ["plain"]), (ROWS, STYLES)):
        write_table(csv, rows, 10, 4, has_text=True)
        text = csv.read_text()
        for style in styles:
            saved, told = STYLES[style]
            csv.write_bytes(saved(text))
            rounds = [(importing(scratch, csv), peers(csv, **told)) for _ in range(ROUNDS)]
            ours, theirs = np.median(rounds, 0)
            yield Result(f"all of {rows:,} rows, {style}", "Python", ours, PEER, theirs)


def first_time(job, csv, tiny):
    """As a script meets a file: with no memory to reuse. The tiny one loads and compiles code."""
    with own_process() as process:
        process.submit(job, tiny).result()
        return process.submit(job, csv).result()


def own_process():
    return ProcessPoolExecutor(1, get_context("spawn"), logging.disable, [logging.WARNING])


def write_table(csv, rows, metrics, digits, has_text):
    data = table(rows, digits).select(range(metrics))
    if has_text:
        data = data.append_column("name", pa.array(f"cave level {n}" for n in range(rows)))
    with csv.open("wb") as file:
        pyarrow.csv.write_csv(data, file, pyarrow.csv.WriteOptions(quoting_style="none"))
        os.fsync(file)  # Or the disk would write it during the timing.
    return data.schema


def peers(csv, **told):
    def read_and_bin():
        frame = pd.read_csv(csv, **told)
        metrics = (name for name in frame if name.startswith("metric"))
        ranges = {name: (frame[name].min(), frame[name].max()) for name in metrics}
        for x, y in combinations(ranges, 2):
            datashader.Canvas(ACROSS, ACROSS, ranges[x], ranges[y]).points(frame, x, y)

    return timed(read_and_bin, 1, warm=False)


def floor(scratch, csv, schema):
    """What any import that keeps a hashed copy must do. It checks nothing."""
    return copying(scratch, csv, schema) + binning(scratch)


def copying(scratch, csv, schema):
    """Parse, hash and write, with Arrow told every column's type, shared evenly among the cores.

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


def binning(scratch):
    """Only the peer's pairs, of the study just imported. An import stores Corner's grids too."""
    backdrop = eraca.open_study(scratch / "fresh").backdrop
    grids = [make_grid(backdrop, x, y) for x, y in combinations(backdrop.stats, 2)]
    return timed(lambda: count_afresh(backdrop, grids), 1, warm=False)
