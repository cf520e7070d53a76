"""Compare: a backdrop's groups, or a study's conditions."""

from typing import Any

from dash import Output, html
from dash.exceptions import PreventUpdate

from eraca_dash.figures.canvas import Canvas
from eraca_dash.figures.findings.state import MODES, CompareState, subjects
from eraca_dash.figures.pages import compare
from eraca_dash.figures.theme import Figure
from eraca_dash.findings.comparison_wording import group_sentence
from eraca_dash.findings.groups import compare_groups, ordered_groups, parameter_values
from eraca_dash.findings.inference import Result
from eraca_dash.findings.paragraph import METHODS
from eraca_dash.findings.tables import metric_differences, tables
from eraca_dash.study.study import Study
from eraca_dash.web import controls
from eraca_dash.web.components import REVISION, SETTLED, Html, draws, plot, template
from eraca_dash.web.explore.sidebar import pair_pickers
from eraca_dash.web.findings.choices import metric_choices
from eraca_dash.web.findings.running import awaited, findings_for, while_running
from eraca_dash.web.page import Page
from eraca_dash.web.site import Site


def layout(site: Site, study: Study, state: CompareState) -> html.Div:
    sidebar = []
    if len(subjects(study)) > 1:
        sidebar.append(
            controls.section(
                "Compare",
                Html(template("findings/subjects.html", state=state, subjects=subjects(study))),
            )
        )
    if state.subject == "groups":
        sidebar += [
            _group_controls(study, state),
            controls.section("Metrics", *pair_pickers(study, state)),
        ]
    sidebar.append(controls.section("Tests", *metric_choices(study, state)))
    stage = [
        plot(
            "compare-plot",
            f"The {state.subject} compared. The tables below give the numbers.",
            displayModeBar=False,
        ),
        Html(template("findings/caption.html"), className="status"),
        awaited("compare-tests"),
    ]
    return controls.workbench(sidebar, [html.Div(stage, className="compare")])


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Figure:
        study, state = site.view(fragment, CompareState)
        if state.subject == "conditions":
            findings_for(site, study, state)  # so that the wait shows its progress
        return compare.draw(study, state, canvas)

    draws(site, "compare-plot", draw)

    @site.app.callback(
        Output("compare-tests", "children"),
        SETTLED,
        REVISION,
        running=while_running(site, "compare-tests"),
    )
    def show_tests(fragment: str, _: str) -> Html:
        study, state = site.view(fragment, CompareState)
        if not state.subject:
            raise PreventUpdate
        findings = findings_for(site, study, state)
        tests, shown = findings[state.subject], tables(findings, state.subject)
        if state.subject == "groups":
            tests = _chosen_pair(site, study, state, findings)
            if tests:
                shown = {
                    "Which metrics differ": metric_differences(tests[0], findings["titles"])
                } | shown
        else:
            shown |= tables(findings, "participants")
        method = METHODS[state.subject]
        return Html(
            template(
                "findings/compare.html",
                findings=findings,
                tests=tests,
                tables=shown,
                method=method,
                subject=state.subject,
            )
        )


def _group_controls(study: Study, state: CompareState) -> Any:
    assert study.backdrop is not None
    groups = ordered_groups(study.backdrop)
    options = {name: name for name in groups}
    parts: list[Any] = [
        controls.select(state, "mode", "Show", MODES),
        controls.select(state, "a", "Group A", options, searchable=True),
        controls.select(state, "b", "Group B", options, searchable=True),
    ]
    if parameter_values(groups):
        parts.append(Html(template("findings/parameter.html", groups=groups, state=state)))
    return controls.section("Groups", *parts)


def _chosen_pair(site: Site, study: Study, state: CompareState, findings: Result) -> list[Result]:
    """The test of A against B: a planned one, or else one made on request."""
    backdrop, pair = study.backdrop, (state.a, state.b)
    planned = [test for test in findings["groups"] if {test["a"], test["b"]} == set(pair)]
    if planned or state.a == state.b or backdrop is None:
        return planned
    metrics = findings["metrics"]
    tests = site.cache(
        repr(("group test", backdrop.hash, metrics, pair)),
        lambda: compare_groups(backdrop, metrics, [pair], findings["seed"]),
    )
    return [
        test | {"sentence": group_sentence(test, findings["titles"], planned=False)}
        for test in tests
    ]


PAGES = [
    Page(
        "compare",
        "Compare",
        layout,
        place=21,
        state=CompareState,
        applies=lambda study: bool(subjects(study)),
    )
]
