"""Stream tables into a backdrop's files, in flat memory."""

import hashlib
import io
import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.errors import EracaError, Option
from eraca_dash.study.column_stats import ColumnStats, Floats, describe
from eraca_dash.study.columns import (
    GROUP_FILE,
    MANIFEST,
    VECTOR_FILE,
    Provenance,
    label_file,
    metric_file,
)
from eraca_dash.study.roles import ROLES, UNNAMED_GROUP
from eraca_dash.study.vectors import VECTOR, Vectors, from_column

if TYPE_CHECKING:
    from typing_extensions import Buffer

Batch: TypeAlias = pa.Table | pa.RecordBatch

MOST_GROUPS = 1_000
_CHUNK_ROWS = 1 << 17
_LABEL_SCHEMA = pa.schema([("value", pa.large_string())])


class ColumnWriter:
    """Appends batches to one file a column. A column that a batch lacks is missing in its rows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows = 0
        self._metrics: dict[str, Path] = {}
        self._labels: dict[str, _LabelFile] = {}
        self._groups: dict[str, int] = {}
        self._dimensions = 0
        self._vector_digest = hashlib.sha256()
        self._label_writers = ExitStack()

    def write(self, batches: Iterable[Batch]) -> None:
        self.folder.mkdir()
        # Each batch is written on another core while the next one is made.
        with self._label_writers, ThreadPoolExecutor(1) as beside:
            written = beside.submit(lambda: None)
            for batch in batches:
                if batch.num_rows:
                    written.result()
                    written = beside.submit(self._append, pa.table(batch))
            written.result()
        if not self.rows:
            raise EracaError("The backdrop has no rows. Give it what the generator made.")
        if not self._metrics:
            raise EracaError("The backdrop has no numeric column. Give it at least one metric.")

    def finish(self, provenance: Provenance) -> None:
        """Summarise and hash the columns, and write the manifest."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            described = dict(
                zip(self._metrics, pool.map(self._describe, self._metrics), strict=True)
            )
        groups, group_digest = self._count_groups()
        metrics = {name: digest for name, (_, digest) in described.items()}
        labels = {name: label.digest for name, label in self._labels.items()}
        vector_digest = self._vector_digest.hexdigest() if self._dimensions else ""
        manifest = {
            "rows": self.rows,
            "hash": backdrop_hash(metrics, labels, groups, group_digest, vector_digest),
            "metrics": {name: asdict(stats) for name, (stats, _) in described.items()},
            "labels": list(self._labels),
            "groups": groups,
            "dimensions": self._dimensions,
            "provenance": asdict(provenance),
        }
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=1), "utf-8")

    def _append(self, table: pa.Table) -> None:
        if VECTOR in table.column_names:  # If one batch has it, all have.
            self._extend_vectors(from_column(table[VECTOR]))
            table = table.drop_columns(VECTOR)
        for field in table.schema:
            self._start_column(field)
        present = set(table.column_names)
        for name, path in self._metrics.items():
            column = table[name] if name in present else pa.nulls(len(table))
            _extend(path, column.cast(pa.float64()).to_numpy(zero_copy_only=False), "<f8")
        for name, label in self._labels.items():
            label.extend(table[name] if name in present else pa.nulls(len(table)))
        if "group" in present or self._groups:
            self._extend_groups(table["group"] if "group" in present else pa.nulls(len(table)))
        self.rows += len(table)

    def _start_column(self, field: pa.Field) -> None:
        """Open a column's file when it first appears, with the rows before it missing."""
        name = field.name
        if name in self._metrics or name in self._labels or (name == "group" and self._groups):
            return
        earlier = [
            pa.nulls(min(_CHUNK_ROWS, self.rows - at)) for at in range(0, self.rows, _CHUNK_ROWS)
        ]
        if name == "group":
            for nulls in earlier:
                self._extend_groups(nulls)
        elif pa.types.is_float64(field.type) and name not in ROLES:
            self._metrics[name] = self.folder / metric_file(len(self._metrics))
            for nulls in earlier:
                _extend(self._metrics[name], np.full(len(nulls), np.nan), "<f8")
        else:
            sink = _Appender(self.folder / label_file(len(self._labels)))
            writer = self._label_writers.enter_context(pa.ipc.new_file(sink, _LABEL_SCHEMA))
            self._labels[name] = _LabelFile(writer)
            for nulls in earlier:
                self._labels[name].extend(nulls)

    def _extend_vectors(self, vectors: Vectors) -> None:
        self._dimensions = vectors.shape[1]
        self._vector_digest.update(vectors.data)
        _extend(self.folder / VECTOR_FILE, vectors, "<f4")

    def _extend_groups(self, column: pa.Array | pa.ChunkedArray) -> None:
        names = column.cast(pa.string()).fill_null(UNNAMED_GROUP)
        for name in pc.unique(names).to_pylist():
            self._groups.setdefault(name, len(self._groups))
        if len(self._groups) > MOST_GROUPS:
            raise EracaError(
                f"The backdrop's group column has more than {MOST_GROUPS:,} different values. "
                "Name the column that holds the generator or setting with ",
                Option("group"),
                ".",
            )
        codes = pc.index_in(names, pa.array(list(self._groups)))
        _extend(self.folder / GROUP_FILE, codes.to_numpy(), "<i4")

    def _describe(self, name: str) -> tuple[ColumnStats, str]:
        digest = hashlib.sha256()
        stats = describe(_read_back(self._metrics[name], "<f8", digest), self.rows)
        return stats, digest.hexdigest()

    def _count_groups(self) -> tuple[dict[str, int], str]:
        digest = hashlib.sha256()
        sizes = np.zeros(len(self._groups), np.int64)
        if self._groups:
            for codes in _read_back(self.folder / GROUP_FILE, "<i4", digest):
                sizes += np.bincount(codes, minlength=len(sizes))
        return dict(zip(self._groups, sizes.tolist(), strict=True)), digest.hexdigest()


