"""Tell which row of a corrected table is which of the rows that it corrects.

The surest evidence is used first. A row that no evidence fits stays unpaired, so that a note is
reported as lost and never moves to a neighbour.
"""

import json
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import TypeVar

from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.sources import Origin

Key = TypeVar("Key", bound=Hashable)
Cells = dict[str, object]

# Fewer equal rows than this may be chance, on a rating scale.
TELLING_ROWS = 3
_COMPARED_CHARACTERS = 2_000


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def by_origin(rows: Iterable[Row]) -> dict[Origin, list[Row]]:
    """Without those that came from no file or table."""
    return {file: its for file, its in grouped(rows, lambda row: row.origin).items() if file}


def what_was_made(row: Row) -> Hashable:
    """The part of a row that stays when its participant or condition is corrected."""
    return row.time, row.text, row.metrics


class Pairing:
    """Pairs stored rows with incoming ones. `pairs` maps each incoming row to the stored one."""

    def __init__(self, old: Sequence[Row], new: Sequence[Row], metrics: Sequence[str]) -> None:
        self.old, self.new, self.metrics = old, new, metrics
        self.pairs: dict[Row, Row] = {}
        self.guessed: set[Row] = set()  # Incoming rows that were paired on slight evidence.
        self._paired_old: set[Row] = set()
        self._known_cells: dict[Row, Cells] = {}
        self._person = _same_people(old, new)

    def pair_equal_rows(self) -> "Pairing":
        """Rows with the same values, though perhaps read under other options."""
        self._pair_by(lambda row: (row.content, row.order))
        self._pair_by(lambda row: row.content)
        self._pair_by(lambda row: row.text and (self._series(row), row.time, row.text, row.labels))
        for old, new in self._left_by(self._person):
            self._pair_agreeing(old, new)
        return self

    def pair_corrected_rows(self) -> "Pairing":
        self.pair_equal_rows()
        # A row that was filed under the wrong person.
        self._pair_by(lambda row: row.time and what_was_made(row))
        for old, new in self._left_by(self._person):
            self._pair_similar(old, new)
        shifted = {self._series(new) for new, old in self.pairs.items() if new.order != old.order}
        for old, new in self._left_by(lambda row: (self._series(row), row.order)):
            if new[0].order is not None and self._series(new[0]) not in shifted:
                self._pair_in_turn(old, new)
        self._pair_between_neighbours()
        return self

    def _series(self, row: Row) -> tuple[str, str]:
        return self._person(row), row.condition

    def _add(self, old: Row, new: Row) -> None:
        self.pairs[new] = old
        self._paired_old.add(old)

    def _left_by(self, key: Callable[[Row], Hashable]) -> list[tuple[list[Row], list[Row]]]:
        """The unpaired rows of both sides that share each key. An empty key is none."""
        new = grouped((row for row in self.new if row not in self.pairs), key)
        if not new:
            return []
        old = grouped((row for row in self.old if row not in self._paired_old), key)
        return [(old[each], rows) for each, rows in new.items() if each and each in old]

    def _pair_by(self, key: Callable[[Row], Hashable]) -> None:
        for old, new in self._left_by(key):
            for pair in zip(old, new, strict=False):
                self._add(*pair)

    def _pair_agreeing(self, old: list[Row], new: list[Row]) -> None:
        """Rows that differ only in cells which one of them lacks."""
        cells = self._cells
        everywhere = sorted(set.intersection(*(set(cells(row)) for row in (*old, *new))))

        def key(row: Row) -> Hashable:
            return tuple(cells(row)[name] for name in everywhere)

        waiting = grouped(old, key)
        for row in new:
            for place, candidate in enumerate(candidates := waiting.get(key(row), [])):
                shared = cells(row).keys() & cells(candidate).keys()
                if not shared.isdisjoint(("text", *self.metrics)) and all(
                    cells(row)[name] == cells(candidate)[name] for name in shared
                ):
                    self._add(candidates.pop(place), row)
                    break

    def _pair_similar(self, old: list[Row], new: list[Row]) -> None:
        """Each value that one row on either side alone holds speaks for that pair."""
        only_old, only_new = self._sole_holders(old), self._sole_holders(new)
        votes = Counter((only_old[cell], row) for cell, row in only_new.items() if cell in only_old)
        for (stored, row), _ in votes.most_common():
            if stored in self._paired_old or row in self.pairs:
                continue
            before, after = self._cells(stored), self._cells(row)
            shared = before.keys() & after.keys()
            equal = {name for name in shared if before[name] == after[name]}
            measured = shared.intersection(self.metrics)
            is_alike = 2 * len(equal) >= len(shared)
            if only_new.get(("text", stored.text)) is row or (
                is_alike and len(measured & equal) >= max(2, len(measured) / 2)
            ):
                self._add(stored, row)
            elif is_alike:
                self._pair_in_turn([stored], [row], is_guess=True)

    def _pair_between_neighbours(self) -> None:
        """Runs of equal length that follow the same paired row, as a diff would pair them."""
        follows: dict[Row, Hashable] = {}
        for rows in (self.old, self.new):
            last: dict[Hashable, Row] = {}
            for row in rows:
                series = self._series(row)
                follows[row] = series, last.get(series)
                if row in self._paired_old or row in self.pairs:
                    last[series] = self.pairs.get(row, row)
        for old, new in self._left_by(follows.__getitem__):
            self._pair_in_turn(old, new, is_guess=True)

    def _pair_in_turn(self, old: list[Row], new: list[Row], *, is_guess: bool = False) -> None:
        for stored, row in zip(old, new, strict=True) if len(old) == len(new) else ():
            if stored.text and row.text:
                if _are_alike(stored.text, row.text):
                    self._add(stored, row)
            else:
                self._add(stored, row)
                if is_guess:
                    self.guessed.add(row)

    def _sole_holders(self, rows: list[Row]) -> dict[Hashable, Row]:
        held = [(cell, row) for row in rows for cell in self._cells(row).items()]
        counts = Counter(cell for cell, _ in held)
        return {cell: row for cell, row in held if counts[cell] == 1}

    def _cells(self, row: Row) -> Cells:
        """By column, in a form that is the same whether a column is a metric or a label."""
        if row not in self._known_cells:
            cells: Cells = json.loads(row.labels)
            for name, label in cells.items():
                with suppress(ValueError):
                    cells[name] = number if math.isfinite(number := float(str(label))) else label
            values = zip(self.metrics, array("d", row.metrics), strict=True)
            cells |= {name: value for name, value in values if not math.isnan(value)}
            roles = {"condition": row.condition or None, "time": row.time, "text": row.text}
            cells |= {role: value for role, value in roles.items() if value is not None}
            self._known_cells[row] = cells
        return self._known_cells[row]


def _are_alike(old: str, new: str) -> bool:
    """Another poem in the same place is no correction."""
    before, after = old[:_COMPARED_CHARACTERS], new[:_COMPARED_CHARACTERS]
    return SequenceMatcher(None, before, after).ratio() >= 0.6


def _same_people(old: Sequence[Row], new: Sequence[Row]) -> Callable[[Row], str]:
    """A row's participant, under their stored name if most of their rows show a new name for it."""
    before, after = (grouped(rows, lambda row: row.participant) for rows in (old, new))
    newcomers = after.keys() - before.keys()
    gone = before.keys() - after.keys() if newcomers else ()
    makers = {what_was_made(row): name for name in gone for row in before[name]}
    former = {}
    for name in newcomers:
        votes = Counter(makers.get(what_was_made(row)) for row in after[name])
        maker, count = votes.most_common(1)[0]
        is_telling = count >= TELLING_ROWS or after[name][0].time is not None
        if maker and is_telling and 2 * count > len(after[name]):
            former[name] = maker
    return lambda row: former.get(row.participant, row.participant)
