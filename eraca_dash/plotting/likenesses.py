"""Artifacts and generated rows drawn as themselves in a figure."""

from collections.abc import Iterable
from itertools import islice
from textwrap import wrap
from typing import NamedTuple

from eraca_dash.kinds.kind import Likeness, Row
from eraca_dash.kinds.registry import kind_named
from eraca_dash.plotting.parts import Trace, key_entry, note
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study

WITHHELD = "Under codes, artifacts are drawn as themselves only if you include their content"
_MOST_COLOURS = 6


class Box(NamedTuple):
    """In shares of the plot, from its bottom left."""

    left: float
    top: float
    width: float
    height: float


def likeness_of(study: Study, row: Row, aspect: float) -> Likeness:
    if not study.shows_content:
        return Likeness()
    return kind_named(study.kind).likeness(study, row, aspect)


def picture(likeness: Likeness, box: Box, *, centred: bool = False) -> Figure:
    """An image for the layout, as large as fits the box."""
    at = {"x": box.left, "y": box.top, "xanchor": "left", "yanchor": "top"}
    if centred:
        x, y = box.left + box.width / 2, box.top - box.height / 2
        at = {"x": x, "y": y, "xanchor": "center", "yanchor": "middle"}
    size = {"sizex": box.width, "sizey": box.height, "sizing": "contain"}
    return {"source": likeness.picture, "xref": "paper", "yref": "paper"} | at | size


def lettering(text: str, x: float, y: float, **more: object) -> Figure:
    return note(text, x, y, align="left", font={"size": 11}, **more)


def opening_lines(words: str, letters: int, lines: int) -> str:
    """Escaped, and cut at the end if need be."""
    start = words[: 2 * letters * lines]
    return "<br>".join(map(escaped, wrap(start, letters, max_lines=lines, placeholder="…")))


def colour_key(likenesses: Iterable[Likeness]) -> list[Trace]:
    """What the pictures' colours mean."""
    colours = {name: colour for each in likenesses for name, colour in each.key.items()}
    entries = [
        key_entry(wrapped(name, 20, 1), {"color": colour, "symbol": "square"})
        for name, colour in islice(colours.items(), _MOST_COLOURS)
    ]
    if len(colours) > _MOST_COLOURS:
        entries.append(key_entry("and rarer tiles", {}) | {"mode": "none"})
    return entries
