"""What a file's name asks for, and the names of several views' files."""

import glob
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from eraca_dash.study.file_names import DEVICE

FIGURES = (".svg", ".pdf", ".png")
EACH_VIEW = "{view}"

# Letters may take four bytes each, and a file's name 255 in all.
_LONGEST_BYTES = 120


def view_files(pattern: Path, titles: Iterable[str]) -> list[Path]:
    """A path for each title. They differ even on a disk that ignores case and accents' forms."""
    taken, paths = set(), []
    for title in titles:
        stem = words = _hyphenated(title)
        copies = 1
        while _folded(stem) in taken or DEVICE.fullmatch(stem):
            copies += 1
            stem = f"{words}-{copies}"
        taken.add(_folded(stem))
        paths.append(pattern.with_name(pattern.name.replace(EACH_VIEW, stem)))
    return paths


def files_beside(pattern: Path, written: Iterable[Path]) -> list[str]:
    """The other files that the pattern fits, such as those of views that were since deleted."""
    fitting = glob.escape(pattern.name).replace(EACH_VIEW, "*")
    own = {_folded(path.name) for path in written}
    return sorted(p.name for p in pattern.parent.glob(fitting) if _folded(p.name) not in own)


def _hyphenated(title: str) -> str:
    """Only letters, digits and hyphens, which need no quoting in a shell or in LaTeX."""
    letters = unicodedata.normalize("NFC", title)
    kept = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in letters)
    cut = "-".join(kept.split()).encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return cut.rstrip("-") or "view"


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFD", stem.upper().casefold())
