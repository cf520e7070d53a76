import json
import re

import numpy as np

from eraca_dash.findings.api import analyze


def test_json_is_what_analyze_returns(eraca, small_study):
    printed = eraca("findings", small_study.folder, "--metrics", "width, doors", "--json").stdout
    assert json.loads(printed) == analyze(small_study, ["width", "doors"])


def test_the_table_marks_each_exploratory_answer(eraca, small_study):
    printed = eraca("findings", small_study.folder, "--metrics", "width,doors").stdout
    assert "TYPICALITY [exploratory]" in printed and "CONDITIONS [exploratory]" in printed
    for card in analyze(small_study, ["width", "doors"])["cards"]:
        assert card["sentence"] in " ".join(printed.split())


def test_plan(eraca, small_study):
    assert "study's plan" in eraca("plan", small_study.folder, "--metrics", "width,doors").stdout
    assert (
        "were Width and Doors. These metrics are the study's plan"
        in eraca("findings", small_study.folder, "--methods").stdout
    )
    assert "all the study's metrics" in eraca("plan", small_study.folder, "--drop").stdout
    assert "no metric 'x'" in eraca("plan", small_study.folder, "--metrics", "x", fails=True).stderr


def test_exclude(eraca, small_study):
    folder = small_study.folder
    assert "Give a reason" in eraca("exclude", folder, "P1", fails=True).stderr
    assert (
        "order 9"
        in eraca("exclude", folder, "P1", "--order", 9, "--reason", "x", fails=True).stderr
    )
    assert "23 of 24" in eraca("exclude", folder, "P1", "--order", 1, "--reason", "practice").stdout
    assert "17 of 24" in eraca("exclude", folder, "P2", "--reason", "left").stdout
    assert "23 of 24" in eraca("exclude", folder, "P2", "--undo").stdout


def test_each_participants_numbers_come_on_request(eraca, small_study):
    assert "Percentiles by participant" not in eraca("findings", small_study.folder).stdout
    printed = eraca("findings", small_study.folder, "--participants").stdout
    assert "Percentiles by participant" in printed


GENERATORS = {name: np.arange(60.0) for name in "abcd"} | {"group": ["ga"] * 30 + ["mc"] * 30}


def test_generators_alone_are_compared_without_empty_answers(eraca, make_study):
    printed = eraca("findings", make_study(GENERATORS, None).folder, "--metrics", "a,b,c,d").stdout
    assert "ga and mc differ" in printed and printed.endswith(" all\n")
    assert "Too few to tell" not in printed and "no artifacts" in printed


def test_ungrouped_artifacts_come_with_their_remedy(eraca, make_study):
    study = make_study(GENERATORS, {name: [1.0, 2.0] for name in "abcd"} | {"participant": "P1"})
    printed = eraca("findings", study.folder).stdout
    assert "--against GROUP" in printed and "Trends by metric" not in printed
    assert "--against GROUP" not in eraca("findings", study.folder, "--against", "ga").stdout


def test_sentence_and_table_give_a_difference_in_the_same_unit(eraca, make_study):
    random = np.random.default_rng(0)
    made = {
        "a": random.normal(0, np.repeat([0.3, 2], 24)),
        "participant": [f"P{n % 4}" for n in range(48)],
        "condition": np.repeat(["plain", "wild"], 24),
    }
    printed = eraca("findings", make_study({"a": random.normal(size=500)}, made).folder).stdout
    said, listed = re.findall(r"−([\d.]+)\s+percentile\s+points", printed)
    assert said == listed and float(said) > 10
