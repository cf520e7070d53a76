"""The few designs that mattered most, across attributes."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, zip_longest

import numpy as np

from eraca_dash.arrays import Floats, Indices
from eraca_dash.surprise.records import peaks
from eraca_dash.surprise.scores import Scores
from eraca_dash.surprise.verdicts import MATCHED, TRENDSETTER

MOST_MILESTONES = 5
_SAME_MEASURE = 0.95
_SAMPLE = 2_000
# Where a design stands is no achievement of it.
_PLACE = re.compile(r"lat(itude)?|lon(g|gitude)?|lng", re.IGNORECASE)


def milestones(scores: Mapping[str, Scores]) -> list[tuple[int, str]]:
    """Places, each with the attribute that earned it. Attributes take turns, the best first."""
    lists = [
        [(int(place), name) for place in _record_breakers(scores[name])[:MOST_MILESTONES]]
        for name in _distinct(scores)
        if not _PLACE.fullmatch(name)
    ]
    chosen: dict[int, str] = {}
    rounds = (
        sorted(filter(None, turn), key=lambda each: _merit(scores[each[1]], each[0]), reverse=True)
        for turn in zip_longest(*lists)
    )
    for place, name in chain.from_iterable(rounds):
        chosen.setdefault(place, name)
    return list(chosen.items())[:MOST_MILESTONES]


def _record_breakers(scores: Scores) -> Indices:
    """Those that were ahead of their time and beyond every design so far; one for each period."""
    rows, timeline = scores.ranked[scores.ahead[scores.ranked]], scores.trend.timeline
    if not len(rows):
        return rows
    values = scores.direction * scores.trend.last.like_for_like
    # Left in, these would hide the true records that came after them.
    values[scores.slips | ~scores.trend.last.usable] = np.nan
    records = np.append(-np.inf, np.maximum.accumulate(peaks(timeline, values)))
    rows = rows[values[rows] > records[timeline.codes[rows]]]
    rows = rows[np.sort(np.unique(timeline.codes[rows], return_index=True)[1])]
    return np.array(sorted(rows, key=lambda row: _merit(scores, row), reverse=True), np.intp)


def _merit(scores: Scores, place: int) -> tuple[bool, bool, float]:
    verdict = scores.verdicts.codes[place]
    return verdict == TRENDSETTER, verdict == MATCHED, scores.trend.reach[place]


def _distinct(scores: Mapping[str, Scores]) -> Iterator[str]:
    """Of attributes that measure one thing, as speeds in two units do, only the best filled."""
    kept: list[Floats] = []
    for name in sorted(scores, key=lambda name: -scores[name].trend.usable.sum()):
        values = scores[name].trend.last.y
        values = values[:: len(values) // _SAMPLE + 1]
        if not any(_agree(values, other) for other in kept):
            yield name
        kept.append(values)


def _agree(a: Floats, b: Floats) -> bool:
    both = np.isfinite(a) & np.isfinite(b)
    if both.sum() < 3 or not np.ptp(a[both]) or not np.ptp(b[both]):
        return False
    return bool(abs(np.corrcoef(a[both], b[both])[0, 1]) > _SAME_MEASURE)
