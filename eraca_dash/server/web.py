"""The list of studies, and renaming or deleting one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html

from eraca_dash.errors import EracaError
from eraca_dash.phrases import counted
from eraca_dash.plotting.view import ViewState
from eraca_dash.server.study_changes import changeable_folder, delete_study, rename_study
from eraca_dash.shell.components import Html, navigate, template, toast
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study

# Asked of SQLite, because loading every study's artifacts would slow the list.
_COUNTS = """
SELECT count(*), count(DISTINCT participant_id), (SELECT count(*) FROM artifacts) FROM artifacts
WHERE id NOT IN (SELECT artifact_id FROM exclusions WHERE artifact_id NOT NULL)
AND participant_id NOT IN (SELECT participant_id FROM exclusions WHERE participant_id NOT NULL)
"""


@dataclass(frozen=True)
class HomeState(ViewState):
    manage: str = ""  # the study to rename or delete


class Card(NamedTuple):
    name: str
    about: str
    may_manage: bool


def layout(site: Site, study: None, state: HomeState) -> Html | html.Div:
    names = site.visible_studies()
    if state.manage in names:
        return _manage(site, state.manage)
    from eraca_dash.shell.frame import all_pages

    return Html(
        template(
            "server/home.html",
            cards=[_card(site, name) for name in names],
            making=[page for page in all_pages() if not page.needs_study and page.name != "home"],
            may_create=site.access.may_create(),
            lacks_key=not site.access.is_known(),
            prefix=site.settings.prefix,
        )
    )


def register(site: Site) -> None:
    def on_submit(form: str, change: Callable[[Site, str, str], str]) -> None:
        @site.app.callback(
            Output(f"{form}-text", "error"),
            Input(form, "n_clicks"),
            Input(f"{form}-text", "n_submit"),
            State(f"{form}-text", "value"),
            State("managed-study", "data"),
            prevent_initial_call=True,
            running=[(Output(form, "disabled"), True, False)],
        )
        def submit(_: int, __: int, typed: str | None, name: str | None) -> str | None:
            try:
                toast(change(site, name or "", typed or ""))
            except EracaError as error:
                return str(error)
            navigate(ViewState(page="home").link())
            return None

    on_submit("rename-study", rename_study)
    on_submit("delete-study", delete_study)


def _manage(site: Site, name: str) -> Html | html.Div:
    try:
        changeable_folder(site, name)
    except EracaError as error:
        return Html(template("server/heading.html", study=name, about=error), className="sheet")
    rename = [
        Html(template("server/rename.html", login=site.settings.login)),
        _text_input("rename-study", "New name", name),
        html.Button("Rename", id="rename-study", className="button"),
    ]
    delete = [
        Html(template("server/delete.html", login=site.settings.login)),
        _text_input("delete-study", "To confirm, type the study’s name", ""),
        html.Button("Delete for good", id="delete-study", className="button destructive"),
    ]
    return html.Div(
        [
            Html(template("server/heading.html", study=name, about=_card(site, name).about)),
            html.Section(rename, className="card"),
            html.Section(delete, className="card"),
            dcc.Store("managed-study", data=name),
        ],
        className="sheet manage",
    )


def _text_input(form: str, label: str, value: str) -> dmc.TextInput:
    # With `debounce`, Enter sends the text along with it, and so cannot overtake the last key.
    return dmc.TextInput(id=f"{form}-text", label=label, value=value, debounce=True)


def _card(site: Site, name: str) -> Card:
    try:
        study = site.study_named(name)
        about = study.remember(_about, lambda: _about(study))
    except EracaError as error:
        return Card(name, str(error), site.is_for_owner())
    return Card(name, about, site.may_edit(study) and study.folder not in site.settings.demos)


def _about(study: Study) -> str:
    with study.read() as db:
        made, people, stored = db.execute(_COUNTS).fetchone()
    excluded = f" ({stored - made:,} more excluded)" if stored > made else ""
    if not study.subject.has_makers:
        return counted(made, "design") + excluded
    if not stored and study.backdrop:
        return f"{study.backdrop.rows:,} generated, no artifacts yet"
    who = counted(people, "simulated participant" if study.is_simulated else "participant")
    generated = f", over {study.backdrop.rows:,} generated" if study.backdrop else ""
    return f"{counted(made, 'artifact')} by {who}{excluded}{generated}"


PAGES = [Page("home", "All studies", layout, state=HomeState, needs_study=False)]
