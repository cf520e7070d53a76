"""Findings: a card for each question."""

from dash import html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from markupsafe import Markup

from eraca_dash.findings.analysis import has_findings
from eraca_dash.findings.question import comparisons, questions
from eraca_dash.findings.state import FindingsState, findings_key
from eraca_dash.findings.web import choices
from eraca_dash.findings.web.cards import cards, head
from eraca_dash.findings.web.running import fill_when_ready, findings_for, progress_area
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell import controls
from eraca_dash.shell.components import REVISION, SETTLED, THEME, Html, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study


def layout(site: Site, study: Study, state: FindingsState) -> html.Div:
    plots = {"": "One for each question"}
    topics = (*questions(), *comparisons())
    plots |= {name: plot.title for each in topics for name, plot in each.plots.items()}
    export = controls.section("Export", controls.select(state, "card", "Plot to export", plots))
    # Answers that are known already come with the page, and need not wait for the plots.
    known = None if study.artifacts.empty else site.cache.get(_head_key(study, state))
    area = progress_area("findings-cards", [Html(Markup(known))] if known else [])
    stage = html.Div(area, className="findings")
    return controls.workbench([*choices.sidebar(site, study, state), export], [stage])


def register(site: Site) -> None:
    choices.register(site)

    @fill_when_ready(site, "findings-cards", SETTLED, REVISION, THEME)
    def show(fragment: str, _: str, theme: str) -> Component | list[Component]:
        study, state = site.view(fragment, FindingsState)
        if state.page != "findings":
            raise PreventUpdate
        if study.artifacts.empty:
            links = {page: ViewState(state.study, page).link() for page in ("compare", "data")}
            return Html(template("findings/empty.html", study=study, **links))
        key, findings = _head_key(study, state), findings_for(site, study, state)
        answers = head(findings)
        if study.is_current():  # nobody who has just withdrawn may enter the cache
            site.cache.set(key, str(answers))
        return [Html(answers), *cards(study, state, findings, site.canvas(theme))]


def _head_key(study: Study, state: FindingsState) -> str:
    return f"answers of {findings_key(study, state)}"


PAGES = [Page("findings", "Findings", layout, place=20, state=FindingsState, applies=has_findings)]
