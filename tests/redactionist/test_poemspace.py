import math
import random
from collections import Counter

import pytest
from scipy.stats import chisquare

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.composing import Composer
from eraca_dash.redactionist.grammar import READINGS, RULES
from eraca_dash.redactionist.poemspace import Poemspace
from eraca_dash.redactionist.tagging import tag_text
from tests.redactionist.oracle import LEXICON, all_poems, as_tuples, is_sentence, word

TEXT = "The cold river carries an old lantern and rivers are slow but not cruel."


def random_words(seed):
    """A rule's worth of words, with strays between them and second readings on some."""
    generator = random.Random(seed)
    keys = [
        generator.choice([key for key, entry in LEXICON.items() if slot in entry[0].split()])
        for slot in RULES[seed % len(RULES)]
    ]
    while len(keys) < 9:
        keys.insert(generator.randrange(len(keys) + 1), generator.choice(list(LEXICON)))
    return [
        word(
            *dict.fromkeys([key, *generator.sample(list(LEXICON), generator.random() < 0.3)]),
            text=generator.choice(["a", "an"]) if key == "a" else None,
        )
        for key in keys
    ]


def test_there_are_136_rules_and_the_oracle_knows_every_reading():
    assert len(set(RULES)) == 136
    assert set(LEXICON) == set(READINGS)


def test_count_list_and_offers_equal_brute_force():
    with_poems = 0
    for seed in range(136):
        words = random_words(seed)
        if not (expected := all_poems(words)):
            with pytest.raises(EracaError, match="no poem"):
                Poemspace(words)
            continue
        with_poems += 1
        space, composer = Poemspace(words), Composer(words)
        assert space.count == len(expected)
        assert as_tuples(space.poems(10_000)) == sorted(expected)

        generator = random.Random(seed)
        poem = generator.choice(sorted(expected))
        for size in range(len(poem) + 1):
            kept = set(generator.sample(poem, size))
            holders = {each for each in expected if kept <= set(each)}
            draft = composer.draft(kept)
            assert set(draft.offered) == set().union(*holders) - kept
            assert draft.is_whole == (tuple(sorted(kept)) in expected)
            assert tuple(composer.finish(kept, generator)) in holders
    assert with_poems > 90


@pytest.mark.parametrize(
    ("text", "is_poem"),
    [
        ("I carry rivers", True),
        ("I was cold", True),
        ("I am cold", True),
        ("I are cold", False),
        ("I is cold", False),
        ("she might sing", True),
        ("she carry rivers", False),
        ("rivers am cold", False),
        ("she met an owl", True),
        ("she met a owl", False),
        ("she met an élan", True),
        ("she met a rivers", False),
    ],
)
def test_agreement(text, is_poem):
    words = tag_text(f"{text} and we are slow")
    poems = as_tuples(Poemspace(words).poems(1000))
    assert (tuple(range(len(text.split()))) in poems) == is_poem


def test_a_poem_has_a_sentence_from_each_paragraph_that_has_any():
    words = tag_text("The cold river carries a lantern.\n\nOf course.\n\nWe are slow and warm.")
    space = Poemspace(words)
    assert space.count == 2 * 3
    assert set(as_tuples(space.poems(6))) == all_poems(words)


def test_a_sample_is_uniform_seeded_and_without_repeats():
    space = Poemspace(tag_text(f"{TEXT}\n\nWe are slow and warm."))
    everything = as_tuples(space.poems(space.count))
    samples = [as_tuples(space.poems(20, seed)) for seed in range(400)]
    assert all(len(set(sample)) == 20 for sample in samples)
    seen = Counter(poem for sample in samples for poem in sample)
    assert set(seen) == set(everything)
    assert chisquare(list(seen.values())).pvalue > 0.01
    assert as_tuples(space.poems(20, 7)) == samples[7] != samples[8]


def test_counts_past_64_bits_are_exact_and_sampled_evenly():
    # Each word can fill any slot, so every choice of 3 to 9 words is a sentence.
    every = ("these", "plural", "and", "verb", "adjective")
    words = [word(*every, text="word") for _ in range(900)]
    space = Poemspace(words)
    assert space.count == sum(math.comb(900, size) for size in range(3, 10)) > 2**63
    poems = as_tuples(space.poems(1000))
    assert is_sentence([words[at] for at in poems[0][:9]])
    tenths = Counter(at // 90 for poem in poems for at in poem)
    assert chisquare([tenths[n] for n in range(10)]).pvalue > 0.01


def test_many_paragraphs_are_sampled_independently():
    space = Poemspace(tag_text("We are slow and warm.\n\n" * 45))
    assert space.count == 3**45
    firsts = Counter(tuple(at for at in poem if at < 10) for poem in as_tuples(space.poems(900)))
    assert len(firsts) == 9
    assert chisquare(list(firsts.values())).pvalue > 0.01


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The cold river.", "read as a verb"),
        ("Is cold.", "can be a subject"),
        ("The river\n\nis cold.", "no paragraph has a subject"),
        (" \n\n", "empty"),
    ],
)
def test_a_text_with_no_poem_says_why(text, reason):
    with pytest.raises(EracaError, match=reason):
        Poemspace(tag_text(text))


def test_a_jump_shares_no_word_even_from_elsewhere_in_the_text():
    words = tag_text("The river is cold. The river is cold. We carry lanterns.")
    composer = Composer(words)
    assert {tuple(composer.jump([0, 1, 2, 3], random.Random(n))) for n in range(9)} == {(8, 9, 10)}
    with pytest.raises(EracaError, match="shares a word"):
        composer.jump([0, 1, 2, 8], random.Random())


def test_a_hint_is_offered_near_and_unused():
    composer = Composer(tag_text(f"{TEXT} {TEXT}"))
    draft = composer.draft([])
    assert composer.hint(draft, near=0, used=[14, 15, 16]) in (3, 5, 6)
    assert composer.hint(draft, near=0, used=range(14)) is None


@pytest.mark.parametrize("kept", [[-1], [99], [3, 9]])
def test_words_that_no_poem_holds_are_refused(kept):
    with pytest.raises(EracaError, match="No poem holds"):
        Composer(tag_text(TEXT)).draft(kept)
