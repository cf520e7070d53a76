"""The traces, shapes and annotations that figures are put together from."""

from collections.abc import Sequence
from typing import Any

from eraca_dash.plotting.theme import Figure

Trace = dict[str, Any]

# A click on a key would hide a trace, which no view could remember.
STILL_KEY: Figure = {"itemclick": False, "itemdoubleclick": False}
KEY_ABOVE: Figure = STILL_KEY | {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}


def scatter(mode: str, x: object, y: object, **more: object) -> Trace:
    """It is not in the key, and has no hover unless `hovertext` or a template gives one."""
    hover = "all" if "hovertemplate" in more else "text" if "hovertext" in more else "skip"
    return {
        "type": "scatter",
        "mode": mode,
        "x": x,
        "y": y,
        "hoverinfo": hover,
        "showlegend": False,
    } | more


def bars(lengths: Sequence[float], colour: str, **more: object) -> Trace:
    """One for each row of a `row_axis`."""
    rows = {"orientation": "h", "x": lengths, "y": list(range(len(lengths)))}
    return {"type": "bar", "marker": {"color": colour}} | rows | more


def key_entry(name: str, marker: Figure) -> Trace:
    return scatter(
        "markers", [None], [None], name=name, marker={"size": 9} | marker, showlegend=True
    )


def line_entry(name: str, line: Figure) -> Trace:
    return key_entry(name, {}) | {"mode": "lines", "line": line}


def flowing(key: list[Trace]) -> list[Trace]:
    """Plotly sets a key in columns as wide as its longest entry, but lets groups run like text."""
    return [entry | {"legendgroup": str(place)} for place, entry in enumerate(key)]


def row_axis(labels: list[str], **more: object) -> Figure:
    """It runs downwards, with a row for each label."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticks": ""}
    return {"range": [len(labels) - 0.4, -0.6], "showline": False} | ticks | more


def shape(kind: str, box: Sequence[float], **more: object) -> Figure:
    """A "rect", "circle" or "line". `box` is its x0, x1, y0 and y1."""
    return {"type": kind, **dict(zip(("x0", "x1", "y0", "y1"), box, strict=True))} | more


def note(text: str, x: float, y: float, **more: object) -> Figure:
    """Words on the paper, unless `xref` and `yref` say otherwise. The caller escapes `text`."""
    return {
        "text": text,
        "x": x,
        "y": y,
        "xref": "paper",
        "yref": "paper",
        "showarrow": False,
    } | more


def heading(text: str, x: float, y: float, **more: object) -> Figure:
    """A `note` that stands on a panel's top left corner."""
    return note(text, x, y, xanchor="left", yanchor="bottom") | more
