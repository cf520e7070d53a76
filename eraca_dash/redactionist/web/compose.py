"""The researcher's side of Compose: participants' links, their poems so far, and the nudges."""

from dash import Input, Output, State, dcc, html
from dash.exceptions import PreventUpdate
from markupsafe import Markup

from eraca_dash.debrief import links_panel
from eraca_dash.plotting.view import ViewState
from eraca_dash.redactionist.compose import NUDGES, NUDGES_ON, nudges_of, set_nudge
from eraca_dash.redactionist.kind import KIND
from eraca_dash.redactionist.web.participant import compose_blueprint
from eraca_dash.shell.actions import Done, Fields, study_action
from eraca_dash.shell.components import CURRENT_VIEW, REVISION, Html, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.links import list_links
from eraca_dash.study.roles import natural_key
from eraca_dash.study.study import Study

Chosen = dict[str, list[str]]
"""The nudges that are on, by condition."""


def layout(site: Site, study: Study, state: ViewState) -> html.Div:
    collect = [
        html.H2("Collect poems"),
        html.P(
            "Make a link for each participant, or one to try yourself. It shows the text and no "
            "plot, and lets them add poems under their name and nothing else.",
            className="muted",
        ),
        links_panel(site, study, "compose"),
        Html(_so_far(study), id="compose-so-far"),
    ]
    nudges = [
        html.H2("Nudges"),
        Html(template("redactionist/nudges.html")),
        html.Form(
            [
                Html(_nudges(study), id="compose-nudges"),
                html.P(id="compose-saved", role="status", className="muted"),
            ]
        ),
        dcc.Store("compose-conditions", data=_chosen(study)),
        dcc.Interval("compose-poll", 1000),  # a link may bring a condition, or a colleague a nudge
    ]
    return html.Div([html.Section(collect), html.Section(nudges)], className="sheet erasure-sheet")


def register(site: Site) -> None:
    site.app.server.register_blueprint(compose_blueprint(site))

    @site.app.callback(
        Output("compose-so-far", "html"), REVISION, CURRENT_VIEW, prevent_initial_call=True
    )
    def count_poems(_: str, fragment: str) -> Markup:
        return _so_far(site.study(fragment, edit=True))

    @site.app.callback(
        Output("compose-nudges", "html"),
        Output("compose-conditions", "data"),
        Input("compose-poll", "n_intervals"),
        State("compose-conditions", "data"),
        CURRENT_VIEW,
        prevent_initial_call=True,
    )
    def notice_conditions(_: int, listed: Chosen, fragment: str) -> tuple[Markup, Chosen]:
        study = site.study(fragment, edit=True)
        if (chosen := _chosen(study)) == listed:
            raise PreventUpdate
        return _nudges(study), chosen

    @study_action(site, "nudges")
    def switch_nudge(study: Study, fields: Fields) -> Done:
        condition, nudge, on = fields["condition"], fields["nudge"], bool(fields["checked"])
        set_nudge(study, condition, nudge, on)
        return Done(f"Saved. {_label(condition, nudge)} is {'on' if on else 'off'}.")


def _so_far(study: Study) -> Markup:
    series = study.all_artifacts.groupby(["participant", "condition"], sort=False)["text"]
    return template(
        "redactionist/so_far.html",
        rows=series.agg(["size", "last"]).reset_index().to_dict("records"),
    )


def _chosen(study: Study) -> Chosen:
    """For every condition in use, after "", which stands for none."""
    linked = (link.condition for link in list_links(study, "compose"))
    used = {*study.all_artifacts["condition"].unique(), *study.setting(NUDGES_ON), *linked}
    return {each: nudges_of(study, each) for each in ["", *sorted(used - {""}, key=natural_key)]}


def _label(condition: str, nudge: str) -> str:
    return f"{nudge.title()} for {f'“{condition}”' if condition else 'no condition'}"


def _nudges(study: Study) -> Markup:
    return template(
        "redactionist/switches.html", chosen=_chosen(study), nudges=NUDGES, label=_label
    )


PAGES = [
    Page(
        "compose",
        "Compose",
        layout,
        place=40,
        applies=lambda study: study.kind == KIND.name,
        needs="a study of erasure poems",
        edit=True,
    )
]
