import re

import pandas as pd
import pytest

from eraca_dash.study.artifacts import append_artifacts
from eraca_dash.study.names import participant_codes, replacing


def people(count):
    return {"participant": [f"P{n}" for n in range(count)], "size": [1.0] * count}


def test_codes_differ_and_outlast_those_who_join_and_leave(make_study):
    study = make_study(artifacts=people(1500))
    before = participant_codes(study)
    assert len(set(before.values())) == 1500
    assert all(re.fullmatch(r"[A-Z]\d{2,3}", code) for code in before.values())

    append_artifacts(study, pd.DataFrame({"participant": ["A newcomer"], "size": [2.0]}))
    with study.write() as db:
        db.execute("DELETE FROM participants WHERE id <= 700")
    after = participant_codes(study)

    assert after.pop("A newcomer") not in before.values()
    assert len(after) == 800 and after.items() <= before.items()


def test_the_same_names_get_other_codes_in_another_study(make_study):
    one, other = (make_study(artifacts=people(20), name=name) for name in "ab")
    assert participant_codes(one) != participant_codes(other)


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("P1 and P10, not P100", "K01 and K02, not P100"),
        ("p1's log_P1.csv", "K01's log_K01.csv"),
        ("(viewer+) left", "(K03) left"),
        ("Figure 7: a view of All", "Figure 7: a view of All"),
    ],
)
def test_only_whole_names_are_replaced(text, hidden):
    codes = {"P1": "K01", "P10": "K02", "viewer+": "K03", "7": "K04", "a": "K05", "All": "K06"}
    assert replacing(codes)(text) == hidden
