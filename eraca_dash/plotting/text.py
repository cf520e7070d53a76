"""Users' text and numbers, as a plot or a page shows them."""

import math
import textwrap

# Plotly reads tags, %{...} and $...$ in every string. It knows only some entities, so
# `html.escape` would show quotes wrongly.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;", "$": "&#36;"})


def escaped(text: object) -> str:
    """Text that Plotly shows exactly as it is."""
    return str(text).translate(_ENTITIES)


def wrapped(text: object, width: int, lines: int = 4) -> str:
    """`escaped`, and broken into a few short lines."""
    start = str(text)[: 2 * width * lines]
    if len(start) <= width and "\n" not in start:
        return escaped(start)
    return "<br>".join(map(escaped, textwrap.wrap(start, width, max_lines=lines, placeholder="…")))


def number(value: float) -> str:
    """Four significant digits, or all the whole ones."""
    if not math.isfinite(value):
        return "–"
    if 1000 <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    return f"{value:.4g}"
