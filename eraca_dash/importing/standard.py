"""A kind's standard metrics, as one study has them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eraca_dash.importing.computed import Values, apart_from
from eraca_dash.importing.generation.given import Workers
from eraca_dash.kinds.kind import ColumnKind, FileKind, Kind
from eraca_dash.kinds.legend import roles_of
from eraca_dash.kinds.measurer import Legend, Measurer, Measuring
from eraca_dash.phrases import counted, listed
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.files import Files
from eraca_dash.study.metrics import Metric

Note = Callable[[str], object]

COUNTED_TILES = 4
SURVEYED_ROWS = 2_000
_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Cells:
    """The artifacts of one table, as texts or as the names of files. It can be read again."""

    rows: int = 0
    chunks: Callable[[], Iterable[pa.ChunkedArray]] = tuple

    @staticmethod
    def of(column: pd.Series | pa.ChunkedArray) -> "Cells":
        if isinstance(column, pd.Series):
            return Cells.of(pa.table({"": column.astype("str")}).column(0))
        return Cells(len(column), lambda: [column])

    def __iter__(self) -> Iterator[str]:
        for chunk in self.chunks():
            for start in range(0, len(chunk), _ROWS_AT_ONCE):
                yield from (cell or "" for cell in chunk[start : start + _ROWS_AT_ONCE].to_pylist())

    def sample(self) -> Iterator[str]:
        """Evenly spaced, so that every group has a say."""
        step, start = max(1, -(-self.rows // SURVEYED_ROWS)), 0
        for chunk in self.chunks():
            for row in range(-start % step, len(chunk), step):
                yield chunk[row].as_py() or ""
            start += len(chunk)


def content_column(kind: Kind) -> str:
    return kind.column if isinstance(kind, ColumnKind) else "text"


class Standard:
    def __init__(
        self, kind: Kind, measuring: Measuring, note: Note, taken: Collection[str] = ()
    ) -> None:
        """A metric keeps the name that the study has for it. A new one avoids those `taken`."""
        self.kind, self._note = kind, note
        self._measurer: Measurer[Any] = kind.measurer(measuring)
        known, self.metrics = measuring.get("columns", {}), list[Metric]()
        for metric in self._measurer.metrics:
            named = apart_from(taken, metric)
            self.metrics.append(replace(named, name=known.get(metric.name, named.name)))
        self.names = [metric.name for metric in self.metrics]
        columns = dict(zip((each.name for each in self._measurer.metrics), self.names, strict=True))
        self.measuring = measuring | Measuring(columns=columns)
        self.pooled = [columns[name] for name in self._measurer.counting if measuring["pooled"]]

    @staticmethod
    def chosen(
        kind: Kind,
        former: Measuring,
        legend: Legend | None,
        backdrop: Cells,
        artifacts: Cells,
        taken: Collection[str],
        note: Note,
    ) -> "Standard":
        """Decide what to count. Only as a last resort does that depend on the artifacts."""
        measuring = former.copy()
        if not kind.has_legend:
            return Standard(kind, measuring, note, taken)
        if legend := legend or former.get("legend"):
            measuring["legend"] = legend
        generated, made = kind.tiles_in(backdrop.sample()), kind.tiles_in(artifacts.sample())
        if generated or "counted" not in former:
            tiles = commonest(generated) or list(legend or ()) or commonest(made)
            measuring |= Measuring(counted=tiles[:COUNTED_TILES], pooled=not (generated or legend))
        if legend and (misfit := _misfit(legend, commonest(generated + made))):
            note(misfit)
        return Standard(kind, measuring, note, taken)

    def blocks(
        self, cells: Cells, files: Files, workers: Workers, progress: Progress = quiet
    ) -> Iterator[Values]:
        """The rows' values, in order and in blocks of any size."""
        # The Data tab imports this module at start-up, which must not load joblib.
        from eraca_dash.importing.generation.blocks import measure_blocks

        has_files = isinstance(self.kind, FileKind)
        contents = (_read(files, name) for name in cells) if has_files else cells
        noun, done, failed = self.kind.raw_noun or "artifact", 0, 0
        for block in measure_blocks(self._measurer, contents, workers):
            done, failed = done + len(block), failed + int(np.isnan(block).all(axis=1).sum())
            progress(done / cells.rows, f"Measuring {noun}s: {done:,} of {cells.rows:,}")
            if failed and done == cells.rows:
                self._note(
                    f"{counted(failed, noun)} of {done:,} could not be measured, being "
                    f"{self.kind.unmeasurable}. Those rows have no standard metrics."
                )
            yield block

    def values(
        self, cells: Cells, files: Files, workers: Workers, progress: Progress = quiet
    ) -> Values:
        none = np.empty((0, len(self.names)))
        return np.concatenate([none, *self.blocks(cells, files, workers, progress)])


def commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda tile: (-counts[tile], tile))


def _misfit(legend: Legend, found: Sequence[str]) -> str:
    if not any(roles_of(legend.get(tile, ())) for tile in found):
        return "None of the tiles that the legend marks was found in the levels."
    unnamed = [f"“{tile}”" for tile in found if tile not in legend]
    notice = f"The legend does not name {listed(unnamed, 30)}, so they count as open space."
    return notice if unnamed else ""


def _read(files: Files, name: str) -> bytes:
    content = files.get(name, b"")
    return content.read_bytes() if isinstance(content, Path) else content
