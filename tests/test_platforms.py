"""What Windows, macOS and a locked-down service do differently, simulated on Linux."""

import ast
import errno
import io
import mimetypes
import os
import shutil
import subprocess
import sys
import threading
import tomllib
from contextlib import suppress
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from eraca_dash.backdrop import kernel
from eraca_dash.errors import EracaError
from eraca_dash.importing.uploads import Upload
from eraca_dash.server.accounts import Accounts
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings
from eraca_dash.study.file_names import check_folder_name
from eraca_dash.study.staging import atomic_write
from eraca_dash.study.study import open_study

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the simulations need Linux")

ROOT = Path(__file__).parents[1]
COLUMNS = {"x": [1.0, 2.0, 4.0], "y": [3.0, 1.0, 2.0], "text": ["a", "b", "c"]}


def python(code, *arguments, **environment):
    words = [sys.executable, "-c", code, *map(str, arguments)]
    run = subprocess.run(words, env=os.environ | environment, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stderr.decode()
    return run.stdout.decode("utf-8")


def in_use(path):
    """Whether this process maps or holds open anything at the path, which Windows would guard."""
    held = [line.split()[-1] for line in Path("/proc/self/maps").read_bytes().decode().splitlines()]
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # closed meanwhile
            held.append(link.readlink())
    return any(f"{each}/".startswith(f"{path}/") for each in held)


@pytest.fixture
def windows_files(monkeypatch):
    """What is open or mapped can be neither renamed, replaced nor deleted."""
    replace, rmtree = os.replace, shutil.rmtree

    def guarded_replace(source, target):
        if in_use(source) or in_use(target):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    def guarded_rmtree(path, ignore_errors=False):
        if not in_use(path):
            rmtree(path, ignore_errors)
        elif not ignore_errors:
            raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "replace", guarded_replace)
    monkeypatch.setattr(shutil, "rmtree", guarded_rmtree)


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    rows = [f"Model Σ{n},{2000 + n // 3},{10 + n + n % 3}" for n in range(30)]
    (tmp_path / "designs.csv").write_text("\n".join(["name,year,speed", *rows]), "utf-8")
    command = "from eraca_dash.cli import main; main()"
    scores = python(command, "surprise", tmp_path / "designs.csv", PYTHONIOENCODING="cp1252")
    assert "Model Σ29" in scores


def test_more_columns_than_a_process_may_open_files(tmp_path):
    code = """
import resource, sys
import pyarrow as pa
from eraca_dash.study.column_writer import ColumnWriter
from eraca_dash.study.columns import Backdrop, Provenance
from pathlib import Path

resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
columns = {f"m{n}": [0.5, n] for n in range(260)} | {f"l{n}": ["", str(n)] for n in range(260)}
writer = ColumnWriter(Path(sys.argv[1]))
writer.write([pa.table(columns)] * 2)
writer.finish(Provenance())
backdrop = Backdrop(writer.folder)
print(sum(backdrop.column(name)[3] for name in backdrop.stats))
print(sum(int(label[3].as_py()) for label in list(map(backdrop.label, backdrop.labels))))
"""
    assert python(code, tmp_path / "backdrop").split() == ["33670.0", "33670"]


def test_a_file_that_the_system_refuses_is_not_called_damaged(make_study):
    import resource

    backdrop = make_study(COLUMNS).backdrop
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(EracaError) as refusal:
            backdrop.column("x")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "Too many open files" in str(refusal.value)
    assert backdrop.column("x").tolist() == COLUMNS["x"]


@pytest.mark.parametrize("suffix", [".js", ".css"])
def test_assets_keep_their_type_whatever_the_registry_says(small_study, tmp_path, suffix):
    mimetypes.add_type("text/plain", suffix)
    app = create_app(
        Settings((small_study.folder,), tmp_path, login=False, cache={"CACHE_TYPE": "SimpleCache"})
    )
    asset = next((ROOT / "assets").rglob(f"*{suffix}")).relative_to(ROOT)
    with app.server.test_client().get(f"/{asset}") as response:
        assert response.mimetype == {".js": "text/javascript", ".css": "text/css"}[suffix]


def test_the_kernel_compiles_where_no_cache_can_be_written(tmp_path):
    shutil.copy(kernel.__file__, tmp_path)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in a folder's place stops even root
    code = """
import sys
sys.path.insert(0, sys.argv[1])
import kernel
print(kernel._compiled(kernel._count.py_func).stats.cache_path)
"""
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked)) | {"NUMBA_CACHE_DIR": ""}
    assert python(code, tmp_path, **nowhere).strip() == "None"
    assert kernel._count.stats.cache_path


