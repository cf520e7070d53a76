"""Compare: a backdrop's groups, or a study's conditions."""

from collections.abc import Sequence
from typing import cast

from dash import Output, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from markupsafe import Markup

from eraca_dash.backdrop.group_order import ordered_groups, parameter_values
from eraca_dash.compare import conditions, corpus, groups, ranking
from eraca_dash.compare.chosen import chosen_pair
from eraca_dash.compare.conditions import MOST_CONDITIONS
from eraca_dash.compare.figures import view as compare
from eraca_dash.compare.figures.groups import groups_in_view
from eraca_dash.compare.state import MODES, CompareState, subjects
from eraca_dash.explore import pair_pickers, person_picker, task_picker
from eraca_dash.findings import (
    fill_when_ready,
    findings_for,
    framed,
    metric_choices,
    progress_area,
    spreads_compared,
)
from eraca_dash.inference import FOUND, NO_CLAIM, Corrected
from eraca_dash.kinds.kind import Row
from eraca_dash.kinds.registry import render
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell import controls
from eraca_dash.shell.components import REVISION, SETTLED, THEME, Html, keep_drawn, plot, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study

_MOST_CARDS = 12


def layout(site: Site, study: Study, state: CompareState) -> html.Div:
    sidebar: list[Component] = []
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
            Html(_task_picker(study, state), id="compared-task"),
            controls.section("Metrics", *pair_pickers(study, state)),
        ]
        if picker := person_picker(study, state):
            sidebar.append(controls.section("Artifacts", *picker))
    judges = state.subject == "conditions" or bool(state.against)
    sidebar.append(controls.section("Tests", *metric_choices(study, state, judges=judges)))
    stage = [
        plot(
            "compare-plot",
            f"The {state.subject} compared. The tables below give the numbers.",
            displayModeBar=False,
        ),
        Html(template("shell/caption.html"), className="status"),
        progress_area("compare-tests"),
    ]
    return controls.workbench(sidebar, [html.Div(stage, className="compare")])


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Figure:
        study, state = site.view(fragment, CompareState)
        if state.subject != "groups" or state.mode == "matrix":
            findings_for(site, study, state)  # so that the wait shows its progress
        return compare.draw(study, state, canvas)

    keep_drawn(site, "compare-plot", draw)

    @site.app.callback(
        Output("compared-task", "html"), SETTLED, REVISION, prevent_initial_call=True
    )
    def offer_tasks(fragment: str, _: str) -> Markup:
        return _task_picker(*site.view(fragment, CompareState))

    @fill_when_ready(site, "compare-tests", SETTLED, REVISION, THEME)
    def show_tests(fragment: str, _: str, theme: str) -> list[Component]:
        study, state = site.view(fragment, CompareState)
        if not state.subject:
            raise PreventUpdate
        findings = findings_for(site, study, state)
        if state.subject == "corpus":
            return [Html(_about_the_corpus(study, state, cast(corpus.Result, findings)))]
        tests: Sequence[Corrected]
        drawn, rest = None, []
        if state.subject == "groups":
            by_group = cast(groups.Result, findings)
            tests = chosen = chosen_pair(study, state, by_group, site.cache)
            tables = groups.COMPARISON.tables(by_group)
            if chosen:
                differences = groups.metric_differences(chosen[0], findings["titles"])
                tables = {"Which metrics differ": differences} | tables
            method = f"{groups.COMPARISON.method} {groups.COMPARISON.method_detail(by_group)}"
        else:
            by_condition = cast(conditions.Result, findings)
            tests, tables = by_condition["conditions"], conditions.COMPARISON.tables(by_condition)
            ratios, spreads, on_spreads = spreads_compared(findings)
            tests, tables = [*ratios, *tests], spreads | tables
            drawn = conditions.FOREST.draw(study, by_condition, site.canvas(theme))
            if len(conditions.named_conditions(findings)) > 2:
                rest = [test for test in tests if test["verdict"] not in (FOUND, NO_CLAIM)]
            tables["By participant"] = conditions.participants_table(findings)
            method = f"{on_spreads} {conditions.COMPARISON.method}"
        shown = {"tests": tests, "tables": tables, "method": method, "subject": state.subject}
        return [
            Html(template("compare/compare.html", findings=findings, rest=rest, **shown)),
            *([framed(drawn, conditions.FOREST.title)] if drawn else []),
            Html(template("compare/numbers.html", findings=findings, **shown)),
        ]


def _about_the_corpus(study: Study, state: CompareState, findings: corpus.Result) -> Markup:
    assert study.backdrop is not None
    facts, artifacts = findings["corpus"], study.artifacts.set_index("id", drop=False)
    unreached, copied = (facts["unreached"], facts["copied"]) if facts else ([], [])

    def card(artifact: str) -> tuple[str, str, Markup]:
        row = cast(Row, artifacts.loc[artifact].to_dict())
        link = ViewState(state.study, "pair", selected=(artifact,), focus=artifact).link()
        name = f"{row['participant']} · {row['order']:g}"
        return name, link, render(study, row)

    twins = study.backdrop.take([each["row"] for each in copied[:_MOST_CARDS]]).to_dict("records")
    compared = ranking.COMPARISON
    return template(
        "compare/corpus.html",
        findings=findings,
        question=compared.text,
        sentences=compared.sentences(findings),
        tables=compared.tables(findings),
        method=f"{compared.method} {compared.method_detail(findings)}",
        unreached=unreached,
        unreached_cards=list(map(card, unreached[:_MOST_CARDS])),
        unreached_link=ViewState(state.study, "pair", selected=tuple(unreached), table=True).link(),
        copied=copied,
        copied_cards=[
            (card(each["id"]), each["groups"], render(study, twin))
            for each, twin in zip(copied, twins, strict=False)
        ],
    )


def _task_picker(study: Study, state: CompareState) -> Markup:
    return Markup() if state.mode == "matrix" else task_picker(groups_in_view(study, state))


def _group_controls(study: Study, state: CompareState) -> Component:
    assert study.backdrop is not None
    names = ordered_groups(study.backdrop)
    options = {name: name for name in names}
    parts: list[Component] = [
        controls.select(state, "mode", "Show", MODES),
        controls.select(state, "a", "Group A", options, searchable=True),
        controls.select(state, "b", "Group B", options, searchable=True),
    ]
    if parameter_values(names):
        parts.append(Html(template("compare/parameter.html", groups=names, state=state)))
    return controls.section("Groups", *parts)


PAGES = [
    Page(
        "compare",
        "Compare",
        layout,
        place=21,
        state=CompareState,
        applies=lambda study: bool(subjects(study)),
        needs=f"a backdrop, and either several groups in it or 2 to {MOST_CONDITIONS} conditions",
    )
]
