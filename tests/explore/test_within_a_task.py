"""Views and debriefs of a study with tasks, against studies that hold one task alone."""

import re

import numpy as np
import pandas as pd
import pytest

import eraca_dash
from eraca_dash.explore.figures import corner, pair, trajectories
from eraca_dash.explore.web.selection import selection_panel
from eraca_dash.findings import unnamed_tasks
from eraca_dash.importing.preview import preview_import
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.marks import beyond
from eraca_dash.plotting.view import ViewState
from eraca_dash.vectors.search import in_backdrop

CENTRES = {"near": 0, "far": 100}


def on(tasks, seed):
    random, centres = np.random.default_rng(seed), np.array([CENTRES[task] for task in tasks])
    return pd.DataFrame({"task": tasks, **{name: random.normal(centres) for name in "ab"}})


@pytest.fixture
def rows():
    return on(["near"] * 300 + ["far"] * 500, 0).assign(group=["g", "h"] * 400)


@pytest.fixture
def made():
    return on(["near"] * 8 + ["far"] * 8, 1).assign(participant=np.repeat(list("PQRS"), 4))


@pytest.fixture
def study(make_study, rows, made):
    return make_study(rows.to_dict("list"), made)


def view(study, **fields):
    state, notices = ViewState(x="a", y="b", **fields).resolve(study)
    assert not notices
    return state


def hexagons(page, study, **fields):
    return page.numbers(study, view(study, **fields)).query("layer == 'hexagon'")


@pytest.mark.parametrize("page", [pair, corner, trajectories])
@pytest.mark.parametrize(("groups", "count"), [((), 300), (("g",), 150)])
def test_showing_one_task_narrows_the_backdrop(study, page, groups, count):
    found = hexagons(page, study, where=("task: near",), groups=groups)
    assert found["hexagon count"].sum() == count and found["a"].max() < 50


@pytest.mark.parametrize(("page", "panels"), [(pair, 2), (trajectories, 4)])
def test_each_panel_opens_over_its_own_tasks_backdrop(study, page, panels):
    totals = hexagons(page, study).groupby("task")["hexagon count"].sum()
    assert totals.to_dict() == {"near": 300, "far": 500}
    layout = page.draw(study, view(study), Canvas())["layout"]
    images = [image["source"] for image in layout["images"]]
    assert (len(images), len(set(images))) == (panels, 2)
    assert "pooled" not in layout["meta"]["caption"]


def test_a_view_that_pools_tasks_says_so(study):
    for page, state in ((pair, view(study, split="-")), (corner, view(study, pooled=True))):
        assert "Tasks are pooled" in page.draw(study, state, Canvas())["layout"]["meta"]["caption"]


def test_a_search_of_the_backdrop_keeps_to_the_task_on_show(make_study, rows, made):
    study = make_study(rows.assign(text="a word").to_dict("list"), made.assign(text="a word"))
    assert in_backdrop(study, view(study, search="word"), 5).count == 800
    found = in_backdrop(study, view(study, search="word", where=("task: far",)), 5)
    assert (found.count, set(rows["task"][found.rows])) == (500, {"far"})


def test_a_ring_marks_what_only_another_tasks_backdrop_reaches(make_study, rows, made):
    made.loc[0, "a"] = 100
    study = make_study(rows.to_dict("list"), made)
    assert np.flatnonzero(beyond(study, np.arange(len(made)), "a")).tolist() == [0]


def test_a_report_and_a_deposit_keep_the_task(study, tmp_path):
    report = eraca_dash.export(study, tmp_path / "report.html").read_text("utf-8")
    (coverage, *_) = eraca_dash.analyze(study)["cards"]
    assert coverage["effect"] in report and "<td>near</td>" in report
    deposit = eraca_dash.export(study, tmp_path / "deposit.zip")
    again = eraca_dash.import_study(tmp_path / "again", deposit=deposit)
    totals = hexagons(pair, again).groupby("task")["hexagon count"].sum()
    assert totals.to_dict() == {"near": 300, "far": 500}


def test_a_name_in_a_task_is_coded_in_the_backdrop_too(make_study, rows, made, tmp_path):
    named = {"task": {"near": "Zelda's house"}, "participant": {"P": "Zelda"}}
    study = make_study(rows.replace(named).to_dict("list"), made.replace(named))
    deposit = eraca_dash.export(study, tmp_path / "deposit.zip")
    again = eraca_dash.import_study(tmp_path / "again", deposit=deposit)
    tasks = set(again.backdrop.label("task").to_pylist())
    assert tasks == set(again.artifacts["task"]) and "Zelda" not in str(tasks)


def test_the_import_asks_about_a_label_that_looks_like_a_task(tmp_path, rows, made):
    files = {name: tmp_path / f"{name}.csv" for name in ("backdrop", "artifacts")}
    for frame, file in zip((rows, made), files.values(), strict=True):
        frame.rename(columns={"task": "Stimulus set"}).to_csv(file, index=False)
    (question,) = preview_import(files, ReadOptions()).questions
    yes, no = question.choices

    def answered(**answer):
        assert not answer or not preview_import(files, ReadOptions(**answer)).questions
        return eraca_dash.import_study(tmp_path / "s", **files, replace=True, yes=True, **answer)

    assert len(unnamed_tasks(answered())) == 1
    denied = answered(task=no)
    assert not (denied.has_tasks or unnamed_tasks(denied))
    assert hexagons(pair, answered(task=yes))["task"].nunique() == 2


def test_makers_of_one_artifact_each_are_coloured_by_condition(tmp_path, made):
    made = made.drop(columns="participant").assign(condition=["solo", "helped"] * 8)
    study = eraca_dash.import_study(tmp_path / "s", artifacts=made, participant="row")
    assert pair.in_view(study, view(study)).colour == "condition"


@pytest.mark.parametrize(
    ("page", "split"), [(corner, ""), (trajectories, ""), (pair, "participant")]
)
def test_a_panel_holds_one_task_until_they_are_pooled(make_study, rows, made, page, split):
    study = make_study(rows.to_dict("list"), made.assign(participant=list("PQ") * 8))

    def held(**fields):
        table = page.numbers(study, view(study, split=split, **fields))
        return len(table.query("layer == 'artifact'")), table["hexagon count"].sum()

    assert (held(), held(task="task: near"), held(pooled=True)) == ((8, 500), (8, 300), (16, 800))
    assert held(task="task: far", where=("task: near",)) == (8, 300)
    figure = page.draw(study, view(study, split=split), Canvas())
    assert "Only the task “far”, of 2" in figure["layout"]["annotations"][-1]["text"]


@pytest.mark.parametrize(("page", "tasks"), [(pair, ["far", "near"]), (corner, ["far"])])
def test_a_selections_shares_stay_within_each_task(study, rows, made, templates, page, tasks):
    panel = selection_panel(page.in_view(study, view(study, lasso=('["a",0.5,100.5]',))))
    expected = [
        f"{own['a'].between(0.5, 100.5).sum()} of {len(own)}"
        for task in tasks
        for own in (rows[rows["task"] == task], made[made["task"] == task])
    ]
    assert re.findall(r"\d+ of \d+", panel) == expected
