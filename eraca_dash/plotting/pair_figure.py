"""What every view of one metric pair shares: its backdrop, its axes and what it says of itself."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd

from eraca_dash.phrases import counted
from eraca_dash.plotting import backdrops, choices, hexagons, shown
from eraca_dash.plotting.axes import definitions, far_artifacts, metric_axis
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.contours import Panel
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.marks import MOST_MARKS, Marks
from eraca_dash.plotting.overlay import hexagon_keys, hexagon_tables, is_overlaid, paint_overlay
from eraca_dash.plotting.parts import (
    KEY_ABOVE,
    Trace,
    flowing,
    heading,
    key_entry,
    line_entry,
    shape,
)
from eraca_dash.plotting.selected import outline_key, outlines, selection_of
from eraca_dash.plotting.text import escaped
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.plane_shares import why_spread_misleads
from eraca_dash.study.study import Study

NO_METRICS = "This study has no numeric column to draw."
_SHORT_KEY = 4
_CAPTION_WIDTH = 64  # letters, for a figure as wide as one column of a paper


class PairFigure:
    def __init__(
        self, in_view: InView, canvas: Canvas, width: float = 1.0, *, by_order: bool = False
    ) -> None:
        """The panels take the first `width` of the plot."""
        study, state = in_view.study, in_view.state
        if (
            is_overlaid(study, state)
            or choices.is_crowd(study)
            or len(study.artifacts) > MOST_MARKS
        ):
            canvas = replace(canvas, theme=canvas.theme.faded())
        self.study, self.state, self.canvas, self.in_view = study, state, canvas, in_view
        self.width, self.notes = width, list[str]()
        self.grid = backdrops.pair_grid(study, state)
        paint = partial(
            backdrops.paint_backdrop, study, [self.grid] if self.grid else [], state, canvas
        )
        self.painted = paint([in_view.tasks])
        self.backdrop = self.painted["panels"][0] if self.grid else None
        self._parts = sorted(set(in_view.panel_tasks))
        if self._parts != [in_view.tasks]:
            self.painted = paint(self._parts)
        self.overlay = paint_overlay(in_view, [self.grid] if self.grid else [], canvas)
        self.marks = Marks(in_view, canvas, by_order=by_order)
        self.rows = self.drawable(in_view.rows)
        on_sheet = self.drawable(in_view.on_sheet) if in_view.is_zoomed else self.rows
        self._left_out = len(in_view.on_sheet) - len(on_sheet)
        self.layout = explore_layout(study, state, canvas, self.marks, [state.x, state.y])
        self.layout["meta"]["pair"] = [state.x, state.y]
        far = len(far_rows(study, state, self.rows)) if state.x and not state.zoom else 0
        outside = self.backdrop["outside"] if self.backdrop and not state.zoom else 0
        self.far_count = far + outside
        self._far = offer_far(self.layout, state, generated=outside, artifacts=far)

    def drawable(self, rows: shown.Rows) -> shown.Rows:
        state = self.state
        return self.marks.drawable(rows, state.x, state.y, x_log=state.x_log, y_log=state.y_log)

    def draw_marks(
        self, panels: Iterable[tuple[shown.Rows, dict[str, str]]], size: float
    ) -> list[Trace]:
        """These artifacts, on these axes."""
        laid = [Panel(rows, self.state.x, self.state.y, axes) for rows, axes in panels]
        return self.marks.draw(self.layout, laid, size=size)

    def axis(self, letter: str, **more: Any) -> Figure:
        """The "x" or the "y" axis."""
        state, grid = self.state, self.grid
        if letter == "x":
            name, log, zoom, along = state.x, state.x_log, state.zoom[:2], grid.x if grid else None
        else:
            name, log, zoom, along = state.y, state.y_log, state.zoom[2:], grid.y if grid else None
        theme, whole = self.canvas.theme, state.whole
        return metric_axis(
            self.study, name, theme, log=log, zoom=zoom, whole=whole, grid_axis=along, **more
        )

    def behind(self, place: int) -> backdrops.Panel | None:
        """The backdrop of the panel at this place on the sheet."""
        part = self._parts.index(self.in_view.panel_tasks[place])
        return self.painted["panels"][part] if self.grid else None

    def lay_backdrop(self, xref: str = "x", yref: str = "y", place: int = 0) -> None:
        """Put the hexagons on a panel, with any region or hexagon that the view points to."""
        state = self.state
        logs = "x" * state.x_log + "y" * state.y_log
        shapes = outlines(selection_of(state), state.x, state.y, self.canvas.theme, logs)
        line = {"color": self.canvas.theme.accent, "width": 2}
        if (behind := self.behind(place)) and not self.overlay["covers"]:
            hexagons.placed(self.layout, behind["layers"], xref, yref)
        if self.overlay["panels"]:
            hexagons.placed(self.layout, self.overlay["panels"][place]["layers"], xref, yref)
        if self.grid and state.spot:
            path = hexagons.outline(self.grid, *self.grid.locate(state.spot[:1], state.spot[1:]))
            shapes.append({"type": "path", "path": path, "line": line})
        if state.outline:
            shapes.append(shape("rect", state.outline, line=line | {"dash": "dash"}))
        hexagons.placed(self.layout, {"images": [], "shapes": shapes}, xref, yref)

    @property
    def _pointed_to(self) -> list[Trace]:
        """Entries for the key."""
        accent, key = self.canvas.theme.accent, []
        if self.grid and self.state.spot:
            hexagon = {"symbol": "hexagon-open", "color": accent, "line": {"width": 2}}
            key.append(key_entry("Hexagon being read", hexagon))
        if self.state.outline:
            key.append(line_entry("Region of a finding", {"color": accent, "dash": "dash"}))
        return key

    def figure(self, traces: list[Trace], *, key: list[Trace], bars_reach: float = 1) -> Figure:
        """The colour bars share the plot's height from its foot to `bars_reach`."""
        layout, backdrop, theme = self.layout, self.backdrop, self.canvas.theme
        if backdrop and backdrop["drawn"]:
            keys = hexagon_keys(self.painted, self.overlay, theme)
            length = bars_reach / len(keys)
            traces += [
                hexagons.key_bar(each, theme, len=length, y=place * length, yanchor="bottom")
                for place, each in enumerate(keys)
            ]
            if len(self._parts) == 1:  # the read-out cannot tell one panel from another
                layout["meta"]["hexagons"] = self.painted["panels"][0]["hover"]
                if self.overlay["read_out"]:
                    layout["meta"]["overlay"] = self.overlay["read_out"]
        elif not (len(self.rows) or layout["annotations"] or self.notes):
            layout["annotations"].append(
                theme.message("Nothing to draw here.<br>Reset the zoom, or turn off a log axis.")
            )
        key = [*key, *self._pointed_to, *outline_key(layout)]
        layout["showlegend"] = bool(key)
        if len(key) > _SHORT_KEY and not self.canvas.standalone:  # clear of the plot's buttons
            layout["legend"] |= {"x": 0.42, "xanchor": "center"}
        caption(layout, self.canvas, self._contents(), self._omissions())
        return {"data": [*traces, *flowing(key)], "layout": layout}

    def _contents(self) -> list[str]:
        if self.backdrop:
            zoomed = " in this zoom" if self.state.zoom else ""
            return [self.marks.caption(), f"{self.backdrop['drawn']:,} generated{zoomed}"]
        lacking = (
            "The backdrop lacks one of these metrics" if self.study.backdrop else "No backdrop"
        )
        return [self.marks.caption(), lacking]

    def _omissions(self) -> list[str]:
        generated = self.backdrop["left_out"] if self.backdrop else 0
        left_out = say_missing(self.state, generated=generated, artifacts=self._left_out)
        notes = [*self.in_view.omissions, *self._far, *self.marks.notes, *self.overlay["notes"]]
        misleads = why_spread_misleads(self.study, [self.state.x, self.state.y])
        return [*left_out, *notes, *self.notes, *filter(None, [misleads])]


