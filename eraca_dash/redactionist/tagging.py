"""Give each word of a text its readings, offline."""

import re
from dataclasses import replace

from eraca_dash.redactionist.words import Word, split_words

# The small words are listed, since Penn Treebank tags give neither their number nor their case.
_LISTED = {
    "a": "a an",
    "the": "the",
    "this": "this that each every another no",
    "these": "these those some most many several few both all",
    "I": "i",
    "she": "he she it",
    "they": "we they you",
    "them": "me him her it us them you",
    "is": "is",
    "are": "are were",
    "am": "am",
    "was": "was",
    "modal": "can could may might must shall should will would",
    "verb": "like",
    "and": "and",
    "but": "but",
    "not": "not",
}
_MAKE_BAD_POEMS = "be been very there here much more other such own same only else cannot"

_BY_PENN_TAG = {
    "NN": "noun",
    "NNS": "plural",
    "NNP": "name",
    "JJ": "adjective",
    "JJR": "adjective",
    "VB": "verb",
    "VBP": "verb",
    "VBZ": "verb-s",
    "VBD": "past",
    "VBG": "gerund",
}

# The lexicon gives a word its commonest tag. After these words that tag cannot be the right one.
_AFTER = {
    "a an the every my your our their its": {"VB": "NN", "VBP": "NN", "VBZ": "NNS"},
    "i we they": {"NN": "VBP", "VBN": "VBD"},
    "he she": {"NNS": "VBZ", "VBN": "VBD"},
    "could should would must shall": {"NN": "VB"},
}

_PLAIN_WORD = re.compile(r"[a-z]+(-[a-z]+)*")
_ENDS_SENTENCE = re.compile(r"[.!?:…]\W*$")


def tag_text(text: str) -> list[Word]:
    """A text's words, tagged. Contractions, numbers and words that make bad poems get no tag."""
    words = split_words(text)
    listed: dict[str, tuple[str, ...]] = dict.fromkeys(_MAKE_BAD_POEMS.split(), ())
    for key, spellings in _LISTED.items():
        for spelling in spellings.split():
            listed[spelling] = (*listed.get(spelling, ()), key)
    after = {spelling: fix for spellings, fix in _AFTER.items() for spelling in spellings.split()}

    tagged = []
    before = ""
    for word, penn in zip(words, _penn_tags(words), strict=True):
        reading = _BY_PENN_TAG.get(after.get(before, {}).get(penn, penn))
        guessed = (reading,) if reading and _PLAIN_WORD.fullmatch(word.spelling) else ()
        tagged.append(replace(word, readings=listed.get(word.spelling, guessed)))
        before = word.spelling if word.text[-1].isalpha() else ""
    return tagged


def _penn_tags(words: list[Word]) -> list[str]:
    from textblob.en import lexicon, parser  # slow: it loads nltk

    opens = [
        before is None
        or before.paragraph != word.paragraph
        or bool(_ENDS_SENTENCE.search(before.text))
        or not word.text[0].isalnum()
        for before, word in zip([None, *words], words, strict=False)
    ]
    inside = {word.bare for word, opening in zip(words, opens, strict=True) if not opening}

    def token(word: Word) -> str:
        # A capital marks a name only where nothing else explains it.
        may_be_name = word.bare in inside and word.bare in lexicon
        is_common = word.spelling in lexicon and not may_be_name
        return word.spelling if is_common or word.bare.isupper() else word.bare

    return [penn for _, penn in parser.find_tags([token(word) or "." for word in words])]
