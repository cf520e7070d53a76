import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from numpy.testing import assert_allclose

from eraca_dash import EracaError, import_study, score_surprise, surprise_plot
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.resources import DATA
from eraca_dash.surprise import words
from eraca_dash.surprise.figures.analyses import analysis_of
from eraca_dash.surprise.figures.analysis_view import AnalysisView
from eraca_dash.surprise.figures.ranking import ranking
from eraca_dash.surprise.figures.view import draw, moving_parts, numbers
from eraca_dash.surprise.state import SurpriseState

CARS = pd.read_csv(DATA / "auto-mpg.csv")
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def cars(tmp_path_factory):
    return import_study(tmp_path_factory.mktemp("surprise") / "cars", designs=CARS, time="year")


def view(study, **fields):
    state, notices = SurpriseState(**fields).resolve(study)
    assert notices == []
    return state


def layout_of(study, **fields):
    return draw(study, view(study, **fields), Canvas())["layout"]


def named(layout):
    return [tag["text"] for tag in layout["annotations"] if "ax" in tag]


def line_of(layout):
    path = next(shape["path"] for shape in layout["shapes"] if shape["line"].get("dash") == "solid")
    return np.array(re.split("[L,]", path[1:]), float).reshape(-1, 2)


def test_a_years_line_ends_in_its_circle_and_the_future_is_dimmed(cars):
    layout = layout_of(cars, step=11)
    earlier = CARS[CARS["year"] < 1980]
    expected = np.polyval(np.polyfit(earlier["year"], earlier["mpg"], 1), [1970, 1980])
    assert_allclose(line_of(layout)[[0, -1]], np.c_[[1970, 1980], expected])
    veil, *_, circle = layout["shapes"]
    assert_allclose([circle["xanchor"], circle["yanchor"]], [1980, expected[1]])
    assert veil["x0"] == 1980.5
    assert "mazda glc" in named(layout)
    assert set(named(layout)) <= set(CARS.loc[CARS["year"] == 1980, "name"])


def test_a_windows_line_starts_where_its_memory_does(cars):
    assert line_of(layout_of(cars, step=11, fit="window", memory=4))[[0, -1], 0].tolist() == [
        1976,
        1980,
    ]


def test_the_one_line_goes_through_all_history_and_names_outliers(cars):
    layout = layout_of(cars, fit="all", step=3)
    line = line_of(layout)
    assert_allclose(line[:, 1], np.polyval(np.polyfit(CARS["year"], CARS["mpg"], 1), line[:, 0]))
    assert {"mazda glc", "datsun 1200"} <= set(named(layout))


def test_a_step_changes_only_the_moving_parts(cars):
    first, second = (layout_of(cars, when=when) for when in (None, 1978))
    moved = first | moving_parts(cars, view(cars, step=9), Canvas())
    assert moved["meta"].items() <= second["meta"].items()
    assert moved | {"meta": None} == second | {"meta": None}


def test_every_years_line_and_circle_is_drawn(cars):
    traces = draw(cars, view(cars, all_lines=True, project=2), Canvas())["data"]
    lines = next(trace for trace in traces if trace["mode"] == "lines")
    circles = next(trace for trace in traces if trace.get("hoverinfo") == "text")
    by_year = score_surprise(CARS, attribute="mpg").groupby("time")["expected"].first()
    assert circles["x"].tolist() == list(range(1970, 1985))
    assert_allclose(circles["y"][:13], by_year)
    assert_allclose(lines["y"][1::3], by_year)


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"where": ("origin: japan",)}, CARS["origin"] == "japan"),
        ({"makers": ("ford", "vw")}, CARS["name"].str.match("(ford|vw) ")),
        ({"excluded": [322, 7]}, ~CARS.index.isin([322, 7])),
    ],
)
def test_narrowing_fits_again_and_leaves_the_study_alone(cars, fields, kept):
    if "excluded" in fields:
        fields = {"excluded": tuple(cars.artifacts["id"][fields["excluded"]])}
    stored, state = cars.artifacts.copy(), view(cars, **fields)
    scores = numbers(cars, state)
    assert scores["row"].tolist() == CARS.index[kept].tolist()
    assert_allclose(scores["z"], score_surprise(CARS[kept], attribute="mpg")["z"])
    assert SurpriseState.parse(state.link()) == state
    assert cars.is_current() and cars.artifacts.equals(stored)


