import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import requests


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
        assert requests.get(server.url).status_code == 200
        for header in ({"Host": "other.example"}, {"X-Forwarded-For": "192.0.2.1"}):
            assert requests.get(server.url, headers=header).status_code == 403
        server.send_signal(signal.SIGTERM)
        assert server.wait(30) == 0
    printed = (tmp_path / "stderr").read_text()
    loaded = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "dash" in loaded
    assert not loaded & {"argon2", "flask_login", "limits", "numba", "scipy", "joblib"}
    assert "Traceback" not in printed


@pytest.mark.parametrize("options", [["--host", "0.0.0.0"], ["--login"]])
def test_a_server_that_others_can_reach_has_login(serving, small_study, options):
    with serving(small_study.folder, *options) as server:
        answer = requests.get(f"{server.url}_dash-layout")
    assert (answer.status_code, "eraca user add" in answer.text) == (503, True)


def test_a_port_in_use_is_explained(eraca, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = eraca("serve", tmp_path, "--port", taken.getsockname()[1], fails=True)
    assert "already in use" in result.stderr
    assert "--port" in result.stderr