def far_rows(study: Study, state: ViewState, rows: shown.Rows) -> shown.Rows:
    """Those of these artifacts that lie off the axes of the view's pair."""
    across = far_artifacts(study, rows, state.x, log=state.x_log, whole=state.whole)
    return rows[across | far_artifacts(study, rows, state.y, log=state.y_log, whole=state.whole)]


def _listed(generated: int, artifacts: int) -> str:
    counts = {"generated artifact": generated, "artifact": artifacts}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def say_missing(state: ViewState, *, generated: int, artifacts: int) -> list[str]:
    listed = _listed(generated, artifacts)
    logged = " or not positive" if state.x_log or state.y_log else ""
    return [f"{listed} left out (missing{logged})"] if listed else []


def offer_far(layout: Figure, state: ViewState, *, generated: int, artifacts: int) -> list[str]:
    """What to say of the rows that lie off the axes. The page gets a button that shows them."""
    listed = _listed(generated, artifacts)
    if not listed:
        return []
    if state.whole:
        return [f"{listed} too large to draw (beyond ±1e300)"]
    layout["meta"]["far"] = "Show far values"
    return [f"{listed} far outside the axes"]


def explore_layout(
    study: Study, state: ViewState, canvas: Canvas, marks: Marks, metrics: list[str]
) -> Figure:
    return canvas.theme.layout(
        margin={"l": 66, "r": 84, "t": 42, "b": 52},
        legend=KEY_ABOVE | {"traceorder": "grouped", "tracegroupgap": 0},
        annotations=marks.why_empty(),
        clickanywhere=not canvas.standalone,
        hoveranywhere=not canvas.standalone,
        uirevision=state.page,
        selectionrevision=zlib.crc32(
            repr((state.selected, state.lasso, state.pick, state.search)).encode()
        )
        + 1,
        meta={"definitions": definitions(study, metrics), "time": shown.time_caption(study, state)},
    )


