"""Levels, texts and pictures in files of their own are read as tables."""

import io
import random
import zipfile

import pytest
from PIL import Image

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.importing.reader.table import TableReader

LEVEL = "--------\n--E---?-\nXXXX--XX"
ROOM = "#####\n#@$.#\n#   #\n#####"
STORY = "The old cat sees a small bird, and waits.\n\nIt is 3 o'clock; the bird does not come."


def picture(size=(8, 8), form="PNG"):
    Image.new("1" if size[0] > 999 else "RGB", size).save(saved := io.BytesIO(), form)
    return saved.getvalue()


@pytest.fixture(params=["folder", "zip"])
def lay(request, tmp_path):
    def write(files):
        files = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
        if request.param == "zip":
            with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            return tmp_path / "work.zip"
        for name, content in files.items():
            (tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "work" / name).write_bytes(content)
        return tmp_path / "work"

    return write


def test_folders_name_groups_and_paperwork_is_no_level(read, lay):
    files = {f"{group}/l{n}.txt": LEVEL for group in ("ga", "v1.5") for n in (1, 10, 2)}
    extras = {"README.txt": STORY, "ga/legend.txt": LEVEL, "smb-legend.json": '{"tiles": {}}'}
    frame, report = read(lay(files | extras | {"__MACOSX/ga/._l1.txt": b"\0"}))
    assert frame.to_dict("list") == {
        "text": [LEVEL] * 6,
        "file name": ["l1.txt", "l2.txt", "l10.txt"] * 2,
        "group": ["ga"] * 3 + ["v1.5"] * 3,
    }
    assert all(name.split("/")[-1] in report.notices[0] for name in extras)


@pytest.mark.parametrize(
    ("paths", "options", "people", "conditions"),
    [
        ("a.txt b.txt", {}, "work work", None),
        ("a.txt b.txt", {"participant": "file"}, "a b", None),
        ("Ann/1.txt Bo/1.txt", {}, "Ann Bo", None),
        ("plain/P1/a.txt nudged/P2/a.txt", {}, "P2 P1", "nudged plain"),
        ("P1/s1/a.txt P2/s1/a.txt", {}, "P1 P2", None),
        ("ai/1.txt solo/1.txt", {"participant": "row"}, "ai/1 solo/1", "ai solo"),
        ("x/A_1.txt x/B_1_b.txt y/A_2.txt", {"pattern": "{participant}_{}"}, "A B A", "x x y"),
        ("A/A-1.txt B/B-1.txt", {"pattern": "{participant}-{}.txt"}, "A B", None),
        ("x/A/1.txt y/B/1.txt", {"pattern": "{condition}/{participant}/{}"}, "A B", "x y"),
    ],
)
def test_paths_name_people_and_conditions(read, lay, paths, options, people, conditions):
    frame, _ = read(lay(dict.fromkeys(paths.split(), STORY)), "artifacts", **options)
    assert " ".join(frame["participant"]) == people
    assert (" ".join(frame["condition"]) if "condition" in frame else None) == conditions
    assert set(frame["text"]) == {STORY}


@pytest.mark.parametrize(
    "between", ["\n\n", "\n\n\n; 2\n", "\n;second\n", "\nTitle: Two\n\n", "\n\nLevel 2\n"]
)
def test_a_file_of_many_levels_is_named_as_a_table_is(read, lay, between):
    files = {"P1.txt": between.join([ROOM] * 3), "P2.txt": ROOM + between + ROOM, "P3.txt": ROOM}
    frame, _ = read(lay(files), "artifacts")
    assert frame["participant"].tolist() == ["P1"] * 3 + ["P2"] * 2 + ["P3"]
    assert set(frame["text"]) == {ROOM}


def test_levels_come_back_whole_however_they_were_saved(read, lay):
    chance, files, levels = random.Random(0), {}, []
    for number in range(40):
        width = chance.randint(8, 30)
        rows = ["#" + "".join(chance.choices("   ##$@;|1", k=width)) for _ in range(9)]
        levels.append("\n".join(rows := ["#" * (width + 1), *rows]))
        saved = chance.choice(["\n", "\r\n", "\r"]).join(
            map(chance.choice([str, str.rstrip]), rows)
        )
        ending, encoding = chance.choice(["", "\n"]), chance.choice(["utf8", "utf-8-sig", "utf-16"])
        files[f"{number}.txt"] = (saved + ending).encode(encoding)
    assert read(lay(files))[0]["text"].tolist() == levels


@pytest.mark.parametrize(
    ("content", "role"),
    [
        (STORY, "text"),
        ("cat", "text"),
        ("Roses are red,\nskies are blue,\nyou are too,", "text"),
        ("1. Stop a door\n2. Hit a nail\n3. Warm a bed", "text"),
        ("床前明月光\n疑是地上霜\n举头望明月\n低头思故乡", "text"),
        ("बिल्ली चिड़िया को देखती है", "text"),
        ("WWWWWW\nWFFFMW\nWFBFFW\nWWDDWW", "tiles"),
        ("; 1\n" + ROOM + "\n\n; 2\n" + ROOM, "tiles"),
        ("0.10 0.20\n0.30 0.40\n0.50 0.00", "metric"),
        ("# a\n# b\n# c\nx\n1\n2\n", "metric"),
        ("score\tstory\n1\tA cat sat on it\n2\tThe dog ran far", "metric"),
        ('{"a": 1}\n{"a": 2}', "metric"),
    ],
)
def test_what_a_txt_file_holds(read, content, role):
    _, report = read(content, name="a.txt")
    assert report.tables[0]["columns"][0]["role"] == role


