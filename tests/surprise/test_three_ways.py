import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eraca_dash import EracaError, import_study, score_surprise, surprise_plot
from eraca_dash.resources import DATA
from eraca_dash.surprise import words
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.designs import from_table
from eraca_dash.surprise.firsts import Firsts
from eraca_dash.surprise.method import FITS, FORMS, Method
from eraca_dash.surprise.state import likely_folds
from eraca_dash.surprise.timeline import make_timeline

CARS = pd.read_csv(DATA / "auto-mpg.csv")
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def by_statsmodels(y, x, years, fit, fitted):
    """The expectation and z, with a window of 6."""
    known = np.isfinite(y) & np.isfinite(x).all(axis=1)
    expected, z = np.full((2, len(y)), np.nan)
    for year in np.unique(years):
        earlier = (years < year) & ((years >= year - 6) | (fit == "past"))
        used, now = known & fitted & (earlier | (fit == "all")), known & (years == year)
        if used.sum() >= 8 + x.shape[1] and len(set(years[used])) >= 3:
            line = sm.OLS(y[used], x[used]).fit()
            prediction = line.get_prediction(x[now])
            expected[now] = prediction.predicted_mean
            z[now] = (y[now] - expected[now]) / prediction.se_obs
    if fit == "all":
        influence = line.get_influence()
        inside = influence.resid_studentized_internal
        z[used] = inside * np.sqrt((line.df_resid - 1) / (line.df_resid - inside**2))
    return expected, z


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    "options",
    [
        {"given": ["weight"], "form": "linear"},
        {"given": ["weight", "horsepower"], "form": "exponential"},
        {"frontier": 10, "leading": "highest", "form": "linear"},
        {"frontier": 40, "leading": "lowest", "form": "exponential"},
        {"frontier": 15, "leading": "highest", "given": ["weight"], "form": "linear"},
    ],
)
def test_given_and_frontier_equal_statsmodels(fit, options):
    window = 6 if fit == "window" else None
    scores = score_surprise(CARS, attribute="mpg", fit=fit, window=window, **options)
    years, mpg = CARS["year"].to_numpy(), CARS["mpg"].to_numpy()
    side = -1 if options.get("leading") == "lowest" else 1
    beaten_by = ((side * mpg > side * mpg[:, None]) & (years <= years[:, None])).sum(axis=1)
    x = sm.add_constant(CARS[["year", *options.get("given", ())]]).to_numpy()
    logged, fitted = options["form"] == "exponential", beaten_by < options.get("frontier", np.inf)
    expected, z = by_statsmodels(np.log(mpg) if logged else mpg, x, years, fit, fitted)
    assert np.isfinite(z).sum() > 60
    assert_allclose(scores["expected"], np.exp(expected) if logged else expected, rtol=1e-7)
    assert_allclose(scores["z"], z, atol=1e-7)
    if "frontier" in options:
        assert (scores["rarity"][side * z < 0] == 1).all()


def test_a_falling_attribute_is_led_by_its_lowest(analyse):
    years = np.repeat(np.arange(20), 10)
    values = 100 - 2.0 * years + np.random.default_rng(0).normal(size=200)
    values[[150, 151]] += [-9, 9]
    table = analyse(years, values, frontier=3, form="linear").table()
    assert table["rarity"][150] < 0.02
    assert table["rarity"][151] == 1


@given(
    st.integers(0, 999), st.sampled_from(["past", "window"]), st.sampled_from(FORMS), st.booleans()
)
def test_later_rows_change_no_score_here_either(analyse, seed, fit, form, with_frontier):
    random = np.random.default_rng(seed)
    years, size = random.integers(0, 16, 200), random.normal(5, 1, 200)
    y = np.exp(0.3 * np.abs(years - 9) * (-1) ** seed + 0.1 * size + random.normal(0, 0.2, 200))
    method = {"frontier": 12} if with_frontier else {"given": ("size",)}
    whole, part = (
        analyse(years[rows], {"y": y[rows], "size": size[rows]}, fit=fit, form=form, **method)
        for rows in (years >= 0, years <= 8)
    )
    columns = ["expected", "z", "rarity"]
    assert_allclose(
        whole.table(["y"]).loc[years <= 8, columns], part.table(["y"])[columns], atol=1e-8
    )


def test_a_typed_design_is_scored_for_its_kind(analyse):
    columns = {"mpg": CARS["mpg"], "weight": CARS["weight"]}
    scores = analyse(CARS["year"], columns, given=("weight",)).scores("mpg")
    row = (scores.trend.expected[322], scores.trend.z[322], scores.rarity[322])
    assert scores.trial(1980, 46.6, [CARS["weight"][322]]) == pytest.approx(row)


def test_regressors_that_say_the_same_score_nothing(caplog):
    scores = score_surprise(
        CARS.assign(kg=CARS["weight"] * 0.45), attribute="mpg", given=["weight", "kg"]
    )
    assert scores["z"].isna().all()
    assert "varies on its own" in caplog.text


