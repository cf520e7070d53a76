"""Give each artifact random numbers of its own, whichever worker makes it and in which batch."""

import hashlib
import inspect
import random
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from eraca_dash.importing.generation.given import ArtifactGenerator

_BITS = np.random.PCG64(0)
_TURN = threading.RLock()

GENERATORS: dict[type, np.random.Generator | np.random.RandomState | random.Random] = {
    np.random.Generator: np.random.Generator(_BITS),
    np.random.RandomState: np.random.rand.__self__,  # type: ignore[attr-defined]
    random.Random: random.random.__self__,  # type: ignore[attr-defined]
}
"""The generator of each type that `reseed` sets: `rng`, `numpy.random` and `random`.

Both modules document their functions as methods of one hidden generator.
"""


def reseed(*key: object) -> int:
    """Set every generator from the key, and return a seed for libraries with their own."""
    digest = hashlib.blake2b(repr(key).encode()).digest()
    state, increment, python = (int.from_bytes(digest[at : at + 16]) for at in (0, 16, 32))
    _BITS.state = {
        "bit_generator": "PCG64",
        "state": {"state": state, "inc": increment | 1},
        "has_uint32": 0,
        "uinteger": 0,
    }
    random.seed(python)
    np.random.seed(int.from_bytes(digest[48:52]))
    return int.from_bytes(digest[52:56]) >> 1


@contextmanager
def borrowed_generators() -> Iterator[None]:
    """The generators belong to the process: threads take turns, and leave them as they were."""
    with _TURN:
        python, numpy = random.getstate(), np.random.get_state()
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def with_randomness(
    generator: ArtifactGenerator, parameters: Iterable[str] = ()
) -> Callable[..., object]:
    """Call a generator with what it asks for: `rng`, `seed`, one other argument, or nothing.

    The result takes the seed, and `parameters` as keywords. Raises TypeError if it needs more.
    """
    rng, keywords = GENERATORS[np.random.Generator], dict.fromkeys(parameters)
    try:
        signature = inspect.signature(generator)
    except ValueError:  # a built-in that does not say
        return lambda seed, /, **setting: generator(**setting)
    names = signature.parameters
    if "rng" in names:
        generator = partial(generator, rng=rng)
    if "seed" in names:
        inspect.signature(generator).bind(seed=0, **keywords)
        return lambda seed, /, **setting: generator(seed=seed, **setting)
    try:
        inspect.signature(generator).bind(**keywords)
    except TypeError as unfit:
        try:
            inspect.signature(generator).bind(rng, **keywords)
        except TypeError as still_unfit:
            raise (unfit if keywords else still_unfit) from None
        return lambda seed, /, **setting: generator(rng, **setting)
    return lambda seed, /, **setting: generator(**setting)
