"""Pinned artifacts and generated rows, drawn beside the plot and joined to their marks."""

import math
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple, cast

import numpy as np

from eraca_dash.backdrop.grid import to_scale
from eraca_dash.kinds.kind import Row
from eraca_dash.phrases import counted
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
from eraca_dash.plotting.panels import layout_key, panel_axes
from eraca_dash.plotting.parts import Trace, key_entry, scatter, shape
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.roles import TASK

MOST_CALLOUTS = 6
_LEFT = 0.7  # where their column starts
_GAP = 0.03
_HEADING, _TALLEST = 0.045, 0.34  # as shares of the plot's height
_PLOT_ASPECT = 1.6
_LETTERS, _LINES_IN_ALL = 28, 22


class _Pin(NamedTuple):
    row: Row
    heading: str
    panel: int
    is_generated: bool = False


def plot_width(state: ViewState) -> float:
    """The share of the figure that the callouts leave to the plot."""
    return _LEFT - _GAP if state.callouts or state.examples else 1.0


def add_callouts(pair: PairFigure, traces: list[Trace]) -> list[Trace]:
    """Add them to a figure whose axes are laid. Returns their entries for the key."""
    state, layout, theme = pair.state, pair.layout, pair.canvas.theme
    if not (pinned := len(state.callouts) + len(state.examples)):
        return []
    found = [(pin, spot) for pin in _pins(pair) if (spot := _spot(pair, pin))]
    drawn = sorted(found[:MOST_CALLOUTS], key=lambda each: -each[1][1])
    if len(drawn) < pinned:
        why = "not in this view" if len(found) < pinned else f"past the first {MOST_CALLOUTS}"
        pair.notes.append(f"{counted(pinned - len(drawn), 'callout')} left out ({why})")
    if not pair.study.shows_content:
        pair.notes.append(WITHHELD)
    layout["meta"] |= {"wide": True, "aspect": 1 / _PLOT_ASPECT}

    height = min(_TALLEST, 1 / max(len(drawn), 1))
    inside = Box(_LEFT, 0, 1 - _LEFT, height - _HEADING - 0.015)
    likenesses, key = [], []
    tops = _stacked([y + height / 4 for _, (_, y) in drawn], height)
    spots = [spot for _, spot in drawn]
    # The shortest lines in all never cross.
    tops = list(min(permutations(tops), key=lambda order: sum(map(_length, spots, order))))
    for (pin, (x, y)), top in zip(drawn, tops, strict=True):
        likeness = likeness_of(pair.study, pin.row, _PLOT_ASPECT * inside.width / inside.height)
        likenesses.append(likeness)
        text = f"<b>{wrapped(pin.heading, _LETTERS, 1)}</b>"
        if likeness.words:
            lines = max(2, int(height * _LINES_IN_ALL) - 1)
            text += "<br>" + opening_lines(likeness.words, _LETTERS, lines)
        layout["annotations"].append(lettering(text, _LEFT, top, xanchor="left", yanchor="top"))
        if likeness.picture:
            box = inside._replace(top=top - _HEADING)
            layout.setdefault("images", []).append(picture(likeness, box))
        ends, line = (x, _LEFT - 0.003, y, top - _HEADING / 2), {"color": theme.ink, "width": 0.8}
        layout["shapes"].append(shape("line", ends, xref="paper", yref="paper", line=line))
        if pin.is_generated:
            marker = {"symbol": "hexagon", "color": theme.ink, "size": 9}
            at = [pin.row[state.x]], [pin.row[state.y]]
            traces.append(scatter("markers", *at, marker=marker, **panel_axes(pair, pin.panel)))
            key = [key_entry("Generated example", marker)]
    return [*key, *colour_key(likenesses)]


def _pins(pair: PairFigure) -> Iterator[_Pin]:
    """Those that the view shows, with their panels."""
    study, state, in_view = pair.study, pair.state, pair.in_view
    rows = in_view.rows
    if state.callouts:
        for at in rows[study.artifacts["id"].isin(state.callouts).to_numpy()[rows]].tolist():
            row = cast(Row, study.artifacts.iloc[at].to_dict())
            code = shown.codes(study, in_view.split)[at] if in_view.split else None
            panel = 0 if code is None else in_view.panels.index(code)
            yield _Pin(row, f"{row['participant']} · {row['order']}", panel)
    if study.backdrop and pair.grid and state.examples:
        for taken in study.backdrop.take(list(state.examples)).to_dict("records"):
            row, group = cast(Row, taken), taken.get("group")
            over = [not tasks or row.get(TASK) in tasks for tasks in in_view.panel_tasks]
            if any(over) and (not state.groups or group in state.groups):
                heading = f"Generated · {group}" if group else "Generated"
                yield _Pin(row, heading, over.index(True), is_generated=True)


def _spot(pair: PairFigure, pin: _Pin) -> tuple[float, float] | None:
    """In shares of the plot. None if it lacks a value, or lies off the axes."""
    shares = []
    for name, axis in zip(
        (pair.state.x, pair.state.y), panel_axes(pair, pin.panel).values(), strict=True
    ):
        along = pair.layout[layout_key(axis)]
        (place,) = to_scale(np.array([pin.row[name]], float), along["type"] == "log")
        if not along["range"][0] <= place <= along["range"][1]:
            return None
        shares.append(float(np.interp(place, along["range"], along["domain"])))
    return shares[0], shares[1]


def _length(spot: tuple[float, float], top: float) -> float:
    return math.dist(spot, (_LEFT, top - _HEADING / 2))


def _stacked(wanted: list[float], height: float) -> list[float]:
    """Tops near those wanted, which fall, so that no two boxes overlap or leave the plot."""
    tops, ceiling = [], 1.0
    for place, top in enumerate(wanted):
        tops.append(max(min(top, ceiling), height * (len(wanted) - place)))
        ceiling = tops[-1] - height
    return tops
