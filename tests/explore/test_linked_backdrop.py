"""Selected rows and coloured hexagons, against pandas and against planted differences."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import eraca_dash as eraca
from eraca_dash.backdrop.contrast import contrasts
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid
from eraca_dash.backdrop.representation import Binned, bin_points, representation
from eraca_dash.backdrop.row_sets import RowSet
from eraca_dash.backdrop.selection import Selection
from eraca_dash.errors import EracaError
from eraca_dash.explore.figures import corner, pair
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.view import ViewState


@pytest.fixture
def rows():
    random, size = np.random.default_rng(0), 6_000
    table = pd.DataFrame({name: random.normal(size=size) for name in ("x", "y", "noise")})
    return table.assign(
        level=random.integers(0, 10, size).astype(float),
        fit=(table["x"] + random.normal(size=size)).mask(table["y"] > 1),
        group=random.choice(["g", "h"], size),
    )


@pytest.fixture
def study(make_study, rows):
    return make_study(rows.to_dict("list"), rows[["x", "y", "noise", "level", "fit"]][:40])


def view(study, where=None, **fields):
    lasso = Selection.within(where or {}).texts()
    state, notices = ViewState(x="x", y="y", lasso=lasso, **fields).resolve(study)
    assert not notices
    return state


def keys(figure):
    bars = (trace.get("marker", {}).get("colorbar") for trace in figure["data"])
    return [bar["title"]["text"] for bar in bars if bar]


@pytest.mark.parametrize("size", [1, 40])  # with 40, the rows are shared among threads
def test_hexbin_summarises_the_rows_inside_as_pandas_does(make_study, rows, size):
    rows = pd.concat([rows] * size, ignore_index=True)
    study = make_study(rows.to_dict("list"))
    where = {"level": (2, 6), "noise": (-np.inf, 1)}
    found = eraca.hexbin(study, "x", "y", where=where, value="fit", groups="g")
    whole, grid = eraca.hexbin(study, "x", "y"), make_grid(study.backdrop, "x", "y")
    inside = rows.query("2 <= level <= 6 and noise <= 1 and group == 'g'")
    units = [grid.x.spacing, grid.y.spacing / np.sqrt(3)]
    _, nearest = KDTree(whole[["x", "y"]] / units).query(inside[["x", "y"]] / units)
    expected = inside["fit"].groupby(nearest).agg(["size", "mean", "max", "min"])
    assert expected["mean"].isna().any()
    np.testing.assert_allclose(found[["count", "mean", "max", "min"]], expected)
    np.testing.assert_array_equal(found[["x", "y"]], whole[["x", "y"]].iloc[expected.index])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"where": {"level": (6, 2)}}, "lower first"),
        ({"where": {"level": 3}}, "two numbers"),
        ({"where": {"level": (np.nan, 3)}}, "two numbers"),
        ({"where": {"nope": (0, 1)}}, "nope"),
        ({"value": "nope"}, "nope"),
    ],
)
@pytest.mark.parametrize("call", [eraca.hexbin, eraca.pair_plot])
def test_a_wrong_range_or_column_is_named(study, call, options, said):
    with pytest.raises(EracaError, match=said):
        call(study, "x", "y", **options)


@pytest.mark.parametrize("page", [pair, corner])
def test_a_view_draws_and_exports_its_selected_rows(study, rows, page):
    state = view(study, {"level": (0, 2)}, metrics=("x", "y"), value="noise", statistic="min")
    inside = rows.query("level <= 2")
    table = page.numbers(study, state).query("layer == 'hexagon'")
    assert table[["hexagon count", "hexagon selected"]].sum().tolist() == [len(rows), len(inside)]
    assert table["hexagon min of noise"].min() == inside["noise"].min()
    figure = page.draw(study, state, Canvas(vector=True))
    grey, coloured = (
        {
            part
            for shape in figure["layout"]["shapes"]
            if shape.get("fillcolor") in bar
            for part in shape["path"].split("M")
            if part.count("L") == 5
        }
        for trace in figure["data"]
        if "colorbar" in trace.get("marker", {})
        for bar in [[colour for _, colour in trace["marker"]["colorscale"]]]
    )
    assert (len(grey), len(coloured)) == (len(table), table["hexagon selected"].gt(0).sum())
    assert "Selected: Level 0 to 2" in figure["layout"]["annotations"][-1]["text"]


def test_the_key_holds_just_what_is_drawn(study):
    def drawn(*where, **fields):
        figure = pair.draw(study, view(study, *where, **fields), Canvas())
        assert len(figure["layout"]["images"]) == len(keys(figure))
        return keys(figure)

    assert drawn({"level": (0, 2)}) == ["All generated", "Selected"]
    assert drawn({"level": (20, 30)}) == drawn() == ["Generated artifacts in a hexagon"]
    assert drawn(value="level") == ["Mean Level"]
    assert drawn(value="fit", statistic="max") == ["All generated", "Highest Fit"]  # it has gaps
    assert drawn(value="(artifacts)") == drawn()  # these artifacts are rows of the backdrop


def test_an_archive_opens_on_its_measures_coloured_by_its_objective(samples, tmp_path):
    study = eraca.import_study(tmp_path / "s", samples / "hexapod" / "archive.csv.gz")
    state, _ = ViewState().resolve(study)
    assert corner.chosen_metrics(study, state) == [f"cell_{number}" for number in range(6)]
    assert keys(pair.draw(study, state, Canvas())) == ["Highest Objective"]
    assert eraca.hexbin(study, state.x, state.y, value="objective")["max"].max() == 2.39


def ratios_of(study, xs, ys):
    grid = make_grid(study.backdrop, "x", "y", columns=20)
    rows = Binned(count_afresh(study.backdrop, [grid])[0].hexagons, study.backdrop.rows)
    return grid, representation([(bin_points(grid, xs, ys), rows)])[0]


@pytest.mark.parametrize("artifacts", [40, 3_000])
def test_artifacts_like_the_backdrop_are_seldom_painted(study, artifacts):
    random = np.random.default_rng(artifacts)
    found = (ratios_of(study, *random.normal(size=(2, artifacts)))[1] for _ in range(60))
    assert sum(not np.isnan(ratios).all() for ratios in found) <= 3


def test_a_cluster_and_a_gap_are_painted_where_they_are(study):
    random = np.random.default_rng(1)
    xs, ys = random.normal(size=(2, 40))
    xs[:12], ys[:12] = random.normal(1.5, 0.15, (2, 12))
    grid, ratios = ratios_of(study, xs, ys)
    column, row = np.nonzero(ratios > 1)
    assert ratios[grid.locate(1.5, 1.5)] > 4
    assert np.hypot(grid.x.at(column) - 1.5, grid.y.at(row) - 1.5).max() < 1.2
    grid, ratios = ratios_of(study, np.abs(random.normal(size=40)), random.normal(size=40))
    assert ratios[grid.locate(-1, 0)] < 1 and (grid.x.at(np.nonzero(ratios < 1)[0]) < 0.3).all()


def test_what_sets_rows_apart_is_found_and_noise_is_not(study, rows):
    def apart(*strata):
        sets = [tuple(RowSet.of(mask.to_numpy()) for mask in sides) for sides in strata]
        return {it.metric: it.how for it in contrasts(study.backdrop, ["x", "noise"], sets)}

    high, middle = rows["x"] > 1, rows["x"].abs() < 0.5
    assert apart((high, ~high)) == {"x": "higher"}
    assert apart((middle, ~middle)) == {"x": "less spread"}
    # Most of one stratum and little of the other are inside, for no reason that concerns x.
    inside = np.where(high, rows["level"] > 1, rows["level"] < 1) & rows["x"].notna()
    assert apart((inside, ~inside)) == {"x": "higher"}
    assert apart((inside & high, ~inside & high), (inside & ~high, ~inside & ~high)) == {}
