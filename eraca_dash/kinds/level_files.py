"""Find the levels in a text file: one, or many with blank lines or titles between them."""

import re
from collections import Counter
from collections.abc import Iterator

from eraca_dash.errors import EracaError
from eraca_dash.kinds.tile_grids import ROW_OF_NUMBERS
from eraca_dash.limits import MAX_LEVEL_TILES

_CAPTION = re.compile(r"(?i);.*|[a-z]{4,}: .*|(# ?)?(level|maze|map|room) ?#?\d+\b.*")
_JUDGED_CHARACTERS = 20_000


def holds_levels(text: str) -> bool:
    grids = [rows for _, rows in _blocks(text[:_JUDGED_CHARACTERS]) if len(rows) > 1]
    clear = [rows for rows in grids if len(rows) > 2 and _repeats_tiles(rows)]
    return 2 * sum(len(row) for rows in clear for row in rows) > len(text[:_JUDGED_CHARACTERS])


def levels_in(text: str) -> list[tuple[str, str]]:
    levels = []
    for title, rows in _blocks(text):
        widths = set(map(len, rows))
        width = max(widths)
        if len(rows) < 2 or (len(widths) > 1 and not _repeats_tiles(rows)):
            continue  # Words about the levels.
        is_numbers = ROW_OF_NUMBERS.fullmatch(rows[0])
        across = len(re.findall(r"\d+", rows[0])) if is_numbers else width
        if across * len(rows) > MAX_LEVEL_TILES:
            raise EracaError(f"has a level that is over the limit of {MAX_LEVEL_TILES:,} tiles")
        if len(widths) > 1 and not is_numbers:  # Editors drop the spaces that end a row.
            rows = [row.ljust(width) for row in rows]
        levels.append((title, "\n".join(rows)))
    if not levels:
        raise EracaError("holds no grid of tiles")
    return levels


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each run of rows, with the caption above it."""
    lines = text.strip("\n").split("\n")
    widths = set(map(len, lines))
    if len(widths) == 1:
        yield "", lines
        return
    title, rows, widest = "", list[str](), max(widths)
    for line in [*lines, ""]:
        is_blank = not line.strip() and len(line) < widest  # A full row of spaces is sky.
        if not is_blank and not _CAPTION.fullmatch(line):
            rows.append(line)
            continue
        if rows:
            yield title, rows
            title, rows = "", []
        title = line.strip(";# \t") or title


def _repeats_tiles(rows: list[str]) -> bool:
    """Two symbols make up much of any level, and under a third of any prose."""
    tiles = Counter("".join(rows))
    is_compact = 4 * tiles.total() > len(rows) * max(map(len, rows))
    return is_compact and sum(count for _, count in tiles.most_common(2)) > 0.45 * tiles.total()
