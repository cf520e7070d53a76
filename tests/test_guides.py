"""Every command in the guides runs as it is printed, and gives what the guide says it does.

In a guide, a `text` block quotes the output of the `sh` block before it, and “…” skips some of it.
"""

import importlib
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import requests
from click.testing import CliRunner

from eraca_dash import add_artifacts, analyze, analyze_parameters, open_study
from eraca_dash.surprise.method import SURPRISING
from tests.lab import PASSWORD, Researcher, free_port, gunicorn, quick_hashes, running  # noqa: F401
from tests.test_docs import ROOT

GUIDES = ROOT / "docs/guides"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")


class Reader:
    """Someone who types in a guide's commands. `after` has what they do next, by command."""

    def __init__(self, eraca, patch):
        self.eraca, self.patch, self.after = eraca, patch, {}

    def follow(self, guide):
        """Afterwards `unquoted` has the numbers that are in the prose but in no quoted output."""
        text, printed = (GUIDES / guide).read_text("utf-8"), ""
        for language, code in BLOCK.findall(text):
            if language == "sh":
                printed = " ".join(map(self.type_in, code.splitlines()))
            elif language == "python":
                exec(code, {"__name__": "__main__"})
            else:
                assert language == "text"
                for part in re.split("[\n…]", code):
                    assert " ".join(part.split()) in " ".join(printed.split())
        assert not self.after, "the guide no longer has these commands"
        quoted = " ".join(code for language, code in BLOCK.findall(text) if language == "text")
        prose = re.sub(
            r"^(## )?\d\. |\]\(.*?\)|<http.*?>|`.*?`", "", BLOCK.sub("", text), flags=re.M
        )
        self.unquoted = set(NUMBER.findall(prose)) - set(NUMBER.findall(quoted))

    def type_in(self, line):
        words = shlex.split(os.path.expandvars(line).replace("~", str(Path.cwd())))
        after = next((self.after.pop(key) for key in list(self.after) if key in line), None)
        printed = ""
        match words:
            case ["export", *settings]:
                for setting in settings:
                    self.patch.setenv(*setting.split("=", 1))
            case ["python", "-m", package, *options]:
                result = CliRunner().invoke(
                    importlib.import_module(f"{package}.__main__").main, options
                )
                assert result.exit_code == 0, result.output
                printed = result.output
            case ["gunicorn", "app:server"]:
                with gunicorn(Path(os.environ["ERACA_HOME"]), ERACA_WORKERS=1) as server:
                    after(server.url)
                return ""
            case ["eraca", "serve", study]:
                self.serve(study)
            case ["eraca", *options, ">", file]:
                result = self.eraca(*options)
                Path(file).write_text(result.stdout, "utf-8")
                printed = result.stderr
            case ["eraca", *options]:
                printed = self.eraca(
                    *options, input="y" if "withdraw" in options else PASSWORD
                ).output
                if "-o" in options:
                    assert Path(options[options.index("-o") + 1]).stat().st_size > 100
            case _:
                pytest.fail(f"No test runs this: {line}")
        if after:
            after()
        return printed

    def serve(self, study):
        port, log = free_port(), Path(f"{study}.log")
        command = [Path(sys.executable).with_name("eraca"), "serve", study, "--port", port]
        with running(command, port, log), requests.Session() as browser:
            browser.trust_env = False
            browser.get(f"http://127.0.0.1:{port}/health", timeout=60).raise_for_status()
            browser.get(re.search(r"http\S+", log.read_text())[0], timeout=60).raise_for_status()


@pytest.fixture
def reader(tmp_path, monkeypatch, eraca):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return Reader(eraca, monkeypatch)


def test_comparing_generators(reader):
    reader.follow("compare-generators.md")
    assert reader.unquoted == set()
    study = open_study("styles")
    unreached = study.artifacts.set_index("id")["file name"][analyze(study)["corpus"]["unreached"]]
    assert {"simulated-treasure-room.txt", "simulated-last-maze.txt"} <= set(unreached)
    effects = analyze_parameters("sweep")["effects"]
    shares = {(each["parameter"], each["metric"]): each["share"] for each in effects}
    assert shares["danger", "enemies"] > 0.1 > shares["danger", "coins"]


def test_asking_whether_a_tool_makes_work_alike(reader):
    reader.follow("ai-tool.md")
    assert reader.unquoted == {"1"}  # the ratio of equal spreads, and the cosine of equal texts
    ideas = open_study("stories").artifacts
    assert ideas["text"].str.contains("dragon").any()
    # The warning under the second picture: on the plot, the wider condition looks the narrower.
    seen = ideas.groupby("condition")[["component_1", "component_2"]].var().sum(axis=1)
    assert seen["simulated-solo"] < seen["simulated-assisted"]


def test_running_a_study_and_a_debrief(reader):
    def compose():
        poems = open_study("poems").backdrop.take(range(0, 39_000, 6_500))
        add_artifacts("poems", poems[["words"]].assign(participant="P1"))

    reader.after["link add"] = compose
    reader.follow("study-and-debrief.md")
    assert reader.unquoted == set()
    assert "Which poem would you keep?" in Path("p1.html").read_text("utf-8")
    assert open_study("poems").artifacts.empty


def test_finding_the_designs_that_broke_a_trend(reader):
    reader.follow("broke-a-trend.md")
    scores, for_weight = (
        pd.read_csv(file, index_col="label") for file in ("scores.csv", "for-its-weight.csv")
    )
    car, light = (each.loc["volkswagen rabbit custom diesel"] for each in (scores, for_weight))
    assert reader.unquoted == {
        *(f"{year:.0f}" for year in (car["time"], car["equalled"])),
        *(f"{number:.1f}" for number in (car["value"], car["expected"], car["z"])),
        *(f"{number:.1f}" for number in (light["expected"], light["z"])),
        f"{car['rarity']:.4f}",
        str(SURPRISING),
        "0",  # for "not known"
    }
    assert car["verdict"] == "trendsetter"
    assert set(scores["time"][scores["z"].isna()]) == {1970, 1971, 1972}


def test_running_a_lab_server(reader):
    def sign_in(url):
        student = Researcher(url, "student")
        assert student.get(f"{url}health").ok
        seen = student.call("page.children", {"route": {"fragment": "page=home"}}).text
        assert "398 designs" in seen and "poems" not in seen

    reader.after["gunicorn"] = sign_in
    reader.follow("lab-server.md")
    assert reader.unquoted == set()
    assert len(open_study("eraca-rehearsal/studies/cars").artifacts) == 398
