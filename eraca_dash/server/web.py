"""The list of studies and demos, and renaming or deleting a study."""

from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from dash import Output, html
from markupsafe import Markup

from eraca_dash.errors import EracaError
from eraca_dash.phrases import counted
from eraca_dash.plotting.paging import table_page
from eraca_dash.plotting.view import ViewState
from eraca_dash.server.demo import build_demo
from eraca_dash.server.demo_offers import OFFERS
from eraca_dash.server.study_changes import changeable_folder, delete_study, rename_study
from eraca_dash.shell.actions import Done, Fields, action
from eraca_dash.shell.components import SETTLED, Html, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Refused, Site
from eraca_dash.study.artifact_rows import included_counts
from eraca_dash.study.corpus import is_about_generators
from eraca_dash.study.database import is_study
from eraca_dash.study.study import Study, remembered

_CARDS_A_PAGE = 36
_FEW = 9  # more studies than this get a search box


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

    demos, own = _demos_and_own(site, names)
    top = template(
        "server/home.html",
        making=[page for page in all_pages() if not page.needs_study and page.name != "home"],
        may_create=site.access.may_create(),
        lacks_key=not site.access.is_known(),
        prefix=site.settings.prefix,
        is_empty=not own,
        may_search=len(own) > _FEW or state.search,
    )
    offers = [(OFFERS[name], _card(site, name) if name in names else None) for name in demos]
    parts = [
        Html(top),
        Html(_list(site, own, state), id="home-list"),
        Html(template("server/demos.html", offers=offers)),
    ]
    return html.Div(parts, className="sheet")


def register(site: Site) -> None:
    home = ViewState(page="home").link()

    @site.app.callback(Output("home-list", "html"), SETTLED, prevent_initial_call=True)
    def list_studies(fragment: str) -> Markup:
        _, own = _demos_and_own(site, site.visible_studies())
        return _list(site, own, HomeState.parse(fragment))

    @action(site, "demos/build")
    def build(fields: Fields) -> Done:
        name = fields["demo"]
        demos, _ = _demos_and_own(site, site.visible_studies())
        if name not in demos:
            raise Refused("This server does not offer that demo.")
        build_demo(next(folder for folder in site.settings.demos if folder.name == name))
        return Done(link=ViewState(study=name).link())

    @action(site, "studies/rename")
    def rename(fields: Fields) -> Done:
        return Done(rename_study(site, fields["study"], fields["typed"]), home)

    @action(site, "studies/delete")
    def delete(fields: Fields) -> Done:
        return Done(delete_study(site, fields["study"], fields["typed"]), home)


def _demos_and_own(site: Site, visible: list[str]) -> tuple[list[str], list[str]]:
    """With login off, the demos include one that is yet to be built."""
    folders = {folder.name: folder for folder in site.settings.demos}
    demos = [
        name
        for name in OFFERS
        if name in folders
        and (is_study(folders[name]) if name in visible else not site.settings.login)
    ]
    return demos, [name for name in visible if name not in demos]


def _list(site: Site, names: list[str], state: HomeState) -> Markup:
    """Only the studies on show are described, since that reads each one's database."""
    words = _folded(state.search).split()
    found = [name for name in names if all(word in _folded(name) for word in words)]
    page = table_page(len(found), state.rows, _CARDS_A_PAGE)
    cards = [_card(site, name) for name in found[page.rows]]
    return template("server/studies.html", cards=cards, page=page, search=state.search)


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


def _manage(site: Site, name: str) -> Html:
    try:
        changeable_folder(site, name)
    except EracaError as error:
        return Html(template("server/heading.html", study=name, about=error), className="sheet")
    about, login = _card(site, name).about, site.settings.login
    page = template("server/manage.html", study=name, about=about, login=login)
    return Html(page, className="sheet manage")


def _card(site: Site, name: str) -> Card:
    try:
        study = site.study_named(name)
        about = _about(study)
    except EracaError as error:
        return Card(name, str(error), site.is_for_owner())
    return Card(name, about, site.may_edit(study) and study.folder not in site.settings.demos)


@remembered()
def _about(study: Study) -> str:
    with study.read() as db:
        made, people, stored = included_counts(db)
    excluded = f" ({stored - made:,} more excluded)" if stored > made else ""
    if not study.subject.has_makers:
        return counted(made, "design") + excluded
    if not stored and study.backdrop:
        return f"{study.backdrop.rows:,} generated, no artifacts yet"
    # Loading a lone maker's artifacts is the only way to tell that they are a corpus.
    if people == 1 and study.backdrop and study.backdrop.groups and is_about_generators(study):
        corpus = "A simulated corpus" if study.is_simulated else "A corpus"
        return f"{corpus} of {made:,}{excluded}, against {study.backdrop.rows:,} generated"
    who = counted(people, "simulated participant" if study.is_simulated else "participant")
    generated = f", over {study.backdrop.rows:,} generated" if study.backdrop else ""
    return f"{counted(made, 'artifact')} by {who}{excluded}{generated}"


PAGES = [Page("home", "All studies", layout, state=HomeState, needs_study=False)]
