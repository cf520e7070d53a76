import json

from eraca_dash.workflows.findings import analyze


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
