import numpy as np
import pandas as pd
import pytest

from eraca_dash.surprise import words
from eraca_dash.surprise.designs import BY_MODEL, BY_NAME, from_study, from_table


@pytest.fixture
def chips():
    rows = [
        ("Zed 1050 Ti", 2016, 3, "a"),
        ("Zed 1050", 2016, 1, "a"),
        ("zed  1050", 2016, 8, "b"),
        ("Zed 1050", 2017, 4, "a"),
        ("Zed 1060", 2016, 0, None),
        (None, 2016, 6, None),
        ("Zed 1050", None, 7, "a"),
    ]
    frame = pd.DataFrame(rows, columns=["text", "time", "speed", "model"])
    return from_table(frame.astype({"speed": float}))


@pytest.mark.parametrize(
    ("by", "speeds", "name"),
    [
        (BY_NAME, {0: 3, 1: 4.5, 3: 4, 4: 0, 5: 6, 6: 7}, "Zed 1050 (+1)"),
        (BY_MODEL, {1: 3, 3: 4, 4: 0, 5: 6, 6: 7}, "Zed 1050 (+2)"),
        ("model", {1: 2, 2: 8, 3: 4, 4: 0, 5: 6, 6: 7}, "Zed 1050 (+1)"),
    ],
)
def test_variants_of_one_period_fold_into_their_median(chips, by, speeds, name):
    stored = chips.frame.copy()
    folded = chips.folded(by, None)
    assert folded.frame["speed"].to_dict() == speeds
    assert folded.frame.loc[1, "text"] == name
    pd.testing.assert_frame_equal(chips.frame, stored)


def test_zeros_can_be_read_as_missing(chips):
    assert np.flatnonzero(chips.without_zeros(["speed"]).frame["speed"].isna()).tolist() == [4]
    assert chips.frame["speed"].notna().all()


def test_artifacts_are_timed_by_order(small_study):
    frame = from_study(small_study).frame
    assert frame["time"].tolist() == [1, 2, 3, 4, 5, 6] * 4
    assert frame["text"][1] == "P1 #2, plain"


@pytest.mark.parametrize(
    ("value", "expected", "shown"),
    [
        (46.6, 25.2047, ("46.6", "25.2")),
        (4536, 2065.2, ("4,536", "2,065")),
        (1.0002, 1.00011, ("1.0002", "1.0001")),
        (-0.123456789, 0.0, ("−0.123", "0")),
    ],
)
def test_a_value_and_its_expectation_read_apart(value, expected, shown):
    assert words.contrast(value, expected) == shown
