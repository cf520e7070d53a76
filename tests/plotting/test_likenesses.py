"""Callouts and the gallery."""

import base64
import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pytest import approx

import eraca_dash
from eraca_dash.explore.figures import pair
from eraca_dash.exporting.api import ExportRequest, figure_sheet
from eraca_dash.kinds.tile_drawing import folded
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.view import ViewState
from tests.studies import on_tasks


def drawn(study, x="width", y="height", **fields):
    state, notices = ViewState(x=x, y=y, **fields).resolve(study)
    assert not notices
    return pair.draw(study, state, Canvas())["layout"]


def lines(layout):
    return [shape for shape in layout["shapes"] if shape["type"] == "line"]


def in_data(layout, line, across="xaxis", up="yaxis"):
    ends = ((layout[across], line["x0"]), (layout[up], line["y0"]))
    return [np.interp(share, axis["domain"], axis["range"]) for axis, share in ends]


def texts(layout):
    return [note["text"] for note in layout["annotations"]]


@pytest.mark.parametrize("log", [False, True])
def test_each_callout_is_joined_to_its_own_mark_and_no_lines_cross(small_study, log):
    made = small_study.artifacts.iloc[[0, 5, 9, 14, 20]]
    layout = drawn(small_study, callouts=tuple(made["id"]), examples=(7,), y_log=log)
    rows = pd.concat([made, small_study.backdrop.take([7])]).set_index("text")
    for text, line in zip(texts(layout), lines(layout), strict=True):
        row = rows.loc[text.partition("<br>")[2]]
        assert in_data(layout, line) == approx(
            [row.width, np.log10(row.height) if log else row.height]
        )
    assert len(lines(layout)) == 6
    for a, b in combinations(lines(layout), 2):
        at = max(a["x0"], b["x0"])
        start = [np.interp(at, [it["x0"], it["x1"]], [it["y0"], it["y1"]]) for it in (a, b)]
        assert (start[0] > start[1]) == (a["y1"] > b["y1"])


def test_a_callout_points_into_its_own_tasks_panel(make_study):
    made = on_tasks(["near", "far"], 1).assign(text=["one <b>", "two"])
    study = make_study(on_tasks(["near", "far"] * 50, 0).to_dict("list"), made)
    layout = drawn(study, "a", "b", callouts=(study.artifacts["id"][0],))
    assert in_data(layout, lines(layout)[0], "xaxis2") == approx(made.loc[0, ["a", "b"]].tolist())
    assert texts(layout)[-1].endswith("one &lt;b&gt;")


def test_a_pin_that_is_not_in_view_is_counted_and_one_that_is_gone_is_named(small_study):
    first = small_study.artifacts["id"][0]
    layout = drawn(small_study, callouts=(first,), hidden=(1,))
    assert not lines(layout) and "1 callout left out" in layout["meta"]["caption"]
    _, notices = ViewState(callouts=("gone",), examples=(2_000, -1)).resolve(small_study)
    assert len(notices) == 2


def test_the_gallery_shows_the_row_nearest_each_regions_centre(small_study):
    layout, rows = drawn(small_study, gallery=True), small_study.backdrop.take(np.arange(2_000))
    ranges = np.array([layout[axis]["range"] for axis in ("xaxis", "yaxis")])
    places = (rows[["width", "height"]].to_numpy() - ranges[:, 0]) / np.ptp(ranges, axis=1) * (4, 5)
    cards = [note for note in layout["annotations"] if "bgcolor" in note]
    assert len(cards) == len(np.unique(places.astype(int), axis=0))
    for card in cards:
        apart = places - (4 * card["x"], 5 * card["y"])
        inside = np.flatnonzero((abs(apart) <= 0.5).all(1))
        assert card["text"] == rows["text"][inside[np.hypot(*apart[inside].T).argmin()]]

    narrowed = drawn(small_study, gallery=True, lasso=('["doors",3,3]',))
    shown = [note["text"] for note in narrowed["annotations"] if "bgcolor" in note]
    assert set(rows.set_index("text")["doors"][shown]) == {3}


@pytest.mark.parametrize("view", ["callouts={}&examples=3", "gallery=1"])
def test_a_coded_figure_holds_no_artifact_unless_its_content_is_asked_for(small_study, view):
    link = "#page=pair&" + view.format(small_study.artifacts["id"][0])

    def said(**options):
        sheet = figure_sheet(small_study, ExportRequest(".svg", [link], names=False, **options))
        return " ".join(texts(sheet["figure"]["layout"]))

    contents = {*small_study.artifacts["text"], *small_study.backdrop.label("text").to_pylist()}
    coded, asked_for = said(), said(content=True)
    assert not any(text in coded for text in contents) and "Under codes" in coded
    assert any(text in asked_for for text in contents)


def test_a_picture_is_drawn_without_its_files_name(tmp_path):
    (tmp_path / "P1").mkdir()
    for shade in (0, 90, 200):
        Image.new("L", (30, 20), shade).save(tmp_path / "P1" / f"secret-{shade}.png")
    study = eraca_dash.import_study(tmp_path / "study", artifacts=tmp_path / "P1")
    layout = drawn(study, "", "", callouts=(study.artifacts["id"][1],))
    (image,) = layout["images"]
    picture = Image.open(io.BytesIO(base64.b64decode(image["source"].partition(",")[2])))
    assert picture.getpixel((0, 0)) == (90, 90, 90) and "secret" not in str(texts(layout))


def test_a_long_level_is_folded_and_loses_no_tile():
    grid = ["-" * 100 + "E", "X" * 101]
    likeness = folded(grid, {"X": ["solid"], "E": ["enemy"]}, 2)
    svg = base64.b64decode(likeness.picture.partition(",")[2]).decode()
    assert sum(map(int, re.findall(r"h(\d+)v1", svg))) == 102
    assert 1 < likeness.aspect < 4 and list(likeness.key) == ["solid", "enemy"]
