"""The paths that Trajectories draws. A series is one person's artifacts in one condition."""

from typing import NamedTuple

import numpy as np

from eraca_dash.arrays import Floats, Mask
from eraca_dash.backdrop.grid import from_scale, to_scale
from eraca_dash.plotting import shown
from eraca_dash.plotting.pair_figure import PairFigure, far_rows
from eraca_dash.plotting.shown import Rows, values
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study, remembered


class Path(NamedTuple):
    """Points in order, each with an artifact that it stands for."""

    x: Floats
    y: Floats
    rows: Rows
    follows: Mask  # an arrow leads to it from the point before

    def where(self, keep: Mask) -> "Path":
        """`keep` takes or leaves whole series."""
        return Path(self.x[keep], self.y[keep], self.rows[keep], self.follows[keep])


def steps(pair: PairFigure) -> Path:
    """From each artifact to the next, even out of the zoom. None leaps over one not drawn."""
    study, rows = pair.study, pair.drawable(pair.in_view.on_sheet)
    follows = _repeats(_numbers(study)[rows]) & (np.diff(rows, prepend=0) == 1)
    return Path(values(study, pair.state.x)[rows], values(study, pair.state.y)[rows], rows, follows)


class Series:
    """Their parts do not depend on the time, so that a path grows as the scrubber plays."""

    def __init__(self, pair: PairFigure) -> None:
        chosen = pair.in_view.chosen
        self._pair, self._numbers = pair, _numbers(pair.study)
        self.lengths = np.bincount(self._numbers[chosen], minlength=len(self._numbers))
        self._ranks = chosen.cumsum() - 1 - (self.lengths.cumsum() - self.lengths)[self._numbers]

    def is_alone(self, rows: Rows) -> Mask:
        """Which artifacts are a whole series, and so have no arrow."""
        alone: Mask = self.lengths[self._numbers[rows]] == 1
        return alone

    def means(self, parts: int, rows: Rows) -> Path:
        """Through the mean of each part of each series, on the axes' scales."""
        pair, state = self._pair, self._pair.state
        rows = pair.drawable(rows)
        rows = rows[~np.isin(rows, far_rows(pair.study, state, rows))]  # one would carry a mean off
        numbers = self._numbers[rows]
        part = numbers * parts + self._ranks[rows] * parts // self.lengths[numbers]
        group = (~_repeats(part)).cumsum() - 1
        sizes = np.bincount(group)
        x, y = (
            from_scale(
                np.bincount(group, to_scale(values(pair.study, name)[rows], log)) / sizes, log
            )
            for name, log in ((state.x, state.x_log), (state.y, state.y_log))
        )
        last = sizes.cumsum() - 1
        return Path(x, y, rows[last], _repeats(numbers[last]))


def mean_arrow(path: Path, state: ViewState) -> Path:
    """From the mean of the arrows' tails to the mean of their heads."""
    heads = np.flatnonzero(path.follows)
    if not len(heads):
        return path.where(path.follows)
    x, y = (
        from_scale(to_scale(along[np.array([heads - 1, heads])], log).mean(1), log)
        for along, log in ((path.x, state.x_log), (path.y, state.y_log))
    )
    return Path(x, y, path.rows[[heads[0] - 1, heads[0]]], np.array([False, True]))


@remembered()
def _numbers(study: Study) -> Rows:
    """Each artifact's series. A study keeps them in order, one series after another."""
    people, conditions = (shown.codes(study, name) for name in ("participant", "condition"))
    return (~(_repeats(people) & _repeats(conditions))).cumsum() - 1


def _repeats(codes: Rows) -> Mask:
    """Which are the same as the one before."""
    same: Mask = np.diff(codes, prepend=-1) == 0
    return same
