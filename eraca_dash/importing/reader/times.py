"""The time column of a table that is held in memory: dates, or else plain numbers."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from eraca_dash.importing.reader.chunks import is_text
from eraca_dash.importing.reader.contents import Contents
from eraca_dash.importing.reader.dates import DateCells, clock_seconds, numbers_as_dates, read_dates
from eraca_dash.importing.reader.plan import ColumnPlan
from eraca_dash.importing.reader.spelling import MISSING_WORDS
from eraca_dash.importing.reader.stream import Piece
from eraca_dash.importing.reader.vocabulary import in_words


def read_times(frame: pd.DataFrame, pieces: Sequence[Piece], plan: ColumnPlan) -> pd.Series:
    """One time for each row of the `frame`, in which the pieces are joined."""
    sources = [column.source for column in plan.with_role("time")]
    cells = [p.chunk.columns[name] for p in pieces for name in sources if name in p.chunk.columns]
    contents = Contents(cells, plan.options.missing_in(sources[0]))
    are_numbers = contents.verdict.is_metric or not any(map(is_text, cells)) or not contents.sample
    if are_numbers and not _has_dates(contents):
        parts = [piece.numbers_in(sources, contents.verdict.unit) for piece in pieces]
        values = pd.Series(np.concatenate(parts))
        dates = numbers_as_dates(values, sources[0], plan.report)
        return values if dates is None else dates
    if 2 * clock_seconds(pd.Series(contents.sample)).count() <= len(contents.sample):
        return _read_text(frame["time"], pieces, sources[0], plan)
    # The clock alone would put one day's morning before the last day's afternoon.
    seconds = _read_text(frame["time"], pieces, sources[0], plan, are_clocks=True)
    for column in plan.with_role("label"):
        if in_words(column.source).split()[-1:] in (["date"], ["datum"]):
            plan.report.note(f"Joined {column.source!r} and {sources[0]!r} into one time.")
            days = _read_text(frame[column.name], pieces, column.source, plan)
            return days.dt.normalize() + pd.to_timedelta(seconds, unit="s")
    plan.report.note(f"Read the clock times in {sources[0]!r} as seconds since midnight.")
    return seconds


def _has_dates(contents: Contents) -> bool:
    """Years among full dates are dates too."""
    return any(cell[1:].count("-") + cell.count("/") == 2 for cell in contents.sample)


def _read_text(
    cells: pd.Series,
    pieces: Sequence[Piece],
    header: str,
    plan: ColumnPlan,
    *,
    are_clocks: bool = False,
) -> pd.Series:
    absent = cells.str.lower().isin(
        [*MISSING_WORDS, *map(str.lower, plan.options.missing_in(header))]
    )
    is_filled = (cells.notna() & ~absent).to_numpy()
    cells = cells.set_axis(np.concatenate([piece.rows for piece in pieces]))
    files, start = [], 0
    for source, own in groupby(pieces, lambda piece: piece.source):
        end = start + sum(len(piece.rows) for piece in own)
        files.append(DateCells(source.label, cells.iloc[start:end][is_filled[start:end]]))
        start = end
    if are_clocks:
        times = [clock_seconds(file.cells) for file in files]
    else:
        times = read_dates(files, header, plan.options.dates, plan.report)
    for file, read in zip(files, times, strict=True):
        if read.hasnans:
            ruined = file.cells[read.isna()]
            plan.report.ruin(file.file, header, "is no date or time", list(ruined.index), ruined)
    return pd.concat(times).set_axis(np.flatnonzero(is_filled)).reindex(range(len(cells)))
