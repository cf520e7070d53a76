"""The pages that can be drawn away from the dashboard."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd

from eraca_dash.errors import EracaError
from eraca_dash.features import VIEWS, load
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study
from eraca_dash.study.views import Names

S = TypeVar("S", bound=ViewState)

PAIR = ("x", "y")


@dataclass(frozen=True)
class DrawablePage(Generic[S]):
    """The functions take a state that has been resolved against the study."""

    State: type[S]
    draw: Callable[[Study, S, Canvas], Figure]
    numbers: Callable[[Study, S], pd.DataFrame]
    # The fields whose metrics it shows. A link also carries the choices of other pages.
    shows: tuple[str, ...] = PAIR
    in_view: Callable[[Study, S], InView] = InView


def drawable_page(name: str) -> DrawablePage[ViewState]:
    if name not in VIEWS:
        raise EracaError(f"The page {name!r} has no plot. These have one: {', '.join(VIEWS)}.")
    page: DrawablePage[ViewState] = load(VIEWS[name]).VIEW
    return page


def naming_fields() -> dict[str, Names]:
    """The fields of any saved view that name something in its study."""
    states = [drawable_page(page).State for page in VIEWS]
    return {field: names for state in states for field, names in state.naming().items()}
