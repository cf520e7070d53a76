"""The second import: adding, correcting and replacing."""

import shutil

import pandas as pd
import pytest

from eraca_dash import EracaError, add_artifacts, import_study, open_study
from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import Note, save_note
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.links import create_link, find_link

BACKDROP = "x,y\n1,2.5\n2,1.5\n4,3.5\n"
POEMS = ["a practice run", "the cold river", "lanterns at dusk", "birds carry winter"]


def poems(texts=POEMS, *, order=False):
    lines = [
        f"{number},P1,{POEMS.index(text)},{len(text)},{text}"
        for number, text in enumerate(texts, 1)
    ]
    table = ["order,participant,x,y,text", *lines]
    return "\n".join(line if order else line.partition(",")[2] for line in table)


def note_on(study, text, words="a remark"):
    (row,) = study.all_artifacts[study.all_artifacts["text"] == text].itertuples()
    note = Note(text, 0, "researcher", Scene(artifact=row.id), words, "page", 1)
    save_note(study, study.participants[row.participant], note)
    return row.id


def table(study, *columns):
    return open_study(study.folder).all_artifacts[list(columns)].to_numpy().tolist()


def test_replacing_the_artifacts_keeps_the_backdrop_and_the_other_way(eraca, files, tmp_path):
    ga, mc, made, fixed = files(
        ga=BACKDROP, mc=BACKDROP, made="x,y\n1,1\n", fixed="generator, X ,Y\nmc,2,2\n"
    )
    study = import_study(tmp_path / "s", [ga, mc], made)
    said = eraca("import", study.folder, "--artifacts", fixed, "--replace").stderr
    assert "The backdrop stays." in said
    assert open_study(study.folder).backdrop.hash == study.backdrop.hash
    assert table(study, "group", "x") == [["mc", 2]]
    assert import_study(study.folder, ga, replace=True).backdrop.rows == 3
    assert table(study, "group", "x") == [["mc", 2]]


def test_designs_and_artifacts_do_not_replace_each_other(files, tmp_path):
    cars, backdrop = files(cars="name,year,x\na,1990,1\nb,1991,2\n", backdrop=BACKDROP)
    import_study(tmp_path / "designs", designs=cars)
    import_study(tmp_path / "levels", backdrop)
    for name, part in [("designs", "backdrop"), ("designs", "artifacts"), ("levels", "designs")]:
        with pytest.raises(EracaError, match="only the like can replace"):
            import_study(tmp_path / name, replace=True, **{part: cars})


@pytest.mark.parametrize(
    "options",
    [
        {"missing": -1},
        {"order": "none"},
        {"labels": "y"},
        {"condition": "mood"},
        {"participant": "mood"},
        {"participant": "folder"},
        {"ignore": "mood"},
    ],
)
def test_other_options_double_nothing_and_correct_only_when_told(files, tmp_path, options):
    files(
        ana="order,x,y,mood\n1,1,5,calm\n2,-1,6,busy\n",
        bo="order,x,y,mood\n3,3,7,calm\n4,4,7,busy\n",
    )
    study = import_study(tmp_path / "s", artifacts=tmp_path / "in")
    before = study.all_artifacts
    assert add_artifacts(study, tmp_path / "in", **options).ids == []
    pd.testing.assert_frame_equal(study.all_artifacts, before)

    added = add_artifacts(study, tmp_path / "in", yes=True, **options)
    fresh = import_study(tmp_path / "t", artifacts=tmp_path / "in", **options)
    assert (added.ids, added.changed > 0) == ([], True)
    assert set(study.all_artifacts["id"]) == set(before["id"])
    pd.testing.assert_frame_equal(
        *(each.all_artifacts.drop(columns="id").sort_index(axis=1) for each in (study, fresh))
    )
    # The correction lasts.
    assert add_artifacts(study, tmp_path / "in", yes=True).changed == 0


def test_a_role_cannot_change_in_some_files_only(files, tmp_path):
    ana, _ = files(ana="x,y\n1,5\n", bo="x,y\n3,7\n")
    study = import_study(tmp_path / "s", artifacts=tmp_path / "in")
    with pytest.raises(EracaError, match="add all of the study's files again"):
        add_artifacts(study, ana, labels="y", yes=True)


def test_a_changed_file_is_offered_as_a_correction(eraca, files, tmp_path):
    (first,) = files(log=poems())
    study = import_study(tmp_path / "s", artifacts=first)
    ids = [note_on(study, text) for text in POEMS[1:3]]
    (fixed,) = files(again__log=poems(POEMS[1:]).replace("cold river", "old river"))

    refused = eraca("add", study.folder, fixed, fails=True).stderr
    assert "Rows: 0 new, 1 changed, 1 removed, 2 unchanged." in refused
    assert "“a remark” on P1’s artifact 2 stays with the changed row" in refused
    assert "--yes" in refused and "--as-new" in refused
    assert len(table(study, "id")) == 4

    eraca("add", study.folder, fixed, input="y\n")
    assert table(study, "id", "order", "text")[:2] == [
        [ids[0], 1, "the old river"],
        [ids[1], 2, "lanterns at dusk"],
    ]


