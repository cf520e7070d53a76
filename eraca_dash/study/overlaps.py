"""Tell a table that repeats stored rows, as a later export does, from one that resembles them."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.row_matching import TELLING_ROWS, grouped
from eraca_dash.study.sources import Origin

_SCALE_POINTS = 11


class Overlaps:
    """`stored` rows are in the order of their sources. Rows with the same `key` are equal."""

    def __init__(self, stored: Sequence[Row], key: Callable[[Row], Hashable]) -> None:
        self._key, self._by_key = key, grouped(stored, key)
        self._sizes = Counter(row.origin for row in stored)
        self._following = dict(pairwise(stored))

    def by_source(
        self, rows: Sequence[Row], but: Origin | None = None
    ) -> dict[Origin | None, list[Row]]:
        """The rows that repeat a whole source, or most of either table in the same sequence."""
        equal: dict[Origin | None, dict[Row, Row]] = defaultdict(dict)
        waiting = {
            key: iter([old for old in self._by_key[key] if not but or old.origin is not but])
            for key in self._by_key.keys() & set(map(self._key, rows))
        }
        for row in rows if waiting else ():
            if (key := self._key(row)) in waiting and (old := next(waiting[key], None)):
                equal[old.origin][row] = old
        found = {}
        for source, pairs in equal.items():
            in_sequence = 1 + sum(self._following.get(a) is b for a, b in pairwise(pairs.values()))
            size = self._sizes[source]
            if len(pairs) == size or 2 * in_sequence > min(size, len(rows)):
                found[source] = list(pairs)
        return found if are_telling([row for each in found.values() for row in each]) else {}


def are_telling(rows: Sequence[Row]) -> bool:
    """Rows with more different values than a rating scale has do not recur by chance."""
    values: set[object] = set()
    for row in rows if len(rows) >= TELLING_ROWS else ():
        values.update(value for value in array("d", row.metrics) if not math.isnan(value))
        values.update({row.time, row.text} - {None})
        if len(values) > _SCALE_POINTS:
            return True
    return False
