import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import eraca_dash
from eraca_dash.answers import correlation
from eraca_dash.answers.analysis import relations
from eraca_dash.answers.correlation import correlate
from eraca_dash.answers.measures import measure_titles
from eraca_dash.findings.tasks import say_not_a_task


def scipy_p(x, y, shuffles):
    ranks = stats.rankdata(x)

    def size(other, axis):
        return np.abs(stats.pearsonr(ranks, other, axis=axis).statistic)

    options = {"permutation_type": "pairings", "alternative": "greater", "n_resamples": shuffles}
    return stats.permutation_test([stats.rankdata(y)], size, **options, random_state=0).pvalue


def test_conditions_and_differences_agree_with_scipy(study, work, survey, eraca):
    found = eraca_dash.relate_answers(study, "ownership", "mean_width")
    x = work.pivot_table("width", "participant", "condition")
    y = survey.pivot_table("ownership", "who", "tool")
    pairs = [(x[name], y[name]) for name in ("nudged", "plain")]
    pairs.append((x["plain"] - x["nudged"], y["plain"] - y["nudged"]))
    assert found["minus"].tolist() == ["", "", "nudged"]
    assert found["rho"].tolist() == pytest.approx([stats.spearmanr(*p).statistic for p in pairs])
    assert found["p"].tolist() == pytest.approx([scipy_p(*pair, np.inf) for pair in pairs])
    holm = np.maximum.accumulate(np.sort(found["p"]) * [3, 2, 1]).clip(max=1)
    assert np.sort(found["p_holm"]) == pytest.approx(holm)
    printed = json.loads(eraca("answers", study.folder, "--json").output)
    in_python = eraca_dash.relate_answers(study)
    assert set(in_python["measure"]) == {"typicality"} and len(in_python) == 6
    pd.testing.assert_frame_equal(pd.DataFrame(printed)[in_python.columns], in_python)
    assert "Within people: plain − nudged" in eraca("answers", study.folder).output


def test_random_shuffles_agree_with_scipy_whoever_is_listed_first():
    random = np.random.default_rng(0)
    x = random.normal(size=30)
    y = (0.4 * x + random.normal(size=30)).round()
    assert correlate(x, y)["p"] == pytest.approx(scipy_p(x, y, 20_000), abs=0.015)
    assert correlate(x[::-1], y[::-1]) == correlate(x, y)


def test_the_interval_holds_the_true_value_95_times_in_100(monkeypatch):
    monkeypatch.setattr(correlation, "SHUFFLES", 9)
    random, true = np.random.default_rng(0), 6 / np.pi * np.arcsin(0.5 / 2)
    draws = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], (600, 20))
    found = [correlate(*draw.T) for draw in draws]
    assert 0.93 < np.mean([each["low"] < true < each["high"] for each in found]) < 0.98


def null_study(random, people=16):
    """People, conditions and tasks all move both the measure and the answer, each on its own."""
    person, condition = np.repeat(np.arange(people), 2), np.tile([0, 1], people)
    task = random.integers(0, 3, 2 * people)
    places = pd.DataFrame({"participant": person, "condition": condition, "task": task}).astype(str)

    def drawn():
        own = random.normal(size=people)[person] + random.normal(size=2 * people)
        return own + 2 * condition + 1.5 * task

    answers = places.assign(question="q", value=drawn().round())
    return SimpleNamespace(artifacts=places.assign(a=drawn()), answers=answers, has_tasks=True)


def test_about_one_null_study_in_twenty_fires(monkeypatch):
    monkeypatch.setattr(correlation, "SHUFFLES", 599)
    random = np.random.default_rng(0)
    found = [relations(null_study(random), ["q"], ["mean_a"], None) for _ in range(100)]
    assert 0.01 < np.mean([test["p"] < 0.05 for tests in found for test in tests]) < 0.08
    assert np.mean([any(test["p_holm"] < 0.05 for test in tests) for tests in found]) < 0.09


def test_one_answer_a_person_has_no_differences_and_a_constant_one_no_test(study, survey):
    eraca_dash.add_answers(study, pd.DataFrame({"who": survey["who"].unique(), "same": 3}))
    found = eraca_dash.relate_answers(study, "same", "mean_width")
    assert found["verdict"].tolist() == ["does not vary"] * 2


def test_each_measure_on_offer_is_a_column_of_the_measures_table(study, tmp_path):
    table = pd.read_csv(eraca_dash.export(study, tmp_path / "measures.csv"))
    assert set(measure_titles(study)) <= set(table)


def test_a_label_that_looks_like_a_task_explains_no_claim(make_study):
    random, prompt = np.random.default_rng(0), np.arange(30) % 3
    who = [f"P{number}" for number in range(30)]
    made = {"participant": who, "prompt": prompt.astype(str), "a": 9 * prompt + random.random(30)}
    study = make_study(artifacts=made)
    eraca_dash.add_answers(study, pd.DataFrame({"who": who, "ease": prompt}))
    assert eraca_dash.relate_answers(study, "ease", "mean_a")["verdict"][0] == "no evidence"
    say_not_a_task(study, "prompt")
    assert eraca_dash.relate_answers(study, "ease", "mean_a")["verdict"][0] == "evidence"
