import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from eraca_dash import import_study, score_surprise
from eraca_dash.resources import DATA

CARS = pd.read_csv(DATA / "auto-mpg.csv")


@pytest.fixture(scope="module")
def cars(tmp_path_factory):
    return import_study(tmp_path_factory.mktemp("surprise") / "cars", designs=CARS, time="year")


def parts(page):
    return (
        page.get_by_role("figure"),
        page.get_by_role("region", name=re.compile("Ranked")),
        page.get_by_role("complementary", name="Details"),
    )


def test_scrubbing_by_keyboard_refits_the_line_and_names_the_surprises(page, serve, cars):
    page.goto(serve(cars))
    plot, table, _ = parts(page)
    expect(page.get_by_text("15 surprising among 313 scored designs")).to_be_visible()
    for _ in range(3):
        page.get_by_role("slider", name="Year").press("ArrowLeft")
    expect(page.get_by_text("pointed to 25.2 for 1980")).to_be_visible()
    expect(plot.get_by_text("mazda glc")).to_be_visible()
    expect(plot.get_by_text("datsun b210 gx")).to_have_count(0)
    expect(page.get_by_text("29 designs of 1980")).to_be_visible()
    expect(page).to_have_url(re.compile("when=1980"))

    box = plot.bounding_box()
    page.mouse.move(box["x"] + 250, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + 600, box["y"] + 250, steps=3)
    page.mouse.up()
    expect(plot.get_by_text("1970", exact=True)).to_have_count(0)  # zoomed, and still in 1980
    expect(plot.get_by_text("vw dasher (diesel)")).to_be_visible()
    expect(plot.get_by_text("datsun b210 gx")).to_have_count(0)

    expect(page).to_have_url(re.compile("box="))
    page.reload()
    expect(page.get_by_text("designs of 1980 in this zoom")).to_be_visible()
    expect(plot.get_by_text("vw dasher (diesel)")).to_be_visible()
    expect(plot.get_by_text("1970", exact=True)).to_have_count(0)
    page.mouse.dblclick(box["x"] + 120, box["y"] + 90)
    expect(page.get_by_text("29 designs of 1980")).to_be_visible()

    page.get_by_role("slider", name="Year").press("End")
    expect(plot.get_by_text("datsun b210 gx")).to_be_visible()
    page.get_by_role("button", name="Play").press("Enter")
    expect(page.get_by_text(re.compile("pointed to .* for 197"))).to_be_visible()
    page.get_by_role("button", name="Pause").press("Enter")
    expect(table).to_be_visible()


def test_a_design_is_found_read_excluded_and_put_back(page, serve, cars, assert_accessible):
    page.goto(serve(cars))
    plot, table, details = parts(page)
    page.get_by_role("searchbox", name="Search by name").fill("b210")
    expect(table.get_by_role("row")).to_have_count(3)
    table.get_by_role("button", name="datsun b210", exact=True).press("Enter")
    expect(details).to_contain_text("31 in 1974, where earlier designs pointed to 17.3")
    expect(details).to_contain_text("A trendsetter: 19 designs went as far within 3 years")
    expect(details.get_by_role("row", name=re.compile("Weight 1,950"))).to_be_visible()
    assert_accessible(page)

    details.get_by_role("button", name="Exclude from the study").press("Enter")
    without = score_surprise(CARS[CARS["name"] != "datsun b210"], attribute="mpg")
    refitted = without.loc[without["label"] == "datsun b210 gx", "expected"].item()
    expect(table.get_by_role("row")).to_have_count(2)
    expect(table).to_contain_text(f"{refitted:.3g}")
    assert len(score_surprise(cars.folder, attribute="mpg")) == 397
    page.reload()
    expect(page.get_by_text("among 312 scored")).to_be_visible()
    page.get_by_role("button", name="Put back").press("Enter")
    expect(plot.get_by_text("datsun b210", exact=True)).to_be_visible()
    expect(page.get_by_text("among 313 scored")).to_be_visible()


def test_a_dot_selects_its_design_in_the_table(page, serve, cars):
    page.goto(serve(cars) + "#attribute=weight")
    plot, table, details = parts(page)
    expect(table).to_be_visible()
    expect(plot.get_by_text("linear form")).to_be_visible()
    spot = plot.evaluate(
        """figure => {
            const dots = [...figure.querySelectorAll(".cartesianlayer .trace:first-child .point")];
            const boxes = dots.map(dot => dot.getBoundingClientRect()).sort((a, b) => a.y - b.y);
            return [boxes[0].x + 3, boxes[0].y + 3];
        }"""
    )
    page.mouse.move(*spot)
    expect(plot.get_by_text("Weight: 5,140")).to_be_visible()
    page.mouse.click(*spot)
    expect(details).to_contain_text("5,140, unscored. A line needs 10 designs in 3 years before")
    expect(table.get_by_role("button", name="pontiac safari (sw)")).to_be_in_viewport()


