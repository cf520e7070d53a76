"""The list of studies, and renaming and deleting from it."""

import cProfile
import os
import pstats
import re
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell import studies as studies_module
from eraca_dash.shell.settings import Settings
from eraca_dash.study.links import create_link
from eraca_dash.study.staging import staging
from eraca_dash.study.study import open_study
from tests.lab import PASSWORD, callback_body, quick_hashes  # noqa: F401
from tests.shell.test_routes import signed_in

ROOMS = Path(__file__).parents[1] / "fixtures" / "format-1" / "studies" / "rooms"


@pytest.fixture
def rooms(tmp_path):
    return open_study(shutil.copytree(ROOMS, tmp_path / "studies" / "rooms"))


@pytest.fixture
def server(tmp_path, rooms):
    def start(*paths, **changes):
        settings = Settings.local(paths or [rooms.folder.parent], home=tmp_path)
        return create_app(replace(settings, **changes)).server

    return start


@pytest.fixture
def accounts(tmp_path, rooms):
    accounts = Accounts(tmp_path)
    for role in ("editor", "viewer"):
        accounts.add(role, PASSWORD, role)
        accounts.share(role, rooms)
    return accounts


def call(client, trigger, values):
    listed = [each for each in client.get("/_dash-dependencies").json if each["inputs"]]
    callback = next(each for each in listed if each["inputs"][0]["id"] == trigger)
    answer = client.post("/_dash-update-component", json=callback_body(callback, values))
    return str(answer.json)


def home_page(client):
    return call(client, "route", {"route": {"fragment": "page=home"}})


def act(client, action, name, typed):
    answer = client.post(f"/studies/{action}", json={"study": name, "typed": typed})
    return answer.json["message"] if answer.status_code == 200 else f"Refused: {answer.text}"


def rename(client, name, typed):
    return act(client, "rename", name, typed)


def delete(client, name, typed):
    return act(client, "delete", name, typed)


def follow(server, token):
    link = {"X-Eraca-Link": f"study=rooms&key={token}"}
    return server.test_client().get("/debrief/scene", headers=link).status_code


def test_excluded_work_is_not_counted(server, rooms):
    assert (len(rooms.artifacts), rooms.artifacts["participant"].nunique()) == (17, 3)
    page = home_page(server().test_client())
    assert "17 artifacts by 3 simulated participants (7 more excluded)" in page


def test_the_list_takes_work_in_proportion_to_the_studies(server, rooms, monkeypatch):
    looks, is_study = [], studies_module.is_study
    monkeypatch.setattr(studies_module, "is_study", lambda at: looks.append(at) or is_study(at))
    for number in range(29):
        shutil.copytree(ROOMS, rooms.folder.with_name(f"copy {number}"))
    assert home_page(server().test_client()).count("17 artifacts") == 30
    assert len(looks) < 5 * 30


@pytest.mark.parametrize("login", [False, True])
def test_ten_times_the_studies_take_at_most_ten_times_the_work(
    server, rooms, accounts, monkeypatch, login
):
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: opened.append(a) or connect(*a, **k))

    def work(first, last):
        """The Python calls and the databases opened, for a new server's first list."""
        for number in range(first, last):
            copy = rooms.folder.with_name(f"copy {number}")
            shutil.copytree(rooms.folder, copy, copy_function=os.link)
        with accounts.connect() as db:
            shares = [(f"copy {number}", rooms.identity) for number in range(first, last)]
            db.executemany("INSERT INTO shares VALUES ('viewer', ?, ?, 'viewer')", shares)
        app = server(login=login)
        client = signed_in(app, "viewer") if login else app.test_client()
        opened.clear()
        with cProfile.Profile() as profile:
            assert f"{last + 1} studies" in home_page(client)
        return pstats.Stats(profile).total_calls, len(opened)

    (calls, reads), (more_calls, more_reads) = work(0, 39), work(39, 399)
    assert more_calls < 10 * calls
    # With login, each shared study is checked to be the one that was shared.
    assert more_reads <= (10 * reads if login else reads + 2)


