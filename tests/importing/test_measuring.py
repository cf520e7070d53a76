import json
import random

import numpy as np
import pandas as pd
import pytest

import eraca_dash as eraca
from eraca_dash import EracaError
from eraca_dash.importing.generation import blocks
from eraca_dash.kinds.registry import render
from eraca_dash.kinds.tile_drawing import ROLE_COLOURS
from eraca_dash.study.derived import personal_metrics
from tests.kinds import plain_level_metrics as plain

LEGEND = {"tiles": {"X": ["solid"], "E": ["enemy"]}}


def levels(count, tiles="---XXE", seed=0):
    rng = random.Random(seed)
    return ["\n".join("".join(rng.choices(tiles, k=6)) for _ in range(4)) for _ in range(count)]


def table(path, cells, **columns):
    pd.DataFrame({"level": cells, **columns}).to_csv(path, index=False)
    return path


def shares(study):
    return [name.removeprefix("share_of_") for name in study.metrics if name.startswith("share")]


@pytest.fixture
def files(tmp_path):
    table(tmp_path / "a.csv", levels(7, "--X"))
    table(tmp_path / "b.csv", levels(30, "oooo-E"))
    return [tmp_path / "a.csv", tmp_path / "b.csv"], table(tmp_path / "P1.csv", levels(3, "ZZ-X"))


@pytest.fixture
def study(tmp_path, files):
    return eraca.import_study(tmp_path / "s", *files)


def test_both_parts_are_measured_by_the_tiles_of_the_whole_backdrop(tmp_path, files, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 500)
    study = eraca.import_study(tmp_path / "s", *files)
    assert shares(study) == ["small_o", "hyphen_minus", "E", "X"]
    assert all(metric.computed and metric.definition for metric in study.metrics.values())
    for rows in (study.backdrop.take(range(37)), study.artifacts):
        expected = [plain.general(text.split(), "o-EX") for text in rows["text"]]
        np.testing.assert_allclose(rows[list(study.metrics)], expected)


def test_shared_metrics_are_left_alone_until_asked(tmp_path):
    made = table(tmp_path / "P1.csv", levels(3), density=[7, 8, 9])
    study = eraca.import_study(
        tmp_path / "s", table(tmp_path / "g.csv", levels(2), density=5), made
    )
    assert list(study.metrics) == ["density"]
    with pytest.raises(EracaError, match="eraca measure"):
        eraca.add_artifacts(study, table(tmp_path / "P2.csv", levels(2, seed=1)))
    eraca.measure(study, legend=LEGEND)
    names = list(study.metrics)
    assert list(eraca.measure(study).metrics) == names
    assert study.artifacts["density"].tolist() == [7, 8, 9]
    assert study.metrics["density_measured"].title == "Density (measured)"
    assert eraca.add_artifacts(study, made).already_there == 3
    eraca.add_artifacts(study, tmp_path / "P2.csv")
    solid = [text.count("X") / 24 for text in study.artifacts["text"]]
    assert study.artifacts["density_measured"].tolist() == solid
    assert len(solid) == 5


def test_a_corrected_level_is_measured_again(study, files):
    cells = levels(3, "ZZ-X")
    table(files[1], [cells[0].replace("X", "E", 1), *cells[1:]])
    assert eraca.add_artifacts(study, files[1], yes=True).changed == 1
    assert study.artifacts["share_of_E"].tolist() == [1 / 24, 0, 0]


