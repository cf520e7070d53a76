"""What a study remembers of how its tables were read, so that later ones are read alike."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from eraca_dash.importing.reader.naming import Naming
from eraca_dash.importing.reader.options import EACH_ROW, NO_COLUMN, SINGLE_ROLES, ReadOptions
from eraca_dash.importing.reader.plan import Column
from eraca_dash.importing.reader.table import TableReader
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.edit_logs import NOT_DRAFTS
from eraca_dash.study.import_reports import StoredColumn
from eraca_dash.study.roles import TASK
from eraca_dash.study.settings import OWN_MAKERS, Setting
from eraca_dash.study.study import Study

LastingOptions = dict[str, str | Sequence[str] | None]


class StoredNaming(TypedDict):
    levels: Sequence[int]
    prefix: str
    suffix: str


class Recipe(TypedDict, total=False):
    columns: list[StoredColumn]
    namings: dict[str, StoredNaming]
    options: LastingOptions


RECIPE = Setting[Recipe]("import_recipe", {})
# These describe the tool that wrote the files; the others describe one file.
_LASTING_OPTIONS = ("missing", "decimal", "dates", "names", "read_as", "pattern")


def remember(db: sqlite3.Connection, readers: Sequence[TableReader], *, overrule: bool) -> None:
    """Add what these readers have decided. What the study knew yields only to `overrule`."""
    recipe = get_setting(db, RECIPE)
    columns = {column["source"]: column for column in recipe.get("columns", ())}
    namings, options = recipe.get("namings", {}), recipe.get("options", {})
    for reader in readers:
        is_backdrop = reader.purpose == "backdrop"
        read = shared_columns(reader) if is_backdrop else reader.columns
        # Which are parameters is a setting of its own, since it may change without any file.
        decided = {column.source: replace(column, is_parameter=False).stored() for column in read}
        columns = columns | decided if overrule else decided | columns
        if not is_backdrop:
            used = {role: _stored(naming) for role, naming in reader.namings_used.items()}
            # Two folders in one addition do not make every later folder a condition.
            person = {role: naming for role, naming in used.items() if role == "participant"}
            namings = used if overrule else person | namings
        if reader.purpose == "artifacts" and (overrule or reader.has_own_makers):
            put_setting(db, OWN_MAKERS, reader.has_own_makers)
        if reader.purpose == "artifacts" and reader.options.draft_of == NO_COLUMN:
            put_setting(db, NOT_DRAFTS, True)
        if overrule:
            options = _lasting(reader.options)
    recipe = {"columns": list(columns.values()), "namings": namings, "options": options}
    put_setting(db, RECIPE, recipe)


def remember_task(db: sqlite3.Connection, label: str) -> None:
    """Later files bring the task under the header that this label came from."""
    recipe = get_setting(db, RECIPE)
    columns = [Column(**column) for column in recipe.get("columns", ())]
    source = next((column.source for column in columns if column.name == label), label)
    columns = [column for column in columns if column.source != source] + [Column(source, TASK)]
    options = {name: it for name, it in recipe.get("options", {}).items() if name != TASK}
    stored = [column.stored() for column in columns]
    put_setting(db, RECIPE, recipe | {"columns": stored, "options": options})


def shared_columns(backdrop: TableReader) -> list[Column]:
    """The backdrop's columns that mean the same in the artifacts' files."""
    return [c for c in backdrop.columns if c.is_parameter or c.role not in ("label", "ignore")]


def known_columns(study: Study) -> list[Column]:
    columns = [Column(**column) for column in study.setting(RECIPE).get("columns", ())]
    # Format 1 knew no tasks, and kept a column of that name as a label.
    if Column(TASK, "label") in columns and study.has_tasks:
        columns[columns.index(Column(TASK, "label"))] = Column(TASK, TASK)
    names = {column.name for column in columns}
    return columns + [Column(name, "metric") for name in study.metrics if name not in names]


def known_parameters(study: Study) -> list[Column]:
    read = {column.name: column for column in known_columns(study)}
    columns = (read.get(name, Column(name, "label")) for name in study.parameters)
    return [replace(column, is_parameter=True) for column in columns]


def known_namings(study: Study) -> dict[str, Naming]:
    stored = study.setting(RECIPE).get("namings", {})
    return {role: Naming(**naming) for role, naming in stored.items()}


def with_lasting_options(study: Study, options: ReadOptions) -> ReadOptions:
    lasting = study.setting(RECIPE).get("options", {})
    unset = {name: value for name, value in lasting.items() if not getattr(options, name)}
    missing = dict.fromkeys([*(lasting.get("missing") or ()), *options.missing])
    return ReadOptions(**{**vars(options), **unset, "missing": list(missing)})


def _lasting(options: ReadOptions) -> LastingOptions:
    lasting = {name: getattr(options, name) for name in _LASTING_OPTIONS}
    lasting |= {role: NO_COLUMN for role in SINGLE_ROLES if getattr(options, role) == NO_COLUMN}
    if options.participant == EACH_ROW:
        lasting["participant"] = EACH_ROW
    return lasting | {"missing": [str(rule) for rule in options.missing]}


def _stored(naming: Naming) -> StoredNaming:
    return {"levels": list(naming.levels), "prefix": naming.prefix, "suffix": naming.suffix}
