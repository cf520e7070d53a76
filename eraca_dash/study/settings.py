"""A study's settings. Each is declared once, with its type and default, and stored as JSON.

Those here concern every feature. A feature declares its own beside the code that uses them.
"""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Setting(Generic[T]):
    key: str
    default: T


@dataclass(frozen=True)
class Subject:
    """What a study's rows are: the work of its participants, or designs through history."""

    noun: str
    has_makers: bool
    opening_page: str

    @staticmethod
    def of(are_designs: bool) -> "Subject":
        return (
            Subject("design", False, "surprise")
            if are_designs
            else Subject("artifact", True, "pair")
        )


IDENTITY = Setting("identity", "")
REVISION = Setting("revision", "")
KIND = Setting("kind", "text")
DESIGNS = Setting("designs", False)
SIMULATED = Setting("simulated", False)
# Nobody recorded who made what, so each artifact was assumed to have its own maker.
OWN_MAKERS = Setting("own_makers", False)
BACKDROP_FOLDER = Setting[str | None]("backdrop", None)
ARTIFACT_METRICS = Setting[list[str]]("artifact_metrics", [])
# The columns that say what the generator was given. One that has gone since stays listed.
PARAMETERS = Setting[list[str]]("parameters", [])
TIME_KIND = Setting[Literal["date", "number"] | None]("time_kind", None)
OPENING_PAIR = Setting[list[str] | None]("pair", None)
# Participants' links carry the name that the study had when they were made.
FORMER_NAMES = Setting[list[str]]("former_names", [])
