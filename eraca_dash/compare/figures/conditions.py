"""Each participant's distinctness, coverage, typicality and convergence, by condition."""

import numpy as np

from eraca_dash.compare.conditions import measures_of, named_conditions
from eraca_dash.findings import Findings, SeriesMeasure
from eraca_dash.inference import mean_test
from eraca_dash.plotting.canvas import Canvas
from eraca_dash.plotting.line_styles import people_marks
from eraca_dash.plotting.panels import axis_name, domains, layout_key
from eraca_dash.plotting.parts import Trace, heading, scatter
from eraca_dash.plotting.text import wrapped
from eraca_dash.plotting.theme import Figure
from eraca_dash.study.study import Study


def conditions_figure(study: Study, findings: Findings, canvas: Canvas) -> Figure:
    theme, conditions = canvas.theme, named_conditions(findings)
    titles = {
        "coverage": f"Cells reached by the first {findings['common_count']} artifacts",
        "typicality": "Mean percentile (low is unusual)",
        "convergence": "Log of later ÷ earlier spread",
        "distinctness": "Mean distance to other people's work",
    }
    measures: dict[str, SeriesMeasure] = {"distinctness": "distinctness", **measures_of(findings)}
    reading = (
        "Lines join the same participant; bars are 95% intervals of the mean, but for "
        "distinctness, which is only described"
    )
    layout = theme.layout(
        margin={"l": 60, "r": 16, "t": 34, "b": 40}, annotations=[], meta={"caption": reading}
    )
    # Wide enough that no ordinary word is broken.
    width = min(max([14, *map(len, " ".join(conditions).split())]), 24)
    traces: list[Trace] = []
    for index, ((measure, key), domain) in enumerate(
        zip(measures.items(), domains(len(measures), 0.1), strict=True)
    ):
        x, y = axis_name("x", index), axis_name("y", index)
        still = {"fixedrange": True, "automargin": True}
        layout[layout_key(x)] = theme.axis(
            domain=domain,
            anchor=y,
            range=[-0.5, len(conditions) - 0.5],
            tickvals=list(range(len(conditions))),
            ticktext=[wrapped(name, width, 2) for name in conditions],
            **still,
        )
        form = ".0%" if measure == "typicality" else "~g"
        layout[layout_key(y)] = theme.axis(
            anchor=x, title={"text": titles[measure], "standoff": 6}, tickformat=form, **still
        )
        title = f"<b>{measure.capitalize()}</b>"
        layout["annotations"].append(heading(title, 0.5, 1, xref=f"{x} domain", xanchor="center"))
        axes = {"xaxis": x, "yaxis": y}
        traces += [trace | axes for trace in _panel(study, findings, key, conditions, canvas)]
    return {"data": traces, "layout": layout}


def _panel(
    study: Study, findings: Findings, key: SeriesMeasure, conditions: list[str], canvas: Canvas
) -> list[Trace]:
    rows = [row for row in findings["series"] if row["condition"] and row[key] is not None]
    theme, names = canvas.theme, [row["participant"] for row in rows]
    people = np.array([study.participants[name] for name in names], int)
    place = np.array([conditions.index(row["condition"]) for row in rows], int)
    x = place - 0.25 + 0.3 * (people * 0.618 % 1)  # spread out, each person by the same amount
    y = np.array([row[key] for row in rows], float)
    breaks = np.flatnonzero(np.diff(people)) + 1
    tests = [mean_test(y[place == index], 0) for index in range(len(conditions))]
    mean, high = np.array([(test["mean"], test["high"]) for test in tests], float).T.copy()
    if key == "distinctness":  # people's values share their pairs, so a t interval would be wrong
        high = mean
    joined = np.insert(x, breaks, np.nan), np.insert(y, breaks, np.nan)
    error = {"array": np.nan_to_num(high - mean), "color": theme.ink, "thickness": 1.5, "width": 0}
    look = {"marker": {"color": theme.ink, "symbol": "diamond", "size": 11}, "error_y": error}
    beside = np.arange(len(conditions)) + 0.22
    return [
        scatter("lines", *joined, line={"color": theme.border, "width": 1}),
        people_marks(study, names, x, y, theme, size=8 if len(rows) < 100 else 4, says=": %{y}"),
        scatter("markers", beside, mean, hovertemplate="Mean: %{y}<extra></extra>", **look),
    ]
