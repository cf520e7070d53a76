"""The one set of artifacts behind a plot, the line under it, its table and its export."""

from functools import cached_property
from textwrap import shorten

import numpy as np

from eraca_dash.arrays import Mask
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
    the time, so that none moves while the scrubber plays. With `one_task`, no panel holds
    several tasks unless the view asks for that.
    """

    def __init__(
        self,
        study: Study,
        state: ViewState,
        *,
        split: str = "",
        zooms: bool = True,
        one_task: bool = False,
    ) -> None:
        self.study, self.state, self.split = study, state, split
        colour = state.colour or choices.usual_colour(study)
        self.colour = "" if colour == choices.ONE_COLOUR else colour  # the column, if any
        chosen, rows = shown.chosen(study, state), shown.shown(study, state)
        self.task_choices = self._tasks_that_meet(chosen) if one_task else {}
        self.task = ""  # the one of `task_choices` on show
        if self.task_choices and not state.pooled:
            self.task = (
                state.task if state.task in self.task_choices else next(iter(self.task_choices))
            )
        if self.task and study.has_tasks:
            names = np.array(choices.facet_values(study, TASK), object)
            chosen = chosen & (names == self.task_choices[self.task])[shown.codes(study, TASK)]
            rows = rows[chosen[rows]]
        panels = shown.present(shown.codes(study, split)[chosen]) if split else []
        self.sheet = table_page(len(panels), state.sheet, PANELS_A_SHEET)
        self.panels: list[int] = panels[self.sheet.rows]
        if self.sheet.pages > 1:
            chosen = chosen & np.isin(shown.codes(study, split), self.panels)
            rows = rows[chosen[rows]]
        self.chosen = chosen  # on this sheet, whenever they were made
        self.on_sheet = self.rows = rows

        timeless = chosen & (shown.moments(study, state.clock)[0] < 0)
        self._undated = int(timeless.sum() - timeless[rows].sum())
        self.is_zoomed = bool(zooms and state.zoom and state.x)
        if self.is_zoomed:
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

    def _made_on(self, chosen: Mask) -> list[str]:
        """The tasks of these artifacts, where the backdrop has tasks too."""
        if not (backdrop_tasks(self.study) and self.study.has_tasks):
            return []
        names = choices.facet_values(self.study, TASK)
        return [names[code] for code in shown.present(shown.codes(self.study, TASK)[chosen])]

    def _tasks_that_meet(self, chosen: Mask) -> dict[str, str]:
        """If any panel would hold several tasks, all of them, by their entries as filters."""
        tasks = self._made_on(chosen)
        if len(tasks) > 1 and self.split:
            panel, task = (shown.codes(self.study, name)[chosen] for name in (self.split, TASK))
            if len(np.unique(panel)) == len(np.unique(panel * (task.max() + 1) + task)):
                return {}
        named_first = sorted(tasks, key=lambda task: not task) if len(tasks) > 1 else []
        return {choices.filter_entry(TASK, task): task for task in named_first}

    @property
    def labels(self) -> list[str]:
        """The columns that the view colours, splits or filters by."""
        filtered = [choices.filters(self.study)[entry][0] for entry in self.state.where]
        named = [
            self.colour,
            self.split,
            *filtered,
            TASK if self.task and self.study.has_tasks else "",
        ]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def pools_tasks(self) -> bool:
        """Whether a panel draws work on several tasks over one backdrop."""
        return max(map(len, self._in_panels or [self._made_on(self.chosen)])) > 1

    @property
    def omissions(self) -> list[str]:
        undated = f"{counted(self._undated, 'artifact')} left out (no timestamp)"
        said = [undated] if self._undated else []
        if self.task:
            name = shorten(self.task_choices[self.task], 60, placeholder="…") or "(none)"
            said.append(f"Only the task “{name}”, of {len(self.task_choices):,}")
        if self.pools_tasks:
            said.append("Tasks are pooled: show only one to compare with the backdrop")
        return said


class BackdropInView(InView):
    """For a view that is about the backdrop: it keeps to one of the backdrop's own tasks."""

    def __init__(self, study: Study, state: ViewState) -> None:
        super().__init__(study, state, zooms=False, one_task=True)

    def _tasks_that_meet(self, chosen: Mask) -> dict[str, str]:
        """Those that have artifacts come first."""
        made_on = {choices.filter_entry(TASK, task) for task in self._made_on(chosen)}
        tasks = sorted(
            choices.generated_tasks(self.study).items(), key=lambda it: it[0] not in made_on
        )
        return dict(tasks) if len(tasks) > 1 else {}

    @cached_property
    def tasks(self) -> Tasks:
        return (self.task_choices[self.task],) if self.task else ()

    @property
    def pools_tasks(self) -> bool:
        return bool(self.task_choices) and not self.task
