import base64
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eraca_dash as eraca
from eraca_dash.explore.figures import corner, pair, trajectories
from eraca_dash.plotting import hexagons, shown
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.view import ViewState


def draw(study, page=pair, canvas=None, **view):
    return page.draw(study, ViewState(**view).resolve(study)[0], canvas or Canvas())


def hexagons_drawn(figure):
    return base64.b64decode(figure["layout"]["images"][0]["source"].partition(",")[2]).count(b"M")


def colour_bar(figure):
    return next(
        t["marker"]["colorbar"] for t in figure["data"] if "colorbar" in t.get("marker", {})
    )


def test_a_constant_metric_is_drawn_and_called_constant_but_never_a_default(make_study):
    study = make_study({"flat": [2.0] * 4, "a": [1.0, 2, 4, 9], "b": [3.0, 1, 4, 2]})
    assert "flat" not in ViewState().resolve(study)[0].fragment()
    figure = draw(study, x="flat", y="a")
    assert figure["layout"]["xaxis"]["title"]["text"] == "Flat (constant)"
    assert hexagons_drawn(figure) == 4


def test_ten_far_apart_rows_are_ten_hexagons_under_a_legend_of_one(make_study):
    figure = draw(make_study({"x": np.arange(10) * 100.3, "y": np.arange(10.0) ** 1.1 * 1e4}))
    assert (hexagons_drawn(figure), colour_bar(figure)["ticktext"]) == (10, ["1"])


def test_a_filter_that_leaves_no_row_says_so(small_study):
    figure = draw(small_study, where=("condition: plain",), hidden=(1, 2))
    assert "No artifact matches" in figure["layout"]["annotations"][0]["text"]
    assert len(figure["data"][0]["x"]) == 0


def test_rows_left_out_are_counted_on_the_figure(make_study):
    study = make_study(
        {"x": [0.01, 1, 100, 0, -1], "y": [1.0, 2, 3, 4, 5]}, {"x": [-2.0], "y": [1.0]}
    )
    (note,) = draw(study, x="x", y="y", x_log=True)["layout"]["annotations"]
    assert note["text"].startswith("2 generated artifacts and 1 artifact left out")


def test_an_artifact_beyond_the_backdrop_is_in_view_and_marked(make_study):
    figure = draw(
        make_study({"x": [0, 0.3, 1], "y": [0, 0.7, 1]}, {"x": [5.0, 0.5], "y": [5.0, 0.5]})
    )
    ring = next(trace for trace in figure["data"] if trace.get("name") == "Beyond the backdrop")
    assert (list(ring["x"]), list(ring["y"])) == ([5], [5])
    assert min(figure["layout"][axis]["range"][1] for axis in ("xaxis", "yaxis")) > 5


def test_a_metric_that_only_artifacts_have_is_drawn_with_no_backdrop(make_study):
    study = make_study({"x": [0, 1.0], "y": [0, 1.0]}, {"x": [0.2, 0.4], "fun": [3.0, 5.0]})
    figure = draw(study, x="x", y="fun")
    assert (figure["layout"]["images"], list(figure["data"][0]["y"])) == ([], [3, 5])
    assert len(draw(study, corner)["layout"]["images"]) == 1


def test_a_participant_keeps_their_colour_and_shape_when_others_are_hidden(small_study):
    def last_marker(**view):
        marker = draw(small_study, **view)["data"][0]["marker"]
        return marker["color"][-1], marker["symbol"][-1]

    assert last_marker() == last_marker(hidden=(1, 2)) != last_marker(hidden=(4,))


def test_arrows_point_to_the_next_artifact_within_a_condition(make_study):
    artifacts = {
        "order": [2, 1, 3, 1],
        "condition": list("aaab"),
        "x": [20.0, 10, 30, 99],
        "y": 1.0,
    }
    arrows = draw(make_study(artifacts=artifacts), trajectories, x="x", y="y")["data"][0]
    assert arrows["x"].reshape(-1, 3)[:, :2].tolist() == [[10, 20], [20, 30]]
    assert arrows["marker"]["size"].tolist() == [0, 9, 0] * 2


def test_a_split_puts_each_artifact_in_its_own_panel(small_study):
    figure = draw(small_study, split="mood")
    panels = [trace["customdata"] for trace in figure["data"] if "customdata" in trace]
    assert panels == [rows["id"].tolist() for _, rows in small_study.artifacts.groupby("mood")]


