"""What an import would make of some files, without making it."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from eraca_dash.errors import EracaError, ImportQuestion
from eraca_dash.importing.api import lone_deposit
from eraca_dash.importing.confirming import summarize_change
from eraca_dash.importing.job import ImportJob
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.report import Report
from eraca_dash.study.change_summary import ChangeSummary
from eraca_dash.study.changes import ChangeOptions
from eraca_dash.study.import_reports import StoredReport
from eraca_dash.study.study import Study

# A backdrop is previewed as far as this; the import itself reports on the rest.
PREVIEW_ROWS = 100_000
PREVIEW_PIECES = 200


@dataclass
class Preview:
    """The columns are there even with an `error`, since correcting a role may be the remedy."""

    report: StoredReport
    questions: list[ImportQuestion] = field(default_factory=list)
    error: EracaError | None = None
    change: ChangeSummary | None = None  # What an addition would do to its study.


def preview_import(
    tables: Mapping[str, Path],
    options: ReadOptions,
    study: Study | None = None,
    wishes: ChangeOptions | None = None,
) -> Preview:
    if not study and lone_deposit(*tables.values()):
        notice = "This is a deposit: it holds a whole study, so there is nothing to correct."
        return Preview(Report().to_json() | {"notices": [notice]})
    job, error, change = ImportJob(options), None, None
    with ExitStack() as cleanup:
        try:
            if study:
                incoming = job.read_additions(study, [*tables.values()])
                change = summarize_change(study.folder, incoming, wishes or ChangeOptions())
            else:
                _read_first_rows(job, tables, cleanup)
        except EracaError as stopped:
            error = stopped
    report = job.report.to_json() | {"tables": [reader.describe() for reader in job.readers]}
    unanswered = [error.question] if error and error.question else []
    return Preview(report, unanswered + job.report.questions, error, change)


def _read_first_rows(job: ImportJob, tables: Mapping[str, Path], cleanup: ExitStack) -> None:
    frame = None
    if "backdrop" in tables:
        pieces, _ = job.open_backdrop(tables["backdrop"], Path(), None, cleanup)
        for _ in islice(pieces, PREVIEW_PIECES):
            if job.readers[0].stream.rows > PREVIEW_ROWS:
                break
    if "designs" in tables:
        frame = job.read_designs(tables["designs"]).frame
    elif "artifacts" in tables:
        frame = job.read_artifacts(tables["artifacts"]).frame
    job.check(frame)
    if job.is_to_be_measured(frame):
        job.report.note(f"The {job.kind_to_measure.raw_noun}s will get their standard metrics.")
