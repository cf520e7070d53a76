"""The grammar and the metrics again, slowly and without the product's machinery."""

from collections import Counter
from itertools import combinations, permutations, product
from statistics import mean

from eraca_dash.redactionist.grammar import PREDICATES, SUBJECTS
from eraca_dash.redactionist.words import Word

# reading: its tags, its number, and a word that has it
LEXICON = {
    "noun": ("Noun", "one", "owl"),
    "plural": ("Noun Plural", "many", "rivers"),
    "name": ("Person", "one", "Venus"),
    "adjective": ("Adj", None, "icy"),
    "verb": ("Verb Infinitive", "many", "carry"),
    "verb-s": ("Verb", "one", "eats"),
    "past": ("Verb", None, "met"),
    "gerund": ("Gerund", None, "going"),
    "modal": ("Modal", None, "might"),
    "is": ("Copula", "one", "is"),
    "are": ("Copula", "many", "are"),
    "am": ("Copula", "I", "am"),
    "was": ("Copula", "one", "was"),
    "a": ("Det Article", "one", "a"),
    "the": ("Det Article", None, "the"),
    "this": ("Det", "one", "this"),
    "these": ("Det", "many", "these"),
    "I": ("SubjPrn", "I", "I"),
    "she": ("SubjPrn", "one", "she"),
    "they": ("SubjPrn", "many", "they"),
    "them": ("ObjPrn", None, "them"),
    "and": ("And", None, "and"),
    "but": ("But", None, "but"),
    "not": ("Not", None, "not"),
}


def word(*readings, paragraph=0, text=None):
    return Word(text or LEXICON[readings[0]][2], paragraph, readings)


def numbers(readings):
    return {LEXICON[key][1] for key in readings} - {None}


def fills(readings, pattern):
    slots = pattern.split()
    return len(slots) == len(readings) and all(
        slot in LEXICON[key][0].split() for slot, key in zip(slots, readings, strict=True)
    )


def agrees(subject, predicate):
    verb = predicate[0]
    complement = predicate[2:] if verb == "modal" else predicate[1:]
    if len(numbers(subject)) > 1 or len(numbers(complement)) > 1:
        return False
    if subject == ("I",):
        return verb in ("am", "was", "verb", "past", "modal")
    return len(numbers([*subject, verb])) <= 1


def is_sentence(words):
    for first, second in zip(words, words[1:], strict=False):  # noqa: RUF007
        if first.text in ("a", "an") and (first.text == "an") != (second.text[0] in "aeiouI"):
            return False
    return any(
        any(fills(readings[:cut], pattern) for pattern in SUBJECTS)
        and any(fills(readings[cut:], pattern) for pattern in PREDICATES)
        and agrees(readings[:cut], readings[cut:])
        for readings in product(*(each.readings for each in words))
        for cut in range(1, 5)
    )


def all_poems(words):
    paragraphs = []
    for paragraph in sorted({each.paragraph for each in words}):
        places = [at for at, each in enumerate(words) if each.paragraph == paragraph]
        subsets = (s for size in range(3, 10) for s in combinations(places, size))
        if sentences := [s for s in subsets if is_sentence([words[at] for at in s])]:
            paragraphs.append(sentences)
    return {sum(sentences, ()) for sentences in product(*paragraphs)} if paragraphs else set()


def as_tuples(poems):
    return [tuple(at for at in poem if at < 30_000) for poem in poems.tolist()]


def scores(poem, words, english, backdrop):
    alone = Counter(at for each in backdrop for at in each)
    both = Counter(pair for each in backdrop for pair in permutations(each, 2))
    partners = Counter(a for a, _ in both.elements())
    pairs = list(permutations(poem, 2))
    letters = [c for at in poem for c in words[at].text.lower() if c.isalpha()]
    series = {
        "WordPosition": poem,
        "EnglishWordFreq": [english[at] for at in poem],
        "PoemspaceWordFreq": [alone[at] / alone.total() for at in poem],
        "WordPairProb": [both[a, b] and both[a, b] / alone[a] for a, b in pairs],
        "WordPairShare": [both[a, b] and both[a, b] / partners[a] for a, b in pairs],
    }
    return {
        "distBetweenFirstAndLastWords": poem[-1] - poem[0],
        "poemLengthInChars": len("".join(words[at].text for at in poem)),
        "letterRepetitionScore": len(set(letters)) / len(letters),
    } | {
        prefix + name: summary(values)
        for name, values in series.items()
        for prefix, summary in (("avg", mean), ("min", min), ("max", max))
    }
