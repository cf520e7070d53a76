"""A short run of the simulation whose long run is in docs/methods.md."""

import pandas as pd
import pytest

from benchmarks.calibration import (
    CARRY_OVERS,
    TESTS,
    design_verdicts,
    diversity_rate,
    draft_rates,
    simulate,
)
from eraca_dash.compare.groups import energy_test


def test_each_test_fires_on_about_one_null_study_in_twenty():
    rates = simulate([(12, 10)], CARRY_OVERS, None, 50)[list(TESTS)].mean()
    assert rates.between(0.015, 0.08).all(), rates


@pytest.mark.parametrize("test", TESTS)
def test_a_planted_effect_is_found(test):
    assert simulate([(24, 20)], [0.3], test, 10)[test].mean() >= 0.8


def test_a_narrow_task_given_last_is_no_finding():
    rates = pd.DataFrame(design_verdicts("tasks", 12, None, 40)).mean()
    assert (rates <= 0.15).all(), rates


def test_drafts_pass_for_findings_only_where_they_are_denied():
    named, in_question, denied = draft_rates(4)["typicality"]
    assert max(named, in_question) <= 0.25 and denied >= 0.75


def test_diversity_differs_only_where_it_was_made_to():
    assert diversity_rate("vectors", 30, 1, False, 1, 60) <= 0.12
    assert diversity_rate("vectors", 30, 1, False, 0.6, 10) >= 0.8


def test_groups_from_one_generator_seldom_differ(random):
    found = [energy_test(*random.poisson(3, (2, 30, 2)), seed)["p"] < 0.05 for seed in range(300)]
    assert 0.02 <= sum(found) / 300 <= 0.08
