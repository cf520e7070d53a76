import os
import re
from pathlib import Path

import pytest

from eraca_dash.errors import EracaError
from eraca_dash.shell.settings import Settings

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_the_defaults_have_login_and_a_private_bounded_cache(home):
    settings = Settings.from_environment()
    assert (settings.login, settings.prefix, settings.studies) == (True, "/", (home / "studies",))
    assert settings.cache["CACHE_THRESHOLD"] == 2000
    assert Path(settings.cache["CACHE_DIR"]).stat().st_mode & 0o077 == 0


def test_the_environment_is_read(home, tmp_path, monkeypatch):
    monkeypatch.setenv("ERACA_STUDIES", f"{tmp_path}{os.pathsep}{home}")
    monkeypatch.setenv("ERACA_URL", "https://Lab.example:443/tools/eraca")
    settings = Settings.from_environment()
    assert (settings.studies, settings.prefix) == ((tmp_path, home), "/tools/eraca/")
    assert settings.url == "https://lab.example/tools/eraca/"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ERACA_STUDIES", "no-such-folder"),
        ("ERACA_URL", "lab.example/eraca"),
        ("ERACA_URL", "https://lab.example/my tools/"),
        ("ERACA_PROXIES", "yes"),
        ("ERACA_CACHE_TYPE", "redis"),
        ("ERACA_CACHE_TYPE", "RedisCache"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(EracaError, match=name):
        Settings.from_environment()


def test_the_manuals_table_lists_exactly_the_settings():
    sources = [
        "app.py",
        "gunicorn.conf.py",
        "eraca_dash/shell/settings.py",
        "eraca_dash/resources.py",
    ]
    code = "".join((ROOT / source).read_text("utf-8") for source in sources)
    manual = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    assert set(re.findall(r'"(ERACA_\w+)"', code)) == set(re.findall(r"\n\| `(ERACA_\w+)`", manual))
