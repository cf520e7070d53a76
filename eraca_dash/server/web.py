"""The list of studies, and renaming or deleting one."""

from dataclasses import dataclass
from typing import NamedTuple

from eraca_dash.errors import EracaError
from eraca_dash.phrases import counted
from eraca_dash.plotting.view import ViewState
from eraca_dash.server.study_changes import changeable_folder, delete_study, rename_study
from eraca_dash.shell.actions import Done, Fields, action
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.artifact_rows import included_counts
from eraca_dash.study.study import Study


@dataclass(frozen=True)
class HomeState(ViewState):
    manage: str = ""  # the study to rename or delete


class Card(NamedTuple):
    name: str
    about: str
    may_manage: bool


def layout(site: Site, study: None, state: HomeState) -> Html:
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
    home = ViewState(page="home").link()

    @action(site, "studies/rename")
    def rename(fields: Fields) -> Done:
        return Done(rename_study(site, fields["study"], fields["typed"]), home)

    @action(site, "studies/delete")
    def delete(fields: Fields) -> Done:
        return Done(delete_study(site, fields["study"], fields["typed"]), home)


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
        about = study.remember(_about, lambda: _about(study))
    except EracaError as error:
        return Card(name, str(error), site.is_for_owner())
    return Card(name, about, site.may_edit(study) and study.folder not in site.settings.demos)


def _about(study: Study) -> str:
    with study.read() as db:
        made, people, stored = included_counts(db)
    excluded = f" ({stored - made:,} more excluded)" if stored > made else ""
    if not study.subject.has_makers:
        return counted(made, "design") + excluded
    if not stored and study.backdrop:
        return f"{study.backdrop.rows:,} generated, no artifacts yet"
    who = counted(people, "simulated participant" if study.is_simulated else "participant")
    generated = f", over {study.backdrop.rows:,} generated" if study.backdrop else ""
    return f"{counted(made, 'artifact')} by {who}{excluded}{generated}"


PAGES = [Page("home", "All studies", layout, state=HomeState, needs_study=False)]
