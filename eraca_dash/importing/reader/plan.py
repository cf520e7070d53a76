"""Decide what each column is: by the user's word, an earlier import, its name, or its cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter

from eraca_dash.errors import EracaError, ImportQuestion, Option
from eraca_dash.importing.reader import vocabulary
from eraca_dash.importing.reader.chunks import is_unnamed
from eraca_dash.importing.reader.contents import Contents, Verdict
from eraca_dash.importing.reader.evidence import (
    Evidence,
    holds_dates,
    holds_fractions,
    holds_phone_numbers,
    holds_serials,
    holds_unix_times,
)
from eraca_dash.importing.reader.guessing import Guess, Guesser
from eraca_dash.importing.reader.naming import PATH_PARTS
from eraca_dash.importing.reader.options import (
    EACH_ROW,
    NO_COLUMN,
    ROLES_OF,
    SINGLE_ROLES,
    Purpose,
    ReadOptions,
    fold,
    rejoined,
)
from eraca_dash.importing.reader.report import Report
from eraca_dash.importing.reader.vocabulary import says
from eraca_dash.kinds.registry import COLUMN_KINDS, FILE_KINDS
from eraca_dash.name_lists import starting_with
from eraca_dash.phrases import listed
from eraca_dash.study.import_reports import StoredColumn
from eraca_dash.study.roles import DRAFT_OF, ROLES, TASK

_QUESTIONS = {
    ("artifacts", "participant"): "Which column says who made each artifact?",
    ("designs", "time"): "Which column says when each design appeared?",
}


@dataclass(frozen=True)
class Column:
    """A column under the name `source` that its file gives it."""

    source: str
    role: str
    unit: str = ""
    is_parameter: bool = False  # It is stored as the metric or the label that its cells make it.

    @property
    def name(self) -> str:
        """Its name in the study."""
        if self.role == "draft_of":
            return DRAFT_OF
        if self.role in SINGLE_ROLES:
            return COLUMN_KINDS[self.role].column if self.role in COLUMN_KINDS else self.role
        is_taken = self.source in (*ROLES, *FILE_KINDS, DRAFT_OF) or (self.source, self.role) == (
            TASK,
            "label",
        )
        return f"{self.source} (column)" if is_taken else self.source

    def stored(self) -> StoredColumn:
        role = "parameter" if self.is_parameter else self.role
        return {"source": self.source, "role": role, "unit": self.unit}


@dataclass
class ColumnPlan:
    """The columns of one table, which may come in several files.

    `known` are the columns of an earlier import, or of the backdrop; `groups` the backdrop's.
    """

    purpose: Purpose
    options: ReadOptions
    report: Report
    known: Sequence[Column] = ()
    groups: Sequence[str] | None = None
    columns: dict[str, Column] = field(default_factory=dict)
    headers: dict[str, None] = field(default_factory=dict)
    named: dict[str, str] = field(default_factory=dict)  # The user's word -> the column.

    def match(self, names: Sequence[str]) -> dict[str, str]:
        """A file's headers under the spelling that they had first, whatever their case."""
        spellings = dict.fromkeys([*(column.source for column in self.known), *self.headers])
        present = set(names)
        free = {_key(spelling): spelling for spelling in spellings if spelling not in present}
        matched = {
            name: name if name in spellings else free.pop(_key(name), name) for name in names
        }
        self.headers |= dict.fromkeys(matched.values())
        return matched

    def decide(
        self, contents: Mapping[str, Contents], evidence: Evidence, *, is_one_file: bool = False
    ) -> None:
        """Give roles to a file's new columns. One that is empty so far waits for a value."""
        names = list(contents)
        self._obey(contents)
        taken = {self.columns[name].name for name in names if name in self.columns}
        for column in self.known:
            is_free = column.name not in taken and not self._is_refused(column.role)
            if column.source in contents and is_free:
                self.columns.setdefault(column.source, column)
        guesses = {}
        for role in ROLES_OF[self.purpose]:
            decided = [self.columns[name] for name in names if name in self.columns]
            if Column("", role).name in {c.name for c in decided} or self._is_refused(role):
                continue
            free = {name: contents[name] for name in names if name not in self.columns}
            playing = {column.role: column.source for column in decided}
            guesser = Guesser(self.purpose, free, playing, evidence, self.groups, is_one_file)
            guess = guesser.guess(role)
            if role == "time" and guess.columns and self._can_wait(guess.columns[0], evidence):
                continue
            guesses[role] = guess
            if guess.columns and not guess.is_by_file:
                self.columns[guess.columns[0]] = Column(guess.columns[0], role)
        for name in names:
            if name not in self.columns and contents[name].sample:
                self.columns[name] = self._metric_or_label(name, contents, evidence)
        self._check_distinct(names)
        # Last, so that a preview has every column to show beside a question.
        for role, guess in guesses.items():
            self._tell(role, guess)

    def demote(self, column: Column) -> Column:
        """Keep as a label a column that cannot play its role."""
        self.columns[column.source] = replace(column, role="label")
        return self.columns[column.source]

    def with_role(self, role: str) -> list[Column]:
        return [column for column in self.columns.values() if column.role == role]

    @property
    def measures(self) -> list[str]:
        """The names of the metrics that are no parameters."""
        return [column.name for column in self.with_role("metric") if not column.is_parameter]

    def was_named(self, column: Column) -> bool:
        return column.source in self.named.values()

    def _obey(self, contents: Mapping[str, Contents]) -> None:
        names, keys = list(contents), set(map(_key, contents))
        for role, named in groupby(self.options.named_roles(), itemgetter(1)):
            for parts in rejoined([word for word, _ in named], lambda w: _key(w) in keys):
                if name := find_column(",".join(parts), names):
                    self.named |= dict.fromkeys(parts, name)
                    self._add(name, role, contents[name])
                elif role == "parameter":
                    for name in starting_with(parts[0], names):
                        self.named[parts[0]] = name
                        self._add(name, role, contents[name])

    def _is_refused(self, role: str) -> bool:
        """Has the user turned the role off, or given it to the files' or folders' names?"""
        wanted = getattr(self.options, role) if role in SINGLE_ROLES else None
        by_path = ("group",) if self.purpose == "backdrop" else ("participant", "condition")
        is_by_row = (role, wanted) == ("participant", EACH_ROW)
        return wanted == NO_COLUMN or is_by_row or (wanted in PATH_PARTS and role in by_path)

    def _add(self, name: str, role: str, contents: Contents) -> None:
        if name in self.columns:
            return
        if role in SINGLE_ROLES and role not in ROLES_OF[self.purpose]:
            role = "label"
        if is_parameter := role == "parameter":
            role = "metric" if contents.verdict.is_metric else "label"
        units = {column.source: column.unit for column in self.known if column.role == "metric"}
        unit = units.get(name, contents.verdict.unit) if role == "metric" else ""
        self.columns[name] = Column(name, role, unit, is_parameter)

    def _can_wait(self, name: str, evidence: Evidence) -> bool:
        """Artifacts need no time, so unclear dates under another header stop no import."""
        if self.purpose != "artifacts" or vocabulary.suggests(name, "time"):
            return False
        if is_open := evidence.leaves_dates_open(name, self.options.dates):
            self.report.ask(
                ImportQuestion(
                    f"What comes first in the dates of {name!r}?",
                    "dates",
                    {"dmy": "Day first", "mdy": "Month first"},
                ),
                (
                    f"{name!r} does not show the order of day and month, so it is a label. "
                    "To make it the time, set ",
                    Option("dates"),
                    ".",
                ),
            )
        return is_open

    def _tell(self, role: str, guess: Guess) -> None:
        """Say so, or ask, where several columns fit a role."""
        choices = {"file": "The file's name"} if guess.is_by_file else {}
        choices |= {name: name for name in guess.columns}
        if len(choices) < 2:
            return
        first, *rest = choices
        taken = "the file's name" if guess.is_by_file else repr(first)
        what = "name" if (self.purpose, role) == ("designs", "text") else role
        others = listed([repr(name) for name in rest], 4)
        notice = (
            f"Took {taken} as the {what}, though {others} could be it too. Choose another with ",
            Option(role),
            ".",
        )
        if not (asked := _QUESTIONS.get((self.purpose, role))):
            self.report.note(notice)
            return
        question = ImportQuestion(asked, role, choices)
        if guess.is_toss_up:
            raise EracaError(
                f"The {what} could be {first!r} or {others}, which disagree. Choose with ",
                Option(role),
                ".",
                question=question,
            )
        self.report.ask(question, notice)

    def _metric_or_label(
        self, name: str, contents: Mapping[str, Contents], evidence: Evidence
    ) -> Column:
        cells, verdict, names = contents[name], contents[name].verdict, list(contents)
        if is_unnamed(name) and not all(map(is_unnamed, names)):
            is_whole = all(cell.isdecimal() for cell in cells.sample)
            if (name == "column 1" and is_whole) or cells.is_counter:
                return Column(name, "ignore")  # A saved index.
        if self._is_named_as_id(name, cells):
            return Column(name, "label")
        if verdict.is_metric and self._identifies_people(name, contents, evidence):
            verdict = Verdict(False, remark="holds a long number for each person, as ids do")
        if verdict.remark and not holds_dates(cells):
            self.report.note(
                f"{name!r} {verdict.remark}, so it is a label and not a metric.", column=name
            )
        if not verdict.is_metric:
            return Column(name, "label")
        if self.options.metrics:
            return Column(name, "ignore")
        if verdict.unit:
            self.report.note(f"Read {name!r} as numbers in {verdict.unit}.")
        return Column(name, "metric", verdict.unit)

    def _is_named_as_id(self, name: str, cells: Contents) -> bool:
        is_artifacts = self.purpose == "artifacts"
        return (
            vocabulary.names_no_measure(name)
            or name in set(ROLES) - {"time"}
            or (says(name, vocabulary.COUNTER) and cells.is_counter)
            or (says(name, vocabulary.MAY_BE_SERIAL) and holds_serials(cells, digits=5))
            or (is_artifacts and says(name, vocabulary.MOMENT) and holds_unix_times(cells))
            or (
                is_artifacts
                and vocabulary.suggests(name, "participant")
                and not holds_fractions(cells)
            )
        )

    def _identifies_people(
        self, name: str, contents: Mapping[str, Contents], evidence: Evidence
    ) -> bool:
        """A survey files the student number that it asked for under a header such as Q3."""
        cells = contents[name]
        if self.purpose != "artifacts" or cells.distinct < 5:
            return False
        if not (holds_serials(cells, digits=7) or holds_phone_numbers(cells)):
            return False
        people = (c.source for c in self.with_role("participant") if c.source in contents)
        return evidence.determines(next(people, None), name)

    def _check_distinct(self, names: Sequence[str]) -> None:
        seen: dict[str, str] = {}
        for column in (self.columns[name] for name in names if name in self.columns):
            if (other := seen.setdefault(column.name, column.source)) != column.source:
                raise EracaError(
                    f"{other!r} and {column.source!r} cannot both be the {column.name} column. "
                    "Make one of them a label."
                )


def find_column(wanted: str, names: Sequence[str]) -> str | None:
    """The column that a user means: by its name in any case, or by its position from 1."""
    if wanted in names:
        return wanted
    for name in names:
        if _key(name) == _key(wanted.removesuffix(" (column)")):
            return name
    is_position = wanted.isdecimal() and 1 <= int(wanted) <= len(names)
    return names[int(wanted) - 1] if is_position else None


def _key(header: str) -> str:
    return re.sub("[ _]", "", fold(header))
