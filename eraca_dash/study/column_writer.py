"""Stream tables into a backdrop's files, in flat memory."""

import hashlib
import io
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eraca_dash.ahead import map_ahead
from eraca_dash.arrays import Floats
from eraca_dash.errors import EracaError, Option
from eraca_dash.study.column_stats import ColumnStats, describe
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
Cells: TypeAlias = pa.Array | pa.ChunkedArray

MOST_GROUPS = 1_000
_CHUNK_ROWS = 1 << 17
_BATCHES_BEHIND = 3
_LABEL_SCHEMA = pa.schema([("value", pa.large_string())])


class ColumnWriter:
    """Appends batches to one file a column. A column that a batch lacks is missing in its rows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows = 0
        self._metrics: dict[str, Path] = {}
        self._metric_digests: dict[str, hashlib._Hash] = {}
        self._labels: dict[str, LabelDigest] = {}
        self._groups: Counter[str] = Counter()  # In the order of their codes.
        self._dimensions = 0
        self._group_digest, self._vector_digest = hashlib.sha256(), hashlib.sha256()
        self._label_writers = ExitStack()
        self._extenders: dict[str, Callable[[Cells], None]] = {}

    def write(self, batches: Iterable[Batch]) -> None:
        self.folder.mkdir()
        # Each batch is hashed and written on another core while the next one is made.
        tables = (pa.table(batch) for batch in batches if batch.num_rows)
        appended = map_ahead(self._append, tables, 1, _BATCHES_BEHIND)
        with self._label_writers, closing(appended):
            for _ in appended:
                pass
        if not self.rows:
            raise EracaError("The backdrop has no rows. Give it what the generator made.")
        if not self._metrics:
            raise EracaError("The backdrop has no numeric column. Give it at least one metric.")

    def finish(self, provenance: Provenance) -> None:
        """Summarise the columns, and write the manifest."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            described = dict(
                zip(self._metrics, pool.map(self._describe, self._metrics), strict=True)
            )
        groups, group_digest = dict(self._groups), self._group_digest.hexdigest()
        metrics = {name: digest.hexdigest() for name, digest in self._metric_digests.items()}
        vector_digest = self._vector_digest.hexdigest() if self._dimensions else ""
        manifest = {
            "rows": self.rows,
            "hash": backdrop_hash(metrics, self._labels, groups, group_digest, vector_digest),
            "metrics": {name: asdict(stats) for name, stats in described.items()},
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
            if field.name not in self._extenders:
                extend = self._extenders[field.name] = self._start_column(field)
                for at in range(0, self.rows, _CHUNK_ROWS):  # It is missing in the rows so far.
                    extend(pa.nulls(min(_CHUNK_ROWS, self.rows - at)))
        present = set(table.column_names)
        for name, extend in self._extenders.items():
            extend(table[name] if name in present else pa.nulls(len(table)))
        self.rows += len(table)

    def _start_column(self, field: pa.Field) -> Callable[[Cells], None]:
        """Give the column a file, and return what appends to it."""
        name = field.name
        if name == "group":
            return self._extend_groups
        if pa.types.is_float64(field.type) and name not in ROLES:
            self._metrics[name] = self.folder / metric_file(len(self._metrics))
            self._metric_digests[name] = hashlib.sha256()
            return partial(self._extend_metric, name)
        sink = _Appender(self.folder / label_file(len(self._labels)))
        writer = self._label_writers.enter_context(pa.ipc.new_file(sink, _LABEL_SCHEMA))
        digest = self._labels[name] = LabelDigest()
        return partial(_extend_label, writer, digest)

    def _extend_metric(self, name: str, cells: Cells) -> None:
        values = np.ascontiguousarray(cells.cast(pa.float64()), "<f8")
        self._metric_digests[name].update(values.data)
        _extend(self._metrics[name], values, "<f8")

    def _extend_vectors(self, vectors: Vectors) -> None:
        self._dimensions = vectors.shape[1]
        self._vector_digest.update(vectors.data)
        _extend(self.folder / VECTOR_FILE, vectors, "<f4")

    def _extend_groups(self, column: Cells) -> None:
        names = column.cast(pa.string()).fill_null(UNNAMED_GROUP)
        for found in pc.value_counts(names).to_pylist():
            self._groups[found["values"]] += found["counts"]
        if len(self._groups) > MOST_GROUPS:
            raise EracaError(
                f"The backdrop's group column has more than {MOST_GROUPS:,} different values. "
                "Name the column that holds the generator or setting with ",
                Option("group"),
                ".",
            )
        codes = np.asarray(pc.index_in(names, pa.array(list(self._groups))), "<i4")
        self._group_digest.update(codes.data)
        _extend(self.folder / GROUP_FILE, codes, "<i4")

    def _describe(self, name: str) -> ColumnStats:
        return describe(_read_back(self._metrics[name]), self.rows)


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
        for strings in (
            chunk.fill_null("") if chunk.null_count else chunk for chunk in column.chunks
        ):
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


def _extend_label(writer: pa.ipc.RecordBatchFileWriter, digest: LabelDigest, cells: Cells) -> None:
    table = pa.table([cells.cast(pa.large_string())], schema=_LABEL_SCHEMA).combine_chunks()
    writer.write_table(table)
    digest.update(table.column(0))


def _extend(path: Path, values: Floats | Vectors, dtype: str) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values, dtype).data)


def _read_back(path: Path) -> Iterator[Floats]:
    """Each block takes the place of the one before."""
    block = np.empty(_CHUNK_ROWS, "<f8")
    with path.open("rb") as file:
        while size := file.readinto(block.data):
            yield block[: size // block.itemsize]
