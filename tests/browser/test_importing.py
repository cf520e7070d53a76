import re
import threading
import time

import pytest
from playwright.sync_api import expect

from eraca_dash import import_study, open_study
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.importing import api as importing
from eraca_dash.importing.web import data_tab
from eraca_dash.study.artifacts import exclude

BACKDROP = "width;height\n" + "".join(f"{n % 7},5;{n % 5}\n" for n in range(40))


def csv(name, content):
    return {"name": name, "mimeType": "text/csv", "buffer": content.encode()}


@pytest.fixture
def studies(tmp_path):
    (tmp_path / "studies").mkdir()
    return tmp_path / "studies"


def uploaded(tmp_path):
    return [path.name for path in (tmp_path / "server" / "uploads").rglob("*.csv")]


def test_from_files_to_a_plot(page, serve, studies, tmp_path, assert_accessible):
    for person in ("P1", "P2"):
        (tmp_path / "made" / person).mkdir(parents=True)
        (tmp_path / "made" / person / "log.csv").write_text(
            "Width,Height,<b>n</b>,date\n1,2,2,03/04/05\n3,oops,1,03/04/05\n2,2,3,03/04/05\n"
        )
    page.goto(serve(studies))
    page.get_by_role("link", name="Import files").click()
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    assert_accessible(page)
    page.get_by_label("Choose files: backdrop").set_input_files(
        [csv("ga.csv", BACKDROP), csv("mc.csv", BACKDROP)]
    )
    expect(page.get_by_text("Each group is named after its file or folder: ga, mc")).to_be_visible()
    page.get_by_label("Choose a folder: artifacts").set_input_files(tmp_path / "made")

    expect(page.get_by_role("alert").first).to_contain_text("03/04/05 does not show the order")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    expect(page.get_by_role("alert").first).to_contain_text("Give it with “Date order”")
    page.get_by_label("How it was drawn").select_option("A random sample")
    page.get_by_label("Date order").select_option("dmy")
    expect(page.get_by_role("row", name="P2/log.csv 3 height “oops” is no number")).to_be_visible()
    role = page.get_by_label("Role of <b>n</b> in the artifacts")
    expect(role).to_have_value("metric")
    role.focus()
    page.keyboard.press("o")
    expect(page.get_by_text("There is no order column")).to_be_hidden()
    expect(role).to_be_focused()
    assert_accessible(page)

    page.get_by_label("Study name").fill("my rooms")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="my rooms")).to_be_visible()
    expect(page.get_by_role("figure").locator("image").first).to_be_attached()
    study = open_study(studies / "my rooms")
    assert study.backdrop.groups == {"ga": 40, "mc": 40}
    assert study.backdrop.provenance.method == "sampled"
    assert study.artifacts.query("participant == 'P2'")["width"].tolist() == [3, 1, 2]
    assert uploaded(tmp_path) == []


def test_from_raw_files_to_a_plot(page, serve, studies):
    def levels(name, count):
        rows = (
            [f"{n * row % 3} 1 0 {n % 2} 0 {n // 3 % 2}" for row in range(5)] for n in range(count)
        )
        return csv(name, "\n\n".join(map("\n".join, rows)))

    page.goto(serve(studies) + "import")
    page.get_by_label("Choose files: backdrop").set_input_files(levels("ga.txt", 30))
    page.get_by_role("button", name="Levels").click()
    page.get_by_label("Choose files: artifacts").set_input_files(
        [levels("P1-a.txt", 1), levels("P2-a.txt", 1), csv("P3-a.txt", "")]
    )
    expect(page.get_by_role("group", name="Who made these files?")).to_be_visible()
    page.get_by_label("Pattern of file names").fill("{participant}-{}")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Role of participant")).to_have_value("participant")
    expect(page.get_by_text("Left out P3-a.txt, which is empty.")).to_be_visible()
    page.get_by_label("Choose a legend").set_input_files(csv("key.json", '"/a/path.json"'))
    expect(page.get_by_role("button", name="Remove key.json")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("A legend gives each tile a list of tags")).to_be_visible()
    page.get_by_label("Choose a legend").set_input_files(csv("tiles.json", '{"1": ["solid"]}'))
    expect(page.get_by_role("button", name="Remove tiles.json")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("figure").locator("image").first).to_be_attached()
    study = open_study(studies / "ga")
    assert "density" in study.metrics
    assert (study.kind, study.backdrop.rows, list(study.participants)) == (
        "tiles",
        30,
        ["P1", "P2"],
    )


