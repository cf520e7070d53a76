import itertools
import logging
import random
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from eraca_dash.errors import EracaError
from eraca_dash.importing.api import add_artifacts, import_study
from eraca_dash.importing.generation.api import OwnMetrics
from eraca_dash.importing.generation.as_text import as_text
from eraca_dash.progress import quiet


def generated_backdrop(folder, backdrop, metrics, count=None, progress=quiet, **options):
    return OwnMetrics(metrics, **options).generate(folder, backdrop, count, progress)


def level(rng):
    return ["".join(rng.choice(list("#.."), 6)) for _ in range(4)]


def walls(level):
    """How many tiles
    are walls.

    Not part of the definition.
    """
    return "".join(level).count("#")


METRICS = {"walls": walls, "top": lambda level: level[0].count("#")}


@pytest.fixture
def make(tmp_path):
    """Run in this process, and give the table with the run's problems."""

    def run(backdrop, metrics=None, **options):
        options = {"workers": 0} | options
        with generated_backdrop(tmp_path / "s", backdrop, metrics or {"x": float}, **options) as it:
            table = pd.concat([part.to_pandas() for part in it.tables()], ignore_index=True)
            return table, it.problems

    return run


def test_a_generator_and_raw_artifacts_become_a_study(tmp_path):
    made = {"P1": [["##", ".."], ["#.", ".."]], "P2": [["..", "##"]]}
    options = {"metrics": METRICS, "workers": 0}
    study = import_study(tmp_path / "levels", level, made, count=300, seed=4, **options)
    rows = study.backdrop.take(range(300))
    assert rows["walls"].tolist() == [text.count("#") for text in rows["text"]]
    assert rows["walls"].mean() == pytest.approx(24 / 3, abs=0.5)
    assert (study.kind, study.backdrop.provenance.seed) == ("tiles", 4)
    assert study.metrics["walls"].definition == "How many tiles are walls."
    assert [path.name for path in tmp_path.iterdir()] == ["levels"]

    late = pd.DataFrame({"participant": ["P3"], "artifact": [["##", "##"]]})
    add_artifacts(study, late, **options)
    assert study.artifacts[["participant", "walls", "top"]].to_numpy().tolist() == [
        ["P1", 2, 2],
        ["P1", 1, 1],
        ["P2", 2, 0],
        ["P3", 4, 2],
    ]


@pytest.mark.parametrize(
    "generator",
    [
        lambda rng: rng.random(),
        lambda source: source.random(),
        lambda seed: np.random.default_rng(seed).random(),
        lambda scale=1: random.random() * scale,
        lambda: np.random.rand(),
        partial(lambda scale, rng: scale * rng.random(), 1),
    ],
)
def test_every_way_of_drawing_is_seeded_uniform_and_independent(make, generator):
    table, problems = make(generator, count=1000)
    draws = table["x"]
    assert problems == []
    assert draws.is_unique
    assert stats.kstest(draws, "uniform").pvalue > 0.001
    assert abs(draws.autocorr()) < 0.11
    assert make(generator, count=10)[0]["x"].tolist() == draws[:10].tolist()
    assert not make(generator, count=10, seed=1)[0]["x"].isin(draws).any()


def test_the_callers_random_state_is_left_alone(make):
    random.seed(1)
    np.random.seed(1)
    make(random.random, count=5)
    assert random.random() == random.Random(1).random()
    assert np.random.rand() == np.random.RandomState(1).rand()


def test_random_generators_that_a_function_holds_do_not_repeat_across_workers(make):
    held, legacy, draw = np.random.default_rng(0), np.random.RandomState(0), random.random

    def generator():
        return [held.random(), legacy.rand(), draw()]

    metrics = {name: lambda made, at=at: made[at] for at, name in enumerate("abc")}
    two, problems = make(generator, metrics, count=400, workers=2)
    assert problems == []
    assert all(two[name].is_unique for name in "abc")
    pd.testing.assert_frame_equal(two, make(generator, metrics, count=400, workers=1)[0])


