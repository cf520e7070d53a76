import re

import pandas as pd
from playwright.sync_api import expect

import eraca_dash as eraca
from tests.tiny_model import sentences, vector_of, write_model

GENERATED = pd.DataFrame({"text": sentences(60), "task": ["pets", "weather"] * 30})
TEXTS = ["cat dog", "Red CAT fish", "rain snow", "sun <b>blue</b>", "dog dog rain"]
MADE = pd.DataFrame({"participant": list("abcde"), "text": TEXTS, "task": "weather"})


def test_from_components_to_a_search_and_an_axis(page, serve, tmp_path, assert_accessible):
    model = write_model(tmp_path / "model")
    study = eraca.import_study(tmp_path / "words", GENERATED, MADE, model=model)
    page.goto(serve(study) + "#study=words&page=pair")
    explained = page.get_by_role("region", name="Component 1, explained")
    expect(explained).to_contain_text("of the vectors’ variance within tasks")
    lowest = GENERATED["text"][study.backdrop.column("component_1").argmin()]
    expect(explained.get_by_role("article").first).to_have_text(lowest)

    box, results = (
        page.get_by_label("Search the texts"),
        page.get_by_role("region", name="Search results"),
    )
    box.fill("cat red")
    expect(results.get_by_role("heading", name="1 artifact found")).to_be_visible()
    expect(results.get_by_role("article").first).to_contain_text("Red CAT fish")
    box.fill("<b>")
    expect(results.get_by_role("article").first).to_contain_text("sun <b>blue</b>")
    box.fill("snow rain rain")
    page.get_by_role("radio", name="Meaning").check()
    expect(results.get_by_role("heading", name="1 nearest artifact")).to_be_visible()
    assert_accessible(page)

    results.get_by_role("button", name="c · 1").click()
    same_task = GENERATED["text"][GENERATED["task"] == "weather"]
    nearest = max(same_task, key=lambda text: vector_of(text) @ vector_of("rain snow"))
    examples = page.get_by_role("region", name="Nearest generated").get_by_role("article")
    expect(examples.first).to_contain_text(nearest)
    page.get_by_role("button", name="Clear selection").click()
    expect(box).to_have_value("")

    page.get_by_role("link", name="Data").click()
    page.get_by_label("Name of a new axis").fill("wetness")
    page.get_by_label("From", exact=True).fill("sun")
    page.get_by_label("To", exact=True).fill("rain")
    page.get_by_role("button", name="Add the axis").click()
    expect(page.get_by_label("Definition of wetness")).to_have_value(re.compile("“sun” to “rain”"))

    (model / "model.onnx").unlink()
    page.goto(page.url.partition("#")[0] + "#study=words&page=pair&search=dog&by_meaning=1")
    expect(results).to_contain_text("Search by meaning is unavailable")
    page.get_by_role("radio", name="Words").check()
    expect(results.get_by_role("heading", name="2 artifacts found")).to_be_visible()
