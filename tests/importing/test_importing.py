import json

import pandas as pd
import pytest

from eraca_dash import EracaError, add_artifacts, import_study, open_study
from eraca_dash.importing.reader.report import stored_message
from eraca_dash.study.import_reports import REPORTS

BACKDROP = "Width,Height\n1,2.5\n2,1.5\n4,3.5\n"


def rows(study, *columns):
    return list(
        open_study(study.folder).artifacts[list(columns)].itertuples(index=False, name=None)
    )


def test_the_command_says_what_it_took_and_takes_corrections(eraca, files, tmp_path):
    ga, mc, made = files(
        ga=BACKDROP, mc=BACKDROP, made="who,n,Trial, width ,HEIGHT\n007,2,1,3,1\n007,1,2,2,2\n"
    )
    result = eraca(
        "import",
        tmp_path / "s",
        "--backdrop",
        ga,
        mc,
        "--artifacts",
        made,
        "--participant",
        "WHO",
        "--order",
        "n",
        "--labels",
        "trial",
    )
    assert "participant: who" in result.stderr
    assert "order: n" in result.stderr
    info = json.loads(eraca("info", tmp_path / "s", "--json").stdout)
    assert (info["groups"], info["participants"]) == ({"ga": 3, "mc": 3}, {"007": 2})
    assert rows(open_study(tmp_path / "s"), "Trial", "Width", "Height") == [
        ("2", 2, 2),
        ("1", 3, 1),
    ]


def test_a_study_is_replaced_only_when_asked(eraca, files, tmp_path):
    first, second = files(a=BACKDROP, b=BACKDROP + "5,5\n")
    eraca("import", tmp_path / "s", "--backdrop", first)
    assert "--replace" in eraca("import", tmp_path / "s", "--backdrop", second, fails=True).stderr
    assert open_study(tmp_path / "s").backdrop.rows == 3
    eraca("import", tmp_path / "s", "--backdrop", second, "--replace")
    assert open_study(tmp_path / "s").backdrop.rows == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--metrics", "Widht"], "no column 'Widht' in a.csv. Did you mean 'Width'?"),
        (["--artifacts", "nowhere.csv"], "There is no file nowhere.csv"),
        (["--designs", "a.csv"], "or else a table of designs"),
        (["--encoding", "klingon"], "is no encoding"),
    ],
)
def test_a_failed_import_leaves_nothing(eraca, files, tmp_path, options, message):
    (backdrop,) = files(a=BACKDROP)
    assert (
        message
        in eraca("import", tmp_path / "s", "--backdrop", backdrop, *options, fails=True).stderr
    )
    assert [path.name for path in tmp_path.iterdir() if path.name not in ("in", "home")] == []


def test_metrics_chooses_the_metrics(files, tmp_path):
    assert list(import_study(tmp_path / "s", files(a=BACKDROP), metrics=["height"]).metrics) == [
        "Height"
    ]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["log_P1", "log_P10"], [("P1", ""), ("P10", "")]),
        (["u_2__log", "u_10__log"], [("u_2", ""), ("u_10", "")]),
        (["P1__day1", "P2__day2"], [("P1", ""), ("P2", "")]),
        (["plain__P1", "nudged__P2"], [("P1", "plain"), ("P2", "nudged")]),
    ],
)
def test_paths_name_participants(files, tmp_path, names, expected):
    files(**dict.fromkeys(names, "x\n1\n"))
    study = import_study(tmp_path / "s", artifacts=tmp_path / "in")
    assert rows(study, "participant", "condition") == expected


def test_shards_are_not_groups(files, tmp_path):
    study = import_study(tmp_path / "s", files(part_0=BACKDROP, part_1=BACKDROP))
    assert (study.backdrop.rows, study.backdrop.groups) == (6, {})


def test_an_order_that_restarts_gives_way_to_time(files, tmp_path):
    made = files(
        a="user,run,timestamp,x\nP1,1,2024-03-06,3\nP1,1,2024-03-04,1\nP1,2,2024-03-05,2\n"
    )
    assert rows(import_study(tmp_path / "s", artifacts=made), "order", "x") == [
        (1, 1),
        (2, 2),
        (3, 3),
    ]
    with pytest.raises(EracaError, match=r"'run' repeats for one person \(a.csv, row 3\)"):
        import_study(tmp_path / "t", artifacts=made, order="run")


def test_a_row_with_no_participant_is_refused(files, tmp_path):
    with pytest.raises(EracaError, match="row 3 names no participant"):
        import_study(tmp_path / "s", artifacts=files(a="participant,x\nP1,1\n,2\n"))


