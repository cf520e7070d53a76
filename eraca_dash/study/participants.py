"""Who is in a study, and who has left it for good."""

import hmac
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from eraca_dash.errors import EracaError
from eraca_dash.study.artifact_rows import Row
from eraca_dash.study.names import mentions, replacing
from eraca_dash.study.roles import natural_key
from eraca_dash.study.row_matching import by_origin
from eraca_dash.study.sources import Origin

_MOST_WORDS_IN_A_NAME = 5


def enrol(db: sqlite3.Connection, names: Iterable[str]) -> dict[str, int]:
    """Give each new participant an id, and return everyone's."""
    known = dict(db.execute("SELECT name, id FROM participants"))
    new = sorted(set(names) - set(known), key=lambda name: (natural_key(name), name))
    if withdrawn := withdrawn_among(db, new):
        raise EracaError(f"{min(withdrawn)} has withdrawn from this study. Use another name.")
    for name in new:
        known[name] = db.execute("INSERT INTO participants (name) VALUES (?)", (name,)).lastrowid
    return known


def anyone_withdrew(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM withdrawn").fetchone())


def withdrawn_among(
    db: sqlite3.Connection, names: Iterable[str], but: Iterable[str] = ()
) -> set[str]:
    """Whatever its case, unless the study has someone else of just that spelling."""
    if not (hashes := _withdrawn_hashes(db)):
        return set()
    present, hashed = {name for (name,) in db.execute("SELECT name FROM participants")}, _hasher(db)
    hashes -= set(map(hashed, but))
    return {name for name in names if name not in present and hashed(name) in hashes}


def hiding_withdrawn(db: sqlite3.Connection) -> Callable[[str], str]:
    """A function that takes their names out of free text. They have no code to stand for them."""
    hashes, hashed = _withdrawn_hashes(db), _hasher(db)

    def hide(text: str) -> str:
        words = list(re.finditer(r"[^\W_]+", text))
        runs = {
            text[first.start() : last.end()]
            for at, first in enumerate(words)
            for last in words[at : at + _MOST_WORDS_IN_A_NAME]
        }
        # Each has a tag of its own, so that two people's conditions stay two.
        tags = {run: f"(withdrawn {hashed(run)[:4]})" for run in runs if hashed(run) in hashes}
        return replacing(tags)(text)

    return hide if hashes else str


def keep_out(db: sqlite3.Connection, name: str) -> None:
    db.execute("INSERT OR IGNORE INTO withdrawn VALUES (?)", (_hasher(db)(name),))


def readmit(db: sqlite3.Connection, names: Iterable[str]) -> None:
    hashed = _hasher(db)
    db.executemany("DELETE FROM withdrawn WHERE name_hash = ?", [(hashed(n),) for n in names])


def file_marks(rows: Sequence[Row]) -> dict[str, Sequence[Row]]:
    """What stands for a name when one person's files are renamed, and the rows that each covers.

    There is a mark for each file, and one for all of them together.
    """
    digests = [(file.digest, its) for file, its in by_origin(rows).items() if file.digest]
    together = " ".join(sorted(digest for digest, _ in digests))
    return {**dict(digests), together: [row for _, its in digests for row in its]}


def without_trace_of(people: Collection[str], origin: Origin) -> Origin:
    """What may stay of a file that others share with people who have withdrawn."""
    texts = [origin.name, *(name for _, name in origin.path_names.values())]
    if any(mentions(person, text) for person in people for text in texts):
        return Origin("", "")
    return replace(origin, digest="")


def _withdrawn_hashes(db: sqlite3.Connection) -> set[str]:
    return {each for (each,) in db.execute("SELECT name_hash FROM withdrawn")}


def _hasher(db: sqlite3.Connection) -> Callable[[str], str]:
    (secret,) = db.execute("SELECT secret FROM code_secret").fetchone()

    def hashed(name: str) -> str:
        folded = unicodedata.normalize("NFKC", name).casefold()
        return hmac.digest(secret, f"withdrawn {folded}".encode(), "sha256").hex()

    return hashed
