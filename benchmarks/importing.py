"""Importing a backdrop and artifacts, through each interface."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import eraca_dash as eraca
from benchmarks.harness import Result, browser_page, command, served, timed

FEW_ROWS, ROWS = 500_000, 2_500_000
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


def importing(scratch, path):
    shutil.rmtree(scratch / "fresh", ignore_errors=True)
    return timed(lambda: eraca.import_study(scratch / "fresh", path), 1, warm=False)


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
