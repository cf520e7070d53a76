"""The five questions, asked of one backdrop and one table of artifacts."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.backdrop.sampling import SEED, Floats, far_count, too_large
from eraca_dash.findings import coverage, home, style, trends, typicality
from eraca_dash.findings.conditions import common_count, compare_conditions
from eraca_dash.findings.convergence import convergence_test, spread_change
from eraca_dash.findings.inference import Result
from eraca_dash.findings.reference import FEWEST_ROWS, groups_of, references
from eraca_dash.findings.series import OrderedArtifacts, arrange, by_person
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop

NO_GROUP = "made under no group of the backdrop"
INCOMPLETE = "missing a value of one of the metrics"
SMALL_GROUP = f"fewer than {FEWEST_ROWS} complete backdrop rows to compare with"
NO_METRIC = "no chosen metric varies in the backdrop"


def answer(
    backdrop: Backdrop,
    artifacts: pd.DataFrame,
    metrics: Sequence[str],
    *,
    against: str | None = None,
    seed: int = SEED,
    progress: Progress = quiet,
) -> Result:
    """Every number behind the five questions and the comparison of conditions, fit for JSON."""
    progress(0.0, "Sampling the backdrop")
    unused = {name: why for name in metrics if (why := _why_unused(backdrop, artifacts, name))}
    space = [name for name in metrics if name not in unused]
    groups = groups_of(backdrop, artifacts, against)
    work = arrange(artifacts, space, groups, references(backdrop, space, groups, seed))

    ranked = typicality.rank_artifacts(work, lambda done, step: progress(0.1 + done / 2, step))
    progress(0.6, "Testing style, convergence and trends")
    timed = [name for name in metrics if name in space or artifacts[name].nunique() > 1]
    values = artifacts[timed].to_numpy(float, copy=True)
    values[:, [timed.index(name) for name in space]] = work.points
    result = run_tests(work, ranked, home.baselines(work, seed), values, timed, seed)

    progress(0.8, "Counting the cells reached")
    pair = _best_pair(backdrop, space)
    result |= _map_coverage(backdrop, artifacts, work, pair, result["series"], seed)
    variance, marks = style.describe_styles(work, space)
    result["style"] |= variance
    ids = artifacts["id"].tolist()
    return {
        "metrics": list(metrics),
        "space": space,
        "unused": unused,
        "far": {name: rows for name in space if (rows := far_count(backdrop, name))},
        "pair": pair,
        "seed": seed,
        "against": against,
        "reference_rows": {group: len(each.points) for group, each in work.references.items()},
        **result,
        "homes": _homes(work, [space.index(name) for name in pair], ids),
        "participants": _participants(work, ranked, result["series"], marks),
        "artifacts": _artifacts(
            artifacts, work, ranked, coverage.beyond(backdrop, artifacts, metrics)
        ),
        "conditions": compare_conditions(result["series"]),
    }


def run_tests(
    work: OrderedArtifacts,
    ranked: Floats,
    returns: home.Baselines,
    values: Floats,
    metrics: Sequence[str],
    seed: int,
) -> Result:
    """Each series' measures, and the tests across participants. `values` are tested for trends."""
    taus = trends.taus(work, np.column_stack([ranked, values]))
    series: list[Result] = [
        {"participant": each.participant, "condition": each.condition, "artifacts": each.made}
        | typicality.spread(ranked[each.complete])
        | spread_change(work, each)
        | home.home_measures(work, each, returns)
        | trends.excursions(ranked[each.complete])
        | {"typicality_tau": tau[0], "tau": dict(zip(metrics, tau[1:], strict=True))}
        for each, tau in zip(work.series, _listed(taus), strict=True)
    ]

    def people(key: str) -> list[float | None]:
        return list(by_person(series, key).values())

    return {
        "typicality": typicality.typicality_test(work, ranked, people("typicality")),
        "style": style.style_test(work, seed),
        "convergence": convergence_test(people("log_spread_ratio")),
        "home_regions": home.home_test(work, people("home_percentile")),
        "trends": trends.trend_tests(work, taus[:, 1:], metrics),
        "series": series,
    }


