import re
from itertools import product

import pandas as pd
import pytest
from playwright.sync_api import expect

from eraca_dash.study.metrics import Metric
from tests.studies import append_artifacts

PLOT = "document.querySelector('.js-plotly-plot')"
MARKS = f"[...{PLOT}.querySelectorAll('.scatterlayer .trace:first-child .point')]"
FADED = f"{MARKS}.filter(mark => mark.style.opacity < 1).length"


def status(page):
    return page.get_by_role("status").filter(has_text="artifact")


def details(page):
    return page.get_by_role("complementary", name="Details")


@pytest.fixture
def explore(page, serve, small_study):
    def go(fragment="x=width&y=height", study=small_study):
        page.goto(f"{serve(study)}#{fragment}")
        expect(status(page)).to_be_visible()
        page.wait_for_function(f"{PLOT}?._fullData?.length > 0")
        return page

    return go


def pixel(page, x, y, axes=("xaxis", "yaxis")):
    """Where a point in data units is on the screen."""
    return page.evaluate(
        f"""([x, y, axes]) => {{
            const box = {PLOT}.getBoundingClientRect();
            const [across, up] = axes.map(name => {PLOT}._fullLayout[name]);
            return [box.x + across._offset + across.d2p(x), box.y + up._offset + up.d2p(y)];
        }}""",
        [x, y, axes],
    )


