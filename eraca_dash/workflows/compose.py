"""Collecting poems: the nudges of each condition, and saving what a participant made."""

from collections.abc import Collection, Iterable

import pandas as pd

from eraca_dash.erasure.poemspace import as_poems
from eraca_dash.erasure.source import positions_in, source_of
from eraca_dash.errors import EracaError
from eraca_dash.study.artifacts import insert_artifacts
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.links import Link, still_active
from eraca_dash.study.study import Study

NUDGES = {
    "jump": "Offer a jump to a poem that shares no word with this one",
    "hint": "Highlight a nearby word that this person has not used",
}
FINISH = "finish"
MOST_POEMS = 2_000


def nudges_of(study: Study, condition: str) -> list[str]:
    """The nudges that are on in a condition: none, until the researcher sets them."""
    return list(study.setting("nudges", {}).get(condition, []))


def set_nudges(study: Study, condition: str, nudges: Iterable[str]) -> None:
    wanted = set(nudges)
    if unknown := wanted - set(NUDGES):
        raise EracaError(f"There is no nudge {min(unknown)!r}. Choose from {', '.join(NUDGES)}.")
    with study.write() as db:
        own = {condition.strip(): [nudge for nudge in NUDGES if nudge in wanted]}
        put_setting(db, "nudges", get_setting(db, "nudges", {}) | own)


def used_words(study: Study, link: Link) -> set[int]:
    """The positions in any poem of this link's participant."""
    with study.read() as db:
        query = "SELECT json_extract(labels, '$.words') FROM artifacts WHERE participant_id = ?"
        labels = db.execute(query, (link.participant_id,))
        return {at for (label,) in labels for at in positions_in(label)}


def saved_count(study: Study, link: Link) -> int:
    with study.read() as db:
        query = "SELECT count(*) FROM artifacts WHERE participant_id = ? AND condition = ?"
        return int(db.execute(query, (link.participant_id, link.condition)).fetchone()[0])


def save_poem(study: Study, link: Link, poem: list[int], helps: Collection[str], key: str) -> None:
    """Add a whole poem, once for each `key`. `helps` names the aids whose words it still holds."""
    if saved_count(study, link) >= MOST_POEMS:
        raise EracaError(f"You have saved {MOST_POEMS:,} poems, which is the limit.")
    nudged = [nudge for nudge in NUDGES if nudge in helps]
    row = source_of(study).scorer.table(as_poems([poem])).to_pandas()
    with study.write() as db:
        if not still_active(db, link):
            raise EracaError("This link no longer works. Ask the researcher for a new one.")
        row = row.assign(
            id=key,
            participant=link.participant,
            condition=link.condition,
            time=pd.Timestamp.now("UTC"),  # under the lock, so that times follow the order
            nudge=" and ".join(nudged) or "none",
            finished="by the tool" if FINISH in helps else "by the participant",
        )
        insert_artifacts(db, row)
