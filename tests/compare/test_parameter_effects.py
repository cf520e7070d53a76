import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import eraca_dash as eraca
from eraca_dash.cli import main
from eraca_dash.compare.parameters import figures, sample
from eraca_dash.compare.parameters.levels import Levels
from eraca_dash.compare.parameters.settings import rank_settings
from eraca_dash.compare.parameters.state import ParametersState
from eraca_dash.errors import EracaError
from eraca_dash.plotting.canvas import Canvas

NAMED = ["hills", "gaps", "theme"]


def sweep(rows=4000, seed=0):
    rng = np.random.default_rng(seed)
    hills, gaps, theme = (
        rng.random(rows),
        rng.integers(0, 4, rows),
        rng.choice(["cave", "sky"], rows),
    )
    bowl = 4 * (hills - 0.5) ** 2 + rng.normal(0, 0.05, rows)
    danger = gaps + 5 * (theme == "sky") + rng.normal(0, 0.2, rows)
    return pd.DataFrame(
        {"hills": hills, "gaps": gaps, "theme": theme, "bowl": bowl, "danger": danger}
    )


def effects(found):
    return {(it["parameter"], it["metric"]): it for it in found["effects"]}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    made = sweep(seed=1).query("gaps == 2 and theme == 'sky'")[["bowl", "danger"]][:40]
    folder = tmp_path_factory.mktemp("sweep") / "s"
    return eraca.import_study(folder, sweep(), made.assign(participant="A"), parameters=NAMED)


def test_a_share_is_what_an_analysis_of_variance_gives_and_sees_a_bowl(study):
    table, found = sweep(), effects(eraca.analyze_parameters(study))
    levels = table.assign(hills=pd.qcut(table["hills"], 20, labels=False))
    assert len(found) == 6
    for (parameter, metric), effect in found.items():
        groups = [values for _, values in table[metric].groupby(levels[parameter])]
        f, between = stats.f_oneway(*groups).statistic, len(groups) - 1
        share = (f - 1) * between / (f * between + len(table) - len(groups))
        assert effect["share"] == pytest.approx(max(share, 0), abs=1e-9)
        if parameter != "theme":
            assert effect["rho"] == pytest.approx(
                stats.spearmanr(table[parameter], table[metric])[0]
            )
    assert found["hills", "bowl"]["share"] > 0.9 > 0.05 > abs(found["hills", "bowl"]["rho"])
    assert found["theme", "danger"]["rho"] is None


def test_the_share_to_expect_is_what_fresh_rows_give(study):
    found = eraca.analyze_parameters(study, where={"bowl": (-1, 0.05), "danger": (5.5, 6.5)})
    best, fresh = found["settings"][0], sweep(200_000, seed=2)
    assert found["independent"] and best["free"] == []
    assert (best["parameters"]["gaps"], best["parameters"]["theme"]) == (1, "sky")
    fresh = fresh[fresh["hills"].between(*best["parameters"]["hills"])].query(
        "gaps == 1 and theme == 'sky'"
    )
    share = ((fresh["bowl"] <= 0.05) & fresh["danger"].between(5.5, 6.5)).mean()
    assert 5 * found["inside"] < best["low"] < share < best["high"]


def test_the_best_of_many_useless_settings_promises_no_more_than_chance():
    promised = []
    for rng in map(np.random.default_rng, range(60)):
        parameters = {name: Levels.of_numbers(rng.integers(0, 6, 1500) * 1.0) for name in "ab"}
        promised.append(rank_settings(parameters, rng.random(1500) < 0.3)[0]["share"])
    assert np.mean(promised) == pytest.approx(0.3, abs=0.04)  # Those that chose it show 0.5.


def test_of_many_parameters_a_setting_fixes_those_that_matter():
    values = np.random.default_rng(0).random((30, 6000))
    inside = (values[3] > 0.8) & (abs(values[17] - 0.5) < 0.17)
    parameters = {str(at): Levels.of_numbers(row) for at, row in enumerate(values)}
    best = rank_settings(parameters, inside)[0]
    assert best["share"] > 0.9 and not {"3", "17"} & set(best["free"]) and len(best["free"]) > 25


def test_with_no_selection_the_aim_is_the_artifacts(study):
    found = eraca.analyze_parameters(study)
    best = found["settings"][0]
    assert found["region"] == "The region of 40 artifacts, on Bowl and Danger."
    assert (best["parameters"]["gaps"], best["parameters"]["theme"]) == (2, "sky")
    assert best["share"] > 0.8


def test_a_default_that_most_rows_keep_is_a_level_of_its_own():
    values = np.concatenate([np.zeros(990), np.linspace(1, 2, 30), [np.nan]])
    levels = Levels.of_numbers(values)
    assert [levels.value(code) for code in np.unique(levels.codes)] == [0, [1, 2], None]


def test_a_parameter_only_goes_with_a_metric_where_it_follows_another(tmp_path):
    archive = sweep().query("(gaps > 1) == (hills > 0.5) or bowl < 0.1")
    study = eraca.import_study(tmp_path / "s", archive, parameters=NAMED)
    said = CliRunner().invoke(main, ["parameters", str(study.folder)]).output
    assert "Which parameter goes with which metric?" in said and "Select a region" in said


