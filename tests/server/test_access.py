"""The guard, login and log, on a bare Flask server. test_routes.py walks the real one."""

import errno
import logging
import re
import time
from types import SimpleNamespace

import pytest
from flask import Flask, request, url_for

from eraca_dash.errors import EracaError
from eraca_dash.server import accounts as accounts_module
from eraca_dash.server import attempts, monitoring
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import guard
from eraca_dash.shell.access import public, takes_uploads
from eraca_dash.shell.app import template_loader
from eraca_dash.shell.faults import explain_faults
from eraca_dash.shell.settings import Settings
from eraca_dash.shell.studies import Studies
from tests.lab import PASSWORD, quick_hashes  # noqa: F401

PAGE = {"Accept": "text/html"}
ROOMS = SimpleNamespace(name="rooms", identity="first")
SECRET = "P7-confidential"


def server_for(settings):
    server = Flask(__name__)
    server.jinja_loader = template_loader()
    access = guard(server, settings)
    monitoring.monitor(server, settings, access, Studies(settings))
    explain_faults(server)

    @server.route("/", methods=["GET", "POST"])
    @server.route("/<path:anything>")
    def closed(anything=""):
        return f"{access.user_name} {access.role(ROOMS)} {access.may_create()}"

    @server.post("/make")
    def make():
        access.grant_creator(ROOMS)
        return "made"

    @server.route("/open", methods=["GET", "POST"])
    @public
    def opened():
        return f"{len(request.data)} {access.role(ROOMS)} {url_for('closed', _external=True)}"

    @server.put("/upload")
    @takes_uploads
    def upload():
        return str(len(request.data))

    @server.get("/fail/<how>")
    def fail(how):
        raise {"disk": OSError(errno.ENOSPC, "No space"), "input": EracaError(SECRET)}.get(
            how, KeyError(SECRET)
        )

    return server


@pytest.fixture
def accounts(tmp_path):
    accounts = Accounts(tmp_path)
    accounts.add("viewer", PASSWORD)
    accounts.add("editor", PASSWORD, "editor")
    accounts.share("viewer", ROOMS)
    return accounts


@pytest.fixture
def lab(tmp_path, accounts):
    return server_for(Settings((), tmp_path))


@pytest.fixture
def local(tmp_path):
    return server_for(Settings.local([], home=tmp_path)).test_client()


def token(response):
    return re.search(r'name="csrf_token" value="([^"]+)"', response.text)[1]


def attempt(client, name, password=PASSWORD, **options):
    form = {"name": name, "password": password, "csrf_token": token(client.get("/login"))}
    return client.post("/login", data=form, **options)


def signed_in(server, name):
    client = server.test_client()
    assert attempt(client, name).status_code == 303
    client.get("/")
    return client


def csrf(client):
    return {"X-CSRFToken": client.get_cookie("_csrf_token").value}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8050"}, 200),
        ({"Host": "[::1]:8050"}, 200),
        ({"Host": "127.0.0.1:8050", "Origin": "http://127.0.0.1:8050"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "[1]"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
    ],
)
@pytest.mark.parametrize("path", ["/", "/open"])
def test_without_login_only_this_machines_own_pages_are_answered(local, path, headers, status):
    assert local.get(path, headers=headers).status_code == status


def test_without_login_another_machine_and_another_sites_form_are_refused(local):
    assert local.get("/").text == "None editor True"
    assert local.get("/", environ_base={"REMOTE_ADDR": "192.0.2.1"}).status_code == 403
    form = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert local.post("/", headers=form).status_code == 403


def test_with_no_account_the_server_says_how_to_add_one(tmp_path):
    client = server_for(Settings((), tmp_path)).test_client()
    for path in ("/", "/login"):
        response = client.get(path, headers=PAGE)
        assert (response.status_code, "eraca user add" in response.text) == (503, True)
    assert client.get("/health").json == {"status": "ok"}
    Accounts(tmp_path).add("first", PASSWORD)
    assert client.get("/login").status_code == 200


def test_the_last_user_to_be_removed_is_told_that_they_are_signed_out(lab, accounts):
    editor = signed_in(lab, "editor")
    for name in ("viewer", "editor"):
        accounts.remove(name)
    assert editor.get("/").status_code == 401


