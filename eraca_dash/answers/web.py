"""The Answers tab, and the upload of a questionnaire."""

import base64
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from dash import html
from dash.exceptions import PreventUpdate

from eraca_dash.answers import figures
from eraca_dash.answers.analysis import METHOD, NUMBERS, among
from eraca_dash.answers.api import add_answers, remove_answers
from eraca_dash.answers.measures import measure_titles
from eraca_dash.answers.state import FAMILIES, AnswersState, table_from, tests_of
from eraca_dash.errors import EracaError, Option
from eraca_dash.findings import fill_when_ready, findings_for, progress_area
from eraca_dash.phrases import counted
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.theme import Figure
from eraca_dash.shell import controls
from eraca_dash.shell.actions import Done, Fields, study_action
from eraca_dash.shell.components import REVISION, SETTLED, Html, keep_drawn, plot, template
from eraca_dash.shell.page import Page
from eraca_dash.shell.site import Site
from eraca_dash.study.answers import KEYS
from eraca_dash.study.study import Study
from eraca_dash.text_tables import table


def layout(site: Site, study: Study, state: AnswersState) -> html.Div:
    questions = {name: name for name in study.questions}
    sidebar = [
        controls.section(
            "Plot",
            controls.select(state, "answer", "Answer", questions, searchable=True),
            controls.select(state, "measure", "Measure", measure_titles(study), searchable=True),
            controls.select(state, "family", "Test", FAMILIES),
        )
    ]
    if site.may_edit(study):
        sidebar.append(controls.section("Add answers", Html(template("answers/upload.html"))))
    label = "An answer against a measure. The table below gives the numbers."
    stage = [
        plot("answers-plot", label, displayModeBar=False),
        Html(template("shell/caption.html"), className="status"),
        progress_area("answers-tests"),
    ]
    return controls.workbench(sidebar, [html.Div(stage, className="compare answers")])


def register(site: Site) -> None:
    def draw(fragment: str, canvas: Canvas) -> Figure:
        return figures.draw(*site.view(fragment, AnswersState), canvas)

    keep_drawn(site, "answers-plot", draw)

    @fill_when_ready(site, "answers-tests", SETTLED, REVISION)
    def show_tests(fragment: str, _: str) -> Html:
        study, state = site.view(fragment, AnswersState)
        if not state.answer:
            raise PreventUpdate
        measures = table_from(lambda: findings_for(site, study, state))
        tests = tests_of(study, state, measures, site.cache)
        if state.family != "pair":
            tests = sorted(tests, key=lambda test: test["p"] or 2)
        return Html(
            template(
                "answers/tests.html",
                rows=list(zip(tests, table(tests, NUMBERS).to_numpy().tolist(), strict=True)),
                headings=list(NUMBERS),
                titles=measure_titles(study),
                among=among,
                state=state,
                method=METHOD,
                may_edit=site.may_edit(study),
            )
        )

    @study_action(site, "answers/add")
    def add(study: Study, fields: Fields) -> Done:
        try:
            content = base64.b64decode(fields["content"], validate=True)
        except ValueError:
            content = b""
        if not content:
            raise EracaError("Choose a questionnaire's file that is not empty.")
        name = re.sub(r"[^\w.-]", "_", fields["name"])[-60:].strip(".") or "answers"
        columns = {role: fields[role].strip() or None for role in KEYS}
        with TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(content)
            try:
                added = add_answers(study, path, **columns)
            except EracaError as error:
                raise EracaError(error.message.worded(_in_the_form)) from error
        here = AnswersState.parse(fields["here"])
        return Done(str(added), "" if here.page == "answers" else _opening(study))

    @study_action(site, "answers/remove")
    def remove(study: Study, fields: Fields) -> Done:
        removed = counted(remove_answers(study, fields["answer"]), "answer")
        return Done(f"Removed {removed}.", _opening(study))


def _opening(study: Study) -> str:
    return AnswersState(study=study.name, page="answers" if study.questions else "data").link()


def _in_the_form(option: Option) -> str:
    if option.name in KEYS:
        return f"“{option.name.capitalize()} column”"
    return f"`eraca answers {option}`"


PAGES = [
    Page(
        "answers",
        "Answers",
        layout,
        place=22,
        state=AnswersState,
        applies=lambda study: bool(study.questions),
        needs="a questionnaire’s answers, which an editor can add on the Data tab",
    )
]
