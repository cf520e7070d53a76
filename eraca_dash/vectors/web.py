"""The search box, the panels that it and the vectors fill, and the Data page's section."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from eraca_dash.errors import EracaError, Option
from eraca_dash.kinds.registry import kind_named, render
from eraca_dash.plotting import shown
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.actions import Done, Fields, study_action
from eraca_dash.shell.components import template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.study import Study, remembered
from eraca_dash.vectors import search
from eraca_dash.vectors.api import Axes, add_vectors
from eraca_dash.vectors.search import Found

_LISTED = 5
_AT_AN_END, _SEARCHED = 3, 300
_LONGEST_EXCERPT = 220
_MOST_LETTERS = {"text": 1_000_000, "tiles": 50_000_000}


@dataclass(frozen=True)
class _Example:
    row: Mapping[str, object]
    itself: Markup
    similarity: float | None


def search_box(study: Study) -> Markup:
    """Nothing, in a study that has no words to search."""
    if not (kind_named(study.kind).is_prose and _has_text(study)):
        return Markup()
    by_meaning = search.reads_meaning(study)
    return template("vectors/search_box.html", by_meaning=by_meaning, longest=search.LONGEST_QUERY)


def panel(study: Study, state: ViewState, details: Markup) -> Markup:
    """Explore's `details`, with what the search and the vectors add to them."""
    if not (state.search or search.space_of(study)):
        return details
    focused = np.flatnonzero(shown.values(study, "id") == state.focus)
    if len(focused):
        nearest = search.nearest_generated(study, int(focused[0]), _AT_AN_END)
        return details + template("vectors/nearest.html", examples=_generated(study, nearest))
    if state.spot:
        return details
    return _results(study, state) if state.search.strip() else _ends(study, state) + details


def data_section(site: Site, study: Study) -> Markup:
    space, may_edit = search.space_of(study), site.may_edit(study)
    if not (space or (may_edit and _may_embed(study))):
        return Markup()
    return template(
        "vectors/data.html",
        study=study,
        space=space,
        may_edit=may_edit,
        is_quick=not space and _is_quick_to_embed(study),
    )


def register(site: Site) -> None:
    def add(study: Study, *, embed: bool = False, axes: Axes | None = None) -> None:
        try:
            add_vectors(study, embed=embed, axes=axes)
        except EracaError as error:
            raise EracaError(error.message.worded(_as_command)) from error

    @study_action(site, "vectors/embed")
    def embed(study: Study, fields: Fields) -> Done:
        if not (search.space_of(study) or _is_quick_to_embed(study)):
            raise EracaError("Embed this study with the command `eraca measure --embed`.")
        add(study, embed=True)
        return Done("The components are now metrics.", link=_data_tab(study))

    @study_action(site, "vectors/axis")
    def add_axis(study: Study, fields: Fields) -> Done:
        add(study, axes={fields["name"]: (fields["start"], fields["end"])})
        return Done(f"“{fields['name'].strip()}” is now a metric.", link=_data_tab(study))


def _data_tab(study: Study) -> str:
    """Going there again draws it with the new metrics."""
    return ViewState(study=study.name, page="data").link()


def _as_command(option: Option) -> str:
    return f"“eraca measure {option}”"


def _has_text(study: Study) -> bool:
    generated = study.backdrop is not None and "text" in study.backdrop.labels
    return generated or bool(study.artifacts["text"].notna().any())


def _may_embed(study: Study) -> bool:
    return study.kind in ("text", "tiles") and _has_text(study)


def _is_quick_to_embed(study: Study) -> bool:
    """A page waits for its action, and cannot show how far it is."""
    letters = study.all_rows["text"].str.len().sum()
    if study.backdrop and "text" in study.backdrop.labels:
        letters += study.backdrop.label("text").nbytes
    return _may_embed(study) and letters <= _MOST_LETTERS[study.kind]


def _results(study: Study, state: ViewState) -> Markup:
    try:
        made = search.among_artifacts(study, state)
        generated = search.in_backdrop(study, state, _LISTED)
    except EracaError as error:
        return template("vectors/results.html", refusal=error.message.worded(_as_command))
    return template(
        "vectors/results.html",
        study=study,
        made=made,
        generated=generated,
        made_examples=_made(study, made),
        generated_examples=_generated(study, generated),
    )


def _ends(study: Study, state: ViewState) -> Markup:
    space, explained = search.space_of(study), []
    for name in dict.fromkeys((state.x, state.y) if state.page != "corner" else ()):
        if space and name in space.directions:
            ends = _rows_at_ends(study, name)
            explained.append((study.metrics[name], space.directions[name], ends))
    return template("vectors/ends.html", explained=explained, study=study)


@remembered()
def _rows_at_ends(study: Study, name: str) -> list[list[_Example]]:
    """The lowest and the highest, of the rows that the components were fitted to."""
    if study.backdrop and name in study.backdrop.stats:
        values, examples = study.backdrop.column(name), _generated
    else:
        values, examples = shown.values(study, name), _made
    ends = (search.extremes(way * values, _SEARCHED) for way in (-1, 1))
    # Copies of one text have one value.
    distinct = (rows[~pd.Index(values[rows]).duplicated()] for rows in ends)
    return [examples(study, Found(rows[:_AT_AN_END])) for rows in distinct]


def _made(study: Study, found: Found) -> list[_Example]:
    return _examples(study, study.artifacts.iloc[found.rows[:_LISTED]].to_dict("records"), found)


def _generated(study: Study, found: Found) -> list[_Example]:
    rows = study.backdrop.take(found.rows).to_dict("records") if study.backdrop else []
    return _examples(study, rows, found)


def _examples(study: Study, rows: list[dict[str, object]], found: Found) -> list[_Example]:
    def itself(row: dict[str, object]) -> Markup:
        text = row.get("text")
        if study.kind == "text" and isinstance(text, str) and len(text) > _LONGEST_EXCERPT:
            row = row | {"text": " ".join(text[:_LONGEST_EXCERPT].split()) + "…"}
        return render(study, row)

    return [
        _Example(row, itself(row), None if found.similarities is None else found.similarities[at])
        for at, row in enumerate(rows)
    ]


PAGES: list[Page] = []
