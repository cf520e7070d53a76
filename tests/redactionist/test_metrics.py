import pytest

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.definitions import METRICS
from eraca_dash.redactionist.english import english_frequencies
from eraca_dash.redactionist.metrics import PairCounts, Scorer
from eraca_dash.redactionist.poemspace import Poemspace, as_poems
from eraca_dash.redactionist.tagging import tag_text
from tests.redactionist import oracle

WORDS = tag_text(
    "“The cold river,” of course, carries an old lantern; well-known rivers are slow.\n\n"
    "We might sing the song."
)


def test_every_metric_equals_its_definition():
    english = english_frequencies(WORDS, None)
    poems = Poemspace(WORDS).poems(1000)
    backdrop = oracle.as_tuples(poems)
    scorer = Scorer(WORDS, english, PairCounts.of(poems, len(WORDS)))
    asked = [*backdrop, (0, 3, 4, 5)]  # no poem holds "of"
    rows = scorer.table(as_poems(asked)).to_pylist()
    for poem, row in zip(asked, rows, strict=True):
        assert scorer.table(as_poems([poem[::-1]])).to_pylist() == [row]  # to the last bit
        assert row.pop("text") == " ".join(WORDS[at].text for at in poem)
        assert row.pop("words") == " ".join(map(str, poem))
        assert row == pytest.approx(oracle.scores(poem, WORDS, english, backdrop), rel=1e-12)
    assert rows[-1]["minWordPairProb"] == rows[-1]["minPoemspaceWordFreq"] == 0
    assert len({metric.title for metric in METRICS if metric.definition}) == 18


def test_english_frequencies_are_per_million(tmp_path):
    assert 40_000 < english_frequencies(WORDS, None)[0] < 70_000
    table = tmp_path / "subtlex.txt"
    table.write_bytes(
        b"Word\tFREQcount\tSUBTLWF\r\nthe\t9\t29449.18\r\nRiver\t1\t55.5\r\nnull\t1\t1\r\n"
    )
    assert english_frequencies(WORDS, table)[:3] == [29449.18, 0, 55.5]
    table.write_text("some words")
    with pytest.raises(EracaError, match="columns Word and SUBTLWF"):
        english_frequencies(WORDS, table)
