"""A backdrop's groups against a corpus: how near each comes, and how much of it each reaches."""

from collections import Counter
from collections.abc import Mapping
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eraca_dash.arrays import Indices, Mask
from eraca_dash.backdrop.group_order import ordered_groups
from eraca_dash.backdrop.pools import Pools
from eraca_dash.backdrop.sampling import shuffled, values_at
from eraca_dash.compare.energy import Corpus, Estimate
from eraca_dash.findings import (
    FEWEST_ROWS,
    RARE,
    Findings,
    Inputs,
    Reference,
    rows_that_repeat,
    whole_scale,
)
from eraca_dash.inference import ALPHA, FEWEST_PEOPLE
from eraca_dash.phrases import counted, listing
from eraca_dash.study.columns import Backdrop

SAMPLE = 3_000  # of the corpus, and of each group on each task
FEWEST_ARTIFACTS = 3

_ALL_SAMPLES, _LEAST_SAMPLE = 60_000, 200  # many groups get smaller samples


class Ranked(TypedDict):
    group: str
    distance: float
    low: float
    high: float
    reach: int
    farther: bool  # whether the corpus shows it to be farther than the nearest group
    copies: int  # its rows that equal an artifact in every metric
    rows: int


class Copied(TypedDict):
    id: str
    row: int  # the first backdrop row that equals it
    groups: dict[str, int]  # how many rows of each do


class CorpusFacts(TypedDict):
    compared: int
    sampled_from: int  # equal to `compared` where all were used
    by_participant: bool  # whether the jackknife left out people, or single artifacts
    unranked: list[str]  # groups
    unreached: list[str]
    copied: list[Copied]


class Result(Findings):
    reference: list[Ranked]
    corpus: CorpusFacts | None


def rank_groups(inputs: Inputs, findings: Result) -> None:
    findings["reference"], findings["corpus"] = [], None
    pools, artifacts = inputs.pools, inputs.artifacts
    if not (pools and findings["is_corpus"]):
        return
    samples = _samples(pools, inputs, findings)
    tasks = inputs.work.tasks if pools.by_task else np.full(len(artifacts), "", object)
    made_on = set(tasks)
    groups = [name for name in ordered_groups(pools.backdrop) if made_on & {*samples.get(name, ())}]
    shared = {task for task in made_on if groups and all(task in samples[name] for name in groups)}
    usable = np.isfinite(inputs.on_one_scale).all(1) & pd.Series(tasks).isin(shared).to_numpy()
    usable &= pd.Series(usable).groupby(tasks).transform("sum").to_numpy() >= FEWEST_ARTIFACTS
    on_task = _by_task(np.flatnonzero(usable), inputs, tasks, findings["seed"])
    if not on_task:
        findings["notes"].append(
            f"The groups are not ranked against the corpus. That needs {FEWEST_ARTIFACTS} complete "
            f"artifacts, and {FEWEST_ROWS} complete rows of each group on their task."
        )
        return
    rows = np.concatenate(list(on_task.values()))
    unranked = [name for name in ordered_groups(pools.backdrop) if name not in groups]
    _note_omissions(findings, unranked, int((~usable).sum()))

    makers = artifacts["participant"].to_numpy()[rows]
    by_participant = len(set(makers)) >= FEWEST_PEOPLE
    units = np.zeros(len(artifacts), np.intp)
    units[rows] = pd.factorize(makers if by_participant else rows)[0]
    points = inputs.on_one_scale
    parts = {
        task: Corpus(points[own], units[own], int(units.max()) + 1) for task, own in on_task.items()
    }
    sizes = np.array([len(own) for own in on_task.values()], float)
    distances, reached = {}, {}
    for done, name in enumerate(groups):
        inputs.progress(done / len(groups), "Comparing the groups with the corpus")
        own = samples[name]
        each = [part.distance_to(own[task].points) for task, part in parts.items()]
        distances[name] = Estimate.mean(each, sizes)
        ranked = [own[task].percentiles(points[made]) for task, made in on_task.items()]
        reached[name] = np.concatenate(ranked) >= RARE
    copied = _copied(pools.backdrop, artifacts, findings)
    findings["reference"] = _ranking(pools.backdrop, distances, reached, copied)
    unreached = np.sort(rows[~np.any(list(reached.values()), axis=0)])
    findings["corpus"] = {
        "compared": len(rows),
        "sampled_from": int(usable.sum()) if usable.sum() > SAMPLE else len(rows),
        "by_participant": by_participant,
        "unranked": unranked,
        "unreached": artifacts["id"].iloc[unreached].tolist(),
        "copied": copied,
    }


