"""A parameter's values in a few levels: each value by itself, or ranges with equal counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.plotting.text import number
from eraca_dash.study.roles import natural_key

Codes = NDArray[np.intp]
Value = float | str | list[float] | None
"""A number, a word, a range with both its ends, or None where the parameter was not set."""

RANGES = 20
MOST_VALUES = 25  # With more, a numeric parameter counts as continuous.


@dataclass(frozen=True, eq=False)
class Levels:
    """`codes` has each row's level, and `count` where it has no value.

    A level has one of `words`, or else runs from one of `lows` to one of `highs`.
    """

    codes: Codes
    count: int
    words: tuple[str, ...] = ()
    lows: tuple[float, ...] = ()
    highs: tuple[float, ...] = ()

    @classmethod
    def of_numbers(cls, values: Floats) -> Self:
        is_set = np.isfinite(values)
        ordered = np.sort(values[is_set])
        lows = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        if len(lows) > MOST_VALUES:
            cuts = ordered[np.arange(RANGES) * len(ordered) // RANGES]
            # A value that fills several ranges, as a default does, gets one to itself.
            after = np.searchsorted(lows, cuts[1:][cuts[1:] == cuts[:-1]], side="right")
            lows = np.union1d(cuts, lows[after[after < len(lows)]])
        highs = [*ordered[np.searchsorted(ordered, lows[1:]) - 1], *ordered[-1:]]
        # For so few levels, counting is several times quicker than a binary search.
        passed = (values >= lows[1:, None]).sum(0, np.uint8)
        codes = np.where(is_set, passed, len(lows)).astype(np.intp)
        return cls(codes, len(lows), (), tuple(lows.tolist()), tuple(map(float, highs)))

    @classmethod
    def of_words(cls, cells: pa.ChunkedArray | pa.Array) -> Self:
        words = sorted(filter(None, cells.unique().to_pylist()), key=natural_key)
        codes = pc.index_in(cells, pa.array(words, cells.type)).fill_null(len(words))
        return cls(np.asarray(codes, np.intp), len(words), tuple(words))

    @property
    def is_discrete(self) -> bool:
        return self.lows == self.highs

    @cached_property
    def sizes(self) -> Codes:
        return np.bincount(self.codes, minlength=self.count + 1)[: self.count]

    def merged(self, most: int) -> Self:
        """In at most so many ranges, with counts as equal as can be. Words are never merged."""
        if self.words or self.count <= most:
            return self
        middles = (np.cumsum(self.sizes) - self.sizes / 2) / self.sizes.sum()
        _, firsts, merged = np.unique(np.floor(middles * most), True, True)
        lasts = [*(firsts[1:] - 1), -1]
        return type(self)(
            np.append(merged, len(firsts))[self.codes],
            len(firsts),
            lows=tuple(self.lows[at] for at in firsts),
            highs=tuple(self.highs[at] for at in lasts),
        )

    def value(self, code: int) -> Value:
        if code == self.count:
            return None
        if self.words:
            return self.words[code]
        low, high = (
            int(end) if end.is_integer() else end for end in (self.lows[code], self.highs[code])
        )
        return low if low == high else [low, high]


def written(value: Value) -> str:
    if isinstance(value, list):
        return " to ".join(map(number, value))
    return "not set" if value is None else value if isinstance(value, str) else number(value)
