"""How much of the range did participants reach?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices, Mask
from eraca_dash.backdrop.pools import Pools, pool_name
from eraca_dash.backdrop.sampling import thinned
from eraca_dash.findings.beyond import beyond_by_chance
from eraca_dash.findings.cells import (
    GRIDS,
    MAIN_GRID,
    MOST_REGIONS,
    RANDOM_SETS,
    CellCounts,
    Region,
    count_cells,
    filled_cells,
    random_reach,
    unvisited,
)
from eraca_dash.findings.figures.parts import backdrop_map, small_figure, titled
from eraca_dash.findings.links import Links, commonest
from eraca_dash.findings.question import (
    DESCRIPTION,
    Answer,
    Examples,
    Inputs,
    Plot,
    Question,
    needs_backdrop,
)
from eraca_dash.findings.results import ArtifactRow, Findings, by_person
from eraca_dash.findings.series import OrderedArtifacts
from eraca_dash.findings.tables import series_columns
from eraca_dash.inference import ALPHA, TOO_FEW, TOO_FEW_TO_TELL, known, mean_of
from eraca_dash.phrases import counted, listing
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.parts import STILL_KEY, note, scatter, shape
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study
from eraca_dash.text_tables import Columns, Tables, table, whole

_CURVE_POINTS = 50

# Where random draws would put this many artifacts, they put none less than one time in twenty.
_SURELY_REACHED = 3


class Reach(TypedDict):
    artifacts: int
    reached: int
    random_low: int
    random_high: int


class GridReach(Reach):
    grid: int
    occupied: int
    unfilled: int


class Step(Reach):
    step: int


class Beyond(TypedDict):
    """`share` is the mean of each person's, and `by_chance` that of held-out backdrop rows."""

    artifacts: int
    of: int
    at_the_edge: int  # less than a cell outside, on whichever metric
    share: float | None
    by_chance: float | None


class Result(Findings):
    beyond: Beyond
    coverage: list[GridReach]
    coverage_curve: list[Step]
    unvisited: list[Region]


def _test(inputs: Inputs, findings: Result) -> None:
    work, pair, pools = inputs.on_metrics, findings["pair"], inputs.pools
    assert pools is not None
    values = inputs.artifacts[pair].to_numpy(float)
    grids = count_cells(pools, pair, list(work.references)) if pair else {}
    cells = filled_cells(work, values, grids, MAIN_GRID)
    paths = [cells[each.rows][np.isfinite(cells[each.rows])] for each in work.series]
    count = common_count([each.condition for each in work.series], [len(path) for path in paths])
    for row, path in zip(findings["series"], paths, strict=True):
        row["cells"] = len(set(path) - {-1}) if len(path) else None
        if len(path) >= count > 0:
            row["cells_at_common_count"] = len(set(path[:count]) - {-1})
    findings["common_count"] = count
    findings["coverage"], findings["coverage_curve"], findings["unvisited"] = [], [], []
    if (placed := np.isfinite(cells)).any():
        _reach_together(work, pools, values, placed, grids, findings)
    findings["beyond"] = _count_beyond(work, pools, findings)


def _count_beyond(work: OrderedArtifacts, pools: Pools, findings: Result) -> Beyond:
    outside = [each["beyond"] for each in findings["artifacts"]]
    # An artifact with no value yet lies neither within the range nor beyond it.
    has_value = np.asarray(~np.isnan(work.points).all(1))
    judged = []
    for summary, each in zip(findings["series"], work.series, strict=True):
        rows = [row for row in each.rows if has_value[row] or outside[row]]
        summary["beyond_share"] = mean_of(bool(outside[row]) for row in rows)
        judged += rows
    chance = beyond_by_chance(pools, work.references)
    beyond = [row for row in judged if outside[row]]
    return {
        "artifacts": len(beyond),
        "of": len(judged),
        "at_the_edge": sum(
            findings["artifacts"][row]["overshoot"] < 1 / MAIN_GRID for row in beyond
        ),
        "share": mean_of(known(by_person(findings, "beyond_share")).tolist()),
        "by_chance": mean_of(sorted(chance[work.pools[row]] for row in judged)),
    }


def common_count(conditions: Sequence[str], counts: Sequence[int]) -> int:
    """How many of everyone's first artifacts coverage is compared on.

    It is the shortest series' length, but someone who stopped very early does not set it.
    """
    made = pd.DataFrame({"condition": conditions, "count": counts}).query("count > 0")
    if made.empty:
        return 0
    usual = made.groupby("condition")["count"].median().min()
    return int(made["count"][made["count"] >= usual / 2].min())


