import io
import time
from itertools import permutations

import pandas as pd

from eraca_dash.study.notes import Note, list_notes, save_note
from eraca_dash.study.scenes import Scene, current_scene, record_scene
from eraca_dash.workflows.create import create_study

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
