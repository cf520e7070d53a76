"""An interview on the second try: going back, losing the connection, and working beside others."""

import shutil
import threading
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import Note, list_notes, save_note
from eraca_dash.importing.create import create_study
from eraca_dash.plotting.catalog import naming_fields
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study.links import create_link, link_address, list_links
from eraca_dash.study.study import open_study
from eraca_dash.study.withdrawal import delete_participant
from tests.browser.test_debrief import press, saved
from tests.studies import append_artifacts

PASSWORD = "a long enough password"


@pytest.fixture
def page(page):
    """Requests fail and are refused here on purpose."""
    yield page
    page.problems[:] = [each for each in page.problems if not is_about_a_request(each)]


def is_about_a_request(problem):
    # Dash reads the body of a 401 twice.
    return any(each in problem for each in ("Failed to load resource", "Callback ", "body stream"))


def enter(page, address, person=1):
    page.goto(f"{address}#study=rooms&page=debrief&person={person}")
    expect(new_note(page)).to_be_enabled()


def new_note(page):
    return page.get_by_role("textbox", name="New note")


def card(page):
    return page.get_by_role("group", name="The one on show")


def written(study):
    log = notes_and_log(open_study(study.folder)).query("event in ('note', 'recording')")
    return log[["participant", "event", "note"]].values.tolist()


def present(page, name):
    with page.context.expect_page() as opened:
        press(page, f"Present to {name}")
    return opened.value


def test_back_never_leads_to_the_person_before(page, serve, small_study):
    address = serve(small_study)
    second, third = (
        link_address(address, small_study, "debrief", create_link(small_study, name, "debrief"))
        for name in ("P2", "P3")
    )
    page.goto(second)
    expect(card(page)).to_have_text("room 6")
    page.goto(third)
    expect(card(page)).to_have_text("room 12")
    page.go_back()
    page.reload()
    expect(card(page)).to_have_text("room 12")

    enter(page, address)
    window = present(page, "P2")
    expect(card(window)).to_have_text("room 6")
    press(page, "Present to P3")
    expect(card(window)).to_have_text("room 12")
    window.go_back()
    window.reload()
    expect(card(window)).to_have_text("room 12")


def test_what_is_done_offline_goes_to_the_right_person(page, serve, small_study):
    enter(page, serve(small_study), 2)
    page.context.set_offline(True)
    press(page, "Mark recording start")
    expect(page.get_by_text("kept in this browser")).to_be_visible()
    press(page, "P3 6 artifacts")
    expect(new_note(page)).to_be_hidden()
    page.context.set_offline(False)
    present(page, "P3")
    new_note(page).fill("On P3")
    expect(saved(page)).to_be_visible()
    assert written(small_study) == [["P2", "recording", ""], ["P3", "note", "On P3"]]


def test_a_restore_misfiles_and_loses_no_queued_note(page, serve, small_study, tmp_path):
    def add(name):
        rows = pd.DataFrame({"participant": name, "width": [1.0, 2], "height": 1.0})
        append_artifacts(open_study(small_study.folder), rows)

    database = small_study.folder / "study.sqlite"
    shutil.copy(database, tmp_path / "backup")
    add("Early")
    enter(page, serve(small_study), 5)
    page.context.set_offline(True)
    new_note(page).fill("On Early")
    expect(page.get_by_text("kept in this browser")).to_be_visible()
    note = {"id": "n", "writer": "w", "edit": 1, "text": "Queued by format 1"}
    note["artifact"] = small_study.artifacts["id"][0]
    old = {"url": "/debrief/room/notes?study=rooms&person=1&", "user": "", "began": 0, "note": note}
    page.evaluate("old => localStorage.setItem('eraca-note n w', JSON.stringify(old))", old)
    (tmp_path / "backup").replace(database)
    add("Late")
    page.context.set_offline(False)
    expect(page.get_by_role("heading", name="Late", exact=True)).to_be_visible()
    stray = page.get_by_role("textbox", name="Not saved: on Early")
    expect(stray).to_have_value("On Early")
    expect(page.get_by_text("Saved, except")).to_be_visible()
    assert written(small_study) == [["P1", "note", "Queued by format 1"]]
    press(page, "Discard")
    expect(stray).to_be_hidden()
    assert page.evaluate("Object.keys(localStorage).filter(key => key.includes('note'))") == []


