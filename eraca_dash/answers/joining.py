"""Match a questionnaire's rows to the study's participants, conditions and tasks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from eraca_dash.errors import EracaError, Option
from eraca_dash.importing import NO_COLUMN, ReadOptions, TableReader, Tables, find_column, suggests
from eraca_dash.kinds.registry import COLUMN_KINDS
from eraca_dash.phrases import counted, listed
from eraca_dash.study.answers import KEYS, places_of
from eraca_dash.study.import_reports import REPORTS
from eraca_dash.study.participants import withdrawn_among
from eraca_dash.study.study import Study

# A point of a scale with its label, as in "5 - Agree" or "1 (not at all)".
_LABELLED = r"([-+]?\d+)\s*[-–—=:(.]\s*[^\W\d].*"


@dataclass(frozen=True)
class Joined:
    answers: pd.DataFrame  # as they are stored
    columns: dict[str, str]  # the file's column for each role that it was joined by
    unmatched: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _Table:
    """Under the file's own headers, and indexed by its row numbers."""

    words: pd.DataFrame
    numbers: pd.DataFrame
    notes: list[str]
    partly_labelled: list[str]  # columns of numbers that lost such cells


def join(study: Study, file: Tables, options: ReadOptions) -> Joined:
    if not (study.subject.has_makers and study.participants):
        raise EracaError(f"The study {study.name} has no participants yet whose answers to add.")
    made = places_of(study.all_artifacts)
    table, columns = _read_with_keys(study, file, options, made)
    given = pd.DataFrame({role: table.words[name] for role, name in columns.items()})
    given = given.reindex(columns=KEYS).astype(object).fillna("")
    places = given.assign(**{role: _respelled(given[role], set(made[role])) for role in columns})
    with study.read() as db:
        gone = given["participant"].isin(withdrawn_among(db, set(given["participant"])))
    worked = made[list(columns)].drop_duplicates()
    rows = places.assign(row=places.index)[~gone].merge(worked)["row"].to_numpy()
    is_known = places["participant"].isin(list(study.participants))
    unmatched = [
        _why_not(given[list(columns)].loc[row].tolist(), is_known[row], gone[row])
        for row in places.index.difference(pd.Index(rows))
    ]
    if not len(rows):
        raise EracaError(
            f"No row matches the study, so nothing was added: {listed(unmatched, 3)}. The file "
            f"was joined by {listed(list(columns.values()))}; name other columns with ",
            *(Option("participant"), ", ", Option("condition"), " or ", Option("task"), "."),
        )
    answers, averaged = _one_for_each_place(study, table, places.loc[rows])
    notes = [*table.notes, *averaged]
    if words := [name for name in table.words if name not in columns.values()]:
        notes.append(f"Left out, as they hold words or ids: {listed(words, 20)}.")
    return Joined(answers, columns, list(dict.fromkeys(unmatched)), notes)


def _read(file: Tables, options: ReadOptions, as_words: Iterable[str]) -> _Table:
    """Like a table of designs, a questionnaire needs no order. None of its columns has a role."""
    roles: dict[str, Any] = dict.fromkeys(("time", "text", "vector", *COLUMN_KINDS), NO_COLUMN)
    plain = replace(options, participant=None, condition=None, task=None, read_as="table")
    reader = TableReader(file, "designs", replace(plain, labels=list(as_words), **roles))
    incoming = reader.incoming()
    frame = incoming.frame.rename(columns={each.name: each.source for each in reader.columns})
    is_one_file = len(reader.sources) == 1
    frame.index = pd.Index(incoming.row_numbers if is_one_file else range(1, len(frame) + 1))
    numbers = [each.source for each in reader.columns if each.role == "metric"]
    notes = reader.report.notices
    if count := reader.report.ruined.total():
        cells = ["row {row}, {column}: {value!r}".format(**cell) for cell in reader.report.cells]
        notes.append(f"Read {counted(count, 'cell')} as missing: {listed(cells, 5)}.")
    labelled = [c["column"] for c in reader.report.cells if re.fullmatch(_LABELLED, c["value"])]
    return _Table(frame.drop(columns=numbers), frame[numbers], notes, labelled)


def _with_labelled_scales(table: _Table, keys: Collection[str]) -> _Table:
    """To read only a scale's bare numbers would drop just its ends."""
    scales, notes = {}, []
    for name in (str(name) for name in table.words if name not in keys):
        cells = table.words[name].dropna()
        points = pd.to_numeric(cells.str.replace(f"^{_LABELLED}$", r"\1", regex=True), "coerce")
        if cells.str.fullmatch(_LABELLED).any() and points.notna().mean() > 0.5:
            scales[name] = points.astype(float)
            if unread := list(cells[points.isna()].unique()):
                notes.append(f"Read as missing in {name}: {listed(unread, 5)}.")
    words, numbers = table.words.drop(columns=list(scales)), table.numbers.assign(**scales)
    return _Table(words, numbers, [*table.notes, *notes], [])


