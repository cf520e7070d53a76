import os

import pandas as pd
import pytest
from flask import Flask

import eraca_dash
from eraca_dash.errors import EracaError
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.links import create_link, find_link
from eraca_dash.study.notes import Note, list_notes, save_note
from eraca_dash.study.scenes import NoSuchParticipant, Scene, record_scene
from eraca_dash.study.views import SavedView, store_view
from eraca_dash.web.cache import SharedCache
from eraca_dash.web.settings import Settings
from eraca_dash.workflows.withdrawal import withdraw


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
    store_view(study, SavedView("About leaver-7", "Here leaver-7 wanders.", "x=x"))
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
    names = ["own", "shared", "generated", "other", "left over", "arriving"]
    study = make_study(
        {"x": [1.0], "image": ["generated"]},
        {"participant": ["P1"] * 3 + ["P2"] * 2, "x": 1.0, "image": [*names[:4], "shared"]},
        kind="image",
        files=dict.fromkeys(names, b"picture"),
    )
    for name in names[1:5]:
        os.utime(study.files / name, (0, 0))
    withdraw(study, "P1", lambda: True)
    assert {file.name for file in study.files.iterdir()} == set(names) - {"own", "left over"}


def test_someone_who_has_only_a_link_can_withdraw(small_study):
    create_link(small_study, "only-invited", "compose")
    assert withdraw(small_study, "only-invited", lambda: True).links == 1
    assert b"only-invited" not in stored_bytes(small_study.folder)


def test_nothing_is_deleted_while_the_cache_is_out_of_reach(small_study):
    with pytest.raises(EracaError, match="nothing was deleted"):
        withdraw(small_study, "P1", lambda: False)
    assert small_study.is_current()
