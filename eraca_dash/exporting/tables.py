"""The tables that are exported as CSV."""

import io

import pandas as pd

from eraca_dash.findings import analyze, has_findings, measures_table
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.csv_out import write_csv
from eraca_dash.study.study import Study


def measures(study: Study, progress: Progress = quiet) -> pd.DataFrame:
    """A row for each participant in each condition: every measure, and each metric's mean."""
    keys = ["participant", "condition"]
    series = study.artifacts.groupby(keys, sort=False)
    means = series[study.visible_metrics].mean().add_prefix("mean_").reset_index()
    if has_findings(study) and len(means):
        found = measures_table(analyze(study, progress=progress))
    else:
        found = series.size().reset_index(name="artifacts")
    return found.merge(means, on=keys).convert_dtypes()


def csv_bytes(frame: pd.DataFrame) -> bytes:
    text = io.StringIO()
    write_csv(frame, text)
    # Excel takes a file for UTF-8 only if it starts with the mark, which trips some other readers.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")
