"""A card for each question: the sentence, its plots, its numbers and the way to the evidence."""

from typing import Any

from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from eraca_dash.findings.inputs import INCOMPLETE, NO_GROUP
from eraca_dash.findings.links import Links
from eraca_dash.findings.question import answered
from eraca_dash.findings.report import question_sections
from eraca_dash.findings.results import Findings
from eraca_dash.findings.state import FindingsState
from eraca_dash.kinds import registry
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.shell.components import Html, Plot, template
from eraca_dash.study.study import Study

_REMEDIES = {
    NO_GROUP: "To include them, choose a group to judge them against, on the left.",
    INCOMPLETE: "To include more artifacts, leave out the metrics that they lack.",
}


def cards(
    study: Study, state: FindingsState, findings: Findings, canvas: Canvas
) -> list[Component]:
    reasons = {each["unranked"] for each in findings["artifacts"]}
    remedies = [remedy for reason, remedy in _REMEDIES.items() if reason in reasons]
    shown: list[Component] = [
        Html(template("findings/head.html", findings=findings, remedies=remedies))
    ]
    asked = {question.key: question for question, _ in answered(findings)}
    links = Links(state, findings)
    for section in question_sections(findings):
        question = asked.get(section.key)
        evidence = question.links(findings, links) if question else {}
        answer = template("findings/card.html", section=section, links=evidence, findings=findings)
        parts: list[Component] = [Html(answer, className="answer")]
        if question:
            graphs = [
                html.Div(
                    Plot({"displayModeBar": False}, figure=figure),
                    className="plot",
                    role="figure",
                    **_labelled(plot.title),
                )
                for plot in question.plots.values()
                if (figure := plot.draw(study, findings, canvas))
            ]
            regions = [
                (each, _rendered(study, each.rows)) for each in question.examples(findings, links)
            ]
            more = template(
                "findings/more.html", section=section, method=question.method, regions=regions
            )
            parts += [html.Div(graphs, className="plots"), Html(more, className="more")]
        shown.append(
            html.Section(
                parts, className=f"card finding {section.key}", **_labelled(section.heading)
            )
        )
    return shown


def _rendered(study: Study, rows: list[int]) -> list[Markup]:
    assert study.backdrop is not None
    return [registry.render(study, row) for row in study.backdrop.take(rows).to_dict("records")]


def _labelled(label: str) -> dict[str, Any]:
    return {"aria-label": label}
