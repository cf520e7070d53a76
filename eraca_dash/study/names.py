"""Participants' names in free text, and the codes that stand for them outside the lab."""

import hmac
import re
from collections.abc import Callable, Mapping
from itertools import count

from eraca_dash.study.roles import UNNAMED_PARTICIPANT
from eraca_dash.study.study import Study

# No P, S or U, with which researchers start their own ids, and no I or O, which look like digits.
_LETTERS = "ABCDEFGHJKLMNQRTVWXYZ"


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
            if (
                taken.setdefault(f"{_LETTERS[letter]}{rest % 10**digits:0{digits}}", number)
                == number
            ):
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
    swaps = {
        name.lower(): other
        for name, other in others.items()
        if name not in (other, UNNAMED_PARTICIPANT)
        and len(name) > 1
        and re.search(r"[^\W\d]", name)
    }
    if not swaps:
        return str
    names = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![^\W_])(?:{names})(?![^\W_])", re.IGNORECASE)
    return lambda text: pattern.sub(lambda found: swaps.get(found[0].lower(), "…"), text)
