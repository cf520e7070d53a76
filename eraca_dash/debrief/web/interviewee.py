"""Whom a request from the Debrief tab is about, however long ago the browser wrote it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from eraca_dash.debrief.scenes import NoSuchParticipant
from eraca_dash.errors import EracaError
from eraca_dash.shell.site import Refused, Site
from eraca_dash.study.participants import withdrawn_among
from eraca_dash.study.settings import FORMER_NAMES
from eraca_dash.study.study import Study

# Format 1's pages queued notes under the numeric id, which a restore can hand to another person.
# So the id counts only if that person made the note's artifact, or was interviewed about it.
_BY_NUMBER = """SELECT id, name FROM participants WHERE id = :person AND :artifact IN (
    SELECT id FROM artifacts WHERE participant_id = :person
    UNION ALL SELECT json_extract(scene, '$.artifact') FROM shown WHERE participant_id = :person
    UNION ALL SELECT json_extract(scene, '$.artifact') FROM notes WHERE participant_id = :person
)"""
_NUMBER_WAS_DELETED = """SELECT 1 FROM sqlite_sequence WHERE name = 'participants'
    AND CAST(:person AS INTEGER) BETWEEN 1 AND seq
    AND NOT EXISTS (SELECT 1 FROM participants WHERE id = :person)"""


class Interviewee(NamedTuple):
    study: Study
    id: int
    name: str


class Unplaced(EracaError):
    """What was queued is about nobody here, and nobody who withdrew: the browser must keep it."""

    def __init__(self) -> None:
        super().__init__("The study no longer has this participant. Was it restored from a backup?")


def interviewee(site: Site, study_name: str, key: str, *, edit: bool) -> Interviewee:
    for study in _ever_named(site, study_name, edit):
        with study.read() as db:
            found = db.execute("SELECT id, name FROM participants WHERE key = ?", (key,)).fetchone()
        if found:
            return Interviewee(study, *found)
    raise NoSuchParticipant


def addressee(site: Site, study_name: str, person: str, *, name: str, artifact: str) -> Interviewee:
    """Whose a queued note or mark is. `NoSuchParticipant` says that they have withdrawn."""
    with suppress(NoSuchParticipant):
        return interviewee(site, study_name, person, edit=True)
    withdrew, about = False, {"person": person, "artifact": artifact}
    for study in _ever_named(site, study_name, edit=True):
        with study.read() as db:
            if name:
                withdrew |= bool(withdrawn_among(db, [name]))
            elif found := db.execute(_BY_NUMBER, about).fetchone():
                return Interviewee(study, *found)
            else:
                withdrew |= bool(db.execute(_NUMBER_WAS_DELETED, about).fetchone())
    raise NoSuchParticipant if withdrew else Unplaced


def _ever_named(site: Site, name: str, edit: bool) -> Iterator[Study]:
    """This visitor's studies that have the name, or had it before they were renamed."""
    refusal = None
    try:
        yield site.study_named(name, edit=edit)
    except Refused as error:
        refusal = error
    for other in site.visible_studies():
        with suppress(EracaError):
            if other != name and name in site.study_named(other).setting(FORMER_NAMES):
                yield site.study_named(other, edit=edit)
                refusal = None
    if refusal:
        raise refusal
