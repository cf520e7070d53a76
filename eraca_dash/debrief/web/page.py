"""The researcher's Debrief tab. The interview itself is run by assets/debrief/room.js."""

from dataclasses import dataclass
from urllib.parse import urlencode

from dash import Input, Output, dcc, html
from markupsafe import Markup

from eraca_dash.debrief.plan import LONGEST_TEXT, MOST_PAIRS, debrief_plan
from eraca_dash.debrief.storage import LONGEST_NOTE, list_people
from eraca_dash.debrief.web.link_panel import links_markup, register_links
from eraca_dash.debrief.web.room import room_routes
from eraca_dash.debrief.web.screen import screen_routes
from eraca_dash.plotting.theme import LIGHT
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.components import REVISION, VIEW, Html, template
from eraca_dash.shell.page import PEOPLE, Page, about_people
from eraca_dash.shell.site import Site
from eraca_dash.study.derived import personal_metrics
from eraca_dash.study.study import Study


@dataclass(frozen=True)
class State(ViewState):
    person: int = 0


def layout(site: Site, study: Study, state: State) -> html.Div:
    people, room = _people_and_room(site, study, state)
    plan = debrief_plan(study)
    setup = template(
        "debrief/setup.html",
        **_shared(site, study),
        plan=plan,
        pairs=[*plan.pairs, *[("", "")] * MOST_PAIRS][:MOST_PAIRS],
        metrics=personal_metrics(study),
        longest=LONGEST_TEXT,
    )
    return html.Div(
        [
            html.Div(
                [Html(people, id="debrief-people"), Html(setup)],
                className="sidebar debrief-sidebar",
            ),
            Html(room, id="debrief-room", className="debrief-holder"),
            dcc.Store("debrief-again"),
        ],
        className="debrief",
    )


def register(site: Site) -> None:
    site.app.server.register_blueprint(screen_routes(site))
    site.app.server.register_blueprint(room_routes(site))
    register_links(site)

    # A block whose HTML is unchanged is left alone, so a note in progress is not disturbed.
    @site.app.callback(
        Output("debrief-people", "html"),
        Output("debrief-room", "html"),
        VIEW,
        REVISION,
        Input("debrief-again", "data"),  # the browser asks again for a room that never came
        prevent_initial_call=True,
    )
    def redraw(fragment: str, *_: object) -> tuple[Markup, Markup]:
        return _people_and_room(site, site.study(fragment), State.parse(fragment))


def _people_and_room(site: Site, study: Study, state: State) -> tuple[Markup, Markup]:
    people = list_people(study)
    shared = _shared(site, study) | {"chosen": state.person}
    key, name = next((row[1:3] for row in people if row[0] == state.person), (None, None))
    listed = template("debrief/people.html", **shared, people=people)
    if name is None:
        return listed, template("debrief/welcome.html", **shared, anyone=bool(people))
    return listed, template(
        "debrief/room.html",
        **shared,
        participant=name,
        key=key,
        user=site.access.user_name or "",
        links=links_markup(site, study, "debrief", name),
        light=LIGHT,
        longest=LONGEST_NOTE,
    )


def _shared(site: Site, study: Study) -> dict[str, object]:
    return {
        "root": f"{site.settings.prefix}debrief",
        "query": urlencode({"study": study.name}),
        "may_edit": site.may_edit(study),
    }


PAGES = [
    Page("debrief", "Debrief", layout, place=41, state=State, applies=about_people, needs=PEOPLE)
]
