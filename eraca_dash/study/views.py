"""Named views with a caption, kept with the study."""

import sqlite3
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import parse_qsl, urlencode

from eraca_dash.errors import EracaError
from eraca_dash.study.names import mentions
from eraca_dash.study.study import Study

LONGEST_NAME = 120
LONGEST_CAPTION = 5_000
_WITHDRAWN = "(withdrawn)"


class Names(Enum):
    """What a field of a view names."""

    PEOPLE = auto()  # by number
    ARTIFACTS = auto()  # by id
    METRICS = auto()
    LABELS = auto()
    FILTERS = auto()  # as "column: value", for conditions, groups and labels
    GROUPS = auto()
    WORDS = auto()  # that someone typed, among which may be a person's name


# A function, since finding them loads every page and most studies have no saved view.
NamingFields = Callable[[], Mapping[str, Names]]


@dataclass(frozen=True)
class SavedView:
    name: str
    caption: str
    fragment: str


def saved_views(study: Study) -> list[SavedView]:
    """In the order in which they were first saved."""
    with study.read() as db:
        rows = db.execute("SELECT name, caption, fragment FROM views ORDER BY rowid")
        return [SavedView(*row) for row in rows]


def store_view(study: Study, view: SavedView, *, replace: bool = False) -> None:
    """Keep a view. One that is replaced keeps its place, and its caption unless a new one comes."""
    name, caption = " ".join(view.name.split()), view.caption.strip()
    if not name:
        raise EracaError("Give the view a name.")
    if len(name) > LONGEST_NAME or len(caption) > LONGEST_CAPTION:
        raise EracaError(
            f"A view's name may have {LONGEST_NAME} characters and its caption "
            f"{LONGEST_CAPTION:,}. Shorten them."
        )
    with study.write(redraw=False) as db:
        if not replace and db.execute("SELECT 1 FROM views WHERE name = ?", (name,)).fetchone():
            raise EracaError(f"A view named “{name}” is saved already. Rename this, or replace it.")
        db.execute(
            "INSERT INTO views VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET "
            "fragment = excluded.fragment, "
            "caption = iif(excluded.caption = '', caption, excluded.caption)",
            (name, caption, view.fragment),
        )


def delete_view(study: Study, name: str) -> None:
    with study.write(redraw=False) as db:
        if not db.execute("DELETE FROM views WHERE name = ?", (name,)).rowcount:
            raise EracaError(f"The study {study.name} has no saved view “{name}”.")


def forget_in_views(
    db: sqlite3.Connection, participant: str, artifacts: Collection[str], naming: NamingFields
) -> None:
    """Once a participant's `artifacts` are deleted, blank what in a view could only mean them.

    The setting stays, so that the view says what it has lost. Names and captions are prose, and
    are left alone.
    """
    _rewrite_views(
        db, naming, lambda names, value: _without(db, names, value, participant, artifacts)
    )


def rename_label_in_views(db: sqlite3.Connection, old: str, new: str, naming: NamingFields) -> None:
    def renamed(names: Names | None, value: str) -> str:
        is_filter = names is Names.FILTERS and value.startswith(f"{old}: ")
        is_label = names is Names.LABELS and value == old
        return new + value.removeprefix(old) if is_filter or is_label else value

    _rewrite_views(db, naming, renamed)


def _rewrite_views(
    db: sqlite3.Connection, naming: NamingFields, change: Callable[[Names | None, str], str]
) -> None:
    for row, fragment in db.execute("SELECT rowid, fragment FROM views").fetchall():
        before, fields = parse_qsl(fragment, keep_blank_values=True), naming()
        settings = [(key, change(fields.get(key), value)) for key, value in before]
        if settings != before:
            db.execute("UPDATE views SET fragment = ? WHERE rowid = ?", (urlencode(settings), row))


def _without(
    db: sqlite3.Connection,
    names: Names | None,
    value: str,
    participant: str,
    artifacts: Collection[str],
) -> str:
    if value in artifacts or (names is Names.WORDS and mentions(participant, value)):
        return _WITHDRAWN
    if names is not Names.FILTERS or value.endswith(": (none)"):
        return value
    is_in_use = db.execute(
        """SELECT 1 FROM artifacts WHERE ?1 IN ('condition: ' || condition, 'group: ' || "group")
        OR EXISTS (SELECT 1 FROM json_each(labels) WHERE key || ': ' || value = ?1)""",
        (value,),
    ).fetchone()
    return value if is_in_use else f"{value.partition(': ')[0]}: {_WITHDRAWN}"
