"""Groups against a corpus, beside distances worked out pair by pair."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial.distance import cdist, pdist

import eraca_dash
from eraca_dash.compare.chosen import chosen_pair
from eraca_dash.compare.energy import Corpus
from eraca_dash.compare.figures import view
from eraca_dash.compare.groups import energy_test
from eraca_dash.compare.state import CompareState
from eraca_dash.findings import summary
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.shell.page import about_people
from eraca_dash.study.corpus import has_corpus, opening_page


def energy(a, b):
    return 2 * cdist(a, b).mean() - pdist(a).mean() - pdist(b).mean()


def normal(random, count, centre=0.0, **labels):
    return pd.DataFrame(random.normal(centre, size=(count, 2)), columns=["a", "b"]).assign(**labels)


@pytest.fixture
def random():
    return np.random.default_rng(3)


@pytest.fixture
def rows(random):
    centres = {"far": 4, "near": 0, "twin": 0}
    return pd.concat([normal(random, 200, at, group=name) for name, at in centres.items()])


@pytest.fixture
def made(random):
    return normal(random, 20, participant="original")


def test_the_distance_and_its_jackknife(random):
    points, others, units = random.normal(size=(12, 3)), random.normal(1, size=(40, 3)), [0, 1, 2]
    units = np.array([*units * 3, 3, 3, 4])
    found = Corpus(points, units, 6).distance_to(others)
    assert found.value == approx(energy(points, others), abs=1e-6)
    each = [energy(points[units != unit], others) for unit in range(6)]
    assert found.left_out == approx(each, abs=1e-6)


@pytest.mark.parametrize(("corpus", "sample"), [(20, 300), (300, 40)])
def test_the_interval_holds_the_truth_whichever_side_is_small(random, corpus, sample):
    # Between N(0, 1) and N(1, 1): the mean of a folded normal, twice, less that of a centred one.
    truth = 2 * stats.foldnorm(1 / 2**0.5, scale=2**0.5).mean() - 4 / np.pi**0.5
    held = []
    for _ in range(200):
        points = Corpus(random.normal(size=(corpus, 1)), np.arange(corpus), corpus)
        found = points.distance_to(random.normal(1, size=(sample, 1)))
        held.append(abs(found.value - truth) < stats.t.ppf(0.975, corpus - 1) * found.error)
    assert 0.89 < np.mean(held) < 0.99


def test_groups_are_ranked_and_twins_are_not_told_apart(make_study, rows, made):
    made.loc[0, ["a", "b"]] = -9
    rows.iloc[[250, 251, 450], :2] = made.loc[1, ["a", "b"]].to_numpy(float)
    study = make_study(rows.to_dict("list"), made)
    found = eraca_dash.analyze(study)
    ranked = {each["group"]: each for each in found["reference"]}
    assert [each["farther"] for each in ranked.values()] == [False, False, True]
    scale, ids = rows[["a", "b"]].std(ddof=0), study.artifacts["id"]
    for name, own in rows.groupby("group"):
        expected = energy(made[["a", "b"]] / scale, own[["a", "b"]] / scale)
        assert ranked[name]["distance"] == approx(expected, abs=2e-3)
        points = own[["a", "b"]] / scale
        sparse = np.sort(cdist(points, points))[:, 14]  # k = √200, after the row itself
        theirs = np.sort(cdist(made[["a", "b"]] / scale, points))[:, 13]
        assert ranked[name]["reach"] == ((sparse > theirs[:, None]).mean(1) >= 0.05).sum()
    assert ids[0] in found["corpus"]["unreached"] and ids[1] not in found["corpus"]["unreached"]
    assert found["corpus"]["copied"] == [
        {"id": ids[1], "row": 250, "groups": {"near": 2, "twin": 1}}
    ]
    assert [line.question for line in summary(found).lines] == [
        "Which group comes nearest to the corpus?"
    ]
    assert "a corpus of 20 artifacts with" in found["methods"]


def test_a_group_is_judged_on_the_artifacts_own_task(make_study, random):
    centres = {("right", "x"): 0, ("right", "y"): 5, ("swapped", "x"): 5, ("swapped", "y"): 0}
    rows = pd.concat(normal(random, 80, at, group=g, task=t) for (g, t), at in centres.items())
    made = pd.concat([normal(random, 24, 0, task="x"), normal(random, 24, 5, task="y")])
    made["participant"] = list("PQRSTU") * 8
    found = eraca_dash.analyze(make_study(rows.to_dict("list"), made))
    right, swapped = found["reference"]
    assert (right["group"], swapped["reach"], swapped["farther"]) == ("right", 0, True)
    assert right["distance"] < 0.05 and found["corpus"]["by_participant"]
    verdicts = {card["key"]: card["verdict"] for card in found["cards"]}
    assert (verdicts["typicality"], verdicts["style"]) == ("cannot be answered", "no evidence")


def test_what_cannot_be_ranked_is_named(make_study, rows, made, random):
    rows = pd.concat([rows, normal(random, 5, group="tiny")])
    found = eraca_dash.analyze(make_study(rows.to_dict("list"), made))
    assert len(found["reference"]) == 3 and "20 complete rows: tiny." in " ".join(found["notes"])
    study = make_study(rows.to_dict("list"), made[:2], name="two")
    assert "are not ranked against the corpus" in " ".join(eraca_dash.analyze(study)["notes"])
    state, _ = CompareState().resolve(study)
    assert not view.draw(study, state, Canvas())["data"]


@pytest.mark.parametrize(
    ("changes", "corpus", "page"),
    [
        ({}, True, "compare"),
        ({"participant": ["P", "Q"] * 10}, True, "pair"),
        ({"group": "near"}, False, "pair"),
    ],
)
def test_only_a_corpus_without_people_opens_on_compare(
    make_study, rows, made, changes, corpus, page
):
    study = make_study(rows.to_dict("list"), made.assign(**changes))
    assert (has_corpus(study), opening_page(study)) == (corpus, page)
    assert about_people(study) == (page == "pair")
    assert bool(eraca_dash.analyze(study)["reference"]) == corpus


def test_many_groups_are_compared_in_every_pair(make_study, random):
    centres = {f"g{number}": number for number in range(11)} | {"twin": 10}
    rows = pd.concat(normal(random, 60, at, group=name) for name, at in centres.items())
    study = make_study(rows.to_dict("list"))
    found = eraca_dash.analyze(study)
    alike = [(test["a"], test["b"]) for test in found["groups"] if test["verdict"] != "evidence"]
    assert (len(found["groups"]), alike) == (66, [("g10", "twin")])
    state, _ = CompareState(mode="matrix", a="g7", b="g2").resolve(study)
    figure = view.draw(study, state, Canvas())
    cells, _ = figure["data"]
    assert figure["layout"]["meta"]["wide"]
    assert len(set(zip(cells["x"], cells["y"], strict=True))) == 66
    (test,) = chosen_pair(study, state, found, Canvas().cached)
    assert test["metrics"][0]["shift"] < 0 and "; corrected p" in test["sentence"]


def test_stopping_the_shuffles_early_finds_no_more_by_chance(random):
    draws = (random.exponential(size=(2, 15, 1)) for _ in range(300))
    p = np.array([energy_test(a, b, 0, family=50)["p"] for a, b in draws])
    assert 0.02 < (p < 0.05).mean() < 0.08 and (p < 0.001).sum() <= 1


def test_the_generators_of_horn_and_others(samples, tmp_path):
    horn = samples / "horn"
    study = eraca_dash.import_study(
        tmp_path / "horn", backdrop=horn / "generators", artifacts=horn / "original.csv"
    )
    found = eraca_dash.analyze(study, ["density", "LeniencyMetric", "LinearityMetric"])
    ranked = {each["group"]: each for each in found["reference"]}
    expected = {
        "pb-weighted-count": (0.429, 14),
        "notch": (0.521, 4),
        "pb-count": (0.537, 12),
        "GE": (1.728, 0),
        "notch-param": (2.832, 1),
    }
    assert list(ranked)[:3] == list(expected)[:3]
    for name, (distance, reach) in expected.items():
        assert ranked[name]["distance"] == approx(distance, abs=1e-3)
        assert ranked[name]["reach"] == approx(reach, abs=1)


def test_the_answer_owns_up_to_a_group_that_lacks_a_metric(make_study, rows, made):
    rows.loc[rows["group"] == "near", "b"] = np.nan
    (line,) = summary(eraca_dash.analyze(make_study(rows.to_dict("list"), made))).lines
    assert line.effect.startswith("Leaving aside near, which could not be ranked, twin is nearest")


def test_other_tasks_neither_stop_the_ranking_nor_go_unsaid(make_study, rows, made, random):
    elsewhere = normal(random, 50, group="elsewhere", task="z")
    rows = pd.concat([rows.assign(task="x"), rows.assign(task="y"), elsewhere])
    found = eraca_dash.analyze(
        make_study(rows.to_dict("list"), made.assign(task=[*"x" * 18, *"yy"]))
    )
    assert (found["corpus"]["unranked"], found["corpus"]["compared"]) == (["elsewhere"], 18)
    assert "leaves out 2 artifacts" in " ".join(found["notes"])


def test_a_large_corpus_with_no_metric_that_varies(make_study, rows, random):
    made = normal(random, 3_001, participant="original")
    found = eraca_dash.analyze(make_study(rows.assign(a=1.0, b=2.0).to_dict("list"), made))
    assert "are not ranked against the corpus" in " ".join(found["notes"])
