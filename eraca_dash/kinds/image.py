"""An artifact that is a picture, embedded so that it also shows offline."""

import base64
import re
from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import FileKind, Row, text_of

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"GIF8": "gif"}
_MEDIA = {"png": "png", "jpg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}


class Image(FileKind):
    name = file_noun = "image"
    title = "Image"
    help = "The name of the artifact's picture."
    formats = "PNG, JPEG, GIF, WebP or SVG image"

    def recognises(self, cell: str) -> bool:
        return bool(re.fullmatch(r"(?i)[^\n]+\.(png|jpe?g|gif|webp|svg)", cell))

    def suffix(self, content: bytes) -> str | None:
        for signature, suffix in _SIGNATURES.items():
            if content.startswith(signature):
                return suffix
        if content[:4] + content[8:12] == b"RIFFWEBP":
            return "webp"
        return "svg" if b"<svg" in content[:1000] else None

    def render(self, study: "Study", row: Row) -> Markup:
        caption, content = text_of(row), self.content(study, row)
        if not (suffix := self.suffix(content)):
            missing = f"No picture: {caption}" if caption else "No picture"
            return Markup('<p class="kind-text">{}</p>').format(missing)
        # Inside <img>, an SVG runs no script and loads nothing.
        return Markup(
            '<figure class="kind-image"><img src="data:image/{};base64,{}" alt="The artifact">'
            "<figcaption>{}</figcaption></figure>"
        ).format(_MEDIA[suffix], Markup(base64.b64encode(content).decode()), caption)


KIND = Image()
