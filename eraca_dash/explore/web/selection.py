"""What the side panel says of a selection."""

from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from markupsafe import Markup

from eraca_dash.backdrop.contrast import contrasts
from eraca_dash.backdrop.row_sets import RowSet
from eraca_dash.backdrop.selection import Selection
from eraca_dash.explore.web.examples import can_pin, examples_at
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.selected import describe, pool_rows, selected_rows, selection_of
from eraca_dash.plotting.tasks import Tasks
from eraca_dash.shell.components import template

_EXAMPLES = 6
_CONTRASTS = 5


@dataclass(frozen=True)
class Share:
    inside: int
    total: int

    def __str__(self) -> str:
        """Only none is 0%, and only all is 100%."""
        if not self.total:
            return "–"
        percent = 100 * self.inside / self.total
        if 0 < percent < 0.1 or 99.9 < percent < 100:
            return "<0.1%" if percent < 1 else ">99.9%"
        return f"{percent:.1f}".removesuffix(".0") + "%"


def selection_panel(in_view: InView) -> Markup:
    study, state = in_view.study, in_view.state
    selection = selection_of(state)
    parts = selection.parts
    without = [Selection(parts[:place] + parts[place + 1 :]).texts() for place in range(len(parts))]
    picked = selection.holds(lambda name: shown.values(study, name))

    shares, strata = [], []
    for tasks, rows in _artifacts_by_backdrop(in_view).items():
        generated = None
        if (inside := selected_rows(study, state, tasks)) is not None:
            pool = pool_rows(study, state, tasks)
            strata.append((inside, ~inside if pool is None else pool & ~inside))
            generated = Share(inside.count, inside.total if pool is None else pool.count)
        shares.append((", ".join(tasks), generated, Share(int(picked[rows].sum()), len(rows))))

    examples, apart = [], []
    others = [name for name in study.visible_metrics if name not in selection.metrics]
    if study.backdrop and strata:
        everything: RowSet = reduce(or_, (inside for inside, _ in strata))
        examples = examples_at(study, everything.sample(_EXAMPLES))
        apart = contrasts(study.backdrop, others, strata)
        repeats, named = choices.pair_ranking(study)["repeats"], {each.metric for each in apart}
        apart = [each for each in apart if repeats.get(each.metric) not in named][:_CONTRASTS]
    return template(
        "explore/selection.html",
        study=study,
        parts=zip(describe(study, selection), without, strict=True),
        lacking=[
            name
            for name in selection.metrics
            if study.backdrop and name not in study.backdrop.stats
        ],
        shares=shares,
        has_rows=bool(strata),
        has_rest=bool(others) and any(outside.count for _, outside in strata),
        apart=apart,
        examples=examples,
        pins=can_pin(state),
        metrics=[study.metrics[name] for name in selection.metrics],
        settings_link=study.parameters and state.link(page="parameters"),
    )


def _artifacts_by_backdrop(in_view: InView) -> dict[Tasks, shown.Rows]:
    """Whatever the zoom, which is no part of a selection."""
    rows = in_view.on_sheet
    if not in_view.panels:
        return {in_view.tasks: rows}
    codes = shown.codes(in_view.study, in_view.split)[rows]
    panels: dict[Tasks, list[int]] = {}
    for code, tasks in zip(in_view.panels, in_view.panel_tasks, strict=True):
        panels.setdefault(tasks, []).append(code)
    return {tasks: rows[np.isin(codes, own)] for tasks, own in panels.items()}
