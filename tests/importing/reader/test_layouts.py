"""Files as people save them give the same table as a clean one."""

import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eraca_dash.errors import EracaError
from eraca_dash.importing.reader.table import read_table

CLEAN = 'text,x,y\ncafé,0.5,3\n"two, three",-1.25,4\nfour,2,1500\n'
EXPECTED = {"text": ["café", "two, three", "four"], "x": [0.5, -1.25, 2], "y": [3, 4, 1500]}
HEADER, BODY = CLEAN.split("\n", 1)

SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": "text;x;y\ncafé;0,5;3\ntwo, three;-1,25;4\nfour;2;1.500\n",
    "tabs": "text\tx\ty\ncafé\t0.5\t3\ntwo, three\t-1.25\t4\nfour\t2\t1,500\n",
    "bars": "text|x|y\ncafé|0.5|3\ntwo, three|-1.25|4\nfour|2|1500\n",
    "white space": 'text    x   y\ncafé  0.5\t3\n"two, three" -1.25 4\n  four 2 1500 \n',
    "padded": ' text , x , y \ncafé , 0.5, 3\n "two, three", -1.25 , 4\nfour, 2, 1500\n',
    "space before a quote": 'x, text, y\n0.5, café, 3\n-1.25, "two, three", 4\n2, four, 1500\n',
    "sep line": "sep=,\n" + CLEAN,
    "title": "Results, second run\n\n" + CLEAN,
    "title from a spreadsheet": "Results,,\n,,\n" + CLEAN,
    "details above": "Seed,42\nRows,3\n\n" + CLEAN,
    "comments": f"# made, by, hand\n{HEADER}\n# a remark\n{BODY}# one, two, three\n",
    "blank rows": f"\n{HEADER}\n\n  \n{BODY},,\n\n",
    "units": f"{HEADER}\n,(s),px\n{BODY}",
    "names above names": "Name,Sizes,\n" + CLEAN,
    "total": CLEAN + "Total,1.25,1507\n",
    "footnote": CLEAN + "\nSource: our own runs\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the body": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "two files joined": CLEAN.replace("four", HEADER + "\nfour"),
    "saved index": ',text,x,y\n7,café,0.5,3\n2,"two, three",-1.25,4\n5,four,2,1500\n',
    "R's row numbers": 'text,x,y\n1,café,0.5,3\n2,"two, three",-1.25,4\n3,four,2,1500\n',
    "NumPy's header": "# " + CLEAN,
    "json records": pd.DataFrame(EXPECTED).to_json(orient="records"),
    "json lines": pd.DataFrame(EXPECTED).to_json(orient="records", lines=True),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_saved_file_equals_the_clean_one(read, how):
    frame, report = read(SAVED[how])
    assert frame.to_dict("list") == EXPECTED
    assert not report.cells


@pytest.mark.parametrize(
    "document",
    [
        EXPECTED,
        {"seed": 1, "levels": pd.DataFrame(EXPECTED).to_dict("records")},
        json.loads(pd.DataFrame(EXPECTED).to_json()),
        json.loads(pd.DataFrame(EXPECTED).to_json(orient="split")),
    ],
)
def test_json_layouts(read, document):
    assert read(json.dumps(document, indent=1), name="t.json")[0].to_dict("list") == EXPECTED


def test_json_keeps_ids_as_typed_and_flattens_objects(read):
    frame, _ = read('[{"id": 1.10, "m": {"a": 1}}, {"id": 1.1, "m": {"a": null}, "b": 2.125}]')
    assert frame["id (column)"].tolist() == ["1.10", "1.1"]
    np.testing.assert_equal(frame[["m.a", "b"]].to_numpy(), [[1, np.nan], [np.nan, 2.125]])


def test_typed_sources(read, tmp_path):
    table = pd.DataFrame(EXPECTED)
    table.to_parquet(tmp_path / "t.parquet")
    table.to_excel(tmp_path / "t.xlsx", startrow=2, index=False)
    for source in (table, table.set_index("text"), tmp_path / "t.parquet", tmp_path / "t.xlsx"):
        assert read(source)[0].to_dict("list") == EXPECTED


