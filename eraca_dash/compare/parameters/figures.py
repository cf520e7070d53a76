"""A metric along a parameter, with its spread. Away from the page, the table of shares too."""

import pandas as pd

from eraca_dash.compare.parameters import words
from eraca_dash.compare.parameters.effects import Effect, by_strength, curve, effects_in
from eraca_dash.compare.parameters.sample import swept
from eraca_dash.compare.parameters.state import ParametersState
from eraca_dash.plotting.axes import definitions
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.parts import STILL_KEY, Trace, note, row_axis, scatter, shape
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import SYMBOLS, Figure, Theme
from eraca_dash.study.study import Study

_MOST_PARTS = 8
_TABLE_ROWS, _TABLE_COLUMNS = 10, 10
_CURVE_HEIGHT, _GAP = 10, 1.2  # in rows of the table
_MOST_TICKS = 12


def draw(study: Study, state: ParametersState, canvas: Canvas) -> Figure:
    theme = canvas.theme
    if not swept(study):
        return theme.empty_figure("This study has no parameters.")
    if not (effect := state.effect(study)):
        return theme.empty_figure(words.NOTHING_VARIES)
    sample, parameter, metric = state.sample(study), effect["parameter"], effect["metric"]
    levels, split = sample.parameters[parameter], _split(study, state, effect)
    parts = list(curve(sample, parameter, metric, split).groupby("part", sort=False))
    caption = (
        f"{words.effect_sentence(study, sample, effect)} Marks are means, and the "
        "shading holds the middle 80% of rows."
    )
    if len(parts) > _MOST_PARTS:
        caption += f" These are the first {_MOST_PARTS} of {len(parts)} curves."
    parts, shading, marks = parts[:_MOST_PARTS], [], []
    for at, (name, points) in enumerate(parts):
        if levels.words:  # Words have no line between them, and the parts stand side by side.
            points = points.assign(at=points["at"] + 0.7 * ((at + 0.5) / len(parts) - 0.5))
        colour, width = theme.colour(at), 0.3 / len(parts) if levels.words else 0
        shading.append(_shading(points, _faint(colour, 0.2 if len(parts) < 3 else 0.12), width))
        marks.append(_means(points, str(name), colour, SYMBOLS[at], is_joined=not levels.words))

    def axis(name: str) -> Figure:
        named = {"text": wrapped(words.title(study, name), 50, 2), "standoff": 8}
        return theme.axis(title=named, fixedrange=True, automargin=True, exponentformat="SI")

    layout = theme.layout(
        margin={"l": 60, "r": 16, "t": 12, "b": 48},
        xaxis=axis(parameter),
        yaxis=axis(metric) | {"showgrid": True},
        showlegend=bool(split),
        legend=STILL_KEY | {"title": {"text": wrapped(words.title(study, split), 18, 2)}},
        meta={
            "caption": caption,
            "definitions": definitions(
                study, [it for it in (parameter, metric) if it in study.metrics]
            ),
        },
    )
    if levels.words:
        names = [wrapped(word, 16, 2) for word in levels.words]
        layout["xaxis"] |= {"tickvals": list(range(levels.count)), "ticktext": names}
    elif levels.is_discrete and levels.count <= _MOST_TICKS:
        layout["xaxis"]["tickvals"] = list(levels.lows)
    figure = {"data": [*shading, *marks], "layout": layout}
    return _with_table(study, state, figure, theme) if canvas.standalone else figure


def _split(study: Study, state: ParametersState, effect: Effect) -> str:
    is_other = state.split_by != effect["parameter"]
    return state.split_by if is_other and state.split_by in state.sample(study).parameters else ""


def _faint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def _shading(points: pd.DataFrame, colour: str, width: float) -> Trace:
    """One band along the points; or, with a `width`, a box at each."""
    at, low, high = (points[name].tolist() for name in ("at", "low", "high"))
    xs, ys = [*at, *at[::-1]], [*low, *high[::-1]]
    if width:
        xs = [x for it in at for x in (it - width, it + width, it + width, it - width, None)]
        ys = [y for a, b in zip(low, high, strict=True) for y in (a, a, b, b, None)]
    return scatter("lines", xs, ys, line={"width": 0}, fill="toself", fillcolor=colour)


