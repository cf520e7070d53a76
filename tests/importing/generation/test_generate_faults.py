"""Interruptions, crashes and a real Dask cluster."""

import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from types import ModuleType

import pytest

from eraca_dash.errors import EracaError
from eraca_dash.importing.api import import_study
from eraca_dash.importing.generation.api import OwnMetrics
from eraca_dash.progress import quiet
from eraca_dash.study.study import open_study

METRICS = {"low": min, "high": max}


def generated_backdrop(folder, backdrop, metrics, count=None, progress=quiet, **options):
    return OwnMetrics(metrics, **options).generate(folder, backdrop, count, progress)


def dice(rng):
    return [rng.random(), random.random()]


@pytest.fixture(autouse=True)
def functions_travel_whole():
    """Workers cannot import a test module, just as they cannot import a notebook."""
    import cloudpickle

    cloudpickle.register_pickle_by_value(sys.modules[__name__])


def backdrop_hash(folder, generator=dice, **options):
    options = {"count": 400, "workers": 0, "seed": 3, "metrics": METRICS} | options
    return import_study(folder, generator, **options).backdrop.hash


def stop_at(share):
    def progress(done, message):
        if done >= share:
            raise KeyboardInterrupt

    return progress


def first_progress(folder, generator=dice, **options):
    """How much a run finds done already. It then goes on to its end."""
    seen = []
    digest = backdrop_hash(folder, generator, progress=lambda done, _: seen.append(done), **options)
    return next(done for done in seen if done), digest


