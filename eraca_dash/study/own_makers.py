"""Names for the makers of artifacts that are each assumed to have their own."""

import hashlib
import sqlite3
from collections import Counter, defaultdict
from dataclasses import replace

from eraca_dash.study import artifact_rows
from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.database import get_setting
from eraca_dash.study.derived import DERIVED, blank
from eraca_dash.study.participants import withdrawn_among
from eraca_dash.study.row_matching import Pairing, by_origin
from eraca_dash.study.settings import OWN_MAKERS
from eraca_dash.study.sources import Incoming, stored_origins

# Two people may write the same few words, but not the same long text.
_TELLING_CHARACTERS = 32


def maker_name(file: str, content: str) -> str:
    """From the row's content and not its place, so that other rows may come and go."""
    seed = content if len(content) > _TELLING_CHARACTERS else f"{file}/{content}"
    return f"Maker {hashlib.sha256(seed.encode()).hexdigest()[:8]}"


def names_if_read_afresh(db: sqlite3.Connection, person: int) -> list[str]:
    """A corrected text would give its maker another name, which a withdrawal must keep out too."""
    query = (
        "SELECT name, text FROM artifacts JOIN sources s ON s.id = source_id "
        "WHERE participant_id = ? AND text IS NOT NULL"
    )
    rows = db.execute(query, (person,)).fetchall() if get_setting(db, OWN_MAKERS) else []
    return [maker_name(file, text) for file, text in rows]


def told_apart(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def with_known_makers(db: sqlite3.Connection, incoming: Incoming) -> Incoming:
    """A row that was corrected, or whose file was renamed, keeps the maker that it had."""
    metrics = artifact_rows.metrics_with(db, incoming.frame)
    rows = artifact_rows.to_rows(incoming, metrics)
    stored = artifact_rows.stored_rows(db, stored_origins(db), len(metrics), "1")
    for each in (rows, stored):
        blank(each, metrics, get_setting(db, DERIVED))
    before, after = ({row.participant for row in each} for each in (stored, rows))
    missing = by_origin(row for row in stored if row.participant not in after)
    settled = before | withdrawn_among(db, after)
    versions = defaultdict(list)
    for source in missing:
        for key in {source.digest, source.name} - {""}:
            versions[key].append(source)
    names: dict[Row, str] = {}
    unknown = by_origin(row for row in rows if row.participant not in settled)
    for file in unknown:
        for source in (*versions[file.digest], *versions[file.name]):
            if source in missing and not file.lies_apart_from(source):
                names |= _makers_of_corrections(missing.pop(source), unknown[file], metrics)
                break
    people = [names.get(row, row.participant) for row in rows]
    return replace(incoming, frame=incoming.frame.assign(participant=people))


def _makers_of_corrections(old: list[Row], new: list[Row], metrics: list[str]) -> dict[Row, str]:
    nameless = {replace(row, participant="anyone"): row for row in (*old, *new)}
    copies = list(nameless)
    pairing = Pairing(copies[: len(old)], copies[len(old) :], metrics).pair_corrected_rows()
    return {nameless[row]: nameless[was].participant for row, was in pairing.pairs.items()}
