import re

import pytest
from playwright.sync_api import expect

from eraca_dash.redactionist.api import erasure_study
from eraca_dash.redactionist.compose import set_nudge
from eraca_dash.server.demo import POEMS, demo_folder
from eraca_dash.study.links import create_link, link_address
from eraca_dash.study.study import open_study

TEXT = "The cold river carries lanterns, and we are slow."


@pytest.fixture
def study(tmp_path):
    return erasure_study(tmp_path / "rivers & sea", TEXT)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def compose_link(study, address):
    return link_address(address, study, "compose", create_link(study, "P1", "compose"))


def test_composing_by_keyboard(study, serve, page, assert_accessible):
    page.goto(compose_link(study, serve(study)))
    expect(button(page, "we")).to_be_enabled()
    expect(button(page, "Try something different")).to_be_hidden()
    place = button(page, "Save poem").bounding_box()
    for key in ("Tab", "Space", "ArrowRight", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_text("The river", exact=True)).to_be_visible()
    expect(button(page, "we")).to_be_disabled()
    expect(button(page, "Save poem")).to_be_disabled()
    for key in ("ArrowRight", "Space", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_text("This poem is whole")).to_be_visible()
    assert_accessible(page)
    for key in ("Tab", "Tab", "Enter"):  # Clear
        page.keyboard.press(key)
    expect(button(page, "we")).to_be_enabled()
    for key in ("Control+z", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("You have made 1 poem.")).to_be_visible()
    assert open_study(study.folder).artifacts["text"].tolist() == ["The river carries lanterns,"]
    assert button(page, "Save poem").bounding_box() == place

    for word in ("we", "we", "river"):
        button(page, word).click()
    expect(button(page, "we")).to_be_disabled()
    expect(page.get_by_text("Saved.")).to_be_hidden()
    for _ in range(2):
        page.keyboard.press("Control+z")
    expect(button(page, "river")).to_be_disabled()
    expect(page.get_by_role("toolbar").locator(":focus")).to_be_enabled()
    set_nudge(study, "", "jump", True)
    expect(button(page, "Try something different")).to_be_visible()