@pytest.mark.parametrize("column", ["group", "task"])
def test_a_group_or_a_task_does_not_pass_for_a_parameter(tmp_path, column):
    a, b = sweep(600), sweep(600, seed=1)
    b = b.assign(hills=b["hills"] + 1, danger=b["danger"] + 50)
    fixed = a.assign(hills=0.5, gaps=1, theme="sky")
    table = pd.concat(
        [it.assign(**{column: name}) for name, it in {"A": fixed, "B": b, "C": a}.items()]
    )
    study = eraca.import_study(tmp_path / "s", table, parameters=NAMED, **{column: column})
    within = eraca.analyze_parameters(study)
    assert (within[column], within["rows"], within["independent"]) == ("B", 600, True)
    assert effects(within)["hills", "danger"]["share"] < 0.02
    pooled = eraca.analyze_parameters(study, **{column: "*"})
    assert effects(pooled)["hills", "danger"]["share"] > 0.5 and not pooled["independent"]
    assert eraca.analyze_parameters(study, **{column: "A"})["effects"] == []
    with pytest.raises(EracaError, match=f"no {column} “D”"):
        eraca.analyze_parameters(study, **{column: "D"})


def test_a_group_with_one_task_aims_at_the_artifacts_of_that_task(tmp_path):
    table = sweep(400).assign(group=["A", "B"] * 200, task=["one", "two"] * 200)
    made = table[["bowl", "danger", "task"]][:15].assign(participant="P")
    study = eraca.import_study(tmp_path / "s", table, made, parameters=NAMED)
    found = eraca.analyze_parameters(study, group="B")
    assert found["task"] == "two" and "of 7 artifacts" in found["region"]
    assert "Choose another" in eraca.analyze_parameters(study, group="B", task="one")["basis"]


def test_a_large_backdrop_is_sampled_and_says_so(study, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 1500)
    found = eraca.analyze_parameters(study.folder)
    assert found["basis"] == "From a seeded sample of 1,500 of the 4,000 generated rows."
    assert effects(found)["theme", "danger"]["share"] == pytest.approx(0.83, abs=0.02)


def test_gaps_and_constants_give_plain_json(tmp_path):
    table = sweep(200).assign(flat=1.0, lone=[3.0] + [None] * 199)
    table.loc[::3, ["hills", "theme"]] = None
    table.loc[::4, "danger"] = None
    study = eraca.import_study(tmp_path / "s", table, parameters=[*NAMED, "flat"])
    found = eraca.analyze_parameters(study, where={"danger": (5, 9)})
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    assert "Left out, with one value or too many words: Flat." in found["basis"]
    assert effects(found)["theme", "danger"]["share"] == pytest.approx(0.83, abs=0.05)
    assert "None of the 200" in eraca.analyze_parameters(study, where={"bowl": (7, 8)})["why_none"]


def test_a_printed_figure_carries_the_table_of_shares(study):
    state = ParametersState(page="parameters").resolve(study)[0]
    layout = figures.VIEW.draw(study, state, Canvas(standalone=True))["layout"]
    rows, columns = layout["yaxis2"]["ticktext"], layout["xaxis2"]["ticktext"]
    cells = {(rows[it["y"]], columns[it["x"]]): it["text"] for it in layout["annotations"]}
    table = sweep()
    explained = table.groupby("theme")["danger"].transform("mean").var() / table["danger"].var()
    assert len(cells) == 6 and cells["Theme", "Danger"] == f"{explained:.0%}"


def test_an_export_holds_the_curve(study, tmp_path):
    view = "#page=parameters&parameter=gaps&outcome=danger&split_by=theme"
    eraca.export(study, tmp_path / "curve.csv", view=view)
    points = pd.read_csv(tmp_path / "curve.csv")[6:]
    grouped = sweep().groupby(["theme", "gaps"])["danger"]
    assert points["split_theme"].tolist() == ["cave"] * 4 + ["sky"] * 4
    assert points["mean"].tolist() == pytest.approx(grouped.mean().tolist())
    assert points["high"].tolist() == pytest.approx(grouped.quantile(0.9).tolist())


def test_the_mario_sweep_and_the_hexapod_archive(samples, tmp_path):
    def run(file, named, *more):
        study = eraca.import_study(tmp_path / file.parent.name, file, parameters=named)
        said = CliRunner().invoke(main, ["parameters", str(study.folder), "--json", *more])
        return json.loads(said.stdout)

    view = '#page=pair&lasso=["enemies",15,99]'
    mario = run(samples / "mario-sweep/sweep.csv.gz", ["type", "difficulty"], "--view", view)
    pairs = [
        ("type", "density"),
        ("type", "roughness"),
        ("difficulty", "enemies"),
        ("difficulty", "density"),
    ]
    assert [round(effects(mario)[pair]["share"], 2) for pair in pairs] == [0.92, 0.95, 0.35, 0]
    assert mario["independent"]
    best = mario["settings"][0]["parameters"]
    assert best["type"] == 0 and best["difficulty"] >= 7
    hexapod = run(samples / "hexapod/archive.csv.gz", "param_*")
    assert len(hexapod["effects"]) == 36 * 7 and not hexapod["independent"]


def test_a_region_that_holds_nearly_all_rows_ranks_no_settings(study):
    low = float(np.quantile(study.backdrop.column("bowl"), 0.05))
    found = eraca.analyze_parameters(study, where={"bowl": (low, 1e9)})
    assert not found["settings"] and found["why_none"].startswith("95% of the rows land there")
