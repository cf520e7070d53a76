import re
import threading

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from eraca_dash.findings import analysis
from eraca_dash.findings.api import analyze
from eraca_dash.importing.api import add_artifacts
from eraca_dash.plotting.view import ViewState

NAME = "<b>%{x}</b>"


def choose(page, label, option):
    page.get_by_role("textbox", name=label, exact=True).press("ArrowDown")
    page.get_by_role("option", name=option).click()
    page.keyboard.press("Escape")


def card(page, question):
    return page.get_by_role("region", name=question)


def test_cards_lead_to_the_evidence(new_page, serve, make_study, assert_accessible):
    random = np.random.default_rng(0)
    backdrop = dict(zip("ab", random.standard_normal((2, 2000)), strict=True))
    made = dict(zip("ab", 2 * random.standard_normal((2, 40)), strict=True))
    study = make_study(
        backdrop | {"text": [f"row {n}" for n in range(2000)]},
        made | {"participant": np.repeat([NAME, "P2", "P3", "P4"], 10)},
    )
    found = analyze(study)
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto(serve(study) + "#page=findings")
    for each in found["cards"]:
        expect(card(page, each["question"])).to_contain_text(each["sentence"])
    expect(page.get_by_role("figure", name="Typicality by participant")).to_contain_text(NAME)

    card(page, "typical").get_by_text("Numbers").press("Enter")
    expect(page.get_by_role("rowheader", name=NAME)).to_be_visible()
    page.get_by_text("Examples from the unvisited regions").click()
    expect(
        page.get_by_text(f"row {found['unvisited'][0]['examples'][0]}", exact=True)
    ).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Copy methods paragraph").press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == found["methods"]

    page.get_by_role("link", name="Outline the largest unvisited region").click()
    expect(page.get_by_role("button", name="Clear outline")).to_be_visible()
    assert list(ViewState.parse(page.url).outline) == found["unvisited"][0]["outline"]
    page.go_back()
    card(page, "typical").get_by_role("link", name="rarest 5%").click()
    expect(page.get_by_text(f"artifacts, {found['typicality']['rare']} selected")).to_be_visible()


def test_the_plan_and_exclusions(new_page, serve, small_study, assert_accessible):
    page = new_page(color_scheme="dark")
    page.goto(serve(small_study) + "#page=findings")
    typicality = card(page, "typical")
    expect(typicality).to_contain_text("All metrics")
    choose(page, "Metrics to analyse", "Width")
    expect(typicality).to_contain_text("Exploratory")
    page.get_by_role("button", name="Save as the study's plan").click()
    expect(typicality).to_contain_text("Plan of 2")

    choose(page, "Participant", "P2")
    expect(page.get_by_role("textbox", name="Artifact")).to_have_value("All of their artifacts")
    page.get_by_role("button", name="Exclude", exact=True).click()
    expect(page.get_by_text("Give a reason")).to_be_visible()
    assert all("400" in problem for problem in page.problems)  # the refusal
    page.problems.clear()
    choose(page, "Artifact", "No. 1 ")
    page.get_by_label("Reason").fill(NAME)
    page.get_by_label("Reason").press("Enter")
    expect(page.get_by_text("23 artifacts by 4 participants, on 1 metric")).to_be_visible()
    expect(page.get_by_role("list", name="Excluded")).to_contain_text(NAME)
    assert_accessible(page)
    page.get_by_role("button", name="Undo the exclusion of P2").click()
    expect(page.get_by_text("24 artifacts by 4 participants, on 1 metric")).to_be_visible()
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Drop the plan").click()
    assert asked.value.message.startswith("Drop the plan of 2")
    expect(typicality).to_contain_text("Exploratory")


def test_a_new_question_gets_a_card(page, serve, small_study, toy_question):
    most = small_study.artifacts["participant"].value_counts().max()
    page.goto(serve(small_study) + "#page=findings")
    added = page.get_by_role("region", name="Who made the most?")
    expect(added).to_contain_text(f"The busiest made {most} artifacts.")
    expect(added.get_by_role("figure", name="The largest output")).to_contain_text("Pieces")
    added.get_by_text("Numbers").click()
    expect(added.get_by_role("table", name="The busiest people")).to_be_visible()


def test_a_question_without_an_answer_says_why(page, serve, make_study, toy_question):
    rows = {"a": [1.0, 2.0, 3.0], "b": [2.0, 1.0, 4.0]}
    page.goto(serve(make_study(rows, rows | {"participant": list("xxx")})) + "#page=findings")
    answers = page.get_by_role("region", name="The answers")
    answers.get_by_text("This study says nothing about").click()
    expect(answers.get_by_text("It takes two to compete.")).to_be_visible()
    expect(page.get_by_role("region", name="Who made the most?")).to_have_count(0)


