"""Adding, correcting and replacing artifacts. A change is worked out whole before it is made."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from eraca_dash.errors import EracaError, Option
from eraca_dash.study import artifact_rows, import_reports
from eraca_dash.study.answers import answered_work, follow_work
from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.artifacts import insert_rows, number_rows, repack_metrics
from eraca_dash.study.change_summary import ChangeSummary, differing_columns, effects_on_writing
from eraca_dash.study.database import get_setting, put_setting
from eraca_dash.study.derived import DERIVED, blank, forget_derived, read_values, write_values
from eraca_dash.study.drafts import link_drafts
from eraca_dash.study.own_makers import with_known_makers
from eraca_dash.study.participants import (
    anyone_withdrew,
    enrol,
    file_marks,
    keep_out,
    readmit,
    withdrawn_among,
    without_trace_of,
)
from eraca_dash.study.roles import DRAFT_OF
from eraca_dash.study.row_matching import grouped
from eraca_dash.study.settings import ARTIFACT_METRICS, DESIGNS, TIME_KIND
from eraca_dash.study.source_matching import SourceMatcher
from eraca_dash.study.sources import Incoming, Origin, forget_unused_origins, store_origin
from eraca_dash.study.vectors import store_vectors

_UNTOUCHED = "id NOT IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, kw_only=True)
class ChangeOptions:
    replace: bool = False  # The incoming rows become all of the study's artifacts.
    as_new: bool = False  # A changed file is added beside its namesake, and corrects nothing.
    keep_readings: bool = False  # Rows of an unchanged file stay as they were first read.
    readmit: Collection[str] = ()  # People who withdrew, and are wanted back.


class Change:
    """What some incoming rows do to a study. It holds only for the transaction `db`."""

    def __init__(self, db: sqlite3.Connection, incoming: Incoming, options: ChangeOptions) -> None:
        if incoming.has_own_makers:
            incoming = with_known_makers(db, incoming)
        self.db, self.frame, self.options = db, incoming.frame, options
        self.own_metrics = artifact_rows.metric_columns(self.frame)
        self.stored_metrics: list[str] = get_setting(db, ARTIFACT_METRICS)
        self.metrics = artifact_rows.metrics_with(db, self.frame)
        self.all_rows = artifact_rows.to_rows(incoming, self.metrics)
        # In a replacement, a file's own column takes over the name of a derived metric.
        known_derived = get_setting(db, DERIVED)
        taken_over = set(self.frame).difference(incoming.derived) if options.replace else set()
        self._taken_over = taken_over & known_derived.keys()
        derived = {*known_derived, *incoming.derived} - taken_over
        self._derived = [name for name in self.metrics if name in derived]
        blank(self.all_rows, self.metrics, derived)
        people = {row.participant for row in self.all_rows}
        self.kept_out = withdrawn_among(db, people, but=options.readmit)
        self.rows = [row for row in self.all_rows if row.participant not in self.kept_out]

        matcher = SourceMatcher(db, self.rows, self.metrics, whole=options.replace)
        if options.replace:
            matches = matcher.for_replacing()
        else:
            earlier = import_reports.files_of_format_1(db)
            matches = matcher.for_adding(as_new=options.as_new, earlier_files=earlier)
        self.matches, self.removed = matches, matches.removed
        self._withdrawn_renamed = self._withdrawn_under_new_names()
        self.kept_out |= self._withdrawn_renamed
        self.rows = [row for row in self.rows if row.participant not in self.kept_out]
        known = matches.pairs.keys() | matches.held_elsewhere
        self.new = [row for row in self.rows if row not in known]
        # A design's order is only its place in the table.
        self._has_order = not get_setting(db, DESIGNS)
        self.changed = {
            new: old
            for new, old in matches.pairs.items()
            if (new.content != old.content or (self._has_order and new.order != old.order))
            and not (options.keep_readings and new in matches.read_again)
        }
        self.renamed, self.emptied = self._people_who_go()

    @cached_property
    def summary(self) -> ChangeSummary:
        corrections = [row for row in self.changed if row not in self.matches.read_again]
        files = {row.file or "The table" for row in (*corrections, *self.removed)}
        effects = effects_on_writing(
            self.db, self.changed, self.matches.guessed, self.removed, self.renamed, self.emptied
        )
        return ChangeSummary(
            new=len(self.new),
            changed=len(self.changed),
            removed=len(self.removed),
            unchanged=len(self.rows) - len(self.new) - len(self.changed),
            changed_columns=differing_columns(self.changed, self.metrics, self._has_order),
            effects=tuple(effects),
            corrected_files=() if self.options.replace else tuple(sorted(files)),
            kept_out=tuple(sorted(self.kept_out)),
            is_replacement=self.options.replace,
        )

    @property
    def is_read_anew(self) -> bool:
        """Do other options change a known file? One that lost its digest may well be the same."""
        return any(
            new in self.matches.read_again or (old.origin and not old.origin.digest)
            for new, old in self.changed.items()
        )

    def check(self) -> None:
        """Refuse rows that cannot stand beside the ones that stay."""
        if not self.options.replace and (self.new or self.changed):
            self._check_roles()
            self._check_places()

    def apply(self) -> list[str]:
        """Make the change, and return the ids of the new artifacts."""
        self.check()
        db, is_correction = self.db, bool(self.changed or self.removed or self.options.replace)
        taken = artifact_rows.stored_ids(db) if self.new else []
        answered = answered_work(db) if self.changed else {}
        for name in self.options.readmit:
            readmit(db, [name, *file_marks([r for r in self.rows if r.participant == name])])
        for name in self._withdrawn_renamed:
            keep_out(db, name)
        for old_name, new_name in self.renamed.items():
            db.execute("UPDATE participants SET name = ? WHERE name = ?", (new_name, old_name))
        people = enrol(db, {row.participant for row in (*self.new, *self.changed)})
        db.executemany("DELETE FROM artifacts WHERE id = ?", [(row.id,) for row in self.removed])
        rewritten = self.matches.pairs if self.options.replace else self.changed
        former = read_values(db, [old.id for old in rewritten.values()] if self._derived else [])
        self._update_rows(people)
        sources = self._store_sources()

        new = set(self.new)
        as_read = self.frame.drop(columns=self._derived, errors="ignore")
        ids = artifact_rows.first_ids(
            as_read[[row in new for row in self.all_rows]], self.new, taken
        )
        insert_rows(db, ids, self.new, people, sources)
        store_vectors(db, ((old.id, new.vector) for new, old in self.changed.items()))
        store_vectors(db, zip(ids, (row.vector for row in self.new), strict=True))
        if self.new or is_correction:
            put_setting(db, ARTIFACT_METRICS, self.metrics)
            if (kind := artifact_rows.time_kind(self.frame)) or self.options.replace:
                put_setting(db, TIME_KIND, kind)
            self._store_derived(dict(zip(self.new, ids, strict=True)), rewritten, former)
        if is_correction and self.metrics != self.own_metrics:
            repack_metrics(db, keep=self.own_metrics, reorder=self.options.replace)
        number_rows(db, afresh=self._series_to_renumber(people))
        link_drafts(db)
        forget_unused_origins(db)
        follow_work(db, answered)
        self._forget_emptied_people()
        return ids

    def _store_derived(
        self, new_ids: dict[Row, str], rewritten: dict[Row, Row], former: pd.DataFrame
    ) -> None:
        """A value that did not come with a row stays for as long as the row's text does."""
        forget_derived(self.db, self._taken_over)
        if not self._derived:
            return
        ids = new_ids | {new: old.id for new, old in rewritten.items()}
        given = self.frame[[row in ids for row in self.all_rows]]
        given = given.set_axis([ids[row] for row in self.all_rows if row in ids])
        same = [old.id for new, old in rewritten.items() if new.text == old.text]
        values = former.loc[same].reindex(index=given.index, columns=self._derived)
        brought = [name for name in self._derived if name in self.own_metrics]
        values[brought] = given[brought]
        write_values(self.db, values)

    def _withdrawn_under_new_names(self) -> set[str]:
        """Those who are known by their files or, if others change names too, by an old name."""
        if not anyone_withdrew(self.db):
            return set()
        pairs, known = self.matches.pairs, set(artifact_rows.participant_names(self.db))
        names_change = any(new.participant != old.participant for new, old in pairs.items())
        settled = {row.participant for row in pairs}.union(self.options.readmit)
        aliases: dict[str, set[str]] = defaultdict(set)
        for name, rows in grouped(self.rows, lambda row: row.participant).items():
            if name not in settled and name not in known:
                aliases[name].update(file_marks(rows))
            if name not in settled and names_change:
                aliases[name] |= set.intersection(*map(_other_names, rows))
        every_alias = {alias for each in aliases.values() for alias in each}
        withdrawn = withdrawn_among(self.db, every_alias, but=self.options.readmit)
        return {name for name in aliases if aliases[name] & withdrawn}

    def _people_who_go(self) -> tuple[dict[str, str], list[str]]:
        """Those whose rows all pass to one new name, and the others who are left with no row."""
        leaving = [old for new, old in self.changed.items() if new.participant != old.participant]
        going = grouped([*leaving, *self.removed], lambda row: row.participant)
        if not going:
            return {}, []
        held = dict(
            self.db.execute(
                "SELECT name, (SELECT count(*) FROM artifacts WHERE participant_id = p.id) "
                "FROM participants p"
            )
        )
        arriving = {row.participant for row in (*self.new, *self.changed)}
        empty = [name for name in going if len(going[name]) == held[name] and name not in arriving]
        targets, givers = defaultdict(set), defaultdict(set)
        for new, old in self.changed.items():
            targets[old.participant].add(new.participant)
            givers[new.participant].add(old.participant)
        renamed = {
            name: target
            for name in empty
            for target in targets[name]
            if len(targets[name]) == len(givers[target]) == 1 and target not in held
        }
        return renamed, [name for name in empty if name not in renamed]

    def _check_roles(self) -> None:
        touched = json.dumps([row.id for row in (*self.changed.values(), *self.removed)])

        def others_have(condition: str, *values: object) -> bool:
            query = f"SELECT 1 FROM artifacts WHERE {_UNTOUCHED} AND {condition}"
            return bool(self.db.execute(query, (touched, *values)).fetchone())

        kind, known = artifact_rows.time_kind(self.frame), get_setting(self.db, TIME_KIND)
        if kind and known not in (None, kind) and others_have("time IS NOT NULL"):
            raise EracaError(
                f"This study's times are {known}s, but these rows have {kind}s. Give them {known}s."
            )
        remedy = "To change a column's role, add all of the study's files again with that role."
        for name in artifact_rows.label_columns(self.frame):
            if name in self.stored_metrics and self.frame[name].notna().any():
                query = f"SELECT metrics FROM artifacts WHERE {_UNTOUCHED}"
                blobs = [blob for (blob,) in self.db.execute(query, (touched,))]
                if artifact_rows.unpack(blobs, self.stored_metrics)[name].notna().any():
                    raise EracaError(
                        f"{name!r} is a metric of this study, but these rows hold text in it. "
                        + remedy
                    )
        for name in set(self.own_metrics) - set(self.stored_metrics):
            if others_have("? IN (SELECT key FROM json_each(labels))", name):
                raise EracaError(
                    f"{name!r} is a label of this study, but a metric of these rows. {remedy}"
                )

    def _check_places(self) -> None:
        """A second session whose numbering restarts would otherwise interleave with the first."""
        if DRAFT_OF in self.frame or not self._has_order:  # Drafts may share a number.
            return
        touched = {*self.changed.values(), *self.removed}
        staying = [row for row in self.matches.stored if row not in touched]
        taken = {(row.participant, row.condition, row.task, row.place) for row in staying}
        for row in (*self.new, *self.changed):
            if (row.participant, row.condition, row.task, row.order) in taken:
                raise EracaError(
                    f"{row.participant} already has an artifact of order {row.order:g}, with other "
                    "values, so nothing was added. To correct a file, add it under the name that "
                    "it had at first. For a later session, set ",
                    Option("order", "none"),
                    ".",
                )

    def _update_rows(self, people: dict[str, int]) -> None:
        # A row that passes to another participant stays as excluded as it was.
        self.db.executemany(
            "INSERT OR IGNORE INTO exclusions (artifact_id, reason, made) "
            "SELECT a.id, reason, made FROM artifacts a JOIN exclusions USING (participant_id) "
            "WHERE a.id = ? AND participant_id != ?",
            [(old.id, people[new.participant]) for new, old in self.changed.items()],
        )
        self.db.executemany(
            'UPDATE artifacts SET participant_id = ?, condition = ?, time = ?, "group" = ?, '
            "text = ?, metrics = ?, labels = ? WHERE id = ?",
            [
                (people[new.participant], *new.content[1:-1], old.id)
                for new, old in self.changed.items()
            ],
        )
        reordered = self.changed if self._has_order else {}
        if self.options.replace:
            reordered = self.matches.pairs
        self.db.executemany(
            'UPDATE artifacts SET "order" = ?1, order_given = ?1 IS NOT NULL WHERE id = ?2',
            [(new.order, old.id) for new, old in reordered.items()],
        )

    def _store_sources(self) -> dict[Origin | None, int]:
        """Point each paired row at its place in the incoming file."""
        replace, sources = self.options.replace, dict[Origin | None, int]()
        # A file's row stays the file's when a table in memory repeats it.
        moving = {
            new: old
            for new, old in self.matches.pairs.items()
            if replace or new.file or not old.file
        }
        if self.options.keep_readings:
            # A copy under another name does not take the place of the file that named its rows.
            versions = self.matches.versions.items()
            copies = {file for file, source in versions if file and file.lies_apart_from(source)}
            moving = {new: old for new, old in moving.items() if new.origin not in copies}
        has_withdrawn = {row.origin for row in self.all_rows if row.participant in self.kept_out}
        used = {row.origin for row in (*self.new, *moving)}
        for origin in dict.fromkeys(row.origin for row in self.rows):
            if origin and origin in used:
                version = None if replace else self.matches.versions.get(origin)
                kept = (
                    without_trace_of(self.kept_out, origin) if origin in has_withdrawn else origin
                )
                sources[origin] = store_origin(self.db, kept, version.id if version else None)
        self.db.executemany(
            "UPDATE artifacts SET source_id = ?, source_row = ? WHERE id = ?",
            [
                (sources[new.origin], new.row_number, old.id)
                for new, old in moving.items()
                if not old.origin
                or (old.origin.id, old.row_number) != (sources[new.origin], new.row_number)
            ],
        )
        return sources

    def _series_to_renumber(self, people: dict[str, int]) -> set[tuple[int, str]]:
        """Where a corrected file has gained or lost rows, those with no order follow it again."""
        if not self._has_order:
            return set()
        inserted = [row for row in self.new if row.origin in self.matches.versions]
        return {
            (people[self.renamed.get(row.participant, row.participant)], row.condition)
            for row in (*inserted, *self.changed, *self.changed.values(), *self.removed)
        }

    def _forget_emptied_people(self) -> None:
        """A name that was a slip goes, so that no later withdrawal can miss it."""
        gone = {row.participant for row in self.removed}
        attached = " UNION ".join(
            f"SELECT participant_id FROM {table}"
            for table in ("notes", "shown", "links", "answers")
        )
        for name in set(self.emptied) - gone:
            for (person,) in self.db.execute(
                f"DELETE FROM participants WHERE name = ? AND id NOT IN ({attached}) RETURNING id",
                (name,),
            ).fetchall():
                import_reports.forget_participant(self.db, person)


def _other_names(row: Row) -> set[str]:
    """Its labels, and each run of words in its path."""
    label = row.origin.label if row.origin else ""
    words = list(re.finditer(r"[^\W_]+", label))
    runs = {label[a.start() : b.end()] for a in words for b in words if a.start() < b.end()}
    return runs.union(json.loads(row.labels).values())
