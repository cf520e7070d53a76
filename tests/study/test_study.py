import json
import os
import sqlite3
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from eraca_dash.errors import EracaError
from eraca_dash.importing.create import create_study
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.metrics import Metric, title_from
from eraca_dash.study.study import open_study

NEW = {"width": [1.0, 2.0], "height": [3.0, 5.0]}


def test_a_backdrop_does_not_depend_on_how_it_was_batched(tmp_path):
    table = pa.table({"x": np.arange(9.0), "text": list("abcdefghi"), "group": list("aaabbbccc")})
    whole = create_study(tmp_path / "a", backdrop=[table]).backdrop
    parts = create_study(tmp_path / "b", backdrop=table.to_batches(2)).backdrop
    assert (parts.hash, parts.groups) == (whole.hash, {"a": 3, "b": 3, "c": 3})
    assert parts.take([4]).loc[4].to_dict() == {"x": 4.0, "text": "e", "group": "b"}


def test_a_column_that_one_file_lacks_is_missing_in_its_rows(tmp_path):
    batches = [pa.table({"x": [1.0]}), pa.table({"y": [2.0], "note": ["n"], "group": ["g"]})]
    backdrop = create_study(tmp_path / "s", backdrop=batches).backdrop
    assert backdrop.take([0, 1]).isna().to_numpy().tolist() == [
        [False, True, True, False],
        [True, False, False, False],
    ]
    assert backdrop.groups == {"(no group)": 1, "g": 1}


def test_column_stats_equal_numpy_far_from_zero(make_study):
    values = np.random.default_rng(0).normal(1.7e9, 3, 300_000)
    stats = make_study({"x": np.append(values, [np.nan, -np.inf])}).backdrop.stats["x"]
    assert (stats.min, stats.max, stats.missing, stats.step) == (min(values), max(values), 2, None)
    assert (stats.mean, stats.std) == pytest.approx((values.mean(), values.std()), rel=1e-7)


def test_a_study_is_replaced_only_when_asked(small_study, make_study):
    with pytest.raises(EracaError, match="--replace"):
        make_study(NEW, name="rooms")
    assert open_study(small_study.folder).backdrop.rows == 2000


def test_a_folder_that_is_no_study_is_never_written_over(tmp_path, make_study):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "thesis.tex").write_text("mine")
    with pytest.raises(EracaError, match="is not a study"):
        make_study(NEW, replace=True)


def test_a_new_backdrop_keeps_all_that_changes(small_study, make_study):
    small_study.save_metrics(Metric("width", "Room width", "In tiles"))
    exclude(small_study, participant="P2", reason="pilot")
    study = make_study(NEW, name="rooms", replace=True)
    assert study.backdrop.rows == 2
    assert study.artifacts["id"].tolist() == small_study.artifacts["id"].tolist()
    assert study.metrics["width"].title == "Room width"
    assert len(list(study.folder.glob("backdrop-*"))) == 1


def test_a_full_disk_leaves_the_old_study_whole_and_no_new_one(small_study, tmp_path):
    def filling():
        yield pa.table(NEW)
        raise OSError(28, "No space left on device")

    before = sorted(tmp_path.rglob("*"))
    for name in ("rooms", "fresh"):
        with pytest.raises(EracaError, match="No space left"):
            create_study(tmp_path / name, backdrop=filling(), replace=True)
    assert sorted(tmp_path.rglob("*")) == before
    assert small_study.is_current()


def test_a_kill_before_the_last_commit_leaves_the_old_study_whole(small_study, make_study):
    script = f"""
import os, pandas, pyarrow
from eraca_dash.study import database
from eraca_dash.importing.create import create_study
database.new_revision = lambda db: os._exit(9)
create_study({str(small_study.folder)!r}, backdrop=[pyarrow.table({NEW})],
             artifacts=pandas.DataFrame({NEW}), replace=True)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    study = open_study(small_study.folder)
    assert (len(study.backdrop.column("doors")), len(study.artifacts)) == (2000, 24)
    study = make_study(NEW, name="rooms", replace=True)
    assert {path.name for path in study.folder.iterdir()} == {
        "study.sqlite",
        study.backdrop.folder.name,
    }


def test_a_newer_format_gets_a_clear_message(small_study, eraca):
    with sqlite3.connect(small_study.folder / "study.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    assert "Upgrade eraca_dash" in eraca("info", small_study.folder, fails=True).stderr


def test_a_truncated_column_gets_a_clear_message(small_study):
    os.truncate(small_study.backdrop.folder / "metric-0.f64", 80)
    with pytest.raises(EracaError, match="missing or damaged"):
        open_study(small_study.folder).backdrop.column("width")


def test_info_takes_ranges_from_the_backdrop_alone(make_study, eraca):
    artifacts = pd.DataFrame({"participant": ["P1"], "width": [99.0], "fun": [4.0]})
    folder = make_study(NEW, artifacts).folder
    info = json.loads(eraca("info", folder, "--json").stdout)
    assert (info["backdrop_rows"], info["groups"], info["participants"]) == (2, {}, {"P1": 1})
    assert (info["metrics"]["width"]["min"], info["metrics"]["width"]["max"]) == (1, 2)
    assert "artifacts only" in eraca("info", folder).stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("avgWordPosition", "Average word position"),
        ("jump_count", "Jump count"),
        ("A* Length", "A* Length"),
        ("MentalLoad", "Mental load"),
        ("pH", "pH"),
        ("x", "x"),
    ],
)
def test_titles_are_words(name, title):
    assert title_from(name) == title


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from eraca_dash.cli import main; main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'pandas', 'flask', 'pyarrow'} & set(sys.modules)"
    )
    assert "info" in subprocess.check_output([sys.executable, "-c", script], text=True)
