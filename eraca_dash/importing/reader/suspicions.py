"""Point out values that were read as typed but may be slips. Only the user can say."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from eraca_dash.errors import Option
from eraca_dash.importing.reader.options import Purpose, fold
from eraca_dash.importing.reader.report import Report
from eraca_dash.study.body import body_range
from eraca_dash.study.zeros import are_plainly_gaps

_BELOW = (-1, -9, -99, -999, -9999)
_ABOVE = (999, 9999, 99999)
_MOST_CATEGORIES = 1_000
_LONGEST_NAME = 80
_MOST_WORDS = 6
_SAMPLE_VALUES = 4_096


def note_near_twins(column: str, values: Collection[str], report: Report) -> None:
    """P1 and p1, or 7 and 007 and 7.0, stay apart; a slip would split one person in two."""
    seen: dict[str, str] = {}
    for value in values if len(values) <= _MOST_CATEGORIES else ():
        if len(value) > _LONGEST_NAME or len(value.split()) > _MOST_WORDS:
            continue  # Free text, which nothing is grouped by.
        key = re.sub(r"\.0*$|[ _]|(?<![\d.])0+(?=\d)", "", fold(value))
        if (twin := seen.setdefault(key, value)) != value:
            report.note(
                f"{column!r} holds both {twin!r} and {value!r}, which were kept apart. "
                "If they are one, correct the file."
            )
            return


def note_stand_ins(name: str, values: np.ndarray, purpose: Purpose, report: Report) -> float | None:
    """A number such as -1 may stand for "missing". Gives the one that was pointed out."""
    if purpose == "designs" and are_plainly_gaps(values):
        report.note(
            (
                "0 lies far below every other value. Does it mean “not known”? Answer on the "
                "Surprise tab, or set ",
                Option("missing"),
                ' to 0, or to "COLUMN=0" for one column. Until then those zeros are unscored.',
            ),
            repr(name),
        )
        return 0.0
    distinct = np.unique(values[:5000])
    distinct = distinct[np.isfinite(distinct)]
    if len(distinct) < 4:
        return None
    (low, next_low), (next_high, high) = distinct[:2], distinct[-2:]
    usual_gap = np.median(np.diff(distinct))
    # A generated level may well have no enemies; a product seldom weighs nothing.
    is_stand_in = low in _BELOW or (low == 0 and purpose == "designs")
    if is_stand_in and next_low >= 0 and next_low - low > 3 * usual_gap:
        suspect = low
    elif high in _ABOVE and high > 5 * abs(next_high):
        suspect = high
    else:
        return None
    report.note(
        (
            f"{suspect:g} lies apart from the other values and was read as a number. If it means "
            "missing, set ",
            Option("missing"),
            f' to {suspect:g}, or to "COLUMN={suspect:g}" for one column.',
        ),
        repr(name),
    )
    return float(suspect)


@dataclass
class Extremes:
    """A metric's least and greatest value, with an even sample of the rest to judge them by."""

    noted: float | None = None
    _sample: np.ndarray = field(default_factory=lambda: np.empty(0))
    _step: int = 1
    _seen: int = 0
    _ends: dict[int, tuple[float, str]] = field(default_factory=dict)

    def watch(self, values: np.ndarray, file: str, rows: np.ndarray) -> None:
        while self._seen + len(values) > self._step * _SAMPLE_VALUES:
            self._sample, self._step = self._sample[::2], 2 * self._step
        self._sample = np.append(self._sample, values[-self._seen % self._step :: self._step])
        self._seen += len(values)
        for sign, end in ((-1, np.fmin.reduce(values)), (1, np.fmax.reduce(values))):
            if sign * end > sign * self._ends.get(sign, (-sign * np.inf,))[0]:
                self._ends[sign] = float(end), f"{file}, row {rows[np.argmax(values == end)]}"

    def note_far(self, name: str, report: Report) -> None:
        unsampled = [end for end, _ in self._ends.values() if end not in self._sample]
        if not (body := body_range(np.append(self._sample, unsampled))):
            return
        for end, place in self._ends.values():
            if not body[0] <= end <= body[1] and end != self.noted:
                report.note(
                    (
                        f"{place}, column {name!r}: {end:.15g} lies far beyond the other values, "
                        "and was kept. If it is a slip, correct the file or set ",
                        Option("missing"),
                        f' to "{name}={end:.15g}".',
                    )
                )