def test_a_metric_called_time_stays_a_metric(files, tmp_path):
    backdrop, made = files(a="time,x\n1.5,2\n2.5,3\n", b="participant,time,x\nP1,9.5,1\nP1,0.5,2\n")
    study = import_study(tmp_path / "s", backdrop, made)
    assert rows(study, "order", "time (column)") == [(1, 9.5), (2, 0.5)]
    assert study.metrics["time (column)"].title == "Time"


def test_a_group_of_people_is_no_group_of_the_backdrop(files, tmp_path):
    ga, mc, people, made = files(
        ga=BACKDROP, mc=BACKDROP, a="group,Width\nnovice,1\n", b="generator,Width\nmc,1\n"
    )
    assert import_study(tmp_path / "s", [ga, mc], people).labels == ["group (column)"]
    assert rows(import_study(tmp_path / "t", [ga, mc], made), "group") == [("mc",)]


def test_add_reads_as_the_import_did_and_never_doubles(eraca, files, tmp_path):
    first, second = files(a="who,n,x,room\nP1,1,3,5\n", b="ROOM;X;N;WHO\n6;-1;1;P2\n7;0,5;2;P2\n")
    study = import_study(
        tmp_path / "s", artifacts=first, participant="who", order="n", labels="room", missing=-1
    )
    assert eraca("add", study.folder, second).stdout == "Added 2 artifacts.\n"
    assert (
        eraca("add", study.folder, first, second).stdout
        == "Added 0 artifacts; 3 were already there.\n"
    )
    assert rows(study, "participant", "order", "room") == [
        ("P1", 1, "5"),
        ("P2", 1, "6"),
        ("P2", 2, "7"),
    ]
    study.refresh()
    assert study.artifacts["x"].dropna().tolist() == [3, 0.5]
    assert [report["action"] for report in study.setting(REPORTS)] == ["import", "add"]


def test_add_names_a_participant_as_the_import_did(files, tmp_path):
    *early, late = files(ana__log="x\n1\n", bo__log="x\n2\n", cy__log="x\n3\n")
    study = import_study(tmp_path / "s", artifacts=early)
    assert len(add_artifacts(study, [*early, late]).ids) == 1
    assert add_artifacts(study, late).ids == []
    assert list(study.participants) == ["ana", "bo", "cy"]


def test_add_refuses_a_second_artifact_in_one_place(files, tmp_path):
    first, again = files(
        a="participant,order,x\nP1,1,1\n", b="participant,order,x\nP1,1,2\nP2,1,3\n"
    )
    study = import_study(tmp_path / "s", artifacts=first)
    with pytest.raises(EracaError, match="P1 already has an artifact of order 1"):
        add_artifacts(study, again)
    assert rows(study, "x") == [(1,)]
    add_artifacts(study, again, order="none")
    assert rows(study, "participant", "order", "x") == [("P1", 1, 1), ("P1", 2, 2), ("P2", 1, 3)]


def test_add_refuses_other_units_and_other_tables(files, tmp_path):
    first, seconds, other = files(a="x\n5 ms\n", b="x\n1 s\n2 s\n3 s\n", c="y\n1\n")
    study = import_study(tmp_path / "s", artifacts=first)
    assert study.metrics["x"].title == "x (ms)"
    with pytest.raises(EracaError, match="not numbers in ms"):
        add_artifacts(study, seconds)
    with pytest.raises(EracaError, match="none of the study's metrics"):
        add_artifacts(study, other)


def test_designs_keep_their_order_and_are_added_once(eraca, files, tmp_path):
    first, more = files(
        a="name,made,x\nb,1990,1\na,1980,2\n", b="name,made,x\nc,1985,3\na,1980,2\n"
    )
    eraca("import", tmp_path / "s", "--designs", first, "--time", "made")
    eraca("add", tmp_path / "s", more)
    study = open_study(tmp_path / "s")
    assert study.subject.noun == "design"
    assert rows(study, "text", "time") == [("b", 1990), ("a", 1980), ("c", 1985)]
    with pytest.raises(EracaError, match="Name it with --time; the columns are Width, Height"):
        import_study(tmp_path / "t", designs=files(c=BACKDROP))


