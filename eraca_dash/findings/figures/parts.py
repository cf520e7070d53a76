"""What the questions' plots are made of."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eraca_dash.arrays import Indices
from eraca_dash.backdrop.sampling import SEED, shuffled
from eraca_dash.findings.results import Findings, PersonMeasure, PersonRow
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.line_styles import people_marks
from eraca_dash.plotting.pair_figure import PairFigure
from eraca_dash.plotting.parts import Trace, note, row_axis, scatter, shape
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study

_MOST_POINTS = 400  # in a plot this small, more only hide one another and slow the page
MOST_NAMED = 12
_MAP_COLUMNS = 20


def small_figure(theme: Theme, traces: list[Trace], x: Figure, y: Figure, **layout: Any) -> Figure:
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


def titled(title: str, **axis: Any) -> Figure:
    return {"title": {"text": title, "standoff": 6}} | axis


def share_axis(title: str) -> Figure:
    return titled(title, range=[-0.04, 1.04], tickformat=".0%", dtick=0.25)


def chance_line(figure: Figure, x: float, theme: Theme, label: str = "chance") -> None:
    rule(figure, x, label, {"color": theme.muted, "width": 1, "dash": "dot"})


def rule(figure: Figure, x: float, label: str, line: Figure) -> None:
    figure["layout"]["shapes"].append(shape("line", (x, x, 0, 1), yref="y domain", line=line))
    look = {"xref": "x", "yref": "y domain", "yanchor": "bottom", "font": {"color": line["color"]}}
    figure["layout"]["annotations"].append(note(label, x, 1, **look))


def estimates(
    rows: Sequence[Sequence[float | None]], filled: Iterable[bool], hover: list[str], theme: Theme
) -> Trace:
    """For a `row_axis`, means with their 95% intervals. A row is a mean, a low and a high end."""
    symbols = ["diamond" if each else "circle-open" for each in filled]
    means, low, high = np.array(rows, float).T
    ends = {"array": np.nan_to_num(high - means), "arrayminus": np.nan_to_num(means - low)}
    marker = {"color": theme.ink, "symbol": symbols, "size": 10}
    trace = scatter("markers", means.tolist(), [*range(len(rows))], marker=marker, hovertext=hover)
    return trace | {"error_x": ends | {"color": theme.ink, "thickness": 1.5, "width": 0}}


def some_of(rows: Indices) -> Indices:
    return rows[np.sort(shuffled(len(rows), _MOST_POINTS, SEED))]


def note_sample(figure: Figure, drawn: int, total: int, theme: Theme) -> None:
    if drawn < total:
        _corner_note(figure, 1, f"{drawn} of {total:,} drawn", theme)


def _corner_note(figure: Figure, x: int, text: str, theme: Theme, y: int = 1) -> None:
    style = {"font": {"size": 10, "color": theme.muted}, "bgcolor": theme.paper}
    figure["layout"]["annotations"].append(
        note(text, x, y, xref="x domain", yref="y domain", **style)
    )


def people_with(findings: Findings, key: PersonMeasure) -> list[PersonRow]:
    people = [each for each in findings["participants"] if each[key] is not None]
    return people if len(people) <= MOST_NAMED else sorted(people, key=lambda each: each[key] or 0)


def people_plot(
    study: Study,
    findings: Findings,
    key: PersonMeasure,
    estimate: Sequence[float | None],
    chance: float,
    axis: Figure,
    theme: Theme,
) -> Figure | None:
    """A row for each person, and under them their mean with its interval."""
    if not (people := people_with(findings, key)):
        return None
    names, few = [each["participant"] for each in people], len(people) <= MOST_NAMED
    at = [each[key] for each in people], list(range(len(people)))
    dots = people_marks(study, names, *at, theme, size=9 if few else 5)
    last = len(people) * (1 if few else 1.12) + 0.2
    together = estimates([estimate], [True], ["Mean and 95% interval"], theme) | {"y": [last]}
    labels = [wrapped(name, 14, 1) for name in names] if few else [f"{len(people)} people"]
    rows = row_axis([*labels, "<b>Mean</b>"])
    rows |= {
        "tickvals": [*(range(len(people)) if few else [len(people) / 2]), last],
        "range": [last * 1.05 + 0.5, -0.5 - last * 0.03],
    }
    figure = small_figure(theme, [dots, together], axis, rows)
    chance_line(figure, chance, theme)
    return figure


def backdrop_map(study: Study, findings: Findings, canvas: Canvas, view: ViewState) -> Figure:
    x, y = findings["pair"]
    in_view = InView(study, replace(view, x=x, y=y, columns=_MAP_COLUMNS))
    pair = PairFigure(in_view, canvas)
    rows = some_of(pair.rows)
    points = pair.marks.points(rows, x, y, size=5) | {"type": "scatter"}
    pair.lay_backdrop()
    axes = pair.axis("x", title_width=40, nticks=5), pair.axis("y", title_width=28, nticks=5)
    figure = small_figure(
        canvas.theme,
        [points],
        *axes,
        images=[image | {"opacity": 0.6} for image in pair.layout["images"]],
        shapes=pair.layout["shapes"],
    )
    note_sample(figure, len(rows), len(pair.rows), canvas.theme)
    if pair.far_count:
        _corner_note(figure, 0, f"{pair.far_count:,} far outside", canvas.theme)
    for entry in view.where:
        _corner_note(figure, 1, wrapped(entry, 40, 1), canvas.theme, y=0)
    return figure
