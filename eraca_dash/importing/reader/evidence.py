"""What a table's cells show about the roles that its columns could play."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.chunks import as_labels
from eraca_dash.importing.reader.contents import Contents
from eraca_dash.importing.reader.dates import CLOCK, DateCells, read_dates
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.spelling import MISSING_WORDS

Run = Mapping[str, pa.Array]

_MOST_ROWS = 50_000
_YEAR = r"(?<!\d)((?:1[5-9]|20)\d\d)(?!\d)"
_MAY_BE_DATE = re.compile(rf"{_YEAR}|\d\d?/\d\d?/\d\d|\d-[A-Za-z]{{3}}-\d\d")
_UNIX_TIME = re.compile(r"[1-3]\d{9}(\d{3})?(\.\d+)?")
_PHONE = re.compile(r"\+\d[\d ]{8,18}")


@dataclass
class Evidence:
    """The first rows of a table, in `runs` that each come from one file."""

    runs: Sequence[Run]
    _cells: dict[str, pd.Series] = field(default_factory=dict)

    def cells(self, name: str | None) -> pd.Series:
        """A column as text. With no name, each row's run, which stands for its file."""
        if name is None:
            sizes = [len(next(iter(run.values()))) for run in self.runs]
            return pd.Series(pd.RangeIndex(len(sizes)).repeat(sizes)[:_MOST_ROWS])
        if name not in self._cells:
            parts, room = [], _MOST_ROWS
            for run in self.runs:
                parts.append(as_labels(run[name][:room]))
                room -= len(parts[-1])
            self._cells[name] = pa.chunked_array(parts, pa.string()).to_pandas()
        return self._cells[name]

    def filled(self, name: str) -> float:
        cells = self.cells(name)
        return float((cells.notna() & ~cells.str.lower().isin(MISSING_WORDS)).mean())

    def distinct(self, name: str | None) -> int:
        return self.cells(name).nunique()

    def unique_share(self, name: str) -> float:
        return self.distinct(name) / max(self.cells(name).count(), 1)

    def repeats(self, order: str, within: Sequence[str | None]) -> bool:
        rows = self._rows(order, *within)
        return bool(rows[rows[0].notna()].duplicated().any())

    def determines(self, first: str | None, second: str) -> bool:
        """Does each value of `first` go with one value of `second`?"""
        return not self._rows(first, second).dropna().drop_duplicates()[0].duplicated().any()

    def cross(self, first: str, second: str) -> bool:
        """Do they part the rows in unrelated ways? A person's sessions or name do not."""
        return not (self.determines(first, second) or self.determines(second, first))

    def differ_in_years(self, first: str, second: str) -> bool:
        years = [self.cells(name).str.extract(_YEAR)[0] for name in (first, second)]
        both = years[0].notna() & years[1].notna()
        return bool(2 * (years[0] != years[1])[both].sum() > both.sum())

    def leaves_dates_open(self, name: str, order: str | None) -> bool:
        """Could its dates be read day first or month first?"""
        cells = self.cells(name).dropna().drop_duplicates()
        try:
            read_dates([DateCells("", cells)], name, order, Report())
        except EracaError:
            return True
        return False

    def _rows(self, *names: str | None) -> pd.DataFrame:
        return pd.DataFrame(dict(enumerate(map(self.cells, names))))


def holds_dates(cells: Contents) -> bool:
    """Are most cells dates that the reader can read?"""
    sample = cells.sample[:: len(cells.sample) // 20 + 1]
    likely = [cell for cell in sample if len(cell) < 70 and _MAY_BE_DATE.search(cell)]
    if 2 * len(likely) <= len(sample) or cells.verdict.is_metric:
        return False
    try:
        (dates,) = read_dates([DateCells("", pd.Series(likely))], "", None, Report())
    except EracaError:  # They are dates, in an order that only the user knows.
        return True
    return bool(2 * dates.count() > len(sample))


def holds_clocks(cells: Contents) -> bool:
    return _all_match(CLOCK, cells)


def holds_unix_times(cells: Contents) -> bool:
    return _all_match(_UNIX_TIME, cells)


def holds_phone_numbers(cells: Contents) -> bool:
    return _all_match(_PHONE, cells)


def holds_fractions(cells: Contents) -> bool:
    are_fractions = (re.fullmatch(r"-?\d+[.,]\d{3,}", cell) for cell in cells.sample)
    return 2 * sum(map(bool, are_fractions)) > len(cells.sample)


def holds_serials(cells: Contents, digits: int) -> bool:
    """Whole numbers of one length, and not round ones: they were issued, not measured."""
    sample = cells.sample
    if not sample or not all(cell.isdecimal() and len(cell) >= digits for cell in sample):
        return False
    return len(set(map(len, sample))) == 1 and not all(cell.endswith("00") for cell in sample)


def holds_prose(cells: Contents) -> bool:
    """Sentences or links, which name nothing."""
    long = sum(len(cell) > 60 or "://" in cell for cell in cells.sample)
    return 2 * long > len(cells.sample)


def _all_match(pattern: str | re.Pattern[str], cells: Contents) -> bool:
    return bool(cells.sample) and all(re.fullmatch(pattern, cell) for cell in cells.sample)
