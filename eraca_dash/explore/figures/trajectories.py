"""How each participant's work moved: a panel for each or, in a crowd, an arrow for each."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eraca_dash.backdrop.grid import to_scale
from eraca_dash.explore.figures.series import Path, Series, mean_arrow, steps
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.in_view import PANELS_A_SHEET, InView
from eraca_dash.plotting.marks import PICKED
from eraca_dash.plotting.pair_figure import NO_METRICS, PairFigure, pair_numbers
from eraca_dash.plotting.panels import lay_panels
from eraca_dash.plotting.parts import Trace, line_entry, scatter
from eraca_dash.plotting.shown import values
from eraca_dash.plotting.text import escaped
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study

MOST_PEOPLE_APART = 2 * PANELS_A_SHEET
_LONGEST_JOINED = 12  # an arrow for every step of a longer series is a scribble
_MOST_ARROWS = 600  # so are more people's than this
_PARTS, _BY_PARTS = 5, "Mean of each fifth of a series"
_NARROWEST = 0.3  # of an axis
_MARKER = 10


def in_view(study: Study, state: ViewState) -> InView:
    people = shown.present(shown.codes(study, "participant")[shown.chosen(study, state)])
    split = "participant"
    if len(people) > MOST_PEOPLE_APART and not state.apart and state.sheet == 1:
        split = "condition" if choices.has_few_conditions(study) else ""
    return InView(study, state, split=split, one_task=True)


def draw(study: Study, state: ViewState, canvas: Canvas) -> Figure:
    if not state.x:
        return canvas.theme.empty_figure(NO_METRICS)
    faded = replace(canvas, theme=canvas.theme.faded())
    pair = PairFigure(in_view(study, state), faded, by_order=True)
    traces, key = (_apart if pair.in_view.split == "participant" else _together)(pair)
    bars_reach = 1.0
    if any(len(each["x"]) and "coloraxis" in each.get("marker", ()) for each in traces):
        bars_reach = 0.7 if pair.overlay["key"] else 0.5
    pair.layout["coloraxis"] = _order_scale(pair, bars_reach)
    return pair.figure(traces, key=[*key, *pair.marks.legend()], bars_reach=bars_reach)


def numbers(study: Study, state: ViewState) -> pd.DataFrame:
    return pair_numbers(in_view(study, state))


def _apart(pair: PairFigure) -> tuple[list[Trace], list[Trace]]:
    """The traces and the key of a panel for each person."""
    series, ink = Series(pair), pair.canvas.theme.ink
    opacity = 0.85 if pair.marks.selected is None else 0.25
    panels, people = list(lay_panels(pair)), shown.codes(pair.study, "participant")
    is_long = series.lengths.max(initial=0) > _LONGEST_JOINED
    marks = pair.draw_marks(panels, size=6 if is_long else _MARKER)
    path = series.means(_PARTS, pair.in_view.on_sheet) if is_long else steps(pair)
    arrows = [
        _arrows(path.where(people[path.rows] == person), ink, 1.6 if is_long else 1, is_long)
        | axes
        | {"opacity": opacity}
        for person, (_, axes) in zip(pair.in_view.panels or [-1], panels, strict=True)
    ]
    if is_long:
        return [*marks, *arrows], [_arrow_entry(_BY_PARTS, ink, 1.6)]
    return [*arrows, *marks], [_arrow_entry("To the next artifact", ink, 1)]


def _together(pair: PairFigure) -> tuple[list[Trace], list[Trace]]:
    """The same for a crowd: an arrow for each person, and their mean."""
    study, state, marks, theme = pair.study, pair.state, pair.marks, pair.canvas.theme
    series, codes = Series(pair), shown.codes(study, pair.in_view.split)
    panels, rows = list(lay_panels(pair)), pair.in_view.on_sheet
    halves, fifths = series.means(2, rows), series.means(_PARTS, rows[marks.is_picked(rows)])
    if (count := int(halves.follows.sum())) > _MOST_ARROWS:
        pair.notes.append(f"Only the mean of the {count:,} people’s arrows is drawn")
    others = ~marks.is_picked(halves.rows) & (count <= _MOST_ARROWS)
    faint = 0.35 if count > 100 * len(panels) or state.highlight else 0.9
    traces, key = [], {}
    for code, (_, axes) in zip(pair.in_view.panels or [0], panels, strict=True):
        here = codes[halves.rows] == code
        each = halves.where(here & others)
        heads = np.repeat(each.rows[each.follows], 3)
        names = list(map(escaped, values(study, "participant")[heads]))
        readable = {"hoverinfo": "text", "hovertext": names} | marks.identities(heads)
        for name, path, colour, width, more in (
            (
                "A person, first half to second",
                each,
                theme.colour(0),
                1,
                readable | {"opacity": faint},
            ),
            ("Their mean", mean_arrow(halves.where(here), state), theme.ink, 2.4, {}),
            (_BY_PARTS, fifths.where(codes[fifths.rows] == code), theme.colour(PICKED), 2, {}),
        ):
            traces.append(_arrows(path, colour, width) | more | axes)
            if path.follows.any():
                key[name] = _arrow_entry(name, colour, width)
    marked = [(own[marks.stand_out(own) | series.is_alone(own)], axes) for own, axes in panels]
    if count and not state.zoom:
        ever = series.means(2, np.flatnonzero(pair.in_view.chosen))  # so that the axes hold still
        _close_in(pair, ever, np.concatenate([own for own, _ in marked]))
    return [*pair.draw_marks(marked, size=9), *traces], list(key.values())


def _close_in(pair: PairFigure, path: Path, rows: shown.Rows) -> None:
    """Narrow the axes to a path and some artifacts. Means lie in a small part of the range."""
    state = pair.state
    for letter, name, along, log in (
        ("x", state.x, path.x, state.x_log),
        ("y", state.y, path.y, state.y_log),
    ):
        places = to_scale(np.append(along, values(pair.study, name)[rows]), log)
        axes = [axis for key, axis in pair.layout.items() if key.startswith(f"{letter}axis")]
        low, high = axes[0]["range"]
        spare = max(0.05 * (high - low), (_NARROWEST * (high - low) - np.ptp(places)) / 2)
        span = np.clip([places.min() - spare, places.max() + spare], low, high).tolist()
        for axis in axes:
            axis |= {"range": span, "uirevision": repr((name, log, span))}


def _arrows(path: Path, colour: str, width: float, between_means: bool = True) -> Trace:
    """Those between marks stop short of them."""
    x, y = path.x, path.y
    ends = np.flatnonzero(path.follows)
    ends = ends[(x[ends - 1] != x[ends]) | (y[ends - 1] != y[ends]) | between_means]
    gaps = np.full(len(ends), np.nan)
    x, y = (np.column_stack([each[ends - 1], each[ends], gaps]).ravel() for each in (x, y))
    head: Figure = {
        "symbol": "arrow",
        "angleref": "previous",
        "standoff": 0 if between_means else _MARKER / 2,
        "size": np.tile([0, 7 + 2 * width, 0], len(ends)),
    }
    head |= {"color": colour, "opacity": 1, "line": {"width": 0}}
    return scatter("lines+markers", x, y, line={"color": colour, "width": width}, marker=head)


def _arrow_entry(name: str, colour: str, width: float) -> Trace:
    head = {"symbol": "arrow-right", "color": colour, "size": 9, "line": {"color": colour}}
    entry = line_entry(name, {"color": colour, "width": width})
    return entry | {"mode": "lines+markers", "marker": head}


def _order_scale(pair: PairFigure, foot: float) -> Figure:
    """Its bar stands above the backdrop's, which reach to `foot`."""
    theme, orders = pair.canvas.theme, values(pair.study, "order")
    first, last = (float(orders.min()), float(orders.max())) if len(orders) else (1, 2)
    return {
        "colorscale": [
            [place / (len(theme.sequence) - 1), colour]
            for place, colour in enumerate(theme.sequence)
        ],
        "cmin": first,
        "cmax": max(last, first + 1),
        "showscale": foot < 1,
        "colorbar": theme.colour_bar(
            "Order", tickvals=[first, last], len=max(0.92 - foot, 0), y=1, yanchor="top"
        ),
    }


VIEW = DrawablePage(ViewState, draw, numbers, in_view=in_view)