class _Appender(io.RawIOBase):
    """A file that is open only during a write, since macOS allows a process just 256."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def writable(self) -> bool:
        return True

    def write(self, content: "Buffer") -> int:
        with self._path.open("ab") as file:
            return file.write(content)


class LabelDigest:
    """A hash of strings, to which it makes no difference where their batches were cut."""

    def __init__(self) -> None:
        self._lengths, self._letters = hashlib.sha256(), hashlib.sha256()

    def update(self, column: pa.ChunkedArray) -> "LabelDigest":
        for strings in (chunk.fill_null("") for chunk in column.chunks):
            _, offsets, letters = strings.buffers()
            ends = np.frombuffer(offsets, np.int64, len(strings) + 1, strings.offset * 8)
            self._lengths.update(np.diff(ends).data)
            self._letters.update(memoryview(letters or b"")[ends[0] : ends[-1]])
        return self

    def __str__(self) -> str:
        return self._lengths.hexdigest() + self._letters.hexdigest()


def backdrop_hash(
    metrics: dict[str, str],
    labels: dict[str, LabelDigest],
    groups: dict[str, int],
    codes: str,
    vectors: str = "",
) -> str:
    """From the SHA-256 of each metric's file, that of the groups' `codes`, and the `vectors`'."""
    content = [[*metrics.items()], [(name, str(each)) for name, each in labels.items()]]
    whole = [*content, [groups, codes], *filter(None, [vectors])]
    return hashlib.sha256(json.dumps(whole).encode()).hexdigest()


class _LabelFile:
    def __init__(self, writer: pa.ipc.RecordBatchFileWriter) -> None:
        self._writer, self.digest = writer, LabelDigest()

    def extend(self, column: pa.Array | pa.ChunkedArray) -> None:
        table = pa.table([column.cast(pa.large_string())], schema=_LABEL_SCHEMA).combine_chunks()
        self._writer.write_table(table)
        self.digest.update(table.column(0))


def _extend(path: Path, values: Floats | Vectors, dtype: str) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values, dtype).data)


def _read_back(path: Path, dtype: str, digest: "hashlib._Hash") -> Iterator[np.ndarray]:
    """Each block takes the place of the one before."""
    block = np.empty(_CHUNK_ROWS, dtype)
    with path.open("rb") as file:
        while size := file.readinto(block.data):
            values = block[: size // block.itemsize]
            digest.update(values.data)
            yield values
