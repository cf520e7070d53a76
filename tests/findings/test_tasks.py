"""Work is compared within a task, and a label that may be one holds claims back."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import eraca_dash
from eraca_dash.findings.api import analyze
from eraca_dash.findings.inputs import NO_TASK, Choices, prepare
from eraca_dash.findings.questions import home_regions
from eraca_dash.findings.questions.style import style_test
from eraca_dash.findings.tasks import likely_tasks
from eraca_dash.findings.typicality import rarest
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.study.study import open_study
from tests.studies import on_tasks

TASKS = {"wide": (0, 3), "far": (12, 1), "narrow": (-6, 0.3)}


def drawn(random, tasks):
    mean, spread = np.array([TASKS[task] for task in tasks]).T
    return {name: random.normal(mean, spread) for name in "ab"}


def study_of(make_study, random, label, backdrop=True):
    """The generator itself, as 12 people who each do two tasks, the narrower last."""
    tasks = np.repeat([np.delete(list(TASKS), person % 3) for person in range(12)], 8)
    made = {"participant": np.repeat([f"P{n}" for n in range(12)], 16), "order": range(192)}
    generated = np.repeat(list(TASKS), 300)
    rows = drawn(random, generated) | {label: generated}
    return make_study(rows if backdrop else None, made | drawn(random, tasks) | {label: tasks})


def claims(found):
    return {card["key"] for card in found["cards"] if card["verdict"] == "evidence"}


@pytest.mark.parametrize("backdrop", [True, False])
def test_tasks_pass_for_no_finding(make_study, random, backdrop):
    found = analyze(study_of(make_study, random, "task", backdrop))
    assert not claims(found) and found["style"]["people"] == 12
    assert found["convergence"]["ratio"] == approx(1, abs=0.2)
    assert found["artifacts"][0]["task"] == "far" and "There were 3 tasks" in found["methods"]


def test_an_unnamed_task_holds_claims_back_until_the_user_answers(make_study, random, eraca):
    study = study_of(make_study, random, "brief")
    found = analyze(study)
    assert found["unnamed_tasks"] == ["brief"] and not claims(found)
    assert (found["convergence"]["verdict"], found["convergence"]["p"]) == ("no claim", None)
    assert "--not-task brief" in eraca("findings", study.folder).stdout
    eraca("plan", study.folder, "--not-task", "brief")
    assert "convergence" in claims(analyze(open_study(study.folder)))


def test_a_claim_that_the_label_cannot_explain_stands(make_study, random):
    tasks, generated = np.repeat(["wide", "far"] * 4, 6), np.repeat(["wide", "far"], 200)
    made = {name: values + 40 for name, values in drawn(random, tasks).items()}
    made |= {"participant": np.repeat(list("stuvwxyz"), 6), "brief": tasks}
    found = analyze(make_study(drawn(random, generated) | {"brief": generated}, made))
    assert found["unnamed_tasks"] == ["brief"] and "typicality" in claims(found)


def test_which_labels_look_like_tasks():
    made = pd.DataFrame({"participant": np.repeat(list("wxyz"), 8)})
    made["session"] = made["participant"] + "1"
    made["between"] = np.repeat(list("ab"), 16)
    made["in turn"] = np.tile(np.repeat(list("ab"), 4), 4)
    made["mixed"] = np.tile(list("ab"), 16)
    assert likely_tasks(made, list(made)[1:]) == ["between", "in turn"]


def test_an_artifact_is_ranked_among_its_own_tasks_rows(make_study, random):
    generated = np.repeat(list(TASKS), 200)
    made = {"a": [12.0] * 3, "b": [12.0] * 3, "task": ["far", "narrow", "new"], "order": [1, 2, 3]}
    study = make_study(drawn(random, generated) | {"task": generated}, made)
    own, other, unknown = analyze(study)["artifacts"]
    assert own["percentile"] > 0.7 and (other["percentile"], other["beyond"]) == (0, ["a", "b"])
    assert unknown["unranked"] == NO_TASK
    at, typicality = rarest(study.backdrop, study.artifacts[::2], ["a", "b"], np.zeros(2))
    assert (at, typicality()) == (0, own["percentile"])
    assert rarest(study.backdrop, study.artifacts, ["a", "b"], np.zeros(3))[0] == 1


def test_groups_that_only_had_different_tasks_do_not_differ(make_study, random):
    tasks = np.repeat(["wide", "far", "wide", "far"], [250, 50, 50, 250])
    rows = drawn(random, tasks) | {"task": tasks, "group": np.repeat(["g", "h"], 300)}
    (test,) = analyze(make_study(rows, {k: v[:1] for k, v in rows.items()}))["groups"]
    assert (test["verdict"], test["rows_a"]) == ("no evidence", 100)


def test_the_placebo_on_metaphors_has_no_styles(samples, make_study, random):
    def measured(frame, text):
        words = frame[text].fillna("").str.split()
        return frame.assign(a=words.str.len() * 1.0, b=frame[text].str.len() / words.str.len())

    named = {"model": "group", "prompt": "task", "worker_id": "participant", "order_id": "order"}
    rows, made = (
        pd.read_csv(samples / "metaphors" / f"{name}.csv").rename(columns=named)
        for name in ("suggestions", "event_blocks")
    )
    rows = measured(rows, "text")[["a", "b", "group", "task"]].dropna()
    study = make_study(rows.to_dict("list"), made[list(named.values())].assign(a=1.0, b=1.0))
    offered, found = rows.groupby(["group", "task"]), 0
    for seed in range(20):
        placebo = study.artifacts.copy()
        for key, places in placebo.groupby(["group", "task"]).groups.items():
            drawn = offered.get_group(key).sample(len(places), replace=True, random_state=random)
            placebo.loc[places, ["a", "b"]] = drawn[["a", "b"]].to_numpy()
        inputs, _ = prepare(study.backdrop, placebo, Choices(["a", "b"], task="task"))
        test = style_test(inputs.work, seed)
        assert test["people"] > 20
        found += test["verdict"] == "evidence"
    assert found <= 3


def test_metaphors_prompts_are_asked_about(samples, tmp_path):
    rows = pd.read_csv(samples / "metaphors" / "suggestions.csv")
    made = pd.read_csv(samples / "metaphors" / "event_blocks.csv")
    made = made[["worker_id", "model", "prompt"]].assign(a=made["final_sentence"].str.len())
    rows = rows.assign(a=rows["text"].str.len())
    study = eraca_dash.import_study(tmp_path / "s", rows, made, participant="worker_id")
    assert analyze(study)["unnamed_tasks"] == ["prompt"]


def test_the_map_of_home_regions_keeps_to_one_task(make_study):
    made = on_tasks(["near"] * 16 + ["far"] * 16, 1).assign(participant=np.repeat(list("PQRS"), 8))
    study = make_study(on_tasks(["near", "far"] * 200, 0).to_dict("list"), made)
    figure = home_regions.QUESTION.plots["homes"].draw(study, analyze(study), Canvas())
    (task,) = [note["text"] for note in figure["layout"]["annotations"]]
    across = [*figure["data"][0]["x"], *(shape["x0"] for shape in figure["layout"]["shapes"])]
    assert len(across) == 18 and {x > 50 for x in across} == {task == "task: far"}
