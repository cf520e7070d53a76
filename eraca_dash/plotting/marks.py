"""Artifacts as markers. One trace holds every participant, which draws far faster than one each."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eraca_dash.backdrop.grid import to_scale
from eraca_dash.backdrop.pools import in_tasks
from eraca_dash.backdrop.sampling import out_of_range
from eraca_dash.phrases import counted
from eraca_dash.plotting import shown
from eraca_dash.plotting.axes import axis_range
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.shown import Mask, Rows, values
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import SYMBOLS, Figure
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study

Trace = dict[str, Any]

_MOST_SVG_MARKERS = 1_500
_MOST_HOVER_TEXTS = 5_000
_MOST_LEGEND_ENTRIES = 24
_MOST_PILES = 40  # more counts than this hide the marks and one another
_MOST_TICKS = 200
_NEAR_THE_END = 0.8  # of an axis


class Marks:
    """The artifacts of one view, ready to be drawn on any of its panels."""

    def __init__(self, in_view: InView, canvas: Canvas, *, copies: int = 1) -> None:
        self.study, self.state, self.canvas = in_view.study, in_view.state, canvas
        self.in_view, self.rows = in_view, in_view.rows
        self.selected = shown.selection(self.study, self.state)
        self.thinning: list[str] = []  # what to say of it, once `thinned` has left some out
        self.crowded = len(self.rows) * copies > _MOST_SVG_MARKERS
        # WebGL has a cost for each panel, so across several it pays only for a larger crowd.
        needs_webgl = len(self.rows) * copies > _MOST_SVG_MARKERS * min(copies, 2)
        self._type = "scattergl" if needs_webgl and not canvas.vector else "scatter"

    def drawable(
        self, rows: Rows, x: str, y: str, *, x_log: bool = False, y_log: bool = False
    ) -> Rows:
        xs, ys = values(self.study, x)[rows], values(self.study, y)[rows]
        return rows[(xs > (0 if x_log else -np.inf)) & (ys > (0 if y_log else -np.inf))]

    def thinned(self, rows: Rows, most: int) -> Rows:
        """At most so many: the selected first, then always the same ones, chosen by lot."""
        if len(rows) <= most:
            return rows
        study = self.study
        lots = study.remember("lots", lambda: np.random.default_rng(0).random(len(study.artifacts)))
        lots = lots[rows] - (0 if self.selected is None else self.selected[rows])
        self.thinning = [f"{most:,} of the artifacts drawn, at random"]
        return np.sort(rows[np.argpartition(lots, most)[:most]])

    def points(self, rows: Rows, x: str, y: str, *, size: float = 11, **more: str) -> Trace:
        study, theme = self.study, self.canvas.theme
        symbols = np.array(SYMBOLS)[shown.codes(study, self.state.colour)[rows] % len(SYMBOLS)]
        marker = self._coloured(rows) | {
            "symbol": symbols.tolist(),
            "size": size * 0.6 if self.crowded else size,
            "line": {"color": theme.paper, "width": 0 if self.crowded or size < 6 else 1},
        }
        titles = [escaped(study.metrics[name].title) for name in (x, y)]
        numbers = f"{titles[0]}: %{{x:,.6~g}}<br>{titles[1]}: %{{y:,.6~g}}<extra></extra>"
        return {
            "type": self._type,
            "mode": "markers",
            "x": values(study, x)[rows],
            "y": values(study, y)[rows],
            "customdata": values(study, "id")[rows].tolist(),
            "hovertext": _hover_texts(study)[rows].tolist(),
            "hovertemplate": "%{hovertext}<br>" + numbers,
            "marker": marker,
            "showlegend": False,
        } | more

    def rug(self, rows: Rows, x: str, y: str, *, left: float, bottom: float) -> Trace:
        """Ticks along the bottom and the left edge."""
        rows = rows[:: len(rows) // _MOST_TICKS + 1]  # more would only merge
        count = len(rows)
        marker = self._coloured(np.tile(rows, 2)) | {
            "symbol": ["line-ns-open"] * count + ["line-ew-open"] * count,
            "size": 5,
            "line": {"width": 1.5},
        }
        return {
            "type": "scatter",
            "mode": "markers",
            "x": np.append(values(self.study, x)[rows], np.full(count, left)),
            "y": np.append(np.full(count, bottom), values(self.study, y)[rows]),
            "marker": marker,
            "hoverinfo": "skip",
            "showlegend": False,
        }

    def notes(self, rows: Rows, x: str, y: str, **more: str) -> list[Trace]:
        """Rings on artifacts beyond the backdrop and on the one being read; a count on piles."""
        theme = self.canvas.theme
        xs, ys = values(self.study, x)[rows], values(self.study, y)[rows]
        base = {"type": self._type, "hoverinfo": "skip", "showlegend": False} | more
        traces = []
        rings = [
            (beyond(self.study, rows, x, y), "circle-open", 20, "Beyond the backdrop"),
            (values(self.study, "id")[rows] == self.state.focus, "square-open", 24, ""),
        ]
        for marked, symbol, size, name in rings:
            if marked.any():
                marker = {
                    "symbol": symbol,
                    "size": size / (1 + self.crowded),
                    "color": theme.ink,
                    "line": {"width": 1.2},
                }
                traces.append(
                    base
                    | {
                        "mode": "markers",
                        "x": xs[marked],
                        "y": ys[marked],
                        "marker": marker,
                        "name": name,
                    }
                )
        if not self.crowded:
            spots, sizes = np.unique(xs + 1j * ys, return_counts=True)
            piled = sizes > 1
            if 0 < piled.sum() <= _MOST_PILES / math.sqrt(len(self.in_view.panels) or 1):
                traces.append(base | self._piles(spots[piled], sizes[piled], x))
        return traces

    def _piles(self, spots: NDArray[np.complex128], sizes: Rows, x: str) -> Trace:
        state, inwards = self.state, np.zeros(len(spots), bool)
        if self.in_view.split:  # a count past the edge would seem to be the next panel's
            whole = axis_range(self.study, x, log=state.x_log, whole=state.whole)
            low, high = to_scale(state.zoom[:2], state.x_log).tolist() or whole
            inwards = to_scale(spots.real, state.x_log) > low + _NEAR_THE_END * (high - low)
        return {
            "mode": "text",
            "x": spots.real,
            "y": spots.imag,
            "text": [f"  ×{size}  " for size in sizes],
            "textposition": np.where(inwards, "top left", "top right").tolist(),
            "cliponaxis": False,
        }

    def legend(self) -> list[Trace]:
        """Empty traces for the key. On a page, the participants' key is the sidebar."""
        column = self.state.colour
        if column == "participant" and not self.canvas.standalone:
            return []
        names = shown.code_names(self.study, column)
        present = np.unique(shown.codes(self.study, column)[self.in_view.chosen])
        entries: list[tuple[str, Figure]] = [
            (
                wrapped(names[code], 30, 1),
                {"color": self.canvas.theme.colour(code), "symbol": SYMBOLS[code % len(SYMBOLS)]},
            )
            for code in present[:_MOST_LEGEND_ENTRIES].tolist()
        ]
        if (others := len(present) - len(entries)) > 0:
            entries.append((f"and {others:,} more", {"opacity": 0}))
        return [key_entry(name, marker) for name, marker in entries]

    def caption(self) -> str:
        total = len(self.study.artifacts)
        if not total:
            return "No artifacts yet: add some with “eraca add”"
        parts = [counted(total, "artifact")]
        if len(self.rows) < total:
            parts = [f"{len(self.rows):,} of {parts[0]}"]
        if self.selected is not None:
            parts.append(f"{self.selected[self.rows].sum():,} selected")
        return ", ".join(parts)

    def why_empty(self) -> list[Figure]:
        """An annotation that says so, when the filters leave nothing to draw."""
        if len(self.in_view.on_sheet) or not len(self.study.artifacts):
            return []
        text = "No artifact matches.<br>Show more participants, clear a filter or move the slider."
        return [self.canvas.theme.message(text)]

    def opacity(self, rows: Rows) -> int | NDArray[np.float64]:
        return 1 if self.selected is None else np.where(self.selected[rows], 1, 0.18)

    def _coloured(self, rows: Rows) -> Figure:
        # As numbers on a stepped scale: Plotly parses colour names again for every point.
        palette = self.canvas.theme.palette
        last = len(palette) - 1
        return {
            "color": shown.codes(self.study, self.state.colour)[rows] % len(palette),
            "colorscale": [[index / last, colour] for index, colour in enumerate(palette)],
            "cmin": 0,
            "cmax": last,
            "opacity": self.opacity(rows),
        }


