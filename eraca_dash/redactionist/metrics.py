"""The paper's metrics. The backdrop's poems and the participants' go through the same code."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eraca_dash.arrays import Floats, Indices
from eraca_dash.redactionist.definitions import METRICS
from eraca_dash.redactionist.sentences import NO_WORD, Poems
from eraca_dash.redactionist.words import Words

Block = NDArray[np.intp]
"""Poems of one length: a column a poem, so that sums over words run along memory."""

_BLOCK_CELLS = 1 << 16


class PairCounts:
    """How many of a backdrop's poems hold each pair of words; on the diagonal, each word.

    Only words that some poem holds have a row. The rest share the last one, which is all zeros.
    """

    def __init__(self, row_of: Indices, together: NDArray[np.int32]) -> None:
        self.row_of, self.together = row_of, together

    @classmethod
    def of(cls, poems: Poems, word_count: int) -> "PairCounts":
        is_held = np.zeros(NO_WORD + 1, bool)
        is_held[poems] = True
        is_held = is_held[:word_count]
        size = int(is_held.sum()) + 1
        row_of = np.where(is_held, np.cumsum(is_held) - 1, size - 1)
        upper = np.zeros((size, size), np.int32)
        for _, block in _blocks(poems):
            rows = row_of[block]
            for place, row in enumerate(rows):
                np.add.at(upper.ravel(), (row * size + rows[place:]).ravel(), np.int32(1))
        return cls(row_of, upper + np.triu(upper, 1).T)

    @classmethod
    def load(cls, file: Path) -> "PairCounts":
        with np.load(file) as stored:
            return cls(stored["row_of"], stored["together"])

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, row_of=self.row_of, together=self.together)
        return file.getvalue()

    @property
    def by_word(self) -> NDArray[np.int64]:
        """How many poems hold each position."""
        return self.together.diagonal()[self.row_of].astype(np.int64)


class Scorer:
    def __init__(self, words: Words, english: Sequence[float], counts: PairCounts) -> None:
        self._counts = counts
        self._texts = pa.array([word.text for word in words], pa.large_string())
        self._numerals = pa.array(np.arange(len(words))).cast(pa.large_string())
        self._characters = np.array([len(word.text) for word in words], float)
        letters = [[c for c in word.spelling if c.isalpha()] for word in words]
        self._letters = np.array([len(its) for its in letters], float)
        self._letter_bits = _bit_sets(letters)

        alone = counts.by_word
        partners = counts.together.sum(axis=1, dtype=np.int64)[counts.row_of] - alone
        self._word_values = {
            "WordPosition": np.arange(len(words), dtype=float),
            "EnglishWordFreq": np.array(english, float),
            "PoemspaceWordFreq": alone / alone.sum(),
        }
        self._pair_divisors = {
            "WordPairProb": np.maximum(alone, 1.0),
            "WordPairShare": np.maximum(partners, 1.0),
        }

    def table(self, poems: Poems) -> pa.Table:
        """Each poem's `text`, its positions as `words`, and every metric."""
        scores = {metric.name: np.empty(len(poems)) for metric in METRICS}
        for rows, block in _blocks(poems):
            for name, values in self._score(block):
                scores[name][rows] = values
        is_word = poems != NO_WORD
        ends, positions = np.append(0, is_word.sum(axis=1).cumsum()), pa.array(poems[is_word])

        def joined(strings: pa.Array) -> pa.Array:
            lists = pa.LargeListArray.from_arrays(ends, strings.take(positions))
            return pc.binary_join(lists, pa.scalar(" ", pa.large_string()))

        return pa.table({"text": joined(self._texts), "words": joined(self._numerals), **scores})

    def _score(self, block: Block) -> Iterator[tuple[str, Floats]]:
        yield "distBetweenFirstAndLastWords", (block[-1] - block[0]).astype(float)
        yield "poemLengthInChars", self._characters[block].sum(axis=0)
        distinct = sum(
            np.bitwise_count(np.bitwise_or.reduce(bits[block])).astype(float)
            for bits in self._letter_bits
        )
        yield "letterRepetitionScore", distinct / np.maximum(self._letters[block].sum(axis=0), 1)
        for name, by_word in self._word_values.items():
            values = by_word[block]
            yield from _variants(name, values, values, values)
        mean, least, most = self._pair_counts(block)
        for name, by_word in self._pair_divisors.items():
            divisor = by_word[block]
            yield from _variants(name, mean / divisor, least / divisor, most / divisor)

    def _pair_counts(self, block: Block) -> Floats:
        """For each word of each poem: the mean, least and most of its counts with the others."""
        together, rows = self._counts.together, self._counts.row_of[block]
        result = np.full((3, *block.shape), np.nan)
        for place, row in enumerate(rows if len(rows) > 1 else ()):  # one word makes no pair
            counts = together.take(row * len(together) + np.delete(rows, place, axis=0))
            result[:, place] = counts.mean(axis=0), counts.min(axis=0), counts.max(axis=0)
        return result


def _variants(name: str, mean: Floats, least: Floats, most: Floats) -> Iterator[tuple[str, Floats]]:
    # Python's sum adds word by word, so a poem scores the same to the last bit in any company.
    yield f"avg{name}", np.asarray(sum(mean)) / len(mean)
    yield f"min{name}", least.min(axis=0)
    yield f"max{name}", most.max(axis=0)


def _blocks(poems: Poems) -> Iterator[tuple[Indices, Block]]:
    """Poems of equal length, in blocks that stay in the processor's cache."""
    lengths = (poems != NO_WORD).sum(axis=1)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        rows = np.flatnonzero(lengths == length)
        for these in np.array_split(rows, min(len(rows), 1 + len(rows) * length // _BLOCK_CELLS)):
            yield these, np.ascontiguousarray(poems[these, :length].T, np.intp)


def _bit_sets(letters: list[list[str]]) -> NDArray[np.uint64]:
    """Each word's set of letters, as one row of bits for every 64 letters of the alphabet."""
    alphabet = {letter: n for n, letter in enumerate({c for its in letters for c in its})}
    bits = np.zeros((len(alphabet) // 64 + 1, len(letters)), np.uint64)
    for position, its in enumerate(letters):
        for letter in its:
            row, bit = divmod(alphabet[letter], 64)
            bits[row, position] |= np.uint64(1 << bit)
    return bits
