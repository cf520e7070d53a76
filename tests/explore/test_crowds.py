"""Defaults that follow a study's size: colours, piles, contours and the crowd's trajectories."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.path import Path

import eraca_dash as eraca
from eraca_dash.backdrop.selection import Selection
from eraca_dash.exporting.coded import CodedStudy
from eraca_dash.exporting.sheets import make_sheet
from eraca_dash.exporting.views import PRINT, find_view
from eraca_dash.importing.create import create_study


def draw(study, link=""):
    return find_view(study, f"x=x&y=y&{link}").draw(study, PRINT)


def key(figure):
    return [trace["name"] for trace in figure["data"] if trace.get("showlegend")]


def marked(figure):
    marks = (trace for trace in figure["data"] if trace.get("mode") == "markers")
    return {each for trace in marks for each in trace.get("customdata", ())}


def lines(figure):
    return [t for t in figure["data"] if t.get("mode") == "lines" and not t["showlegend"]]


def share_inside(line, points):
    corners = np.column_stack([line["x"], line["y"]])
    loops = np.split(corners, np.flatnonzero(np.isnan(corners[:, 0])))
    inside = [Path(loop[~np.isnan(loop[:, 0])]).contains_points(points) for loop in loops]
    return np.logical_xor.reduce(inside).mean()


def arrows(trace):
    return np.stack([trace["x"], trace["y"]], -1).reshape(-1, 3, 2)[:, :2]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """40 people with 100 artifacts each. Those who were helped work further right."""
    random, person = np.random.default_rng(0), np.repeat(np.arange(40), 100)
    artifacts = {
        "participant": [f"P{number + 1}" for number in person],
        "condition": np.where(person % 2, "helped", "solo"),
        "order": np.tile(np.arange(1, 101), 40),
        "x": random.normal(3 * (person % 2)),
        "y": random.lognormal(0, 0.5, 4000),
    }
    folder = tmp_path_factory.mktemp("crowd") / "study"
    return create_study(folder, artifacts=pd.DataFrame(artifacts))


def test_a_crowd_is_coloured_by_condition_unless_the_view_asks_for_people(crowd, make_study):
    assert key(draw(crowd, "step=3")) == ["helped", "solo"]
    assert key(draw(crowd, "step=3&colour=participant")) == ["Colour and shape: participant, of 40"]
    assert key(draw(crowd, "step=3&colour=participant&only=1&only=2"))[:2] == ["P1", "P2"]
    few = eraca.pair_plot(crowd, participants=["P1", "P3"])
    assert [trace.name for trace in few.data if trace.showlegend][:2] == ["P1", "P3"]
    plain = make_study(artifacts=crowd.artifacts[["participant", "x", "y"]][::10])
    assert key(draw(plain)) == ["Artifacts"]


@pytest.mark.parametrize("link", ["", "y_log=1", "page=corner"])
def test_each_conditions_contours_enclose_the_shares_that_the_key_gives(crowd, link):
    figure = draw(crowd, link)
    assert key(figure)[:5] == ["helped", "solo", "Densest 50%", "Densest 90%", "Outermost"]
    own = [rows[["x", "y"]] for _, rows in crowd.artifacts.groupby("condition") for _ in range(2)]
    shares = [share_inside(*each) for each in zip(lines(figure), own, strict=True)]
    assert shares == pytest.approx([0.5, 0.9] * 2, abs=0.025)
    assert crowd.artifacts["id"][crowd.artifacts["y"].idxmax()] in marked(figure)


@pytest.mark.parametrize(
    ("link", "query"), [("zoom=-1&zoom=1&zoom=0&zoom=99", "abs(x) <= 1"), ("step=9", "order <= 9")]
)
def test_a_zoom_or_the_scrubber_turns_contours_into_marks(crowd, link, query):
    figure = draw(crowd, link)
    assert (lines(figure), marked(figure)) == ([], set(crowd.artifacts.query(query)["id"]))


def test_a_selection_and_the_person_picked_out_show_among_contours(crowd):
    (lasso,) = Selection.within({"x": (0, 0.2)}).texts()
    figure = draw(crowd, f"highlight=7&lasso={lasso}")
    wanted = crowd.artifacts.query("participant == 'P7' or 0 <= x <= 0.2")
    assert marked(figure) >= set(wanted["id"])
    assert {"P7", "Not selected"} <= set(key(figure))


def test_the_person_picked_out_is_the_same_under_codes_and_in_python(crowd):
    coded = CodedStudy(crowd)
    figure = coded.translate(find_view(crowd, "step=2&highlight=7")).draw(coded)
    own = crowd.artifacts.query("participant == 'P7' and order <= 2")["x"].tolist()
    assert list(figure["data"][1]["x"]) == own
    assert coded.codes["P7"] in key(figure)
    assert "has no artifact" in draw(crowd, "highlight=7&hidden=7")["layout"]["meta"]["caption"]
    assert list(eraca.pair_plot(crowd, "x", "y", step=2, highlight="P7").data[1].x) == own


def test_a_pile_has_the_size_that_the_key_gives_it_in_print(make_study):
    x = [1.0] + [2.0] * 3 + [3.0] * 9
    study = make_study(artifacts={"x": x, "y": x, "participant": ["A"] * 10 + ["B"] * 3})
    traces = make_sheet(draw(study), "")["figure"]["data"]
    sizes = {trace["name"]: trace["marker"]["size"] for trace in traces if "name" in trace}
    marker = traces[0]["marker"]
    seen = zip(traces[0]["x"], marker["color"], marker["size"], marker["opacity"], strict=True)
    # B's three lie inside the nine that share their spot.
    assert [each[:3] for each in seen if each[3]] == [
        (3, 0, sizes["9 on a spot"]),
        (2, 0, sizes["3 on a spot"]),
        (3, 1, sizes["3 on a spot"]),
        (1, 0, sizes["1 on a spot"]),
    ]


def test_a_crowds_trajectories_join_the_means_of_each_persons_halves(crowd):
    figure = draw(crowd, "page=trajectories")
    each, mean = (t for t in figure["data"][2:5] if len(t["x"]))
    helped = crowd.artifacts.query("condition == 'helped'")
    halves = helped.groupby(["participant", helped["order"] > 50], sort=False)[["x", "y"]].mean()
    np.testing.assert_allclose(arrows(each), halves.to_numpy().reshape(-1, 2, 2))
    np.testing.assert_allclose(arrows(mean)[0], halves.groupby(level=1).mean())
    assert key(figure) == ["A person, first half to second", "Their mean"]


def test_a_long_series_is_joined_by_fifths_which_hold_still_under_the_scrubber(crowd):
    path = draw(crowd, "page=trajectories&apart=1&step=60")["data"][12]
    own = crowd.artifacts.query("participant == 'P1' and order <= 60")
    fifths = own.groupby((own["order"] - 1) // 20)[["x", "y"]].mean().to_numpy()
    np.testing.assert_allclose(arrows(path), [fifths[:2], fifths[1:]])


@pytest.mark.parametrize("mode", ["side", "contours", "difference"])
def test_compare_keeps_a_backdrops_groups_to_one_task(tmp_path, mode):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.random(900) for name in "xy"}).assign(
        group=random.choice(["a", "b"], 900), task=random.choice(["brick", "clip"], 900)
    )
    study = create_study(tmp_path / "study", backdrop=[pa.Table.from_pandas(rows)])
    for link, among, said in (
        ("", rows.query("task == 'brick'"), "Only the task “brick”, of 2"),
        ("task=task: clip", rows.query("task == 'clip'"), "Only the task “clip”, of 2"),
        ("pooled=1", rows, "Tasks are pooled"),
    ):
        view = find_view(study, f"page=compare&mode={mode}&{link}")
        totals = view.numbers(study)[["count of a", "count of b", "share of a"]].sum()
        assert totals.tolist() == pytest.approx([*among["group"].value_counts().sort_index(), 1])
        assert said in view.draw(study)["layout"]["meta"]["caption"]


def test_python_pins_artifacts_and_examples_and_tiles_a_gallery(small_study):
    def words(**options):
        return " ".join(
            each.text for each in eraca.pair_plot(small_study, **options).layout.annotations
        )

    first = small_study.artifacts.iloc[0]
    pinned = words(callouts=small_study.artifacts["id"][:1], examples=np.array([41]))
    assert first["text"] in pinned and small_study.backdrop.take([41])["text"].iloc[0] in pinned
    assert "nearest its centre" in words(gallery=True)
