"""Participants' names in free text, and the codes that stand for them outside the lab."""

import hmac
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from itertools import count

from eraca_dash.study.roles import UNNAMED_PARTICIPANT
from eraca_dash.study.study import Study

# No P, S or U, with which researchers start their own ids, and no I or O, which look like digits.
_LETTERS = "ABCDEFGHJKLMNQRTVWXYZ"

# Scripts in which a name runs on into the next word or a particle: Thai, Lao, Tibetan, Myanmar,
# Khmer, Korean, Japanese and Chinese.
_UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u31ff\u3400-\u9fff\uac00-\ud7ff"
    "\uf900-\ufaff\uff66-\uffdc\U00020000-\U0003ffff"
)
_SPACED = rf"[^\W_{_UNSPACED}]"
_WORD_EDGE = rf"(?:(?<!{_SPACED})|(?!{_SPACED}))"
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def participant_codes(study: Study) -> dict[str, str]:
    """Each name's code, such as K47. It stays the same whoever joins or leaves."""
    with study.read() as db:
        (secret,) = db.execute("SELECT secret FROM code_secret").fetchone()
    taken: dict[str, int] = {}
    # Withdrawn ids draw too, so that no code passes to another person.
    for number in range(1, max(study.participants.values(), default=0) + 1):
        digits = max(2, len(str(number)) - 1)
        for attempt in count():
            luck = int.from_bytes(hmac.digest(secret, b"%d %d" % (number, attempt), "sha256"))
            rest, letter = divmod(luck, len(_LETTERS))
            if (code := f"{_LETTERS[letter]}{rest % 10**digits:0{digits}}") not in taken:
                taken[code] = number
                break
    codes = {number: code for code, number in taken.items()}
    return {
        name: name if name == UNNAMED_PARTICIPANT else codes[number]
        for name, number in study.participants.items()
    }


def replacing(others: Mapping[str, str]) -> Callable[[str], str]:
    """A function that swaps whole names in free text, whatever their case.

    A name that is a number or one letter is left, since "1" or "a" in a sentence is no one.
    """
    names = [name for name, other in others.items() if name != other and _is_telling(name)]
    if not names:
        return str
    swaps = {spelling.lower(): others[name] for name in names for spelling in _spellings(name)}
    swaps |= {name.lower(): others[name] for name in names}
    pattern = _pattern(names)
    return lambda text: pattern.sub(lambda found: swaps.get(found[0].lower(), "…"), text)


def mentions(name: str, text: str) -> bool:
    """Whether prose may name this person. In doubt it does: "7" counts, as does a first name."""
    return bool(_pattern(_with_parts(name)).search(text))


def naming_any(names: Iterable[str]) -> Callable[[str], re.Match[str] | None]:
    """Finds the first mention of any of these people, but for numbers and single letters."""
    telling = [part for name in names for part in _with_parts(name) if _is_telling(part)]
    return _pattern(telling).search


def _is_telling(name: str) -> bool:
    # One Chinese character or Korean syllable is a word, and may be a whole family name.
    is_word = len(name) > 1 or unicodedata.east_asian_width(name or " ") == "W"
    return name != UNNAMED_PARTICIPANT and is_word and bool(re.search(r"[^\W\d]", name))


def _with_parts(name: str) -> list[str]:
    """With "Maria" and "Lopez" for "Maria Lopez", but not "Reader" for "Reader 3"."""
    parts = re.split(r"[\s_.,]+", name)
    return [name] if re.search(r"\d", name) else [name, *filter(_is_telling, parts)]


def _spellings(name: str) -> set[str]:
    """A name from a Mac's file name is decomposed, and a Japanese keyboard types wide letters."""
    joined = re.sub(rf"(?<=[{_UNSPACED}])\s+", "", name)
    return {name, name.translate(_FULL_WIDTH)} | {
        unicodedata.normalize(form, each)
        for each in (name, joined)
        for form in ("NFC", "NFD", "NFKC")
    }


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the names, unless it is only part of a longer word."""
    spellings = {spelling for name in names if name for spelling in _spellings(name)}
    choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"{_WORD_EDGE}(?:{choices}){_WORD_EDGE}", re.IGNORECASE)
