"""The demo's first-visit guide. assets/redactionist/guide.js remembers that it was read."""

from markupsafe import Markup

from eraca_dash.plotting.view import ViewState
from eraca_dash.redactionist.simulated import HABITS
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.site import Site
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Study

_REOPEN = Markup('<button type="button" class="button quiet" data-guide="">Guide</button>')
_GUIDE = Setting("guide", False)


def banner(site: Site, study: Study, state: ViewState) -> Html | None:
    if not study.setting(_GUIDE) or state.page != "pair":
        return None
    habits = [
        (study.participants[name] - 1, name, habit)
        for name, (_, habit) in HABITS.items()
        if name in study.participants
    ]
    return Html(template("redactionist/guide.html", study=study, habits=habits))


def tool(site: Site, study: Study, state: ViewState) -> Html | None:
    return Html(_REOPEN) if study.setting(_GUIDE) and state.page == "pair" else None
