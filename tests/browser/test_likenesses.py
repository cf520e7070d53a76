import re

from playwright.sync_api import expect


def test_pin_an_artifact_export_it_and_see_the_gallery(page, serve, small_study, assert_accessible):
    first = small_study.artifacts["id"][0]
    page.goto(serve(small_study) + f"#study=rooms&x=width&y=height&focus={first}")
    plot, pin = page.get_by_role("figure").first, page.get_by_label("Pin beside the plot")
    pin.check()
    expect(plot).to_contain_text("room 0")
    expect(page).to_have_url(re.compile("callouts="))
    page.reload()
    expect(pin).to_be_checked()
    assert_accessible(page)

    page.get_by_role("button", name="Export", exact=True).click()
    dialog = page.get_by_role("dialog", name="Export")
    content = dialog.get_by_label("The artifacts themselves")
    expect(content).to_be_hidden()
    dialog.get_by_role("radio", name="Codes").check()
    dialog.get_by_role("radio", name="SVG").check()
    for is_drawn in (False, True):
        content.set_checked(is_drawn)
        with page.expect_download() as download:
            dialog.get_by_role("button", name="Download").click()
        assert ("room 0" in download.value.path().read_text("utf-8")) == is_drawn
    dialog.get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Unpin all").click()
    expect(plot).not_to_contain_text("room 0")
    expect(pin).not_to_be_checked()
    page.get_by_label("Show a gallery of examples").check()
    expect(page.get_by_text("Each region shows the generated row")).to_be_visible()
    expect(pin).to_have_count(0)
