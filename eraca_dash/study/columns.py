"""A stored backdrop: immutable, memory-mapped columns."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from eraca_dash.errors import EracaError
from eraca_dash.study.column_stats import ColumnStats

MANIFEST = "manifest.json"
GROUP_FILE = "groups.i32"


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


class Backdrop:
    """The generator's output. Nothing here depends on what participants made."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
        except (OSError, ValueError) as error:
            raise self._damaged(MANIFEST) from error
        self.rows: int = manifest["rows"]
        self.hash: str = manifest["hash"]
        self.stats = {name: ColumnStats(**stats) for name, stats in manifest["metrics"].items()}
        self.labels: list[str] = manifest["labels"]
        self.groups: dict[str, int] = manifest["groups"]
        self.provenance = Provenance(**manifest["provenance"])
        self._mapped: dict[str, NDArray[Any]] = {}

    def column(self, name: str) -> NDArray[np.float64]:
        return self._map(metric_file(list(self.stats).index(name)), "<f8")

    @property
    def group_codes(self) -> NDArray[np.int32]:
        """Each row's position in `groups`. Empty when there are no groups."""
        return self._map(GROUP_FILE, "<i4") if self.groups else np.empty(0, np.int32)

    def label(self, name: str) -> pa.ChunkedArray:
        """A column of strings: a label, or `text`."""
        file = label_file(self.labels.index(name))
        try:
            return pa.ipc.open_file(pa.memory_map(str(self.folder / file))).read_all().column(0)
        except (OSError, pa.ArrowInvalid) as error:
            raise self._damaged(file) from error

    def take(self, rows: Sequence[int] | NDArray[np.integer]) -> pd.DataFrame:
        """A few whole rows, indexed by their place in the backdrop."""
        rows = np.asarray(rows, dtype=np.int64)
        columns: dict[str, Any] = {name: self.column(name)[rows] for name in self.stats}
        for name in self.labels:
            # One by one: Arrow's `take` would first copy the whole column into one chunk.
            strings = self.label(name)
            columns[name] = pd.array([strings[int(row)].as_py() for row in rows], dtype="str")
        if self.groups:
            columns["group"] = np.array(list(self.groups))[self.group_codes[rows]]
        return pd.DataFrame(columns, index=rows)

    @cached_property
    def pair_ranking(self) -> dict[str, Any]:
        """The metric pairs as ranked at import."""
        try:
            return dict(json.loads((self.folder / "pairs.json").read_text("utf-8")))
        except (OSError, ValueError) as error:
            raise self._damaged("pairs.json") from error

    def _map(self, file: str, dtype: str) -> NDArray[Any]:
        if file not in self._mapped:
            try:
                mapped = np.memmap(self.folder / file, dtype, mode="r", shape=(self.rows,))
            except (OSError, ValueError) as error:
                raise self._damaged(file) from error
            self._mapped[file] = np.asarray(mapped)
        return self._mapped[file]

    def _damaged(self, file: str) -> EracaError:
        return EracaError(
            f"The backdrop file {file} of the study {self.folder.parent.name} is missing or "
            "damaged. Restore a backup, or import the backdrop again with --replace."
        )
