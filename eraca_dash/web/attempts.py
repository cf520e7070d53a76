"""Limits on guessing passwords, counted in the accounts file so that all workers agree."""

import sqlite3
import time

import limits
from limits.storage import Storage
from limits.strategies import FixedWindowRateLimiter

from eraca_dash.web.accounts import Accounts, digest, fold

FOR_A_NAME_AT_AN_ADDRESS = limits.parse("10 per 15 minutes")
FOR_AN_ADDRESS = limits.parse("200 per 15 minutes")
FOR_A_NAME = limits.parse("100 per 15 minutes")


class Attempts:
    def __init__(self, accounts: Accounts) -> None:
        self._limiter = FixedWindowRateLimiter(_AccountsStorage(accounts))

    def allow(self, name: str, address: str) -> bool:
        """Count an attempt. One address alone cannot use up a name's allowance."""
        name = _disguised(name)
        return (
            self._limiter.test(FOR_AN_ADDRESS, "address", address)
            and self._limiter.hit(FOR_A_NAME_AT_AN_ADDRESS, name, address)
            and self._limiter.hit(FOR_AN_ADDRESS, "address", address)
            and self._limiter.hit(FOR_A_NAME, "name", name)
        )

    def succeeded(self, name: str, address: str) -> None:
        self._limiter.clear(FOR_A_NAME_AT_AN_ADDRESS, _disguised(name), address)


def _disguised(name: str) -> str:
    # People type passwords into the name field.
    return digest(fold(name))


class _AccountsStorage(Storage):
    """The library's own stores are per process, or need a second server."""

    STORAGE_SCHEME = None

    def __init__(self, accounts: Accounts) -> None:
        super().__init__()
        self._accounts = accounts

    @property
    def base_exceptions(self) -> type[Exception]:
        return sqlite3.Error

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        now = time.time()
        with self._accounts.connect() as db:
            db.execute("DELETE FROM attempts WHERE expires <= ?", [now])
            db.execute("INSERT OR IGNORE INTO attempts VALUES (?, 0, ?)", [key, now + expiry])
            db.execute("UPDATE attempts SET count = count + ? WHERE key = ?", [amount, key])
            return int(db.execute("SELECT count FROM attempts WHERE key = ?", [key]).fetchone()[0])

    def get(self, key: str) -> int:
        return self._window(key)[0]

    def get_expiry(self, key: str) -> float:
        return self._window(key)[1]

    def check(self) -> bool:
        return self._accounts.path.exists()

    def reset(self) -> int:
        with self._accounts.connect() as db:
            return db.execute("DELETE FROM attempts").rowcount

    def clear(self, key: str) -> None:
        with self._accounts.connect() as db:
            db.execute("DELETE FROM attempts WHERE key = ?", [key])

    def _window(self, key: str) -> tuple[int, float]:
        now = time.time()
        with self._accounts.connect() as db:
            query = "SELECT count, expires FROM attempts WHERE key = ? AND expires > ?"
            return db.execute(query, [key, now]).fetchone() or (0, now)