def drag(page, *points):
    page.mouse.move(*pixel(page, *points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*pixel(page, *point), steps=4)
    page.mouse.up()


def ranges(page):
    return page.evaluate(f"[{PLOT}.layout.xaxis.range, {PLOT}.layout.yaxis.range]")


def test_toggles_and_steps_hold_the_axes_and_never_send_the_backdrop_again(explore):
    page = explore()
    before, answers = ranges(page), []
    page.on("response", lambda response: answers.append(response))
    page.get_by_role("checkbox", name="P2").uncheck()
    expect(status(page)).to_contain_text("18 of 24 artifacts")
    page.get_by_role("slider", name="Time").press("ArrowLeft")
    expect(status(page)).to_contain_text("15 of 24 artifacts")
    page.get_by_role("button", name="Show only P3").click()
    expect(status(page)).to_contain_text("5 of 24 artifacts")
    page.wait_for_function(f"{MARKS}.length === 5")
    fills = page.evaluate(f"{MARKS}.map(mark => mark.style.fill)")
    assert set(fills) == {"rgb(0, 158, 115)"}  # P3's own colour, though the marks only moved
    page.get_by_role("combobox", name="Time span").select_option("Last 2")
    expect(page.get_by_text("From order 4 to order 5")).to_be_visible()
    page.get_by_role("button", name="Show no participant").click()
    expect(page.get_by_text("No artifact matches")).to_be_visible()
    assert ranges(page) == before
    bodies = [answer.text() for answer in list(answers) if answer.status == 200]
    assert len(bodies) >= 5
    assert not any("data:image" in body or "generated room" in body for body in bodies)
    assert page.evaluate(f"{PLOT}.layout.images[0].source").startswith("data:image/svg")


def test_a_reload_gives_the_same_picture(explore):
    page = explore()
    page.get_by_role("textbox", name="Up").fill("doo")
    page.get_by_role("option", name="Doors").click()
    page.get_by_role("button", name="Swap axes").click()
    expect(page.get_by_role("textbox", name="Across")).to_have_value("Doors")
    page.get_by_role("checkbox", name="Log up").check()
    page.get_by_role("textbox", name="Show only").click()
    page.get_by_role("option", name="condition: plain").click()
    expect(status(page)).to_contain_text("12 of 24")
    expect(page).to_have_url(re.compile("where=condition"))
    figure = f"JSON.stringify([{PLOT}.data, {PLOT}.layout.images, {PLOT}.layout.yaxis.type])"
    before = page.evaluate(figure)
    assert "P1" not in page.url
    page.reload()
    page.wait_for_function(f"before => {PLOT}?.data?.length && {figure} === before", arg=before)
    expect(page.get_by_role("checkbox", name="Log up")).to_be_checked()


def test_a_url_that_names_what_is_missing_opens_with_a_notice(explore):
    page = explore("x=width&y=gone&hidden=77&step=nonsense")
    expect(page.get_by_text("no metric “gone”")).to_be_visible()
    expect(page.get_by_text("no participant number “77”")).to_be_visible()
    expect(status(page)).to_contain_text("24 artifacts")


def test_zooming_bins_afresh_and_a_double_click_goes_back(explore, small_study):
    page = explore()
    whole = ranges(page)
    drag(page, (8, 4), (12, 14))
    expect(status(page)).to_contain_text("in this zoom")
    (x0, x1), (y0, y1) = ranges(page)
    rows = small_study.backdrop.take(range(2000))
    inside = rows["width"].between(x0, x1) & rows["height"].between(y0, y1)
    expect(status(page)).to_contain_text(f"{inside.sum():,} generated")
    page.mouse.dblclick(*pixel(page, 10, 10))
    expect(status(page)).to_contain_text("2,000 generated")
    assert ranges(page) == [pytest.approx(side) for side in whole]


@pytest.fixture
def piled(make_study):
    backdrop = {
        "x": [1.0, 7.3, 7.3, 7.3, 13.7],
        "y": [1.0, 5.1, 5.1, 5.1, 9.9],
        "text": list("abbbc"),
    }
    artifacts = {"participant": list("VWXYZ"), "x": 3.0, "y": 8.0, "text": "piled"}
    return make_study(backdrop, artifacts)


@pytest.mark.parametrize("scale", ["", "&x_log=1&y_log=1"])
def test_a_hexagon_can_be_read(explore, piled, scale):
    page = explore(f"x=x&y=y{scale}", piled)
    page.mouse.move(*pixel(page, 7.3, 5.1))
    expect(page.get_by_text("3 in this hexagon")).to_be_visible()
    page.mouse.click(*pixel(page, 7.3, 5.1), delay=30)
    expect(details(page)).to_contain_text("3 generated artifacts here")
    expect(details(page).get_by_text("b", exact=True)).to_have_count(3)
    page.mouse.move(*pixel(page, 7.31, 5.1))
    details(page).hover()
    expect(page.get_by_text("3 in this hexagon")).to_be_hidden()


def test_the_plot_follows_the_size_of_its_place(explore):
    page = explore()
    fits = f"""width => innerWidth === width && [{PLOT}, {PLOT}.querySelector('svg')]
        .map(each => each.getBoundingClientRect())
        .map(box => [box.width, box.height].map(Math.round))
        .reduce((place, drawn) => String(place) === String(drawn))"""
    for width, height in ((1500, 900), (1150, 700), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        page.get_by_role("checkbox", name="P2").click()
        page.wait_for_function(fits, arg=width)


def test_five_artifacts_on_one_spot_can_all_be_read(explore, piled):
    page = explore("x=x&y=y", piled)
    expect(page.get_by_text("5 on a spot")).to_be_visible()
    page.mouse.move(*pixel(page, 3, 8))
    expect(page.get_by_role("figure").get_by_text("piled")).to_be_visible()
    page.mouse.click(*pixel(page, 3, 8))
    expect(details(page).get_by_role("button", name=re.compile("[V-Z] · 1"))).to_have_count(4)


def test_a_lasso_shows_in_every_view_and_in_a_sortable_table(explore, small_study):
    page = explore()
    page.get_by_role("button", name="Lasso Select").click()
    drag(page, (4.5, 0.5), (10, 0.5), (10, 26), (4.5, 26), (4.5, 0.6))
    expected = small_study.artifacts.query("width < 10").sort_values("height", ascending=False)
    expect(status(page)).to_contain_text(f"{len(expected)} selected")
    table = page.get_by_role("table")
    for order in ("ascending", "descending"):
        table.get_by_role("button", name="Height").click()
        expect(table.get_by_role("columnheader", name="Height")).to_have_attribute(
            "aria-sort", order
        )
    expect(table.get_by_role("cell", name="room")).to_have_text(expected["text"].tolist())
    page.get_by_role("checkbox", name="P1").uncheck()
    expect(status(page)).to_contain_text("18 of 24")
    page.get_by_role("checkbox", name="P1").check()
    page.wait_for_function(f"{FADED} === {24 - len(expected)}")
    for tab, drawn in (("Corner", "meta.corner"), ("Trajectories", "meta.sheets")):
        page.get_by_role("link", name=tab).click()
        page.wait_for_function(f"{PLOT}?.layout?.meta && {PLOT}.layout.{drawn}")
        expect(status(page)).to_contain_text(f"24 artifacts, {len(expected)} selected")
    page.get_by_role("button", name="Clear selection").click()
    expect(table).to_be_hidden()


def test_a_lasso_works_after_the_marks_have_moved_and_clears_without_a_trace(explore):
    page = explore()
    page.get_by_role("button", name="Lasso Select").click()
    for name, left in (("P1", 18), ("P2", 12)):
        page.get_by_role("checkbox", name=name).uncheck()
        expect(status(page)).to_contain_text(f"{left} of 24")
    drag(page, (4.5, 0.5), (10, 0.5), (10, 26), (4.5, 26), (4.5, 0.6))
    expect(status(page)).to_contain_text("selected")
    page.get_by_role("button", name="Clear selection").click()
    page.wait_for_function(f"{FADED} === 0 && !{PLOT}.layout.selections?.length")


def test_a_click_in_the_corner_opens_that_pair_and_back_returns(explore):
    page = explore("page=corner")
    page.mouse.click(*pixel(page, 25, 28, ("xaxis2", "yaxis3")))
    expect(page.get_by_role("textbox", name="Across")).to_have_value("Height")
    expect(page.get_by_role("textbox", name="Up")).to_have_value("Doors")
    page.go_back()
    expect(page.get_by_role("link", name="Corner")).to_have_attribute("aria-current", "page")


def test_an_axis_of_the_corner_cannot_be_dragged_from_its_link(explore):
    page = explore("page=corner")
    before = ranges(page)
    across, up = pixel(
        page, 9, page.evaluate(f"{PLOT}.layout.yaxis3.range[0]"), ("xaxis", "yaxis3")
    )
    page.mouse.move(across, up + 8)
    page.mouse.down()
    page.mouse.move(across + 60, up + 8, steps=4)
    page.mouse.up()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert ranges(page) == before


def test_play_runs_by_timestamp_until_it_is_paused(explore):
    page = explore()
    page.get_by_role("combobox", name="Time runs by").select_option("By timestamp")
    expect(page.get_by_role("slider", name="Time")).to_have_attribute("max", "24")
    page.get_by_role("button", name="Play").click()
    expect(status(page)).to_contain_text(re.compile(r"^[2-9] of 24"))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page.get_by_text("Up to 2026-03-02 10:")).to_be_visible()


def test_users_text_stays_text_and_new_artifacts_show_without_a_restart(explore, small_study):
    name = "<b>%{x}</b>"
    small_study.save_metrics(Metric("width", "<i>$w$</i> & co", "Tiles from wall to wall"))
    page = explore("page=trajectories&x=width&y=height")
    new = {"participant": [name], "width": 10.0, "height": 9.0, "text": "<img src=x>"}
    append_artifacts(small_study, pd.DataFrame(new))
    expect(page.get_by_role("checkbox", name=name)).to_be_checked()
    figure = page.get_by_role("figure")
    expect(figure.get_by_text(name, exact=True)).to_be_visible()
    figure.get_by_text("<i>$w$</i> & co").first.hover()
    expect(figure).to_have_attribute("title", re.compile("Tiles from wall to wall"))
    page.mouse.move(*pixel(page, 10, 9, ("xaxis2", "yaxis2")))
    expect(figure.get_by_text(f"{name} · 1")).to_be_visible()
    expect(figure.get_by_text("<img src=x>")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("share", re.I))).to_have_count(0)