def test_arrays_take_names(read, tmp_path):
    array = np.array([[0.5, 3], [-1.25, 4]], ">f4")
    np.save(tmp_path / "a.npy", array)
    np.savetxt(tmp_path / "a.txt", array)
    for source in (array, tmp_path / "a.npy", tmp_path / "a.txt"):
        frame, _ = read(source, names=["x", "y"])
        assert frame.to_dict("list") == {"x": [0.5, -1.25], "y": [3, 4]}


def test_a_pickle_is_never_loaded(read, tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"x": 1}]), allow_pickle=True)
    with pytest.raises(EracaError, match="Python objects"):
        read(tmp_path / "a.npy")


def test_a_pyribs_archive(read):
    archive = {"measures": np.eye(2), "objective": np.array([0.5, 2]), "index": np.array([7, 3])}
    frame, _ = read(archive)
    assert list(frame.select_dtypes(float)) == ["measures_0", "measures_1", "objective"]


def test_a_merged_cell_fills_its_rows(read, tmp_path):
    table = pd.DataFrame({"participant": ["P1", "P1", "P2"], "order": [1, 2, 1], "x": [5, 6, 7]})
    table.set_index(["participant", "order"]).to_excel(tmp_path / "t.xlsx", merge_cells=True)
    assert read(tmp_path / "t.xlsx", "artifacts")[0].to_dict("list") == table.to_dict("list")


def test_a_workbook_says_which_sheet_it_read(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"x": [1.125, 2]}).to_excel(book, sheet_name="Pilot", index=False)
        pd.DataFrame({"x": [3, 4]}).to_excel(book, sheet_name="Main", index=False)
    frame, report = read(tmp_path / "t.xlsx")
    assert frame["x"].tolist() == [1.125, 2]
    assert "first sheet, 'Pilot'; --sheet chooses Main" in report.notices[0]
    assert read(tmp_path / "t.xlsx", sheet="main")[0]["x"].tolist() == [3, 4]
    with pytest.raises(EracaError, match="Its sheets are Pilot, Main"):
        read(tmp_path / "t.xlsx", sheet="Other")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1.5 2\n3 4\n", {"column 1": [1.5, 3], "column 2": [2, 4]}),
        ("0,5;2,25\n3,5;4,5\n", {"column 1": [0.5, 3.5], "column 2": [2.25, 4.5]}),
        ("x\n0,5\n1,25\n", {"x": [0.5, 1.25]}),
        ("0,1\n0.5,2.5\n", {"0": [0.5], "1": [2.5]}),
        ("x,1,2\n5,6,7\n8,9,3\n", {"x": [5, 8], "1": [6, 9], "2": [7, 3]}),
        ("name,2019,2020\na,1,2\n", {"name": ["a"], "2019": [1], "2020": [2]}),
        ("w\n3 7 12\n5 106 200\n10 100\n", {"w": ["3 7 12", "5 106 200", "10 100"]}),
        ("a,a,A\n1,2,3\n", {"a": [1], "a (2)": [2], "A": [3]}),
        ("tag,x\n#1,2\n#ff0,3\n", {"tag": ["#1", "#ff0"], "x": [2, 3]}),
        ("tag,x\nmean,2\nmean,3\n", {"tag": ["mean", "mean"], "x": [2, 3]}),
        ('text,x\n"a\r\n\r\n# b",1\n', {"text": ["a\n\n# b"], "x": [1]}),
        ('text,x\n5" disk,1\nb,2\n', {"text": ['5" disk', "b"], "x": [1, 2]}),
    ],
)
def test_small_cases(read, content, expected):
    assert read(content)[0].to_dict("list") == expected


def test_a_first_row_with_no_numbers_is_data(read):
    frame, report = read("name,x,y\na,NA,NA\nb,error,error\nc,1,2\nd,2,3\ne,3,4\n")
    assert frame["name"].tolist() == list("abcde")
    assert [cell["row"] for cell in report.cells] == [3, 3]