@given(st.integers(0, 999), st.sampled_from(FITS))
def test_firsts_follow_their_definition(seed, fit):
    random = np.random.default_rng(seed)
    years = random.choice([0, 1, 2, 3, 5, 6, 7, 10, 11, 12], 70)
    kinds = pd.Series(random.zipf(1.7, 70)).astype("str").mask(random.random(70) < 0.1)
    firsts = Firsts(make_timeline(pd.Series(years * 1.0)), kinds, Method(fit=fit, window=4))
    expected = {}
    for row, kind in kinds.dropna().items():
        gap = years[row] - years
        earlier = kinds.notna() & (gap > 0) & ((gap <= 4) | (fit != "window"))
        if kind not in set(kinds[earlier]):
            counts = (kinds if fit == "all" else kinds[earlier]).value_counts()
            enough = earlier.sum() >= 10 and len(set(years[earlier])) >= 3
            expected[row] = ((counts == 1).sum() + 1) / (counts.sum() + 1) if enough else np.nan
            assert set(firsts.followers(row)) == set(np.flatnonzero((kinds == kind) & (gap < 0)))
    assert dict(zip(firsts.places, firsts.rarity, strict=True)) == pytest.approx(
        expected, nan_ok=True
    )


def laptops():
    table = pd.DataFrame({"year": np.repeat(np.arange(2000, 2012), 10), "keyboard": "fixed"})
    table.loc[[100, 110, 111, 90], "keyboard"] = [
        "detachable",
        "Detachable",
        "detachable",
        "Fixed ",
    ]
    return table.assign(name=[f"Laptop {n}" for n in range(120)], weight=np.cos(np.arange(120)) + 3)


def test_the_detachable_keyboard_is_a_surprising_first(eraca, tmp_path):
    laptops().to_csv(tmp_path / "t.csv", index=False)
    firsts = pd.read_csv(io.StringIO(eraca("surprise", tmp_path / "t.csv", "--firsts").stdout))
    (row,) = firsts.dropna(subset="rarity").to_dict("records")
    assert (row["label"], row["followers"], row["equalled"]) == ("Laptop 100", 2, 2011)
    assert row["rarity"] == pytest.approx(1 / 101)
    stars = next(t for t in surprise_plot(laptops(), plot="firsts").data if "surprising" in t.name)
    assert list(stars.x) == [2010]
    assert 3 in score_surprise(CARS, attribute="cylinders", firsts=True)["value"].astype(int).values
    with pytest.raises(EracaError, match="no column 'wieght'"):
        score_surprise(CARS, attribute="mpg", given="wieght")


def test_the_command_takes_given_and_frontier(eraca):
    printed = eraca(
        "surprise", DATA / "auto-mpg.csv", "--given", "weight,horsepower", "--frontier", 20
    )
    scores = score_surprise(CARS, given=["weight", "horsepower"], frontier=20)
    assert_allclose(pd.read_csv(io.StringIO(printed.stdout))["z"], scores["z"])
    assert set(scores["attribute"]) == {"mpg", "cylinders", "displacement", "acceleration"}


def test_the_pictures_show_the_record_and_the_expectation():
    def trace(name, **options):
        return next(t for t in surprise_plot(CARS, "mpg", **options).data if t.name == name)

    stairs, record = trace("Record", frontier=5), CARS.groupby("year")["mpg"].max().cummax()
    assert record[list(stairs.x)].tolist() == list(stairs.y)
    assert set(stairs.y) == set(record)
    line = trace("Expected for 1980", given="weight", form="linear", at=1980)
    earlier = CARS[CARS["year"] < 1980]
    plane = sm.OLS(earlier["mpg"], sm.add_constant(earlier[["year", "weight"]])).fit()
    assert_allclose(line.y, plane.predict([[1, 1980, weight] for weight in line.x]))


def test_the_milestones_are_record_breakers_each_measure_once(analyse):
    years, noise = np.repeat(np.arange(20), 10), np.tile(np.linspace(-1, 1, 10), 20)
    speed, height = years + noise, years - noise
    speed[[100, 150]] += [9, -9]  # a leap, and a laggard
    height = height + 5 * np.cos(np.arange(200))
    height[120] += 40
    columns = {"mph": speed, "kmh": speed * 1.6, "height": height}
    assert sorted(analyse(years, columns, form="linear").milestones) == [
        (100, "mph"),
        (120, "height"),
    ]


def test_a_zero_is_not_ahead_of_an_exponential_fall(analyse):
    years = np.repeat(np.arange(30), 10)
    sizes = 200 * 0.9**years * np.tile(np.linspace(0.7, 1.3, 10), 30)
    sizes[[30, 200]] = 0, 5
    analysis = analyse(years, sizes)
    assert analysis.scores("y").surprising[30]
    assert analysis.milestones == [(200, "y")]


def test_slips_and_mixed_units_make_no_milestones():
    years, noise = np.repeat(np.arange(20), 10), np.tile(np.linspace(-1, 1, 10), 20)
    angle, height = 40 + 5 * years + noise, 100 + years + 9 * np.cos(np.arange(200))
    angle[[100, 110, 170]] = 600, 600, 150  # two slips, and a true record after them
    height[130] *= 1.3
    columns = {"time": years * 1.0, "angle": angle, "height_value": height}

    def analysis(unit):
        frame = pd.DataFrame(columns).assign(height_unit=np.where(np.arange(200) == 130, unit, "m"))
        return Analysis(from_table(frame), Method(form="linear", fit="window", window=3))

    assert sorted(analysis("M").milestones) == [(130, "height_value"), (170, "angle")]
    mixed = analysis("ft")
    assert mixed.milestones == [(170, "angle")]
    assert "different units" in words.attribute_notes(mixed, "height_value")[0]


def test_only_columns_that_could_name_a_product_are_offered_for_folding(tmp_path):
    table = laptops().assign(
        Series=[f"S{n // 2}x" for n in range(120)], town=[f"Town {n // 2}x" for n in range(120)]
    )
    study = import_study(tmp_path / "laptops", designs=table)
    assert {"Series", "town", "keyboard"} <= set(study.labels)
    assert likely_folds(study)[2:] == ["Series"]
