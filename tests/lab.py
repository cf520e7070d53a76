"""What the tests of the lab server share."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import argon2
import pytest
import requests

ROOT = Path(__file__).parents[1]
PASSWORD = "a long password"
WORKERS = 2


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """Import this into a test module: real Argon2, at a cost that suits a hundred sign-ins."""
    cheap = partial(argon2.PasswordHasher, time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr(argon2, "PasswordHasher", cheap)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true value of a check on another process."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@contextmanager
def running(words, port, log, **options):
    """A server, from when it listens. What it prints goes to the file `log`."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            list(map(str, words)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        eventually(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def gunicorn(home, *, port=None, under=(), **environment):
    """`gunicorn app:server` with the shipped configuration."""
    port = port or free_port()
    words = [*under, sys.executable, "-m", "gunicorn", "app:server"]
    settings = {"ERACA_HOME": home, "ERACA_BIND": f"127.0.0.1:{port}", "ERACA_WORKERS": WORKERS}
    environment = os.environ | {key: str(value) for key, value in (settings | environment).items()}
    log = home.parent / f"gunicorn-{port}.log"
    with running(words, port, log, cwd=ROOT, env=environment) as process:
        process.url, process.log = f"http://127.0.0.1:{port}/", log
        yield process


def callback_body(callback, values, changed=None):
    """What Dash's page would send. `values` maps "id" or "id.property" to a value."""

    def filled(part):
        return part | {"value": values.get(_address(part), values.get(part["id"]))}

    named = [
        each.rsplit(".", 1) for each in callback["output"].strip(".").split("...") if "." in each
    ]
    outputs = [{"id": name, "property": prop} for name, prop in named]
    is_list = callback["no_output"] or callback["output"].startswith("..")
    return {
        "output": callback["output"],
        "outputs": outputs if is_list else outputs[0],
        "inputs": list(map(filled, callback["inputs"])),
        "state": list(map(filled, callback["state"])),
        "changedPropIds": [changed or _address(callback["inputs"][0])],
    }


def plot_body(fragment):
    return {"fragment": fragment, "theme": "light", "held": []}


def _address(part):
    return f"{part['id']}.{part['property']}"


class Researcher(requests.Session):
    """Someone signed in, who makes the requests that their browser would."""

    def __init__(self, url, name, password=PASSWORD):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers["Connection"] = "close"  # so that requests spread over the workers
        token = re.search(r'name="csrf_token" value="([^"]+)"', self.get(f"{url}login").text)[1]
        form = {"name": name, "password": password, "csrf_token": token}
        self.post(f"{url}login", data=form).raise_for_status()
        self.headers["X-CSRFToken"] = self.cookies["_csrf_token"]
        self.callbacks = self.get(f"{url}_dash-dependencies").json()

    def body(self, wired_to, values):
        """For the server's callback that `wired_to` ("id.property") triggers or comes from."""

        def ends(callback):
            return [*map(_address, callback["inputs"]), *callback["output"].strip(".").split("...")]

        on_server = [each for each in self.callbacks if not each["clientside_function"]]
        callback = next(each for each in on_server if wired_to in ends(each))
        return callback_body(callback, values, None if wired_to in callback["output"] else wired_to)

    def call(self, wired_to, values):
        body = self.body(wired_to, values)
        return self.post(f"{self.url}_dash-update-component", json=body, timeout=60)

    def plot(self, fragment):
        body = plot_body(fragment)
        return self.post(f"{self.url}plots/explore-plot", json=body, timeout=60).json()

    def upload(self, **tables):
        """Send a CSV file for each table, and give the headers that name the upload."""
        upload = {"X-Upload": self.post(f"{self.url}import/start", json={}).json()["token"]}
        for table, content in tables.items():
            named = upload | {"X-Table": table, "X-Name": f"{table}.csv"}
            self.put(f"{self.url}import/file", content, headers=named).raise_for_status()
        return upload

    def start_import(self, upload, name, *tables):
        asked = {"name": name, "tables": tables}
        self.post(f"{self.url}import/run", json=asked, headers=upload).raise_for_status()

    def import_status(self, upload):
        return self.post(f"{self.url}import/status", json={}, headers=upload).json()
