import re

import numpy as np
import pytest

from eraca_dash.debrief.figures import debrief_of
from eraca_dash.debrief.plan import save_debrief_plan
from eraca_dash.debrief.questions import questions


@pytest.fixture
def suggested(make_study):
    """Each heading's question, for a path over a standard normal cloud whose y is in thousands."""
    random = np.random.default_rng(0)
    cloud = {"x": random.normal(size=4000), "y": 1000 * random.normal(size=4000)}

    def suggest(path, backdrop=cloud, **more):
        x, y = np.array(path, float).T
        study = make_study(backdrop, {"x": x, "y": 1000 * y} | more)
        save_debrief_plan(study, pairs=[("x", "y")])
        asked = questions(debrief_of(study, "All"), 0)
        suggest.study = study
        return {heading: (each, words) for each in asked for heading, words in each.reasons}

    return suggest


def test_each_kind_of_artifact_is_found(suggested):
    found = suggested([(-1, 0), (-1, 0.9), (1.5, 1), (2.4, 2), (1, 1), (0, 0.5), (-1, 0.05)])
    assert found["Most unusual"][0].at == 3
    assert found["Biggest jump"][0].at == 2
    assert found["Biggest jump"][1] == "After number 2, “x” went from -1 to 1.5."
    assert found["A return"][0].at == 6
    assert found["A return"][1] == "It is close to number 1, after going as far as number 4."


@pytest.mark.parametrize("point", [(0.7, 0.3), (-1, 1), (0, -2), (40, 0)])
def test_the_share_in_denser_places_is_that_of_a_normal_cloud(suggested, point):
    # With this many rows, the distance to 316 neighbours gives the share to about two points.
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    found = suggested([point], backdrop={"x": x, "y": 1000 * y})
    said = int(re.search(r"(\d+)%", found["Most unusual"][1])[1])
    assert said == pytest.approx(100 * (1 - np.exp(-np.dot(point, point) / 2)), abs=6)


def test_a_gap_between_two_crowds_is_more_unusual_than_either(suggested):
    random = np.random.default_rng(2)
    crowds = {
        "x": random.normal(size=4000) + np.resize([-5, 5], 4000),
        "y": 1000 * random.normal(size=4000),
    }
    assert suggested([(-5, 0), (0, 0), (6, 0)], backdrop=crowds)["Most unusual"][0].at == 1


def test_what_they_never_made_is_common_and_far_from_their_work(suggested):
    path = [(1, 0), (1.2, 0.5), (0.8, -0.5)]
    row = suggested(path)["Never made"][0].example
    point = suggested.study.backdrop.take([row])[["x", "y"]].to_numpy()[0] / [1, 1000]
    assert np.linalg.norm(point - path, axis=1).min() > 0.8
    assert np.linalg.norm(point) < 1.2


def test_a_straight_line_has_no_return(suggested):
    assert "A return" not in suggested([(step / 2, 0) for step in range(-4, 5)])


def test_a_change_of_condition_is_no_jump_and_no_return(suggested):
    found = suggested([(0, 0), (0.2, 0), (3, 3), (3, 3.1), (0, 0)], condition=list("aabbc"))
    assert found["Biggest jump"][0].at == 1
    assert "A return" not in found


def test_an_artifact_with_no_value_is_stepped_over(suggested):
    found = suggested([(0, 0), (np.nan, 9), (2, 0), (2.1, 0)])
    assert found["Biggest jump"][0].at == 2
    assert found["Biggest jump"][1].startswith("After number 1,")


def test_with_no_backdrop_the_odd_one_out_is_offered(suggested):
    found = suggested([(0, 0), (0.1, 0.1), (5, 5), (0.2, 0)], backdrop=None)
    assert found["Most unusual"][0].at == 2
    assert "Never made" not in found


def test_the_example_comes_from_the_group_they_worked_under(suggested):
    random = np.random.default_rng(1)
    groups = np.repeat(["a", "b"], [3000, 300])
    cloud = {"x": random.normal(size=3300), "y": 1000 * random.normal(size=3300), "group": groups}
    assert groups[suggested([(1, 1)], backdrop=cloud, group="b")["Never made"][0].example] == "b"


def test_an_artifact_is_unusual_for_its_own_group_and_unranked_with_none(suggested):
    random = np.random.default_rng(3)
    cloud = {
        "x": random.normal(size=4000) + np.resize([0, 10], 4000),
        "y": 1000 * random.normal(size=4000),
        "group": np.resize(["a", "b"], 4000),
    }
    path = [(50, 0), (10, 0), (10, 0.5)]
    found = suggested(path, backdrop=cloud, group=[None, "b", "a"])["Most unusual"]
    assert (found[0].at, "99%" in found[1]) == (2, True)
