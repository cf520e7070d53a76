import numpy as np
import pandas as pd
from playwright.sync_api import expect

import eraca_dash
from eraca_dash.phrases import signed


def test_from_a_file_to_a_plot(page, serve, make_study, files, assert_accessible):
    people, random = [f"P{number}" for number in range(8)], np.random.default_rng(0)
    study = make_study(artifacts={"participant": people * 3, "width": random.normal(size=24)})
    table = pd.DataFrame({"who": [*people, "Stranger"], "fun": range(9), "<b>ease": [1, 2, 4] * 3})
    unclear, survey = files(unclear="who,fun\nP1,1\nP1,2\n", survey=table.to_csv(index=False))

    def upload(file):
        page.get_by_label("Questionnaire file").set_input_files(file)
        page.get_by_role("button", name="Add answers").click()

    page.goto(f"{serve(study)}#study=study&page=data")
    upload(unclear)
    expect(page.get_by_role("alert").filter(has_text="“Condition column”")).to_be_visible()
    page.problems.clear()
    upload(survey)
    expect(page.get_by_role("figure")).to_contain_text("n = 8")
    expect(page.get_by_text("Stranger (not in the study)")).to_be_visible()
    upload(survey)
    expect(page.get_by_text("Added 0 answers; 16 already there")).to_be_visible()

    page.get_by_label("Test", exact=True).first.click()
    page.get_by_role("option", name="All answers").click()
    page.get_by_role("link", name="<b>ease · Distinctness").click()
    rho = eraca_dash.relate_answers(study.folder)["rho"][1]
    expect(page.get_by_role("figure")).to_contain_text(f"ρ = {signed(rho)}")
    expect(page.get_by_role("figure")).to_contain_text("<b>ease")
    assert_accessible(page)

    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.locator("[data-confirm*=ease]")).to_be_visible()
    page.get_by_role("button", name="Remove this question").click()
    expect(page.get_by_text("Removed 8 answers.")).to_be_visible()
    expect(page.get_by_role("figure")).to_contain_text("fun")