def test_a_preview_stays_readable_while_the_next_is_read(page, serve, studies, assert_accessible):
    page.goto(serve(studies) + "import")
    page.get_by_label("Choose files: backdrop").set_input_files(csv("ga.csv", BACKDROP))
    expect(page.get_by_label("Role of width")).to_be_visible()
    held = []
    page.route("**/preview", lambda route: held.append(route))
    page.get_by_label("Role of width").select_option("label")
    expect(page.locator("[aria-busy=true]")).to_be_visible()
    assert_accessible(page)
    held[0].continue_()
    expect(page.locator("[aria-busy=true]")).to_be_hidden()


def test_dropped_designs(page, serve, studies):
    page.goto(serve(studies) + "import")
    page.get_by_role("radio", name="A table of designs").check()
    dropped = page.evaluate_handle(
        """() => {
            const data = new DataTransfer();
            data.items.add(new File(["model,year,weight\\na,1990,0\\nb,1991,5\\n"], "cameras.csv"));
            return data;
        }"""
    )
    page.get_by_role("region", name="Designs").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_label("Role of year")).to_have_value("time")
    page.get_by_text("How the files are written").click()
    page.get_by_label("Values that mean missing").fill("weight=0")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="cameras")).to_be_visible()
    assert open_study(studies / "cameras").artifacts["weight"].count() == 1


def test_a_cancelled_import_leaves_nothing(page, serve, studies, tmp_path, monkeypatch):
    asked, create = threading.Event(), importing.create_study

    def slowly(*arguments, **options):
        asked.wait(20)
        return create(*arguments, **options)

    monkeypatch.setattr(importing, "create_study", slowly)
    page.goto(serve(studies) + "import")
    page.get_by_label("Choose files: backdrop").set_input_files(csv("ga.csv", BACKDROP))
    with page.expect_response(re.compile("/status$")):
        page.get_by_role("button", name="Import").click()
    with page.expect_response(re.compile("/cancel$")):
        page.get_by_role("button", name="Cancel").click()
    asked.set()
    expect(page.get_by_role("status")).to_have_text("Cancelled. Nothing was changed.")
    assert list(studies.iterdir()) == []
    page.get_by_role("button", name="Remove ga.csv").click()
    expect(page.get_by_text("Add files to see a preview")).to_be_visible()
    assert uploaded(tmp_path) == []


def test_a_fault_beyond_the_preview_is_shown(page, serve, studies, monkeypatch):
    monkeypatch.setattr("eraca_dash.importing.preview.PREVIEW_PIECES", 1)
    page.goto(serve(studies) + "import")
    page.get_by_label("Choose files: backdrop").set_input_files(
        [csv("a.csv", BACKDROP), csv("b.csv", BACKDROP + "late;1\n")]
    )
    expect(page.get_by_text("The first 40 rows")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("row", name="b.csv 42 width “late” is no number")).to_be_visible()
    expect(page.get_by_role("link", name="Open the study")).to_be_focused()


def test_the_data_tab_renames_hides_reports_and_adds(page, serve, tmp_path, assert_accessible):
    (tmp_path / "P1.csv").write_text("a,b,c\n1,2,3\n2,<i>oops</i>,1\n3,1,2\n")
    study = import_study(tmp_path / "s", artifacts=tmp_path / "P1.csv")
    page.goto(serve(study) + "#page=data")
    expect(page.get_by_role("row", name="P1.csv 3 b “<i>oops</i>” is no number")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Name of a").fill("b")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Two metrics would be called “b”")).to_be_visible()
    assert all("400" in problem for problem in page.problems)  # the refusal
    page.problems.clear()
    page.get_by_label("Name of a").fill("<b>Area</b>")
    page.get_by_label("Definition of a").fill("Floor tiles")
    page.get_by_label("Show c").uncheck()
    page.get_by_role("link", name="Corner").click()
    expect(page.get_by_role("figure")).to_be_visible()
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_label("Definition of a")).to_have_value("Floor tiles")
    expect(page.get_by_label("Show c")).not_to_be_checked()
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("Saved. Every view")).to_be_visible()
    study.refresh()
    assert (study.metrics["a"].definition, study.visible_metrics) == ("Floor tiles", ["a", "b"])

    page.get_by_role("link", name="Add or correct artifacts").click()
    page.get_by_label("Choose files: artifacts").set_input_files(csv("P2.csv", "A,B,C\n5,5,5\n"))
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("figure").get_by_text("<b>Area</b>")).to_be_visible()
    assert list(open_study(study.folder).participants) == ["P1", "P2"]