def caption(layout: Figure, canvas: Canvas, contents: list[str], omissions: list[str]) -> None:
    """Say what is drawn. A page shows this under the plot; a lone figure prints its omissions."""
    layout["meta"]["caption"] = " · ".join([*contents, *omissions])
    if canvas.standalone and omissions:
        lines = [line for each in omissions for line in wrap(each, _CAPTION_WIDTH)]
        layout["margin"]["b"] += 5 + 13 * len(lines)
        text, font = "<br>".join(map(escaped, lines)), {"size": 10, "color": canvas.theme.muted}
        below = heading(text, 0, 0, align="left", yshift=-layout["margin"]["b"], font=font)
        layout["annotations"].append(below)


def pair_numbers(in_view: InView) -> pd.DataFrame:
    study, state = in_view.study, in_view.state
    grid = backdrops.pair_grid(study, state)
    counts = hexagon_tables(in_view, [grid] if grid else [])
    return view_numbers(in_view, [state.x, state.y] if state.x else [], counts)


def view_numbers(in_view: InView, metrics: list[str], tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The artifacts on show and then the hexagons, told apart by `layer`."""
    study, rows = in_view.study, in_view.rows
    selected = shown.selection(study, in_view.state)
    artifacts = study.artifacts.iloc[rows]
    about = [
        name
        for name in ("id", "participant", "condition", "group", "order", "time", "text")
        if artifacts[name].replace("", np.nan).notna().any()
    ]
    artifacts = artifacts[list(dict.fromkeys([*about, *in_view.labels, *metrics]))]
    if selected is not None:
        artifacts = artifacts.assign(selected=selected[rows])
    layers = pd.concat([artifacts, *tables], ignore_index=True)
    # Whole numbers stay whole beside the other layer's empty cells.
    whole = [name for part in (artifacts, *tables) for name in part.select_dtypes("int")]
    layers = layers.astype(dict.fromkeys(whole, "Int64"))
    kinds = np.where(np.arange(len(layers)) < len(artifacts), "artifact", "hexagon")
    layers.insert(0, "layer", kinds, allow_duplicates=True)
    return layers