def test_on_a_tablet_a_lost_answer_and_a_double_click_save_once(
    study, serve, new_page, assert_accessible
):
    page = new_page(viewport={"width": 768, "height": 1024}, has_touch=True, color_scheme="dark")
    page.goto(compose_link(study, serve(study)))
    button(page, "we").tap()
    button(page, "Finish it for me").tap()
    expect(page.get_by_text("we are slow.", exact=True)).to_be_visible()
    assert_accessible(page)

    page.route("**/compose/save", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Save poem").tap()
    expect(page.get_by_role("alert")).to_contain_text("connection is lost")
    page.problems.clear()
    page.reload()  # the draft comes back, with its aids and its key
    expect(page.get_by_text("we are slow.", exact=True)).to_be_visible()
    for _ in range(2):
        button(page, "slow.").tap()
    button(page, "Save poem").dblclick()
    expect(page.get_by_text("You have made 1 poem.")).to_be_visible()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert open_study(study.folder).artifacts["finished"].tolist() == ["by the tool"]

    # Another poem, made after a lost answer, is not mistaken for that one.
    page.route("**/compose/save", lambda route: (route.fetch(), route.abort()), times=1)
    for name in ("The", "river", "carries", "lanterns,", "Save poem"):
        button(page, name).tap()
    expect(page.get_by_role("alert")).to_contain_text("connection is lost")
    expect(page.get_by_text("Saved.", exact=True)).to_be_hidden()
    page.problems.clear()
    for name in ("cold", "Save poem"):
        button(page, name).tap()
    expect(page.get_by_text("You have made 3 poems.")).to_be_visible()
    listed = page.get_by_role("listitem")
    expect(listed).to_have_text(["The cold river carries lanterns,", "The river carries lanterns,"])


def test_a_draft_outlasts_a_reload_for_its_own_link_alone(study, serve, page):
    address = serve(study)
    page.goto(compose_link(study, address))
    button(page, "we").click()
    expect(page.get_by_text("Not whole yet")).to_be_visible()
    page.reload()
    expect(button(page, "we")).to_have_attribute("aria-pressed", "true")
    button(page, "we").click()
    button(page, "river").click()  # which "we" had ruled out
    expect(button(page, "we")).to_be_disabled()
    page.goto(compose_link(study, address))
    expect(page.get_by_text("Choose a word to begin.")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.get_by_text("Choose a word to begin.")).to_be_visible()


def test_a_researcher_gives_a_link_with_nudges_and_revokes_it(
    study, serve, new_page, assert_accessible
):
    page, own = new_page(), new_page()
    page.goto(serve(study) + "#page=compose")
    page.get_by_role("textbox", name="Participant").fill("<b>P1</b>")
    page.get_by_label("Condition (optional)").fill('v1.2 "new"')
    button(page, "Make a link").click()
    for nudge in ('Jump for “v1.2 "new"”', 'Hint for “v1.2 "new"”'):
        page.get_by_label(nudge).check()
        expect(page.get_by_text(f"{nudge} is on")).to_be_visible()
    assert_accessible(page)
    set_nudge(study, "", "hint", True)
    expect(page.get_by_label("Hint for no condition")).to_be_checked()

    own.goto(page.get_by_label('New link for <b>P1</b>, v1.2 "new"').input_value())
    button(own, "we").click()
    expect(own.get_by_text("Perhaps try “slow.”")).to_be_visible()
    for name in ("slow.", "are", "Save poem"):
        button(own, name).click()
    for name in ("Try something different", "Save poem"):
        button(own, name).click()
    expect(
        page.get_by_role("row", name="<b>P1</b>").get_by_role("cell", name="2", exact=True)
    ).to_be_visible()
    poems = open_study(study.folder).artifacts
    assert poems["nudge"].tolist() == ["hint", "jump"]
    assert not set(poems["words"][1].split()) & {"6", "7", "8"}

    page.get_by_label("Condition (optional)").fill('V1.2  "New"')
    button(page, "Make a link").click()
    expect(page.get_by_text('already has the condition “v1.2 "new"”')).to_be_visible()
    expect(page.get_by_label("Condition (optional)")).to_have_value('v1.2 "new"')

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke the link of <b>P1</b>").click()
    expect(page.get_by_role("cell", name="Revoked")).to_be_visible()
    own.reload()
    expect(own.get_by_role("alert")).to_contain_text("link")
    own.problems.clear()


def test_a_pasted_text_is_corrected_and_becomes_a_study(
    study, serve, page, tmp_path, assert_accessible
):
    page.goto(serve(study) + "#page=new-text")
    page.get_by_label("English prose").fill("Moths circle the lamp.")
    button(page, "Tag the text").click()
    expect(page.get_by_text("This text has no poem")).to_be_visible()
    button(page, "circle Noun").click()
    page.get_by_role("textbox", name="Read “circle” as").fill("plain")
    page.get_by_role("option", name="Verb, plain").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("This text has 1 poem.")).to_be_visible()
    button(page, "lamp. Noun").click()
    expect(page.get_by_role("textbox", name="Read “lamp” as")).to_be_visible()
    assert_accessible(page)

    page.get_by_label("English prose").fill("Pale moths circle the lamp.")
    button(page, "Tag the text").click()
    for _ in range(2):
        expect(page.get_by_text("This text has 2 poems.")).to_be_visible()
        # Both the field and the tagged text have been kept.
        page.wait_for_function("() => JSON.stringify({...sessionStorage}).split('Pale').length > 2")
        page.reload()
    page.get_by_label("English prose").fill("Moths circle the lamp.")
    button(page, "Tag the text").click()
    expect(page.get_by_text("This text has 1 poem.")).to_be_visible()

    page.get_by_label("Name of the study").fill("../moths")
    button(page, "Start the study").click()
    expect(page.get_by_role("alert")).to_contain_text("Name the study with")
    page.get_by_label("Name of the study").fill("moths")
    button(page, "Start the study").click()
    expect(page.get_by_role("heading", name="Collect poems")).to_be_visible()
    made = open_study(tmp_path / "server/studies/moths")
    assert made.backdrop.label("text").to_pylist() == ["Moths circle the lamp."]
    assert all("400" in problem for problem in page.problems)  # the refusal
    page.problems.clear()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_demo_has_a_guide_and_a_word_map(serve, new_page, assert_accessible, theme):
    page = new_page(color_scheme=theme)
    page.goto(f"{serve(demo_folder())}#study={POEMS}")
    guide = page.get_by_role("region", name="How to read this plot")
    expect(guide).to_contain_text("simulated")
    button(page.get_by_role("toolbar", name="The generator"), "Herons").click()
    holders = open_study(demo_folder() / POEMS).artifacts["text"].str.contains("Herons")
    expect(page.get_by_text(f"72 artifacts, {holders.sum()} selected")).to_be_visible()
    page.get_by_role("row", name=re.compile("Herons")).first.click()
    expect(page.locator(".erasure-page b").get_by_text("Herons")).to_be_visible()
    assert_accessible(page)

    button(page, "Got it").click()
    page.reload()
    expect(button(page, "Guide")).to_be_visible()
    expect(guide).to_be_hidden()
