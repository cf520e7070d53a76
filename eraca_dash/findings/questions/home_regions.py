"""Do people keep returning to a home region?"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.sampling import thinned
from eraca_dash.findings.figures.parts import backdrop_map, people_plot, share_axis
from eraca_dash.findings.links import Links
from eraca_dash.findings.question import Answer, Inputs, Plot, Question, needs_backdrop
from eraca_dash.findings.questions import trends
from eraca_dash.findings.questions.style import STRONG_CARRY_OVER, carry_over
from eraca_dash.findings.reference import mid_rank
from eraca_dash.findings.results import Findings, by_person
from eraca_dash.findings.series import OrderedArtifacts, Series
from eraca_dash.findings.tables import series_columns
from eraca_dash.findings.typicality import usable
from eraca_dash.findings.wording import estimate, judged, no_claim, too_few
from eraca_dash.inference import (
    FOUND,
    NO_CLAIM,
    MeanTest,
    mean_of,
    p_text,
    percentile_test,
    squared_distances,
)
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.choices import filters
from eraca_dash.plotting.line_styles import DASHES, person_marker
from eraca_dash.plotting.parts import KEY_ABOVE, key_entry, shape
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.plotting.view import ViewState
from eraca_dash.study.roles import TASK
from eraca_dash.study.study import Study
from eraca_dash.text_tables import Columns, Tables, percent, short, table, two_places

STEPS = 3
FEWEST_ARTIFACTS = 2 * STEPS  # with fewer, some artifact has none that far from it
LONGEST = 200
RANDOM_SETS = 1000

_BLOCK = 1 << 18
_MOST_PAIRS = 1 << 22
_SHORT_NAME = 3  # such as P12, of which a row of the key holds them all
_MOST_REGIONS = 4

Baselines = dict[str, dict[int, Floats]]


class HomeTest(MeanTest):
    carry_over: float | None


class Home(TypedDict):
    participant: str
    condition: str
    task: str
    radius: float
    centre: list[float]
    radii: list[float]
    members: list[str]


class Result(Findings):
    home_regions: HomeTest
    homes: list[Home]


def _test(inputs: Inputs, findings: Result) -> None:
    work, chance = inputs.work, baselines(inputs.work, findings["seed"])
    for row, each in zip(findings["series"], work.series, strict=True):
        row["home_distance"], row["home_percentile"] = home_measures(work, each, chance)
    by_person(findings, "home_distance")
    findings["home_regions"] = home_test(work, by_person(findings, "home_percentile"))
    plane = [findings["space"].index(name) for name in findings["pair"]]
    ids = inputs.artifacts["id"].tolist()
    findings["homes"] = [
        home
        for each in inputs.on_metrics.series
        if plane and (home := _home(inputs.on_metrics, each, plane, ids))
    ]
    if any(len(each.everything) > LONGEST for each in work.series):
        findings["notes"].append(
            f"Long series were thinned evenly: to {LONGEST} artifacts for home regions, and "
            f"to {trends.LONGEST:,} for convergence and trends."
        )


def baselines(work: OrderedArtifacts, seed: int) -> Baselines:
    """What chance gives, for each pool and each length of series that was made under it."""
    sizes = defaultdict(set)
    for series in work.series:
        for pool, rows in _runs(work, series):
            sizes[pool].add(len(rows))
    return {
        pool: random_returns(reference.points, sizes[pool], seed)
        for pool, reference in usable(work.references).items()
    }


def home_measures(
    work: OrderedArtifacts, series: Series, chance: Baselines
) -> tuple[float | None, float | None]:
    """How near the person comes back, and where that falls among random sets."""
    distances, ranks = [], []
    for pool, rows in _runs(work, series):
        if (baseline := chance.get(pool, {}).get(len(rows))) is not None:
            distance = np.median(np.sqrt(_apart(work.points[rows]).min(1)))
            distances.append(float(distance))
            ranks.append(float(mid_rank(baseline, distance)))
    return mean_of(distances), mean_of(ranks)


def home_test(work: OrderedArtifacts, percentiles: Sequence[float | None]) -> HomeTest:
    test = percentile_test(percentiles, RANDOM_SETS, below=True)
    runs = [
        rows
        for each in work.series
        for rows in work.by_task(each.complete)
        if len(rows) >= FEWEST_ARTIFACTS
    ]
    carry = carry_over([work.points[rows] for rows in runs])[0] if runs else None
    # Someone who only ever takes small steps is near their earlier work without having left it.
    if test["verdict"] == FOUND and (carry or 0) >= STRONG_CARRY_OVER:
        test |= {"p": None, "verdict": NO_CLAIM}
    return {**test, "carry_over": carry}


def random_returns(points: Floats, sizes: Collection[int], seed: int) -> dict[int, Floats]:
    """For each size, the sorted return distances of random sets of that many rows."""
    sizes = [size for size in sizes if size <= len(points)]
    if not sizes:
        return {}
    # Every set is drawn at full length, so one person's baseline does not depend on the others.
    random, length = np.random.default_rng(seed), min(LONGEST, len(points))
    sets = np.array([random.choice(len(points), length, replace=False) for _ in range(RANDOM_SETS)])
    longest = max(sizes)
    medians = defaultdict(list)
    step = max(1, _BLOCK // longest**2)
    # Long vectors are slow to gather, so a small pool's distances are all measured beforehand.
    is_quicker = points.shape[1] > longest and len(points) ** 2 <= _MOST_PAIRS
    between = squared_distances(points) if is_quicker else None
    for start in range(0, RANDOM_SETS, step):
        rows = sets[start : start + step, :longest]
        if between is None:
            apart = _apart(points[rows])
        else:
            apart = between[rows[:, :, None], rows[:, None]] + _too_soon(longest)
        # Row n − 1 of the running minimum serves the sets' first n members, for every n at once.
        nearest = np.minimum.accumulate(apart, axis=1)
        for size in sizes:
            medians[size].append(np.median(np.sqrt(nearest[:, size - 1, :size]), axis=1))
    return {size: np.sort(np.concatenate(parts)) for size, parts in medians.items()}


def _home(work: OrderedArtifacts, series: Series, plane: list[int], ids: list[str]) -> Home | None:
    """On two metrics, the circle of the person's return distance that they came back to most."""
    runs = _runs(work, series)
    if not runs:
        return None
    pool, rows = max(runs, key=lambda run: len(run[1]))
    points, reference = work.points[rows][:, plane], work.references[pool]
    apart = np.sqrt(_apart(points))
    radius = float(np.median(apart.min(1)))
    near = radius * (1 + 1e-9)
    centre = points[(apart <= near).sum(1).argmax()]
    return {
        "participant": series.participant,
        "condition": series.condition,
        "task": work.tasks[rows[0]],
        "radius": radius,
        "centre": (centre * reference.scale[plane] + reference.mean[plane]).tolist(),
        "radii": (radius * reference.scale[plane]).tolist(),
        "members": [ids[row] for row in rows[np.linalg.norm(points - centre, axis=1) <= near]],
    }


