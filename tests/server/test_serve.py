import os
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

from eraca_dash.server.accounts import Accounts
from tests.lab import PASSWORD, Researcher


@pytest.fixture
def serving(tmp_path):
    @contextmanager
    def start(*arguments):
        words = [sys.executable, "-X", "importtime", "-m", "eraca_dash", "serve", "--port", "0"]
        with (
            (tmp_path / "stderr").open("w") as errors,
            subprocess.Popen(
                [*words, *map(str, arguments)],
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                env=os.environ | {"ERACA_HOME": str(tmp_path / "home")},
            ) as process,
        ):
            try:
                process.address = urlsplit(process.stdout.readline().strip())
                process.url = f"http://127.0.0.1:{process.address.port}/"
                yield process
            finally:
                process.kill()

    return start


def test_by_default_only_this_machine_is_served(serving, small_study, tmp_path):
    with serving(small_study.folder) as server:
        assert server.address.hostname == "127.0.0.1"
        assert requests.get(server.url).status_code == 401
        assert requests.get(server.address.geturl()).status_code == 200
        for header in ({"Host": "other.example"}, {"X-Forwarded-For": "192.0.2.1"}):
            assert requests.get(server.address.geturl(), headers=header).status_code == 403
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 0
    printed = (tmp_path / "stderr").read_text()
    loaded = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "dash" in loaded
    assert not loaded & {"argon2", "flask_login", "numba", "scipy", "joblib"}
    assert "Traceback" not in printed


@pytest.mark.parametrize("options", [["--host", "0.0.0.0"], ["--login"]])
def test_a_server_that_others_can_reach_has_login(serving, small_study, options):
    with serving(small_study.folder, *options) as server:
        answer = requests.get(f"{server.url}_dash-layout")
    assert (answer.status_code, "eraca user add" in answer.text) == (503, True)


def test_only_an_editors_upload_may_be_large(serving, small_study, tmp_path):
    Accounts(tmp_path / "home").add("editor", PASSWORD, "editor")
    Accounts(tmp_path / "home").add("viewer", PASSWORD)
    megabyte = 2**20
    with serving(small_study.folder, "--login") as server:

        def answer(headers, start=b"", route="PUT /import/file"):
            """The status of a request whose body never ends."""
            with closing(HTTPConnection("127.0.0.1", server.address.port, timeout=20)) as stranger:
                stranger.request(*route.split(), headers=headers)
                stranger.send(start)
                return stranger.getresponse().status

        large = {"Content-Length": str(2 * megabyte)}
        assert answer(large) == 413
        assert answer(large | {"Cookie": "eraca_session=made-up", "Expect": "100-continue"}) == 413
        chunk = b"200000\r\n".ljust(megabyte + 1, b"x")
        assert answer({"Transfer-Encoding": "chunked"}, chunk) == 413
        editor, viewer = Researcher(server.url, "editor"), Researcher(server.url, "viewer")
        for person, route in [
            (viewer, "PUT /import/file"),
            (viewer, "POST /_dash-update-component"),
            (editor, "POST /_dash-update-component"),
        ]:
            cookie = {"Cookie": f"eraca_session={person.cookies['eraca_session']}"}
            assert answer(cookie | {"Content-Length": str(5 * megabyte)}, route=route) == 413
        editor.upload(backdrop=b"x\n" + b"1\n" * 3 * megabyte)
    assert f'--study "{small_study.folder}"' in (tmp_path / "stderr").read_text()
    assert max(file.stat().st_size for file in tmp_path.rglob("backdrop.csv")) == 6 * megabyte + 2


def test_a_port_in_use_is_explained(eraca, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = eraca("serve", tmp_path, "--port", taken.getsockname()[1], fails=True)
    assert "already in use" in result.stderr
    assert "--port" in result.stderr
