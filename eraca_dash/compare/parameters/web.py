"""The Parameters tab."""

from dataclasses import replace
from typing import cast

from dash import Output, html
from dash.exceptions import PreventUpdate
from markupsafe import Markup

from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.compare.parameters import figures, words
from eraca_dash.compare.parameters.aims import USUAL_METRICS, Aimed, aim, region_metrics
from eraca_dash.compare.parameters.effects import by_strength, effects_in
from eraca_dash.compare.parameters.sample import POOLED, swept
from eraca_dash.compare.parameters.state import ARTIFACTS, SELECTION, ParametersState
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell import controls
from eraca_dash.shell.components import REVISION, SETTLED, Html, keep_drawn, plot, template
from eraca_dash.shell.internals import Component
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.roles import natural_key
from eraca_dash.study.study import Study


def layout(site: Site, study: Study, state: ParametersState) -> html.Div:
    titles = {name: words.title(study, name) for name in swept(study)}
    split = controls.select(state, "split_by", "Split by", {"": "Nothing"} | titles)
    sections = {
        "Curve": [split] if len(titles) > 1 else [],
        "Generated rows": _pool_controls(study, state),
        "Aim": _aim_controls(study, state),
    }
    stage = [
        Html(_shares(study, state), id="parameters-shares", className="parameters-shares"),
        plot("parameters-plot", "A metric along a parameter.", displayModeBar=False),
        Html(template("shell/caption.html"), className="status parameters-caption"),
    ]
    return controls.workbench(
        [controls.section(title, *parts) for title, parts in sections.items() if parts],
        stage,
        [Html(id="parameters-settings", className="parameters-settings")],
    )


def _pool_controls(study: Study, state: ParametersState) -> list[Component]:
    assert study.backdrop is not None
    tasks = sorted(filter(None, backdrop_tasks(study)), key=natural_key)
    pools = [
        ("of_group", "Group", {}, ordered_groups(study.backdrop)),
        ("of_task", "Task", {"": "Automatic"}, tasks),
    ]
    return [
        controls.select(
            state,
            field,
            label,
            usual | {it: it for it in names} | {POOLED: "All together"},
            searchable=True,
        )
        for field, label, usual, names in pools
        if len(names) > 1
    ]


def _aim_controls(study: Study, state: ParametersState) -> list[Component]:
    if not (offered := region_metrics(study)):
        return []
    aims = {SELECTION: "The selection", ARTIFACTS: "The artifacts"}
    metrics = {name: words.title(study, name) for name in offered}
    usual = f"The first {USUAL_METRICS}" if len(offered) > USUAL_METRICS else "All metrics"
    return [
        *([controls.segmented(state, "aim", "Land in", aims)] if state.lasso else []),
        controls.multi_select(
            state, "near_on", "Near the artifacts on", metrics, placeholder=usual
        ),
    ]


def _shares(study: Study, state: ParametersState) -> Markup:
    sample = state.sample(study)
    return template(
        "parameters/shares.html",
        study=study,
        sample=sample,
        rows=by_strength(effects_in(study, sample)),
        current=state.effect(study),
        words=words,
    )


def register(site: Site) -> None:
    def view(fragment: str) -> tuple[Study, ParametersState]:
        study, state = site.view(fragment, ParametersState)
        if not swept(study):
            raise PreventUpdate
        return study, state

    def draw(fragment: str, canvas: Canvas) -> Figure:
        return figures.draw(*site.view(fragment, ParametersState), canvas)

    keep_drawn(site, "parameters-plot", draw)

    @site.app.callback(
        Output("parameters-shares", "html"), SETTLED, REVISION, prevent_initial_call=True
    )
    def show_shares(fragment: str, _: str) -> Markup:
        return _shares(*view(fragment))

    @site.app.callback(Output("parameters-settings", "html"), SETTLED, REVISION)
    def show_settings(fragment: str, _: str) -> Markup:
        study, state = view(fragment)
        of_any_curve = replace(state, parameter="", outcome="", split_by="")
        key = f"settings of {study.revision} for {of_any_curve.fragment()}"
        aimed = cast(Aimed, site.cache(key, lambda: aim(study, state)))
        pair = ViewState.parse(fragment).link(page="pair")
        return template(
            "parameters/settings.html", study=study, aimed=aimed, pair=pair, words=words
        )


PAGES = [
    Page(
        "parameters",
        "Parameters",
        layout,
        place=22,
        state=ParametersState,
        applies=lambda study: bool(swept(study)),
        needs=words.NEEDS,
    )
]
