"""The metrics' names in words, and what each means."""

from eraca_dash.study.metrics import Metric

_AVERAGED = {
    "WordPosition": ("word position", "a kept word's place in the text, counted from 0"),
    "EnglishWordFreq": (
        "English word frequency",
        "how often a kept word occurs in a million words of English",
    ),
    "PoemspaceWordFreq": (
        "poemspace word frequency",
        "a kept word's share of all the words in the backdrop's poems",
    ),
    "WordPairShare": (
        "word pair share",
        "for two kept words, the share of the first one's pairings in the backdrop that are with "
        "the second (the paper's figures plot this as word pair probability)",
    ),
    "WordPairProb": (
        "word pair probability",
        "for two kept words, the chance that a backdrop poem with the first also holds the second",
    ),
}
_VARIANTS = {"avg": "Average", "min": "Lowest", "max": "Highest"}


def _variant(prefix: str, name: str) -> Metric:
    title, meaning = _AVERAGED[name]
    word = _VARIANTS[prefix]
    return Metric(prefix + name, f"{word} {title}", f"{word} in the poem: {meaning}.")


# The first seven are the paper's corner plot.
METRICS = (
    _variant("avg", "WordPosition"),
    Metric(
        "distBetweenFirstAndLastWords",
        "Distance from first to last word",
        "The last kept word's position minus the first one's.",
    ),
    Metric(
        "poemLengthInChars",
        "Poem length in characters",
        "Characters of the kept words as written, with their punctuation and without spaces.",
    ),
    _variant("avg", "EnglishWordFreq"),
    _variant("avg", "PoemspaceWordFreq"),
    _variant("avg", "WordPairShare"),
    Metric(
        "letterRepetitionScore",
        "Letter repetition score",
        "Distinct letters divided by all letters: low when the poem repeats its letters.",
    ),
    _variant("avg", "WordPairProb"),
    *(_variant(prefix, name) for name in _AVERAGED for prefix in ("min", "max")),
)

PAPER_METRICS = METRICS[:7]

# Where in the text a poem lies: the pair that the paper reads most from.
OPENING_PAIR = ("avgWordPosition", "distBetweenFirstAndLastWords")

# The debrief's first plan, in words that a participant can follow.
DEBRIEF_PLAN = {
    "pairs": [OPENING_PAIR],
    "names": {
        "avgWordPosition": "How late in the text its words come",
        "distBetweenFirstAndLastWords": "How far apart its words are",
        "poemLengthInChars": "Length of the poem",
        "avgEnglishWordFreq": "How common its words are",
    },
}
