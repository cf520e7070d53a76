import pytest

from eraca_dash.web.accounts import Accounts
from tests.lab import quick_hashes  # noqa: F401

PASSWORD = " a long pässword "


@pytest.fixture
def accounts(tmp_path, monkeypatch, eraca):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path))
    (tmp_path / "studies" / "rooms").mkdir(parents=True)
    eraca("user", "add", "viewer", "--study", "rooms", input=f"{PASSWORD}\r\n")
    return Accounts(tmp_path)


def test_accounts_are_added_shared_listed_and_removed(eraca, accounts):
    assert accounts.sign_in("viewer", PASSWORD)
    eraca("user", "add", "Editor", "--role", "editor", input=PASSWORD)
    assert eraca("user", "share", "editor", "studies/rooms/").stderr == ""
    assert "misspelt" in eraca("user", "share", "editor", "roms", "--role", "viewer").stderr
    assert eraca("user", "list").stdout.splitlines() == [
        "editor\teditor\troms (viewer), rooms (editor)",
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
        (["remove", "nobody"], "", "no account named nobody"),
        (["unshare", "viewer", "other"], "", "not shared"),
    ],
)
def test_a_mistake_changes_nothing(eraca, accounts, words, password, message):
    before = accounts.path.read_bytes()
    assert message in eraca("user", *words, input=password, fails=True).stderr
    assert accounts.path.read_bytes() == before


def test_a_damaged_accounts_file_is_named(eraca, accounts):
    accounts.path.write_bytes(b"not a database" * 100)
    assert "restore it from a backup" in eraca("user", "list", fails=True).stderr
