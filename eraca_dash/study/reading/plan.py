"""Decide what each column is: by the user's word, an earlier import, its name, or its cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from eraca_dash.errors import EracaError
from eraca_dash.study.reading.chunks import is_unnamed
from eraca_dash.study.reading.contents import Contents
from eraca_dash.study.reading.options import (
    NO_COLUMN,
    ROLES_OF,
    SINGLE_ROLES,
    Purpose,
    ReadOptions,
    fold,
)
from eraca_dash.study.reading.report import Report
from eraca_dash.study.roles import ROLES

MOST_GUESSED_GROUPS = 50

# Patterns for a header in plain words, likeliest first.
_NUMBERED = "( ?(id|name|code|no|nr|num|number|index))?"
_HEADERS = {
    "participant": [
        f"participant{_NUMBERED}",
        f"(user|subject|subj|player|person|author|designer|respondent|worker){_NUMBERED}",
        "pid|uid|prolific pid",
    ],
    "order": [
        "order",
        f"(trial|step|sequence|seq|iteration|attempt|round|turn|run|artifact){_NUMBERED}",
    ],
    "time": [
        "time",
        "time ?stamp|date ?time|date time|(created|saved|submitted)( at| on)?",
        "date",
    ],
    "condition": [f"condition{_NUMBERED}", "cond|treatment|arm"],
    "group": [f"group{_NUMBERED}", f"(generator|algorithm|model|method|prompt){_NUMBERED}"],
    "text": ["text", "poem|story|sentence|content|artifact|output|response|caption"],
    "tiles": ["tiles|tile ?map", "(.* )?(level|map|grid|layout|room|maze|board|text)( .*)?"],
    "image": [".*"],
}
_DESIGN_HEADERS = _HEADERS | {
    "time": ["time|year|date", r".*\b(year|date|released?|launched|introduced)\b.*", ".*"],
    "text": ["name|label|text", r".*\b(name|model|product|title|design)\b.*", ".*"],
}
_ID_HEADER = re.compile(r"(.* )?(id|uuid|seed)|index|idx|row|no|nr|key|version|")
_COUNTER_HEADER = re.compile(r"column 1|n|num|number|level|sample|item")


@dataclass(frozen=True)
class Column:
    """A column under the name `source` that its file gives it."""

    source: str
    role: str
    unit: str = ""

    @property
    def name(self) -> str:
        """Its name in the study."""
        if self.role in SINGLE_ROLES:
            return "text" if self.role == "tiles" else self.role
        return f"{self.source} (column)" if self.source in (*ROLES, "image") else self.source


def in_words(header: str) -> str:
    """`User_ID`, `userId` and `user id` are all "user id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


@dataclass
class Plan:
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

    def decide(self, contents: Mapping[str, Contents]) -> None:
        """Give roles to a file's new columns. One that is empty so far waits for a value."""
        names = list(contents)
        for wanted, role in self.options.named_roles():
            if name := find_column(wanted, names):
                self.named[wanted] = name
                self._add(name, role, contents[name])
        taken = {self.columns[name].name for name in names if name in self.columns}
        for column in self.known:
            is_free = column.name not in taken and not self._is_refused(column.role)
            if column.source in contents and is_free:
                self.columns.setdefault(column.source, column)
        for role in ROLES_OF[self.purpose]:
            taken = {self.columns[name].name for name in names if name in self.columns}
            if Column("", role).name not in taken and not self._is_refused(role):
                self._guess_role(role, contents)
        for name in names:
            if name not in self.columns and contents[name].sample:
                self.columns[name] = self._metric_or_label(name, contents[name], names)
        self._check_distinct(names)

    def demote(self, column: Column) -> Column:
        """Keep as a label a column that cannot play its role."""
        self.columns[column.source] = replace(column, role="label")
        return self.columns[column.source]

    def with_role(self, role: str) -> list[Column]:
        return [column for column in self.columns.values() if column.role == role]

    def was_named(self, column: Column) -> bool:
        return column.source in self.named.values()

    def _is_refused(self, role: str) -> bool:
        return role in SINGLE_ROLES and getattr(self.options, role) == NO_COLUMN

    def _add(self, name: str, role: str, contents: Contents) -> None:
        if name in self.columns:
            return
        if role in SINGLE_ROLES and role not in ROLES_OF[self.purpose]:
            role = "label"
        units = {column.source: column.unit for column in self.known if column.role == "metric"}
        unit = units.get(name, contents.verdict.unit) if role == "metric" else ""
        self.columns[name] = Column(name, role, unit)

    def _guess_role(self, role: str, contents: Mapping[str, Contents]) -> None:
        words = {name: in_words(name) for name in contents if name not in self.columns}
        for pattern in (_DESIGN_HEADERS if self.purpose == "designs" else _HEADERS)[role]:
            for name, header in words.items():
                by_name = pattern != ".*"
                if re.fullmatch(pattern, header) and self._suits(
                    role, name, contents[name], by_name
                ):
                    self.columns[name] = Column(name, role)
                    return

    def _suits(self, role: str, name: str, cells: Contents, by_name: bool) -> bool:
        is_exact = fold(name) == role
        if not cells.sample:
            return is_exact and role in ("participant", "condition", "text")
        if role == "image":
            return cells.is_images
        if role == "tiles":
            return cells.is_tiles and not cells.verdict.is_metric
        if role == "text":
            is_unique = by_name or 2 * cells.distinct > len(cells.sample)
            return is_exact or (is_unique and not cells.verdict.is_metric)
        if role == "time":
            return (
                any(re.search(r"\d", cell) for cell in cells.sample) if by_name else cells.is_years
            )
        if role == "order":
            return is_exact or cells.verdict.is_metric
        if role == "group" and self.purpose == "artifacts":
            # In a user study "group" is as often a group of people.
            return is_exact if self.groups is None else bool(set(cells.sample) & set(self.groups))
        if role == "group":
            return is_exact or cells.distinct <= min(MOST_GUESSED_GROUPS, len(cells.sample) // 2)
        return True

    def _metric_or_label(self, name: str, cells: Contents, names: Sequence[str]) -> Column:
        header, verdict = in_words(name), cells.verdict
        if is_unnamed(name) and not all(map(is_unnamed, names)):
            is_whole = all(cell.isdecimal() for cell in cells.sample)
            if (name == "column 1" and is_whole) or cells.is_counter:
                return Column(name, "ignore")  # A saved index.
        is_id = _ID_HEADER.fullmatch(header) or name in set(ROLES) - {"time"}
        if is_id or (_COUNTER_HEADER.fullmatch(header) and cells.is_counter):
            return Column(name, "label")
        if verdict.remark:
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
