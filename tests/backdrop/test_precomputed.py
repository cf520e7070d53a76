import numpy as np
import pytest

import eraca_dash as eraca
from eraca_dash.backdrop import kernel, precomputed
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid
from eraca_dash.backdrop.precomputed import FILE_NAME, counts_for


@pytest.fixture
def passes(monkeypatch):
    seen, tally = [], kernel.tally
    monkeypatch.setattr(kernel, "tally", lambda *a, **k: seen.append(a) or tally(*a, **k))
    return seen


def test_the_first_twenty_metrics_are_precomputed_and_the_rest_binned_on_demand(make_study, passes):
    random = np.random.default_rng(0)
    backdrop = make_study({f"m{i}": random.normal(size=50) for i in range(22)}).backdrop
    passes.clear()
    (stored,) = counts_for(backdrop, [make_grid(backdrop, "m19", "m3")])
    assert (stored.hexagons.sum(), len(passes)) == (50, 0)
    (late,) = counts_for(backdrop, [make_grid(backdrop, "m21", "m3")])
    assert (late.hexagons.sum(), len(passes)) == (50, 1)


def test_a_large_backdrop_stores_its_opening_views_and_bins_the_rest(
    make_study, passes, monkeypatch
):
    monkeypatch.setattr(precomputed, "_MOST_ROWS_FOR_ALL_VIEWS", 49)
    random = np.random.default_rng(0)
    columns = {"flat": np.ones(50)} | {f"m{i}": random.normal(size=50) for i in range(9)}
    study = make_study(columns)
    passes.clear()
    eraca.corner_plot(study)
    eraca.pair_plot(study, "m3", "m8")
    assert not passes
    (turned,) = counts_for(study.backdrop, [make_grid(study.backdrop, "m8", "m3")])
    assert (turned.hexagons.sum(), len(passes)) == (50, 1)


def test_damaged_counts_are_binned_again(small_study):
    backdrop = small_study.backdrop
    grid = make_grid(backdrop, "width", "height")
    right = count_afresh(backdrop, [grid])[0].hexagons
    file = backdrop.folder / FILE_NAME
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(0, 600, 7)]
    for damaged in [b"", whole[:500], *flipped]:
        file.write_bytes(damaged)
        assert np.array_equal(counts_for(backdrop, [grid])[0].hexagons, right)


def test_counts_of_another_backdrop_are_never_shown(make_study):
    ours = make_study({"x": [0.0, 0, 1], "y": [0.0, 0, 1]}, name="ours").backdrop
    other = make_study({"x": [0.0, 1, 1], "y": [0.0, 1, 1]}, name="other").backdrop
    (other.folder / FILE_NAME).replace(ours.folder / FILE_NAME)
    assert counts_for(ours, [make_grid(ours, "x", "y")])[0].frame()["count"].tolist() == [2, 1]
