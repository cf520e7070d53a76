"""Group designs' times into numbered periods."""

import calendar
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices
from eraca_dash.phrases import counted

PER_YEAR = {"year": 1, "quarter": 4, "month": 12}
# A decimal year such as 2000.083 stands for February, though it falls a hair short of it.
_ROUNDING = 0.005


@dataclass(frozen=True)
class Timeline:
    """The periods that hold designs, in order, and each design's index among them (-1: no time).

    Periods are whole numbers that count empty periods too: a year, or 12 × year + month.
    """

    unit: str
    periods: Floats
    codes: Indices
    years: Floats | None = None  # of each step, where steps number the distinct dates

    @cached_property
    def in_order(self) -> Indices:
        """The designs that have a time, earliest first."""
        small = self.codes.astype(np.min_scalar_type(-len(self.periods) - 1))  # sorts by radix
        order = np.argsort(small, kind="stable")
        return order[np.count_nonzero(self.codes < 0) :]

    @cached_property
    def starts(self) -> Indices:
        """Where each period begins in `in_order`, and where the last ends."""
        return np.append(0, np.bincount(self.codes + 1)[1:].cumsum())

    @cached_property
    def of_design(self) -> Floats:
        return np.append(self.periods, np.nan)[self.codes]

    def name(self, period: float) -> str:
        """A period as people write it: 1980, 1980 Q2, May 1980 or step 7."""
        return f"step {int(period)}" if self.unit == "step" else self.label(period)

    def label(self, period: float) -> str:
        """The name on an axis or in a column, where a step is a bare number."""
        if self.unit == "step":
            return str(int(period))
        year, part = divmod(int(period), PER_YEAR[self.unit])
        if self.unit == "month":
            return f"{calendar.month_abbr[part + 1]} {year}"
        return f"{year} Q{part + 1}" if self.unit == "quarter" else str(year)

    def period_at(self, time: float) -> float:
        """The period of a typed time: a step, or a year with decimals for its quarter or month."""
        return float(
            _period_numbers(pd.Series([time // 1 if self.unit == "step" else time]), self.unit)[0]
        )

    def period_of_year(self, year: float) -> float:
        """As `period_at`, but steps that number dates give the first step from that year on."""
        return (
            self.period_at(year) if self.years is None else float(self.years.searchsorted(year) + 1)
        )

    def times(self, periods: Floats) -> Floats:
        """Periods as steps, or as years with decimals for a quarter or month."""
        return periods / PER_YEAR.get(self.unit, 1)

    def span(self, periods: int) -> str:
        return counted(periods, self.unit)


def make_timeline(time: pd.Series, unit: str | None = None) -> Timeline:
    """Periods for dates or numbers. By default they are years, or whole steps for plain order."""
    if time.dtype.kind != "M":
        time = time.where(np.isfinite(time))
    unit = unit or ("year" if is_calendar(time) else None)
    codes, periods = pd.factorize(_period_numbers(time, unit).to_numpy(float), sort=True)
    years = None
    if unit == "step" and is_calendar(time) and not _is_whole(time):
        distinct = time.dropna().drop_duplicates().sort_values()
        if distinct.dtype.kind == "M":
            days = 365 + distinct.dt.is_leap_year
            distinct = distinct.dt.year + (distinct.dt.day_of_year - 1) / days
        years = distinct.to_numpy(float)
    return Timeline(unit or "step", periods, codes, years)


def _is_whole(time: pd.Series) -> bool:
    return time.dtype.kind != "M" and bool((time.dropna() % 1 == 0).all())


def is_calendar(time: pd.Series) -> bool:
    """Whether these are dates or years, and not plain order."""
    if time.dtype.kind == "M":
        return True
    return bool(time.between(1000, 3000).sum() > 0.9 * time.count())


def _period_numbers(time: pd.Series, unit: str | None) -> pd.Series:
    dated = time.dtype.kind == "M"
    if unit == "step":
        return time if _is_whole(time) else time.rank(method="dense")
    per_year = PER_YEAR[unit or "year"]
    if dated:
        return time.dt.year * per_year + (time.dt.month - 1) * per_year // 12
    return np.floor(time * per_year + (_ROUNDING if per_year > 1 else 0))
