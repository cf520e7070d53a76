"""Backdrop rows as the side panel shows them."""

from typing import NamedTuple, cast

from markupsafe import Markup

from eraca_dash.arrays import Indices
from eraca_dash.kinds.kind import Row
from eraca_dash.kinds.registry import render
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.study import Study


class Example(NamedTuple):
    row: int
    cells: Row
    itself: Markup


def examples_at(study: Study, rows: Indices) -> list[Example]:
    assert study.backdrop is not None
    taken = cast(list[Row], study.backdrop.take(rows).to_dict("records"))
    return [
        Example(row, cells, render(study, cells))
        for row, cells in zip(rows.tolist(), taken, strict=True)
    ]


def can_pin(state: ViewState) -> bool:
    return state.page == "pair" and not state.gallery