def test_roles_follow_shares_at_once(lab, accounts):
    viewer, editor = signed_in(lab, " Viewer "), signed_in(lab, "editor")
    assert viewer.get("/").text == "viewer viewer False"
    assert viewer.get("/").headers["Cache-Control"] == "no-store"
    assert editor.get("/").text == "editor None True"
    accounts.share("viewer", ROOMS, "editor")
    assert viewer.get("/").text == "viewer editor False"
    editor.post("/make", headers=csrf(editor))
    assert editor.get("/").text == "editor editor True"
    assert viewer.get("/").text == "viewer None False"


@pytest.mark.parametrize("ending", ["removed", "added again", "password", "signed out", "expired"])
def test_a_copied_cookie_ends_with_its_session(lab, accounts, ending, monkeypatch):
    client, copy = signed_in(lab, "viewer"), lab.test_client()
    copy.set_cookie("eraca_session", client.get_cookie("eraca_session").value)
    assert copy.get("/").status_code == 200
    if ending in ("removed", "added again"):
        accounts.remove("viewer")
    if ending == "added again":
        accounts.add("viewer", PASSWORD)
        assert accounts.find("viewer").studies == {}
    if ending == "password":
        accounts.set_password("viewer", "another password")
    if ending == "signed out":
        client.post("/logout", headers=csrf(client))
    if ending == "expired":
        later = time.time() + accounts_module.SESSION_SECONDS + 1
        monkeypatch.setattr(accounts_module, "time", type("Clock", (), {"time": lambda: later}))
    assert copy.get("/").status_code == 401


def test_the_secret_key_is_made_once_and_kept_private(lab, tmp_path, accounts):
    assert lab.secret_key == Accounts(tmp_path).secret_key()
    assert lab.secret_key != Accounts(tmp_path / "other").secret_key()
    assert accounts.path.stat().st_mode & 0o077 == 0
    assert PASSWORD.encode() not in accounts.path.read_bytes()


def test_a_write_needs_this_sessions_csrf_token(lab):
    viewer, editor = signed_in(lab, "viewer"), signed_in(lab, "editor")
    assert viewer.post("/", headers=csrf(viewer)).status_code == 200
    assert viewer.post("/").status_code == 403
    assert viewer.post("/", headers=csrf(editor)).status_code == 403
    elsewhere = csrf(viewer) | {"Origin": "http://other.example"}
    assert viewer.post("/", headers=elsewhere).status_code == 403
    form = {"name": "viewer", "password": PASSWORD}
    assert lab.test_client().post("/login", data=form).status_code == 400


@pytest.mark.parametrize(
    ("asked", "led_to"), [("/import", "/import"), ("/%5Cother.example", "/%5Cother.example")]
)
def test_signing_in_leads_back_to_the_page_on_this_site(lab, asked, led_to):
    client = lab.test_client()
    assert client.get(asked, headers=PAGE).location == "/login"
    assert attempt(client, "viewer").location == led_to


def test_guesses_are_limited_across_workers_without_locking_others_out(lab, tmp_path):
    workers = [lab.test_client(), server_for(Settings((), tmp_path)).test_client()]
    for guess in range(10):
        forged = {"X-Forwarded-For": f"192.0.2.{guess}"}
        assert attempt(workers[guess % 2], "viewer", "wrong", headers=forged).status_code == 401
    assert attempt(workers[0], "viewer").status_code == 429
    assert attempt(workers[0], "editor").status_code == 303
    elsewhere = {"REMOTE_ADDR": "192.0.2.1"}
    assert attempt(workers[1], "viewer", environ_base=elsewhere).status_code == 303


def test_each_limit_on_guesses_holds_for_its_window(accounts, monkeypatch):
    allow = attempts.Attempts(accounts).allow
    monkeypatch.setattr(attempts, "FOR_A_NAME", 12)
    monkeypatch.setattr(attempts, "FOR_AN_ADDRESS", 15)
    assert [allow("viewer", "a") for _ in range(20)] == [True] * 10 + [False] * 10
    assert [allow("viewer", address) for address in "bcd"] == [True, True, False]
    assert [allow(f"name {number}", "a") for number in range(6)] == [True] * 5 + [False]
    later = time.time() + 15 * 60
    monkeypatch.setattr(attempts, "time", SimpleNamespace(time=lambda: later))
    assert allow("viewer", "a")


