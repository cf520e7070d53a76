"""Killed workers, a full disk and editors who write at once, on a real gunicorn."""

import itertools
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event

import psutil
import pytest
import requests

from eraca_dash.debrief.storage import list_notes
from eraca_dash.study.study import open_study
from eraca_dash.study.views import saved_views
from tests.lab import WORKERS, Researcher, eventually, gunicorn, program

VIEW = "study=rooms&page=pair"
KEY = "f" * 32


@pytest.fixture
def small_study(small_study):
    with small_study.write() as db:
        db.execute("UPDATE participants SET key = ? WHERE id = 1", (KEY,))
    return open_study(small_study.folder)


def save_note(editor, text):
    note = {"id": text[:30], "writer": "w", "edit": 1, "age": 0, "text": text}
    return editor.post(f"{editor.url}debrief/room/notes?study=rooms&person={KEY}", json=note)


def save_view(editor, name):
    form, headers = {"here": VIEW, "name": name}, {"X-Requested-With": "fetch"}
    return editor.post(f"{editor.url}export/views", form, headers=headers)


def saved(folder):
    study = open_study(folder)
    with study.read() as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert len(study.artifacts) == 24
    return {note.text for note in list_notes(study, 1)} | {view.name for view in saved_views(study)}


def workers_of(server):
    """All of them. gunicorn pauses between starting one and the next."""
    master = psutil.Process(server.pid)
    eventually(lambda: len(master.children()) == WORKERS)
    return master.children()


def kill(workers):
    for worker in workers:
        worker.kill()
    # Until gunicorn reaps them, they are still among its children.
    eventually(lambda: not any(worker.is_running() for worker in workers))


def kill_during_a_write(server, journal):
    """Freeze the workers until one is caught with its transaction half made."""
    workers = workers_of(server)

    def caught():
        for worker in workers:
            worker.suspend()
        eventually(lambda: all(worker.status() == psutil.STATUS_STOPPED for worker in workers))
        if journal.exists():
            return True
        for worker in workers:
            worker.resume()
        return False

    eventually(caught)
    kill(workers)


def test_two_editors_lose_nothing_while_workers_are_killed(home):
    rooms, acknowledged, cut_off, stop = home / "studies" / "rooms", [], [], Event()

    def keep_writing(name, save):
        editor = Researcher(server.url, name)
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            text = f"{name}-{save.__name__}-{number}"
            try:
                save(editor, text).raise_for_status()
                acknowledged.append(text)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                cut_off.append(text)

    def all_have_written_since(start):
        for job in jobs:
            assert not job.done(), job.exception()
        return len({text.rpartition("-")[0] for text in acknowledged[start:]}) == len(jobs)

    with gunicorn(home) as server, ThreadPoolExecutor() as pool:
        writers = itertools.product(["editor", "second"], [save_note, save_view])
        jobs = [pool.submit(keep_writing, *writer) for writer in writers]
        try:
            eventually(lambda: all_have_written_since(0))
            for _ in range(2):
                kill_during_a_write(server, rooms / "study.sqlite-journal")
                eventually(partial(all_have_written_since, len(acknowledged) + len(jobs)))
        finally:
            stop.set()
        for job in jobs:
            job.result()
    assert cut_off
    assert set(acknowledged) <= saved(rooms) <= {*acknowledged, *cut_off}


def test_an_import_whose_worker_is_killed_leaves_nothing_and_can_be_repeated(home):
    table = b"x,y\n" + b"".join(b"%d,%d\n" % (row % 97, row % 89) for row in range(300_000))
    with gunicorn(home) as server:
        editor = Researcher(server.url, "editor")
        upload, workers = editor.upload(backdrop=table), workers_of(server)
        editor.start_import(upload, "new", "backdrop")
        eventually(lambda: list(home.glob("studies/.new.importing/work*/backdrop-*")))
        kill(workers)
        status = editor.import_status(upload)
        assert (status["state"], "Try again" in status["message"]) == ("failed", True)
        assert not (home / "studies" / "new").exists()
        assert editor.plot(VIEW)["layers"]

        editor.start_import(upload, "new", "backdrop")
        eventually(lambda: editor.import_status(upload)["state"] != "running")
        assert editor.plot("study=new&page=pair")["layers"]
        other = Researcher(server.url, "second")
        assert "not shared" in other.plot("study=new")["fault"]
    assert open_study(home / "studies" / "new").backdrop.rows == 300_000
    assert sorted(path.name for path in (home / "studies").iterdir()) == ["new", "rooms"]


def test_a_request_under_way_is_answered_before_the_server_stops(home):
    with gunicorn(home) as server:
        editor = Researcher(server.url, "editor")
        upload = editor.upload() | {"X-Table": "backdrop", "X-Name": "slow.csv"}

        class Slowly:
            def __len__(self):
                return 8

            def __iter__(self):
                yield b"x,y\n"
                eventually(lambda: list(home.glob("uploads/*/totals.json")))
                server.send_signal(signal.SIGTERM)
                eventually(lambda: "term" in server.log.read_text())
                yield b"1,2\n"

        assert editor.put(f"{server.url}import/file", Slowly(), headers=upload).status_code == 204
        assert server.wait(60) == 0


def test_a_full_disk_is_named_and_loses_nothing(home, tmp_path):
    """The server gets a small disk of its own, in a mount namespace that ends with it."""
    own_mounts = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no private mounts")
    disk = tmp_path / "disk"
    disk.mkdir()
    prepare = f'mount -t tmpfs -o size=24m none "{disk}" && cp -a "{home}/." "{disk}" && exec "$@"'
    with gunicorn(disk, under=[*own_mounts, "sh", "-c", prepare, "sh"]) as server:
        inside = Path(f"/proc/{server.pid}/root{disk}")
        editor = Researcher(server.url, "editor")
        save_note(editor, "before").raise_for_status()
        upload = editor.upload(backdrop=b"x,y\n1,2\n3,5\n")
        with suppress(OSError), (inside / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(1 << 16)):
                pass

        assert requests.get(f"{server.url}health").json() == {"status": "the disk is full"}
        assert editor.plot(VIEW)["layers"]
        exclusion = {"here": VIEW, "person": "1", "artifact": "*", "reason": "x"}
        asked = {"name": "new", "tables": ["backdrop"]}
        for answer in [
            save_note(editor, "refused"),
            save_view(editor, "refused"),
            editor.post(f"{server.url}findings/exclude", json=exclusion),
            editor.post(f"{server.url}import/run", json=asked, headers=upload),
        ]:
            assert "disk is full" in answer.text

        (inside / "filler").unlink()
        save_note(editor, "after").raise_for_status()
        assert [path.name for path in (inside / "studies").iterdir()] == ["rooms"]
        shutil.copytree(inside / "studies" / "rooms", tmp_path / "copy")
    assert saved(tmp_path / "copy") == {"before", "after"}
