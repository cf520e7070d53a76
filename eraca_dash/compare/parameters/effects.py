"""How much of each metric a parameter accounts for, and the curve between the two."""

from itertools import combinations
from typing import TypedDict

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats
from eraca_dash.backdrop.pairs import spearman
from eraca_dash.backdrop.sampling import SEED, shuffled, values_at, varying
from eraca_dash.compare.parameters.levels import Codes, Levels, written
from eraca_dash.compare.parameters.sample import Sample
from eraca_dash.study.study import Study, remembered

BAND = (0.1, 0.9)
_SPLIT_VALUES, _SPLIT_RANGES = 6, 3
_CHECKED_ROWS, _CHECKED_RANGES, _FEWEST_CHECKED = 20_000, 5, 50
_SLIGHT = 0.05  # Cramér's V
_CHANCE = 0.001


class Effect(TypedDict):
    """`share` is None where the metric does not vary, and `rho` also where words have no order."""

    parameter: str
    metric: str
    share: float | None
    rho: float | None


@remembered()
def effects_in(study: Study, sample: Sample) -> list[Effect]:
    """For each parameter that varies, its effect on each metric."""
    backdrop, metrics = sample.backdrop, varying(sample.backdrop, study.visible_metrics)
    if not sample.parameters:
        return []
    numeric = [name for name in sample.parameters if name in backdrop.stats]
    values = values_at(backdrop, [*metrics, *numeric], sample.rows)
    rhos = dict(zip(numeric, spearman(values)[0][len(metrics) :], strict=True))
    effects = []
    for name, levels in sample.parameters.items():
        for at, metric in enumerate(metrics):
            share = _share(levels, values[:, at])
            rho = float(rhos[name][at]) if name in rhos and share is not None else None
            effects.append(Effect(parameter=name, metric=metric, share=share, rho=rho))
    return effects


def by_strength(effects: list[Effect]) -> dict[str, list[Effect]]:
    """Each parameter's effects, with the parameter that has the largest share first."""
    rows: dict[str, list[Effect]] = {}
    for effect in effects:
        rows.setdefault(effect["parameter"], []).append(effect)
    return dict(sorted(rows.items(), key=lambda row: -max(it["share"] or 0 for it in row[1])))


def between(codes: Codes, centred: Floats) -> tuple[float, int]:
    """The sum of squares that lies between the levels, and how many levels have rows."""
    sizes, sums = np.bincount(codes), np.bincount(codes, centred)
    return float((sums**2 / np.maximum(sizes, 1)).sum()), int(np.count_nonzero(sizes))


def _share(levels: Levels, values: Floats) -> float | None:
    """Kelley's ε²: the variance between levels, less what chance gives, as a share of all."""
    known = (levels.codes < levels.count) & ~np.isnan(values)
    codes, values = (levels.codes, values) if known.all() else (levels.codes[known], values[known])
    if not len(values) or not (span := np.ptp(values)):
        return None
    centred = (values - values.mean()) / span
    explained, count = between(codes, centred)
    if len(values) == count:
        return None
    left = 1 - explained / float(np.square(centred).sum())
    return min(max(1 - left * (len(values) - 1) / (len(values) - count), 0.0), 1.0)


@remembered()
def are_independent(study: Study, sample: Sample) -> bool:
    """Were the parameters set apart from each other, and from any group or task that is pooled?

    Only then is a share the parameter's own doing. A lone one has nothing to be checked against,
    so the backdrop must be known to be a sample of the generator's output, or all of it.
    """
    columns = [*sample.parameters.values(), *sample.pooled.values()]
    if len(columns) < 2:
        return sample.backdrop.provenance.method != "unknown"
    rows = shuffled(len(sample.rows), _CHECKED_ROWS, SEED)
    codes = [each.merged(_CHECKED_RANGES).codes[rows] for each in columns]
    pairs = [
        pair for pair in combinations(range(len(codes)), 2) if pair[0] < len(sample.parameters)
    ]
    return len(rows) >= _FEWEST_CHECKED and not any(
        _go_together(codes[one], codes[other], _CHANCE / len(pairs)) for one, other in pairs
    )


def _go_together(one: Codes, other: Codes, chance: float) -> bool:
    """By a χ² test, and by more than slightly."""
    from scipy.special import chdtrc

    width = other.max() + 1
    table = np.bincount(one * width + other, minlength=(one.max() + 1) * width).reshape(-1, width)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(one)
    chi2, (down, across) = ((table - expected) ** 2 / expected).sum(), np.array(table.shape) - 1
    is_slight = chi2 - down * across <= _SLIGHT**2 * len(one) * min(down, across)
    return bool(down and across and not is_slight and chdtrc(down * across, chi2) < chance)


def curve(sample: Sample, parameter: str, metric: str, split: str = "") -> pd.DataFrame:
    """A row for each level, within each `part` of the split: its metric's mean, and the `BAND`.

    `at` is the mean of a numeric parameter in the level, or the place of a word.
    """
    levels, parts = sample.parameters[parameter], sample.parameters.get(split)
    if parts and not (parts.is_discrete and parts.count <= _SPLIT_VALUES):
        parts = parts.merged(_SPLIT_RANGES)
    rows = pd.DataFrame(
        {
            "part": parts.codes if parts else 0,
            "value": levels.codes,
            "at": levels.codes if levels.words else sample.backdrop.column(parameter)[sample.rows],
            "metric": values_at(sample.backdrop, [metric], sample.rows)[:, 0],
        }
    )
    grouped = rows[levels.codes < levels.count].dropna().groupby(["part", "value"])
    table = grouped.agg(at=("at", "mean"), rows=("at", "size"), mean=("metric", "mean"))
    table["low"], table["high"] = (grouped["metric"].quantile(share) for share in BAND)
    table = table.reset_index()
    table["part"] = [written(parts.value(code)) if parts else "" for code in table["part"]]
    table["value"] = [written(levels.value(code)) for code in table["value"]]
    return table
