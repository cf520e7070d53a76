"""Travel: the summed distance between an artifact's consecutive drafts."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats
from eraca_dash.drafts.actors import UNKNOWN, actors_of
from eraca_dash.phrases import counted, listing
from eraca_dash.study.study import Study
from eraca_dash.study.zeros import ZEROS_ARE_GAPS

_MOST_ACTORS = 12


class SeriesTravel(TypedDict):
    participant: str
    condition: str
    drafts: int
    travel: float | None  # the mean over the artifacts
    shares: dict[str, float | None]


class Travel(TypedDict):
    drafts: int
    artifacts: int
    shares: dict[str, float | None]  # of everyone's travel
    series: list[SeriesTravel]


def measure_travel(study: Study, metrics: Sequence[str] | None, scales: Floats) -> Travel | None:
    """On `metrics`, or else on vectors. `scales` has the units for each of `study.artifacts`."""
    made = study.artifacts.set_index("id")
    drafts = study.drafts[study.drafts.index.isin(made.index)]
    if drafts.empty:
        return None
    points = _values(study, drafts, metrics) / scales[made.index.get_indexer(drafts.index)]
    steps = drafts[["participant", "condition"]].assign(
        artifact=drafts.index, actor=_commonest(actors_of(drafts)), length=_lengths(drafts, points)
    )
    actors = travelling_actors(drafts)
    series: list[SeriesTravel] = []
    for (participant, condition), own in steps.groupby(["participant", "condition"], sort=False):
        mean = own.groupby("artifact")["length"].sum(min_count=1).mean()
        series.append(
            {
                "participant": str(participant),
                "condition": str(condition),
                "drafts": len(own),
                "travel": float(mean) if np.isfinite(mean) else None,
                "shares": _shares(own, actors),
            }
        )
    return {
        "drafts": len(drafts),
        "artifacts": drafts.index.nunique(),
        "shares": _shares(steps, actors),
        "series": series,
    }


def travel_sentences(travel: Travel) -> str:
    """For the methods paragraph."""
    shares = [f"{name} ({n:.1%})" for name, n in travel["shares"].items() if n is not None]
    return (
        f"The study recorded {counted(travel['drafts'], 'draft')} of "
        f"{counted(travel['artifacts'], 'artifact')}, and only the last draft of each was tested. "
        "An artifact's travel is the summed distance between its consecutive drafts"
        + (f"; over all artifacts, it was in steps by {listing(shares)}." if shares else ".")
    )


def _values(study: Study, drafts: pd.DataFrame, metrics: Sequence[str] | None) -> Floats:
    if metrics is None:
        return np.asarray(study.vectors_of(drafts["id"].tolist()), float)
    values = drafts[list(metrics)].to_numpy(float)
    gaps = np.array([bool(study.setting(ZEROS_ARE_GAPS).get(name)) for name in metrics], bool)
    return np.where((values == 0) & gaps, np.nan, values)


def _lengths(drafts: pd.DataFrame, points: Floats) -> Floats:
    """Of the step to each draft. One that lacks a value has none, and is stepped over."""
    known = np.flatnonzero(np.isfinite(points).all(1) & bool(points.shape[1]))
    artifact = pd.factorize(drafts.index)[0][known]
    lengths = np.full(len(points), np.nan)
    lengths[known[:1]] = 0
    moved = np.linalg.norm(np.diff(points[known], axis=0), axis=1)
    lengths[known[1:]] = np.where(artifact[1:] == artifact[:-1], moved, 0)
    return lengths


def travelling_actors(drafts: pd.DataFrame) -> list[str]:
    """Those who have a share of the travel in the measures table."""
    actors = sorted(set(_commonest(actors_of(drafts))))
    return [] if actors == [UNKNOWN] else actors


def _commonest(actors: pd.Series) -> pd.Series:
    """Each actor is a column of the measures table."""
    counts = actors.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return actors.where(actors.isin(counts.index[:_MOST_ACTORS]), "others")


def _shares(steps: pd.DataFrame, actors: Sequence[str]) -> dict[str, float | None]:
    sums = steps.groupby("actor")["length"].sum()
    whole = float(sums.sum())
    return {name: float(sums.get(name, 0)) / whole if whole else None for name in actors}
