import pandas as pd
import pytest

from eraca_dash.surprise.analysis import Analysis
from eraca_dash.surprise.designs import from_table
from eraca_dash.surprise.method import Method


@pytest.fixture(scope="session")
def analyse():
    """Analyse times and one attribute, `y`, or a dict of several."""

    def make(time, values, **method):
        frame = pd.DataFrame(values if isinstance(values, dict) else {"y": values}, dtype=float)
        time = pd.Series(time)
        frame["time"] = time if time.dtype.kind == "M" else time.astype(float)
        return Analysis(from_table(frame), Method(**method))

    return make
