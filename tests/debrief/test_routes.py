import os
from urllib.parse import unquote, urlencode

import pandas as pd
import pytest

from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.storage import list_notes
from eraca_dash.importing.uploads import start_upload
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study.folders import rename_folder
from eraca_dash.study.links import create_link, revoke_link
from eraca_dash.study.study import open_study
from tests.studies import append_artifacts

ROOM = "/debrief/room/{}?study=rooms&person=key{}"
NOTE = {"id": "n", "writer": "w", "edit": 1, "age": 0, "text": "queued"}


@pytest.fixture
def client(small_study, tmp_path):
    with small_study.write(redraw=False) as db:
        db.execute("UPDATE participants SET key = 'key' || id")
    return create_app(Settings.local([tmp_path], home=tmp_path / "home")).server.test_client()


class Screen:
    """Asks as a browser does, by a link or as the researcher."""

    def __init__(self, client, token=None, study="rooms", person=1):
        self.client, self.version = client, ""
        self.url = "/debrief/scene?" if token is not None else ROOM.format("scene", person)
        self.headers = {"X-Eraca-Link": urlencode({"study": study, "key": token})}
        self.first = self.ask(afresh=True)
        self.version = self.first.json["deck"]["version"] if self.first.is_json else ""

    def ask(self, seen="", **body):
        url = f"{self.url}&version={self.version}&seen={seen}"
        return self.client.open(
            url, method="POST" if body else "GET", json=body, headers=self.headers
        )


def test_a_link_opens_bare_follows_the_reveals_and_can_make_none(client, small_study):
    room = Screen(client)
    room.ask(backdrop=True, path=True, prompt="Rehearsed")
    tablet = Screen(client, create_link(small_study, "P1", "debrief"))
    bare = tablet.first.json["scene"]
    assert (bare["backdrop"], bare["path"], bare["prompt"]) == (False, False, "")

    assert tablet.ask(at=2, backdrop=True, prompt="Mine", example=5).json["scene"] == bare | {
        "at": 2
    }
    room.ask(backdrop=True)
    followed = tablet.ask().json
    assert followed["scene"] == bare | {"at": 2, "backdrop": True}
    assert tablet.ask(seen=followed["seen"]).status_code == 204
    assert tablet.ask(afresh=False).json["scene"]["backdrop"]  # a reload keeps its place
    assert notes_and_log(small_study)["by"].tolist() == [
        *("researcher", "researcher", "participant", "participant", "researcher", "participant")
    ]


def test_a_link_is_sent_the_same_bytes_whatever_others_and_the_researcher_do(client, small_study):
    def received():
        tablet = Screen(client, create_link(small_study, "P2", "debrief"))
        return [tablet.first.data, tablet.ask(at=3).data, client.get("/debrief").data]

    before = received()
    append_artifacts(small_study, pd.DataFrame({"participant": "A1", "width": [1e6], "new": 1.0}))
    Screen(client, person=1).ask(backdrop=True)
    note = {"id": "n", "writer": "w", "edit": 1, "age": 0, "text": "seems unsure"}
    assert client.post(ROOM.format("notes", 2), json=note).status_code == 204
    assert client.post(ROOM.format("withdrawal", 3), json={"name": "P3"}).status_code == 200
    assert received() == before


def test_every_dead_link_gets_the_same_refusal(client, small_study, make_study):
    make_study(None, {"participant": ["P1"], "x": [1.0]}, name="other")
    revoked, withdrawn, live = (
        create_link(small_study, name, "debrief") for name in ("P1", "P2", "P3")
    )
    revoke_link(small_study, 1)
    client.post(ROOM.format("withdrawal", 2), json={"name": "P2"})
    tokens = [revoked, withdrawn, "", live[:-1], create_link(small_study, "P3", "compose")]
    screens = [Screen(client, token) for token in tokens]
    screens += [Screen(client, live, study) for study in ("other", "missing")]
    assert len({(each.first.status_code, each.first.data) for each in screens}) == 1
    assert screens[0].first.status_code == 403
    assert Screen(client, live).first.status_code == 200


def test_a_link_made_early_waits_and_a_new_artifact_keeps_the_place(client, small_study):
    token = create_link(small_study, "P9", "debrief")
    assert Screen(client, token).first.status_code == 409
    own = pd.DataFrame(
        {"participant": "P9", "order": [5, 6, 1], "width": [1.0, 2, 3], "doors": 1.0}
    )
    append_artifacts(small_study, own[:2])
    tablet = Screen(client, token)
    tablet.ask(at=1)
    append_artifacts(small_study, own[2:])
    caught_up = tablet.ask(at=0).json  # a step in the old deck would name the wrong artifact
    assert (len(caught_up["deck"]["artifacts"]), caught_up["scene"]["at"]) == (3, 2)


