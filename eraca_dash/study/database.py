"""The SQLite file that holds all that changes in a study."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from importlib.resources import files
from pathlib import Path
from stat import S_ISREG

from eraca_dash.errors import EracaError
from eraca_dash.study import migration
from eraca_dash.study.settings import IDENTITY, REVISION, Setting, T

FORMAT_VERSION = 2
FILE_NAME = "study.sqlite"
_WAIT_SECONDS = 60


def is_study(folder: Path) -> bool:
    try:
        return S_ISREG((folder / FILE_NAME).stat().st_mode)
    except PermissionError:
        return True  # probably another user's: opening it says so, and nothing skips it unseen
    except OSError:
        return False


def create(folder: Path) -> None:
    """Make an empty database of the current format."""
    with closing(sqlite3.connect(folder / FILE_NAME)) as db:
        db.executescript(f"BEGIN; {_schema()} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
        put_setting(db, IDENTITY, secrets.token_hex(16))
        db.commit()


@contextmanager
def transaction(folder: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One consistent read, or one write that is durable whole or not made at all."""
    if not is_study(folder):
        raise EracaError(
            f"There is no study in {folder}. Give its folder, or make one with `eraca import`."
        )
    try:
        connection = sqlite3.connect(folder / FILE_NAME, _WAIT_SECONDS, isolation_level=None)
        with closing(connection) as db:
            # secure_delete: a withdrawn participant must not linger in free pages.
            db.executescript(
                "PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF;"
                "PRAGMA synchronous = EXTRA; PRAGMA temp_store = MEMORY;"
                "PRAGMA fullfsync = ON;"  # without it, macOS leaves a commit in the drive's cache
            )
            if write and _is_old(db, folder):
                _migrate(db, folder)
            db.executescript(f"PRAGMA foreign_keys = ON; BEGIN {'IMMEDIATE' if write else ''}")
            if _is_old(db, folder):
                migration.read_as_current(db)
            yield db
            db.commit()
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        remedy = (
            "Nothing was changed; check the disk's free space and permissions, then try again."
            if write
            else "Check its permissions, or restore it from a backup."
        )
        verb = "save to" if write else "read"
        raise EracaError(f"Could not {verb} the study {folder.name}: {error}. {remedy}") from error


def _schema() -> str:
    scripts = sorted(files(__package__).joinpath("schema").iterdir(), key=lambda file: file.name)
    return "".join(script.read_text("utf-8") for script in scripts)


def _migrate(db: sqlite3.Connection, folder: Path) -> None:
    db.execute("BEGIN IMMEDIATE")
    if _is_old(db, folder):  # Another program may have been quicker.
        migration.migrate(db, _schema())
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.commit()


def _is_old(db: sqlite3.Connection, folder: Path) -> bool:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise EracaError(
            f"The study {folder.name} has format version {version}, and this eraca reads up to "
            f"version {FORMAT_VERSION}. Upgrade eraca_dash to open it."
        )
    return bool(version < FORMAT_VERSION)


def get_setting(db: sqlite3.Connection, setting: Setting[T]) -> T:
    row = db.execute("SELECT value FROM settings WHERE key = ?", (setting.key,)).fetchone()
    value: T | None = json.loads(row[0]) if row else None
    return deepcopy(setting.default) if value is None else value


def put_setting(db: sqlite3.Connection, setting: Setting[T], value: T) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (setting.key, json.dumps(value)))


def new_revision(db: sqlite3.Connection) -> None:
    """Mark the study as changed. A random mark cannot repeat after a restore, as a count could."""
    put_setting(db, REVISION, secrets.token_hex(8))
