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
    """`escaped`, and broken into a few short lines.

    What is too long loses its middle, since names often differ only at the end.
    """
    whole = str(text)
    start = whole[: 2 * width * lines + 2]
    if len(start) <= width and "\n" not in start:
        return escaped(start)
    broken = textwrap.wrap(start, width)
    if len(broken) > lines or start != whole:
        end = " ".join(whole[-(width // 2) :].split())
        last = " ".join(broken[lines - 1 :])[: width - len(end) - 1].rstrip()
        broken[lines - 1 :] = [f"{last}…{end}"]
    return "<br>".join(map(escaped, broken))


def number(value: float) -> str:
    """Four significant digits, or more where two decimals need them."""
    if not math.isfinite(value):
        return "–"
    if 100 <= abs(value) < 1e15:
        written = f"{value:,.2f}" if abs(value) >= 10_000 else f"{value:.2f}"
        return written.rstrip("0").removesuffix(".")
    return f"{value:.4g}"
