"""A plot, the line under it, its table and its export agree, with each other and with pandas."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

import eraca_dash as eraca
from eraca_dash.backdrop.selection import Region, Selection
from eraca_dash.explore.web.details import details
from eraca_dash.explore.web.sidebar import metric_options
from eraca_dash.explore.web.table import artifact_table
from eraca_dash.exporting.views import find_view
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.text import number, wrapped
from eraca_dash.plotting.view import ViewState

SCREEN = Canvas(standalone=False)
pytestmark = pytest.mark.usefixtures("templates")


def opened(study, **fields):
    return find_view(study, ViewState(**{"x": "x", "y": "y", "table": True} | fields).link())


def caption(study, view):
    return view.draw(study, SCREEN)["layout"]["meta"]["caption"]


def table(study, view):
    return artifact_table(view.page.in_view(study, view.state))


@pytest.fixture
def study(make_study):
    random = np.random.default_rng(1)
    artifacts = {
        "participant": np.repeat([f"P{n}" for n in range(1, 16)], 3),
        "order": np.tile([1, 2, 3], 15),
        "time": pd.date_range("2026-03-02 10:00", periods=45, freq="5min"),
        "mood": np.tile(["calm", "busy", "calm"], 15),
        "x": random.random(45),
        "y": random.random(45),
        "z": random.random(45),
    }
    return make_study({name: random.random(200) for name in "xyz"}, artifacts)


@pytest.mark.parametrize(
    ("fields", "query"),
    [
        ({"zoom": (0, 0.5, 0.2, 1)}, "x <= 0.5 and y >= 0.2"),
        ({"page": "corner", "zoom": (0, 0.5, 0.2, 1), "step": 2}, "order <= 2"),
        ({"page": "trajectories"}, "person <= 12"),
        ({"page": "trajectories", "sheet": 2, "zoom": (0, 0.7, 0, 1)}, "person > 12 and x <= 0.7"),
        ({"split": "participant", "sheet": 2, "hidden": (1,)}, "person > 13"),
    ],
)
def test_marks_count_table_and_export_hold_the_same_rows(study, tmp_path, fields, query):
    person = study.artifacts["participant"].str[1:].astype(int)
    expected = set(study.artifacts.assign(person=person).query(query)["id"])
    view = opened(study, **fields)
    traces = view.draw(study, SCREEN)["data"]
    assert {each for trace in traces for each in trace.get("customdata", ())} == expected
    assert caption(study, view).startswith(f"{len(expected)} of 45 artifacts")
    assert set(re.findall(r'"focus": "(\w+)"', table(study, view))) == expected
    file = eraca.export(study, tmp_path / "view.csv", view.state.link())
    assert set(pd.read_csv(file, dtype=str).query("layer == 'artifact'")["id"]) == expected


def test_the_numbers_of_one_sheet_say_that_there_are_others(study, tmp_path, caplog):
    eraca.export(study, tmp_path / "view.csv", "trajectories")
    assert "sheet 1 of 2" in caplog.text


@pytest.mark.parametrize(
    "link", ["page=trajectories&sheet=2", "clock=time&step=9", "clock=time&step=20&window=5"]
)
def test_a_view_holds_the_same_artifacts_under_codes(study, tmp_path, link):
    named, coded = (
        pd.read_csv(eraca.export(study, tmp_path / "view.csv", link, names=names))
        .query("layer == 'artifact'")
        .loc[:, next(iter(study.metrics))]
        for names in (True, False)
    )
    assert 0 < len(named) < len(study.artifacts) and sorted(named) == sorted(coded)


@pytest.mark.parametrize(
    "fields", [{"colour": "mood"}, {"split": "mood"}, {"where": ("mood: calm",)}]
)
def test_a_label_in_use_and_the_time_are_columns(study, fields):
    view = opened(study, **fields)
    assert {"mood", "time"} <= set(view.numbers(study))
    assert re.search(r">calm</td>\s*<td[^>]*>2026-03-02 10:00:00<", table(study, view))
    assert "mood" not in opened(study).numbers(study)


def test_a_swatch_never_means_a_person_while_colour_means_a_label(study):
    assert "swatch" in table(study, opened(study, colour="participant"))
    view = opened(study, colour="mood", focus=study.artifacts["id"][0])
    assert "swatch" not in table(study, view)
    panel = details(view.page.in_view(study, view.state), SCREEN)
    assert re.findall(r"swatch shape-(\d)[^>]*></span> (\w+)", panel) == [("1", "calm")]


@given(st.integers(0, 10**6), st.integers(3, 12), st.sampled_from(["", "x", "xy"]))
def test_a_region_holds_what_matplotlib_says(seed, corners, logs):
    random = np.random.default_rng(seed)
    polygon, points = random.random((corners, 2)), random.random((300, 2))
    polygon = polygon[np.argsort(np.arctan2(*(polygon - polygon.mean(0)).T))]
    logged = [letter in logs for letter in "xy"]
    in_units, spots = (np.where(logged, 10 ** (3 * each), each) for each in (polygon, points))
    ((region,),) = Selection.parse(
        [str(Region("a,b", '"c"', logs, tuple(in_units.ravel().tolist())))]
    ).parts
    assert (region.x, region.y) == ("a,b", '"c"')
    assert region.holds(*spots.T).tolist() == Path(polygon).contains_points(points).tolist()


@pytest.mark.parametrize("text", ["", "7", "[]", '["x","y","",0,0]', '["x","y","",0,0,1,1,NaN,2]'])
def test_a_broken_region_selects_nothing(study, text):
    assert opened(study, lasso=(text,)).state.lasso == ()


def test_a_lasso_takes_the_artifacts_that_are_drawn_only_as_contours(make_study):
    study = make_study(artifacts={"x": np.arange(3000.0), "y": np.arange(3000.0) % 7})
    box = str(Region("x", "y", "", (-1, -1, 1999.5, -1, 1999.5, 9, -1, 9)))
    said = caption(study, opened(study, page="corner", lasso=(box,)))
    assert "3,000 artifacts as contours, 2,000 selected" in said
    by_id = opened(study, lasso=(box,), selected=(study.artifacts["id"][2500],))
    assert by_id.numbers(study)["selected"].sum() == 2001


def test_missing_values_and_missing_times_are_reported(make_study):
    times = pd.to_datetime(["2026-01-01", "2026-01-02", None])
    study = make_study(artifacts={"x": [1, np.nan, 3], "y": [1.0, 2, 4], "time": times})
    assert "1 artifact left out of some panels" in caption(study, opened(study, page="corner"))
    for page in ("pair", "corner", "trajectories"):
        assert "timestamp" not in caption(study, opened(study, page=page, clock="time"))
        said = caption(study, opened(study, page=page, clock="time", step=1))
        assert "1 artifact left out (no timestamp)" in said


def test_no_arrow_leaps_over_an_artifact_that_is_not_drawn(make_study):
    mood = ["a", "a", "b", "a", "a", "a", "a"]
    x = [1, 2, 3, 4, 5, np.nan, 7]
    study = make_study(artifacts={"x": x, "y": np.arange(7.0), "mood": mood})
    for zoom in ((), (0, 4.5, -1, 9)):
        view = opened(study, page="trajectories", where=("mood: a",), zoom=zoom)
        arrows = view.draw(study, SCREEN)["data"][0]["x"].reshape(-1, 3)[:, :2]
        assert arrows.tolist() == [[1, 2], [4, 5]]


def test_a_hidden_metric_leaves_every_view_but_a_script_may_still_name_it(study):
    study.save_metrics(replace(study.metrics["x"], hidden=True))
    study = eraca.open_study(study.folder)
    for page in ("pair", "corner", "trajectories", "compare"):
        view = opened(study, page=page, metrics=("x", "y", "z"))
        assert (view.state.x, view.state.y, view.state.metrics) == ("z", "y", ("y", "z"))
        assert "no visible metric “x”" in view.notices[0]
    assert list(metric_options(study, view.state.x, view.state.y)) == ["y", "z"]
    assert eraca.pair_plot(study, "x", "y").layout.xaxis.title.text == "x"


def test_a_long_pile_says_its_size_and_can_be_listed_whole(make_study):
    study = make_study(artifacts={"x": [0.1] * 60 + [0.1001], "y": 7.0})
    view = opened(study, focus=study.artifacts["id"][0])
    panel = details(view.page.in_view(study, view.state), SCREEN)
    assert "59 more on the same spot, of which the first 50" in panel
    pile = opened(study, lasso=(str(Region.around("x", "y", (0.1, 7.0))),))
    assert "60 selected artifacts" in table(study, pile)


def test_panels_with_no_backdrop_have_a_frame(make_study):
    study = make_study(artifacts={"participant": list("ABC"), "x": [1.0, 2, 3], "y": [3.0, 1, 2]})
    for fields, panels in (({"page": "trajectories"}, 3), ({"page": "corner"}, 1)):
        shapes = opened(study, **fields).draw(study, SCREEN)["layout"]["shapes"]
        assert [shape["type"] for shape in shapes] == ["rect"] * panels


def test_a_column_of_panels_has_its_numbers_under_its_last_panel(study):
    view = opened(study, page="trajectories", hidden=tuple(range(4, 16)))
    layout = view.draw(study, SCREEN)["layout"]
    assert [layout[axis]["anchor"] for axis in ("xaxis", "xaxis2")] == ["y2", "y"]


def test_numbers_keep_their_decimals():
    values = (2002.78, 2000.0, 100.0, 12345.678, -0.123456, 12.3456)
    assert list(map(number, values)) == ["2002.78", "2000", "100", "12,345.68", "-0.1235", "12.35"]


@given(st.integers(8, 40), st.integers(1, 4), st.integers(1, 30))
def test_long_names_that_differ_at_the_end_still_differ(width, lines, words):
    one, other = (wrapped("Participant with " * words + end, width, lines) for end in ("17", "18"))
    assert one != other
    assert one.startswith("Par")
    assert len(one.split("<br>")) <= lines
    assert max(map(len, one.split("<br>"))) <= width
