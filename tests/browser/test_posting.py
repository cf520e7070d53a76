"""What every control with `data-post` does by itself."""

from playwright.sync_api import expect

from eraca_dash.study.artifacts import exclude
from eraca_dash.study.study import open_study


def excluded(study):
    return [each.participant for each in open_study(study.folder).exclusions]


def test_a_control_acts_once_asks_first_and_reports_a_lost_connection(page, serve, small_study):
    for person in ("P1", "P2"):
        exclude(small_study, participant=person, reason="A trial")
    page.goto(serve(small_study) + "#page=findings")
    undo = page.get_by_role("button", name="Undo the exclusion")
    expect(undo).to_have_count(2)
    posts = []
    page.on("request", lambda it: it.url.endswith("/findings/include") and posts.append(it))

    page.route("**/findings/include", lambda route: route.abort(), times=1)
    undo.first.click()
    expect(page.get_by_role("alert")).to_contain_text("connection is lost")
    assert (len(posts), excluded(small_study)) == (1, ["P1", "P2"])
    page.problems.clear()
    sidebar = page.get_by_role("complementary", name="Controls")
    page.wait_for_function(
        "([a, b]) => a.getBoundingClientRect().bottom <= b.getBoundingClientRect().top + 1",
        arg=[sidebar.element_handle(), page.get_by_role("alert").element_handle()],
    )
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_label("Name of width")).to_be_visible()
    expect(page.get_by_text("connection is lost")).to_have_count(0)
    page.go_back()
    expect(undo).to_have_count(2)

    # Clicks that come before the answer, and a double click's second one, which comes after it.
    undo.first.evaluate("button => { button.click(); button.click(); }")
    expect(undo).to_have_count(1)
    undo.dispatch_event("click", {"detail": 2})

    undo.evaluate("button => button.dataset.confirm = 'Sure?'")
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    undo.click()
    assert (asked, len(posts), excluded(small_study)) == (["Sure?"], 2, ["P2"])
    page.once("dialog", lambda dialog: dialog.accept())
    undo.click()
    expect(undo).to_have_count(0)
    assert (len(posts), excluded(small_study)) == (3, [])
