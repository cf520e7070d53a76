"""Numbers, ids and dates are read right, or reported."""

import numpy as np
import pandas as pd
import pytest

from eraca_dash.errors import EracaError

NAN = np.nan


def column(*cells, name="x", separator="\t"):
    return "\n".join(
        f"{cell}{separator}{row}"
        for row, cell in zip(["k", *"1" * 999], [name, *cells], strict=False)
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,234", "1,000,000"], [1234.5, 1234, 1e6]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1\u202f234,5", "1'000", "0,125"], [1234.5, 1000, 0.125]),
        (["12,34,567", "1,234"], [1234567, 1234]),
        (["−1.5", "(2)", "3-", "+4", "１２"], [-1.5, -2, -3, 4, 12]),
        (["1e-3", "2.5E+2", "-inf"], [0.001, 250, -np.inf]),
        (["1,5E-3", "2"], [0.0015, 2]),
        (["45%", "7.5 %"], [45, 7.5]),
        (["$1,200.50", "-$3", "$4"], [1200.5, -3, 4]),
        (["12 ms", "3ms", "0"], [12, 3, 0]),
        (["NA", "n/a", "", "NaN", "null", "-", "1"], [NAN] * 6 + [1]),
    ],
)
def test_spellings_of_numbers(read, cells, expected):
    frame, report = read(column(*cells))
    np.testing.assert_equal(frame["x"].to_numpy(), expected)
    assert not report.cells


@pytest.mark.parametrize(
    "ruined", ["#DIV/0!", "about 3", "1.999.999.999.999.900", "3,5", "3 s", "<1"]
)
def test_a_ruined_cell_costs_neither_row_nor_metric(read, ruined):
    frame, report = read(column("0.5", ruined, "1.25", "2"))
    np.testing.assert_equal(frame["x"].to_numpy(), [0.5, NAN, 1.25, 2])
    assert [(c["row"], c["column"], c["value"]) for c in report.cells] == [(3, "x", ruined)]


def test_mixed_units_are_never_one_scale(read):
    frame, report = read(column("900 ms", "1.2 s", "800 ms", "2 s"))
    assert frame["x"].tolist() == ["900 ms", "1.2 s", "800 ms", "2 s"]
    assert "mixes units (ms, s)" in report.notices[0]
    frame, report = read(column("900 ms", "1.2 s", "800 ms", "700 ms", "600"), metrics=["x"])
    assert frame["x"].dropna().tolist() == [900, 800, 700]
    assert len(report.cells) == 2


@pytest.mark.parametrize(("cell", "separator"), [("1,234", "\t"), ('"1,234"', ","), ("1.234", ";")])
def test_an_ambiguous_number_asks(read, cell, separator):
    content = column("7", cell, separator=separator)
    with pytest.raises(EracaError, match=r"row 3, column 'x': 1.234 could .* --decimal"):
        read(content)
    readings = {read(content, decimal=mark)[0]["x"][1] for mark in ".,"}
    assert readings == {1.234, 1234}


def test_another_column_settles_the_decimal_mark(read):
    assert read("x;y\n1,234;0,5\n")[0]["x"][0] == 1.234
    assert read("x;y\n1,234;0.5\n")[0]["x"][0] == 1234
    frame, report = read("x\ty\n1.234\t5\n")
    assert frame["x"][0] == 1.234
    assert "as decimal marks (--decimal)" in report.notices[0]


def test_ids_stay_as_typed(read):
    ids = ["007", "NA", "1.10", "1.1", "7", "1e5"]
    frame, report = read(column(*ids, name="participant"), "artifacts")
    assert frame["participant"].tolist() == ids
    assert any("both '007' and '7'" in notice for notice in report.notices)
    assert read(column("007", "12", name="room"))[0]["room"].tolist() == ["007", "12"]
    assert read(column("5", "9", name="levelId"))[0]["levelId"].tolist() == ["5", "9"]
    assert read(column("5", "9", name="Gini index"))[0]["Gini index"].tolist() == [5, 9]


def test_a_number_can_be_declared_missing(read):
    content = "a,b\n-1.0,-1\n20,0\n21,1\n22,2\n"
    assert "'a': -1 lies apart" in read(content)[1].notices[0]
    assert read(content, missing=[-1])[0].count().tolist() == [3, 3]
    assert read(content, missing="A=-1")[0].count().tolist() == [3, 4]
    frame, report = read(column("1", "timeout", "timeout"), missing="timeout")
    assert (frame["x"].count(), report.cells) == (1, [])
    with pytest.raises(EracaError, match="no column 'c'"):
        read(content, missing="c=-1")


