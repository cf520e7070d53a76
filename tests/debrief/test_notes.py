import io
import time
from itertools import permutations

import pandas as pd
import pyarrow as pa

from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import Note, current_scene, list_notes, record_scene, save_note
from eraca_dash.importing.create import create_study

NOON = pd.Timestamp("2026-03-02 12:00").timestamp()


def note(text, writer="a", edit=1, key="n", at=NOON, **scene):
    return Note(key, at, "researcher", Scene(**scene), text, writer, edit)


def texts(study):
    return [each.text for each in list_notes(study, 1)]


def test_saves_may_arrive_in_any_order_and_twice(small_study):
    for key, order in enumerate(permutations([1, 2, 3])):
        for edit in (*order, order[0]):
            save_note(small_study, 1, note("abc"[:edit], edit=edit, key=str(key)))
    assert texts(small_study) == ["abc"] * 6


def test_two_pages_that_edit_one_note_lose_nothing(small_study):
    save_note(small_study, 1, note("first"))
    save_note(small_study, 1, note("first, by b", "b"), base="a:1")
    assert texts(small_study) == ["first, by b"]
    save_note(small_study, 1, note("first, by c", "c"), base="a:1")
    save_note(small_study, 1, note("first, by c again", "c", 2), base="a:1")
    assert sorted(texts(small_study)) == ["first, by b", "first, by c again"]


def test_notes_survive_a_new_import_and_redraw_nothing(small_study):
    save_note(small_study, 1, note("kept", artifact=small_study.artifacts["id"][0]))
    assert small_study.is_current()
    other = pd.DataFrame({"participant": ["P2"], "width": [1.0]})
    assert texts(create_study(small_study.folder, artifacts=other, replace=True, yes=True)) == [
        "kept"
    ]


def test_the_export_lines_up_with_a_recording(small_study, eraca, monkeypatch):
    ids = small_study.artifacts["id"]

    def show(seconds, event, person=1, **scene):
        monkeypatch.setattr(time, "time", lambda: NOON + seconds)
        record_scene(small_study, person, lambda _: Scene(**scene), event=event, who="researcher")

    show(0, "opened", artifact=ids[0])
    show(10, "recording", artifact=ids[0])
    show(50, "opened", person=2, artifact=ids[6])
    show(75.5, "shown", artifact=ids[2], number=3, backdrop=True, x="width", y="doors")
    show(3700, "shown", artifact=ids[2], example=7, prompt="Why?")
    save_note(small_study, 1, note('=1+1, "so"\nsaid é', at=NOON + 80, artifact=ids[2], number=3))
    save_note(small_study, 1, note(" ", key="emptied"))

    log = pd.read_csv(io.StringIO(eraca("notes", small_study.folder, "P1").stdout), dtype=str)
    assert log[["event", "elapsed", "seconds", "number", "text"]].fillna("").values.tolist() == [
        ["opened", "0:00:00", "0", "1", "room 0"],
        ["recording", "0:00:00", "0", "1", "room 0"],
        ["shown", "0:01:05", "65.5", "3", "room 2"],
        ["note", "0:01:10", "70", "3", "room 2"],
        ["shown", "1:01:30", "3690", "", "generated room 7"],
    ]
    assert log["time"][2] == "2026-03-02T12:01:15.500Z"
    assert log.loc[2, ["backdrop", "x", "order"]].tolist() == ["True", "width", "3"]
    assert log["note"][3] == '\'=1+1, "so"\nsaid é'
    everyone = pd.read_csv(io.StringIO(eraca("notes", small_study.folder).stdout))
    assert everyone.iloc[-1][["participant", "seconds"]].tolist() == ["P2", 0]


def test_a_study_with_no_interview_exports_a_header(small_study, eraca):
    assert eraca("notes", small_study.folder).stdout.splitlines()[0].startswith("participant,time,")


def test_reveals_lapse_between_sittings(small_study, monkeypatch):
    record_scene(small_study, 1, lambda _: Scene(backdrop=True), event="shown", who="researcher")
    assert current_scene(small_study, 1).backdrop
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert current_scene(small_study, 1) == Scene()


def test_a_note_is_not_emptied_over_a_change_that_the_page_has_not_seen(small_study):
    save_note(small_study, 1, note("first"))
    save_note(small_study, 1, note("first, by b", "b"), base="a:1")
    assert not save_note(small_study, 1, note("", edit=2))
    assert texts(small_study) == ["first, by b"]
    assert save_note(small_study, 1, note("", "c"), base="b:1")
    assert save_note(small_study, 1, note("", "d"), base="b:1")
    assert texts(small_study) == []


def test_a_line_whose_artifact_is_gone_says_so_and_quotes_nothing(small_study):
    rows = small_study.artifacts
    for at in range(3):
        save_note(small_study, 1, note("n", key=str(at), at=NOON + at, artifact=rows["id"][at]))
    corrected = rows.drop(columns="id").drop(index=0)
    corrected.loc[1, ["participant", "order"]] = ["P2", 7]
    log = notes_and_log(
        create_study(small_study.folder, artifacts=corrected, replace=True, yes=True)
    )
    assert log[["gone", "text"]].fillna("").values.tolist() == [
        ["artifact removed", ""],
        ["artifact now another participant’s", ""],
        ["", "room 2"],
    ]


def test_an_example_lasts_as_long_as_its_backdrop(make_study):
    def replaced(noun):
        rows = pa.table({"x": [1.0, 2], "y": [2.0, 1], "text": [f"{noun} 0", f"{noun} 1"]})
        study = create_study(folder, backdrop=[rows], replace=True)
        return study, notes_and_log(study)[["gone", "text"]].fillna("").values.tolist()

    folder = make_study(None, {"x": [1.0]}).folder
    study, _ = replaced("old")
    save_note(study, 1, note("n", example=1))
    record_scene(study, 1, lambda _: Scene(example=1), event="shown", who="researcher")
    assert replaced("old")[1] == [["", "old 1"]] * 2
    assert replaced("new")[1] == [["backdrop replaced", ""]] * 2
    assert replaced("old")[1] == [["", "old 1"]] * 2
