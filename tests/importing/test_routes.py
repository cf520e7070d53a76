"""The upload routes: who may use them, what they refuse, and what they leave."""

import json
import os
import re
import tracemalloc
from urllib.parse import quote

import pytest

from eraca_dash import limits
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study.study import open_study
from tests.lab import PASSWORD, eventually, quick_hashes  # noqa: F401

TABLE = b"x,y\n1,2\n3,5\n"


class Visitor:
    def __init__(self, server, name=None):
        self.client, self.headers = server.test_client(), {}
        if name:
            token = re.search(r'"csrf_token" value="([^"]+)"', self.client.get("/login").text)[1]
            self.client.post(
                "/login", data={"name": name, "password": PASSWORD, "csrf_token": token}
            )
            self.client.get("/")
            self.headers["X-CSRFToken"] = self.client.get_cookie("_csrf_token").value

    def ask(self, what, **body):
        return self.client.post(f"/import/{what}", json=body, headers=self.headers)

    def start(self, **body):
        self.headers["X-Upload"] = self.ask("start", **body).json["token"]
        return self

    def put(self, name, data=TABLE, table="artifacts", **options):
        headers = self.headers | {"X-Table": table, "X-Name": quote(name)}
        return self.client.put("/import/file", data=data, headers=headers, **options)

    def run(self, **body):
        assert self.ask("run", tables=["artifacts"], **body).status_code == 200
        return eventually(lambda: (now := self.ask("status").json)["state"] != "running" and now)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "server"


@pytest.fixture
def visitor(home):
    return Visitor(create_app(Settings.local([], home=home)).server).start()


def uploaded(home):
    return sorted(path.name for path in home.glob("uploads/*/*/**/*") if path.is_file())


def test_only_editors_import_and_only_into_their_own_studies(home):
    local = Settings.local([], home=home)
    accounts = Accounts(home)
    for name, role in [("maker", "editor"), ("other", "editor"), ("viewer", "viewer")]:
        accounts.add(name, PASSWORD, role)
    server = create_app(Settings((), home, cache=local.cache)).server
    maker, other, viewer = (Visitor(server, name) for name in ("maker", "other", "viewer"))

    maker.start().put("P1.csv")
    other.headers["X-Upload"] = maker.headers["X-Upload"]
    assert "expired" in other.ask("preview", tables=["artifacts"]).text
    assert maker.run(name="rooms")["state"] == "done"
    assert maker.client.get("/import?study=rooms").status_code == 200

    accounts.share("viewer", open_study(home / "studies" / "rooms"))
    assert "Only an editor" in viewer.ask("start").text
    assert "not change it" in viewer.ask("start", study="rooms").text
    other.start().put("P2.csv")
    for what in ("preview", "run"):
        assert "not shared with you" in other.ask(what, study="rooms", tables=["artifacts"]).text
    assert other.ask("run", name="rooms", tables=["artifacts"]).status_code == 400
    assert Visitor(server).ask("start").status_code == 401


@pytest.mark.parametrize(
    "name", ["../a.csv", "/a.csv", "a/../../b.csv", "C:\\a.csv", "", "a" * 300]
)
def test_a_file_cannot_leave_its_upload(visitor, home, name):
    assert "cannot be a file's name" in visitor.put(name).text
    assert not list(home.parent.rglob("*.csv"))


def test_a_second_file_of_one_name_does_not_replace_the_first(visitor):
    visitor.put("log.csv")
    assert "add the folder that holds them" in visitor.put("log.csv", b"x\n1\n").text


def test_a_visitor_cannot_name_a_folder_of_the_server(visitor, home, tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG private")
    visitor.put("t.csv", f"x,picture\n1,{tmp_path / 'a.png'}\n".encode())
    assert visitor.run(name="s", options={"images": str(tmp_path)})["state"] == "done"
    assert not list(home.rglob("*.png"))


def test_too_much_is_refused_before_it_is_read(visitor, home, monkeypatch):
    assert "limited to 20 GB" in visitor.ask("room", files=1, size=21 * 2**30).text
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 2 * len(TABLE))
    assert [visitor.put(f"{name}.csv").status_code for name in "abc"] == [204, 204, 400]
    visitor.ask("remove", table="artifacts", name="a.csv")
    assert visitor.put("c.csv").status_code == 204
    assert uploaded(home) == ["b.csv", "c.csv"]


def test_an_upload_is_streamed(visitor, tmp_path):
    size = 64 * 2**20
    with (tmp_path / "large").open("w+b") as file:
        file.truncate(size)
        tracemalloc.start()
        response = visitor.put("large.csv", None, input_stream=file, content_length=size)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert response.status_code == 204
    assert peak < size / 8


def test_a_failed_import_leaves_nothing(visitor, home):
    visitor.put("t.csv", b"x,y\n1,2\n3,4\n5,6,7\n")
    assert "row 4 has 3 cells" in visitor.run(name="s")["message"]
    visitor.ask("discard")
    assert [*home.glob("studies/*"), *home.glob("uploads/*")] == []


def test_an_import_whose_server_stopped_says_so(visitor, home):
    (folder,) = home.glob("uploads/*")
    (folder / "status.json").write_text(json.dumps({"state": "running"}))
    assert "server stopped" in visitor.ask("status").json["message"]


def test_an_abandoned_upload_is_cleared(visitor, home):
    visitor.put("t.csv")
    (folder,) = home.glob("uploads/*")
    (folder / "running").touch()
    os.utime(folder, (0, 0))
    visitor.start()
    assert uploaded(home) == []


def test_a_quoted_column_name_keeps_its_comma(visitor, home):
    visitor.put("P1.csv", b"1,2\n3,5\n")
    status = visitor.run(name="named", options={"names": '"size, in tiles", gaps'})
    assert status["state"] == "done"
    (folder,) = home.rglob("named")
    assert set(open_study(folder).metrics) == {"size, in tiles", "gaps"}
