"""What moves with time?"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from eraca_dash.arrays import Floats, Indices
from eraca_dash.backdrop.sampling import thinned
from eraca_dash.findings.figures.parts import (
    MOST_NAMED,
    chance_line,
    estimates,
    note_sample,
    share_axis,
    small_figure,
    some_of,
    titled,
)
from eraca_dash.findings.links import Links
from eraca_dash.findings.question import Answer, Inputs, Plot, Question
from eraca_dash.findings.results import Findings, by_person, with_none
from eraca_dash.findings.series import OrderedArtifacts
from eraca_dash.findings.tables import series_columns
from eraca_dash.findings.typicality import RARE, rare_artifacts
from eraca_dash.findings.wording import estimate, judged
from eraca_dash.inference import (
    FEWEST_PEOPLE,
    FOUND,
    TOO_FEW,
    TOO_FEW_TO_TELL,
    Corrected,
    Tested,
    holm,
    mean_test,
    p_text,
)
from eraca_dash.phrases import counted, listing, signed
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.line_styles import people_marks
from eraca_dash.plotting.parts import row_axis, scatter, shape
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study
from eraca_dash.text_tables import INTERVAL, Columns, Tables, table, whole, yes_no

FEWEST_ARTIFACTS = 4
LONGEST = 1000


class Trend(Corrected):
    metric: str
    tau: float | None
    people: int
    low: float | None
    high: float | None


class Result(Findings):
    trends: list[Trend]


def _test(inputs: Inputs, findings: Result) -> None:
    work, space, artifacts = inputs.on_metrics, findings["space"], inputs.artifacts
    timed = [name for name in findings["metrics"] if name in space or artifacts[name].nunique() > 1]
    values = artifacts[timed].to_numpy(float, copy=True)
    values[:, [timed.index(name) for name in space]] = work.points
    found = taus(work, np.column_stack([inputs.ranked, values]))
    trips = defaultdict(list)
    for row, each, tau in zip(findings["series"], work.series, found, strict=True):
        row["excursions"], row["came_back"] = excursions(inputs.ranked[each.complete])
        row["typicality_tau"], *own = with_none(tau)
        row["tau"] = dict(zip(timed, own, strict=True))
        if row["excursions"]:
            trips[each.participant].append(row)
    by_person(findings, "typicality_tau")
    for person in findings["participants"]:
        rows = trips[person["participant"]]
        person["excursions"] = sum(row["excursions"] or 0 for row in rows)
        person["came_back"] = all(row["came_back"] for row in rows) if rows else None
    findings["trends"] = trend_tests(work, found[:, 1:], timed)


def taus(work: OrderedArtifacts, values: Floats) -> Floats:
    """Kendall's τ-b with order: a row for each series, a column for each column of `values`.

    With several tasks, it is the mean of each one's.
    """
    sums, counts = np.zeros((2, len(work.series), values.shape[1]))
    by_length: dict[int, list[tuple[int, Indices]]] = defaultdict(list)
    for place, series in enumerate(work.series):
        for rows in work.by_task(series.rows):
            if len(rows) >= FEWEST_ARTIFACTS:
                by_length[min(len(rows), LONGEST)].append((place, thinned(rows, LONGEST)))
    for alike in by_length.values():
        places, runs = map(np.array, zip(*alike, strict=True))
        found = _tau_b(work.order[runs], values[runs])
        np.add.at(sums, places, np.nan_to_num(found))
        np.add.at(counts, places, np.isfinite(found))
    return sums / np.where(counts, counts, np.nan)


def trend_tests(work: OrderedArtifacts, found: Floats, metrics: Sequence[str]) -> list[Trend]:
    """One test a metric, on each person's mean τ, with Holm's correction."""
    names = [series.participant for series in work.series]
    means = pd.DataFrame(found).groupby(np.array(names)).mean().to_numpy()
    lengths = (len(rows) for series in work.series for rows in work.by_task(series.rows))
    n = max(FEWEST_ARTIFACTS, min(lengths, default=0))
    variance = (4 * n + 10) / (9 * n * (n - 1))  # of τ, when order does not matter
    tests = []
    for metric, column in zip(metrics, means.T, strict=True):
        test = mean_test(column, 0.0, chance_variance=variance)
        low, high = test["low"] and max(test["low"], -1.0), test["high"] and min(test["high"], 1.0)
        tau, people = test["mean"], test["people"]
        tests.append(Trend(metric=metric, tau=tau, people=people, low=low, high=high, p=test["p"]))
    holm(tests)
    return tests


def excursions(ranked: Floats) -> tuple[int | None, bool | None]:
    """How many separate trips went into the rarest 5%, and whether the last one ended."""
    rare = ranked[np.isfinite(ranked)] < RARE
    trips = int(rare[:1].sum() + (rare[1:] & ~rare[:-1]).sum())
    return (trips if len(rare) else None), (not rare[-1] if trips else None)


def _tau_b(order: Floats, values: Floats) -> Floats:
    """`order` is series × place, ascending; `values` is series × place × metric."""
    score, moved, later = np.zeros((3, len(values), values.shape[2]))
    present = np.isfinite(values)
    for lag in range(1, order.shape[1]):
        after, before = values[:, lag:], values[:, :-lag]
        signs = (after > before).view(np.int8) - (after < before).view(np.int8)
        untied = (order[:, lag:] > order[:, :-lag])[..., None]
        score += (signs * untied).sum(1)
        moved += (signs != 0).sum(1)
        later += (untied & present[:, lag:] & present[:, :-lag]).sum(1)
    # Someone whose metric never moves shows no trend; leaving them out would overstate the rest.
    tau = score / np.sqrt(np.maximum(moved * later, 1))
    return np.where((later > 0) & (present.sum(1) >= FEWEST_ARTIFACTS), tau, np.nan)


def _strongest_first(findings: Result) -> list[Trend]:
    return sorted(findings["trends"], key=lambda test: (test["p"] is None, test["p"]))


def _answer(findings: Result) -> Answer:
    tested = [test for test in _strongest_first(findings) if test["p"] is not None]
    best = Tested(people=0, p=None, verdict=TOO_FEW)
    effect = ""
    if tested:
        first, found = tested[0], sum(test["verdict"] == FOUND for test in tested)
        best = Tested(people=first["people"], p=first["p"], verdict=first["verdict"])
        tau = estimate(first["tau"], first["low"], first["high"], "+.2f").replace("-", "−")
        effect = (
            f"{found} of {counted(len(tested), 'metric')}; {'clearest' if found else 'nearest'} is "
            f"{findings['titles'][first['metric']]}, τ = {tau}, "
            f"corrected {p_text(first['p_holm'] or 0)}"
        )
    return judged(best, _sentence(tested, findings["titles"]), _trips(findings), effect)


def _sentence(tested: list[Trend], titles: dict[str, str]) -> str:
    if not tested:
        return (
            f"{TOO_FEW_TO_TELL}the test needs {FEWEST_PEOPLE} participants with at least "
            f"{FEWEST_ARTIFACTS} artifacts in order, and a metric that varies."
        )
    found = [test for test in tested if test["verdict"] == FOUND]

    def numbers(test: Trend) -> str:
        return f"(mean τ {signed(test['tau'] or 0)}, corrected {p_text(test['p_holm'] or 0)})"

    if not found:
        return (
            f"No evidence of a trend in {counted(len(tested), 'metric')}: the nearest to one is "
            f"{titles[tested[0]['metric']]} {numbers(tested[0])}."
        )
    moves = [
        f"{titles[test['metric']]} {'rises' if (test['tau'] or 0) > 0 else 'falls'} {numbers(test)}"
        for test in found[:3]
    ]
    if len(found) > 3:
        moves.append(f"{len(found) - 3} more move")
    return f"Over time, {listing(moves)}, of {counted(len(tested), 'metric')} tested."


def _trips(findings: Result) -> str:
    went = [bool(each["came_back"]) for each in findings["participants"] if each["excursions"]]
    if not went:
        return ""
    people = counted(len(findings["participants"]), "participant")
    made = Counter(each["participant"] for each in findings["artifacts"] if not each["unranked"])
    chance = sum(1 - (1 - RARE) ** number for number in sorted(made.values()))
    return (
        f"{len(went)} of {people} went out to the rarest 5% (about {chance:.0f} would on "
        f"independent draws), and {sum(went)} came back."
    )


def _tables(findings: Result) -> Tables:
    tests = [each for each in findings["trends"] if each["people"]]
    moves: Columns = {
        "Metric": ("metric", findings["titles"].__getitem__),
        "People": ("people", whole),
        "Mean τ": ("tau", signed),
    }
    trips: Columns = {
        "Trips": ("excursions", whole),
        "Came back": ("came_back", yes_no),
        "τ of typicality with order": ("typicality_tau", signed),
    }
    return {
        "Trends by metric": table(tests, moves | INTERVAL),
        "Trips to the rarest 5%": table(findings["series"], series_columns(findings) | trips),
    }


def _links(findings: Result, links: Links) -> dict[str, str]:
    moving = [test["metric"] for test in _strongest_first(findings) if test["p"] is not None]
    most = {"Follow the metrics that move most": links.view("trajectories", moving[:2]).link()}
    label = "Follow the trips to {} in the rarest 5%"
    return most | links.selecting(label, rare_artifacts(findings), "trajectories")


def _draw(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    tests = [test for test in _strongest_first(findings) if test["tau"] is not None][:MOST_NAMED]
    if not tests:
        return None
    theme, names = canvas.theme, [findings["titles"][test["metric"]] for test in tests]
    means = [(test["tau"], test["low"], test["high"]) for test in tests]
    found = [test["verdict"] == FOUND for test in tests]
    trace = estimates(means, found, list(map(escaped, names)), theme)
    trace["marker"]["size"] = 8
    x = titled("Mean τ: falls ← → rises", range=[-1.05, 1.05], tickangle=0)
    labels = [wrapped(name, 38, 1) if len(names) > 5 else wrapped(name, 22, 2) for name in names]
    figure = small_figure(theme, [trace], x, row_axis(labels))
    chance_line(figure, 0, theme)
    return figure


def _by_order(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    ranked = [each for each in findings["artifacts"] if each["percentile"] is not None]
    if not ranked:
        return None
    theme = canvas.theme
    order = np.array([each["order"] for each in ranked])
    percentile = np.array([each["percentile"] for each in ranked])
    steps, step = np.unique(order, return_inverse=True)
    means = np.bincount(step, percentile) / np.bincount(step)
    shown = some_of(np.arange(len(ranked)))
    names, size = [ranked[row]["participant"] for row in shown], 6 if len(shown) < 200 else 3
    at = order[shown], percentile[shown]
    dots = people_marks(study, names, *at, theme, size=size, says=" · %{x}: %{y:.0%}")
    traces = [dots, scatter("lines", steps, means, line={"color": theme.ink, "width": 1.5})]
    figure = small_figure(
        theme, traces, titled("Order (line: mean; band: rarest 5%)"), share_axis("Typicality")
    )
    note_sample(figure, len(shown), len(ranked), theme)
    across = {"xref": "x domain", "layer": "below"}
    dotted = {"color": theme.muted, "width": 1, "dash": "dot"}
    figure["layout"]["shapes"] += [
        shape("rect", (0, 1, -0.04, RARE), fillcolor=theme.sparse, line={"width": 0}, **across),
        shape("line", (0, 1, 0.5, 0.5), line=dotted, **across),
    ]
    return figure


QUESTION: Question[Result] = Question(
    key="trends",
    text="What moves with time?",
    method=(
        "A trend is Kendall's τ-b between a metric and order, within each person, tested against 0 "
        "(t test) with Holm's correction over the metrics."
    ),
    test=_test,
    claims=lambda findings: {test["metric"]: test for test in findings["trends"]},
    answer=_answer,
    tables=_tables,
    plots={
        "trends": Plot(
            "Trends by metric",
            _draw,
            numbers=lambda findings: pd.DataFrame(findings["trends"]),
            long_labels=True,
        ),
        "excursions": Plot("Typicality against order", _by_order),
    },
    links=_links,
)
