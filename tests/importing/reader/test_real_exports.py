"""Exports from survey, experiment and product tables keep every row and value."""

import numpy as np
import pandas as pd
import pytest

from eraca_dash.errors import EracaError


def lines(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp932", text) for text in ("田中", "東京", "猫", "さくら", "ステージ1", "Aさんの作品")),
        ("gbk", "张伟"),
        ("cp949", "김민수"),
        ("cp1251", "Привет мир"),
        ("cp1253", "Γιώργος"),
    ],
)
def test_another_script_is_never_taken_for_windows_1252(read, encoding, text):
    content = f"text,x,y\n{text},0.5,1\nb,0.25,2\n".encode(encoding)
    with pytest.raises(EracaError, match=r"--encoding, such as cp932 \(Shift-JIS\)"):
        read(content)
    assert read(content, encoding=encoding)[0]["text"][0] == text
    with pytest.raises(EracaError, match="--encoding"):
        read(text.encode(encoding), "artifacts", "story.txt", read_as="text")


@pytest.mark.parametrize(
    "text", ["it’s", "“I’m tired”", "ação", "Größe", "þýðir", "Šimon", "££££", "——", "20 °C or so"]
)
def test_western_words_are_read_as_windows_1252(read, text):
    assert read(f"text,x,y\n{text},0.5,1\nb,0.25,2\n".encode("cp1252"))[0]["text"][0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["plain", "疆皇泊狙" * 4 + "疆"])
def test_unicode_is_never_taken_for_windows_1252(read, encoding, text):
    frame, report = read(f"text,x,y\n{text},−0.5,1\nb,0.25,2\n".encode(encoding))
    assert frame.to_dict("list") == {"text": [text, "b"], "x": [-0.5, 0.25], "y": [1, 2]}
    assert not report.notices


@pytest.mark.parametrize("shift", range(3))
def test_a_character_across_two_blocks_is_still_utf_8(read, shift):
    frame, _ = read("text,x\r" + "a" * shift + f"{'疆' * 999},1\r" * 99)
    assert frame["text"].iloc[-1] == "疆" * 999


@pytest.mark.parametrize("every", [1, 3])
def test_text_may_start_with_a_hash(read, every):
    rows = [(f"Line {n}" if n % every else f"# Title {n}", "P1", n, n % 7) for n in range(30)]
    rows[3] = ("# Not yet scored", "P2", "", "")
    frame, _ = read(lines("text,participant,x,y", rows), "artifacts")
    assert frame["text"].tolist() == [row[0] for row in rows]
    assert read("text,who\n# Title,a\nb,c\nd,e\n")[0]["text"][0] == "# Title"


def test_a_row_of_numbers_can_be_commented_out(read):
    assert read("x,y\n1,2\n# 3,4\n5,6\n")[0]["y"].tolist() == [2, 6]


@pytest.mark.parametrize(("row", "people"), [(",-,-", "AB"), ("m,-,-", "mAB")])
def test_dashes_are_units_only_in_a_row_with_no_value(read, row, people):
    frame, _ = read(f"participant,x,y\n{row}\nA,1,2\nB,3,4\n", "artifacts")
    assert frame["participant"].tolist() == list(people)


def test_a_spreadsheet_error_is_no_comment(read):
    frame, report = read("x,y\n1,2\n#DIV/0!,#REF!\n3,4\n5,7\n")
    assert (len(frame), len(report.cells)) == (4, 2)


ROWS = [("AB", 0, 0), ("AB", 7, 5), ("AB", 3, 10), ("CD", 10, 2), ("CD", 6, 7), ("CD", 2, 12)]


@pytest.mark.parametrize(
    ("last", "kept"),
    [
        ([("SD", 1, 1)], 1),
        ([("Total", 28, 99)], 1),
        ([("Total", 28, 36)], 0),
        ([("合计", 28, 36)], 0),
        ([("", 28, 36)], 0),
        ([("Median", 4.5, 6)], 0),
        ([("Mean", 4.67, 6), ("SD", 3.7, 4.6)], 0),
        ([("SD", 1, 1), ("Total", 29, 37)], 1),
    ],
)
def test_a_last_row_goes_only_if_it_sums_up_the_rest(read, last, kept):
    frame, _ = read(lines("participant,x,y", ROWS + last), "artifacts")
    assert frame["x"].tolist() == [row[1] for row in ROWS + last[:kept]]


@pytest.mark.parametrize(("total", "rows"), [("4500,0", 9000), ("4400,0", 9001)])
def test_a_total_is_checked_against_the_whole_of_a_large_file(read, small_blocks, total, rows):
    assert len(read("name;x\n" + "a;0,5\n" * 9000 + f"Summe;{total}\n")[0]) == rows