def _why_unused(backdrop: Backdrop, artifacts: pd.DataFrame, metric: str) -> str:
    """Why distances cannot be measured along a metric. Its trend is still tested."""
    stats = backdrop.stats.get(metric)
    if stats is None or stats.min is None:
        return "not in the backdrop"
    if stats.constant:
        return "constant in the backdrop"
    if too_large(backdrop, metric):
        return "too large to compute with (beyond ±1e300)"
    if stats.missing > backdrop.rows / 2:
        return "missing from most of the backdrop"
    return "missing from most artifacts" if artifacts[metric].isna().mean() > 0.5 else ""


def _best_pair(backdrop: Backdrop, space: list[str]) -> list[str]:
    if len(space) <= 2:
        return space if len(space) == 2 else []
    best = rank_pairs(backdrop, space)["pairs"][0]
    return [best["x"], best["y"]]


def _map_coverage(
    backdrop: Backdrop,
    artifacts: pd.DataFrame,
    work: OrderedArtifacts,
    pair: list[str],
    series: list[Result],
    seed: int,
) -> Result:
    """Coverage by everyone together. Each series' own is added to its row."""
    values = artifacts[pair].to_numpy(float)
    planes = coverage.count_cells(backdrop, pair, list(work.references)) if pair else {}
    cells = coverage.filled_cells(work, values, planes, coverage.MAIN_GRID)
    paths = [cells[each.rows][np.isfinite(cells[each.rows])] for each in work.series]
    count = common_count([each.condition for each in work.series], [len(path) for path in paths])
    for row, path in zip(series, paths, strict=True):
        row["cells"] = len(set(path) - {-1}) if len(path) else None
        row["cells_at_common_count"] = (
            len(set(path[:count]) - {-1}) if len(path) >= count > 0 else None
        )
    return coverage.coverage(work, values, planes, seed) | {"common_count": count}


def _homes(work: OrderedArtifacts, plane: list[int], ids: list[str]) -> list[Result]:
    return [
        {"participant": each.participant, "condition": each.condition}
        | region
        | {"members": [ids[row] for row in region["members"]]}
        for each in work.series
        if plane and (region := home.home_region(work, each, plane))
    ]


def _participants(
    work: OrderedArtifacts, ranked: Floats, series: list[Result], marks: dict[str, list[Result]]
) -> list[Result]:
    places = defaultdict(list)
    for place, each in enumerate(work.series):
        places[each.participant].append(place)
    keys = ("typicality", "log_spread_ratio", "home_distance", "home_percentile", "typicality_tau")
    means = {key: by_person(series, key) for key in keys}
    people = []
    for person, own in places.items():
        rows = [series[place] for place in own]
        row: Result = {"participant": person, "artifacts": sum(each["artifacts"] for each in rows)}
        row |= typicality.spread(
            np.concatenate([ranked[work.series[place].complete] for place in own])
        )
        row |= {key: means[key][person] for key in keys}
        log = row["log_spread_ratio"]
        row["spread_ratio"] = (
            rows[0]["spread_ratio"] if len(rows) == 1 or log is None else math.exp(log)
        )
        trips = [each for each in rows if each["excursions"]]
        row["excursions"] = sum(each["excursions"] for each in trips)
        row["came_back"] = all(each["came_back"] for each in trips) if trips else None
        people.append(row | {"marks": marks.get(person, [])})
    return people


def _artifacts(
    artifacts: pd.DataFrame, work: OrderedArtifacts, ranked: Floats, beyond: list[list[str]]
) -> list[Result]:
    reasons = np.select(
        [np.isfinite(ranked), pd.isna(work.groups), np.isnan(work.points).any(1)],
        ["", NO_GROUP, INCOMPLETE],
        SMALL_GROUP if work.points.size else NO_METRIC,
    )
    columns = {
        role: artifacts[role].tolist() for role in ("id", "participant", "condition", "order")
    }
    columns["group"] = [group or None for group in work.groups]
    columns["percentile"] = _listed(ranked)
    columns["beyond"] = beyond
    columns["unranked"] = [reason or None for reason in reasons.tolist()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _listed(values: Floats) -> list:
    return np.where(np.isfinite(values), values, np.array(None)).tolist()
