"""Making a poem a word at a time: what may be kept next, and the tool's own moves."""

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eraca_dash.errors import EracaError
from eraca_dash.redactionist.poemspace import Poemspace
from eraca_dash.redactionist.sentences import NO_WORD, Sentences
from eraca_dash.redactionist.words import Words

NEARBY_WORDS = 3
# A hint of "the" or "and" opens nothing new.
_TELLING = {"noun", "plural", "name", "adjective", "verb", "verb-s", "past", "gerund"}


@dataclass(frozen=True)
class Draft:
    offered: list[int]
    """The words, not yet kept, that can still be part of a whole poem."""
    whole_sentences: int
    sentences: int

    @property
    def is_whole(self) -> bool:
        return self.whole_sentences == self.sentences


class Composer:
    def __init__(self, words: Words) -> None:
        space = Poemspace(words)
        self.words, self._automaton = words, space.automaton
        self._paragraphs = [frozenset(sentences.usable()) for sentences in space.paragraphs]
        self._usable = frozenset().union(*self._paragraphs)
        # A toggle changes one paragraph, so the others are looked up.
        self._options = lru_cache(512)(self._find_options)

    def draft(self, kept: Collection[int]) -> Draft:
        options = [self._options(*paragraph) for paragraph in self._by_paragraph(kept)]
        offered = {at for usable, _ in options for at in usable}.difference(kept)
        return Draft(sorted(offered), sum(is_whole for _, is_whole in options), len(options))

    def finish(self, kept: Collection[int], generator: random.Random) -> list[int]:
        """One of the poems that hold these words, each as likely. Whole sentences stay as is."""
        poem: list[int] = []
        for positions, its in self._by_paragraph(kept):
            _, is_whole = self._options(positions, its)
            poem += its if is_whole else _any(Sentences(self._automaton, positions, its), generator)
        return sorted(poem)

    def jump(self, poem: Collection[int], generator: random.Random) -> list[int]:
        """One of the poems that share no word with this one, wherever the word stands."""
        self._check(poem)
        banned = {self.words[at].spelling for at in poem}
        other: list[int] = []
        for positions in self._paragraphs:
            left = [at for at in positions if self.words[at].spelling not in banned]
            sentences = Sentences(self._automaton, left)
            if not sentences.count:
                raise EracaError("Every poem in this text shares a word with this one.")
            other += _any(sentences, generator)
        return other

    def hint(self, draft: Draft, near: int, used: Collection[int]) -> int | None:
        """One of the nearest offered words that are not among those `used`."""
        known = {self.words[at].spelling for at in used}
        fresh = [at for at in draft.offered if self.words[at].spelling not in known]
        telling = [at for at in fresh if _TELLING.intersection(self.words[at].readings)]
        nearest = sorted(telling or fresh, key=lambda at: abs(at - near))[:NEARBY_WORDS]
        # Seeded by the draft, so that undoing a step brings back the same hint.
        return random.Random(f"{near} {fresh}").choice(nearest) if nearest else None

    def _by_paragraph(self, kept: Collection[int]) -> Iterator[tuple[frozenset[int], ...]]:
        self._check(kept)
        return ((positions, positions.intersection(kept)) for positions in self._paragraphs)

    def _check(self, kept: Collection[int]) -> None:
        if not self._usable.issuperset(kept):
            raise _no_poem()

    def _find_options(
        self, positions: frozenset[int], kept: frozenset[int]
    ) -> tuple[list[int], bool]:
        sentences = Sentences(self._automaton, positions, kept)
        if not sentences.count:
            raise _no_poem()
        return sentences.usable(), sentences.is_whole


def _any(sentences: Sentences, generator: random.Random) -> list[int]:
    (sentence,) = sentences.at(np.array([generator.randrange(sentences.count)], object))
    return list(sentence[sentence != NO_WORD].tolist())


def _no_poem() -> EracaError:
    return EracaError("No poem holds all of these words. Let one go, or clear them.")