def _means(points: pd.DataFrame, name: str, colour: str, symbol: str, *, is_joined: bool) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines+markers" if is_joined else "markers",
        "name": wrapped(name, 24, 1),
        "showlegend": bool(name),
        "x": points["at"].tolist(),
        "y": points["mean"].tolist(),
        "line": {"color": colour, "width": 2},
        "marker": {"color": colour, "symbol": symbol, "size": 7 if is_joined else 10},
        "hovertext": list(map(escaped, points["value"])),
        "customdata": points[["low", "high", "rows"]].to_numpy().tolist(),
        "hovertemplate": "%{hovertext}: mean %{y:.4~g}<br>Middle 80%: %{customdata[0]:.4~g} to "
        "%{customdata[1]:.4~g}<br>%{customdata[2]:,} rows<extra></extra>",
    }


def _with_table(study: Study, state: ParametersState, figure: Figure, theme: Theme) -> Figure:
    """The largest shares, above the curve. They are shapes, since a heat map prints as pixels."""
    sample, layout = state.sample(study), figure["layout"]
    effects = effects_in(study, sample)
    rows = list(by_strength(effects))[:_TABLE_ROWS]
    strongest = sorted(effects, key=lambda effect: -(effect["share"] or 0))
    kept = list(dict.fromkeys(effect["metric"] for effect in strongest))[:_TABLE_COLUMNS]
    columns = [name for name in study.metrics if name in kept]
    shown = [it for it in effects if it["parameter"] in rows and it["metric"] in columns]
    layout["shapes"], layout["annotations"] = [], []
    for effect in shown:
        x, y = columns.index(effect["metric"]), rows.index(effect["parameter"])
        on_table = {"xref": "x2", "yref": "y2"}
        fill = _faint(theme.accent, 0.04 + 0.5 * (effect["share"] or 0))
        box = x - 0.5, x + 0.5, y - 0.5, y + 0.5
        line = {"color": theme.paper, "width": 1}
        layout["shapes"].append(shape("rect", box, fillcolor=fill, line=line, **on_table))
        layout["annotations"].append(note(words.share(effect), x, y, **on_table))

    def names_axis(names: list[str], width: int, lines: int, **more: object) -> Figure:
        titles = [wrapped(words.title(study, name), width, lines) for name in names]
        return theme.axis(**row_axis(titles, fixedrange=True, automargin=True, **more))

    height = len(rows) + _GAP + _CURVE_HEIGHT
    layout["yaxis"]["domain"] = [0, _CURVE_HEIGHT / height]
    layout["legend"] |= {"y": _CURVE_HEIGHT / height, "yanchor": "top"}
    across = [-0.5, len(columns) - 0.5]
    layout["xaxis2"] = names_axis(
        columns, 90 // len(columns), 3, anchor="y2", side="top", range=across
    )
    down = {"range": [len(rows) - 0.5, -0.5], "domain": [1 - len(rows) / height, 1]}
    layout["yaxis2"] = names_axis(rows, 24, 1, anchor="x2", **down)
    cut = " These are the largest." if len(shown) < len(effects) else ""
    table = f"{words.question(study, sample)} {words.SHARES}{cut}"
    caption = f"{table} {layout['meta']['caption']} {words.basis(study, sample)}"
    layout["meta"] |= {"caption": caption, "wide": True, "aspect": 0.036 * height}
    # Plotly draws no axis that has no trace.
    figure["data"].append(scatter("markers", [], [], xaxis="x2", yaxis="y2"))
    return figure


def numbers(study: Study, state: ParametersState) -> pd.DataFrame:
    """Every share, and then the points of the curve."""
    if not swept(study) or not (effect := state.effect(study)):
        return pd.DataFrame()
    sample, split = state.sample(study), _split(study, state, effect)
    points = curve(sample, effect["parameter"], effect["metric"], split).drop(columns="at")
    points = (
        points.rename(columns={"part": f"split_{split}"}) if split else points.drop(columns="part")
    )
    points = points.assign(parameter=effect["parameter"], metric=effect["metric"])
    return pd.concat(
        [pd.DataFrame(effects_in(study, sample)), points.astype({"rows": "Int64"})],
        ignore_index=True,
    )


VIEW = DrawablePage(ParametersState, draw, numbers, shows=("parameter", "outcome"))
