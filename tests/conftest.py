import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import settings

from eraca_dash.cli import main
from eraca_dash.importing.create import create_study

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of real files, which are not ours to commit."""
    if not os.environ.get("ERACA_SAMPLES"):
        pytest.skip("ERACA_SAMPLES does not name a folder of sample files")
    return Path(os.environ["ERACA_SAMPLES"])


@pytest.fixture(scope="session")
def pilot(samples, tmp_path_factory):
    """The paper's study. All tests share it, so none may change it."""
    import eraca_dash

    tables = samples / "redactionist" / "tables"
    return eraca_dash.import_study(
        tmp_path_factory.mktemp("pilot") / "pilot",
        backdrop=tables / "backdrop.csv.gz",
        artifacts=tables / "artifacts.csv",
    )


@pytest.fixture
def files(tmp_path):
    """Write CSV files under `in`. Two underscores in a name stand for a slash."""

    def write(**contents):
        paths = [tmp_path / "in" / f"{name.replace('__', '/')}.csv" for name in contents]
        for path, content in zip(paths, contents.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, "utf-8")
        return paths

    return write


@pytest.fixture
def make_study(tmp_path):
    """Build a study from columns that are already named by role."""

    def make(backdrop=None, artifacts=None, name="study", **options):
        return create_study(
            tmp_path / name,
            backdrop=None if backdrop is None else [pa.table(backdrop)],
            artifacts=None if artifacts is None else pd.DataFrame(artifacts),
            **options,
        )

    return make


@pytest.fixture
def small_study(make_study):
    """2,000 backdrop rows, and six artifacts each from P1 to P4, in two conditions."""
    random = np.random.default_rng(0)

    def rows(count, noun):
        return {
            "width": random.normal(10, 2, count),
            "height": random.gamma(4, 2, count),
            "doors": random.integers(0, 30, count).astype(float),
            "text": [f"{noun} {index}" for index in range(count)],
        }

    roles = {
        "participant": np.repeat(["P1", "P2", "P3", "P4"], 6),
        "order": np.tile(np.arange(1, 7), 4),
        "time": pd.date_range("2026-03-02 10:00", periods=24, freq="5min"),
        "condition": np.repeat(["plain", "nudged"], 12),
        "mood": np.tile(["calm", "busy"], 12),
    }
    return make_study(rows(2000, "generated room"), roles | rows(24, "room"), name="rooms")


@pytest.fixture
def eraca():
    """Run the command. Unless told that it `fails`, it must succeed; it may never crash."""

    def run(*arguments, fails=False, **options):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, catch_exceptions=False, **options)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep accounts, caches and the demo out of the real user's folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ERACA_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def toy_question(monkeypatch):
    """Adds tests/findings/toy_question.py as if it were a file of the package."""
    from eraca_dash import features
    from eraca_dash.findings import questions

    folder = str(Path(__file__).parent / "findings")
    monkeypatch.setattr(questions, "__path__", [*questions.__path__, folder])
    line = "findings.questions.toy_question"
    monkeypatch.setattr(features, "QUESTIONS", (*features.QUESTIONS, line))
    return features.load(line).QUESTION
