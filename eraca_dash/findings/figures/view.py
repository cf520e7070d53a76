"""The findings as one figure: a panel for each question, or the one plot that `card` names."""

import pandas as pd

from eraca_dash.findings.question import answered, plotted
from eraca_dash.findings.results import Findings
from eraca_dash.findings.state import FindingsState, findings_of
from eraca_dash.findings.tables import measures_table
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import DrawablePage
from eraca_dash.plotting.panels import axis_name, domains, layout_key
from eraca_dash.plotting.parts import heading, note
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study

_TOO_FEW = "Too few artifacts to draw this."


def draw(study: Study, state: FindingsState, canvas: Canvas) -> Figure:
    findings = findings_of(study, state, canvas)
    for topic, sentence in plotted(findings).values():
        if plot := topic.plots.get(_card(state, findings)):
            figure = plot.draw(study, findings, canvas) or canvas.theme.empty_figure(_TOO_FEW)
            figure["layout"].setdefault("meta", {})["caption"] = sentence
            return marked(figure, findings, canvas)
    return marked(_sheet(study, findings, canvas), findings, canvas)


def numbers(study: Study, state: FindingsState) -> pd.DataFrame:
    findings = findings_of(study, state, Canvas())
    for topic, _ in plotted(findings).values():
        if plot := topic.plots.get(_card(state, findings)):
            return plot.numbers(findings)
    return measures_table(findings)


def _card(state: FindingsState, findings: Findings) -> str:
    """A corpus without people has only its ranking to show."""
    alone = findings["is_corpus"] and len(findings["participants"]) == 1 and not findings["against"]
    return state.card or ("corpus" if alone else "")


def marked(figure: Figure, findings: Findings, canvas: Canvas) -> Figure:
    """A figure that leaves the page takes the exploratory mark with it."""
    if findings["exploratory"] and canvas.standalone:
        layout = figure["layout"]
        layout["margin"] = layout.get("margin", {}) | {"t": 40}
        look = {"font": {"color": canvas.theme.warning}, "yanchor": "bottom", "yshift": 20}
        layout["annotations"].append(note("Exploratory", 1, 1, **look))
    return figure


def _sheet(study: Study, findings: Findings, canvas: Canvas) -> Figure:
    drawn = [
        (card, plot, figure)
        for question, card in answered(findings)
        if (plot := next(iter(question.plots.values()), None))
        and (figure := plot.draw(study, findings, canvas))
    ]
    if not drawn:
        return canvas.theme.empty_figure(_TOO_FEW)
    down = (len(drawn) + 1) // 2
    lefts, tops = domains(2, 0.12), domains(down, 0.45 / down)[::-1]
    layout = canvas.theme.layout(
        margin={"l": 60, "r": 16, "t": 40, "b": 46}, shapes=[], annotations=[]
    )
    layout["meta"] = {
        "aspect": 0.33 * down,
        "caption": " ".join(card["sentence"] for card, _, _ in drawn),
    }
    traces = []
    for index, (card, plot, figure) in enumerate(drawn):
        x, y, own = axis_name("x", index), axis_name("y", index), figure["layout"]
        left, right = lefts[index % 2]
        if plot.long_labels:
            left += (right - left) / 2
        layout[layout_key(x)] = own["xaxis"] | {"domain": [left, right], "anchor": y}
        layout[layout_key(y)] = own["yaxis"] | {"domain": tops[index // 2], "anchor": x}
        traces += [
            trace | {"xaxis": x, "yaxis": y, "showlegend": not index} for trace in figure["data"]
        ]
        if "legend" in own:
            layout |= {"showlegend": True, "legend": own["legend"] | {"x": right, "y": tops[0][0]}}
        title = f"<b>{card['key'].replace('_', ' ').capitalize()}</b>: {card['verdict']}"
        own["annotations"].append(heading(title, 0, 1, xref="x domain", yref="y domain", yshift=14))
        for part in ("shapes", "annotations"):
            layout[part] += [
                item
                | {"xref": x + item.get("xref", "x")[1:], "yref": y + item.get("yref", "y")[1:]}
                for item in own[part]
            ]
    return {"data": traces, "layout": layout}


VIEW = DrawablePage(FindingsState, draw, numbers, shows=("analysed",))
