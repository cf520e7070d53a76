"""The findings as one figure: a panel for each question, or the one plot that `card` names."""

import pandas as pd

from eraca_dash.findings.figures.plots import PLOTS
from eraca_dash.findings.inference import Result
from eraca_dash.findings.state import FindingsState, findings_of
from eraca_dash.findings.tables import measures_table
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.panels import axis_name, domains, layout_key
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study

_TOO_FEW = "Too few artifacts to draw this."


def draw(study: Study, state: FindingsState, canvas: Canvas) -> Figure:
    findings = findings_of(study, state, canvas)
    for card in findings["cards"]:
        if plot := PLOTS[card["key"]].get(state.card):
            figure = plot(study, findings, canvas) or canvas.theme.empty_figure(_TOO_FEW)
            figure["layout"]["meta"] = {"caption": card["sentence"]}
            return marked(figure, findings, canvas)
    return marked(_sheet(study, findings, canvas), findings, canvas)


def numbers(study: Study, state: FindingsState) -> pd.DataFrame:
    findings = findings_of(study, state, Canvas())
    part = {"coverage": "coverage_curve", "trends": "trends"}.get(state.card)
    return pd.DataFrame(findings[part]) if part else measures_table(findings)


def marked(figure: Figure, findings: Result, canvas: Canvas) -> Figure:
    """A figure that leaves the page takes the exploratory mark with it."""
    if findings["exploratory"] and canvas.standalone:
        layout = figure["layout"]
        layout["margin"] = layout.get("margin", {}) | {"t": 40}
        mark = {"text": "Exploratory", "font": {"color": canvas.theme.warning}, "showarrow": False}
        corner = {
            "xref": "paper",
            "yref": "paper",
            "x": 1,
            "y": 1,
            "yanchor": "bottom",
            "yshift": 20,
        }
        layout["annotations"].append(mark | corner)
    return figure


def _sheet(study: Study, findings: Result, canvas: Canvas) -> Figure:
    plots = [
        (card, PLOTS[card["key"]][card["key"]](study, findings, canvas))
        for card in findings["cards"]
    ]
    drawn = [(card, figure) for card, figure in plots if figure]
    if not drawn:
        return canvas.theme.empty_figure(_TOO_FEW)
    down = (len(drawn) + 1) // 2
    lefts, tops = domains(2, 0.12), domains(down, 0.45 / down)[::-1]
    layout = canvas.theme.layout(
        margin={"l": 60, "r": 16, "t": 40, "b": 46}, shapes=[], annotations=[]
    )
    layout["meta"] = {
        "aspect": 0.33 * down,
        "caption": " ".join(card["sentence"] for card, _ in drawn),
    }
    traces = []
    for index, (card, figure) in enumerate(drawn):
        x, y, own = axis_name("x", index), axis_name("y", index), figure["layout"]
        left, right = lefts[index % 2]
        left += (right - left) / 2 * (card["key"] == "trends")  # room for the metrics' names
        layout[layout_key(x)] = own["xaxis"] | {"domain": [left, right], "anchor": y}
        layout[layout_key(y)] = own["yaxis"] | {"domain": tops[index // 2], "anchor": x}
        traces += [
            trace | {"xaxis": x, "yaxis": y, "showlegend": not index} for trace in figure["data"]
        ]
        if "legend" in own:
            layout |= {"showlegend": True, "legend": own["legend"] | {"x": right, "y": tops[0][0]}}
        title = f"<b>{card['key'].replace('_', ' ').capitalize()}</b>: {card['verdict']}"
        heading = {
            "text": title,
            "xref": "x domain",
            "yref": "y domain",
            "x": 0,
            "y": 1,
            "showarrow": False,
        }
        own["annotations"].append(heading | {"xanchor": "left", "yanchor": "bottom", "yshift": 14})
        for part in ("shapes", "annotations"):
            layout[part] += [
                item
                | {"xref": x + item.get("xref", "x")[1:], "yref": y + item.get("yref", "y")[1:]}
                for item in own[part]
            ]
    return {"data": traces, "layout": layout}


VIEW = DrawablePage(FindingsState, draw, numbers, shows=("analysed",))
