import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import eraca_dash as eraca
from eraca_dash.debrief.figures import Debrief
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import current_scene, record_scene
from eraca_dash.importing.computed import add_metrics
from eraca_dash.importing.create import create_study
from eraca_dash.study.metrics import Metric
from eraca_dash.study.vectors import VECTOR, to_column

LENGTH = Metric("length", "Length", "Its characters.")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "made.csv"
    path.write_text("participant,text,x\nA,one fish,1\nA,two fishes,2\nB,red herring,3\n")
    return path


@pytest.fixture
def study(tmp_path, table):
    rows = {"text": ["a", "bb", "ccc"], "x": [1.0, 2, 3], "group": ["g", "f", "g"]}
    study = eraca.import_study(tmp_path / "s", pd.DataFrame(rows), table, text="text")
    add_length(study)
    return study


def add_length(study, metric=LENGTH, **options):
    lengths = study.all_artifacts[["text"]].map(len).to_numpy(float)
    blocks = [np.array([[1.0], [2.0]]), np.array([[3.0]])]
    add_metrics(study, [metric], backdrop=blocks, artifacts=lengths, **options)


def test_both_parts_gain_the_metric_and_keep_the_rest(study):
    assert study.backdrop.take([0, 1, 2]).to_dict("list") == {
        "x": [1, 2, 3],
        "length": [1, 2, 3],
        "text": ["a", "bb", "ccc"],
        "group": ["g", "f", "g"],
    }
    assert study.artifacts["length"].tolist() == [8, 10, 11]
    assert study.metrics["length"].computed
    assert len(list(study.folder.glob("backdrop-*"))) == 1


def test_a_file_added_again_changes_nothing(study, table):
    before = study.artifacts
    added = eraca.add_artifacts(study, table, yes=True)
    assert (added.ids, added.already_there, added.changed) == ([], 3, 0)
    pd.testing.assert_frame_equal(study.artifacts, before)


def test_a_correction_keeps_a_value_only_while_the_text_stays(study, table):
    table.write_text("participant,text,x\nA,one fish,7\nA,two fishers,2\nB,red herring,3\n")
    assert eraca.add_artifacts(study, table, yes=True).changed == 2
    np.testing.assert_equal(study.artifacts["length"].to_numpy(), [8, np.nan, 11])


def test_measuring_again_keeps_a_researchers_wording_and_can_drop(study):
    study.save_metrics(Metric("length", "Size", LENGTH.definition))
    add_length(study, Metric("length", "Length", "Letters."))
    assert study.metrics["length"] == Metric("length", "Size", "Letters.", computed=True)
    add_length(study, Metric("other", "Other"), drop=["length", "x"])
    assert list(study.metrics) == ["x", "other"]
    assert study.artifacts["other"].tolist() == [8, 10, 11]


def test_a_users_column_and_a_newer_study_are_never_overwritten(study):
    with pytest.raises(eraca.EracaError, match="of its own"):
        add_length(study, Metric("x", "X"))
    assert len(study.all_artifacts) == 3
    eraca.add_artifacts(study.folder, pd.DataFrame({"participant": ["C"], "x": [4.0]}))
    with pytest.raises(eraca.EracaError, match="changed meanwhile"):
        add_length(study, Metric("other", "Other"))
    assert list(eraca.open_study(study.folder).metrics) == ["x", "length"]


def test_the_backdrops_vectors_stay(tmp_path):
    vectors = np.arange(6, dtype="f4").reshape(3, 2)
    rows = pa.table({"x": [1.0, 2, 3], VECTOR: to_column(vectors)})
    study = create_study(tmp_path / "s", backdrop=[rows])
    add_length(study)
    np.testing.assert_equal(study.backdrop.vectors, vectors)


def test_a_debrief_offers_no_metric_that_everyone_has_a_part_in(study):
    assert len(Debrief(study, "A").pictures) == 1
    add_length(study, pooled=["length"])
    assert not Debrief(study, "A").pictures


def test_a_scene_keeps_its_example(study):
    person = study.participants["A"]
    scene = Scene(example=1, example_of=study.backdrop.hash)
    record_scene(study, person, lambda _: scene, event="shown", who="researcher")
    add_length(study, Metric("other", "Other"))
    assert study.backdrop.hash != scene.example_of
    assert current_scene(study, person).example_row(study) == 1
