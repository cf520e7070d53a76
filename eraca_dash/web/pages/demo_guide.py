"""The demo's first-visit guide. assets/guide.js remembers that it was read."""

from markupsafe import Markup

from eraca_dash.erasure.simulated import HABITS
from eraca_dash.figures.view import ViewState
from eraca_dash.study.study import Study
from eraca_dash.web.components import Html, template
from eraca_dash.web.site import Site

_REOPEN = Markup('<button type="button" class="button quiet" data-guide="">Guide</button>')


def banner(site: Site, study: Study, state: ViewState) -> Html | None:
    if not study.setting("guide") or state.page != "pair":
        return None
    habits = [
        (study.participants[name] - 1, name, habit)
        for name, (_, habit) in HABITS.items()
        if name in study.participants
    ]
    return Html(template("erasure/guide.html", study=study, habits=habits))


def tool(site: Site, study: Study, state: ViewState) -> Html | None:
    return Html(_REOPEN) if study.setting("guide") and state.page == "pair" else None
