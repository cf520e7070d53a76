"""What a study keeps of each file that it reads, so as to know the file again."""

import hashlib
import re
from collections.abc import Mapping, Sequence

import pyarrow as pa

from eraca_dash.importing.reader.naming import Naming
from eraca_dash.importing.reader.options import fold
from eraca_dash.importing.reader.patterns import NamePattern
from eraca_dash.importing.reader.sources import TableSource
from eraca_dash.importing.reader.stream import Piece
from eraca_dash.kinds.registry import FILE_KINDS
from eraca_dash.study.own_makers import maker_name, told_apart
from eraca_dash.study.sources import Origin


def origins_of(
    pieces: Sequence[Piece],
    namings: Mapping[str, Naming],
    pattern: NamePattern | None,
    sheet: str | None,
) -> dict[TableSource, Origin]:
    digests = {source: hashlib.sha256() for p in pieces for source in p.chunk.files or [p.source]}
    for piece in pieces:
        if piece.chunk.files:
            for source, content in zip(piece.sources, _contents(piece), strict=True):
                digests[source].update(f"{content}\0".encode())
            continue
        # A header's case and spacing follow the study's, so they cannot count.
        headers = [re.sub("[ _]", "", fold(name)) for name in piece.chunk.columns]
        cells = pa.record_batch(list(piece.chunk.columns.values()), headers)
        digests[piece.source].update(repr(headers).encode())
        digests[piece.source].update(cells.serialize())
        for vector in piece.chunk.vectors or ():
            digests[piece.source].update(vector.as_py() or b"")

    def path_names(source: TableSource) -> dict[str, Sequence[str]]:
        fields = pattern.fields(source) if pattern else {}
        return {name: ("pattern", value) for name, value in fields.items()} | {
            role: (str(naming.levels_of(source)), naming.name(source))
            for role, naming in namings.items()
            if source.path
        }

    return {
        source: Origin(
            f"{source.name} (sheet {sheet})" if source.name and sheet else source.name,
            digest.hexdigest(),
            path_names(source),
            label=source.label,
        )
        for source, digest in digests.items()
    }


def own_makers(pieces: Sequence[Piece], origins: Mapping[TableSource, Origin]) -> list[str]:
    """A name for each row, which does not depend on what else is imported."""
    names = []
    for piece in pieces:
        for source, content in zip(piece.sources, _contents(piece), strict=True):
            if source.is_one_artifact and source.path:
                _, folder = origins[source].path_names.get("condition", ("", ""))
                is_in_name = folder in source.path.stem
                names.append(source.path.stem if is_in_name else f"{folder}/{source.path.stem}")
            else:
                names.append(maker_name(source.name, content))
    return told_apart(names)


def _contents(piece: Piece) -> list[str]:
    """Each row's artifact: its stored file, its text or, if it has neither, all its cells."""
    for name in (*FILE_KINDS, "text"):
        if name in piece.table.column_names:
            return [cell or "" for cell in piece.table[name].to_pylist()]
    columns = (cells.cast(pa.string()).to_pylist() for cells in piece.chunk.columns.values())
    return [repr(row) for row in zip(*columns, strict=True)]
