"""Vectors from the user's own model, as people save them."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import eraca_dash as eraca
from eraca_dash import EracaError
from eraca_dash.cli import main
from eraca_dash.plotting.view import ViewState
from eraca_dash.vectors import search

VECTORS = np.random.default_rng(0).normal(size=(12, 7)).astype("f4")
PEOPLE = pd.DataFrame({"participant": list("aaaabbbbcccc")})
LISTS = PEOPLE.assign(Emb=VECTORS.tolist())
ARRAYS = PEOPLE.assign(Emb=list(VECTORS))
SAVERS = {
    "lists.csv": lambda path: LISTS.to_csv(path, index=False),
    "printed.csv": lambda path: ARRAYS.to_csv(path, index=False),
    "wide.csv": lambda path: PEOPLE.join(pd.DataFrame(VECTORS).add_prefix("emb_")).to_csv(path),
    "lines.jsonl": lambda path: LISTS.to_json(path, orient="records", lines=True),
    "lists.parquet": ARRAYS.to_parquet,
    "lists.feather": LISTS.to_feather,
    "arrays.npz": lambda path: np.savez(path, participant=list("aaaabbbbcccc"), emb=VECTORS),
}


@pytest.mark.parametrize("name", SAVERS)
def test_each_way_of_saving_gives_the_same_vectors(tmp_path, name):
    SAVERS[name](path := tmp_path / name)
    study = eraca.import_study(tmp_path / "s", path, path, vector="emb")
    assert_allclose(study.vectors, VECTORS, atol=1e-6)
    assert_allclose(study.backdrop.vectors, VECTORS, atol=1e-6)
    assert list(study.metrics) == [f"component_{n}" for n in range(1, 6)]
    assert study.labels == []


def test_an_array_stands_beside_its_table(tmp_path):
    PEOPLE.to_csv(tmp_path / "people.csv", index=False)
    np.save(tmp_path / "own.npy", VECTORS)
    files = ["--artifacts", str(tmp_path / "people.csv"), "--vector", str(tmp_path / "own.npy")]
    assert CliRunner().invoke(main, ["import", str(tmp_path / "s"), *files]).exit_code == 0
    assert_array_equal(eraca.open_study(tmp_path / "s").vectors, VECTORS)
    both = {"backdrop": VECTORS[::-1], "artifacts": VECTORS}
    study = eraca.import_study(tmp_path / "t", PEOPLE, PEOPLE, vector=both)
    assert_array_equal(study.backdrop.vectors[::-1], study.vectors)
    with pytest.raises(EracaError, match="cannot serve two tables"):
        eraca.import_study(tmp_path / "u", PEOPLE, PEOPLE, vector=VECTORS)
    for rows in (VECTORS[:11], np.vstack([VECTORS, VECTORS])):
        with pytest.raises(EracaError, match="12 rows"):
            eraca.import_study(tmp_path / "u", artifacts=PEOPLE, vector=rows)


def test_additions_use_the_same_column_and_a_changed_vector_is_a_correction(tmp_path, files):
    (first,) = files(first='participant,v\na,"[1,0]"\na,NA\nb,"[0,1]"\n')
    study = eraca.import_study(tmp_path / "s", artifacts=first, vector="v")
    assert len(eraca.add_artifacts(study, files(second='participant,v\nb,"[2,2]"\n')).ids) == 1
    files(first='participant,v\na,"[3,0]"\na,NA\nb,"[0,1]"\n')
    assert eraca.add_artifacts(study, first, yes=True).changed == 1
    assert_array_equal(study.vectors, [[3, 0], [np.nan, np.nan], [0, 1], [2, 2]])
    with pytest.raises(EracaError, match="2 numbers and others 3"):
        eraca.add_artifacts(study, files(third='participant,v\nc,"[1,2,3]"\n'))


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("[1,2,3]", "row 3: the vector has 3 numbers"),
        ("[1,nan]", "row 3: a number of the vector is missing"),
        ("[1,two]", "lists of numbers"),
    ],
)
def test_a_bad_vector_is_named(tmp_path, files, cell, cause):
    with pytest.raises(EracaError, match=cause):
        eraca.import_study(tmp_path / "s", files(a=f'x,v\n1,"[1,2]"\n2,"{cell}"\n'), vector="v")


def test_a_misspelt_column_is_named(tmp_path):
    with pytest.raises(EracaError, match="column 'embd'"):
        eraca.import_study(tmp_path / "s", artifacts=LISTS, vector="embd")


def test_earlier_drafts_travel_by_their_vectors_and_shape_no_component(tmp_path):
    first = VECTORS + 50 * np.eye(7, dtype="f4")[0]
    last = LISTS.assign(piece=list("wxyz") * 3)
    log = pd.concat([last.assign(Emb=first.tolist()), last])
    study = eraca.import_study(tmp_path / "s", None, log, vector="emb", draft_of="piece")
    centred = VECTORS - VECTORS.mean(0)
    expected = centred @ np.linalg.svd(centred)[2][0]
    assert_allclose(study.artifacts["component_1"].abs(), np.abs(expected), atol=1e-4)
    assert_allclose([row["travel"] for row in eraca.analyze(study)["drafts"]["series"]], 50, 1e-5)


def test_findings_say_that_they_rest_on_the_vectors(tmp_path):
    study = eraca.import_study(tmp_path / "s", None, LISTS, vector="emb")
    found = eraca.analyze(study)
    assert found["basis"] == "Whole vectors, and all metrics"
    assert "rest on whole vectors" in found["basis_sentence"]
    assert "vectors" not in eraca.analyze(study, ["component_1"])["basis_sentence"]


def test_a_search_counts_only_the_task_on_show(tmp_path):
    rows = PEOPLE.assign(text="a dragon", task=list("xxy") * 4, u=range(12), v=VECTORS[:, 0])
    study = eraca.import_study(tmp_path / "s", rows.drop(columns="participant"), rows, task="task")
    for task, count in (("x", 8), ("y", 4)):
        state, _ = ViewState(search="dragon", split="participant", task=f"task: {task}").resolve(
            study
        )
        assert search.among_artifacts(study, state).count == count