def test_a_legend_can_be_changed_and_colours_the_levels(study, tmp_path):
    (tmp_path / "legend.json").write_text(json.dumps(LEGEND), "utf-8-sig")
    eraca.measure(study, legend=tmp_path / "legend.json")
    assert (study.artifacts["enemies"] == 0).all()
    eraca.measure(study, legend={"Z": ["enemy"]})
    row = study.artifacts.iloc[0]
    assert row["enemies"] == row["text"].count("Z") / 6
    assert "“Z”" in study.metrics["enemies"].definition
    assert f'<path fill="{ROLE_COLOURS["enemy"]}"' in render(study, row)
    assert "enemy <code>Z</code>" in render(study, row)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "not JSON"), ("[1]", "list of tags"), ('{"X": ["wall"]}', "no tile"), (None, "read")],
)
def test_a_bad_legend_stops_the_import(tmp_path, files, content, cause):
    if content:
        (tmp_path / "legend.json").write_text(content)
    with pytest.raises(EracaError, match=cause):
        eraca.import_study(tmp_path / "s", *files, legend=tmp_path / "legend.json")
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize("parts", [["backdrop"], ["artifacts"], ["backdrop", "artifacts"]])
def test_a_replacement_equals_a_fresh_import(tmp_path, files, parts):
    old = dict(zip(["backdrop", "artifacts"], files, strict=True))
    new = {part: table(tmp_path / f"{part}.csv", levels(5, "QQ-XZ", 5)) for part in parts}
    eraca.import_study(tmp_path / "s", **old, legend=LEGEND)
    study = eraca.import_study(tmp_path / "s", **new, replace=True, yes=True)
    fresh = eraca.import_study(tmp_path / "t", **old | new, legend=LEGEND)
    assert study.metrics == fresh.metrics
    names = list(fresh.metrics)
    pd.testing.assert_frame_equal(study.artifacts[names], fresh.artifacts[names])
    pd.testing.assert_frame_equal(study.backdrop.take([0])[names], fresh.backdrop.take([0])[names])


def test_tiles_chosen_from_everyones_levels_stay_out_of_debriefs(tmp_path, files, study):
    alone = eraca.import_study(tmp_path / "t", artifacts=files[1])
    assert len(alone.metrics) - len(personal_metrics(alone)) == len(shares(alone)) == 3
    by_legend = eraca.import_study(tmp_path / "u", artifacts=files[1], legend=LEGEND)
    assert shares(by_legend) == ["X", "E"]
    assert all(personal_metrics(each) == each.metrics for each in (study, by_legend))


def test_a_study_from_a_deposit_measures_alike(study, tmp_path):
    eraca.measure(study, legend=LEGEND)
    eraca.export(study, tmp_path / "d.zip", content=True)
    again = eraca.import_study(tmp_path / "t", deposit=tmp_path / "d.zip")
    for each in (study, again):
        eraca.add_artifacts(each, table(tmp_path / "Zed.csv", levels(2, seed=9)))
    pd.testing.assert_frame_equal(*(s.artifacts[list(s.metrics)][-2:] for s in (study, again)))
    assert list(eraca.measure(again).metrics) == list(study.metrics)


def test_texts_measure_alike_in_other_processes(tmp_path):
    texts = pd.DataFrame({"text": ["One fish. Two fish.", None, "A very good day"]})
    here = eraca.import_study(tmp_path / "s", artifacts=texts)
    there = eraca.import_study(tmp_path / "t", artifacts=texts, workers=1)
    np.testing.assert_equal(here.artifacts["words"].to_numpy(), [4, np.nan, 4])
    pd.testing.assert_frame_equal(here.artifacts, there.artifacts)
    with pytest.raises(EracaError, match="legend is for levels"):
        eraca.measure(here, legend=LEGEND)


def test_levels_are_measured_on_a_dask_client(study):
    from distributed import Client

    local = {"processes": False, "n_workers": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with Client(**local, protocol="tcp") as client:
        eraca.measure(study, legend=LEGEND, client=client)
        assert client.cluster.scheduler.n_tasks == 2
    assert study.artifacts["density"].tolist() == [t.count("X") / 24 for t in study.artifacts.text]


def test_numbers_alone_cannot_be_measured(tmp_path):
    study = eraca.import_study(tmp_path / "s", pd.DataFrame({"x": [1.0, 2]}))
    with pytest.raises(EracaError, match="no texts, levels or pictures"):
        eraca.measure(study)


def test_the_sketches_ink_is_their_authors(tmp_path, samples):
    study = eraca.import_study(tmp_path / "s", artifacts=samples / "sketches/sketches.zip")
    theirs = pd.read_csv(samples / "sketches/meanpix_run1.csv").set_index("sketchName")["meanpix"]
    assert len(study.artifacts) == 300
    np.testing.assert_allclose(study.artifacts["ink"], theirs[study.artifacts["text"]], rtol=1e-9)
