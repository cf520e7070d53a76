import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import eraca_dash as eraca
from eraca_dash.debrief.figures import debrief_of
from eraca_dash.debrief.withdrawal import withdraw
from eraca_dash.exporting.deposit_out import write_deposit
from eraca_dash.exporting.disclosure import names_in_content
from eraca_dash.exporting.tables import measures
from eraca_dash.findings import analyze
from eraca_dash.importing.preview import preview_import
from eraca_dash.importing.reader.options import ReadOptions
from eraca_dash.study.artifact_rows import included_counts
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.edit_logs import NOT_DRAFTS, edit_log

PEOPLE = ["Ada", "Bo", "Cyd", "Dee", "Eli", "Fay", "Gus", "Hal"]
BACKDROP = pd.DataFrame(np.random.default_rng(0).normal(20, [8, 2], (300, 2)), columns=["a", "b"])


def typed_log(pieces=3):
    """Simulated people type each piece letter by letter, so `a` only grows within one."""
    rng, rows = np.random.default_rng(1), []
    for person in PEOPLE:
        for piece in range(pieces):
            text = "".join(rng.choice(list("klmnopqrstuvwxyz"), rng.integers(24, 30)))
            rows += [
                (person, f"piece {piece}", rng.choice(["user", "api"]), text[:n], n, rng.normal(20))
                for n in range(4, len(text))
            ]
    return pd.DataFrame(rows, columns=["participant", "piece", "by", "text", "a", "b"])


def imported(folder, log, **options):
    return eraca.import_study(
        folder / "study", BACKDROP, log, draft_of="piece", actor="by", **options
    )


def last_texts(log):
    return log.groupby(["participant", "piece"])["text"].last().tolist()


def test_only_last_drafts_count(tmp_path):
    study = imported(tmp_path, log := typed_log())
    assert study.all_artifacts["text"].tolist() == last_texts(log)
    assert study.artifacts["order"].tolist() == [1, 2, 3] * 8
    assert study.drafts["text"].tolist() == log["text"].tolist()
    assert study.unnamed_drafts is None
    with study.read() as db:
        assert included_counts(db) == (24, 8, 24)


@pytest.mark.parametrize("numbers", ["rows", "steps"])
def test_an_order_column_sorts_shuffled_drafts(tmp_path, numbers):
    log = typed_log()
    keys = ["participant"] if numbers == "rows" else ["participant", "piece"]
    shuffled = log.assign(order=log.groupby(keys).cumcount()).sample(frac=1, random_state=0)
    assert sorted(imported(tmp_path, shuffled).artifacts["text"]) == sorted(last_texts(log))


def test_travel_is_the_summed_distance(tmp_path):
    log = typed_log()
    log.loc[5, "b"] = np.nan
    study = imported(tmp_path, log)
    known = log.dropna()
    points = known[["a", "b"]] / BACKDROP.std(ddof=0)
    moves = points.groupby([known["participant"], known["piece"]]).diff()
    known = known.assign(length=np.hypot(moves["a"], moves["b"]))
    whole = known.groupby("participant")["length"].sum()
    by_api = known[known["by"] == "api"].groupby("participant")["length"].sum()
    table = measures(study).set_index("participant").loc[whole.index]
    assert table["travel"].tolist() == pytest.approx((whole / 3).tolist())
    assert table["travel_share_api"].tolist() == pytest.approx((by_api / whole).tolist())
    assert f"api ({by_api.sum() / whole.sum():.1%})" in analyze(study)["methods"]


def test_an_artifact_keeps_its_id_and_exclusion_as_drafts_come(tmp_path):
    log = typed_log()
    log[:-5].to_csv(tmp_path / "log.csv", index=False)
    study = imported(tmp_path, tmp_path / "log.csv")
    ids = study.artifacts["id"].tolist()
    exclude(study, artifact=ids[-1], reason="Off topic")
    log[-5:].to_csv(tmp_path / "later.csv", index=False)
    eraca.add_artifacts(study, tmp_path / "later.csv")
    assert study.all_artifacts["id"].tolist() == ids
    assert study.all_artifacts["text"].tolist() == last_texts(log)
    assert study.artifacts["id"].tolist() == ids[:-1]
    assert eraca.add_artifacts(study, tmp_path / "log.csv").ids == []

    log.loc[2, "text"] = "corrected"
    log[:-5].to_csv(tmp_path / "log.csv", index=False)
    assert eraca.add_artifacts(study, tmp_path / "log.csv", yes=True).changed == 1
    assert study.drafts["text"].tolist() == log["text"].tolist()
    assert study.all_artifacts["id"].tolist() == ids


def test_a_withdrawal_deletes_drafts(tmp_path):
    study = imported(tmp_path, log := typed_log())
    text = log["text"][10].encode()
    assert text in (study.folder / "study.sqlite").read_bytes()
    withdraw(study, "Ada", lambda: True)
    assert text not in (study.folder / "study.sqlite").read_bytes()
    assert len(study.drafts) == (log["participant"] != "Ada").sum()


