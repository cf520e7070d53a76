"""The plot tiled with an example from each of its regions."""

import math
from typing import cast

import numpy as np
import pandas as pd

from eraca_dash.arrays import Indices
from eraca_dash.backdrop.grid import to_scale
from eraca_dash.backdrop.row_sets import rows_inside
from eraca_dash.backdrop.sampling import SEED, shuffled
from eraca_dash.backdrop.selection import Selection
from eraca_dash.kinds.kind import Row
from eraca_dash.plotting import shown
from eraca_dash.plotting.likenesses import (
    WITHHELD,
    Box,
    colour_key,
    lettering,
    likeness_of,
    opening_lines,
    picture,
)
from eraca_dash.plotting.pair_figure import PairFigure
from eraca_dash.plotting.parts import Trace
from eraca_dash.plotting.selected import pool_rows, selected_rows
from eraca_dash.study.study import Study, remembered

_SEARCHED = 200_000
_REGIONS = 28
_PLOT_ASPECT = 1.5
_FILLED = 0.9  # of a region's width and height
_WIDEST = 4.5
_FOR_WORDS = 4, 5  # regions across and up
_LETTERS, _LINES = 22, 4


@remembered()
def has_gallery(study: Study) -> bool:
    """Whether it holds the artifacts themselves, and not only their metrics."""
    first = [study.artifacts[:20], *([study.backdrop.take([0])] if study.backdrop else [])]
    rows = (row for frame in first for row in frame.to_dict("records"))
    return any(likeness_of(study, cast(Row, row), 1) for row in rows)


def add_gallery(pair: PairFigure) -> list[Trace]:
    """Tile a figure of one panel. Returns the entries for its key."""
    study, layout, theme = pair.study, pair.layout, pair.canvas.theme
    is_generated, places, spots = _candidates(pair)
    first = next(iter(_rows(study, is_generated, places[:1])), None)
    if not (whole := first and likeness_of(study, first, math.inf)):
        pair.notes.append("There is nothing to show here" if study.shows_content else WITHHELD)
        return []
    across, up = _FOR_WORDS
    if whole.picture:
        across = round(math.sqrt(_REGIONS * _PLOT_ASPECT / np.clip(whole.aspect, 0.7, _WIDEST)))
        up = round(_REGIONS / across)

    scaled = spots * (across, up)
    cells = np.minimum(scaled.astype(int), (across - 1, up - 1))
    off_centre = pd.Series(((scaled - cells - 0.5) ** 2).sum(1))
    nearest = off_centre.groupby(cells @ (up, 1)).idxmin().to_numpy()
    likenesses = []
    for row, (column, line) in zip(
        _rows(study, is_generated, places[nearest]), cells[nearest].tolist(), strict=True
    ):
        likenesses.append(likeness := likeness_of(study, row, _PLOT_ASPECT * up / across))
        x, y, width, height = (column + 0.5) / across, (line + 0.5) / up, 1 / across, 1 / up
        if likeness.picture:
            box = Box(
                x - _FILLED * width / 2, y + _FILLED * height / 2, _FILLED * width, _FILLED * height
            )
            layout.setdefault("images", []).append(picture(likeness, box, centred=True))
        elif likeness.words:
            card = {"bgcolor": theme.paper, "bordercolor": theme.border, "borderpad": 3}
            text = opening_lines(likeness.words, _LETTERS, _LINES)
            layout["annotations"].append(
                lettering(text, x, y, xanchor="center", yanchor="middle", **card)
            )
    noun = "generated row" if is_generated else "artifact"
    pair.notes.append(f"Each region shows the {noun} nearest its centre")
    layout["meta"] |= {"wide": True, "aspect": 1 / _PLOT_ASPECT}
    return colour_key(likenesses)


def _candidates(pair: PairFigure) -> tuple[bool, Indices, np.ndarray]:
    """Whether they are generated, which rows, and their places as shares of the axes.

    They are the backdrop's if it can be shown, and only the selected ones if there are any.
    """
    study, state, backdrop = pair.study, pair.state, pair.study.backdrop
    is_generated = bool(
        backdrop and pair.grid and likeness_of(study, _rows(study, True, np.arange(1))[0], 1)
    )
    if backdrop and is_generated:
        tasks = pair.in_view.tasks
        among = selected_rows(study, state, tasks) or pool_rows(study, state, tasks)
        if state.zoom:  # which may hold few rows of a sample of all
            left, right, bottom, top = state.zoom
            box = Selection.within({state.x: (left, right), state.y: (bottom, top)})
            in_zoom = rows_inside(backdrop, box)
            among = in_zoom & among if among else in_zoom
        places = among.sample(_SEARCHED) if among else shuffled(backdrop.rows, _SEARCHED, SEED)
        columns = [backdrop.column(name)[places] for name in (state.x, state.y)]
    else:
        selected = pair.marks.selected
        places = pair.rows if selected is None else pair.rows[selected[pair.rows]]
        columns = [shown.values(study, name)[places] for name in (state.x, state.y)]
    axes = pair.layout["xaxis"], pair.layout["yaxis"]
    with np.errstate(over="ignore", invalid="ignore"):
        spots = np.column_stack(
            [
                (to_scale(values, axis["type"] == "log") - axis["range"][0]) / np.ptp(axis["range"])
                for values, axis in zip(columns, axes, strict=True)
            ]
        )
    inside = ((spots >= 0) & (spots <= 1)).all(1)
    return is_generated, places[inside], spots[inside]


def _rows(study: Study, is_generated: bool, places: Indices) -> list[Row]:
    backdrop = study.backdrop
    frame = backdrop.take(places) if backdrop and is_generated else study.artifacts.iloc[places]
    return cast(list[Row], frame.to_dict("records"))
