"""The backdrop rows on which parameters are judged: of one group on one task, and not too many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from eraca_dash.arrays import Indices
from eraca_dash.backdrop.row_sets import rows_of
from eraca_dash.backdrop.sampling import SEED, shuffled
from eraca_dash.compare.parameters.levels import Levels
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study, remembered

POOLED = "*"  # In place of a group or a task: all of them together.
MOST_ROWS = 200_000
MOST_WORDS = 200  # A label with more is an id, not a choice.
_MOST_CELLS = 6_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    backdrop: Backdrop
    group: str
    task: str
    rows: Indices  # in the backdrop's order
    total: int  # the rows that they were drawn from
    names: tuple[str, ...]

    @cached_property
    def parameters(self) -> dict[str, Levels]:
        """Those that vary here."""
        levels = {name: self.levels(name) for name in self.names}
        return {name: each for name, each in levels.items() if 1 < each.count <= MOST_WORDS}

    @cached_property
    def pools(self) -> dict[str, Levels]:
        """The group and the task, where the backdrop has them and none was chosen."""
        is_open = {
            "group": self.group == POOLED and self.backdrop.groups,
            TASK: self.task == POOLED and TASK in self.backdrop.labels,
        }
        return {name: self.levels(name) for name in is_open if is_open[name]}

    @cached_property
    def pooled(self) -> dict[str, Levels]:
        """Those of `pools` of which these rows have several."""
        return {name: levels for name, levels in self.pools.items() if levels.count > 1}

    def levels(self, name: str) -> Levels:
        backdrop = self.backdrop
        if name in backdrop.stats:
            return Levels.of_numbers(backdrop.column(name)[self.rows])
        if name == "group":
            names = pa.array(list(backdrop.groups), pa.string())
            return Levels.of_words(names.take(backdrop.group_codes[self.rows]))
        return Levels.of_words(_cells_at(backdrop.label(name), self.rows))


def swept(study: Study) -> list[str]:
    """The parameters that the backdrop has, but for hidden ones."""
    backdrop = study.backdrop
    if backdrop is None:
        return []
    shown = {*backdrop.labels, *(name for name in study.visible_columns if name in backdrop.stats)}
    return [name for name in study.parameters if name in shown]


@remembered()
def sample_of(study: Study, group: str, task: str) -> Sample:
    backdrop = study.backdrop
    assert backdrop is not None
    most = min(MOST_ROWS, _MOST_CELLS // (len(backdrop.stats) + len(study.parameters)))
    pool = rows_of(backdrop, *([] if name == POOLED else [name] for name in (group, task)))
    rows = shuffled(backdrop.rows, most, SEED) if pool is None else pool.sample(most)
    total = backdrop.rows if pool is None else pool.count
    return Sample(backdrop, group, task, np.sort(rows), total, tuple(swept(study)))


def first_swept(sample: Sample, column: str) -> str:
    """The first group or task within which a parameter varies; if there is none, all together."""
    if (pools := sample.pools.get(column)) is None:
        return POOLED
    varies = np.zeros(pools.count + 1, bool)
    for levels in sample.parameters.values():
        any_level = np.zeros(pools.count + 1, np.intp)
        any_level[pools.codes] = levels.codes
        varies[pools.codes[any_level[pools.codes] != levels.codes]] = True
    return next((word for word, does in zip(pools.words, varies, strict=False) if does), POOLED)


def _cells_at(column: pa.ChunkedArray, rows: Indices) -> pa.ChunkedArray:
    """Chunk by chunk, since Arrow's `take` would first copy the whole column."""
    starts = np.cumsum([0, *map(len, column.chunks)])
    parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    taken = zip(column.chunks, parts, starts, strict=False)
    return pa.chunked_array([chunk.take(part - start) for chunk, part, start in taken], column.type)
