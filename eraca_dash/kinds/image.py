"""An artifact that is a picture, embedded so that it also shows offline."""

import base64
import re
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from eraca_dash.study.study import Study

LABELS = ("image",)

_STORED = re.compile(r"[0-9a-f]{32}\.(png|jpg|gif|webp|svg)")
_MEDIA = {"jpg": "jpeg", "svg": "svg+xml"}


def render(study: Study, row: Mapping[str, Any]) -> Markup:
    text = row.get("text")
    caption = text if isinstance(text, str) else ""
    stored = _STORED.fullmatch(str(row.get("image")))
    if not stored or not (study.files / stored[0]).is_file():
        return Markup('<p class="kind-text">No picture{}</p>').format(caption and f": {caption}")
    content = base64.b64encode((study.files / stored[0]).read_bytes()).decode()
    # Inside <img>, an SVG runs no script and loads nothing.
    return Markup(
        '<figure class="kind-image"><img src="data:image/{};base64,{}" alt="The artifact">'
        "<figcaption>{}</figcaption></figure>"
    ).format(_MEDIA.get(stored[1], stored[1]), Markup(content), caption)