def test_a_namesake_can_be_another_session_and_a_grown_file_needs_no_question(files, tmp_path):
    study = import_study(tmp_path / "s", artifacts=files(log=poems(POEMS[:2])))
    assert len(add_artifacts(study, files(log=poems(POEMS[:3]))).ids) == 1
    later = files(later__log=poems(POEMS[3:]))
    assert len(add_artifacts(study, later, as_new=True).ids) == 1
    assert add_artifacts(study, [tmp_path / "in" / "log.csv", *later]).already_there == 4
    assert table(study, "text") == [[text] for text in POEMS]


def test_a_new_file_is_new_where_its_values_repeat(files, tmp_path):
    first, second, copy = files(
        monday="participant,x\nP1,1\nP1,2\n",
        tuesday="participant,x\nP1,1\nP1,2\nP1,3\n",
        copy="Participant;X\r\nP1;1,0\r\nP1;2,0\r\n",
    )
    study = import_study(tmp_path / "s", artifacts=first)
    assert [len(add_artifacts(study, file).ids) for file in (second, second, copy)] == [3, 0, 0]


@pytest.mark.parametrize("column", ["order", "time"])
def test_a_longer_export_under_a_new_name_adds_only_its_new_rows(files, tmp_path, column):
    places = ["1", "2"] if column == "order" else ["2026-03-02 10:00", "2026-03-02 10:05"]
    lines = [f"participant,{column},x", *(f"P1,{place},7" for place in places)]
    march, april = files(march="\n".join(lines[:2]), april="\n".join(lines))
    study = import_study(tmp_path / "s", artifacts=march)
    assert [len(add_artifacts(study, april).ids) for _ in range(2)] == [1, 0]


def test_a_table_in_memory_may_gain_a_metric(tmp_path):
    made = pd.DataFrame({"participant": "P1", "x": [1.0, 2.0]})
    study = import_study(tmp_path / "s", artifacts=made)
    added = add_artifacts(study, made.assign(y=[3.0, 4.0]), yes=True)
    assert (added.ids, table(study, "x", "y")) == ([], [[1, 3], [2, 4]])


def test_names_and_exclusions_hold_when_more_files_come(eraca, files, tmp_path):
    files(exp1_a="x\n1\n")
    study = import_study(tmp_path / "s", artifacts=tmp_path / "in")
    files(exp1_b="x\n2\n", exp1_c="x\n3\n", exp1_d="x\n4\n")
    add_artifacts(study, tmp_path / "in")
    exclude(study, participant="exp1_b", reason="left early")
    eraca("import", study.folder, "--artifacts", tmp_path / "in", "--replace")
    study.refresh()
    assert study.participants == {"exp1_a": 1, "exp1_b": 2, "exp1_c": 3, "exp1_d": 4}
    assert study.artifacts["x"].tolist() == [1, 3, 4]


def test_a_corrected_name_is_the_same_person(files, tmp_path):
    study = import_study(tmp_path / "s", artifacts=files(log=poems()))
    token = create_link(study, "P1", "debrief")
    exclude(study, participant="P1", reason="left early")
    add_artifacts(study, files(log=poems().replace("P1", "P7")), yes=True)
    assert (study.participants, len(study.artifacts)) == ({"P7": 1}, 0)
    assert find_link(study, token, "debrief").participant == "P7"


def test_rows_that_pass_to_others_stay_excluded(files, tmp_path):
    made = files(log="who,x\nana,1\nbo,2\n")
    study = import_study(tmp_path / "s", artifacts=made, participant="file")
    exclude(study, participant="log", reason="a pilot")
    add_artifacts(study, made, participant="who", yes=True)
    assert (list(study.participants), len(study.artifacts)) == (["ana", "bo"], 0)


@pytest.mark.parametrize("order", [False, True])
def test_notes_and_exclusions_stay_when_an_earlier_row_goes(files, tmp_path, order):
    study = import_study(tmp_path / "s", artifacts=files(log=poems(order=order)))
    note_on(study, POEMS[1])
    exclude(study, artifact=study.artifacts["id"][2], reason="a slip")
    fixed = files(fixed=poems(POEMS[1:], order=order).replace("cold", "bold"))
    study = import_study(study.folder, artifacts=fixed, replace=True)
    assert notes_and_log(study)["text"].tolist() == ["the bold river"]
    assert study.artifacts["text"].tolist() == ["the bold river", POEMS[3]]


