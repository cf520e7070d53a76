"""Point out numbers that look as if they stand for "missing". Only the user can say so."""

import numpy as np

from eraca_dash.study.reading.options import Purpose
from eraca_dash.study.reading.report import Report

_BELOW = (-1, -9, -99, -999, -9999)
_ABOVE = (999, 9999, 99999)


def note_stand_ins(name: str, values: np.ndarray, purpose: Purpose, report: Report) -> None:
    distinct = np.unique(values[:5000])
    distinct = distinct[np.isfinite(distinct)]
    if len(distinct) < 4:
        return
    (low, next_low), (next_high, high) = distinct[:2], distinct[-2:]
    usual_gap = np.median(np.diff(distinct))
    # A generated level may well have no enemies; a product seldom weighs nothing.
    is_stand_in = low in _BELOW or (low == 0 and purpose == "designs")
    if is_stand_in and next_low >= 0 and next_low - low > 3 * usual_gap:
        suspect = low
    elif high in _ABOVE and high > 5 * abs(next_high):
        suspect = high
    else:
        return
    report.note(
        f"{suspect:g} lies apart from the other values and was read as a number. If it means "
        f'missing, give --missing {suspect:g}, or --missing "COLUMN={suspect:g}" for one column.',
        repr(name),
    )
