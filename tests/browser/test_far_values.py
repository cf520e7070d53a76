import numpy as np
import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("view", ["pair", "compare"])
def test_far_values_are_counted_and_offered(page, serve, make_study, view):
    x, y = np.random.default_rng(0).random((2, 400))
    x[0] = 999999
    study = make_study({"x": x, "y": y, "group": ["a", "b"] * 200})
    page.goto(serve(study) + f"#page={view}&x=x&y=y")
    said = page.get_by_text("1 generated artifact far outside the axes")
    expect(said).to_be_visible()

    page.get_by_role("button", name="Show far values").click()
    expect(page.get_by_text("1M", exact=True).first).to_be_visible()
    expect(said).to_be_hidden()
    expect(page.get_by_role("button", name="Show far values")).to_be_hidden()
    page.get_by_role("button", name="Hide far values").click()
    expect(said).to_be_visible()
