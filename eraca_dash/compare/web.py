"""Compare: a backdrop's groups, or a study's conditions."""

from typing import Any

from dash import Output, html
from dash.exceptions import PreventUpdate

from eraca_dash.compare.figures import view as compare
from eraca_dash.explore import pair_pickers
from eraca_dash.findings import (
    METHODS,
    MODES,
    CompareState,
    Result,
    compare_groups,
    findings_for,
    group_sentence,
    metric_choices,
    metric_differences,
    ordered_groups,
    parameter_values,
    progress_area,
    result_tables,
    subjects,
    while_running,
)
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import Figure
from eraca_dash.shell import controls
from eraca_dash.shell.components import REVISION, SETTLED, Html, keep_drawn, plot, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study


def layout(site: Site, study: Study, state: CompareState) -> html.Div:
    sidebar = []
    if len(subjects(study)) > 1:
        sidebar.append(
            controls.section(
                "Compare",
                Html(template("compare/subjects.html", state=state, subjects=subjects(study))),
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
        progress_area("compare-tests"),
    ]
    return controls.workbench(sidebar, [html.Div(stage, className="compare")])


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Figure:
        study, state = site.view(fragment, CompareState)
        if state.subject == "conditions":
            findings_for(site, study, state)  # so that the wait shows its progress
        return compare.draw(study, state, canvas)

    keep_drawn(site, "compare-plot", draw)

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
        tests, shown = findings[state.subject], result_tables(findings, state.subject)
        if state.subject == "groups":
            tests = _chosen_pair(site, study, state, findings)
            if tests:
                shown = {
                    "Which metrics differ": metric_differences(tests[0], findings["titles"])
                } | shown
        else:
            shown |= result_tables(findings, "participants")
        method = METHODS[state.subject]
        return Html(
            template(
                "compare/compare.html",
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
        parts.append(Html(template("compare/parameter.html", groups=groups, state=state)))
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
