"""An artifact that is a picture, embedded so that it also shows offline."""

import io
import json
import re
import warnings
from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import FileKind, Likeness, Row, data_address, text_of
from eraca_dash.kinds.measurer import Measurer, Measuring
from eraca_dash.limits import MAX_IMAGE_PIXELS
from eraca_dash.phrases import counted

if TYPE_CHECKING:
    import pandas as pd

    from eraca_dash.study.study import Study

_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"GIF8": "gif"}
_MEDIA = {"png": "png", "jpg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}
# A larger file is shown as a smaller copy, or a debrief of photographs would weigh hundreds of MB.
MOST_EMBEDDED_BYTES = 100_000
SHOWN_PIXELS = 800
PRINTED_PIXELS = 400
THUMBNAIL_PIXELS = 128
MOST_THUMBNAILS = 24


class Image(FileKind):
    name = file_noun = "image"
    title = "Image"
    help = "The name of the artifact's picture."
    formats = "PNG, JPEG, GIF, WebP or SVG image"
    has_standard_metrics = True
    unmeasurable = "missing, damaged or SVG"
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

    def measurer(self, measuring: Measuring) -> Measurer[bytes]:
        from eraca_dash.kinds.image_metrics import ImageMeasurer

        return ImageMeasurer()

    def render(self, study: "Study", row: Row) -> Markup:
        caption, content = text_of(row), self.content(study, row)
        if not self.suffix(content):
            missing = f"No picture: {caption}" if caption else "No picture"
            return Markup('<p class="kind-text">{}</p>').format(missing)
        if len(content) > MOST_EMBEDDED_BYTES:
            content = _smaller(content, SHOWN_PIXELS)
        return Markup(
            '<figure class="kind-image"><img src="{}" alt="The artifact">'
            "<figcaption>{}</figcaption></figure>"
        ).format(self._address(content), caption)

    def likeness(self, study: "Study", row: Row, aspect: float) -> Likeness:
        from eraca_dash.kinds.pictures import for_print

        content = self.content(study, row)
        if self.suffix(content) == "svg":
            return Likeness(picture=data_address(_MEDIA["svg"], content))
        png, own_aspect = for_print(content, PRINTED_PIXELS)
        return Likeness(picture=data_address("png", png), aspect=own_aspect) if png else Likeness()

    def panel(self, study: "Study", artifacts: "pd.DataFrame", pick: str) -> Markup:
        """Thumbnails of the artifacts that are shown. Each opens its artifact."""
        if self.name not in artifacts or (rows := artifacts.dropna(subset=self.name)).empty:
            return Markup()
        spaced = rows.iloc[:: -(-len(rows) // MOST_THUMBNAILS)]
        buttons = (
            Markup(
                '<button type="button" data-view="{0}" title="{1}"><img src="{2}" alt="Open {1}">'
                "</button>"
            ).format(
                json.dumps({"focus": row["id"], "spot": None}),
                f"{row['participant']} · {row['order']}",
                self._thumbnail(study, row[self.name]),
            )
            for row in spaced.to_dict("records")
        )
        some = f"{len(spaced)} of the " if len(spaced) < len(rows) else ""
        return Markup(
            '<p class="muted">{}{} shown</p><div class="kind-thumbnails">{}</div>'
        ).format(some, counted(len(rows), "picture"), Markup().join(buttons))

    def _thumbnail(self, study: "Study", name: str) -> Markup:
        def make() -> Markup:
            content = self.content(study, {self.name: name})
            return self._address(_smaller(content, THUMBNAIL_PIXELS))

        return study.remember(("thumbnail", name), make)

    def _address(self, content: bytes) -> Markup:
        # Inside <img>, an SVG runs no script and loads nothing.
        return Markup.escape(data_address(_MEDIA[self.suffix(content) or "png"], content))


KIND = Image()


def _smaller(content: bytes, longest: int) -> bytes:
    from eraca_dash.kinds.pictures import thumbnail

    return thumbnail(content, longest) or content
