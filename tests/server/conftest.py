import pytest

from eraca_dash.server.accounts import Accounts
from eraca_dash.study.study import open_study
from tests.lab import PASSWORD, quick_hashes  # noqa: F401


@pytest.fixture
def home(tmp_path, small_study):
    """A server's folder with the study "rooms", its two editors and its viewer."""
    home = tmp_path / "home"
    (home / "studies").mkdir(parents=True)
    small_study.folder.rename(home / "studies" / "rooms")
    accounts = Accounts(home)
    for name, role in [("editor", "editor"), ("second", "editor"), ("viewer", "viewer")]:
        accounts.add(name, PASSWORD, role)
        accounts.share(name, open_study(home / "studies" / "rooms"))
    return home