def test_an_interrupted_run_resumes_to_the_same_study(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        backdrop_hash(tmp_path / "cut", workers=2, progress=stop_at(0.5))
    assert not (tmp_path / "cut").exists()
    done, digest = first_progress(tmp_path / "cut")
    assert done >= 0.5
    assert digest == backdrop_hash(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut", "whole"]


@pytest.mark.parametrize(
    "change",
    [{"seed": 4}, {"metrics": {"low": min, "high": sum}}, {"generator": lambda rng: [1, 2]}],
)
def test_a_changed_call_reuses_nothing(tmp_path, change):
    with pytest.raises(KeyboardInterrupt):
        backdrop_hash(tmp_path / "cut", progress=stop_at(0.5))
    assert backdrop_hash(tmp_path / "cut", **change) == backdrop_hash(tmp_path / "new", **change)


@pytest.mark.parametrize("needed_by", ["generator", "metric"])
def test_what_failed_while_a_service_was_down_is_tried_again(tmp_path, needed_by):
    service = tmp_path / "service"

    def needs_service(function):
        return lambda given: (service.read_bytes(), function(given))[1]

    options = {
        "generator": {"generator": needs_service(dice)},
        "metric": {"metrics": {name: needs_service(metric) for name, metric in METRICS.items()}},
    }[needed_by]
    with pytest.raises(EracaError, match="FileNotFoundError"):
        backdrop_hash(tmp_path / "s", **options)
    service.touch()
    assert backdrop_hash(tmp_path / "s", **options) == backdrop_hash(tmp_path / "plain")


def test_a_module_that_workers_lack_is_named(tmp_path, monkeypatch):
    module = ModuleType("only_here")
    exec("def size(artifact): return 1", vars(module))
    monkeypatch.setitem(sys.modules, "only_here", module)
    with pytest.raises(EracaError, match=r"could not load.*only_here"):
        backdrop_hash(tmp_path / "s", metrics={"size": module.size}, workers=1)


NOTEBOOK = """
import os, signal, sys
from dataclasses import dataclass
from random import choice
import helper
from eraca_dash.importing.api import import_study

TILES = {"grass", "water", "sand"}

@dataclass
class Room:
    tile: str
    size: float
    def doubled(self):
        return Room(self.tile, 2 * self.size)

def room(rng):
    return Room(choice(sorted(TILES)), helper.SCALE * rng.random()).doubled()

def progress(done, message):
    print(done, flush=True)
    if done > float(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

metrics = {"size": lambda room: room.size}
import_study("rooms", room, count=300, metrics=metrics, workers=int(sys.argv[2]), progress=progress)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
@pytest.mark.parametrize("edited", [False, True])
def test_a_killed_notebook_resumes_unless_an_imported_file_changed(tmp_path, edited):
    def run(cell, die_past, workers):
        kernel = f"exec(compile({NOTEBOOK!r}, {cell!r}, 'exec'))"
        words = [sys.executable, "-B", "-c", kernel, str(die_past), str(workers)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    (tmp_path / "helper.py").write_text("SCALE = 1")
    # This returns only once the killed kernel's workers have ended and closed its output.
    assert run("cell_1.py", 0.5, 0 if edited else 2).returncode == -signal.SIGKILL
    if edited:
        (tmp_path / "helper.py").write_text("SCALE = -1")
    again = run("cell_7.py", 2, 0)
    assert again.returncode == 0, again.stderr
    first_done = next(done for done in map(float, again.stdout.split()) if done)
    sizes = open_study(tmp_path / "rooms").backdrop.column("size")
    assert len(set(sizes)) == 300
    assert (first_done > 0.5, set(sizes > 0)) == (not edited, {not edited})


def test_two_runs_cannot_make_one_study(tmp_path):
    options = {"count": 3, "workers": 0}
    with (
        generated_backdrop(tmp_path / "s", dice, METRICS, **options),
        pytest.raises(EracaError, match="Another run is making s"),
    ):
        import_study(tmp_path / "s", dice, metrics=METRICS, **options)


def test_an_artifact_that_kills_its_process_costs_only_itself(tmp_path):
    metrics = {"x": lambda value: os._exit(1) if value == 5 else value}
    with generated_backdrop(tmp_path / "s", range(8), metrics, workers=2) as made:
        values = next(made.tables()).to_pandas()["x"]
        assert values.fillna(-1).tolist() == [0, 1, 2, 3, 4, -1, 6, 7]
        (problem,) = made.problems
        assert "failed on 1 of the 8 backdrop artifacts (no. 6) with a crash" in problem


def dies_once(marker):
    """Like `dice`, but slower, and one worker is killed in the middle of a batch."""

    def generator(rng):
        made = dice(rng)
        time.sleep(0.002)
        if made[0] > 0.98 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return made

    return generator


def test_a_killed_process_changes_nothing(tmp_path):
    digest = backdrop_hash(tmp_path / "two", dies_once(tmp_path / "died"), workers=2)
    assert (tmp_path / "died").exists()
    assert digest == backdrop_hash(tmp_path / "here")


@pytest.fixture
def client():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=3, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    client = distributed.Client(cluster)
    yield client
    # Closing a cluster while it restarts a killed worker can wait for ever.
    with suppress(TimeoutError):
        client.wait_for_workers(3, timeout=20)
    for part in (client, cluster):
        with suppress(TimeoutError):
            part.close(timeout=20)


def test_a_dask_cluster_makes_the_same_study_also_when_a_worker_is_killed(tmp_path, client):
    expected = backdrop_hash(tmp_path / "here")
    assert backdrop_hash(tmp_path / "calm", client=client) == expected
    killer = dies_once(tmp_path / "died")
    assert backdrop_hash(tmp_path / "killed", killer, client=client) == expected
    assert (tmp_path / "died").exists()
    with pytest.raises(KeyboardInterrupt):
        backdrop_hash(tmp_path / "cut", client=client, progress=stop_at(0.3))
    done, digest = first_progress(tmp_path / "cut", client=client)
    assert done >= 0.3
    assert digest == expected
    values, problems = measured(tmp_path, stalls, workers=client, time_limit=0.3)
    assert values == [0, 1, -1, -1, 4]
    assert "failed on 2 of the 5 backdrop artifacts (no. 3, 4) with TimeLimit" in problems[0]
    values, problems = measured(tmp_path, dies_at_three, workers=client)
    assert values == [0, 1, 2, -1, 4]
    assert "(no. 4) with a crash" in problems[0]


def measured(folder, metric, **options):
    with generated_backdrop(folder / "s", range(5), {"x": metric}, **options) as made:
        return next(made.tables()).to_pandas()["x"].fillna(-1).tolist(), made.problems


def dies_at_three(value):
    return os._exit(1) if value == 3 else value


def stalls(value):
    """Loops for ever on 2, through any ordinary error, and waits for long on 3."""
    while value == 2:
        with suppress(Exception):
            sum(range(1000))
    time.sleep(60 if value == 3 else 0)
    return value


@pytest.mark.parametrize("place", ["worker", "here", "thread"])
def test_a_call_past_the_time_limit_costs_only_itself(tmp_path, place):
    run = partial(measured, tmp_path, stalls, workers=int(place == "worker"), time_limit=0.3)
    with ThreadPoolExecutor() as threads:
        values, (problem,) = threads.submit(run).result() if place == "thread" else run()
    assert values == [0, 1, -1, -1, 4]
    assert "(no. 3, 4) with TimeLimitReached: it ran for more than 0.3 s" in problem


def test_compiled_code_past_the_time_limit_ends_its_worker(tmp_path):
    def endless(value):
        return sum(range(10**15)) if value == 0 else value

    values, (problem,) = measured(tmp_path, endless, workers=2, time_limit=0.2)
    assert values == [-1, 1, 2, 3, 4]
    assert "(no. 1) with a crash: it died, or ran out of memory or time" in problem


def test_a_longer_time_limit_resumes_and_tries_late_calls_again(tmp_path):
    def sometimes_slow(rng):
        made = dice(rng)
        time.sleep(0.1 if made[0] > 0.98 else 0)
        return made

    def run(**options):
        return generated_backdrop(
            tmp_path / "s", sometimes_slow, METRICS, count=200, workers=0, **options
        )

    with pytest.raises(KeyboardInterrupt), run(time_limit=0.05) as made:
        assert "The generator failed" in made.problems[0]
        assert "in sometimes_slow)" in made.problems[0]
        raise KeyboardInterrupt
    with run(time_limit=30) as made:
        assert (len(next(made.tables())), made.problems) == (200, [])


def test_a_generator_that_always_crashes_stops_early(tmp_path):
    with pytest.raises(EracaError, match=r"No artifact was made.*a crash"):
        backdrop_hash(tmp_path / "s", lambda: os._exit(1), count=10**9, workers=2)
