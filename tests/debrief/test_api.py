import json
import re

import numpy as np
import pandas as pd
import pytest

import eraca_dash
from eraca_dash.debrief.api import debrief_html
from eraca_dash.debrief.plan import debrief_plan, save_debrief_plan
from eraca_dash.study.artifacts import exclude
from eraca_dash.study.links import create_link
from tests.studies import append_artifacts


def held(html):
    return json.loads(re.search('id="debrief-data">(.*?)</script>', html)[1])


def work(name, count, seed, scale=1, **more):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "participant": name,
            "order": np.arange(1, count + 1),
            "condition": np.repeat(["second", "first"], [count // 2, count - count // 2]),
            "width": scale * random.normal(10, 2, count),
            "height": scale * random.gamma(4, 2, count),
            "rating": scale * random.random(count),
            "effort": scale * random.random(count),
            "text": [f"room {seed}.{index}" for index in range(count)],
        }
        | more
    )


def backdrop(*groups):
    rows = work("", 1500, 99)[["width", "height", "text"]]
    return rows.assign(group=np.resize(groups, len(rows))) if groups else rows


@pytest.mark.parametrize("pairs", [[], [("rating", "width"), ("height", "width")]])
@pytest.mark.parametrize("groups", [None, (), ("a", "b", "c")], ids=["bare", "plain", "grouped"])
def test_the_file_is_the_same_whatever_others_made(tmp_path, eraca, groups, pairs):
    own = work("P5", 8, 0, **({"group": "b"} if groups else {}))
    grouped = {"group": "a"} if groups else {}
    odd = {"order": np.arange(30) / 2, "condition": "other", "aaa": np.arange(30.0), "mood": "x"}
    worlds = {
        "alone": [own],
        "before": [own, work("P7", 5, 1, **grouped)],
        "after": [work("A1", 30, 2, 1000, **odd).iloc[:, ::-1], work("A2", 3, 3, -5), own],
    }
    files = []
    for name, people in worlds.items():
        behind = {} if groups is None else {"backdrop": backdrop(*groups)}
        study = eraca_dash.import_study(tmp_path / name, artifacts=pd.concat(people), **behind)
        save_debrief_plan(study, pairs=pairs)
        if name == "after":
            exclude(study, participant="A2", reason="left early")
            create_link(study, "A3", "debrief")
        eraca("debrief", study.folder, "P5", "-o", tmp_path / f"{name}.html")
        files.append((tmp_path / f"{name}.html").read_bytes())
    assert files[0] == files[1] == files[2]
    deck = held(files[0].decode())["deck"]
    assert len(deck["artifacts"]) == 8 and len(deck["pictures"]) == (len(pairs) or 1)

    append_artifacts(study, work("P5", 1, 4))
    assert debrief_html(study, "P5").encode() != files[0]


def test_the_pilots_file_is_the_same_with_the_others_changed(pilot, samples, tmp_path):
    tables = samples / "redactionist" / "tables"
    rows = pd.read_csv(tables / "artifacts.csv")
    others = rows["participant"] != "P3"
    rows.loc[others, "participant"] = "Other " + rows["participant"]
    rows.loc[others, list(pilot.backdrop.stats)] *= 7
    rows.to_csv(tmp_path / "changed.csv", index=False)
    changed = eraca_dash.import_study(
        tmp_path / "changed",
        backdrop=tables / "backdrop.csv.gz",
        artifacts=tmp_path / "changed.csv",
    )
    assert debrief_html(changed, "P3") == debrief_html(pilot, "P3")


def test_reasons_are_printed_for_the_researcher_and_are_not_in_the_file(
    small_study, eraca, tmp_path
):
    printed = eraca("debrief", small_study.folder, "P3", "-o", tmp_path / "p.html").stdout
    html = (tmp_path / "p.html").read_text("utf-8")
    for secret in ("Most unusual", "sparser", "Biggest jump", "Never made"):
        assert secret in printed and secret not in html
    for name in ("P3", "nudged", "rooms", *small_study.artifacts["id"]):
        assert name not in re.sub('base64,[^"]*|sha256-[^&]*', "", html)
    assert held(html)["questions"][0][0]["prompt"] == "Tell me about this one."


