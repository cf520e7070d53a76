"""Tell which incoming files a study has seen, and so which of their rows it already holds."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from eraca_dash.study.artifact_rows import Row, stored_rows
from eraca_dash.study.database import get_setting
from eraca_dash.study.derived import DERIVED, blank
from eraca_dash.study.overlaps import Overlaps, are_telling
from eraca_dash.study.row_matching import TELLING_ROWS, Pairing, by_origin, grouped, what_was_made
from eraca_dash.study.settings import DESIGNS, TIME_KIND
from eraca_dash.study.sources import Origin, stored_origins

_DAY_SECONDS = 24 * 3600


@dataclass
class Matches:
    """What each incoming row is to the study. A row that is in none of these is new."""

    stored: list[Row]  # All that the incoming rows were compared with.
    # An incoming row, and the stored one that it stands for.
    pairs: dict[Row, Row] = field(default_factory=dict)
    # Paired rows whose file is the same, so that only the reading can differ.
    read_again: set[Row] = field(default_factory=set)
    # Paired rows that have little in common.
    guessed: set[Row] = field(default_factory=set)
    # Rows that the study has from another file, which stays their source.
    held_elsewhere: set[Row] = field(default_factory=set)
    removed: list[Row] = field(default_factory=list)
    # An incoming file, and the stored source that it is a version of.
    versions: dict[Origin | None, Origin] = field(default_factory=dict)


class SourceMatcher:
    def __init__(
        self, db: sqlite3.Connection, rows: Sequence[Row], metrics: Sequence[str], *, whole: bool
    ) -> None:
        """Unless the `whole` study is at stake, only the rows that could match are loaded."""
        self.db, self.rows, self.metrics = db, rows, metrics
        self.files = by_origin(rows)
        origins = stored_origins(db)
        names = {origin.name for origin in self.files} - {""}
        digests = {origin.digest for origin in self.files}
        alike = [
            each.id for each in origins.values() if each.name in names or each.digest in digests
        ]
        stored = stored_rows(
            db,
            origins,
            len(metrics),
            "? OR source_id IS NULL OR source_id IN (SELECT value FROM json_each(?)) "
            "OR p.name IN (SELECT value FROM json_each(?))",
            *(whole, json.dumps(alike), json.dumps(list({row.participant for row in rows}))),
        )
        blank(stored, metrics, get_setting(db, DERIVED))
        self.sources = by_origin(stored)
        self.matches = Matches(stored)

    def for_replacing(self) -> Matches:
        matches = self.matches
        if matches.stored:
            self._match_same_files()
            matches.pairs |= self._corrections(self._stored_left(), self._rows_left())
            matches.removed = self._stored_left()
        return matches

    def for_adding(self, *, as_new: bool, earlier_files: Collection[str] | None) -> Matches:
        """`earlier_files` labels the files of the rows that have no source, if that is known."""
        self._match_same_files()
        if not as_new:
            self._match_corrected_files()
            self._match_moved_files()
            self._match_copies()
            self._match_renamed_corrections()
            self._match_files_of_format_1(earlier_files)
            self._match_without_names()
        self._match_single_rows(as_new=as_new)
        return self.matches

    def _stored_left(self) -> list[Row]:
        paired = set(self.matches.pairs.values())
        return [row for row in self.matches.stored if row not in paired]

    def _rows_left(self, rows: Iterable[Row] | None = None) -> list[Row]:
        pairs, elsewhere = self.matches.pairs, self.matches.held_elsewhere
        rows = self.rows if rows is None else rows
        return [row for row in rows if row not in pairs and row not in elsewhere]

    def _corrections(self, old: Sequence[Row], new: Sequence[Row]) -> dict[Row, Row]:
        pairing = Pairing(old, new, self.metrics).pair_corrected_rows()
        self.matches.guessed |= pairing.guessed
        return pairing.pairs

    def _take_version(self, file: Origin, source: Origin, pairs: dict[Row, Row]) -> None:
        self.matches.versions[file] = source
        self.matches.pairs |= pairs
        kept = set(pairs.values())
        self.matches.removed += [row for row in self.sources.pop(source) if row not in kept]
        del self.files[file]

    def _match_same_files(self) -> None:
        by_digest = defaultdict(list)
        for source in self.sources:
            by_digest[source.digest].append(source)
        for file, rows in list(self.files.items()):
            same = [each for each in by_digest[file.digest] if not file.lies_apart_from(each)]
            # Equal files of several people are told apart by whose they are.
            same.sort(key=lambda each: self.sources[each][0].participant != rows[0].participant)
            if same:
                by_digest[file.digest].remove(same[0])
                self._take_same_file(file, same[0])

    def _take_same_file(self, file: Origin, source: Origin) -> None:
        stored = {row.row_number: row for row in self.sources[source]}
        rows = [row for row in self.files[file] if row.row_number in stored]
        self._take_version(file, source, {row: stored[row.row_number] for row in rows})
        self.matches.read_again.update(rows)

    def _match_corrected_files(self) -> None:
        """A file corrects a source of its name and participant: of several, the most alike."""
        holders: dict[Hashable, set[Origin]] = defaultdict(set)
        names = {file.name for file in self.files} - {""}
        for source, rows in self.sources.items():
            for row in rows if source.name in names else ():
                holders[source.name, row.participant].add(source)
                holders[source.name, what_was_made(row)].add(source)
        candidates = []
        for file, rows in self.files.items():
            people = {row.participant for row in rows}
            theirs = {each for name in people for each in holders.get((file.name, name), ())}
            equal = Counter(
                each for row in rows for each in holders.get((file.name, what_was_made(row)), ())
            )
            # Its participant may be the very thing that was corrected.
            least = max(TELLING_ROWS, len(rows) // 2 + 1)
            theirs |= {source for source, count in equal.items() if count >= least}
            candidates += [
                (equal[source], file, source)
                for source in sorted(theirs, key=lambda source: source.id or 0)
                if not file.lies_apart_from(source)
                and (equal[source] or _share_a_condition(rows, self.sources[source]))
            ]
        for _, file, source in sorted(candidates, key=lambda candidate: -candidate[0]):
            if file in self.files and source in self.sources:
                pairs = self._corrections(self.sources[source], self.files[file])
                self._take_version(file, source, pairs)

    def _match_moved_files(self) -> None:
        """The same cells under a path that gives another participant or condition.

        Two people may give equal ratings, so the cells must be telling, or else the first file
        must be missing from among its fellows.
        """
        is_whole_folder = bool(self.matches.versions)
        by_digest = {source.digest: source for source in self.sources}
        for file, rows in list(self.files.items()):
            if file.digest in by_digest and (is_whole_folder or are_telling(rows)):
                self._take_same_file(file, by_digest.pop(file.digest))

    def _match_copies(self) -> None:
        """A file that was renamed, or saved in another format."""
        known = set(map(_contents, by_origin(self.matches.stored if self.files else ()).values()))
        for file, rows in list(self.files.items()):
            if _contents(rows) in known:
                self.matches.held_elsewhere.update(self.files.pop(file))

    def _match_renamed_corrections(self) -> None:
        """Under any name, a table that repeats most of a source and alters a row corrects it."""
        stored = [row for rows in self.sources.values() for row in rows] if self.files else []
        overlaps = Overlaps(stored, lambda row: (row.participant, row.labels, what_was_made(row)))
        for file, rows in list(self.files.items()):
            for source, equal in overlaps.by_source(rows).items():
                if source in self.sources and 2 * len(equal) > len(self.sources[source]):
                    pairs = self._corrections(self.sources[source], rows)
                    if len(pairs) > len(equal):
                        self._take_version(file, source, pairs)
                        break

    def _match_files_of_format_1(self, labels: Collection[str] | None) -> None:
        """By the labels in its report or, where a withdrawal has taken those, by most rows."""
        sourceless = [row for row in self.matches.stored if not (row.origin or row.composed)]
        made = {(row.participant, what_was_made(row)) for row in sourceless}

        def is_earlier(file: Origin) -> bool:
            if labels is not None:
                return any(map(file.may_have_been, labels))
            rows = self.files[file]
            equal = {(row.participant, what_was_made(row)) for row in rows} & made
            return len(equal) >= max(TELLING_ROWS, len(rows) // 2 + 1)

        earlier = [file for file in self.files if sourceless and is_earlier(file)]
        if rows := [row for file in earlier for row in self.files.pop(file)]:
            self._read_again(self._corrections(sourceless, rows))

    def _match_without_names(self) -> None:
        """Tables in memory, and rows of format 1, can only be known by what they hold."""
        stored = [row for row in self._stored_left() if not row.composed] if self.files else []
        by_person = grouped(stored, lambda row: row.participant)
        taken = set(self.matches.pairs.values()) | set(self.matches.removed)
        for file, rows in self.files.items():
            for person, theirs in grouped(rows, lambda row: row.participant).items():
                old = [
                    row
                    for row in by_person.get(person, ())
                    if row not in taken and not (file.name and row.file)
                ]
                pairs = Pairing(old, theirs, self.metrics).pair_equal_rows().pairs
                paired = set(pairs.values())
                is_part = len(pairs) == len(theirs)
                has_grown = any(map(paired.issuperset, grouped(old, lambda r: r.origin).values()))
                is_telling = not file.name or len(pairs) >= TELLING_ROWS or (is_part and has_grown)
                if (is_part or has_grown) and is_telling:
                    self._read_again(pairs)
                    taken |= paired

    def _read_again(self, pairs: dict[Row, Row]) -> None:
        self.matches.pairs |= pairs
        self.matches.read_again.update(pairs)

    def _match_single_rows(self, *, as_new: bool) -> None:
        """Equal values at the same order, or at the same moment, are one artifact in any file."""
        if not self._rows_left():
            return
        are_designs = get_setting(self.db, DESIGNS)
        are_dates = get_setting(self.db, TIME_KIND) == "date"

        def key(row: Row) -> Hashable:
            has_moment = are_dates and row.time is not None and row.time % _DAY_SECONDS
            if are_designs or has_moment:
                return row.content
            return row.order is not None and (row.content, row.order)

        removed = set(self.matches.removed)
        held = [row for row in self.matches.stored if row not in removed]
        counts = Counter(map(key, held))
        overlaps = Overlaps([] if as_new else held, lambda row: (row.content, row.order))
        for file, rows in grouped(self.rows, lambda row: row.origin).items():
            found = overlaps.by_source(self._rows_left(rows), but=self.matches.versions.get(file))
            repeated = [row for equal in found.values() for row in equal]
            self.matches.held_elsewhere.update(repeated)
            # A twin that was added to a file is a second artifact.
            used = Counter(key(row) for row in rows if row in self.matches.pairs)
            used.update(map(key, repeated))
            for row in self._rows_left(rows):
                if (each := key(row)) and used[each] < counts[each]:
                    used[each] += 1
                    self.matches.held_elsewhere.add(row)


def _contents(rows: Sequence[Row]) -> Hashable:
    return tuple((row.content, row.order) for row in rows)


def _share_a_condition(new: Sequence[Row], old: Sequence[Row]) -> bool:
    before, after = ({row.condition for row in rows} for rows in (old, new))
    return "" in before | after or not before.isdisjoint(after)
