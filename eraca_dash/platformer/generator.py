"""The generator. It lays a level from left to right, in stretches of ground or of pit."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import TypedDict

from eraca_dash.errors import EracaError

WIDTH, HEIGHT = 64, 14
AIR, GROUND, BRICK, ENEMY, SPIKES, COIN = "-X#E^o"
LEGEND = {
    AIR: ["empty"],
    GROUND: ["solid", "ground"],
    BRICK: ["solid", "brick"],
    ENEMY: ["enemy"],
    SPIKES: ["hazard"],
    COIN: ["reward"],
}
PARAMETERS = {
    "hills": "How often and how far the ground rises and falls, from 0 (flat) to 1.",
    "pits": "The chance that a stretch is a pit, from 0 to 1. Pits in a row join into one chasm.",
    "danger": "How thickly enemies and spikes stand on what ground there is, from 0 to 1.",
}

_STRETCH = 4  # columns, which is also the widest jump
_HIGHEST_JUMP = 3
_HIGHEST_RISE = 5
_HEADROOM = 3


@dataclass(frozen=True)
class Style:
    """`floor` and `roof` are in tiles. The rest are chances, in each stretch."""

    floor: int
    roof: int = 0
    stalactites: bool = False
    ledges: float = 0  # of bricks, over the ground
    pillars: float = 0
    coins: float = 0
    spikes: float = 0  # in an enemy's place


STYLES = {
    "meadow": Style(floor=2, ledges=0.2, pillars=0.12, coins=0.3),
    "cave": Style(floor=3, roof=1, stalactites=True, coins=0.25, spikes=0.3),
    "castle": Style(floor=4, roof=2, pillars=0.3, coins=0.1, spikes=0.5),
    "sky": Style(floor=1, ledges=0.4, coins=0.7),
}


class Generated(TypedDict):
    group: str
    hills: float
    pits: float
    danger: float
    tiles: str


def level(
    seed: int, style: str = "meadow", hills: float = 0.5, pits: float = 0.2, danger: float = 0.5
) -> str:
    """One level, with a line for each row. `PARAMETERS` says what the three numbers do."""
    if style not in STYLES:
        raise EracaError(f"The style is one of {', '.join(STYLES)}, not {style!r}.")
    if not all(0 <= value <= 1 for value in (hills, pits, danger)):
        raise EracaError("hills, pits and danger are each from 0 to 1.")
    course = Course(Random(int(seed)), STYLES[style])
    while not course.is_full:
        course.go_on(hills, pits, danger)
    return course.finish()


def sweep(count: int, seed: int = 0) -> Iterator[Generated]:
    """`count` levels of each style, with every parameter drawn at random by itself."""
    chance = Random(seed)
    for style in STYLES:
        for _ in range(count):
            hills, pits, danger = (round(chance.random(), 3) for _ in PARAMETERS)
            tiles = level(chance.getrandbits(32), style, hills, pits, danger)
            yield {"group": style, "hills": hills, "pits": pits, "danger": danger, "tiles": tiles}


class Course:
    """A level in the making. Each column is a list of tiles from the bottom up."""

    def __init__(self, chance: Random, style: Style) -> None:
        self._chance, self._style = chance, style
        self._columns: list[list[str]] = []
        self._height = style.floor
        self._pits_in_a_row = 0
        self._ground(_STRETCH)

    @property
    def is_full(self) -> bool:
        return len(self._columns) >= WIDTH - _STRETCH

    def go_on(self, hills: float, pits: float, danger: float) -> None:
        """Add one stretch."""
        is_pit = self._happens(pits)
        # Nobody can jump both far and high, and the first pit in a row has no stepping stone.
        if self._pits_in_a_row > 1 or not (is_pit or self._pits_in_a_row):
            self._climb(hills)
        if is_pit:
            self._pit()
        else:
            self._furnish(self._ground(_STRETCH), danger)

    def finish(self) -> str:
        self._ground(WIDTH - len(self._columns))
        for column in self._columns:
            self._cover(column)
        rows = reversed(list(zip(*self._columns, strict=True)))
        return "\n".join(map("".join, rows))

    def _furnish(self, stretch: list[list[str]], danger: float) -> None:
        middle = stretch[1:-1]  # the ends stay clear, to land on and to jump from
        standing = self._height
        has_pillar = self._happens(self._style.pillars)
        if has_pillar:
            _fill(middle, standing, BRICK)
            _fill(middle, standing + 1, BRICK)
            standing += 2
        for column in middle:
            if self._happens(0.6 * danger):
                column[standing] = SPIKES if self._happens(self._style.spikes) else ENEMY
        coins = standing + 2
        if not has_pillar and self._happens(self._style.ledges):
            _fill(stretch[1:], standing + _HEADROOM, BRICK)
            coins = standing + _HEADROOM + 1
        if self._happens(self._style.coins):
            _fill(middle if has_pillar else stretch[1:], coins, COIN)

    def _pit(self) -> None:
        stretch = self._add(_STRETCH, 0)
        if self._pits_in_a_row:
            self._height = max(self._height, 2)  # a stone in the bottom row would be ground
            _fill(stretch[: self._chance.randint(2, 3)], self._height - 1, BRICK)
        if self._happens(self._style.coins):
            _fill(stretch[1:3], self._height + 2, COIN)
        self._pits_in_a_row += 1

    def _climb(self, hills: float) -> None:
        if self._happens(hills):
            lowest = self._style.floor
            highest = min(lowest + _HIGHEST_RISE, HEIGHT - self._style.roof - _HEADROOM - 2)
            step = 1 + int(self._chance.random() * hills * _HIGHEST_JUMP)
            ways = (self._height - step, self._height + step)
            possible = [height for height in ways if lowest <= height <= highest]
            self._height = self._chance.choice(possible or [self._height])

    def _ground(self, width: int) -> list[list[str]]:
        self._pits_in_a_row = 0
        return self._add(width, self._height)

    def _add(self, width: int, height: int) -> list[list[str]]:
        added = [[GROUND] * height + [AIR] * (HEIGHT - height) for _ in range(width)]
        self._columns += added
        return added

    def _cover(self, column: list[str]) -> None:
        depth = self._style.roof
        if self._style.stalactites and self._happens(0.4):
            depth += self._chance.randint(1, 2)
        for row in range(HEIGHT - depth, HEIGHT):
            column[row] = GROUND

    def _happens(self, chance: float) -> bool:
        return self._chance.random() < chance


def _fill(columns: list[list[str]], row: int, tile: str) -> None:
    for column in columns:
        column[row] = tile