def key_entry(name: str, marker: Figure) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [None],
        "y": [None],
        "name": name,
        "marker": {"size": 9} | marker,
        "showlegend": True,
    }


def beyond(study: Study, rows: Rows, *metrics: str) -> Mask:
    """Which artifacts lie outside the backdrop's range on any of these metrics."""
    outside = np.zeros(len(rows), bool)
    for name in metrics:
        outside |= study.remember((beyond, name), partial(_beyond_own_task, study, name))[rows]
    return outside


def _beyond_own_task(study: Study, metric: str) -> Mask:
    backdrop = study.backdrop
    if backdrop is None or metric not in backdrop.stats:
        return np.zeros(len(study.artifacts), bool)
    made = values(study, metric)
    outside = out_of_range(backdrop, metric, made)
    for task in filter(None, backdrop_tasks(study) if study.has_tasks else ()):
        if (own := study.artifacts[TASK].eq(task).to_numpy(bool, na_value=False)).any():
            outside[own] = out_of_range(backdrop, metric, made[own], in_tasks(backdrop, [task]))
    return outside


def _hover_texts(study: Study) -> NDArray[np.object_]:
    def write() -> NDArray[np.object_]:
        artifacts = study.artifacts
        with_text = len(artifacts) <= _MOST_HOVER_TEXTS
        columns = (
            artifacts[name].tolist() for name in ("participant", "order", "condition", "text")
        )
        return np.array(
            [
                f"<b>{escaped(participant)}</b> · {order}"
                + (f" · {escaped(condition)}" if condition else "")
                + (f"<br>{wrapped(text, 48)}" if with_text and isinstance(text, str) else "")
                for participant, order, condition, text in zip(*columns, strict=True)
            ],
            object,
        )

    return study.remember(_hover_texts, write)
