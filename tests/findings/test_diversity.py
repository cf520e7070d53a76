"""Diversity, against every pair formed by hand."""

from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from pytest import approx
from scipy.spatial.distance import cdist

from eraca_dash.compare.figures import view as compare
from eraca_dash.findings.api import analyze
from eraca_dash.findings.figures import view as findings
from eraca_dash.findings.plan import save_plan
from eraca_dash.findings.spread import distinctness, spread_ratio, spreads
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.study.vectors import VECTOR, pack_vectors, to_column


def by_hand(points, people):
    pairs = combinations(set(people), 2)
    return np.mean(
        [cdist(points[people == a], points[people == b], "sqeuclidean").mean() for a, b in pairs]
    )


def test_spread_and_its_jackknife(random):
    people = np.r_[random.integers(0, 10, 80), random.integers(5, 15, 80)]
    conditions, tasks = np.repeat(["a", "b"], 80), np.tile(["s", "t"], 80)
    points = random.standard_normal((160, 3))
    weights = {
        task: sum(len(set(people[(tasks == task) & (conditions == name)])) for name in "ab")
        for task in "st"
    }

    def log_ratio(kept):
        def spread(name):
            own = {task: kept & (tasks == task) & (conditions == name) for task in "st"}
            return sum(weights[t] * by_hand(points[own[t]], people[own[t]]) for t in "st")

        return np.log(spread("b") / spread("a"))

    found = spreads(points, people, conditions, tasks)
    test = spread_ratio(found["a"], found["b"])
    assert np.log(test["ratio"]) == approx(log_ratio(people >= 0))
    strata = np.array([log_ratio(people != person) for person in range(15)]).reshape(3, 5)
    error = (4 * strata.var(1)).sum() ** 0.5
    # Student's t on 4 to 12 degrees of freedom.
    assert 2.17 < np.log(test["high"] / test["ratio"]) / error < 2.78


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_distinctness(random, metric):
    points, people = random.standard_normal((30, 4)), random.integers(0, 5, 30)
    tasks = np.array(["s", "t"] * 14 + ["alone", "s"], object)
    others = (people[:, None] != people) & (tasks[:, None] == tasks)
    expected = pd.DataFrame(cdist(points, points, metric)).where(others).mean(axis=1)
    found = distinctness(points, people, tasks, cosine=metric == "cosine")
    assert found == approx(expected.to_numpy(), nan_ok=True)


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


@pytest.fixture
def essays(random):
    """One artifact a person. With help they are alike, which only their vectors show."""
    vectors = unit(1 + random.normal(0, np.repeat([1, 0.5], 30)[:, None], (60, 16)))
    made = {"participant": [f"P{n:02}" for n in range(60)], "task": np.tile(["s", "t"], 30)}
    made |= {"condition": np.repeat(["solo", "helped"], 30), VECTOR: pack_vectors(vectors)}
    return made | {"a": np.tile(random.standard_normal(30), 2), "b": np.arange(60.0) % 3}, vectors


def test_conditions_are_compared_on_vectors_with_no_backdrop(make_study, essays):
    made, vectors = essays
    study = make_study(None, made)
    found = analyze(study)
    cosines = [1 - cdist(own, own, "cosine") for own in (vectors[:30:2], vectors[1:30:2])]
    solo = found["diversity"]["conditions"]["solo"]
    assert solo["similarity"] == approx(np.mean([own[np.triu_indices(15, 1)] for own in cosines]))
    (test,) = found["diversity"]["comparisons"]
    assert (test["a"], test["b"], test["verdict"]) == ("solo", "helped", "evidence")
    assert found["cards"][-1]["sentence"].startswith("People's work is more alike in helped")
    assert "assumed to have its own maker" in found["methods"]
    for page in (findings, compare):
        state = page.VIEW.State(card="diversity").resolve(study)[0]
        assert go.Figure(page.draw(study, state, Canvas())).data


def test_chosen_metrics_and_a_plan_of_them_use_no_vectors(make_study, essays):
    study = make_study(None, essays[0])
    assert analyze(study, ["a"])["diversity"]["comparisons"][0]["ratio"] == approx(1)
    save_plan(study, ["a"])
    assert not analyze(study)["on_vectors"]
    save_plan(study, ["a", "b"])
    assert analyze(study)["on_vectors"]


def test_typicality_uses_the_whole_vector(make_study, essays, random):
    rows = {name: random.standard_normal(400) for name in "ab"}
    rows[VECTOR] = to_column(unit(1 + random.standard_normal((400, 16))))
    found = analyze(make_study(rows, essays[0]))
    means = pd.DataFrame(found["artifacts"]).groupby("condition")["percentile"].mean()
    assert means["helped"] > 0.9 and means["solo"] == approx(0.5, abs=0.15)
    assert found["diversity"]["backdrop_spread"] == approx(
        found["diversity"]["conditions"]["solo"]["spread"], rel=0.15
    )
