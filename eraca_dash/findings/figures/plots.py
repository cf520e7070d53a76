"""Each question's plots, with what chance would give drawn in. Each has one pair of axes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from eraca_dash.findings.figures.maps import coverage_map, home_map
from eraca_dash.findings.figures.parts import (
    chance_line,
    estimates,
    note_sample,
    person_marker,
    row_axis,
    rule,
    share_axis,
    small_figure,
    some_of,
    titled,
)
from eraca_dash.findings.inference import FOUND, Result
from eraca_dash.findings.typicality import RARE
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.marks import Trace
from eraca_dash.plotting.text import escaped, wrapped
from eraca_dash.plotting.theme import Figure, Theme
from eraca_dash.study.study import Study

Plot = Callable[[Study, Result, Canvas], Figure | None]

_MOST_NAMED = 12


def coverage_curve(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    if not (curve := findings["coverage_curve"]):
        return None
    theme = canvas.theme
    made, reached, low, high = (
        [0, *(point[key] for point in curve)]
        for key in ("artifacts", "reached", "random_low", "random_high")
    )
    band: Trace = {
        "x": made + made[::-1],
        "y": high + low[::-1],
        "fill": "toself",
        "fillcolor": theme.sparse,
    }
    line = {"x": made, "y": reached, "line": {"color": theme.accent, "width": 2.5}}
    traces = [
        band | {"mode": "none", "name": "Random draws (95%)", "hoverinfo": "skip"},
        line
        | {
            "mode": "lines",
            "name": "Participants",
            "hovertemplate": "%{y} cells by %{x} artifacts<extra></extra>",
        },
    ]
    key = {
        "x": 1,
        "xanchor": "right",
        "y": 0.02,
        "yanchor": "bottom",
        "bgcolor": "rgba(0,0,0,0)",
        "traceorder": "reversed",
        "itemclick": False,
    }
    x, y = titled("Artifacts made, in order"), titled("Cells reached", rangemode="tozero")
    return small_figure(theme, traces, x, y, showlegend=True, legend=key)


def typicality(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    theme, axis = canvas.theme, share_axis("Mean percentile and quartiles: rare ← → typical")
    test = findings["typicality"]
    figure = _people(study, findings, "typicality", test["mean"], test, 0.5, axis, theme)
    if figure:
        people = _ranked(findings, "typicality")
        spans = [(each["typicality_q1"], each["typicality_q3"], None) for each in people]
        quartiles: Trace = {
            "x": np.ravel(np.array(spans, float)),
            "y": np.repeat(np.arange(len(people)), 3),
        }
        line = {"color": theme.shades(1)[0], "width": 4 if len(people) <= _MOST_NAMED else 1}
        figure["data"].insert(
            0, quartiles | {"type": "scatter", "mode": "lines", "line": line, "hoverinfo": "skip"}
        )
    return figure


def style(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    test, theme = findings["style"], canvas.theme
    if not test["chance"]:
        return None
    edges, counts = np.array(test["chance"]["edges"]), test["chance"]["counts"]
    bars: Trace = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "width": np.diff(edges) * 0.92,
    }
    figure = small_figure(
        theme,
        [bars | {"marker": {"color": theme.shades(1)[0]}, "hoverinfo": "skip"}],
        titled("Squared distance, early to late work: alike ← → unlike"),
        titled("Pairings by chance"),
    )
    rule(figure, test["distance"], "own work", {"color": theme.accent, "width": 2.5})
    return figure


def convergence(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    test = findings["convergence"]
    logs = {key: test[key] and float(np.log(test[key])) for key in ("ratio", "low", "high")}
    ends = [each["log_spread_ratio"] for each in findings["participants"]] + list(logs.values())
    reach = 1.1 * max([np.log(2), *(abs(end) for end in ends if end is not None)])
    factors = [1.5, 2] if reach < np.log(3) else [2, 4] if reach < np.log(10) else [3, 10, 100]
    axis = titled(
        "Later ÷ earlier spread: together ← → apart",
        range=[-reach, reach],
        tickvals=[0, *np.log(factors), *-np.log(factors)],
        ticktext=[
            "1",
            *(f"×{factor}" for factor in factors),
            *(f"÷{factor}" for factor in factors),
        ],
    )
    return _people(study, findings, "log_spread_ratio", logs["ratio"], logs, 0, axis, canvas.theme)


def home_percentiles(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    test, axis = findings["home_regions"], share_axis("Among random sets: near ← → far")
    return _people(study, findings, "home_percentile", test["mean"], test, 0.5, axis, canvas.theme)


def trends(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    tests = [test for test in findings["trends"] if test["tau"] is not None]
    tests = sorted(tests, key=lambda test: (test["p"] is None, test["p"]))[:_MOST_NAMED]
    if not tests:
        return None
    theme, names = canvas.theme, [findings["titles"][test["metric"]] for test in tests]
    symbols = ["diamond" if test["verdict"] == FOUND else "circle-open" for test in tests]
    trace: Trace = estimates([test["tau"] for test in tests], tests, theme) | {
        "y": list(range(len(tests))),
        "hovertext": list(map(escaped, names)),
    }
    trace["marker"] |= {"symbol": symbols, "size": 8}
    x = titled("Mean τ: falls ← → rises", range=[-1.05, 1.05], tickangle=0)
    figure = small_figure(
        theme,
        [trace],
        x,
        row_axis(
            [wrapped(name, 38, 1) if len(names) > 5 else wrapped(name, 22, 2) for name in names]
        ),
    )
    chance_line(figure, 0, theme)
    return figure


def typicality_by_order(study: Study, findings: Result, canvas: Canvas) -> Figure | None:
    ranked = [each for each in findings["artifacts"] if each["percentile"] is not None]
    if not ranked:
        return None
    theme = canvas.theme
    order, percentile = (
        np.array([each[key] for each in ranked]) for key in ("order", "percentile")
    )
    steps, step = np.unique(order, return_inverse=True)
    means: Trace = {
        "x": steps,
        "y": np.bincount(step, percentile) / np.bincount(step),
        "mode": "lines",
    }
    shown = some_of(np.arange(len(ranked)))
    names = [ranked[row]["participant"] for row in shown]
    dots: Trace = {
        "x": order[shown],
        "y": percentile[shown],
        "mode": "markers",
        "hovertext": list(map(escaped, names)),
    }
    dots["marker"] = person_marker(study, names, theme, size=6 if len(shown) < 200 else 3)
    traces = [
        dots | {"hovertemplate": "%{hovertext} · %{x}: %{y:.0%}<extra></extra>"},
        means | {"line": {"color": theme.ink, "width": 1.5}, "hoverinfo": "skip"},
    ]
    figure = small_figure(
        theme, traces, titled("Order (line: mean; band: rarest 5%)"), share_axis("Typicality")
    )
    note_sample(figure, len(shown), len(ranked), theme)
    across = {"xref": "x domain", "x0": 0, "x1": 1, "layer": "below"}
    figure["layout"]["shapes"] += [
        across
        | {
            "type": "rect",
            "y0": -0.04,
            "y1": RARE,
            "fillcolor": theme.sparse,
            "line": {"width": 0},
        },
        across
        | {
            "type": "line",
            "y0": 0.5,
            "y1": 0.5,
            "line": {"color": theme.muted, "width": 1, "dash": "dot"},
        },
    ]
    return figure


# For each question, its plots by name, the one with the baseline first.
PLOTS: dict[str, dict[str, Plot]] = {
    "coverage": {"coverage": coverage_curve, "unvisited": coverage_map},
    "typicality": {"typicality": typicality},
    "style": {"style": style},
    "convergence": {"convergence": convergence},
    "home_regions": {"home_regions": home_percentiles, "homes": home_map},
    "trends": {"trends": trends, "excursions": typicality_by_order},
}


TITLES = {
    "coverage": "Cells reached over time, against random draws",
    "unvisited": "The largest unvisited regions",
    "typicality": "Typicality by participant",
    "style": "Early to late distance, against chance",
    "convergence": "Change of spread by participant",
    "home_regions": "Return distance by participant",
    "homes": "The smallest home regions",
    "trends": "Trends by metric",
    "excursions": "Typicality against order",
}


def _ranked(findings: Result, key: str) -> list[Result]:
    people = [each for each in findings["participants"] if each[key] is not None]
    return people if len(people) <= _MOST_NAMED else sorted(people, key=lambda each: each[key])


def _people(
    study: Study,
    findings: Result,
    key: str,
    mean: float,
    interval: Result,
    chance: float,
    axis: dict[str, Any],
    theme: Theme,
) -> Figure | None:
    """A row for each person, and under them their mean with its interval."""
    if not (people := _ranked(findings, key)):
        return None
    names, few = [each["participant"] for each in people], len(people) <= _MOST_NAMED
    dots: Trace = {
        "x": [each[key] for each in people],
        "y": list(range(len(people))),
        "mode": "markers",
    }
    dots |= {
        "marker": person_marker(study, names, theme, size=9 if few else 5),
        "hovertext": list(map(escaped, names)),
    }
    last = len(people) * (1 if few else 1.12) + 0.2
    together = estimates([mean], [interval], theme) | {
        "y": [last],
        "hovertext": "Mean and 95% interval",
    }
    labels = [wrapped(name, 14, 1) for name in names] if few else [f"{len(people)} people"]
    rows = row_axis([*labels, "<b>Mean</b>"])
    rows |= {
        "tickvals": [*(range(len(people)) if few else [len(people) / 2]), last],
        "range": [last * 1.05 + 0.5, -0.5 - last * 0.03],
    }
    figure = small_figure(theme, [dots | {"hoverinfo": "text"}, together], axis, rows)
    chance_line(figure, chance, theme)
    return figure
