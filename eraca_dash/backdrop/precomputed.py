"""The counts that are stored with a backdrop at import, so that its first views bin nothing."""

import hashlib
import zlib
from collections.abc import Collection, Sequence
from itertools import combinations, permutations
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from eraca_dash.backdrop.counts import Counts, count_afresh
from eraca_dash.backdrop.grid import Grid, default_columns, view_grid
from eraca_dash.study.columns import Backdrop

FILE_NAME = "counts.zip"
MOST_PRECOMPUTED_METRICS = 20
CORNER_METRICS = 7  # unless others are chosen
# Past this, pairs turned round and Corner's further metrics would slow an import.
_MOST_ROWS_FOR_ALL_VIEWS = 250_000
_COUNTS_VERSION = 1  # raise it when the same grid would give other counts


def grid_key(backdrop: Backdrop, grid: Grid) -> str:
    """Names counts by all that they depend on, so that stale ones are never found."""
    return hashlib.sha256(repr((_COUNTS_VERSION, backdrop.hash, grid)).encode()).hexdigest()[:32]


def precompute(backdrop: Backdrop) -> None:
    """Store the pair and corner views of the first metrics. Other pairs are binned on demand."""
    metrics = list(backdrop.stats)[:MOST_PRECOMPUTED_METRICS]
    coarse = default_columns(backdrop, corner=True)
    is_large = backdrop.rows > _MOST_ROWS_FOR_ALL_VIEWS
    pairs = combinations(metrics, 2) if is_large else permutations(metrics, 2)
    grids = [view_grid(backdrop, x, y) for x, y in pairs]
    if is_large:
        metrics = [name for name in metrics if not backdrop.stats[name].constant][:CORNER_METRICS]
    corner = [*combinations(metrics, 2), *zip(metrics, metrics, strict=True)]
    grids += [view_grid(backdrop, x, y, columns=coarse) for x, y in corner]
    with ZipFile(backdrop.folder / FILE_NAME, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for counts in count_afresh(backdrop, list(dict.fromkeys(grids))):
            parts = counts.x_histogram, counts.y_histogram, counts.hexagons.ravel()
            packed = np.concatenate([[counts.left_out], *parts]).astype("<i8")
            archive.writestr(grid_key(backdrop, counts.grid), packed.tobytes())


def counts_for(
    backdrop: Backdrop,
    grids: Sequence[Grid],
    groups: Collection[str] = (),
    tasks: Collection[str] = (),
) -> list[Counts]:
    """The counts on these grids: stored ones where they are whole, the rest binned in one pass."""
    found = {} if groups or tasks else _stored(backdrop, grids)
    if lacking := [grid for grid in dict.fromkeys(grids) if grid not in found]:
        found.update(zip(lacking, count_afresh(backdrop, lacking, groups, tasks), strict=True))
    return [found[grid] for grid in grids]


def _stored(backdrop: Backdrop, grids: Sequence[Grid]) -> dict[Grid, Counts]:
    try:
        with ZipFile(backdrop.folder / FILE_NAME) as archive:
            names = set(archive.namelist())
            keys = {grid: grid_key(backdrop, grid) for grid in grids}
            return {
                grid: _unpack(grid, archive.read(key), backdrop.rows)
                for grid, key in keys.items()
                if key in names
            }
    except (OSError, BadZipFile, zlib.error, ValueError, EOFError, RuntimeError):
        return {}  # the archive's checksums found damage: bin again


def _unpack(grid: Grid, packed: bytes, rows: int) -> Counts:
    cuts = np.cumsum([1, grid.x.cells, 2 * grid.y.cells])
    left_out, across, up, hexagons = np.split(np.frombuffer(packed, "<i8"), cuts)
    outside = int(rows - left_out[0] - across.sum())
    return Counts(grid, hexagons.reshape(grid.shape), across, up, int(left_out[0]), outside)
