"""A role is chosen by a column's cells as well as by its name."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import eraca_dash as eraca
from eraca_dash.cli import main
from eraca_dash.errors import EracaError
from eraca_dash.name_lists import names_among

FIXTURES = Path(__file__).parents[2] / "fixtures"
ROWS = range(12)


def misread(name):
    return FIXTURES / "roles" / f"{name}.csv"


def table(**columns):
    return pd.DataFrame(columns, index=ROWS).assign(score=np.linspace(1, 2, 12)).to_csv(index=False)


def playing(report, role):
    return [column["source"] for column in report.tables[0]["columns"] if column["role"] == role]


def test_psychopy_has_an_order_and_its_counters_are_no_metrics(read):
    frame, report = read(misread("psychopy"), "artifacts")
    assert playing(report, "order") == ["trials.thisN"]
    assert frame["order"].tolist() == [0, 1, 2, 3, 4, 5]
    assert playing(report, "metric") == ["slider.response", "slider.rt"]


def test_of_nested_loops_the_one_that_does_not_repeat_is_the_order(read):
    columns = {
        "practice.thisN": [0, 1, *[""] * 10],
        "blocks.thisN": [row // 6 for row in ROWS],
        "trials.thisN": list(ROWS),
        "thisRow.t": [3.21 * row for row in ROWS],
        "image.started": [3.21 * row for row in ROWS],
        "frameRate": 59.94,
    }
    _, report = read(table(participant=481516, **columns), "artifacts")
    assert playing(report, "order") == ["trials.thisN"]
    assert playing(report, "metric") == ["score"]


def test_the_participant_is_the_column_under_which_the_order_holds(read):
    frame, report = read(misread("participant-column"), "artifacts")
    assert frame.groupby("participant")["order"].agg(list).tolist() == [[1, 2, 3, 4]] * 4
    (question,) = report.questions
    assert (question.option, list(question.choices)) == ("participant", ["gameID", "author_name"])
    assert "'gameID'" in report.notices[0]
    assert "'author_name'" in report.notices[0]


def test_an_answer_ends_the_question(read):
    frame, report = read(misread("participant-column"), "artifacts", participant="author_name")
    assert frame["participant"].nunique() == 2
    assert not report.questions


@pytest.mark.parametrize("header", ["session_id", "gameID"])
def test_a_persons_sessions_are_not_people(read, header):
    sessions = {header: [f"s{row // 3}" for row in ROWS], "trial": [row % 3 for row in ROWS]}
    frame, _ = read(table(worker_id=[f"w{row // 6}" for row in ROWS], **sessions), "artifacts")
    assert set(frame["participant"]) == {"w0", "w1"}


def test_ids_that_may_be_one_persons_puzzles_are_only_asked_about(read):
    text = table(puzzle_id=[row // 3 for row in ROWS], attempt=[1, 2, 3] * 4)
    frame, report = read(text, "artifacts", name="P1.csv")
    assert set(frame["participant"]) == {"P1"}
    assert list(report.questions[0].choices) == ["file", "puzzle_id"]


def test_a_model_may_be_named_by_a_number(read):
    text = table(Model=range(8080, 8092), Year=range(1974, 1986), Price=range(1900, 1912))
    frame, report = read(text, "designs")
    assert frame["text"][0] == "8080"
    assert not report.questions


def test_a_persons_id_goes_before_their_name(read):
    text = table(user_name=["Ann", "Bo", "Ann"] * 4, user_id=[1, 2, 3] * 4)
    frame, report = read(text, "artifacts")
    assert frame["participant"].nunique() == 3
    assert list(report.questions[0].choices) == ["user_id", "user_name"]


@pytest.mark.parametrize(
    ("purpose", "option", "columns"),
    [
        ("artifacts", "participant", {"player": ["x", "y", "z"] * 4, "user": ["a", "b"] * 6}),
        ("designs", "time", {"design year": range(1950, 1962), "build year": range(1970, 1982)}),
    ],
)
def test_a_toss_up_is_refused_and_names_both(read, purpose, option, columns):
    with pytest.raises(EracaError, match=".*".join([*columns, f"--{option}"])) as refusal:
        read(table(**columns), purpose)
    assert list(refusal.value.question.choices) == list(columns)
    for column in columns:
        assert playing(read(table(**columns), purpose, **{option: column})[1], option) == [column]


@pytest.mark.parametrize(
    ("name", "text", "time"),
    [("name-column", "System", "Publication date"), ("only-date-column", "Entity", "Day")],
)
def test_a_designs_name_and_time(read, name, text, time):
    frame, report = read(misread(name), "designs")
    assert (playing(report, "text"), playing(report, "time")) == ([text], [time])
    assert (frame["text"][0], frame["time"][0]) == ("Net 0", pd.Timestamp("2001-03-10"))
    assert not report.notices


DAYS = [f"20{10 + row}-03-14" for row in ROWS]


@pytest.mark.parametrize(
    ("loser", "winner", "is_asked"),
    [
        ({"Last modified": ["2025-01-02"] * 12}, {"Publication date": DAYS}, True),
        ({"Soft opening date": [DAYS[0], *[""] * 11]}, {"introduced": range(2010, 2022)}, True),
        ({"Closing date": DAYS}, {"Model year": range(70, 82)}, True),
        ({"time": np.linspace(61, 58, 12)}, {"Year": range(2010, 2022)}, False),
        ({"Cost per year": range(12)}, {"Shown": [f"March {2010 + n}" for n in ROWS]}, False),
    ],
)
def test_the_likelier_time_of_a_design(read, loser, winner, is_asked):
    _, report = read(table(**loser, **winner), "designs")
    assert playing(report, "time") == list(winner)
    assert [list(q.choices) for q in report.questions] == [[*winner, *loser]] * is_asked


def test_a_phone_is_named_by_its_model_and_not_its_maker_or_link(read):
    columns = {
        "Link": [f"https://example.org/{row}" for row in ROWS],
        "Company Name": ["Acme", "Zenith"] * 6,
        "Phone": [f"Mark {2000 + row}" for row in ROWS],
        "Launched Year": range(2010, 2022),
    }
    _, report = read(table(**columns), "designs")
    assert playing(report, "text") == ["Phone"]


def test_a_survey_has_a_person_a_row_and_no_id_is_a_metric(read):
    columns = {
        "Date of birth": DAYS,
        "EndDate": [f"2024-05-{10 + row} 10:09:00" for row in ROWS],
        "StartDate": [f"2024-05-{10 + row} 10:00:00" for row in ROWS],
        "ResponseId": [f"R_{row}abc" for row in ROWS],
        "Student number": range(101, 113),
        "phone": [f"55501{row:02}3" for row in ROWS],
        "Q3": [20231457 + 977 * row for row in ROWS],
        "Q4": [f"+4477009001{row:02}" for row in ROWS],
        "Lines of code": range(10_001, 10_013),
        "Length of name": range(12),
        "Budget": range(1_000_000, 2_200_000, 100_000),
    }
    frame, report = read(table(**columns), "artifacts")
    assert frame["participant"].nunique() == 12
    assert playing(report, "time") == ["StartDate"]
    assert playing(report, "metric") == ["Lines of code", "Length of name", "Budget", "score"]
    assert any("'StartDate' as the time, though 'EndDate'" in n for n in report.notices)


def test_unclear_dates_that_artifacts_can_do_without_stop_nothing(read):
    text = table(StartDate=[f"3/{1 + row}/2024 10:00" for row in ROWS])
    frame, report = read(text, "artifacts")
    assert "time" not in frame
    assert [question.option for question in report.questions] == ["dates"]
    assert read(text, "artifacts", dates="mdy")[0]["time"][1] == pd.Timestamp("2024-03-02 10:00")


def test_a_long_number_that_varies_within_a_person_is_a_metric(read):
    text = table(user=["a", "b"] * 6, nanoseconds=[1_234_567 + 977 * row for row in ROWS])
    assert playing(read(text, "artifacts")[1], "metric") == ["nanoseconds", "score"]


def test_a_duration_called_time_yields_to_a_timestamp(read):
    _, report = read(table(time=[35, 12, 80] * 4, timestamp=DAYS), "artifacts")
    assert playing(report, "time") == ["timestamp"]
    assert playing(report, "metric") == ["time", "score"]


def test_names_that_are_mostly_numbers_are_labels(read):
    frame, report = read(misread("numeric-names"))
    typed = pd.read_csv(misread("numeric-names"), dtype=str)["Level_Name"]
    assert frame["Level_Name"].tolist() == typed.tolist()
    assert playing(report, "metric") == ["width", "boxes"]


def test_free_text_has_no_near_twins(read):
    assert not read(misread("long-remarks"), "designs")[1].notices


def test_a_lone_far_value_is_pointed_out_and_kept(read):
    frame, report = read(FIXTURES / "far" / "one-huge-value.csv")
    (notice,) = report.notices
    assert "row 2, column 'x': 999999 lies far beyond" in notice
    assert frame["x"].max() == 999999


def test_a_far_value_is_found_late_in_a_file_but_a_far_half_is_none(read, small_blocks):
    x = np.random.default_rng(0).random(20_000).round(4)
    y = x + 1000 * (np.arange(20_000) > 10_000)
    x[17_001] = -5000
    _, report = read(pd.DataFrame({"x": x, "y": y}).to_csv(index=False))
    (notice,) = report.notices
    assert "row 17003, column 'x': -5000 lies far" in notice


@pytest.mark.parametrize(("part", "people"), [("file", ["P1", "P2"]), ("folder", ["a", "b"])])
def test_the_path_wins_over_a_guessed_or_remembered_column(tmp_path, part, people):
    first, second = tmp_path / "a" / "P1.csv", tmp_path / "b" / "P2.csv"
    for start, path in enumerate([first, second]):
        path.parent.mkdir()
        path.write_text(table(participant="lab", x=range(start, start + 12)))
    guessed = eraca.import_study(tmp_path / "one", artifacts=[first, second], participant=part)
    assert list(guessed.participants) == people
    remembered = eraca.import_study(tmp_path / "two", artifacts=first)
    eraca.add_artifacts(remembered, second, participant=part)
    assert set(eraca.open_study(tmp_path / "two").participants) == {"lab", people[1]}


def test_a_name_with_commas_can_be_listed_in_any_command(tmp_path):
    columns = {"Cost (1,000 USD)": range(12), "Size, mean": range(12), "Rank, old": range(12)}
    (tmp_path / "t.csv").write_text(table(**columns))
    study, both = str(tmp_path / "study"), "Cost (1,000 USD),Size, mean"
    source = ["--backdrop", str(tmp_path / "t.csv")]
    for command in (
        ["import", study, *source, "--metrics", f"{both},score", "--labels", "Rank, old"],
        ["plan", study, "--metrics", both],
    ):
        result = CliRunner().invoke(main, command)
        assert result.exit_code == 0, result.output
    assert list(eraca.open_study(study).metrics) == ["Cost (1,000 USD)", "Size, mean", "score"]
    assert result.output.startswith("Cost (1,000 USD), Size, mean\n")


def test_quotes_settle_a_name_whose_parts_are_names_too():
    assert names_among(['a,b,"a,b"'], ["a", "b", "a,b"]) == ["a", "b", "a,b"]