@pytest.mark.parametrize("log", [False, True])
def test_the_image_and_the_vector_shapes_put_hexagons_at_their_centres(small_study, log):
    view = {"x": "width", "y": "height", "x_log": log, "y_log": log}
    counted = eraca.hexbin(small_study, **view)[["x", "y"]].to_numpy()
    scale = np.log10 if log else np.asarray

    (image,) = draw(small_study, **view)["layout"]["images"]
    svg = base64.b64decode(image["source"].partition(",")[2]).decode()
    left, top, width, height = map(float, re.search('viewBox="(.*?)"', svg)[1].split())
    tips = np.array(re.findall(r"M(-?\d+) (-?\d+)", svg), float)
    in_image = np.column_stack(
        [
            image["x"] + (tips[:, 0] - left) / width * image["sizex"],
            image["y"] - (tips[:, 1] + 2 - top) / height * image["sizey"],
        ]
    )
    shapes = draw(small_study, canvas=Canvas(vector=True), **view)["layout"]["shapes"][:-2]
    corners = np.array(re.findall(r"[ML](.+?),([^LZ]+)", "".join(s["path"] for s in shapes)), float)
    for centres in (in_image, scale(corners).reshape(-1, 6, 2).mean(axis=1)):
        np.testing.assert_allclose(np.sort(centres, axis=0), np.sort(scale(counted), axis=0))


@given(most=st.integers(1, 10**8), log=st.booleans())
def test_every_count_has_a_level(most, log):
    starts = hexagons.level_starts(most, log=log)
    assert hexagons.shade(np.array([0, 1, most]), starts).tolist() == [-1, 0, len(starts) - 1]


@given(
    x=st.text(st.characters(codec="utf-8")),
    zoom=st.lists(st.floats(-1e9, 1e9)),
    table=st.booleans(),
)
def test_a_view_survives_its_url(x, zoom, table):
    state = ViewState(x=x, zoom=tuple(zoom), table=table, hidden=(3, 1), where=("a: #&=",))
    assert ViewState.parse("http://localhost/" + state.link()) == state


def test_the_numbers_behind_a_view_are_what_it_draws(small_study):
    numbers = pair.numbers(small_study, ViewState(x="width", y="doors", hidden=(1,)))
    assert (numbers["layer"] == "artifact").sum() == 18
    assert numbers["hexagon count"].sum() == 2000


@pytest.mark.parametrize("plot", ["pair_plot", "corner_plot", "trajectory_plot"])
def test_notebook_plots_are_valid_and_never_offer_to_share(small_study, plot):
    figure = getattr(eraca, plot)(small_study.folder, participants=["P1", "P3"], conditions="plain")
    assert {len(trace.x) for trace in figure.data if trace.customdata} == {6}
    assert '"showSendToCloud": false' in figure.to_html(include_plotlyjs=False)


def test_a_notebook_is_told_of_a_misspelt_name(small_study):
    with pytest.raises(eraca.EracaError, match="Did you mean 'width'"):
        eraca.pair_plot(small_study, "widht", "height")
    with pytest.raises(eraca.EracaError, match="no participant 'P9'"):
        eraca.pair_plot(small_study, participants=["P9"])


@pytest.mark.parametrize(
    ("page", "rows", "kind"),
    [
        (pair, 1500, "scatter"),
        (pair, 1501, "scattergl"),
        (corner, 1000, "scatter"),
        (pair, 3001, "scatter"),  # as contours
    ],
)
def test_only_a_crowd_is_drawn_with_webgl(make_study, page, rows, kind):
    metrics = {name: np.random.default_rng(seed).random(rows) for seed, name in enumerate("abc")}
    study = make_study(metrics, metrics | {"participant": "P1", "order": np.arange(rows) + 1})
    assert draw(study, page)["data"][0]["type"] == kind


def test_a_view_of_the_last_release_counts_moments_and_a_newer_one_names_them(small_study):
    def ids(fragment):
        state = ViewState.parse(fragment).resolve(small_study)[0]
        return set(small_study.artifacts["id"][shown.shown(small_study, state)])

    by_time = small_study.artifacts.sort_values("time")
    times = by_time["time"].tolist()
    old = "clock=time&step=9&window=3"
    assert ids(old) == ids(f"{old}&time_to=nonsense") == set(by_time["id"][6:9])
    assert ids(f"{old}&time_from={times[1]}&time_to={times[4]}") == set(by_time["id"][1:5])
    assert ids("clock=time&time_to=1990-01-01") == ids("only=77") == set()
    assert ids("only=1") == ids("hidden=2&hidden=3&hidden=4") != set()


@pytest.mark.parametrize("y_log", [False, True])
def test_a_range_on_one_axis_leaves_the_other_whole(make_study, y_log):
    study = make_study({"x": np.linspace(0, 10.1, 50), "y": np.linspace(1, 99.1, 50)})
    zoomed = eraca.pair_plot(study, "x", "y", x_range=(2, 3), y_log=y_log).layout
    assert zoomed.xaxis.range == (2, 3)
    low, high = 10 ** np.array(zoomed.yaxis.range) if y_log else zoomed.yaxis.range
    assert -5 < low < 1 and 99.1 < high < 125
