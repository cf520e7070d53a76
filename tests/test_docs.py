"""The code in the manual runs as it is printed."""

import random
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


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert {ROOT / page for page in listed} == set((ROOT / "docs").rglob("*.md"))


def test_the_readme_goes_from_raw_files_to_a_figure(tmp_path, eraca, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(0)
    for folder in ("generated/caves", "generated/halls", *(f"designers/P{n}" for n in (1, 2, 3))):
        Path(folder).mkdir(parents=True)
        for number in range(30 if "generated" in folder else 4):
            rows = ("".join(chance.choices("....##E", k=12)) for _ in range(9))
            Path(folder, f"{number}.txt").write_text("\n".join(rows))
    for line in blocks("README.md", "sh")[0].splitlines():
        eraca(*shlex.split(line)[1:])
    study = open_study("mystudy")
    assert (study.backdrop.groups, len(study.participants)) == ({"caves": 30, "halls": 30}, 3)
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")


def test_the_readme_runs(tmp_path):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    run_as_script("README.md", tmp_path)


def test_the_commands_on_the_export_page_run(small_study, eraca, monkeypatch):
    monkeypatch.chdir(small_study.folder.parent)
    for line in "".join(blocks("docs/export.md", "sh")).splitlines():
        words = shlex.split(line)[1:]
        eraca(*words)
        if "-o" in words:
            written = words[words.index("-o") + 1].replace("{view}", "Figure-1")
            assert Path(written).stat().st_size > 100
    assert len(open_study("rooms-again").artifacts) == 24
