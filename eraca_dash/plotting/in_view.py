"""The one set of artifacts behind a plot, the line under it, its table and its export."""

import numpy as np

from eraca_dash.phrases import counted
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.paging import table_page
from eraca_dash.plotting.view import ViewState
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

    @property
    def labels(self) -> list[str]:
        """The columns that the view colours, splits or filters by."""
        filtered = [choices.filters(self.study)[entry][0] for entry in self.state.where]
        return list(dict.fromkeys(filter(None, [self.state.colour, self.split, *filtered])))

    @property
    def omissions(self) -> list[str]:
        undated = f"{counted(self._undated, 'artifact')} left out (no timestamp)"
        return [undated] if self._undated else []
