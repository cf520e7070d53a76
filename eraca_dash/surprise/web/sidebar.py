"""The controls of the Surprise page."""

from eraca_dash.plotting import choices
from eraca_dash.shell import controls
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.internals import Component
from eraca_dash.study.study import Study
from eraca_dash.surprise.designs import BY_MODEL, BY_NAME
from eraca_dash.surprise.method import FORMS, MIN_DESIGNS, PERIODS, SIDES
from eraca_dash.surprise.state import (
    MOST_PROJECTED,
    SurpriseState,
    likely_folds,
    makers,
    stored_designs,
)
from eraca_dash.surprise.timeline import is_calendar

_FOLDS = {BY_MODEL: "model number", BY_NAME: "name"}
_FITS = {"past": "The past", "window": "A window", "all": "All time"}


def sidebar(study: Study, state: SurpriseState) -> list[Component]:
    designs = stored_designs(study)
    frame, titles = designs.frame, designs.titles
    of_designs = not study.subject.has_makers
    time = frame["time"]
    has_parts_of_years = time.dtype.kind == "M" or (time % 1 > 0).any()
    expectation = [
        controls.select(
            state, "attribute", "Attribute", titles, resets="rows", searchable=len(titles) > 12
        ),
        controls.multi_select(
            state,
            "given",
            "Expect it from time and",
            titles,
            resets="rows",
            placeholder="Other attributes",
        ),
        controls.segmented(state, "fit", "Fit the line to", _FITS),
        Html(
            template(
                "surprise/method.html",
                forms=FORMS,
                sides=SIDES,
                periods=PERIODS if is_calendar(time) and has_parts_of_years else (),
                most_projected=MOST_PROJECTED,
            ),
            className="surprise-fields",
        ),
    ]
    narrowing: list[Component] = [
        controls.multi_select(state, field, label, options, resets="rows", placeholder=unset)
        for field, label, entries, unset in (
            ("where", "Filter", choices.filters(study), "Any category"),
            ("makers", "Name starts with", makers(study).cat.categories, "Any maker"),
        )
        if (options := {entry: entry for entry in entries})
    ]
    options_html = template(
        "surprise/narrowing.html",
        folds={by: f"Same {_FOLDS.get(by, by)}" for by in [*likely_folds(study), state.fold] if by},
        people=[] if of_designs else _people(study),
        own_trend=MIN_DESIGNS + 1,
    )
    narrowing += [Html(options_html, className="surprise-fields"), Html(id="surprise-meaning")]
    draft = template(
        "surprise/draft.html",
        designs=designs,
        drafted=state.drafted,
        dated=is_calendar(time),
    )
    return [
        controls.section("Expectation", *expectation),
        controls.section(f"{designs.noun.capitalize()}s", *narrowing),
        Html(draft, className="controls"),
    ]


def _people(study: Study) -> list[tuple[str, int, int, bool]]:
    """Each participant's name, id, number of artifacts, and whether any of them can be scored."""
    artifacts = study.artifacts
    people = artifacts["participant"]
    before_last = artifacts["order"] < artifacts["order"].groupby(people).transform("max")
    sizes, earlier = people.value_counts(), before_last.groupby(people).sum()
    return [
        (name, number, sizes[name], earlier[name] >= MIN_DESIGNS)
        for name, number in study.participants.items()
        if name in sizes
    ]
