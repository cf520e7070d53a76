"""Find the pictures that a table names, only inside the folder that the user gave."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from eraca_dash.errors import EracaError
from eraca_dash.study.reading.limits import MAX_IMAGE_BYTES, MEGABYTE
from eraca_dash.study.reading.plan import Plan
from eraca_dash.study.reading.sources import Source
from eraca_dash.study.reading.stream import Piece

# By content, so that a cell cannot copy any other file into a study by calling it a picture.
_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"GIF8": ".gif"}


class _Unusable(Exception):
    """Why a cell names no picture."""


@dataclass
class ImageStore:
    """Collects `files` for the study, each named by its content."""

    folder: Path | None = None
    files: dict[str, bytes | Path] = field(default_factory=dict)
    _by_name: dict[Path, dict[str, list[Path]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.folder and not self.folder.is_dir():
            raise EracaError(f"There is no folder {self.folder} to take images from.")

    def resolve(self, piece: Piece, plan: Plan) -> pa.Table:
        """The piece's table, with stored names in `image`, and the typed ones as its text."""
        table, column = piece.table, plan.with_role("image")[0].source
        stored = []
        for row, cell in zip(piece.rows, table["image"].to_pylist(), strict=True):
            try:
                stored.append(cell and self._store(self._find(cell, piece.source)))
            except _Unusable as why:
                stored.append(None)
                plan.report.ruin(piece.source.label, column, str(why), [row], [cell])
        if "text" not in table.column_names:
            names = [cell and _as_path(cell).name for cell in table["image"].to_pylist()]
            table = table.append_column("text", pa.array(names, pa.string()))
        return table.drop_columns("image").append_column("image", pa.array(stored, pa.string()))

    def _find(self, cell: str, source: Source) -> Path:
        if (given := self.folder or source.root) is None:
            raise _Unusable("cannot be found: give the folder of images with images=")
        root, named = given.resolve(), _as_path(cell)
        places = [source.path.parent / named] if source.path else []
        for place in [*places, root / named]:
            if _is_file_inside(place, root):
                return place
        # The table was written elsewhere, or its pictures were moved beside it.
        alike = self._index(root).get(named.name, [])
        alike = [path for path in alike if _agree(path.relative_to(root), named)]
        if len(alike) == 1 and _is_file_inside(alike[0], root):
            return alike[0]
        if len(alike) > 1:
            raise _Unusable("could be any of several files")
        raise _Unusable("is no file inside the folder that was given (see --images)")

    def _index(self, root: Path) -> dict[str, list[Path]]:
        if root not in self._by_name:
            index = self._by_name[root] = {}
            for folder, _, names in os.walk(root):
                for name in names:
                    index.setdefault(name, []).append(Path(folder, name))
        return self._by_name[root]

    def _store(self, path: Path) -> str:
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise _Unusable(f"is over the limit of {MAX_IMAGE_BYTES // MEGABYTE} MB")
        content = path.read_bytes()
        name = hashlib.sha256(content).hexdigest()[:32] + _suffix(content)
        self.files[name] = path
        return name


def _as_path(cell: str) -> Path:
    return Path(cell.replace("\\", "/"))


def _agree(found: Path, named: Path) -> bool:
    """P1/a.png is not P2/a.png."""
    return all(a == b for a, b in zip(found.parts[::-1], named.parts[::-1], strict=False))


def _is_file_inside(path: Path, root: Path) -> bool:
    try:
        return path.resolve().is_relative_to(root) and path.is_file()
    except (OSError, ValueError, RuntimeError):  # Too long a name, or a loop of links.
        return False


def _suffix(content: bytes) -> str:
    for signature, suffix in _SIGNATURES.items():
        if content.startswith(signature):
            return suffix
    if content[:4] + content[8:12] == b"RIFFWEBP":
        return ".webp"
    if b"<svg" in content[:1000]:
        return ".svg"
    raise _Unusable("is no PNG, JPEG, GIF, WebP or SVG image")
