"""The administrator's journey, behind a real nginx with the manual's configuration."""

import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import requests
from playwright.sync_api import expect

from tests.lab import PASSWORD, ROOT, free_port, gunicorn, program, quick_hashes, running  # noqa: F401


@contextmanager
def nginx(folder, port, upstream):
    certificate = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"]
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=localhost"]
    words = [program("openssl"), "req", "-x509", "-nodes", *kind, *certificate]
    subprocess.run(words, check=True, capture_output=True)
    manual = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    site = (
        manual.split("```nginx\n")[1]
        .split("```")[0]
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace(":8000", f":{upstream}")
        .replace("/etc/letsencrypt/live/lab.example.org", str(folder))
    )
    uses = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    scratch = "".join(f"{use}_temp_path {folder}/{use};" for use in uses)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
        f"http {{ access_log {folder}/access.log; {scratch} {site} }}"
    )
    words = [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with running(words, port, folder / "nginx.log"):
        yield


def sign_in(page, name):
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type(name)
    page.keyboard.press("Tab")
    page.keyboard.type(PASSWORD)
    page.keyboard.press("Enter")


def expect_plot(page):
    expect(page.get_by_role("figure").locator("image").first).to_be_visible()


def test_set_up_add_two_people_and_restore(
    tmp_path, small_study, eraca, monkeypatch, new_page, assert_accessible
):
    home, port, upstream = tmp_path / "home", free_port(), free_port()
    url = f"https://127.0.0.1:{port}/eraca/"
    settings = {"port": upstream, "ERACA_URL": url, "ERACA_PROXIES": 1, "ERACA_LOG_LEVEL": "debug"}
    monkeypatch.setenv("ERACA_HOME", str(home))
    page, asked = new_page(ignore_https_errors=True), []
    page.on("request", lambda request: asked.append(request.url))
    with nginx(tmp_path, port, upstream):
        with gunicorn(home, **settings) as server:
            assert requests.get(f"{server.url}health").json() == {"status": "ok"}
            first = page.request.get(url)
            assert (first.status, "eraca user add" in first.text()) == (503, True)
            shutil.copytree(small_study.folder, home / "studies" / "rooms")
            eraca("user", "add", "editor", "--role", "editor", "--study", "rooms", input=PASSWORD)
            eraca("user", "add", "viewer", "--study", "rooms", input=PASSWORD)

            page.goto(f"{url}#study=rooms&page=pair&x=doors&y=width")
            assert_accessible(page)
            sign_in(page, "viewer")
            expect_plot(page)
            expect(page).to_have_url(re.compile("/eraca/#.*x=doors&y=width"))
            assert all(cookie["secure"] for cookie in page.context.cookies())
            assert page.problems == []
            eraca("backup", tmp_path / "backup")

            eraca("user", "remove", "viewer")
            page.get_by_role("link", name="Corner").click()
            expect(page.get_by_role("alert")).to_contain_text("You are signed out")
            page.get_by_role("button", name="Sign in").click()
            sign_in(page, "editor")
            expect_plot(page)

            server.send_signal(signal.SIGTERM)
            assert server.wait(60) == 0
            page.get_by_role("link", name="Pair").click()
            expect(page.get_by_role("alert")).to_contain_text("not answering")
            log = server.log.read_text()
            assert "viewer signed in" in log
            assert not re.search(r"P[1-4]\b|Traceback", log)

        page.goto("about:blank")
        shutil.rmtree(home)
        eraca("restore", tmp_path / "backup")
        page.problems.clear()
        with gunicorn(home, **settings):
            page.goto(url)
            sign_in(page, "viewer")
            expect_plot(page)
            page.get_by_role("link", name="viewer").click()
            expect(page.get_by_role("heading", name="Your account")).to_be_visible()
            assert_accessible(page)
            page.get_by_role("button", name="Sign out").click()
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert [each for each in asked if each.startswith("http") and not each.startswith(url)] == []
