"""Read a .zip as if it were a folder. Nothing is unpacked to the disk."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from eraca_dash import limits
from eraca_dash.errors import EracaError, Option

DEPOSIT_MANIFEST = "eraca-deposit.json"
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Archive:
    """`entries` has each file under the path that it would have if unpacked into `root`."""

    file: zipfile.ZipFile
    root: Path
    entries: dict[Path, zipfile.ZipInfo]


def open_archive(path: Path) -> Archive:
    try:
        try:
            file = zipfile.ZipFile(path, metadata_encoding="utf-8")  # macOS does not mark it.
        except UnicodeDecodeError:
            file = zipfile.ZipFile(path)
    except (*ZIP_DAMAGE, UnicodeDecodeError):
        with path.open("rb") as start:
            what = "a deposit" if DEPOSIT_MANIFEST.encode() in start.read(200) else "a zip archive"
        raise EracaError(
            f"{path.name} is {what} that is damaged or cut short. Download or copy it again.",
            file=path.name,
        ) from None
    root = path.with_suffix("")
    entries: dict[Path, zipfile.ZipInfo] = {}
    members = [member for member in file.infolist() if not member.is_dir()]
    if len(members) > limits.MAX_UPLOAD_FILES:
        raise EracaError(
            f"{path.name} holds more than {limits.MAX_UPLOAD_FILES:,} files, which is the limit.",
            file=path.name,
        )
    check_unpacked_size(path.name, sum(each.file_size for each in members), path.stat().st_size)
    for member in members:
        parts = member.filename.replace("\\", "/").split("/")
        place = root.joinpath(*(part for part in parts if part != ".." and part[-1:] != ":"))
        if place.name == DEPOSIT_MANIFEST:
            raise EracaError(
                f"{path.name} is a deposit, which holds a whole study. Import it alone, or with ",
                Option("deposit"),
                ".",
                file=path.name,
            )
        if member.flag_bits & 1:
            raise EracaError(f"{path.name} has a password. Unpack it first.", file=path.name)
        if entries.setdefault(place, member) is not member:
            raise EracaError(
                f"{path.name} holds two files called {member.filename}. Unpack it first.",
                file=path.name,
            )
    return Archive(file, root, entries)


def check_unpacked_size(file: str, unpacked: int, packed: int) -> None:
    if unpacked > max(limits.UNCHECKED_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * packed):
        raise EracaError(
            f"{file} unpacks to more than {limits.MAX_PACKING_RATIO} times its size, which is the "
            "limit. If it really is a table, unpack it first.",
            file=file,
        )
