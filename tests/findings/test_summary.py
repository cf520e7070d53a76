"""What a reader meets first: the answers, and the conditions' forest plot."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import eraca_dash
from eraca_dash.compare.conditions import FOREST
from eraca_dash.findings import analyze, comparison_sections, question_sections, summary
from eraca_dash.plotting.canvas import Canvas


@pytest.fixture
def four_conditions(make_study, random):
    """Five people do each. Work in z is far wider than the generator's."""
    condition = np.tile(np.repeat(list("wxyz"), 8), 5)
    made = {name: random.normal(0, np.where(condition == "z", 6, 1)) for name in "ab"}
    made |= {"participant": np.repeat(list("PQRST"), 32), "condition": condition}
    return make_study({name: random.standard_normal(600) for name in "ab"}, made)


def test_the_command_and_the_report_open_with_the_answers(four_conditions, eraca, tmp_path):
    found = analyze(four_conditions)
    mean, low, high = (found["typicality"][key] for key in ("mean", "low", "high"))
    printed = " ".join(eraca("findings", four_conditions.folder).stdout.split())
    report = eraca_dash.export(four_conditions, tmp_path / "report.html").read_text("utf-8")
    for text, next_part in ((printed, "METRICS"), (report, 'id="views"')):
        assert f"{mean:.1%} [{low:.1%}, {high:.1%}]" in text[: text.index(next_part)]
        assert text.count("only a large effect could show") == 1
    assert "Standardised difference" in report


def test_conditions_share_one_forest_plot(four_conditions):
    found = analyze(four_conditions)
    (trace,) = FOREST.draw(four_conditions, found, Canvas())["data"]
    assert len(trace["x"]) == 18
    means = pd.DataFrame(found["series"]).pivot(index="participant", columns="condition")
    for row, (a, b) in enumerate(combinations("wxyz", 2), 6):
        changes = (means["typicality"][b] - means["typicality"][a]).to_numpy(float)
        changes = changes / changes.std(ddof=1)
        high = stats.ttest_1samp(changes, 0).confidence_interval().high
        assert trace["x"][row] == approx(changes.mean())
        assert trace["x"][row] + trace["error_x"]["array"][row] == approx(high)
    differing = [test for test in found["conditions"] if test["verdict"] == "evidence"]
    (section,) = comparison_sections(found)
    assert differing and section.sentences[:-1] == [test["sentence"] for test in differing]
    assert f"{18 - len(differing)} other comparisons" in section.sentences[-1]


def test_what_cannot_be_answered_folds_into_one_line(make_study, random):
    made = {name: random.standard_normal(12) for name in "ab"}
    found = analyze(make_study(None, made | {"participant": list("ABCDEFGHIJKL")}))
    brief = summary(found)
    assert [line.question for line in brief.lines] == ["Do people make the same things?"]
    assert [section.key for section in question_sections(found)] == ["diversity"]
    assert "coverage, typicality, style" in brief.left_open and len(brief.reasons) == 6
