"""Read a time column: plain numbers, or dates in any spelling that the files settle."""

import datetime
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.study.reading.options import DATE_ORDERS
from eraca_dash.study.reading.report import Report

NUMERIC_DATE = r"^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?:,?[ T]+(\d.*))?$"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Every spelling here names its year and month beyond doubt, so pandas may parse it.
CLEAR_DATE = (
    rf"(?i)^(?:\d{{4}}(?:[-/.]\d{{1,2}}[-/.]\d.*|[-/]\d\d?|-?Q[1-4]|\d{{4}}T\d.*)?|\d\d?/\d{{4}}"
    rf"|.*{_MONTH}.*\b\d{{4}}\b.*|\d{{4}}\W+{_MONTH}.*|\d\d?[- ]{_MONTH}[- ]\d\d(?: .*)?)$"
)
CLOCK = r"^\d{1,3}:\d\d(?::\d\d(?:\.\d+)?)?$"
_IN_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass
class DateCells:
    """One file's time cells, none of them missing, indexed by row number."""

    file: str
    cells: pd.Series


def read_dates(
    files: Sequence[DateCells], column: str, order: str | None, report: Report
) -> list[pd.Series]:
    """Each file's dates (NaT where ruined). A file that is unclear follows others spelled alike."""
    parts = [file.cells.str.extract(NUMERIC_DATE).dropna(subset=[0]) for file in files]
    readings = [_readings(part, order) for part in parts]
    settled: dict[str, set[str]] = {}
    for part, possible in zip(parts, readings, strict=True):
        if len(possible) == 1:
            settled.setdefault(part[1].iloc[0], set()).update(possible)
    results = []
    for file, part, possible in zip(files, parts, readings, strict=True):
        dates = _parse(file.cells.where(file.cells.str.contains(CLEAR_DATE)))
        if possible:
            alike = settled.get(part[1].iloc[0], set())
            chosen = order if order in possible else _choose(file, column, part, possible, alike)
            report.note(f"read the dates in {column!r} {_IN_WORDS[chosen]}.", file.file)
            dates.loc[part.index] = possible[chosen]
        results.append(dates)
    return results


def _readings(parts: pd.DataFrame, order: str | None) -> dict[str, pd.Series]:
    """The orders of day, month and year that fit the cells, with the dates that they give."""
    if parts.empty:
        return {}
    readings = {name: _assemble(parts, name) for name in DATE_ORDERS}
    valid = {name: int(dates.count()) for name, dates in readings.items()}
    # A two-digit year comes first only between dashes, or where nothing else fits.
    if order and valid[order] == max(valid.values()):
        return {order: readings[order]}
    if parts[1].iloc[0] != "-" and valid["ymd"] <= max(valid["dmy"], valid["mdy"]):
        del readings["ymd"]
    best = max(readings, key=valid.__getitem__)
    tolerated = len(parts) // 100
    return {
        name: dates
        for name, dates in readings.items()
        if valid[name] == valid[best] or (dates.notna() & readings[best].isna()).sum() > tolerated
    }


def _choose(
    file: DateCells,
    column: str,
    parts: pd.DataFrame,
    possible: dict[str, pd.Series],
    in_other_files: set[str],
) -> str:
    (name, first), *others = possible.items()
    if all(dates.equals(first) for _, dates in others):
        return name
    rival = next(dates for _, dates in others if not dates.equals(first))
    if (first.isna() != rival.isna()).any():
        row, cause = first.index[first.isna() != rival.isna()][0], "disagrees with other rows on"
    else:
        if len(in_other_files) == 1 and in_other_files <= possible.keys():
            return next(iter(in_other_files))
        if parts[1].iloc[0] == "." and "dmy" in possible:
            return "dmy"
        for name, dates in possible.items():
            several = dates.nunique() >= 3 and dates.dt.year.nunique() >= 2
            if several and (dates.dropna().dt.day == 1).all():
                return name
        row, cause = first.index[first.notna() & (first != rival)][0], "does not show"
    raise EracaError(
        f"{file.file}, row {row}, column {column!r}: the date {file.cells[row]} {cause} the order "
        "of day, month and year. Give it: --dates dmy, --dates mdy or --dates ymd."
    )


def _assemble(parts: pd.DataFrame, order: str) -> pd.Series:
    fields = dict(zip(order, (parts[0], parts[2], parts[3]), strict=True))
    year = fields["y"].astype(int)
    this_year = datetime.date.today().year
    recent = year + np.where(year + 2000 > this_year + 10, 1900, 2000)
    year = year.where(year >= 100, recent)
    day = year.astype(str) + "-" + fields["m"].str.zfill(2) + "-" + fields["d"].str.zfill(2)
    real = pd.to_datetime(day, format="%Y-%m-%d", errors="coerce").notna()
    return _parse((day + " " + parts[4].fillna("")).str.strip().where(real))


def _parse(cells: pd.Series) -> pd.Series:
    """Times with an offset become UTC; the machine's own zone plays no part."""
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    # In 2024-13-01 the lenient parser would swap month and day.
    swapped = cells.str.contains(r"^\d{4}[-/.](?:1[3-9]|[2-9]\d)", na=False)
    rest = cells[dates.isna() & cells.notna() & ~swapped]
    if len(rest):
        # JavaScript writes "GMT+0200 (CEST)", whose sign the lenient parser reverses.
        rest = rest.str.replace(r"(?:GMT|UTC)([-+][\d:]+)(?: \(.*\))?$", r"\1", regex=True)
        with warnings.catch_warnings(action="ignore"):
            spelled = pd.to_datetime(rest, format="mixed", errors="coerce", utc=True)
        dates.loc[rest.index] = spelled.dt.as_unit("us")
    return dates.dt.tz_localize(None)


def clock_seconds(cells: pd.Series) -> pd.Series:
    clocks = cells.where(cells.str.contains(CLOCK))
    full = clocks.where(clocks.str.count(":") == 2, clocks + ":00")
    return pd.to_timedelta(full, errors="coerce").dt.total_seconds()


def numbers_as_dates(values: pd.Series, column: str, report: Report) -> pd.Series | None:
    """Dates that were stored as numbers; None for years, steps and other plain numbers."""
    low, high = values.min(), values.max()
    if 1e9 <= low <= high < 4e9 or 1e12 <= low <= high < 4e12:
        dates, reading = pd.to_datetime(values, unit="s" if low < 4e9 else "ms"), "Unix time"
    elif not re.search("date|day|stamp", column, re.IGNORECASE):
        if 36_000 <= low <= high < 55_000:
            report.note(
                f"Read {column!r} as plain numbers. If they are a spreadsheet's serial dates, "
                "format them as dates there."
            )
        return None
    elif 10_000 <= low <= high < 55_000:
        dates = pd.to_datetime(values, unit="D", origin="1899-12-30").dt.round("s")
        reading = "a spreadsheet's serial dates"
    elif 1e7 <= low <= high < 3e7:
        digits = values.map("{:.0f}".format)
        dates, reading = pd.to_datetime(digits, format="%Y%m%d", errors="coerce"), "YYYYMMDD"
    else:
        return None
    if dates.count() < values.count():
        return None
    report.note(f"Read the numbers in {column!r} as {reading}.")
    return dates.dt.as_unit("us")