def test_a_long_list_has_pages_and_a_search(server, rooms):
    for number in range(40):
        shutil.copytree(ROOMS, rooms.folder.with_name(f"Étude {number}"))
    client = server().test_client()

    def listed(view):
        page = call(client, "route", {"route": {"fragment": f"page=home&{view}"}})
        return re.findall(r'study=[^"]*">([^<]*)<', page)

    assert listed("") + listed("rows=2") == ["rooms", *(f"Étude {n}" for n in range(40))]
    assert listed("search=9 e\u0301tu&rows=2") == [f"Étude {n}" for n in (9, 19, 29, 39)]


def test_shares_and_links_follow_a_rename_in_every_worker(server, rooms, accounts, make_study):
    token = create_link(rooms, "Simulated 1", "debrief")
    one, other = server(login=True), server(login=True)
    editor, viewer = signed_in(one, "editor"), signed_in(other, "viewer")
    assert "17 artifacts" in home_page(viewer)
    assert "is now “halls”" in rename(editor, "rooms", " halls ")
    assert "is now “Halls”" in rename(editor, "halls", "Halls")
    assert [list(user.studies) for user in accounts.users()] == [["Halls"], ["Halls"]]
    assert ">Halls<" in home_page(viewer)
    assert follow(other, token) == 200
    make_study({"x": [1.0, 2.0]}, name="studies/rooms")
    assert (follow(other, token), follow(other, "wrong")) == (200, 403)
    assert ">rooms<" not in home_page(viewer)


@pytest.mark.parametrize("typed", ["", "rooms", "../out", ".hidden", "TAKEN", "a folder", "x" * 61])
def test_a_name_that_will_not_do_changes_nothing(server, rooms, accounts, typed):
    shutil.copytree(ROOMS, rooms.folder.with_name("taken"))
    rooms.folder.with_name("a folder").mkdir()
    assert "Refused" in rename(server().test_client(), "rooms", typed)
    assert (rooms.is_current(), list(accounts.find("viewer").studies)) == (True, ["rooms"])


def test_deleting_ends_the_shares_links_and_cache(server, rooms, accounts):
    token, app = create_link(rooms, "Simulated 1", "debrief"), server(login=True)
    editor, cache = signed_in(app, "editor"), app.extensions["eraca"].cache
    cache.set("findings", "of rooms")
    assert "Nothing was deleted" in delete(editor, "rooms", "room")
    assert follow(app, token) == 200
    assert "Deleted “rooms”" in delete(editor, "rooms", "rooms")
    assert list(rooms.folder.parent.iterdir()) == []
    assert [user.studies for user in accounts.users()] == [{}, {}]
    assert (follow(app, token), cache.get("findings")) == (403, None)


def test_deleting_a_damaged_study_keeps_the_users_own_files(server, rooms):
    (rooms.folder / "study.sqlite").write_text("damaged")
    (rooms.folder / "made.csv").write_text("x\n1\n")
    client = server(rooms.folder).test_client()
    assert "Rename or delete rooms" in home_page(client)
    assert "not part of the study: made.csv" in delete(client, "rooms", "rooms")
    assert [path.name for path in rooms.folder.iterdir()] == ["made.csv"]


def test_a_study_that_was_served_by_itself_is_followed(server, rooms):
    client = server(rooms.folder).test_client()
    assert "Next time, start with" in rename(client, "rooms", "halls")
    assert (">halls<" in home_page(client), client.get("/health").status_code) == (True, 200)


@pytest.mark.parametrize("change", [rename, delete])
def test_who_and_what_may_not_be_changed(server, rooms, accounts, change):
    typed = "halls" if change is rename else "rooms"
    viewer = signed_in(server(login=True), "viewer")
    assert "Rename or delete" not in home_page(viewer)
    for client, reason in [
        (viewer, "not change it"),
        (signed_in(server(rooms.folder, login=True), "editor"), "would not start again"),
        (server(key="unknown", demos=(rooms.folder,)).test_client(), "The demo cannot"),
    ]:
        assert reason in change(client, "rooms", typed)
    with staging(rooms.folder / ".importing", "rooms"):
        assert "import is writing" in change(server().test_client(), "rooms", typed)
    assert rooms.is_current()
