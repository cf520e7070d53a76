from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from pytest import approx

from eraca_dash.compare.figures import view as compare
from eraca_dash.compare.figures.groups import enclosed_shares
from eraca_dash.compare.state import MODES
from eraca_dash.findings.figures import view as findings
from eraca_dash.findings.question import questions
from eraca_dash.plotting.canvas import Canvas

NAME = "<b>%{x}</b>"


def view(page, study, **fields):
    return page.VIEW.State(**fields).resolve(study)[0]


def texts(figure):
    return [note["text"] for note in figure["layout"]["annotations"]]


@pytest.fixture
def generators(make_study):
    """The second group is the first, ten times over; the third lies to the right."""
    rows = np.random.default_rng(0).standard_normal((200, 2))
    a, b = np.concatenate([np.tile(rows, (11, 1)), rows + np.array([8, 0])]).T
    groups = np.repeat(["few", "many", NAME], [200, 2000, 200])
    made = {"a": [0.0, 8.0], "b": [0.0, 0.0], "group": ["few", NAME]}
    return make_study({"a": a.copy(), "b": b.copy(), "group": groups}, made)


def test_every_findings_plot_is_valid_and_keeps_the_exploratory_mark(small_study):
    kept = {}
    canvas = Canvas(
        vector=True, cached=lambda key, make: kept.get(key) or kept.setdefault(key, make())
    )
    for card in ("", *(name for question in questions() for name in question.plots)):
        if card == "diversity":  # two people a condition are too few; test_diversity.py draws it
            continue
        figure = findings.draw(
            small_study, view(findings, small_study, card=card, analysed=("width", "doors")), canvas
        )
        assert go.Figure(figure).data and "Exploratory" in texts(figure)
    assert "Exploratory" not in texts(
        findings.draw(small_study, view(findings, small_study), canvas)
    )


def test_a_study_with_no_artifacts_says_so(make_study):
    study = make_study({"a": [1.0, 2.0], "b": [2.0, 1.0]})
    for card in ("", "coverage", "homes"):
        assert (
            "Too few" in texts(findings.draw(study, view(findings, study, card=card), Canvas()))[0]
        )


def test_groups_of_unequal_size_compare_as_shares(generators):
    state = view(compare, generators, a="few", b="many", x="a", y="b")
    table = compare.numbers(generators, state)
    assert table["share of few"].tolist() == approx(table["share of many"].tolist())
    assert table["count of many"].sum() == 2000
    _, few, many = compare.draw(generators, state, Canvas())["layout"]["images"]
    assert few["source"] == many["source"]
    assert (
        compare.draw(generators, replace(state, mode="difference"), Canvas())["data"][0]["text"]
        == []
    )


def test_the_difference_map_marks_each_side(generators):
    state = view(compare, generators, a="few", b=NAME, x="a", y="b", mode="difference")
    signs = compare.draw(generators, state, Canvas())["data"][0]
    assert {(sign, x > 4) for sign, x in zip(signs["text"], signs["x"], strict=True)} == {
        ("+", True),
        ("−", False),
    }


def test_an_artifact_shows_over_its_own_group(generators):
    figure = compare.draw(generators, view(compare, generators, x="a", y="b"), Canvas())
    assert [list(trace["x"]) for trace in figure["data"][:3]] == [[8], [0], []]


@pytest.mark.parametrize("mode", MODES)
def test_groups_names_stay_text(generators, mode):
    figure = compare.draw(
        generators, view(compare, generators, mode=mode, a="few", b=NAME), Canvas()
    )
    del figure["layout"]["meta"]  # shown as text, by the page
    assert go.Figure(figure).data
    assert NAME not in str(figure) and "&lt;b&gt;&#37;{x}" in str(figure)


def test_contours_enclose_the_stated_share():
    counts = np.histogram2d(*np.random.default_rng(0).standard_normal((2, 50_000)), 80)[0]
    shares = enclosed_shares(counts)[6:-6, 6:-6]
    assert [counts[shares <= level].sum() / 50_000 for level in (0.5, 0.9)] == approx(
        [0.5, 0.9], abs=0.015
    )


def test_conditions(small_study):
    state = view(compare, small_study)
    figure, table = compare.draw(small_study, state, Canvas()), compare.numbers(small_study, state)
    assert go.Figure(figure).data
    means = table.groupby("condition")["typicality"].mean()
    assert list(figure["data"][8]["y"]) == approx(means.tolist())


def test_a_link_that_names_what_the_study_lacks_opens_with_a_notice(generators):
    state, notices = compare.VIEW.State(a="gone", analysed=("a", "lost"), against="none").resolve(
        generators
    )
    assert (state.a, state.analysed, state.against, len(notices)) == (NAME, ("a",), "", 3)
