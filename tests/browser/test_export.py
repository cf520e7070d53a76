import zipfile

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import eraca_dash as eraca
from eraca_dash.study.views import saved_views


def open_dialog(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")
    return page.get_by_role("dialog", name=name)


def download(page, dialog, *choices):
    for choice in choices:
        dialog.get_by_role("radio", name=choice).check()
    with page.expect_download() as started:
        dialog.get_by_role("button", name="Download").click()
    return started.value


def test_the_view_on_screen_comes_down_in_every_form(page, serve, small_study, assert_accessible):
    page.goto(serve(small_study) + "#x=width&y=doors")
    page.get_by_role("checkbox", name="P2").uncheck()
    dialog = open_dialog(page, "Export")
    expect(dialog.get_by_role("status")).to_contain_text("85 ×")
    assert_accessible(page)

    pdf = download(page, dialog)
    assert pdf.suggested_filename == "rooms-pair.pdf" and pdf.path().read_bytes()[:4] == b"%PDF"
    svg = download(page, dialog, "SVG").path().read_text("utf-8")
    assert ">P1<" in svg and ">P2<" not in svg and ">Doors<" in svg
    assert ">P1<" not in download(page, dialog, "Codes").path().read_text("utf-8")
    with Image.open(download(page, dialog, "PNG", "Two columns").path()) as image:
        assert image.width == 4200
    numbers = pd.read_csv(download(page, dialog, "Numbers", "Names").path())
    assert set(numbers["participant"].dropna()) == {"P1", "P3", "P4"}
    assert len(pd.read_csv(download(page, dialog, "Measures").path())) == 4
    report = download(page, dialog, "Report").path().read_text("utf-8")
    assert "Participants appear under codes" in report and "<td>P1</td>" not in report

    dialog.get_by_role("radio", name="Deposit").check()
    dialog.get_by_label("The column “mood”").check()
    with zipfile.ZipFile(download(page, dialog).path()) as deposit:
        columns = pd.read_csv(deposit.open("artifacts.csv")).columns
    assert "mood" in columns and "text" not in columns


def test_a_missing_browser_is_explained_and_svg_still_works(page, serve, small_study, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", "missing")
    page.goto(serve(small_study))
    dialog = open_dialog(page, "Export")
    expect(dialog.get_by_role("img", name="Preview")).to_be_visible()
    dialog.get_by_role("button", name="Download").click()
    expect(dialog.get_by_role("status")).to_contain_text("Install Chrome")
    page.problems.clear()
    assert download(page, dialog, "SVG").path().read_text("utf-8").startswith("<svg")


def test_a_view_is_saved_opened_and_deleted(page, serve, small_study, assert_accessible):
    url, name = serve(small_study), "<b>Doors</b>"
    page.goto(url + "#page=trajectories&x=width&y=doors")
    dialog = open_dialog(page, "Saved views")
    expect(dialog).to_contain_text("None yet")
    for typed in (name, "Wider & wider.", ""):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("listitem")).to_contain_text("Wider & wider.")
    assert saved_views(small_study)[0].caption == "Wider & wider."
    assert_accessible(page)

    page.keyboard.press("Escape")
    page.get_by_role("link", name="Corner").click()
    expect(page.get_by_role("link", name="Corner")).to_have_attribute("aria-current", "page")
    open_dialog(page, "Saved views").get_by_role("link", name=name).click()
    expect(page.get_by_role("link", name="Trajectories")).to_have_attribute("aria-current", "page")
    assert "x=width&y=doors" in page.url

    page.once("dialog", lambda question: question.accept())
    open_dialog(page, "Saved views").get_by_role("button", name=f"Delete {name}").click()
    expect(dialog).to_contain_text("None yet")
    assert saved_views(small_study) == []


def test_the_report_draws_offline(new_page, small_study, tmp_path, assert_accessible):
    name = "</script><img src=x>"
    eraca.save_view(small_study, name, "corner", caption="<i>As typed</i>")
    page = new_page(offline=True)
    page.goto(eraca.export(small_study, tmp_path / "report.html").as_uri())

    expect(page.get_by_role("img", name=name)).to_contain_text("Doors")
    expect(page.get_by_role("img", name="The findings at a glance")).to_be_visible()
    expect(page.get_by_text("<i>As typed</i>")).to_be_visible()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)


def test_a_deposit_says_first_what_could_identify_someone(
    page, serve, make_study, assert_accessible
):
    rows = {"participant": ["Ann", "Ann", "Bob", "Bob"], "age": [23.0, 23, 31, 31]}
    rows |= {"student": [71.0, 71, 94, 94], "a": [1.0, 2, 3, 4], "b": [2.0, 1, 4, 3]}
    page.goto(serve(make_study(artifacts=rows | {"text": ["one", "<b>by Ann", "two", "three"]})))
    dialog = open_dialog(page, "Export")
    dialog.get_by_role("radio", name="Deposit").check()
    dialog.get_by_role("checkbox", name="Age").check()
    dialog.get_by_label("The artifacts themselves").check()
    expect(dialog.get_by_role("listitem")).to_have_text(["Ann, number 2: “<b>by Ann”"])
    assert_accessible(page)

    with zipfile.ZipFile(download(page, dialog).path()) as deposit:
        columns = pd.read_csv(deposit.open("artifacts.csv")).columns
    assert "age" in columns and "student" not in columns
    expect(dialog.get_by_role("status")).to_contain_text("identify a person: student.")
    dialog.get_by_label("The artifacts themselves").uncheck()
    expect(dialog.get_by_role("listitem")).to_have_count(0)
    dialog.get_by_role("radio", name="Measures").check()
    expect(dialog.get_by_role("checkbox", name="Age")).to_be_hidden()
