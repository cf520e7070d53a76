"""The time column of a table that is held in memory: dates, or else plain numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.study.reading.chunks import is_text
from eraca_dash.study.reading.contents import Contents
from eraca_dash.study.reading.dates import DateCells, clock_seconds, numbers_as_dates, read_dates
from eraca_dash.study.reading.plan import Plan
from eraca_dash.study.reading.sources import Source
from eraca_dash.study.reading.spelling import MISSING_WORDS
from eraca_dash.study.reading.stream import Piece


def read_times(pieces: Sequence[Piece], plan: Plan) -> pd.Series:
    """One time a row, through all the pieces."""
    sources = [column.source for column in plan.with_role("time")]
    held = {
        number: name
        for number, piece in enumerate(pieces)
        for name in sources
        if name in piece.chunk.columns
    }
    cells = [pieces[number].chunk.columns[name] for number, name in held.items()]
    contents = Contents(cells, plan.options.missing_in(sources[0]))
    are_numbers = contents.verdict.is_metric or not any(map(is_text, cells)) or not contents.sample
    if are_numbers and not _has_dates(contents):
        parts = {
            number: pieces[number].numbers.read(pieces[number].chunk, name, contents.verdict.unit)
            for number, name in held.items()
        }
        values = _joined(pieces, parts)
        dates = numbers_as_dates(values, sources[0], plan.report)
        return values if dates is None else dates
    return _read_text([pieces[number] for number in held], pieces, sources[0], plan)


def _has_dates(contents: Contents) -> bool:
    """Years among full dates are dates too."""
    return any(cell[1:].count("-") + cell.count("/") == 2 for cell in contents.sample)


def _read_text(held: Sequence[Piece], pieces: Sequence[Piece], name: str, plan: Plan) -> pd.Series:
    by_file: dict[Source, list[pd.Series]] = {}
    for piece in held:
        cells = piece.table["time"].cast(pa.string()).to_pandas().set_axis(piece.rows).dropna()
        absent = cells.str.lower().isin(MISSING_WORDS) | cells.isin(plan.options.missing_in(name))
        by_file.setdefault(piece.source, []).append(cells[~absent])
    files = [DateCells(key.label, pd.concat(parts)) for key, parts in by_file.items()]
    times = [clock_seconds(file.cells[:20]) for file in files]
    if 2 * sum(part.count() for part in times) > sum(map(len, times)):
        plan.report.note(f"Read the clock times in {name!r} as seconds since midnight.")
        times = [clock_seconds(file.cells) for file in files]
    else:
        times = read_dates(files, name, plan.options.dates, plan.report)
    for file, read in zip(files, times, strict=True):
        ruined = file.cells[read.isna()]
        plan.report.ruin(file.file, name, "is no date", ruined.index.tolist(), ruined)
    by_source = dict(zip(by_file, times, strict=True))
    parts = [by_source.get(piece.source, times[0][:0]).reindex(piece.rows) for piece in pieces]
    return pd.concat(parts, ignore_index=True)


def _joined(pieces: Sequence[Piece], parts: dict[int, np.ndarray]) -> pd.Series:
    filled = [parts.get(at, np.full(len(piece.rows), np.nan)) for at, piece in enumerate(pieces)]
    return pd.Series(np.concatenate(filled))