def dates(read, *cells, **options):
    frame, _ = read(column(*cells, name="date"), "designs", **options)
    return [str(time).removesuffix(" 00:00:00") for time in frame["time"]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            ["2024-03-04", "2024/3/5", "2024-03-06T10:30:00.5"],
            ["2024-03-04", "2024-03-05", "2024-03-06 10:30:00.500000"],
        ),
        (["03/04/2024", "25/04/2024"], ["2024-04-03", "2024-04-25"]),
        (["03/04/2024", "4/25/2024 1:30 PM"], ["2024-03-04", "2024-04-25 13:30:00"]),
        (["2/20/07", "3/4/98"], ["2007-02-20", "1998-03-04"]),
        (["04.03.2024 17:37", "2024-03-05"], ["2024-03-04 17:37:00", "2024-03-05"]),
        (["4 Mar 2024", "March 5, 2024", "Jun 1999"], ["2024-03-04", "2024-03-05", "1999-06-01"]),
        (["1/04/1991", "1/11/1993", "1/07/1998"], ["1991-04-01", "1993-11-01", "1998-07-01"]),
        (
            ["2024-03-04T10:00+02:00", "2024-03-04T09:00Z"],
            ["2024-03-04 08:00:00", "2024-03-04 09:00:00"],
        ),
        (["Mon Mar 04 2024 10:00:00 GMT+0100 (CET)"], ["2024-03-04 09:00:00"]),
        (["1997", "1998", "2001-03-04"], ["1997-01-01", "1998-01-01", "2001-03-04"]),
        (["1709546400", "1709546460"], ["2024-03-04 10:00:00", "2024-03-04 10:01:00"]),
        (["45355", "45356.5"], ["2024-03-04", "2024-03-05 12:00:00"]),
        (["20240304"], ["2024-03-04"]),
        (["1971.875", "2009"], ["1971.875", "2009.0"]),
        (["2024-03-04", "NaT", "soon", "2024-13-01"], ["2024-03-04", "NaT", "NaT", "NaT"]),
        (["10:05", "10:05:30"], ["36300.0", "36330.0"]),
    ],
)
def test_spellings_of_times(read, cells, expected):
    assert dates(read, *cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/05"],
        ["03/04/2024", "05/04/2024"],
        ["1/04/2024", "1/05/2024", "1/06/2024"],
        ["24-03-15"],
        ["25/04/2024", "04/26/2024"],
    ],
)
def test_an_ambiguous_date_asks(read, cells):
    with pytest.raises(EracaError, match=r"row 2, column 'date'.*--dates \(dmy"):
        dates(read, *cells)


def test_the_dates_option_settles_it(read):
    readings = [dates(read, "03/04/05", dates=order)[0] for order in ("dmy", "mdy", "ymd")]
    assert readings == ["2005-04-03", "2005-03-04", "2003-04-05"]


def test_one_file_settles_the_dates_of_another(read, tmp_path):
    (tmp_path / "P1.csv").write_text("time,x\n03/04/2024,1\n")
    (tmp_path / "P2.csv").write_text("time,x\n25/04/2024,1\n")
    assert read(tmp_path, "artifacts")[0]["time"][0] == pd.Timestamp("2024-04-03")


def test_a_date_column_and_a_clock_column_make_one_time(read):
    frame, _ = read("Date,Time,x\n2024-01-02,09:00,1\n2024-01-01,10:00:30,2\n", "artifacts")
    assert frame["time"].astype(str).tolist() == ["2024-01-02 09:00:00", "2024-01-01 10:00:30"]


def test_a_time_of_day_in_words_is_a_label(read):
    assert read("Time,x\nmorning,1\n", "artifacts")[0]["Time"].tolist() == ["morning"]


def test_a_frame_keeps_its_types(read):
    table = pd.DataFrame(
        {
            "participant": [7, 8],
            "time": pd.to_datetime(["2024-03-04 10:00", None]).tz_localize("Europe/Berlin"),
            "x": pd.array([1, None], "Int64"),
            "y": [0.1 + 0.2, "oops"],
            "won": [True, False],
            "tool": pd.Categorical(["a", "b"]),
        }
    )
    frame, report = read(table, "artifacts")
    assert frame.iloc[0].tolist() == [
        "7",
        pd.Timestamp("2024-03-04 09:00"),
        1,
        0.1 + 0.2,
        "true",
        "a",
    ]
    assert [cell["value"] for cell in report.cells] == ["oops"]
