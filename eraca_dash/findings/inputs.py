"""Make a study ready for the questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.backdrop.pools import pools_of
from eraca_dash.backdrop.sampling import SEED, far_count, standardised, too_large
from eraca_dash.findings.beyond import beyond_range, copies_in
from eraca_dash.findings.question import Inputs
from eraca_dash.findings.reference import (
    FEWEST_ROWS,
    groups_of,
    pools_for,
    references,
    tasks_of,
    vector_references,
    whole_scale,
)
from eraca_dash.findings.results import ArtifactRow, Findings, PersonRow, SeriesRow, with_none
from eraca_dash.findings.series import arrange, less_task_means
from eraca_dash.findings.typicality import rank_artifacts
from eraca_dash.phrases import counted, listing
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.column_stats import LARGEST, unit_for
from eraca_dash.study.columns import Backdrop
from eraca_dash.study.vectors import Vectors

NO_GROUP = "made under no group of the backdrop"
NO_TASK = "made on a task for which the backdrop has no rows of that group"
INCOMPLETE = "missing a value of one of the metrics"
NO_VECTOR = "without a vector"
SMALL_GROUP = f"fewer than {FEWEST_ROWS} complete backdrop rows to compare with"
NO_METRIC = "no chosen metric varies in the backdrop"
TO_EMBED = (
    "Artifacts without a vector, such as new poems from Compose, are left out of every distance. "
    "Where a model made the vectors, “eraca measure STUDY --embed” gives one to each "
    "that is not empty."
)

_TOO_LARGE = "too large to compute with (beyond ±1e300)"


@dataclass(frozen=True)
class Choices:
    """What an analysis rests on."""

    metrics: Sequence[str]
    vectors: Vectors | None = None  # the artifacts', if distances are to be between them
    task: str | None = None  # the label that names it
    pair: Sequence[str] = ()  # for coverage, if not the best-ranked
    against: str | None = None
    is_corpus: bool = False
    seed: int = SEED


def prepare(
    backdrop: Backdrop | None, artifacts: pd.DataFrame, choices: Choices, progress: Progress = quiet
) -> tuple[Inputs, Findings]:
    """What the tests work on, and the findings so far, whose measures the tests fill in."""
    progress(0.0, "Sampling the backdrop" if backdrop else "Reading the artifacts")
    metrics = choices.metrics
    unused = {name: why for name in metrics if (why := _why_unused(backdrop, artifacts, name))}
    space = [name for name in metrics if name not in unused]
    if backdrop:
        inputs = _over_backdrop(backdrop, artifacts, space, choices, progress)
    else:
        inputs = _among_themselves(artifacts, space, choices)
    work = inputs.work
    made: Counter[str] = Counter(artifacts["participant"].tolist())
    series = [
        {"participant": it.participant, "condition": it.condition, "artifacts": len(it.everything)}
        for it in work.series
    ]
    people = [{"participant": name, "artifacts": count} for name, count in made.items()]
    pair = _pair(backdrop, space, choices.pair) if backdrop else []
    findings = {
        "metrics": list(metrics),
        "space": space,
        "unused": unused,
        "far": {name: rows for name in space if backdrop and (rows := far_count(backdrop, name))},
        "pair": pair,
        "pair_was_ranked": len(space) > 2 and pair != list(choices.pair),
        "seed": choices.seed,
        "against": choices.against,
        "is_corpus": choices.is_corpus,
        "on_vectors": choices.vectors is not None,
        "tasks": sorted(set(work.tasks) - {""}),
        "pooled_by_task": bool(inputs.pools and inputs.pools.by_task),
        "enumerated": bool(backdrop and backdrop.provenance.method == "enumerated"),
        "reference_rows": {pool: len(each.points) for pool, each in work.references.items()},
        # Each row's own keys come first, and then every measure, as None until it is tested.
        "series": [row | dict.fromkeys(SeriesRow.__annotations__) | row for row in series],
        "common_count": 0,
        "participants": [row | dict.fromkeys(PersonRow.__annotations__) | row for row in people],
        "artifacts": _artifacts(inputs, space, choices),
    }
    return inputs, cast(Findings, findings)


def _over_backdrop(
    backdrop: Backdrop,
    artifacts: pd.DataFrame,
    space: list[str],
    choices: Choices,
    progress: Progress,
) -> Inputs:
    pools, tasks = pools_of(backdrop, choices.task), tasks_of(artifacts, choices.task)
    own = pools_for(pools, groups_of(backdrop, artifacts, choices.against), tasks)
    values = artifacts[space].to_numpy(float)
    mean, scale = whole_scale(backdrop, space)
    points = standardised(values, mean, scale)
    # A corpus can still be asked whatever needs no backdrop.
    lacks_group = choices.is_corpus and choices.against is None
    if lacks_group:
        work = arrange(artifacts, less_task_means(points, tasks), own, tasks, None)
    else:
        work = arrange(artifacts, values, own, tasks, references(pools, space, own, choices.seed))
    on_metrics = work
    if choices.vectors is not None:
        points, scale = choices.vectors.astype(float), np.ones(choices.vectors.shape[1])
        if lacks_group:
            work = arrange(artifacts, less_task_means(points, tasks), own, tasks, None)
        else:
            made = vector_references(pools, own, choices.seed)
            work = arrange(artifacts, points, own, tasks, made)
    ranked = rank_artifacts(work, progress)
    return Inputs(
        pools, artifacts, work, on_metrics, points, scale, ranked, choices.task, lacks_group
    )


def _among_themselves(artifacts: pd.DataFrame, space: list[str], choices: Choices) -> Inputs:
    """With no backdrop, all the artifacts together set the scale, less each task's mean."""
    tasks, groups = tasks_of(artifacts, choices.task), tasks_of(artifacts, "group")
    values = artifacts[space].replace([np.inf, -np.inf], np.nan).to_numpy(float)
    units = np.array([unit_for(np.nanmax(np.abs(column))) for column in values.T])
    centred = less_task_means(values / units, tasks)
    spread = pd.DataFrame(centred).std(ddof=0).to_numpy()
    # A metric that only tells the tasks apart is left with nothing but rounding.
    spread = np.where(
        spread > 1e-12 * np.nanmax(np.abs(values / units), 0, initial=0), spread, np.inf
    )
    points, scale = centred / spread, spread * units
    work = on_metrics = arrange(artifacts, points, groups, tasks, None)
    if choices.vectors is not None:
        points, scale = choices.vectors.astype(float), np.ones(choices.vectors.shape[1])
        work = arrange(artifacts, less_task_means(points, tasks), groups, tasks, None)
    return Inputs(
        None, artifacts, work, on_metrics, points, scale, np.full(len(points), np.nan), choices.task
    )