def test_a_colleagues_notes_arrive_and_are_never_overwritten(page, serve, small_study):
    def colleague(text, edit):
        scene = Scene(artifact=small_study.artifacts["id"][1], number=2)
        save_note(small_study, 1, Note("n", 1e9, "colleague", scene, text, "c", edit))

    def offline(theirs, edit, mine):
        page.context.set_offline(True)
        expect(page.get_by_text("Trying again")).to_be_visible()
        colleague(theirs, edit)
        boxes.fill(mine)
        page.context.set_offline(False)

    enter(page, serve(small_study))
    boxes = page.get_by_role("textbox", name=", number 2")
    colleague("First", 1)
    expect(boxes).to_have_value("First")
    offline("Second", 2, "")
    expect(page.get_by_text("so it was not deleted")).to_be_visible()
    expect(boxes).to_have_value("Second")
    offline("Third", 3, "Mine")
    expect(boxes).to_have_count(2)
    page.keyboard.type(" still")
    expect(saved(page)).to_be_visible()
    assert sorted(note.text for note in list_notes(small_study, 1)) == ["Mine still", "Third"]

    rows = small_study.artifacts.drop(columns="id").drop(index=1)
    create_study(small_study.folder, artifacts=rows, replace=True, yes=True)
    expect(page.get_by_role("textbox", name="gone (artifact removed)")).to_have_count(2)
    expect(boxes).to_have_count(0)


@pytest.mark.parametrize("ending", ["sign out", "remove", "unshare", "withdraw"])
def test_both_screens_go_blank(page, small_study, tmp_path, ending, request):
    accounts = Accounts(tmp_path / "home")
    for name in ("editor", "colleague"):
        accounts.add(name, PASSWORD, "editor")
    accounts.share("editor", small_study)
    settings = replace(Settings.local([small_study.folder], home=tmp_path / "home"), login=True)
    server = make_server("127.0.0.1", 0, create_app(settings).server, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    request.addfinalizer(server.shutdown)
    page.goto(f"http://127.0.0.1:{server.port}/login")
    page.get_by_label("Name").fill("editor")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    enter(page, f"http://127.0.0.1:{server.port}/")
    window = present(page, "P1")
    new_note(page).fill("Private")
    page.keyboard.press("Enter")
    expect(saved(page)).to_be_visible()
    expect(card(window)).to_have_text("room 0")
    {
        "sign out": page.context.clear_cookies,
        "remove": lambda: accounts.remove("editor"),
        "unshare": lambda: accounts.unshare("editor", "rooms"),
        "withdraw": lambda: delete_participant(small_study, "P1", naming_fields),
    }[ending]()
    for each in (page, window):
        expect(each.get_by_text("room 0")).to_have_count(0)
    expect(page.get_by_role("textbox")).to_have_count(0)
    expect(page.get_by_role("button", name="Present to P1")).to_have_count(0)


def test_links_are_made_once_listed_live_and_revoked_on_purpose(page, serve, small_study):
    with small_study.write() as db:
        db.execute(
            "UPDATE participants SET name = ? WHERE id = 1", (name := "Long name " * 6 + "x",)
        )
    page.set_viewport_size({"width": 820, "height": 1180})
    enter(page, serve(small_study))
    assert page.get_by_role("heading", name=name, exact=True).bounding_box()["height"] < 80
    assert new_note(page).bounding_box()["width"] > 550
    create_link(small_study, name, "debrief")
    press(page, "Link for another device")
    revoke = page.get_by_role("button", name="Revoke")
    expect(revoke).to_have_count(1)
    page.get_by_role("button", name="Make a link").dblclick(delay=100)
    expect(page.get_by_role("textbox", name="New link")).to_be_visible()
    revoke.first.click()  # and the question is dismissed
    create_link(small_study, name, "debrief")
    expect(revoke).to_have_count(3)
    assert [link.status for link in list_links(small_study)] == ["active"] * 3