def test_removing_a_file_keeps_the_corrected_roles(page, serve, studies):
    page.goto(serve(studies) + "import")
    files = [csv("ga.csv", BACKDROP), csv("mc.csv", "width;height;depth\n1;2;3\n")]
    page.get_by_label("Choose files: backdrop").set_input_files(files)
    for column in ("width", "depth"):
        with page.expect_response(re.compile("/preview$")):
            page.get_by_label(f"Role of {column}").select_option("label")
    page.get_by_role("button", name="Remove mc.csv").click()
    expect(page.get_by_label("Role of depth")).to_be_hidden()
    expect(page.get_by_label("Role of width")).to_have_value("label")
    expect(page.get_by_role("button", name="Import")).to_be_enabled()


def test_a_correction_is_shown_and_confirmed(page, serve, tmp_path, assert_accessible):
    (tmp_path / "log.csv").write_text("participant,x,y\nP1,1,2\nP1,3,4\nP1,5,6\nP2,7,8\n")
    study = import_study(tmp_path / "s", artifacts=tmp_path / "log.csv")
    exclude(study, artifact=study.artifacts["id"][0], reason="<b>practice</b>")
    withdraw(study, "P2", lambda: True)
    page.goto(serve(study) + "import?study=s")
    fixed = csv("log.csv", "participant,x,y\nP1,3,4\nP1,5,6.5\nP2,7,8\n")
    page.get_by_label("Choose files: artifacts").set_input_files(fixed)
    change = page.get_by_role("region", name="What this will do")
    expect(change).to_contain_text("0 new, 1 changed, 1 removed, 1 unchanged")
    expect(change).to_contain_text("“<b>practice</b>” of P1’s artifact 1 is deleted")
    expect(change).to_contain_text("P2 has withdrawn")
    assert_accessible(page)
    page.get_by_label("Add it beside the first").check()
    expect(change).to_contain_text("2 new, 0 changed")
    page.get_by_label("Add it beside the first").uncheck()
    page.get_by_label("Make this change").check()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("figure")).to_be_visible()
    assert open_study(study.folder).all_artifacts["y"].tolist() == [4, 6.5]


def test_a_legend_is_ticked_or_chosen_on_the_data_tab(
    page, serve, tmp_path, assert_accessible, monkeypatch
):
    (tmp_path / "P1.csv").write_text('level\n"--<-\nXXXX"\n"-<<-\nXX-X"\n')
    study = import_study(tmp_path / "s", artifacts=tmp_path / "P1.csv")
    page.goto(serve(study) + "#page=data")
    page.get_by_text("Add a legend").click()
    page.get_by_label("X is solid").check()
    page.get_by_label("< is enemy").check()
    assert_accessible(page)

    def never_ends(study, legend, progress):
        while True:
            progress(0.25, "Measuring the first")
            time.sleep(0.02)

    with monkeypatch.context() as slowed:
        slowed.setattr(data_tab, "add_standard_metrics", never_ends)
        page.get_by_role("button", name="Measure the levels").click()
        expect(page.get_by_text("Measuring the first")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.25")
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Cancelled. Nothing was changed.")).to_be_visible()
    page.get_by_role("button", name="Measure the levels").click()
    expect(page.get_by_label("Definition of enemies")).to_have_value(re.compile("“<”"))
    assert open_study(study.folder).artifacts["enemies"].tolist() == [0.25, 0.5]

    page.get_by_text("Change the legend").click()
    expect(page.get_by_label("< is enemy")).to_be_checked()
    legend = '{"tiles": {"X": ["solid"], "<": ["coin"]}}'
    page.get_by_label("with a legend file").set_input_files(csv("legend.json", legend))
    expect(page.get_by_text("The legend does not name “-”")).to_be_visible()
    assert open_study(study.folder).artifacts["rewards"].tolist() == [0.25, 0.5]
