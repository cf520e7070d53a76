"""The views that draw crowds, in a browser whose WebGL is switched off."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import eraca_dash as eraca

ROWS = 1_600


@pytest.fixture(scope="module")
def browser_flags():
    return ["--disable-3d-apis"]


@pytest.fixture
def crowd(make_study):
    random = np.random.default_rng(0)
    people = {"participant": np.repeat(["P1", "P2"], ROWS // 2), "order": np.arange(ROWS) + 1}
    backdrop, made = ({name: random.uniform(size=ROWS) for name in "abc"} for _ in range(2))
    return make_study(backdrop, people | made)


def marks(page):
    assert page.evaluate("document.createElement('canvas').getContext('webgl')") is None
    return page.get_by_role("figure").locator(".scatterlayer .trace:first-child .point")


@pytest.mark.parametrize(
    ("view", "everyone", "one"), [("pair", ROWS, ROWS // 2), ("corner&step=1000", 3_000, 2_400)]
)
def test_every_artifact_is_drawn_before_and_after_a_toggle(page, serve, crowd, view, everyone, one):
    page.goto(f"{serve(crowd)}#page={view}&x=a&y=b")
    expect(marks(page)).to_have_count(everyone)
    page.get_by_role("checkbox", name="P2").uncheck()
    expect(marks(page)).to_have_count(one)
    page.get_by_role("checkbox", name="P2").check()
    expect(marks(page)).to_have_count(everyone)
    expect(page.get_by_text("WebGL")).to_have_count(0)


def test_designs_are_drawn(page, serve, tmp_path):
    years = np.repeat(np.arange(2000, 2020), 100)
    designs = pd.DataFrame({"year": years, "speed": np.random.default_rng(0).normal(years)})
    page.goto(serve(eraca.import_study(tmp_path / "engines", designs=designs, time="year")))
    expect(marks(page).nth(1_500)).to_be_visible()
    expect(page.get_by_text("WebGL")).to_have_count(0)
