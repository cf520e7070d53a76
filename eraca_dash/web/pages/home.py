"""The list of studies."""

from eraca_dash.errors import EracaError
from eraca_dash.figures.view import ViewState
from eraca_dash.plurals import counted
from eraca_dash.web.components import Html, template
from eraca_dash.web.page import Page
from eraca_dash.web.site import Site


def layout(site: Site, study: None, state: ViewState) -> Html:
    from eraca_dash.web.shell import all_pages

    making = [page for page in all_pages() if not page.needs_study and page.name != "home"]
    studies = [
        (name, ViewState(study=name).link(), _about(site, name)) for name in site.visible_studies()
    ]
    return Html(
        template(
            "home.html",
            studies=studies,
            making=making,
            may_create=site.access.may_create(),
            prefix=site.settings.prefix,
        )
    )


def _about(site: Site, name: str) -> str:
    try:
        study = site.study_named(name)
        with study.read() as db:
            made, people = db.execute(
                "SELECT count(*), count(DISTINCT participant_id) FROM artifacts"
            ).fetchone()
    except EracaError as error:
        return str(error)
    if study.setting("designs"):
        return counted(made, "design")
    if not made and study.backdrop:
        return f"{study.backdrop.rows:,} generated, no artifacts yet"
    who = counted(people, "simulated participant" if study.setting("simulated") else "participant")
    generated = f", over {study.backdrop.rows:,} generated" if study.backdrop else ""
    return f"{counted(made, 'artifact')} by {who}{generated}"


PAGES = [Page("home", "All studies", layout, needs_study=False)]
