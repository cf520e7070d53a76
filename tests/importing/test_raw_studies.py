"""A study of raw files is added to, corrected and withdrawn from as one of tables is."""

import random
import shutil
import zipfile

import pandas as pd
import pytest
from PIL import Image

from eraca_dash import EracaError, add_artifacts, import_study, open_study
from eraca_dash.study.settings import OWN_MAKERS

PATTERN = "{participant}_{task}"


def make(path, seed, edited=False):
    chance = random.Random(seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        Image.frombytes("L", (8, 8), chance.randbytes(63) + bytes([edited])).save(path)
    elif path.suffix == ".lvl":
        rows = ["".join(chance.choices("-----XE", k=40)) for _ in range(12)]
        path.write_text("\n".join([*rows, ("X-" if edited else "XX") * 20]))
    else:
        path.write_text(story(seed) + " The end." * edited)


def story(seed):
    words = ["the", "old", "cat", "sees", "a", "small", "bird", "under", "every", "window"]
    return " ".join(random.Random(seed).choices(words, k=14)) + "."


def traces(study, name):
    files = (file for file in study.folder.rglob("*") if file.is_file())
    return [file.name for file in files if name.encode() in file.read_bytes()]


@pytest.mark.parametrize("suffix", [".txt", ".lvl", ".png"])
@pytest.mark.parametrize("layout", ["{}/{}", "{}_{}"])
def test_files_are_added_corrected_and_withdrawn(tmp_path, eraca, suffix, layout):
    def path(person, work):
        return tmp_path / "work" / (layout.format(person, work) + suffix)

    for person in ("Annika", "Bodo"):
        for work in ("sea", "sky"):
            make(path(person, work), person + work)
    path("Annika", "spoilt").write_bytes(b"\0")
    pattern = PATTERN if "_" in layout else None
    study = import_study(tmp_path / "s", artifacts=tmp_path / "work", pattern=pattern)
    first = study.artifacts
    assert first["participant"].tolist() == ["Annika", "Annika", "Bodo", "Bodo"]
    assert add_artifacts(study, tmp_path / "work").already_there == 4

    # Someone who hands in what another did has still made something.
    path("Cleo", "sea").parent.mkdir(exist_ok=True)
    shutil.copy(path("Bodo", "sea"), path("Cleo", "sea"))
    assert len(add_artifacts(study, [path("Cleo", "sea"), path("Annika", "spoilt")]).ids) == 1

    make(path("Bodo", "sky"), "Bodosky", edited=True)
    corrected = add_artifacts(study, path("Bodo", "sky"), yes=True)
    assert (corrected.ids, corrected.changed, corrected.removed) == ([], 1, 0)
    now = open_study(study.folder).artifacts
    content = "image" if suffix == ".png" else "text"
    assert now["id"][:4].tolist() == first["id"].tolist()
    assert (now[content][:4] == first[content]).tolist() == [True, True, True, False]

    eraca("debrief", study.folder, "Annika", "-o", tmp_path / "debrief.html")
    assert f"sea{suffix}" not in (tmp_path / "debrief.html").read_text("utf-8")
    eraca("export", study.folder, "--content", "-o", tmp_path / "deposit.zip")
    with zipfile.ZipFile(tmp_path / "deposit.zip") as deposit:
        assert not [name for name in deposit.namelist() if b"Annika" in deposit.read(name)]

    assert traces(study, "Annika")
    eraca("withdraw", study.folder, "Annika", "--yes")
    assert not traces(study, "Annika")
    assert add_artifacts(study, tmp_path / "work").ids == []
    assert not traces(study, "Annika")


def test_a_study_keeps_to_its_kind(tmp_path):
    make(tmp_path / "work/P1/a.txt", 1)
    study = import_study(tmp_path / "s", artifacts=tmp_path / "work")
    (tmp_path / "work/P1/b.txt").write_text("la la la\nla la la\nla la la")
    add_artifacts(study, tmp_path / "work/P1/b.txt")
    assert open_study(study.folder).kind == "text"
    make(tmp_path / "work/P2/a.png", 2)
    with pytest.raises(EracaError, match="hold pictures, but the rest of the study holds texts"):
        add_artifacts(study, tmp_path / "work/P2")


def test_own_makers_keep_their_names(tmp_path, eraca):
    def save(name, texts):
        pd.DataFrame({"essay": texts, "mark": 1.5}).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    def makers():
        artifacts = open_study(study.folder).artifacts
        return dict(zip(artifacts["text"], artifacts["participant"], strict=True))

    a, b, c, d = map(story, "abcd")
    study = import_study(
        tmp_path / "s", artifacts=save("1.csv", [a, b, c, "cat"]), participant="row"
    )
    before = makers()
    assert study.setting(OWN_MAKERS)
    assert len(set(before.values())) == 4

    add_artifacts(study, save("1.csv", [d, b + " The end.", c, "cat"]), yes=True)
    after = makers()
    assert (after[b + " The end."], after[c]) == (before[b], before[c])
    assert after[d] not in before.values()

    add_artifacts(study, save("2.csv", ["cat", "cat"]))
    assert open_study(study.folder).artifacts["participant"].nunique() == 6

    eraca("withdraw", study.folder, before[b], "--yes")
    assert add_artifacts(study, tmp_path / "1.csv").ids == []
    add_artifacts(study, shutil.copy(tmp_path / "1.csv", tmp_path / "copy.csv"), yes=True)
    assert b + " The end." not in makers()