def test_the_strategies_are_compared_design_by_design(cars):
    table = numbers(cars, view(cars, plot="strategies", fit="all"))
    past, whole = (score_surprise(CARS, attribute="mpg", fit=fit) for fit in ("past", "all"))
    assert_allclose(table[["z", "z_all"]], np.c_[past["z"], whole["z"]])
    assert (table["flagged_by"] == "both").equals(
        (past["rarity"] < 0.02) & (whole["rarity"] < 0.02)
    )
    assert table.set_index("label").loc["datsun b210", "flagged_by"] == "own time only"


def test_the_table_is_ranked_searched_and_filtered(cars):
    def labels(**fields):
        state = view(cars, **fields)
        return ranking(AnalysisView(analysis_of(cars, state), state))["label"].tolist()

    scores = score_surprise(CARS)
    assert labels()[0] == "mazda glc"
    assert labels(search="(DIESEL) dasher") == ["vw dasher (diesel)"]
    assert labels(sort="value")[0] == "hi 1200d"
    assert labels(attribute="horsepower", show="ahead") == []  # power fell; these had more
    setters = scores[scores["verdict"] == "trendsetter"].drop_duplicates("row")["label"]
    assert sorted(labels(plot="heat", show="trendsetter")) == sorted(setters)


def test_the_heat_map_holds_each_z(cars):
    cells = draw(cars, view(cars, plot="heat"), Canvas())["data"][0]
    scores = score_surprise(CARS)
    assert_allclose(cells["z"][0], scores.loc[scores["row"] == 322, "z"])
    assert cells["text"][0][0] == "+3.5 ●"
    for_print = draw(cars, view(cars, plot="heat"), Canvas(vector=True))
    assert for_print["data"][0]["text"][:6] == cells["text"][0]
    assert len(for_print["layout"]["shapes"]) == np.isfinite(cells["z"]).sum()


@pytest.mark.parametrize("plot", SurpriseState.PLOTS)
@pytest.mark.parametrize(
    "table",
    [
        {"time": [2000.0], "a": [1.0]},
        {"time": [*range(2000, 2020), np.nan], "a": 0.0, "b": [np.nan] * 20 + [1.0]},
        {"time": np.arange(40.0) * 1e9, "a": np.exp(-np.arange(40.0) + np.sin(np.arange(40)))},
        {"time": pd.date_range("2020", periods=90, freq="W")}
        | {f"a{n}": np.cos(np.arange(90.0) * n) for n in range(14)},
    ],
    ids=["one row", "constant and undated", "tiny and far apart", "wide"],
)
def test_awkward_tables_draw_valid_figures(make_study, table, plot):
    study = make_study(artifacts=table, settings={"designs": True})
    focus = study.artifacts["id"].iloc[-1]
    for fields in (
        {
            "form": "power",
            "fit": "window",
            "step": 15,
            "all_lines": True,
            "attribute": list(table)[-1],
        },
        {"given": (list(table)[1],), "attribute": list(table)[-1], "frontier": 2, "when": 2019},
        {"frontier": 3},
        {"period": "month", "focus": focus, "draft": ("a=-5",), "draft_time": 1e200, "sheet": 2},
    ):
        figure = draw(study, view(study, plot=plot, **fields), Canvas(vector=True))
        drawn = go.Figure(figure).layout
        assert all(np.isfinite(axis.range or 0).all() for axis in (drawn.xaxis, drawn.yaxis))
        assert all(re.fullmatch(r"[MLCZ\d.,-]*", shape.path or "") for shape in drawn.shapes)


def test_a_link_that_does_not_fit_the_study_still_opens(cars):
    link = "#attribute=gone&fit=x&form=x&plot=x&memory=0&horizon=-1&fold=x&excluded=x&draft=mpg%3Dx"
    state, notices = SurpriseState.parse(link).resolve(cars)
    assert len(notices) == 3
    assert numbers(cars, state).equals(numbers(cars, view(cars)))
    nothing = layout_of(cars, where=("origin: japan",), makers=("ford",))
    assert "No design is left" in nothing["annotations"][0]["text"]


