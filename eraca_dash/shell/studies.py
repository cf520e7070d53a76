"""The studies that a server has, by folder name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.shell.settings import Settings
from eraca_dash.study.database import is_study
from eraca_dash.study.roles import natural_key
from eraca_dash.study.settings import FORMER_NAMES
from eraca_dash.study.study import Study


class Studies:
    """Looks at the disk each time, so a new or changed study shows without a restart."""

    def __init__(self, settings: Settings) -> None:
        self.given = list(settings.studies)
        self._named = [path for path in self.given if is_study(path)]
        shelves = [path for path in self.given if path not in self._named]
        self._shelves = shelves or [settings.home / "studies"]
        # One that is built on first use is listed from then on.
        self._demos = [path for path in settings.demos if path not in self._named]
        self._open: dict[str, Study] = {}
        self._listed = by_name(self._folders())

    @property
    def folder_for_new(self) -> Path:
        """Where a study that is made in the browser goes."""
        return self._shelves[0]

    @property
    def named(self) -> list[str]:
        """The studies that the server was given one by one."""
        return [folder.name for folder in self._named]

    def names(self) -> list[str]:
        return sorted(self.folders(), key=natural_key)

    def folders(self) -> dict[str, Path]:
        """By name. Of two with one name, the first keeps it."""
        self._listed = {folder.name: folder for folder in reversed(self._folders())}
        return self._listed

    def get(self, name: str) -> Study | None:
        """The study as it is now. This asks nobody's rights: pages call `Site.study`."""
        known = self._open.get(name)
        if known and is_study(known.folder) and known.is_current():
            return known
        self._open.pop(name, None)
        # Listing afresh for each study would make opening all of them quadratic.
        folder = self._listed.get(name)
        if folder is None or not is_study(folder):
            folder = self.folders().get(name)
        if folder is None:
            return None
        study = self._open[name] = Study(folder)
        return study

    def ever_named(self, name: str) -> Iterator[Study]:
        """The study that has this name, then those that had it before they were renamed."""
        if study := self.get(name):
            yield study
        for other in self.folders() if name else ():
            with suppress(EracaError):
                if (study := self.get(other)) and name in study.setting(FORMER_NAMES):
                    yield study

    def moved(self, old: Path, new: Path | None) -> None:
        """Follow a study that was renamed, or with None forget one that was deleted."""
        self._open.pop(old.name, None)
        for paths in (self.given, self._named):
            paths[:] = filter(None, [new if path == old else path for path in paths])

    def _folders(self) -> list[Path]:
        return [*filter(is_study, self._named + self._demos), *studies_in(self._shelves)]


def studies_in(shelves: Iterable[Path]) -> list[Path]:
    found = (folder for shelf in shelves for folder in shelf.glob("[!.]*"))
    return [folder for folder in found if folder.name != "lost+found" and is_study(folder)]


def by_name(folders: Iterable[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for folder in folders:
        if named.setdefault(folder.name, folder) != folder:
            raise EracaError(f"{named[folder.name]} and {folder} have the same name. Rename one.")
    return named
