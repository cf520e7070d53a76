"""A card for each question: the sentence, its plots, its numbers and the way to the evidence."""

from collections import Counter
from typing import Any

from dash import html

from eraca_dash.findings.figures.maps import home_outline, nearest_homes
from eraca_dash.findings.figures.plots import PLOTS, TITLES
from eraca_dash.findings.inference import Result
from eraca_dash.findings.paragraph import METHODS
from eraca_dash.findings.questions import INCOMPLETE, NO_GROUP
from eraca_dash.findings.state import FindingsState
from eraca_dash.findings.tables import region_text, result_tables
from eraca_dash.findings.typicality import RARE
from eraca_dash.kinds import registry
from eraca_dash.phrases import counted
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.components import Html, Plot, template
from eraca_dash.study.study import Study

_MOST_SELECTED = 2000  # ids that one link holds

_REMEDIES = {
    NO_GROUP: "To include them, choose a group to judge them against, on the left.",
    INCOMPLETE: "To include more artifacts, leave out the metrics that they lack.",
}


def cards(study: Study, state: FindingsState, findings: Result, canvas: Canvas) -> list[Any]:
    reasons = {each["unranked"] for each in findings["artifacts"]}
    remedies = [remedy for reason, remedy in _REMEDIES.items() if reason in reasons]
    head = Html(template("findings/head.html", findings=findings, remedies=remedies))
    links = _links(state, findings)
    return [head, *(_card(study, findings, card, links, canvas) for card in findings["cards"])]


def _card(
    study: Study, findings: Result, card: Result, links: dict[str, Any], canvas: Canvas
) -> html.Section:
    key = card["key"]
    graphs = []
    for name, plot in PLOTS[key].items():
        if figure := plot(study, findings, canvas):
            graph = Plot({"displayModeBar": False}, figure=figure)
            graphs.append(
                html.Div(graph, className="plot", role="figure", **_labelled(TITLES[name]))
            )
    regions = _regions(study, findings, links["regions"]) if key == "coverage" else []
    below = template(
        "findings/more.html",
        key=key,
        method=METHODS[key],
        tables=result_tables(findings, key),
        regions=regions,
    )
    parts = [
        Html(
            template("findings/card.html", card=card, links=links[key], findings=findings),
            className="answer",
        ),
        html.Div(graphs, className="plots"),
        Html(below, className="more"),
    ]
    return html.Section(parts, className=f"card finding {key}", **_labelled(card["question"]))


def _regions(study: Study, findings: Result, links: list[str]) -> list[Result]:
    assert study.backdrop is not None
    return [
        region
        | {
            "link": link,
            "where": region_text(findings, region["outline"]),
            "shown": [
                registry.render(study, row)
                for row in study.backdrop.take(region["examples"]).to_dict("records")
            ],
        }
        for region, link in zip(findings["unvisited"], links, strict=True)
    ]


def _links(state: FindingsState, findings: Result) -> dict[str, Any]:
    """For each card, links by label that open Explore on its evidence."""
    pair = findings["pair"] or [state.x, state.y]

    def link(page: str = "pair", first: Any = (), ids: Any = (), **view: Any) -> str:
        """`first` are the metrics to show, if not the coverage pair."""
        x, y, *_ = *dict.fromkeys([*first, *pair]), pair[1]
        return ViewState(
            state.study, page, x, y, selected=tuple(ids[:_MOST_SELECTED]), **view
        ).link()

    def selecting(
        label: str, artifacts: list[Result], page: str = "pair", first: Any = ()
    ) -> dict[str, str]:
        shown = f"{_MOST_SELECTED:,} of the" if len(artifacts) > _MOST_SELECTED else "the"
        text = label.format(f"{shown} {counted(len(artifacts), 'artifact')}")
        return {text: link(page, first, [each["id"] for each in artifacts])} if artifacts else {}

    regions = [
        link(outline=tuple(each["outline"]), groups=(each["group"],) if each["group"] else ())
        for each in findings["unvisited"]
    ]
    beyond = [each for each in findings["artifacts"] if each["beyond"]]
    ranked = [each for each in findings["artifacts"] if each["percentile"] is not None]
    rare = [each for each in ranked if each["percentile"] < RARE]
    homes = nearest_homes(findings)
    tested = sorted(
        (test for test in findings["trends"] if test["p"] is not None), key=lambda test: test["p"]
    )
    marks = [mark["metric"] for person in findings["participants"] for mark in person["marks"]]
    everything = {"Show the artifacts": link()}
    return {
        "regions": regions,
        "coverage": (
            {"Outline the largest unvisited region": regions[0]} if regions else everything
        )
        | selecting(
            "Select {} beyond the backdrop",
            beyond,
            first=_commonest([name for each in beyond for name in each["beyond"]]),
        ),
        "typicality": selecting("Select {} in the rarest 5%", rare) or everything,
        "style": {
            "Show participants side by side": link(first=_commonest(marks), split="participant")
        },
        "convergence": {"Follow each trajectory": link("trajectories")},
        "home_regions": {
            " in ".join(
                filter(None, [f"Region of {home['participant']}", home["condition"]])
            ): link(ids=home["members"], outline=tuple(home_outline(home)))
            for home in homes
        }
        or everything,
        "trends": {
            "Follow the metrics that move most": link(
                "trajectories", [test["metric"] for test in tested[:2]]
            )
        }
        | selecting("Follow the trips to {} in the rarest 5%", rare, "trajectories"),
    }


def _commonest(metrics: list[str]) -> list[str]:
    return [name for name, _ in Counter(metrics).most_common(2)]


def _labelled(label: str) -> dict[str, Any]:
    return {"aria-label": label}
