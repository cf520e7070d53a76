"""The Data tab: name, describe and hide metrics, and read how the files were imported."""

import json
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from eraca_dash.errors import EracaError
from eraca_dash.importing.measuring import add_standard_metrics, tiles_found, why_not_measurable
from eraca_dash.kinds.legend import TILE_ROLES, checked_legend, roles_of
from eraca_dash.kinds.registry import kind_named
from eraca_dash.plotting.view import ViewState
from eraca_dash.shell.actions import Done, Fields, study_action
from eraca_dash.shell.components import Html, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.import_reports import REPORTS
from eraca_dash.study.metrics import title_from
from eraca_dash.study.study import Study

LONGEST_TITLE = 100
LONGEST_DEFINITION = 1_000
MOST_TILES = 200


def layout(site: Site, study: Study, state: ViewState) -> Html:
    page = template(
        "importing/data.html",
        study=study,
        may_edit=site.may_edit(study),
        measuring=_measuring(study) if site.may_edit(study) else "",
        prefix=site.settings.prefix,
        reports=study.setting(REPORTS),
        longest_title=LONGEST_TITLE,
        longest_definition=LONGEST_DEFINITION,
    )
    return Html(page)


def _measuring(study: Study) -> Markup:
    if why_not_measurable(study):
        return Markup()
    kind = kind_named(study.kind)
    measuring = kind.measuring(study)
    legend = measuring.get("legend", {})
    tiles = [*tiles_found(study)[:MOST_TILES], *legend] if kind.has_legend else ()
    return template(
        "importing/measuring.html",
        noun=kind.raw_noun or "artifact",
        is_measured="columns" in measuring,
        tiles={tile: roles_of(legend.get(tile, ())) for tile in tiles},
        tile_roles=TILE_ROLES,
    )


def register(site: Site) -> None:
    @study_action(site, "data/metrics")
    def save(study: Study, fields: Fields) -> Done:
        save_edits(study, json.loads(fields["edits"] or "{}"))
        return Done("Saved. Every view now uses these names.")

    @study_action(site, "data/measure")
    def measure(study: Study, fields: Fields) -> Done:
        try:
            content = json.loads(fields["legend"] or "null")
        except (ValueError, RecursionError) as error:
            raise EracaError(f"That legend is not JSON ({error}).") from error
        # Checked here, so that a visitor cannot send the name of a file on the server.
        legend = None if content is None else checked_legend(content)
        notices = add_standard_metrics(study, legend)
        return Done(" ".join(["Measured.", *notices]))


def save_edits(study: Study, edits: dict[str, dict[str, Any]]) -> None:
    """Only the rows that were edited come, so two editors do not undo each other."""
    edited = {
        name: replace(
            study.metric(name),
            title=" ".join(str(edit["title"]).split())[:LONGEST_TITLE] or title_from(name),
            definition=str(edit["definition"]).strip()[:LONGEST_DEFINITION],
            hidden=not edit["shown"],
        )
        for name, edit in edits.items()
    }
    shown = [metric for metric in (study.metrics | edited).values() if not metric.hidden]
    if not shown:
        raise EracaError("Keep at least one metric shown. Nothing was saved.")
    titles = [metric.title for metric in shown]
    for metric in edited.values():
        if not metric.hidden and titles.count(metric.title) > 1:
            raise EracaError(f"Two metrics would be called “{metric.title}”. Nothing was saved.")
    study.save_metrics(*edited.values())


PAGES = [Page("data", "Data", layout, place=60)]
