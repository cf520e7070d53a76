import re
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest

from eraca_dash.study.artifacts import append_artifacts
from eraca_dash.study.study import open_study
from eraca_dash.web.accounts import Accounts
from eraca_dash.workflows import backup as backup_module
from tests.lab import PASSWORD, quick_hashes  # noqa: F401


@pytest.fixture
def home(tmp_path, monkeypatch, make_study):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "home"))
    study = make_study({"x": [1.0, 2.0]}, name="home/studies/rooms", files={"a.png": b"picture"})
    Accounts(tmp_path / "home").add("viewer", PASSWORD)
    Accounts(tmp_path / "home").share("viewer", study)
    return tmp_path / "home"


def test_a_backup_taken_during_writes_restores_whole(home, tmp_path, eraca, monkeypatch):
    study, acknowledged, stop = open_study(home / "studies" / "rooms"), [], threading.Event()
    wrote = threading.Semaphore(0)

    def write_fives():
        while not stop.is_set():
            rows = {"participant": f"P{len(acknowledged)}", "x": [0.0, 1, 2, 3, 4]}
            acknowledged.append(append_artifacts(study, pd.DataFrame(rows)).ids)
            wrote.release()

    session = Accounts(home).sign_in("viewer", PASSWORD)
    writer = threading.Thread(target=write_fives)
    writer.start()
    before = []
    try:
        for number in range(3):
            assert wrote.acquire(timeout=30)
            before.append({made for ids in list(acknowledged) for made in ids})
            eraca("backup", tmp_path / f"backup-{number}")
    finally:
        stop.set()
        writer.join()

    for number, expected in enumerate(before):
        new_home = tmp_path / f"new-{number}"
        monkeypatch.setenv("ERACA_HOME", str(new_home))
        eraca("restore", tmp_path / f"backup-{number}")
        restored, accounts = open_study(new_home / "studies" / "rooms"), Accounts(new_home)
        assert expected <= set(restored.artifacts["id"])
        assert set(restored.artifacts["participant"].value_counts()) == {5}
        assert restored.backdrop.column("x").tolist() == [1, 2]
        assert (restored.files / "a.png").read_bytes() == b"picture"
        with restored.read() as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert accounts.signed_in(session) is None
        assert accounts.signed_in(accounts.sign_in("viewer", PASSWORD)).studies == {
            "rooms": (restored.identity, "viewer")
        }
        assert accounts.secret_key() != Accounts(home).secret_key()


def test_a_backdrop_replaced_during_the_backup_is_copied_anew(
    home, tmp_path, eraca, make_study, monkeypatch
):
    copy = backup_module._copy_database

    def copy_then_import(source, target):
        copy(source, target)
        monkeypatch.setattr(backup_module, "_copy_database", copy)
        make_study({"x": [7.0, 8.0]}, name="home/studies/rooms", replace=True)

    monkeypatch.setattr(backup_module, "_copy_database", copy_then_import)
    eraca("backup", tmp_path / "backup")
    copied = open_study(tmp_path / "backup" / "studies" / "rooms")
    assert copied.backdrop.column("x").tolist() == [7, 8]


def test_restoring_loses_nothing(home, tmp_path, eraca):
    rooms = home / "studies" / "rooms"
    eraca("backup", tmp_path / "backup")
    assert "exists" in eraca("backup", tmp_path / "backup", fails=True).stderr
    append_artifacts(open_study(rooms), pd.DataFrame({"participant": ["P1"], "x": [1.0]}))
    Accounts(home).add("later", PASSWORD)
    assert "--replace" in eraca("restore", tmp_path / "backup", fails=True).stderr

    eraca("restore", tmp_path / "backup", "--study", "rooms", "--replace")
    (set_aside,) = home.glob("studies/.replaced/*/rooms")
    assert (len(open_study(rooms).artifacts), len(open_study(set_aside).artifacts)) == (0, 1)
    assert len(Accounts(home).users()) == 2

    running = Accounts(home)
    session = running.sign_in("later", PASSWORD)
    assert running.signed_in(session)
    eraca("restore", tmp_path / "backup", "--replace")
    assert running.signed_in(session) is None
    assert [user.name for user in Accounts(home).users()] == ["viewer"]


@pytest.mark.parametrize("file", ["study.sqlite", "backdrop-*/manifest.json", "backdrop-*/*.f64"])
@pytest.mark.parametrize("content", [b"", b"damaged"])
def test_an_unreadable_study_is_named_and_the_rest_are_saved(
    home, tmp_path, eraca, make_study, file, content
):
    (damaged,) = make_study({"x": [3.0, 4.0]}, name="home/studies/halls").folder.glob(file)
    damaged.write_bytes(content)
    result = eraca("backup", tmp_path / "backup", fails=True)
    assert result.stdout.endswith(": rooms, the accounts.\n")
    assert "lacks the study halls" in result.stderr
    shutil.rmtree(home)
    assert "lacks the study halls" in eraca("restore", tmp_path / "backup").stderr
    assert [folder.name for folder in (home / "studies").iterdir()] == ["rooms"]


def test_another_users_study_is_not_skipped_unseen(home, tmp_path, eraca, monkeypatch):
    for name in ("halls", "lost+found"):
        (home / "studies" / name).mkdir()
    stat = Path.stat

    def refusing(path, **options):  # chmod would not stop root
        if path.parent.name in ("halls", "lost+found") and home in path.parents:
            raise PermissionError(13, "Permission denied")
        return stat(path, **options)

    monkeypatch.setattr(Path, "stat", refusing)
    (home / "studies" / "halls" / "study.sqlite").mkdir()  # which SQLite cannot open either
    result = eraca("backup", tmp_path / "backup", fails=True)
    assert result.stdout.endswith(": rooms, the accounts.\n")
    assert re.findall(r"lacks the study (\S+)\.", result.stderr) == ["halls"]


def test_a_damaged_backup_is_refused_before_anything_changes(home, tmp_path, eraca):
    eraca("backup", tmp_path / "backup")
    (column,) = tmp_path.glob("backup/studies/rooms/backdrop-*/metric-0.f64")
    column.write_bytes(bytes(column.stat().st_size))
    shutil.rmtree(home)
    assert "metric-0.f64" in eraca("restore", tmp_path / "backup", fails=True).stderr
    assert not home.exists()
    assert "not a folder that" in eraca("restore", tmp_path, fails=True).stderr