def test_two_hundred_participants_can_be_found_and_paged(explore, make_study):
    people = [f"P{number}" for number in range(1, 201)] * 10
    artifacts = {
        "participant": people,
        "x": [i % 97 / 9 for i in range(2000)],
        "y": [i % 89 / 9 for i in range(2000)],
    }
    page = explore("page=trajectories", make_study({"x": [0.0, 11.1], "y": [0.0, 10.1]}, artifacts))
    expect(page.get_by_role("figure").get_by_text("Their mean")).to_be_visible()
    page.get_by_role("checkbox", name="A panel for each participant").check()
    page.get_by_role("button", name="Next panels").click()
    expect(page.get_by_role("figure").get_by_text("P13", exact=True)).to_be_visible()
    page.get_by_role("searchbox", name="Find a participant").fill("p177")
    expect(page.get_by_role("button", name="Show only")).to_have_count(1)
    page.get_by_role("button", name="Show only P177").click()
    expect(status(page)).to_contain_text("10 of 2,000")

    page.get_by_role("link", name="Pair").click()
    expect(page.get_by_role("textbox", name="Split by")).to_be_visible()
    page.get_by_role("button", name="Show all participants").click()
    page.get_by_role("textbox", name="Pick out").fill("P150")
    page.get_by_role("option", name="P150").click()
    expect(page.get_by_role("figure").get_by_text("P150", exact=True)).to_be_visible()
    page.mouse.click(*pixel(page, 40 / 9, 40 / 9))
    expect(page.get_by_role("textbox", name="Pick out")).to_have_value("P41")
    expect(page).to_have_url(re.compile("highlight=41"))
    page.get_by_role("button", name="Pick out nobody").click()
    expect(page.get_by_text("Other participants")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_view_is_accessible(explore, page, small_study, assert_accessible, scheme):
    page.emulate_media(color_scheme=scheme)
    explore(f"table=1&focus={small_study.artifacts['id'][0]}")
    for tab in ("Pair", "Corner", "Trajectories"):
        page.get_by_role("link", name=tab).click()
        expect(page.get_by_role("link", name=tab)).to_have_attribute("aria-current", "page")
        expect(page.get_by_role("table")).to_be_visible()
        assert_accessible(page)
    page.get_by_role("link", name="Studies", exact=True).click()
    expect(page.get_by_text("24 artifacts by 4 participants")).to_be_visible()
    assert_accessible(page)


def test_an_open_list_is_named_after_its_select(explore, page):
    explore("")
    page.get_by_role("textbox", name="Across").click()
    expect(page.get_by_role("listbox", name="Across")).to_be_visible()


def test_the_pilot_opens_on_a_plot(page, serve, pilot):
    page.goto(serve(pilot))
    expect(status(page)).to_have_text("40 artifacts · 57,159 generated")
    best = pilot.backdrop.pair_ranking["pairs"][0]
    expect(page.get_by_role("textbox", name="Across")).to_have_value(pilot.metrics[best["x"]].title)


def test_selections_of_backdrop_rows_narrow_each_other_and_can_be_removed(explore, make_study):
    cells = pd.DataFrame(product(range(10), repeat=3), columns=list("abc"), dtype=float)
    archive = make_study(cells.assign(objective=cells["a"] + cells["b"]).to_dict("list"))
    page = explore("x=a&y=b", archive)
    expect(page.get_by_role("figure")).to_contain_text("Highest Objective")
    page.get_by_role("button", name="Lasso Select").click()
    drag(page, (0.5, 0.5), (4.5, 0.5), (4.5, 5.5), (0.5, 5.5), (0.5, 0.6))
    expect(details(page)).to_contain_text("200 of 1,000")
    expect(details(page)).to_contain_text("Objective is lower")
    expect(page.get_by_role("figure").locator(".imagelayer image")).to_have_count(2)

    def brush(start, end, axes):
        """Along the histogram that lies just above these axes."""
        (left, top), (right, _) = (pixel(page, x, ranges(page)[1][1], axes) for x in (start, end))
        page.mouse.move(left, top - 22)
        page.mouse.down()
        page.mouse.move(right, top - 22, steps=3)
        page.mouse.up()

    brush(2.5, 8.5, ("xaxis", "yaxis"))
    expect(details(page)).to_contain_text("100 of 1,000")
    page.get_by_role("link", name="Corner").click()
    page.wait_for_function(f"{PLOT}?.layout?.meta?.corner")
    brush(3.5, 6.5, ("xaxis", "yaxis2"))  # it takes the place of the range on that metric
    expect(details(page)).to_contain_text("50 of 1,000")
    drag(
        page,
        *((*at, ("xaxis2", "yaxis3")) for at in [(0.5, 0.5), (8.5, 0.5), (8.5, 2.5), (0.5, 2.5)]),
    )
    expect(details(page)).to_contain_text("10 of 1,000")
    details(page).get_by_role("button", name="Remove Lasso on A × B").click()
    expect(details(page)).to_contain_text("48 of 1,000")
    details(page).get_by_text("Select by typing a range").click()
    details(page).get_by_role("spinbutton", name="From").fill("9")
    details(page).get_by_role("spinbutton", name="To").fill("9")
    page.keyboard.press("Enter")
    expect(details(page)).to_contain_text("16 of 1,000")
    page.go_back()
    expect(details(page)).to_contain_text("48 of 1,000")


def test_every_tab_is_in_sight_on_an_upright_tablet(explore, page):
    page.set_viewport_size({"width": 768, "height": 1024})
    explore()
    expect(page.get_by_role("navigation").get_by_role("link").last).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("slider", name="Time")).to_be_in_viewport(ratio=1)


