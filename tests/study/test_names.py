import re
import unicodedata

import pandas as pd
import pytest

from eraca_dash.study.names import mentions, naming_any, participant_codes, replacing
from tests.studies import append_artifacts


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


@pytest.mark.parametrize(
    ("name", "text", "hidden"),
    [
        ("田中", "これは田中さんの作品", "これはK01さんの作品"),
        ("田中 太郎", "田中太郎が書いた", "K01が書いた"),
        ("林", "林さんの詩", "K01さんの詩"),
        ("김민수", "김민수의 시는 짧다", "K01의 시는 짧다"),
        (unicodedata.normalize("NFD", "김민수"), "김민수가 썼다", "K01가 썼다"),
        ("P1", "参加者P1はP10より速い", "参加者K01はP10より速い"),
        ("P1", "\uff30\uff11の詩", "K01の詩"),
        ("参加者1", "参加者1と参加者12", "K01と参加者12"),
        ("สมชาย", "ของสมชายเอง", "ของK01เอง"),
        ("Ann", "Anna and Joann", "Anna and Joann"),
    ],
)
def test_a_name_is_found_where_no_space_follows_it(name, text, hidden):
    assert replacing({name: "K01"})(text) == hidden
    assert mentions(name, text) == bool(naming_any([name])(text)) == (hidden != text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("7", "what 7 made", True),
        ("7", "row 17", False),
        ("B", "as b said", True),
        ("Maria Lopez", "Maria's second poem", True),
        ("Reader 3", "a reader sees", False),
        ("", "anything", False),
    ],
)
def test_a_doubtful_mention_counts(name, text, expected):
    assert mentions(name, text) is expected


def test_among_many_people_numbers_and_letters_are_no_one():
    names = naming_any(["7", "a", "Maria Lopez"])
    assert names("by Maria") and not names("a poem of 7 lines")
    assert not naming_any([])("anything")
