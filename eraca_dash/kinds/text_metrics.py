"""The standard metrics of a text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex

from eraca_dash.arrays import Floats
from eraca_dash.kinds.measurer import Measurer, compressibility, compressibility_of
from eraca_dash.study.metrics import Metric

WINDOW = 50
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'\p{L}[\p{L}\p{M}]*)*")
_SENTENCE_END = re.compile(r"""[.!?…]["'”)\]]*+(?:\s|$)|[。！？।؟]|\n[ \t]*\n""")
_VOWELS = re.compile("[aeiouy]+")
_SILENT_ENDING = re.compile(r"(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouyscxzghl]es)$")


class TextMeasurer(Measurer[str]):
    suits_threads = False
    metrics = (
        Metric(
            "words",
            "Words",
            "The number of words. A word is a run of letters and digits, with any apostrophes "
            "inside it.",
        ),
        Metric("word_length", "Word length", "The mean number of characters in a word."),
        Metric(
            "sentence_length",
            "Sentence length",
            "Words ÷ sentences. A sentence ends at a blank line, or at a full stop, question mark, "
            "exclamation mark or ellipsis that is followed by a space.",
        ),
        Metric(
            "lexical_variety",
            "Lexical variety",
            f"The share of different words in a window of {WINDOW} words, averaged over every "
            "position of the window (MATTR). A shorter text is one window. Case is ignored.",
        ),
        Metric(
            "word_rarity",
            "Word rarity",
            "The mean of −log₁₀ of each word's frequency in English, from wordfreq: 3 is once in "
            "a thousand words, and an unknown word is 9. For English only.",
        ),
        compressibility_of("the text in UTF-8"),
        Metric(
            "sentiment",
            "Sentiment",
            "TextBlob's polarity, from −1 (negative) to 1 (positive): the mean over the words in "
            "its lexicon, allowing for negation and intensifiers. For English only.",
        ),
        Metric(
            "readability",
            "Reading ease",
            "Flesch's 206.835 − 1.015 × words a sentence − 84.6 × syllables a word. A syllable is "
            "a run of vowels, less a silent final -e, -es or -ed. For English only.",
        ),
    )

    def values(self, contents: Sequence[str]) -> Floats:
        values = np.full((len(contents), len(self.metrics)), np.nan)
        for row, content in zip(values, contents, strict=True):
            if text := _plain(content):
                row[:] = _measured(text)
        return values


def _plain(text: str) -> str:
    """The same whichever editor saved it."""
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("’", "'").strip()


def _measured(text: str) -> tuple[float, ...]:
    from textblob.en import polarity

    packed = compressibility(text.encode())
    if not (words := _WORD.findall(text.lower())):
        return (0, np.nan, np.nan, np.nan, np.nan, packed, np.nan, np.nan)
    count = len(words)
    sentences = sum(1 for part in _SENTENCE_END.split(text) if _WORD.search(part))
    rarity, syllables = map(sum, zip(*map(_rarity_and_syllables, words), strict=True))
    return (
        count,
        sum(map(len, words)) / count,
        count / sentences,
        _moving_variety(words),
        rarity / count,
        packed,
        polarity(text),
        206.835 - 1.015 * count / sentences - 84.6 * syllables / count,
    )


def _moving_variety(words: Sequence[str]) -> float:
    """Each word counts in the windows where it is the first of its spelling."""
    width = min(WINDOW, len(words))
    last_start, seen, total = len(words) - width, dict[str, int](), 0
    for place, word in enumerate(words):
        first_start = max(seen.get(word, -1), place - width) + 1
        total += max(0, min(place, last_start) - first_start + 1)
        seen[word] = place
    return total / width / (last_start + 1)


@lru_cache(1 << 16)
def _rarity_and_syllables(word: str) -> tuple[float, int]:
    from wordfreq import zipf_frequency

    syllables = len(_VOWELS.findall(word)) - bool(_SILENT_ENDING.search(word))
    return 9 - zipf_frequency(word, "en"), max(1, syllables)