def test_the_presenting_window_is_not_sent_the_reasons(client):
    assert "Most unusual" in client.get(ROOM.format("reasons", 1)).text
    offered = client.get(ROOM.format("questions", 1)).json[0]
    assert {key for question in offered for key in question} == {"prompt", "at", "example"}


def test_withdrawal_needs_the_name_and_empties_the_cache(client, small_study):
    cache = client.application.extensions["eraca"].cache
    cache.set("findings", ["P1"])
    assert client.post(ROOM.format("withdrawal", 1), json={"name": "P2"}).status_code == 400
    assert small_study.is_current()
    assert "6 artifacts" in client.post(ROOM.format("withdrawal", 1), json={"name": "P1"}).text
    assert cache.get("findings") is None
    assert client.get(ROOM.format("notes", 1)).status_code == 410


def test_withdrawal_drops_abandoned_uploads_but_not_one_under_way(client, tmp_path):
    uploads = tmp_path / "home" / "uploads"
    start_upload(uploads, "")
    (abandoned,) = uploads.iterdir()
    start_upload(uploads, "")
    os.utime(abandoned, (0, 0))
    client.post(ROOM.format("withdrawal", 1), json={"name": "P1"})
    assert not abandoned.exists() and len(list(uploads.iterdir())) == 1


@pytest.mark.parametrize("route", ["scene", "notes", "plan", "withdrawal"])
def test_a_malformed_request_is_refused_plainly(client, route):
    wrong = {"at": 1e400, "id": 3, "pairs": "xy", "name": None}
    assert client.post(ROOM.format(route, 1), json=wrong).status_code == 400
    if route != "plan":
        nobody = client.post(ROOM.format(route, 10**30), json={})
        assert nobody.status_code == (409 if route == "notes" else 410)


def test_a_note_queued_by_number_is_filed_only_where_its_artifact_agrees(client, small_study):
    def send(number, artifact):
        url = f"/debrief/room/notes?study=rooms&person={number}&"
        return client.post(url, json=NOTE | {"artifact": artifact}).status_code

    ids = small_study.artifacts["id"]
    assert [send(2, ids[0]), send(2, "lost in a restore"), send(9, "likewise")] == [409] * 3
    assert notes_and_log(small_study).empty
    assert send(2, ids[6]) == 204
    assert [note.text for note in list_notes(small_study, 2)] == ["queued"]
    client.post(ROOM.format("withdrawal", 1), json={"name": "P1"})
    assert send(1, ids[0]) == 410
    assert client.post(ROOM.format("notes", 1), json=NOTE | {"name": "P1"}).status_code == 410


def test_a_queued_note_follows_a_renamed_study_past_its_namesake(client, small_study, make_study):
    renamed = open_study(rename_folder(small_study, "halls"))
    assert client.post(ROOM.format("notes", 1), json=NOTE).status_code == 204
    namesake = make_study(None, {"participant": ["P1"], "x": [1.0]}, name="rooms")
    assert client.post(ROOM.format("notes", 1), json=NOTE | {"id": "m"}).status_code == 204
    old = NOTE | {"id": "o", "artifact": renamed.artifacts["id"][0]}
    assert client.post("/debrief/room/notes?study=rooms&person=1", json=old).status_code == 204
    assert (len(list_notes(renamed, 1)), list_notes(namesake, 1)) == (3, [])


def test_a_late_mark_is_logged_once_at_its_time_and_changes_no_screen(client, small_study):
    room = Screen(client)
    shown = room.ask(at=2, backdrop=True).json["scene"]
    for _ in range(2):
        client.post(ROOM.format("recording", 1), json={"id": "m", "age": 600})
    log = notes_and_log(small_study)
    assert log["event"].tolist() == ["recording", "opened", "shown"]
    assert log["seconds"][1] == pytest.approx(600, abs=30)
    assert room.ask().json["scene"] == shown


def test_a_download_keeps_its_name(client, small_study):
    with small_study.write() as db:
        db.execute("UPDATE participants SET name = ? WHERE id = 1", ('山田/"太郎\n',))
    for route, name in [("debrief.html", "debrief-{}.html"), ("notes.csv", "notes-{}.csv")]:
        header = client.get(ROOM.format(route, 1)).headers["Content-Disposition"]
        assert unquote(header.partition("filename*=UTF-8''")[2]) == name.format("山田__太郎_")
