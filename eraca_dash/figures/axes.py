"""A metric's axis. It covers the backdrop and every artifact, so it holds still as they toggle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eraca_dash.backdrop.grid import Axis, to_scale
from eraca_dash.figures.shown import values
from eraca_dash.figures.text import wrapped
from eraca_dash.figures.theme import Theme
from eraca_dash.study.study import Study
from eraca_dash.study.summary import metric_stats


def axis_title(study: Study, name: str) -> str:
    stats, title = metric_stats(study, name), study.metrics[name].title
    return f"{title} (constant)" if stats.constant and stats.min is not None else title


def whole_range(study: Study, name: str, *, log: bool = False, margin: float = 0.0) -> list[float]:
    """On the axis's scale, with at least `margin` to spare at each end."""

    def ends() -> tuple[float, float]:
        stats = metric_stats(study, name)
        known = np.array([stats.min, stats.min_positive, stats.max], float)
        places = to_scale(np.concatenate([known, values(study, name)]), log)
        places = places[np.isfinite(places)]
        return (float(places.min()), float(places.max())) if len(places) else (0.0, 1.0)

    low, high = study.remember((whole_range, name, log), ends)
    spare = max(0.035 * (high - low), margin) if high > low else max(abs(low), 1.0) * 0.2
    return [low - spare, high + spare]


def metric_axis(
    study: Study,
    name: str,
    theme: Theme,
    *,
    log: bool = False,
    zoom: Sequence[float] = (),
    grid_axis: Axis | None = None,
    title_width: int = 70,
    **more: Any,
) -> dict[str, Any]:
    """`grid_axis` leaves room for the hexagons at the ends."""
    margin = 0.55 * grid_axis.spacing if grid_axis and not zoom else 0.0
    whole = whole_range(study, name, log=log, margin=margin)
    span = to_scale(zoom, log).tolist() if zoom else whole
    axis = theme.axis(
        title={"text": wrapped(axis_title(study, name), title_width), "standoff": 8},
        type="log" if log else "linear",
        range=span,
        uirevision=repr((name, log, span)),
        exponentformat="SI",
        minexponent=3,
        minorloglabels="complete",
    )
    return axis | more


def definitions(study: Study, names: Sequence[str]) -> dict[str, str]:
    """What the page shows when the pointer rests on an axis's title."""
    return {
        axis_title(study, name): study.metrics[name].definition or f"The column “{name}”."
        for name in names
    }
