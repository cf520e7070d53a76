"""A server's home as format version 1 wrote it. The fixture is never rewritten."""

import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eraca_dash import add_artifacts
from eraca_dash.backdrop.counts import count_afresh
from eraca_dash.backdrop.grid import make_grid
from eraca_dash.backdrop.precomputed import counts_for
from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.plan import DebriefPlan, debrief_plan
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.exporting.views import find_view
from eraca_dash.findings.plan import current_plan
from eraca_dash.server import accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study import database
from eraca_dash.study.links import find_link, list_links
from eraca_dash.study.metrics import Metric
from eraca_dash.study.names import participant_codes
from eraca_dash.study.settings import Setting
from eraca_dash.study.study import Exclusion, open_study
from eraca_dash.study.views import saved_views
from tests.lab import PASSWORD
from tests.studies import append_artifacts

FIXTURE = Path(__file__).parent / "fixtures" / "format-1"
TOKEN = "-udBAfzyRXhNegtsFo6QecOXN_ENY5ke3L_AdSIEhTQ"
PEOPLE = [f"Simulated {number}" for number in (1, 2, 3, 4)]


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "home")


@pytest.fixture
def study(home):
    return open_study(home / "studies" / "rooms")


def test_the_backdrop(study):
    n, backdrop = np.arange(200), study.backdrop
    assert backdrop.take(n).drop(columns="height").to_dict("list") == {
        "width": list(n / 4),
        "doors": list(n * 7 % 13),
        "style": ["light", "dark"] * 100,
        "text": [f"room {row}" for row in n],
        "group": ["caves"] * 120 + ["towers"] * 80,
    }
    heights = np.where(n == 5, np.nan, n * n % 31 / 2)
    np.testing.assert_array_equal(backdrop.column("height"), heights)
    assert (backdrop.stats["height"].missing, backdrop.stats["doors"].step) == (1, 1)
    assert backdrop.groups == {"caves": 120, "towers": 80}
    grids = [make_grid(backdrop, "width", "doors")]
    (stored,), (fresh,) = counts_for(backdrop, grids), count_afresh(backdrop, grids)
    np.testing.assert_array_equal(stored.hexagons, fresh.hexagons)


def test_the_artifacts_and_exclusions(study):
    k = np.arange(24)
    made = {
        "participant": list(np.repeat(PEOPLE, 6)),
        "condition": (["plain"] * 3 + ["nudged"] * 3) * 4,
        "order": [1, 2, 3] * 8,
        "time": list(pd.date_range("2026-03-02 10:00", periods=24, freq="5min")),
        "width": list(k * 1.5),
        "doors": list(k * 5.0 % 13),
        "height": list(k % 7 / 2),
        "mood": ["calm", "busy"] * 12,
        "text": [f"salle n° {row}" for row in k],
    }
    assert study.all_artifacts.sort_values("time")[list(made)].to_dict("list") == made
    assert study.exclusions == [
        Exclusion("Simulated 4", None, "Left early", "2027-01-02"),
        Exclusion("Simulated 2", "2d55a37e4b2828", "A slip", "2027-01-02"),
    ]
    assert set(study.artifacts["text"]) == set(made["text"][:18]) - {"salle n° 7"}
    assert participant_codes(study) == dict(zip(PEOPLE, ["L62", "F59", "W48", "E12"], strict=True))
    assert append_artifacts(study, pd.DataFrame(made)).ids == []  # it knows its own rows again


def test_what_the_researcher_wrote(study):
    assert study.is_simulated
    assert study.metrics["width"] == Metric("width", "Room width", "In tiles")
    assert study.visible_metrics == ["width", "doors"]
    plan = current_plan(study)
    assert (plan["metrics"], plan["saved"]) == (["width", "doors"], "2027-01-02")
    assert debrief_plan(study) == DebriefPlan(
        [["width", "doors"]], ["Which would you keep?"], {"doors": "Ways out"}
    )
    assert [(view.name, view.caption) for view in saved_views(study)] == [
        ("Overview", "Simulated participants over the backdrop."),
        ("Paths", ""),
    ]
    paths = find_view(study, "Paths").state
    assert (paths.page, paths.x, paths.y) == ("trajectories", "doors", "width")
    log = notes_and_log(study)[["event", "by", "note", "text", "backdrop"]]
    assert log.to_numpy().tolist() == [
        ["opened", "editor", "", "salle n° 1", True],
        ["note", "editor", "A simulated note.\nIts second line.", "salle n° 1", True],
    ]


