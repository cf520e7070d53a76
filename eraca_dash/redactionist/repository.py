"""Read the data of github.com/mkremins/redactionist-eraca, without running its JavaScript."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eraca_dash.errors import EracaError
from eraca_dash.redactionist import grammar
from eraca_dash.redactionist.poemspace import as_poems
from eraca_dash.redactionist.sentences import Poems
from eraca_dash.redactionist.words import MOST_WORDS, Word

SUBTLEX_FILE = "SUBTLEXus74286words.txt"

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*")|,(?=\s*[\]}])')
_DECLARATION = re.compile(r"\s*(?:const|let|var)\s+(\w+)\s*=\s*")
_NUMBERS = {1: grammar.SINGULAR, 2: grammar.PLURAL, 3: grammar.FIRST_PERSON}


@dataclass(frozen=True)
class Repository:
    words: list[Word]
    poemspace: Poems
    participants: dict[str, list[list[int]]]
    subtlex: Path | None


def read_repository(folder: Path) -> Repository:
    files = [folder / name for name in ("fullWords.js", "fullPoemspace.js", "userPoems.js")]
    if missing := [file.name for file in files if not file.is_file()]:
        raise EracaError(
            f"{folder} has no {missing[0]}. "
            "Give the folder of a clone of github.com/mkremins/redactionist-eraca."
        )
    tagged, generated, made = map(_literals, files)
    try:
        words = [_word(entry) for entry in tagged["fullWords"]]
    except (KeyError, TypeError) as error:
        raise _unlike_theirs(files[0], "fullWords is not a list of tagged words") from error
    if len(words) > MOST_WORDS:
        raise _unlike_theirs(files[0], f"it has over {MOST_WORDS:,} words")
    poemspace = _checked(generated.get("fullPoemspace"), "fullPoemspace", files[1], len(words))
    participants = {
        f"P{match[1]}": _checked(poems, name, files[2], len(words))
        for name, poems in made.items()
        if (match := re.fullmatch(r"user(\d+)Poems", name))
    }
    if not participants:
        raise _unlike_theirs(files[2], "it has no user1Poems")
    subtlex = folder / SUBTLEX_FILE
    return Repository(
        words, as_poems(poemspace), participants, subtlex if subtlex.is_file() else None
    )


def _literals(file: Path) -> dict[str, Any]:
    """The value of each `const name = [...];`, which is JSON but for comments and last commas."""
    source = file.read_text("utf-8-sig", errors="replace")
    try:
        return _declarations(source)  # the large files need no cleaning
    except ValueError:
        source = _STRING_OR_LAST_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", source))
    try:
        return _declarations(source)
    except ValueError as error:
        raise _unlike_theirs(file, "it holds more than plain lists of data") from error


def _declarations(source: str) -> dict[str, Any]:
    values = {}
    while match := _DECLARATION.match(source):
        values[match[1]], end = json.JSONDecoder().raw_decode(source, match.end())
        source = source[end:].lstrip().removeprefix(";")
    if source.strip():
        raise ValueError("not a declaration")
    return values


def _word(entry: dict[str, Any]) -> Word:
    tags = set(entry["tag"])
    number = _NUMBERS[entry["count"]] if "count" in entry else grammar.ANY_NUMBER
    if entry.get("compatibleWithI") or ("Verb" in tags and number == grammar.PLURAL):
        number |= grammar.FIRST_PERSON
    readings = [
        key
        for key, reading in grammar.READINGS.items()
        if tags.issuperset(reading.tags) and (reading.number == number or key == "them")
    ]
    return Word(str(entry["text"]), 0, tuple(readings))


def _checked(poems: object, name: str, file: Path, word_count: int) -> list[list[int]]:
    if not isinstance(poems, list) or not poems:
        raise _unlike_theirs(file, f"it has no list {name}")
    positions = frozenset(range(word_count))
    for number, poem in enumerate(poems, 1):
        try:
            is_sound = 0 < len(positions.intersection(poem)) == len(poem)
        except TypeError:
            is_sound = False
        if not is_sound:
            fault = f"poem {number} of {name} is not a list of positions from 0 to {word_count - 1}"
            raise _unlike_theirs(file, fault)
    return poems


def _unlike_theirs(file: Path, fault: str) -> EracaError:
    return EracaError(f"Cannot read {file}: {fault}. Use the file as its authors published it.")
