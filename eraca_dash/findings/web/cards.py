"""A card for each question: the sentence, its plots, its numbers and the way to the evidence."""

from typing import Any

from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from eraca_dash.findings.inputs import INCOMPLETE, NO_GROUP, NO_VECTOR, TO_EMBED
from eraca_dash.findings.links import Links
from eraca_dash.findings.question import Question, plotted
from eraca_dash.findings.report import comparison_sections, question_sections, summary
from eraca_dash.findings.results import Findings
from eraca_dash.findings.state import FindingsState
from eraca_dash.kinds import registry
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import Figure
from eraca_dash.shell.components import Html, Plot, template
from eraca_dash.study.study import Study

_ROW_PIXELS = 20
_REMEDIES = {
    NO_GROUP: "To include them, choose a group to judge them against, on the left.",
    INCOMPLETE: "To include more artifacts, leave out the metrics that they lack.",
    NO_VECTOR: TO_EMBED,
}
_FOR_A_CORPUS = "For coverage and typicality, choose a group to judge them against, on the left."


def head(findings: Findings) -> Markup:
    """The answers, in a line each."""
    reasons = {each["unranked"] for each in findings["artifacts"]}
    offered = _REMEDIES | ({NO_GROUP: _FOR_A_CORPUS} if findings["is_corpus"] else {})
    remedies = [remedy for reason, remedy in offered.items() if reason in reasons]
    return template(
        "findings/head.html", findings=findings, remedies=remedies, summary=summary(findings)
    )


def cards(
    study: Study, state: FindingsState, findings: Findings, canvas: Canvas
) -> list[Component]:
    shown: list[Component] = []
    topics, links = plotted(findings), Links(state, findings)
    compared = [section for section in comparison_sections(findings) if section.verdict]
    for section in question_sections(findings) + compared:
        topic, _ = topics[section.key]
        evidence, examples = {}, []
        if isinstance(topic, Question):
            evidence, examples = topic.links(findings, links), topic.examples(findings, links)
        answer = template("findings/card.html", section=section, links=evidence, findings=findings)
        graphs = [
            framed(figure, plot.title)
            for plot in topic.plots.values()
            if (figure := plot.draw(study, findings, canvas))
        ]
        regions = [(each, _rendered(study, each.rows)) for each in examples]
        more = template("findings/more.html", section=section, method=topic.method, regions=regions)
        parts = [
            Html(answer, className="answer"),
            html.Div(graphs, className="plots"),
            Html(more, className="more"),
        ]
        shown.append(
            html.Section(
                parts, className=f"card finding {section.key}", **_labelled(section.heading)
            )
        )
    return shown


def framed(figure: Figure, title: str) -> html.Div:
    """A still plot. One with many rows says how many, and gets the room for them."""
    rows = figure["layout"].get("meta", {}).get("rows")
    return html.Div(
        Plot({"displayModeBar": False}, figure=figure),
        className="plot",
        role="figure",
        style={"height": 80 + _ROW_PIXELS * rows} if rows else None,
        **_labelled(title),
    )


def _rendered(study: Study, rows: list[int]) -> list[Markup]:
    assert study.backdrop is not None
    return [registry.render(study, row) for row in study.backdrop.take(rows).to_dict("records")]


def _labelled(label: str) -> dict[str, Any]:
    return {"aria-label": label}
