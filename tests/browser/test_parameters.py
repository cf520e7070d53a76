import numpy as np
import pandas as pd
from playwright.sync_api import expect

import eraca_dash as eraca


def test_from_marking_parameters_to_a_setting(page, serve, tmp_path, assert_accessible):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"hills": rng.random(900), "<b>mood": rng.choice(["<i>sky", "cave"], 900)})
    table["world"] = rng.choice(["one", "two"], 900)
    table["height"] = table["hills"] + rng.normal(0, 0.05, 900)
    table["light"] = (table["<b>mood"] == "cave") + rng.normal(0, 0.3, 900)
    study = eraca.import_study(tmp_path / "study", table, group="none", task="none")
    address = serve(study)

    page.goto(f"{address}#study=study&page=data")
    page.get_by_text("Mark the generator’s parameters").click()
    for name in ("hills", "<b>mood"):
        page.get_by_role("group", name="Parameters").get_by_label(name).check()
    page.get_by_role("button", name="Save parameters").click()
    expect(page.get_by_role("link", name="Parameters")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Say that a label is the task").click()
    page.get_by_role("button", name="Make it the task").click()
    expect(page.get_by_text("“world” is now the task.")).to_be_visible()

    page.goto(f'{address}#study=study&page=parameters&lasso=["height",0.7,2]')
    expect(page.get_by_text("Hills moves Height: 9")).to_be_visible()
    expect(page.get_by_role("table", name="Settings")).to_contain_text("Hills: 0.")
    cell = page.get_by_role("button", name="<b>mood on Light")
    cell.press("Enter")
    expect(cell).to_have_attribute("aria-pressed", "true")
    expect(cell).to_be_focused()
    expect(page.get_by_role("figure")).to_contain_text("<i>sky")
    page.get_by_label("Split by").first.click()
    page.get_by_role("option", name="Hills").click()
    expect(page.get_by_role("figure")).to_contain_text("Hills")
    page.get_by_label("Task").first.click()
    page.get_by_role("option", name="two").click()
    expect(page.get_by_text("on the task “two”")).to_be_visible()
    assert_accessible(page)
    page.go_back()
    expect(page.get_by_text("on the task “one”")).to_be_visible()
