"""From a study to a file: a figure, its numbers, a report or a deposit."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, NamedTuple

from eraca_dash.answers import AnswersState
from eraca_dash.errors import EracaError, writing
from eraca_dash.exporting.coded import CodedStudy, labels_shown
from eraca_dash.exporting.disclosure import names_in_content, withheld_metrics
from eraca_dash.exporting.file_names import EACH_VIEW, FIGURES, files_beside, view_files
from eraca_dash.exporting.sheets import Sheet, Width, make_sheet, other_sheets, to_json
from eraca_dash.exporting.tables import csv_bytes, measures
from eraca_dash.exporting.views import PRINT, View, find_view, open_saved
from eraca_dash.findings import unnamed_tasks
from eraca_dash.name_lists import one_or_many
from eraca_dash.phrases import listed
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.names import participant_codes
from eraca_dash.study.staging import atomic_write
from eraca_dash.study.study import Study, StudyLike, open_study
from eraca_dash.study.views import saved_views

log = logging.getLogger(__name__)

_FORMATS_OF_A_VIEW = (*FIGURES, ".csv")
FORMATS = (*_FORMATS_OF_A_VIEW, ".html", ".zip")
_FORMATS_OF_OPTION = {
    "view": (*FIGURES, ".csv", ".html"),
    "width": FIGURES,
    "names": (*FIGURES, ".csv", ".html"),
    "content": (*FIGURES, ".zip"),
    "labels": (".zip",),
    "metrics": (".csv", ".html", ".zip"),
    "answers": (".html", ".zip"),
}


@dataclass(frozen=True)
class ExportRequest:
    """What to export. `export` explains the fields."""

    suffix: str
    view: Sequence[str] = ()
    width: Width = None
    names: bool | None = None
    content: bool = False
    labels: Sequence[str] = ()
    metrics: Sequence[str] = ()
    answers: Sequence[str] = ()
    file_each: bool = False  # for each view

    def __post_init__(self) -> None:
        if self.suffix not in FORMATS:
            raise EracaError(f"The file's name must end in one of {', '.join(FORMATS)}.")
        for option, formats in _FORMATS_OF_OPTION.items():
            if getattr(self, option) and self.suffix not in formats:
                raise EracaError(
                    f"The option {option} is for {', '.join(formats)} files, not {self.suffix}."
                )
        if self.file_each and self.suffix not in _FORMATS_OF_A_VIEW:
            raise EracaError(
                f"A file for each view must end in one of {', '.join(_FORMATS_OF_A_VIEW)}."
            )
        if len(self.view) > 1 and self.suffix != ".html" and not self.file_each:
            raise EracaError(
                f"A {self.suffix} file holds one view. For a file each, put {EACH_VIEW} in its "
                "name. A .html report holds several."
            )
        if self.metrics and (self.view or self.file_each) and self.suffix == ".csv":
            raise EracaError("A view's numbers are those that it draws. Leave out the metrics.")

    @property
    def coded(self) -> bool:
        return self.suffix == ".html" if self.names is None else not self.names


class _ViewFile(NamedTuple):
    title: str  # with codes for names, if the file has them
    data: bytes
    notices: list[str]


def export(
    study: StudyLike,
    file: str | os.PathLike[str],
    view: str | Sequence[str] = (),
    *,
    width: Width = None,
    names: bool | None = None,
    content: bool = False,
    labels: Sequence[str] = (),
    metrics: Sequence[str] = (),
    answers: Sequence[str] = (),
    confirm: Callable[[list[str]], None] | None = None,
    progress: Progress = quiet,
) -> Path | list[Path]:
    """Write a file whose suffix says what it is. It is written whole or not at all.

    .svg .pdf .png  the `view`, at a `width` of "one" or "two" columns, or in millimetres
    .csv            the numbers behind the `view`; with none, a row a participant and condition
    .html           a report of these views; with none, of the saved ones
    .zip            a deposit, with the artifacts' `content` and `labels` only if asked for

    A view is a link from the dashboard, a saved view's name or a page's name. `names=False` puts
    participants under codes, as a report does by default and a deposit always. Under codes, a
    report, a deposit and the measures leave out the metrics that could identify someone, but for
    those in `metrics`. A coded report and a deposit hold only the questionnaire's `answers` named.

    With {view} in its name, a figure or a .csv is written for each `view`, or else for each saved
    one, and their paths are returned.

    `content` also lets a coded figure draw its callouts or gallery.
    Before a file with `content` is written, the artifacts whose text names a participant are
    logged as a warning, or else given as lines to `confirm`, which may raise to stop the export.

    >>> export(study, "figure.pdf", "#x=linearity&y=leniency", width="one")
    >>> export(study, "figures/{view}.pdf", names=False)
    """
    path = Path(file).expanduser()
    view, labels, metrics, answers = map(one_or_many, (view, labels, metrics, answers))
    if EACH_VIEW in str(path.parent):
        raise EracaError(f"Put {EACH_VIEW} in the file's name, not in its folder's.")
    suffix, file_each = path.suffix.lower(), EACH_VIEW in path.name
    wanted = ExportRequest(suffix, view, width, names, content, labels, metrics, answers, file_each)
    study = open_study(study)
    if content and (naming := names_in_content(study)):
        (confirm or _warn)(naming)
    if file_each:
        return _export_each(study, wanted, path)
    with writing(path), atomic_write(path, durable=False) as out:
        notices = write_export(study, wanted, out, progress)
    for notice in notices:
        log.warning("%s", notice)
    return path


def _export_each(study: Study, wanted: ExportRequest, pattern: Path) -> list[Path]:
    if not (views := _named_or_saved(study, wanted)):
        raise EracaError(
            f"The study {study.name} has no saved views. Keep some under “Saved views” in the "
            "dashboard or with `eraca views`, or name the views to export."
        )
    # All are drawn before any is written, so that a fault leaves no mixture of old and new.
    files = _view_files(study, wanted, views)
    paths = view_files(pattern, [file.title for file in files])
    for path, file in zip(paths, files, strict=True):
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path, durable=False) as out:
                out.write(file.data)
        for notice in file.notices:
            log.warning("%s: %s", path.name, notice)
    if others := files_beside(pattern, paths):
        log.warning(
            "The folder also holds files that were not written now, which may show names or "
            "people who have since withdrawn: %s.",
            listed(others, 10),
        )
    return paths


def _warn(lines: list[str]) -> None:
    log.warning("%s", "\n  ".join(lines))


def write_export(
    study: Study, wanted: ExportRequest, out: IO[bytes], progress: Progress = quiet
) -> list[str]:
    """Write what is wanted, and return what its maker should know of it."""
    if unknown := [name for name in wanted.answers if name not in study.questions]:
        raise EracaError(f"The study has no answers to {unknown[0]!r}. `eraca answers` lists them.")
    if wanted.suffix == ".zip":
        from eraca_dash.exporting.deposit_out import write_deposit

        withheld = withheld_metrics(study, wanted.metrics)
        write_deposit(
            study,
            out,
            content=wanted.content,
            labels=wanted.labels,
            without=withheld,
            answers=wanted.answers,
            progress=progress,
        )
        return _left_out(withheld)
    if wanted.suffix == ".html":
        data, notices = _report(study, wanted, progress)
    elif wanted.suffix in FIGURES or wanted.view or not study.subject.has_makers:
        ((_, data, notices),) = _view_files(study, wanted, [find_view(study, *wanted.view)])
    else:
        data, notices = _measures(study, wanted, progress)
    out.write(data)
    return notices


def figure_sheet(study: Study, wanted: ExportRequest, canvas: Canvas = PRINT) -> Sheet:
    """A figure ready for whichever browser is to draw it."""
    return _sheet(study, wanted, find_view(study, *wanted.view), canvas)


def _view_files(study: Study, wanted: ExportRequest, views: list[View]) -> list[_ViewFile]:
    """Each is coded by itself, so that it holds no label or answer that only another asks for."""
    if wanted.suffix == ".csv":
        return [_numbers(study, wanted, view) for view in views]
    from eraca_dash.exporting.chrome import started_chrome

    with started_chrome() as chrome:
        sheets = [_sheet(study, wanted, view) for view in views]
        drawn = chrome.draw([to_json(sheet) for sheet in sheets], wanted.suffix)
    return [_ViewFile(sheet["title"], *made) for sheet, made in zip(sheets, drawn, strict=True)]


def _numbers(study: Study, wanted: ExportRequest, view: View) -> _ViewFile:
    shown, (view,), notices = _chosen(study, wanted, [view])
    sheet = view.page.in_view(shown, view.state).sheet
    notices += other_sheets(sheet.number, sheet.pages)
    return _ViewFile(view.title, csv_bytes(view.numbers(shown)), notices)


def _sheet(study: Study, wanted: ExportRequest, view: View, canvas: Canvas = PRINT) -> Sheet:
    shown, (view,), notices = _chosen(study, wanted, [view])
    # A cache knows the study by its revision, which the coded one shares.
    sheet = make_sheet(
        view.draw(shown, PRINT if wanted.coded else canvas), view.title, wanted.width
    )
    sheet["notices"][:0] = notices
    return sheet


def _named_or_saved(study: Study, wanted: ExportRequest) -> list[View]:
    named = [find_view(study, each) for each in wanted.view]
    return named or [open_saved(study, each) for each in saved_views(study)]


def _chosen(
    study: Study, wanted: ExportRequest, views: list[View]
) -> tuple[Study, list[View], list[str]]:
    """The study and the views as they are to be shown, and what no longer applies in them."""
    notices = [f"{view.title}: {notice}" for view in views for notice in view.notices]
    if not wanted.coded:
        return study, views, notices
    # A figure shows what was on the screen, but a report also has what nobody looked at.
    named = [*wanted.metrics, *(name for view in views for name in view.metrics)]
    withheld = withheld_metrics(study, named) if wanted.suffix == ".html" else []
    if wanted.view and len(withheld) == len(study.metrics):  # views asked for would be blank
        withheld = withheld_metrics(study, [name for view in views for name in view.pair])
    asked = [view.state.answer for view in views if isinstance(view.state, AnswersState)]
    labels = labels_shown(study, views) + (unnamed_tasks(study) if asked else [])
    answers = study.questions if asked and wanted.suffix != ".html" else wanted.answers
    notices += [
        f"Left out the answers to {name}. To include them, tick them in the Export dialog, or "
        "name them in the option answers."
        for name in dict.fromkeys(asked)
        if name and name not in answers
    ]
    coded = CodedStudy(
        study, content=wanted.content, labels=labels, without=withheld, answers=answers
    )
    if wanted.suffix != ".html":  # A report has every sheet.
        views = [_on_its_sheet(study, view, notices) for view in views]
    return coded, [coded.translate(view) for view in views], _left_out(withheld) + notices


def _on_its_sheet(study: Study, view: View, notices: list[str]) -> View:
    """Hide the people of other sheets, since under codes they would be dealt out anew."""
    in_view = view.page.in_view(study, view.state)
    if in_view.split != "participant" or in_view.sheet.pages == 1:
        return view
    notices.append(f"{view.title} has {in_view.sheet.pages} sheets. This holds one, as on screen.")
    others = tuple(n for n in study.participants.values() if n - 1 not in in_view.panels)
    return replace(view, state=replace(view.state, hidden=others, only=(), sheet=1))


def _left_out(withheld: list[str]) -> list[str]:
    notice = (
        f"Left out, since numbers can identify a person: {', '.join(withheld)}. "
        "To include any, tick it in the Export dialog, or name it in the option metrics."
    )
    return [notice] if withheld else []


def _report(study: Study, wanted: ExportRequest, progress: Progress) -> tuple[bytes, list[str]]:
    from eraca_dash.exporting.report import report, usual_views

    asked = _named_or_saved(study, wanted) or usual_views(study)
    shown, views, notices = _chosen(study, wanted, asked)
    return report(shown, views, progress).encode(), notices


def _measures(study: Study, wanted: ExportRequest, progress: Progress) -> tuple[bytes, list[str]]:
    if not len(study.artifacts):
        raise EracaError(
            f"The study {study.name} has no participants to list. For the numbers behind a plot, "
            "name its view, as in --view pair."
        )
    if wanted.coded:
        coded = CodedStudy(study, without=withheld_metrics(study, wanted.metrics))
        return csv_bytes(measures(coded, progress)), _left_out(coded.withheld)
    table = measures(study, progress)
    # The key that joins the lab's own records to a report or a deposit.
    table.insert(1, "code", table["participant"].map(participant_codes(study)))
    return csv_bytes(table), []
