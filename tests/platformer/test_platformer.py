"""The bundled generator, and what its demo is said to show."""

import shlex

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import eraca_dash as eraca
from eraca_dash.platformer import LEGEND, STYLES, level
from eraca_dash.platformer.__main__ import main
from eraca_dash.server.demo import CARS, LEVELS, POEMS, build_demo, demo_folder
from eraca_dash.study.corpus import is_about_generators
from eraca_dash.study.study import open_study
from tests.test_docs import blocks

SHARES = st.floats(0, 1)


def can_be_finished(rows):
    """By someone who jumps three tiles up onto a near place, or over four onto a level one."""
    floors = {
        (x, y)
        for y in range(1, len(rows))
        for x, tile in enumerate(rows[y])
        if tile in "X#" and rows[y - 1][x] not in "X#"
    }
    reached = {place for place in floors if place[0] == 0}
    for x, y in sorted(floors):
        if any(x - a <= (5 if b - y <= 1 else 3) and b - y <= 3 for a, b in reached):
            reached.add((x, y))
    return max(reached)[0] == len(rows[0]) - 1


def test_the_jumper_is_stopped_by_a_wide_pit_and_a_high_wall():
    assert can_be_finished(["------", "X----X"])
    assert not can_be_finished(["-------", "X-----X"])
    assert not can_be_finished(["--", *["-X"] * 4, "XX"])


@given(st.integers(0, 2**32), st.sampled_from(list(STYLES)), SHARES, SHARES, SHARES)
def test_any_level_is_whole_repeatable_and_can_be_finished(seed, style, hills, pits, danger):
    made = level(seed, style, hills, pits, danger)
    rows = made.split("\n")
    assert made == level(seed, style, hills, pits, danger)
    assert list(map(len, rows)) == [64] * 14 and set("".join(rows)) <= set(LEGEND)
    assert can_be_finished(rows)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "demo" / LEVELS
    build_demo(folder)
    return eraca.open_study(folder)


def test_a_server_starts_without_building_it(tmp_path, monkeypatch):
    monkeypatch.setenv("ERACA_HOME", str(tmp_path))
    for name in (POEMS, CARS):
        (tmp_path / "demo" / name).mkdir(parents=True)
    assert {path.name for path in demo_folder().iterdir()} == {POEMS, CARS}


def test_each_parameter_does_what_the_manual_says(demo):
    rows = demo.backdrop.take(range(demo.backdrop.rows))
    low_to_high = {name: pd.cut(rows[name], 5, labels=False) for name in demo.parameters}
    assert rows["roughness"].groupby(low_to_high["hills"]).mean().is_monotonic_increasing
    gaps = rows["gaps"].groupby(low_to_high["pits"]).mean()
    assert gaps[2] > 1.5 * max(gaps[0], gaps[4])
    enemies = rows["enemies"].groupby([low_to_high["pits"], low_to_high["danger"]]).mean()
    assert enemies[0, 4] - enemies[0, 0] > 4 * (enemies[4, 4] - enemies[4, 0]) > 0


def test_the_corpus_is_simulated_and_nearest_to_its_own_style(demo):
    assert demo.is_simulated and demo.artifacts["name"].str.startswith("simulated-").all()
    findings = eraca.analyze(demo)
    assert findings["reference"][0]["group"] == "meadow"
    unreached = demo.artifacts.set_index("id")["name"][findings["corpus"]["unreached"]]
    assert {"simulated-treasure-room", "simulated-last-maze"} == set(unreached)


def test_the_manuals_commands_make_both_studies(tmp_path, monkeypatch, eraca):
    monkeypatch.chdir(tmp_path)
    write, *imports = map(shlex.split, blocks("docs/platformer.md", "sh")[0].splitlines())
    assert CliRunner().invoke(main, write[3:]).exit_code == 0
    assert "not empty" in CliRunner().invoke(main, write[3:]).output
    for words in imports:
        eraca(*words[1:])
    folders, table = open_study("from-folders"), open_study("from-table")
    assert folders.backdrop.groups == table.backdrop.groups == dict.fromkeys(STYLES, 100)
    assert sorted(folders.backdrop.column("leniency")) == sorted(table.backdrop.column("leniency"))
    assert (len(folders.artifacts), table.parameters) == (30, ["hills", "pits", "danger"])
    assert is_about_generators(folders)
