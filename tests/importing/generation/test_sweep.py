import numpy as np
import pandas as pd
import pytest

import eraca_dash as eraca
from eraca_dash.errors import EracaError
from eraca_dash.importing.generation.sweep import Sweep, checked_parameters

RANGES = {"hills": (0, 0.6), "theme": ["cave", "sky"], "gaps": range(1, 4)}


def make(rng, hills, theme, gaps):
    assert type(gaps) is int
    if 0.3 < hills < 0.35:
        raise ValueError("too hilly")
    return {"height": hills * 10, "code": len(theme) + 10 * gaps, "noise": rng.random()}


METRICS = {name: lambda level, name=name: level[name] for name in ("height", "code", "noise")}


def swept(folder, **more):
    given = {
        "generator": make,
        "metrics": METRICS,
        "parameters": RANGES,
        "count": 300,
        "workers": 0,
    }
    return eraca.import_study(folder, **given | more)


def test_each_row_holds_the_setting_that_made_it_though_some_calls_fail(tmp_path):
    made = pd.DataFrame({"participant": ["A"], "artifact": [{"height": 1, "code": 2, "noise": 3}]})
    study = swept(tmp_path / "s", artifacts=made)
    rows = study.backdrop.take(range(study.backdrop.rows))
    assert study.parameters == list(RANGES)
    assert study.visible_metrics == list(METRICS)
    assert len(rows) == pytest.approx(275, abs=3)
    assert rows["height"].tolist() == (rows["hills"] * 10).tolist()
    assert rows["code"].tolist() == (rows["theme"].str.len() + 10 * rows["gaps"]).tolist()


def test_only_the_seed_decides_the_rows(tmp_path):
    def interrupt(done, message):
        if 0.2 < done < 0.9:
            raise KeyboardInterrupt

    alone = swept(tmp_path / "a").backdrop.hash
    assert swept(tmp_path / "b", workers=2).backdrop.hash == alone
    with pytest.raises(KeyboardInterrupt):
        swept(tmp_path / "c", progress=interrupt)
    assert swept(tmp_path / "c").backdrop.hash == alone
    assert swept(tmp_path / "d", seed=1).backdrop.hash != alone


def test_settings_are_more_even_than_chance_and_the_same_in_any_batch():
    sweep = Sweep(checked_parameters(RANGES, ()), seed=-3)
    rows = sweep[0:20_000]
    edges = [np.linspace(0, 0.6, 6), range(3), range(4)]
    counts = np.histogramdd(rows, edges)[0]
    assert abs(counts - 20_000 / 30).max() < 10  # Chance would stray by 25, and at worst by 60.
    assert (sweep[16_000:17_000] == rows[16_000:17_000]).all()


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"parameters": RANGES | {"hills": (1, 0)}}, "lower number"),
        ({"parameters": RANGES | {"hills": 0.5}}, "no range"),
        ({"parameters": RANGES | {"theme": {"cave", "sky"}}}, "no range"),
        ({"parameters": RANGES | {"theme": ["sky", "sky"]}}, "same name"),
        ({"parameters": RANGES | {"height": (0, 1)}}, "cannot be named 'height'"),
        ({"parameters": RANGES | {"lava": (0, 1)}}, "'lava'"),
        ({"parameters": {"hills": (0, 1)}}, "'theme'"),
        ({"parameters": ["hills"]}, "needs values"),
        ({"generator": ["a", "b"]}, "need a generator"),
    ],
)
def test_parameters_that_cannot_be_used_are_refused_by_name(tmp_path, more, said):
    with pytest.raises(EracaError, match=said):
        swept(tmp_path / "s", **more)


def test_a_table_of_raw_artifacts_names_its_parameters(tmp_path):
    table = pd.DataFrame({"size": [1, 2], "mode": ["a", "b"], "artifact": ["x", "yy"]})
    study = eraca.import_study(
        tmp_path / "s", table, metrics={"n": len}, parameters=["size", "mode"], workers=0
    )
    assert (study.parameters, study.visible_metrics) == (["size", "mode"], ["n"])
