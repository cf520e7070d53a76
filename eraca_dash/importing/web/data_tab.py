"""The Data tab: name, describe and hide metrics, and read how the files were imported."""

import json
from dataclasses import replace
from typing import Literal, TypedDict

from dash import Input, Output, dcc, html
from flask import abort
from markupsafe import Markup

from eraca_dash.errors import EracaError
from eraca_dash.importing.marking import mark, name_task, possible_parameters, possible_tasks
from eraca_dash.importing.measuring import add_standard_metrics, tiles_found, why_not_measurable
from eraca_dash.importing.uploads import Status, find_upload, start_upload
from eraca_dash.importing.web.choices import Choices
from eraca_dash.importing.web.wording import in_page_words
from eraca_dash.kinds.legend import TILE_ROLES, roles_of
from eraca_dash.kinds.registry import kind_named
from eraca_dash.phrases import counted
from eraca_dash.plotting.view import ViewState
from eraca_dash.progress import Progress
from eraca_dash.shell.access import text_response
from eraca_dash.shell.actions import Done, Fields, sent_fields, study_action
from eraca_dash.shell.components import CURRENT_VIEW, REVISION, Html, in_browser, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.import_reports import REPORTS
from eraca_dash.study.metrics import Metric, title_from
from eraca_dash.study.study import Study
from eraca_dash.vectors import data_section

LONGEST_TITLE = 100
LONGEST_DEFINITION = 1_000
MOST_TILES = 200


class Edit(TypedDict):
    """A change to one field. `was` is what the editor saw, or None to replace whatever is there."""

    metric: str
    field: Literal["title", "definition", "shown"]
    value: str | bool
    was: str | bool | None


def layout(site: Site, study: Study, state: ViewState) -> html.Div:
    page = template(
        "importing/data.html",
        study=study,
        may_edit=site.may_edit(study),
        measuring=_measuring(study) if site.may_edit(study) else "",
        marking=_marking(study) if site.may_edit(study) else "",
        vectors=data_section(site, study),
        prefix=site.settings.prefix,
        reports=study.setting(REPORTS),
        longest_title=LONGEST_TITLE,
        longest_definition=LONGEST_DEFINITION,
    )
    return html.Div([Html(page), dcc.Store("data-metrics")])


def _measuring(study: Study) -> Markup:
    kind = kind_named(study.kind)
    measuring = kind.measuring(study)
    if why_not_measurable(study) or (measuring.get("columns") and not kind.has_legend):
        return Markup()
    legend = measuring.get("legend", {})
    tiles = [*tiles_found(study)[:MOST_TILES], *legend] if kind.has_legend else ()
    return template(
        "importing/measuring.html",
        noun=kind.raw_noun or "artifact",
        has_legend=bool(legend),
        tiles={tile: roles_of(legend.get(tile, ())) for tile in tiles},
        tile_roles=TILE_ROLES,
    )


def _marking(study: Study) -> Markup:
    columns, labels = possible_parameters(study), possible_tasks(study)
    if not (columns or labels):
        return Markup()
    return template("importing/marking.html", study=study, columns=columns, labels=labels)


def register(site: Site) -> None:
    @study_action(site, "data/metrics")
    def save(study: Study, fields: Fields) -> Done:
        edits: list[Edit] = json.loads(fields["edits"] or "[]")
        if clashes := _clashes(study, edits):
            said = f"Meanwhile someone else has {' and '.join(clashes)}. Nothing was saved."
            abort(text_response(f"{said} Save again to replace that with yours.", 409))
        save_edits(study, edits)
        return Done("Saved. Every view now uses these names.")

    @site.app.server.post("/data/measure")
    def measure() -> dict[str, str]:
        """It may take minutes, so it runs as an import does, and the page follows it by a token."""
        fields = sent_fields()
        study = site.study(fields["here"], edit=True)
        legend = Choices(legend=fields["legend"]).read_legend()
        if refusal := why_not_measurable(study):
            raise EracaError(refusal)

        def job(progress: Progress) -> Status:
            notices = add_standard_metrics(Study(study.folder), legend, progress=progress)
            return Status(message=" ".join(["Measured.", *notices]))

        home, owner = site.settings.home / "uploads", site.access.user_name or ""
        token = start_upload(home, owner)
        find_upload(home, token, owner).run(job, in_page_words)
        return {"token": token, "study": study.name}

    @study_action(site, "data/parameters")
    def mark_parameters(study: Study, fields: Fields) -> Done:
        # Those that stay keep their order.
        columns = dict.fromkeys([*study.parameters, *possible_parameters(study)])
        mark(study, parameters=[name for name in columns if fields[f"column {name}"]])
        said = f"The study has {counted(len(study.parameters), 'parameter')}."
        return Done(said, ViewState(study=study.name, page="data").link())

    @study_action(site, "data/task")
    def mark_task(study: Study, fields: Fields) -> Done:
        notice = name_task(study, fields["task"])
        here = ViewState(study=study.name, page=ViewState.parse(fields["here"]).page)
        return Done(f"“{fields['task']}” is now the task. {notice}".strip(), here.link())

    @site.app.callback(
        Output("data-metrics", "data"), REVISION, CURRENT_VIEW, prevent_initial_call=True
    )
    def follow(_: str, fragment: str) -> dict[str, dict[str, str | bool]]:
        return {name: _fields(metric) for name, metric in site.study(fragment).metrics.items()}

    in_browser(site, "data.follow", Input("data-metrics", "data"))


def _fields(metric: Metric) -> dict[str, str | bool]:
    return {"title": metric.title, "definition": metric.definition, "shown": not metric.hidden}


def _clashes(study: Study, edits: list[Edit]) -> list[str]:
    """What others have done to the same texts since these edits began."""
    verbs = {"title": "named", "definition": "defined"}
    return [
        f"{verbs[edit['field']]} {edit['metric']} as “{now}”"
        for edit in edits
        if edit["field"] in verbs and edit["was"] is not None
        if (now := _fields(study.metric(edit["metric"]))[edit["field"]])
        not in (edit["was"], edit["value"])
    ]


def save_edits(study: Study, edits: list[Edit]) -> None:
    """Only the fields that were edited come, so two editors do not undo each other."""
    edited: dict[str, Metric] = {}
    for edit in edits:
        name = edit["metric"]
        metric = edited.get(name) or study.metric(name)
        fields = _fields(metric) | {edit["field"]: edit["value"]}
        edited[name] = replace(
            metric,
            title=" ".join(str(fields["title"]).split())[:LONGEST_TITLE] or title_from(name),
            definition=str(fields["definition"]).strip()[:LONGEST_DEFINITION],
            hidden=not fields["shown"],
        )
    shown = [metric for metric in (study.metrics | edited).values() if not metric.hidden]
    if all(metric.name in study.parameters for metric in shown):
        raise EracaError("Keep at least one metric shown. Nothing was saved.")
    titles = [metric.title for metric in shown]
    for metric in edited.values():
        if not metric.hidden and titles.count(metric.title) > 1:
            raise EracaError(f"Two metrics would be called “{metric.title}”. Nothing was saved.")
    study.save_metrics(*edited.values())


PAGES = [Page("data", "Data", layout, place=60)]