def test_a_broken_row_is_kept_and_reported(read):
    content = "Name,Date,Compute\nA,2001-03-10,10\nB\n,2003-03-17,59\nC,2003-03-18,74\n"
    frame, report = read(content, "designs")
    assert frame["text"].dropna().tolist() == ["A", "B", "C"]
    assert "1 row with too few cells (row 3)" in report.notices[0]


@pytest.mark.parametrize("spelling", ["%d-%b-%y", "%d %B %y", "%d%b%y", '"%b %d, %y"', "%d/%m/%y"])
def test_two_digit_years_are_in_the_past(read, spelling):
    days = [pd.Timestamp(year, 6, 13) for year in range(1940, 2020, 12)]
    frame, report = read(lines("date,x", [(day.strftime(spelling), 1) for day in days]), "designs")
    assert frame["time"].tolist() == days
    assert "Read the two-digit years in 'date' as 1940 to 2012." in report.notices


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-05-14_09h30.12.345", "2024-05-14 09:30:12.345"),
        ("2024-05-14 09h30.12.345678 +0200", "2024-05-14 07:30:12.345678"),
        ("2019_Mar_04_1530", "2019-03-04 15:30"),
        ("2024-05-14_09-30-12", "2024-05-14 09:30:12"),
        ("2024-05-14T09-30-12", "2024-05-14 09:30:12"),
        ("2024-05-14-09-30-12", "2024-05-14 09:30:12"),
        ("Jun-98", "1998-06-01"),
        ('"Released 2019, May"', "2019-05-01"),
        ('"2010, January 4. Released 2010, March"', "2010-01-04"),
        ("20240514_093012", "2024-05-14 09:30:12"),
        ('"2019, September 20"', "2019-09-20"),
        ('"2019, September"', "2019-09-01"),
        ('"2010, Q3"', "2010-07-01"),
    ],
)
def test_stamps_that_programs_write(read, cell, expected):
    assert read(f"date,x\n{cell},1\n", "designs")[0]["time"][0] == pd.Timestamp(expected)


QUESTIONS = 'Start Date,Response ID,"How playful\nis it?",How tidy is it?\n'
IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abcd") + "\n"


@pytest.mark.parametrize("responses", [1, 10])
@pytest.mark.parametrize("below", [QUESTIONS + IDS, QUESTIONS, IDS])
def test_a_survey_has_several_header_rows(read, below, responses):
    rows = [("2024-05-13 10:00:00", f"R_{n}", n % 5, 3) for n in range(responses)]
    frame, report = read(lines("StartDate,ResponseId,Q1,Q2\n" + below.strip(), rows), "artifacts")
    assert frame["Q1"].tolist() == [row[2] for row in rows]
    assert not report.cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["USD 900", "USD 1,025"], [900, 1025]),
        (["200 g (7.05 oz)", "1,200 g (42.3 oz)", "198g"], [200, 1200, 198]),
        (["46\xa0in (117\xa0cm)", "48\u202fin (122\u202fcm)"], [46, 48]),
        (["100 ft (30 m)", "20 m (66 ft)", "50 ft (15 m)"], [100, 66, 50]),
        (["1,200 kg (2,6 lb)", "2 kg"], [1.2, 2]),
        (["2.0 inches, 20 cm", "6.1 inches, 90.2 cm² (~86% of the face)"], [2, 6.1]),
    ],
)
def test_prices_and_second_units_are_numbers(read, cells, expected):
    frame, report = read(lines("x,y", [(f'"{cell}"', 1) for cell in cells]))
    np.testing.assert_equal(frame["x"].to_numpy(), expected)
    assert not report.cells


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (["1 h, 30 min", "2 h, 5 min"], "more than a number in cells like '1 h, 30 min'"),
        (["10-20", "<5", "7"], "more than a number in cells like '10-20'"),
        (["USD 900", "EUR 800", "USD 7", "EUR 3"], "mixes units (USD, EUR)"),
        (["1 g", "2 g", "3 g", "light", "heavy"], "words, such as 'light'"),
        (["1 in"] * 7 + ["9 cm", "8 cm", "none set"], "mixes units (in, cm)"),
        (["3 7 12", "5 106 200", "1 2"], "lists of numbers"),
        (["GTX 980", "GTX 970"], None),
    ],
)
def test_a_column_of_near_numbers_says_why_it_is_a_label(read, cells, why):
    frame, report = read(lines("x,y", [(f'"{cell}"', 1) for cell in cells]))
    assert frame["x"].tolist() == cells
    assert why in report.notices[0] if why else not report.notices


def test_two_separators_that_fit_equally_ask(read):
    with pytest.raises(EracaError, match="--separator") as refusal:
        read("a|b,c\nd|e,f\n")
    assert refusal.value.question.choices == {"|": "Bar", "comma": "Comma"}
    assert read("a|b,c\nd|e,1\n")[0].to_dict("list") == {"a|b": ["d|e"], "c": [1]}
