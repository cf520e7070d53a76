"""What a study remembers of its import: how to read more artifacts, and the reports."""

import datetime
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.reading.naming import Naming
from eraca_dash.study.reading.options import NO_COLUMN, SINGLE_ROLES, ReadOptions
from eraca_dash.study.reading.plan import Column
from eraca_dash.study.reading.report import Report
from eraca_dash.study.reading.table import Reading
from eraca_dash.study.study import Study

RECIPE = "import_recipe"
REPORTS = "import_reports"
KEPT_ADDITIONS = 50
CELLS_AN_ADDITION = 100
# These describe the tool that wrote the files; the others describe one file.
_LASTING_OPTIONS = ("missing", "decimal", "dates", "names")


def recipe_of(readings: Sequence[Reading], kept: Study | None = None) -> dict[str, Any]:
    """`readings` ends with the artifacts, unless the artifacts are those of the study `kept`."""
    if kept and len(kept.all_artifacts):
        return dict(kept.setting(RECIPE, {}))
    if not readings:
        return {}
    last = readings[-1]
    columns = {column.source: column for column in shared_columns(readings[0])}
    namings = {}
    if last.purpose != "backdrop":
        columns |= {column.source: column for column in last.columns}
        namings = last.namings_used
    options = {name: getattr(last.options, name) for name in _LASTING_OPTIONS}
    options |= {
        role: NO_COLUMN for role in SINGLE_ROLES if getattr(last.options, role) == NO_COLUMN
    }
    return {
        "columns": [asdict(column) for column in columns.values()],
        "namings": {role: asdict(naming) for role, naming in namings.items()},
        "options": options | {"missing": [str(rule) for rule in last.options.missing]},
    }


def shared_columns(backdrop: Reading) -> list[Column]:
    """The backdrop's columns that mean the same in the artifacts' files."""
    return [column for column in backdrop.columns if column.role not in ("label", "ignore")]


def known_columns(study: Study) -> list[Column]:
    columns = [Column(**column) for column in study.setting(RECIPE, {}).get("columns", ())]
    names = {column.name for column in columns}
    return columns + [Column(name, "metric") for name in study.metrics if name not in names]


def known_namings(study: Study) -> dict[str, Naming]:
    stored = study.setting(RECIPE, {}).get("namings", {})
    return {role: Naming(**naming) for role, naming in stored.items()}


def with_lasting_options(study: Study, options: ReadOptions) -> ReadOptions:
    lasting = study.setting(RECIPE, {}).get("options", {})
    unset = {name: value for name, value in lasting.items() if not getattr(options, name)}
    unset["missing"] = [*lasting.get("missing", ()), *options.missing]
    return replace(options, **unset)


def report_entry(report: Report, action: str) -> dict[str, Any]:
    """The report as it is stored: without the example cells that a preview shows."""
    entry = report.to_json()
    entry["tables"] = [
        table | {"columns": [column | {"examples": []} for column in table["columns"]]}
        for table in entry["tables"]
    ]
    made = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC")
    return entry | {"action": action, "made": made}


def record_addition(db: sqlite3.Connection, report: Report) -> None:
    entry = report_entry(report, "add")
    entry["cells"] = entry["cells"][:CELLS_AN_ADDITION]
    reports = get_setting(db, REPORTS) or []
    put_setting(db, REPORTS, [*reports[:1], *reports[1:][1 - KEPT_ADDITIONS :], entry])


def forget_in_reports(db: sqlite3.Connection, participant: str) -> None:
    """For a withdrawal: take the name out of the reports, and every quoted cell."""
    name = re.compile(rf"(?<![^\W_]){re.escape(participant)}(?![^\W_])")

    def hide(text: str) -> str:
        return name.sub("(withdrawn)", text)

    reports = get_setting(db, REPORTS) or []
    for report in reports:
        report["notices"] = [hide(notice) for notice in report["notices"]]
        for table in report["tables"]:
            table["files"] = [hide(file) for file in table["files"]]
            table["named"] = {role: hide(names) for role, names in table["named"].items()}
        for cell in report["cells"]:
            cell.update(file=hide(cell["file"]), value="…")
    put_setting(db, REPORTS, reports)
