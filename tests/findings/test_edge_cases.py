"""Awkward studies get a right answer or a plain reason."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from eraca_dash.findings.questions.trends import excursions
from eraca_dash.findings.report import question_sections


def verdicts(found):
    for section in question_sections(found):
        shown = "".join([*section.sentences, *(each.to_csv() for each in section.tables.values())])
        assert "nan" not in shown and "None" not in shown
    return {card["key"]: card["verdict"] for card in found["cards"]}


@pytest.mark.parametrize("shape", [(1, 1, 2), (1, 10, 2), (2, 10, 2)])
def test_under_three_people_are_described_but_not_tested(find, people, random, shape):
    found = find(people(random.standard_normal(shape)))
    assert set(verdicts(found).values()) == {"description", "too few to tell"}
    assert found["typicality"]["p"] is None
    assert all(0 <= each["percentile"] <= 1 for each in found["artifacts"])


def test_no_artifacts(find):
    assert set(verdicts(find(None)).values()) == {"too few to tell"}


def test_one_artifact_each_can_show_typicality_alone(find, people, random):
    said = verdicts(find(people(random.normal(3, 0.2, (8, 1, 2)))))
    assert said.pop("typicality") == "evidence"
    assert set(said.values()) == {"description", "too few to tell"}


def test_three_people_can_never_show_a_style(find, people, random):
    found = find(people(random.normal(0, 0.01, (3, 10, 2)) + np.arange(3)[:, None, None]))
    assert (found["style"]["p"], found["style"]["verdict"]) == (approx(1 / 6), "too few to tell")


def test_an_artifact_with_a_missing_value_is_reported(find, people, random):
    artifacts = people(random.standard_normal((4, 10, 2)))
    holed = artifacts.assign(a=artifacts["a"].mask(artifacts.index == 3))
    found, without = find(holed), find(artifacts.drop(index=3))
    assert found["artifacts"][3]["percentile"] is None
    assert found["notes"] == [
        "1 artifact could not be ranked: missing a value of one of the metrics."
    ]
    for key in ("typicality", "style", "convergence", "home_regions", "coverage"):
        assert found[key] == without[key]


def test_metrics_that_cannot_give_a_distance_still_give_a_trend(find, people, random):
    backdrop = {
        "a": random.random(500),
        "b": np.ones(500),
        "c": np.where(np.arange(500) < 400, np.nan, np.arange(500)),
    }
    artifacts = people(random.random((5, 8, 3)), rating=lambda frame: frame["order"] * 1.0)
    found = find(artifacts, backdrop)
    assert found["unused"] == {
        "b": "constant in the backdrop",
        "c": "missing from most of the backdrop",
        "rating": "not in the backdrop",
    }
    assert verdicts(found)["coverage"] == "too few to tell"
    assert (found["trends"][-1]["tau"], found["trends"][-1]["verdict"]) == (1, "evidence")
    alone = find(artifacts, backdrop, metrics=["rating"])
    assert alone["artifacts"][0]["unranked"] == "no chosen metric varies in the backdrop"
    assert verdicts(alone)["trends"] == "evidence"


def test_a_tiny_backdrop_ranks_nothing(find, people, random):
    found = find(people(random.random((4, 8, 2))), random.random((5, 2)))
    assert verdicts(found)["typicality"] == "too few to tell"
    assert "fewer than 20 complete backdrop rows" in found["notes"][0]


def test_orders_that_are_all_tied_say_nothing_about_time(find, people, random):
    said = verdicts(find(people(random.standard_normal((6, 8, 2)), order=1)))
    assert {said[key] for key in ("style", "convergence", "home_regions", "trends")} == {
        "too few to tell"
    }


def test_repeated_artifacts(find, people, random):
    work = random.standard_normal((8, 8, 2))
    work[:, 4:] = work[:, 4:5]
    work[0] = work[0, 0]
    found = find(people(work))
    assert [each["spread_ratio"] for each in found["participants"]] == [None, *[0] * 7]
    assert (found["convergence"]["people"], verdicts(found)["convergence"]) == (7, "evidence")
    assert "one half repeats a single artifact" in found["notes"][0]


def test_everyone_makes_the_same_artifact(find, people):
    found = find(people(np.ones((6, 8, 2))))
    said = verdicts(found)
    assert (said["style"], said["convergence"], said["trends"]) == (
        "no evidence",
        "too few to tell",
        "no evidence",
    )
    assert found["coverage"][0]["reached"] == 1


def test_names_and_the_order_of_rows_change_nothing(find, people, random):
    artifacts = people(random.standard_normal((9, 10, 2)))
    artifacts["order"] //= 2
    coded = artifacts.sample(frac=1, random_state=1)
    coded["participant"] = coded["participant"].map(
        {f"P{n}": f"X{n * 4 % 9}" for n in range(1, 10)}
    )
    first, second = find(artifacts), find(coded)
    for key in ("typicality", "style", "convergence", "home_regions"):
        assert dict(first[key], chance=0) == approx(dict(second[key], chance=0))
    for key in ("cards", "coverage_curve", "trends", "unvisited", "methods"):
        assert first[key] == second[key]


@pytest.fixture
def two_groups(random):
    rows = random.standard_normal((2000, 2))
    return {
        "a": rows[:, 0] + np.repeat([0, 1000], 1000),
        "b": rows[:, 1],
        "group": np.repeat(["near", "far"], 1000),
    }


def test_each_artifact_is_judged_against_its_own_group(find, people, two_groups):
    made = [[[0, 0], [1000, 0], [4, 0], [0, 0], [0, 0], [0, 0]]]
    artifacts = people(made, group=["near", "far", "near", "far", "other", None])
    found = find(artifacts, two_groups)
    ranked = [each["percentile"] for each in found["artifacts"]]
    assert min(ranked[:2]) > 0.8 and max(ranked[2:4]) < 0.01 and ranked[4:] == [None, None]
    assert found["notes"] == [
        "2 artifacts could not be ranked: made under no group of the backdrop."
    ]
    assert found["coverage"][0]["artifacts"] == 4
    chosen = find(artifacts, two_groups, against="near")
    assert [each["percentile"] for each in chosen["artifacts"]] == [
        *ranked[:4],
        ranked[0],
        ranked[0],
    ]
    assert chosen["exploratory"]


def test_a_change_of_group_is_no_trend(find, people, random, two_groups):
    artifacts = people(random.standard_normal((8, 10, 2)))
    later = artifacts["order"] > 5
    artifacts = artifacts.assign(
        a=artifacts["a"] + 1000 * later, group=np.where(later, "far", "near")
    )
    assert verdicts(find(artifacts, two_groups))["trends"] == "no evidence"


@pytest.mark.parametrize("role", ["condition", "group"])
def test_what_a_condition_or_group_does_to_everyone_is_no_style(find, people, random, role):
    artifacts = people(random.standard_normal((20, 10, 2)), **{role: np.repeat(["x", "y"], 100)})
    artifacts["a"] += np.repeat([0, 3], 100)
    backdrop = {"a": random.standard_normal(1000), "b": random.standard_normal(1000)}
    backdrop |= {"group": np.repeat(["x", "y"], 500)} if role == "group" else {}
    assert verdicts(find(artifacts, backdrop))["style"] == "no evidence"


def test_a_person_in_two_conditions_counts_once(find, people, random):
    artifacts = pd.concat(
        people(random.standard_normal((4, 6, 2)), condition=name) for name in "xy"
    )
    found = find(artifacts)
    assert len(found["series"]) == 8
    assert {
        found[key]["people"] for key in ("typicality", "style", "convergence", "home_regions")
    } == {4}


def test_a_random_walk_is_neither_a_style_nor_a_home(find, people, random):
    found = find(people(0.3 * random.standard_normal((24, 10, 2)).cumsum(1)))
    assert (verdicts(found)["style"], found["style"]["p"]) == ("no claim", None)
    assert verdicts(found)["home_regions"] == "no claim"


@pytest.mark.parametrize(
    ("ranked", "trips", "came_back"),
    [
        ([0.5, 0.6], 0, None),
        ([0.01, 0.02, 0.5, np.nan], 1, True),
        ([0.5, 0.01, 0.5, 0.01], 2, False),
        ([], None, None),
    ],
)
def test_excursions(ranked, trips, came_back):
    assert excursions(np.array(ranked)) == (trips, came_back)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_faults_gets_answers_in_words(find, seed):
    random = np.random.default_rng(seed)

    def table(rows):
        columns = (
            {"group": random.choice(["g", "h", "i"][: 1 + seed % 3], rows)} if seed % 2 else {}
        )
        for name in "abcd"[: 1 + seed // 3 % 4]:
            values = random.integers(0, random.choice([1, 2, 50, 50]), rows) * random.choice(
                [1e-9, 1, 1e9]
            )
            holes = random.random(rows) < random.choice([0, 0, 0.3, 1])
            columns[name] = np.where(holes, random.choice([np.nan, np.inf]), values)
        return columns

    count = random.choice([1, 5, 150])
    roles = {"participant": ["A", "B", "C", "D"], "condition": ["", "x", "y"], "order": range(40)}
    made = table(count) | {role: random.choice(values, count) for role, values in roles.items()}
    found = find(made, table(random.choice([1, 30, 300])))
    assert len(verdicts(found)) == 7
    assert all(
        (each["percentile"] is None) == bool(each["unranked"]) for each in found["artifacts"]
    )