def test_a_zoom_on_split_log_axes_is_in_data_units_and_can_be_undone(explore):
    page = explore("x=width&y=height&x_log=1&y_log=1&split=mood")
    whole = ranges(page)
    drag(page, (8, 4), (12, 14))
    expect(status(page)).to_contain_text("in this zoom")
    zoom = [float(end) for end in page.evaluate("eraca.getAll('zoom')")]
    assert zoom == pytest.approx([8, 12, 4, 14], rel=0.02)
    page.mouse.dblclick(*pixel(page, 10, 10))
    expect(status(page)).to_contain_text("2,000 generated")
    assert ranges(page) == [pytest.approx(side) for side in whole]
    page.evaluate(f"void {PLOT}.once('plotly_update', () => window.settled = true)")
    page.get_by_role("button", name="Autoscale").click()  # with no zoom to undo
    page.wait_for_function("window.settled")
    assert ranges(page) == [pytest.approx(side) for side in whole]


@pytest.mark.parametrize(
    ("view", "tool", "axes"),
    [
        ("x=x&y=y&x_log=1", "Lasso Select", ("xaxis", "yaxis")),
        ("page=corner", "Box Select", ("xaxis", "yaxis2")),
    ],
)
def test_a_selection_is_a_region_that_holds_undrawn_and_later_artifacts(
    explore, make_study, view, tool, axes
):
    spots = {"x": [1.0, 10.0, 100.0] * 400, "y": [1.0, 5.0, 9.0] * 400}
    study = make_study(artifacts=spots)
    page = explore(view, study)
    page.get_by_role("button", name=tool).click()
    corners = [(6, 3), (40, 3), (40, 7), (6, 7)] if "Lasso" in tool else [(6, 3), (40, 7)]
    drag(page, *((*corner, axes) for corner in corners))
    expect(status(page)).to_contain_text(re.compile("1,200 artifacts[a-z ]*, 400 selected"))
    append_artifacts(study, pd.DataFrame({"participant": "new", "x": [20.0, 60.0], "y": 5.0}))
    expect(page.get_by_role("table")).to_contain_text("401 selected artifacts")
    expect(page).to_have_url(re.compile("lasso="))


def test_a_pile_at_the_edge_shows_its_whole_count_and_a_phone_can_read_it(explore, make_study):
    ratings = {"x": [1.0] + [5.0] * 180, "y": [1.0] + [5.0] * 180, "condition": "plain"}
    page = explore("x=x&y=y&page=compose", make_study(artifacts=ratings))
    expect(page.get_by_text("Compose needs a study of erasure poems.")).to_be_visible()
    expect(page.get_by_text("180 on a spot")).to_be_visible()
    page.mouse.click(*pixel(page, 5, 5))
    details(page).get_by_role("button", name="List this spot in the table").click()
    expect(page.get_by_role("table")).to_contain_text("180 selected artifacts")

    swatch = page.locator(".participants .swatch")
    expect(swatch).to_be_visible()
    page.get_by_role("textbox", name="Colour by").click()
    page.get_by_role("option", name="Condition").click()
    expect(swatch).to_be_hidden()

    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.get_by_role("navigation").get_by_role("link").last).to_be_in_viewport(ratio=1)
    for part in (page.get_by_role("figure"), status(page), details(page)):
        assert part.bounding_box()["width"] > 340
    assert page.evaluate("document.documentElement.scrollWidth") == 390
