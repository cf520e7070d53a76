"""A metric's axis. It covers the backdrop and the artifacts, so it holds still as they toggle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eraca_dash.arrays import Mask
from eraca_dash.backdrop.grid import Axis, to_scale, view_range
from eraca_dash.plotting.shown import Rows, values
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.study.body import Range, body_range
from eraca_dash.study.column_stats import LARGEST
from eraca_dash.study.study import Study, remembered
from eraca_dash.study.summary import metric_stats

_LONGEST_WORD = 16  # that a narrow panel's title keeps whole


def axis_title(study: Study, name: str) -> str:
    stats, title = metric_stats(study, name), study.metrics[name].title
    return f"{title} (constant)" if stats.constant and stats.min is not None else title


@remembered()
def _ends(study: Study, name: str, log: bool, whole: bool) -> Range:
    """Of the values that an axis shows, on its scale."""
    own, backdrop = values(study, name), study.backdrop
    places, known = to_scale(own[np.abs(own) <= LARGEST], log), []
    stats = backdrop.stats.get(name) if backdrop else None
    if backdrop and stats and (stats.min_positive if log else stats.min) is not None:
        known = to_scale(view_range(backdrop, name, log=log, whole=whole), log).tolist()
    if (whole or log) and np.isfinite(places).any():
        known += [np.nanmin(places), np.nanmax(places)]
    return body_range(places, known) or (0.0, 1.0)


def far_artifacts(study: Study, rows: Rows, name: str, *, log: bool = False, whole: bool) -> Mask:
    """Which of these artifacts have a value that lies off the axis."""
    low, high = _ends(study, name, log, whole)
    places = to_scale(values(study, name)[rows], log)
    return np.isfinite(places) & ((places < low) | (places > high))


def axis_range(
    study: Study, name: str, *, log: bool = False, whole: bool = False, margin: float = 0.0
) -> list[float]:
    """On the axis's scale, with at least `margin` to spare at each end."""
    low, high = _ends(study, name, log, whole)
    spare = max(0.035 * (high - low), margin) if high > low else max(abs(low), 1.0) * 0.2
    return [low - spare, high + spare]


def metric_axis(
    study: Study,
    name: str,
    theme: Theme,
    *,
    log: bool = False,
    zoom: Sequence[float] = (),
    whole: bool = False,
    grid_axis: Axis | None = None,
    title_width: int = 70,
    **more: Any,
) -> Figure:
    """`grid_axis` leaves room for the hexagons at the ends."""
    margin = 0.55 * grid_axis.spacing + grid_axis.bar_shift if grid_axis and not zoom else 0.0
    span = to_scale(zoom, log).tolist() or axis_range(
        study, name, log=log, whole=whole, margin=margin
    )
    title = axis_title(study, name)
    title_width = max(title_width, min(max(map(len, title.split()), default=0), _LONGEST_WORD))
    axis = theme.axis(
        title={"text": wrapped(title, title_width), "standoff": 8},
        type="log" if log else "linear",
        range=span,
        uirevision=repr((name, log, span)),
        exponentformat="SI",
        minexponent=3,
        minorloglabels="complete",
        ticklabeloverflow="allow",  # the margins have room, and measuring each label is slow
    )
    return axis | more


def definitions(study: Study, names: Sequence[str]) -> dict[str, str]:
    """What the page shows when the pointer rests on an axis's title."""
    return {
        axis_title(study, name): study.metrics[name].definition or f"The column “{name}”."
        for name in names
    }