def test_a_typed_design_is_scored_and_survives_a_reload(page, serve, cars):
    page.goto(serve(cars))
    plot, _, details = parts(page)
    page.get_by_text("Try a new design").click()
    page.get_by_role("spinbutton", name="Its year").press_sequentially("1980")
    page.get_by_role("spinbutton", name="Mpg").press_sequentially("46.6")
    expect(details).to_contain_text(
        "46.6 in 1980, where earlier designs pointed to 25.2. Surprising: z +3.5"
    )
    page.reload()
    expect(plot.get_by_text("New design")).to_be_visible()
    expect(page.get_by_role("spinbutton", name="Mpg")).to_have_value("46.6")
    details.get_by_role("button", name="Clear").click()
    expect(plot.get_by_text("New design")).to_have_count(0)


def test_the_other_plots_in_the_dark(new_page, serve, cars, assert_accessible):
    page = new_page(color_scheme="dark")
    page.goto(serve(cars))
    plot, table, _ = parts(page)
    for name, text, column in [
        ("All attributes", "Horsepower", "Most surprising"),
        ("Novelty", "Novelty: distance", "Novelty"),
        ("Two strategies", "Both (5)", "Flagged by"),
        ("Firsts", "Origin: japan", "Followers"),
        ("Heat map", "+3.5 ●", "Ahead by"),
    ]:
        page.get_by_role("radio", name=name).check()
        expect(plot.get_by_text(text).first).to_be_visible()
        expect(table.get_by_role("columnheader", name=column)).to_be_visible()
    assert_accessible(page)


def test_the_milestones_the_frontier_and_a_cars_kind(page, serve, cars):
    page.goto(serve(cars))
    plot, _, details = parts(page)
    milestones = details.get_by_role("group").filter(has_text="mattered most")
    milestones.get_by_role("button", name="mazda glc").click()
    expect(details).to_contain_text("No later design has equalled it")
    page.get_by_role("spinbutton", name="Frontier: the top").fill("10")
    expect(plot.get_by_text("Record")).to_be_visible()
    expect(details).to_contain_text("where earlier leading designs pointed to")
    page.get_by_role("spinbutton", name="Frontier: the top").fill("")
    page.get_by_label("Expect it from time and").first.click()
    page.get_by_role("option", name="Weight").click()
    expect(plot.get_by_text("Expected for 1982")).to_be_visible()
    expect(details).to_contain_text("for its Weight")
    for _ in range(3):
        page.get_by_role("slider", name="Year").press("ArrowLeft")
    expect(plot.get_by_text("Expected for 1980")).to_be_visible()


def test_a_historian_finds_what_was_ahead_of_its_time(page, serve, tmp_path):
    years = np.repeat(np.arange(1995, 2010), 8)
    pixels = 1000 + 100.0 * (years - 1995) + np.tile(np.linspace(-70, 70, 8), 15)
    names = [f"{'Alfa' if row % 2 else 'Beta'} {100 + row}" for row in range(120)]
    names[40], names[41], names[51] = "Beta <b>900", "Beta <b>900 Pro", "Alfa Blank"
    pixels[[40, 41, 51]] = 2200, 2200, 0
    catalogue = pd.DataFrame({"model": names, "year": years, "pixels": pixels})
    page.goto(serve(import_study(tmp_path / "cameras", designs=catalogue)) + "#form=linear")
    _, table, details = parts(page)
    expect(details).to_contain_text("unscored until you say what 0 means")
    details.get_by_role("button", name="0 is a real value").click()
    expect(table).to_contain_text("Alfa Blank")
    page.get_by_role("checkbox", name="Pixels").check()
    expect(table).not_to_contain_text("Alfa Blank")
    page.reload()
    expect(page.get_by_role("checkbox", name="Pixels")).to_be_checked()

    page.get_by_label("Fold variants").select_option(label="Same model number")
    page.get_by_role("combobox", name="Show").select_option(label="Ahead of their time")
    expect(table.get_by_role("row")).to_have_count(2)
    details.get_by_role("button", name="Beta <b>900 (+1)").first.click()
    expect(details).to_contain_text(
        "7 years ahead of its time: the median design got there in 2007"
    )

    page.get_by_label("Name starts with").first.click()
    page.get_by_role("option", name="Alfa").click()
    expect(page.get_by_text("No design matches")).to_be_visible()


def test_a_persons_own_trend_needs_eleven_artifacts(page, serve, make_study, assert_accessible):
    orders = [*range(1, 13), *range(1, 11)]
    artifacts = {
        "participant": ["P1"] * 12 + ["P2"] * 10,
        "order": orders,
        "text": [f"room {index}" for index in range(22)],
        "width": np.sin(np.arange(22.0)),
    }
    page.goto(serve(make_study(artifacts=artifacts)) + "#page=surprise")
    _, table, details = parts(page)
    expect(page.get_by_text("among 12 scored artifacts")).to_be_visible()
    expect(page.get_by_text("own trend takes 11 artifacts")).to_be_visible()
    expect(page.get_by_role("option", name="P2 (10 artifacts)")).to_be_disabled()
    page.get_by_label("Trend of").select_option(label="P1 (12 artifacts)")
    expect(page.get_by_text("among 2 scored artifacts")).to_be_visible()
    table.get_by_role("button", name="P1 #12").click()
    expect(details).to_contain_text("room 11")
    expect(details).to_contain_text("at step 12, where earlier artifacts pointed to")
    assert "P1" not in page.url
    assert_accessible(page)
