"""Artifacts between a DataFrame and the rows of their SQLite table."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from eraca_dash.study.database import get_setting
from eraca_dash.study.drafts import IS_ARTIFACT
from eraca_dash.study.roles import ACTOR, DRAFT_OF, ROLES, TASK, UNNAMED_PARTICIPANT
from eraca_dash.study.settings import ARTIFACT_METRICS, TIME_KIND
from eraca_dash.study.sources import Incoming, Origin
from eraca_dash.study.vectors import VECTOR

_EPOCH = pd.Timestamp(0).as_unit("us")
_ID_LENGTH = 14


@dataclass(eq=False, slots=True)
class Row:
    """An artifact that is stored, or one on its way in. `order` is None unless a file gave it."""

    participant: str
    condition: str
    order: float | None
    time: float | None
    group: str | None
    text: str | None
    metrics: bytes  # A float64 for each of the study's artifact metrics.
    labels: str  # A JSON object.
    origin: Origin | None
    row_number: int | None
    id: str = ""
    place: float | None = None  # The order that the study has given it.
    composed: bool = False
    vector: bytes | None = None

    @property
    def file(self) -> str:
        return self.origin.name if self.origin else ""

    @property
    def task(self) -> str | None:
        return json.loads(self.labels).get(TASK) if TASK in self.labels else None

    @property
    def content(self) -> tuple[object, ...]:
        """All but its order, which shifts when an earlier row is deleted."""
        return (
            *(self.participant, self.condition, self.time, self.group),
            *(self.text, self.metrics, self.labels, self.vector),
        )


def metric_columns(frame: pd.DataFrame) -> list[str]:
    return [
        name for name in frame if name not in ROLES and pd.api.types.is_float_dtype(frame[name])
    ]


def label_columns(frame: pd.DataFrame) -> list[str]:
    return sorted(set(frame) - {*ROLES, VECTOR, *metric_columns(frame)})


def metrics_with(db: sqlite3.Connection, frame: pd.DataFrame) -> list[str]:
    """The study's artifact metrics, and then those that only the frame has."""
    return list(dict.fromkeys([*get_setting(db, ARTIFACT_METRICS), *metric_columns(frame)]))


def time_kind(frame: pd.DataFrame) -> Literal["date", "number"] | None:
    if "time" not in frame or frame["time"].isna().all():
        return None
    return "date" if pd.api.types.is_datetime64_any_dtype(frame["time"]) else "number"


def to_rows(incoming: Incoming, metrics: Sequence[str]) -> list[Row]:
    frame = incoming.frame
    times = frame.get("time")
    if time_kind(frame) == "date":
        naive = pd.to_datetime(frame["time"], utc=True).dt.tz_localize(None)
        times = (naive - _EPOCH).dt.total_seconds()
    columns = zip(
        _strings(frame, "participant", UNNAMED_PARTICIPANT),
        _strings(frame, "condition", ""),
        _numbers(frame.get("order"), len(frame)),
        _numbers(times if time_kind(frame) else None, len(frame)),
        _strings(frame, "group"),
        _strings(frame, "text"),
        pack(frame[metric_columns(frame)].reindex(columns=metrics)),
        _label_objects(frame, label_columns(frame)),
        incoming.origins,
        incoming.row_numbers,
        strict=True,
    )
    rows = [Row(*fields) for fields in columns]
    for row, cell in zip(rows, frame.get(VECTOR, ()), strict=False):
        row.vector = cell if isinstance(cell, bytes) else None
    return rows


