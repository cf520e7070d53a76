import shutil

import pytest
from flask import session

from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.site import Refused
from tests.lab import quick_hashes  # noqa: F401

PASSWORD = " a long pässword "


@pytest.fixture
def accounts(tmp_path, monkeypatch, eraca, make_study):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path))
    make_study({"x": [1.0, 2.0]}, name="studies/rooms")
    eraca("user", "add", "viewer", "--study", "rooms", input=f"{PASSWORD}\r\n")
    return Accounts(tmp_path)


def test_accounts_are_added_shared_listed_and_removed(eraca, accounts, make_study):
    assert accounts.sign_in("viewer", PASSWORD)
    eraca("user", "add", "Editor", "--role", "editor", input=PASSWORD)
    assert eraca("user", "share", "editor", "rooms").stderr == ""
    elsewhere = make_study({"x": [1.0, 2.0]}, name="halls").folder
    eraca("user", "share", "editor", f"{elsewhere}/", "--role", "viewer")
    assert eraca("user", "list").stdout.splitlines() == [
        "editor\teditor\thalls (viewer), rooms (editor)",
        "viewer\tviewer\trooms (viewer)",
    ]
    eraca("user", "unshare", "viewer", "rooms")
    eraca("user", "remove", "editor")
    eraca("user", "password", "viewer", input="another password")
    assert eraca("user", "list").stdout == "viewer\tviewer\tno studies\n"
    assert accounts.sign_in("viewer", "another password")
    assert not accounts.sign_in("viewer", PASSWORD)


@pytest.mark.parametrize(
    ("words", "password", "message"),
    [
        (["add", "VIEWER"], "another password", "already has an account"),
        (["add", "two words"], PASSWORD, "cannot name an account"),
        (["add", "new"], "short", "at least 10"),
        (["add", "new", "--study", "roms"], PASSWORD, "no study named roms"),
        (["share", "viewer", "rooms", "roms", "--role", "editor"], "", "no study named roms"),
        (["remove", "nobody"], "", "no account named nobody"),
        (["unshare", "viewer", "other"], "", "not shared"),
    ],
)
def test_a_mistake_changes_nothing(eraca, accounts, words, password, message):
    before = accounts.path.read_bytes()
    assert message in eraca("user", *words, input=password, fails=True).stderr
    assert accounts.path.read_bytes() == before


def test_a_share_stays_with_its_study_and_not_with_the_name(eraca, accounts, make_study, tmp_path):
    server = create_app(Settings.from_environment()).server
    site = server.extensions["eraca"]

    def seen():
        with server.test_request_context():
            session["_user_id"] = accounts.sign_in("viewer", PASSWORD)
            try:
                return site.visible_studies(), site.study_named("rooms").backdrop.column("x")[0]
            except Refused:
                return site.visible_studies(), None

    make_study({"x": [3.0, 4.0]}, name="studies/rooms", replace=True)
    assert seen() == (["rooms"], 3)
    eraca("backup", tmp_path / "backup")
    shutil.rmtree(tmp_path / "studies" / "rooms")
    make_study({"x": [5.0, 6.0]}, name="studies/rooms")
    assert seen() == ([], None)
    assert "rooms (ended" in eraca("user", "list").stdout
    eraca("restore", tmp_path / "backup", "--study", "rooms", "--replace")
    assert seen() == (["rooms"], 3)


def test_a_damaged_accounts_file_is_named(eraca, accounts):
    accounts.path.write_bytes(b"not a database" * 100)
    assert "restore it from a backup" in eraca("user", "list", fails=True).stderr
