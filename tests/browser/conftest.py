import logging
import re
import shutil
import threading
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings

expect.set_options(timeout=20_000)

# Said by the browser about a machine with no graphics card, not about the page.
HARMLESS = re.compile("GPU stall|software WebGL|willReadFrequently")


@pytest.fixture(scope="module")
def browser_flags():
    return []


@pytest.fixture(scope="module")
def browser(browser_flags):
    """For one module at a time: while it runs, its thread can start no other event loop."""
    with sync_playwright() as playwright:
        # The shell is the same engine without the window around it, and starts far faster.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        chromium = playwright.chromium.launch(executable_path=program, args=browser_flags)
        yield chromium
        chromium.close()


@pytest.fixture
def serve(tmp_path):
    """Serve studies, or folders of them, on loopback, and give the address."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    servers = []

    def start(*studies):
        paths = [getattr(study, "folder", study) for study in studies]
        app = create_app(Settings.local(paths, home=tmp_path / "server"))
        servers.append(make_server("127.0.0.1", 0, app.server, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].port}/"

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture
def new_page(browser, serve, caplog):
    """Pages that fail the test on a console error, a server error or an outside request.

    A test that causes one on purpose clears `page.problems`.
    """
    contexts, problems = [], []

    def note_message(message):
        if message.type in ("error", "warning") and not HARMLESS.search(message.text):
            problems.append(message.text)

    def note_request(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            problems.append(f"outside request to {request.url}")

    def open_page(**options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        )
        contexts[-1].on("console", note_message)
        contexts[-1].on("weberror", lambda error: problems.append(str(error.error)))
        contexts[-1].on("request", note_request)
        page = contexts[-1].new_page()
        page.problems = problems
        return page

    yield open_page
    found = list(problems)
    for context in contexts:
        context.close()
    found += [
        record.exc_text or record.message
        for record in caplog.get_records("call")
        if record.levelno >= logging.ERROR
    ]
    assert found == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def assert_accessible():
    def check(page):
        violations = Axe().run(page).response["violations"]
        assert [
            (each["id"], [node["html"][:160] for node in each["nodes"][:3]]) for each in violations
        ] == []

    return check
