"""The studies that a server has, by folder name."""

from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.study.database import is_study
from eraca_dash.study.roles import natural_key
from eraca_dash.study.study import Study
from eraca_dash.web.settings import Settings


class Studies:
    """Looks at the disk each time, so a new or changed study shows without a restart."""

    def __init__(self, settings: Settings) -> None:
        self._named = [path for path in settings.studies if is_study(path)]
        shelves = [path for path in settings.studies if path not in self._named]
        self._shelves = shelves or [settings.home / "studies"]
        self._open: dict[str, Study] = {}
        seen: dict[str, Path] = {}
        for folder in self._folders():
            if seen.setdefault(folder.name, folder) != folder:
                raise EracaError(
                    f"{seen[folder.name]} and {folder} have the same name. Rename one."
                )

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
        return {folder.name: folder for folder in reversed(self._folders())}

    def get(self, name: str) -> Study | None:
        """The study as it is now. This asks nobody's rights: pages call `Site.study`."""
        known = self._open.get(name)
        if known and is_study(known.folder) and known.is_current():
            return known
        self._open.pop(name, None)
        folder = self.folders().get(name)
        if folder is None:
            return None
        study = self._open[name] = Study(folder)
        return study

    def _folders(self) -> list[Path]:
        found = (folder for shelf in self._shelves for folder in shelf.glob("[!.]*"))
        found = (folder for folder in found if folder.name != "lost+found")
        return [folder for folder in (*self._named, *found) if is_study(folder)]
