"""Texts and levels become vectors, and their components and axes become metrics."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eraca_dash as eraca
from eraca_dash import EracaError
from eraca_dash.study.components import COMPONENTS, Space
from eraca_dash.study.derived import personal_metrics
from eraca_dash.study.vectors import checkpoint_folder
from eraca_dash.study.withdrawal import delete_participant
from eraca_dash.vectors import add_vectors, embedding
from eraca_dash.vectors.model import DEFAULT_MODEL, Model, check_hub_name, load_model
from tests.tiny_model import sentences, vector_of, write_model

GENERATED = pd.DataFrame({"text": sentences(80), "task": ["pets", "weather"] * 40})
MADE = pd.DataFrame(
    {"participant": list("aabbccddee"), "text": sentences(10, 1), "task": ["pets", "weather"] * 5}
)


def assert_components(rows, fitted_to):
    """Against a singular value decomposition of the vectors less their task's mean."""
    fitted, vectors = (
        pd.DataFrame([vector_of(text) for text in each["text"]], each["task"], dtype=float)
        for each in (fitted_to, rows)
    )
    means = fitted.groupby(level=0).mean()
    _, sizes, axes = np.linalg.svd(fitted.to_numpy() - means.loc[fitted.index].to_numpy())
    expected = (vectors.to_numpy() - means.loc[vectors.index].to_numpy()) @ axes[:3].T
    got = rows[list(COMPONENTS[:3])].to_numpy()
    assert_allclose(got * np.sign((got * expected).sum(axis=0)), expected, atol=1e-4)
    return sizes**2 / np.sum(sizes**2)


def test_a_long_text_is_cut_into_the_fewest_equal_windows(model):
    texts = ["cat dog", "cat dog fish rain", "cat dog fish rain sun snow", " "]
    got = load_model(str(model)).embed(texts)
    expected = [*map(vector_of, texts[:2]), vector_of("cat dog fish", "rain sun snow")]
    assert_allclose(got[:3], expected, atol=1e-6)
    assert np.isnan(got[3]).all()


def test_components_are_the_backdrops_and_a_new_artifact_moves_nothing(tmp_path, model):
    study = eraca.import_study(tmp_path / "s", GENERATED, MADE[:6], embed=True, model=model)
    before, backdrop = study.artifacts, study.backdrop.hash
    assert len(eraca.add_artifacts(study, MADE[6:]).ids) == 4
    assert eraca.add_artifacts(study, MADE[6:]).already_there == 4
    pd.testing.assert_frame_equal(study.artifacts[:6], before)
    assert study.backdrop.hash == backdrop
    assert_allclose(study.vectors, [vector_of(t) for t in study.artifacts["text"]], atol=1e-6)
    assert_components(study.backdrop.take(range(80)), GENERATED)
    shares = assert_components(study.artifacts, GENERATED)
    assert_allclose([d.share for d in Space.of(study).directions.values()], shares[:5], atol=1e-5)
    assert set(COMPONENTS) <= set(personal_metrics(study))


def test_with_no_backdrop_they_are_fitted_again_on_request_or_at_a_withdrawal(tmp_path, model):
    study = eraca.import_study(tmp_path / "s", artifacts=MADE[:8], model=model)
    eraca.add_artifacts(study, MADE[8:])
    assert_components(study.artifacts, MADE[:8])
    assert set(COMPONENTS).isdisjoint(personal_metrics(study))
    add_vectors(study, embed=True)
    assert_components(study.artifacts, MADE)
    delete_participant(study, "a", {})
    assert_components(study.artifacts, MADE[2:])
    study = eraca.import_study(study.folder, artifacts=MADE, model=model, replace=True)
    assert_components(study.artifacts, MADE[2:])


