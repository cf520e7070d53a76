"""How a raw artifact shows in the dashboard."""

import json

import numpy as np

LONGEST_TEXT = 100_000


def as_text(artifact: object) -> str | None:
    """A string as it is, a grid as one line a row, or what the object says of itself."""
    if isinstance(artifact, np.ndarray) and artifact.size > LONGEST_TEXT:
        return None
    text = _spell(artifact.tolist() if isinstance(artifact, np.ndarray) else artifact)
    return text and text[:LONGEST_TEXT].encode(errors="replace").decode()


def _spell(artifact: object) -> str | None:
    if isinstance(artifact, str):
        return artifact
    if artifact is None or (isinstance(artifact, float) and np.isnan(artifact)):
        return None
    if isinstance(artifact, list | tuple):
        rows = [line for row in artifact if (line := _row(row)) is not None]
        if len(rows) == len(artifact):
            return "\n".join(rows)
    if isinstance(artifact, list | tuple | dict | int | float):
        try:
            return json.dumps(artifact, ensure_ascii=False, default=np.generic.item)
        except (TypeError, ValueError):
            return None
    # Python's own description holds a memory address, which differs from run to run.
    text = str(artifact)
    return None if " at 0x" in text else text


def _row(row: object) -> str | None:
    """A row of tiles, each one character or digit."""
    if isinstance(row, str):
        return row
    if not isinstance(row, list | tuple | np.ndarray):
        return None
    cells = map(str, map(int, row) if len(row) and isinstance(row[0], bool) else row)
    line = "".join(cells)
    return line if len(line) == len(row) else None
