"""Decode a picture as a viewer sees it, and make its thumbnail."""

import io

from PIL import Image, ImageOps

_UNREADABLE = (OSError, SyntaxError, ValueError, Image.DecompressionBombError)


def on_paper(content: bytes, longest: int) -> Image.Image | None:
    """In RGB over white, upright, and averaged down by a whole factor to fit `longest` pixels."""
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as stored:
            ImageOps.exif_transpose(stored, in_place=True)
            picture: Image.Image = stored
            if picture.mode.startswith("I"):  # Converting would clip 16 bits, not scale them.
                picture = picture.point(lambda value: value / 257 + 0.5).convert("L")
            if picture.has_transparency_data:
                ink, picture = picture.convert("RGBA"), Image.new("RGB", picture.size, "white")
                picture.paste(ink, mask=ink)
            return picture.convert("RGB").reduce(-(-max(picture.size) // longest))
    except _UNREADABLE:
        return None


def thumbnail(content: bytes, longest: int) -> bytes:
    """A WebP file with none of the original's metadata, or nothing if that cannot be read."""
    file = io.BytesIO()
    if picture := on_paper(content, 2 * longest):
        picture.thumbnail((longest, longest))
        picture.save(file, "WEBP", quality=85, method=0)
    return file.getvalue()


def for_print(content: bytes, longest: int) -> tuple[bytes, float]:
    """The same as a PNG file, which any editor of figures reads, and its width ÷ its height."""
    file = io.BytesIO()
    if not (picture := on_paper(content, 2 * longest)):
        return b"", 1.0
    picture.thumbnail((longest, longest))
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue(), picture.width / picture.height
