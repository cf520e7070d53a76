"""A source text as numbered words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from eraca_dash.errors import EracaError

MOST_WORDS = 5_000
MOST_PARAGRAPHS = 100
MOST_CHARACTERS = 100_000

# A dash that is set without spaces ends a word, and stays with it.
_WORD = re.compile(r"\S*?\w[^\w\s]*?(?:[–—―]|--)[–—―-]*+(?=[^\w\s]*\w)|\S+")
_PLAIN_MARKS = str.maketrans("‘’ʼ‐", "'''-")
_EDGES = re.compile(r"^[\W_]+|(?<=[^\W_])[\W_]+$")
_LONGEST_WORD = 200


@dataclass(frozen=True)
class Word:
    """A word as it is written, with the keys of its readings in the grammar."""

    text: str
    paragraph: int
    readings: tuple[str, ...] = ()

    @cached_property
    def bare(self) -> str:
        """Without accents, or the punctuation around it."""
        letters = unicodedata.normalize("NFKD", self.text).translate(_PLAIN_MARKS)
        return _EDGES.sub("", "".join(c for c in letters if not unicodedata.combining(c)))

    @cached_property
    def spelling(self) -> str:
        """What two uses of one word have in common."""
        return self.bare.lower()


Words = Sequence[Word]


def split_words(text: str) -> list[Word]:
    """Number a text's words. A blank line ends a paragraph; a single line break does not."""
    if len(text) > MOST_CHARACTERS:
        raise too_long()
    # Byte order marks, soft hyphens and the like are invisible, and no part of any word.
    text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    lines = unicodedata.normalize("NFC", text).replace("\u2029", "\n\n").splitlines()
    paragraphs = [part for part in re.split(r"\n\s*\n", "\n".join(lines)) if part.strip()]
    if any(len(run) > _LONGEST_WORD for run in text.split()):
        raise EracaError(
            f"The text has over {_LONGEST_WORD} characters with no space between them. "
            "Take that part out: Redactionist reads English prose."
        )
    words = [
        Word(written, number)
        for number, paragraph in enumerate(paragraphs)
        for written in _WORD.findall(paragraph)
    ]
    if not words:
        raise EracaError("The text is empty. Give a paragraph of English prose.")
    if len(words) > MOST_WORDS or len(paragraphs) > MOST_PARAGRAPHS:
        raise too_long()
    return words


def too_long() -> EracaError:
    return EracaError(
        f"The text is too long: the limit is {MOST_WORDS:,} words, {MOST_PARAGRAPHS} paragraphs "
        f"and {MOST_CHARACTERS:,} characters. Use an excerpt; the paper's has 159 words."
    )


def paragraphs_of(words: Words) -> list[list[int]]:
    """The positions of each paragraph's words."""
    paragraphs: dict[int, list[int]] = {}
    for position, word in enumerate(words):
        paragraphs.setdefault(word.paragraph, []).append(position)
    return list(paragraphs.values())


def spellings_in(poem: str) -> list[str]:
    return [word.spelling for word in split_words(poem)]


def locate(words: Words, poem: str) -> list[int]:
    """The positions of a poem's words, if there is only one way to find them in the text."""

    def earliest(positions: Iterator[int], wanted: list[str]) -> list[int]:
        return [next((at for at in positions if words[at].spelling == w), -1) for w in wanted]

    wanted, everywhere = spellings_in(poem), range(len(words))
    first = earliest(iter(everywhere), wanted)
    if -1 in first:
        raise EracaError(f"“{poem}” is not in the study's text, in that order.")
    if first != earliest(reversed(everywhere), wanted[::-1])[::-1]:
        raise EracaError(
            f"“{poem}” is in the text in more than one way. Give its positions in a column "
            f"`words`, such as {' '.join(map(str, first))}."
        )
    return first
