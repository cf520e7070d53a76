from datetime import date

import numpy as np
import pytest

import eraca_dash
from eraca_dash.errors import EracaError
from eraca_dash.findings.api import analyze
from eraca_dash.findings.paragraph import methods_paragraph
from eraca_dash.findings.plan import save_plan
from eraca_dash.findings.tables import measures_table
from eraca_dash.study.artifacts import exclude, include
from eraca_dash.study.columns import Provenance
from eraca_dash.study.metrics import Metric


def marked(findings):
    marks = {findings["exploratory"], "exploratory" in findings["methods"]}
    marks |= {card["exploratory"] for card in findings["cards"]}
    assert len(marks) == 1
    return marks.pop()


def test_only_all_metrics_or_the_plan_escape_the_exploratory_mark(small_study):
    pair = ["height", "width"]
    assert not marked(analyze(small_study))
    assert marked(analyze(small_study, pair))
    assert marked(analyze(small_study, seed=1))

    save_plan(small_study, ["doors"])
    save_plan(small_study, pair)
    save_plan(small_study, pair[::-1])
    planned = analyze(small_study)
    assert planned["metrics"] == ["width", "height"] and not marked(planned)
    assert (
        f"saved on {date.today()}, when the study held 24 artifacts; it replaced 1 earlier plan."
        in planned["methods"]
    )
    assert marked(analyze(small_study, ["doors"]))

    save_plan(small_study, None)
    assert len(analyze(small_study)["metrics"]) == 3 and marked(analyze(small_study, pair))


def test_hidden_metrics_are_left_out_in_the_open(small_study):
    small_study.save_metrics(Metric("doors", "Doors", hidden=True))
    findings = analyze(small_study)
    assert findings["basis"] == "All metrics but 1 hidden"
    assert "but for those hidden in it (Doors)" in findings["methods"]


def test_exclusions_are_honoured_reported_and_undone(small_study):
    before = analyze(small_study)
    exclude(small_study, participant="P2", reason="P2 misread the task")
    exclude(small_study, artifact=before["artifacts"][0]["id"], reason="practice")
    findings = analyze(small_study)
    assert (findings["typicality"]["people"], findings["coverage"][0]["artifacts"]) == (3, 17)
    told = "We excluded 1 artifact (practice) and 1 participant (P2 misread the task): 7 artifacts"
    assert told in findings["methods"]
    assert "P2" not in methods_paragraph(small_study, findings, reasons=False)
    include(small_study, participant="P2")
    include(small_study, artifact=before["artifacts"][0]["id"])
    assert analyze(small_study) == before


def test_the_paragraph_states_the_backdrop_the_sample_and_the_seed(make_study):
    rows = np.random.default_rng(0).random((4, 25_000))
    made = {name: [0.5] for name in "abcd"}
    study = make_study(
        dict(zip("abcd", rows, strict=True)), made, provenance=Provenance("enumerated")
    )
    paragraph = analyze(study, seed=7)["methods"]
    for fact in ("all 25,000 artifacts", "a random sample of 20,000", "seed 7", "Kreminski, M."):
        assert fact in paragraph


def test_results_are_kept_but_not_shared(small_study):
    steps = []
    eraca_dash.analyze(small_study, progress=lambda done, _: steps.append(done))["cards"].clear()
    assert len(steps) > 2 and steps == sorted(steps)
    assert analyze(small_study, progress=lambda *_: pytest.fail("computed again"))["cards"]


def test_measures_table(small_study):
    table = measures_table(analyze(small_study))
    assert table["condition"].tolist() == ["plain", "plain", "nudged", "nudged"]
    assert (
        table[
            ["typicality", "cells_at_common_count", "spread_ratio", "home_percentile", "tau_doors"]
        ]
        .notna()
        .all(axis=None)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["widht"]}, "Did you mean 'width'"),
        ({"metrics": []}, "at least one"),
        ({"against": "x"}, "no groups"),
    ],
)
def test_bad_choices(small_study, options, message):
    with pytest.raises(EracaError, match=message):
        analyze(small_study, **options)


def test_a_study_with_no_backdrop(make_study):
    cards = analyze(make_study(None, {"a": [1.0, 2.0]}))["cards"]
    needing = [card["key"] for card in cards if "needs a backdrop" in card["sentence"]]
    assert needing == ["coverage", "typicality", "home_regions"]


def test_designs_have_no_findings(make_study):
    with pytest.raises(EracaError, match="eraca surprise"):
        analyze(make_study(None, {"a": [1.0, 2.0]}, settings={"designs": True}))


def test_a_planned_metric_cannot_be_made_a_parameter(small_study):
    save_plan(small_study, ["width", "doors"])
    with pytest.raises(EracaError, match="plan rests on doors"):
        eraca_dash.mark(small_study, parameters=["doors"])
    assert eraca_dash.mark(small_study, parameters=["height"]).parameters == ["height"]
    with pytest.raises(EracaError, match="Leave out height"):
        eraca_dash.analyze(small_study, ["width", "height"])
