"""An artifact that is a tile map: a grid of coloured squares, each with its symbol."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from markupsafe import Markup

from eraca_dash.kinds.kind import ColumnKind, Row, text_of
from eraca_dash.kinds.level_files import holds_levels, levels_in

if TYPE_CHECKING:
    from eraca_dash.study.study import Study

EMPTY = {" ", ".", "-", "_", "0", "False"}
SOLID = {"#", "X", "1", "█", "True"}
TILE_PIXELS = 20
# A side-scroller is cut into strips, like lines of text, or its tiles would be specks.
STRIP_COLUMNS = 32
MOST_LETTERED_COLUMNS = 64
MOST_TILES = 100_000

Grid = list[list[str]]


class Tiles(ColumnKind):
    name = "tiles"
    title = "Tile map"
    help = "The artifact as a tile map."
    headers = ("tiles|tile ?map", "(.* )?(level|map|grid|layout|room|maze|board|text)( .*)?")
    raw_noun = "level"
    raw_suffixes = (".txt", ".lvl", ".level", ".map", ".sok", ".xsb")

    def recognises_file(self, text: str) -> bool:
        return holds_levels(_in_lines(text))

    def split(self, text: str) -> list[tuple[str, str]]:
        return levels_in(_in_lines(text))

    def recognises(self, cell: str) -> bool:
        grid = tile_rows(cell)
        return len(grid) > 1 and len(grid[0]) > 1 and len(set(map(len, grid))) == 1

    def render(self, study: "Study", row: Row) -> Markup:
        return _drawing(tile_rows(text_of(row)))


KIND = Tiles()


def _in_lines(text: str) -> str:
    """A level that was written on one line, with a line for each row. A date is too short."""
    is_one_line = "\n" not in text.strip() and len(text) > 20
    return re.sub(r"\\n" if "\\n" in text else r"[|/;]", "\n", text) if is_one_line else text


def tile_rows(text: str) -> Grid:
    """The tiles of a JSON grid, or of lines of characters or of separated numbers."""
    if text.lstrip().startswith(("[[", '["', "[ ", "[\n")):
        try:
            grid = json.loads(text)
        except (ValueError, RecursionError):
            grid = None
        if isinstance(grid, list) and all(isinstance(row, list | str) for row in grid):
            return [[str(tile) for tile in row] for row in grid]
    lines = text.strip("\r\n").splitlines()
    if len(lines) == 1:
        lines = re.split(r"\\n" if "\\n" in text else r"[|/;]", lines[0])
    if all(re.fullmatch(r"\s*-?\d+([, ]\s*-?\d+)+,?\s*", line) for line in lines):
        return [re.findall(r"-?\d+", line) for line in lines]
    return [list(line) for line in lines if line]


def _drawing(grid: Grid) -> Markup:
    counts = Counter(tile for line in grid for tile in line)
    if not counts:
        return Markup()
    columns = max(map(len, grid))
    size = f"Tile map, {columns} wide and {len(grid)} high"
    if counts.total() > MOST_TILES:
        return Markup('<p class="kind-text">{}: too large to draw.</p>').format(size)
    is_long = columns > max(STRIP_COLUMNS, 3 * len(grid))
    width = STRIP_COLUMNS if is_long else columns
    starts = range(0, columns, width)
    height = len(starts) * (len(grid) + 1) - 1
    shapes = (
        shape
        for number, start in enumerate(starts)
        for shape in _strip(
            [line[start : start + width] for line in grid], number * (len(grid) + 1)
        )
    )
    tally = ", ".join(f"{count} of “{tile}”" for tile, count in counts.most_common(12))
    return Markup(
        '<svg class="kind-tiles" role="img" aria-label="{}: {}" viewBox="0 0 {} {}" width="{}">'
        "{}</svg>"
    ).format(size, tally, width, height, width * TILE_PIXELS, Markup().join(shapes))


def _strip(grid: Grid, top: int) -> Iterator[Markup]:
    width = max(map(len, grid))
    yield Markup('<rect y="{}" width="{}" height="{}"/>').format(top, width, len(grid))
    outlines: dict[str, list[str]] = {}
    letters = []
    for y, line in enumerate(grid, top):
        x = 0
        for tile, run in groupby(line):
            length = len(list(run))
            if tile not in EMPTY:
                outlines.setdefault(tile, []).append(f"M{x} {y}h{length}v1h-{length}z")
            if tile not in EMPTY | SOLID and width <= MOST_LETTERED_COLUMNS:
                letters += [(at, y, tile) for at in range(x, x + length)]
            x += length
    for tile, outline in outlines.items():
        yield Markup('<path fill="{}" d="{}"/>').format(_colour(tile), "".join(outline))
    for x, y, tile in letters:
        yield Markup('<text x="{}.5" y="{}.75">{}</text>').format(x, y, tile[:2])


def _colour(tile: str) -> str:
    """From the symbol alone, so that it is the same in every map."""
    from eraca_dash.plotting.theme import LIGHT

    if tile in SOLID:
        return LIGHT.dense
    return LIGHT.colour(ord(tile) if len(tile) == 1 else zlib.crc32(tile.encode()))
