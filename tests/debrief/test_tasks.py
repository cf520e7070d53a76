"""A debrief of work on several tasks, beside debriefs of one task alone."""

import numpy as np
import pandas as pd
import pytest

from eraca_dash.debrief.figures import debrief_of
from eraca_dash.debrief.questions import questions, screen_questions
from tests.studies import on_tasks


@pytest.fixture
def rows():
    return on_tasks(["near"] * 300 + ["far"] * 500, 0)


@pytest.fixture
def made():
    return on_tasks(["near"] * 8 + ["far"] * 8, 1).assign(participant=np.repeat(list("PQRS"), 4))


def images(study, participant):
    return debrief_of(study, participant).pictures[0].hexagons.images


def test_each_task_has_its_own_backdrop(make_study, rows, made):
    apart = make_study(rows.to_dict("list"), made)
    unknown = pd.DataFrame({"task": ["new"], "a": 1.0, "b": 2.0})
    together = pd.concat([made, unknown]).assign(participant="P")
    study = make_study(rows.to_dict("list"), together, name="together")
    assert images(study, "P") == [*images(apart, "P"), *images(apart, "S"), None]
    assert images(apart, "P") != images(apart, "S")
    (asked,) = screen_questions(debrief_of(study, "P"))
    examples = [each["example"] for each in asked if each["example"]]
    assert [(each["task"], rows["task"][each["row"]]) for each in examples] == [
        (0, "near"),
        (1, "far"),
    ]


def test_a_debrief_is_the_same_whoever_else_took_part(make_study, rows, made):
    alone = make_study(rows.to_dict("list"), made[:4], name="alone")
    assert (
        debrief_of(alone, "P").deck == debrief_of(make_study(rows.to_dict("list"), made), "P").deck
    )


def test_a_change_of_task_is_no_jump(make_study, rows, made):
    study = make_study(rows.to_dict("list"), made.assign(participant="P"))
    asked = questions(debrief_of(study, "P"), 0)
    (jump,) = [each.at for each in asked if "Biggest jump" in dict(each.reasons)]
    assert jump != 8
