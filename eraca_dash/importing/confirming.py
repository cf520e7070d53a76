"""Say what a change will do, get it confirmed where it must be, and then make just that change."""

import logging
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from eraca_dash.errors import EracaError, Message, Option, Part
from eraca_dash.phrases import counted
from eraca_dash.study import database
from eraca_dash.study.change_summary import ChangeSummary
from eraca_dash.study.changes import Change, ChangeOptions
from eraca_dash.study.sources import Incoming

log = logging.getLogger(__name__)

Yes = bool | Callable[[ChangeSummary], bool]
"""The answer to a change that needs a confirmation, or a function that asks for it."""


@dataclass(frozen=True)
class Agreed:
    """A change as the user has seen it. No lock is held while they decide."""

    incoming: Incoming
    options: ChangeOptions
    summary: ChangeSummary | None = None

    def change_in(self, db: sqlite3.Connection) -> Change:
        change = Change(db, self.incoming, self.options)
        if change.summary.needs_confirmation and change.summary != self.summary:
            raise EracaError("The study has changed meanwhile, so nothing was done. Try again.")
        return change


def summarize_change(folder: Path, incoming: Incoming, options: ChangeOptions) -> ChangeSummary:
    with database.transaction(folder) as db:
        change = Change(db, incoming, options)
        change.check()
        return change.summary


def agree(folder: Path, incoming: Incoming, options: ChangeOptions, yes: Yes) -> Agreed:
    summary = summarize_change(folder, incoming, options)
    log.warning("%s", summary)
    if not summary.needs_confirmation or (yes(summary) if callable(yes) else yes):
        return Agreed(incoming, options, summary)
    if options.replace:
        raise EracaError(
            "Nothing was changed, since this could lose what someone wrote. To go ahead, set ",
            Option("yes"),
            ".",
        )
    if summary.corrected_files:
        raise EracaError(
            f"Nothing was changed. {summary.corrected_files[0]} would correct rows that the "
            "study has. To correct them, set ",
            Option("yes"),
            ". If it is another session's file, set ",
            Option("as_new"),
            ".",
        )
    # The files are the ones that the study has, so leaving their rows alone is safe.
    parts: tuple[Part, ...] = (
        f"{counted(summary.changed, 'row')} that the study has would now be read differently, "
        "and stay as they are. To read them anew, set ",
        Option("yes"),
    )
    if summary.may_be_new:
        parts += (". If an equal file is really another session's, set ", Option("as_new"))
    log.warning("%s.", Message(parts))
    options = replace(options, keep_readings=True)
    return Agreed(incoming, options, summarize_change(folder, incoming, options))
