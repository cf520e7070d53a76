"""What first appears late in a streamed file is read as well as what comes first."""

import numpy as np
import pytest

from eraca_dash.errors import EracaError

pytestmark = pytest.mark.usefixtures("small_blocks")
ROWS = 9_000
LAST_ROW = ROWS + 2


def table(header, usual, last):
    return f"{header}\n" + f"{usual}\n" * ROWS + f"{last}\n"


@pytest.mark.parametrize(
    ("header", "usual", "last", "expected"),
    [
        ("x,y", "1,2", "1,1.7", 1.7),
        ("x;y", "1;2", "1;1,7", 1.7),
        ("x,y", "0.5,2", '0.5,"1,700"', 1700),
        ("x,y", "1,", "1,0.25", 0.25),
        ("x,y", "1,NA", "1,0.25", 0.25),
        ("x,y", "1,", "1,late", "late"),
        ("x,y", "1,a", '1,"b,\nc"', "b,\nc"),
        ("x y", "1 2", " 1    0.25", 0.25),
    ],
)
def test_a_late_value(read, header, usual, last, expected):
    frame, report = read(table(header, usual, last))
    assert (len(frame), frame["y"].iloc[-1], report.cells) == (ROWS + 1, expected, [])


def test_a_late_row_settles_the_early_ones(read):
    assert read(table("x;y", "1;1,234", "1;0,5"))[0]["y"][0] == 1.234
    assert read(table("x;y", "1;1.234", "1;0,5"))[0]["y"][0] == 1234


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_late_accent(read, encoding):
    frame, _ = read(table("x,text", "1," + "plain " * 9, "1,café").encode(encoding))
    assert frame["text"].iloc[-1] == "café"


@pytest.mark.parametrize(
    ("usual", "last"), [("2", "error"), ("2 ms", "2 s"), ("2 ms", "2"), ("2", "2%")]
)
def test_a_late_ruined_cell_is_listed_by_row(read, usual, last):
    frame, report = read(table("x,y", f"1,{usual}", f"1,{last}"))
    assert (frame["y"].count(), len(frame)) == (ROWS, ROWS + 1)
    assert [(cell["row"], cell["value"]) for cell in report.cells] == [(LAST_ROW, last)]


def test_row_numbers_survive_irregular_rows_in_every_block(read):
    kinds = np.random.default_rng(0).choice(5, ROWS, p=[0.9, 0.025, 0.025, 0.025, 0.025])
    forms = ["{0},1,1", "", "# remark", "{0},1", "{0},bad,1"]
    lines = [forms[kind].format(row) for row, kind in enumerate(kinds, 4)]
    frame, report = read("A title\n\nx,y,z\n" + "\n".join(lines))
    rows = np.arange(4, ROWS + 4)
    assert frame["x"].tolist() == rows[np.isin(kinds, [0, 3, 4])].tolist()
    assert [cell["row"] for cell in report.cells] == rows[kinds == 4].tolist()


def test_a_late_long_row_is_refused(read):
    with pytest.raises(EracaError, match=f"row {LAST_ROW} has 3 cells"):
        read(table("x,y", "1,2", "1,2,3"))


def test_a_metric_that_turns_into_words_is_refused(read):
    with pytest.raises(EracaError, match=r"Most cells of 'y'.*--labels"):
        read("x,y\n" + "1,2\n" * 5_000 + "1,b\n" * ROWS)


def test_a_label_that_turns_into_numbers_is_pointed_out(read):
    _, report = read("x,y\n" + "1,pending\n" * 3_000 + "1,2\n" * ROWS)
    assert "later it holds numbers" in report.notices[0]


def test_a_late_key_in_json_lines(read):
    frame, _ = read('{"x": 1}\n' * 2_000 + '{"x": 1, "y": 2.5}\n', name="t.jsonl")
    assert (frame["y"].count(), frame["y"].iloc[-1]) == (1, 2.5)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (", ", "."), (";", ","), ("   ", ".")])
def test_words_among_numbers_in_every_block(read, monkeypatch, separator, mark):
    monkeypatch.setattr("eraca_dash.importing.reader.delimited.CHUNK_CELLS", 4_000)
    random = np.random.default_rng(0)
    values = random.normal(size=ROWS).round(2)
    cells = np.array([str(value).replace(".", mark) for value in values], object)
    for word, value in {"NA": np.nan, "#N/A": np.nan, "inf": np.inf, "failed": np.nan}.items():
        places = random.integers(100, ROWS, 12)
        cells[places], values[places] = word, value
    frame, report = read("\n".join([f"y{separator}x", *(f"{cell}{separator}1" for cell in cells)]))
    np.testing.assert_array_equal(frame["y"], values)
    assert [cell["row"] - 2 for cell in report.cells] == np.flatnonzero(cells == "failed").tolist()


def test_aligned_columns_keep_their_rows_around_comments_gaps_and_a_late_quote(read, monkeypatch):
    monkeypatch.setattr("eraca_dash.importing.reader.delimited.CHUNK_CELLS", 4_000)
    kinds = np.random.default_rng(0).choice(5, ROWS, p=[0.9, 0.025, 0.025, 0.025, 0.025])
    forms = ["{0:6}  1  a ", "  ", "# a remark", "{0:6}  1", "{0:6}  bad  a"]
    lines = [forms[kind].format(row) for row, kind in enumerate(kinds, 2)]
    frame, report = read("\r\n".join(["     x  y\ttext ", *lines, f'{LAST_ROW}  1  "b  c"']))
    rows = np.arange(2, LAST_ROW)
    assert frame["x"].tolist() == [*rows[np.isin(kinds, [0, 3, 4])], LAST_ROW]
    assert frame["text"].dropna().unique().tolist() == ["a", "b  c"]
    assert [cell["row"] for cell in report.cells] == rows[kinds == 4].tolist()


def test_a_late_byte_of_another_encoding_is_refused(read):
    content = table("x,text", "1,café " + "plain " * 9, "1,LAST").encode()
    with pytest.raises(EracaError, match="does not read as a table in UTF-8"):
        read(content.replace(b"LAST", "café".encode("cp1252")))


@pytest.mark.parametrize("ending", [["Total,{n},{twice}"], ["Mean,1,2", "SD,0,0"], ["", "Thanks"]])
@pytest.mark.parametrize("rows", range(2_045, 2_050))  # The first block ends about here.
def test_the_last_rows_are_judged_alike_wherever_a_block_ends(read, rows, ending):
    last = "\n".join(ending).format(n=rows, twice=2 * rows)
    frame, _ = read("id,xx,y\n" + "abc,1,2\n" * rows + last + "\n")
    assert frame["y"].tolist() == [2] * rows


@pytest.mark.parametrize("last", [" cave", "cave\t", " ", "c", "a b"])
def test_a_late_padded_label(read, last):
    frame, _ = read(table("x,text", "1,cave", f"1,{last}"))
    assert frame["text"].fillna("").tolist() == ["cave"] * ROWS + [last.strip()]
