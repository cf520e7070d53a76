"""A simulated corpus: the levels of a game that does not exist. No person designed them.

Most use the generator's parts as a designer might, growing harder towards their end. The last two
are of kinds that the generator cannot make.
"""

from random import Random

from eraca_dash.platformer.generator import (
    AIR,
    BRICK,
    COIN,
    ENEMY,
    GROUND,
    HEIGHT,
    SPIKES,
    STYLES,
    WIDTH,
    Course,
)

# The game is mostly out of doors, and each world has one level of another style.
_ODD_ONES_OUT = ("cave", "sky", "cave", "castle", "cave", "sky", "castle")


def simulated_corpus() -> dict[str, str]:
    """Each level by its name, in the order of play."""
    chance = Random(4)
    levels = {
        f"world-{world}-{place}": _staged(chance, style, world / len(_ODD_ONES_OUT))
        for world, odd in enumerate(_ODD_ONES_OUT, 1)
        for place, style in enumerate(["meadow", "meadow", "meadow", odd], 1)
    }
    levels |= {"treasure-room": _treasure_room(), "last-maze": _maze(chance)}
    return {f"simulated-{name}": tiles for name, tiles in levels.items()}


def _staged(chance: Random, style: str, hardness: float) -> str:
    course = Course(chance, STYLES[style])
    stretches = 0
    while not course.is_full:
        stretches += 1
        tension = hardness * min(stretches / 10, 1)
        course.go_on(
            hills=0.15 + 0.7 * hardness, pits=0.2 + 0.4 * tension, danger=0.3 + tension / 2
        )
    return course.finish()


def _treasure_room() -> str:
    """Galleries of coins, the same from either end."""
    rows = _walled_room()
    for tier, row in enumerate(range(HEIGHT - 4, 2, -3)):
        for x in range(2, WIDTH // 2):
            if (x + 4 * tier) % 8 > 2:
                for column in (x, WIDTH - 1 - x):
                    rows[row][column] = BRICK
                    rows[row - 1][column] = COIN if x % 2 else AIR
    return "\n".join(map("".join, rows))


def _maze(chance: Random) -> str:
    """Three guarded floors, each with a hole at the far end from the last one's."""
    rows = _walled_room()
    for tier, row in enumerate((4, 8, HEIGHT - 1)):
        start, stop = ((1, WIDTH - 4), (4, WIDTH - 1), (1, WIDTH - 1))[tier]
        rows[row][start:stop] = GROUND * (stop - start)
        for x in range(6, WIDTH - 6, 3):
            rows[row - 1][x] = chance.choice([ENEMY, ENEMY, SPIKES, BRICK])
    return "\n".join(map("".join, rows))


def _walled_room() -> list[list[str]]:
    sides = [[GROUND, *AIR * (WIDTH - 2), GROUND] for _ in range(HEIGHT - 2)]
    return [[GROUND] * WIDTH, *sides, [GROUND] * WIDTH]