def _reach_together(
    work: OrderedArtifacts,
    pools: Pools,
    values: Floats,
    placed: Mask,
    grids: dict[str, CellCounts],
    findings: Result,
) -> None:
    """Cells reached on each grid beside as many random draws, over time, and what was missed."""
    step = np.zeros(len(values), int)
    for series in work.series:
        step[series.rows] = 1 + np.unique(work.order[series.rows], return_inverse=True)[1]
    own = {pool: placed & (work.pools == pool) for pool in grids}
    for grid in GRIDS:
        steps = (
            thinned(np.unique(step[placed]), _CURVE_POINTS)
            if grid == MAIN_GRID
            else step[placed].max(keepdims=True)
        )
        cells = filled_cells(work, values, grids, grid)
        first_reached = pd.Series(step[cells >= 0]).groupby(cells[cells >= 0]).min().to_numpy()
        random = np.random.default_rng(findings["seed"])
        chance = np.zeros((RANDOM_SETS, len(steps)), int)
        occupied = unfilled = 0
        for pool, filled in grids.items():
            counts = filled.counts_on(grid).ravel()
            chance += random_reach(counts, _up_to(step[own[pool]], steps), random)
            visited = np.unique(filled.cells(values[own[pool]], grid))
            occupied += int((counts > 0).sum())
            unfilled += int((counts[visited[visited >= 0]] == 0).sum())
        band = np.quantile(chance, [ALPHA / 2, 1 - ALPHA / 2], axis=0, method="inverted_cdf")
        points = np.column_stack([_up_to(step[placed], steps), _up_to(first_reached, steps), *band])
        reaches = [
            Reach(artifacts=made, reached=reached, random_low=low, random_high=high)
            for made, reached, low, high in points.tolist()
        ]
        findings["coverage"].append(
            {"grid": grid, "occupied": occupied, **reaches[-1], "unfilled": unfilled}
        )
        if grid == MAIN_GRID:
            findings["coverage_curve"] = [
                {"step": int(at), **reach} for at, reach in zip(steps, reaches, strict=True)
            ]
    regions = [
        each
        for pool in grids
        for each in unvisited(grids[pool], values[own[pool]], pools.named[pool])
        if each["expected"] >= _SURELY_REACHED
    ]
    findings["unvisited"] = sorted(regions, key=lambda region: -region["share"])[:MOST_REGIONS]


def _up_to(steps: Indices, limits: Indices) -> Indices:
    return np.searchsorted(np.sort(steps), limits, "right")


def _answer(findings: Result) -> Answer:
    grid = next((each for each in findings["coverage"] if each["grid"] == MAIN_GRID), None)
    if grid is None:
        lack = (
            "an artifact with a group and both values"
            if findings["pair"]
            else "two metrics that vary in the backdrop"
        )
        return Answer(TOO_FEW, f"{TOO_FEW_TO_TELL}coverage needs {lack}.")
    reached, low, high = grid["reached"], grid["random_low"], grid["random_high"]
    against = "more than" if reached > high else "fewer than" if reached < low else "within"
    parts = ["group"] if any(each["group"] for each in findings["artifacts"]) else []
    if findings["pooled_by_task"]:
        parts.append("task")
    each = f" for each {listing(parts)}" if len(findings["reference_rows"]) > 1 else ""
    x, y = (findings["titles"][name] for name in findings["pair"])
    reach = (
        f"Participants reached {reached:,} of the {grid['occupied']:,} cells that the backdrop "
        f"fills, {against} the {low} to {high} that "
        f"{counted(grid['artifacts'], 'random draw')} would reach."
    )
    beyond = findings["beyond"]
    sentences = [reach, _beyond_sentence(beyond)]
    effects = [f"{reached:,} of {grid['occupied']:,} cells, against {low:,} to {high:,} by chance"]
    if beyond["artifacts"]:
        effects.append(f"{beyond['artifacts']:,} of {beyond['of']:,} artifacts beyond the range")
    # Where most work lies outside the range, few cells are reached for that very reason.
    if beyond["artifacts"] - beyond["at_the_edge"] > beyond["of"] / 2:
        sentences.reverse()
        effects.reverse()
    return Answer(
        DESCRIPTION,
        " ".join(filter(None, sentences)),
        f"On a {MAIN_GRID} × {MAIN_GRID} grid of {x} by {y}{each}. "
        "Not visited does not mean unreachable.",
        effect="; ".join(effects),
    )


def _beyond_sentence(beyond: Beyond) -> str:
    if not (count := beyond["artifacts"]):
        return ""
    near = beyond["at_the_edge"]
    edge = f", {'all' if near == count else f'{near:,}'} by less than a cell" if near else ""
    return (
        f"{count:,} of {counted(beyond['of'], 'artifact')} {'lies' if count == 1 else 'lie'} "
        f"beyond the backdrop's range{edge}: {beyond['share']:.1%} of a person's, against "
        f"{beyond['by_chance']:.1%} of held-out backdrop rows."
    )


def _tables(findings: Result) -> Tables:
    def named(metrics: list[str]) -> str:
        return ", ".join(findings["titles"][name] for name in metrics)

    reached: Columns = {
        "Grid": ("grid", "{0} × {0}".format),
        "Backdrop fills": ("occupied", whole),
        "Reached": ("reached", whole),
        "Random, from": ("random_low", whole),
        "to": ("random_high", whole),
        "Unfilled cells reached": ("unfilled", whole),
    }
    regions: Columns = {"Region": ("outline", lambda outline: _where(findings, outline))}
    if any(each["group"] for each in findings["unvisited"]):
        regions["Group"] = ("group", str)
    if findings["pooled_by_task"]:
        regions["Task"] = ("task", str)
    regions["Share of the backdrop"] = ("share", "{:.1%}".format)
    outside: Columns = {"Order": ("order", str), "Outside its range on": ("beyond", named)}
    return {
        "Cells reached": table(findings["coverage"], reached),
        "Largest unvisited regions": table(findings["unvisited"], regions),
        "Artifacts beyond the backdrop": table(
            _beyond(findings), series_columns(findings) | outside
        ),
    }


