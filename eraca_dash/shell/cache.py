"""The cache that workers share. Nothing depends on it: a lost or damaged entry is made again."""

import hashlib
import logging
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import orjson
from filelock import FileLock
from flask import Flask
from flask_caching import Cache

import eraca_dash
from eraca_dash.shell.settings import Settings, private_folder

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

MOST_ENTRY_BYTES = 8 << 20
_REST_SECONDS = 5
_JSON = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


class SharedCache:
    """JSON values under explicit keys. A key must name everything that its value depends on."""

    def __init__(self, server: Flask, settings: Settings) -> None:
        cache = Cache(server, with_jinja2_ext=False, config=settings.cache)
        self._backend = server.extensions["cache"][cache]  # usable outside a request too
        self._locks = private_folder(settings.home / "locks")
        self._resting_until = 0.0
        # What other code computed is stale, also after a `git pull` that keeps the version.
        sources = Path(eraca_dash.__file__).parent.rglob("*.py")
        self._code = (eraca_dash.__version__, max(file.stat().st_mtime for file in sources))

    def __call__(self, key: str, compute: Callable[[], Any]) -> Any:
        """The cached value. However many ask for a missing one at once, it is computed once."""
        if (value := self.get(key)) is not None:
            return value
        lock = FileLock(self._locks / self._digest(key))
        with suppress(OSError):  # a full disk must not stop a view
            lock.acquire()
        try:
            value = self.get(key)
            return self.set(key, compute()) if value is None else value
        finally:
            with suppress(OSError):
                (self._locks / self._digest(key)).unlink()
            lock.release()

    def get(self, key: str) -> Any:
        entry = self._ask(lambda: self._backend.get(self._digest(key)))
        if isinstance(entry, bytes) and entry[:32] == _seal(key, entry[32:]):
            return orjson.loads(zlib.decompress(entry[32:]))
        return None

    def set(self, key: str, value: Any) -> Any:
        """Store a value, and return it as a later `get` would."""
        text = orjson.dumps(value, option=_JSON)
        packed = zlib.compress(text, 1)
        if len(packed) <= MOST_ENTRY_BYTES:
            self._ask(lambda: self._backend.set(self._digest(key), _seal(key, packed) + packed))
        return orjson.loads(text)

    def clear(self) -> bool:
        """Empty the cache, and say whether that worked."""
        self._resting_until = 0.0
        self.set("clearing", True)  # Redis answers False when it has nothing to delete
        return bool(self._ask(self._backend.clear))

    def _digest(self, key: str) -> str:
        return hashlib.sha256(f"{self._code} {key}".encode()).hexdigest()

    def _ask(self, call: Callable[[], Answer]) -> Answer | None:
        if time.monotonic() < self._resting_until:
            return None
        try:
            return call()
        except Exception as error:  # Redis and a damaged pickle can raise anything
            log.warning("The cache failed (%s); working without it.", type(error).__name__)
            if type(error).__module__.startswith("redis"):
                self._resting_until = time.monotonic() + _REST_SECONDS
            return None


def _seal(key: str, packed: bytes) -> bytes:
    return hashlib.sha256(key.encode() + packed).digest()
