"""The panel beside the plot: the artifact or the hexagon that was clicked, and the selection."""

import json
from functools import partial

import numpy as np
from markupsafe import Markup

from eraca_dash.backdrop.examples import rows_in_hexagon
from eraca_dash.backdrop.selection import Region
from eraca_dash.drafts import in_focus
from eraca_dash.explore.web.examples import can_pin, examples_at
from eraca_dash.explore.web.selection import selection_panel
from eraca_dash.kinds import registry
from eraca_dash.plotting import choices, shown
from eraca_dash.plotting.backdrops import paint_backdrop, pair_grid
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.marks import MOST_MARKS, beyond, has_ticks
from eraca_dash.plotting.overlay import shading_of
from eraca_dash.plotting.selected import pool_rows, selected_rows, selection_of
from eraca_dash.plotting.tasks import backdrop_tasks
from eraca_dash.shell.components import template
from eraca_dash.study.corpus import is_about_generators

_EXAMPLES = 5
_MOST_TWINS = 50


def details(in_view: InView, canvas: Canvas) -> Markup:
    study, state = in_view.study, in_view.state
    selected = selection_panel(in_view) if selection_of(state) else Markup()
    focused = shown.places_of(study, [state.focus])
    if len(focused):
        return _artifact(in_view, int(focused[0])) + selected
    if state.spot and (hexagon := _hexagon(in_view, canvas)):
        return hexagon + selected
    return selected or template(
        "explore/how_to_read.html",
        study=study,
        state=state,
        shading=shading_of(study, state),
        is_corpus=is_about_generators(study),
        has_ticks=has_ticks(in_view),
        picks_people=choices.picks_people(study),
        may_be_dense=state.page == "pair" and len(in_view.rows) > MOST_MARKS,
    )


def kind_panel(in_view: InView) -> Markup:
    study = in_view.study
    artifacts = study.artifacts.iloc[in_view.rows]
    return registry.kind_named(study.kind).panel(study, artifacts, in_view.state.pick)


def _artifact(in_view: InView, place: int) -> Markup:
    study, state = in_view.study, in_view.state
    row = study.artifacts.iloc[place].to_dict()
    if (replay := in_focus(study, state)) and replay.step < len(replay.drafts):
        return template(
            "explore/draft.html",
            row=row,
            replay=replay,
            itself=registry.render(study, replay.now.to_dict()),
            metrics=[study.metrics[name] for name in study.visible_metrics],
        )
    rows = in_view.rows[in_view.rows != place]
    for name in filter(None, (state.x, state.y)):
        rows = rows[shown.values(study, name)[rows] == row[name]]
    if in_view.split:
        panels = shown.codes(study, in_view.split)
        rows = rows[panels[rows] == panels[place]]
    cut_short = len(rows) > _MOST_TWINS and state.x
    facts = {
        name: row[name]
        for name in ("condition", "group", *registry.plain_labels(study))
        if isinstance(row[name], str) and row[name]
    }
    if row["time"] == row["time"]:
        facts = {"time": shown.time_name(row["time"])} | facts
    return template(
        "explore/artifact.html",
        row=row,
        code=shown.codes(study, in_view.colour)[place],
        colour=in_view.colour,
        itself=registry.render(study, row),
        pins=can_pin(state),
        facts=facts,
        metrics=[
            (study.metrics[name], beyond(study, np.array([place]), name)[0])
            for name in study.visible_metrics
        ],
        twins=study.artifacts.iloc[rows[:_MOST_TWINS]].to_dict("records"),
        twin_count=len(rows),
        pile=cut_short and str(Region.around(state.x, state.y, (row[state.x], row[state.y]))),
    )


def _hexagon(in_view: InView, canvas: Canvas) -> Markup | None:
    study, state = in_view.study, in_view.state
    grid = pair_grid(study, state)
    if grid is None or study.backdrop is None:
        return None
    column, row = (int(index) for index in grid.locate(*state.spot))
    panel = paint_backdrop(study, [grid], state, canvas, [in_view.tasks])["panels"][0]
    counts = np.array(json.loads(panel["hover"])["counts"])
    count = (
        int(counts[column, row]) if 0 <= column < grid.shape[0] and 0 <= row < grid.shape[1] else 0
    )
    examples, among = [], selected_rows(study, state, in_view.tasks)
    if count:
        find = partial(rows_in_hexagon, study.backdrop, grid, (column, row), min(count, _EXAMPLES))
        if among is None or not len(rows := find(among)):
            rows, among = find(pool_rows(study, state, in_view.tasks)), None
        examples = examples_at(study, rows)
    columns = filter(None, (state.x, state.y, shading_of(study, state).column))
    return template(
        "explore/hexagon.html",
        count=count,
        are_selected=among is not None,
        pooled=len(in_view.tasks or backdrop_tasks(study)) > 1,
        examples=examples,
        pins=can_pin(state),
        metrics=[study.metrics[name] for name in dict.fromkeys(columns)],
    )
