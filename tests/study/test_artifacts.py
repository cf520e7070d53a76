import csv
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from eraca_dash.errors import EracaError
from eraca_dash.study.artifacts import exclude, include
from eraca_dash.study.csv_out import write_csv
from eraca_dash.study.study import open_study
from tests.studies import append_artifacts


def rows(**columns):
    return pd.DataFrame({"participant": "P9", **columns})


def test_a_file_added_twice_is_not_doubled_but_twins_within_it_stay(small_study):
    first = append_artifacts(small_study, rows(width=[1.0, 1.0]))
    grown = append_artifacts(small_study, rows(width=[1.0, 1.0, 2.0]))
    assert (len(first.ids), len(grown.ids), grown.already_there) == (2, 1, 2)
    assert small_study.artifacts.query("participant == 'P9'")["order"].tolist() == [1, 2, 3]


def test_order_follows_time_even_when_an_earlier_session_comes_late(small_study):
    append_artifacts(
        small_study, rows(time=pd.to_datetime(["2026-05-03", "2026-05-02"]), text=["c", "b"])
    )
    append_artifacts(small_study, rows(time=pd.to_datetime(["2026-05-01"]), text=["a"]))
    theirs = small_study.artifacts.query("participant == 'P9'")
    assert (theirs["text"].tolist(), theirs["order"].tolist()) == (["a", "b", "c"], [1, 2, 3])
    assert theirs["time"].iloc[0] == pd.Timestamp("2026-05-01")


def test_ids_and_colours_are_permanent(small_study):
    ids, people = small_study.artifacts["id"].tolist(), dict(small_study.participants)
    append_artifacts(small_study, pd.DataFrame({"participant": ["A10", "A2"], "fun": [0.1, 0.2]}))
    assert small_study.artifacts["id"].tolist()[:24] == ids
    assert small_study.participants == people | {"A2": 5, "A10": 6}
    assert small_study.artifacts["fun"].isna().sum() == 24


def test_a_corrected_file_keeps_ids_and_exclusions(make_study):
    old = make_study(artifacts=rows(order=[1, 2], width=[1.0, 2.0]))
    ids = old.artifacts["id"].tolist()
    exclude(old, artifact=ids[1], reason="practice")
    new = make_study(artifacts=rows(order=[1, 2], width=[1.0, 2.5]), replace=True)
    assert new.all_artifacts["id"].tolist() == ids
    assert (new.all_artifacts["width"].tolist(), len(new.artifacts)) == ([1.0, 2.5], 1)


def test_exclusions_can_be_undone(small_study):
    artifact = small_study.artifacts["id"].iloc[0]
    exclude(small_study, participant="P2", reason="left early")
    exclude(small_study, artifact=artifact, reason="practice")
    assert len(small_study.artifacts) == 17
    include(small_study, participant="P2")
    assert [(e.participant, e.artifact) for e in small_study.exclusions] == [("P1", artifact)]
    assert len(small_study.artifacts) == 23


def test_writers_at_once_lose_nothing(small_study):
    def save(index):
        append_artifacts(open_study(small_study.folder), rows(width=[float(index)]))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(save, range(16)))
    theirs = open_study(small_study.folder).artifacts.query("participant == 'P9'")
    assert theirs["order"].tolist() == list(range(1, 17))


def test_dates_and_numbers_are_not_mixed_as_times(small_study):
    with pytest.raises(EracaError, match="times are dates"):
        append_artifacts(small_study, rows(time=[3.0]))


def test_csv_keeps_text_as_text_and_numbers_as_numbers():
    file = io.StringIO()
    write_csv(pd.DataFrame({"=a": ["=1+1", "-3", "x\r@y", None], "n": [-1.5, 2, 3, np.nan]}), file)
    file.seek(0)
    assert list(csv.reader(file)) == [
        ["'=a", "n"],
        ["'=1+1", "-1.5"],
        ["-3", "2"],
        ["x\n@y", "3"],
        ["", ""],
    ]
