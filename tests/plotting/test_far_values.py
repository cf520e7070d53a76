import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eraca_dash as eraca
from eraca_dash.backdrop import precomputed
from eraca_dash.debrief.figures import debrief_of
from eraca_dash.debrief.questions import questions
from eraca_dash.exporting.views import find_view
from eraca_dash.findings.questions.coverage import coverage_map
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.resources import DATA
from eraca_dash.study.body import body_range
from eraca_dash.study.column_stats import describe, lattice_step
from eraca_dash.study.study import open_study
from eraca_dash.surprise import words
from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.designs import from_table
from eraca_dash.surprise.method import Method

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FILES = Path(__file__).parents[1] / "fixtures" / "far"
LARGEST_DOUBLE = sys.float_info.max


def imported(tmp_path, name):
    return eraca.import_study(tmp_path / "study", backdrop=FILES / f"{name}.csv")


def layout_of(study, link):
    return find_view(study, f"x=x&y=y&{link}").draw(study, Canvas())["layout"]


def as_format_1_stored_it(study, **stats):
    path = study.backdrop.folder / "manifest.json"
    manifest = json.loads(path.read_text("utf-8"))
    manifest["metrics"]["x"] |= stats
    path.write_text(json.dumps(manifest), "utf-8")
    return open_study(study.folder)


@pytest.fixture
def study_with(make_study):
    """x and y lie from 0 to 1, but for the first x of the backdrop or of the artifacts."""

    def make(generated=0.5, made=0.5, times=1.0, name="study"):
        random = np.random.default_rng(0)
        x, y, own_x, own_y = *random.random((2, 600)), *random.random((2, 32))
        x[0], own_x[0] = generated, made
        people = {"participant": np.repeat(list("ABCD"), 8), "group": "a"}
        backdrop = {"x": x * times, "y": y, "group": ["a", "b"] * 300}
        return make_study(backdrop, people | {"x": own_x * times, "y": own_y}, name=name)

    return make


@pytest.mark.parametrize("stored", [{}, {"step": 999999.0}])
def test_one_huge_value_leaves_a_zoom_its_hexagons(tmp_path, stored):
    study = as_format_1_stored_it(imported(tmp_path, "one-huge-value"), **stored)
    zoomed = eraca.hexbin(study, "x", "y", x_range=(0, 1), gridsize=40)
    assert zoomed["count"].sum() == 199 and zoomed.attrs["outside"] == 1
    assert np.diff(np.unique(zoomed["x"])).min() == pytest.approx(1 / 80)
    assert eraca.hexbin(study, "x", "y")["count"].sum() == 200


def test_the_largest_double_imports_and_is_counted(tmp_path):
    study = imported(tmp_path, "largest-double")
    counts = eraca.hexbin(study, "x", "y")
    assert counts["count"].sum() == 30 and counts["x"].max() > 0.95 * LARGEST_DOUBLE
    assert study.backdrop.stats["x"].mean == pytest.approx(LARGEST_DOUBLE / 30)
    assert layout_of(study, "")["xaxis"]["range"][1] < 1.1
    assert "1 generated artifact too large" in layout_of(study, "whole=1")["meta"]["caption"]


def test_a_range_wider_than_the_largest_double_is_binned_in_place(make_study):
    x = np.array([-1, -0.5, 0.5, 1]) * LARGEST_DOUBLE
    counts = eraca.hexbin(make_study({"x": x, "y": np.zeros(4)}), "x", "y")
    assert counts["x"].to_numpy() / x == pytest.approx(1, rel=0.11)


@pytest.mark.parametrize("page", ["pair", "corner"])
def test_a_ratings_tallest_bar_is_centred_on_it(tmp_path, page):
    layout = layout_of(imported(tmp_path, "rating-scales"), f"page={page}")
    assert len(layout["shapes"]) == 2
    for shape in layout["shapes"]:
        corners = np.array(re.findall(r"([-\d.]+),([-\d.]+)", shape["path"]), float)
        places, heights = corners.T[::-1] if shape["xref"] == "paper" else corners.T
        assert places[heights == heights.max()].tolist() == [2.5, 3.5]
    low, high = layout["xaxis"]["range"]
    assert low <= 0.5 and high >= 5.5


