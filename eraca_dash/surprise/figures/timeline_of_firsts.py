"""The firsts on the table's page, each on a line with the designs that followed it."""

import numpy as np

from eraca_dash.phrases import shorten
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.paging import table_page
from eraca_dash.plotting.parts import key_entry, scatter
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.metrics import title_from
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.dots import VERDICT_STYLES, DotStyle, keyed_layout
from eraca_dash.surprise.figures.ranking import ROWS_A_PAGE, ranking
from eraca_dash.surprise.figures.time_plot import time_axis
from eraca_dash.surprise.method import SURPRISING

_STYLES = {
    True: VERDICT_STYLES[0]._replace(name="A surprising first"),
    False: DotStyle("A first", "circle", 8, 0),
}


def timeline_of_firsts(view: AnalysisView, canvas: Canvas) -> Figure:
    theme, analysis, timeline = canvas.theme, view.analysis, view.analysis.timeline
    table = ranking(view)
    table = table.iloc[table_page(len(table), view.state.rows, ROWS_A_PAGE).rows]
    if table.empty:
        return theme.empty_figure("No first matches. Clear the search, or choose another category.")
    table = table.assign(period=timeline.codes[table.index])
    table = table.drop_duplicates(["attribute", "value", "period"]).sort_values(
        "period", kind="stable"
    )
    places, rows = table.index.to_numpy(), table.to_dict("records")
    x, y = timeline.of_design[places], np.arange(len(rows))
    later = [
        np.unique(timeline.of_design[analysis.firsts(row["attribute"]).followers(place)])
        for place, row in zip(places, rows, strict=True)
    ]
    tick = {"symbol": "line-ns-open", "size": 8, "color": theme.muted, "line": {"width": 1.5}}
    ticks = {"x": np.concatenate(later), "y": np.repeat(y, [len(each) for each in later])}
    traces = [key_entry(f"{timeline.unit.capitalize()}s with followers", tick) | ticks]
    names = [escaped(shorten(name, 24)) for name in analysis.names(places)]
    for is_surprising, style in _STYLES.items():
        if len(some := np.flatnonzero((table["rarity"] < SURPRISING) == is_surprising)):
            texts = [wrapped(words.first(analysis, rows[at]), 48) for at in some]
            ids = [[each, ""] for each in view.ids(places[some])]
            marks = scatter("markers", x[some], y[some], hovertext=texts, customdata=ids)
            traces.append(
                marks | {"marker": style.marker(theme), "name": style.name, "showlegend": True}
            )
    tags = [
        {"text": f"<b>{name}</b>" if place == view.focus else name, "x": at, "y": line}
        | {"xanchor": "right", "xshift": -9, "showarrow": False, "font": {"size": 11}}
        | {"bgcolor": theme.paper, "borderpad": 0}
        for name, place, at, line in zip(names, places, x.tolist(), y.tolist(), strict=True)
    ]
    kinds = [
        escaped(f"{shorten(title_from(row['attribute']), 16)}: {shorten(row['value'], 24)}")
        for row in rows
    ]
    end = float(timeline.periods[-1])
    span = max(end - x.min(), 3)
    across = [x.min() - 0.7 * span, end + 0.02 * span]  # with room for the first name
    ticked = time_axis(theme, timeline, [end - 1.1 * span, across[1]], 6)
    layout = keyed_layout(
        theme,
        xaxis=ticked | {"range": across, "fixedrange": True},
        yaxis=theme.axis(
            range=[len(rows) - 0.4, -0.6],
            tickvals=y.tolist(),
            ticktext=kinds,
            tickfont={"size": 11},
            **dict.fromkeys(("showgrid", "automargin", "fixedrange"), True),
        ),
        annotations=tags,
        meta={"aspect": 0.12 + 0.028 * max(len(rows), 6), "wide": True},
    )
    layout["margin"]["b"] = 24
    return {"data": traces, "layout": layout}
