import pandas as pd
import pytest
from flask import Flask

import eraca_dash
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import NoSuchParticipant, Note, list_notes, record_scene, save_note
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.errors import EracaError
from eraca_dash.shell.cache import SharedCache
from eraca_dash.shell.settings import Settings
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.import_reports import REPORTS
from eraca_dash.study.links import create_link, find_link
from eraca_dash.study.views import SavedView, saved_views, store_view


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_no_trace_is_left_and_the_others_are_whole(tmp_path, eraca, monkeypatch):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "home"))
    for name in ("leaver-7", "stayer-1", "stayer-2"):
        rows = [f"{step},{step / 7},{step % 5}.5,{name[0]}-poem-{step}" for step in range(1, 60)]
        rows[3] = f"4,{name[0]}-ruined,1.5,{name[0]}-poem-4"
        (tmp_path / f"{name}.csv").write_text("\n".join(["order,x,y,text", *rows]))
    study = eraca_dash.import_study(tmp_path / "study", artifacts=sorted(tmp_path.glob("*.csv")))
    people, tokens = dict(study.participants), {}
    for name, person in people.items():
        tokens[name] = create_link(study, name, "debrief")
        for edit, text in enumerate([f"{name[0]}-draft " * 900, f"{name[0]}-remark"]):
            save_note(study, person, Note("n", 0, "researcher", Scene(), text, "w", edit))
        scene = Scene(prompt=f"{name[0]}-asked")
        record_scene(study, person, lambda _, now=scene: now, event="shown", who="researcher")
    exclude(study, participant="leaver-7", reason="l-reason")
    store_view(study, SavedView("Wandering", "", "x=x&search=Leaver-7"))
    cache = SharedCache(Flask(__name__), Settings.local([study.folder]))
    cache.set("findings", {"participant": "leaver-7"})
    secrets = [b"leaver", b"l-poem", b"l-remark", b"l-asked", b"l-reason", b"l-ruined"]
    assert all(secret in stored_bytes(study.folder) for secret in secrets)
    kept = study.all_artifacts.query("participant != 'leaver-7'").reset_index(drop=True)

    asked = eraca("withdraw", study.folder, "leaver-7", input="n\n", fails=True)
    assert "59 artifacts, 1 note, 1 link" in asked.stderr
    assert study.is_current() and cache.get("findings")
    eraca("withdraw", study.folder, "leaver-7", input="y\n")

    study.refresh()
    assert [each for each in [*secrets, b"l-draft"] if each in stored_bytes(study.folder)] == []
    assert cache.get("findings") is None
    assert find_link(study, tokens["leaver-7"], "debrief") is None
    assert find_link(study, tokens["stayer-1"], "debrief")
    pd.testing.assert_frame_equal(study.all_artifacts, kept)
    assert [note.text for note in list_notes(study, people["stayer-1"])] == ["s-remark"]
    with pytest.raises(NoSuchParticipant):
        save_note(study, people["leaver-7"], Note("late", 0, "researcher", Scene(), "x", "w", 1))


def test_their_images_go_unless_someone_else_uses_them(make_study):
    names = ["own", "shared", "generated", "other"]
    study = make_study(
        {"x": [1.0], "image": ["generated"]},
        {"participant": ["P1"] * 3 + ["P2"] * 2, "x": 1.0, "image": [*names[:4], "shared"]},
        kind="image",
        files=dict.fromkeys(names, b"picture"),
    )
    (study.files / "left over").write_bytes(b"superseded")
    withdraw(study, "P1", lambda: True)
    assert {file.name for file in study.files.iterdir()} == set(names) - {"own"}


def test_someone_who_has_only_a_link_can_withdraw(small_study):
    create_link(small_study, "only-invited", "compose")
    assert withdraw(small_study, "only-invited", lambda: True).links == 1
    assert b"only-invited" not in stored_bytes(small_study.folder)


def test_nothing_is_deleted_while_the_cache_is_out_of_reach(small_study):
    with pytest.raises(EracaError, match="nothing was deleted"):
        withdraw(small_study, "P1", lambda: False)
    assert small_study.is_current()


