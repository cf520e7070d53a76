"""The controls that decide what findings rest on: the metrics, the plan and the exclusions."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Input, Output, set_props
from dash.development.base_component import Component
from markupsafe import Markup

from eraca_dash.errors import EracaError
from eraca_dash.explore import metric_options
from eraca_dash.findings.plan import basis, current_plan, save_plan
from eraca_dash.findings.reference import groups_of
from eraca_dash.findings.state import FindingsState, analysed_metrics
from eraca_dash.findings.tasks import say_not_a_task, unnamed_tasks
from eraca_dash.shell import controls
from eraca_dash.shell.actions import Done, Fields, study_action
from eraca_dash.shell.components import CURRENT_VIEW, REVISION, SETTLED, Html, template
from eraca_dash.shell.site import Site
from eraca_dash.study.artifacts import exclude, include
from eraca_dash.study.edit_logs import NOT_DRAFTS
from eraca_dash.study.study import Study

_EVERYTHING = "*"
_SELECT: dict[str, Any] = {"size": "xs", "searchable": True, "allowDeselect": False, "limit": 200}


def metric_choices(study: Study, state: FindingsState, *, judges: bool = True) -> list[Component]:
    """`judges` is false for a view in which no artifact is judged against a group."""
    options = metric_options(study, *state.analysed)
    options = {name: title for name, title in options.items() if name not in study.parameters}
    parts: list[Component] = [
        controls.multi_select(
            state,
            "analysed",
            "Metrics to analyse",
            options,
            placeholder=_usual(study),
            className="analysed",
        )
    ]
    if (
        judges
        and study.backdrop
        and (state.against or None in groups_of(study.backdrop, study.artifacts).tolist())
    ):
        groups = {"": "Nothing: leave them out"} | {name: name for name in study.backdrop.groups}
        parts.append(controls.select(state, "against", "Judge ungrouped artifacts against", groups))
    return parts


def sidebar(site: Site, study: Study, state: FindingsState) -> list[Component]:
    form = [
        dmc.Select(
            id="exclude-who",
            name="person",
            label="Participant",
            data=controls.option_list(_people(study)),
            **_SELECT,
        ),
        dmc.Select(
            id="exclude-what", name="artifact", label="Artifact", data=[], disabled=True, **_SELECT
        ),
        Html(template("findings/reason.html"), className="stack"),
    ]
    return [
        controls.section(
            "Analysis", *metric_choices(study, state), Html(id="findings-plan", className="stack")
        ),
        controls.section(
            "Exclusions",
            Html(id="findings-exclusions"),
            controls.form("findings/exclude", *form, clears="") if site.may_edit(study) else None,
        ),
    ]


def register(site: Site) -> None:
    app = site.app

    @app.callback(
        Output("findings-plan", "html"), Output("findings-exclusions", "html"), SETTLED, REVISION
    )
    def show(fragment: str, _: str) -> tuple[Markup, Markup]:
        study, state = site.view(fragment, FindingsState)
        editor = site.may_edit(study)
        rests_on = basis(study, analysed_metrics(study, state), other_choices=False).kind
        names = _artifact_names(
            study, study.all_artifacts["id"].isin([each.artifact for each in study.exclusions])
        )
        return (
            template(
                "findings/plan.html",
                study=study,
                state=state,
                plan=current_plan(study),
                rests_on=rests_on,
                unnamed_tasks=unnamed_tasks(study),
                editor=editor,
            ),
            template("findings/exclusions.html", study=study, names=names, editor=editor),
        )

    @app.callback(Output("exclude-who", "data"), REVISION, CURRENT_VIEW, prevent_initial_call=True)
    def follow_study(_: str, fragment: str) -> object:
        study = site.study(fragment)
        set_props(controls.bound_id(FindingsState, "analysed"), {"placeholder": _usual(study)})
        return controls.option_list(_people(study))

    @app.callback(
        Output("exclude-what", "data"),
        Output("exclude-what", "value"),
        Output("exclude-what", "disabled"),
        Input("exclude-who", "value"),
        CURRENT_VIEW,
        prevent_initial_call=True,
    )
    def offer_artifacts(who: str | None, fragment: str) -> tuple[object, str, bool]:
        study = site.study(fragment)
        names = _artifact_names(
            study, study.all_artifacts["participant"] == _people(study).get(who or "")
        )
        options = controls.option_list({_EVERYTHING: "All of their artifacts"} | names)
        return options, _EVERYTHING, not names

    @study_action(site, "findings/exclude")
    def leave_out(study: Study, fields: Fields) -> Done:
        person, what = _people(study).get(fields["person"]), fields["artifact"]
        if person is None or not what:
            raise EracaError("Choose the participant to exclude, or whose artifact it is.")
        whom = {"participant": person} if what == _EVERYTHING else {"artifact": what}
        exclude(study, reason=fields["reason"], **whom)
        return Done()

    @study_action(site, "findings/include")
    def put_back(study: Study, fields: Fields) -> Done:
        include(
            study, participant=_people(study).get(fields["person"]), artifact=fields["artifact"]
        )
        return Done()

    @study_action(site, "findings/not-a-task")
    def dismiss_label(study: Study, fields: Fields) -> Done:
        say_not_a_task(study, fields["label"])
        return Done()

    @study_action(site, "findings/not-drafts")
    def dismiss_drafts(study: Study, fields: Fields) -> Done:
        study.save_setting(NOT_DRAFTS, True)
        return Done()

    @study_action(site, "findings/plan")
    def change_plan(study: Study, fields: Fields) -> Done:
        state = FindingsState.parse(fields["here"]).resolve(study)[0]
        save_plan(study, None if fields["drop"] else analysed_metrics(study, state))
        return Done()


def _usual(study: Study) -> str:
    return "The plan" if current_plan(study) else "All metrics"


def _people(study: Study) -> dict[str, str]:
    return {str(number): name for name, number in study.participants.items()}


def _artifact_names(study: Study, chosen: pd.Series) -> dict[str, str]:
    rows = study.all_artifacts.loc[chosen, ["id", "order", "condition", "text"]].fillna("")
    return {
        id: " · ".join(filter(None, [f"No. {order:g}", condition, text[:40]]))
        for id, order, condition, text in rows.itertuples(index=False)
    }
