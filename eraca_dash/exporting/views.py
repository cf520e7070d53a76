"""Find the view that a link, a page's name or a saved name stands for."""

import logging
from dataclasses import dataclass, replace

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.features import VIEWS
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.catalog import PAIR, DrawablePage, drawable_page
from eraca_dash.plotting.theme import LIGHT, Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.corpus import opening_page
from eraca_dash.study.study import Study, StudyLike, open_study
from eraca_dash.study.views import Names, SavedView, saved_views, store_view

log = logging.getLogger(__name__)

# The densest hexagons are paler than on screen, where they match a blue marker's shade of grey.
PRINT = Canvas(replace(LIGHT, dense="#79828e"), vector=True)


@dataclass(frozen=True)
class View:
    """A resolved state of a page that has a plot. `notices` say what the study no longer has.

    `metrics` are those that its link asks to see, as against those that were filled in.
    """

    state: ViewState
    name: str = ""
    caption: str = ""
    notices: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()

    @property
    def page(self) -> DrawablePage[ViewState]:
        return drawable_page(self.state.page)

    @property
    def title(self) -> str:
        return self.name or f"{self.state.page.capitalize()} view"

    @property
    def pair(self) -> list[str]:
        """The metrics on its axes, if it is a view of one pair."""
        pair = (self.state.x, self.state.y) if self.page.shows == PAIR else ()
        return [name for name in pair if name]

    def named(self, wanted: Names) -> list[str]:
        fields = self.state.naming().items()
        return self.state.values_of(field for field, names in fields if names is wanted)

    def draw(self, study: Study, canvas: Canvas = PRINT) -> Figure:
        return self.page.draw(study, self.state, canvas)

    def numbers(self, study: Study) -> pd.DataFrame:
        return self.page.numbers(study, self.state)


def find_view(study: Study, wanted: str = "") -> View:
    """`wanted` is a saved view's name, a page's name or a link; "" is where the study opens."""
    saved = saved_views(study)
    for view in saved:
        if view.name.casefold() == wanted.casefold():
            return open_saved(study, view)
    if wanted in VIEWS:
        return _from_link(study, f"page={wanted}")
    if wanted and not any(mark in wanted for mark in ("#", "=", "://")):
        names = ", ".join([*(f"“{view.name}”" for view in saved), *VIEWS])
        raise EracaError(
            f"The study {study.name} has no view “{wanted}”. Give the page's link, in quotes, or "
            f"one of: {names}."
        )
    return _from_link(study, wanted)


def open_saved(study: Study, saved: SavedView) -> View:
    return replace(_from_link(study, saved.fragment), name=saved.name, caption=saved.caption)


def save_view(
    study: StudyLike, name: str, view: str, *, caption: str = "", replace: bool = False
) -> None:
    """Keep a view with the study, for the dashboard, `export` and the report.

    >>> save_view(study, "Figure 1", "#page=pair&x=linearity&y=leniency", caption="All levels.")
    """
    study = open_study(study)
    found = find_view(study, view)
    for notice in found.notices:
        log.warning("%s", notice)
    store_view(study, SavedView(name, caption, found.state.fragment()), replace=replace)


def _from_link(study: Study, link: str) -> View:
    asked = ViewState.parse(link)
    page = asked.page or opening_page(study)
    # Without the study's name, a saved view outlives a rename of the folder.
    state = replace(drawable_page(page).State.parse(link), study="", page=page)
    shown = state.values_of(drawable_page(page).shows)
    named = tuple(name for name in shown if name in study.metrics)
    state, missing = state.resolve(study)
    notices = list(map(str, missing))
    if asked.study not in ("", study.name):
        notices.append(f"The link is to the study {asked.study}, but this is {study.name}.")
    return View(state, notices=tuple(notices), metrics=named)