def artifact_count(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count(*) FROM artifacts WHERE id {IS_ARTIFACT}").fetchone()[0])


def stored_ids(db: sqlite3.Connection) -> list[str]:
    return [key for (key,) in db.execute("SELECT id FROM artifacts")]


def included_counts(db: sqlite3.Connection) -> tuple[int, int, int]:
    """The artifacts and people that count, and all artifacts. Far quicker than loading them."""
    return db.execute(
        f"""SELECT count(*), count(DISTINCT participant_id), {artifact_count(db)}
        FROM artifacts WHERE id {IS_ARTIFACT}
        AND id NOT IN (SELECT artifact_id FROM exclusions WHERE artifact_id NOT NULL)
        AND participant_id NOT IN
            (SELECT participant_id FROM exclusions WHERE participant_id NOT NULL)"""
    ).fetchone()


def labels_of(db: sqlite3.Connection, person: int, label: str) -> list[tuple[str, str]]:
    """The condition and one label of each of a person's artifacts."""
    query = "SELECT condition, json_extract(labels, ?) FROM artifacts WHERE participant_id = ?"
    return db.execute(query, (f"$.{label}", person)).fetchall()


def label_by_id(db: sqlite3.Connection, label: str) -> dict[str, str | None]:
    """One label of every stored row, earlier drafts too."""
    return dict(db.execute("SELECT id, json_extract(labels, ?) FROM artifacts", (f"$.{label}",)))


def participant_names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM participants")]


def stored_rows(
    db: sqlite3.Connection, origins: dict[int, Origin], metrics: int, where: str, *values: object
) -> list[Row]:
    """In the order in which they came in, each padded to this many metrics."""
    padding = _missing(metrics)
    records = db.execute(
        'SELECT p.name, condition, iif(order_given, "order", NULL), time, "group", text, '
        'metrics, labels, source_id, source_row, a.id, "order", composed, '
        "(SELECT vector FROM vectors WHERE artifact_id = a.id) "
        f"FROM artifacts a JOIN participants p ON p.id = participant_id WHERE {where} "
        "ORDER BY source_id, source_row, a.rowid",
        values,
    )
    rows = []
    for record in records:
        fields = list(record)
        fields[6] += padding[len(fields[6]) :]
        fields[8] = origins.get(fields[8])
        rows.append(Row(*fields))
    return rows


def first_ids(frame: pd.DataFrame, rows: Sequence[Row], taken: Iterable[str]) -> list[str]:
    """An id for each new row of the frame. The study keeps it, and never works it out again.

    It comes from the row alone, or from its `id` column, so that nothing in one person's debrief
    depends on anyone else.
    """
    # By name, so that the study's other metrics do not count.
    values = pack(frame[sorted(metric_columns(frame))])
    used, twins, ids = set(taken), Counter[bytes](), []
    for row, packed, key in zip(rows, values, _strings(frame, "id"), strict=True):
        fields = (row.participant, row.condition, row.order, row.time, row.group, row.text)
        seed = repr((*fields, row.labels)).encode() + packed
        new_id = keyed_id(row.participant, key) if key else ""
        while not new_id or new_id in used:
            twins[seed] += 1
            new_id = _short_hash(seed + b"%d" % twins[seed])
        used.add(new_id)
        ids.append(new_id)
    return ids


def keyed_id(participant: str, key: str) -> str:
    return _short_hash(repr((participant, key)).encode())


def pack(metrics: pd.DataFrame) -> list[bytes]:
    values = metrics.to_numpy("<f8", na_value=np.nan)
    return [row.tobytes() for row in np.where(np.isfinite(values), values, np.nan)]


def unpack(blobs: Sequence[bytes], metrics: Sequence[str]) -> pd.DataFrame:
    # A row that was written before the study gained a metric is shorter.
    padding = _missing(len(metrics))
    packed = b"".join(blob + padding[len(blob) :] for blob in blobs)
    values = np.frombuffer(packed, "<f8").reshape(len(blobs), len(metrics))
    return pd.DataFrame(values, columns=list(metrics))


def load_artifacts(db: sqlite3.Connection, metrics: list[str]) -> pd.DataFrame:
    """All artifacts, with a column for each role, each of `metrics` and each label."""
    records = db.execute(
        'SELECT a.id, p.name, coalesce(place, "order") AS place_, time, condition, "group", text, '
        "metrics, iif(place IS NULL, labels, json_remove(labels, ?, ?)) "
        "FROM artifacts a JOIN participants p ON p.id = participant_id "
        "LEFT JOIN drafts d ON d.id = a.id WHERE coalesce(artifact_id, a.id) = a.id "
        "ORDER BY participant_id, condition, place_, time, a.rowid",
        (f'$."{DRAFT_OF}"', f"$.{ACTOR}"),
    ).fetchall()
    return _frame(db, records, metrics)


def load_drafts(db: sqlite3.Connection, metrics: list[str]) -> pd.DataFrame:
    """Each draft, the last too, indexed by its artifact's id. Its `order` is its step."""
    records = db.execute(
        'SELECT artifact_id, a.id, p.name, step, time, condition, "group", text, metrics, labels '
        "FROM drafts d JOIN artifacts a ON a.id = d.id JOIN participants p "
        "ON p.id = participant_id ORDER BY participant_id, condition, place, step"
    ).fetchall()
    frame = _frame(db, [record[1:] for record in records], metrics)
    return frame.set_axis(pd.Index([record[0] for record in records], dtype="str"))


def _frame(db: sqlite3.Connection, records: list[Any], metrics: list[str]) -> pd.DataFrame:
    *fields, blobs, label_objects = zip(*records, strict=True) if records else [()] * 9
    columns = {
        role: np.array(values, float) if role in ("order", "time") else pd.array(values, "str")
        for role, values in zip(ROLES, fields, strict=True)
    }
    if (columns["order"] % 1 == 0).all():
        columns["order"] = columns["order"].astype(np.int64)
    if get_setting(db, TIME_KIND) == "date":
        columns["time"] = pd.to_datetime(np.round(columns["time"] * 1e6), unit="us").as_unit("us")

    numbers = unpack(blobs, get_setting(db, ARTIFACT_METRICS)).reindex(columns=metrics)
    labels = pd.DataFrame(json.loads(f"[{','.join(label_objects)}]"), dtype="str")
    labels = labels.drop(columns=metrics, errors="ignore")
    return pd.concat([pd.DataFrame(columns), numbers, labels], axis=1)


def _strings(frame: pd.DataFrame, name: str, default: str | None = None) -> list[Any]:
    if name not in frame:
        return [default] * len(frame)
    return [value or default for value in frame[name].astype("str").fillna("").tolist()]


def _numbers(column: pd.Series | None, rows: int) -> list[float | None]:
    if column is None:
        return [None] * rows
    values = column.to_numpy(float, na_value=np.nan)
    return list(np.where(np.isfinite(values), values.astype(object), np.array(None)))


def _label_objects(frame: pd.DataFrame, labels: list[str]) -> list[str]:
    if not labels:
        return ["{}"] * len(frame)
    return [
        json.dumps({name: value for name, value in zip(labels, row, strict=True) if value})
        for row in zip(*(_strings(frame, name) for name in labels), strict=True)
    ]


def _missing(metrics: int) -> bytes:
    return np.full(metrics, np.nan, "<f8").tobytes()


def _short_hash(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()[:_ID_LENGTH]
