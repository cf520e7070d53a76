"""Small multiples of one pair, on shared axes."""

import math
from collections.abc import Iterator

from eraca_dash.plotting import shown
from eraca_dash.plotting.pair_figure import PairFigure
from eraca_dash.plotting.parts import heading, shape
from eraca_dash.plotting.shown import Rows
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure, Theme


def axis_name(letter: str, index: int) -> str:
    """How a trace names the axis at this place, from 0."""
    return letter + (str(index + 1) if index else "")


def layout_key(name: str) -> str:
    return f"{name[0]}axis{name[1:]}"


def domains(count: int, gap: float) -> list[list[float]]:
    size = (1 - gap * (count - 1)) / count
    return [[index * (size + gap), min(1.0, index * (size + gap) + size)] for index in range(count)]


def anchors(letter: str, panels: int, across: int) -> list[str]:
    """What each axis stands on: the first column, or the lowest panel that its column has."""
    if letter == "y":
        return ["x"] * math.ceil(panels / across)
    return [axis_name("y", (panels - 1 - column) // across) for column in range(across)]


def frame(across: list[float], up: list[float], theme: Theme) -> Figure:
    """An edge for a panel that has no backdrop to show where it ends."""
    line = {"color": theme.border, "width": 1}
    return shape("rect", [*across, *up], xref="paper", yref="paper", layer="below", line=line)


def panel_axes(pair: PairFigure, place: int) -> dict[str, str]:
    """How a trace names the panel at this place on the sheet."""
    row, column = divmod(place, math.ceil(math.sqrt(len(pair.in_view.panels) or 1)))
    return {"xaxis": axis_name("x", column), "yaxis": axis_name("y", row)}


def lay_panels(pair: PairFigure) -> Iterator[tuple[Rows, dict[str, str]]]:
    """Add each panel of the view's sheet, and give its artifacts and its axes."""
    study, layout, column, sheet = pair.study, pair.layout, pair.in_view.split, pair.in_view.sheet
    codes, names = shown.codes(study, column), shown.code_names(study, column) if column else {}
    layout["meta"]["sheets"] = [sheet.number, sheet.pages]
    present = pair.in_view.panels or [0]

    across = math.ceil(math.sqrt(len(present)))
    down = math.ceil(len(present) / across)
    lefts, tops = domains(across, 0.025), domains(down, 0.09 if down == 2 else 0.065)[::-1]
    lefts = [[end * pair.width for end in span] for span in lefts]
    for letter, spans, width in (("x", lefts, 54 // across), ("y", tops, 60 // down)):
        for index, anchor in enumerate(anchors(letter, len(present), across)):
            domain = spans[index]
            axis = pair.axis(letter, domain=domain, anchor=anchor, title_width=width, nticks=6)
            linked = {"matches": letter} if index else {}
            layout[layout_key(axis_name(letter, index))] = axis | linked
    layout["margin"] |= {"l": 60 + 10 * down, "t": 52, "b": 46 + 8 * across}
    layout["legend"]["y"] = 1.05

    for place, code in enumerate(present):
        row, col = divmod(place, across)
        axes, name = panel_axes(pair, place), names[code] if pair.in_view.panels else ""
        if name.isdigit() and column != "participant":
            name = f"{column.capitalize()} {name}"
        pair.lay_backdrop(axes["xaxis"], axes["yaxis"], place)
        if not ((behind := pair.behind(place)) and behind["drawn"]):
            layout["shapes"].append(frame(lefts[col], tops[row], pair.canvas.theme))
        title = f"<b>{wrapped(name, int(80 * pair.width) // across, 1)}</b>"
        layout["annotations"].append(heading(title, lefts[col][0], tops[row][1]))
        yield pair.rows[codes[pair.rows] == code], axes
