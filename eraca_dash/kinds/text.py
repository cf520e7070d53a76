"""An artifact that is its text."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from eraca_dash.study.study import Study


def render(study: Study, row: Mapping[str, Any]) -> Markup:
    text = row.get("text")
    return Markup('<p class="kind-text">{}</p>').format(text) if isinstance(text, str) else Markup()
