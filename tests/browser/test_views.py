"""A view keeps its meaning, and a page never shows a stale state as current."""

import re
import threading

import pandas as pd
from playwright.sync_api import expect

from eraca_dash.findings.web import running
from eraca_dash.study.study import open_study
from tests.browser.test_explore import drag, explore, pixel, status  # noqa: F401
from tests.browser.test_findings import card, choose
from tests.studies import append_artifacts


def double_click_slowly(page, x, y):
    """Its first click has time to act. Plotly's clock stands still, in case the machine is busy."""
    place = pixel(page, x, y)
    page.evaluate("""() => {
        const now = Date.now();
        window.getTime = Date.prototype.getTime;
        Date.prototype.getTime = () => now;
    }""")
    page.mouse.dblclick(*place, delay=60)
    page.evaluate("() => void (Date.prototype.getTime = window.getTime)")


def test_back_undoes_one_step(explore):  # noqa: F811
    page = explore()
    addresses = [page.url]

    def arrives(pattern):
        expect(page).to_have_url(re.compile(pattern))
        addresses.append(page.url)

    page.get_by_role("checkbox", name="P2").uncheck()
    arrives("hidden=2")
    slider = page.get_by_role("slider", name="Time").bounding_box()
    page.mouse.move(slider["x"] + slider["width"] - 5, slider["y"] + slider["height"] / 2)
    page.mouse.down()
    for step in (5, 3):
        page.mouse.move(slider["x"] + slider["width"] * (step - 1) / 5, slider["y"] + 5)
        expect(page).to_have_url(re.compile(f"time_to={step}"))
    page.mouse.up()
    arrives("step=3")
    drag(page, (8, 4), (12, 14))
    expect(status(page)).to_contain_text("in this zoom")
    arrives("zoom=")

    double_click_slowly(page, 10, 10)
    expect(page).to_have_url(addresses[-2])
    for address in reversed(addresses):
        page.go_back()
        expect(page).to_have_url(address)
    expect(page.get_by_role("checkbox", name="P2")).to_be_checked()
    expect(status(page)).to_contain_text(re.compile("^24 artifacts"))
    page.go_forward()
    expect(status(page)).to_contain_text("18 of 24")


def test_shift_adds_to_a_lasso_and_a_double_click_clears_it(explore, small_study):  # noqa: F811
    page = explore()
    page.get_by_role("button", name="Lasso Select").click()
    width = small_study.artifacts["width"]
    drag(page, (4.5, 0.5), (9, 0.5), (9, 26), (4.5, 26), (4.5, 0.6))
    expect(status(page)).to_contain_text(f" {(width < 9).sum()} selected")
    page.keyboard.down("Shift")
    drag(page, (11, 0.5), (16, 0.5), (16, 26), (11, 26), (11, 0.6))
    page.keyboard.up("Shift")
    expect(status(page)).to_contain_text(f" {((width < 9) | (width > 11)).sum()} selected")
    double_click_slowly(page, 10, 10)
    expect(page).to_have_url(re.compile("y=height$"))
    expect(status(page)).not_to_contain_text("selected")


def test_a_view_and_its_pickers_as_the_study_grows(explore, small_study):  # noqa: F811
    times = small_study.artifacts.sort_values("time")["time"].tolist()
    page = explore("x=width&y=height&clock=time&window=3")
    for _ in range(2):
        page.get_by_role("slider", name="Time").press("ArrowLeft")
    caption = page.get_by_text(f"From {times[-5]} to {times[-3]}")
    expect(caption).to_be_visible()
    page.get_by_role("button", name="Show only P1").click()
    expect(page).to_have_url(re.compile("time_to=.*only=1"))
    page.get_by_role("textbox", name="Up").click()

    added = {"participant": "P9", "width": 9.0, "height": 9.0, "depth": [1.0, 2.0], "tool": "pen"}
    earlier = [times[0] - pd.Timedelta(days=1), times[-4] + pd.Timedelta(seconds=1)]
    append_artifacts(small_study, pd.DataFrame(added | {"time": earlier}))
    expect(page.get_by_role("option", name="Depth")).to_be_visible()
    page.keyboard.press("Escape")
    for _ in range(2):
        expect(status(page)).to_contain_text("of 26")
        expect(caption).to_be_visible()
        expect(page.get_by_role("slider", name="Time")).to_have_value("24")
        expect(page.get_by_role("checkbox", name="P9")).not_to_be_checked()
        page.get_by_role("textbox", name="Split by").click()
        expect(page.get_by_role("option", name="tool")).to_be_visible()
        page.reload()
    page.get_by_role("checkbox", name="P9").check()
    expect(page).to_have_url(re.compile("only=1&only=5"))


def test_an_overtaken_answer_is_not_shown_as_finished(page, serve, small_study, monkeypatch):
    page.goto(serve(small_study) + "#page=findings")
    expect(card(page, "typical")).to_contain_text("All metrics")
    gates, compute = [threading.Event(), threading.Event()], running.compute_findings
    turns = iter(enumerate(gates))

    def slow(study, state, progress):
        turn, gate = next(turns)
        progress(0.5, f"Run {turn}")
        gate.wait(30)
        return compute(study, state)

    monkeypatch.setattr(running, "compute_findings", slow)
    for turn, metric in enumerate(("Width", "Height")):
        choose(page, "Metrics to analyse", metric)
        expect(page.get_by_role("progressbar", name=f"Run {turn}")).to_be_visible()
    with page.expect_request_finished(lambda it: "findings-cards.children" in it.post_data):
        gates[0].set()
    with page.expect_request(lambda it: "findings-cards-poll.n_intervals" in it.post_data):
        expect(page.locator("#findings-cards")).to_have_css("opacity", "0.4")
    gates[1].set()
    expect(page.get_by_text("on 2 metrics").first).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_two_editors_of_the_metrics_lose_nothing(new_page, serve, small_study):
    first, second = pages = new_page(), new_page()
    address = serve(small_study) + "#page=data"
    for page, whose in zip(pages, ("Mine", "Yours"), strict=True):
        page.goto(address)
        page.get_by_label("Name of height").fill(whose)
    first.get_by_label("Name of width").fill("Breadth")
    second.get_by_label("Definition of width").fill("Wall to wall")
    first.get_by_role("button", name="Save changes").click()
    expect(second.get_by_label("Name of width")).to_have_value("Breadth")
    second.get_by_role("button", name="Save changes").click()
    expect(second.get_by_role("alert").filter(has_text="named height as “Mine”")).to_be_visible()
    second.problems.clear()
    second.get_by_role("button", name="Save changes").click()
    expect(second.get_by_text("Not saved yet")).to_be_hidden()
    expect(first.get_by_label("Name of height")).to_have_value("Yours")
    first.get_by_label("Name of doors").fill("Exits")
    append_artifacts(small_study, pd.DataFrame({"participant": ["P1"], "depth": 1.0}))
    expect(first.get_by_label("Name of depth")).to_be_visible()
    expect(first.get_by_label("Name of doors")).to_have_value("Exits")
    width = open_study(small_study.folder).metrics["width"]
    assert (width.title, width.definition) == ("Breadth", "Wall to wall")
