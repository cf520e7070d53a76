"""Artifacts between a DataFrame and the rows of their SQLite table."""

import hashlib
import json
import sqlite3
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.roles import ROLES, UNNAMED_PARTICIPANT

_EPOCH = pd.Timestamp(0).as_unit("us")


class Row(NamedTuple):
    fingerprint: str
    participant: str
    condition: str
    order: float | None
    time: float | None
    group: str | None
    text: str | None
    metrics: bytes
    labels: str


def to_rows(db: sqlite3.Connection, frame: pd.DataFrame) -> list[Row]:
    """Encode a frame whose columns are named by role, and note its metrics in the settings.

    An `id` column, where there is one, says which of a participant's rows are the same row.
    """
    frame = frame.reset_index(drop=True)
    others = [name for name in frame.columns if name not in ROLES]
    metrics = [name for name in others if pd.api.types.is_float_dtype(frame[name])]
    stored = get_setting(db, "artifact_metrics", [])
    names = list(dict.fromkeys([*stored, *metrics]))
    put_setting(db, "artifact_metrics", names)
    labels = sorted(set(others) - set(metrics))
    for name in labels:
        if name in stored and frame[name].notna().any():
            raise EracaError(f"{name!r} is a metric of this study, but these rows hold text in it.")

    columns = zip(
        _strings(frame, "participant", UNNAMED_PARTICIPANT),
        _strings(frame, "condition", ""),
        _numbers(frame.get("order"), len(frame)),
        _numbers(_seconds(db, frame.get("time")), len(frame)),
        _strings(frame, "group"),
        _strings(frame, "text"),
        _values(frame[metrics].reindex(columns=names)),
        _label_objects(frame, labels),
        strict=True,
    )
    # By name, so that a file keeps its fingerprints when the study gains a metric.
    contents = _values(frame[sorted(metrics)])
    seen: Counter[bytes] = Counter()
    rows = []
    for fields, content, key in zip(columns, contents, _strings(frame, "id"), strict=True):
        if key is None:
            identity = repr((*fields[:6], fields[7])).encode() + content
            seen[identity] += 1  # twins within one file are two artifacts
            identity += b"%d" % seen[identity]
        else:
            identity = repr((fields[0], key)).encode()
        rows.append(Row(hashlib.sha256(identity).hexdigest()[:32], *fields))
    return rows


def load_artifacts(db: sqlite3.Connection, metrics: list[str]) -> pd.DataFrame:
    """All artifacts, with a column for each role, each of `metrics` and each label."""
    records = db.execute(
        'SELECT a.id, p.name, "order", time, condition, "group", text, metrics, labels '
        "FROM artifacts a JOIN participants p ON p.id = participant_id "
        'ORDER BY participant_id, condition, "order", time, a.rowid'
    ).fetchall()
    *fields, blobs, label_objects = zip(*records, strict=True) if records else [()] * 9
    columns: dict[str, Any] = {
        role: np.array(values, float) if role in ("order", "time") else pd.array(values, "str")
        for role, values in zip(ROLES, fields, strict=True)
    }
    if (columns["order"] % 1 == 0).all():
        columns["order"] = columns["order"].astype(np.int64)
    if get_setting(db, "time_kind") == "date":
        columns["time"] = pd.to_datetime(np.round(columns["time"] * 1e6), unit="us").as_unit("us")

    stored = get_setting(db, "artifact_metrics", [])
    # A row that was written before the study gained a metric is shorter.
    padding = np.full(len(stored), np.nan, "<f8").tobytes()
    packed = b"".join(blob + padding[len(blob) :] for blob in blobs)
    values = np.frombuffer(packed, "<f8").reshape(len(records), len(stored))
    numbers = pd.DataFrame(values, columns=stored).reindex(columns=metrics)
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


def _values(frame: pd.DataFrame) -> list[bytes]:
    values = frame.to_numpy("<f8", na_value=np.nan)
    return [row.tobytes() for row in np.where(np.isfinite(values), values, np.nan)]


def _label_objects(frame: pd.DataFrame, labels: list[str]) -> list[str]:
    if not labels:
        return ["{}"] * len(frame)
    return [
        json.dumps({name: value for name, value in zip(labels, row, strict=True) if value})
        for row in zip(*(_strings(frame, name) for name in labels), strict=True)
    ]


def _seconds(db: sqlite3.Connection, times: pd.Series | None) -> pd.Series | None:
    """Times as numbers. Dates and plain numbers cannot share one axis, so a study has one kind."""
    if times is None or times.isna().all():
        return None
    kind = "date" if pd.api.types.is_datetime64_any_dtype(times) else "number"
    known = get_setting(db, "time_kind") or kind
    if known != kind:
        raise EracaError(
            f"This study's times are {known}s, but these rows have {kind}s. Give them {known}s."
        )
    put_setting(db, "time_kind", kind)
    if kind == "number":
        return times
    return (pd.to_datetime(times, utc=True).dt.tz_localize(None) - _EPOCH).dt.total_seconds()
