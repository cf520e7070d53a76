"""Read a time column: plain numbers, or dates in any spelling that the files settle."""

import datetime
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing.reader.options import DATE_ORDERS
from eraca_dash.importing.reader.report import Report

NUMERIC_DATE = r"^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?:,?[ T]+(\d.*))?$"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Every spelling here names its year and month beyond doubt, so pandas may parse it.
CLEAR_DATE = (
    rf"(?i)^(?:\d{{4}}(?:[-/.]\d{{1,2}}[-/.]\d.*|[-/]\d\d?|-?Q[1-4]|\d{{4}}T\d.*)?|\d\d?/\d{{4}}"
    rf"|.*{_MONTH}(?:.*\b)?\d{{4}}\b.*|\d{{4}}\W+{_MONTH}.*)$"
)
_SHORT_YEAR = rf"(?i)^(\d\d?[-/. ]*{_MONTH}[-/., ]*|{_MONTH}\.? \d\d?, ?)(\d\d)( .*)?$"
# Spellings that pandas does not know. A stamp made for a file's name cannot hold colons.
_RESPELLINGS = {
    r"^(\d{4})[-_]?(\d\d)[-_]?(\d\d)(?:_|-(\d\d-?\d\d))": r"\1-\2-\3 \4",
    r"^(\d{4})_([A-Za-z]{3}|\d\d)_(\d\d)_?": r"\1-\2-\3 ",
    r"^(\d{4}-\w+-\d\d[T ]\d\d)[h._-]?(\d\d)[m._-]?(\d\d)s?": r"\1:\2:\3",
    r"^(\d{4}-\w+-\d\d[T ]\d\d)[h._-]?(\d\d)$": r"\1:\2",
    # Product tables write "Released 2019, May 3", and may go on to a second date.
    rf"(?i)^[a-z. ]*(\d{{4}}, (?:{_MONTH}(?: \d\d?)?|Q[1-4]))(?:\. .*)?$": r"\1",
    r"^(\d{4}),? (Q[1-4])$": r"\1\2",
    r"^(Q[1-4]),? (\d{4})$": r"\2\1",
}
CLOCK = r"^\d{1,3}:\d\d(?::\d\d(?:\.\d+)?)?$"
_IN_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


Dates = NDArray[np.datetime64]
DatesByOrder = dict[str, Dates]


@dataclass
class DateCells:
    """One file's time cells, none of them missing, indexed by row number."""

    file: str
    cells: pd.Series


def read_dates(
    files: Sequence[DateCells], column: str, order: str | None, report: Report
) -> list[pd.Series]:
    """Each file's dates (NaT where ruined). A file that is unclear follows others spelled alike."""
    codes, distinct = pd.concat([file.cells for file in files]).factorize()
    spellings, is_short = _respelled(pd.Series(distinct))
    is_clear = spellings.str.contains(CLEAR_DATE)
    clear = _parse(spellings.where(is_clear)).to_numpy()
    parts = spellings[~is_clear].str.extract(NUMERIC_DATE).dropna(subset=[0])
    is_short = is_short | spellings.index.isin(parts.index[parts[3].str.len() < 3])
    marks = parts[1].reindex(spellings.index).fillna("").to_numpy(str)
    every = {
        name: _assemble(parts, name).reindex(spellings.index).to_numpy() for name in DATE_ORDERS
    }

    by_file = np.split(codes, np.cumsum([len(file.cells) for file in files])[:-1])
    unclear = [own[marks[own] != ""] for own in by_file]
    readings = [
        _possible({name: dates[own] for name, dates in every.items()}, marks[own[0]], order)
        if len(own)
        else {}
        for own in unclear
    ]
    settled = {
        (marks[own[0]], *one) for own, one in zip(unclear, readings, strict=True) if len(one) == 1
    }

    results = []
    for file, own, possible in zip(files, by_file, readings, strict=True):
        dates, is_unclear = clear[own], marks[own] != ""
        if possible:
            mark = marks[own][is_unclear][0]
            elsewhere = {name for other, name in settled if other == mark}
            cells = DateCells(file.file, file.cells[is_unclear])
            chosen = (
                order if order in possible else _choose(cells, column, mark, possible, elsewhere)
            )
            report.note(f"read the dates in {column!r} {_IN_WORDS[chosen]}.", file.file)
            dates[is_unclear] = possible[chosen]
        results.append(pd.Series(dates, file.cells.index))
    if len(years := pd.concat(results)[is_short[codes]].dropna().dt.year):
        report.note(f"Read the two-digit years in {column!r} as {years.min()} to {years.max()}.")
    return results


