"""An artifact that is a picture, embedded so that it also shows offline."""

import base64
import io
import re
import warnings
from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import FileKind, Row, text_of
from eraca_dash.limits import MAX_IMAGE_PIXELS

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"GIF8": "gif"}
_MEDIA = {"png": "png", "jpg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}


class Image(FileKind):
    name = file_noun = "image"
    title = "Image"
    help = "The name of the artifact's picture."
    formats = "PNG, JPEG, GIF, WebP or SVG image"
    raw_noun = "picture"

    def recognises(self, cell: str) -> bool:
        return bool(re.fullmatch(r"(?i)[^\n]+\.(png|jpe?g|gif|webp|svg)", cell))

    def suffix(self, content: bytes) -> str | None:
        for signature, suffix in _SIGNATURES.items():
            if content.startswith(signature):
                return suffix
        if content[:4] + content[8:12] == b"RIFFWEBP":
            return "webp"
        return "svg" if b"<svg" in content[:1000] else None

    def why_too_large(self, content: bytes) -> str:
        from PIL import Image as pillow

        try:
            with (
                warnings.catch_warnings(action="ignore", category=pillow.DecompressionBombWarning),
                pillow.open(io.BytesIO(content)) as picture,  # This reads only the header.
            ):
                is_over = picture.width * picture.height > MAX_IMAGE_PIXELS
        except pillow.DecompressionBombError:
            is_over = True
        except (OSError, ValueError):
            is_over = False
        return f"is over the limit of {MAX_IMAGE_PIXELS:,} pixels" if is_over else ""

    def is_whole(self, content: bytes) -> bool:
        from PIL import Image as pillow

        if self.suffix(content) == "svg":
            return True
        try:
            with pillow.open(io.BytesIO(content)) as picture:
                if picture.format == "PNG":
                    picture.verify()
                else:  # Only PNG has checksums. A JPEG decodes quickly at an eighth of its size.
                    picture.draft(None, (1, 1))
                    picture.load()
        except (OSError, SyntaxError, ValueError):
            return False
        return True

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