def test_own_metrics_measure_generated_and_raw_artifacts(files, tmp_path):
    metrics = {"length": len, "walls": lambda room: room.count("#")}
    made = pd.DataFrame({"user": ["P1"], "artifact": ["#.#"]})
    study = import_study(
        tmp_path / "s",
        generator=lambda rng: "#" * int(rng.integers(1, 9)),
        count=30,
        artifacts=made,
        metrics=metrics,
        workers=1,
    )
    add_artifacts(study, {"P2": ["##.."]}, metrics=metrics, workers=1)
    add_artifacts(study, files(P3="text\n#..\n"), metrics=metrics, workers=1)
    assert (study.backdrop.rows, study.backdrop.provenance.method) == (30, "sampled")
    assert rows(study, "participant", "length", "walls") == [
        ("P1", 3, 2),
        ("P2", 4, 2),
        ("P3", 3, 1),
    ]


def test_a_copy_of_a_file_is_skipped(files, tmp_path):
    content = "participant,order,x\nP1,1,\nP1,2,5\n"
    study = import_study(tmp_path / "s", artifacts=files(a=content, copy=content))
    assert rows(study, "order") == [(1,), (2,)]
    (notice,) = study.setting(REPORTS)[0]["notices"]
    assert str(stored_message(notice)) == "copy.csv: skipped, as a copy of a.csv."


def test_an_order_that_repeats_in_an_addition_doubles_nothing(files, tmp_path):
    first, more = files(a="user,run,x\nP1,1,1\n", b="user,run,x\nP2,1,1\nP2,1,2\n")
    study = import_study(tmp_path / "s", artifacts=first)
    with pytest.raises(EracaError, match="'run' repeats"):
        add_artifacts(study, [first, more])


def test_a_new_backdrop_keeps_how_artifacts_are_read(files, tmp_path):
    backdrop, first, more = files(a=BACKDROP, b="who,Width\nP1,1\n", c="who,Width\nP2,1\n")
    import_study(tmp_path / "s", backdrop, first, participant="who")
    study = import_study(tmp_path / "s", backdrop, replace=True)
    add_artifacts(study, more)
    assert list(study.participants) == ["P1", "P2"]


def test_a_lone_file_is_not_named_after_a_folder_of_artifacts(files, tmp_path):
    *early, late = files(ana__log="x\n1\n", bo__log="x\n2\n", artifacts__cy="x\n3\n")
    study = import_study(tmp_path / "s", artifacts=early)
    with pytest.raises(EracaError, match="--participant file"):
        add_artifacts(study, late)
    add_artifacts(study, late, participant="file")
    assert list(study.participants) == ["ana", "bo", "cy"]


def test_an_erasure_study_computes_the_metrics_of_what_is_added(eraca, files, tmp_path):
    (tmp_path / "text.txt").write_text("The old cat sees a small bird. Dogs are happy.")
    eraca("erasure", tmp_path / "s", "--text", tmp_path / "text.txt")
    eraca("add", tmp_path / "s", *files(P1="words\n0 2 3 4 6\n7 8 9\n"))
    assert rows(open_study(tmp_path / "s"), "avgWordPosition") == [(3,), (8,)]


def test_a_deposit_imports_under_any_option(eraca, small_study, tmp_path):
    eraca("export", small_study.folder, "-o", tmp_path / "deposit.zip")
    for option in ("deposit", "backdrop"):
        eraca("import", tmp_path / option, f"--{option}", tmp_path / "deposit.zip")
        study = open_study(tmp_path / option)
        assert (study.backdrop.rows, len(study.artifacts)) == (2000, 24)


def test_the_task_is_a_label_of_both_tables_and_lasts(files, tmp_path):
    backdrop, made, more = files(a="topic,x\n1,2\n2,3\n", P1="topic,x\n2,1\n", P2="topic,x\n1,1\n")
    study = import_study(tmp_path / "s", backdrop, made, task="topic")
    add_artifacts(study, more)
    assert (study.has_tasks, rows(study, "task")) == (True, [("2",), ("1",)])
    assert study.backdrop.label("task").to_pylist() == ["1", "2"]
    plain = import_study(tmp_path / "t", artifacts=files(P3="task,x\na,1\n"), labels="task")
    assert (plain.has_tasks, plain.labels) == (False, ["task (column)"])


def test_a_named_order_may_start_again_with_each_task(files, tmp_path):
    made, more = files(a="user,task,n,x\nP1,a,1,1\nP1,b,1,2\n", b="user,task,n,x\nP1,c,1,3\n")
    study = import_study(tmp_path / "s", artifacts=made, order="n")
    add_artifacts(study, more)
    assert rows(study, "task", "order") == [("a", 1), ("b", 1), ("c", 1)]
