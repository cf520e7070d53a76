"""What all questions share. The findings are dictionaries, since they are kept as JSON."""

from collections import defaultdict
from typing import Literal, TypedDict

import numpy as np

from eraca_dash.arrays import Floats
from eraca_dash.drafts import Travel
from eraca_dash.inference import mean_of

PersonMeasure = Literal[
    "typicality",
    "log_spread_ratio",
    "home_distance",
    "home_percentile",
    "typicality_tau",
    "beyond_share",
]
SeriesMeasure = Literal[PersonMeasure, "cells_at_common_count", "distinctness"]


class ArtifactRow(TypedDict):
    id: str
    participant: str
    condition: str
    order: float
    group: str | None
    task: str | None
    percentile: float | None
    beyond: list[str]  # the metrics on which it lies outside the backdrop's range
    overshoot: float  # the farthest, as a share of that range
    copies: int  # the backdrop rows that it repeats
    distinctness: float | None
    unranked: str | None  # why it has no percentile


class Quartiles(TypedDict):
    typicality: float | None
    typicality_q1: float | None
    typicality_median: float | None
    typicality_q3: float | None
    rare: int | None


class SeriesRow(Quartiles):
    """One participant in one condition. These are the columns of the measures table."""

    participant: str
    condition: str
    artifacts: int
    spread_ratio: float | None
    log_spread_ratio: float | None
    home_distance: float | None
    home_percentile: float | None
    excursions: int | None
    came_back: bool | None
    typicality_tau: float | None
    tau: dict[str, float | None]
    cells: int | None
    cells_at_common_count: int | None
    beyond_share: float | None
    distinctness: float | None


class Mark(TypedDict):
    metric: str
    difference: float


class PersonRow(Quartiles):
    """One participant, over all their conditions."""

    participant: str
    artifacts: int
    log_spread_ratio: float | None
    home_distance: float | None
    home_percentile: float | None
    typicality_tau: float | None
    spread_ratio: float | None
    excursions: int
    came_back: bool | None
    marks: list[Mark]
    beyond_share: float | None


class Card(TypedDict):
    key: str
    question: str
    aside: str
    verdict: str
    sentence: str
    effect: str
    caution: str
    exploratory: bool
    basis: str


class Findings(TypedDict):
    """Each question extends this with the keys of its own result."""

    metrics: list[str]
    space: list[str]  # the metrics that distances are measured on
    unused: dict[str, str]  # the others, and why
    far: dict[str, int]
    on_vectors: bool  # whether distances are between whole vectors
    tasks: list[str]
    pooled_by_task: bool  # whether the backdrop has tasks too
    unnamed_tasks: list[str]  # labels that may be the task
    drafts: Travel | None
    unnamed_drafts: bool  # whether the rows may be drafts
    repeated: dict[str, str]  # metrics that were set aside, and the one that each repeats
    enumerated: bool  # whether the backdrop holds all that the generator can make
    pair: list[str]
    pair_was_ranked: bool
    seed: int
    against: str | None
    is_corpus: bool  # whether the artifacts were made under none of several groups
    reference_rows: dict[str, int]
    series: list[SeriesRow]
    common_count: int
    participants: list[PersonRow]
    artifacts: list[ArtifactRow]
    exploratory: bool
    basis: str
    titles: dict[str, str]
    basis_sentence: str
    cards: list[Card]
    notes: list[str]
    methods: str


def by_person(findings: Findings, measure: PersonMeasure) -> list[float | None]:
    """Give each participant their mean over the conditions that have one, and return the means."""
    values = defaultdict(list)
    for row in findings["series"]:
        values[row["participant"]].append(row[measure])
    for person in findings["participants"]:
        person[measure] = mean_of(values[person["participant"]])
    return [person[measure] for person in findings["participants"]]


def unrepeated(findings: Findings) -> list[ArtifactRow]:
    """The artifacts that cannot be rows of the backdrop itself.

    What the generator made several times, or must have made, a person may well make again.
    """
    return [each for each in findings["artifacts"] if findings["enumerated"] or each["copies"] != 1]


def with_none(values: Floats) -> list[float | None]:
    return list(np.where(np.isfinite(values), values, np.array(None)))
