"""The paper's own study, on the pair of its Figure 5."""

import pytest
from pytest import approx

from eraca_dash.findings.api import analyze
from eraca_dash.redactionist.api import erasure_study
from eraca_dash.redactionist.definitions import METRICS


@pytest.fixture(scope="module")
def found(pilot):
    return analyze(pilot, ["avgWordPosition", "distBetweenFirstAndLastWords"])


def test_coverage(found):
    grids = found["coverage"]
    assert [(each["reached"], each["occupied"]) for each in grids] == [
        (19, 25),
        (32, 90),
        (37, 317),
    ]
    band = [each[edge] for each in grids for edge in ("random_low", "random_high")]
    assert band == approx([9, 14, 19, 28, 29, 38], abs=1)


def test_the_poems_are_unusual(found):
    test = found["typicality"]
    assert (test["median"], test["mean"], test["p"]) == approx((0.22, 0.33, 0.03), abs=0.01)
    assert test["rare"] == 8


def test_style_convergence_and_homes(found):
    assert (found["style"]["r2"], found["style"]["p"]) == approx((0.187, 11 / 24), abs=5e-4)
    people = found["participants"]
    assert [each["spread_ratio"] for each in people] == approx([0.61, 1.30, 1.24, 1.51], abs=0.005)
    assert (found["convergence"]["ratio"], found["convergence"]["p"]) == approx(
        (1.1, 0.66), abs=0.005
    )
    assert [each["home_percentile"] for each in people] == approx(
        [0.52, 0.57, 0.97, 0.76], abs=0.04
    )
    assert found["home_regions"]["p"] == approx(0.93, abs=0.02)


def test_trends(found):
    numbers = [each[key] for each in found["trends"] for key in ("tau", "p_holm")]
    assert numbers == approx([0.11, 0.71, -0.13, 0.71], abs=0.005)


def test_four_people_show_only_that_the_poems_are_unusual(found):
    verdicts = [card["verdict"] for card in found["cards"]]
    assert verdicts == ["description", "evidence", *["no evidence"] * 4, "description"]
    assert found["cards"][1]["sentence"].startswith("The artifacts are unusual")
    for card in found["cards"][2:6]:
        assert "not proof" in card["caution"] and "only a large effect" in card["caution"]


def test_an_erasure_study_uses_the_papers_seven_and_its_pair(tmp_path):
    text = "The old dogs chase the small cats and the quiet birds sing sweet songs in green fields."
    found = analyze(erasure_study(tmp_path / "poems", text))
    assert found["metrics"] == [metric.name for metric in METRICS[:7]] and not found["exploratory"]
    assert found["pair"] == ["avgWordPosition", "distBetweenFirstAndLastWords"]