def test_a_generator_with_a_state_of_its_own_runs_in_one_process(tmp_path):
    def generator(counter=[0]):  # noqa: B006
        counter[0] += 1
        return counter[0]

    with generated_backdrop(tmp_path / "s", generator, {"x": float}, count=50) as made:
        assert next(made.tables())["x"].to_pylist() == list(range(1, 51))
        assert made.provenance.seed is None
        assert "ran in one process" in made.problems[0]


def test_groups_get_their_own_draws(make):
    table, _ = make({"a": random.random, "b": random.random, "c": [7, 8]}, count=20)
    assert table["group"].value_counts().to_dict() == {"a": 20, "b": 20, "c": 2}
    assert table["x"].is_unique


def test_endless_and_finite_iterables_and_tables(make):
    def forever(rng):
        while True:
            yield rng.random()

    assert make(itertools.count(), count=4)[0]["x"].tolist() == [0, 1, 2, 3]
    assert make(forever, count=4)[0].equals(make(forever, count=4)[0])
    given = pd.DataFrame({"Artifact": ["1", "2"], "group": [5, 6], "cost": [3, 4]}, index=[9, 4])
    assert make(given)[0].to_dict("list") == {
        "group": ["5", "6"],
        "cost": [3.0, 4.0],
        "x": [1.0, 2.0],
        "text": ["1", "2"],
    }


def test_failures_are_reported_and_cost_only_themselves(make):
    def roll(rng):
        return int(rng.integers(6))

    def flaky(rng):
        if (value := roll(rng)) == 5:
            raise SystemExit("gave up")
        return value

    rolls = make(roll, count=120)[0]["x"]
    table, problems = make(flaky, {"x": float, "inverse": lambda x: 1 / x}, count=120)
    assert table["x"].tolist() == rolls[rolls != 5].tolist()
    assert table["inverse"].isna().equals(table["x"] == 0)
    assert problems[0].startswith(
        f"The generator failed on {(rolls == 5).sum()} of the 120 backdrop artifacts "
        f"(no. {rolls.eq(5).idxmax() + 1}, "
    )
    assert "SystemExit: gave up (line" in problems[0]
    assert f"'inverse' failed on {(rolls == 0).sum()} of" in problems[1]


def test_a_participants_artifact_keeps_its_row_when_a_metric_fails():
    given = pd.DataFrame({"who": ["P1", "P1", "P2"], "poem": ["a b", None, "c"]}, index=[5, 5, 2])
    metrics = {"words": lambda poem: len(poem.split()), "nothing": lambda poem: None}
    measured = OwnMetrics(metrics, workers=0).measure(given, "poem")
    assert measured.table["who"].tolist() == ["P1", "P1", "P2"]
    assert measured.table["text"].fillna("(none)").tolist() == ["a b", "(none)", "c"]
    np.testing.assert_array_equal(measured.table["words"], [2, np.nan, 1])
    (problem,) = measured.problems
    assert "'words' failed on 1 of the 3 artifacts (no. 2) with AttributeError" in problem


def test_a_noisy_metric_gives_an_artifact_the_same_value_whenever_it_is_added():
    noisy = {"play": lambda artifact: random.random()}
    first = OwnMetrics(noisy, workers=0).measure(["a", "b"]).table["play"]
    assert first.is_unique
    assert OwnMetrics(noisy, workers=0).measure(["b"]).table["play"][0] == first[1]


def test_a_broken_generator_stops_early(make):
    calls = []
    with pytest.raises(EracaError, match=r"No artifact was made.*ZeroDivisionError"):
        make(lambda: 1 / 0, count=10**9, progress=lambda done, message: calls.append(done))
    assert max(calls) < 1e-5


