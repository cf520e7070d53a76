"""Choose the column for a role, by the headers and by what the cells show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eraca_dash.importing.reader import vocabulary as words
from eraca_dash.importing.reader.contents import Contents
from eraca_dash.importing.reader.evidence import (
    Evidence,
    holds_clocks,
    holds_dates,
    holds_fractions,
    holds_prose,
    holds_unix_times,
)
from eraca_dash.importing.reader.options import Purpose, fold
from eraca_dash.importing.reader.vocabulary import HEADERS, rank_of, says, suggests
from eraca_dash.kinds.registry import COLUMN_KINDS, KINDS

MOST_GUESSED_GROUPS = 50


@dataclass(frozen=True)
class Guess:
    """The columns that fit a role, likeliest first. In a toss-up, nothing favours the first."""

    columns: Sequence[str] = ()
    is_toss_up: bool = False
    is_by_file: bool = False  # The file's name is likelier than any of them.


@dataclass(frozen=True)
class Guesser:
    """`free` are the columns that have no role yet, and `playing` has the column of each role."""

    purpose: Purpose
    free: Mapping[str, Contents]
    playing: Mapping[str, str]
    evidence: Evidence
    groups: Sequence[str] | None
    is_one_file: bool

    def guess(self, role: str) -> Guess:
        if self.purpose == "designs" and role in ("time", "text"):
            return self._design_time() if role == "time" else self._design_name()
        if role == "participant":
            return self._participant()
        if role == "time":
            return self._artifact_time()
        if role == "order":
            return self._order()
        if role == "actor" and "draft_of" not in self.playing:
            return Guess()
        return Guess(self._named(role) or self._obvious(role))

    def _obvious(self, role: str) -> list[str]:
        """Columns of prose or of levels under any header, the fullest first."""
        if role == "text" and self.playing.keys().isdisjoint(COLUMN_KINDS):
            fitting = [name for name in self.free if self._holds_writing(name)]
        elif kind := COLUMN_KINDS.get(role):
            fitting = [
                name
                for name, cells in self.free.items()
                if cells.holds(kind) and all(map(kind.recognises_file, cells.sample[:20]))
            ]
        else:
            return []
        return sorted(fitting, key=lambda name: -sum(map(len, self.free[name].sample)))

    def _holds_writing(self, name: str) -> bool:
        """A prompt recurs, and a remark is about the artifact."""
        cells = self.free[name]
        first = cells.sample[:20]
        prose = [c for c in first if len(c.split()) > 3 or (len(c) > 15 and not c.isascii())]
        prose = [c for c in prose if c[0] not in "[{" and KINDS["text"].recognises_file(c)]
        return (
            2 * len(prose) > len(first)
            and 2 * cells.distinct > len(cells.sample)
            and not (says(name, words.REMARK) or says(name, words.NO_ARTIFACT))
            and not (self._is_sparse(name) or holds_dates(cells))
        )

    def _named(self, role: str) -> list[str]:
        named = [name for name in self.free if suggests(name, role) and self._suits(role, name)]
        return sorted(named, key=lambda name: rank_of(name, HEADERS[role]))

    def _suits(self, role: str, name: str) -> bool:
        cells, is_exact = self.free[name], fold(name) == role
        if not cells.sample:
            return is_exact and role in ("participant", "condition", "text")
        if role == "participant":
            return is_exact or not holds_fractions(cells)
        if role in COLUMN_KINDS:
            return cells.holds(COLUMN_KINDS[role])
        if role == "text":
            return is_exact or not cells.verdict.is_metric
        if role == "time":
            return _has_digits(cells)
        if role == "order":
            return is_exact or cells.verdict.is_metric
        if role == "group" and self.purpose == "artifacts":
            # In a user study "group" is as often a group of people.
            return is_exact if self.groups is None else bool(set(cells.sample) & set(self.groups))
        if role == "group":
            return is_exact or cells.distinct <= min(MOST_GUESSED_GROUPS, len(cells.sample) // 2)
        return True

    def _participant(self) -> Guess:
        named, evidence = self._named("participant"), self.evidence

        def rank(name: str) -> int:
            return rank_of(name, HEADERS["participant"])

        if len(named) > 1:
            named = [name for name in named if not self._is_sparse(name)] or named
            # Two people may share a name, and an id gives less away.
            named.sort(key=lambda n: (rank(n), -evidence.distinct(n), not says(n, words.ID)))
        first = named[0] if named else None
        may_be_wrong = rank(first) > 0 if first else self.is_one_file
        if may_be_wrong and (better := self._keeping_order(first, named)):
            columns = [better, *(name for name in named if name != better)]
            return Guess(columns, is_by_file=not first)
        if not first:
            return Guess([name for name in self.free if self._is_survey_response(name)])
        peers = [name for name in named[1:] if rank(name) == rank(first)]
        crossing = [name for name in peers if evidence.cross(first, name)]
        return Guess(named, any(self._has_order(n) >= self._has_order(first) for n in crossing))

    def _keeping_order(self, first: str | None, named: Sequence[str]) -> str | None:
        """A column of ids under which the order does not repeat, as it does under `first`."""
        if not self._orders() or self._has_order(first):
            return None
        ids = [n for n in self.free if says(n, words.ID) and not says(n, words.PART_OF_A_SESSION)]
        for name in [*named[1:], *ids]:
            is_people = self.evidence.filled(name) == 1 and self.evidence.unique_share(name) <= 0.5
            is_new = is_people and (first is None or self.evidence.cross(first, name))
            if is_new and self._has_order(name):
                return name
        return None

    def _is_survey_response(self, name: str) -> bool:
        """Qualtrics writes a row for each person, under an id such as R_1a2b."""
        if words.in_words(name) != "response id" or not (sample := self.free[name].sample):
            return False
        return all(cell.startswith("R_") for cell in sample)

    def _orders(self) -> list[str]:
        return [self.playing["order"]] if "order" in self.playing else self._named("order")

    def _has_order(self, participant: str | None) -> bool:
        return any(not self._repeats(order, participant) for order in self._orders())

    def _repeats(self, order: str, participant: str | None) -> bool:
        given = [self.playing["condition"]] if "condition" in self.playing else []
        return self.evidence.repeats(order, [participant, *(given or self._named("condition")[:1])])

    def _order(self) -> Guess:
        named = self._named("order")
        if len(named) > 1:
            who = self.playing.get("participant")
            named = [name for name in named if not self._is_sparse(name)] or named
            named = [name for name in named if not self._repeats(name, who)] or named[:1]
        return Guess(named)

    def _artifact_time(self) -> Guess:
        named = self._named("time")
        dated = [
            name
            for name, cells in self.free.items()
            if not says(name, words.BIRTH)
            and (holds_dates(cells) or (says(name, words.MOMENT) and holds_unix_times(cells)))
            and not self._is_sparse(name)
        ]
        if named and holds_clocks(self.free[named[0]]):
            return Guess(named[:1])  # A column of dates is joined to it.
        others = sorted(set(dated) - set(named), key=list(self.free).index)
        fitting = named + sorted(others, key=lambda name: says(name, words.OTHER_DATE))
        # Beside a date for each row, plain numbers called "time" are how long something took.
        stamps = [n for n in fitting if n in dated and self.evidence.unique_share(n) > 0.5]
        if named and named[0] not in dated and stamps:
            return Guess(list(dict.fromkeys([stamps[0], *fitting])))
        return Guess(fitting)

    def _design_time(self) -> Guess:
        def rank(name: str) -> int:
            return rank_of(name, words.DESIGN_TIMES)

        named = [name for name, cells in self.free.items() if rank(name) < 2 and _has_digits(cells)]
        dated = [
            name
            for name, cells in self.free.items()
            if cells.is_years
            or holds_dates(cells)
            or (name in named and words.in_words(name) in ("year", "date"))
        ]
        if all(says(name, words.OTHER_DATE) or self._is_doubtful(name) for name in dated):
            # Steps and two-digit years are times too, where the header says so.
            dated = sorted({*named, *dated}, key=list(self.free).index)
        dated = [name for name in dated if not self._is_doubtful(name)] or dated
        if len(dated) < 2:
            return Guess(dated)
        filled = {name: self.evidence.filled(name) for name in dated}

        def doubts(name: str) -> tuple[bool, bool, int, bool]:
            has_gaps = filled[name] < 0.8 * max(filled.values())
            return says(name, words.OTHER_DATE), self._is_sparse(name), rank(name), has_gaps

        first, *rest = dated = sorted(dated, key=doubts)
        peers = [name for name in rest if doubts(name) == doubts(first)]
        return Guess(dated, any(self.evidence.differ_in_years(first, name) for name in peers))

    def _is_doubtful(self, name: str) -> bool:
        """Prices and weights may all lie between 1800 and 2099."""
        return rank_of(name, words.DESIGN_TIMES) == 2 and self.free[name].is_years

    def _design_name(self) -> Guess:
        def rank(name: str) -> int:
            return rank_of(name, words.DESIGN_NAMES)

        def is_unique(name: str) -> bool:
            return self.evidence.unique_share(name) > 0.5 and not self._is_sparse(name)

        def is_no_name(name: str) -> bool:
            if rank(name) < 2:
                return False
            cells = self.free[name]
            return says(name, words.REMARK) or says(name, words.ID) or holds_prose(cells)

        texts = [
            name
            for name, cells in self.free.items()
            if self._suits("text", name)
            or (says(name, words.MODEL) and not holds_fractions(cells) and is_unique(name))
        ]
        fitting = [
            name
            for name in texts
            if rank(name) < 2 or (is_unique(name) and not holds_dates(self.free[name]))
        ]
        fitting.sort(key=lambda name: (is_no_name(name), not is_unique(name), rank(name)))
        rivals = [n for n in fitting[1:] if rank(n) == 0 or (rank(n) == 1 and is_unique(n))]
        return Guess(fitting[:1] + rivals)

    def _is_sparse(self, name: str) -> bool:
        return self.evidence.filled(name) < 0.5


def _has_digits(cells: Contents) -> bool:
    return any(character.isdecimal() for cell in cells.sample for character in cell)