def test_a_correction_is_embedded_and_an_empty_text_reported(tmp_path, model, files, caplog):
    (path,) = files(log="participant,text,x\na,cat dog,1\na,,2\nb,red sun,3\n")
    study = eraca.import_study(tmp_path / "s", artifacts=path, text="text", model=model)
    assert "No vector for 1 artifact" in caplog.text
    assert study.artifacts["component_1"].isna().tolist() == [False, True, False]
    files(log="participant,text,x\na,cat fish,1\na,,2\nb,red sun,3\n")
    eraca.add_artifacts(study, path, yes=True)
    assert len(study.vectors) == 3
    assert_allclose(study.vectors[0], vector_of("cat fish"), atol=1e-6)


def test_an_axis_is_the_projection_on_the_difference_of_its_phrases(tmp_path, model):
    study = eraca.import_study(tmp_path / "s", GENERATED.assign(x=1.5), MADE[:6].assign(x=1.5))
    with pytest.raises(EracaError, match="needs vectors"):
        add_vectors(study, axes={"wet": ("sun", "rain")})
    add_vectors(study, embed=True, model=str(model), axes={"wet": ("sun", "rain")})
    eraca.add_artifacts(study, MADE[6:].assign(x=1.5))
    with pytest.raises(EracaError, match="differ in meaning"):
        add_vectors(study, axes={"flat": ("sun", " sun")})

    def assert_axis(seed):
        way = vector_of("rain", seed=seed) - vector_of("sun", seed=seed)
        for rows in (study.artifacts, study.backdrop.take(range(80))):
            expected = [vector_of(t, seed=seed) @ way / np.linalg.norm(way) for t in rows["text"]]
            assert_allclose(rows["wet"], expected, atol=1e-5)

    assert_axis(0)
    assert_components(study.artifacts, GENERATED)
    add_vectors(study, embed=True, model=str(write_model(tmp_path / "other", 1)))
    assert_axis(1)


def test_two_models_are_never_mixed_and_a_study_opens_without_its_own(tmp_path, model):
    own = shutil.copytree(model, tmp_path / "own")
    study = eraca.import_study(tmp_path / "s", GENERATED, MADE[:6], model=own)
    with pytest.raises(EracaError, match="cannot be mixed"):
        eraca.add_artifacts(study, MADE[6:], model=write_model(tmp_path / "other", 1))
    with pytest.raises(EracaError, match="cannot be mixed"):
        eraca.add_artifacts(study, MADE[6:], vector=np.ones((4, 8)))
    eraca.export(study, tmp_path / "deposit.zip", content=True, labels=["task"])
    shutil.rmtree(own)
    copy = eraca.import_study(tmp_path / "copy", deposit=tmp_path / "deposit.zip")
    assert Space.of(copy) == Space.of(study)
    assert str(own).encode() not in (copy.folder / "study.sqlite").read_bytes()
    new = {"participant": ["f"], "text": ["blue blue blue fish"]}
    with pytest.raises(EracaError, match="folder that is not here"):
        eraca.add_artifacts(copy, new)
    assert len(eraca.add_artifacts(copy, new, model=model).ids) == 1


def test_a_replacement_keeps_the_part_that_stays_in_step(tmp_path, model):
    folder = eraca.import_study(tmp_path / "s", GENERATED, MADE, model=model).folder
    study = eraca.import_study(folder, GENERATED[:30], replace=True)
    assert_components(study.artifacts, GENERATED[:30])
    study = eraca.import_study(folder, artifacts=MADE[:4], replace=True, yes=True)
    assert_components(study.artifacts, GENERATED[:30])
    study = eraca.import_study(folder, GENERATED.assign(x=1.5), MADE.assign(x=1.5), replace=True)
    assert study.vectors is None
    assert set(COMPONENTS).isdisjoint(study.metrics)


