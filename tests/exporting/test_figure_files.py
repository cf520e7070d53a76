"""Figure files, read back by poppler, Pillow and an XML parser."""

import asyncio
import re
import shutil
import socket
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import eraca_dash as eraca
from eraca_dash.errors import EracaError
from eraca_dash.exporting.chrome import started_chrome
from eraca_dash.exporting.sheets import make_sheet, to_json
from eraca_dash.plotting.theme import LIGHT
from eraca_dash.study.metrics import Metric


def poppler(tool, *arguments):
    program = shutil.which(tool) or pytest.skip("poppler is not installed")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("view", "width", "points"),
    [
        ("#x=width&y=height&y_log=1", "one", 240),
        ("corner", None, 504),
        ("#page=trajectories&x=width", 122, 346),
        ("findings", None, 504),
        ("#page=surprise&plot=heat", "two", 504),
    ],
)
def test_a_pdf_is_one_vector_page_of_whole_legible_words(lab, tmp_path, view, width, points):
    lab.save_metrics(Metric("width", "Width of the largest room, in tiles"))
    path = eraca.export(lab, tmp_path / "f.pdf", view, width=width)

    assert len(poppler("pdfimages", "-list", path).splitlines()) == 2  # only its heading
    assert "Type 3" not in poppler("pdffonts", path)
    (page,) = ElementTree.fromstring(poppler("pdftotext", "-bbox", path, "-")).findall(".//{*}page")
    size = np.array([page.get("width"), page.get("height")], float)
    assert size[0] == pytest.approx(points, abs=1)
    assert "largest" in [word.text for word in page]
    boxes = np.array([[w.get(k) for k in ("xMin", "yMin", "xMax", "yMax")] for w in page], float)
    assert (boxes[:, :2] >= 0).all() and (boxes[:, 2:] <= size).all()
    assert (boxes[:, 2:] - boxes[:, :2]).max(1).min() > 6
    for one, other in combinations(boxes, 2):
        assert (np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).min() < 2


@pytest.mark.parametrize("page", ["pair", "corner"])
def test_a_long_key_stands_clear_of_the_plot(make_study, tmp_path, page):
    rows = {"participant": [f"Person {n}" for n in range(24)], "a": np.linspace(0, 100, 24)}
    study = make_study(artifacts=rows | {"b": rows["a"]})
    path = eraca.export(study, tmp_path / "f.pdf", f"page={page}&colour=participant")
    words = ElementTree.fromstring(poppler("pdftotext", "-bbox", path, "-")).findall(".//{*}word")
    key = [float(word.get("yMax")) for word in words if word.text == "Person"]
    assert len(key) == 24
    assert max(key) < min(float(word.get("yMin")) for word in words if word.text == "100")


def test_an_svg_has_each_hexagon_and_users_text_as_text(small_study, tmp_path):
    title = '<a href="x">$5 & %{x}$</a>'
    small_study.save_metrics(Metric("width", title))
    svg = ElementTree.parse(eraca.export(small_study, tmp_path / "f.svg", "#x=width&y=doors"))

    assert svg.getroot().get("width") == "240.00pt"
    assert not svg.findall(".//{*}image") and not svg.findall(".//{*}a")
    assert {title, "Doors", "P4"} <= {"".join(t.itertext()) for t in svg.findall(".//{*}text")}
    outlines = "".join(path.get("d", "") for path in svg.findall(".//{*}path[@fill-rule]"))
    hexagons = re.findall(r"M[^MLZ]+(?:L[^MLZ]+){5}Z", outlines)
    assert len(hexagons) == len(eraca.hexbin(small_study, "width", "doors"))


def test_every_artifact_of_a_crowd_is_drawn(make_study, tmp_path):
    rows = {"a": np.arange(2000.0), "b": np.arange(2000.0) % 37}
    svg = ElementTree.parse(eraca.export(make_study(artifacts=rows), tmp_path / "f.svg"))
    traces = svg.findall(".//{*}g[@class='points']")
    assert max(map(len, traces)) == 2000


def test_a_png_has_print_resolution_also_from_a_notebooks_event_loop(small_study, tmp_path):
    async def cell():
        return eraca.export(small_study, tmp_path / "f.png")

    with Image.open(asyncio.run(cell())) as image:
        assert image.width == 2000 and round(image.info["dpi"][0]) == 600
        assert 0.05 < (np.asarray(image.convert("L")) < 240).mean() < 0.7


def test_type_too_small_to_read_is_reported(make_study, tmp_path, caplog):
    rows = {f"The metric that comes at place {n}": [1.0, 2.0 + n] for n in range(5)}
    eraca.export(make_study(artifacts=rows), tmp_path / "f.svg", "corner", width=40)
    assert "Export it wider" in caplog.text


def test_the_browser_can_open_no_connection():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        source = f"http://127.0.0.1:{listener.getsockname()[1]}/picture.png"
        figure = LIGHT.empty_figure("Nothing")
        figure["layout"]["images"] = [{"source": source, "sizex": 1, "sizey": 1}]
        with started_chrome() as chrome:
            (drawn,) = chrome.draw([to_json(make_sheet(figure, "Test"))], ".svg")
        assert b"Nothing" in drawn.file
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_an_export_addresses_nothing_on_a_network(small_study, tmp_path):
    strace, log = shutil.which("strace"), tmp_path / "calls"
    if not strace or subprocess.run([strace, "-o", log, "true"]).returncode:
        pytest.skip("strace cannot watch a program here")
    watch = [strace, "-f", "--seccomp-bpf", "-e", "trace=connect,socketpair", "-o", log]
    export = ["-m", "eraca_dash", "export", small_study.folder, "-o", tmp_path / "f.pdf"]
    subprocess.run([*watch, sys.executable, *export], check=True)
    assert "socketpair" in log.read_text() and "AF_INET" not in log.read_text()


@pytest.mark.parametrize("browser", ["missing", shutil.which("false")])
def test_without_a_working_browser_it_says_how_to_get_one(
    small_study, tmp_path, monkeypatch, browser
):
    monkeypatch.setenv("BROWSER_PATH", browser)
    with pytest.raises(EracaError, match="choreo_get_chrome"):
        eraca.export(small_study, tmp_path / "f.pdf")
    assert not (tmp_path / "f.pdf").exists()
