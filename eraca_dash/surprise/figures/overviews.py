"""The plots of all attributes at once: small multiples, and a heat map of z."""

import math

import numpy as np

from eraca_dash.phrases import shorten
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.paging import table_page
from eraca_dash.plotting.panels import axis_name, layout_key
from eraca_dash.plotting.parts import Trace, heading, row_axis, scatter
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure, Theme, blend
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.dots import key_entries, keyed_layout
from eraca_dash.surprise.figures.ranking import ROWS_A_PAGE, ranking
from eraca_dash.surprise.figures.time_plot import TimePlot

_STRONGEST_Z = 5


def small_multiples(view: AnalysisView, canvas: Canvas) -> Figure:
    theme, attributes = canvas.theme, view.attributes
    columns = math.ceil(math.sqrt(len(attributes)))
    rows = math.ceil(len(attributes) / columns)
    layout = keyed_layout(theme, annotations=[], margin={"l": 44, "r": 30, "t": 30, "b": 26})
    traces = key_entries(theme)
    meta: dict[str, str | bool] = {"wide": True}
    for index, attribute in enumerate(attributes):
        row, column = divmod(index, columns)
        axes = {"xaxis": axis_name("x", index), "yaxis": axis_name("y", index)}
        plot = TimePlot(view, canvas, attribute, panels=len(attributes))
        line = {"mode": "lines", "line": {"color": theme.accent}}
        expected = plot.circles(plot.periods, 4) | line | axes
        traces += [*(trace | axes for trace in plot.dots.traces()), expected]
        if plot.dots.is_sample:
            meta["caption"] = f"Each attribute against time, with a sample of the {view.nouns}."
        across = [column * 1.07 / columns, min(1, (column + 1) * 1.07 / columns - 0.07)]
        up = [
            1 - (row + 1) / rows + 0.07 * (rows - 1 - row) / rows,
            1 - row / rows - 0.06 - 0.07 * row / rows,
        ]
        small = {
            "tickfont": {"size": 10, "color": theme.muted},
            "automargin": False,
            "fixedrange": True,
        }
        layout[layout_key(axes["xaxis"])] = plot.x_axis(
            plot.x_range(plot.last), 4, domain=across, anchor=axes["yaxis"], **small
        )
        layout[layout_key(axes["yaxis"])] = plot.y_axis(
            plot.y_range(), domain=up, anchor=axes["xaxis"], nticks=4, **small | {"minexponent": 3}
        )
        title = f"<b>{escaped(shorten(plot.title, 72 // columns))}</b> "
        title += words.short_form(plot.trend.form)
        if plot.far_count:
            title += f" {plot.far_count:,} far outside"
            meta["far"] = "Show far values"
        layout["annotations"].append(heading(title, across[0], up[1], font={"size": 11}))
    traces.insert(0, expected | {"x": [None], "y": [None], "name": "Expected", "showlegend": True})
    return {"data": traces, "layout": layout | {"meta": meta}}


def heat_map(view: AnalysisView, canvas: Canvas) -> Figure:
    """The designs of the table's page, by attribute. A surprising cell has a dot."""
    theme, analysis, attributes = canvas.theme, view.analysis, view.attributes
    ranked = ranking(view).index.to_numpy()
    places = ranked[table_page(len(ranked), view.state.rows, ROWS_A_PAGE).rows]
    if not len(places):
        return theme.empty_figure(f"No {view.nouns} match. Clear the search, or show all.")
    scores = [analysis.scores(name) for name in attributes]
    z = np.column_stack([each.trend.z[places] for each in scores])
    flags = np.column_stack([np.where(each.surprising[places], " ●", "") for each in scores])
    cells = {
        "type": "heatmap",
        "z": z.tolist(),
        "text": np.char.add(np.vectorize(words.signed)(z), flags).tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 11, "color": theme.ink},
        "customdata": [[[each, name] for name in attributes] for each in view.ids(places)],
        "hovertext": [
            [wrapped(words.sentence(analysis, name, place), 48) for name in attributes]
            for place in places
        ],
        "hoverinfo": "text",
        "colorscale": [[0, _tint(theme, 0)], [0.5, theme.panel], [1, _tint(theme, 3)]],
        "zmin": -_STRONGEST_Z,
        "zmax": _STRONGEST_Z,
        "xgap": 2,
        "ygap": 1,
        "colorbar": theme.colour_bar("z; ● is surprising"),
    }
    names = [escaped(shorten(name, 34)) for name in analysis.names(places)]
    names = [
        f"<b>▸ {name}</b>" if place == view.focus else name
        for name, place in zip(names, places, strict=True)
    ]
    titles = [
        wrapped(analysis.designs.titles[name], max(8, 80 // len(attributes)), 3)
        for name in attributes
    ]

    def axis(labels: list[str], **more: object) -> Figure:
        return theme.axis(
            **row_axis(labels, automargin=True, fixedrange=True, tickfont={"size": 11}, **more)
        )

    layout = theme.layout(
        xaxis=axis(titles, side="top", tickangle=0, range=[-0.5, len(titles) - 0.5]),
        yaxis=axis(names, range=[len(names) - 0.5, -0.5]),
        margin={"l": 8, "r": 8, "t": 34, "b": 6},
    )
    layout["meta"] = {"aspect": 0.035 * max(len(places), 6), "wide": True}
    return _as_shapes(cells, layout) if canvas.vector else {"data": [cells], "layout": layout}


def _as_shapes(cells: Trace, layout: Figure) -> Figure:
    """The same map for a vector file, in which Plotly's own cells would be a bitmap."""
    from plotly.colors import sample_colorscale

    z = np.array(cells["z"])
    rows, columns = np.nonzero(np.isfinite(z))
    shares = np.interp(z[rows, columns], [cells["zmin"], cells["zmax"]], [0, 1])
    colours = sample_colorscale([colour for _, colour in cells["colorscale"]], shares.tolist())
    style = {"type": "rect", "layer": "below", "line": {"width": 0}}
    layout["shapes"] = [
        style | {"x0": x - 0.49, "x1": x + 0.49, "y0": y - 0.47, "y1": y + 0.47, "fillcolor": fill}
        for x, y, fill in zip(columns.tolist(), rows.tolist(), colours, strict=True)
    ]

    texts = np.array(cells["text"])[rows, columns].tolist()
    numbers = scatter("text", columns, rows, text=texts, textfont=cells["textfont"])
    return {"data": [numbers], "layout": layout}


def _tint(theme: Theme, colour: int) -> str:
    """A colour mixed with enough of the paper for ink to read on it."""
    return blend([theme.paper, theme.colour(colour)], [0.6])[0]
