"""The controls of the pair, corner and trajectory views."""

from dataclasses import replace
from typing import Any

from markupsafe import Markup

from eraca_dash.backdrop.grid import default_columns
from eraca_dash.backdrop.pairs import FORMULA, TERMS
from eraca_dash.explore.figures.corner import MOST_METRICS, chosen_metrics
from eraca_dash.explore.figures.trajectories import MOST_PEOPLE_APART
from eraca_dash.plotting import choices
from eraca_dash.plotting.gallery import has_gallery
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.overlay import shading_of, usual_statistic
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell import controls
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.internals import Component
from eraca_dash.study.corpus import is_about_generators
from eraca_dash.study.study import Study
from eraca_dash.study.summary import metric_stats
from eraca_dash.vectors import search_box

_PLACE = "zoom spot outline"
_RANKED_PAIRS = 10
_SEARCHABLE: dict[str, Any] = {
    "searchable": True,
    "nothingFoundMessage": "No such metric",
    "comboboxProps": {"width": 340, "position": "bottom-start"},
}


def sidebar(in_view: InView) -> list[Component]:
    study, state = in_view.study, in_view.state
    axes = [corner_picker(study, state)] if state.page == "corner" else pair_pickers(study, state)
    return [
        Html(task_picker(in_view), id="task"),
        controls.section("Metrics", *axes),
        *map(Html, filter(None, [_likenesses(study, state), search_box(study)])),
        Html(participants(study), id="participants"),
        *_facets(study, state),
        *_backdrop(study, state),
    ]


def _likenesses(study: Study, state: ViewState) -> Markup:
    if state.page != "pair":
        return Markup()
    return template("explore/likenesses.html", has_gallery=has_gallery(study) or state.gallery)


def task_picker(in_view: InView) -> Markup:
    return template("explore/task.html", in_view=in_view) if in_view.task_choices else Markup()


def shading_options(study: Study, state: ViewState) -> Markup:
    if study.backdrop is None:
        return Markup()
    shading = shading_of(study, state)
    return template(
        "explore/shading.html",
        shading=shading,
        statistics=choices.STATISTICS,
        usual_statistic=usual_statistic(shading.by),
    )


def pair_pickers(study: Study, state: ViewState) -> list[Component]:
    options = metric_options(study, state.x, state.y)
    ranked = choices.pair_ranking(study)["pairs"]
    visible = set(study.visible_metrics)
    ranked = [pair for pair in ranked if {pair["x"], pair["y"]} <= visible][:_RANKED_PAIRS]
    return [
        controls.select(state, "x", "Across", options, resets=_PLACE, **_SEARCHABLE),
        controls.select(state, "y", "Up", options, resets=_PLACE, **_SEARCHABLE),
        Html(
            template(
                "explore/axes.html",
                study=study,
                ranked=ranked,
                formula=FORMULA,
                terms=TERMS,
                place=_PLACE,
            )
        ),
    ]


def corner_picker(study: Study, state: ViewState) -> Component:
    chosen = chosen_metrics(study, state)
    options = metric_options(study, *chosen)
    return controls.multi_select(
        replace(state, metrics=tuple(chosen)),
        "metrics",
        "In the grid",
        options,
        maxValues=MOST_METRICS,
    )


def metric_options(study: Study, *in_use: str) -> dict[str, str]:
    """Titles, with a word on any metric that will make a poor axis."""
    repeats = choices.pair_ranking(study)["repeats"]
    options = {}
    for name, metric in sorted(study.metrics.items(), key=lambda it: it[0] in study.parameters):
        if metric.hidden and name not in in_use:
            continue
        options[name] = metric.title
        if name in study.parameters:
            options[name] += " (parameter)"
        elif metric_stats(study, name).constant:
            options[name] += " (constant)"
        elif name in repeats:
            options[name] += f" (repeats {study.metrics[repeats[name]].title})"
        elif study.backdrop and name not in study.backdrop.stats:
            options[name] += " (no backdrop)"
    return options


def participants(study: Study) -> Markup:
    sizes = study.artifacts["participant"].value_counts().to_dict()
    people = [
        (name, number, sizes[name]) for name, number in study.participants.items() if name in sizes
    ]
    return template(
        "explore/participants.html",
        people=people,
        is_corpus=is_about_generators(study),
        study=study,
        coloured="participant" in choices.colours(study),
    )


def person_picker(study: Study, state: ViewState) -> list[Component]:
    if not (choices.picks_people(study) or state.highlight):
        return []
    people = {0: "Nobody"} | {number: name for name, number in study.participants.items()}
    return [controls.select(state, "highlight", "Pick out", people, searchable=True, limit=200)]


def _facets(study: Study, state: ViewState) -> list[Component]:
    facets = {
        name: name.capitalize() if name in ("participant", "condition", "group") else name
        for name in choices.facets(study)
    }
    parts = person_picker(study, state)
    if len(facets) > 1 or choices.is_crowd(study):
        mark = "Shape by" if state.page == "trajectories" else "Colour by"
        usual = choices.usual_colour(study)
        colours = {
            "" if name == usual else name: facets.get(name, "Nothing")
            for name in choices.colours(study)
        }
        state = replace(state, colour="") if state.colour == usual else state
        parts.append(controls.select(state, "colour", mark, colours))
    if state.page == "trajectories" and len(study.participants) > MOST_PEOPLE_APART:
        parts.append(Html(template("explore/apart.html")))
    if state.page == "pair" and study.participants:
        splits = {"": "Nothing"} | facets
        if usual := choices.usual_split(study):
            splits = {"": facets[usual], choices.NO_SPLIT: "Nothing (pool the tasks)"} | facets
            del splits[usual]
            state = replace(state, split="") if state.split == usual else state
        parts.append(controls.select(state, "split", "Split by", splits, resets="sheet"))
    if filters := choices.filters(study):
        options = {entry: entry for entry in filters}
        parts.append(
            controls.multi_select(state, "where", "Show only", options, placeholder="Any label")
        )
    return [controls.section("Artifacts", *parts)] if parts else []


def _backdrop(study: Study, state: ViewState) -> list[Component]:
    backdrop = study.backdrop
    shading = Html(shading_options(study, state), id="shading")
    if backdrop is None:
        return [shading]
    usual = default_columns(backdrop)
    parts: list[Component] = [
        _shading_picker(study, state),
        shading,
        controls.slider("columns", "Hexagons across", 6, 100, default=usual, step=2, resets="spot"),
    ]
    if backdrop.groups:
        options = {name: name for name in backdrop.groups}
        parts.insert(
            0, controls.multi_select(state, "groups", "Groups", options, placeholder="All groups")
        )
    return [controls.section("Backdrop", *parts)]


def _shading_picker(study: Study, state: ViewState) -> Component:
    names = {choices.BY_COUNT: "Count"}
    if len(study.artifacts) or state.value == choices.BY_ARTIFACTS:
        names[choices.BY_ARTIFACTS] = "Over- or under-representation"
    offered = choices.shadings(study, study.visible_columns)
    names |= {name: title for name, title in metric_options(study).items() if name in offered}
    usual = choices.usual_shading(study)
    options = {"" if name == usual else name: title for name, title in names.items()}
    state = replace(state, value="") if state.value == usual else state
    return controls.select(
        state, "value", "Shade hexagons by", options, resets="statistic", **_SEARCHABLE
    )
