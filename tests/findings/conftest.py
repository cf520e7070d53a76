import itertools

import numpy as np
import pandas as pd
import pytest

from eraca_dash.findings.api import analyze


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.fixture
def people():
    """Artifacts from an array of people × artifacts × metrics (a, b, ...), or a ragged list."""

    def frame(work, **columns):
        parts = [
            pd.DataFrame(np.asarray(own, float), columns=list("abcdef")[: np.shape(own)[1]]).assign(
                participant=f"P{number}", order=range(1, len(own) + 1)
            )
            for number, own in enumerate(work, 1)
        ]
        return pd.concat(parts, ignore_index=True).assign(**columns)

    return frame


@pytest.fixture
def find(make_study):
    """The findings on some artifacts, over a backdrop that is standard normal unless given."""
    names = itertools.count()

    def findings(artifacts, backdrop=None, **options):
        if backdrop is None:
            rows = np.random.default_rng(1).standard_normal((1000, 2))
            backdrop = (rows - rows.mean(0)) / rows.std(0)
        if isinstance(backdrop, np.ndarray):
            backdrop = dict(zip("abcdef", backdrop.T.astype(float), strict=False))
        return analyze(make_study(backdrop, artifacts, name=f"study{next(names)}"), **options)

    return findings