@pytest.mark.parametrize("limit", ["FOR_A_NAME_AT_AN_ADDRESS", "FOR_A_NAME", "FOR_AN_ADDRESS"])
def test_a_new_password_from_the_command_lifts_a_lockout(lab, tmp_path, eraca, monkeypatch, limit):
    monkeypatch.setattr(attempts, limit, 1)
    client = lab.test_client()
    assert [attempt(client, "viewer", "wrong").status_code for _ in range(2)] == [401, 429]
    eraca("user", "password", "Viewer", input="a newer password", env={"ERACA_HOME": str(tmp_path)})
    assert attempt(client, "viewer", "a newer password").status_code == 303


def test_an_unknown_name_is_answered_like_a_wrong_password(lab):
    for name in ("viewer", "<b>nobody"):
        response = attempt(lab.test_client(), name, "wrong")
        assert (response.status_code, "do not match" in response.text) == (401, True)
        assert "<b>" not in response.text


def test_people_change_their_own_password(lab):
    here, elsewhere = signed_in(lab, "viewer"), signed_in(lab, "viewer")

    def change(current, new, again=None):
        form = {"current": current, "new": new, "again": again or new}
        form["csrf_token"] = token(here.get("/account"))
        return here.post("/account", data=form, follow_redirects=True).text

    assert "not your current password" in change("wrong", "a newer password")
    assert "too short" in change(PASSWORD, "short")
    assert "passwords differ" in change(PASSWORD, "a newer password", "a newer pasword")
    assert "Password changed" in change(PASSWORD, "a newer password")
    assert elsewhere.get("/").status_code == 401
    assert attempt(elsewhere, "viewer", "a newer password").status_code == 303


def test_a_public_route_gives_no_role_and_takes_only_small_bodies(lab):
    client = lab.test_client()
    assert client.post("/open", data=b"abc").text.startswith("3 None")
    assert client.post("/open", data=bytes(2 << 20)).status_code == 413


def test_only_an_editors_upload_may_be_large(lab, accounts):
    viewer, editor, large = signed_in(lab, "viewer"), signed_in(lab, "editor"), bytes(5 << 20)
    assert editor.put("/upload", data=large, headers=csrf(editor)).text == str(len(large))
    refused = editor.post("/", data=large, headers=csrf(editor))
    assert (refused.status_code, "limit is 4 MB" in refused.text) == (413, True)
    assert viewer.put("/upload", data=large, headers=csrf(viewer)).status_code == 413
    accounts.share("viewer", ROOMS, "editor")
    assert viewer.put("/upload", data=large, headers=csrf(viewer)).status_code == 200


def test_the_public_address_sets_prefix_links_and_cookies(tmp_path, accounts):
    server = server_for(Settings((), tmp_path, url="https://lab.example/eraca/"))
    for path in ("/eraca/open", "/open"):
        response = server.test_client().get(path, headers={"Host": "other.example"})
        assert response.text.endswith(" https://lab.example/eraca/")
    cookie = server.test_client().get("/eraca/login").headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "Path=/eraca/", "SameSite=Lax"} <= set(cookie.split("; "))


def test_faults_are_explained_and_the_log_quotes_no_data(lab, caplog):
    caplog.handler.setFormatter(monitoring.DiscreetFormatter())
    with caplog.at_level(logging.DEBUG, "eraca_dash"):
        attempt(lab.test_client(), SECRET, SECRET)
        client = signed_in(lab, "viewer")
        bug, disk = client.get(f"/fail/{SECRET}?token={SECRET}"), client.get("/fail/disk")
        assert client.get("/fail/input").text.strip() == SECRET
    assert (bug.status_code, SECRET in bug.text) == (500, False)
    assert (disk.status_code, "disk is full" in disk.text) == (507, True)
    assert "127.0.0.1 viewer GET /fail/<how> 500" in caplog.text
    assert "KeyError" in caplog.text
    assert SECRET not in caplog.text


def test_health_reports_a_full_disk_and_a_missing_folder(local, tmp_path, monkeypatch):
    gone = server_for(Settings.local([tmp_path / "gone"], home=tmp_path)).test_client()
    assert gone.get("/health").json == {"status": "a data folder is missing"}
    monkeypatch.setattr(monitoring, "LEAST_FREE_BYTES", 1 << 70)
    response = local.get("/health")
    assert (response.status_code, response.json) == (503, {"status": "the disk is full"})
