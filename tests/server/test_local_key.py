"""The key of a server with no login. test_routes.py walks every route without it."""

from dataclasses import replace

import pytest

from eraca_dash.server.app import create_app
from eraca_dash.server.local_key import stored_key
from eraca_dash.shell.settings import Settings

PAGE = {"Accept": "text/html"}


@pytest.fixture
def server(tmp_path):
    return create_app(replace(Settings.local([], home=tmp_path), key=stored_key(tmp_path))).server


def test_the_key_is_made_once_and_kept_private(tmp_path):
    assert stored_key(tmp_path) == stored_key(tmp_path) != stored_key(tmp_path / "other")
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0


def test_a_browser_trades_the_key_for_a_cookie(server, tmp_path):
    key, browser = stored_key(tmp_path), server.test_client()
    for wrong in ("", "wrong", key[:-1], "é"):
        refused = browser.get("/import", query_string={"key": wrong}, headers=PAGE)
        assert (refused.status_code, "needs the key" in refused.text) == (401, True)
        assert key not in refused.text + str(refused.headers)
    admitted = browser.get(f"/import?key={key}&study=a+b", headers=PAGE)
    assert admitted.location == "/import?study=a+b"
    assert {"HttpOnly", "SameSite=Lax"} <= set(admitted.headers["Set-Cookie"].split("; "))
    assert browser.get("/_dash-layout").status_code == 200
    assert server.test_client().get("/_dash-layout").status_code == 401


def test_a_script_gives_the_key_in_the_address_or_a_header(server, tmp_path):
    key, get = stored_key(tmp_path), server.test_client(use_cookies=False).get
    assert get(f"/_dash-layout?key={key}").status_code == 200
    assert get("/_dash-layout", headers={"Authorization": f"Bearer {key}"}).status_code == 200
    assert get("/_dash-layout", headers={"Authorization": "Bearer "}).status_code == 401


def test_the_key_that_starts_a_browser_works_once(server):
    address = f"/?key={server.extensions['eraca'].access.single_use_key()}"
    first, second = server.test_client(), server.test_client()
    assert first.get(address, headers=PAGE, follow_redirects=True).status_code == 200
    assert second.get(address, headers=PAGE, follow_redirects=True).status_code == 401
    assert first.get(address, headers=PAGE).location == "/"
