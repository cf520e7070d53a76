"""Files that come back renamed, moved, grown or cut, and people who come back under other names."""

import shutil

import numpy as np
import pandas as pd
import pytest

from eraca_dash import EracaError, add_artifacts, import_study, open_study
from eraca_dash.plotting.catalog import naming_fields
from eraca_dash.study.import_reports import REPORTS
from eraca_dash.study.withdrawal import delete_participant


def session(seed, rows=8, **columns):
    values = np.random.default_rng(seed).random((rows, 2)).round(4)
    return pd.DataFrame(values, columns=["x", "y"]).assign(**columns)


@pytest.fixture
def save(tmp_path):
    def save(name, frame):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def sizes(study, by="participant"):
    return open_study(study.folder).all_artifacts[by].value_counts().to_dict()


def test_later_exports_add_only_their_new_rows(save, tmp_path):
    whole = pd.concat([session(n, participant=f"P{n}") for n in range(3)]).sort_index(kind="stable")
    exports = [save(f"week{n}.csv", whole[:rows]) for n, rows in enumerate([15, 16, 24])]
    study = import_study(tmp_path / "s", artifacts=exports[0])
    assert [len(add_artifacts(study, each).ids) for each in exports * 2] == [0, 1, 8, 0, 0, 0]
    assert not add_artifacts(study, save("extract.csv", whole[2:12])).ids
    recent = pd.concat([whole[4:], session(9, 2, participant="P0")])
    assert len(add_artifacts(study, save("recent.csv", recent)).ids) == 2


@pytest.mark.parametrize("points", [5, 30, 100])
def test_later_sessions_of_ratings_lose_no_row(save, tmp_path, points):
    random = np.random.default_rng(points)
    lengths = [200, 15, 60, 60, 3, 30]
    first, *later = (
        save(f"s{n}.csv", pd.DataFrame({"participant": "P1", "x": random.integers(points, size=k)}))
        for n, k in enumerate(lengths)
    )
    study = import_study(tmp_path / "s", artifacts=first)
    assert [len(add_artifacts(study, each).ids) for each in later] == lengths[1:]


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_correction_is_offered_under_any_name(save, tmp_path, in_memory):
    given = (lambda _, frame: frame.copy()) if in_memory else save
    rows = session(1, 10, participant="P1")
    study = import_study(tmp_path / "s", artifacts=given("data.csv", rows))
    ids = study.all_artifacts["id"].tolist()
    rows.loc[4, "x"] = 7
    with pytest.raises(EracaError, match="would correct rows"):
        add_artifacts(study, given("data fixed.csv", rows))
    assert add_artifacts(study, given("data fixed.csv", rows), yes=True).changed == 1
    after = open_study(study.folder).all_artifacts
    assert (after["id"].tolist(), after["x"].tolist()) == (ids, rows["x"].tolist())


def test_a_second_download_is_not_another_person(save, tmp_path):
    paths = [save(f"logs/{name}.csv", session(n)) for n, name in enumerate(["ann", "bob"])]
    study = import_study(tmp_path / "s", artifacts=paths)
    copy = shutil.copy(paths[1], tmp_path / "bob (1).csv")
    assert not add_artifacts(study, copy).ids
    assert add_artifacts(study, save("logs/bob.csv", session(1) * 2), yes=True).changed == 8
    assert sizes(study) == {"ann": 8, "bob": 8}


def test_a_renamed_folder_renames_its_condition(save, tmp_path):
    for seed, name in enumerate(["ai/P1", "ai/P2", "solo/P1", "solo/P2"]):
        save(f"logs/{name}.csv", session(seed, 2))
    study = import_study(tmp_path / "s", artifacts=tmp_path / "logs")
    (tmp_path / "logs/ai").rename(tmp_path / "logs/assisted")
    add_artifacts(study, tmp_path / "logs")
    assert sizes(study, "condition") == {"ai": 4, "solo": 4}
    add_artifacts(study, tmp_path / "logs", yes=True)
    assert sizes(study, "condition") == {"assisted": 4, "solo": 4}


@pytest.mark.parametrize("yes", [False, True])
def test_a_withdrawal_outlasts_a_change_in_what_names_people(save, tmp_path, yes):
    for n in range(3):
        save(f"logs/log{n}.csv", session(n, participant=f"P{n}", nick=f"n{n}"))
    study = import_study(tmp_path / "s", artifacts=tmp_path / "logs")
    delete_participant(study, "P1", naming_fields)
    for _ in range(2):
        add_artifacts(study, tmp_path / "logs", participant="nick", yes=yes)
        assert sizes(study).keys() == ({"n0", "n2"} if yes else {"P0", "P2"})


def test_readmission_ignores_case_as_withdrawal_does(save, tmp_path):
    both = save("all.csv", pd.concat([session(1, participant="Ann"), session(2, participant="Bo")]))
    study = import_study(tmp_path / "s", artifacts=both)
    delete_participant(study, "Bo", naming_fields)
    assert len(add_artifacts(study, both, readmit="bo").ids) == 8


def as_if_of_format_1(study):
    """Its rows have no sources, and its report does not say whose each file is."""
    with study.write() as db:
        db.execute("UPDATE artifacts SET source_id = NULL, source_row = NULL")
        db.execute("DELETE FROM sources")
    reports = study.setting(REPORTS)
    study.save_setting(
        REPORTS, [{k: v for k, v in each.items() if k != "people"} for each in reports]
    )


def test_a_withdrawal_does_not_hide_the_files_of_format_1(save, tmp_path):
    paths = [save(f"logs/P{n}.csv", session(n, 4)) for n in range(2)]
    study = import_study(tmp_path / "s", artifacts=paths)
    as_if_of_format_1(study)
    delete_participant(study, "P1", naming_fields)
    save("logs/P0.csv", session(0, 4).assign(x=lambda rows: [9, *rows["x"][1:]]))
    assert add_artifacts(study, paths, yes=True).changed == 1
    assert sizes(study) == {"P0": 4}


def test_a_new_session_is_not_someone_elses_file_of_format_1(save, tmp_path):
    for seed, name in enumerate(["P1/s1", "P1/s2", "P2/s1"]):
        save(f"logs/{name}.csv", session(seed))
    study = import_study(tmp_path / "s", artifacts=tmp_path / "logs")
    as_if_of_format_1(study)
    add_artifacts(study, save("logs/P2/s2.csv", session(9)), yes=True)
    assert sizes(study) == {"P1": 16, "P2": 16}


def test_a_change_names_the_columns_that_it_alters(save, tmp_path):
    rows = session(1, participant="P1", mood="calm", tool="pen")
    study = import_study(tmp_path / "s", artifacts=save("made.csv", rows))
    rows.loc[2, ["y", "mood"]] = 9, "cross"
    asked = []
    add_artifacts(study, save("made.csv", rows), yes=lambda change: asked.append(change) or True)
    assert "The changes are in: y, mood." in str(asked[0])


def test_an_equal_file_can_be_added_as_someone_elses(save, tmp_path, caplog):
    study = import_study(tmp_path / "s", artifacts=save("ann.csv", session(1)))
    assert not add_artifacts(study, save("bob.csv", session(1))).ids
    assert "--as-new" in caplog.text
    add_artifacts(study, tmp_path / "bob.csv", as_new=True)
    assert sizes(study) == {"ann": 8, "bob": 8}
