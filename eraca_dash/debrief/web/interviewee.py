"""Whom a request from the Debrief tab is about, however long ago the browser wrote it."""

from collections.abc import Iterator
from contextlib import suppress

from eraca_dash.debrief import storage
from eraca_dash.debrief.storage import Interviewee, NoSuchParticipant
from eraca_dash.errors import EracaError
from eraca_dash.shell.site import Refused, Site
from eraca_dash.study.settings import FORMER_NAMES
from eraca_dash.study.study import Study


class UnknownParticipant(EracaError):
    """A queued note matches nobody who is here or who withdrew, so the browser must keep it."""

    def __init__(self) -> None:
        super().__init__("The study no longer has this participant. Was it restored from a backup?")


def interviewee(site: Site, study_name: str, key: str, *, edit: bool) -> Interviewee:
    for study in _ever_named(site, study_name, edit):
        if found := storage.find_by_key(study, key):
            return found
    raise NoSuchParticipant


def subject_of_queued(
    site: Site, study_name: str, person: str, *, name: str, artifact: str
) -> Interviewee:
    """Whom a queued note or mark is about. `NoSuchParticipant` says that they withdrew."""
    with suppress(NoSuchParticipant):
        return interviewee(site, study_name, person, edit=True)
    withdrew = False
    for study in _ever_named(site, study_name, edit=True):
        if not name and (found := storage.find_by_number(study, person, artifact)):
            return found
        withdrew |= storage.has_withdrawn(study, name, person)
    raise NoSuchParticipant if withdrew else UnknownParticipant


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
