"""Point out values that were read as typed but may be slips. Only the user can say."""

import re
from collections.abc import Collection

import numpy as np

from eraca_dash.study.reading.options import Purpose, fold
from eraca_dash.study.reading.report import Report

_BELOW = (-1, -9, -99, -999, -9999)
_ABOVE = (999, 9999, 99999)
_MOST_CATEGORIES = 1_000


def note_near_twins(column: str, values: Collection[str], report: Report) -> None:
    """P1 and p1, or 7 and 007 and 7.0, stay apart; a slip would split one person in two."""
    seen: dict[str, str] = {}
    for value in values if len(values) <= _MOST_CATEGORIES else ():
        key = re.sub(r"\.0*$|[ _]|(?<![\d.])0+(?=\d)", "", fold(value))
        if (twin := seen.setdefault(key, value)) != value:
            report.note(
                f"{column!r} holds both {twin!r} and {value!r}, which were kept apart. "
                "If they are one, correct the file."
            )
            return


def note_stand_ins(name: str, values: np.ndarray, purpose: Purpose, report: Report) -> None:
    """A number such as -1 may stand for "missing"."""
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
        f'missing, set --missing to {suspect:g}, or to "COLUMN={suspect:g}" for one column.',
        repr(name),
    )
