import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eraca_dash import EracaError, import_study, score_surprise
from eraca_dash.importing import ReadOptions, read_table
from eraca_dash.resources import DATA
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.zeros import ZEROS_ARE_GAPS, are_plainly_gaps
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.designs import from_table
from eraca_dash.surprise.method import Method

CARS = DATA / "auto-mpg.csv"
COLUMNS = "row label time attribute value form expected surprise z rarity verdict equalled"


def flagged(scores):
    return scores[scores["rarity"] < 0.02]


def test_the_cars_give_the_known_results():
    scores = score_surprise(CARS, time="year")
    assert " ".join(scores) == COLUMNS
    assert scores["row"].tolist() == np.repeat(range(398), 6).tolist()
    assert set(scores["form"]) == {"linear"}
    mpg = scores[scores["attribute"] == "mpg"].set_index(["label", "time"]).sort_index()
    assert mpg["z"].isna().sum() == 85
    assert mpg["z"].idxmax() == ("mazda glc", 1980)
    mazda = mpg.iloc[mpg["z"].argmax()]
    assert_allclose([mazda["expected"], mazda["z"]], [25.205, 3.477], atol=1e-3)
    assert mazda["verdict"] == "follower"
    assert mpg.loc[[("datsun b210", 1974)], "verdict"].tolist() == ["trendsetter"]


@pytest.mark.parametrize(
    ("name", "options"), [("past", {}), ("all", {"fit": "all"}), ("window5", {"window": 5})]
)
def test_mpg_equals_the_reference_values(samples, name, options):
    reference = pd.read_csv(samples / "auto-mpg" / "expected-mpg.csv")
    scores = score_surprise(CARS, time="year", attribute="mpg", **options)
    assert_allclose(
        scores[["expected", "z"]], reference[[f"expected_{name}", f"z_{name}"]], atol=1e-6
    )


def test_chips_grow_exponentially_and_their_typos_stand_out(samples, caplog):
    scores = score_surprise(samples / "chips" / "chip_dataset.csv", time="Release Date")
    assert "109 designs with no time" in caplog.text
    by_attribute = dict(list(scores.groupby("attribute")))
    for name in ("Transistors (million)", "Process Size (nm)"):
        late = by_attribute[name][by_attribute[name]["time"] >= "2013"]
        assert set(late["form"]) == {"exponential"}
        assert by_attribute[name]["expected"].min() > 0
        assert 0.01 < len(flagged(by_attribute[name])) / by_attribute[name]["z"].count() < 0.04
    assert by_attribute["Die Size (mm^2)"].nsmallest(1, "z")["value"].item() == 1


def test_the_early_professional_cameras_surprise(samples):
    path = samples / "cameras" / "Camera.csv"
    scores = score_surprise(path, attribute="maxResolution", missing=0)
    assert {"Kodak DCS 14n", "Canon EOS-1Ds", "Kodak DCS560"} <= set(flagged(scores)["label"])
    assert flagged(scores)["z"].min() > 0


def test_a_window_follows_the_plateau_in_clock_speeds(samples):
    path = samples / "clock-speeds" / "frequency.dat"
    past, window = (score_surprise(path, time="1", **each) for each in ({}, {"window": 8}))
    late = past["time"] > 2012
    assert past.loc[late, "expected"].min() > 8000
    assert window.loc[late, "expected"].between(1500, 3500).all()


def test_each_design_has_its_most_surprising_attribute():
    scores, designs = (score_surprise(CARS, by_design=each) for each in (False, True))
    assert " ".join(designs) == f"{COLUMNS} novelty"
    scored = scores.dropna(subset="z")
    ranks = scored["z"].abs() + 1000 * (scored["rarity"] < 0.02)
    top = scores.loc[ranks.groupby(scored["row"]).idxmax()].reset_index(drop=True)
    pd.testing.assert_frame_equal(designs.dropna(subset="z").reset_index(drop=True)[list(top)], top)


def test_a_file_a_frame_a_study_and_the_command_agree(eraca, tmp_path):
    expected = score_surprise(CARS, time="year", window=4)
    study = import_study(tmp_path / "cars", designs=CARS, time="year")
    for table in (pd.read_csv(CARS), study):
        pd.testing.assert_frame_equal(score_surprise(table, window=4), expected)
    for table in (CARS, study.folder):
        result = eraca("surprise", table, "--fit", "window", "--window", 4)
        pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(result.stdout)), expected)
        assert "horsepower: 392 designs, linear form" in result.stderr


def test_artifacts_are_scored_against_everyones_earlier_ones(small_study):
    scores = score_surprise(small_study, attribute="width")
    assert (scores["z"].notna() == (scores["time"] > 3)).all()


