"""The code in the manual runs as it is printed."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from eraca_dash.study.study import open_study

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    """A page's code blocks, but for those that follow `<!-- not run -->`."""
    text = (ROOT / page).read_text("utf-8")
    found = re.findall(rf"(<!-- not run -->\s*)?^```{language}\n(.*?)^```", text, re.M | re.S)
    return [code for skipped, code in found if not skipped]


def run_as_script(page, folder):
    code = blocks(page, "python")
    assert code, f"{page} has no Python to run"
    (folder / "script.py").write_text("\n\n".join(code), "utf-8")
    done = subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_tutorial_goes_from_nothing_to_a_figure(tmp_path):
    printed = run_as_script("docs/tutorial.md", tmp_path)

    study = open_study(tmp_path / "levels")
    assert (study.backdrop.rows, len(study.artifacts), study.kind) == (5000, 40, "tiles")
    assert "We analysed 40 artifacts by 4 participants" in printed
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "Simulated participants." in (tmp_path / "report.html").read_text("utf-8")


def test_the_readme_runs(tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    run_as_script("README.md", tmp_path)


def test_the_commands_on_the_export_page_run(small_study, eraca, monkeypatch):
    monkeypatch.chdir(small_study.folder.parent)
    for line in "".join(blocks("docs/export.md", "sh")).splitlines():
        words = shlex.split(line)[1:]
        eraca(*words)
        if "-o" in words:
            assert Path(words[words.index("-o") + 1]).stat().st_size > 100
    assert len(open_study("rooms-again").artifacts) == 24
