"""Unvisited regions and home regions, drawn over the backdrop."""

from typing import Any

from eraca_dash.findings.figures.parts import (
    DASHES,
    note_sample,
    person_marker,
    small_figure,
    some_of,
)
from eraca_dash.findings.inference import Result
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.marks import key_entry
from eraca_dash.plotting.pair_figure import PairFigure
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study

_MOST_REGIONS = 4
_MAP_COLUMNS = 20


def coverage_map(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if not findings["unvisited"]:
        return None
    group, theme = findings["unvisited"][0]["group"], canvas.theme
    figure = _map(study, findings, canvas, groups=(group,) if group else ())
    for number, region in enumerate(findings["unvisited"], 1):
        if region["group"] != group:  # another group's artifacts may well lie there
            continue
        x0, x1, y0, y1 = region["outline"]
        line = {"color": theme.ink, "width": 1.5, "dash": "3px,2px"}
        figure["layout"]["shapes"].append(
            {"type": "rect", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": line}
        )
        label = {
            "x": (x0 + x1) / 2,
            "y": (y0 + y1) / 2,
            "text": f"<b>{number}</b>",
            "bgcolor": theme.paper,
        }
        figure["layout"]["annotations"].append(label | {"showarrow": False, "font": {"size": 10}})
    return figure


def home_map(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if not findings["homes"]:
        return None
    homes = nearest_homes(findings)
    figure = _map(
        study, findings, canvas, selected=tuple(each for home in homes for each in home["members"])
    )
    lines = {
        name: {"color": canvas.theme.colour(study.participants[name] - 1), "width": 2, "dash": dash}
        for name, dash in zip(
            dict.fromkeys(home["participant"] for home in homes), DASHES, strict=False
        )
    }
    for home in homes:
        box = dict(zip(("x0", "x1", "y0", "y1"), home_outline(home), strict=True))
        figure["layout"]["shapes"].append(
            {"type": "circle", "line": lines[home["participant"]]} | box
        )
    for name, line in lines.items():
        marker = person_marker(study, [name], canvas.theme, size=7)
        figure["data"].append(
            key_entry(wrapped(name, 12, 1), marker) | {"mode": "lines+markers", "line": line}
        )
    key = {
        "orientation": "h",
        "x": 1,
        "xanchor": "right",
        "y": 1,
        "yanchor": "bottom",
        "entrywidth": 22,
    }
    figure["layout"] |= {"showlegend": True, "legend": key | {"itemclick": False}}
    return figure


def nearest_homes(findings: Result) -> list[Result]:
    """The few smallest regions, since more would hide one another."""
    return sorted(findings["homes"], key=lambda home: home["radius"])[:_MOST_REGIONS]


def home_outline(home: Result) -> list[float]:
    return [
        centre + side * radius
        for centre, radius in zip(home["centre"], home["radii"], strict=True)
        for side in (-1, 1)
    ]


def _map(study: Study, findings: Result, canvas: Canvas, **view: Any) -> Figure:
    x, y = findings["pair"]
    pair = PairFigure(study, ViewState(x=x, y=y, columns=_MAP_COLUMNS, **view), canvas)
    rows = some_of(pair.rows)
    points = pair.marks.points(rows, x, y, size=5) | {"type": "scatter"}
    pair.lay_backdrop()
    axes = pair.x_axis(title_width=40, nticks=5), pair.y_axis(title_width=28, nticks=5)
    figure = small_figure(
        canvas.theme,
        [points],
        *axes,
        images=[image | {"opacity": 0.6} for image in pair.layout["images"]],
        shapes=pair.layout["shapes"],
    )
    note_sample(figure, len(rows), len(pair.rows), canvas.theme)
    if pair.far_count:
        place = {"xref": "x domain", "yref": "y domain", "x": 0, "y": 1, "showarrow": False}
        style = {"font": {"size": 10, "color": canvas.theme.muted}, "bgcolor": canvas.theme.paper}
        figure["layout"]["annotations"].append(
            place | style | {"text": f"{pair.far_count:,} far outside"}
        )
    return figure
