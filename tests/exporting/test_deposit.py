import hashlib
import io
import json
import zipfile

import pandas as pd
import pytest

import eraca_dash as eraca
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.errors import EracaError
from eraca_dash.exporting.record import hashes
from eraca_dash.findings.plan import save_plan
from eraca_dash.kinds.registry import render
from eraca_dash.redactionist.api import erasure_study
from eraca_dash.resources import DATA
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.metrics import Metric
from eraca_dash.study.names import participant_codes
from eraca_dash.study.settings import Setting


def round_trip(study, **options):
    path = eraca.export(study, study.folder.with_suffix(".zip"), **options)
    return eraca.import_study(study.folder.with_name("again"), deposit=path), path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def all_text(path):
    return "\n".join(
        pd.read_parquet(io.BytesIO(data)).to_csv() if name.endswith("parquet") else data.decode()
        for name, data in members(path).items()
    )


def flat(value, path=""):
    if not isinstance(value, dict | list):
        return {path: round(value, 9) if isinstance(value, float) else value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, part in parts for k, v in flat(part, f"{path}/{key}").items()}


def test_it_imports_again_with_the_same_findings(lab):
    lab.save_metrics(Metric("doors", "Doors out", "How many lead out.", hidden=True))
    save_plan(lab, ["width", "height"])
    again, path = round_trip(lab)
    before, after = eraca.analyze(lab), eraca.analyze(again)

    assert again.metrics == lab.metrics and hashes(again) == hashes(lab)
    keys = ("coverage", "typicality", "style", "convergence", "home_regions", "trends")
    for key in (*keys, "conditions", "basis_sentence"):
        assert flat(after[key]) == flat(before[key]), key
    codes = participant_codes(lab)
    assert {row["participant"]: row["typicality"] for row in after["participants"]} == {
        codes[row["participant"]]: row["typicality"] for row in before["participants"]
    }
    assert after["groups"][0]["energy"] == before["groups"][0]["energy"]
    assert json.loads(members(path)["findings.json"])["methods"] == after["methods"]
    assert "We excluded 1 artifact and 1 participant" in after["methods"]


def test_the_papers_study_gives_the_papers_findings_from_its_deposit(pilot, tmp_path):
    again = eraca.import_study(tmp_path / "again", deposit=eraca.export(pilot, tmp_path / "d.zip"))
    found = eraca.analyze(again, ["avgWordPosition", "distBetweenFirstAndLastWords"])
    assert [row["reached"] for row in found["coverage"]] == [19, 32, 37]
    assert found["style"]["p"] == pytest.approx(11 / 24)


def test_nothing_private_leaves(lab):
    again, path = round_trip(lab)
    text = all_text(path)

    assert "private" not in text and "2019-" not in text and str(lab.folder) not in text
    assert not any(each in text for each in lab.all_artifacts["id"])
    assert participant_codes(lab)["private-person-1"] not in again.participants
    assert list(again.participants) == sorted(again.participants)
    times = again.artifacts.groupby("participant")["time"]
    # One person's first artifact is excluded.
    assert sorted(times.min()) == [0, 0, 0, 0, 90] and set(times.max()) == {15 * 90}


def test_content_and_labels_come_only_when_asked_for(lab):
    again, path = round_trip(lab, content=True, labels=["mood"])
    assert sorted(again.artifacts["text"]) == sorted(lab.artifacts["text"])
    assert again.backdrop.take([5])["text"].item() == "private content 5"
    assert again.labels == ["mood"] and "/home" not in all_text(path)
    with pytest.raises(EracaError, match="no label 'moods'"):
        eraca.export(lab, path, labels=["moods"])
    assert again.labels == ["mood"] and "mood" in all_text(path)  # the earlier file stands


def test_a_clock_given_as_the_order_is_made_relative(make_study):
    rows = {"participant": ["P1"] * 3, "order": [1.7e9, 1.7e9 + 60, 1.7e9 + 60], "a": [1.0, 2, 3]}
    assert round_trip(make_study(artifacts=rows))[0].artifacts["order"].tolist() == [1, 2, 2]


def test_pictures_travel_without_their_file_names_or_the_excluded(make_study):
    pictures = [b"\x89PNG one", b"\x89PNG two"]
    files = {hashlib.sha256(each).hexdigest()[:32] + ".png": each for each in pictures}
    rows = {"participant": ["P1", "P2"], "a": [1.0, 2], "image": list(files), "text": "private.png"}
    study = make_study(artifacts=rows, kind="image", files=files)
    exclude(study, participant="P2", reason="no consent")
    again, _ = round_trip(study, content=True)

    assert [file.read_bytes() for file in again.files.iterdir()] == pictures[:1]
    shown = render(again, again.artifacts.iloc[0])
    assert "<img" in shown and "private" not in shown