def test_a_long_run_shows_progress_and_runs_once(page, serve, small_study, monkeypatch):
    seen, runs, answer = threading.Event(), [], analysis.prepare

    def slow(*arguments, progress, **options):
        runs.append(progress(0.5, "Half way"))
        seen.wait(30)
        return answer(*arguments, **options)

    monkeypatch.setattr(analysis, "prepare", slow)
    page.goto(serve(small_study) + "#page=findings")
    expect(page.get_by_role("progressbar", name="Half way")).to_be_visible()
    choose(page, "Participant", "P2")
    expect(page.get_by_role("textbox", name="Artifact")).to_be_enabled()
    seen.set()
    expect(card(page, "typical")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    page.get_by_role("link", name="Compare").click()
    expect(
        page.locator(".compare").get_by_text("Too few to tell: comparing typicality")
    ).to_be_visible()
    assert len(runs) == 1


@pytest.fixture
def settings(make_study):
    random = np.random.default_rng(0)
    heat = np.repeat([0.5, 2, 10], 200)
    backdrop = {
        "a": random.normal(heat),
        "b": random.random(600),
        "group": [f"heat={each:g}" for each in heat],
    }
    made = {"a": random.normal(2, 1, 48), "b": random.random(48), "group": "heat=2"}
    return make_study(
        backdrop,
        made
        | {
            "participant": [f"P{n % 4}" for n in range(48)],
            "condition": np.repeat(["plain", NAME], 24),
        },
    )


def test_compare(page, serve, settings, assert_accessible):
    page.goto(serve(settings) + "#page=compare")
    figure = page.get_by_role("figure", name="compared")
    expect(figure).to_contain_text("heat=2 · 200")
    page.get_by_role("slider", name="Parameter of group B").press("ArrowRight")
    expect(figure).to_contain_text("heat=10 · 200")
    expect(page.get_by_role("textbox", name="Group B", exact=True)).to_have_value("heat=10")
    expect(
        page.get_by_text(re.compile(r"heat=0.5 and heat=10 differ .* most on a\."))
    ).to_be_visible()
    choose(page, "Show", "Difference")
    expect(page.get_by_text("+ marks where heat=10 has the larger share")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Conditions").click()
    expect(figure).to_contain_text(NAME)
    expect(page.get_by_text(f"typicality differs in plain from {NAME}")).to_be_visible()
    assert_accessible(page)


def test_a_new_participant_can_be_excluded_without_a_reload(page, serve, small_study):
    page.goto(serve(small_study) + "#page=findings")
    expect(page.get_by_text("24 artifacts by 4 participants, on")).to_be_visible()
    add_artifacts(small_study, pd.DataFrame({"participant": ["P9"], "width": 3.0, "doors": 2.0}))
    expect(page.get_by_text("25 artifacts by 5 participants, on")).to_be_visible()
    choose(page, "Participant", "P9")
    expect(page.get_by_role("textbox", name="Artifact")).to_have_value("All of their artifacts")


def test_generators_alone_lead_to_their_comparison(page, serve, make_study):
    study = make_study(
        {"a": np.arange(60.0), "b": [1.0, 2.0, 3.0] * 20, "group": ["ga", "mc"] * 30}, None
    )
    page.goto(serve(study) + "#page=findings")
    page.get_by_role("link", name="compare the groups").click()
    expect(page.get_by_text("No evidence that ga and mc differ")).to_be_visible()


def test_a_corpus_opens_on_its_ranking(page, serve, make_study, assert_accessible):
    random = np.random.default_rng(0)
    rows = {name: random.normal(np.repeat([0, 3, 6], 60)) for name in "ab"}
    made = {"a": [*random.normal(size=7), 40], "b": random.normal(size=8), "text": list("abcdefgh")}
    groups = {"group": np.repeat(["near", "off", "far <b>"], 60)}
    page.goto(serve(make_study(rows | groups, made, name="levels")) + "#study=levels")
    expect(page.get_by_text("near is nearest to the corpus")).to_be_visible()
    expect(page.get_by_role("figure").get_by_text("far <b>")).to_be_visible()
    expect(page.get_by_role("link", name="Debrief")).to_have_count(0)
    assert_accessible(page)
    page.get_by_role("link", name="Show them over the backdrop").click()
    expect(page.get_by_role("cell", name="h", exact=True)).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="Groups").click()
    page.get_by_label("Show", exact=True).first.click()
    page.get_by_role("option", name="Every pair").click()
    expect(page.get_by_text("Every two groups")).to_be_visible()

    # Answers that are known come with the page, even if its plots never do.
    page.get_by_role("link", name="Findings").click()
    expect(page.get_by_role("figure", name="Distance of each group")).to_be_visible()
    page.get_by_role("link", name="Corner").click()
    expect(page.get_by_text("Click a panel to open its pair")).to_be_visible()
    page.route(
        "**/_dash-update-component",
        lambda route: (
            None if "findings-cards.children" in route.request.post_data else route.fallback()
        ),
    )
    page.get_by_role("link", name="Findings").click()
    expect(page.get_by_role("region", name="The answers")).to_contain_text("near is nearest")
