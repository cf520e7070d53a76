"""Every pair of the chosen metrics, with their histograms on the diagonal."""

from dataclasses import replace
from itertools import combinations, combinations_with_replacement

import numpy as np
import pandas as pd

from eraca_dash.backdrop.grid import Grid, default_columns, view_grid
from eraca_dash.backdrop.precomputed import CORNER_METRICS
from eraca_dash.phrases import counted
from eraca_dash.plotting import choices, hexagons
from eraca_dash.plotting.axes import far_artifacts, metric_axis
from eraca_dash.plotting.backdrops import has_backdrop, histogram, paint_backdrop
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.contours import Panel
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.marks import Marks
from eraca_dash.plotting.overlay import hexagon_keys, hexagon_tables, paint_overlay
from eraca_dash.plotting.pair_figure import caption, explore_layout, offer_far, view_numbers
from eraca_dash.plotting.panels import axis_name, domains, frame, layout_key
from eraca_dash.plotting.parts import flowing, scatter
from eraca_dash.plotting.selected import (
    histogram_entry,
    outline_key,
    outlines,
    selected_histogram,
    selection_of,
)
from eraca_dash.plotting.shown import values
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study

MOST_METRICS = 12
_BAR_WIDTH = 0.13
_MOST_MARKS = 1_000  # a panel this small shows no more


def chosen_metrics(study: Study, state: ViewState) -> list[str]:
    """In the study's order, in which their pairs were counted at import."""
    chosen = [name for name in study.metrics if name in state.metrics]
    return chosen[:MOST_METRICS] or choices.drawable_metrics(study)[:CORNER_METRICS]


def in_view(study: Study, state: ViewState) -> InView:
    return InView(study, state, zooms=False, one_task=True)


def draw(study: Study, state: ViewState, canvas: Canvas) -> Figure:
    canvas = replace(canvas, theme=canvas.theme.faded())  # for the sake of small marks
    names, theme = chosen_metrics(study, state), canvas.theme
    count = len(names)
    if count < 2:
        return theme.empty_figure("Choose at least two metrics.")
    copies = count * (count - 1) // 2
    marks = Marks(in_view(study, state), canvas, copies=copies, most=_MOST_MARKS)
    grids = _grids(study, state, names)
    painted = paint_backdrop(study, list(grids.values()), state, canvas, [marks.in_view.tasks])
    panels = dict(zip(grids, painted["panels"], strict=True))
    overlay = paint_overlay(marks.in_view, list(grids.values()), canvas)
    over = dict(zip(grids, overlay["panels"], strict=False))
    keys = hexagon_keys(painted, overlay, theme) if painted["most"] else []
    layout = explore_layout(study, state, canvas, marks, names) | _axes(
        study, state, names, grids, canvas
    )
    layout["margin"] = {"l": 104, "r": 10, "t": 10, "b": 66}
    layout["legend"] |= {
        "orientation": "v",
        "x": 0.82 - _BAR_WIDTH * len(keys[1:]),
        "xanchor": "right",
        "y": 0.94,
        "yanchor": "top",
    }

    selection, scatters, histograms = selection_of(state), [], []
    layout |= {"images": [], "shapes": []}
    for column, row in combinations_with_replacement(range(count), 2):
        x, y = pair = names[column], names[row]
        xref, yref = axis_name("x", column), axis_name("y", row)
        if x != y:
            scatters.append(Panel(marks.rows, x, y, {"xaxis": xref, "yaxis": yref}))
            drawn = {"images": [], "shapes": outlines(selection, x, y, theme, spans=False)}
            hexagons.placed(layout, drawn, xref, yref)
        if pair in panels and x != y:
            if not overlay["covers"]:
                hexagons.placed(layout, panels[pair]["layers"], xref, yref)
            if over:
                hexagons.placed(layout, over[pair]["layers"], xref, yref)
        elif pair in panels:
            span = layout[layout_key(yref)]["domain"]
            histograms.append({"metric": x, "axis": xref, "span": span})
            layout["shapes"].append(histogram(panels[pair]["x_histogram"], span, xref, theme))
            if over and (outline := over[pair]["histograms"].get("x")):
                layout["shapes"].append(selected_histogram(outline, span, xref, theme))
            band = {"xref": xref, "yref": "paper", "y0": span[0], "y1": span[1]}
            layout["shapes"] += [each | band for each in outlines(selection, x, "", theme)]
        elif x != y:
            across, up = (layout[layout_key(name)]["domain"] for name in (xref, yref))
            layout["shapes"].append(frame(across, up, theme))
    traces = marks.draw(layout, scatters, size=2 + 20 / count, rings=False)
    # No panel uses the last column's axis, and Plotly draws only those that a trace names.
    last = {"xaxis": axis_name("x", count - 1), "yaxis": axis_name("y", count - 1)}
    traces.append(scatter("markers", [None], [None], **last))
    for place, each in enumerate(keys):
        placing = {"x": 0.86 - _BAR_WIDTH * place, "y": 0.94, "yanchor": "top", "len": 0.42}
        traces.append(hexagons.key_bar(each, theme, **placing) | {"yaxis": "y2"})

    key = [*marks.legend(), *outline_key(layout)]
    if histograms and canvas.standalone:
        key.append(histogram_entry(theme))
    layout |= {"showlegend": bool(key), "dragmode": "lasso"}
    layout["meta"] |= {"corner": names, "histograms": histograms}
    left_out = max((panel["left_out"] for panel in painted["panels"]), default=0)
    undrawn = f"Up to {counted(left_out, 'generated artifact')} left out of a panel (missing)"
    omissions = [undrawn] if left_out else []
    missing = np.any([~np.isfinite(values(study, name)[marks.rows]) for name in names], axis=0)
    if incomplete := int(missing.sum()):
        omissions.append(f"{counted(incomplete, 'artifact')} left out of some panels (missing)")
    omissions += marks.in_view.omissions
    outside = max((panel["outside"] for panel in painted["panels"]), default=0)
    far = [far_artifacts(study, marks.rows, name, whole=state.whole) for name in names]
    said = offer_far(layout, state, generated=outside, artifacts=int(np.any(far, axis=0).sum()))
    omissions += [f"Up to {each}" for each in said] + marks.notes + overlay["notes"]
    caption(layout, canvas, [marks.caption(), "Click a panel to open its pair"], omissions)
    return {"data": [*traces, *flowing(key)], "layout": layout}