def _beyond(findings: Result) -> list[ArtifactRow]:
    return [each for each in findings["artifacts"] if each["beyond"]]


def _where(findings: Result, outline: list[float]) -> str:
    x, y = (findings["titles"][name] for name in findings["pair"])
    return f"{x} {outline[0]:.4g} to {outline[1]:.4g}, {y} {outline[2]:.4g} to {outline[3]:.4g}"


def _examples(findings: Result, links: Links) -> list[Examples]:
    examples = []
    for region in findings["unvisited"]:
        group, outline = region["group"], region["outline"]
        on_task = (f"{TASK}: {region['task']}",) if region["task"] else ()
        link = replace(
            links.view(), outline=tuple(outline), groups=(group,) if group else (), where=on_task
        ).link()
        examples.append(
            Examples(
                link,
                _where(findings, outline),
                pool_name(group or "", region["task"] or ""),
                region["share"],
                region["examples"],
            )
        )
    return examples


def _links(findings: Result, links: Links) -> dict[str, str]:
    regions, beyond = _examples(findings, links), _beyond(findings)
    first = (
        {"Outline the largest unvisited region": regions[0].link} if regions else links.everything
    )
    metrics = commonest([name for each in beyond for name in each["beyond"]])
    return first | links.selecting("Select {} beyond the backdrop", beyond, first=metrics)


def _pair_used(findings: Result) -> str:
    pair = listing([findings["titles"][name] for name in findings["pair"]])
    ranked = ", the best-ranked on the backdrop alone" if findings["pair_was_ranked"] else ""
    return f"The pair for coverage was {pair}{ranked}." if findings["coverage"] else ""


def _curve(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if not (curve := findings["coverage_curve"]):
        return None
    theme = canvas.theme
    points = [(at["artifacts"], at["reached"], at["random_low"], at["random_high"]) for at in curve]
    made, reached, low, high = np.array([(0, 0, 0, 0), *points]).T.tolist()
    band = scatter(
        "none", made + made[::-1], high + low[::-1], fill="toself", fillcolor=theme.sparse
    )
    line = scatter(
        "lines", made, reached, hovertemplate="%{y} cells by %{x} artifacts<extra></extra>"
    )
    line["line"] = {"color": theme.accent, "width": 2.5}
    named = {"Random draws (95%)": band, "Participants": line}
    traces = [trace | {"name": name, "showlegend": True} for name, trace in named.items()]
    key = STILL_KEY | {"x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom"}
    key |= {"bgcolor": "rgba(0,0,0,0)", "traceorder": "reversed"}
    x, y = titled("Artifacts made, in order"), titled("Cells reached", rangemode="tozero")
    return small_figure(theme, traces, x, y, showlegend=True, legend=key)


def coverage_map(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    # A map of all tasks would show one task's artifacts in another's unvisited region.
    if not findings["unvisited"] or findings["pooled_by_task"]:
        return None
    group, theme = findings["unvisited"][0]["group"], canvas.theme
    figure = backdrop_map(study, findings, canvas, ViewState(groups=(group,) if group else ()))
    for number, region in enumerate(findings["unvisited"], 1):
        if region["group"] != group:  # another group's artifacts may well lie there
            continue
        x0, x1, y0, y1 = region["outline"]
        line = {"color": theme.ink, "width": 1.5, "dash": "3px,2px"}
        figure["layout"]["shapes"].append(shape("rect", region["outline"], line=line))
        label = note(f"<b>{number}</b>", (x0 + x1) / 2, (y0 + y1) / 2, xref="x", yref="y")
        figure["layout"]["annotations"].append(
            label | {"bgcolor": theme.paper, "font": {"size": 10}}
        )
    return figure


QUESTION: Question[Result] = Question(
    key="coverage",
    text="How much of the range did participants reach?",
    method=(
        "Coverage is the number of cells reached, of those that the backdrop fills, on 5 × 5, "
        "10 × 10 and 20 × 20 grids over the backdrop's range on a pair of metrics. It is described "
        "beside the central 95% of as many random backdrop rows, and not tested. An artifact less "
        "than a cell outside counts in the edge cell. The share of a person's artifacts beyond the "
        "range on any metric is described beside that of held-out backdrop rows."
    ),
    why_not=needs_backdrop("what it can make, and so what people left unvisited"),
    test=_test,
    answer=_answer,
    tables=_tables,
    plots={
        "coverage": Plot(
            "Cells reached over time, against random draws",
            _curve,
            numbers=lambda findings: pd.DataFrame(findings["coverage_curve"]),
        ),
        "unvisited": Plot("The largest unvisited regions", coverage_map),
    },
    links=_links,
    examples=_examples,
    method_detail=_pair_used,
)
