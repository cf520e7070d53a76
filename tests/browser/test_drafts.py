import pandas as pd
from playwright.sync_api import expect

import eraca_dash as eraca

LOG = pd.DataFrame(
    [
        ("P1", "a", "api", "The tide is a clock", 5.0, 1.0),
        ("P1", "a", "user", "The tide <b>", 3.0, 2.0),
        ("P1", "a", "user", "The tide keeps time", 4.0, 3.0),
        ("P1", "b", "user", "Snow", 1.0, 4.0),
        ("P1", "b", "user", "Snow listens", 2.0, 5.0),
    ],
    columns=["participant", "piece", "actor", "text", "x", "y"],
)


def test_drafts_are_replayed_in_pair_and_in_the_debrief(page, serve, tmp_path):
    study = eraca.import_study(tmp_path / "study", artifacts=LOG, draft_of="piece")
    page.goto(serve(study) + f"#page=pair&x=x&y=y&focus={study.artifacts['id'][0]}")
    expect(page.get_by_text("Drafts by api")).to_be_visible()
    expect(page.get_by_text("Draft 3 of 3, by user")).to_be_visible()
    page.get_by_role("slider", name="Draft").fill("2")
    expect(page.get_by_text("The tide <b>", exact=True)).to_be_visible()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("slider", name="Time")).to_be_visible()
    expect(page.get_by_text("Drafts by api")).to_be_hidden()

    page.goto(serve(study) + "#page=debrief&person=1")
    card = page.get_by_role("group", name="The one on show")
    page.get_by_role("button", name="How it was made").click()
    with page.expect_response(lambda reply: '"draft":1' in (reply.request.post_data or "")):
        page.get_by_role("slider", name="Draft").fill("1")
    page.reload()
    expect(page.get_by_text("draft 1 of 3, by the tool")).to_be_visible()
    expect(card).to_have_text("The tide is a clock")
    page.get_by_role("button", name="Replay").click()
    expect(card).to_have_text("The tide keeps time")
    page.get_by_role("button", name="Next").click()
    expect(card).to_have_text("Snow listens")
    expect(page.get_by_role("slider", name="Draft")).to_be_hidden()


def test_the_import_page_asks_about_an_edit_log(page, serve, tmp_path):
    texts = {"a": "The tide keeps its own time", "b": "Snow listens to everyone"}
    rows = [("P1", key, text[:n], n) for key, text in texts.items() for n in range(3, 25)]
    pd.DataFrame(rows, columns=["participant", "piece", "text", "x"]).to_csv(tmp_path / "log.csv")
    (tmp_path / "studies").mkdir()
    page.goto(serve(tmp_path / "studies") + "import")
    page.get_by_label("Choose files: artifacts").set_input_files(tmp_path / "log.csv")
    question = page.get_by_role("group", name="Are these rows drafts?")
    question.get_by_role("button", name="Yes").click()
    expect(page.get_by_label("Role of piece")).to_have_value("draft_of")
    expect(question).to_be_hidden()
    page.get_by_label("Role of piece").select_option("Label")
    question.get_by_role("button", name="No:").click()
    expect(question).to_be_hidden()