def test_the_link_works_in_its_day(study, monkeypatch):
    (link,) = list_links(study)
    assert (link.participant, link.expires - link.made) == ("Simulated 1", 24 * 3600)
    monkeypatch.setattr(time, "time", lambda: link.made + 60)
    assert find_link(study, TOKEN, "debrief") == link


@pytest.mark.parametrize("role", ["editor", "viewer"])
def test_each_account_signs_in_to_its_share(home, study, role):
    settings = Settings((home / "studies",), home, cache=Settings.local([], home=home).cache)
    client = create_app(settings).server.test_client()
    notes = "/debrief/room/notes.csv?study=rooms"
    assert client.get(notes).status_code == 401
    token = re.search(r'name="csrf_token" value="([^"]+)"', client.get("/login").text)[1]
    client.post("/login", data={"name": role, "password": PASSWORD, "csrf_token": token})
    assert "A simulated note." in client.get(notes).text
    assert accounts.Accounts(home).find(role).studies == {"rooms": (study.identity, role)}


def held(study):
    return (
        study.all_artifacts.to_csv(),
        notes_and_log(study).to_csv(),
        *(study.participants, study.exclusions, study.metrics),
        *(saved_views(study), list_links(study), participant_codes(study)),
    )


def test_reading_changes_nothing_and_the_first_write_migrates_all(study, tmp_path):
    file = study.folder / database.FILE_NAME
    before = held(study)
    assert file.read_bytes() == (FIXTURE / "studies/rooms" / file.name).read_bytes()
    study.save_setting(Setting("written", 0), True)
    assert held(study) == before
    database.create(tmp_path)
    assert schema(file) == schema(tmp_path / file.name)


def test_the_id_of_someone_who_withdrew_is_not_used_again(study):
    with closing(sqlite3.connect(study.folder / database.FILE_NAME)) as db:
        db.executescript("PRAGMA foreign_keys = ON; DELETE FROM participants WHERE id = 4")
    append_artifacts(study, pd.DataFrame({"participant": ["Simulated 5"], "width": 1.0}))
    assert study.participants["Simulated 5"] == 5


KILLED_MIGRATION = """
import os, sys
from eraca_dash.study import migration, study
from eraca_dash.study.settings import Setting
whole = migration.migrate
def killed(db, schema):
    db.execute("PRAGMA cache_size = 1")  # So that changed pages reach the file early.
    whole(db, schema)
    os._exit(9)
migration.migrate = killed
study.open_study(sys.argv[1]).save_setting(Setting("written", 0), True)
"""


def test_a_killed_migration_leaves_the_study_whole(study):
    before = held(study)
    assert subprocess.run([sys.executable, "-c", KILLED_MIGRATION, study.folder]).returncode == 9
    assert (study.folder / "study.sqlite-journal").exists()
    assert held(open_study(study.folder)) == before


@pytest.mark.parametrize(
    "options", [{}, {"missing": 0}, {"order": "none"}, {"condition": "mood", "order": "none"}]
)
def test_the_original_file_adds_nothing_and_can_then_be_corrected(study, tmp_path, options):
    made = study.all_artifacts.sort_values("time").drop(columns=["id", "group"])
    ids = set(study.all_artifacts["id"])
    made.to_csv(tmp_path / "made.csv", index=False)
    assert add_artifacts(study, tmp_path / "made.csv", **options).ids == []
    made[1:].to_csv(tmp_path / "made.csv", index=False)
    assert add_artifacts(study, tmp_path / "made.csv", yes=True).removed == 1
    assert set(study.all_artifacts["id"]) < ids


def test_a_withdrawal_leaves_no_name(study):
    withdraw(study, "Simulated 1", lambda: True)
    assert b"Simulated 1" not in (study.folder / database.FILE_NAME).read_bytes()


def schema(file):
    with closing(sqlite3.connect(file)) as db:
        statements = [sql for (sql,) in db.execute("SELECT sql FROM sqlite_master") if sql]
        (version,) = db.execute("PRAGMA user_version").fetchone()
    return version, sorted(re.sub(r"--.*|\s", "", sql) for sql in statements)


@pytest.mark.parametrize(
    ("file", "create"),
    [("studies/rooms/study.sqlite", database.create), ("accounts.sqlite", accounts.Accounts)],
)
def test_a_changed_schema_has_a_new_version(home, tmp_path, file, create):
    create(tmp_path)
    today, kept = schema(tmp_path / Path(file).name), schema(home / file)
    assert kept[0] == 1
    assert today == kept or today[0] > 1, "raise FORMAT_VERSION, and migrate version 1"
