"""The import report: what was read, what was assumed, and which cells could not be used."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from eraca_dash.plurals import counted

MAX_LISTED_CELLS = 1_000
MAX_NOTICES = 500
PRINTED = 20

log = logging.getLogger(__name__)


@dataclass
class Report:
    tables: list[dict[str, Any]] = field(default_factory=list)
    cells: list[dict[str, Any]] = field(default_factory=list)
    ruined: Counter[str] = field(default_factory=Counter)
    # Each notice with the files or columns that it is about: 37 alike files earn one line.
    _notices: dict[str, dict[str, None]] = field(default_factory=dict)

    def note(self, message: str, about: str | None = None) -> None:
        if message in self._notices or len(self._notices) < MAX_NOTICES:
            subjects = self._notices.setdefault(message, {})
            if about:
                subjects[about] = None

    def ruin(
        self, file: str, column: str, why: str, rows: Sequence[int], values: Iterable[Any]
    ) -> None:
        """Record cells that were read as missing."""
        self.ruined[column] += len(rows)
        room = MAX_LISTED_CELLS - len(self.cells)
        self.cells += [
            {"file": file, "row": int(row), "column": column, "value": shorten(value), "why": why}
            for row, value in zip(rows[:room], values, strict=False)
        ]

    @property
    def notices(self) -> list[str]:
        return [
            f"{listed(list(subjects), 3)}: {message}" if subjects else message
            for message, subjects in self._notices.items()
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "tables": self.tables,
            "notices": self.notices,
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
                "  {file}, row {row}, column {column!r}: {value!r} {why}".format(**cell)
                for cell in self.cells[:PRINTED]
            ]
            if count > PRINTED:
                lines.append(f"  and {count - PRINTED:,} more")
            cells = counted(count, "cell")
            log.warning("Read %s as missing, and kept the rows:\n%s", cells, "\n".join(lines))


def _summary(table: dict[str, Any]) -> str:
    by_role: dict[str, list[str]] = {}
    for column in table["columns"]:
        by_role.setdefault(column["role"], []).append(column["source"])
    plurals = {"metric": "metrics", "label": "labels", "ignore": "left out"}
    lines = [f"  {plurals.get(role, role)}: {listed(names, 12)}" for role, names in by_role.items()]
    lines += [f"  {role}, by file or folder: {names}" for role, names in table["named"].items()]
    rows, files = counted(table["rows"], "row"), listed(table["files"], 3)
    return "\n".join([f"{table['purpose'].capitalize()}: {rows} from {files}", *lines])


def shorten(value: Any, length: int = 60) -> str:
    text = str(value)
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(items: Sequence[Any], most: int = 8) -> str:
    shown = ", ".join(shorten(item, 100) for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown
