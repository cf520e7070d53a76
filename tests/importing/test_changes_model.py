"""Random sequences of changes to a study, against a plain model of what it should hold."""

import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from eraca_dash import EracaError, add_artifacts, import_study, open_study
from eraca_dash.debrief.notes import notes_and_log
from eraca_dash.debrief.scenes import Scene
from eraca_dash.debrief.storage import Note, save_note
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.server.backup import back_up
from eraca_dash.server.restore import restore
from eraca_dash.study.artifacts import exclude

PEOPLE = ["Simulated-a", "Simulated-b", "Simulated-c"]
FILES = st.tuples(st.sampled_from(PEOPLE), st.sampled_from(["monday", "tuesday"]))
PLACES = st.integers(0, 20)


@dataclass
class Model:
    """An artifact is known by its text, which no other has. Its one metric often repeats."""

    files: dict = field(default_factory=dict)  # (person, day): {text: x}
    ids: dict = field(default_factory=dict)
    excluded: set = field(default_factory=set)  # Of texts and people.
    notes: dict = field(default_factory=dict)  # Each note's words: (person, text).
    withdrawn: set = field(default_factory=set)

    @property
    def rows(self):
        return {
            text: (person, x)
            for (person, _), rows in self.files.items()
            for text, x in rows.items()
        }


class Changes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.folder = self.home / "studies" / "s"
        self.on_disk, self.model, self.saved, self.count = {}, Model(), None, 0

    def teardown(self):
        shutil.rmtree(self.home)

    def fresh_text(self):
        self.count += 1
        return chr(0x4E00 + self.count) * 8

    def write(self, file, rows):
        self.on_disk[file] = rows
        path = self.path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [f"{file[0]},{x},{text}" for text, x in rows.items()]
        path.write_text("\n".join(["participant,x,text", *lines]), "utf-8")

    def path(self, file):
        return self.home / "logs" / f"{file[0]}-{file[1]}.csv"

    def take(self, files, change, *, replace=False):
        """Make the change, which must ask first exactly when the model says so."""
        model, asked = self.model, []
        before = model.rows
        kept = {} if replace else model.files
        model.files = kept | {
            f: dict(self.on_disk[f]) for f in files if f[0] not in model.withdrawn
        }
        after = model.rows
        gone = before.keys() - after.keys()
        emptied = {person for person, _ in before.values()} - {p for p, _ in after.values()}
        written_on = model.excluded | {each for note in model.notes.values() for each in note}
        if replace:
            must_ask = not written_on.isdisjoint(gone | emptied)
        else:
            must_ask = any(after.get(text) != row for text, row in before.items())
        if must_ask:
            unchanged = open_study(self.folder).all_artifacts
            try:
                change(False)
            except EracaError:
                assert open_study(self.folder).all_artifacts.equals(unchanged)
            else:
                raise AssertionError("It did not ask.")
        change(lambda summary: asked.append(summary) or True)
        assert len(asked) == must_ask
        for summary in asked:
            assert (summary.new, summary.removed) == (len(after.keys() - before), len(gone))
        model.excluded -= gone
        model.ids = {text: each for text, each in model.ids.items() if text not in gone}

    @initialize()
    def first_import(self):
        file = (PEOPLE[0], "monday")
        self.write(file, {self.fresh_text(): 1 for _ in range(3)})
        import_study(self.folder, artifacts=self.path(file))
        self.model.files[file] = dict(self.on_disk[file])

    @rule(file=FILES, place=PLACES, x=st.integers(0, 2), edit=st.sampled_from("+-="))
    def edit_and_add_a_file(self, file, place, x, edit):
        rows = list(self.on_disk.get(file, {}).items())
        if edit == "+" or len(rows) < 2:
            rows.insert(place % (len(rows) + 1), (self.fresh_text(), x))
        elif edit == "-":
            del rows[place % len(rows)]
        else:
            rows[place % len(rows)] = (rows[place % len(rows)][0], x)
        self.write(file, dict(rows))
        self.take([file], lambda yes: add_artifacts(self.folder, self.path(file), yes=yes))

    @rule()
    def add_the_folder(self):
        self.take(self.on_disk, lambda yes: add_artifacts(self.folder, self.home / "logs", yes=yes))

    @rule(data=st.data())
    def replace(self, data):
        files = data.draw(st.lists(st.sampled_from(sorted(self.on_disk)), min_size=1, unique=True))
        paths = [self.path(file) for file in files]
        self.take(
            files,
            lambda yes: import_study(self.folder, artifacts=paths, replace=True, yes=yes),
            replace=True,
        )

    def pick(self, place):
        text = sorted(self.model.rows)[place % len(self.model.rows)]
        return self.model.rows[text][0], text

    @precondition(lambda self: self.model.rows)
    @rule(place=PLACES, whole_person=st.booleans())
    def exclude(self, place, whole_person):
        person, text = self.pick(place)
        target = {"participant": person} if whole_person else {"artifact": self.model.ids[text]}
        exclude(open_study(self.folder), reason="a slip", **target)
        self.model.excluded.add(person if whole_person else text)

    @precondition(lambda self: self.model.rows)
    @rule(place=PLACES)
    def note(self, place):
        (person, text), words, study = self.pick(place), self.fresh_text(), open_study(self.folder)
        scene = Scene(artifact=self.model.ids[text])
        save_note(study, study.participants[person], Note(words, 0, "r", scene, words, "page", 1))
        self.model.notes[words] = person, text

    @precondition(lambda self: self.model.rows)
    @rule(place=PLACES)
    def withdraw(self, place):
        model, (person, _) = self.model, self.pick(place)
        withdraw(open_study(self.folder), person, lambda: True)
        model.withdrawn.add(person)
        model.files = {file: rows for file, rows in model.files.items() if file[0] != person}
        model.notes = {words: on for words, on in model.notes.items() if on[0] != person}

    @rule()
    def back_up(self):
        shutil.rmtree(self.home / "backup", ignore_errors=True)
        assert back_up(self.home / "backup", {"s": self.folder}, None) == ({}, {})
        self.saved = deepcopy(self.model)

    @precondition(lambda self: self.saved)
    @rule()
    def restore(self):
        restore(self.home / "backup", {"s": self.folder}, None, replace=True)
        self.model = deepcopy(self.saved)

    @invariant()
    def the_study_is_the_model(self):
        model, study = self.model, open_study(self.folder)
        rows, made = model.rows, study.all_artifacts
        assert len(made) == len(rows)
        assert {row.text: (row.participant, row.x) for row in made.itertuples()} == rows
        for row in made.itertuples():
            assert model.ids.setdefault(row.text, row.id) == row.id
        for texts in model.files.values():
            assert [text for text in made["text"] if text in texts] == list(texts)
        included = {
            text for text, (person, _) in rows.items() if not {text, person} & model.excluded
        }
        assert set(study.artifacts["text"]) == included

        notes = {line.note: line for line in notes_and_log(study).fillna({"text": ""}).itertuples()}
        assert notes.keys() == model.notes.keys()
        for words, (person, text) in model.notes.items():
            assert notes[words].participant == person
            assert notes[words].text not in rows.keys() - {text}
        stored = (self.folder / "study.sqlite").read_bytes()
        for (person, _), texts in self.on_disk.items():
            if person in model.withdrawn:
                assert not any(each.encode() in stored for each in (person, *texts))


TestChanges = Changes.TestCase
TestChanges.settings = settings(max_examples=20, stateful_step_count=20)