def _respelled(cells: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Cells as pandas can read them, and which had a month's name and a two-digit year."""
    odd = cells[~cells.str.contains(r"^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)|^\d\d?[-/.]\d")]
    for pattern, spelling in _RESPELLINGS.items():
        odd = odd.str.replace(pattern, spelling, regex=True).str.strip()
    # Jun-98 can only be a month, and then so is Mar-05.
    if odd.str.fullmatch(rf"(?i){_MONTH}-(?:3[2-9]|[4-9]\d|00)").any():
        odd = odd.str.replace(rf"(?i)^({_MONTH}-\d\d)$", r"1-\1", regex=True)
    short = odd.str.extract(_SHORT_YEAR).dropna(subset=[1])
    year = _full_year(short[1].astype(int)).astype("str")
    odd[short.index] = short[0] + year + short[2].fillna("")
    return cells.mask(cells.index.isin(odd.index), odd), cells.index.isin(short.index)


def _full_year(year: pd.Series) -> pd.Series:
    """Things are dated when made or announced, so a two-digit year is next year at the latest."""
    latest = datetime.date.today().year + 1
    return year.where(year >= 100, latest - (latest - year) % 100)


def _possible(readings: DatesByOrder, mark: str, order: str | None) -> DatesByOrder:
    """The orders of day, month and year that fit a file's cells."""
    fits = {name: ~np.isnat(dates) for name, dates in readings.items()}
    valid = {name: int(fit.sum()) for name, fit in fits.items()}
    if order and valid[order] == max(valid.values()):
        return {order: readings[order]}
    # A two-digit year comes first only between dashes, or where nothing else fits.
    if mark != "-" and valid["ymd"] <= max(valid["dmy"], valid["mdy"]):
        del valid["ymd"]
    best = max(valid, key=valid.__getitem__)
    tolerated = len(fits[best]) // 100
    return {
        name: readings[name]
        for name in valid
        if valid[name] == valid[best] or (fits[name] & ~fits[best]).sum() > tolerated
    }


def _choose(
    file: DateCells, column: str, mark: str, possible: DatesByOrder, elsewhere: set[str]
) -> str:
    (name, first), *others = possible.items()
    rivals = [dates for _, dates in others if not np.array_equal(dates, first, equal_nan=True)]
    if not rivals:
        return name
    differs, cause = np.isnat(first) != np.isnat(rivals[0]), "disagrees with other rows on"
    if not differs.any():
        if len(elsewhere) == 1 and elsewhere <= possible.keys():
            return next(iter(elsewhere))
        if mark == "." and "dmy" in possible:
            return "dmy"
        for name, dates in possible.items():
            days = pd.DatetimeIndex(dates).dropna().unique()
            if len(days) >= 3 and days.year.nunique() >= 2 and (days.day == 1).all():
                return name
        differs, cause = ~np.isnat(first) & (first != rivals[0]), "does not show"
    row, cell = next(iter(file.cells[differs].items()))
    raise EracaError(
        f"{file.file}, row {row}, column {column!r}: the date {cell} {cause} the order "
        "of day, month and year. Give it with ",
        Option("dates"),
        " (dmy, mdy or ymd).",
        file=file.file,
        row=int(str(row)),
        column=column,
        question=ImportQuestion(
            f"What comes first in the date {cell}?",
            "dates",
            {name: _IN_WORDS[name].capitalize() for name in possible},
        ),
    )


def _assemble(parts: pd.DataFrame, order: str) -> pd.Series:
    fields = dict(zip(order, (parts[0], parts[2], parts[3]), strict=True))
    year = _full_year(fields["y"].astype(int))
    day = year.astype("str") + "-" + fields["m"].str.zfill(2) + "-" + fields["d"].str.zfill(2)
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