def _runs(work: OrderedArtifacts, series: Series) -> list[tuple[str, Indices]]:
    """A series split by task, and by pool, since each pool has its own baseline."""
    runs = [
        (pool, thinned(rows[work.pools[rows] == pool], LONGEST))
        for rows in work.by_task(series.complete)
        for pool in dict.fromkeys(work.pools[rows])
    ]
    return [(pool, rows) for pool, rows in runs if len(set(work.order[rows])) >= FEWEST_ARTIFACTS]


def _apart(points: Floats) -> Floats:
    """Squared distances; infinite between artifacts made too close in time to be a return."""
    return squared_distances(points) + _too_soon(points.shape[-2])


def _too_soon(length: int) -> Floats:
    places = np.arange(length)
    return np.where(abs(places[:, None] - places) < STEPS, np.inf, 0)


def _answer(findings: Result) -> Answer:
    aside = ""
    if radii := [home["radius"] for home in findings["homes"]]:
        span = " to ".join(dict.fromkeys(f"{radius:.2f}" for radius in (min(radii), max(radii))))
        aside = f"On the pair, the regions' radius is {span} standard deviations."
    test = findings["home_regions"]
    ends = test["mean"], test["high"], test["low"]
    mean, low, high = (None if end is None else 1 - end for end in ends)
    effect = f"Nearer than {estimate(mean, low, high, '.0%')} of random sets, against 50% by chance"
    if test["p"] is not None:
        effect += f", one-sided {p_text(test['p'])}"
    return judged(test, _sentence(test, bool(findings["tasks"])), aside, effect)


