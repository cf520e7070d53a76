"""Name participants, conditions and groups after the files or folders that hold them."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eraca_dash.importing.reader.sources import TableSource

PATH_PARTS = ("file", "folder")
Paths = Mapping[TableSource, tuple[str, ...]]

_SHARD = re.compile(r"(?i)(part|shard|chunk|batch)[-_. ]?\d.*")
_PERSON = re.compile(r"(?i)(.*[-_ ])?(p|pp|u|user|participant|player|subj|subject)[-_ ]?\d+\b.*")


@dataclass(frozen=True)
class Naming:
    """Which parts of a path make the name (-1 is the file), less what all names share.

    A study keeps its naming, so that a name does not change with the files that come later.
    """

    levels: Sequence[int] = (-1,)
    prefix: str = ""
    suffix: str = ""
    # The levels of files that lie at another depth than the rest. A study does not keep them.
    exceptions: Mapping[TableSource, Sequence[int]] = field(default_factory=dict)

    @property
    def part(self) -> str:
        return "file" if list(self.levels) == [-1] else "folder"

    def levels_of(self, source: TableSource) -> list[int]:
        return list(self.exceptions.get(source, self.levels))

    def name(self, source: TableSource) -> str:
        if source.path is None:
            return source.label
        parts = _parts(source.path)
        whole = "/".join(parts[level] for level in self.levels_of(source) if -level <= len(parts))
        return whole.removeprefix(self.prefix).removesuffix(self.suffix) or whole

    def like(self, found: "Naming") -> "Naming":
        """This naming of a study, for files whose own naming would be `found`."""
        return replace(self, exceptions=found.exceptions) if self.part == found.part else self


def find_naming(
    sources: Sequence[TableSource], part: str | None = None, loose: Collection[TableSource] = ()
) -> Naming:
    """`data - ga.csv` and `data - mc.csv` are ga and mc; `u_2/log.csv` is u_2.

    `loose` files lie beside the folders that hold the rest, and have no say in the layout.
    """
    paths = {source: _parts(source.path) for source in sources if source.path}
    inner = {source: path for source, path in paths.items() if source not in loose}
    folders = varying_folders(list(inner))
    if part is None:
        # Where folders differ they are the name, and the files in them are sessions or runs.
        stems = {path[-1] for path in inner.values()}
        are_people = len(stems) > 1 and all(map(_PERSON.fullmatch, stems))
        are_named = [[bool(_PERSON.fullmatch(n)) for n in path[-2:]] for path in inner.values()]
        in_a_person = bool(inner) and all(named == [True, False] for named in are_named)
        is_shared = any(paths[each][-1] in stems for each in loose) and not are_people
        part = "folder" if (folders and not are_people) or in_a_person or is_shared else "file"
    naming = Naming([-1])
    if part == "folder":
        naming = _by_folder(inner, folders, {source: paths[source] for source in loose})
    names = sorted({naming.name(source) for source in paths})
    if len(names) < 2:
        return naming
    prefix = re.sub(r"[^-_ ]*$", "", _shared_start(names))
    ending = _shared_start([name[len(prefix) :][::-1] for name in names])[::-1]
    suffix = re.sub(r"^[^-_ ]*", "", ending)
    if all(name.removeprefix(prefix)[:1].isdigit() for name in names):
        prefix = re.sub(r"[^-_ ]*[-_ ]*$", "", prefix)  # "u_2" says more than "2".
    return replace(naming, prefix=prefix, suffix=suffix)


def loose_files(sources: Sequence[TableSource], given: object) -> set[TableSource]:
    """The files that were `given` beside a folder, or that lie beside the others' folders."""
    paths = {source: source.path for source in sources if source.path}
    top = _shared_depth([path.parts for path in paths.values()])
    items = given if isinstance(given, list | tuple) else ()
    named = {Path(item).expanduser().resolve() for item in items if isinstance(item, str | Path)}
    for loose in (
        {source for source, path in paths.items() if named and path.resolve() in named},
        {source for source, path in paths.items() if len(path.parts) == top + 1},
    ):
        if 0 < len(loose) < len(paths):
            return loose
    return set()


def _by_folder(inner: Paths, folders: list[int], loose: Paths) -> Naming:
    exceptions: dict[TableSource, list[int]] = {}
    if len(set(map(len, inner.values()))) > 1:
        # Counted from the end, one level would mean another thing in each path.
        top, folders = _shared_depth(list(inner.values())), [-2]
        exceptions = {source: [top - len(path)] for source, path in inner.items()}
    usual = {re.sub(r"\d+", "", path[-1]) for path in inner.values()}
    exceptions |= {
        source: [-2] if re.sub(r"\d+", "", path[-1]) in usual else [-1]
        for source, path in loose.items()
    }
    return Naming(folders or [-2], exceptions=exceptions)


def _shared_depth(paths: Sequence[tuple[str, ...]]) -> int:
    return len(os.path.commonprefix([path[:-1] for path in paths]))  # noqa: RUF071


def varying_folders(sources: Sequence[TableSource]) -> list[int]:
    paths = [_parts(source.path) for source in sources if source.path]
    depth = min(map(len, paths), default=0)
    return [level for level in range(-depth, -1) if len({path[level] for path in paths}) > 1]


def are_shards(sources: Sequence[TableSource]) -> bool:
    """Are these the pieces of one table: DataFrames, or files as Spark and Dask write them?"""
    names = (source.path.name for source in sources if source.path)
    return not varying_folders(sources) and all(map(_SHARD.fullmatch, names))


def _shared_start(names: list[str]) -> str:
    return os.path.commonprefix(names)  # noqa: RUF071 (names, not paths)


def _parts(path: Path) -> tuple[str, ...]:
    return (*path.parts[:-1], re.sub(r"(?i)(?<=.)(\.[^.]+?)?(\.gz)?$", "", path.name, count=1))
