"""A page's figure made fit for print. assets/exporting/paper.js then lays it out."""

from typing import Any, TypedDict

import numpy as np
import orjson

from eraca_dash.errors import EracaError
from eraca_dash.plotting.parts import Trace
from eraca_dash.plotting.theme import LIGHT, Figure

Width = str | float | None

POINTS = {"one": 240.0, "two": 504.0}  # inside ACM's and IEEE's columns
_MILLIMETRES = (40, 500)
_POINTS_A_PIXEL = 2 / 3  # the screen's 12 px type prints at 8 pt
_SMALLEST_PIXELS = 10
# Every vector editor has one of these. A system's own font may embed as Type 3, which ACM refuses.
_FONT = 'Arial, Helvetica, "Liberation Sans", sans-serif'
_SCREEN_ONLY = ("hovertext", "hovertemplate", "customdata", "ids", "meta", "uirevision")


class Sheet(TypedDict):
    figure: Figure
    title: str
    description: str
    points: float
    pixels: float
    aspect: float
    keyAbove: bool
    sharedTitles: list[str]
    sheets: int
    notices: list[str]


def make_sheet(figure: Figure, title: str, width: Width = None) -> Sheet:
    """By default, one column for one plain panel and two for anything fuller."""
    figure = _printable(orjson.loads(to_json(figure)), keep="meta")
    layout, meta = figure["layout"], figure["layout"].pop("meta", {})
    across, down = (_panels(layout, letter) for letter in "xy")
    callouts = [each for each in layout.get("annotations", ()) if each.get("showarrow", True)]
    points = _points(width or ("two" if across > 1 or callouts or meta.get("wide") else "one"))
    pixels = points / _POINTS_A_PIXEL
    for place, callout in enumerate(callouts):
        callout.pop("bgcolor", None)  # on paper, no one can move it to see what it hides
        callout["visible"] = place < pixels / 90
    for trace in figure["data"]:
        _ink(trace, min(max(pixels / across / 600, 0.5), 0.85), is_sized=meta.get("sized", False))
    layout.setdefault("font", {})["family"] = _FONT
    legend = layout.setdefault("legend", {})
    legend.update(maxheight=10_000, font={"size": 11})  # so that it never scrolls
    entries = sum(bool(trace.get("showlegend")) for trace in figure["data"])
    if legend.get("orientation") == "v" and entries > pixels / 120:
        legend.update(orientation="h", y=1)  # a long list would run down over the panels
    key_above = legend.get("orientation") == "h" and legend.get("y", 0) > 0.9
    if key_above:
        # Plotly lets a key that starts in the margin run wider than the plot.
        legend.update(x=-0.01, xref="paper", xanchor="left", y=1, yref="paper", yanchor="bottom")
    shared = [letter for letter in "xy" if _prepare_axes(layout, letter)]
    panel = 0.66 if pixels / across > 500 else 0.9
    sheet, sheets = meta.get("sheets", (1, 1))
    return {
        "figure": figure,
        "title": title,
        "description": meta.get("caption", ""),
        "points": points,
        "pixels": pixels,
        "aspect": meta.get("aspect") or panel * down / across,
        "keyAbove": key_above,
        "sharedTitles": shared,
        "sheets": sheets,
        "notices": other_sheets(sheet, sheets),
    }


def other_sheets(sheet: int, sheets: int) -> list[str]:
    more = f"This is sheet {sheet} of {sheets}. For another, add &sheet=N to the view's link."
    return [more] if sheets > 1 else []


def to_json(value: object) -> bytes:
    return orjson.dumps(value, default=_listed, option=orjson.OPT_SERIALIZE_NUMPY)


