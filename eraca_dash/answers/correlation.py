"""Spearman's ρ between two numbers a person, with an interval and a permutation test."""

from functools import lru_cache
from itertools import permutations
from math import atanh, factorial, tanh
from statistics import NormalDist
from typing import TypedDict

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.sampling import SEED
from eraca_dash.inference import ALPHA

FEWEST = 5  # no order of four people is rarer than 1 in 20
SHUFFLES = 9_999
_CELLS_AT_ONCE = 2_000_000


class Correlation(TypedDict):
    people: int
    rho: float | None
    low: float | None
    high: float | None
    p: float | None


def correlate(x: Floats, y: Floats) -> Correlation:
    people = len(x)
    if people < FEWEST or not (np.ptp(x) and np.ptp(y)):
        return {"people": people, "rho": None, "low": None, "high": None, "p": None}
    order = np.lexsort((y, x))  # so that no name or code decides which shuffles are drawn
    a, b = _unit_ranks(x[order]), _unit_ranks(y[order])
    rho = float(np.clip(a @ b, -1, 1))
    low = high = None
    if abs(rho) < 1 - 1e-9:  # Fisher's z, with Bonett and Wright's variance
        margin = NormalDist().inv_cdf(1 - ALPHA / 2) * ((1 + rho**2 / 2) / (people - 3)) ** 0.5
        low, high = tanh(atanh(rho) - margin), tanh(atanh(rho) + margin)
    return {"people": people, "rho": rho, "low": low, "high": high, "p": _p(a, b, abs(rho) - 1e-9)}


def _unit_ranks(values: Floats) -> Floats:
    ranks = pd.Series(values).rank().to_numpy(float) - (len(values) + 1) / 2
    return np.asarray(ranks / np.linalg.norm(ranks), float)


def _p(a: Floats, b: Floats, reach: float) -> float:
    """The share of the ways to hand `b` out among the people whose ρ is as far from 0."""
    people = len(a)
    if people < 10 and factorial(people) <= SHUFFLES:
        return float((np.abs(b[_every_order(people)] @ a) >= reach).mean())
    random, step = np.random.default_rng(SEED), max(_CELLS_AT_ONCE // people, 1)
    as_far = 0
    for done in range(0, SHUFFLES, step):
        shuffled = random.permuted(np.tile(b, (min(step, SHUFFLES - done), 1)), axis=1)
        as_far += int((np.abs(shuffled @ a) >= reach).sum())
    return (as_far + 1) / (SHUFFLES + 1)


@lru_cache
def _every_order(people: int) -> Indices:
    return np.array(list(permutations(range(people))))
