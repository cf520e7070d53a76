"""Name participants, conditions and groups after the files or folders that hold them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eraca_dash.study.reading.sources import Source

PATH_PARTS = ("file", "folder")

_SHARD = re.compile(r"(?i)(part|shard|chunk|batch)[-_. ]?\d.*")
_PERSON = re.compile(r"(?i)(.*[-_ ])?(p|pp|u|user|participant|player|subj|subject)[-_ ]?\d+\b.*")


@dataclass(frozen=True)
class Naming:
    """Which parts of a path make the name (-1 is the file), less what all names share."""

    levels: Sequence[int] = (-1,)
    prefix: str = ""
    suffix: str = ""

    def name(self, source: Source) -> str:
        if source.path is None:
            return source.label
        parts = _parts(source.path)
        whole = "/".join(parts[level] for level in self.levels if -level <= len(parts))
        return whole.removeprefix(self.prefix).removesuffix(self.suffix) or whole


def find_naming(sources: Sequence[Source], part: str | None = None) -> Naming:
    """`data - ga.csv` and `data - mc.csv` are ga and mc; `u_2/log.csv` is u_2."""
    paths = [_parts(source.path) for source in sources if source.path]
    folders = varying_folders(sources)
    if part is None:
        # Where folders differ they are the name, and the files in them are sessions or runs.
        stems = {path[-1] for path in paths}
        are_people = len(stems) > 1 and all(map(_PERSON.fullmatch, stems))
        are_named = [[bool(_PERSON.fullmatch(name)) for name in path[-2:]] for path in paths]
        in_a_person = bool(paths) and all(named == [True, False] for named in are_named)
        part = "folder" if (folders and not are_people) or in_a_person else "file"
    levels = (folders or [-2]) if part == "folder" else [-1]
    names = sorted({Naming(levels).name(source) for source in sources if source.path})
    if len(names) < 2:
        return Naming(levels)
    prefix = re.sub(r"[^-_ ]*$", "", _shared_start(names))
    ending = _shared_start([name[len(prefix) :][::-1] for name in names])[::-1]
    suffix = re.sub(r"^[^-_ ]*", "", ending)
    if all(name.removeprefix(prefix)[:1].isdigit() for name in names):
        prefix = re.sub(r"[^-_ ]*[-_ ]*$", "", prefix)  # "u_2" says more than "2".
    return Naming(levels, prefix, suffix)


def varying_folders(sources: Sequence[Source]) -> list[int]:
    paths = [_parts(source.path) for source in sources if source.path]
    depth = min(map(len, paths), default=0)
    return [level for level in range(-depth, -1) if len({path[level] for path in paths}) > 1]


def are_shards(sources: Sequence[Source]) -> bool:
    """Are these the pieces of one table: DataFrames, or files as Spark and Dask write them?"""
    names = (source.path.name for source in sources if source.path)
    return not varying_folders(sources) and all(map(_SHARD.fullmatch, names))


def _shared_start(names: list[str]) -> str:
    return os.path.commonprefix(names)  # noqa: RUF071 (names, not paths)


def _parts(path: Path) -> tuple[str, ...]:
    return (*path.parent.parts, Path(re.sub(r"(?i)\.gz$", "", path.name)).stem)
