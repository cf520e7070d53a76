"""Decide which of a table's roles its paths fill."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from eraca_dash.importing.reader.naming import (
    PATH_PARTS,
    Naming,
    are_shards,
    find_naming,
    loose_files,
    varying_folders,
)
from eraca_dash.importing.reader.options import EACH_ROW, NO_COLUMN, ROLES_OF, Purpose, ReadOptions
from eraca_dash.importing.reader.patterns import NamePattern
from eraca_dash.importing.reader.sources import Tables, TableSource


class PathRoles:
    """A folder of files that are one artifact each is named as a table in its place would be."""

    def __init__(self, sources: Sequence[TableSource], given: Tables) -> None:
        self.sources = sources
        self._members: dict[TableSource, list[TableSource]] = {}
        self._folders: dict[tuple[str, ...], TableSource] = {}
        for source in sources:
            if source.is_one_artifact and source.folder not in self._folders:
                stand_in = Path(*source.folder[:-1], f"{source.folder[-1]}.files")
                self._folders[source.folder] = TableSource("", stand_in, is_one_artifact=True)
            table = self._folders[source.folder] if source.is_one_artifact else source
            self._members.setdefault(table, []).append(source)
        self.tables = list(self._members)
        self._loose = loose_files(self.tables, given)
        self._shift = int(2 * len(self._folders) > len(self.tables))

    def namings(
        self,
        purpose: Purpose,
        options: ReadOptions,
        known: Mapping[str, Naming],
        pattern: NamePattern | None,
    ) -> dict[str, Naming]:
        """For the files that have no column for a role. `known` are a study's."""
        tables, namings = self.tables, dict(known)
        is_grouped = purpose == "backdrop" and len(tables) > 1 and not are_shards(tables)
        if is_grouped or (purpose == "artifacts" and (len(tables) > 1 or tables[0].path)):
            found = self._of_files(find_naming(tables, loose=self._loose))
            role = "group" if is_grouped else "participant"
            namings[role] = namings.get(role, found).like(found)
            if not is_grouped and (condition := self._condition(namings, options, pattern)):
                namings["condition"] = condition
        for role in set(ROLES_OF[purpose]) & {"participant", "condition", "group"}:
            wanted = getattr(options, role)
            if wanted in PATH_PARTS and (role != "group" or purpose == "backdrop"):
                if role not in known or known[role].part != wanted:
                    namings[role] = find_naming(self.sources, wanted)
            elif wanted == NO_COLUMN or (role, wanted) == ("participant", EACH_ROW):
                namings.pop(role, None)
        return namings

    def _condition(
        self, namings: Mapping[str, Naming], options: ReadOptions, pattern: NamePattern | None
    ) -> Naming | None:
        """The folders above those that name people."""
        if self._shift and self._share_folders(options, pattern):
            found = self._of_files(find_naming(self.tables, loose=self._loose))
            return namings.get("condition", found) if len(self.tables) > 1 else None
        inner = [table for table in self.tables if table not in self._loose]
        is_by_table = list(namings["participant"].levels) == [-1 - self._shift]
        if not ((is_by_table or options.participant == EACH_ROW) and varying_folders(inner)):
            return None
        naming = namings.get("condition") or self._of_files(find_naming(inner, "folder"))
        loose = (file for table in self._loose for file in self._members[table])
        return replace(naming, exceptions=dict.fromkeys(loose, ()))

    def _share_folders(self, options: ReadOptions, pattern: NamePattern | None) -> bool:
        """Do several people's files lie in one folder?"""
        if options.participant in ("file", EACH_ROW) or not pattern:
            return options.participant in ("file", EACH_ROW)
        return any(
            len({pattern.fields(file).get("participant") for file in files} - {None}) > 1
            for files in self._members.values()
        )

    def _of_files(self, naming: Naming) -> Naming:
        """A naming of the tables, as one of the files that they stand for."""
        if not self._folders:
            return naming
        usual = [level - self._shift for level in naming.levels]
        exceptions: dict[TableSource, list[int]] = {}
        for table, files in self._members.items():
            levels = [level - table.is_one_artifact for level in naming.levels_of(table)]
            if levels != usual:
                exceptions |= dict.fromkeys(files, levels)
        return replace(naming, levels=usual, exceptions=exceptions)
