"""How a plot gets its figures: assets/shell/figures.js."""

from playwright.sync_api import expect

from eraca_dash.debrief.withdrawal import withdraw


def test_a_press_asks_ahead_but_no_old_answer_is_ever_drawn(page, serve, small_study):
    page.clock.install()
    page.goto(serve(small_study))
    status = page.get_by_role("status").filter(has_text="artifacts")
    expect(status).to_contain_text("24 artifacts")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)  # so no poll tells of a change
    asked = []
    page.on("request", lambda it: "/plots/" in it.url and asked.append(it))

    def press(name):
        box = page.get_by_role("checkbox", name=name)
        with page.expect_request_finished(lambda it: "/plots/" in it.url):
            box.dispatch_event("pointerdown")
        return box

    box = press("P2")
    expect(status).not_to_contain_text(" of ")
    box.dispatch_event("click")
    expect(status).to_contain_text("18 of 24 artifacts")
    assert len(asked) == 1

    box = press("P3")
    withdraw(small_study, "P1", clear_cache=lambda: True)
    page.clock.run_for(1001)
    box.dispatch_event("click")
    expect(status).to_contain_text("6 of 18 artifacts")


def test_the_space_bar_and_a_moving_scrubber_ask_ahead(page, serve, small_study):
    page.clock.install()
    page.goto(serve(small_study))
    status = page.get_by_role("status").filter(has_text="artifacts")
    expect(status).to_contain_text("24 artifacts")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    asked = []
    page.on("request", lambda it: "/plots/" in it.url and asked.append(it))

    slider = page.get_by_role("slider", name="Time")
    slider.press("ArrowLeft")
    expect(status).to_contain_text("20 of 24 artifacts")
    with page.expect_request_finished(lambda it: "step=4" in (it.post_data or "")):
        page.clock.run_for(200)
    slider.press("ArrowLeft")
    expect(status).to_contain_text("16 of 24 artifacts")
    assert len(asked) == 2
    slider.press("ArrowRight")  # not the step that was expected
    expect(status).to_contain_text("20 of 24 artifacts")

    page.get_by_role("checkbox", name="P2").focus()
    with page.expect_request_finished(lambda it: "hidden=2" in (it.post_data or "")):
        page.keyboard.down("Space")
    page.keyboard.up("Space")
    expect(status).to_contain_text("15 of 24 artifacts")
    assert len(asked) == 4
