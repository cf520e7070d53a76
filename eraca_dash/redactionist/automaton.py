"""The grammar as a deterministic automaton over one text's words.

A word may have several readings, so a sentence may match several rules. It has only one path
through a deterministic automaton, and so counting paths counts each sentence once.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Mask
from eraca_dash.redactionist import grammar
from eraca_dash.redactionist.words import Word, Words

START = 0


class _Match(NamedTuple):
    """A rule that is partly matched."""

    slots_left: tuple[str, ...]
    number: int = grammar.ANY_NUMBER
    wants_vowel: bool | None = None


class _Sort(NamedTuple):
    """All that the grammar sees of a word."""

    readings: tuple[str, ...]
    starts_with_vowel: bool
    wants_vowel: bool | None


_State = frozenset[_Match]


@dataclass(frozen=True)
class Automaton:
    """Every move leads to a higher state. The last state is the one from which no rule matches."""

    moves: NDArray[np.int16]
    """The state after keeping a word, by state and the word's position."""
    is_whole: Mask


def automaton_of(words: Words) -> Automaton:
    sorts = [_sort_of(word) for word in words]
    distinct = list(dict.fromkeys(sorts))
    following: dict[_State, list[_State]] = {}
    waiting = [frozenset(map(_Match, grammar.RULES)), frozenset()]
    while waiting:
        if (state := waiting.pop()) not in following:
            following[state] = [_advance(state, sort) for sort in distinct]
            waiting += following[state]

    states = sorted(following, key=_longest_rest, reverse=True)
    numbers = {state: number for number, state in enumerate(states)}
    moves = np.array([[numbers[to] for to in following[state]] for state in states], np.int16)
    is_whole = np.array([any(not match.slots_left for match in state) for state in states])
    return Automaton(moves[:, [distinct.index(sort) for sort in sorts]], is_whole)


def _sort_of(word: Word) -> _Sort:
    vowel = word.spelling[:1] in grammar.VOWELS
    return _Sort(word.readings, vowel, grammar.WANTS_VOWEL.get(word.spelling))


def _longest_rest(state: _State) -> int:
    return max((len(match.slots_left) for match in state), default=-1)


def _advance(state: _State, word: _Sort) -> _State:
    after = set()
    for reading in (grammar.READINGS[key] for key in word.readings):
        for slots, number, wants_vowel in state:
            if not slots or slots[0] not in reading.tags:
                continue
            agreed = number & reading.number
            if agreed and wants_vowel in (None, word.starts_with_vowel):
                is_free = slots[0] in grammar.ENDS_AGREEMENT or len(slots) == 1
                agreed = grammar.ANY_NUMBER if is_free else agreed
                after.add(_Match(slots[1:], agreed, word.wants_vowel))
    return frozenset(after)
