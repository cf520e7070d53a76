"""The researcher's side of Compose: participants' links, their poems so far, and the nudges."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, dcc, html, no_update, set_props
from markupsafe import Markup

from eraca_dash.debrief import links_panel
from eraca_dash.plotting.view import ViewState
from eraca_dash.redactionist.compose import NUDGES, NUDGES_ON, nudges_of, set_nudge
from eraca_dash.redactionist.kind import KIND
from eraca_dash.redactionist.web.participant import compose_blueprint
from eraca_dash.shell.components import CURRENT_VIEW, REVISION, Html, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.links import list_links
from eraca_dash.study.roles import natural_key
from eraca_dash.study.study import Study

_NO_CONDITION = "No condition"
_BOXES = {"nudge": ALL, "condition": ALL}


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
        html.Div(_nudges(study), id="compose-nudges"),
        html.P(id="compose-saved", role="status", className="muted"),
        dcc.Interval("compose-poll", 1000),  # a new link may bring a new condition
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
        Output("compose-nudges", "children"),
        Input("compose-poll", "n_intervals"),
        State(_BOXES, "id"),
        CURRENT_VIEW,
        prevent_initial_call=True,
    )
    def notice_conditions(_: int, boxes: list[dict[str, str]], fragment: str) -> Any:
        study = site.study(fragment, edit=True)
        return (
            no_update
            if set(map(_condition_of, boxes)) == set(_conditions(study))
            else _nudges(study)
        )

    @site.app.callback(Input(_BOXES, "checked"), CURRENT_VIEW, prevent_initial_call=True)
    def switch_nudges(_: list[bool], fragment: str) -> None:
        study = site.study(fragment, edit=True)
        for box in ctx.args_grouping[0]:
            condition, nudge = _condition_of(box.id), box.id.nudge
            if box.triggered and box.value != (nudge in nudges_of(study, condition)):
                set_nudge(study, condition, nudge, box.value)
                said = f"Saved. {_label(condition, nudge)} is {'on' if box.value else 'off'}."
                set_props("compose-saved", {"children": said})


def _so_far(study: Study) -> Markup:
    series = study.all_artifacts.groupby(["participant", "condition"], sort=False)["text"]
    return template(
        "redactionist/so_far.html",
        rows=series.agg(["size", "last"]).reset_index().to_dict("records"),
    )


def _conditions(study: Study) -> list[str]:
    """Every condition in use, after "", which stands for none."""
    linked = (link.condition for link in list_links(study, "compose"))
    used = {*study.all_artifacts["condition"].unique(), *study.setting(NUDGES_ON), *linked}
    return ["", *sorted(used - {""}, key=natural_key)]


def _condition_of(box_id: dict[str, str]) -> str:
    return bytes.fromhex(box_id["condition"]).decode()


def _label(condition: str, nudge: str) -> str:
    return f"{nudge.title()} for {f'“{condition}”' if condition else _NO_CONDITION.lower()}"


def _nudges(study: Study) -> html.Table:
    def box(condition: str, nudge: str) -> html.Td:
        named: dict[str, Any] = {"aria-label": _label(condition, nudge)}
        # In hex, since Dash reads dots and quotes in an id.
        box_id = {"nudge": nudge, "condition": condition.encode().hex()}
        return html.Td(
            dmc.Checkbox(id=box_id, checked=nudge in nudges_of(study, condition), **named)
        )

    head = html.Tr([html.Th(title.title()) for title in ("condition", *NUDGES)])
    rows = [
        html.Tr(
            [html.Th(name or _NO_CONDITION, scope="row"), *(box(name, nudge) for nudge in NUDGES)]
        )
        for name in _conditions(study)
    ]
    return html.Table([html.Thead(head), html.Tbody(rows)], className="data")


PAGES = [
    Page(
        "compose",
        "Compose",
        layout,
        place=40,
        applies=lambda study: study.kind == KIND.name,
        edit=True,
    )
]
