"""Vectors follow their rows through exclusions, withdrawal, deposits and backups."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import eraca_dash as eraca
from eraca_dash.errors import EracaError
from eraca_dash.importing import create_study
from eraca_dash.server.damage import check_whole
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.folders import delete_folder, rename_folder
from eraca_dash.study.vectors import VECTOR, checkpoint_folder, pack_vectors, to_column
from eraca_dash.study.withdrawal import delete_participant

MADE = np.random.default_rng(0).normal(size=(4, 6)).astype("f4")
MADE[2] = np.nan
GENERATED = np.random.default_rng(1).normal(size=(30, 6)).astype("f4")


@pytest.fixture
def study(tmp_path):
    people = {"participant": ["b", "a", "b", "a"], "x": [0.0, 1, 2, 3], VECTOR: pack_vectors(MADE)}
    table = pa.table({"x": np.arange(30.0), VECTOR: to_column(GENERATED)})
    return create_study(
        tmp_path / "s", backdrop=table.to_batches(7), artifacts=pd.DataFrame(people)
    )


def assert_own_vectors(study):
    assert_array_equal(study.vectors, MADE[study.artifacts["x"].astype(int)], strict=True)
    assert_array_equal(study.backdrop.vectors, GENERATED, strict=True)


def test_vectors_line_up_with_the_artifacts_that_are_left(study):
    assert study.labels == study.backdrop.labels == []
    assert_own_vectors(study)
    exclude(study, participant="a", reason="pilot")
    assert len(study.vectors) == 2
    assert_own_vectors(study)


def test_a_withdrawal_leaves_no_byte_of_a_vector(study):
    assert MADE[1].tobytes() in (study.folder / "study.sqlite").read_bytes()
    delete_participant(study, "a", {})
    assert MADE[1].tobytes() not in (study.folder / "study.sqlite").read_bytes()
    assert_own_vectors(study)


def test_a_deposit_has_vectors_only_with_content(study, tmp_path):
    eraca.export(study, tmp_path / "bare.zip")
    bare = eraca.import_study(tmp_path / "bare", deposit=tmp_path / "bare.zip")
    assert bare.vectors is None
    assert bare.backdrop.vectors is None
    eraca.export(study, tmp_path / "full.zip", content=True)
    assert_own_vectors(eraca.import_study(tmp_path / "full", deposit=tmp_path / "full.zip"))


def test_a_backup_would_find_a_changed_vector(study):
    check_whole(study.folder)
    with (study.backdrop.folder / "vectors.f32").open("r+b") as file:
        file.write(b"1234")
    with pytest.raises(EracaError, match="damaged"):
        check_whole(study.folder)


def test_an_interrupted_embedding_outlasts_no_rename_or_deletion(small_study):
    checkpoint_folder(small_study.folder).mkdir()
    renamed = rename_folder(small_study, "halls")
    checkpoint_folder(renamed).mkdir()
    delete_folder(renamed)
    assert list(renamed.parent.iterdir()) == []
