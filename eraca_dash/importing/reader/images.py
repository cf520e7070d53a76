"""Find the files that a table names, only inside the folder that the user gave."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing.reader.archives import Archive
from eraca_dash.importing.reader.plan import ColumnPlan
from eraca_dash.importing.reader.raw_files import checked_content
from eraca_dash.importing.reader.sources import TableSource
from eraca_dash.importing.reader.stream import Piece
from eraca_dash.kinds.kind import FileKind
from eraca_dash.limits import MAX_DOCUMENT_BYTES, MEGABYTE
from eraca_dash.study.files import stored_name


@dataclass
class ImageStore:
    """Collects `files` for the study, each named by its content."""

    folder: Path | None = None
    files: dict[str, bytes | Path] = field(default_factory=dict)
    _by_name: dict[tuple[Path, bool], dict[str, list[Path]]] = field(default_factory=dict)
    _held_bytes: int = 0

    def __post_init__(self) -> None:
        if self.folder and not self.folder.is_dir():
            raise EracaError(f"There is no folder {self.folder} to take images from.")

    def resolve(self, piece: Piece, plan: ColumnPlan, kind: FileKind) -> pa.Table:
        """The piece's table, with the files' stored names, and the typed ones as its text."""
        table, column = piece.table, plan.with_role(kind.name)[0].source
        stored, cells = [], table[kind.name].to_pylist()
        for source, row, cell in zip(piece.sources, piece.rows, cells, strict=True):
            archive = None if self.folder and not source.kind else source.archive
            try:
                path = source.path if source.kind else cell and self._find(cell, source, archive)
                stored.append(self._store(path, archive, kind) if path else None)
            except EracaError as why:
                stored.append(None)
                plan.report.ruin(source.label, column, why.message.parts, [row], [cell])
            if self._held_bytes > MAX_DOCUMENT_BYTES:
                raise EracaError(
                    "The pictures in a zip archive are over the limit of "
                    f"{MAX_DOCUMENT_BYTES // MEGABYTE} MB. Unpack it, and import the folder."
                )
        if "text" not in table.column_names:
            names = [cell and _as_path(cell).name for cell in cells]
            table = table.append_column("text", pa.array(names, pa.string()))
        return table.drop_columns(kind.name).append_column(kind.name, pa.array(stored, pa.string()))

    def _find(self, cell: str, source: TableSource, archive: Archive | None) -> Path:
        if (given := self.folder or source.root) is None:
            raise EracaError("cannot be found: give the folder of images with images=")
        root, named = given if archive else given.resolve(), _as_path(cell)
        places = [base / named for base in (source.path and source.path.parent, root) if base]
        for place in places:
            if not archive and _is_file_inside(place, root):
                return place
        alike = self._index(root, archive).get(_composed(named).name, [])
        for place in places:
            if same := [path for path in alike if _composed(path) == _composed(place)]:
                alike = same[:1]
                break
        else:
            # The table was written elsewhere, or its pictures were moved beside it.
            alike = [path for path in alike if _agree(path.relative_to(root), named)]
        if len(alike) == 1 and (archive or _is_file_inside(alike[0], root)):
            return alike[0]
        if len(alike) > 1:
            raise EracaError("could be any of several files")
        raise EracaError("is no file inside the folder that was given (use ", Option("images"), ")")

    def _index(self, root: Path, archive: Archive | None) -> dict[str, list[Path]]:
        if (key := (root, archive is None)) not in self._by_name:
            index = self._by_name[key] = {}
            on_disk = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
            for path in archive.entries if archive else on_disk:
                index.setdefault(_composed(path).name, []).append(path)
        return self._by_name[key]

    def _store(self, path: Path, archive: Archive | None, kind: FileKind) -> str:
        content = checked_content(TableSource("", path, archive=archive), kind)
        name = stored_name(content, kind.suffix(content) or "")
        if archive and name not in self.files:
            self._held_bytes += len(content)
        self.files[name] = content if archive else path
        return name


def _composed(path: Path) -> Path:
    """macOS stores é as two characters, and a keyboard types it as one."""
    return Path(unicodedata.normalize("NFC", os.path.normpath(path)))


def _as_path(cell: str) -> Path:
    return Path(cell.replace("\\", "/"))


def _agree(found: Path, named: Path) -> bool:
    """P1/a.png is not P2/a.png."""
    ends = (_composed(path).parts[::-1] for path in (found, named))
    return all(a == b for a, b in zip(*ends, strict=False))


def _is_file_inside(path: Path, root: Path) -> bool:
    try:
        return path.resolve().is_relative_to(root) and path.is_file()
    except (OSError, ValueError, RuntimeError):  # Too long a name, or a loop of links.
        return False
