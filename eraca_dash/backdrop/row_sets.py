"""Sets of backdrop rows, at a bit a row: those in a selection, in some groups or on some tasks."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import starmap, zip_longest
from operator import and_, or_
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Indices, Mask
from eraca_dash.backdrop.pools import in_tasks
from eraca_dash.backdrop.sampling import SEED, shuffled
from eraca_dash.backdrop.selection import Selection, Shape, Span
from eraca_dash.study.columns import Backdrop


@dataclass(frozen=True, eq=False)
class RowSet:
    words: NDArray[np.uint64]  # row r is bit r % 64 of word r // 64
    total: int  # the backdrop's rows

    @classmethod
    def of(cls, mask: Mask) -> Self:
        packed = np.packbits(mask, bitorder="little")
        return cls(np.pad(packed, (0, -len(packed) % 8)).view(np.uint64), len(mask))

    def __and__(self, other: Self) -> Self:
        return type(self)(self.words & other.words, self.total)

    def __or__(self, other: Self) -> Self:
        return type(self)(self.words | other.words, self.total)

    def __invert__(self) -> Self:
        words = ~self.words
        words[-1:] &= np.uint64(2**64 - 1 >> -self.total % 64)
        return type(self)(words, self.total)

    @cached_property
    def count(self) -> int:
        return int(np.bitwise_count(self.words).sum())

    def mask(self) -> Mask:
        bits = np.unpackbits(self.words.view(np.uint8), count=self.total, bitorder="little")
        return bits.view(bool)

    def holds(self, rows: Indices) -> Mask:
        return (self.words.view(np.uint8)[rows >> 3] >> (rows & 7) & 1).astype(bool)

    def sample(self, size: int) -> Indices:
        """Up to `size` of the rows, in random order, and always the same."""
        ranks = shuffled(self.count, size, SEED)
        sizes = np.bitwise_count(self.words)
        ends = np.cumsum(sizes, dtype=np.int64)
        word = np.searchsorted(ends, ranks, side="right")
        bits = np.unpackbits(self.words[word].view(np.uint8), bitorder="little").reshape(-1, 64)
        earlier = ranks - ends[word] + sizes[word]  # the set's rows before it in its word
        return 64 * word + (bits.cumsum(axis=1, dtype=np.uint8) <= earlier[:, None]).sum(axis=1)


def rows_inside(backdrop: Backdrop, selection: Selection) -> RowSet:
    """The selection needs at least one part, and the backdrop all of its metrics."""
    from eraca_dash.backdrop.kernel import sift

    def inside(shape: Shape, also: Span | None = None) -> RowSet:
        return RowSet(sift(backdrop, shape, also), backdrop.rows)

    spans, sets = [], []
    for part in selection.parts:
        if len(part) == 1 and isinstance(part[0], Span):
            spans.append(part[0])
        else:
            sets.append(reduce(or_, map(inside, part)))
    # Two spans make a box, which takes one pass.
    sets += starmap(inside, zip_longest(spans[::2], spans[1::2]))
    return reduce(and_, sets)


def rows_of(backdrop: Backdrop, groups: Collection[str], tasks: Collection[str]) -> RowSet | None:
    """The rows of these groups on these tasks. None, for all rows, where neither is named."""
    masks = [in_tasks(backdrop, tasks)] if tasks else []
    if groups and backdrop.groups:
        masks.append(np.array([name in groups for name in backdrop.groups])[backdrop.group_codes])
    return RowSet.of(reduce(and_, masks)) if masks else None
