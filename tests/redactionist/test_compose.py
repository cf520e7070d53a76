from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from eraca_dash.redactionist.api import erasure_study
from eraca_dash.redactionist.compose import set_nudge
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study.links import create_link, list_links, revoke_link
from eraca_dash.study.study import open_study

POEM = [0, 2, 3, 4]


@pytest.fixture
def study(tmp_path):
    return erasure_study(tmp_path / "rivers", "The cold river carries lanterns, and we are slow.")


@pytest.fixture
def ask(study, tmp_path):
    server = create_app(Settings.local([study.folder], home=tmp_path / "home")).server

    def post(token, step, **body):
        headers = {"X-Eraca-Link": f"study=rivers&key={token}"}
        return server.test_client().post(f"/compose/{step}", json=body, headers=headers)

    return post


def saved(study):
    return open_study(study.folder).artifacts


def test_people_saving_together_lose_nothing_and_a_repeat_counts_once(study, ask):
    tokens = [create_link(study, name, "compose") for name in ("P1", "P2")]
    saves = [(token, str(key)) for key in range(5) for token in tokens for _ in range(2)]
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda save: ask(save[0], "save", kept=POEM, key=save[1]), saves)
    assert {answer.status_code for answer in answers} == {200}
    poems = saved(study)
    assert poems["participant"].tolist() == ["P1"] * 5 + ["P2"] * 5
    assert poems["order"].tolist() == [1, 2, 3, 4, 5] * 2
    assert poems.groupby("participant")["time"].is_monotonic_increasing.all()
    twin = study.backdrop.take([study.backdrop.label("words").to_pylist().index("0 2 3 4")])
    assert np.array_equal(poems[list(study.metrics)][:1], twin[list(study.metrics)])


@pytest.mark.parametrize(
    "body",
    [
        {"kept": [0, 2], "key": "a"},
        {"kept": [0, 2, 3, 4, 10**30], "key": "a"},
        {"kept": "0 2 3 4", "key": "a"},
        {"kept": POEM},
    ],
)
def test_only_a_whole_poem_is_saved(study, ask, body):
    assert ask(create_link(study, "P1", "compose"), "save", **body).status_code == 400
    assert saved(study).empty


def test_only_a_live_compose_link_works(study, ask):
    revoked = create_link(study, "P1", "compose")
    revoke_link(study, list_links(study)[0].id)
    for token in (revoked, create_link(study, "P1", "debrief"), ""):
        for step in ("start", "save"):
            answer = ask(token, step, kept=POEM, key="a")
            assert answer.status_code == 403
            assert "river" not in answer.text
    assert saved(study).empty


def test_a_participant_learns_nothing_of_the_others(study, ask):
    set_nudge(study, "", "hint", True)
    own, other = (create_link(study, name, "compose") for name in ("P1", "P2"))
    alone = [ask(own, step, kept=[0]).text for step in ("start", "draft")]
    assert ask(other, "save", kept=POEM, key="a").json["saved"] == 1
    assert [ask(own, step, kept=[0]).text for step in ("start", "draft")] == alone


def test_nudges_are_off_until_their_condition_has_them(study, ask):
    plain, nudged = (create_link(study, "P1", "compose", condition=name) for name in "ab")
    for nudge in ("jump", "hint"):
        set_nudge(study, "b", nudge, True)
    assert ask(plain, "draft", kept=[0]).json["hint"] is None
    assert ask(plain, "jump", kept=POEM).status_code == 400
    assert ask(nudged, "jump", kept=POEM).json["kept"] == [6, 7, 8]

    ask(plain, "save", kept=POEM, key="a")
    assert ask(nudged, "draft", kept=[0]).json["hint"] in (1, 8)  # "cold" or "slow": not yet used
    ask(nudged, "save", kept=[6, 7, 8], key="b", helps=["jump", "finish"])
    assert saved(study)[["condition", "order", "nudge", "finished"]].values.tolist() == [
        ["a", 1, "none", "by the participant"],
        ["b", 1, "jump", "by the tool"],
    ]
