"""Make a study ready for the questions."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from eraca_dash.backdrop.pairs import rank_pairs
from eraca_dash.backdrop.sampling import Floats, far_count, out_of_range, too_large
from eraca_dash.findings.question import Inputs
from eraca_dash.findings.reference import FEWEST_ROWS, groups_of, references
from eraca_dash.findings.results import ArtifactRow, Findings, PersonRow, SeriesRow, with_none
from eraca_dash.findings.series import OrderedArtifacts, arrange
from eraca_dash.findings.typicality import rank_artifacts
from eraca_dash.phrases import counted, listing
from eraca_dash.progress import Progress, quiet
from eraca_dash.study.columns import Backdrop

NO_GROUP = "made under no group of the backdrop"
INCOMPLETE = "missing a value of one of the metrics"
SMALL_GROUP = f"fewer than {FEWEST_ROWS} complete backdrop rows to compare with"
NO_METRIC = "no chosen metric varies in the backdrop"


def prepare(
    backdrop: Backdrop,
    artifacts: pd.DataFrame,
    metrics: Sequence[str],
    *,
    against: str | None,
    seed: int,
    progress: Progress = quiet,
) -> tuple[Inputs, Findings]:
    """What the tests work on, and the findings so far, whose measures the tests fill in."""
    progress(0.0, "Sampling the backdrop")
    unused = {name: why for name in metrics if (why := _why_unused(backdrop, artifacts, name))}
    space = [name for name in metrics if name not in unused]
    groups = groups_of(backdrop, artifacts, against)
    work = arrange(artifacts, space, groups, references(backdrop, space, groups, seed))
    ranked = rank_artifacts(work, progress)
    made: Counter[str] = Counter(artifacts["participant"].tolist())
    series = [
        {"participant": each.participant, "condition": each.condition, "artifacts": each.made}
        for each in work.series
    ]
    people = [{"participant": name, "artifacts": count} for name, count in made.items()]
    findings = {
        "metrics": list(metrics),
        "space": space,
        "unused": unused,
        "far": {name: rows for name in space if (rows := far_count(backdrop, name))},
        "pair": _best_pair(backdrop, space),
        "seed": seed,
        "against": against,
        "reference_rows": {group: len(each.points) for group, each in work.references.items()},
        "series": [row | dict.fromkeys(SeriesRow.__annotations__) | row for row in series],
        "participants": [row | dict.fromkeys(PersonRow.__annotations__) | row for row in people],
        "artifacts": _artifacts(artifacts, work, ranked, _beyond(backdrop, artifacts, metrics)),
    }
    return Inputs(backdrop, artifacts, work, ranked), cast(Findings, findings)


def omissions(findings: Findings) -> list[str]:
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
    lines += [
        f"{counted(n, 'artifact')} could not be ranked: {why}."
        for why, n in sorted(reasons.items())
    ]
    return lines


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


def _beyond(backdrop: Backdrop, artifacts: pd.DataFrame, metrics: Sequence[str]) -> list[list[str]]:
    """For each artifact, the metrics on which it lies outside the whole backdrop's range."""
    outside: list[list[str]] = [[] for _ in range(len(artifacts))]
    for name in metrics:
        for row in np.flatnonzero(out_of_range(backdrop, name, artifacts[name].to_numpy())):
            outside[row].append(name)
    return outside


def _artifacts(
    artifacts: pd.DataFrame, work: OrderedArtifacts, ranked: Floats, beyond: list[list[str]]
) -> list[ArtifactRow]:
    reasons = np.select(
        [np.isfinite(ranked), pd.isna(work.groups), np.isnan(work.points).any(1)],
        ["", NO_GROUP, INCOMPLETE],
        SMALL_GROUP if work.points.size else NO_METRIC,
    )
    columns = {
        role: artifacts[role].tolist() for role in ("id", "participant", "condition", "order")
    }
    columns["group"] = [group or None for group in work.groups]
    columns["percentile"] = with_none(ranked)
    columns["beyond"] = beyond
    columns["unranked"] = [reason or None for reason in reasons.tolist()]
    return [
        cast(ArtifactRow, dict(zip(columns, row, strict=True)))
        for row in zip(*columns.values(), strict=True)
    ]
