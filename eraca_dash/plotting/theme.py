"""Every colour of the product, light and dark. Pages take theirs from `css_variables`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Figure = dict[str, Any]
"""A Plotly figure, or a part of one, as plain data: far quicker to build than `go.Figure`."""

FONT = '-apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif'

# Nine shapes against eight colours: the first 72 participants all differ.
SYMBOLS = (
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "cross",
    "triangle-down",
    "x",
    "star",
    "pentagon",
)

# Plotly's own "Share chart" button would send the data to its cloud.
PLOT_CONFIG: Figure = {"showSendToCloud": False, "displaylogo": False, "responsive": True}


# Viridis, for a column's values: even in lightness, and the same on either paper.
VALUE_SCALE = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")


def blend(colours: Sequence[str], shares: ArrayLike) -> list[str]:
    """The colours at these shares of the way along a scale."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).T
    stops = np.linspace(0, 1, len(colours))
    mixed = np.column_stack([np.interp(np.asarray(shares), stops, each) for each in channels])
    return ["#" + bytes(colour).hex() for colour in mixed.round().astype(np.uint8)]


@dataclass(frozen=True)
class Theme:
    name: str
    paper: str
    panel: str
    border: str
    ink: str
    muted: str
    accent: str
    warning: str
    blackout: str  # over an erased word
    sparse: str  # a hexagon with one row: plainly not the paper
    dense: str
    chosen: str  # selected backdrop rows: a hue that no participant has
    shunned: str  # where artifacts are under-represented; `chosen` is where they are over
    palette: tuple[str, ...]  # after Okabe and Ito, for colour-blind readers
    sequence: tuple[str, ...]  # from early to late

    def colour(self, index: int) -> str:
        return self.palette[index % len(self.palette)]

    def shades(self, count: int) -> list[str]:
        """The backdrop's neutral scale, from sparse to dense."""
        return blend([self.sparse, self.dense], np.linspace(0, 1, count) if count > 1 else [0.35])

    def tints(self, colour: str, count: int) -> list[str]:
        """From a trace of the colour on the paper to nearly all of it."""
        return blend([self.paper, colour], np.linspace(0.22, 0.9, count) if count > 1 else [0.55])

    def faded(self) -> "Theme":
        """With a fainter backdrop, over which thin lines can be followed."""
        return replace(self, dense=THEMES[self.name].shades(5)[2])

    def layout(self, **layout: Any) -> Figure:
        """A figure's layout in this theme."""
        return {
            "paper_bgcolor": self.paper,
            "plot_bgcolor": self.paper,
            "font": {"family": FONT, "size": 12, "color": self.ink},
            "colorway": list(self.palette),
            "hovermode": "closest",
            "hoverlabel": {
                "bgcolor": self.panel,
                "bordercolor": self.muted,
                "align": "left",
                "font": {"family": FONT, "size": 13, "color": self.ink},
            },
            "modebar": {"bgcolor": self.paper, "color": self.muted, "activecolor": self.accent},
            "showlegend": False,
        } | layout

    def axis(self, **axis: Any) -> Figure:
        return {
            "showgrid": False,
            "gridcolor": self.border,
            "zeroline": False,
            "showline": True,
            "linecolor": self.muted,
            "ticks": "outside",
            "ticklen": 4,
            "tickcolor": self.muted,
            "tickfont": {"color": self.muted},
        } | axis

    def colour_bar(self, title: str, **bar: Any) -> Figure:
        small = {"size": 11, "color": self.muted}
        return {
            "title": {"text": title, "side": "right", "font": small},
            "tickfont": small,
            "ticklabeloverflow": "allow",  # otherwise Plotly measures every label, which is slow
            "thickness": 10,
            "outlinewidth": 0,
        } | bar

    def message(self, text: str, **placing: Any) -> Figure:
        """An annotation across the middle of a plot, for when it has nothing to show."""
        return {
            "text": text,
            "xref": "paper",
            "yref": "paper",
            "x": 0.5,
            "y": 0.5,
            "showarrow": False,
            "bgcolor": self.panel,
            "bordercolor": self.border,
            "borderpad": 8,
            "font": {"size": 14},
        } | placing

    def empty_figure(self, text: str) -> Figure:
        hidden = {"visible": False}
        layout = self.layout(xaxis=hidden, yaxis=hidden, annotations=[self.message(text)])
        return {"data": [], "layout": layout}


LIGHT = Theme(
    name="light",
    paper="#ffffff",
    panel="#f6f7f9",
    border="#dde1e6",
    ink="#1c2128",
    muted="#59636e",
    accent="#0b62c4",
    warning="#8a4b00",
    blackout="#1c2128",
    sparse="#e3e6ea",
    dense="#555e6a",
    chosen="#6a3fd0",
    shunned="#8c5a14",
    palette=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#d55e00",
        "#cc79a7",
        "#56b4e9",
        "#882255",
        "#b8a800",
    ),
    sequence=("#f5c518", "#f0703c", "#c0308c", "#3b1a9c"),
)
DARK = Theme(
    name="dark",
    paper="#14171c",
    panel="#1c2027",
    border="#333a44",
    ink="#e6e9ee",
    muted="#a2abb7",
    accent="#6cb2ff",
    warning="#f2b866",
    blackout="#39414c",
    sparse="#2b313a",
    dense="#949eab",
    chosen="#a98bff",
    shunned="#c99a54",
    palette=(
        "#3d9bdc",
        "#f0ad1c",
        "#14b88a",
        "#f0742a",
        "#e08dbb",
        "#8fd3f7",
        "#c2559a",
        "#f0e442",
    ),
    sequence=("#7a5cf0", "#d84fa8", "#ff8a4d", "#ffe45c"),
)
THEMES = {"light": LIGHT, "dark": DARK}


def css_variables() -> str:
    """Both themes as CSS. A page follows the system unless its root has `data-theme`."""

    def rules(theme: Theme) -> str:
        colours = {key: value for key, value in vars(theme).items() if str(value).startswith("#")}
        colours |= {f"colour-{index}": colour for index, colour in enumerate(theme.palette)}
        listed = "".join(f"--{key}:{value};" for key, value in colours.items())
        return f"{{color-scheme:{theme.name};--font:{FONT};{listed}}}"

    return (
        f":root{rules(LIGHT)}:root[data-theme=dark]{rules(DARK)}"
        f"@media (prefers-color-scheme:dark){{:root:not([data-theme]){rules(DARK)}}}"
    )