def test_names_stay_text_in_a_spreadsheet(eraca, tmp_path):
    (tmp_path / "t.csv").write_text("name,year,size\n=1+1,2000,-3\nb,2001,4\n")
    assert "0,'=1+1,2000,size,-3," in eraca("surprise", tmp_path / "t.csv").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "yaer"}, "Did you mean 'year'"),
        ({"attribute": "mgp"}, "no column 'mgp'"),
        ({"form": "cubic"}, "'cubic' is no form"),
        ({"window": 2}, "3 or more"),
        ({"window": 4.5}, "whole number"),
        ({"horizon": 0}, "1 or more"),
        ({"fit": "all", "window": 5}, "has no window"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(EracaError, match=message):
        score_surprise(CARS, **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n1.5,2\n3,4\n", "--time COL"), ("name,year\nx,2000\ny,2001\n", "number")],
)
def test_a_table_that_cannot_be_scored_says_why(eraca, tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    assert message in eraca("surprise", tmp_path / "t.csv", fails=True).stderr


CAMERAS, COASTERS = (
    ("cameras/Camera.csv", "releaseDate"),
    ("coasters/coaster_db.csv", "year_introduced"),
)


@pytest.mark.parametrize(
    ("source", "name", "attribute", "as_far", "verdict", "equalled"),
    [
        (CAMERAS, "Kodak DCS315", "weight", 6, "matched", 2001),
        (CAMERAS, "Kodak DCS 14n", "maxResolution", 4, "matched", 2004),
        (COASTERS, "Steel Phantom", "speed_mph", 2, "matched", 1997),
        (COASTERS, "Formula Rossa", "speed_mph", 0, "one-off", np.nan),
        (("auto-mpg/auto-mpg.csv", "year"), "datsun b210", "mpg", 19, "trendsetter", 1975),
    ],
)
def test_the_known_verdicts(samples, source, name, attribute, as_far, verdict, equalled):
    frame = read_table(
        samples / source[0], ReadOptions(time=source[1], metrics=[attribute], missing=0)
    )
    analysis = Analysis(from_table(frame), Method(form="linear"))
    row = analysis.table().query("label == @name").iloc[0]
    followers = analysis.scores(attribute).verdicts.followers(row.name)
    np.testing.assert_equal(
        [len(followers), row["verdict"], row["equalled"]], [as_far, verdict, equalled]
    )


def test_the_cameras_of_2002_are_projected_without_hindsight(samples):
    frame = read_table(samples / CAMERAS[0], ReadOptions(metrics=["effectivePixels"], missing=0))
    whole, early = (
        Analysis(from_table(each), Method()).table().query("time == 2002").reset_index(drop=True)
        for each in (frame, frame[frame["time"] <= 2002])
    )
    pd.testing.assert_frame_equal(whole.loc[:, :"rarity"], early.loc[:, :"rarity"])
    assert_allclose(whole["expected"].dropna(), 2.08, atol=0.005)
    assert (whole["rarity"] < 0.02).sum() == 2
    # The gain hovers about the margin, and the form must not flicker with it.
    assert (
        Analysis(from_table(frame), Method()).scores("effectivePixels").trend.form == "exponential"
    )


def test_the_first_line_through_clock_speeds_is_no_straw_man(samples):
    scores = score_surprise(samples / "clock-speeds" / "frequency.dat", time="1")
    assert set(scores.dropna(subset="z")["form"]) == {"exponential"}
    assert flagged(scores)["time"].min() > 2005


def test_only_zeros_far_below_the_rest_are_plainly_gaps():
    random = np.random.default_rng(0)
    assert are_plainly_gaps(np.r_[0, np.nan, random.normal(300, 50, 200)])
    assert not are_plainly_gaps(random.poisson(3, 200).astype(float))
    assert not any(are_plainly_gaps(np.r_[0, random.exponential(size=200)]) for _ in range(50))


def test_what_the_data_mean_belongs_to_the_study(tmp_path, caplog):
    cars = pd.read_csv(CARS)
    cars.loc[[200, 300], "weight"] = 0
    study = import_study(tmp_path / "cars", designs=cars, time="year")
    assert "Does it mean “not known”?" in caplog.text

    def scored(table=study.folder, **options):
        z = score_surprise(table, attribute="weight", **options).set_index("row")["z"]
        return z.reindex([200, 250, 300]).notna().tolist()

    assert scored() == scored(cars) == [False, True, False]
    assert scored(cars, keep_zeros=True) == [True] * 3
    study.save_setting(ZEROS_ARE_GAPS, {"weight": False})
    exclude(study, reason="A typo", artifact=study.artifacts["id"][250])
    assert scored() == [True, False, True]
    study.save_setting(ZEROS_ARE_GAPS, {"weight": True})
    assert study.artifacts["weight"].isna().sum() == 2
    assert scored(keep_zeros=True) == [True, False, True]


def test_the_command_names_the_designs_that_mattered_most(eraca, tmp_path):
    years = np.repeat(np.arange(1990, 2010), 5)
    speed = years - 1980 + np.random.default_rng(0).uniform(-1, 1, 100)
    table = pd.DataFrame({"year": years, "speed": speed, "name": [f"car {n}" for n in range(100)]})
    table.loc[50, ["speed", "name"]] = 27, "Rocket\x07"
    table.to_csv(tmp_path / "t.csv", index=False)
    note = eraca("surprise", tmp_path / "t.csv").stderr
    assert "mattered most:\n  Rocket  (2000). Speed of 27 broke the record when 20" in note
