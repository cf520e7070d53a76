"""The grid of tiles that a cell holds."""

import json
import re
from collections.abc import Sequence

Grid = Sequence[Sequence[str]]
"""Rows of tiles. A row of one-character tiles may be a string."""

ROW_OF_NUMBERS = re.compile(r"\s*-?\d+([, ]\s*-?\d+)+,?\s*")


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
    if all(map(ROW_OF_NUMBERS.fullmatch, lines)):
        return [re.findall(r"-?\d+", line) for line in lines]
    return [line for line in lines if line]
