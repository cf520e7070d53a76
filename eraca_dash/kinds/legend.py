"""What each tile of a level is: solid, an enemy, a reward or a hazard."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.kinds.measurer import Legend

GivenLegend = str | os.PathLike[str] | Mapping[str, Sequence[str]] | Mapping[str, Legend]
"""A file in the Video Game Level Corpus's format, its content, or just its "tiles"."""

# Each role, and the tags that give it.
TILE_ROLES = {
    "solid": {"solid"},
    "enemy": {"enemy"},
    "reward": {"reward", "collectable", "collectible", "coin", "powerup", "power-up", "gold"},
    "hazard": {"hazard", "damaging"},
}
_EXAMPLE = '{"tiles": {"X": ["solid"], "E": ["enemy"]}}'


def read_legend(given: GivenLegend) -> Legend:
    content: object = given
    if not isinstance(given, Mapping):
        try:
            content = json.loads(Path(given).expanduser().read_bytes())
        except OSError as error:
            raise EracaError(f"Could not read the legend {given}: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise EracaError(
                f"The legend {given} is not JSON ({error}). Write it as {_EXAMPLE}."
            ) from error
    return checked_legend(content)


def checked_legend(content: object) -> Legend:
    tiles = content.get("tiles", content) if isinstance(content, Mapping) else None
    if not isinstance(tiles, Mapping) or not all(map(_are_tags, tiles.values())):
        raise EracaError(f"A legend gives each tile a list of tags, as in {_EXAMPLE}.")
    legend = {
        str(tile): [tags] if isinstance(tags, str) else list(tags) for tile, tags in tiles.items()
    }
    if not any(map(roles_of, legend.values())):
        raise EracaError("The legend calls no tile solid, enemy, reward or hazard. Mark some.")
    return legend


def roles_of(tags: Sequence[str]) -> list[str]:
    folded = {tag.strip().casefold() for tag in tags}
    return [role for role, words in TILE_ROLES.items() if folded & words]


def tiles_that_are(role: str, legend: Legend) -> list[str]:
    return [tile for tile, tags in legend.items() if role in roles_of(tags)]


def _are_tags(tags: object) -> bool:
    return isinstance(tags, str | list | tuple) and all(isinstance(tag, str) for tag in tags)
