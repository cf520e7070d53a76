"""The blocks of HTML around the plot: the table, the scrubber, and the counts."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from eraca_dash.errors import EracaError
from eraca_dash.phrases import shorten
from eraca_dash.plotting.paging import table_page
from eraca_dash.shell.components import template
from eraca_dash.study.metrics import title_from
from eraca_dash.study.study import Study
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analyses import analysis_of
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.ranking import ROWS_A_PAGE, ranking
from eraca_dash.surprise.state import SurpriseState
from eraca_dash.surprise.web.meaning import meaning
from eraca_dash.surprise.web.reading import reading

_NUMERIC = ("time", "value", "expected", "z", "z_all", "rarity", "novelty", "followers")


def render_parts(study: Study, state: SurpriseState, may_edit: bool) -> dict[str, Markup]:
    meant = meaning(study, state, may_edit)
    try:
        view = AnalysisView(analysis_of(study, state), state)
        table = _table(view)
    except EracaError as error:
        return {"meaning": meant, "reading": Markup("<p>{}</p>").format(error)}
    analysis = view.analysis
    return {
        "meaning": meant,
        "reading": reading(study, view, may_edit),
        "table": table,
        "scrubber": template("surprise/scrubber.html", view=view, timeline=analysis.timeline),
        "coverage": template(
            "surprise/coverage.html",
            rows=analysis.coverage().to_dict("records"),
            designs=analysis.designs,
            short_form=words.short_form,
            chosen=state.attribute,
        ),
    }


def _table(view: AnalysisView) -> Markup:
    table = ranking(view)
    page, columns = table_page(len(table), view.state.rows, ROWS_A_PAGE), _columns(view)
    listed = table.iloc[page.rows]
    if page.number == 1 and view.focus in table.index and view.focus not in listed.index:
        listed = pd.concat([table.loc[[view.focus]], listed])  # picked from far down the list
    places, rows = listed.index.to_numpy(), []
    ids, names = view.ids(places), view.analysis.names(places)
    for place, each, name, row in zip(places, ids, names, listed.to_dict("records"), strict=True):
        is_scored = row["attribute"] in view.analysis.designs.titles
        attribute = row["attribute"] if is_scored else view.state.attribute
        cells = (_cells_of_first if view.state.plot == "firsts" else _cells)(view, place, row)
        rows.append(
            ({"focus": each, "attribute": attribute}, name, {key: cells[key] for key in columns})
        )
    return template(
        "surprise/table.html",
        view=view,
        state=view.state,
        columns=columns,
        numeric=[key for key in _NUMERIC if (key, view.state.plot) != ("value", "firsts")],
        rows=rows,
        page=page,
    )


def _columns(view: AnalysisView) -> dict[str, str]:
    plot = view.state.plot
    columns = {"time": view.analysis.timeline.unit.capitalize()}
    if plot == "firsts":
        return columns | {
            "attribute": "Category",
            "value": "First with",
            "rarity": "Rarity",
            "followers": "Followers",
        }
    if len(view.attributes) > 1:
        columns["attribute"] = "Most surprising"
    if plot == "strategies":
        return columns | {
            "value": "Value",
            "z": "z, own time",
            "z_all": "z, all history",
            "flagged_by": "Flagged by",
        }
    if plot == "novelty":
        return columns | {"z": "z", "rarity": "Rarity", "novelty": "Novelty", "verdict": "Verdict"}
    columns |= {"value": "Value", "expected": "Expected", "z": "z"}
    if len(view.attributes) == 1:
        columns["rarity"] = "Rarity"
    return columns | {"verdict": "Verdict", "lead": "Ahead by"}


def _cells_of_first(view: AnalysisView, place: int, row: dict[Any, Any]) -> dict[str, str]:
    timeline = view.analysis.timeline
    return {
        "time": timeline.label(timeline.of_design[place]),
        "attribute": shorten(title_from(row["attribute"]), 18),
        "value": shorten(row["value"], 22),
        "rarity": words.percent(row["rarity"]),
        "followers": f"{row['followers']:,}",
    }


def _cells(view: AnalysisView, place: int, row: dict[Any, Any]) -> dict[str, str]:
    analysis, timeline = view.analysis, view.analysis.timeline
    value, expected = words.contrast(row["value"], row["expected"])
    attribute, lead = row["attribute"], ""
    if isinstance(attribute, str) and analysis.scores(attribute).ahead[place]:
        periods, reached = analysis.scores(attribute).lead(place)
        lead = timeline.span(periods)
        if not reached:
            lead = f"over {lead}" if periods else "not yet known"
    period = timeline.of_design[place]
    return {
        "time": timeline.label(period) if pd.notna(period) else "–",
        "attribute": analysis.designs.titles.get(attribute, "–"),
        "value": value,
        "expected": expected,
        "z": words.signed(row["z"]),
        "z_all": words.signed(row.get("z_all", 0)),
        "rarity": words.percent(row["rarity"]),
        "novelty": words.number(row.get("novelty", 0), 2),
        "verdict": row["verdict"] if isinstance(row["verdict"], str) else "",
        "flagged_by": row.get("flagged_by", ""),
        "lead": lead,
    }
