import logging

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import eraca_dash as eraca
from eraca_dash.cli import main
from eraca_dash.errors import EracaError
from eraca_dash.exporting.views import find_view
from eraca_dash.importing.api import Added
from eraca_dash.importing.preview import preview_import
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.plotting.choices import default_pair


def sweep(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "hills": rng.random(rows),
            "generator": rng.choice(["cave", "sky"], rows),
            "seed": rng.integers(0, 3, rows),
            "height": rng.random(rows),
            "gaps": rng.random(rows),
        }
    )


MADE = pd.DataFrame({"participant": list("AABB"), "height": [0.1, 0.2, 0.3, 0.4], "gaps": 0.5})
NAMED = ["seed", "generator", "hills"]


def test_a_parameter_is_a_column_of_the_backdrop_but_no_metric(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        study = eraca.import_study(tmp_path / "s", sweep(), MADE, parameters=NAMED)
    assert study.parameters == NAMED
    assert study.visible_metrics == ["height", "gaps"]
    assert set(study.visible_columns) == {"height", "gaps", "hills", "seed"}
    assert "generator" in study.backdrop.labels and not study.backdrop.groups
    assert set(default_pair(study)) == {"height", "gaps"}
    assert "no column for" not in caplog.text


def test_a_star_stands_for_the_columns_that_start_alike(tmp_path):
    study = eraca.import_study(tmp_path / "s", sweep(), parameters="H*")
    assert study.parameters == ["hills", "height"]
    with pytest.raises(EracaError, match="Did you mean 'hills'"):
        eraca.import_study(tmp_path / "t", sweep(), parameters="hils")


def test_parameters_outlast_a_replacement_unless_it_names_others(tmp_path):
    folder = tmp_path / "s"
    eraca.import_study(folder, sweep(), MADE, parameters=NAMED)
    assert eraca.import_study(folder, artifacts=MADE, replace=True).parameters == NAMED
    assert eraca.import_study(folder, sweep(seed=1), replace=True).parameters == NAMED
    assert eraca.import_study(folder, sweep(), parameters="gaps", replace=True).parameters == [
        "gaps"
    ]
    assert eraca.import_study(folder, sweep(), parameters="none", replace=True).parameters == []


def test_parameters_go_into_a_deposit(tmp_path):
    study = eraca.import_study(tmp_path / "s", sweep(), parameters=NAMED)
    eraca.export(study, tmp_path / "s.zip")
    again = eraca.import_study(tmp_path / "t", deposit=tmp_path / "s.zip")
    assert again.parameters == NAMED
    assert again.backdrop.label("generator").to_pylist() == sweep()["generator"].tolist()


def test_texts_with_only_parameters_beside_them_get_their_standard_metrics(tmp_path):
    levels = pd.DataFrame({"size": [1, 2, 3], "level": ["--X\nXXX", "-XX\nXXX", "---\nX-X"]})
    study = eraca.import_study(tmp_path / "s", levels, parameters="size", tiles="level")
    assert study.parameters == ["size"] and len(study.visible_metrics) > 2


def test_the_import_page_shows_the_role(tmp_path):
    sweep().to_csv(tmp_path / "b.csv", index=False)
    options = ReadOptions(roles={"generator": "parameter", "hills": "parameter"})
    (table,) = preview_import({"backdrop": tmp_path / "b.csv"}, options).report["tables"]
    assert [c["source"] for c in table["columns"] if c["role"] == "parameter"] == [
        "hills",
        "generator",
    ]


def test_parameters_are_marked_later_and_unmarked(tmp_path):
    study = eraca.import_study(tmp_path / "s", sweep(), MADE, group="none")
    said = CliRunner().invoke(main, ["mark", str(study.folder), "--parameters", "generator,hi*"])
    assert said.output == "Parameters: generator, hills.\n"
    study.refresh()
    assert study.visible_metrics == ["height", "gaps"]
    with pytest.raises(EracaError, match="at least one metric"):
        eraca.mark(study, parameters=["h*", "gaps"])
    with pytest.raises(EracaError, match="Did you mean 'hills'"):
        eraca.mark(study, parameters=["hils"])
    assert eraca.mark(study, parameters="none").visible_metrics == ["hills", "height", "gaps"]


def test_a_task_named_later_is_the_task_that_an_import_would_have_given(tmp_path):
    generated = sweep().rename(columns={"generator": "world"})
    made = MADE.assign(world=["cave", "sky", "cave", "cave"], zone="é", mood="calm")
    made.to_csv(file := tmp_path / "made.csv", index=False)
    wanted = eraca.import_study(tmp_path / "wanted", generated, file, task="world")
    study = eraca.import_study(tmp_path / "s", generated, file, task="none")
    ids = study.artifacts["id"].tolist()
    eraca.save_view(study, "Caves", "#page=pair&colour=world&where=world: cave")

    eraca.mark(study, task="world")
    assert study.backdrop.hash == wanted.backdrop.hash
    assert study.artifacts["id"].tolist() == ids
    assert study.artifacts.drop(columns="id").equals(wanted.artifacts.drop(columns="id"))
    view = find_view(study, "Caves")
    assert (view.state.colour, view.state.where, view.notices) == ("task", ("task: cave",), ())
    assert eraca.add_artifacts(study, file) == Added([], 4)
    eraca.add_artifacts(study, made.assign(participant="C", height=made["height"] + 1))
    assert study.artifacts["task"].notna().sum() == 8
    with pytest.raises(EracaError, match="has a task"):
        eraca.mark(study, task="mood")
