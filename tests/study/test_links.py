import time
from urllib.parse import parse_qs, urlsplit

import pytest

from eraca_dash.errors import EracaError
from eraca_dash.study.links import create_link, find_link, list_links, still_active


def test_a_link_is_for_one_person_and_purpose_and_is_not_stored(small_study):
    token = create_link(small_study, " P9 ", "compose", condition="nudged")
    link = find_link(small_study, token, "compose")
    assert (link.participant, link.condition) == ("P9", "nudged")
    assert len(token) >= 43 and token != create_link(small_study, "P9", "compose")
    assert find_link(small_study, token, "debrief") is None
    assert find_link(small_study, token[:-1], "compose") is None
    assert token.encode() not in (small_study.folder / "study.sqlite").read_bytes()
    small_study.refresh()
    assert "P9" not in small_study.participants  # until they make something


def test_a_link_expires(small_study, monkeypatch):
    token, now = create_link(small_study, "P1", "debrief", hours=2), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7190)
    assert find_link(small_study, token, "debrief")
    monkeypatch.setattr(time, "time", lambda: now + 7201)
    assert find_link(small_study, token, "debrief") is None
    assert [link.status for link in list_links(small_study)] == ["expired"]


def test_the_commands_make_list_and_revoke(small_study, eraca):
    folder = small_study.folder
    url = urlsplit(
        eraca("link", "add", folder, "P2", "--url", "https://lab.test/e/").stdout.strip()
    )
    assert (url.netloc, url.path, url.query) == ("lab.test", "/e/debrief", "")
    (token,) = parse_qs(url.fragment)["key"]
    link = find_link(small_study, token, "debrief")
    assert eraca("link", "list", folder).stdout.startswith("1\tP2\tdebrief\t")
    eraca("link", "revoke", folder, 1)
    assert find_link(small_study, token, "debrief") is None
    with small_study.read() as db:
        assert not still_active(db, link)
    assert "no link" in eraca("link", "revoke", folder, 10**30, fails=True).stderr
    assert "erasure" in eraca("link", "add", folder, "P2", "--for", "compose", fails=True).stderr
    assert "give --url" in eraca("link", "add", folder, "P2").stderr


def test_a_name_sends_the_terminal_no_control_code(small_study, eraca):
    eraca("link", "add", small_study.folder, "P\x1b]0;title\x07\x9b9")
    assert eraca("link", "list", small_study.folder).stdout.startswith("1\tP ]0;title  9\t")


@pytest.mark.parametrize(
    "wrong",
    [
        {"participant": " "},
        {"participant": "P" * 201},
        {"purpose": "admin"},
        {"condition": "plain"},
        *({"hours": hours} for hours in (0, -1, float("nan"), float("inf"))),
    ],
)
def test_a_senseless_link_is_refused(make_study, wrong):
    study = make_study(None, {"x": [1.0]})
    with pytest.raises(EracaError):
        create_link(study, **{"participant": "P1", "purpose": "debrief"} | wrong)
    assert list_links(study) == []