def test_a_short_row_keeps_its_place_and_is_reported(read):
    frame, report = read("x,y,z\n1,2,3\n4,5\n7,8,9\n")
    np.testing.assert_equal(frame.to_numpy(), [[1, 2, 3], [4, 5, np.nan], [7, 8, 9]])
    assert "too few cells (row 3)" in report.notices[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        ("x,y\n0,5,0,7\n0,2,0,1\n", "row 2 has 4 cells"),
        ("x,y\n1,2\n".encode("utf-16-le"), "--encoding"),
        ("x,y", "no rows of data"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "row 4 has 3 cells"),
        ('x,y,text\n1,2,a\n3,4,"b\n5,6,c\n7,8,d\n', "row 3, column 'text': a quote opens"),
        ('x,text,y\n1,a,2\n1,a,2\n3,"b,4\n5,c,6\n', "row 4, column 'text': a quote opens"),
        ('x,text,y\n1,a,2\n3,"b,4\n5,c,6\n7,"d,8\n', "row 3, column 'text': a quote opens"),
        ('[{"x": 1},\n{"x": }]', "line 2, character 7"),
        (gzip.compress(b"x,y\n" + b"1,2\n" * 99, mtime=0)[:-12], "cut short"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (bytes(range(256)) * 9, "not a table"),
    ],
)
def test_bad_files_say_what_is_wrong(read, content, message):
    with pytest.raises(EracaError, match=message):
        read(content)


WORDS = st.text('ab é恩,;"\t\n#|', min_size=1, max_size=8).map(lambda text: f"w{text}w")
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@given(
    rows=st.lists(st.tuples(WORDS, NUMBERS, st.integers(-999, 999)), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_is_read_back(
    tmp_path_factory, rows, separator, ending, encoding
):
    rows = [*rows, ("last", 0.5, 1)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [("text", "x", "y"), *rows]
    )
    path = tmp_path_factory.mktemp("csv") / "t.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert list(read_table(path, purpose="backdrop").itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize("space", [" ", "   "])
@pytest.mark.parametrize("title", ["", "Results\n\n"])
def test_decimal_commas_between_spaces_are_no_separators(read, space, title):
    rows = ["x n y", *["-17,53 26 0,25"] * 30]
    frame, _ = read(title + "\n".join(rows).replace(" ", space))
    assert frame.to_dict("list") == {"x": [-17.53] * 30, "n": [26] * 30, "y": [0.25] * 30}


@pytest.mark.parametrize(("header", "row"), [("", "0,5 0,7"), ("name x\n", "cave 0,5")])
def test_commas_that_may_be_either_are_asked_about(read, header, row):
    content = header + f"{row}\n" * 30
    with pytest.raises(EracaError, match="even rows at both ' ' and ','"):
        read(content)
    assert read(content, separator="space")[0].iloc[0, 1] == float(row[-3:].replace(",", "."))


def test_a_header_says_whether_spaces_among_tabs_separate(read):
    rows = "3\t2 108\n" * 30
    assert read("x y z\n" + rows)[0].to_numpy().tolist() == [[3, 2, 108]] * 30
    assert read("x\tmy y\n" + rows)[0].to_numpy().tolist() == [[3, 2108]] * 30
    assert read("cave 2\t108\n" * 30)[0].to_numpy().tolist() == [["cave 2", 108]] * 30
    with pytest.raises(EracaError, match="even rows at both"):
        read(rows)
    assert read(rows, separator="space")[0].to_numpy().tolist() == [[3, 2, 108]] * 30


@pytest.mark.parametrize(("header", "cell"), [("best genes,score\n", "1 4"), ("", "Level 4")])
def test_spaces_inside_cells_leave_the_comma_its_job(read, header, cell):
    assert read(header + f"{cell},5\n" * 30)[0].iloc[0].tolist() == [cell, 5]