def _sentence(test: HomeTest, has_tasks: bool) -> str:
    if test["verdict"] == NO_CLAIM:
        return no_claim(test["carry_over"], "returning to a home region")
    if test["p"] is None or test["mean"] is None:
        return too_few(test, FEWEST_ARTIFACTS, which=" on one task" if has_tasks else "")
    numbers = (
        f"on average they come back nearer to their own work than {1 - test['mean']:.0%} of random "
        f"sets do, against 50% by chance (one-sided {p_text(test['p'])})."
    )
    opening = "People" if test["verdict"] == FOUND else "No evidence that people"
    return f"{opening} return to a home region: {numbers}"


def _tables(findings: Result) -> Tables:
    whose = series_columns(findings)
    returns: Columns = {
        "Return distance (SD)": ("home_distance", two_places),
        "Percentile (low is near)": ("home_percentile", percent),
    }
    regions: Columns = {
        "Centre": ("centre", lambda centre: ", ".join(map(short, centre))),
        "Radius (SD)": ("radius", two_places),
        "Artifacts inside": ("members", lambda members: str(len(members))),
    }
    return {
        "Returns by participant": table(findings["series"], whose | returns),
        "Regions, as drawn on the pair": table(findings["homes"], whose | regions),
    }


def _links(findings: Result, links: Links) -> dict[str, str]:
    shown = {}
    for home in _smallest(findings["homes"]):
        label = " in ".join(filter(None, [f"Region of {home['participant']}", home["condition"]]))
        shown[label] = replace(
            links.view(ids=home["members"]), outline=tuple(_outline(home)), where=_on_its_task(home)
        ).link()
    return shown or links.everything


def _draw(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    test, axis = findings["home_regions"], share_axis("Among random sets: near ← → far")
    estimate = test["mean"], test["low"], test["high"]
    return people_plot(study, findings, "home_percentile", estimate, 0.5, axis, canvas.theme)


def _map(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if not findings["homes"]:
        return None
    task = _smallest(findings["homes"])[0]["task"]
    homes = _smallest([home for home in findings["homes"] if home["task"] == task])
    if not set(where := _on_its_task(homes[0])) <= set(filters(study)):
        return None  # with so many tasks, a view cannot pick one out
    members = tuple(each for home in homes for each in home["members"])
    view = ViewState(selected=members, where=where, colour="participant")
    figure = backdrop_map(study, findings, canvas, view)
    lines = {
        name: {"color": canvas.theme.colour(study.participants[name] - 1), "width": 2, "dash": dash}
        for name, dash in zip(
            dict.fromkeys(home["participant"] for home in homes), DASHES, strict=False
        )
    }
    for home in homes:
        region = shape("circle", _outline(home), line=lines[home["participant"]])
        figure["layout"]["shapes"].append(region)
    for name, line in lines.items():
        marker = person_marker(study, [name], canvas.theme, size=7)
        figure["data"].append(
            key_entry(wrapped(name, 12, 1), marker) | {"mode": "lines+markers", "line": line}
        )
    key = KEY_ABOVE | {"x": 1, "xanchor": "right"}
    if max(map(len, lines), default=0) <= _SHORT_NAME:
        key["entrywidth"] = 22
    figure["layout"] |= {"showlegend": True, "legend": key}
    return figure


def _on_its_task(home: Home) -> tuple[str, ...]:
    return (f"{TASK}: {home['task']}",) if home["task"] else ()


def _smallest(homes: list[Home]) -> list[Home]:
    """The few smallest regions, since more would hide one another."""
    return sorted(homes, key=lambda home: home["radius"])[:_MOST_REGIONS]


def _outline(home: Home) -> list[float]:
    return [
        centre + side * radius
        for centre, radius in zip(home["centre"], home["radii"], strict=True)
        for side in (-1, 1)
    ]


QUESTION: Question[Result] = Question(
    key="home_regions",
    text="Do they keep returning to a home region?",
    method=(
        "Return to a home region is the median distance from an artifact to the person's nearest "
        f"one at least three steps away, as a percentile among {RANDOM_SETS:,} sets of as "
        "many backdrop rows, tested against 50% (one-sided t test), with no claim "
        "under strong carry-over."
    ),
    why_not=needs_backdrop("how near random artifacts come to one another"),
    test=_test,
    claims=lambda findings: {"home_regions": findings["home_regions"]},
    answer=_answer,
    tables=_tables,
    plots={
        "home_regions": Plot("Return distance by participant", _draw),
        "homes": Plot("The smallest home regions", _map),
    },
    links=_links,
)
