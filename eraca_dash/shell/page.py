"""What a module in `features.PAGES` tells the shell.

It has `PAGES`, a list of `Page`, and `register(site)`, which adds its callbacks and routes. It may
also have `tool(site, study, state)` for the header and `banner(site, study, state)` for above
the page; each returns a component or None.
"""

from collections.abc import Callable
from dataclasses import dataclass

from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.internals import Component
from eraca_dash.study.corpus import is_about_generators
from eraca_dash.study.study import Study


def _always(study: Study) -> bool:
    return True


PEOPLE = "participants, which a table of designs or a corpus does not have"


def about_people(study: Study) -> bool:
    """True also before the first artifact, so that a tab is there when it comes."""
    return study.subject.has_makers and not is_about_generators(study)


@dataclass(frozen=True)
class Page:
    """A tab of a study. `layout(site, study, state)` builds it from a resolved state."""

    name: str
    title: str
    layout: Callable[..., Component]
    place: int = 50  # tabs run from low to high
    state: type[ViewState] = ViewState
    applies: Callable[[Study], bool] = _always
    needs: str = "a backdrop"  # what a study lacks when the page does not apply
    edit: bool = False  # only for editors
    needs_study: bool = True  # otherwise it is offered on the home page, and `study` is None