def omissions(findings: Findings, *, has_backdrop: bool) -> list[str]:
    """What was left out of every question, and why."""
    lines, titles = [], findings["titles"]
    for why in dict.fromkeys(findings["unused"].values()):
        names = [titles[name] for name, reason in findings["unused"].items() if reason == why]
        lines.append(f"Left out of distances, being {why}: {listing(names)}.")
    lines += [
        f"{counted(rows, 'backdrop value')} of {titles[name]} lay far beyond the rest, and counted "
        "as missing."
        for name, rows in findings["far"].items()
    ]
    reasons = Counter(each["unranked"] for each in findings["artifacts"] if each["unranked"])
    if findings["is_corpus"]:  # having no group is what makes them one
        del reasons[NO_GROUP]
    lines += [
        f"{counted(n, 'artifact')} could not be {'ranked' if has_backdrop else 'used'}: {why}."
        for why, n in sorted(reasons.items())
    ]
    return lines


def _why_unused(backdrop: Backdrop | None, artifacts: pd.DataFrame, metric: str) -> str:
    """Why distances cannot be measured along a metric. Its trend is still tested."""
    values = artifacts[metric]
    if why := _why_not_in(backdrop, metric) if backdrop else "":
        return why
    if values.isna().mean() > 0.5:
        return "missing from most artifacts"
    if backdrop:
        return ""
    finite = values[np.isfinite(values)]
    if finite.nunique() < 2:
        return "the same in every artifact"
    return _TOO_LARGE if finite.abs().max() > LARGEST else ""


def _why_not_in(backdrop: Backdrop, metric: str) -> str:
    stats = backdrop.stats.get(metric)
    if stats is None or stats.min is None:
        return "not in the backdrop"
    if stats.constant:
        return "constant in the backdrop"
    if too_large(backdrop, metric):
        return _TOO_LARGE
    return "missing from most of the backdrop" if stats.missing > backdrop.rows / 2 else ""


def _pair(backdrop: Backdrop, space: list[str], wanted: Sequence[str]) -> list[str]:
    if len(space) <= 2:
        return space if len(space) == 2 else []
    if wanted and set(wanted) <= set(space):
        return list(wanted)
    best = rank_pairs(backdrop, space)["pairs"][0]
    return [best["x"], best["y"]]


def _artifacts(inputs: Inputs, space: list[str], choices: Choices) -> list[ArtifactRow]:
    artifacts, work, pools = inputs.artifacts, inputs.work, inputs.pools
    columns = {
        role: artifacts[role].tolist() for role in ("id", "participant", "condition", "order")
    }
    groups = groups_of(pools.backdrop, artifacts, choices.against) if pools else work.pools
    columns["group"] = [group or None for group in groups]
    columns["task"] = [task or None for task in work.tasks]
    columns["percentile"] = with_none(inputs.ranked)
    columns["beyond"], columns["copies"] = [[] for _ in groups], [0] * len(groups)
    overshoot = np.zeros(len(groups))
    if pools and len(artifacts):
        columns["beyond"], overshoot = beyond_range(
            pools, artifacts, inputs.on_metrics, choices.metrics, space
        )
        columns["copies"] = copies_in(pools.backdrop, artifacts, space).tolist()
    columns["overshoot"] = overshoot.tolist()
    columns["distinctness"] = [None] * len(groups)
    columns["unranked"] = [why or None for why in _why_unranked(inputs, groups, choices).tolist()]
    return [
        cast(ArtifactRow, dict(zip(columns, row, strict=True)))
        for row in zip(*columns.values(), strict=True)
    ]


def _why_unranked(
    inputs: Inputs, groups: NDArray[np.object_], choices: Choices
) -> NDArray[np.str_]:
    """With no backdrop nothing is ranked, and only an artifact's own lack is worth a word."""
    work = inputs.work
    lack = INCOMPLETE if choices.vectors is None else NO_VECTOR
    return np.select(
        [
            np.isfinite(inputs.ranked),
            pd.isna(groups),
            pd.isna(work.pools),
            np.isnan(work.points).any(1),
        ],
        ["", NO_GROUP, NO_TASK, lack],
        "" if inputs.pools is None else SMALL_GROUP if work.points.size else NO_METRIC,
    )