@pytest.mark.parametrize("plot", SurpriseState.PLOTS)
def test_names_are_never_markup(plot):
    marked = CARS.assign(name="<i>%{x}").rename(columns={"mpg": "<i>%{x}"})
    figure = surprise_plot(marked, plot=plot, text="name").to_dict()
    del figure["layout"]["meta"]
    figure["layout"].pop("uirevision", None)
    shown = [figure["layout"].get(key) for key in ("annotations",)]
    shown += [
        figure["layout"][axis].get(key)
        for axis in ("xaxis", "yaxis")
        for key in ("title", "ticktext")
    ]
    shown += [trace.get(key) for trace in figure["data"] for key in ("hovertext", "hovertemplate")]
    assert "<i>" not in str(shown)
    assert "&lt;i&gt;&#37;{x}" in str(shown)


def test_a_sampled_plot_says_so_and_keeps_the_most_surprising():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"time": random.integers(0, 50, 40_000), "a": random.normal(size=40_000)})
    figure, scores = surprise_plot(table, time="time"), score_surprise(table, time="time")
    drawn = np.concatenate([trace.y for trace in figure.data if trace.customdata is not None])
    assert len(drawn) < 8000
    assert np.isin(scores["value"][scores["z"].abs().nlargest(50).index], drawn).all()
    assert "A sample of the 40,000 designs" in figure.layout.xaxis.title.text


def test_variants_on_one_spot_leave_names_for_other_designs():
    more = pd.DataFrame({"name": [f"twin {n}" for n in range(9)], "year": 1982, "mpg": 60.0})
    rival = pd.DataFrame({"name": ["rival"], "year": 1982, "mpg": 2.0})
    figure = surprise_plot(pd.concat([CARS, more, rival]), "mpg", at=1982)
    assert named(figure.to_dict()["layout"]) == ["twin 0", "rival"]


def test_the_notebook_plot_stands_at_a_year():
    assert surprise_plot(CARS, "mpg", at=1980).layout.meta["time"] == "1980"
    with pytest.raises(EracaError, match="span 1970 to 1982"):
        surprise_plot(CARS, at=1999)


def test_an_export_holds_the_rows_that_the_table_lists(cars):
    def rows(**fields):
        return numbers(cars, view(cars, **fields))["row"].tolist()

    assert rows(when=1980) == CARS.index[CARS["year"] == 1980].tolist()
    assert rows(search="B210") == CARS.index[CARS["name"].str.contains("b210")].tolist()
    box = (1977.5, 1980.5, 35.0, 45.0)
    inside = CARS["year"].between(1978, 1980) & CARS["mpg"].between(35, 45)
    assert rows(box=box) == CARS.index[inside].tolist()
    assert layout_of(cars, box=box)["yaxis"]["range"] == [35, 45]
    assert len(rows(box=box, box_on="other axes")) == 398
    assert (
        len(rows(plot="heat", show="surprising")) == (score_surprise(CARS)["rarity"] < 0.02).sum()
    )

    ahead = numbers(cars, view(cars, show="ahead")).set_index("label").loc["datsun b210"]
    medians = CARS.groupby("year")["mpg"].median()
    assert ahead["ahead_by"] == medians.index[medians >= 31][0] - 1974
    assert ahead["caught_up"]


def test_the_scrubber_keeps_its_year_when_an_earlier_one_empties(cars):
    assert view(cars, step=11) == view(cars, when=1980)
    gone = tuple(cars.artifacts["id"][CARS["year"] == 1971])
    assert layout_of(cars, when=1980, excluded=gone)["meta"]["time"] == "1980"
    assert view(cars, step=11, excluded=gone).when == 1981  # as such a saved view always opened


def test_a_value_is_shown_as_it_was_given():
    assert words.contrast(2002.78, 1500.123) == ("2,002.78", "1,500")
    assert words.contrast(1 / 3, 0.25) == ("0.333", "0.25")


def test_a_typed_year_is_a_year_when_steps_number_the_dates(make_study):
    dates = pd.date_range("2010", periods=40, freq="QS")
    study = make_study(artifacts={"time": dates, "a": np.arange(40.0)}, settings={"designs": True})
    state = view(study, period="step", draft=("a=3",), draft_time=2015)
    assert AnalysisView(analysis_of(study, state), state).draft_period == 21


def test_an_address_outranks_what_the_study_says_of_zeros(make_study):
    table = {"time": np.arange(2000.0, 2020), "a": np.r_[0.0, 100:119], "b": np.arange(20.0)}
    study = make_study(artifacts=table, settings={"designs": True})
    assert len(numbers(study, view(study, attribute="a"))) == 19
    assert len(numbers(study, view(study, attribute="a", zeros=("a",)))) == 20
    assert len(numbers(study, view(study, attribute="b", no_zeros=("b",)))) == 19
