"""What every page is given: the app, the studies, the cache, and who is asking."""

from dataclasses import dataclass
from typing import TypeVar

from dash import Dash

from eraca_dash.errors import EracaError
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import LIGHT, THEMES
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.access import Access
from eraca_dash.shell.cache import SharedCache
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.studies import Studies
from eraca_dash.study.study import Study

State = TypeVar("State", bound=ViewState)


class Refused(EracaError):
    """The visitor may not see or change this."""


@dataclass(frozen=True)
class Site:
    app: Dash
    settings: Settings
    access: Access
    studies: Studies
    cache: SharedCache

    def study(self, fragment: str | None, *, edit: bool = False) -> Study:
        """The study that a view names, if this visitor may see it, or with `edit` change it."""
        return self.study_named(ViewState.parse(fragment).study, edit=edit)

    def study_named(self, name: str, *, edit: bool = False) -> Study:
        # One answer whether the study is missing or private, so that names do not leak.
        study = self._shared(name)
        if study is None:
            raise Refused(f"There is no study “{name}” here, or it is not shared with you.")
        if edit and not self.may_edit(study):
            raise Refused("You may view this study but not change it. Ask one of its editors.")
        return study

    def view(self, fragment: str | None, kind: type[State]) -> tuple[Study, State]:
        """The study that a view names, and the view resolved against it."""
        state = kind.parse(fragment)
        study = self.study_named(state.study)
        return study, state.resolve(study)[0]

    def may_edit(self, study: Study) -> bool:
        return self.access.role(study) == "editor"

    def is_for_owner(self) -> bool:
        """Whether the visitor started this server, which has no login, and so has every study."""
        return not self.settings.login and self.access.is_known()

    def visible_studies(self) -> list[str]:
        names = self.studies.names()
        return names if self.is_for_owner() else list(filter(self._is_listed, names))

    def canvas(self, theme: str | None) -> Canvas:
        return Canvas(THEMES.get(theme or "", LIGHT), standalone=False, cached=self.cache)

    def _shared(self, name: str) -> Study | None:
        study = self.studies.get(name) if self.access.may_look_for(name) else None
        return study if study and self.access.role(study) else None

    def _is_listed(self, name: str) -> bool:
        try:
            return self._shared(name) is not None
        except EracaError:
            return True  # it is shared but unreadable, and the list says why
