import csv

import pandas as pd
import pytest

import eraca_dash
from eraca_dash.study.names import participant_codes


def test_measures_has_a_row_for_each_included_person_and_condition(lab, eraca, tmp_path):
    eraca("export", lab.folder, "-o", tmp_path / "m.csv")
    table = pd.read_csv(tmp_path / "m.csv").set_index(["participant", "condition"])

    assert len(table) == 10 and table.index.is_unique and "private-person-1" not in table.index
    row = table.loc["private-person-2", "plain"]
    own = lab.artifacts.query("participant == 'private-person-2' and condition == 'plain'")
    assert row["code"] == participant_codes(lab)["private-person-2"]
    assert row["mean_width"] == pytest.approx(own["width"].mean())
    assert row["tau_width"] == pytest.approx(own["width"].corr(own["order"], "kendall"))
    assert "cells" not in table  # It mostly counted artifacts.
    assert (
        table[["typicality", "spread_ratio", "home_percentile", "cells_at_common_count"]]
        .notna()
        .all(axis=None)
    )


def test_a_views_numbers_follow_its_link(small_study, eraca, tmp_path):
    link = "http://127.0.0.1:8050/#study=rooms&page=pair&x=width&y=doors&hidden=2"
    eraca("export", small_study.folder, "--view", link, "-o", tmp_path / "v.csv")
    table = pd.read_csv(tmp_path / "v.csv")

    shown = small_study.artifacts.query("participant != 'P2'")
    assert table.query("layer == 'artifact'")["width"].tolist() == pytest.approx(
        shown["width"].tolist()
    )
    assert table["hexagon count"].sum() == 2000


@pytest.mark.parametrize(
    "link",
    [
        "#x=width&y=doors&hidden=3&where=mood: calm",
        "#x=width&y=doors&groups=tuned for private-person-6",
        "#page=surprise&attribute=width&person=4&search=private-person-4",
        "#page=compare&subject=groups&mode=difference&a=tuned for private-person-6&b=shared",
    ],
)
def test_a_view_under_codes_shows_the_same_numbers(lab, tmp_path, link):
    link += f"&selected={lab.artifacts['id'][50]}"
    named, coded = (
        pd.read_csv(eraca_dash.export(lab, tmp_path / "v.csv", link, names=names))
        for names in (True, False)
    )
    assert "private" in named.to_csv() and "private" not in coded.to_csv()

    def numbers(table):
        table = table.select_dtypes("number").drop(columns=["time", "row"], errors="ignore")
        return sorted(map(repr, table.round(9).to_numpy().tolist()))

    assert numbers(coded) == numbers(named)
    if "selected" in named:
        chosen = [table["width"][table["selected"].eq(True)].tolist() for table in (named, coded)]
        assert chosen[0] == chosen[1]


def test_a_spreadsheet_gets_text_as_text_and_negative_numbers_as_numbers(make_study, tmp_path):
    rows = {"participant": ["=1+1", "Pé"], "text": ["@SUM(A1)", "-2+3"], "a": [-1.5, 2.0]}
    path = eraca_dash.export(make_study(artifacts=rows), tmp_path / "v.csv", "pair")

    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    read = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert [(row["participant"], row["text"], row["a"]) for row in read] == [
        ("'=1+1", "'@SUM(A1)", "-1.5"),
        ("Pé", "'-2+3", "2"),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-o out.docx", "must end in one of"),
        ("-o out.csv --view Figure", "has no view “Figure”"),
        ("-o out.csv --view #page=data", "has no plot"),
        ("-o out.csv --view pair --view corner", "holds one view"),
        ("-o out.svg --width wide", "not one, two, or millimetres"),
        ("-o out.zip --names", "not .zip"),
        ("-o missing/out.csv", "Could not write"),
    ],
)
def test_a_mistake_is_named_and_no_file_is_left(small_study, eraca, monkeypatch, words, message):
    monkeypatch.chdir(small_study.folder.parent)
    before = set(small_study.folder.parent.iterdir())
    assert message in eraca("export", "rooms", *words.split(), fails=True).stderr
    assert set(small_study.folder.parent.iterdir()) == before


def test_what_a_link_names_in_vain_is_reported(small_study, eraca, tmp_path):
    link = "#study=other&x=wdith"
    said = eraca("export", small_study.folder, "--view", link, "-o", tmp_path / "v.csv").stderr
    assert "no metric “wdith”" in said and "link is to the study other" in said
