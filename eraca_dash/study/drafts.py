"""Which stored rows are drafts of which artifact.

A draft is stored as an artifact is, so it is added, corrected, measured and withdrawn as one.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from eraca_dash.study.roles import DRAFT_OF, TASK

IS_ARTIFACT = "NOT IN (SELECT id FROM drafts WHERE id != artifact_id)"
"""SQL to follow the id of a row of `artifacts`."""


class _Stored(NamedTuple):
    id: str
    person: int
    condition: str
    task: str | None
    draft_of: str | None
    order: float
    order_given: bool
    time: float | None


def link_drafts(db: sqlite3.Connection) -> None:
    """Call it once the rows are numbered."""
    former = {key for (key,) in db.execute("SELECT artifact_id FROM drafts")}
    db.execute("DELETE FROM drafts")
    records = db.execute(
        """SELECT id, participant_id, condition, json_extract(labels, :task),
            json_extract(labels, :of), "order", order_given, time
        FROM artifacts WHERE (participant_id, condition) IN (
            SELECT participant_id, condition FROM artifacts
            WHERE instr(labels, :name) AND json_extract(labels, :of) NOT NULL
        ) ORDER BY participant_id, condition, source_id, source_row, rowid""",
        {"task": f"$.{TASK}", "of": f'$."{DRAFT_OF}"', "name": DRAFT_OF},
    ).fetchall()
    links = []
    for _, series in groupby(map(_Stored._make, records), attrgetter("person", "condition")):
        for place, ids in _artifacts(list(series)):
            # An artifact that gains drafts keeps its id, and so its notes and saved views.
            known = [step for step, key in enumerate(ids) if key in former]
            if known and ids[-1] not in former:
                _swap_ids(db, ids[known[-1]], ids[-1])
                ids[known[-1]], ids[-1] = ids[-1], ids[known[-1]]
            links += [(key, ids[-1], step, place) for step, key in enumerate(ids, 1)]
    db.executemany("INSERT INTO drafts VALUES (?, ?, ?, ?)", links)
    db.execute(
        "UPDATE OR REPLACE exclusions SET artifact_id = d.artifact_id FROM drafts d "
        "WHERE d.id = exclusions.artifact_id AND d.id != d.artifact_id"
    )


def _artifacts(series: Sequence[_Stored]) -> Iterator[tuple[float, list[str]]]:
    """One person's artifacts in one condition, in the order begun: a place, and its drafts' ids.

    An order column may number the rows, the artifacts, or each artifact's steps.
    """
    chains: dict[object, list[_Stored]] = defaultdict(list)
    for row in series:
        chains[(row.task, row.draft_of) if row.draft_of else row.id].append(row)
    ordered = [[chain[at] for at in _ranked(chain)] for chain in chains.values()]
    ordered = [ordered[at] for at in _ranked([chain[0] for chain in ordered])]
    is_numbered = len({chain[0].order for chain in ordered}) == len(ordered) and all(
        row.order_given and row.order == chain[0].order for chain in ordered for row in chain
    )
    for place, chain in enumerate(ordered, 1):
        yield chain[0].order if is_numbered else place, [row.id for row in chain]


def _ranked(rows: Sequence[_Stored]) -> list[int]:
    """Positions by the given order and by time, where all have one, and then as in the files."""
    by_order = all(row.order_given for row in rows)
    by_time = all(row.time is not None for row in rows)
    keys = [(row.order if by_order else 0, row.time if by_time else 0) for row in rows]
    return sorted(range(len(rows)), key=keys.__getitem__)


def _swap_ids(db: sqlite3.Connection, one: str, other: str) -> None:
    db.execute("PRAGMA defer_foreign_keys = ON")
    for table, column in (("artifacts", "id"), ("vectors", "artifact_id")):
        db.executemany(
            f"UPDATE {table} SET {column} = ? WHERE {column} = ?",
            [("", one), (one, other), (other, "")],
        )
