"""The standard metrics of a level. Levels of one size are measured together, as one array."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Indices, Mask
from eraca_dash.kinds.legend import TILE_ROLES, tiles_that_are
from eraca_dash.kinds.measurer import Legend, Measurer, compressibility, compressibility_of
from eraca_dash.kinds.tile_grids import tile_rows
from eraca_dash.limits import MAX_LEVEL_TILES
from eraca_dash.phrases import listed
from eraca_dash.study.metrics import Metric

Numbers = NDArray[np.float64]

# The codes of nine such tiles fit in one 64-bit number.
_ASCII = [chr(code) for code in range(128)]
_COUNTED_AT_ONCE = 200


@dataclass(frozen=True)
class _Stack:
    """Levels of one size. `codes` is level × row × column, and indexes `symbols`."""

    places: list[int]
    codes: NDArray[np.uint8] | Indices
    symbols: list[str]
    spellings: list[bytes]

    def counts(self) -> Indices:
        """Level × symbol."""
        size = len(self.symbols)
        return np.array([np.bincount(level.ravel(), minlength=size) for level in self.codes])

    def among(self, tiles: Sequence[str]) -> Mask:
        wanted = set(tiles)
        return np.array([symbol in wanted for symbol in self.symbols])


class TileMeasurer(Measurer[str]):
    def __init__(self, counted: Sequence[str], legend: Legend) -> None:
        self.counted = counted
        self.tiles = {role: tiles_that_are(role, legend) for role in TILE_ROLES} if legend else {}
        shares = [_share_of(tile) for tile in counted]
        self.counting = [metric.name for metric in shares]
        self.metrics = [*(_legend_metrics(self.tiles) if legend else ()), *_GENERAL, *shares]

    def values(self, contents: Sequence[str]) -> Numbers:
        values = np.full((len(contents), len(self.metrics)), np.nan)
        for stack in _stacks(contents):
            counts = stack.counts()
            shares = counts / stack.codes[0].size
            with np.errstate(invalid="ignore", divide="ignore"):
                columns = [
                    *(self._by_legend(stack, counts) if self.tiles else ()),
                    *_general(stack, shares),
                    *(shares[:, stack.among([tile])].sum(axis=1) for tile in self.counted),
                ]
            values[stack.places] = np.column_stack(columns)
        return values

    def _by_legend(self, stack: _Stack, counts: Indices) -> list[Numbers]:
        _, height, width = stack.codes.shape
        is_solid, is_enemy, is_reward, is_hazard = map(stack.among, self.tiles.values())
        solid = is_solid.take(stack.codes)
        floor = np.pad(solid[:, -1], ((0, 0), (1, 0)), constant_values=True)
        gaps = (floor[:, :-1] & ~floor[:, 1:]).sum(axis=1)
        enemies, rewards, dangers = (
            counts[:, chosen].sum(axis=1) for chosen in (is_enemy, is_reward, is_enemy | is_hazard)
        )
        return [
            counts[:, is_solid].sum(axis=1) / (height * width),
            *_linearity_and_roughness(solid),
            gaps / width,
            enemies / width,
            rewards / width,
            (rewards - dangers - gaps) / width,
            _regions(~solid),
        ]


def count_tiles(contents: Iterable[str]) -> Counter[str]:
    found, rest = Counter[str](), iter(contents)
    while some := list(islice(rest, _COUNTED_AT_ONCE)):
        for stack in _stacks(some):
            counts = stack.counts().sum(axis=0).tolist()
            found.update(dict(zip(stack.symbols, counts, strict=True)))
    return +found


def _stacks(contents: Sequence[str]) -> Iterator[_Stack]:
    plain: dict[tuple[int, int], dict[int, bytes]] = defaultdict(dict)
    for place, content in enumerate(contents):
        grid = tile_rows(content)
        height, width = len(grid), max(map(len, grid), default=0)
        if not 0 < height * width <= MAX_LEVEL_TILES:
            continue
        # Editors drop the spaces that end a row.
        padded = "".join("".join(row) + " " * (width - len(row)) for row in grid)
        spelling = padded.encode(errors="replace")
        if len(spelling) == height * width and (isinstance(grid[0], str) or all(map(all, grid))):
            plain[height, width][place] = spelling
        else:
            tiles = [[*row, *" " * (width - len(row))] for row in grid]
            symbols = sorted({tile for row in tiles for tile in row})
            code_of = {symbol: code for code, symbol in enumerate(symbols)}
            codes = np.array([[[code_of[tile] for tile in row] for row in tiles]], np.intp)
            yield _Stack([place], codes, symbols, [spelling or b" "])
    for shape, levels in plain.items():
        stacked = np.frombuffer(b"".join(levels.values()), np.uint8).reshape(-1, *shape)
        yield _Stack(list(levels), stacked, _ASCII, list(levels.values()))


def _general(stack: _Stack, shares: Numbers) -> list[Numbers]:
    codes = stack.codes
    levels, height, width = codes.shape
    # Sorted and summed in turn, so that the last digit does not depend on the tiles' codes.
    terms = np.sort(shares * np.log2(1 / np.where(shares > 0, shares, 1)), axis=1)
    return [
        np.full(levels, float(width)),
        np.full(levels, float(height)),
        terms.cumsum(axis=1)[:, -1],
        _pattern_variety(stack, 2),
        _pattern_variety(stack, 3),
        _count_each(codes == codes[:, :, ::-1]) / (height * width),
        _count_each(codes == codes[:, ::-1]) / (height * width),
        np.array([compressibility(spelling) for spelling in stack.spellings]),
    ]


def _count_each(marks: Mask) -> Numbers:
    # Several times quicker than counting along an axis.
    return np.array([np.count_nonzero(level) for level in marks], float)


def _pattern_variety(stack: _Stack, side: int) -> Numbers:
    """Each window becomes one number, so that sorting brings equal windows together."""
    levels, height, width = stack.codes.shape
    if side > min(height, width):
        return np.full(levels, np.nan)
    keys: np.ndarray = stack.codes
    base = len(stack.symbols)
    for axis in (2, 1):
        if base**side > 2**63:
            distinct, ranks = np.unique(keys, return_inverse=True)
            keys, base = ranks.reshape(keys.shape), len(distinct)
        runs = np.lib.stride_tricks.sliding_window_view(keys, side, axis)
        joined: np.ndarray = runs[..., 0].astype(np.int32 if base**side <= 2**31 else np.int64)
        for step in range(1, side):
            joined *= base
            joined += runs[..., step]
        keys, base = joined, base**side
    keys = keys.reshape(levels, -1)
    keys.sort(axis=1)
    return (1 + _count_each(keys[:, 1:] != keys[:, :-1])) / keys.shape[1]


def _linearity_and_roughness(solid: Mask) -> tuple[Numbers, Numbers]:
    _, height, width = solid.shape
    # A ceiling is no surface: there must be room above it.
    standing = solid[:, 1:] & ~solid[:, :-1]
    heights = np.arange(height - 1, 0, -1, dtype=np.int32)[:, None]
    y = (standing * heights).max(axis=1, initial=0).astype(np.int64)
    has, x = y > 0, np.arange(width) * (y > 0)
    count = has.sum(axis=1)

    def spread(a: NDArray[np.int64], b: NDArray[np.int64]) -> Numbers:
        products = (a * b).sum(axis=1).astype(float)
        return count * products - a.sum(axis=1) * b.sum(axis=1, dtype=float)

    fit = np.where(spread(y, y) == 0, 1, spread(x, y) ** 2 / (spread(x, x) * spread(y, y)))
    before = np.take_along_axis(y, np.maximum.accumulate(x, axis=1), axis=1)[:, :-1]
    climbs = (np.abs(y[:, 1:] - before) * (has[:, 1:] & (before > 0))).sum(axis=1)
    return np.where(count > 1, fit, np.nan), np.where(count > 1, climbs / (count - 1), np.nan)


def _regions(is_open: Mask) -> Numbers:
    from scipy import ndimage

    beside = ndimage.generate_binary_structure(2, 1)
    return np.array([ndimage.label(level, beside)[1] for level in is_open], float)


def _share_of(tile: str) -> Metric:
    def spelled(letter: str) -> str:
        if letter.isascii() and letter.isalnum():
            return f"small_{letter}" if letter.islower() else letter
        return "_".join(unicodedata.name(letter, str(ord(letter))).lower().split())

    is_word = len(tile) > 1 and tile.isalnum()
    name = tile if is_word else "_".join(map(spelled, tile)).replace("-", "_")
    what = "spaces" if tile == " " else f"“{tile}”"
    return Metric(f"share_of_{name}", f"Share of {what}", f"The number of {what} ÷ all tiles.")


def _variety(side: int) -> Metric:
    size = f"{side}×{side}"
    return Metric(
        f"variety_{side}x{side}",
        f"Variety of {size} patterns",
        f"The number of different {size} patterns of tiles ÷ the number of {size} windows.",
    )


def _symmetry(name: str, title: str, mirror: str) -> Metric:
    return Metric(
        name, title, f"The share of tiles that stay the same when the level is mirrored {mirror}."
    )


_GENERAL = (
    Metric("width", "Width", "The number of columns of tiles."),
    Metric("height", "Height", "The number of rows of tiles."),
    Metric(
        "tile_entropy", "Tile entropy", "Shannon's entropy of the shares of the tiles, in bits."
    ),
    _variety(2),
    _variety(3),
    _symmetry("left_right_symmetry", "Left–right symmetry", "left to right"),
    _symmetry("top_bottom_symmetry", "Top–bottom symmetry", "top to bottom"),
    compressibility_of("the tiles' symbols, row after row,"),
)


def _legend_metrics(tiles: dict[str, list[str]]) -> list[Metric]:
    solid, enemies, rewards, hazards = (
        listed([f"“{tile}”" for tile in sorted(some)], 40) if some else "none"
        for some in tiles.values()
    )
    surface = "A column's surface is its highest solid tile that has an open one directly above."
    return [
        Metric("density", "Density", f"Solid tiles ÷ all tiles. Solid: {solid}."),
        Metric(
            "linearity",
            "Linearity",
            "R² of the least-squares line through the heights of the surface, and 1 if it is "
            f"flat. {surface}",
        ),
        Metric(
            "roughness",
            "Roughness",
            "The mean difference in height, in tiles, from one column's surface to the next. "
            + surface,
        ),
        Metric(
            "gaps",
            "Gaps per column",
            "Gaps ÷ columns. A gap is a run of tiles in the bottom row that are not solid.",
        ),
        Metric("enemies", "Enemies per column", f"Enemy tiles ÷ columns. Enemies: {enemies}."),
        Metric("rewards", "Rewards per column", f"Reward tiles ÷ columns. Rewards: {rewards}."),
        Metric(
            "leniency",
            "Leniency",
            f"(Rewards − gaps − enemy or hazard tiles) ÷ columns. Hazards: {hazards}.",
        ),
        Metric(
            "open_regions",
            "Open regions",
            "The number of separate regions of tiles that are not solid, joined by their sides.",
        ),
    ]
