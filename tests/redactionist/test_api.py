import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eraca_dash
from eraca_dash.errors import EracaError
from eraca_dash.plotting.catalog import drawable_page
from eraca_dash.plotting.view import ViewState
from eraca_dash.redactionist.api import erasure_study, import_redactionist
from eraca_dash.redactionist.grammar import PREDICATES, SUBJECTS
from eraca_dash.redactionist.poemspace import Poemspace
from eraca_dash.redactionist.repository import read_repository
from eraca_dash.server.demo import CARS, POEMS, demo_folder
from eraca_dash.study.study import open_study
from tests.redactionist.oracle import as_tuples

TEXT = "The cold river carries an old lantern, and “naïve” rivers are slow but not cruel."


def everything(study):
    return study.backdrop.take(np.arange(study.backdrop.rows))


def test_the_authors_repository_gives_the_right_values(samples, eraca, tmp_path):
    eraca("import-redactionist", tmp_path / "pilot", samples / "redactionist/repository")
    study = open_study(tmp_path / "pilot")
    assert study.backdrop.rows == 57_159
    assert study.artifacts["participant"].value_counts().to_dict() == {f"P{n}": 10 for n in "1234"}
    assert "SUBTLEX" in study.backdrop.provenance.note
    for ours, file in ((everything(study), "backdrop.csv.gz"), (study.artifacts, "artifacts.csv")):
        right = pd.read_csv(samples / "redactionist/tables" / file)
        pd.testing.assert_frame_equal(
            ours[list(right)], right, check_dtype=False, rtol=1e-9, atol=0
        )


def test_on_the_authors_tags_the_generator_finds_their_poems_and_more(samples):
    theirs = read_repository(samples / "redactionist/repository")
    space = Poemspace(theirs.words)
    ours = set(as_tuples(space.poems(100_000)))
    assert space.count == len(ours) == 64_921
    assert ours > set(as_tuples(theirs.poemspace))
    assert sum(155 in poem for poem in ours) == 917


@pytest.fixture
def repository(tmp_path):
    words = [
        {"text": "I", "tag": {"SubjPrn": True}, "count": 3},
        {"text": "http://x,]", "tag": {}},
        {"text": "was", "tag": {"Copula": True}, "count": 1, "compatibleWithI": True},
        {"text": "cold.", "tag": {"Adj": True}},
    ]
    (tmp_path / "fullWords.js").write_text(f"// tags\nconst fullWords = {json.dumps(words)};")
    (tmp_path / "fullPoemspace.js").write_text("const fullPoemspace = [[0, 2, 3]];")
    (tmp_path / "userPoems.js").write_text('const user7Poems = [\n// "I\n[3, 0, /* a */ 2,],\n];')
    return tmp_path


def test_comments_last_commas_and_unsorted_positions_are_read(repository, caplog):
    study = import_redactionist(repository / "study", repository)
    assert study.artifacts[["participant", "text"]].values.tolist() == [["P7", "I was cold."]]
    assert read_repository(repository).words[1].text == "http://x,]"
    assert "differ from the paper's" in caplog.text


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("userPoems.js", "const user1Poems = [[0, 2, 9]];", "poem 1 of user1Poems"),
        ("userPoems.js", "const user1Poems = [[0, 2, 3]].concat(more());", "more than plain lists"),
        ("fullPoemspace.js", "const fullPoemspace = [[0, 2", "fullPoemspace.js"),
        ("fullWords.js", "const fullWords = [1];", "not a list of tagged words"),
    ],
)
def test_a_changed_repository_is_refused(repository, file, content, message):
    (repository / file).write_text(content)
    with pytest.raises(EracaError, match=message):
        import_redactionist(repository / "study", repository)
    assert not (repository / "study").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_command_reads_a_text_as_people_save_it(eraca, tmp_path, encoding):
    (tmp_path / "text.txt").write_bytes(TEXT.replace(" and ", "\r\nand ").encode(encoding))
    eraca("erasure", tmp_path / "saved", "--text", tmp_path / "text.txt")
    clean = erasure_study(tmp_path / "clean", TEXT).backdrop
    assert open_study(tmp_path / "saved").backdrop.hash == clean.hash
    assert (clean.provenance.method, clean.provenance.population) == ("enumerated", clean.rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\3\4\0\0\x08\0\x81\x8d", "not plain text"),
        (b"", "empty"),
        (b"a " * 300_000, "too long"),
    ],
    ids=["docx", "empty", "long"],
)
def test_the_command_refuses_what_is_no_text(eraca, tmp_path, content, message):
    (tmp_path / "text").write_bytes(content)
    result = eraca("erasure", tmp_path / "study", "--text", tmp_path / "text", fails=True)
    assert message in result.stderr
    assert not (tmp_path / "study").exists()


