import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eraca_dash
from eraca_dash.errors import EracaError
from eraca_dash.exporting.disclosure import names_in_content, withheld_metrics
from eraca_dash.exporting.record import hashes
from eraca_dash.findings.plan import current_plan, save_plan
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.metrics import Metric

PERSONAL = ["student", "age", "saved"]
STEPS = np.arange(24.0)
ARTIFACTS = {
    "participant": np.repeat(["Ann Lee", "Bob", "田中", "7"], 6),
    "student": np.repeat([7312.0, 7448, 7903, 7186], 6),
    "age": [23.0] * 3 + [24.0] * 3 + [31.0] * 6 + [47.0] * 12,  # one has a birthday
    "saved": 1_772_445_600 + 90 * STEPS,
    "width": STEPS % 5,
    "height": STEPS % 7,
    "rating": STEPS % 3,
    "text": ["a poem of 7 lines"] * 21 + ["for Ann,\nwith love", "田中さんへ", "Bobbing"],
}
BACKDROP = {"width": np.arange(70.0) % 5, "height": np.arange(70.0) % 7}


def read(path, name):
    with zipfile.ZipFile(path) as deposit:
        return deposit.read(name).decode()


def test_a_deposit_holds_the_backdrops_the_plans_and_computed_metrics(make_study, tmp_path, caplog):
    study = make_study(BACKDROP, ARTIFACTS)
    assert withheld_metrics(study) == [*PERSONAL, "rating"]
    study.save_metrics(Metric("rating", "Rating", computed=True))
    path = eraca_dash.export(study, tmp_path / "d.zip")
    again = eraca_dash.import_study(tmp_path / "again", deposit=path)

    assert list(again.metrics) == ["width", "height", "rating"] and not withheld_metrics(again)
    assert "student, age, saved" in caplog.text and "student, age, saved" in read(
        path, "README.txt"
    )
    for name in ("artifacts.csv", "measures.csv", "findings.json"):
        assert not any(each in read(path, name) for each in ("student", "7312", "1772445"))
    recorded, found = json.loads(read(path, "findings.json")), eraca_dash.analyze(again)
    assert recorded["trends"] == found["trends"] and recorded["methods"] == found["methods"]
    assert json.loads(read(path, "eraca-deposit.json"))["hashes"] == hashes(again)

    save_plan(study, ["width", "age"])
    assert withheld_metrics(study) == ["student", "saved"]


def test_a_table_that_names_no_participant_keeps_ages_and_numbers_in_the_lab(make_study):
    made = {name: ARTIFACTS[name] for name in PERSONAL} | {"width": STEPS / 7}
    assert withheld_metrics(make_study(artifacts=made)) == PERSONAL


def test_more_metrics_can_be_chosen(make_study, tmp_path, eraca):
    study, path = make_study(BACKDROP, ARTIFACTS | {"fun, 1-7": STEPS}), tmp_path / "d.zip"
    eraca("export", study.folder, "-o", path, "--metrics", "age, rating", "--metrics", "fun, 1-7")
    assert (
        read(path, "artifacts.csv").splitlines()[0].endswith('width,height,age,rating,"fun, 1-7"')
    )
    with pytest.raises(EracaError, match="Did you mean 'age'"):
        eraca_dash.export(study, path, metrics="agee")


def test_with_no_backdrop_or_plan_what_varies_within_people_is_shared(make_study):
    clocks = {
        "ms": 1_772_445_600_000 + 9e4 * STEPS,
        "day": 46083 + STEPS / 7,
        "date": 20260301 + STEPS,
        "sometimes": np.where(STEPS % 2, 0, 1.77e9 + STEPS),
    }
    study = make_study(artifacts=ARTIFACTS | clocks | {"bytes": 1e7 * (1 + STEPS % 4)})
    assert withheld_metrics(study) == [*PERSONAL, *clocks]
    save_plan(study, ["width"])
    assert set(study.metrics) - set(withheld_metrics(study)) == {"width"}


def test_a_study_with_no_metric_to_share_still_exports(make_study, tmp_path):
    study = make_study(artifacts={"participant": ["P1", "P2"], "age": [23.0, 61], "text": "poem"})
    path = eraca_dash.export(study, tmp_path / "d.zip", content=True)
    again = eraca_dash.import_study(tmp_path / "again", deposit=path)
    assert not again.metrics and again.artifacts["text"].tolist() == ["poem"] * 2
    assert "<td>61</td>" not in eraca_dash.export(study, tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("backdrop", [BACKDROP, None])
def test_a_coded_report_and_measures_hold_only_the_metrics_chosen(make_study, tmp_path, backdrop):
    study = make_study(backdrop, ARTIFACTS)

    def text(name, view=(), **options):
        return eraca_dash.export(study, tmp_path / name, view, **options).read_text("utf-8")

    eraca_dash.save_view(study, "All pairs", "corner")
    assert "<td>7312</td>" not in text("r.html")
    report = text("r.html", ["pair", "corner", "surprise"])
    assert "<td>7312</td>" not in report and "1,772,445" not in report
    assert "identify a person: student, age, saved" in report
    assert "<td>7312</td>" in text("r.html", "#x=student&y=width")
    assert "mean_age" not in text("m.csv", names=False)
    assert "mean_age" in text("m.csv", names=False, metrics=["age"])
    assert "mean_age" in text("m.csv")


def test_texts_that_name_someone_are_listed_before_any_is_written(
    make_study, tmp_path, eraca, caplog
):
    study, path = make_study(BACKDROP, ARTIFACTS), tmp_path / "d.zip"
    exclude(study, participant="Ann Lee", reason="left")
    assert names_in_content(study) == [
        "A participant’s name is in the text of 2 artifacts:",
        "7, number 4: “for Ann, with love”",
        "7, number 5: “田中さんへ”",
    ]

    def refuse(lines):
        raise RuntimeError(lines[1])

    with pytest.raises(RuntimeError, match="for Ann"):
        eraca_dash.export(study, path, content=True, confirm=refuse)
    assert not path.exists()
    eraca_dash.export(study, path, content=True)
    assert "for Ann" in caplog.records[0].message
    said = eraca("export", study.folder, "-o", path, "--content").output
    assert said.index("for Ann") < said.index("Wrote")
    assert "for Ann" not in eraca("export", study.folder, "-o", path).output


def test_a_deposit_of_the_first_release_imports_whole(tmp_path):
    path = Path(__file__).parents[1] / "fixtures" / "deposit-1.zip"
    study = eraca_dash.import_study(tmp_path / "rooms", deposit=path)
    with zipfile.ZipFile(path) as deposit:
        rows = pd.read_csv(deposit.open("artifacts.csv"))

    pd.testing.assert_frame_equal(study.artifacts[rows.columns], rows, check_dtype=False)
    assert list(study.metrics) == ["width", "height", "age"]
    assert study.metrics["width"] == Metric("width", "Room width", "In tiles.")
    assert study.backdrop.groups == {"small": 24, "large": 24}
    assert study.backdrop.take([47])["text"].item() == "room 47"
    assert current_plan(study)["metrics"] == ["width", "height"] and study.is_simulated
    assert hashes(study) == json.loads(read(path, "eraca-deposit.json"))["hashes"]
    recorded, found = json.loads(read(path, "findings.json")), eraca_dash.analyze(study)
    assert found["coverage"] == recorded["coverage"]
    assert "We excluded 1 participant" in found["methods"]
