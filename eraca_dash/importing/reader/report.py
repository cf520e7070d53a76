"""The import report: what was read, what was assumed, and which cells could not be used."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from eraca_dash.errors import ImportQuestion, Message, Option, Part
from eraca_dash.phrases import counted, listed, shorten
from eraca_dash.study.import_reports import (
    Notice,
    StoredReport,
    StoredWords,
    TableReport,
    UnreadCell,
)

MAX_LISTED_CELLS = 1_000
MAX_NOTICES = 500
PRINTED = 20

log = logging.getLogger(__name__)

Words = str | Sequence[Part]


@dataclass
class Report:
    tables: list[TableReport] = field(default_factory=list)
    cells: list[UnreadCell] = field(default_factory=list)
    ruined: Counter[str] = field(default_factory=Counter)
    questions: list[ImportQuestion] = field(default_factory=list)
    # Each notice with the files or columns that it is about: 37 alike files earn one line.
    _notices: dict[Message, dict[str, None]] = field(default_factory=dict)

    def note(self, words: Words, about: str | None = None, *, column: str | None = None) -> None:
        """`about` goes before the words. Give `column` where they say why it is no metric."""
        message = Message(_parts(words), column=column)
        if message in self._notices or len(self._notices) < MAX_NOTICES:
            subjects = self._notices.setdefault(message, {})
            if about:
                subjects[about] = None

    def ask(self, question: ImportQuestion, notice: Words) -> None:
        """The import goes on with a safe reading, which `notice` states. The preview asks."""
        if question not in self.questions:
            self.questions.append(question)
        self.note(notice)

    def ruin(
        self, file: str, column: str, why: Words, rows: Sequence[int], values: Iterable[object]
    ) -> None:
        """Record cells that were read as missing."""
        self.ruined[column] += len(rows)
        room, reason = MAX_LISTED_CELLS - len(self.cells), _stored(_parts(why))
        self.cells += [
            UnreadCell(file=file, row=int(row), column=column, value=shorten(value), why=reason)
            for row, value in zip(rows[:room], values, strict=False)
        ]

    @property
    def messages(self) -> list[Message]:
        return [_about(list(subjects), message) for message, subjects in self._notices.items()]

    @property
    def notices(self) -> list[str]:
        return list(map(str, self.messages))

    def to_json(self) -> StoredReport:
        return {
            "tables": self.tables,
            "notices": [
                {"words": _stored(message.parts), "about": list(subjects)}
                for message, subjects in self._notices.items()
            ],
            "cells": self.cells,
            "ruined": self.ruined.total(),
        }

    def log(self) -> None:
        """All as warnings, which a notebook shows: a wrong guess must not pass unseen."""
        for table in self.tables:
            log.warning("%s", _summary(table))
        for notice in self.notices:
            log.warning("%s", notice)
        if count := self.ruined.total():
            lines = [
                "  {file}, row {row}, column {column!r}: {value!r} ".format(**cell)
                + str(stored_message(cell["why"]))
                for cell in self.cells[:PRINTED]
            ]
            if count > PRINTED:
                lines.append(f"  and {count - PRINTED:,} more")
            cells = counted(count, "cell")
            log.warning("Read %s as missing, and kept the rows:\n%s", cells, "\n".join(lines))


def stored_message(stored: StoredWords | Notice) -> Message:
    """A notice of `Report.to_json`, or a cell's `why`."""
    if isinstance(stored, dict):
        return _about(stored["about"], stored_message(stored["words"]))
    parts = [stored] if isinstance(stored, str) else stored
    return Message(tuple(part if isinstance(part, str) else Option(*part) for part in parts))


def _stored(parts: tuple[Part, ...]) -> StoredWords:
    stored = [part if isinstance(part, str) else [part.name, part.value] for part in parts]
    return stored[0] if len(stored) == 1 and isinstance(stored[0], str) else stored


def _parts(words: Words) -> tuple[Part, ...]:
    return (words,) if isinstance(words, str) else tuple(words)


def _about(subjects: list[str], message: Message) -> Message:
    start = (f"{listed(subjects, 3)}: ",) if subjects else ()
    return replace(message, parts=(*start, *message.parts))


def _summary(table: TableReport) -> str:
    by_role: dict[str, list[str]] = {}
    for column in table["columns"]:
        by_role.setdefault(column["role"], []).append(column["source"])
    plurals = {"metric": "metrics", "label": "labels", "ignore": "left out"}
    lines = [f"  {plurals.get(role, role)}: {listed(names, 12)}" for role, names in by_role.items()]
    lines += [f"  {role}, by file or folder: {names}" for role, names in table["named"].items()]
    rows, files = counted(table["rows"], "row"), listed(table["files"], 3)
    return "\n".join([f"{table['purpose'].capitalize()}: {rows} from {files}", *lines])
