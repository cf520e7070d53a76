"""What an import would make of some files, without making it."""

from collections.abc import Mapping
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

from eraca_dash.errors import EracaError
from eraca_dash.study.reading.options import ReadOptions
from eraca_dash.study.reading.report import Report
from eraca_dash.study.study import Study
from eraca_dash.workflows.import_job import ImportJob
from eraca_dash.workflows.importing import lone_deposit

# A backdrop is previewed as far as this; the import itself reports on the rest.
PREVIEW_ROWS = 100_000
PREVIEW_PIECES = 200


def preview_import(
    tables: Mapping[str, Path], options: ReadOptions, study: Study | None = None
) -> dict[str, Any]:
    """The import report so far, and the `error` that would stop the import, if any.

    The columns are there even with an error, since correcting a role may be the remedy.
    """
    if not study and lone_deposit(*tables.values()):
        notice = "This is a deposit: it holds a whole study, so there is nothing to correct."
        return Report().to_json() | {"notices": [notice], "error": None}
    job, error = ImportJob(options), None
    with ExitStack() as cleanup:
        try:
            _read(job, tables, study, cleanup)
        except EracaError as stopped:
            error = str(stopped)
    described = [reading.describe() for reading in job.readings]
    return job.report.to_json() | {"tables": described, "error": error}


def _read(
    job: ImportJob, tables: Mapping[str, Path], study: Study | None, cleanup: ExitStack
) -> None:
    if study:
        job.read_additions(study, [*tables.values()])
        return
    frame = None
    if "backdrop" in tables:
        pieces, _ = job.open_backdrop(tables["backdrop"], Path(), None, cleanup)
        for _ in islice(pieces, PREVIEW_PIECES):
            if job.readings[0].stream.rows > PREVIEW_ROWS:
                break
    if "designs" in tables:
        frame = job.read_designs(tables["designs"]).frame
    elif "artifacts" in tables:
        frame = job.read_artifacts(tables["artifacts"]).frame
    job.check(frame)
