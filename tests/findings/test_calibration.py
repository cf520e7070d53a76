"""A short run of the simulation whose long run is in docs/methods.md."""

import pytest

from benchmarks.calibration import CARRY_OVERS, TESTS, simulate
from eraca_dash.compare.groups import energy_test


def test_each_test_fires_on_about_one_null_study_in_twenty():
    rates = simulate([(12, 10)], CARRY_OVERS, None, 50)[list(TESTS)].mean()
    assert rates.between(0.015, 0.08).all(), rates


@pytest.mark.parametrize("test", TESTS)
def test_a_planted_effect_is_found(test):
    assert simulate([(24, 20)], [0.3], test, 10)[test].mean() >= 0.8


def test_groups_from_one_generator_seldom_differ(random):
    found = [energy_test(*random.poisson(3, (2, 30, 2)), seed)["p"] < 0.05 for seed in range(300)]
    assert 0.02 <= sum(found) / 300 <= 0.08