@pytest.mark.parametrize("order", [False, True])
def test_losing_a_note_needs_a_confirmation_and_moves_it_nowhere(eraca, files, tmp_path, order):
    study = import_study(tmp_path / "s", artifacts=files(log=poems(POEMS[:3], order=order)))
    noted = note_on(study, POEMS[2])
    (fixed,) = files(log=poems([*POEMS[:2], POEMS[3]], order=order))
    replace = ("import", study.folder, "--artifacts", fixed, "--replace")
    assert "loses its artifact" in eraca(*replace, fails=True).stderr
    assert [noted] in table(study, "id")
    eraca(*replace, "--yes")
    assert [noted] not in table(study, "id")
    log = notes_and_log(open_study(study.folder))
    assert log["note"].tolist() == ["a remark"] and POEMS[3] not in log["text"].dropna().tolist()


def test_an_exclusion_goes_to_quite_another_row_only_when_confirmed(files, tmp_path):
    study = import_study(tmp_path / "s", artifacts=files(log="x,y\n1,2\n3,4\n"))
    exclude(study, artifact=study.artifacts["id"][1], reason="a slip")
    with pytest.raises(EracaError, match="could lose what someone wrote"):
        import_study(study.folder, artifacts=files(log="x,y\n1,2\n5,6\n"), replace=True)


def test_a_change_that_was_not_the_one_shown_is_refused(files, tmp_path):
    study = import_study(tmp_path / "s", artifacts=files(log=poems()))

    def yes(summary):
        note_on(study, POEMS[0])
        return True

    with pytest.raises(EracaError, match="changed meanwhile"):
        add_artifacts(study, files(log=poems(POEMS[1:])), yes=yes)


@pytest.mark.parametrize(
    "layout",
    [
        ["folder__ga", "folder__gan", "mc"],
        ["folder__ga", "folder__gan", "other__mc"],
        ["folder__ga", "folder__gan", "far__away__mc"],
        ["folder__ga__run1", "folder__gan__run1", "mc"],
        ["folder__ga__log", "folder__gan__day2__log", "other__mc__log"],
    ],
)
@pytest.mark.parametrize("part", ["backdrop", "artifacts"])
def test_a_folder_and_a_loose_file(files, tmp_path, layout, part):
    *_, loose = files(**{name: f"x\n{number}\n" for number, name in enumerate(layout)})
    study = import_study(tmp_path / "s", **{part: [tmp_path / "in" / "folder", loose]})
    assert list(study.backdrop.groups if study.backdrop else study.participants) == [
        "ga",
        "gan",
        "mc",
    ]
    assert set(study.artifacts["condition"]) <= {""}


def test_a_damaged_backdrop_can_be_replaced_and_stops_no_withdrawal(eraca, files, tmp_path):
    backdrop, made = files(backdrop=BACKDROP, made="participant,x\nP1,1\nP2,2\n")
    study = import_study(tmp_path / "s", backdrop, made)
    (study.backdrop.folder / "manifest.json").unlink()
    assert "--replace" in eraca("info", study.folder, fails=True).stderr
    eraca("notes", study.folder)
    eraca("withdraw", study.folder, "P2", "--yes")
    eraca("import", study.folder, "--backdrop", backdrop, "--replace")
    assert (open_study(study.folder).backdrop.rows, table(study, "participant")) == (3, [["P1"]])


def test_poems_are_known_again_after_a_new_backdrop(eraca, files, tmp_path):
    (tmp_path / "text.txt").write_text("The old cat sees a small bird. Dogs are happy.")
    make = ("erasure", tmp_path / "s", "--text", tmp_path / "text.txt")
    (made,) = files(P1="words\n0 2 3 4 6\n7 8 9\n")
    eraca(*make)
    eraca("add", tmp_path / "s", made)
    eraca(*make, "--replace", "--sample", 2)
    assert eraca("add", tmp_path / "s", made).stdout == "Added 0 artifacts; 2 were already there.\n"


def test_a_corrected_copy_of_a_real_file(samples, tmp_path):
    study = import_study(tmp_path / "s", artifacts=samples / "ehmi")
    ids = study.artifacts["id"].tolist()
    (file,) = shutil.copytree(samples / "ehmi" / "u_2", tmp_path / "u_2").iterdir()
    made = pd.read_csv(file, sep=";", dtype=str)
    made.mask(made.apply(lambda cells: cells.str.fullmatch(r"[\d.]{18,}")), "2").to_csv(
        file, sep=";", index=False
    )
    added = add_artifacts(study, file, yes=True)
    assert (added.ids, added.changed, added.already_there) == ([], 7, 13)
    assert study.artifacts["id"].tolist() == ids
