"""Send users' functions to workers, and tell whether they are the same as in an earlier run."""

import hashlib
import io
import pickle
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

import cloudpickle

from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.seeding import GENERATORS

_TYPES = list(GENERATORS)


class _Packer(cloudpickle.Pickler):
    """Swaps the random generators that a function holds for those seeded for each artifact.

    Copies would repeat one another in every worker. `from random import choice` holds one too.
    """

    def persistent_id(self, obj: object) -> object:
        return _TYPES.index(type(obj)) if type(obj) in GENERATORS else None


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, pid: int) -> object:
        return GENERATORS[_TYPES[pid]]


class _Describer(_Packer):
    """Leaves out what differs after a restart: cells' file names, classes' ids, sets' order."""

    def persistent_id(self, obj: object) -> object:
        if isinstance(obj, CodeType):
            return obj.co_code, obj.co_consts, obj.co_names, obj.co_varnames
        if isinstance(obj, set | frozenset):
            return sorted(obj, key=repr)
        if isinstance(obj, type) and obj.__module__ == "__main__":
            own = [
                (name, value)
                for name, value in vars(obj).items()
                if not name.startswith("__") or isinstance(value, FunctionType)
                if name != "_abc_impl"
            ]
            if obj not in self.classes:
                self.classes.add(obj)
                return obj.__qualname__, obj.__bases__, own
            return obj.__qualname__
        return super().persistent_id(obj)

    classes: set[type]


def pack(value: object) -> bytes:
    buffer = io.BytesIO()
    _Packer(buffer).dump(value)
    return buffer.getvalue()


def unpack(packed: bytes) -> Any:
    """Only ever given what `pack` made in the same run, never the content of a file."""
    try:
        return _Unpacker(io.BytesIO(packed)).load()
    except (ImportError, AttributeError) as error:
        raise EracaError(
            f"A worker could not load your functions or artifacts: {error}. Install what they "
            "import on every worker, or pass workers=0 to run in this process."
        ) from error


def fingerprint(value: object) -> str:
    """A digest of a value and, for a function typed in a notebook, of all that it refers to."""
    digest = hashlib.sha256()
    describer = _Describer(SimpleNamespace(write=digest.update))
    describer.classes = set()
    describer.dump(value)
    return digest.hexdigest()
