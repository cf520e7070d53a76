"""A level as one drawing, whole and to scale, with a key."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from eraca_dash.kinds.kind import Likeness, data_address
from eraca_dash.kinds.legend import roles_of
from eraca_dash.kinds.measurer import Legend
from eraca_dash.kinds.tile_grids import Grid
from eraca_dash.limits import MAX_LEVEL_TILES

# What these usually are, where no legend says.
EMPTY = {" ", ".", "-", "_", "0", "False"}
SOLID = {"#", "X", "1", "█", "True"}
# A tile of several roles takes the first colour, since danger matters most to a reader.
ROLE_COLOURS = {"enemy": "#d03b2f", "hazard": "#8e44ad", "reward": "#e6a700", "solid": "#46505e"}
OTHER_COLOUR = "#9fbfd9"
GROUND_COLOUR = "#eceff3"
WIDEST_PIXELS = 640
TILE_PIXELS = range(10, 25)
MOST_LETTERS = 1_000
MOST_IN_KEY = 24
# Beyond this a side panel shows specks, so the reader is offered a closer look.
MOST_LEGIBLE_COLUMNS = 48


class _Look(NamedTuple):
    colour: str
    role: str = ""


def drawing(grid: Grid, legend: Legend) -> Markup:
    counts = Counter(tile for line in grid for tile in line)
    if not counts:
        return Markup()
    columns = max(map(len, grid))
    size = f"Tile map, {columns} wide and {len(grid)} high"
    if counts.total() > MAX_LEVEL_TILES:
        return Markup('<p class="kind-text">{}: too large to draw.</p>').format(size)
    looks = _looks(counts, legend)
    pixels = min(max(WIDEST_PIXELS // columns, TILE_PIXELS[0]), TILE_PIXELS[-1])
    is_wide = columns > MOST_LEGIBLE_COLUMNS
    return Markup(
        '<figure class="kind-level">{closer}<div class="kind-level-map"{focus}>'
        '<svg class="kind-tiles" role="img" aria-label="{size}: {tally}" viewBox="0 0 {x} {y}" '
        'width="{width}"><rect width="{x}" height="{y}"/>{shapes}</svg></div>'
        "<figcaption>{key}</figcaption></figure>"
    ).format(
        closer=Markup("<details><summary>Look closer</summary></details>") if is_wide else "",
        focus=Markup(' tabindex="0"') if is_wide else "",
        size=size,
        tally=", ".join(f"{count} of “{tile}”" for tile, count in counts.most_common(12)),
        x=columns,
        y=len(grid),
        width=columns * pixels,
        shapes=Markup().join(_shapes(grid, looks, counts)),
        key=Markup().join(_key(looks)),
    )


def folded(grid: Grid, legend: Legend, aspect: float) -> Likeness:
    """A level too long for its space goes on in further strips, as lines of text do."""
    counts = Counter(tile for line in grid for tile in line)
    if not 0 < counts.total() <= MAX_LEVEL_TILES:
        return Likeness()
    columns, rows, looks = max(map(len, grid)), len(grid), _looks(counts, legend)
    strips = max(1, math.floor(math.sqrt(columns / (rows + 1) / aspect) + 0.45))
    width, height = -(-columns // strips), strips * (rows + 1) - 1
    parts = []
    for strip, start in enumerate(range(0, columns, width)):
        part = [line[start : start + width] for line in grid]
        parts.append(
            f'<g transform="translate(0 {strip * (rows + 1)})"><rect height="{rows}" '
            f'width="{min(width, columns - start)}" fill="{GROUND_COLOUR}" '
            'stroke="#8b949e" vector-effect="non-scaling-stroke"/>'
            f"{''.join(_fills(part, looks))}</g>"
        )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{8 * width}" height="{8 * height}">{"".join(parts)}</svg>'
    )
    key = {look.role or f"tile {tile}": look.colour for tile, look in looks.items()}
    return Likeness("", data_address("svg+xml", svg.encode()), width / height, key)


def _looks(counts: Counter[str], legend: Legend) -> dict[str, _Look]:
    """Of each tile but the background, commonest first."""
    roles = {tile: roles_of(legend.get(tile, ())) for tile, _ in counts.most_common()}
    plain = [tile for tile in roles if not roles[tile]]
    # Only one: beside Sokoban's floor of spaces, a full stop is a goal.
    usual = [tile for tile in plain if tile in EMPTY] or (plain if legend else [])
    looks = {}
    for tile in roles:
        if tile in usual[:1]:
            continue
        if role := next((role for role in ROLE_COLOURS if role in roles[tile]), None):
            looks[tile] = _Look(ROLE_COLOURS[role], role)
        else:
            looks[tile] = _Look(OTHER_COLOUR, "other") if legend else _Look(_own_colour(tile))
    return looks


def _own_colour(tile: str) -> str:
    """From the symbol alone, so that it is the same in every map."""
    if tile in SOLID:
        return ROLE_COLOURS["solid"]
    number = ord(tile) if len(tile) == 1 else zlib.crc32(tile.encode())
    return f"hsl({number * 137.5 % 360:.0f}, 60%, {(38, 48, 58)[number % 3]}%)"


def _shapes(grid: Grid, looks: Mapping[str, _Look], counts: Counter[str]) -> Iterator[Markup]:
    lettered = {tile for tile, look in looks.items() if look.colour != ROLE_COLOURS["solid"]}
    if sum(counts[tile] for tile in lettered) > MOST_LETTERS:
        lettered = set()
    yield from _fills(grid, looks)
    for y, line in enumerate(grid if lettered else ()):
        for x, tile in enumerate(line):
            if tile in lettered:
                yield Markup('<text x="{}.5" y="{}.75">{}</text>').format(x, y, tile[:2])


def _fills(grid: Grid, looks: Mapping[str, _Look]) -> Iterator[Markup]:
    outlines: dict[str, list[str]] = defaultdict(list)
    for y, line in enumerate(grid):
        x = 0
        for tile, run in groupby(line):
            length = len(list(run))
            if tile in looks:
                outlines[looks[tile].colour].append(f"M{x} {y}h{length}v1h-{length}z")
            x += length
    for colour, outline in outlines.items():
        yield Markup('<path fill="{}" d="{}"/>').format(colour, "".join(outline))


def _key(looks: Mapping[str, _Look]) -> Iterator[Markup]:
    tiles: dict[_Look, list[str]] = defaultdict(list)
    for tile, look in list(looks.items())[:MOST_IN_KEY]:
        tiles[look].append("space" if tile == " " else tile)
    for look, symbols in tiles.items():
        yield Markup(
            '<span><svg viewBox="0 0 1 1" aria-hidden="true"><rect width="1" height="1" fill="{}"/>'
            "</svg>{} <code>{}</code></span>"
        ).format(look.colour, look.role, " ".join(symbols))
    if len(looks) > MOST_IN_KEY:
        yield Markup("<span>and {} more</span>").format(len(looks) - MOST_IN_KEY)