@pytest.mark.parametrize("page", ["pair", "corner", "trajectories", "compare"])
@pytest.mark.parametrize("far", [999999.0, -1e200])
def test_every_view_opens_on_the_body_and_offers_the_rest(study_with, page, far):
    study = study_with(generated=far, made=2 * far)
    opening, whole = (layout_of(study, f"page={page}&whole={whole}") for whole in (0, 1))

    assert opening["xaxis"]["range"] == pytest.approx([0, 1], abs=0.06)
    assert "1 generated artifact and 1 artifact far outside" in opening["meta"]["caption"]
    assert "missing" not in opening["meta"]["caption"] and opening["meta"]["far"]
    low, high = whole["xaxis"]["range"]
    assert low < min(0, 2 * far) and high > max(1, 2 * far)
    assert "far" not in whole["meta"] and "outside" not in whole["meta"]["caption"]


def test_the_opening_view_of_a_body_is_stored_at_import(study_with, monkeypatch):
    study = study_with(generated=999999.0)
    monkeypatch.setattr(precomputed, "count_afresh", None)
    assert "599 generated · 1 generated artifact far" in layout_of(study, "")["meta"]["caption"]


def test_artifacts_with_no_backdrop_have_a_body_too(make_study):
    study = make_study(artifacts={"x": [1.0, 2, 3, 4, 5, 9999], "y": [1.0, 2, 3, 4, 5, 6]})
    layout = layout_of(study, "")
    assert layout["xaxis"]["range"][1] < 6 and "1 artifact far" in layout["meta"]["caption"]


def test_tails_rare_kinds_and_small_groups_are_not_far(make_study):
    random = np.random.default_rng(0)
    usual = random.random(5000)
    rare = np.arange(5000) < 30
    columns = {
        "tail": random.lognormal(0, 2, 5000),
        "rare kind": usual + 100 * rare,
        "mostly zero": np.where(rare, usual, 0),
        "counts": np.append(usual[1:].round(), 7),
        "small group": np.append(usual[3:], [50, 51, 52]),
    }
    slips = np.where(rare, -9999, np.append(usual[1:], 999999))
    groups = np.repeat(["generated", "by hand"], [4997, 3])
    backdrop = make_study(columns | {"slips": slips, "group": groups}).backdrop

    assert [name for name in columns if backdrop.body(name) != backdrop.stats[name]] == []
    body, kept = backdrop.body("slips"), slips[np.abs(slips) <= 1]
    assert (body.min, body.max, body.missing) == (kept.min(), kept.max(), 31)
    assert body.std == pytest.approx(kept.std())


def test_artifacts_that_all_lie_beyond_the_backdrop_are_shown():
    assert body_range(np.arange(100.0, 110), within=[0, 1]) == (0, 109)


def test_a_huge_value_makes_no_lattice_of_the_rest():
    assert lattice_step(np.append(np.random.default_rng(0).random(50), 1e9)) is None
    assert lattice_step(np.array([0, 1e-17, 0.1, 0.2, 0.3, 0.1 + 0.2])) == pytest.approx(0.1)


@pytest.mark.parametrize("times", [1e-170, 1.0, 1e200, LARGEST_DOUBLE])
def test_mean_and_deviation_scale_with_the_values(times):
    values = np.random.default_rng(0).uniform(-0.5, 1, 900)
    stats = describe(np.split(values * times, 3), 900)
    assert (stats.mean / times, stats.std / times) == pytest.approx((values.mean(), values.std()))


def answers(study):
    found = eraca.analyze(study)
    percentiles = [row["percentile"] for row in found["artifacts"]]
    return [*percentiles, found["groups"][0]["energy"], found["coverage"][1]["reached"]]


