import shutil
from urllib.parse import urlencode
from zipfile import ZipFile

import pandas as pd

import eraca_dash
from eraca_dash import add_answers, export, relate_answers
from eraca_dash.answers.api import remove_answers
from eraca_dash.debrief.withdrawal import in_words, withdraw
from eraca_dash.exporting.deposit_in import import_deposit
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study.artifacts import exclude, include
from eraca_dash.study.links import create_link
from eraca_dash.study.names import participant_codes

VIEW = "#page=answers&answer=salary&measure=mean_width"


def people(study):
    return relate_answers(study, "salary", "mean_width")["people"].tolist()


def test_exclusion(study, tmp_path):
    exclude(study, participant="Person1", reason="A pilot")
    assert people(study) == [6, 6, 6]
    assert "Person1" not in set(study.answers["participant"])
    include(study, participant="Person1")
    assert people(study) == [7, 7, 7]


def test_withdrawal_deletes_answers_and_keeps_them_out(study, survey):
    held = withdraw(study, "Person1", lambda: True)
    assert "4 answers" in in_words(study, held)
    assert add_answers(study, survey).unmatched == ["Person1 (has withdrawn)"]
    with study.read() as db:
        assert db.execute("SELECT count(*) FROM answers").fetchone() == (24,)


def test_answers_follow_new_names(study, work, tmp_path):
    expected = study.answers.replace({"Person1": "Ann", "plain": "bare"})
    work.replace({"Person1": "Ann"}).to_csv(tmp_path / "work.csv", index=False)
    eraca_dash.add_artifacts(study, tmp_path / "work.csv", yes=True)
    work.replace({"Person1": "Ann", "plain": "bare"}).to_csv(tmp_path / "work.csv", index=False)
    eraca_dash.add_artifacts(study, tmp_path / "work.csv", yes=True)
    study.refresh()
    pd.testing.assert_frame_equal(study.answers, expected)


def test_a_deposit_holds_only_the_chosen_answers_under_codes(study, tmp_path, eraca):
    exclude(study, participant="Person2", reason="A pilot")
    with ZipFile(export(study, tmp_path / "plain.zip")) as plain:
        assert not [name for name in plain.namelist() if b"ownership" in plain.read(name)]
    eraca("export", study.folder, "-o", tmp_path / "chosen.zip", "--answers", "ownership")
    again = import_deposit(tmp_path / "again", tmp_path / "chosen.zip")
    codes = participant_codes(study)
    assert again.questions == ["ownership"]
    with ZipFile(tmp_path / "chosen.zip") as chosen:
        listed = set(pd.read_csv(chosen.open("answers.csv"))["participant"])
    assert listed == {code for name, code in codes.items() if name != "Person2"}
    pd.testing.assert_frame_equal(relate_answers(again), relate_answers(study, "ownership"))


def test_a_coded_report_holds_answers_only_when_chosen(study, survey, tmp_path, caplog):
    eraca_dash.save_view(study, "Pay", VIEW)
    salary = str(survey["salary"][0])
    assert salary not in export(study, tmp_path / "plain.html").read_text("utf-8")
    assert "Left out the answers to salary" in caplog.text
    chosen = export(study, tmp_path / "chosen.html", answers="salary").read_text("utf-8")
    assert salary in chosen and "Person1" not in chosen
    points = pd.read_csv(export(study, tmp_path / "points.csv", VIEW, names=False))
    own = points[points["participant"] == participant_codes(study)["Person1"]]
    assert own.set_index("among")["answer_salary"]["plain"] == survey["salary"][0]


def test_answers_change_nothing_on_a_participants_screen(study, survey, tmp_path):
    link = create_link(study, "Person1", "debrief")
    client = create_app(Settings.local([study.folder], home=tmp_path / "home")).server.test_client()
    headers = {"X-Eraca-Link": urlencode({"study": study.name, "key": link})}

    def seen():
        scene = client.get("/debrief/scene", headers=headers)
        assert scene.status_code == 200
        saved = eraca_dash.write_debrief(study, "Person1", tmp_path / "debrief.html")
        return scene.json["deck"] | {"version": ""}, saved.read_text("utf-8")

    answered = seen()
    assert str(survey["salary"][0]) not in str(answered)
    for question in study.questions:
        remove_answers(study, question)
    assert seen() == answered


def test_a_backup_restores_them(study, tmp_path, eraca, monkeypatch):
    shutil.copytree(study.folder, tmp_path / "old" / "studies" / "study")
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "old"))
    eraca("backup", tmp_path / "backup")
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "new"))
    eraca("restore", tmp_path / "backup")
    restored = eraca_dash.open_study(tmp_path / "new" / "studies" / "study")
    pd.testing.assert_frame_equal(restored.answers, study.answers)
