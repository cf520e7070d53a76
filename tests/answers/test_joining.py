import pandas as pd
import pytest

import eraca_dash
from eraca_dash import EracaError, add_answers


def test_adding_again_doubles_nothing_and_a_changed_cell_is_a_correction(study, survey):
    before = study.answers.copy()
    again = add_answers(study, survey)
    assert (again.new, again.changed, again.already_there) == (0, 0, 28)
    assert again.joined_by == {"participant": "who", "condition": "tool"}
    pd.testing.assert_frame_equal(study.answers, before)
    survey.loc[0, "ownership"] = 9
    assert add_answers(study, survey).changed == 1
    assert (len(study.answers), study.answers["value"][0]) == (28, 9)


def test_who_did_not_match_is_listed_and_not_stored(study, files, eraca):
    (file,) = files(
        more="Name;Condition;fun;remark\n PERSON1 ;Plain;3,5;I am Zoe\nStranger;plain;2,5;x\n"
        "Person2;other;1,5;y\n"
    )
    said = eraca("answers", study.folder, file).output
    assert "Stranger (not in the study), Person2 (made nothing under other)" in said
    assert "no answer in this file: Person2, Person3" in said
    study.refresh()
    assert study.answers.values.tolist()[28:] == [["Person1", "plain", "", "fun", 3.5]]
    stored = b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
    assert b"Stranger" not in stored and b"Zoe" not in stored
    assert "Removed 1 answer." in eraca("answers", study.folder, "--remove", "fun").output


def test_ratings_are_not_taken_for_numbered_participants(make_study, files):
    study = make_study(artifacts={"participant": ["001", "002", "003"], "a": [1.0, 2, 3]})
    (file,) = files(s="fun,subject\n2,1\n3,2\n1,3\n")
    add_answers(study, file)
    assert study.answers.set_index("participant")["value"].to_dict() == {
        "001": 2,
        "002": 3,
        "003": 1,
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("who,fun\nPerson1,1\nPerson1,2\n", "Rows 2 and 3 give Person1 different answers to 'fun'"),
        ("who,fun\nAnn,1\nBo,2\n", "No column holds the study's participants"),
        ("participant,fun\nAnn,1\nBo,2\n", "No row matches"),
        ("who,fun\nPerson1,Agree\nPerson2,Disagree\n", "no column of numbers"),
    ],
)
def test_an_unclear_file_adds_nothing(study, files, content, cause):
    with pytest.raises(EracaError, match=cause):
        add_answers(study, *files(bad=content))
    assert len(eraca_dash.open_study(study.folder).answers) == 28


@pytest.mark.parametrize(
    ("roles", "keys", "rows"),
    [
        ({"condition": "model", "task": "prompt"}, ["worker_id", "model", "prompt"], 80),
        ({"condition": "model"}, ["worker_id", "model"], 56),
        ({}, ["worker_id"], 32),
    ],
)
def test_metaphors(samples, tmp_path, roles, keys, rows):
    made = pd.read_csv(samples / "metaphors" / "event_blocks.csv")
    made = made[["session_id", "worker_id", "model", "prompt", "num_queries"]]
    study = eraca_dash.import_study(tmp_path / "s", artifacts=made, **roles)
    file = samples / "metaphors" / "survey_responses.csv"
    added = add_answers(study, file)
    assert (list(added.joined_by.values()), added.new, added.unmatched) == (keys, rows * 7, [])
    ease = study.answers.query("question == 'ease'")["value"]
    expected = pd.read_csv(file).groupby(keys, sort=False)["ease"].mean()
    assert ease.tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize(
    "cells", [["1 - Never", "2", "3", "4", "5 (très)"], [f"{n} = Label" for n in range(1, 6)]]
)
def test_a_scale_with_labels_keeps_its_ends(study, files, cells):
    rows = "".join(f"Person{n},{cell}\n" for n, cell in enumerate([*cells, "dunno"], 1))
    added = add_answers(study, *files(scale=f"who,fun\n{rows}"))
    assert study.answers["value"].tolist()[28:] == [1, 2, 3, 4, 5]
    assert "dunno" in str(added)
