"""A file for each saved view, in one command."""

import gc
import re
import threading
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import eraca_dash as eraca
from eraca_dash.errors import EracaError
from eraca_dash.exporting.file_names import view_files
from eraca_dash.study.names import participant_codes
from eraca_dash.study.views import SavedView, store_view
from tests.exporting.test_figure_files import poppler


def names(*titles):
    return [path.name for path in view_files(Path("out/{view}.pdf"), titles)]


def test_a_file_is_named_for_its_view():
    assert names("Figure 1", "figure 1!", "Figure 1.2", "../up", "CON", "?", "図 2", "किताब") == [
        *("Figure-1.pdf", "figure-1-2.pdf", "Figure-1-2-2.pdf", "up.pdf", "CON-2.pdf"),
        *("view.pdf", "図-2.pdf", "किताब.pdf"),
    ]


@given(st.lists(st.text(max_size=120) | st.text("aAé́e-2 ./ß𠮷", max_size=120), max_size=8))
def test_any_titles_give_distinct_names_that_every_disk_takes(titles):
    paths = view_files(Path("out/{view}.pdf"), titles * 2)
    assert len({unicodedata.normalize("NFC", p.name).lower() for p in paths}) == 2 * len(titles)
    for path in paths:
        assert path.parent == Path("out") and len(path.name.encode()) <= 255
        assert not re.search(r'^[.-]|[<>:"/\\|?*\s\x00-\x1f]', path.name)


def test_each_figure_is_its_own_view_under_codes(lab, tmp_path, eraca):
    pairs = [(x, y) for x in lab.metrics for y in lab.metrics if x != y][:5]
    for x, y in pairs:
        store_view(lab, SavedView(f"{x} and {y}", "", f"page=pair&x={x}&y={y}"))
    eraca("export", lab.folder, "-o", tmp_path / "paper/fig-{view}.pdf", "--codes")

    files = {path.name: path for path in (tmp_path / "paper").iterdir()}
    code = participant_codes(lab)["private-person-2"]
    assert set(files) == {f"fig-Path-of-{code}.pdf", *(f"fig-{x}-and-{y}.pdf" for x, y in pairs)}
    for x, y in pairs:
        file = files[f"fig-{x}-and-{y}.pdf"]
        text, about = poppler("pdftotext", file, "-"), poppler("pdfinfo", file)
        assert {name for name in lab.metrics if name in text.lower()} == {x, y}
        assert code in text and "private" not in text + about
        assert re.search(rf"Title: +{x} and {y}\n.*Pages: +1\n", about, re.S)


def test_a_figure_is_the_same_alone_as_after_another(small_study, tmp_path):
    def drawing(path):
        parts = ElementTree.parse(path).iter()
        return [(part.text, part.get("d"), part.get("transform")) for part in parts]

    _, after = eraca.export(small_study, tmp_path / "{view}.svg", ["corner", "pair"])
    assert drawing(after) == drawing(eraca.export(small_study, tmp_path / "alone.svg", "pair"))


@pytest.mark.parametrize("with_names", [True, False])
def test_each_table_is_the_one_that_its_view_gives_alone(lab, tmp_path, with_names):
    views = {"Moods": "page=pair&colour=mood", "Plain": "page=corner"}
    for name, link in views.items():
        store_view(lab, SavedView(name, "", link))
    _, *paths = eraca.export(lab, tmp_path / "all/{view}.csv", names=with_names)
    for name, path in zip(views, paths, strict=True):
        alone = eraca.export(lab, tmp_path / "alone.csv", name, names=with_names)
        assert path.read_bytes() == alone.read_bytes()
    assert ["calm" in path.read_text("utf-8") for path in paths] == [True, False]


def test_a_second_export_follows_a_withdrawal_and_names_old_files(small_study, tmp_path, eraca):
    for name in ("All", "Old"):
        store_view(small_study, SavedView(name, "", "page=pair"))
    folder, pattern = small_study.folder, tmp_path / "a[1]/[{view}].csv"
    eraca("export", folder, "-o", pattern)
    assert "P3" in pattern.with_name("[All].csv").read_text("utf-8")
    eraca("withdraw", folder, "P3", "--yes")
    eraca("views", folder, "--delete", "Old")

    said = eraca("export", folder, "-o", pattern).stderr
    assert "P3" not in pattern.with_name("[All].csv").read_text("utf-8")
    assert "[Old].csv" in said and "[All].csv" not in said


def test_a_browser_that_was_started_for_nothing_ends_quietly(small_study, tmp_path, eraca, caplog):
    threads = set(threading.enumerate())
    said = eraca("export", small_study.folder, "-o", tmp_path / "f.pdf", "--view", "no", fails=True)
    gc.collect()  # asyncio reports a task's lost fault only then
    assert "no view “no”" in said.stderr and not caplog.records
    assert not [t for t in set(threading.enumerate()) - threads if "ThreadPool" in t.name]


@pytest.mark.parametrize(
    ("file", "views", "message"),
    [
        ("out/{view}.pdf", [], "no saved views"),
        ("out/{view}.pdf", ["pair", "nothing"], "no view “nothing”"),
        ("out/{view}.zip", [], "must end in one of .svg"),
        ("out/{view}/figure.pdf", ["pair"], "not in its folder"),
    ],
)
def test_a_refusal_writes_nothing(small_study, tmp_path, file, views, message):
    with pytest.raises(EracaError, match=message):
        eraca.export(small_study, tmp_path / file, views)
    assert not (tmp_path / "out").exists()
