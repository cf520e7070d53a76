import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from eraca_dash import add_artifacts, import_study
from eraca_dash.kinds.registry import kind_named, render
from eraca_dash.study.import_reports import REPORTS


def picture(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"\x89PNG" + content)


def shown(study, row):
    found = re.search(r"data:image/png;base64,([^\"]+)", render(study, row))
    return found and base64.b64decode(found[1]).removeprefix(b"\x89PNG")


def test_pictures_are_copied_and_found_beside_their_table(tmp_path):
    for name in ("P1", "P2", "P3", "generated"):
        picture(tmp_path / "in" / name / "shots" / "a.png", name.encode())
        (tmp_path / "in" / name / "log.csv").write_text("x,shot\n1,shots\\a.png\n")
    given = tmp_path / "in"
    study = import_study(tmp_path / "s", given / "generated", [given / "P1", given / "P2"])
    add_artifacts(study, given / "P3")
    given.rename(tmp_path / "gone")
    assert study.kind == "image"
    assert [shown(study, row) for _, row in study.artifacts.iterrows()] == [b"P1", b"P2", b"P3"]
    assert shown(study, study.backdrop.take([0]).iloc[0]) == b"generated"


def test_nothing_outside_the_given_folder_is_read(tmp_path):
    picture(tmp_path / "outside.png", b"private")
    picture(tmp_path / "in" / "inside.png", b"public")
    (tmp_path / "in" / "link.png").symlink_to(tmp_path / "outside.png")
    (tmp_path / "in" / "notes.png").write_text("no picture")
    names = [
        "../outside.png",
        tmp_path / "outside.png",
        "link.png",
        "notes.png",
        "C:\\me\\inside.png",
    ]
    pd.DataFrame({"x": 1.5, "file": names}).to_csv(tmp_path / "in" / "t.csv", index=False)
    study = import_study(tmp_path / "s", artifacts=tmp_path / "in" / "t.csv")
    assert [file.read_bytes() for file in study.files.iterdir()] == [b"\x89PNGpublic"]
    assert [cell["row"] for cell in study.setting(REPORTS)[0]["cells"]] == [2, 3, 4, 5]
    assert "No picture: outside.png" in render(study, study.artifacts.iloc[0])
    assert shown(study, {"image": "../../outside.png"}) is None

    wider = import_study(tmp_path / "t", artifacts=tmp_path / "in" / "t.csv", images=tmp_path)
    assert shown(wider, wider.artifacts.iloc[0]) == b"private"


def painted(svg, shape):
    """Each tile's colour, read back from the paths."""
    colours = np.full(shape, "", object)
    for path in ElementTree.fromstring(svg).iter("path"):
        for x, y, length in re.findall(r"M(\d+) (\d+)h(\d+)", path.get("d")):
            colours[int(y), int(x) : int(x) + int(length)] = path.get("fill")
    return colours


@pytest.mark.parametrize(
    "cell",
    [
        "##.\n.<#",
        "##.|.<#",
        "##./.<#",
        '["##.", ".<#"]',
        "[[1,1,0],[0,7,1]]",
        "1,1,0\n0,7,1",
        "## \n <#",
    ],
)
def test_a_tile_map_shows_as_its_grid(tmp_path, cell):
    pd.DataFrame({"level": [cell, cell], "x": [1, 2]}).to_csv(tmp_path / "t.csv", index=False)
    study = import_study(tmp_path / "s", artifacts=tmp_path / "t.csv")
    svg = render(study, study.artifacts.iloc[0])
    colours = painted(svg, (2, 3))
    assert study.kind == "tiles"
    assert (colours != "").tolist() == [[True, True, False], [False, True, True]]
    assert colours[0, 0] == colours[1, 2] != colours[1, 1]
    assert [text.text for text in ElementTree.fromstring(svg).iter("text")] in (["<"], ["7"])


def test_a_long_level_is_drawn_whole(tmp_path):
    level = "-" * 119 + "E\n" + "X" * 120
    study = import_study(tmp_path / "s", artifacts=pd.DataFrame({"map": [level], "x": [1]}))
    colours = painted(render(study, study.artifacts.iloc[0]), (2, 120))
    assert (colours != "").sum(axis=1).tolist() == [1, 120]


def test_poems_are_no_tile_maps(tmp_path):
    poems = pd.DataFrame({"text": ["a cat\nsat down", "a dog\nstood"], "x": [1, 2]})
    assert import_study(tmp_path / "s", artifacts=poems).kind == "text"


def test_a_large_picture_shows_as_a_smaller_copy_and_a_thumbnail(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (100, 1000, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    (tmp_path / "P1.csv").write_text("picture\na.png\n")
    study = import_study(tmp_path / "s", artifacts=tmp_path / "P1.csv")

    def size(html):
        return Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', html)[1]))).size

    assert size(render(study, study.artifacts.iloc[0])) == (800, 80)
    panel = kind_named("image").panel(study, study.artifacts, "")
    assert size(panel) == (128, 13)
    assert study.artifacts["id"][0] in panel


def test_only_the_commonest_blank_tile_is_the_background(tmp_path):
    study = import_study(tmp_path / "s", artifacts=pd.DataFrame({"map": ["#  .\n#  $"]}))
    colours = painted(render(study, study.artifacts.iloc[0]), (2, 4))
    assert (colours != "").tolist() == [[True, False, False, True]] * 2
    assert colours[0, 3] != colours[1, 3]
