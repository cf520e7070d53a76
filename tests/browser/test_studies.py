"""Plain `eraca serve`: the demo without the key, and one's own studies with it."""

import os
import shutil
import threading
from dataclasses import replace

from playwright.sync_api import expect
from werkzeug.serving import make_server

from eraca_dash.server.app import create_app
from eraca_dash.server.demo import LEVELS
from eraca_dash.shell.settings import Settings


def test_give_the_key_then_rename_and_delete(small_study, tmp_path, page, assert_accessible):
    demo = shutil.copytree(small_study.folder, tmp_path / "demo")
    shelf = tmp_path / "home" / "studies"
    shutil.copytree(small_study.folder, shelf / "mine")
    demos = (demo, tmp_path / "home" / "demo" / LEVELS)
    settings = replace(Settings.local([demo], home=shelf.parent), key="right", demos=demos)
    server = make_server("127.0.0.1", 0, create_app(settings).server, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    url = f"http://127.0.0.1:{server.port}/"
    try:
        page.goto(url)
        expect(page.get_by_role("figure").locator("image").first).to_be_visible()
        page.goto(f"{url}#study=mine")
        expect(page.get_by_text("sees only the demo")).to_be_visible()
        expect(page.get_by_role("listitem")).to_have_count(2)
        expect(page.get_by_role("img", name="A generated platform level")).to_be_visible()
        page.get_by_role("button", name="Platform levels").press("Enter")
        expect(page.get_by_text("meadow is nearest to the corpus")).to_be_visible(timeout=60_000)
        expect(page.get_by_text("Making the demo")).to_be_hidden()
        page.go_back()
        expect(page.get_by_role("link", name="Platform levels")).to_be_visible()
        page.get_by_role("link", name="Import files").click()
        expect(page.get_by_role("heading", name="This needs the key")).to_be_visible()
        assert_accessible(page)
        assert all("401" in problem for problem in page.problems)
        page.problems.clear()
        page.get_by_label("Address or key").fill(f"{url}?key=right")
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{url}import")

        page.goto(f"{url}?key=right#page=home")
        expect(page).to_have_url(f"{url}#page=home")
        page.get_by_role("link", name="Rename or delete mine").click()
        page.get_by_label("New name").fill("demo")
        page.keyboard.press("Enter")
        expect(page.get_by_text("is taken")).to_be_visible()
        assert_accessible(page)
        page.get_by_label("New name").fill("Étude 2")
        page.get_by_role("button", name="Rename").click()
        expect(page.get_by_role("link", name="Étude 2", exact=True)).to_be_visible()
        assert_accessible(page)

        page.get_by_role("link", name="Rename or delete Étude 2").click()
        page.get_by_role("button", name="Delete for good").click()
        expect(page.get_by_text("Nothing was deleted")).to_be_visible()
        page.get_by_label("To confirm").fill("Étude 2")
        page.get_by_role("button", name="Delete for good").dblclick()
        expect(page.get_by_text("Deleted “Étude 2”")).to_be_visible()
        expect(page.get_by_role("listitem")).to_have_count(2)
        assert list(shelf.iterdir()) == []
        assert all("400" in problem for problem in page.problems)  # the refusals
        page.problems.clear()

        for number in range(40):
            shutil.copytree(small_study.folder, shelf / f"wave {number}", copy_function=os.link)
        page.reload()
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_role("link", name="wave 39", exact=True)).to_be_visible()
        assert_accessible(page)
        page.get_by_label("Find a study").fill("wave 12")
        expect(page.get_by_role("link", name="Rename or delete")).to_have_count(1)
    finally:
        page.goto("about:blank")
        server.shutdown()