def test_a_name_goes_from_paths_reports_and_filters(files, tmp_path):
    files(
        zuq="participant,nick,x\nZuq,abby,1\nZuq,abby,2\nZuq,abby,private\n",
        both="participant,nick,x\nZuq,abby,mystery\nBo,bobby,ruined\n",
        cy="participant,nick,x\nCy,cyril,1\nCy,cyril,3\nCy,cyril,4\nCy,cyril,5\nCy,cyril,6\n",
    )
    study = eraca_dash.import_study(tmp_path / "s", artifacts=tmp_path / "in", metrics="x")
    eraca_dash.save_view(study, "Two", "#where=nick: abby&where=nick: cyril")
    traces = [b"zuq", b"abby", b"private", b"mystery"]
    assert all(trace in stored_bytes(study.folder).lower() for trace in traces)
    for _ in range(2):
        if "Zuq" in study.participants:
            withdraw(study, "Zuq", lambda: True)
        assert [trace for trace in traces if trace in stored_bytes(study.folder).lower()] == []
        files(dee="participant,x\nDee,1\n")
        eraca_dash.add_artifacts(study, tmp_path / "in")
    report = study.setting(REPORTS)[0]
    assert report["tables"][0]["files"] == ["cy.csv"]
    assert [cell["value"] for cell in report["cells"]] == ["ruined"]
    assert "cyril" in saved_views(study)[0].fragment
    assert list(study.participants) == ["Bo", "Cy", "Dee"]


def test_someone_who_withdrew_stays_out_unless_named(eraca, files, tmp_path):
    files(P1="x\n1\n", P2="x\n2\n")
    study = eraca_dash.import_study(tmp_path / "s", artifacts=tmp_path / "in")
    withdraw(study, "P2", lambda: True)
    for again in (["add"], ["import", "--replace", "--artifacts"]):
        said = eraca(again[0], study.folder, *again[1:], tmp_path / "in").stderr
        assert "P2 has withdrawn" in said
        assert list(eraca_dash.open_study(study.folder).participants) == ["P1"]
    with pytest.raises(EracaError, match="has withdrawn"):
        create_link(study, "p2", "compose")
    eraca("add", study.folder, tmp_path / "in", "--readmit", "P2")
    assert eraca_dash.open_study(study.folder).participants == {"P1": 1, "P2": 3}


@pytest.mark.parametrize("rows_a_file", [1, 12])
def test_they_stay_out_when_their_files_are_renamed(files, tmp_path, rows_a_file):
    for person, start in (("P1", 100), ("P2", 200)):
        for first in range(start, start + 12, rows_a_file):
            rows = "".join(f"{value}\n" for value in range(first, first + rows_a_file))
            files(**{f"{person}__log{first % 100}": f"x\n{rows}"})
    study = eraca_dash.import_study(tmp_path / "s", artifacts=tmp_path / "in")
    with study.read() as db:
        digests = [digest.encode() for (digest,) in db.execute("SELECT digest FROM sources")]
    withdraw(study, "P2", lambda: True)
    assert sum(digest in stored_bytes(study.folder) for digest in digests) == len(digests) / 2
    (tmp_path / "in/P2").rename(tmp_path / "in/P9")
    eraca_dash.add_artifacts(study, tmp_path / "in")
    assert list(study.participants) == ["P1"]
    eraca_dash.add_artifacts(study, tmp_path / "in", readmit="P9")
    assert list(study.participants) == ["P1", "P9"]


def test_a_newcomer_may_give_the_same_ratings_as_someone_who_withdrew(files, tmp_path):
    files(P1="x\n1\n2\n2\n", P2="x\n3\n4\n5\n")
    study = eraca_dash.import_study(tmp_path / "s", artifacts=tmp_path / "in")
    withdraw(study, "P2", lambda: True)
    eraca_dash.add_artifacts(study, files(P3="x\n3\n4\n5\n"))
    assert list(study.participants) == ["P1", "P3"]


def test_prose_is_listed_and_never_rewritten(eraca, make_study):
    study = make_study(artifacts={"participant": ["will", "7"], "x": [1.0, 2.0]})
    view = SavedView("Overview", "Readers will see row 7.", "x=x")
    store_view(study, view)
    note = Note("n", 0, "researcher", Scene(), "Sat beside Will.", "w", 1)
    save_note(study, study.participants["7"], note)
    said = eraca("withdraw", study.folder, "will", "--yes").stdout
    assert "Readers will see row 7." in said and "A note on 7: “Sat beside Will.”" in said
    assert saved_views(study) == [view]


def test_a_superseded_picture_goes_at_once(make_study):
    def made(picture):
        rows = {"participant": ["P1"], "x": 1.0, "image": [picture]}
        return make_study(artifacts=rows, kind="image", files={picture: b"p"}, replace=True)

    made("first")
    assert [file.name for file in made("second").files.iterdir()] == ["second"]