def _listed(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value.tolist()


def _points(width: str | float) -> float:
    if width in POINTS:
        return POINTS[str(width)]
    low, high = _MILLIMETRES
    try:
        if low <= (millimetres := float(str(width).removesuffix("mm"))) <= high:
            return millimetres * 72 / 25.4
    except ValueError:
        pass
    raise EracaError(
        f"The width {width!r} is not one, two, or millimetres from {low} to {high}, such as 122."
    )


def _printable(part: Any, keep: str = "") -> Any:
    """Without what only a pointer shows, and with no type too small or too pale to print."""
    if isinstance(part, list):
        return [_printable(each) for each in part] if part and isinstance(part[0], dict) else part
    if not isinstance(part, dict):
        return part
    kept = {}
    for key, value in part.items():
        if key.endswith("font"):
            size = {"size": max(value["size"], _SMALLEST_PIXELS)} if "size" in value else {}
            ink = {"color": LIGHT.ink} if value.get("color") == LIGHT.muted else {}
            kept[key] = value | size | ink
        elif key == keep or key not in _SCREEN_ONLY:
            kept[key] = _printable(value, keep if key == "layout" else "")
    return kept


def _axes(layout: Figure, letter: str) -> list[Figure]:
    """The axes along one direction, without the hidden ones of marginal strips."""
    axes = [axis for key, axis in layout.items() if key.startswith(f"{letter}axis")]
    return [axis for axis in axes if axis.get("visible", True)]


def _panels(layout: Figure, letter: str) -> int:
    return max(1, len({axis.get("domain", [0])[0] for axis in _axes(layout, letter)}))


def _prepare_axes(layout: Figure, letter: str) -> bool:
    """Set the axes' type for print. Say whether the panels had one title, now written once."""
    axes = _axes(layout, letter)
    for axis in axes:
        if axis.get("type") == "log":
            low, high = axis.get("range", (0, 9))
            if abs(high - low) > 0.8 and "tickvals" not in axis:
                axis.setdefault("dtick", "D2" if abs(high - low) < 2.2 else 1)
            axis["minorloglabels"] = "complete"
        axis["tickfont"] = {"size": 11} | axis.get("tickfont", {})
    titles = [axis["title"] for axis in axes if axis.get("title", {}).get("text")]
    for title in titles:
        title["font"] = {"size": 12} | title.get("font", {})
    if len(titles) < 2 or len({title["text"] for title in titles}) > 1:
        return False
    titles[0]["text"] = titles[0]["text"].replace("<br>", " ")
    for title in titles[1:]:
        title["text"] = ""
    return True


def _ink(trace: Trace, scale: float, *, is_sized: bool) -> None:
    """Smaller markers with a dark edge, which stand out from grey hexagons without colour.

    Where size has a meaning, the key's markers and the plot's all shrink alike.
    """
    marker = trace.get("marker", {})
    if "text" in trace.get("mode", ""):
        trace["textfont"] = {"size": _SMALLEST_PIXELS} | trace.get("textfont", {})
    if trace.get("type", "scatter") != "scatter" or "size" not in marker:
        return
    size = np.asarray(marker["size"], float)
    if is_sized:
        marker["size"] = (size * max(scale, 0.6)).tolist()
    else:
        if len(trace.get("x", ())) > 150:  # or a crowd would hide the backdrop
            scale *= 0.75
        least = 7 if trace.get("showlegend") else np.minimum(size, 4.5)
        marker["size"] = np.maximum(size * scale, least).tolist()
    if "standoff" in marker:
        marker["standoff"] *= scale
    edge = marker.setdefault("line", {})
    symbol = marker.get("symbol", "")
    if isinstance(symbol, str) and ("open" in symbol or "line" in symbol or symbol == "arrow"):
        edge["width"] = min(edge.get("width", 1), 0.9)
    elif edge.get("color") == LIGHT.ink and edge.get("width", 0) > 1.5:  # it picks the mark out
        edge["width"] = 1.2
    elif edge.get("color", LIGHT.paper) in (LIGHT.paper, LIGHT.ink):
        edge.update(color=LIGHT.ink, width=0.6 if size.max(initial=0) > 7 else 0.4)
