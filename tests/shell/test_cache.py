from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from flask import Flask

from eraca_dash.shell.cache import SharedCache
from eraca_dash.shell.settings import Settings


@pytest.fixture
def settings(tmp_path):
    return Settings.local([], home=tmp_path)


def worker(settings):
    return SharedCache(Flask(__name__), settings)


def test_workers_share_an_entry_and_compute_it_once(settings):
    computed = []

    def ask(_):
        return worker(settings)("key", lambda: computed.append(1) or {"sum": sum(range(300_000))})

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, range(16)))
    assert (answers, computed) == ([{"sum": 44_999_850_000}] * 16, [1])


def test_a_damaged_entry_is_computed_again(settings):
    cache = worker(settings)
    cache("key", lambda: list(range(300)))
    entry = max((settings.home / "cache").iterdir(), key=lambda file: file.stat().st_size)
    whole = entry.read_bytes()
    for damaged in (b"", whole[:40], whole[:200] + b"!" + whole[201:]):
        entry.write_bytes(damaged)
        assert cache("key", lambda: "fresh") == "fresh"


def test_the_cache_stays_within_its_bound(settings):
    cache = worker(replace(settings, cache=settings.cache | {"CACHE_THRESHOLD": 10}))
    for number in range(40):
        cache.set(str(number), number)
    assert len(list((settings.home / "cache").iterdir())) <= 12
    assert cache.get("39") == 39
