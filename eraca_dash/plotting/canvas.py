"""Where a figure will be shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eraca_dash.plotting.theme import LIGHT, Theme

Cached = Callable[[str, Callable[[], Any]], Any]
"""Takes a key that names all that a JSON value depends on, and the way to compute the value."""


def _uncached(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


@dataclass(frozen=True)
class Canvas:
    theme: Theme = LIGHT
    standalone: bool = True  # no sidebar beside it, so the figure needs its own legend
    vector: bool = False  # real shapes and no WebGL, for a file that will be edited or printed
    cached: Cached = _uncached
