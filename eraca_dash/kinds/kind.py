"""What the product may ask of a kind of artifact.

Every command loads every kind for its options, so a kind imports heavy libraries only in methods.
"""

from __future__ import annotations

import base64
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from eraca_dash.kinds.measurer import Measurer, Measuring
from eraca_dash.study.settings import Setting

if TYPE_CHECKING:
    import pandas as pd

    from eraca_dash.study.study import Study

Row = Mapping[str, object]


@dataclass(frozen=True)
class Likeness:
    """An artifact as a figure shows it: a picture, or else words. With neither, it has none."""

    words: str = ""
    picture: str = ""  # a data: address
    aspect: float = 1.0  # the picture's width ÷ its height
    key: Mapping[str, str] = field(default_factory=dict)  # what its colours mean: name to colour

    def __bool__(self) -> bool:
        return bool(self.words or self.picture)


class Kind(ABC):
    """What a kind keeps for a whole study goes in the setting that has its `name`."""

    name: str
    labels: tuple[str, ...] = ()  # Those that hold the artifact itself.
    is_prose = True  # Whether its text reads well in a table's cell.
    can_measure = False
    has_standard_metrics = False  # Whether it has a `measurer`.
    unmeasurable = "empty"  # Why that may give an artifact no values.
    has_legend = False
    file_noun = "file"
    raw_noun = ""  # What one is called, if the kind can be imported from files of its own.
    raw_suffixes: tuple[str, ...] = ()  # Those of the text files that may hold some.

    @abstractmethod
    def render(self, study: Study, row: Row) -> Markup:
        """An artifact or a backdrop row as itself, in HTML that needs only the style sheet."""

    def likeness(self, study: Study, row: Row, aspect: float) -> Likeness:
        """The same for a figure, in a space of about this width ÷ height."""
        return Likeness(text_of(row) if self.is_prose else "")

    def panel(self, study: Study, artifacts: pd.DataFrame, pick: str) -> Markup:
        """What shows below the plot. Its controls may set the view's `pick`."""
        return Markup()

    def picked(self, study: Study, artifacts: pd.DataFrame, pick: str) -> Sequence[bool] | None:
        """Which of the artifacts the `pick` selects."""
        return None

    def measure(self, study: Study, artifacts: pd.DataFrame) -> pd.DataFrame:
        """New artifacts with the study's metrics added, if the kind `can_measure`."""
        return artifacts

    def measurer(self, measuring: Measuring) -> Measurer[Any]:
        """The standard metrics. It is given texts, or the bytes of a `FileKind`'s files."""
        raise NotImplementedError

    @property
    def setting(self) -> Setting[Measuring]:
        """Where a kind that `has_standard_metrics` keeps how the study was measured."""
        return Setting(self.name, Measuring())

    def measuring(self, study: Study) -> Measuring:
        return study.setting(self.setting) if self.has_standard_metrics else Measuring()

    def tiles_in(self, contents: Iterable[str]) -> Counter[str]:
        """What a legend could name, if the kind `has_legend`."""
        return Counter()

    def main_metrics(self) -> Mapping[str, bool]:
        """Where some of its metrics only vary the others, whether findings use each by default."""
        return {}

    def recognises_file(self, text: str) -> bool:
        """Is this text file clearly of the kind?"""
        return False

    def split(self, text: str) -> list[tuple[str, str]]:
        """The title and the cell of each artifact in a text file. An `EracaError` says why not."""
        return [("", text)]

    def why_backdrop_must_stay(self, study: Study) -> str:
        """Why no table may replace the backdrop under the study's artifacts, if none may."""
        return ""


class ColumnKind(Kind):
    """A kind that a table's column can hold. It has a role and an option, both of its name."""

    title: str  # The role, on the Import page.
    help: str  # For its option.
    headers: tuple[str, ...] = (".*",)  # Patterns for its column's header, likeliest first.
    is_prose = False

    @property
    def column(self) -> str:
        """Where a study keeps the cells."""
        return "text"

    @abstractmethod
    def recognises(self, cell: str) -> bool: ...


class FileKind(ColumnKind):
    """A kind whose cells name files. The study copies them, and a row's text is the given name."""

    formats: str  # As in "is no PNG or JPEG image".

    def __init__(self) -> None:
        self.labels = (self.name,)

    @property
    def column(self) -> str:
        return self.name

    @abstractmethod
    def suffix(self, content: bytes) -> str | None:
        """Judged by content, so that a cell cannot copy any other file into a study."""

    def why_too_large(self, content: bytes) -> str:
        """As in "is over the limit of 20 pages", if it is."""
        return ""

    def is_whole(self, content: bytes) -> bool:
        """False for a file of the right format that is damaged or cut short."""
        return True

    def content(self, study: Study, row: Row) -> bytes:
        """The row's file, or nothing if it has none."""
        from eraca_dash.study.files import is_stored_name

        name = str(row.get(self.name))
        is_there = is_stored_name(name) and (study.files / name).is_file()
        return (study.files / name).read_bytes() if is_there else b""


def data_address(media: str, content: bytes) -> str:
    return f"data:image/{media};base64,{base64.b64encode(content).decode()}"


def text_of(row: Row) -> str:
    text = row.get("text")
    return text if isinstance(text, str) else ""
