import itertools
import os
import re
import shutil
import sqlite3
import stat
import threading
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.server import backup as backup_module
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.restore import restore
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import open_study
from tests.lab import PASSWORD, quick_hashes  # noqa: F401
from tests.studies import append_artifacts

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def home(tmp_path, monkeypatch, make_study):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "home"))
    study = make_study(
        {"x": [1.0, 2.0], "image": ["a.png"] * 2},
        name="home/studies/rooms",
        files={"a.png": b"picture"},
    )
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
    usual = Path.stat

    def refusing(path, **options):  # chmod would not stop root
        if path.parent.name in ("halls", "lost+found") and home in path.parents:
            raise PermissionError(13, "Permission denied")
        return usual(path, **options)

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


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_naming_a_study_backs_up_that_one(home, tmp_path, eraca, make_study):
    mine = make_study({"x": [3.0, 4.0]}, name="mine")
    assert eraca("backup", tmp_path / "one", mine.folder).stdout.endswith(": mine.\n")
    assert {path.name for path in tmp_path.glob("one/*")} == {"studies", "checksums.json"}
    assert [path.name for path in tmp_path.glob("one/studies/*")] == ["mine"]
    for target, path in [("shared", home / "studies" / "rooms"), ("shelf", home / "studies")]:
        assert eraca("backup", tmp_path / target, path).stdout.endswith(": rooms, the accounts.\n")


@pytest.mark.parametrize("file", ["metric-1.f64", "groups.i32", "label-1.arrow"])
def test_a_zeroed_column_is_named(home, tmp_path, eraca, file):
    halls = shutil.copytree(FIXTURES / "format-1/studies/rooms", home / "studies" / "halls")
    (column,) = halls.glob(f"backdrop-*/{file}")
    whole = column.read_bytes()
    column.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    told = eraca("backup", tmp_path / "backup", fails=True).stderr
    assert "lacks the study halls" in told
    assert re.findall(r"\S+\.(?:f64|i32|arrow)", told) == [file]


def test_a_changed_letter_in_a_backdrop_is_found(home, tmp_path, eraca):
    halls = shutil.copytree(FIXTURES / "format-1/studies/rooms", home / "studies" / "halls")
    (texts,) = halls.glob("backdrop-*/label-1.arrow")
    texts.write_bytes(texts.read_bytes().replace(b"room 77", b"roam 77"))
    assert "backdrop is damaged" in eraca("backup", tmp_path / "backup", fails=True).stderr


def test_spoilt_pictures_are_named_and_the_study_is_saved(home, tmp_path, eraca):
    study = shutil.copytree(FIXTURES / "format-1-backup/studies/drawings", home / "studies/drawn")
    eraca("backup", tmp_path / "whole")
    lost, cut, *_ = sorted((study / "files").iterdir())
    lost.unlink()
    cut.write_bytes(cut.read_bytes()[:-1])
    told = eraca("backup", tmp_path / "backup", fails=True)
    assert re.findall(r"\w{32}\.\w+", told.stderr) == [lost.name, cut.name]
    assert told.stdout.endswith(": drawn, rooms, the accounts.\n")


def test_a_withdrawal_during_the_backup_leaves_no_row_without_its_picture(
    home, tmp_path, eraca, make_study, monkeypatch
):
    rows = {"participant": ["P1", "P2"], "x": 1.0, "image": ["one", "two"]}
    study = make_study(None, rows, kind="image", files={"one": b"1", "two": b"2"})
    copy = backup_module._copy_database

    def copy_then_withdraw(*paths):
        copy(*paths)
        if "P2" in study.participants:
            withdraw(study, "P2", lambda: True)

    monkeypatch.setattr(backup_module, "_copy_database", copy_then_withdraw)
    eraca("backup", tmp_path / "backup", study.folder)
    assert list(open_study(tmp_path / "backup/studies/study").participants) == ["P1"]


