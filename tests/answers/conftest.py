import numpy as np
import pandas as pd
import pytest

import eraca_dash

PEOPLE = [f"Person{number}" for number in range(1, 8)]


@pytest.fixture
def work():
    """Seven people, who each made three artifacts in each of two conditions."""
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "participant": np.repeat(PEOPLE, 6),
            "condition": np.tile(np.repeat(["plain", "nudged"], 3), 7),
            "width": random.normal(size=42).round(4),
            "height": random.normal(size=42).round(4),
        }
    )


@pytest.fixture
def survey():
    random = np.random.default_rng(2)
    return pd.DataFrame(
        {
            "who": np.repeat(PEOPLE, 2),
            "tool": np.tile(["plain", "nudged"], 7),
            "ownership": random.integers(1, 6, 14),
            "salary": 731_000 + random.integers(0, 999, 14),
        }
    )


@pytest.fixture
def study(tmp_path, work, survey):
    work.to_csv(tmp_path / "work.csv", index=False)
    random = np.random.default_rng(3)
    backdrop = pd.DataFrame(random.normal(size=(300, 2)), columns=["width", "height"])
    made = eraca_dash.import_study(tmp_path / "study", backdrop, tmp_path / "work.csv")
    eraca_dash.add_answers(made, survey)
    return made
