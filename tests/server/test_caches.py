"""The shared cache under real workers: files, Redis, damage and many requests at once."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from flask import Flask

from eraca_dash.shell.cache import SharedCache
from eraca_dash.shell.settings import Settings
from tests.lab import Researcher, free_port, gunicorn, program, running

VIEW = "study=rooms&page=pair&x=width&y=height"


def test_many_requests_for_one_cold_view_compute_it_once(tmp_path):
    """The two caches share only what two workers do: the folder."""
    workers = [SharedCache(Flask(__name__), Settings.local([], home=tmp_path)) for _ in range(2)]
    computed = []

    def slowly():
        computed.append(1)
        time.sleep(0.2)
        return [1, 2]

    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda worker: worker("view", slowly), workers * 6))
    assert (answers, computed) == ([[1, 2]] * 12, [1])


def test_damaged_cache_files_are_never_shown(home):
    with gunicorn(home) as server:
        viewer = Researcher(server.url, "viewer")
        right = viewer.plot(VIEW)
        middle = 200
        for damage in (
            lambda whole: b"",
            lambda whole: whole[:middle],
            lambda whole: whole[:middle] + b"0000" + whole[middle + 4 :],
            lambda whole: b"\xff" * len(whole),
        ):
            entries = list((home / "cache").iterdir())
            assert len(entries) > 1
            for entry in entries:
                entry.write_bytes(damage(entry.read_bytes()))
            assert [viewer.plot(VIEW) for _ in range(3)] == [right] * 3


def test_workers_share_redis_and_outlive_it(home, tmp_path):
    redis = pytest.importorskip("redis")
    port = free_port()
    words = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    store = redis.Redis("127.0.0.1", port)
    settings = {
        "ERACA_CACHE_TYPE": "RedisCache",
        "ERACA_CACHE_REDIS_URL": f"redis://127.0.0.1:{port}/0",
    }
    with gunicorn(home, **settings) as server:
        viewer = Researcher(server.url, "viewer")
        with running(words, port, tmp_path / "redis.log", cwd=tmp_path) as process:
            right = viewer.plot(VIEW)
            stored = store.info("commandstats")
            assert store.keys("eraca:*")
            assert [viewer.plot(VIEW) for _ in range(6)] == [right] * 6
            # A worker remembers whole figures; a new step needs the shared backdrop.
            assert viewer.plot(f"{VIEW}&step=1") != right
            later = store.info("commandstats")
            assert later["cmdstat_get"]["calls"] > stored["cmdstat_get"]["calls"]
            writes = [name for name in later if name.startswith("cmdstat_set")]
            assert writes and all(later[name] == stored[name] for name in writes)
            assert not (home / "cache").exists()

            process.send_signal(signal.SIGSTOP)  # there, but silent
            assert [viewer.plot(VIEW) for _ in range(3)] == [right] * 3
        assert [viewer.plot(VIEW) for _ in range(3)] == [right] * 3
        assert viewer.plot(f"{VIEW}&columns=17") != right
        assert "The cache failed" in server.log.read_text()
