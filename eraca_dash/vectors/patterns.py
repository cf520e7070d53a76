"""A level's vector: how often each square of 2×2 tiles occurs in it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from eraca_dash.kinds.tiles import tile_rows
from eraca_dash.study.vectors import Vectors

_MOST_PATTERNS = 255

Pattern = tuple[str, ...]


def common_patterns(levels: Iterable[str]) -> list[Pattern]:
    counts: Counter[Pattern] = Counter()
    for level in levels:
        counts.update(_counted(level))
    return sorted(counts, key=lambda pattern: (-counts[pattern], pattern))[:_MOST_PATTERNS]


def pattern_vectors(levels: Sequence[str], patterns: Sequence[Sequence[str]]) -> Vectors:
    """The square root of each pattern's share, and last that of all other patterns together.

    The root keeps empty sky from drowning the rest, and gives the vector a length of 1.
    """
    places = {tuple(pattern): place for place, pattern in enumerate(patterns)}
    counts = np.zeros((len(levels), len(places) + 1))
    for row, level in zip(counts, levels, strict=True):
        for pattern, count in _counted(level).items():
            row[places.get(pattern, -1)] += count
    with np.errstate(invalid="ignore"):
        return np.sqrt(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)


def _counted(level: str) -> Counter[Pattern]:
    counts: Counter[Pattern] = Counter()
    for upper, lower in pairwise(tile_rows(level)):
        counts.update(zip(upper, upper[1:], lower, lower[1:], strict=False))
    return counts