def test_a_read_only_backup_restores_as_a_writable_study(home, tmp_path, eraca):
    eraca("backup", tmp_path / "backup")
    for path in (tmp_path / "backup").rglob("*"):
        path.chmod(0o500 if path.is_dir() else 0o400)
    eraca("restore", tmp_path / "backup", "--replace")
    eraca("restore", tmp_path / "backup", "--study", "rooms", "--into", tmp_path / "new")
    restored = [*home.rglob("*"), *(tmp_path / "new").rglob("*")]
    assert [path for path in restored if not path.stat().st_mode & stat.S_IWUSR] == []
    assert (home / "accounts.sqlite").stat().st_mode & 0o077 == 0


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_restore_killed_at_any_step_leaves_the_old_or_the_new(home, tmp_path, eraca, make_study):
    eraca("backup", tmp_path / "backup")
    make_study(
        {"x": [7.0, 8.0], "image": ["b.png"] * 2},
        name="home/studies/rooms",
        replace=True,
        files={"b.png": b"new"},
    )
    Accounts(home).add("later", PASSWORD)
    before, found = content(home / "studies" / "rooms"), set()

    def put_back(place):
        rooms, accounts = place / "studies" / "rooms", place / "accounts.sqlite"
        restore(tmp_path / "backup", {"rooms": rooms}, accounts, replace=True)

    def die_at(step):
        steps = itertools.count()
        for name in ("rename", "replace", "unlink", "rmdir"):

            def counted(*arguments, act=getattr(os, name), **options):  # noqa: B008
                return os._exit(9) if next(steps) == step else act(*arguments, **options)

            setattr(os, name, counted)

    for step in itertools.count():
        place = shutil.copytree(home, tmp_path / f"killed-{step}")
        if not (child := os.fork()):
            try:
                die_at(step)
                put_back(place)
            finally:
                os._exit(0)
        if not os.waitpid(child, 0)[1]:
            break
        rooms = open_study(place / "studies" / "rooms")
        values = tuple(rooms.backdrop.column("x"))
        assert (rooms.files / ("b.png" if values == (7, 8) else "a.png")).is_file()
        found.add((values, len(Accounts(place).users())))
        put_back(place)
        assert content(rooms.folder) == content(tmp_path / "backup" / "studies" / "rooms")
        assert before in map(content, place.glob("studies/.replaced/*/rooms"))
    assert found == {((7, 8), 2), ((1, 2), 2), ((1, 2), 1)}


def test_a_study_made_since_the_backup_is_named(home, tmp_path, eraca, make_study):
    eraca("backup", tmp_path / "backup")
    Accounts(home).share("viewer", make_study({"x": [3.0, 4.0]}, name="home/studies/halls"))
    told = eraca("restore", tmp_path / "backup", "--replace").stderr
    assert "halls is not in this backup" in told
    assert re.findall(r"(\S+) is shared with nobody", told) == ["halls"]


def test_a_backup_of_format_1_restores_whole_and_stays_as_it_is(tmp_path, eraca, monkeypatch):
    """The fixture is what the release of format 1 wrote. It is never rewritten."""
    backup, home = shutil.copytree(FIXTURES / "format-1-backup", tmp_path / "old"), tmp_path / "new"
    monkeypatch.setenv("ERACA_HOME", str(home))
    for options in ([], ["--replace"]):
        eraca("restore", backup, *options)
        eraca("backup", tmp_path / f"again{len(options)}")
        for name in ("rooms", "drawings"):
            assert content(home / "studies" / name) == content(backup / "studies" / name)
        with closing(sqlite3.connect(tmp_path / "again0/studies/rooms/study.sqlite")) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (1,)
        rooms, drawings = (open_study(home / "studies" / name) for name in ("rooms", "drawings"))
        rooms.save_setting(Setting("written", 0), True)
        assert (rooms.backdrop.rows, len(rooms.all_artifacts), len(rooms.artifacts)) == (
            200,
            24,
            17,
        )
        assert notes_and_log(rooms)["note"].iloc[-1].startswith("A simulated note.")
        assert (drawings.kind, drawings.artifacts["x"].tolist()) == ("image", [1, 3])
    accounts = Accounts(home)
    assert accounts.signed_in(accounts.sign_in("editor", PASSWORD)).studies == {
        study.name: (study.identity, "editor") for study in (rooms, drawings)
    }
    assert content(backup) == content(FIXTURES / "format-1-backup")
