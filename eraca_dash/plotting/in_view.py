"""The one set of artifacts behind a plot, the line under it, its table and its export."""

from functools import cached_property

import numpy as np

from eraca_dash.phrases import counted
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.paging import table_page
from eraca_dash.plotting.tasks import Tasks, backdrop_tasks, tasks_behind
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study

PANELS_A_SHEET = 12


class InView:
    """`rows` pass the toggles, the filters and the time, and lie on this sheet and in the zoom.

    `split` names the column that has a panel for each value. Panels follow the toggles but not
    the time, so that none moves while the scrubber plays.
    """

    def __init__(
        self, study: Study, state: ViewState, *, split: str = "", zooms: bool = True
    ) -> None:
        self.study, self.state, self.split = study, state, split
        chosen, rows = shown.chosen(study, state), shown.shown(study, state)
        panels = np.unique(shown.codes(study, split)[chosen]).tolist() if split else []
        self.sheet = table_page(len(panels), state.sheet, PANELS_A_SHEET)
        self.panels: list[int] = panels[self.sheet.rows]
        if self.sheet.pages > 1:
            chosen = chosen & np.isin(shown.codes(study, split), self.panels)
            rows = rows[chosen[rows]]
        self.chosen = chosen  # on this sheet, whenever they were made
        self.on_sheet = self.rows = rows

        timeless = chosen & (shown.moments(study, state.clock)[0] < 0)
        self._undated = int(timeless.sum() - timeless[rows].sum())
        if zooms and state.zoom and state.x:
            xs, ys = (shown.values(study, name)[rows] for name in (state.x, state.y))
            left, right, bottom, top = state.zoom
            self.rows = rows[(xs >= left) & (xs <= right) & (ys >= bottom) & (ys <= top)]

    @cached_property
    def tasks(self) -> Tasks:
        """Those whose backdrop the view shows."""
        filters = [choices.filters(self.study)[entry] for entry in self.state.where]
        asked = [value for column, value in filters if column == TASK]
        return tasks_behind(self.study, self._made_on(self.chosen) or asked)

    @cached_property
    def panel_tasks(self) -> list[Tasks]:
        """Those whose backdrop each panel shows."""
        return [tasks_behind(self.study, made_on) for made_on in self._in_panels] or [self.tasks]

    @cached_property
    def _in_panels(self) -> list[list[str]]:
        return [
            self._made_on(self.chosen & (shown.codes(self.study, self.split) == panel))
            for panel in self.panels
        ]

    def _made_on(self, chosen: shown.Mask) -> list[str]:
        """The tasks of these artifacts, where the backdrop has tasks too."""
        if not (backdrop_tasks(self.study) and self.study.has_tasks):
            return []
        names = choices.facet_values(self.study, TASK)
        return [names[code] for code in np.unique(shown.codes(self.study, TASK)[chosen])]

    @property
    def labels(self) -> list[str]:
        """The columns that the view colours, splits or filters by."""
        filtered = [choices.filters(self.study)[entry][0] for entry in self.state.where]
        return list(dict.fromkeys(filter(None, [self.state.colour, self.split, *filtered])))

    @property
    def pools_tasks(self) -> bool:
        """Whether a panel draws work on several tasks over one backdrop."""
        return max(map(len, self._in_panels or [self._made_on(self.chosen)])) > 1

    @property
    def omissions(self) -> list[str]:
        undated = f"{counted(self._undated, 'artifact')} left out (no timestamp)"
        said = [undated] if self._undated else []
        if self.pools_tasks:
            said.append("Tasks are pooled: show only one to compare with the backdrop")
        return said
