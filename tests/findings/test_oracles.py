"""Each statistic beside SciPy, statsmodels or its definition spelt out."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from statsmodels.stats.multitest import multipletests

from eraca_dash.backdrop.pools import pools_of
from eraca_dash.findings import cells
from eraca_dash.findings.api import analyze
from eraca_dash.findings.questions import home_regions, style
from eraca_dash.findings.questions.style import _ratio_to_chance
from eraca_dash.findings.typicality import rarest
from eraca_dash.inference import mean_test


@pytest.mark.parametrize("metrics", [1, 2, 5])
@pytest.mark.parametrize("lattice", [False, True])
def test_percentiles_rank_the_distance_to_the_kth_neighbour(find, people, random, metrics, lattice):
    rows = random.gamma(2, 1, (430, metrics)) + 1e6
    rows = rows.round() if lattice else rows
    backdrop, made = rows[:400], np.concatenate([rows[400:], rows[:5]])

    def sparseness(points):
        distances = np.sort(cdist(points, backdrop, "seuclidean", V=backdrop.var(0)), axis=1)
        return np.where(distances[:, 0] == 0, distances[:, 20], distances[:, 19]).round(7)

    expected = 1 - stats.percentileofscore(sparseness(backdrop), sparseness(made), "mean") / 100
    found = find(people([made]), backdrop)
    assert [each["percentile"] for each in found["artifacts"]] == approx(expected)


@pytest.mark.parametrize("count", [6, 80])
def test_the_rarest_artifact_is_the_findings_least_typical(make_study, people, random, count):
    rows = dict(zip("ab", random.normal(size=(2, 900)), strict=True))
    study = make_study(rows, people([random.uniform(-1.5, 1.5, (count, 2))]))
    ranked = [each["percentile"] for each in analyze(study)["artifacts"]]
    at, typicality = rarest(study.backdrop, study.artifacts, ["a", "b"], np.zeros(count))
    assert ranked[at] == min(ranked) == approx(typicality())


@pytest.mark.parametrize("below", [False, True])
def test_mean_test(random, below):
    values = random.normal(0.2, 1, 9)
    test = mean_test([*values, None], 0.1, below=below)
    assert test["p"] == approx(
        stats.ttest_1samp(values, 0.1, alternative="less" if below else "two-sided").pvalue
    )
    assert (test["low"], test["high"]) == approx(
        stats.ttest_1samp(values, 0.1).confidence_interval()
    )


def test_typicality_counts_the_error_of_a_small_backdrop(find, people, random):
    found = find(people(random.standard_normal((30, 10, 2))), random.standard_normal((100, 2)))
    means = [each["typicality"] for each in found["participants"]]
    t = (np.mean(means) - 0.5) / np.hypot(stats.sem(means), stats.uniform.std() / 10)
    assert found["typicality"]["p"] == approx(2 * stats.t.sf(abs(t), 29))


def test_style(find, people, random):
    work = random.standard_normal((5, 10, 2)) + random.standard_normal((5, 1, 2))
    early, late = work[:, :3].mean(1), work[:, -3:].mean(1)
    totals = np.array(
        [((early - late[list(order)]) ** 2).sum() for order in permutations(range(5))]
    )
    within = ((work - work.mean(1, keepdims=True)) ** 2).sum()
    test = find(people(work))["style"]
    assert test["p"] == approx((totals <= totals[0]).mean())
    assert test["r2"] == approx(1 - within / ((work - work.mean((0, 1))) ** 2).sum())


@pytest.mark.parametrize("carry", [0.0, 0.4, 0.8])
def test_carry_over_is_recovered_whatever_the_styles(random, carry):
    work = random.standard_normal((2000, 8, 1))
    for step in range(1, 8):
        work[:, step] = carry * work[:, step - 1] + (1 - carry**2) ** 0.5 * work[:, step]
    estimate, variance = style.carry_over(work + random.normal(0, 5, (2000, 1, 1)))
    assert estimate == approx(carry, abs=0.03)
    assert variance == approx(1, rel=0.15)


def test_convergence_with_unequal_counts(find, people, random):
    work = [random.standard_normal((count, 2)) for count in (4, 7, 10, 13)]
    ratios = [
        pdist(own[-(len(own) // 2) :]).mean() / pdist(own[: len(own) // 2]).mean() for own in work
    ]
    found = find(people(work))
    assert [each["spread_ratio"] for each in found["participants"]] == approx(ratios)
    assert found["convergence"]["ratio"] == approx(stats.gmean(ratios))
    assert found["convergence"]["p"] == approx(stats.ttest_1samp(np.log(ratios), 0).pvalue)


def return_distance(points):
    count = len(points)
    apart = cdist(points, points)
    return np.median(
        [min(apart[i, j] for j in range(count) if abs(i - j) >= 3) for i in range(count)]
    )


def test_home_distance_and_its_baseline(find, people, random):
    work = [random.standard_normal((count, 2)) for count in (6, 11)]
    found = find(people(work))
    assert [each["home_distance"] for each in found["series"]] == approx(
        [*map(return_distance, work)]
    )
    rows = random.standard_normal((500, 2))
    for size, chance in home_regions.random_returns(rows, [6, 11], 0).items():
        direct = [return_distance(random.choice(rows, size, replace=False)) for _ in range(400)]
        assert stats.ks_2samp(chance, direct).pvalue > 0.01


def test_trends_with_ties_and_missing_values(find, people, random):
    artifacts = people(random.integers(0, 5, (6, 12, 2)))
    artifacts["order"] = (artifacts["order"] + 1) // 2
    artifacts["a"] += artifacts["order"]
    artifacts.loc[::5, "b"] = np.nan
    taus = [
        [stats.kendalltau(own["order"], own[name], nan_policy="omit").statistic for name in "ab"]
        for _, own in artifacts.groupby("participant")
    ]
    trends = find(artifacts.assign(text=artifacts.index.astype(str)))["trends"]
    assert [each["tau"] for each in trends] == approx(np.mean(taus, axis=0))
    corrected = multipletests(stats.ttest_1samp(taus, 0).pvalue, method="holm")[1]
    assert [each["p_holm"] for each in trends] == approx(corrected)


def test_coverage_counts_cells_as_numpy_does(find, people, random):
    backdrop, made = random.standard_normal((3000, 2)), 1.5 * random.standard_normal((60, 2))
    found = find(people(made.reshape(6, 10, 2)), backdrop)
    for grid in found["coverage"]:
        counts, *edges = np.histogram2d(*backdrop.T, grid["grid"])
        low, high = backdrop.min(0), backdrop.max(0)
        near = (abs(made - made.clip(low, high)) < (high - low) / grid["grid"]).all(1)
        visits = np.histogram2d(*made[near].clip(low, high).T, edges)[0]
        assert grid["occupied"] == (counts > 0).sum()
        assert grid["reached"] == (counts * visits > 0).sum()
        assert grid["unfilled"] == ((counts == 0) & (visits > 0)).sum()
    outside = ((made < backdrop.min(0)) | (made > backdrop.max(0))).any(1)
    assert outside.any()
    assert [bool(each["beyond"]) for each in found["artifacts"]] == outside.tolist()
    curve = pd.DataFrame(found["coverage_curve"])
    assert curve["artifacts"].tolist() == list(range(6, 61, 6))
    assert curve["reached"].iloc[-1] == found["coverage"][1]["reached"]

    def inside(points, outline):
        return ((points >= outline[::2]) & (points <= outline[1::2])).all(1)

    assert found["unvisited"]
    for region in found["unvisited"]:
        assert stats.binom.pmf(0, len(made), region["share"]) < 0.05
        assert not inside(made, region["outline"]).any()
        assert inside(backdrop, region["outline"]).mean() == approx(region["share"], abs=1e-3)
        assert region["examples"] and inside(backdrop[region["examples"]], region["outline"]).all()


def test_random_reach_is_that_of_drawing_rows(random):
    counts = random.geometric(0.02, 40) ** 2 * random.integers(0, 2, 40)
    drawn = random.choice(40, (4000, 30), p=counts / counts.sum())
    reach = cells.random_reach(counts, np.array([0, 1, 30]), random)
    direct = [len(set(run)) for run in drawn]
    assert reach[:, :2].tolist() == [[0, 1]] * len(reach)
    assert (reach[:, 2].mean(), reach[:, 2].std()) == approx(
        (np.mean(direct), np.std(direct)), abs=0.1
    )


def test_groups_are_sampled_from_their_own_rows(make_study, random):
    groups = random.choice(["few", "some", "most"], 300_000, p=[0.0001, 0.1, 0.8999])
    backdrop = make_study({"a": random.random(len(groups)), "group": groups}).backdrop
    for name, rows in pools_of(backdrop).sample(500, 0).items():
        assert set(groups[rows]) == {name}
        assert len(set(rows)) == min(500, backdrop.groups[name])
        assert stats.kstest(rows / len(groups), "uniform").pvalue > 0.001


def test_the_interval_of_style_is_a_jackknife_over_people(random):
    strata = [tuple(random.normal(size=(2, people, 3))) for people in (2, 5)]

    def ratio(without=None):
        own = chance = 0
        for place, (early, late) in enumerate(strata):
            kept = [person for person in range(len(early)) if (place, person) != without]
            apart = cdist(early[kept], late[kept], "sqeuclidean")
            own, chance = own + apart.trace(), chance + apart.sum() / len(kept)
        return own / chance

    each = np.log([ratio((0, at)) for at in range(2)] + [ratio((1, at)) for at in range(5)])
    margin = stats.t.ppf(0.975, 6) * np.sqrt(6 * each.var())
    assert _ratio_to_chance(strata) == approx(ratio() * np.exp([0, -margin, margin]))


def test_the_interval_of_style_holds_one_where_there_is_none(random):
    found = [_ratio_to_chance([tuple(random.normal(size=(2, 12, 3)))]) for _ in range(400)]
    assert 0.92 < np.mean([low < 1 < high for _, low, high in found]) < 0.99
