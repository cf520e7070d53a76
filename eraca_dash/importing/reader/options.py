"""What a user can say about a table that the table does not say itself."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass
from typing import TYPE_CHECKING, Literal

from eraca_dash.errors import EracaError
from eraca_dash.kinds.registry import COLUMN_KINDS, KINDS

Purpose = Literal["backdrop", "artifacts", "designs"]

# At most one column has each of these roles.
SINGLE_ROLES = (
    *("participant", "order", "time", "condition", "group", "task", "draft_of", "actor", "text"),
    *COLUMN_KINDS,
)
ROLES = (*SINGLE_ROLES, "metric", "parameter", "label", "ignore")
# In the order in which they are guessed.
ROLES_OF: dict[Purpose, tuple[str, ...]] = {
    "backdrop": ("group", "task", *COLUMN_KINDS, "text"),
    "artifacts": (
        "participant",
        "time",
        "condition",
        "order",
        "group",
        "task",
        "draft_of",
        "actor",
        *COLUMN_KINDS,
        "text",
    ),
    "designs": ("time", *COLUMN_KINDS, "text"),
}
DATE_ORDERS = ("dmy", "mdy", "ymd")
NO_COLUMN = "none"
EACH_ROW = "row"  # As the participant: each artifact has its own maker.
TABLE = "table"
RAW_KINDS = {name: kind for name, kind in KINDS.items() if kind.raw_noun}
READINGS = {TABLE: "tables"} | {name: f"{kind.raw_noun}s" for name, kind in RAW_KINDS.items()}
_MOST_COMMAS = 12  # In one name.


def fold(name: str) -> str:
    """The form in which column names match, whatever their case or padding."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def rejoined(parts: Sequence[str], is_name: Callable[[str], object]) -> Iterator[Sequence[str]]:
    """Group the parts of a list that was split at commas, since a name may hold commas too."""
    start = 0
    while start < len(parts):
        runs = (parts[start:end] for end in range(start + _MOST_COMMAS + 1, start + 1, -1))
        whole = (run for run in runs if is_name(",".join(run)) and not all(map(is_name, run)))
        yield (run := next(whole, parts[start : start + 1]))
        start += len(run)


if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    _KindColumns = object
else:  # A field for each kind's column, as `text` is for the text's.
    _fields = [(name, str | None, None) for name in COLUMN_KINDS]
    _KindColumns = make_dataclass("_KindColumns", _fields, frozen=True, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class ReadOptions(_KindColumns):
    """Corrections to the reader's guesses. `docs/data.md` describes each."""

    participant: str | None = None
    order: str | None = None
    time: str | None = None
    condition: str | None = None
    group: str | None = None
    task: str | None = None
    draft_of: str | None = None
    actor: str | None = None
    text: str | None = None
    metrics: Sequence[str] = ()
    parameters: Sequence[str] = ()
    labels: Sequence[str] = ()
    ignore: Sequence[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str | float] = ()
    decimal: str | None = None
    dates: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: int | None = None
    names: Sequence[str] = ()
    read_as: str | None = None
    pattern: str | None = None
    embed: bool = False
    model: str | None = None
    vector: "str | ArrayLike | Mapping[str, ArrayLike] | None" = None

    def __post_init__(self) -> None:
        for name in ("metrics", "parameters", "labels", "ignore", "missing", "names"):
            if isinstance(value := getattr(self, name), str | int | float):
                object.__setattr__(self, name, (value,))
        object.__setattr__(self, "model", str(self.model) if self.model else None)  # Or a Path.
        _check("decimal mark", self.decimal, (".", ","))
        _check("date order", self.dates, DATE_ORDERS)
        _check("kind of file", self.read_as, list(READINGS))
        for role in self.roles.values():
            _check("role", role, ROLES)

    def named_roles(self) -> list[tuple[str, str]]:
        """(column, role) for every column that the user named."""
        named = [(getattr(self, role), role) for role in SINGLE_ROLES]
        named = [each for each in named if each != (EACH_ROW, "participant")]
        named += [(column, "parameter") for column in self.parameters]
        named += [(column, "metric") for column in self.metrics]
        named += [(column, "label") for column in self.labels]
        named += [(column, "ignore") for column in self.ignore]
        named += self.roles.items()
        return [(str(column), role) for column, role in named if column not in (None, NO_COLUMN)]

    @property
    def names_parameters(self) -> bool:
        """Has the user said which the parameters are, or that there are none?"""
        return bool(self.parameters) or "parameter" in self.roles.values()

    def missing_rules(self) -> list[tuple[str | None, str]]:
        """(column, or None for every metric; value) for each `VALUE` or `COLUMN=VALUE`."""
        parts = (str(rule).rpartition("=") for rule in self.missing)
        return [(column or None, value.strip()) for column, _, value in parts]

    def missing_in(self, column: str) -> list[str]:
        rules = self.missing_rules()
        return [value for name, value in rules if name is None or fold(name) == fold(column)]


def _check(what: str, value: str | None, allowed: Sequence[str]) -> None:
    if value is not None and value not in allowed:
        raise EracaError(f"{value!r} is no {what}. Use one of: {' '.join(map(repr, allowed))}.")
