"""The kinds, and all that the rest of the product may ask of one.

A kind is a module here with `render(study, row)`. It may also have `panel(study, artifacts, pick)`,
whose controls set the view's `pick`, together with `picked(study, artifacts, pick)`; and `LABELS`,
the label columns that hold the artifact itself.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from eraca_dash.features import KINDS, load
from eraca_dash.resources import ASSETS
from eraca_dash.study.study import Study


def render(study: Study, row: Mapping[str, Any]) -> Markup:
    """An artifact or a backdrop row as itself, in HTML that needs only `style_sheet`."""
    return Markup(_kind(study.kind).render(study, row))


def panel(study: Study, artifacts: pd.DataFrame, pick: str) -> Markup:
    kind = _kind(study.kind)
    return Markup(kind.panel(study, artifacts, pick) if hasattr(kind, "panel") else "")


def picked(study: Study, artifacts: pd.DataFrame, pick: str) -> NDArray[np.bool_] | None:
    kind = _kind(study.kind)
    return (
        np.asarray(kind.picked(study, artifacts, pick), bool) if hasattr(kind, "picked") else None
    )


def plain_labels(study: Study) -> list[str]:
    """The labels that describe an artifact, without those in which its kind stores it."""
    return [name for name in study.labels if name not in kind_needs(study.kind, "LABELS")]


def kind_needs(kind: str, part: str) -> Any:
    """The `LABELS`, `SETTINGS` or `files` with which a kind shows an artifact, if it has any."""
    return getattr(_kind(kind), part, ())


def style_sheet() -> str:
    """The CSS of every kind, for a page that must work offline."""
    sheets = (ASSETS / f"{module.replace('.', '/')}.css" for module in KINDS.values())
    return "\n".join(sheet.read_text("utf-8") for sheet in sheets)


def _kind(name: str) -> ModuleType:
    return load(KINDS.get(name, KINDS["text"]))