@pytest.mark.parametrize(("times", "stored"), [(1e-170, 0.0), (1e200, float("inf"))])
def test_findings_do_not_depend_on_the_unit(study_with, times, stored):
    plain, scaled = study_with(name="plain"), study_with(times=times)
    assert answers(scaled) == pytest.approx(answers(plain))
    assert answers(as_format_1_stored_it(scaled, std=stored)) == pytest.approx(answers(plain))


def test_findings_count_a_far_value_as_missing(study_with):
    study = study_with(generated=LARGEST_DOUBLE)
    assert answers(study) == pytest.approx(answers(study_with(generated=np.nan, name="gap")))
    found = eraca.analyze(study)
    assert "1 backdrop value of x lay far beyond the rest" in found["methods"]
    layout = coverage_map(study, found, Canvas())["layout"]
    assert layout["xaxis"]["range"][1] < 1.1 and "far outside" in layout["annotations"][0]["text"]


def test_findings_say_when_a_whole_metric_is_too_large(study_with):
    assert (
        "too large to compute with" in eraca.analyze(study_with(times=LARGEST_DOUBLE))["notes"][0]
    )


def test_a_debrief_keeps_a_far_artifact_on_its_edge(study_with):
    study, plain = study_with(generated=-999999.0, made=LARGEST_DOUBLE), study_with(name="plain")
    debrief = debrief_of(study, "A")
    (far, *rest), (_, *usual) = (
        each.deck["pictures"][0]["places"] for each in (debrief, debrief_of(plain, "A"))
    )
    assert far[0] == 100 and rest == usual
    assert questions(debrief, 0)[0].at == 0


def scores_of(mpg, form="auto"):
    cars = pd.read_csv(DATA / "auto-mpg.csv")
    table = pd.DataFrame({"time": cars["year"].astype(float), "mpg": mpg(cars["mpg"])})
    return Analysis(from_table(table), Method(form=form))


@pytest.mark.parametrize("times", [1e-170, 1e200])
@pytest.mark.parametrize("form", ["auto", "exponential"])
def test_surprise_does_not_depend_on_the_unit(times, form):
    plain, scaled = scores_of(lambda mpg: mpg, form), scores_of(lambda mpg: mpg * times, form)
    assert np.nanmax(plain.scores("mpg").trend.z) > 2
    table = scaled.table()
    table[["value", "expected", "surprise"]] /= times
    pd.testing.assert_frame_equal(table, plain.table())
    np.testing.assert_allclose(scaled.novelty[0], plain.novelty[0], atol=1e-9)


def test_surprise_says_that_it_leaves_out_the_largest_double():
    huge = scores_of(lambda mpg: mpg.mask(mpg.index == 200, LARGEST_DOUBLE))
    gap = scores_of(lambda mpg: mpg.mask(mpg.index == 200))
    np.testing.assert_array_equal(huge.scores("mpg").trend.z, gap.scores("mpg").trend.z)
    assert "too large to fit" in words.sentence(huge, "mpg", 200)
    assert "1 design left out" in " ".join(words.attribute_notes(huge, "mpg"))


def test_surprise_opens_on_the_body_and_offers_the_far_design(tmp_path):
    cars = pd.read_csv(DATA / "auto-mpg.csv")
    cars.loc[390, "mpg"] = 9999
    study = eraca.import_study(tmp_path / "cars", designs=cars, time="year")
    opening, whole, selected = (
        find_view(study, f"page=surprise&attribute=mpg&form=linear&{link}").draw(study)["layout"]
        for link in ("", "whole=1", f"focus={study.artifacts['id'][390]}")
    )
    assert opening["yaxis"]["range"][1] < 70 and opening["meta"]["far"]
    assert "1 far value outside" in opening["yaxis"]["title"]["text"]
    assert whole["yaxis"]["range"][1] > 9999 and selected["yaxis"]["range"][1] > 9999
