"""The files and tables that a study's artifacts came from."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False)
class Origin:
    """One file, or with no `name` a table in memory.

    `digest` is of its cells as they stand, whatever is made of them. `path_names` has, for each
    role that its path filled, which parts of the path were used and the name that they gave.
    """

    name: str
    digest: str
    path_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    id: int | None = None  # Set once a study holds it.
    label: str = ""  # What the import report calls it.

    def lies_apart_from(self, other: "Origin") -> bool:
        """P1/log.csv is not P2/log.csv, even if the two are equal byte for byte."""
        return any(
            role in other.path_names
            and parts == other.path_names[role][0]
            and name != other.path_names[role][1]
            for role, (parts, name) in self.path_names.items()
        )

    def may_have_been(self, label: str) -> bool:
        """Could a report have called it this? P2/s2.csv is not the report's P1/s2.csv."""
        folder, _, name = label.rpartition("/")
        return name == self.name and (
            not folder or all(given in label for _, given in self.path_names.values())
        )


@dataclass(frozen=True)
class Incoming:
    """Artifacts whose columns are named by role, with each row's origin and its number there."""

    frame: pd.DataFrame
    origins: Sequence[Origin]
    row_numbers: Sequence[int]
    derived: Sequence[str] = ()  # The frame's metrics that eraca worked out from its content.
    has_own_makers: bool = False  # Its participants' names are made up, one for each row.

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, derived: Sequence[str] = ()) -> "Incoming":
        cells = pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()
        digest = hashlib.sha256(repr(list(frame.columns)).encode() + cells).hexdigest()
        return cls(frame, [Origin("", digest)] * len(frame), range(1, len(frame) + 1), derived)


def stored_origins(db: sqlite3.Connection) -> dict[int, Origin]:
    return {
        number: Origin(name, digest, json.loads(path_names), number)
        for number, name, digest, path_names in db.execute("SELECT * FROM sources")
    }


def store_origin(db: sqlite3.Connection, origin: Origin, in_place_of: int | None) -> int:
    (number,) = db.execute(
        "INSERT INTO sources VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET name = ?2, digest = ?3, path_names = ?4 RETURNING id",
        (in_place_of, origin.name, origin.digest, json.dumps(origin.path_names)),
    ).fetchone()
    return int(number)


def forget_unused_origins(db: sqlite3.Connection) -> None:
    db.execute(
        "DELETE FROM sources WHERE NOT EXISTS "
        "(SELECT 1 FROM artifacts WHERE source_id = sources.id)"
    )