def test_a_study_is_replaced_while_its_old_backdrop_is_mapped(make_study, windows_files):
    old = make_study(COLUMNS)
    shown = old.backdrop.column("x")
    folder = make_study(COLUMNS | {"x": [7.0, 8.0, 9.0]}, replace=True).folder
    assert open_study(folder).backdrop.column("x").tolist() == [7, 8, 9]
    assert shown.tolist() == COLUMNS["x"]
    assert len(list(folder.glob("backdrop-*"))) == 2
    del old, shown
    make_study(COLUMNS, replace=True)
    assert len(list(folder.glob("backdrop-*"))) == 1


def test_an_import_follows_one_whose_traceback_still_maps_its_files(make_study, windows_files):
    mapped = []

    def interrupt(done, message):
        if done > 0.98:
            column = next(folder.glob(".study.importing/*/backdrop-*/metric-0.f64"))
            mapped.append(np.memmap(column, mode="r"))
            raise KeyboardInterrupt

    folder = make_study(COLUMNS, name="other").folder.parent
    with pytest.raises(KeyboardInterrupt):
        make_study(COLUMNS, progress=interrupt)
    assert make_study(COLUMNS).backdrop.rows == 3


def test_an_uploads_status_is_not_replaced_while_it_is_read(tmp_path, windows_files, monkeypatch):
    upload, reading, written = Upload(tmp_path), threading.Event(), threading.Event()

    def job(progress):
        reading.wait(30)
        try:
            progress(0.5, "Reading")
        finally:
            written.set()
        return {}

    def slow_read(path, *arguments):
        with path.open(encoding="utf-8") as file:
            reading.set()
            written.wait(0.3)
            return file.read()

    upload.run(job)
    with monkeypatch.context() as patch:
        patch.setattr("eraca_dash.importing.uploads.Path.read_text", slow_read)
        upload.status()
    while (state := upload.status()["state"]) == "running":
        assert written.wait(30)
    assert state == "done"


@pytest.mark.parametrize("name", ["CON", "aux", "Nul.v2", "com1", "LPT² .x"])
def test_no_system_names_a_study_after_a_windows_device(name):
    with pytest.raises(EracaError, match="for a device"):
        check_folder_name(name)
    check_folder_name(f"my {name}")


@pytest.mark.parametrize("name", ["why?", "12:30", "end.", "end "])
def test_only_windows_refuses_its_marks(name, monkeypatch):
    check_folder_name(name)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(EracaError, match="cannot be a folder"):
        check_folder_name(name)


def test_only_windows_refuses_an_upload_named_after_a_device(tmp_path, monkeypatch):
    Upload(tmp_path).receive("backdrop", "aux.csv", io.BytesIO(b"x"), 1)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(EracaError, match="Rename the file"):
        Upload(tmp_path).receive("artifacts", "aux.csv", io.BytesIO(b"x"), 1)


def test_macos_empties_the_drives_cache_before_and_after_a_rename(tmp_path, monkeypatch):
    target, calls = tmp_path / "figure.svg", []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", lambda _, command: calls.append((command, target.exists())))
    with atomic_write(target) as file:
        file.write(b"whole")
    assert calls == [(51, False), (51, True)]


def test_both_databases_ask_for_a_full_sync(small_study, tmp_path):
    for connection in (small_study.write(), Accounts(tmp_path / "home").connect()):
        with connection as db:
            assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "kept").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "kept") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def requirements():
    """By extra, with "" for those that every install has."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    listed = extras["optional-dependencies"] | {"": [x for x in lines if x[:1] not in "#"]}
    return {extra: list(map(Requirement, each)) for extra, each in listed.items()}


def test_every_requirement_has_a_lowest_version():
    everything = [each for extra in requirements().values() for each in extra]
    unbounded = {each.name for each in everything if ">=" not in str(each.specifier)}
    assert unbounded == {"eraca_dash"}


def test_whatever_the_package_imports_is_declared():
    declared = {
        canonicalize_name(name)
        for extra, listed in requirements().items()
        if extra not in ("test", "bench")
        for each in listed
        for name in (each.name, *each.extras)
    }
    imported = set()
    for source in (ROOT / "eraca_dash").rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    assert not {
        module
        for module in imported - sys.stdlib_module_names - {"eraca_dash"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
