"""A study and a deposit as format version 2 wrote them. The fixture is never rewritten."""

import shutil
import time
from pathlib import Path

import numpy as np
import pytest

import eraca_dash
from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.exporting.views import find_view
from eraca_dash.findings.plan import current_plan
from eraca_dash.study import database
from eraca_dash.study.links import find_link, list_links
from tests.test_format_1 import schema

FIXTURE = Path(__file__).parent / "fixtures" / "format-2"
TOKEN = "u9svDseldcj5xOAmKP5yYmvadhtgzZI7Ck6ekt_RApM"
# Each artifact is the second of two drafts. Row 11 is excluded, and rows from 24 on were withdrawn.
KEPT = np.array([row for row in range(1, 24, 2) if row != 11])


def vectors(rows):
    return np.column_stack([rows % 5, rows % 7, rows * rows % 11])


@pytest.fixture
def study(tmp_path):
    return eraca_dash.open_study(shutil.copytree(FIXTURE / "studies/rooms", tmp_path / "rooms"))


@pytest.fixture(params=["study", "deposit"])
def either(request, study, tmp_path):
    if request.param == "study":
        return study
    return eraca_dash.import_study(tmp_path / "again", deposit=FIXTURE / "deposit.zip")


def test_the_rows_with_their_tasks_drafts_and_vectors(either):
    n, backdrop = np.arange(120), either.backdrop
    assert backdrop.take(n)[["width", "hills", "task", "text", "group"]].to_dict("list") == {
        "width": list(n / 4),
        "hills": list(n % 10 / 10),
        "task": ["hall", "vault"] * 60,
        "text": [f"room {row}" for row in n],
        "group": ["caves"] * 60 + ["towers"] * 60,
    }
    np.testing.assert_array_equal(backdrop.vectors, vectors(n))
    made = either.artifacts.sort_values("width")
    assert made[["width", "task", "text"]].to_dict("list") == {
        "width": list(KEPT * 0.75),
        "task": ["hall" if row % 4 == 1 else "vault" for row in KEPT],
        "text": [f"salle n° {row}" for row in KEPT],
    }
    np.testing.assert_array_equal(either.vectors[made.index], vectors(KEPT))
    drafts = either.drafts.loc[made["id"].iloc[0]]
    assert drafts[["width", "actor"]].to_numpy().tolist() == [[0, "tool"], [0.75, "user"]]
    assert (either.parameters, sorted(either.answers["value"])) == (["hills"], [3, 4, 5])
    assert either.is_simulated and current_plan(either)["metrics"] == ["width", "doors"]
    assert len(eraca_dash.analyze(either)["artifacts"]) == len(KEPT)


def test_what_the_researcher_wrote(study, monkeypatch):
    assert [(each.participant, each.reason) for each in study.exclusions] == [
        ("Simulated 2", "A slip")
    ]
    assert "A simulated note." in notes_and_log(study)["note"].tolist()
    view = find_view(study, "Pinned")
    assert (view.notices, view.state.callouts, view.state.examples) == (
        (),
        ("2544f843eac414",),
        (3,),
    )
    assert view.numbers(study)["selected"].sum() == 5
    (link,) = list_links(study)
    monkeypatch.setattr(time, "time", lambda: link.made + 60)
    assert find_link(study, TOKEN, "debrief") == link


def test_it_knows_its_sources_and_who_withdrew(study, tmp_path):
    rows = [
        f"Simulated {k // 8 + 1},r{k // 2},{['tool', 'user'][k % 2]},{k % 8 + 1},caves,"
        f"{'hall' if k % 4 < 2 else 'vault'},{k * 0.75},{k * 5 % 13},salle n° {k},"
        f'"{vectors(np.array([k]))[0].tolist()}"'
        for k in range(32)
    ]
    header = "participant,room,actor,order,group,task,width,doors,text,vec"
    (tmp_path / "made.csv").write_text("\n".join([header, *rows]), "utf-8")
    assert eraca_dash.add_artifacts(study, tmp_path / "made.csv").ids == []
    assert "Simulated 4" not in study.participants


def test_a_changed_schema_has_a_new_version(tmp_path):
    database.create(tmp_path)
    today, kept = (schema(at / database.FILE_NAME) for at in (tmp_path, FIXTURE / "studies/rooms"))
    assert kept[0] == 2
    assert today == kept or today[0] > 2, "raise FORMAT_VERSION, and migrate version 2"