def test_added_poems_are_scored_like_the_backdrop_and_again_when_it_changes(eraca, tmp_path):
    study = erasure_study(tmp_path / "study", TEXT, sample=10, seed=3)
    made = study.backdrop.provenance
    assert (study.backdrop.rows, made.method, made.seed) == (10, "sampled", 3)
    (tmp_path / "poems.csv").write_text("participant,words\nP1,0 2 3 9\nP1,9 10 11\n")
    eraca("add", study.folder, tmp_path / "poems.csv")
    eraca_dash.add_artifacts(
        study, pd.DataFrame({"participant": ["P2"], "text": ["rivers are cruel"]})
    )
    before = open_study(study.folder).artifacts

    study = erasure_study(study.folder, TEXT, replace=True)
    assert study.backdrop.rows == made.population
    after, metrics = study.artifacts, list(study.metrics)
    assert after["id"].tolist() == before["id"].tolist()
    assert after["words"].tolist() == ["0 2 3 9", "9 10 11", "9 10 14"]
    twins = everything(study).set_index("words").loc[after["words"], metrics]
    assert np.array_equal(after[metrics], twins)
    assert not np.array_equal(after[metrics], before[metrics])

    with pytest.raises(EracaError, match="not made from this text"):
        erasure_study(study.folder, "We are slow.", replace=True)
    off_by_one = pd.DataFrame({"words": ["10 11 12"], "text": ["rivers are slow"]})
    with pytest.raises(EracaError, match="Positions count from 0"):
        eraca_dash.add_artifacts(study, off_by_one)


def test_earlier_drafts_are_scored_again_too(tmp_path):
    study = erasure_study(tmp_path / "study", TEXT, sample=10, seed=3)
    log = pd.DataFrame({"participant": "P1", "poem": "a", "words": ["0 2 3 9", "9 10 11"]})
    eraca_dash.add_artifacts(study, log, draft_of="poem")
    study = erasure_study(study.folder, TEXT, replace=True)
    twins = everything(study).set_index("words").loc[log["words"], list(study.metrics)]
    assert np.array_equal(study.drafts[list(study.metrics)], twins)


def test_the_demo_is_built_once_and_its_people_keep_their_habits():
    folder = demo_folder()
    study = open_study(folder / POEMS)
    assert 10_000 < study.backdrop.rows < 100_000
    assert len(open_study(folder / CARS).artifacts) == 398
    assert set(study.artifacts["words"]) <= set(study.backdrop.label("words").to_pylist())
    assert [name.endswith(" (simulated)") for name in study.participants] == [True] * 6

    people = study.artifacts.groupby(study.artifacts["participant"].str.split(" \\(").str[0])
    assert people["avgWordPosition"].max().idxmin() == "Homebody"
    assert people["distBetweenFirstAndLastWords"].std().idxmax() == "Roamer"
    assert people["avgEnglishWordFreq"].max().idxmin() == "Hunter"
    assert people.get_group("Drifter")[["order", "avgWordPosition"]].corr().iloc[0, 1] > 0.95
    tinkered = [set(words.split()) for words in people.get_group("Tinkerer")["words"]]
    assert {len(a - b) for a, b in zip(tinkered[1:], tinkered, strict=False)} == {1}

    again = (
        "import sys, eraca_dash.server.demo as d; print(d.demo_folder(), 'numpy' in sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", again], capture_output=True, text=True, check=True)
    assert said.stdout.strip() == f"{folder} False"


def test_the_manual_gives_the_grammar_and_views_that_exist(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/redactionist.md").read_text("utf-8")
    assert " · ".join(SUBJECTS) in manual
    for verb in ("Copula ", "Verb "):
        assert " · ".join(p.removeprefix(verb) for p in PREDICATES if p.startswith(verb)) in manual
    study = erasure_study(tmp_path / "study", TEXT)
    fragments = re.findall("`(#page=[^`]*)`", manual)
    assert len(fragments) == 6
    for fragment in fragments:
        page = drawable_page(ViewState.parse(fragment).page)
        assert page.State.parse(fragment).resolve(study)[1] == []
