import numpy as np
import pandas as pd
import pytest

from eraca_dash.study.artifacts import exclude
from eraca_dash.study.views import SavedView, store_view


@pytest.fixture
def lab(make_study):
    """Six people in two conditions, with "private" wherever something must stay in the lab."""
    random = np.random.default_rng(1)

    def rows(count):
        return {
            "width": random.normal(0, 2, count),
            "height": random.gamma(4, 2, count),
            "doors": random.integers(0, 30, count).astype(float),
            "text": [f"private content {index}" for index in range(count)],
        }

    people = np.repeat([f"private-person-{n}" for n in range(1, 7)], 16)
    artifacts = rows(96) | {
        "participant": people,
        "condition": np.tile(np.repeat(["plain", "nudged"], 8), 6),
        "order": np.tile(np.arange(1, 9), 12),
        "time": pd.date_range("2019-03-02 10:00", periods=96, freq="90s"),
        "group": np.repeat(["shared", "tuned for private-person-6"], [80, 16]),
        "mood": np.tile(["calm", "busy"], 48),
        "log": [f"/home/private/{person}.txt" for person in people],
    }
    artifacts["height"][20] = np.nan
    groups = np.repeat(["shared", "tuned for private-person-6"], 400)
    study = make_study(
        rows(800) | {"group": groups},
        artifacts,
        name="lab",
        settings={"import_reports": ["private report"], "debrief": "https://private.invalid"},
    )
    exclude(study, participant="private-person-1", reason="private reason")
    exclude(study, artifact=study.artifacts["id"][40], reason="private reason")
    store_view(
        study, SavedView("Path of private-person-2", "private-person-2 drifts.", "page=pair")
    )
    return study