def _read_with_keys(
    study: Study, file: Tables, options: ReadOptions, made: pd.DataFrame
) -> tuple[_Table, dict[str, str]]:
    table = _read(file, options, ())
    headers = [*table.words, *table.numbers]
    named = {role: _named_for(study, role, getattr(options, role), headers) for role in KEYS}
    # Ids such as 007 are names. No other column of numbers is: ratings of 1 to 5 would match them.
    ids = [name for names in named.values() for name in names if name in table.numbers]
    if as_words := dict.fromkeys([*ids, *table.partly_labelled]):
        table = _read(file, options, as_words)
    columns: dict[str, str] = {}
    for role in KEYS:
        known, wanted = set(made[role]) - {""}, getattr(options, role)
        if wanted not in (None, NO_COLUMN) and not known:
            raise EracaError(f"The study {study.name} has no {role}s to join the answers by.")
        if known and wanted != NO_COLUMN:
            free = table.words.drop(columns=list(columns.values()))
            if found := named[role][0] if wanted else _best(free, named[role], known):
                columns[role] = found
    if "participant" not in columns:
        raise EracaError(
            f"No column holds the study's participants, such as {next(iter(study.participants))}. "
            f"The columns are {listed(headers, 30)}. Name it with ",
            *(Option("participant"), "."),
        )
    table = _with_labelled_scales(table, columns.values())
    if table.numbers.empty:
        raise EracaError(
            "The file has no column of numbers, so nothing was added. Export the questionnaire "
            "with its choices as numbers, such as 1 to 5."
        )
    return table, columns


def _named_for(study: Study, role: str, wanted: str | None, headers: list[str]) -> list[str]:
    """The columns that the user, the study's own files or their headers give this role."""
    if wanted in (None, NO_COLUMN):
        earlier = (find_column(name, headers) for name in _imported_as(study, role))
        return [*filter(None, earlier), *(name for name in headers if suggests(name, role))]
    if not (found := find_column(str(wanted), headers)):
        raise EracaError(f"There is no column {wanted!r}. The columns are {listed(headers, 30)}.")
    return [found]


def _imported_as(study: Study, *roles: str) -> list[str]:
    return [
        column["source"]
        for report in study.setting(REPORTS)
        for table in report["tables"]
        for column in table["columns"]
        if table["purpose"] == "artifacts" and column["role"] in roles
    ]


def _best(words: pd.DataFrame, named: Collection[str], known: set[str]) -> str | None:
    """The column that holds most of the known names. Under any header, half its cells must."""
    fits = {}
    for name in map(str, words):
        cells = _respelled(words[name].dropna(), known)
        if name in named or cells.isin(known).mean() >= 0.5:
            fits[name] = (len(known.intersection(cells)), name in named)
    return max(fits, key=fits.__getitem__, default=None)


def _respelled(cells: pd.Series, known: set[str]) -> pd.Series:
    """As the study spells them, where only case, spaces or leading zeros differ."""
    alike = Counter(map(_plain, known))
    spellings = {_plain(name): name for name in known if alike[_plain(name)] == 1}
    return cells.map(lambda cell: cell if cell in known else spellings.get(_plain(cell), cell))


def _plain(name: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return folded.lstrip("0") or "0" if folded.isdecimal() else folded


def _why_not(place: list[str], is_known: bool, has_withdrawn: bool) -> str:
    name, *where = place
    if has_withdrawn:
        return f"{name} (has withdrawn)"
    if not is_known:
        return f"{name} (not in the study)" if name else "a row with no participant"
    return f"{name} (made nothing under {', '.join(each or 'a blank' for each in where)})"


def _one_for_each_place(
    study: Study, table: _Table, places: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """Rows may share a place only if a label of the study, such as a session, tells them apart."""
    values = table.numbers.loc[places.index].replace([np.inf, -np.inf], np.nan)
    cells = values.melt(var_name="question", ignore_index=False).dropna()
    shared = {*_imported_as(study, "label", "group"), *study.labels}
    occasions = [name for name in table.words if name in shared]
    cells = cells.join(places).assign(
        occasion=table.words[occasions].astype(str).fillna("").apply(tuple, axis=1)
        if occasions
        else ""
    )
    one = [*KEYS, "question", "occasion"]
    cells = cells.drop_duplicates([*one, "value"])
    if len(twice := cells[cells.duplicated(one, keep=False)]):
        first = next(iter(twice.groupby(one, sort=False)))[1]
        raise EracaError(
            f"Rows {first.index[0]} and {first.index[1]} give {first['participant'].iloc[0]} "
            f"different answers to {first['question'].iloc[0]!r}, so nothing was added. Delete one "
            "row, or name the column that tells them apart with ",
            *(Option("condition"), " or ", Option("task"), "."),
        )
    answers = cells.groupby(one[:-1], sort=False, as_index=False).agg(value=("value", "mean"))
    repeating = cells["participant"][cells.duplicated(one[:-1])].nunique()
    note = (
        f"{counted(repeating, 'participant')} answered more than once, under another "
        f"{' or '.join(map(str, occasions))}. Their answers were averaged."
    )
    return answers, [note] if repeating else []
