"""Settings for a generator, spread evenly over the ranges and choices that its user gives."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from eraca_dash.arrays import Floats
from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.given import ParameterRanges
from eraca_dash.study.roles import DRAFT_OF, ROLES, TASK

# Each block of positions is a Sobol' sequence of its own, so that any row is found at once.
_BLOCK_BITS = 14
_MOST_CHOICES = 10_000
_RESERVED = (*ROLES, TASK, DRAFT_OF, "rng", "seed")


@dataclass(frozen=True)
class Parameter:
    """A run keeps a number for each setting: the value itself, or the place of a choice."""

    name: str
    low: float
    high: float
    choices: tuple[object, ...] = ()

    def numbers(self, shares: Floats) -> Floats:
        numbers = self.low + shares * (self.high - self.low)
        return np.floor(numbers) if self.choices else numbers

    def argument(self, number: float) -> object:
        return self.choices[int(number)] if self.choices else float(number)

    def cells(self, numbers: Floats) -> Floats | NDArray[np.str_]:
        """As the backdrop holds them: numbers where all the choices are, or else their names."""
        if not self.choices:
            return numbers
        if all(map(_is_number, self.choices)):
            return np.array(self.choices, float)[numbers.astype(int)]
        return np.array(list(map(_name_of, self.choices)))[numbers.astype(int)]


@dataclass(frozen=True)
class Sweep:
    """A slice of it has a row of numbers for each position. Only the seed decides them."""

    parameters: tuple[Parameter, ...]
    seed: int

    def __getitem__(self, span: slice) -> Floats:
        first, last = span.start >> _BLOCK_BITS, (span.stop - 1) >> _BLOCK_BITS
        blocks = [_block(len(self.parameters), self.seed, at) for at in range(first, last + 1)]
        start = span.start - (first << _BLOCK_BITS)
        whole = np.concatenate(blocks) if first < last else blocks[0]
        shares = whole[start : start + span.stop - span.start]
        return np.column_stack(
            [each.numbers(shares[:, at]) for at, each in enumerate(self.parameters)]
        )


def checked_parameters(given: ParameterRanges, metrics: Collection[str]) -> tuple[Parameter, ...]:
    for name in given:
        if not isinstance(name, str) or name.strip().lower() in ("", *_RESERVED) or name in metrics:
            raise EracaError(
                f"A parameter cannot be named {name!r}, as a metric or a column of eraca's own may "
                "be. Give it another name, as text."
            )
    return tuple(_parameter(name, values) for name, values in given.items())


def _parameter(name: str, values: object) -> Parameter:
    if isinstance(values, tuple) and len(values) == 2 and all(map(_is_number, values)):
        low, high = map(float, values)
        if not (low < high and math.isfinite(high - low)):
            raise EracaError(f"The range of {name!r} must run from a lower number to a higher.")
        return Parameter(name, low, high)
    # Not a set, which has no lasting order, so that the seed would not settle its rows.
    if not (
        isinstance(values, list | tuple | range | np.ndarray) and 0 < len(values) <= _MOST_CHOICES
    ):
        raise EracaError(
            f"The parameter {name!r} is no range, and no list of 1 to {_MOST_CHOICES:,} choices. "
            'Give a range such as (0, 0.6), or choices such as ["cave", "sky"] or range(1, 11).'
        )
    choices = tuple(values)
    if len(set(map(_name_of, choices))) < len(choices):
        raise EracaError(f"Two choices of {name!r} have the same name. List each once.")
    return Parameter(name, 0, len(choices), choices)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _name_of(choice: object) -> str:
    """A function or a class by its name, since its `str` holds an address in memory."""
    return str(getattr(choice, "__name__", choice))


@lru_cache(maxsize=2)
def _block(dimensions: int, seed: int, number: int) -> Floats:
    from scipy.stats import qmc

    rng = np.random.default_rng([seed % 2**64, number])
    return qmc.Sobol(dimensions, rng=rng).random_base2(_BLOCK_BITS)
