"""Every poem of a text: one sentence from each paragraph that has any."""

import math
import random
from collections.abc import Sequence

import numpy as np

from eraca_dash.errors import EracaError
from eraca_dash.redactionist import grammar
from eraca_dash.redactionist.automaton import automaton_of
from eraca_dash.redactionist.sentences import NO_WORD, Poems, Ranks, Sentences
from eraca_dash.redactionist.words import Words, paragraphs_of

USUAL_SAMPLE = 1_000_000
_INT64_END = 2**63
_CHUNK = 1 << 16


class Poemspace:
    def __init__(self, words: Words) -> None:
        self.words = words
        self.automaton = automaton_of(words)
        tagged = (
            [at for at in paragraph if words[at].readings] for paragraph in paragraphs_of(words)
        )
        found = (Sentences(self.automaton, positions) for positions in tagged)
        self.paragraphs = [sentences for sentences in found if sentences.count]
        if not self.paragraphs:
            raise EracaError(f"This text has no poem: {_why_none(words)}")
        self.count = math.prod(sentences.count for sentences in self.paragraphs)

    @property
    def usual_sample(self) -> int:
        """How many poems a backdrop holds by default. Scoring one costs its length squared."""
        return max(10_000, min(USUAL_SAMPLE, 10 * USUAL_SAMPLE // len(self.paragraphs) ** 2))

    def poems(self, most: int, seed: int = 0) -> Poems:
        """All poems or, if there are more than `most`, a uniform sample of that many."""
        ranks = self._ranks(most, seed)
        paragraphs = list(zip(self.paragraphs, ranks, strict=True))
        chunks = [
            np.hstack([sentences.at(own[start : start + _CHUNK]) for sentences, own in paragraphs])
            for start in range(0, len(ranks[0]), _CHUNK)
        ]
        poems = np.vstack(chunks)
        if len(self.paragraphs) > 1:
            poems.sort(axis=1)
        return poems

    def _ranks(self, most: int, seed: int) -> list[Ranks]:
        """The number of each poem's sentence, by paragraph."""
        counts = [sentences.count for sentences in self.paragraphs]
        if self.count >= _INT64_END:
            # Drawn with replacement: among so many, a million poems repeat one time in 10 million.
            return [_draw(count, most, seed, stream) for stream, count in enumerate(counts)]
        if self.count <= most:
            ranks = np.arange(self.count)
        else:
            generator = np.random.default_rng(seed)
            ranks = np.sort(generator.choice(self.count, most, replace=False, shuffle=False))
        by_paragraph = []
        for count in reversed(counts):
            ranks, own = np.divmod(ranks, count)
            by_paragraph.append(own)
        return by_paragraph[::-1]


def as_poems(lists: Sequence[Sequence[int]]) -> Poems:
    """Poems from lists of positions, which may be in any order."""
    lengths = np.fromiter(map(len, lists), np.intp, len(lists))
    poems = np.full((len(lists), lengths.max(initial=0)), NO_WORD, np.int16)
    poems[np.arange(poems.shape[1]) < lengths[:, None]] = [at for poem in lists for at in poem]
    return np.sort(poems, axis=1)


def _draw(count: int, size: int, seed: int, stream: int) -> Ranks:
    if count < _INT64_END:
        return np.random.default_rng([seed, stream]).integers(count, size=size)
    generator = random.Random(f"{seed} {stream}")
    return np.array([generator.randrange(count) for _ in range(size)], object)


def _why_none(words: Words) -> str:
    tags = {tag for word in words for key in word.readings for tag in grammar.READINGS[key].tags}
    if not tags & {predicate.split()[0] for predicate in grammar.PREDICATES}:
        return "no word in it was read as a verb. Use English prose, in whole sentences."
    if not any(tags.issuperset(subject.split()) for subject in grammar.SUBJECTS):
        return (
            "nothing in it can be a subject, such as “the river”, “rivers” or “she”. "
            "Use English prose, in whole sentences."
        )
    return (
        "no paragraph has a subject, then a verb that agrees with it, then an object or an "
        "adjective. Use longer paragraphs; a blank line starts a new one."
    )