def test_an_interrupted_import_resumes(tmp_path, model, monkeypatch):
    monkeypatch.setattr(embedding, "_LETTERS_A_CORE", 1)
    seen, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda m, t, n: seen.extend(t) or embed(m, t, n))

    def interrupt(done, step):
        if len(seen) > 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        eraca.import_study(tmp_path / "s", GENERATED, model=model, progress=interrupt)
    study = eraca.import_study(tmp_path / "s", GENERATED, model=model)
    assert sorted(seen) == sorted(set(GENERATED["text"]))
    assert_allclose(study.backdrop.vectors, [vector_of(t) for t in GENERATED["text"]], atol=1e-6)
    assert not checkpoint_folder(study.folder).exists()


def test_a_dask_client_gives_the_same_vectors(tmp_path, model):
    from distributed import Client

    with Client(processes=False, n_workers=1, dashboard_address=None) as dask:
        study = eraca.import_study(tmp_path / "s", GENERATED, model=model, client=dask)
        assert any("on_worker" in str(step) for step in dask.cluster.scheduler.transition_log)
    assert_allclose(study.backdrop.vectors, [vector_of(t) for t in GENERATED["text"]], atol=1e-6)


def test_a_levels_vector_counts_the_backdrops_patterns(tmp_path):
    generated = pd.DataFrame({"level": ["---\n---\nXXX", "----\n----\n----"]})
    made = pd.DataFrame({"level": ["---\n---\nXXE"]})
    study = eraca.import_study(tmp_path / "s", generated, made, tiles="level", embed=True)
    # All sky, sky over ground, and any other.
    assert_allclose(study.backdrop.vectors**2, [[0.5, 0.5, 0], [1, 0, 0]], atol=1e-6)
    assert_allclose(study.vectors**2, [[0.5, 0.25, 0.25]], atol=1e-6)


def test_a_folder_that_holds_no_model_is_named(tmp_path, model):
    with pytest.raises(EracaError, match=r"lacks onnx/model\.onnx"):
        load_model(str(tmp_path))
    (shutil.copytree(model, tmp_path / "cut") / "model.onnx").write_bytes(b"cut short")
    with pytest.raises(EracaError, match="cut is damaged"):
        load_model(str(tmp_path / "cut"))


def test_the_real_model_equals_sentence_transformers_and_then_asks_nobody(tmp_path):
    texts = ["The cat sat on the mat.", "A kitten lay on the rug.", "Interest rates rose again."]
    study = eraca.import_study(tmp_path / "s", artifacts={"text": texts}, embed=True)
    assert Space.of(study).model.name == DEFAULT_MODEL
    assert len(Space.of(study).model.revision) == 40
    # From sentence-transformers/all-MiniLM-L6-v2 on PyTorch.
    assert_allclose(study.vectors[0, :4], [0.130237, -0.015773, -0.036717, 0.057986], atol=1e-5)
    assert_allclose(study.vectors[1:] @ study.vectors[0], [0.627134, 0.02204], atol=1e-5)
    assert_allclose(load_model(DEFAULT_MODEL).embed(texts[1:2])[0], study.vectors[1], atol=1e-6)

    # strace also sees the requests of libraries that are not written in Python.
    tracer = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg"]
    script = (
        "import sys, eraca_dash\n"
        "assert eraca_dash.add_artifacts(sys.argv[1], {'text': ['Rain.']}, embed=True).ids"
    )
    command = [*tracer * bool(shutil.which("strace")), sys.executable, "-c", script, study.folder]
    unset = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    run = subprocess.run(command, capture_output=True, text=True, env=unset)
    assert run.returncode == 0, run.stderr
    assert "AF_INET" not in run.stderr


@pytest.mark.parametrize("name", ["/models/own", "../models", "~/models", "models/own", "own"])
def test_a_visitor_may_name_a_model_on_the_hub_but_no_folder(name, tmp_path, monkeypatch):
    (tmp_path / "models" / "own").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    check_hub_name(DEFAULT_MODEL)
    with pytest.raises(EracaError, match="Hugging Face Hub"):
        check_hub_name(name)
