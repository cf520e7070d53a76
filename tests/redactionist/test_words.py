import unicodedata

import pytest

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.tagging import tag_text
from eraca_dash.redactionist.words import MOST_PARAGRAPHS, MOST_WORDS, locate, split_words

CLEAN = 'She said "the cafe is naive"--we don\'t know - a well-known elan.\n\nRivers are cold.'
TYPESET = "She said “the café is naïve”—we don’t know – a well‑known élan.\n\nRivers are cold."


def tags(text):
    return [(word.spelling.strip("-–"), word.paragraph, word.readings) for word in tag_text(text)]


@pytest.mark.parametrize(
    "text",
    [
        TYPESET,
        unicodedata.normalize("NFD", TYPESET),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" the", "\nthe").replace(" is ", " is\r\n").replace(" know", "\u00a0know"),
        "\n\n" + CLEAN.replace("\n\n", "\n \t\n\n\n").replace("Rivers", "Riv\u00aders"),
    ],
)
def test_a_text_as_people_save_it_is_tagged_like_a_clean_one(text):
    assert tags(text) == tags(CLEAN)


def test_words_keep_their_punctuation_and_a_dash_parts_them():
    assert [word.text for word in split_words("“Sea—the well-known, — end.”")] == [
        "“Sea—",
        "the",
        "well-known,",
        "—",
        "end.”",
    ]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("so it", ("she", "them")),
        ("so I’m", ()),
        ("the river's", ()),
        ("so very", ()),
        ("to be", ()),
        ("in 1984", ()),
        ("Then. Light", ("noun",)),
        ("we saw Venus", ("name",)),
        ("THE RIVERS", ("plural",)),
        ("the talk", ("noun",)),
        ("they circle", ("verb",)),
    ],
)
def test_the_last_word_is_read_as(text, readings):
    assert tag_text(text)[-1].readings == readings


@pytest.mark.parametrize(
    "text", ["a " * (MOST_WORDS + 1), "a\n\n" * (MOST_PARAGRAPHS + 1), "river " * 10**6]
)
def test_a_text_past_the_limit_is_refused(text):
    with pytest.raises(EracaError, match="5,000 words, 100 paragraphs"):
        split_words(text)


def test_a_poem_is_located_only_where_that_is_unambiguous():
    words = split_words("The river is cold, and the sea is warm.")
    assert locate(words, "the river is cold") == [0, 1, 2, 3]
    with pytest.raises(EracaError, match="more than one way"):
        locate(words, "the sea is warm")
    with pytest.raises(EracaError, match="not in the study's text"):
        locate(words, "warm river")
