import pandas as pd
import pytest
from playwright.sync_api import expect

from eraca_dash.debrief.api import write_debrief
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import Note, list_notes, save_note
from tests.studies import append_artifacts, on_tasks

GREY = "darker means the tool makes more like these"
ARROWS = "The arrows follow"
ASK = "Tell me about this one."


def press(page, name):
    page.get_by_role("button", name=name).click()


def saved(page):
    return page.get_by_role("status").get_by_text("Saved", exact=True)


@pytest.fixture
def room(page, serve, small_study):
    page.goto(serve(small_study) + "#study=rooms&page=debrief&person=1")
    expect(page.get_by_role("button", name="Most unusual")).to_be_visible()
    return page


def test_the_offline_file_reveals_in_turn_by_keyboard(
    page, small_study, tmp_path, assert_accessible
):
    page.clock.install()
    page.goto(write_debrief(small_study, "P2", tmp_path / "p.html").as_uri())
    body, card = page.get_by_role("main"), page.get_by_role("group", name="The one on show")
    expect(card).to_have_text("room 6")
    for hidden in (GREY, ARROWS, ASK):
        expect(body).not_to_contain_text(hidden)
    expect(page.locator("img")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    expect(card).to_have_text("room 7")
    press(page, "Play")
    page.clock.run_for(3100)
    expect(card).to_have_text("room 8")
    page.clock.run_for(30_000)
    expect(card).to_have_text("room 11")
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    for revealed, later in ((GREY, ARROWS), (ARROWS, ASK), (ASK, "unusual")):
        page.keyboard.press("PageDown")
        expect(body).to_contain_text(revealed)
        expect(body).not_to_contain_text(later)
    expect(page.locator("img")).to_be_visible()
    page.clock.resume()
    assert_accessible(page)
    press(page, "List")
    expect(page.get_by_role("row")).to_have_count(7)
    for size in ((768, 1024), (1024, 768), (1920, 1080)):
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        expect(page.get_by_role("button", name="Full screen")).to_be_in_viewport(ratio=1)
        assert card.evaluate("card => parseFloat(getComputedStyle(card).fontSize)") >= 24


def test_a_picture_shows_one_task_at_a_time(page, make_study, tmp_path):
    made = on_tasks(["near", "far", "near", "near"], 1).assign(participant="P")
    study = make_study(on_tasks(["near", "far"] * 200, 0).to_dict("list"), made)
    page.goto(write_debrief(study, "P", tmp_path / "p.html").as_uri())
    picture = page.get_by_role("img", name="What you made")
    dots, backdrop = picture.locator("[data-at]:visible"), picture.locator("img")
    expect(dots).to_have_count(4)
    press(page, "Show more")
    expect(dots).to_have_text(["1", "3", "4"])
    first = backdrop.get_attribute("src")
    press(page, "Next")
    expect(page.get_by_text("Number 2 of 4 · task 2")).to_be_visible()
    expect(dots).to_have_text(["2"])
    expect(backdrop).not_to_have_attribute("src", first)
    press(page, "Next")
    expect(backdrop).to_have_attribute("src", first)


def test_the_offline_file_shows_its_opening_without_scripts(new_page, small_study, tmp_path):
    file, seen = write_debrief(small_study, "P2", tmp_path / "p.html").as_uri(), []
    for scripts in (True, False):
        page = new_page(java_script_enabled=scripts, viewport={"width": 820, "height": 1180})
        page.goto(file)
        expect(page.get_by_role("group", name="The one on show")).to_have_text("room 6")
        picture = page.get_by_role("img", name="What you made")
        box = picture.bounding_box()
        marks = [mark.bounding_box() for mark in picture.locator("i").all()]
        seen.append([(m["x"] + m["width"] / 2 - box["x"]) / box["width"] for m in marks])
        seen[-1] += [(m["y"] + m["height"] / 2 - box["y"]) / box["height"] for m in marks]
        assert len(marks) == 7 and box["height"] > 300  # six dots and the ring
    assert seen[1] == pytest.approx(seen[0], abs=0.01)


def test_dots_path_and_backdrop_line_up(page, make_study, tmp_path):
    corners = {"x": [0.0, 0.37, 1.0], "y": [0.0, 0.61, 1.0]}
    study = make_study({"x": [*corners["x"], 0.113], "y": [*corners["y"], 0.829]}, corners)
    page.goto(write_debrief(study, "All", tmp_path / "p.html").as_uri())
    for _ in range(2):
        press(page, "Show more")
    picture = page.get_by_role("img", name="What you made")
    first, last = (picture.get_by_text(number, exact=True).bounding_box() for number in "13")
    spanned = {
        "x": first["x"] + first["width"] / 2,
        "y": last["y"] + last["height"] / 2,
        "width": last["x"] - first["x"],
        "height": first["y"] - last["y"],
    }
    assert picture.locator("g").bounding_box() == pytest.approx(spanned, abs=8)
    hexagon = spanned["width"] / 10  # they reach a little beyond the outermost rows
    assert picture.locator("img").bounding_box() == pytest.approx(spanned, abs=hexagon)


def test_users_text_stays_text(page, make_study, tmp_path):
    text = "</script><img src=x onerror=alert(1)><!-- é"
    study = make_study(None, {"text": [text] * 2, "<b>x": [1.0, 2], "y": [2.0, 1]})
    page.goto(write_debrief(study, "All", tmp_path / "p.html").as_uri())
    expect(page.get_by_role("group", name="The one on show")).to_have_text(text)
    expect(page.get_by_role("img", name="placed by <b>x across")).to_be_visible()


def test_arrows_step_the_preview_but_not_from_a_note(room):
    press(room, "Next")
    room.keyboard.press("PageDown")
    room.keyboard.press("ArrowRight")
    expect(room.get_by_text("Number 3 of 6")).to_be_visible()
    expect(room.get_by_role("checkbox", name="Backdrop")).not_to_be_checked()
    room.get_by_role("textbox", name="New note").press("ArrowRight")
    press(room, "Previous")
    expect(room.get_by_text("Number 2 of 6")).to_be_visible()


def test_a_newcomer_needs_one_click(room, small_study, assert_accessible):
    room.get_by_role("textbox", name="New note").fill("in progress")
    newcomer = {
        "participant": "<P9>",
        "width": [9.0, 12],
        "height": 7.0,
        "doors": 3.0,
        "text": "new",
    }
    append_artifacts(small_study, pd.DataFrame(newcomer))
    expect(room.get_by_role("button", name="Present to <P9>")).to_be_visible()
    expect(room.get_by_role("textbox", name="New note")).to_have_value("in progress")
    assert_accessible(room)
    with room.context.expect_page() as opened:
        press(room, "Present to <P9>")
    window = opened.value.get_by_role("main")
    expect(window).to_contain_text("Number 1 of 2")
    press(opened.value, "Show more")
    expect(room.get_by_role("heading", name="<P9>", exact=True)).to_be_visible()
    expect(room.get_by_role("checkbox", name="Backdrop")).to_be_checked()
    opened.value.reload()
    expect(window).to_contain_text(GREY)
    press(room, "Present to <P9>")
    expect(room.get_by_role("checkbox", name="Backdrop")).not_to_be_checked()

    room.get_by_role("link", name="Debrief", exact=True).click()
    room.get_by_role("button", name="P1 6 artifacts").click()
    expect(room.get_by_role("textbox", name="number 1")).to_have_value("in progress")


def test_a_tablet_follows_until_its_link_is_revoked(room, new_page, assert_accessible):
    room.emulate_media(color_scheme="dark")
    press(room, "Link for another device")
    press(room, "Make a link")
    address = room.get_by_role("textbox", name="New link")
    expect(address).to_be_visible()
    assert_accessible(room)
    tablet, requested = new_page(viewport={"width": 768, "height": 1024}, has_touch=True), []
    tablet.on("request", lambda request: requested.append(request.url.partition("#")[0]))
    tablet.goto(address.input_value())
    screen = tablet.get_by_role("main")
    expect(screen).to_contain_text("Number 1 of 6")
    expect(tablet.get_by_role("button", name="Show more")).to_be_hidden()
    token = address.input_value().rpartition("=")[2]
    room.keyboard.press("Escape")

    room.get_by_role("checkbox", name="Backdrop").check()
    expect(screen).to_contain_text(GREY)
    press(room, "Never made")
    expect(screen).to_contain_text(ASK)
    expect(screen).to_contain_text("generated room")
    assert "Never made" not in tablet.content()
    tablet.get_by_role("button", name="Next").tap()
    expect(room.get_by_role("region", name="What the participant sees")).to_contain_text("room 1")

    press(room, "Link for another device")
    room.once("dialog", lambda dialog: dialog.accept())
    press(room, "Revoke")
    expect(screen).to_contain_text("This link has ended")
    assert "room 1" not in tablet.content()
    assert not [url for url in requested if token in url]
    tablet.problems[:] = [problem for problem in tablet.problems if "403" not in problem]


def test_notes_survive_a_dropped_connection_and_a_reload(room, small_study):
    box = room.get_by_role("textbox", name="New note")
    press(room, "Next")
    room.get_by_role("checkbox", name="Path").check()
    box.press_sequentially("Hesitates")
    expect(saved(room)).to_be_visible()
    (first,) = list_notes(small_study, 1)
    assert (first.text, first.scene.path) == ("Hesitates", True)
    assert first.scene.artifact == small_study.artifacts["id"][1]

    room.context.route("**/room/notes?*", lambda route: route.abort())
    # Playwright cannot abort the keepalive request of a closing page, so make it a plain one.
    room.evaluate("() => { window.eracaAsk = (ask => (url, body) => ask(url, body))(eracaAsk) }")
    box.press_sequentially(", then laughs")
    press(room, "Next")
    box.fill("On the third")
    expect(room.get_by_text("kept in this browser")).to_be_visible()
    assert [note.text for note in list_notes(small_study, 1)] == ["Hesitates"]
    room.reload()
    expect(room.get_by_text("kept in this browser")).to_be_visible()
    room.context.unroute_all()
    expect(saved(room)).to_be_visible()
    room.get_by_role("textbox", name="number 3").fill("On the third, edited")
    expect(saved(room)).to_be_visible()
    with room.expect_download() as download:
        room.get_by_role("link", name="Notes and log (CSV)").click()
    notes = pd.read_csv(download.value.path()).query("event == 'note'")
    assert notes[["note", "text"]].values.tolist() == [
        ["Hesitates, then laughs", "room 1"],
        ["On the third, edited", "room 2"],
    ]
    assert room.evaluate("Object.keys(localStorage).filter(key => key.includes('note'))") == []
    room.problems[:] = [problem for problem in room.problems if "ERR_FAILED" not in problem]


def test_setting_the_plan_and_withdrawing(room, small_study, assert_accessible):
    press(room, "Set pictures and prompts")
    picture = room.get_by_role("group", name="Picture 1")
    picture.get_by_role("combobox", name="Across").select_option("Doors")
    picture.get_by_role("textbox").first.fill("Ways out")
    room.get_by_role("button", name="Save", exact=True).click()
    expect(room.get_by_role("alert").filter(has_text="two different metrics")).to_be_visible()
    picture.get_by_role("combobox", name="Up").select_option("Height")
    room.get_by_role("textbox", name="Prompts").fill("Which is your favourite?")
    assert_accessible(room)
    room.get_by_role("button", name="Save", exact=True).click()
    expect(room.get_by_role("img", name="Ways out across and Height upwards")).to_be_visible()
    expect(room.get_by_role("button", name="Which is your favourite?")).to_be_visible()

    save_note(small_study, 2, Note("n", 0, "researcher", Scene(), "Sat by <b>P1</b>", "w", 1))
    press(room, "Withdraw")
    expect(room.get_by_role("dialog").get_by_role("listitem")).to_have_text(
        ["A note on P2: “Sat by <b>P1</b>”"]
    )
    expect(room.get_by_role("dialog")).to_contain_text("6 artifacts, 0 notes")
    room.get_by_role("textbox", name="to confirm").fill("P1")
    press(room, "Delete for good")
    expect(room.get_by_text("Deleted 6 artifacts")).to_be_visible()
    expect(room.get_by_role("button", name="Present to P1")).to_be_hidden()
    assert_accessible(room)
    small_study.refresh()
    assert list(small_study.participants) == ["P2", "P3", "P4"]
    room.problems[:] = [each for each in room.problems if "400" not in each and "410" not in each]
