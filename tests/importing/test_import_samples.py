"""Each folder of real files gives the result that its description promises."""

import numpy as np
import pandas as pd

from eraca_dash import add_artifacts, import_study
from eraca_dash.study.import_reports import REPORTS


def test_the_pilot_equals_what_pandas_reads(pilot, samples):
    tables = samples / "redactionist" / "tables"
    backdrop = pd.read_csv(tables / "backdrop.csv.gz")
    assert pilot.backdrop.rows == 57_159
    assert list(pilot.metrics) == list(backdrop.select_dtypes("number"))
    for name in pilot.metrics:
        np.testing.assert_array_equal(pilot.backdrop.column(name), backdrop[name])
    assert pilot.artifacts.groupby("participant").size().to_dict() == {
        f"P{n}": 10 for n in range(1, 5)
    }


def test_mario(samples, tmp_path):
    ga, gan, mc, smb = sorted((samples / "mario").iterdir())
    study = import_study(tmp_path / "s", [ga, gan, mc], smb)
    assert study.backdrop.groups == {"ga": 200, "gan": 200, "mc": 200}
    assert (len(study.metrics), list(study.participants)) == (9, ["smb"])
    assert study.artifacts["order"].tolist() == list(range(1, 16))
    expected = pd.read_csv(smb, sep=";", decimal=",").drop(columns="ID")
    np.testing.assert_allclose(study.artifacts[list(study.metrics)], expected)
    assert add_artifacts(study, smb).ids == []


def test_map_elites(samples, tmp_path):
    study = import_study(tmp_path / "s", samples / "map-elites")
    assert (study.backdrop.rows, len(study.metrics), len(study.artifacts)) == (288, 3, 0)
    assert study.backdrop.stats["linearity"].step == 1


def test_lode_runner(samples, tmp_path):
    study = import_study(tmp_path / "s", samples / "lode-runner", missing=-1)
    assert (study.backdrop.rows, len(study.metrics)) == (150, 11)
    assert study.backdrop.stats["A* Length"].missing == 113


def test_ehmi(samples, tmp_path):
    names = [
        "verticalPosition",
        "verticalWidth",
        "horizontalWidth",
        *"rgba",
        "blinkFrequency",
        "volume",
    ]
    backdrop = pd.DataFrame(np.random.default_rng(0).uniform(0.5, 1, (500, 9)), columns=names)
    study = import_study(tmp_path / "s", backdrop, samples / "ehmi")
    people = study.artifacts.groupby("participant")
    assert [rows["order"].tolist() for _, rows in people] == [list(range(1, 21))] * 37
    assert all(rows["time"].is_monotonic_increasing for _, rows in people)
    assert people.get_group("2")["time"].iloc[0] == pd.Timestamp("2024-08-26 17:37")
    assert len(study.metrics) == 16
    assert study.artifacts[list(study.metrics)].isna().sum().sum() == 8
    assert len(study.setting(REPORTS)[0]["cells"]) == 8
    assert study.artifacts["group"].isna().all()


def test_chips(samples, tmp_path):
    designs = import_study(tmp_path / "s", designs=samples / "chips", time="Release Date").artifacts
    expected = pd.read_csv(samples / "chips" / "chip_dataset.csv")
    assert (len(designs), designs["time"].isna().sum()) == (4854, 109)
    assert designs["time"].equals(pd.to_datetime(expected["Release Date"], format="%m/%d/%Y"))
    assert designs["text"][0] == "AMD Athlon 64 3500+"
    assert len(designs.select_dtypes(float).columns) == 8


def test_cameras(samples, tmp_path):
    designs = import_study(tmp_path / "s", designs=samples / "cameras", missing=0).artifacts
    assert (len(designs), designs["time"].min(), designs["time"].max()) == (1036, 1994, 2007)
    assert designs["weight"].min() > 0


def test_clock_speeds(samples, tmp_path):
    designs = import_study(tmp_path / "s", designs=samples / "clock-speeds").artifacts
    expected = np.loadtxt(samples / "clock-speeds" / "frequency.dat")
    assert len(expected) == 101
    np.testing.assert_array_equal(designs[["time", "column 2"]], expected)


def test_auto_mpg(samples, tmp_path):
    study = import_study(tmp_path / "s", designs=samples / "auto-mpg" / "auto-mpg.csv")
    assert (len(study.artifacts), len(study.metrics), study.labels) == (398, 6, ["origin"])
