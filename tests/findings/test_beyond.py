"""Work outside the backdrop's range, work that repeats its rows, and metrics that repeat."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from eraca_dash.findings.api import analyze
from eraca_dash.findings.plan import PLANS, save_plan
from eraca_dash.findings.tables import measures_table
from eraca_dash.importing.api import import_study
from eraca_dash.study.columns import Provenance


def test_marios_own_levels_lie_beyond_one_setting(samples, make_study):
    sweep, levels = (
        pd.read_csv(samples / "mario-sweep" / n) for n in ("sweep.csv.gz", "original.csv")
    )
    metrics = list(levels.columns[3:])
    sweep["group"] = sweep["type"].astype(str) + "-" + sweep["difficulty"].astype(str)
    rows = sweep[[*metrics, "group"]].astype(dict.fromkeys(metrics, float))
    study = make_study(rows.to_dict("list"), levels[metrics].astype(float))
    found = analyze(study, metrics, against=rows["group"][0])
    own = rows[rows["group"] == rows["group"][0]][metrics]
    outside = ((levels[metrics] < own.min()) | (levels[metrics] > own.max())).any(axis=1).sum()
    assert found["beyond"]["artifacts"] == outside >= 13
    assert found["cards"][0]["sentence"].startswith(f"{outside} of 15 artifacts lie beyond")


def test_the_baseline_holds_each_row_out(find, people, random):
    rows = np.column_stack([random.standard_normal((200, 2)), random.integers(0, 3, 200)])
    rests = [np.delete(rows, row, 0) for row in range(200)]
    held_out = [
        ((row < r.min(0)) | (row > r.max(0))).any() for row, r in zip(rows, rests, strict=True)
    ]
    found = find(people([[[9, 0, 1], [0, 0, 1]], [[0, 0, 1]] * 6]), rows)["beyond"]
    assert (found["share"], found["by_chance"]) == approx((0.25, np.mean(held_out)))


def test_a_sliders_end_counts_in_the_edge_cell(find, people, random):
    found = find(
        people([[[0.5, 0.5], [1, 1], [1, 0.5], [1.2, 1]]]), random.uniform(0.5, 1, (2000, 2))
    )
    assert found["series"][0]["cells"] == 3
    assert (found["beyond"]["artifacts"], found["beyond"]["at_the_edge"]) == (4, 3)


def test_the_measures_table_counts_cells_only_among_equally_many(find, people, random):
    table = measures_table(find(people([random.standard_normal((n, 2)) for n in (8, 12, 60)])))
    assert "cells" not in table and table["cells_at_common_count"].max() <= 8


def test_a_condition_that_is_the_backdrop_is_not_called_more_typical(make_study, random):
    made = pd.DataFrame(
        random.normal(0, np.repeat([1, 2], 60)[:, None], (120, 2)), columns=["a", "b"]
    )
    rows = made[:60].to_dict("list")
    made = made.assign(participant=made.index.astype(str), condition=np.repeat(["x", "y"], 60))
    found = analyze(make_study(rows, made))
    assert found["typicality"]["repeats"] == 60 and "60 of 120 artifacts repeat" in found["methods"]
    coverage, typicality, _ = found["conditions"]
    assert [(each["verdict"], each["p"]) for each in (coverage, typicality)] == [
        ("no claim", None)
    ] * 2


@pytest.mark.parametrize(
    ("method", "verdict"), [("sampled", "no claim"), ("enumerated", "evidence")]
)
def test_typical_work_that_only_repeats_rows(make_study, people, random, method, verdict):
    rows = random.standard_normal((500, 2))
    central = rows[np.argsort((rows**2).sum(1))[:40]].reshape(8, 5, 2)
    backdrop = dict(zip("ab", rows.T.copy(), strict=True))
    study = make_study(backdrop, people(central), provenance=Provenance(method))
    assert analyze(study)["typicality"]["verdict"] == verdict


def test_repeated_metrics_are_set_aside_but_not_from_a_plan(make_study, random):
    def rows(count):
        a, c = random.standard_normal((2, count))
        return {"a": a, "b": -np.exp(a), "c": c, "d": a + random.standard_normal(count)}

    study = make_study(rows(500), rows(10))
    found = analyze(study)
    assert (found["metrics"], found["repeated"]) == (["a", "c", "d"], {"b": "a"})
    assert not found["exploratory"] and "repeats" in found["basis_sentence"]
    save_plan(study, list("abcd"))
    assert analyze(study)["space"] == list("abcd")


def test_a_plan_keeps_the_pair_of_its_day(make_study, random):
    rows = dict(zip("abc", random.standard_normal((3, 300)), strict=True))
    study = make_study(rows, {name: [0.0] for name in rows}, settings={"pair": ["c", "a"]})
    assert analyze(study)["pair"] == ["c", "a"]
    save_plan(study, list("abc"))
    assert analyze(study)["pair"] == ["c", "a"]
    study.save_setting(PLANS, [{"metrics": list("abc"), "saved": "2026-01-01", "artifacts": 0}])
    assert analyze(study)["pair_was_ranked"]


def test_nobody_in_ehmi_reaches_no_cell(samples, tmp_path, random):
    sliders = ["verticalPosition", "verticalWidth", "r", "g"]
    rows = pd.DataFrame(random.uniform(0.5, 1, (2000, 4)), columns=sliders)
    files = sorted((samples / "ehmi").glob("u_*/*.csv"))
    found = analyze(import_study(tmp_path / "s", rows, files, metrics=sliders))
    assert min(row["cells"] for row in found["series"]) > 0
    assert found["beyond"]["at_the_edge"] == found["beyond"]["artifacts"] > 200
