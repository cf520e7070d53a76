"""Participants' links: each lets one person do one thing, for a while, with no account."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlencode

from eraca_dash.errors import EracaError
from eraca_dash.study.participants import enrol
from eraca_dash.study.study import Study

DEFAULT_HOURS = {"debrief": 24.0, "compose": 7 * 24.0}
MOST_HOURS = 366 * 24.0
LONGEST_NAME = 200

_SELECT = (
    "SELECT l.id, p.name, p.id, purpose, condition, made, expires, revoked "
    "FROM links l JOIN participants p ON p.id = participant_id"
)


@dataclass(frozen=True)
class Link:
    """`made` and `expires` are seconds since 1970. `condition` is "" where there is none."""

    id: int
    participant: str
    participant_id: int
    purpose: str
    condition: str
    made: float
    expires: float
    revoked: bool

    @property
    def status(self) -> str:
        if self.revoked:
            return "revoked"
        return "active" if time.time() < self.expires else "expired"


def create_link(
    study: Study, participant: str, purpose: str, *, condition: str = "", hours: float | None = None
) -> str:
    """Return a new link's token, which cannot be read again. The person may be new to the study."""
    participant, condition = participant.strip(), condition.strip()
    if purpose not in DEFAULT_HOURS:
        raise EracaError(f"A link is for {' or '.join(DEFAULT_HOURS)}, not {purpose!r}.")
    if not participant or max(len(participant), len(condition)) > LONGEST_NAME:
        raise EracaError(
            f"Give the participant a name, such as P1. A name or a condition has at most "
            f"{LONGEST_NAME} characters."
        )
    if condition and purpose == "debrief":
        raise EracaError("A debrief shows all of a person's conditions. Leave the condition out.")
    hours = DEFAULT_HOURS[purpose] if hours is None else hours
    if not 0 < hours <= MOST_HOURS:
        raise EracaError(f"A link lasts more than 0 and at most {MOST_HOURS:,.0f} hours (a year).")
    _refuse_variant("participant", participant, study.participants)
    _refuse_variant("condition", condition, conditions_in_use(study))
    token, now = secrets.token_urlsafe(32), time.time()
    with study.write(redraw=False) as db:
        person = enrol(db, [participant])[participant]
        db.execute(
            "INSERT INTO links (token_hash, participant_id, purpose, condition, made, expires) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (_hash(token), person, purpose, condition, now, now + hours * 3600),
        )
    return token


def conditions_in_use(study: Study) -> list[str]:
    """Those of the artifacts, and of the links that still work."""
    linked = (link.condition for link in list_links(study) if link.status == "active")
    return sorted({*study.all_artifacts["condition"].dropna().unique(), *linked} - {""})


def _refuse_variant(noun: str, typed: str, known: Collection[str]) -> None:
    """A slip of case or spacing would otherwise split one person or condition in two."""
    if typed in known:
        return
    for name in known:
        if name.casefold().split() == typed.casefold().split():
            raise EracaError(
                f"This study already has the {noun} “{name}”. Use that, or a name that differs "
                f"by more than “{typed}” does."
            )


def link_address(root: str, study: Study, purpose: str, token: str) -> str:
    """The address to give out. Its token is in the fragment, which reaches no server's log."""
    root = root.partition("?")[0]  # the address that `eraca serve` prints ends in its own key
    return f"{root.rstrip('/')}/{purpose}#{urlencode({'study': study.name, 'key': token})}"


def find_link(study: Study, token: str, purpose: str) -> Link | None:
    """The link of this token, if it is active and for this purpose."""
    with study.read() as db:
        found = _links(db, "token_hash = ? AND purpose = ?", _hash(token), purpose)
    return found[0] if found and found[0].status == "active" else None


def still_active(db: sqlite3.Connection, link: Link) -> bool:
    """Ask inside the write that a link allows, so that it cannot undo a withdrawal."""
    return any(each.status == "active" for each in _links(db, "l.id = ?", link.id))


def list_links(study: Study, purpose: str | None = None) -> list[Link]:
    """Newest first."""
    with study.read() as db:
        return _links(db, "purpose = coalesce(?, purpose)", purpose)


def revoke_link(study: Study, link_id: int) -> None:
    with study.write(redraw=False) as db:
        if not db.execute("UPDATE links SET revoked = 1 WHERE id = ?", (str(link_id),)).rowcount:
            raise EracaError(f"The study has no link {link_id}. `eraca link list` shows its links.")


def _links(db: sqlite3.Connection, where: str, *values: object) -> list[Link]:
    rows = db.execute(f"{_SELECT} WHERE {where} ORDER BY l.id DESC", values)
    return [Link(*row) for row in rows]


def _hash(token: str) -> str:
    # 256 random bits need neither salt nor a slow hash.
    return hashlib.sha256(token.encode()).hexdigest()
