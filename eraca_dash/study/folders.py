"""Rename or delete a study's folder."""

import shutil
from pathlib import Path

from eraca_dash.errors import EracaError
from eraca_dash.study import database
from eraca_dash.study.settings import FORMER_NAMES
from eraca_dash.study.staging import flush, staging
from eraca_dash.study.study import Study
from eraca_dash.study.vectors import checkpoint_folder

# In this order, a kill leaves either a study that can be deleted again or nothing of anyone's.
_PARTS = ("files", f"{database.FILE_NAME}*", "backdrop-" + "[0-9a-f]" * 8)


def rename_folder(study: Study, name: str) -> Path:
    folder = study.folder.with_name(name)
    try:
        # Where case is ignored, a change of case alone names the same folder.
        if folder.exists() and not folder.samefile(study.folder):
            raise EracaError(f"A file or folder beside the study is called “{name}” already.")
        _refuse_during_import(study.folder)
        study.save_setting(FORMER_NAMES, sorted({*study.setting(FORMER_NAMES), study.name}))
        # Under the old name, no later withdrawal would find these vectors.
        shutil.rmtree(checkpoint_folder(study.folder), ignore_errors=True)
        study.folder.rename(folder)
    except OSError as error:
        raise EracaError(f"Could not rename {study.name}: {error.strerror}.") from error
    flush(folder.parent)
    return folder


def delete_folder(folder: Path) -> list[str]:
    """Delete a study, readable or not. Files that others put in its folder stay, and are listed."""
    try:
        _refuse_during_import(folder)
        shutil.rmtree(checkpoint_folder(folder), ignore_errors=True)
        for part in (path for pattern in _PARTS for path in sorted(folder.glob(pattern))):
            if part.is_dir():
                shutil.rmtree(part)
            elif part.name in (database.FILE_NAME, f"{database.FILE_NAME}-journal"):
                part.unlink()
        kept = sorted(path.name for path in folder.iterdir())
        if folder.is_symlink():
            folder.unlink()
        elif not kept:
            folder.rmdir()
    except OSError as error:
        raise EracaError(
            f"Could not delete all of {folder.name}: {error.strerror}. Delete its folder yourself."
        ) from error
    return kept


def _refuse_during_import(folder: Path) -> None:
    with staging(folder / ".importing", folder.name):
        pass
