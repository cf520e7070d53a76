"""Designs as markers, whose shape and colour both give the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import KEY_ABOVE, Trace, key_entry, scatter
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.surprise.figures.analysis_view import AnalysisView

MOST_DOTS = 6_000
_MOST_SVG_DOTS = 1_500


class DotStyle(NamedTuple):
    name: str
    symbol: str
    size: int
    colour: int  # an index into the theme's palette

    def marker(self, theme: Theme, scale: float = 1) -> Figure:
        paint = {"color": theme.colour(self.colour), "line": {"color": theme.ink, "width": 0.6}}
        return {"symbol": self.symbol, "size": self.size * scale, **paint}


# In the order of `VERDICTS`.
VERDICT_STYLES = (
    DotStyle("Trendsetter", "star", 13, 3),
    DotStyle("Follower", "triangle-up", 10, 1),
    DotStyle("One-off", "diamond", 9, 4),
    DotStyle("Too recent", "square", 8, 2),
    DotStyle("Matched", "hexagon", 10, 5),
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
    styles: Sequence[DotStyle] = VERDICT_STYLES
    attribute: str = ""  # what a click selects along with the design
    panels: int = 1  # of the figure, which share the limit on dots

    @property
    def drawable(self) -> Mask:
        return np.isfinite(self.x) & np.isfinite(self.y)

    @cached_property
    def in_sight(self) -> Mask:
        return self.drawable & self.view.in_zoom() if self.view.zoom else self.drawable

    def traces(self) -> list[Trace]:
        theme, drawable = self.canvas.theme, self.in_sight
        ordinary = _thinned(np.flatnonzero(drawable & (self.groups < 0)), self._most)
        crowded, scale = len(ordinary) * self.panels > _MOST_SVG_DOTS, 0.7 if self.panels > 1 else 1
        size = scale * (4 if crowded else 6)
        traces = [self.marks(ordinary, _plain(theme, size))]
        if crowded and not self.canvas.vector:
            traces[0]["type"] = "scattergl"
        for group, style in enumerate(self.styles):
            places = np.flatnonzero(drawable & (self.groups == group))
            places = places[np.argsort(-self.strength[places])[: self._most // 20]]
            if len(places):
                traces.append(self.marks(places, style.marker(theme, scale)))
        focus = self.view.focus
        if focus is not None and drawable[focus]:
            traces.append(self.rings(np.array([focus]), "square-open", 22 * scale))
        return traces

    def key(self) -> list[Trace]:
        """The entries of the plain dot and of the styles that are in use."""
        used = np.unique(self.groups[self.groups >= 0])
        theme = self.canvas.theme
        plain = key_entry(self.view.nouns.capitalize(), _plain(theme, 6))
        return [plain, *key_entries(theme, [self.styles[group] for group in used])]

    def rings(self, places: Indices, symbol: str, size: float) -> Trace:
        ink = self.canvas.theme.ink
        ring = {"symbol": symbol, "size": size, "color": ink, "line": {"width": 1.3}}
        return self.some(places, ring)

    def some(self, places: Indices, marker: Figure) -> Trace:
        return self.marks(_thinned(places, MOST_DOTS // 20), marker)

    def axis_title(self, title: str) -> str:
        """The title, which says so when not every design is drawn."""
        sample = f"A sample of the {self.in_sight.sum():,} {self.view.nouns} is drawn."
        return f"{title}. {sample}" if self.is_sample else title

    @property
    def is_sample(self) -> bool:
        return bool(self.in_sight.sum() > self._most)

    @property
    def _most(self) -> int:
        return min(MOST_DOTS, 2 * MOST_DOTS // self.panels)

    def marks(self, places: Indices, marker: Figure) -> Trace:
        analysis = self.view.analysis
        periods = analysis.timeline.of_design[places].tolist()
        when = {period: analysis.timeline.name(period) for period in set(periods)}
        texts = [
            f"<b>{wrapped(name, 60, 1)}</b> · {when[period]}"
            for name, period in zip(analysis.names(places), periods, strict=True)
        ]
        hover = {
            "hovertext": texts,
            "hovertemplate": f"%{{hovertext}}<br>{self.hover}<extra></extra>",
        }
        ids = [[each, self.attribute] for each in self.view.ids(places)]
        return scatter(
            "markers", self.x[places], self.y[places], marker=marker, customdata=ids, **hover
        )


def key_entries(theme: Theme, styles: Sequence[DotStyle] = VERDICT_STYLES) -> list[Trace]:
    return [key_entry(escaped(style.name), style.marker(theme)) for style in styles]


def keyed_layout(theme: Theme, **layout: Any) -> Figure:
    """A layout with its key in a row above the plot."""
    legend = KEY_ABOVE | {"y": 1.01, "font": {"size": 11}}
    margin = {"l": 64, "r": 30, "t": 34, "b": 44}
    keyed = theme.layout(showlegend=True, legend=legend, margin=margin)
    keyed["modebar"] |= {"orientation": "v"}  # in the right margin, clear of the key
    return keyed | layout


def _plain(theme: Theme, size: float) -> Figure:
    return {"color": theme.muted, "opacity": 0.45, "size": size}


def _thinned(places: Indices, most: int) -> Indices:
    if len(places) <= most:
        return places
    return np.sort(np.random.default_rng(0).choice(places, most, replace=False))
