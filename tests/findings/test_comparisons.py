import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial.distance import cdist
from statsmodels.stats.meta_analysis import effectsize_smd

from eraca_dash.backdrop.group_order import parameter_values
from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.compare.conditions import difference
from eraca_dash.compare.groups import energy_test
from eraca_dash.findings.questions.coverage import common_count


def test_paired_conditions_leave_out_who_did_only_one(random):
    a, b = random.normal(0, 1, 9), random.normal(1, 1, 8)
    test, oracle = difference(dict(enumerate(a)), dict(enumerate(b))), stats.ttest_rel(b, a[:8])
    assert (test["paired"], test["left_out"]) == (True, 1)
    assert (test["p"], test["low"], test["high"]) == approx(
        (oracle.pvalue, *oracle.confidence_interval())
    )
    assert test["effect_size"] == approx(oracle.statistic / 8**0.5)


def test_unpaired_conditions(random):
    a, b = random.normal(0, 1, 9), random.normal(1, 3, 6)
    test, oracle = (
        difference(dict(enumerate(a)), dict(enumerate(b, 100))),
        stats.ttest_ind(b, a, equal_var=False),
    )
    assert not test["paired"]
    assert (test["p"], test["low"], test["high"]) == approx(
        (oracle.pvalue, *oracle.confidence_interval())
    )
    g, _ = effectsize_smd(b.mean(), b.std(ddof=1), 6, a.mean(), a.std(ddof=1), 9)
    assert test["effect_size"] == approx(g)


@pytest.mark.filterwarnings("error")
def test_unpaired_conditions_of_which_one_has_no_spread():
    varied = [1.0, 2.0, 4.0, 8.0]
    test = difference(dict.fromkeys("abc", 7.0), dict(zip("wxyz", varied, strict=True)))
    assert test["p"] == approx(stats.ttest_1samp(varied, 7.0).pvalue)


def test_conditions_with_too_few_people_or_no_spread():
    assert difference({1: 1.0, 2: 2.0}, {1: 2.0, 2: 4.0})["p"] is None
    assert difference({1: 1.0}, {})["difference"] is None
    assert difference(dict.fromkeys("abc", 1.0), dict.fromkeys("xyz", 2.0))["p"] == 0.1


def test_more_artifacts_are_not_more_coverage(find, people, random):
    work = random.standard_normal((24, 13, 2))
    found = find(
        pd.concat([people(work[:, :10], condition="ten"), people(work, condition="thirteen")])
    )
    test = found["conditions"][0]
    assert (found["common_count"], test["measure"], test["difference"], test["p"]) == (
        10,
        "coverage",
        0,
        1,
    )


def test_an_early_dropout_does_not_set_the_common_count():
    assert common_count(list("aaabbb"), [10, 9, 1, 13, 13, 0]) == 9


def test_a_condition_that_narrows_the_work_is_found(find, people, random):
    wide, narrow = (
        people(random.normal(0, sd, (10, 10, 2)), condition=name)
        for name, sd in [("free", 1), ("guided", 0.3)]
    )
    tests = find(pd.concat([wide, narrow]))["conditions"]
    assert [test["verdict"] for test in tests] == ["evidence", "evidence", "no evidence"]
    assert tests[0]["sentence"].startswith(
        "Coverage in the first 10 artifacts is lower in guided than in free"
    )
    assert tests[1]["sentence"].startswith("Typicality is higher in guided")


def test_energy_distance(random):
    a, b = random.normal(0, 1, (40, 3)), random.normal(0.3, 1, (25, 3))
    expected = 2 * cdist(a, b).mean() - cdist(a, a).mean() - cdist(b, b).mean()
    assert energy_test(a, b, 0)["energy"] == approx(expected)
    test = energy_test(a[:, :1], b[:, :1], 0)
    oracle = stats.permutation_test(
        (a[:, 0], b[:, 0]), stats.energy_distance, alternative="greater", n_resamples=1999, rng=0
    )
    assert test["energy"] == approx(oracle.statistic**2)
    assert test["p"] == approx(oracle.pvalue, abs=0.05)


def test_groups_differ_on_the_metric_that_was_changed(find, random):
    rows = random.standard_normal((900, 2))
    rows[600:, 1] *= 2
    tests = find(
        None, {"a": rows[:, 0], "b": rows[:, 1], "group": np.repeat(["g1", "g2", "g3"], 300)}
    )["groups"]
    assert [(test["a"], test["b"], test["verdict"]) for test in tests] == [
        ("g1", "g2", "no evidence"),
        ("g1", "g3", "evidence"),
        ("g2", "g3", "evidence"),
    ]
    same, changed = tests[1]["metrics"]
    assert (same["verdict"], changed["verdict"]) == ("no evidence", "evidence")
    oracle = stats.ks_2samp(rows[:300, 0], rows[600:, 0])
    assert (same["gap"], same["p"]) == (approx(oracle.statistic), approx(oracle.pvalue, abs=0.01))


@pytest.mark.parametrize(
    ("groups", "ordered"),
    [
        (["0.5", "10", "-1", "0.25"], ["-1", "0.25", "0.5", "10"]),
        (["heat=1e-1", "heat=0.02"], ["heat=0.02", "heat=1e-1"]),
        (["heat=1", "cold=2"], []),
        (["1", "nan"], []),
    ],
)
def test_groups_that_are_settings_of_a_number(groups, ordered):
    assert list(parameter_values(groups)) == ordered


def test_pair_ranking(make_study, random):
    a, b, noise = random.random((3, 2000))
    columns = {
        "flat": np.ones(2000),
        "a": a,
        "twin": np.exp(3 * a),
        "b": b,
        "coarse": (2 * b + 2 * noise).round(),
    }
    ranking = rank_pairs(make_study(columns).backdrop)
    assert (ranking["constant"], ranking["repeats"]) == (["flat"], {"twin": "a"})
    best, worst = ranking["pairs"][0], ranking["pairs"][-1]
    assert (best["x"], best["y"], worst["x"], worst["y"], worst["score"]) == (
        "a",
        "b",
        "a",
        "twin",
        0,
    )
    rho = pd.DataFrame(columns).drop(columns="flat").corr("spearman")
    for pair in ranking["pairs"]:
        x, y = pair["x"], pair["y"]
        evenness = stats.entropy(np.histogram2d(columns[x], columns[y], 10)[0].ravel(), base=100)
        reach = rho[[x, y]].drop([x, y]).abs().max(axis=1).mean()
        assert pair["score"] == approx((1 - abs(rho[x][y])) * evenness * (1 + reach) / 2, abs=1e-4)


def test_pair_ranking_with_little_to_rank(make_study, random):
    assert rank_pairs(make_study({"a": [1.0], "b": [2.0]}).backdrop)["pairs"] == []
    half = np.where(np.arange(100) < 50, random.random(100), np.nan)
    ranking = rank_pairs(make_study({"a": half, "b": half[::-1].copy()}, name="apart").backdrop)
    assert (ranking["pairs"][0]["score"], ranking["repeats"]) == (0, {})
