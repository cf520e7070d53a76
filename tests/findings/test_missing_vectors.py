"""Artifacts that have no vector yet, as new poems from Compose have none."""

import numpy as np
import pytest

from eraca_dash.findings.api import analyze
from eraca_dash.study.vectors import VECTOR, pack_vectors, to_column


def test_they_are_counted_and_change_no_result(make_study, people, random, eraca):
    rows = random.standard_normal((300, 4))
    backdrop = {"a": rows[:, 0], "b": rows[:, 1], VECTOR: to_column(rows.astype("f4"))}
    vectors = random.standard_normal((6, 12, 4))
    vectors[:, 8:] = np.nan
    made = people(vectors[..., :2], **{VECTOR: pack_vectors(vectors.reshape(-1, 4))})
    study = make_study(backdrop, made)
    found, before = analyze(study), analyze(make_study(backdrop, made.dropna(), name="before"))
    assert found["on_vectors"]
    for key in ("typicality", "style", "convergence", "home_regions"):
        assert found[key]["p"] == pytest.approx(before[key]["p"])
    assert found["cards"][0]["effect"] == before["cards"][0]["effect"]
    said = " ".join(eraca("findings", study.folder).stdout.split())
    assert "24 artifacts could not be ranked: without a vector" in said and "--embed" in said