def test_dots_and_hexagons_share_one_scale_that_holds_them_all(make_study):
    random = np.random.default_rng(0)
    own = {"participant": ["P1"] * 4, "x": [0.0, 1, 5, np.nan], "y": [0.0, 1, -3, 1]}
    study = make_study({"x": [0, 1, *random.random(99)], "y": [0, 1, *random.random(99)]}, own)
    save_debrief_plan(study, pairs=[("x", "y")])
    (picture,) = held(debrief_html(study, "P1"))["deck"]["pictures"]
    low, high, far, missing = picture["places"]
    assert missing is None
    assert all(0 < value < 100 for value in [*low, *high, *far])
    assert np.subtract(far, low) / np.subtract(high, low) == pytest.approx([5, -3], abs=0.01)
    assert high[1] < low[1]  # larger values are nearer the top
    (left, top), (right, bottom) = picture["backdrop"]["corners"]
    assert [left, right] == pytest.approx([low[0], high[0]], abs=1)
    assert [top, bottom] == pytest.approx([high[1], low[1]], abs=1)


def test_conditions_come_in_the_order_met_and_excluded_artifacts_are_left_out(make_study):
    study = make_study(None, work("P1", 4, 0))
    exclude(study, participant="P1", reason="a trial run")
    exclude(study, artifact=study.all_artifacts.set_index("text")["id"]["room 0.1"], reason="slip")
    deck = held(debrief_html(study, "P1"))["deck"]
    assert re.findall(r"room 0\.(\d)", str(deck["artifacts"])) == ["0", "2", "3"]
    assert deck["sets"] == [0, 1, 1]


@pytest.mark.parametrize(
    ("columns", "pictures"),
    [({"x": [2.0], "y": [3.0]}, 1), ({"x": [2.0, 2.0], "y": [3.0, 3.0]}, 1), ({"x": [2.0]}, 0)],
)
def test_the_least_that_a_person_can_make_is_still_shown(make_study, columns, pictures):
    data = held(debrief_html(make_study(None, columns), "All"))
    assert len(data["deck"]["pictures"]) == pictures
    assert "<dd>2</dd>" in data["deck"]["artifacts"][0]
    assert [each["prompt"] for each in data["questions"][0]] == list(
        debrief_plan(make_study(None, columns, name="b")).prompts
    )


def test_the_plan_is_set_once_for_everyone(small_study, eraca):
    options = ["--pair", "doors", "width", "--prompt", "Why?", "--name", "doors", "Ways out"]
    eraca("debrief-plan", small_study.folder, *options)
    assert "Pair: doors, width" in eraca("debrief-plan", small_study.folder).stdout
    small_study.refresh()
    append_artifacts(small_study, pd.DataFrame({"participant": ["P9"], "doors": 1.0, "width": 2.0}))
    data = held(debrief_html(small_study, "P9"))
    assert [(each["x"], each["y"]) for each in data["deck"]["pictures"]] == [("Ways out", "Width")]
    assert data["questions"][0][-1]["prompt"] == "Why?"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["debrief", "P9", "-o", "p.html"], "no artifact of a participant 'P9'"),
        (["debrief", "P1", "-o", "data.csv"], "end its name in .html"),
        (["debrief", "P1", "-o", "nowhere/p.html"], "Could not write"),
        (["debrief-plan", "--pair", "widht", "doors"], "Did you mean 'width'"),
        (["debrief-plan", "--pair", "doors", "doors"], "two different metrics"),
        (["debrief-plan", "--prompt", "?" * 201], "200 characters"),
        (["notes", "P9"], "no participant 'P9'"),
    ],
)
def test_mistakes_get_a_plain_message(small_study, eraca, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    assert message in eraca(words[0], small_study.folder, *words[1:], fails=True).stderr
    assert not [*tmp_path.glob("*.html"), *tmp_path.glob("*.csv")]


def test_too_many_artifacts_are_refused(make_study):
    with pytest.raises(eraca_dash.EracaError, match="at most 5,000"):
        debrief_html(make_study(None, {"x": np.arange(5001.0)}), "All")
