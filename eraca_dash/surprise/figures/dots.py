"""Designs as markers, whose shape and colour both give the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.marks import Trace, key_entry
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Theme
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.timeline import Floats, Indices, Mask

MOST_DOTS = 6_000
_MOST_SVG_DOTS = 1_500
# Name, symbol, size and colour, in the order of `VERDICTS`.
VERDICT_STYLES = (
    ("Trendsetter", "star", 13, 3),
    ("Follower", "triangle-up", 10, 1),
    ("One-off", "diamond", 9, 4),
    ("Too recent", "square", 8, 2),
)


@dataclass(frozen=True)
class Dots:
    """Every design's spot on one pair of axes. `groups` index `styles`; -1 is a plain dot."""

    view: AnalysisView
    canvas: Canvas
    x: Floats
    y: Floats
    groups: np.ndarray
    strength: Floats  # which marked designs to keep, when there are too many
    hover: str  # what a hover says under the name
    styles: Sequence[tuple[str, str, int, int]] = VERDICT_STYLES
    attribute: str = ""  # what a click selects along with the design
    copies: int = 1  # panels in the figure, which share the limit on dots
    axes: dict[str, str] = field(default_factory=dict)

    @property
    def drawable(self) -> Mask:
        return np.isfinite(self.x) & np.isfinite(self.y)

    def traces(self) -> list[Trace]:
        theme, drawable = self.canvas.theme, self.drawable
        ordinary = _thinned(np.flatnonzero(drawable & (self.groups < 0)), self._most)
        crowded, scale = len(ordinary) * self.copies > _MOST_SVG_DOTS, 0.7 if self.copies > 1 else 1
        size = scale * (4 if crowded else 6)
        traces = [self._trace(ordinary, {"color": theme.muted, "opacity": 0.45, "size": size})]
        if crowded and not self.canvas.vector:
            traces[0]["type"] = "scattergl"
        for group, style in enumerate(self.styles):
            places = np.flatnonzero(drawable & (self.groups == group))
            places = places[np.argsort(-self.strength[places])[: self._most // 20]]
            if len(places):
                traces.append(self._trace(places, _marker(theme, style, scale)))
        focus = self.view.focus
        if focus is not None and drawable[focus]:
            traces.append(self.rings(np.array([focus]), "square-open", 22 * scale))
        return traces

    def rings(self, places: Indices, symbol: str, size: float) -> Trace:
        ring = {
            "symbol": symbol,
            "size": size,
            "color": self.canvas.theme.ink,
            "line": {"width": 1.3},
        }
        return self._trace(_thinned(places, MOST_DOTS // 20), ring)

    def caption(self) -> str:
        """Says so when not every design is drawn."""
        total = int(self.drawable.sum())
        return f"A sample of the {total:,} {self.view.nouns} is drawn." if self.is_sample else ""

    @property
    def is_sample(self) -> bool:
        return bool(self.drawable.sum() > self._most)

    @property
    def _most(self) -> int:
        return min(MOST_DOTS, 2 * MOST_DOTS // self.copies)

    def _trace(self, places: Indices, marker: dict[str, Any]) -> Trace:
        analysis = self.view.analysis
        periods = analysis.timeline.of_design[places].tolist()
        when = {period: analysis.timeline.name(period) for period in set(periods)}
        return {
            "type": "scatter",
            "mode": "markers",
            "x": self.x[places],
            "y": self.y[places],
            "customdata": [[each, self.attribute] for each in self.view.ids(places)],
            "hovertext": [
                f"<b>{wrapped(name, 60, 1)}</b> · {when[period]}"
                for name, period in zip(analysis.names(places), periods, strict=True)
            ],
            "hovertemplate": f"%{{hovertext}}<br>{self.hover}<extra></extra>",
            "marker": marker,
            "showlegend": False,
        } | self.axes


def key(theme: Theme, styles: Sequence[tuple[str, str, int, int]] = VERDICT_STYLES) -> list[Trace]:
    return [key_entry(escaped(style[0]), _marker(theme, style, 1)) for style in styles]


def keyed_layout(theme: Theme, **layout: Any) -> dict[str, Any]:
    """A layout with its key in a row above the plot."""
    legend = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "font": {"size": 11}}
    legend |= {"itemclick": False, "itemdoubleclick": False}
    margin = {"l": 64, "r": 16, "t": 34, "b": 44}
    return theme.layout(showlegend=True, legend=legend, margin=margin) | layout


def _marker(theme: Theme, style: tuple[str, str, int, int], scale: float) -> dict[str, Any]:
    _, symbol, size, colour = style
    outline = {"color": theme.ink, "width": 0.6}
    return {"symbol": symbol, "size": size * scale, "color": theme.colour(colour), "line": outline}


def _thinned(places: Indices, most: int) -> Indices:
    if len(places) <= most:
        return places
    return np.sort(np.random.default_rng(0).choice(places, most, replace=False))
