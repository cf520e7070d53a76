"""The server's accounts, what is shared with each, and who is signed in."""

import hashlib
import os
import re
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import argon2

from eraca_dash.errors import EracaError
from eraca_dash.shell.access import Role
from eraca_dash.shell.settings import ACCOUNTS_FILE, private_folder

if TYPE_CHECKING:
    from eraca_dash.study.study import Study


FORMAT_VERSION = 1
SHORTEST_PASSWORD = 10
SESSION_SECONDS = 7 * 24 * 3600
_WAIT_SECONDS = 10
NAME = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,63}")
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS users (
    name TEXT PRIMARY KEY, role TEXT NOT NULL, password_hash TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS shares (
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE, study TEXT NOT NULL,
    identity TEXT NOT NULL, role TEXT NOT NULL, PRIMARY KEY (user, study));
CREATE TABLE IF NOT EXISTS sessions (
    token_hash TEXT PRIMARY KEY, user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS attempts (
    key TEXT PRIMARY KEY, count INTEGER NOT NULL, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS secret (id INTEGER PRIMARY KEY CHECK (id = 1), key TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Share(NamedTuple):
    identity: str
    """Of the study that was shared, so that another which takes its name is not."""
    role: Role


@dataclass(frozen=True)
class User:
    name: str
    role: Role
    """An editor may also make studies."""
    studies: dict[str, Share]


class Accounts:
    """One SQLite file, read afresh on each request, so that a change holds at once."""

    def __init__(self, home: Path) -> None:
        self.path = private_folder(home) / ACCOUNTS_FILE
        self._hasher = argon2.PasswordHasher()
        self._thread = threading.local()
        self.path.touch(mode=0o600)  # SQLite would make it readable by all
        with self.connect() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise EracaError(f"{self.path} was written by a newer eraca. Upgrade to open it.")
            if version == 0:
                db.executescript(SCHEMA)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        with _explained(), closing(sqlite3.connect(self.path, _WAIT_SECONDS)) as db, db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA fullfsync = ON")
            yield db

    def _reader(self) -> sqlite3.Connection:
        """This thread's connection, since opening one for each request would cost a tenth of it."""
        identity = os.getpid(), self.path.stat().st_ino  # a restore puts another file in its place
        if getattr(self._thread, "identity", None) != identity:
            self._thread.db = sqlite3.connect(self.path, _WAIT_SECONDS)
            self._thread.identity = identity
        db: sqlite3.Connection = self._thread.db
        return db

    def secret_key(self) -> str:
        """The key that signs cookies: made on first use, then kept."""
        with self.connect() as db:
            db.execute("INSERT OR IGNORE INTO secret VALUES (1, ?)", [secrets.token_hex(32)])
            return str(db.execute("SELECT key FROM secret").fetchone()[0])

    def is_empty(self) -> bool:
        with self.connect() as db:
            return db.execute("SELECT 1 FROM users").fetchone() is None

    def users(self) -> list[User]:
        with self.connect() as db:
            rows = db.execute("SELECT name, role FROM users ORDER BY name").fetchall()
            return [_user(db, name, role) for name, role in rows]

    def find(self, name: str) -> User:
        with self.connect() as db:
            row = db.execute("SELECT name, role FROM users WHERE name = ?", [fold(name)]).fetchone()
            if row is None:
                raise EracaError(f"There is no account named {name}. See: eraca user list")
            return _user(db, *row)

    def add(self, name: str, password: str, role: Role = "viewer") -> None:
        if not NAME.fullmatch(fold(name)):
            raise EracaError(
                f"{name!r} cannot name an account. Use up to 64 of a-z, 0-9 and . _ @ + -"
            )
        try:
            with self.connect() as db:
                db.execute(
                    "INSERT INTO users VALUES (?, ?, ?)", [fold(name), role, self._hash(password)]
                )
        except sqlite3.IntegrityError:
            raise EracaError(
                f"{name} already has an account. For a new password: eraca user password {name}"
            ) from None

    def remove(self, name: str) -> None:
        user = self.find(name)
        with self.connect() as db:
            db.execute("DELETE FROM users WHERE name = ?", [user.name])

    def set_password(self, name: str, password: str) -> None:
        """Also signs the person out everywhere."""
        user, password_hash = self.find(name), self._hash(password)
        with self.connect() as db:
            db.execute(
                "UPDATE users SET password_hash = ? WHERE name = ?", [password_hash, user.name]
            )
            db.execute("DELETE FROM sessions WHERE user = ?", [user.name])

    def share(self, name: str, study: "Study", role: Role | None = None) -> Role:
        """Share a study, by default in the role of the account."""
        user = self.find(name)
        role = role or user.role
        with self.connect() as db:
            db.execute(
                "REPLACE INTO shares VALUES (?, ?, ?, ?)",
                [user.name, study.name, study.identity, role],
            )
        return role

    def unshare(self, name: str, study: str) -> None:
        user = self.find(name)
        if study not in user.studies:
            raise EracaError(f"{study} is not shared with {name}. See: eraca user list")
        with self.connect() as db:
            db.execute("DELETE FROM shares WHERE user = ? AND study = ?", [user.name, study])

    def claim(self, name: str, study: "Study") -> None:
        """Make one person the only member of a study."""
        with self.connect() as db:
            db.execute("DELETE FROM shares WHERE study = ?", [study.name])
            db.execute(
                "INSERT INTO shares VALUES (?, ?, ?, 'editor')",
                [fold(name), study.name, study.identity],
            )

    def copy_shares(self, study: "Study", name: str) -> None:
        """Share a study under the name that it is about to take."""
        with self.connect() as db:
            db.execute(
                "REPLACE INTO shares SELECT user, ?, identity, role FROM shares"
                " WHERE study = ? AND identity = ?",
                [name, study.name, study.identity],
            )

    def end_shares(self, study: str, identity: str) -> None:
        with self.connect() as db:
            db.execute("DELETE FROM shares WHERE study = ? AND identity = ?", [study, identity])

    def sign_in(self, name: str, password: str) -> str | None:
        """A new session's token, if the password is right."""
        with self.connect() as db:
            query = "SELECT password_hash FROM users WHERE name = ?"
            row = db.execute(query, [fold(name)]).fetchone()
        if row is None:
            self._hasher.hash(password)  # As slow as a real check, to hide which names exist.
            return None
        try:
            self._hasher.verify(row[0], password)
        except argon2.exceptions.VerificationError:
            return None
        token, now = secrets.token_urlsafe(32), time.time()
        with self.connect() as db:
            db.execute("DELETE FROM sessions WHERE expires < ?", [now])
            # Matching the hash again loses to a password change made during the check.
            opened = db.execute(
                "INSERT INTO sessions SELECT ?, name, ? FROM users WHERE password_hash = ?",
                [digest(token), now + SESSION_SECONDS, row[0]],
            )
        return token if opened.rowcount else None

    def signed_in(self, token: str) -> User | None:
        query = (
            "SELECT name, users.role, study, identity, shares.role FROM sessions"
            " JOIN users ON name = sessions.user LEFT JOIN shares ON shares.user = name"
            " WHERE token_hash = ? AND expires > ?"
        )
        with _explained():
            rows = self._reader().execute(query, [digest(token), time.time()]).fetchall()
        studies = {study: Share(*share) for _, _, study, *share in rows if study is not None}
        return User(rows[0][0], rows[0][1], studies) if rows else None

    def sign_out(self, token: str) -> None:
        with self.connect() as db:
            db.execute("DELETE FROM sessions WHERE token_hash = ?", [digest(token)])

    def _hash(self, password: str) -> str:
        if len(password) < SHORTEST_PASSWORD:
            raise EracaError(
                f"That password is too short. Use at least {SHORTEST_PASSWORD} characters."
            )
        return self._hasher.hash(password)


def fold(name: str) -> str:
    """Account names ignore case and padding, which tablets add unasked."""
    return name.strip().lower()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.IntegrityError:
        raise
    except sqlite3.DatabaseError as error:
        raise EracaError(
            f"Could not use {ACCOUNTS_FILE} in ERACA_HOME: {error}. Check the disk's free space "
            "and the file's permissions, or restore it from a backup."
        ) from error


def _user(db: sqlite3.Connection, name: str, role: Role) -> User:
    query = "SELECT study, identity, role FROM shares WHERE user = ? ORDER BY study"
    return User(name, role, {study: Share(*share) for study, *share in db.execute(query, [name])})
