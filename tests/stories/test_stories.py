"""The simulated tool's effect comes from how it is simulated, whatever the seed."""

import pandas as pd
import pytest
from click.testing import CliRunner

from eraca_dash.stories.__main__ import WRITERS, main
from eraca_dash.stories.simulation import ASSISTED, HEROES, SOLO, ideas


@pytest.mark.parametrize("reliance", [0, 0.7, 1])
def test_two_ideas_share_a_hero_as_often_as_the_reliance_predicts(reliance):
    made = pd.DataFrame(ideas(2_000, reliance, seed=1))
    heroes = made["text"].str.partition(",")[0].groupby(made["condition"])
    shared = heroes.apply(lambda each: (each.value_counts(normalize=True) ** 2).sum())
    # Two of the tool's own picks agree a third of the time, and any other two by chance.
    chance = 1 / len(HEROES)
    assert shared[SOLO] == pytest.approx(chance, abs=0.005)
    assert shared[ASSISTED] == pytest.approx(chance + reliance**2 * (1 / 3 - chance), abs=0.015)


def test_the_files_are_balanced_called_simulated_and_never_overwritten(tmp_path):
    assert CliRunner().invoke(main, [str(tmp_path / "ideas")]).exit_code == 0
    made = pd.read_csv(tmp_path / "ideas/simulated-writers.csv")
    assert set(made.groupby(["condition", "prompt", "order"]).size()) == {WRITERS // 4}
    assert all("simulated" in name.lower() for name in {*made["participant"], *made["condition"]})
    assert "not empty" in CliRunner().invoke(main, [str(tmp_path / "ideas")]).output
