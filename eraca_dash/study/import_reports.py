"""The reports of a study's imports, stored so that one person's part can be taken out again.

Each file and cell carries the ids of the people whom it concerns. Nothing is found by its name.
"""

import datetime
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.settings import Setting

KEPT_ADDITIONS = 50
CELLS_AN_ADDITION = 100
# Stands for the people whose rows were kept out. Ids start at 1.
_KEPT_OUT = 0

StoredWords = str | list[str | list[str]]
"""A message, in which each option is a list of its name and value."""


class StoredColumn(TypedDict):
    source: str
    role: str
    unit: str


class ColumnReport(StoredColumn):
    examples: list[str]


class TableReport(TypedDict):
    purpose: str
    files: list[str]
    rows: int
    whole: bool
    named: dict[str, str]  # For each role that files or folders filled, the names they gave.
    columns: list[ColumnReport]


class Notice(TypedDict):
    words: StoredWords
    about: list[str]


class UnreadCell(TypedDict):
    file: str
    row: int
    column: str
    value: str
    why: StoredWords
    person: NotRequired[int | None]


class StoredReport(TypedDict):
    tables: list[TableReport]
    notices: Sequence[Notice | str]  # Format 1 stored only the sentence.
    cells: list[UnreadCell]
    ruined: int


class Entry(StoredReport):
    action: str
    made: str
    people: NotRequired[dict[str, list[int]]]  # Each file's participants. Format 1 has none.
    is_cut: NotRequired[bool]


REPORTS = Setting[list[Entry]]("import_reports", [])


def record(db: sqlite3.Connection, report: StoredReport, action: str, rows: Sequence[Row]) -> None:
    """Keep the first report and the latest ones. `rows` are all the artifacts that were read."""
    ids = dict(db.execute("SELECT name, id FROM participants"))
    people: dict[str, set[int]] = defaultdict(set)
    cells = report["cells"][: CELLS_AN_ADDITION if action == "add" else None]
    makers: dict[tuple[str, int | None], int | None] = {(c["file"], c["row"]): None for c in cells}
    for row in rows:
        file, person = row.origin.label if row.origin else "", ids.get(row.participant, _KEPT_OUT)
        people[file].add(person)
        if (file, row.row_number) in makers:
            makers[file, row.row_number] = person
    entry: Entry = {
        **report,
        "action": action,
        "made": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC"),
        "people": {file: sorted(each) for file, each in people.items()},
        "cells": [cell | {"person": makers[cell["file"], cell["row"]]} for cell in cells],
        # Without the example cells that a preview shows.
        "tables": [
            table | {"columns": [column | {"examples": []} for column in table["columns"]]}
            for table in report["tables"]
        ],
    }
    reports = get_setting(db, REPORTS)
    kept = [*reports[:1], *reports[1:][1 - KEPT_ADDITIONS :]]
    put_setting(db, REPORTS, [*kept, _without(entry, _KEPT_OUT)])


def forget_participant(db: sqlite3.Connection, person: int) -> None:
    put_setting(db, REPORTS, [_without(entry, person) for entry in get_setting(db, REPORTS)])


def files_of_format_1(db: sqlite3.Connection) -> set[str] | None:
    """The files that artifacts came from before studies kept their sources, if still known."""
    entries = [entry for entry in get_setting(db, REPORTS) if "people" not in entry]
    if any(entry.get("is_cut") for entry in entries):
        return None
    return {
        label
        for entry in entries
        for table in entry["tables"]
        if table["purpose"] != "backdrop"
        for label in table["files"]
    }


def _without(entry: Entry, person: int) -> Entry:
    """Keep only the details that are known to be about others. Format 1 knows that of none."""
    people = entry.get("people")
    if people is not None and not any(person in ids for ids in people.values()):
        files = (f for t in entry["tables"] if t["purpose"] != "backdrop" for f in t["files"])
        # A file that gave no row may be anyone's.
        if person == _KEPT_OUT or all(file in people for file in files):
            return entry
    others = {file: ids for file, ids in (people or {}).items() if person not in ids}
    clear = others.keys() - {""} | {
        file
        for table in entry["tables"]
        if table["purpose"] == "backdrop"
        for file in table["files"]
    }
    tables = [
        table
        if table["purpose"] == "backdrop"
        else table | {"files": [file for file in table["files"] if file in others], "named": {}}
        for table in entry["tables"]
    ]
    notices = [
        notice | {"about": [file for file in notice["about"] if file in clear]}
        for notice in entry["notices"]
        if isinstance(notice, dict) and not clear.isdisjoint(notice["about"])
    ]
    cells = [
        cell if cell["file"] in clear else cell | {"file": ""}
        for cell in entry["cells"]
        if cell["file"] in clear or cell.get("person") not in (None, person)
    ]
    if people is not None:
        # The others in a shared file keep their claim on this report, under no file's name.
        sharing = {each for file in people.keys() - others for each in people[file]} - {person}
        entry = entry | {"people": others | {"": sorted({*others.get("", ()), *sharing})}}
    return entry | {"tables": tables, "notices": notices, "cells": cells, "is_cut": True}