def test_what_is_unclear_is_asked(read, lay):
    numbers = "0 1 1 0 2\n1 1 0 0 2\n2 2 2 2 2"
    place = lay({"a.txt": numbers})
    with pytest.raises(EracaError, match=r"tables or levels\. Set --read-as table or") as asked:
        read(place)
    assert list(asked.value.question.choices) == ["table", "tiles"]
    assert read(place, read_as="tiles")[0]["text"].tolist() == [numbers]
    assert read(place, read_as="table")[0].shape == (3, 5)


def test_levels_beside_their_pictures_are_asked_about(read, lay):
    place = lay({"1.txt": LEVEL, "1.png": picture(), "2.txt": LEVEL, "2.png": picture()})
    with pytest.raises(EracaError, match="pictures or levels"):
        read(place)
    assert read(place, read_as="image")[0]["image"].tolist() == ["1.png", "2.png"]


def test_files_that_cannot_be_read_are_listed_and_the_rest_go_in(read, lay):
    good = {f"{n}.txt": LEVEL for n in range(9)}
    bad = {
        "empty.txt": ("", "is empty"),
        "notes.txt": (STORY, "holds no grid of tiles"),
        "binary.txt": (b"\0\1\2", "is not text"),
        "vast.txt": (("-" * 1000 + "\n") * 251, "has a level that is over the limit of 250,000"),
    }
    frame, report = read(lay(good | {name: content for name, (content, _) in bad.items()}))
    assert frame["file name"].tolist() == list(good)
    for name, (_, why) in bad.items():
        assert f"Left out {name}, which {why}" in " ".join(report.notices)


def test_so_are_pictures(read, lay):
    files = {"a.png": picture(), "b.JPG": picture(form="JPEG"), "c.png": "words"}
    files |= {"d.png": picture()[:-20], "e.png": picture((8001, 8000))}
    frame, report = read(lay(files))
    assert frame["image"].tolist() == ["a.png", "b.JPG"]
    assert report.notices == [
        "Left out c.png, which is no PNG, JPEG, GIF, WebP or SVG image.",
        "Left out d.png, which is damaged or cut short.",
        "Left out e.png, which is over the limit of 64,000,000 pixels.",
    ]


@pytest.mark.parametrize("limit", ["MAX_RAW_FILES", "MAX_RAW_TEXT_BYTES", "MAX_RAW_FILE_BYTES"])
def test_too_much_is_refused(read, lay, monkeypatch, limit):
    monkeypatch.setattr(f"eraca_dash.limits.{limit}", 2)
    with pytest.raises(EracaError, match="limit"):
        read(lay({f"{n}.lvl": LEVEL for n in range(3)}))


def test_a_name_that_does_not_fit_the_pattern_is_never_misread(read, lay):
    place = lay(dict.fromkeys(["Ann_sea_1_ai.txt", "Bo_Li_sea_2_ai.txt"], STORY))
    frame, report = read(place, "artifacts", pattern="{Participant}_{task}_{}_{tool}")
    assert frame[["participant", "task", "tool"]].to_numpy().tolist() == [["Ann", "sea", "ai"]]
    assert "Left out Bo_Li_sea_2_ai.txt, which does not fit --pattern." in report.notices
    with pytest.raises(EracaError, match=r"such as Ann_sea_1_ai\.txt, fits --pattern"):
        read(place, "artifacts", pattern="{participant}-{}")
    for typed in ("participant", "{a}{b}", "{a}_{a}", "{a}_{b"):
        with pytest.raises(EracaError, match="is no pattern"):
            read(place, "artifacts", pattern=typed)


def test_a_pattern_reads_the_names_of_tables_too(read, lay):
    place = lay({"P1_plain.csv": "x\n1\n2", "P2_nudged.csv": "x\n3"})
    frame, _ = read(place, "artifacts", pattern="{participant}_{condition}")
    assert frame.to_numpy().tolist() == [
        [1, "P1", "plain"],
        [2, "P1", "plain"],
        [3, "P2", "nudged"],
    ]


def test_a_column_of_prose_or_levels_needs_no_option(read):
    table = {
        "asked": ["Write about a cat that you once knew well"] * 3,
        "comments": [
            f"I did not much like the {n} buttons, which were all too small" for n in "abc"
        ],
        "day": ["01/02/03", "02/02/03", "23/02/03"],
        "Q7": [f"The cat {verb} a bird" for verb in ("sees", "hears", "eats")],
    }
    assert read(table)[0]["text"].tolist() == table["Q7"]
    frame, report = read(table | {"result": [LEVEL.replace("\n", "|")] * 3})
    assert report.tables[0]["columns"][4]["role"] == "tiles"
    assert "Q7" in frame


@pytest.mark.parametrize(
    ("path", "sizes"),
    [("mario-levels/generated.zip", [1000] * 4 + [1001] + [1000] * 4), ("sokoban", [1000] * 2)],
)
def test_real_levels(samples, path, sizes):
    frame = TableReader(samples / path, "backdrop", ReadOptions()).incoming().frame
    assert frame.groupby("group").size().tolist() == sizes
    if path == "sokoban":
        assert {(level.count("$"), len(level)) for level in frame["text"]} == {(4, 109)}
    else:
        assert frame["text"][9000] == zipfile.Path(
            samples / path, "patternWeightCount/lvl-1000.txt"
        ).read_text().strip("\n")
