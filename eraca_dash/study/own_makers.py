"""Names for the makers of artifacts that are each assumed to have their own."""

import hashlib
import sqlite3
from collections import Counter
from dataclasses import replace
from pathlib import PurePath

from eraca_dash.study import artifact_rows
from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.database import get_setting
from eraca_dash.study.derived import DERIVED, blank
from eraca_dash.study.row_matching import Pairing, grouped
from eraca_dash.study.settings import ARTIFACT_METRICS
from eraca_dash.study.sources import Incoming, stored_origins


def maker_name(file: str, content: str) -> str:
    """From the row's content and not its place, so that other rows may come and go."""
    code = hashlib.sha256(content.encode()).hexdigest()[:8]
    return f"{PurePath(file.removesuffix('.gz')).stem or 'Maker'} {code}"


def told_apart(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def with_known_makers(db: sqlite3.Connection, incoming: Incoming) -> Incoming:
    """A row that was corrected, or whose file was renamed, keeps the maker that it had."""
    stored_metrics = get_setting(db, ARTIFACT_METRICS)
    metrics = list(dict.fromkeys([*stored_metrics, *artifact_rows.metric_columns(incoming.frame)]))
    rows = artifact_rows.to_rows(incoming, metrics)
    stored = artifact_rows.stored_rows(db, stored_origins(db), len(metrics), "1")
    for each in (rows, stored):
        blank(each, metrics, get_setting(db, DERIVED))
    before, after = ({row.participant for row in each} for each in (stored, rows))
    missing = grouped((row for row in stored if row.participant not in after), lambda r: r.origin)
    names: dict[Row, str] = {}
    for file, new in grouped(rows, lambda row: row.origin).items():
        new = [row for row in new if row.participant not in before]
        for source in missing if file and new else ():
            assert file
            is_version = source and (source.digest == file.digest or source.name == file.name != "")
            if source and is_version and not file.lies_apart_from(source):
                names |= _makers_of_corrections(missing.pop(source), new, metrics)
                break
    people = [names.get(row, row.participant) for row in rows]
    return replace(incoming, frame=incoming.frame.assign(participant=people))


def _makers_of_corrections(old: list[Row], new: list[Row], metrics: list[str]) -> dict[Row, str]:
    nameless = {replace(row, participant="anyone"): row for row in (*old, *new)}
    copies = list(nameless)
    pairing = Pairing(copies[: len(old)], copies[len(old) :], metrics).pair_corrected_rows()
    return {nameless[row]: nameless[was].participant for row, was in pairing.pairs.items()}
