"""One HTML file, which needs no server and no network: views, findings and methods."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple, cast

import pandas as pd
from markupsafe import Markup

from eraca_dash.compare import CompareState, chosen_sentences, has_forest, subjects
from eraca_dash.errors import EracaError
from eraca_dash.exporting import record
from eraca_dash.exporting.coded import CodedStudy
from eraca_dash.exporting.scripts import drawing_scripts
from eraca_dash.exporting.sheets import Sheet, make_sheet, to_json
from eraca_dash.exporting.templating import fill
from eraca_dash.exporting.views import PRINT, View, find_view
from eraca_dash.findings import (
    FindingsState,
    comparison_sections,
    compute_findings,
    exclusions_sentence,
    findings_key,
    findings_of,
    has_findings,
    methods_paragraph,
    question_sections,
    summary,
)
from eraca_dash.phrases import counted
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.text import number
from eraca_dash.plotting.theme import css_variables
from eraca_dash.plotting.view import ViewState
from eraca_dash.progress import Progress
from eraca_dash.study.study import Study
from eraca_dash.surprise import SURPRISING, SurpriseState, analysis_of, table_notes

_MOST_ROWS = 500
_MOST_SURPRISES = 20


class _Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    total: int


class _Tests(NamedTuple):
    basis: str
    exploratory: bool
    metrics: list[str]
    sentences: list[str]


class _Figure(NamedTuple):
    title: str
    caption: str
    link: str
    sheet: Sheet
    table: _Table | None
    tests: _Tests | None


class _Surprises(NamedTuple):
    how_many: str
    table: _Table
    method: str


def usual_views(study: Study) -> list[View]:
    """What a report shows when no view is chosen or saved."""
    compared = [f"page=compare&subject={subject}" for subject in subjects(study)]
    first = study.subject.opening_page  # never Compare, which follows
    return [find_view(study, link) for link in (f"page={first}", *compared)]


def report(study: Study, views: Sequence[View], progress: Progress) -> str:
    kept: dict[str, object] = {}
    canvas = replace(PRINT, cached=lambda key, make: kept.get(key) or kept.setdefault(key, make()))
    views, findings, sections = list(views), None, []
    if has_findings(study):
        # A chosen view of the findings, or else of Compare, says which metrics they rest on.
        chosen = next((view for view in views if view.state.page == "findings"), None)
        compared = (view.state for view in views if view.state.page == "compare")
        basis = next(compared, ViewState()).link(page="findings")
        overview = chosen or find_view(study, basis)
        state = cast(FindingsState, overview.state)
        findings = kept[findings_key(study, state)] = compute_findings(study, state, progress)
        # Where no artifact could be ranked, the notes say why.
        if any(row["unranked"] is None for row in findings["artifacts"]):
            sections = question_sections(findings)
            if not chosen:
                views.append(replace(overview, name="The findings at a glance"))
        sections += comparison_sections(findings)
        if not chosen and has_forest(findings):
            differences = replace(state, card="conditions")
            views.append(replace(overview, state=differences, name="The conditions’ differences"))
    figures = [figure for view in views for figure in _figures(study, view, canvas)]
    surprises = [_surprises(study, view) for view in views if view.state.page == "surprise"]
    return fill(
        "report.html",
        study=study,
        coded=isinstance(study, CodedStudy),
        summary=_summary(study),
        figures=figures,
        sheets=_in_script(to_json([figure.sheet for figure in figures]).decode()),
        findings=findings,
        sections=sections,
        answers=summary(findings) if findings and sections and findings["artifacts"] else None,
        tabled=_table,
        methods=methods_paragraph(study, findings, reasons=False)
        if findings
        else exclusions_sentence(study, reasons=False),
        surprises=list({each.method: each for each in surprises if each}.values()),
        versions=record.versions(),
        hashes=record.hashes(study),
        today=date.today().isoformat(),
        theme=Markup(css_variables()),
        scripts=[Markup(script) for script in drawing_scripts()],
    )


def _summary(study: Study) -> str:
    if not study.subject.has_makers:
        return f"{counted(len(study.artifacts), 'design')}."
    noun = "simulated participant" if study.is_simulated else "participant"
    people = counted(study.artifacts["participant"].nunique(), noun)
    made = (
        f"{counted(len(study.artifacts), 'artifact')} by {people}." if len(study.artifacts) else ""
    )
    backdrop = study.backdrop
    return f"{made} {backdrop.provenance.sentence(backdrop.rows) if backdrop else ''}".strip()


def _figures(study: Study, view: View, canvas: Canvas) -> list[_Figure]:
    """A view with too many panels for one sheet gets a figure for each sheet."""
    count = view.page.in_view(study, view.state).sheet.pages
    figures = []
    for place in range(1, count + 1):
        part = replace(view, state=replace(view.state, sheet=place))
        # The findings' numbers have their own section.
        numbers = pd.DataFrame() if view.state.page == "findings" else part.numbers(study)
        figures.append(
            _Figure(
                view.title + (f" ({place} of {count})" if count > 1 else ""),
                view.caption if place == 1 else "",
                view.state.link(),
                make_sheet(part.draw(study, canvas), view.title, "two"),
                _table(numbers) if len(numbers) else None,
                _tests(study, view.state, canvas),
            )
        )
    return figures


def _tests(study: Study, state: ViewState, canvas: Canvas) -> _Tests | None:
    """What Compare says under its plot. Each view has its own pair and metrics."""
    if not (isinstance(state, CompareState) and state.subject):
        return None
    findings = findings_of(study, state, canvas)
    return _Tests(
        findings["basis"],
        findings["exploratory"],
        [findings["titles"][name] for name in findings["metrics"]],
        chosen_sentences(study, state, findings, canvas.cached),
    )


def _surprises(study: Study, view: View) -> _Surprises | None:
    try:
        analysis = analysis_of(study, cast(SurpriseState, view.state))
    except EracaError:
        return None  # its figure says why
    attributes, method = analysis.designs.attributes, analysis.method
    found = analysis.most_surprising(attributes, lambda scores: scores.surprising)
    top = found.loc[found["z"].abs().nlargest(_MOST_SURPRISES).index]
    fitted_to = {
        "past": "the periods before each design",
        "all": "the whole history",
        "window": f"the {analysis.timeline.span(method.window)} before each design",
    }[method.fit]
    forms = "; ".join(
        f"{analysis.designs.titles[row.attribute]}, {row.form}"
        for row in analysis.coverage().itertuples()
    )
    notes = table_notes(analysis)
    return _Surprises(
        f"{len(found):,} of {counted(len(analysis.designs.frame), analysis.designs.noun)}",
        _table(top.drop(columns="row")),
        (
            f"Each attribute was regressed on time, over {fitted_to} ({forms}). z is a value’s "
            "distance from the expected one, in standard errors of the prediction; a value is "
            f"surprising when its rarity is under {SURPRISING:.0%}. Verdicts are hindsight, and "
            f"show precedence, not influence. {' '.join(notes)}"
        ),
    )


def _table(frame: pd.DataFrame) -> _Table:
    def cell(value: object) -> str:
        if isinstance(value, list | dict) or not pd.isna(value):
            return number(value) if isinstance(value, float) else str(value)
        return ""

    start = frame.head(_MOST_ROWS).dropna(axis=1, how="all")
    rows = [[cell(value) for value in row] for row in start.astype(object).to_numpy()]
    return _Table(list(start.columns), rows, len(frame))


def _in_script(json: str) -> Markup:
    """Inside a script element, only "<" could let text pass for markup."""
    return Markup(json.replace("<", "\\u003c"))