def _samples(pools: Pools, inputs: Inputs, findings: Result) -> dict[str, dict[str, Reference]]:
    """By group and task, those with enough complete rows. All are on the corpus's scale."""
    backdrop, space = pools.backdrop, findings["space"]
    vectors = backdrop.vectors if findings["on_vectors"] else None
    mean, _ = whole_scale(backdrop, space)
    most = int(np.clip(_ALL_SAMPLES // len(pools.named), _LEAST_SAMPLE, SAMPLE))
    samples: dict[str, dict[str, Reference]] = {}
    for name, rows in pools.sample(most, findings["seed"]).items():
        pool = pools.named[name]
        if vectors is None:
            reference = Reference.of(values_at(backdrop, space, rows), mean, inputs.scale)
        else:
            reference = Reference.of(vectors[rows].astype(float), np.zeros(1), inputs.scale)
        if len(reference.points) >= FEWEST_ROWS and reference.points.size:
            samples.setdefault(pool.group, {})[pool.task] = reference
    return samples


def _by_task(
    rows: Indices, inputs: Inputs, tasks: NDArray[np.object_], seed: int
) -> dict[str, Indices]:
    if len(rows) > SAMPLE:
        # Sorted by value, so that the order of a file does not decide who is drawn.
        rows = rows[np.lexsort(inputs.on_one_scale[rows, :3].T)][shuffled(len(rows), SAMPLE, seed)]
    on_task = {task: rows[tasks[rows] == task] for task in sorted(set(tasks[rows]))}
    return {task: own for task, own in on_task.items() if len(own) >= FEWEST_ARTIFACTS}


def _note_omissions(findings: Result, unranked: list[str], unusable: int) -> None:
    by_task = findings["pooled_by_task"]
    if unranked:
        where = " on each of its tasks" if by_task else ""
        findings["notes"].append(
            f"Not ranked against the corpus, with fewer than {FEWEST_ROWS} complete rows{where}: "
            f"{listing(unranked)}. A complete row has a value for every metric analysed."
        )
    if unusable:
        or_else = f", or on a task with fewer than {FEWEST_ARTIFACTS} or that not every group has"
        findings["notes"].append(
            f"The ranking leaves out {counted(unusable, 'artifact')} of the corpus, for being "
            f"incomplete{or_else if by_task else ''}."
        )


def _ranking(
    backdrop: Backdrop,
    distances: Mapping[str, Estimate],
    reached: Mapping[str, Mask],
    copied: list[Copied],
) -> list[Ranked]:
    from scipy.special import stdtrit

    order = sorted(distances, key=lambda name: distances[name].value)
    nearest = distances[order[0]]
    freedom = len(nearest.left_out) - 1
    width = float(stdtrit(freedom, 1 - ALPHA / 2))
    # The nearest was picked from all the others, so a group must stand up to that many tests.
    clear = float(stdtrit(freedom, 1 - ALPHA / max(len(order) - 1, 1)))
    copies = sum((Counter(each["groups"]) for each in copied), Counter[str]())
    ranking: list[Ranked] = []
    for name in order:
        each, gap = distances[name], distances[name].less(nearest)
        ranking.append(
            {
                "group": name,
                "distance": each.value,
                "low": min(max(each.value - width * each.error, 0), each.value),
                "high": each.value + width * each.error,
                "reach": int(reached[name].sum()),
                "farther": gap.value > clear * gap.error,
                "copies": copies[name],
                "rows": backdrop.groups[name],
            }
        )
    return ranking


def _copied(backdrop: Backdrop, artifacts: pd.DataFrame, findings: Result) -> list[Copied]:
    if not any(each["copies"] for each in findings["artifacts"]):
        return []
    names, ids = list(backdrop.groups), artifacts["id"].tolist()
    found: dict[int, Copied] = {}
    for rows, matched in rows_that_repeat(backdrop, artifacts, findings["space"]):
        pairs = matched * len(names) + backdrop.group_codes[rows]
        distinct, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
        for pair, row, count in zip(
            distinct.tolist(), rows[firsts].tolist(), counts.tolist(), strict=True
        ):
            at, group = divmod(pair, len(names))
            groups = found.setdefault(at, {"id": ids[at], "row": row, "groups": {}})["groups"]
            groups[names[group]] = groups.get(names[group], 0) + count
    return [found[at] for at in sorted(found)]
