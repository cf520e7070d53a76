"""A metric's name in words and its definition."""

import re
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

_ABBREVIATIONS = {
    "avg": "average",
    "min": "minimum",
    "max": "maximum",
    "freq": "frequency",
    "dist": "distance",
    "prob": "probability",
    "chars": "characters",
    "num": "number of",
    "english": "English",
}


@dataclass(frozen=True)
class Metric:
    """A numeric column. `name` is its header and never changes; `title` is what people read."""

    name: str
    title: str
    definition: str = ""
    hidden: bool = False
    computed: bool = False  # Measured by eraca or by the user's functions, not read from a file.


def describe_new_metrics(db: sqlite3.Connection, metrics: Iterable[Metric]) -> None:
    """A title or definition that the study has stays, since a researcher may have written it."""
    db.executemany(
        "INSERT INTO metrics VALUES (:name, :title, :definition, :hidden, :computed) "
        "ON CONFLICT DO UPDATE SET computed = :computed",
        map(vars, metrics),
    )


def title_from(name: str) -> str:
    """Spell out a programmer's name, such as `avgWordPosition`. Other names stay as typed."""
    if not re.fullmatch(r"[A-Z]?[a-z][a-z_][A-Za-z0-9_]*", name):
        return name
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name)
    words = [word if word.isupper() else word.lower() for word in words]
    if len(words) > 1:
        words = [_ABBREVIATIONS.get(word, word) for word in words]
    title = " ".join(words)
    return title[0].upper() + title[1:]
