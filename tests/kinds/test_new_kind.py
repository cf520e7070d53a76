"""Follow the recipe in docs/architecture.md on a copy of the product."""

import base64
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import eraca_dash
from eraca_dash.resources import ASSETS

STYLE = ".kind-audio { width: 100% }"
PAGE = """
from eraca_dash import open_study
from eraca_dash.explore.web.details import details
from eraca_dash.kinds.registry import style_sheet
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.in_view import InView
from eraca_dash.plotting.view import ViewState
from eraca_dash.server.app import create_app
from eraca_dash.shell.settings import Settings

study = open_study("songs")
state, _ = ViewState(focus=study.artifacts["id"][0]).resolve(study)
with create_app(Settings.local([study.folder])).server.test_request_context():
    print(details(InView(study, state), Canvas()), style_sheet())
"""


def sound(whose):
    return b"RIFF\0\0\0\0WAVE" + whose.encode()


def add_audio(root):
    package, unwanted = root / "eraca_dash", shutil.ignore_patterns("*.nb?")
    shutil.copytree(Path(eraca_dash.__file__).parent, package, ignore=unwanted)
    shutil.copytree(ASSETS, root / "assets")
    shutil.copy(Path(__file__).with_name("toy_audio.py"), package / "kinds/audio.py")
    (root / "assets/kinds/audio.css").write_text(STYLE)
    features = package / "features.py"
    features.write_text(features.read_text().replace("KINDS = (", 'KINDS = ("kinds.audio",'))


def test_a_new_kind_is_imported_shown_deposited_and_withdrawn(tmp_path, monkeypatch):
    add_audio(tmp_path)
    monkeypatch.setenv("ERACA_HOME", str(tmp_path / "home"))

    def run(*words):
        done = subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def eraca(line):
        return run("-m", "eraca_dash", *line.split())

    def stored(study):
        return {file.read_bytes() for file in (tmp_path / study / "files").iterdir()}

    for name in ("Ann.wav", "Bob.wav", "both.wav", "Cy.bin"):
        (tmp_path / name).write_bytes(sound(name[:-4]))
    (tmp_path / "first.csv").write_text(
        "participant,x,y,clip\nAnn,1.5,2,Ann.wav\nAnn,2.5,1,both.wav\n"
        "Bob,3.5,4,Bob.wav\nBob,4.5,3,both.wav\n"
    )
    (tmp_path / "later.csv").write_text("participant,x,y,take\nCy,5.5,5,Cy.bin\n")
    eraca("import songs --artifacts first.csv")
    eraca("add songs later.csv --audio take")
    everyones = {sound(whose) for whose in ("Ann", "Bob", "both", "Cy")}
    assert stored("songs") == everyones

    page = run("-c", PAGE)
    assert f"data:audio/wav;base64,{base64.b64encode(sound('Ann')).decode()}" in page
    assert STYLE in page

    eraca("export songs -o deposit.zip --content")
    with ZipFile(tmp_path / "deposit.zip") as deposit:
        assert b"Ann" not in deposit.read("artifacts.csv")
    eraca("import again --artifacts deposit.zip")
    assert stored("again") == everyones

    assert "2 recordings" in eraca("withdraw songs Ann --yes")
    assert stored("songs") == everyones - {sound("Ann")}
