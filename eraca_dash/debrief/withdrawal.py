"""A participant's withdrawal, from every part of a study that may name them."""

from collections.abc import Callable

from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import kind_named
from eraca_dash.phrases import counted
from eraca_dash.plotting.catalog import naming_fields
from eraca_dash.study.study import Study
from eraca_dash.study.withdrawal import Holdings, delete_participant

BEYOND_REACH = "Your own files, exports and backups are untouched: delete the person from them too."
MAY_NAME_THEM = "This text may name them. It is not rewritten, so please edit it yourself:"


def withdraw(study: Study, participant: str, clear_cache: Callable[[], bool]) -> Holdings:
    """Delete the person for good. `clear_cache` says whether it could reach the cache."""
    unreachable = "The server's cache could not be emptied, so {}. Start it (Redis?), then {}."
    # First too: while the person is still there, a withdrawal that failed can be made again.
    if not clear_cache():
        raise EracaError(unreachable.format("nothing was deleted", "try again"))
    deleted = delete_participant(study, participant, naming_fields)
    if not clear_cache():
        raise EracaError(unreachable.format("it may still hold the deleted data", "flush it"))
    return deleted


def in_words(study: Study, held: Holdings) -> str:
    parts = [counted(held.artifacts, "artifact")]
    parts += [counted(held.files, kind_named(study.kind).file_noun)] if held.files else []
    parts += [counted(held.answers, "answer")] if held.answers else []
    parts += [counted(held.notes, "note"), counted(held.links, "link")]
    return f"{', '.join(parts)} and the log of what was shown"
