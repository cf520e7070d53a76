"""A stored backdrop: immutable, memory-mapped columns."""

import errno
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.errors import EracaError
from eraca_dash.study.body import body_stats, has_no_far_value
from eraca_dash.study.column_stats import ColumnStats
from eraca_dash.study.vectors import Vectors

MANIFEST = "manifest.json"
GROUP_FILE = "groups.i32"
VECTOR_FILE = "vectors.f32"


def metric_file(position: int) -> str:
    return f"metric-{position}.f64"


def label_file(position: int) -> str:
    return f"label-{position}.arrow"


@dataclass(frozen=True)
class Provenance:
    """How a backdrop was made: `method` is "enumerated", "sampled" or "unknown"."""

    method: str = "unknown"
    population: int | None = None
    seed: int | None = None
    note: str = ""

    def sentence(self, rows: int) -> str:
        if self.method == "enumerated":
            made = f"all {rows:,} artifacts that the generator can make"
        elif self.method == "sampled":
            made = f"a sample of {rows:,} generated artifacts"
            if self.population:
                huge = self.population >= 10**15
                made += f" out of {Decimal(self.population):{'.2e' if huge else ','}}"
            made += f" (seed {self.seed})" if self.seed is not None else ""
        else:
            made = f"{rows:,} generated artifacts; how they were drawn is not recorded"
        return f"The backdrop holds {made}. {self.note}".strip()


class RankedPair(TypedDict):
    x: str
    y: str
    score: float
    rho: float
    evenness: float
    reach: float


class PairRanking(TypedDict):
    """As pairs.json holds it. `repeats` maps a metric to an earlier one that says the same."""

    pairs: list[RankedPair]
    constant: list[str]
    repeats: dict[str, str]
    rows: int
    seed: int


class Backdrop:
    """The generator's output. Nothing here depends on what participants made."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with self._reading(MANIFEST) as path:
            manifest = json.loads(path.read_text("utf-8"))
        self.rows: int = manifest["rows"]
        self.hash: str = manifest["hash"]
        self.stats = {name: ColumnStats(**stats) for name, stats in manifest["metrics"].items()}
        self.labels: list[str] = manifest["labels"]
        self.groups: dict[str, int] = manifest["groups"]
        self.provenance = Provenance(**manifest["provenance"])
        self.dimensions: int = manifest.get("dimensions", 0)  # Of its vectors.
        self._mapped: dict[str, np.ndarray] = {}
        self._bodies: dict[str, ColumnStats] = {}

    def column(self, name: str) -> Floats:
        return self._map(metric_file(list(self.stats).index(name)), "<f8")

    def body(self, name: str) -> ColumnStats:
        """`stats`, but with any lone values far beyond the rest counted as missing."""
        stats = self.stats[name]
        if name not in self._bodies and not has_no_far_value(stats, self.rows):
            self._bodies[name] = body_stats(stats, self.column(name), self.group_codes)
        return self._bodies.get(name, stats)

    @property
    def group_codes(self) -> NDArray[np.int32]:
        """Each row's position in `groups`. Empty when there are no groups."""
        return self._map(GROUP_FILE, "<i4") if self.groups else np.empty(0, np.int32)

    @property
    def vectors(self) -> Vectors | None:
        """A row each, NaN where it has none. None if the backdrop has no vectors."""
        if not self.dimensions:
            return None
        return self._map(VECTOR_FILE, "<f4", self.dimensions).reshape(self.rows, -1)

    def label(self, name: str) -> pa.ChunkedArray:
        """A column of strings: a label, or `text`."""
        with self._reading(label_file(self.labels.index(name))) as path:
            return pa.ipc.open_file(_mapped_bytes(path)).read_all().column(0)

    def take(self, rows: Sequence[int] | NDArray[np.integer]) -> pd.DataFrame:
        """A few whole rows, indexed by their place in the backdrop."""
        rows = np.asarray(rows, dtype=np.int64)
        columns = {name: self.column(name)[rows] for name in self.stats}
        for name in self.labels:
            # One by one: Arrow's `take` would first copy the whole column into one chunk.
            strings = self.label(name)
            columns[name] = pd.array([strings[int(row)].as_py() for row in rows], dtype="str")
        if self.groups:
            columns["group"] = np.array(list(self.groups))[self.group_codes[rows]]
        return pd.DataFrame(columns, index=rows)

    @cached_property
    def pair_ranking(self) -> PairRanking:
        """The metric pairs as ranked at import."""
        with self._reading("pairs.json") as path:
            return json.loads(path.read_text("utf-8"))

    def _map(self, file: str, dtype: str, width: int = 1) -> np.ndarray:
        if file not in self._mapped:
            with self._reading(file) as path:
                self._mapped[file] = np.frombuffer(_mapped_bytes(path), dtype, self.rows * width)
        return self._mapped[file]

    @contextmanager
    def _reading(self, file: str) -> Iterator[Path]:
        """Advise a restore only when the file is at fault, not when the system refuses it."""
        try:
            yield self.folder / file
        except (OSError, ValueError) as error:
            which = f"The backdrop file {file} of the study {self.folder.parent.name}"
            if isinstance(error, OSError) and error.errno not in (None, errno.ENOENT):
                raise EracaError(
                    f"{which} could not be opened: {os.strerror(error.errno or 0)}. "
                    "Check its permissions and the system's limits, then try again."
                ) from error
            raise EracaError(
                f"{which} is missing or damaged. "
                "Restore a backup, or import the backdrop again with --replace."
            ) from error


def _mapped_bytes(path: Path) -> pa.Buffer:
    """Arrow's mapping outlives its file. NumPy's would hold one open for each column."""
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()
