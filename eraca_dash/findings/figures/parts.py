"""What the small plots are made of."""

from typing import Any

import numpy as np

from eraca_dash.backdrop.sampling import SEED, Indices, shuffled
from eraca_dash.findings.inference import Result
from eraca_dash.plotting.marks import Trace
from eraca_dash.plotting.theme import SYMBOLS, Figure, Theme
from eraca_dash.study.study import Study

_MOST_POINTS = 400  # in a plot this small, more only hide one another and slow the page
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def small_figure(
    theme: Theme, traces: list[Any], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Figure:
    still = {"fixedrange": True, "automargin": True}
    frame = theme.layout(
        xaxis=theme.axis(**x | still),
        yaxis=theme.axis(**y | still),
        margin={"l": 8, "r": 14, "t": 18, "b": 8},
        shapes=[],
        annotations=[],
    )
    frame["font"] = frame["font"] | {"size": 11}
    for axis in ("xaxis", "yaxis"):
        frame[axis]["title"] = frame[axis].get("title", {"text": ""}) | {"font": {"size": 11}}
    return {"data": [{"type": "scatter"} | trace for trace in traces], "layout": frame | layout}


def titled(title: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 6}} | axis


def share_axis(title: str) -> dict[str, Any]:
    return titled(title, range=[-0.04, 1.04], tickformat=".0%", dtick=0.25)


def row_axis(labels: list[str]) -> dict[str, Any]:
    places = list(range(len(labels)))
    return {
        "tickvals": places,
        "ticktext": labels,
        "range": [len(labels) - 0.4, -0.6],
        "showline": False,
        "ticks": "",
    }


def chance_line(figure: Figure, x: float, theme: Theme) -> None:
    rule(figure, x, "chance", {"color": theme.muted, "width": 1, "dash": "dot"})


def rule(figure: Figure, x: float, label: str, line: dict[str, Any]) -> None:
    figure["layout"]["shapes"].append(
        {"type": "line", "x0": x, "x1": x, "yref": "y domain", "y0": 0, "y1": 1, "line": line}
    )
    text = {"text": label, "font": {"color": line["color"]}, "showarrow": False}
    figure["layout"]["annotations"].append(
        text | {"x": x, "yref": "y domain", "y": 1, "yanchor": "bottom"}
    )


def person_marker(study: Study, names: list[str], theme: Theme, *, size: float) -> dict[str, Any]:
    """The colour and shape that each person has in every view."""
    codes = [study.participants[name] - 1 for name in names]
    symbols = [SYMBOLS[code % len(SYMBOLS)] for code in codes]
    return {
        "color": list(map(theme.colour, codes)),
        "symbol": symbols,
        "size": size,
        "line": {"width": 0},
    }


def estimates(means: list[float], tests: list[Result], theme: Theme) -> Trace:
    """Means with their 95% intervals, along x."""
    low, high = (np.array([test[end] for test in tests], float) for end in ("low", "high"))
    bars = {"array": np.nan_to_num(high - means), "arrayminus": np.nan_to_num(means - low)}
    return {
        "x": means,
        "mode": "markers",
        "marker": {"color": theme.ink, "symbol": "diamond", "size": 10},
        "error_x": bars | {"color": theme.ink, "thickness": 1.5, "width": 0},
        "hoverinfo": "text",
    }


def some_of(rows: Indices) -> Indices:
    return rows[np.sort(shuffled(len(rows), _MOST_POINTS, SEED))]


def note_sample(figure: Figure, drawn: int, total: int, theme: Theme) -> None:
    if drawn < total:
        place = {"xref": "x domain", "yref": "y domain", "x": 1, "y": 1, "showarrow": False}
        style = {"font": {"size": 10, "color": theme.muted}, "bgcolor": theme.paper}
        figure["layout"]["annotations"].append(
            place | style | {"text": f"{drawn} of {total:,} drawn"}
        )
