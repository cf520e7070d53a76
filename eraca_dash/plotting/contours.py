"""A figure's artifacts as contours, panel by panel."""

from typing import NamedTuple

from eraca_dash.plotting.density import CONTOURS, Density, Ruler
from eraca_dash.plotting.parts import scatter
from eraca_dash.plotting.shown import Rows, values
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.study.summary import metric_stats

_FEWEST = 30  # artifacts in a set of contours


class Panel(NamedTuple):
    """Artifacts, and where to draw them."""

    rows: Rows
    x: str
    y: str
    axes: dict[str, str]  # as a trace names them


class Contours:
    """`traces` are plain lines, which the page can move without drawing the figure again."""

    def __init__(self, study: Study, layout: Figure) -> None:
        self._study, self._layout = study, layout
        self._placed: dict[str, tuple[Ruler, Rows]] = {}
        self.traces: list[Figure] = []

    def enclose(self, panel: Panel, look: Figure, opacity: float = 1, outermost: int = 0) -> Rows:
        """Returns those left to be marks: up to `outermost`, or all if they are too few."""
        if len(rows := panel.rows) < _FEWEST:
            return rows
        (across, columns), (up, levels) = (
            self._along(letter, name, panel) for letter, name in (("x", panel.x), ("y", panel.y))
        )
        density = Density(across, up, columns[rows], levels[rows])
        for share, width in CONTOURS.items():
            line = scatter("lines", *density.line(share), line=look | {"width": width})
            self.traces.append(line | {"opacity": opacity} | panel.axes)
        return rows[density.outermost(outermost)] if outermost else rows[:0]

    def _along(self, letter: str, metric: str, panel: Panel) -> tuple[Ruler, Rows]:
        """An axis's ruler, and every artifact's cell on it. Panels share their axes."""
        name = panel.axes.get(f"{letter}axis", letter)
        if name not in self._placed:
            axis = self._layout[f"{letter}axis{name[1:]}"]
            ruler = Ruler(axis, metric_stats(self._study, metric).step)
            self._placed[name] = ruler, ruler.cells(values(self._study, metric))
        return self._placed[name]
