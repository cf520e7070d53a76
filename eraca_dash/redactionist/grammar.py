"""Redactionist's grammar, as data. A sentence is any subject followed by any predicate."""

from dataclasses import dataclass

SUBJECTS = (
    "Det Noun",
    "Det Adj Noun",
    "Plural",
    "Adj Plural",
    "Plural And Plural",
    "Det Plural And Plural",
    "Person",
    "SubjPrn",
)

PREDICATES = (
    "Copula Adj",
    "Copula Adj And Adj",
    "Copula Not Adj",
    "Copula Adj But Adj",
    "Copula Adj But Not Adj",
    "Copula Gerund",
    "Copula Article Noun",
    "Modal Infinitive",
    "Modal Infinitive Article Noun",
    "Verb Article Noun",
    "Verb Article Adj Noun",
    "Verb Plural",
    "Verb Adj Plural",
    "Verb Plural And Plural",
    "Verb Det Plural And Plural",
    "Verb Person",
    "Verb ObjPrn",
)

RULES = tuple(
    (*subject.split(), *predicate.split()) for subject in SUBJECTS for predicate in PREDICATES
)

# A number is the set of subjects that a word goes with. Words agree while they share one.
SINGULAR, PLURAL, FIRST_PERSON = 1, 2, 4
ANY_NUMBER = SINGULAR | PLURAL | FIRST_PERSON

# What follows one of these agrees within itself, and no longer with the subject.
ENDS_AGREEMENT = frozenset({"Copula", "Verb", "Modal", "Infinitive"})

# Whether the word that is kept next must start with a vowel letter.
WANTS_VOWEL = {"a": False, "an": True}
VOWELS = frozenset("aeiou")


@dataclass(frozen=True)
class Reading:
    """One way to read a word: the slots that it fills, and its number in them."""

    title: str
    tags: tuple[str, ...]
    number: int = ANY_NUMBER


READINGS = {
    "noun": Reading("Noun, singular (river)", ("Noun",), SINGULAR),
    "plural": Reading("Noun, plural (rivers)", ("Noun", "Plural"), PLURAL),
    "name": Reading("Name (Venus)", ("Person",), SINGULAR),
    "adjective": Reading("Adjective (cold)", ("Adj",)),
    "verb": Reading("Verb, plain (carry)", ("Verb", "Infinitive"), PLURAL | FIRST_PERSON),
    "verb-s": Reading("Verb, singular (carries)", ("Verb",), SINGULAR),
    "past": Reading("Verb, past (carried)", ("Verb",)),
    "gerund": Reading("Gerund (carrying)", ("Gerund",)),
    "modal": Reading("Modal (might)", ("Modal",)),
    "is": Reading("Copula, singular (is)", ("Copula",), SINGULAR),
    "are": Reading("Copula, plural (are, were)", ("Copula",), PLURAL),
    "am": Reading("Copula after I (am)", ("Copula",), FIRST_PERSON),
    "was": Reading("Copula, singular or after I (was)", ("Copula",), SINGULAR | FIRST_PERSON),
    "a": Reading("Article, singular (a, an)", ("Det", "Article"), SINGULAR),
    "the": Reading("Article, any number (the)", ("Det", "Article")),
    "this": Reading("Determiner, singular (this)", ("Det",), SINGULAR),
    "these": Reading("Determiner, plural (these)", ("Det",), PLURAL),
    "I": Reading("Subject pronoun, first person (I)", ("SubjPrn",), FIRST_PERSON),
    "she": Reading("Subject pronoun, singular (she)", ("SubjPrn",), SINGULAR),
    "they": Reading("Subject pronoun, plural (they)", ("SubjPrn",), PLURAL),
    "them": Reading("Object pronoun (them)", ("ObjPrn",)),
    "and": Reading("And", ("And",)),
    "but": Reading("But", ("But",)),
    "not": Reading("Not", ("Not",)),
}