def test_functions_that_cannot_travel_run_here_unless_workers_were_asked_for(make, caplog):
    lock = threading.Lock()
    metrics = {"x": lambda value: value + lock.locked()}
    with caplog.at_level(logging.INFO):
        assert make([1, 2], metrics, workers=None)[0]["x"].tolist() == [1, 2]
    assert "in this process alone" in caplog.text
    with pytest.raises(EracaError, match=r"cannot be sent to workers.*workers=0"):
        make([1, 2], metrics, workers=2)


@pytest.mark.parametrize(
    ("backdrop", "metrics", "options", "message"),
    [
        (level, METRICS, {}, "count=10_000"),
        (level, METRICS, {"count": 0}, "count is 0"),
        (level, METRICS, {"count": 2.5}, "count is 2.5"),
        (level, METRICS, {"count": 2, "seed": None}, "seed is None"),
        (level, METRICS, {"count": 2, "workers": "many"}, "workers is 'many'"),
        (level, METRICS, {"count": 2, "time_limit": 0}, "time_limit is 0"),
        (level, METRICS, {"count": 2, "time_limit": "5"}, "time_limit is .5."),
        (level, {"time": walls}, {"count": 2}, "cannot be named 'time'"),
        (level, {"walls": 3}, {"count": 2}, "not a function"),
        (level, {"walls": str}, {"count": 2}, "No metric gave a value.*ValueError"),
        (lambda: None, METRICS, {"count": 2}, "returned None"),
        (lambda width, height: 0, METRICS, {"count": 2}, "functools.partial"),
        ([], METRICS, {}, "no artifacts"),
        ("##..", METRICS, {}, "not a str"),
        (pd.DataFrame({"map": ["#"]}), METRICS, {}, "no column named 'artifact'"),
    ],
)
def test_bad_input_names_its_remedy(make, backdrop, metrics, options, message):
    with pytest.raises(EracaError, match=message):
        make(backdrop, metrics, **options)


def test_a_built_in_lends_no_definition():
    assert OwnMetrics({"length": len, "x": lambda a: 0}).definitions() == {"length": "", "x": ""}


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 99))
def test_a_grid_shows_the_same_as_array_lists_or_strings(height, width, seed):
    grid = np.random.default_rng(seed).integers(0, 10, (height, width))
    lines = ["".join(map(str, row)) for row in grid]
    assert as_text(grid) == as_text(grid.tolist()) == as_text(lines) == "\n".join(lines)


@pytest.mark.parametrize(
    ("artifact", "text"),
    [
        (np.eye(2, dtype=bool), "10\n01"),
        ({"size": np.int64(3)}, '{"size": 3}'),
        (np.array([0.5, 1.5]), "[0.5, 1.5]"),
        ("half \ud83d", "half ?"),
        (object(), None),
        ([object()], None),
    ],
)
def test_other_artifacts_show_as_text_or_not_at_all(artifact, text):
    assert as_text(artifact) == text


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "generators.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    cell = {"__name__": "__main__"}
    exec(manual.split("```python\n")[1].split("```")[0], cell)
    assert cell["study"].backdrop.rows == 2000
    assert cell["study"].artifacts[["walls", "ledges"]].to_numpy().tolist() == [[12, 3], [9, 5]]


def test_a_seed_gives_what_it_gave_in_the_first_release(make):
    held = np.random.RandomState(0)

    def generator(rng, seed):
        return [rng.random(), seed, random.random(), np.random.rand(), held.rand(), hash("tile")]

    table, _ = make({"a": generator}, {"x": lambda made: made[0]}, count=50, seed=7, workers=2)
    assert table["text"][49] == (
        "[0.4062762622150825, 1548804234, 0.2558239889689563, 0.12519283657086144, "
        "0.9369110267959853, 6304689229316154979]"
    )
    noisy = OwnMetrics({"x": lambda _: random.random()}, seed=7, workers=0).measure(["a"])
    assert noisy.table["x"][0] == 0.32294770511689286
