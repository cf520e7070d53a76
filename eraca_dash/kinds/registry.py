"""The kinds that `features.KINDS` lists."""

from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash import features
from eraca_dash.kinds.kind import ColumnKind, FileKind, Kind, Row
from eraca_dash.resources import ASSETS

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

_LISTED: list[Kind] = [features.load(module).KIND for module in features.KINDS]
KINDS = {kind.name: kind for kind in _LISTED}
COLUMN_KINDS = {kind.name: kind for kind in _LISTED if isinstance(kind, ColumnKind)}
FILE_KINDS = {kind.name: kind for kind in _LISTED if isinstance(kind, FileKind)}


def kind_named(name: str) -> Kind:
    """A kind that this release lacks shows as its text."""
    return KINDS.get(name, KINDS["text"])


def render(study: "Study", row: Row) -> Markup:
    return kind_named(study.kind).render(study, row)


def plain_labels(study: "Study") -> list[str]:
    """The labels that describe an artifact, without those in which its kind stores it."""
    return [name for name in study.labels if name not in kind_named(study.kind).labels]


def style_sheet() -> str:
    """The CSS of every kind, for a page that must work offline."""
    sheets = (ASSETS / f"{module.replace('.', '/')}.css" for module in features.KINDS)
    return "\n".join(sheet.read_text("utf-8") for sheet in sheets)
