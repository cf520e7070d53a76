"""Changing a study as another program would, with columns that are already named by role."""

from eraca_dash.importing.api import Added
from eraca_dash.study.changes import Change, ChangeOptions
from eraca_dash.study.sources import Incoming


def append_artifacts(study, frame):
    with study.write() as db:
        change = Change(db, Incoming.from_frame(frame), ChangeOptions(keep_readings=True))
        return Added(change.apply(), len(frame) - len(change.new))
