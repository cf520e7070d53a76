"""The frame around every page: the header, the view's stores, and the choice of page."""

from contextlib import suppress
from dataclasses import replace
from types import ModuleType

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, dcc, html, set_props
from dash.exceptions import PreventUpdate

from eraca_dash import features
from eraca_dash.errors import EracaError
from eraca_dash.plotting.theme import FONT
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.components import CURRENT_VIEW, REVISION, THEME, Html, in_browser, template
from eraca_dash.shell.controls import bound_selects
from eraca_dash.shell.internals import Component
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.corpus import is_about_generators, opening_page
from eraca_dash.study.study import Study

_POLL_MILLISECONDS = 2000
_STORES = ("route", "opened", "view", "settled", "revision", "theme", "pickers", "fault")


def page_modules() -> list[ModuleType]:
    return [features.load(module) for module in features.PAGES]


def all_pages() -> list[Page]:
    found = [page for module in page_modules() for page in getattr(module, "PAGES", ())]
    return sorted(found, key=lambda page: page.place)


def install_shell(site: Site) -> None:
    app = site.app
    stores = map(dcc.Store, _STORES)
    app.layout = dmc.MantineProvider(
        [
            html.Header(id="header", className="header"),
            html.Main(html.P("Loading…", className="sheet muted"), id="page"),
            dcc.Interval("poll", _POLL_MILLISECONDS),
            *stores,
        ],
        id="mantine",
        theme={"fontFamily": FONT, "primaryShade": {"light": 8, "dark": 8}, "defaultRadius": "sm"},
    )

    opening = Output("route", "data"), Output("theme", "data")
    in_browser(site, "eraca.start", *opening, Input("page", "id"), at_start=True)
    in_browser(
        site, "eraca.applyTheme", Output("mantine", "forceColorScheme"), THEME, at_start=True
    )
    opened = CURRENT_VIEW, State("opened", "data"), State("revision", "data")
    in_browser(site, "eraca.arrived", Input("header", "children"), *opened)
    selects = {"field": ALL, "default": ALL, "many": ALL, "resets": ALL}
    in_browser(site, "eraca.selectChanged", Input(selects, "value"))
    in_browser(site, "eraca.revised", REVISION)
    in_browser(site, "eraca.offer", Input("pickers", "data"))
    in_browser(site, "eraca.faulted", Input("fault", "data"))

    @app.callback(
        Output("header", "children"),
        Output("page", "children"),
        Output("view", "data"),
        Output("settled", "data"),
        Output("revision", "data"),
        Output("opened", "data"),
        Input("route", "data"),
    )
    def open_page(
        route: dict[str, str] | None,
    ) -> tuple[list[Component], html.Div, str, str, str | None, str | None]:
        route = route or {}
        study, page, state, notices = _choose(site, route.get("fragment", ""))
        header, body = _build(site, study, page, state, notices)
        view, revision = state.fragment(), study.revision if study else None
        return header, body, view, view, revision, route.get("at")

    @app.callback(
        Output("revision", "data", allow_duplicate=True),
        Input("poll", "n_intervals"),
        CURRENT_VIEW,
        State("revision", "data"),
        prevent_initial_call=True,
    )
    def notice_changes(_: int, fragment: str | None, known: str | None) -> str | None:
        revision = site.study(fragment).revision if known else None
        if revision == known:
            raise PreventUpdate
        study, page, state, _notices = _choose(site, fragment or "")
        with suppress(EracaError):  # the page's own callbacks will say what is wrong
            pickers = list(bound_selects(page.layout(site, study, state)))
            set_props("pickers", {"data": {"page": page.name, "pickers": pickers}})
        return revision

    for module in page_modules():
        if hasattr(module, "register"):
            module.register(site)


def _choose(site: Site, fragment: str) -> tuple[Study | None, Page, ViewState, list[str]]:
    asked = ViewState.parse(fragment)
    apart = {page.name: page for page in all_pages() if not page.needs_study}
    if not site.access.may_create():
        apart = {"home": apart["home"]}
    name = asked.study or ("" if asked.page in apart else _study_to_open(site))
    if asked.page in apart or not name:
        page = apart.get(asked.page, apart["home"])
        return None, page, replace(page.state.parse(fragment), study="", page=page.name), []
    try:
        study = site.study_named(name)
        tabs = {page.name: page for page in _tabs(site, study)}
        landing = opening_page(study)
        page = tabs.get(asked.page) or tabs.get(landing) or next(iter(tabs.values()))
        state = replace(page.state.parse(fragment), study=name, page=page.name)
        state, missing = state.resolve(study)
    except EracaError as error:
        return None, apart["home"], apart["home"].state(page="home"), [str(error)]
    notices = list(map(str, missing))
    if asked.page and asked.page not in tabs:
        notices.append(f"{_why_no_tab(study, asked.page)} The study opens on {page.title}.")
    return study, page, state, notices


def _why_no_tab(study: Study, name: str) -> str:
    page = next((page for page in all_pages() if page.name == name), None)
    if page is None:
        return f"There is no page “{name}”."
    if not page.needs_study:
        return f"{page.title} is only for those who may create studies."
    if not page.applies(study):
        return f"{page.title} needs {page.needs}."
    return f"{page.title} is only for the study’s editors."


def _study_to_open(site: Site) -> str:
    """The one study that was asked for or is there, or else the demo."""
    visible = site.visible_studies()
    offered = [name for name in site.studies.named if name in visible] or visible
    if len(offered) == 1:
        return offered[0]
    return site.settings.opens_on if site.settings.opens_on in visible else ""


def _tabs(site: Site, study: Study) -> list[Page]:
    return [
        page
        for page in all_pages()
        if page.needs_study and page.applies(study) and (site.may_edit(study) or not page.edit)
    ]


def _build(
    site: Site, study: Study | None, page: Page, state: ViewState, notices: list[str]
) -> tuple[list[Component], html.Div]:
    def extras(kind: str) -> list[Component]:
        makers = [getattr(module, kind) for module in page_modules() if hasattr(module, kind)]
        return [make(site, study, state) for make in makers] if study else []

    tabs = _tabs(site, study) if study else []
    who = "corpus" if study and is_about_generators(study) else "participants"
    header = [
        Html(
            template("shell/header.html", study=study, page=page, tabs=tabs, state=state, who=who),
            className="places",
        ),
        *extras("tool"),
        Html(
            template(
                "shell/header_end.html", user=site.access.user_name, prefix=site.settings.prefix
            ),
            className="row",
        ),
    ]
    try:
        content = page.layout(site, study, state)
    except EracaError as error:
        content, notices = None, [*notices, str(error)]
    above = [Html(template("shell/notices.html", notices=notices)), *extras("banner")]
    look = f"page on-{page.name} of-{study.kind}" if study else "page"
    return header, html.Div([*above, content], className=look)