def test_an_erasure_study_keeps_its_text_only_with_content(tmp_path):
    study = erasure_study(tmp_path / "poems", "The cold river carries a lantern.")
    assert "lantern" not in all_text(eraca.export(study, tmp_path / "bare.zip"))
    again, _ = round_trip(study, content=True)
    row = study.backdrop.take([0]).iloc[0]
    assert render(again, again.backdrop.take([0]).iloc[0]) == render(study, row)
    assert eraca.add_artifacts(
        again, pd.DataFrame({"participant": ["P1"], "words": row["words"]})
    ).ids


def test_designs_keep_their_names_times_and_scores(tmp_path):
    cars = eraca.import_study(tmp_path / "cars", designs=DATA / "auto-mpg.csv", time="year")
    again, _ = round_trip(cars)
    pd.testing.assert_frame_equal(eraca.score_surprise(again), eraca.score_surprise(cars))


def repacked(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def test_a_deposit_that_was_unpacked_and_packed_again_imports(small_study, tmp_path):
    files = members(eraca.export(small_study, tmp_path / "d.zip"))
    path = repacked(tmp_path / "e.zip", {f"data/{name}": data for name, data in files.items()})
    assert hashes(eraca.import_study(tmp_path / "again", deposit=path)) == hashes(small_study)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"eraca-deposit.json": None}, "is no deposit"),
        ({"eraca-deposit.json": b"[]"}, "damaged"),
        ({"eraca-deposit.json": b'{"deposit_version": 2}'}, "Upgrade"),
        ({"artifacts.parquet": None}, "lacks artifacts.parquet"),
        ({"backdrop.parquet": b"PAR1 cut short"}, "damaged"),
        ({"zeros": 70 << 20}, "would unpack to"),
    ],
)
def test_a_bad_deposit_is_refused_and_leaves_nothing(make_study, tmp_path, changes, message):
    study = make_study({"a": [1.0, 2.0]}, {"participant": ["P1"], "a": [1.0]})
    files = members(eraca.export(study, tmp_path / "d.zip")) | changes
    path = repacked(tmp_path / "d.zip", {k: bytes(v) for k, v in files.items() if v is not None})
    with pytest.raises(EracaError, match=message):
        eraca.import_study(tmp_path / "new" / "again", deposit=path)
    assert list((tmp_path / "new").iterdir()) == []


def test_a_name_in_a_parameter_is_coded_in_the_backdrop_too(make_study):
    rows = {"x": [1.0, 2.0], "tuned": ["on Alice", "on Bob"]}
    study = make_study(rows, rows | {"participant": ["Alice", "Bob"]})
    eraca.mark(study, parameters=["tuned"])
    again, path = round_trip(study)
    assert "Alice" not in all_text(path)
    assert set(again.backdrop.label("tuned").to_pylist()) == set(again.artifacts["tuned"])


def test_zeros_that_are_gaps_are_missing_under_codes_and_kept_in_a_deposit(make_study):
    rows = {"x": [0.0, 2.0, 3.0], "y": [1.0, 2.0, 4.0]}
    study = make_study(rows, rows | {"participant": "Alice"}, settings={"zeros": {"x": True}})
    table = eraca.export(study, study.folder.with_suffix(".csv"), names=False)
    assert pd.read_csv(table)["mean_x"].tolist() == [2.5]
    again, path = round_trip(study)
    assert again.all_artifacts["x"].tolist() == rows["x"]
    assert json.loads(members(path)["eraca-deposit.json"])["hashes"] == hashes(again)


def test_people_who_withdrew_are_not_named_under_codes(lab):
    for stand_in in ("debrief", "import_reports"):  # which a withdrawal could not read
        lab.save_setting(Setting(stand_in, None), None)
    withdraw(lab, "private-person-2", lambda: True)
    withdraw(lab, "private-person-6", lambda: True)
    again, path = round_trip(lab)
    assert "private" not in all_text(path) and len(again.backdrop.groups) == 2
    (table,) = eraca.export(lab, lab.folder.with_name("{view}.csv"), names=False)
    assert table.name.startswith("Path-of-withdrawn-")