def numbers(study: Study, state: ViewState) -> pd.DataFrame:
    names = chosen_metrics(study, state)
    grids = _grids(study, state, names)
    pairs = [grids[pair] for pair in combinations(names, 2) if pair in grids]
    shown = in_view(study, state)
    return view_numbers(shown, names, hexagon_tables(shown, pairs))


def _grids(study: Study, state: ViewState, names: list[str]) -> dict[tuple[str, str], Grid]:
    backdrop = study.backdrop
    if backdrop is None:
        return {}
    columns = (
        max(2, state.columns // 2) if state.columns else default_columns(backdrop, corner=True)
    )
    return {
        (x, y): view_grid(backdrop, x, y, columns=columns, whole=state.whole)
        for x, y in combinations_with_replacement(names, 2)
        if has_backdrop(study, x, y)
    }


def _axes(
    study: Study,
    state: ViewState,
    names: list[str],
    grids: dict[tuple[str, str], Grid],
    canvas: Canvas,
) -> Figure:
    """An x axis for each column, and a y axis for each row."""
    count, theme = len(names), canvas.theme
    spans = domains(count, 0.014)
    small: Figure = {
        "fixedrange": True,  # Corner has no zoom that a link or an export could keep.
        "nticks": 5,
        "ticklen": 3,
        "tickangle": 0,
        "tickfont": {"size": 9, "color": theme.muted},
    }
    axes = {}
    for index, name in enumerate(names):
        grid = grids.get((name, name))
        # A rating's first and last bars need room, and other metrics need no more than usual.
        bars = grid.x if grid and grid.x.bar_shift else None
        for letter, domain, anchor, width in (
            ("x", spans[index], axis_name("y", count - 1), max(10, 112 // count)),
            ("y", spans[-1 - index], "x", max(9, 92 // count)),
        ):
            axis = metric_axis(
                study, name, theme, whole=state.whole, grid_axis=bars, title_width=width
            )
            axis["title"] |= {"font": {"size": 10 if count > 4 else 12}, "standoff": 4}
            placed = {"domain": domain, "anchor": anchor}
            axes[layout_key(axis_name(letter, index))] = axis | placed | small
    axes["yaxis"]["visible"] = False  # the first row holds only a histogram
    return axes


VIEW = DrawablePage(ViewState, draw, numbers, shows=("metrics",), in_view=in_view)
