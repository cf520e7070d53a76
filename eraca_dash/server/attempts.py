"""Limits on guessing passwords, counted in the accounts file so that all workers agree."""

import sqlite3
import time

from eraca_dash.server.accounts import Accounts, digest, fold

WINDOW_SECONDS = 15 * 60
FOR_A_NAME_AT_AN_ADDRESS = 10
FOR_AN_ADDRESS = 200
FOR_A_NAME = 100


class Attempts:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts

    def allow(self, name: str, address: str) -> bool:
        """Count an attempt. One address alone cannot use up a name's allowance."""
        with self._accounts.connect() as db:
            db.execute("DELETE FROM attempts WHERE expires <= ?", [time.time()])
            spent = "SELECT 1 FROM attempts WHERE key = ? AND count >= ?"
            return (
                not db.execute(spent, [f"address {address}", FOR_AN_ADDRESS]).fetchone()
                and _count(db, f"{_name_key(name)} {address}") <= FOR_A_NAME_AT_AN_ADDRESS
                and _count(db, f"address {address}") <= FOR_AN_ADDRESS
                and _count(db, _name_key(name)) <= FOR_A_NAME
            )

    def succeeded(self, name: str, address: str) -> None:
        with self._accounts.connect() as db:
            db.execute("DELETE FROM attempts WHERE key = ?", [f"{_name_key(name)} {address}"])

    def lift(self, name: str) -> None:
        """End a lockout. Every address starts again too, since the person may be at any."""
        with self._accounts.connect() as db:
            query = "DELETE FROM attempts WHERE key LIKE ? OR key LIKE 'address %'"
            db.execute(query, [f"{_name_key(name)}%"])


def _count(db: sqlite3.Connection, key: str) -> int:
    """Add one to a counter, whose window starts at its first attempt."""
    add = "INSERT INTO attempts VALUES (?, 1, ?) ON CONFLICT (key) DO UPDATE SET count = count + 1"
    db.execute(add, [key, time.time() + WINDOW_SECONDS])
    return int(db.execute("SELECT count FROM attempts WHERE key = ?", [key]).fetchone()[0])


def _name_key(name: str) -> str:
    # People type passwords into the name field, so it is not stored as typed.
    return f"name {digest(fold(name))}"