@pytest.mark.parametrize("content", [False, True])
def test_a_deposit_gives_the_same_travel(tmp_path, content):
    log = typed_log().assign(time=lambda rows: pd.date_range("2026", periods=len(rows), freq="s"))
    log["by"] = log["by"].mask(log["by"] == "user", log["participant"])
    log.loc[len(log) - 3, "text"] = "Signed, Hal"
    study = imported(tmp_path, log)
    exclude(study, artifact=study.artifacts["id"][1], reason="Off topic")
    assert "Signed, Hal" in names_in_content(study)[1]
    with (tmp_path / "deposit.zip").open("wb") as file:
        write_deposit(study, file, content=content)
    drafts = pd.read_parquet(io.BytesIO(zipfile.ZipFile(file.name).read("drafts.parquet")))
    assert ("text" in drafts) == content
    assert len(drafts) == len(log.query("participant != 'Ada' or piece != 'piece 1'"))
    assert set(drafts["actor"]).isdisjoint(PEOPLE)
    again = eraca.import_study(tmp_path / "again", deposit=file.name)
    for name in ("artifacts", "travel", "travel_share_participant"):
        assert sorted(measures(again)[name]) == pytest.approx(sorted(measures(study)[name]))


def test_an_edit_log_is_asked_about_and_gives_no_trend(tmp_path):
    typed_log(pieces=2).to_csv(tmp_path / "log.csv", index=False)

    def asked(**options):
        preview = preview_import({"artifacts": tmp_path / "log.csv"}, ReadOptions(**options))
        return {question.option: list(question.choices) for question in preview.questions}

    assert asked()["draft_of"] == ["piece", "none"]
    assert asked(draft_of="piece", actor="by") == {}

    def trend(study):
        return next(test["verdict"] for test in analyze(study)["trends"] if test["metric"] == "a")

    study = eraca.import_study(tmp_path / "asked", BACKDROP, tmp_path / "log.csv")
    assert trend(study) == "no claim"
    assert {c["key"]: c["verdict"] for c in analyze(study)["cards"]}["coverage"] == "no claim"
    study = eraca.import_study(tmp_path / "told", BACKDROP, tmp_path / "log.csv", draft_of="none")
    assert study.setting(NOT_DRAFTS)
    assert trend(study) == "evidence"


def test_a_deposit_without_text_keeps_the_doubt(tmp_path):
    study = eraca.import_study(tmp_path / "first", BACKDROP, typed_log(pieces=2))
    for name in ("second", "third"):
        with (tmp_path / f"{name}.zip").open("wb") as file:
            write_deposit(study, file)
        study = eraca.import_study(tmp_path / name, deposit=file.name)
        last = study.artifacts[~study.artifacts["id"].isin(study.unnamed_drafts.earlier)]
        assert sorted(last["a"]) == sorted(map(len, last_texts(typed_log(pieces=2))))
    found = analyze(study)
    assert (found["trends"][0]["verdict"], found["unnamed_tasks"]) == ("no claim", [])
    study.save_setting(NOT_DRAFTS, True)
    assert analyze(study)["trends"][0]["verdict"] == "evidence"


def test_numbered_names_are_no_edit_log():
    assert edit_log(pd.DataFrame({"text": [f"a long name, number {n}" for n in range(99)]})) is None


def test_metaphors(tmp_path, samples):
    log = pd.read_csv(samples / "metaphors/drafts.csv.gz", keep_default_na=False)
    backdrop = pd.read_csv(samples / "metaphors/suggestions.csv")
    for table in (log, backdrop):
        table["letters"] = table["text"].str.len()
    guessed = edit_log(log.rename(columns={"worker_id": "participant"}))
    assert guessed.label == "metaphor"
    study = eraca.import_study(tmp_path / "s", backdrop, log, task="prompt", draft_of="metaphor")
    last = log.sort_values("timestamp", kind="stable").groupby("metaphor")["letters"].last()
    assert sorted(study.artifacts["letters"]) == sorted(last)
    found = analyze(study)
    assert (found["drafts"]["drafts"], len(found["artifacts"])) == (46_789, 750)
    assert [test["verdict"] for test in found["trends"]] != ["evidence"]


def test_a_debrief_rests_on_nobody_elses_drafts_and_names_no_actor(tmp_path):
    log = typed_log()
    log.loc[log["participant"] != "Bo", "by"] = "aardvark"
    log.loc[(log["participant"] == "Bo") & (log["by"] == "api"), "by"] = "Cyd"
    (tmp_path / "alone").mkdir()
    alone = imported(tmp_path / "alone", log[log["participant"] == "Bo"])
    deck = debrief_of(imported(tmp_path, log), "Bo").deck
    assert deck == debrief_of(alone, "Bo").deck
    assert {draft["by"] for own in deck["drafts"] for draft in own} == {"you", "maker 1"}
