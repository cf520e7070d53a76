"""One file and one line add a question everywhere. tests/browser/test_findings.py has the page."""

import json

import numpy as np

import eraca_dash

BACKDROP = {"a": np.linspace(0, 5, 100), "b": np.arange(100.0) % 7}


def everywhere(eraca, study):
    found = json.loads(eraca("findings", study.folder, "--json").stdout)
    printed = eraca("findings", study.folder, "--participants").stdout
    report = eraca_dash.export(study, study.folder.with_suffix(".html")).read_text("utf-8")
    return found, printed, report


def test_it_reaches_the_json_the_command_and_the_report(toy_question, eraca, make_study):
    made = {"a": [1.0, 2.0, 3.0, 4.0], "b": [2.0, 1.0, 4.0, 3.0], "participant": list("xxxy")}
    found, printed, report = everywhere(eraca, make_study(BACKDROP, made))
    assert found["most_made"] == 3
    assert found["cards"][-1]["sentence"] == "The busiest made 3 artifacts."
    for text in (printed, report):
        assert "Who made the most?" in text and "The busiest made 3 artifacts." in text
        assert "The busiest people" in text
    assert toy_question.method in found["methods"] and toy_question.method in report
    assert "Pieces finished" in report


def test_it_says_when_it_cannot_be_answered(toy_question, eraca, make_study):
    made = {"a": [1.0, 2.0], "b": [2.0, 1.0], "participant": ["x", "x"]}
    found, printed, report = everywhere(eraca, make_study(BACKDROP, made))
    assert found["cards"][-1]["verdict"] == "cannot be answered" and "most_made" not in found
    assert "It takes two to compete." in printed and "It takes two to compete." in report
    assert toy_question.method not in found["methods"] and "Pieces finished" not in report
